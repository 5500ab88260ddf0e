import math

import numpy as np
import pytest
from random_trees import SCORES, alphabet_similarity, random_trees

from tk_lib import ElasticTreeKernel, Mutations, OrderedTreeKernel, PartialTreeKernel, Tree, fragments
from tk_lib.marking import MARK, AnchoredKernel, MarkedTreeKernel, PlaceKernel, mark

both_kernels = pytest.mark.parametrize("kind", [OrderedTreeKernel, ElasticTreeKernel])


def candidates_of(trees, random):
    return [(tree, node) for tree in trees for node in range(len(tree)) if random.random() < 0.6]


@both_kernels
@pytest.mark.parametrize("decay", [1, 0.7, 0.2])
@pytest.mark.parametrize("scores", [None, SCORES])
def test_both_kernels_count_the_fragments_of_explicitly_marked_trees(kind, decay, scores):
    random = np.random.default_rng(int(10 * decay))
    kernel = kind(decay, normalize=False, similarity=scores and Mutations(scores))
    candidates = candidates_of(random_trees(random, 6, 6, "ABCD"), random)
    counts = [fragments.counts(mark(*candidate), kernel.kind, mutations=scores) for candidate in candidates]

    def enumerated(wanted):
        return np.array(
            [
                [sum(decay ** len(f) * x[f] * y[f] for f in x.keys() & y if wanted(f)) for y in counts]
                for x in counts
            ]
        )

    assert AnchoredKernel(kernel).gram(candidates) == pytest.approx(enumerated(lambda f: MARK in f.labels))
    assert MarkedTreeKernel(kernel).gram(candidates) == pytest.approx(enumerated(lambda f: True))


@both_kernels
@pytest.mark.parametrize("similarity", [None, Mutations(SCORES), alphabet_similarity])
def test_many_blocks_of_larger_trees_in_any_order(kind, similarity):
    random = np.random.default_rng(1)
    kernel = kind(0.5, normalize=False, similarity=similarity)
    rows, columns = (candidates_of(random_trees(random, 25, 40), random) for _ in range(2))
    columns = [columns[k] for k in random.permutation(len(columns))]
    whole = kernel.gram([mark(*c) for c in rows], [mark(*c) for c in columns])
    np.testing.assert_allclose(MarkedTreeKernel(kernel).gram(rows, columns), whole, rtol=1e-8)

    # Under two different marks, no fragment with a mark is shared.
    def other_mark(tree, node):
        return tree.replace(node, Tree("other", [tree.subtree(node)]))

    if not callable(similarity) or isinstance(similarity, Mutations):
        without = kernel.gram([mark(*c) for c in rows], [other_mark(*c) for c in columns])
        np.testing.assert_allclose(AnchoredKernel(kernel).gram(rows, columns) + without, whole, rtol=1e-10)


@both_kernels
def test_overflow(kind):
    page = Tree("ul", ["li"] * 1200)
    candidates = [(page, 601), (page, 1), (page, 0)]
    around = math.comb(1200, 600) * math.comb(1198, 599)
    logs = AnchoredKernel(kind(1, normalize=False)).log_gram(candidates)
    assert logs[0, 0] == pytest.approx(math.log(2 * (1 + around)), abs=1e-9)
    explicit = kind(1).log_gram([mark(*candidate) for candidate in candidates])
    assert MarkedTreeKernel(kind(1)).log_gram(candidates) == pytest.approx(explicit, abs=1e-9)


def test_bad_input():
    tree = Tree.parse("(A B)")
    for candidate in (tree, 2), (tree, -1), tree, ("(A B)", 0), (tree, 0.5):
        with pytest.raises(ValueError, match="pair of a Tree"):
            AnchoredKernel(OrderedTreeKernel()).gram([candidate])
    with pytest.raises(ValueError, match="OrderedTreeKernel or an Elastic"):
        AnchoredKernel(PartialTreeKernel()).gram([(tree, 0)])


def facts_of_place(tree, node):
    def path(node, level):
        above = path(tree.parents[node], level - 1) if level and node else ()
        return (tree.labels[node], *above)

    facts, above = set(), node
    for level in range(min(8, tree.depths[node] + 1)):
        alike = [other for other in range(len(tree)) if path(other, level) == path(node, level)]
        siblings = [other for other in range(len(tree)) if tree.parents[other] == tree.parents[above]]
        label, before = tree.labels[above], [tree.labels[other] for other in siblings if other < above]
        after = [tree.labels[other] for other in siblings if other > above]
        facts |= {
            (level, "from the first", path(node, level), alike.index(node)),
            (level, "from the last", path(node, level), alike[::-1].index(node)),
            (level, "twins before", label, before.count(label)),
            (level, "twins after", label, after.count(label)),
            (level, "left", label, *before[-1:]),
            (level, "right", label, *after[:1]),
        }
        above = tree.parents[above]
    return facts


@pytest.mark.parametrize("seed", range(3))
def test_the_place_kernel_counts_shared_facts(seed):
    random = np.random.default_rng(seed)
    deep = Tree.parse("(A B " * 12 + "A" + " B)" * 12)
    rows, columns = (candidates_of([*random_trees(random, 40, 40, "AB"), deep], random) for _ in range(2))
    columns = [columns[k] for k in random.permutation(len(columns))]
    x, y = ([facts_of_place(*candidate) for candidate in side] for side in (rows, columns))
    shared = np.array([[len(a & b) for b in y] for a in x])
    assert (PlaceKernel(normalize=False).gram(rows, columns) == shared).all()
    sizes = np.outer(list(map(len, x)), list(map(len, y)))
    np.testing.assert_allclose(PlaceKernel().gram(rows, columns), shared / np.sqrt(sizes))

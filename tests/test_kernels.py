"""The engine against the plain enumerator, and the properties that make each kernel a kernel."""

import math
from collections import Counter

import numpy as np
import pytest
from random_trees import SCORES, alphabet_similarity, random_trees

from tk_lib import (
    BagOfLabelsKernel,
    ElasticTreeKernel,
    ForestKernel,
    Mutations,
    OrderedTreeKernel,
    PartialTreeKernel,
    PolynomialKernel,
    SimilarityTable,
    SubsetTreeKernel,
    SubtreeKernel,
    SumKernel,
    Tree,
    fragments,
)
from tk_lib.common import logs
from tk_lib.engine import wide
from tk_lib.kernels import corpus

SOFT = [PartialTreeKernel, OrderedTreeKernel, ElasticTreeKernel]
KINDS = [SubsetTreeKernel, SubtreeKernel, *SOFT]
every_kind = pytest.mark.parametrize("kind", KINDS)
OWL = Tree.parse("(S (NP (D the) (N owl)) (VP (V sleeps)))")


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(corpus, "BLOCK_NODES", (15, 15))


def enumerated(kernel, rows, columns, **options):
    options |= {"decay": kernel.decay, "gap": getattr(kernel, "gap", 1)}
    return np.array([[fragments.kernel_value(a, b, kernel.kind, **options) for b in columns] for a in rows])


def cosines(gram):
    return gram / np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))


@every_kind
@pytest.mark.parametrize("decay", [1, 0.6, 0.05])
def test_every_way_in_equals_enumeration(kind, decay, small_blocks):
    trees = random_trees(np.random.default_rng(int(100 * decay)), 12, 8, "AB") + [OWL]
    kernel = kind(decay, normalize=False)
    if kind is PartialTreeKernel:
        kernel.set_params(gap=0.7)
    expected = enumerated(kernel, trees, trees)
    assert kernel.gram(trees) == pytest.approx(expected, rel=1e-12)
    assert kernel.gram(trees[:5], trees[3:]) == pytest.approx(expected[:5, 3:], rel=1e-12)
    assert kernel.fit(trees[:9]).transform(trees[9:]) == pytest.approx(expected[9:, :9], rel=1e-12)
    assert np.exp(kernel.log_gram(trees)) == pytest.approx(expected, rel=1e-12)
    assert [kernel(trees[0], tree) for tree in trees] == pytest.approx(expected[0], rel=1e-12)
    assert [kernel.node_values(trees[1], tree).sum() for tree in trees] == pytest.approx(
        expected[1], rel=1e-12
    )


@pytest.mark.parametrize("kind", SOFT)
@pytest.mark.parametrize("decay", [1, 0.3])
def test_similar_labels_equal_enumeration(kind, decay, small_blocks):
    trees = random_trees(np.random.default_rng(3), 8, 6, "ABCD") + [Tree.parse("(D D E)")] * 5
    kernel = kind(decay, normalize=False, similarity=Mutations(SCORES))
    expected = enumerated(kernel, trees, trees, mutations=SCORES)
    assert kernel.gram(trees) == pytest.approx(expected)
    assert kernel.gram(trees[-2:], trees) == pytest.approx(expected[-2:])
    expected = enumerated(kernel, trees, trees, similarity=alphabet_similarity)
    table = SimilarityTable("ABCDE", [[alphabet_similarity(a, b) for b in "ABCDE"] for a in "ABCDE"])
    for given in alphabet_similarity, table:
        assert kernel.set_params(similarity=given).gram(trees) == pytest.approx(expected)
        assert kernel.gram(trees[:3], trees) == pytest.approx(expected[:3])


def tagged(tree, random):
    """Most nodes get one of a few endings, so that a large block keeps what it works out for them."""
    tags = [["x", "y"], ["y", "x"], ["x", "x", "z"], []][random.integers(4)]
    return Tree(tree.label, [*(tagged(child, random) for child in tree.children), *tags])


@pytest.mark.parametrize("kind", SOFT)
@pytest.mark.parametrize("labels", ["plain", "all match", "some match"])
@pytest.mark.parametrize("numbers", ["float", "wide"])
def test_the_shortcuts_of_a_large_block_equal_enumeration(kind, labels, numbers, monkeypatch):
    random = np.random.default_rng(8)
    trees = [tagged(tree, random) for tree in random_trees(random, 1000, 9, "ABC")]
    listed = {"plain": "", "all match": "ABCxyz", "some match": "ACx"}[labels]
    table = SimilarityTable(
        listed, [[alphabet_similarity(a, b) for b in listed] for a in listed] or np.eye(0)
    )
    kernel = kind(0.6, normalize=False, similarity=table if listed else None)
    small = [k for k, tree in enumerate(trees) if 4 < len(tree) < 9][::12]
    expected = enumerated(kernel, *[[trees[k] for k in small]] * 2, similarity=table)
    pairs = [kernel(a, b) for a, b in zip(trees[:100], trees[100:200], strict=True)]
    if numbers == "wide":
        monkeypatch.setattr(wide, "fits", lambda values: False)
        monkeypatch.setattr(logs, "LARGEST", -1)
    block = kernel.prepare(trees)
    assert block.rows.run_length.max() > 1
    gram = logs.to_float(kernel.compare(block, block))
    assert gram[np.ix_(small, small)] == pytest.approx(expected, rel=1e-11)
    assert gram[:100, 100:200].diagonal() == pytest.approx(pairs, rel=1e-11)


def test_a_function_is_asked_once_a_pair_and_never_remembered_between_calls(small_blocks):
    labels = [f"{k}" for k in range(40)]
    trees, asked, closeness = random_trees(np.random.default_rng(0), 30, 8, labels), Counter(), 0.2

    def function(a, b):
        asked[a, b] += 1
        return 1.0 if a == b else closeness * (a[0] == b[0])

    kernel = OrderedTreeKernel(similarity=function)
    first = kernel.gram(trees)
    assert max(asked.values()) == 1
    assert (kernel.gram(trees) == first).all()
    closeness = 0.0
    assert kernel.gram(trees) == pytest.approx(OrderedTreeKernel().gram(trees))


@every_kind
def test_symmetric_and_positive_semi_definite(kind):
    trees = random_trees(np.random.default_rng(4), 150, 60)
    for kernel in kind(0.9), kind(0.3, normalize=False), PolynomialKernel(kind() + BagOfLabelsKernel(), 3):
        gram = kernel.gram(trees)
        assert (gram == gram.T).all()
        assert np.linalg.eigvalsh(gram)[0] > -1e-10 * gram.max()


@every_kind
def test_normalised_values_are_cosines(kind, small_blocks):
    trees = [Tree("S", [tree]) for tree in random_trees(np.random.default_rng(5), 20, 12)]
    expected = cosines(kind(normalize=False).gram(trees))
    assert kind().gram(trees) == pytest.approx(expected)
    assert kind().gram(trees[:4], trees[2:]) == pytest.approx(expected[:4, 2:])
    assert all(kind()(tree, tree) == 1 for tree in trees)


@every_kind
def test_wide_numbers_give_what_floats_give(kind, monkeypatch):
    trees = random_trees(np.random.default_rng(6), 25, 30)
    kernel = PolynomialKernel(ForestKernel(kind(0.7)) + 0.5 * kind(0.2, normalize=False), 2, normalize=True)
    expected = kernel.gram(trees)
    monkeypatch.setattr(wide, "fits", lambda values: False)
    monkeypatch.setattr(logs, "LARGEST", -1)
    assert kernel.gram(trees) == pytest.approx(expected, rel=1e-12)


def test_bag_of_labels():
    a, b = Tree.parse("(A B (B C))"), Tree.parse("(B A A D)")
    assert BagOfLabelsKernel(normalize=False).gram([a, b]).tolist() == [[6, 4], [4, 6]]
    assert BagOfLabelsKernel(0.5, normalize=False)(a, [b, b]) == 4


@every_kind
def test_a_forest_is_the_sum_over_its_pairs_of_trees(kind, small_blocks):
    trees = [Tree("S", [tree]) for tree in random_trees(np.random.default_rng(7), 6, 9)]
    members = np.array([[1, 1, 0, 0, 0, 0], [0, 2, 1, 1, 0, 0], [0, 0, 0, 0, 0, 1], [1, 1, 1, 1, 1, 1]])
    forests = [
        [tree for tree, copies in zip(trees, row, strict=True) for _ in range(copies)] for row in members
    ]
    raw = kind(normalize=False).gram(trees)
    assert kind(normalize=False).gram(forests) == pytest.approx(members @ raw @ members.T)
    assert kind().gram(forests) == pytest.approx(cosines(members @ raw @ members.T))
    assert ForestKernel(kind()).gram(forests) == pytest.approx(cosines(members @ cosines(raw) @ members.T))


def test_sums_weights_and_polynomials(small_blocks):
    trees = random_trees(np.random.default_rng(8), 10, 9)
    first, second = OrderedTreeKernel(0.5), ElasticTreeKernel(0.3, normalize=False)
    x, y = first.gram(trees), second.gram(trees)
    assert (2 * (first + second * np.float64(0.25)) + first).gram(trees) == pytest.approx(3 * x + 0.5 * y)
    assert SumKernel([first, second], normalize=True).gram(trees[:2], trees) == pytest.approx(
        cosines(x + y)[:2]
    )
    assert PolynomialKernel(second, 1).gram(trees) == pytest.approx(y)
    assert PolynomialKernel(second, 3).gram(trees) == pytest.approx((1 + y) ** 3)
    assert PolynomialKernel(second, 3, normalize=True).gram(trees) == pytest.approx(cosines((1 + y) ** 3))


def test_a_tree_without_fragments_is_like_nothing():
    assert SubsetTreeKernel().gram([Tree("A"), OWL]).tolist() == [[0, 0], [0, 1]]
    assert SubtreeKernel()(Tree("A"), Tree("A")) == 0
    assert SubsetTreeKernel().log_gram([Tree("A")], [OWL])[0, 0] == -math.inf


def test_the_papers_mutation_example():
    scores = Mutations({("D", "A"): 0.5, ("B", "C"): 0.8})
    assert math.prod(map(scores.score, "ADBC", "AACC")) == pytest.approx(0.4)
    assert [scores("A", "A"), scores("A", "D"), scores("A", "B"), scores("x", "x")] == [1.25, 0.5, 0, 1]


@pytest.mark.parametrize(
    "kernel, message",
    [
        *[(OrderedTreeKernel(decay), "decay must be") for decay in (-0.1, 0, math.nan, 1.5, "0.4", None)],
        (PartialTreeKernel(gap=math.inf), "gap must be"),
        (OrderedTreeKernel(similarity={("a", "b"): 1}), "Mutations"),
        (OrderedTreeKernel(similarity=lambda a, b: a <= b), "not symmetric"),
        (ElasticTreeKernel(similarity=lambda a, b: 1 + (a != b)), "not positive semi-definite"),
        (OrderedTreeKernel(similarity=lambda a, b: math.nan), "must be a number"),
        (PolynomialKernel(OrderedTreeKernel(), 1.5), "degree must be"),
        (PolynomialKernel("ordered"), "expected a kernel"),
        (SumKernel([OrderedTreeKernel()], [-1]), "weight must be"),
        (SumKernel([]), "at least one kernel"),
        (OrderedTreeKernel(n_jobs=0), "n_jobs must be"),
    ],
)
def test_bad_settings(kernel, message):
    with pytest.raises(ValueError, match=message):
        kernel.gram([OWL])


@pytest.mark.parametrize(
    "items, message",
    [
        ([], "no trees"),
        ([OWL, []], "item 1 is an empty forest"),
        ([OWL, "(A B)"], "item 1 must be a Tree.*Tree.parse"),
        ([[OWL, None]], "item 0 must be a Tree"),
        (OWL, "expected a list"),
        ("(A B)", "expected a list"),
    ],
)
def test_bad_items(items, message):
    with pytest.raises(ValueError, match=message):
        OrderedTreeKernel().gram(items)


def test_bad_tables():
    for build, message in [
        (lambda: Mutations({("a", "b"): 2}), "from 0 to 1"),
        (lambda: Mutations({"ab": 0.5}), "a pair"),
        (lambda: SimilarityTable("ab", [[1]]), "a row and a column"),
        (lambda: SimilarityTable("ab", [[1, 2], [2, 1]]), "not positive"),
    ]:
        with pytest.raises(ValueError, match=message):
            build()


@pytest.mark.parametrize("kind", SOFT)
def test_large_groups_equal_enumeration(kind):
    """The engine searches the edges of a large group, and reads those of a small one in turn."""
    trees = random_trees(np.random.default_rng(9), 200, 9, "ABC") + [Tree.parse("(A X B X X C)")]
    kernel = kind(0.7, normalize=False)
    if kind is PartialTreeKernel:
        kernel.set_params(gap=0.6)
    assert kernel.gram(trees[-3:], trees[:-1]) == pytest.approx(enumerated(kernel, trees[-3:], trees[:-1]))

"""Node matrices, one pair's arithmetic and the top fragments, against the plain enumerator."""

import math
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pytest
from random_trees import random_tree, random_trees

import tk_lib
from tk_lib import Mutations, Tree, arithmetic, fragments, node_matrix, top_fragments

KERNELS = {
    "subset": tk_lib.SubsetTreeKernel,
    "subtree": tk_lib.SubtreeKernel,
    "partial": tk_lib.PartialTreeKernel,
    "ordered": tk_lib.OrderedTreeKernel,
    "elastic": tk_lib.ElasticTreeKernel,
}
SCORES = {("D", "A"): 0.5, ("D", "B"): 0.9, ("B", "C"): 0.8}
CASES = [(kind, "equal") for kind in KERNELS]
CASES += [(kind, labels) for kind in ("partial", "ordered", "elastic") for labels in ("mutate", "similar")]


def signed_similarity(a, b):
    return 1.0 if a == b else -0.3 if "C" in (a, b) else 0.4


def examples(kind, labels, count=40):
    """Kernels, pairs of small trees, and the same settings for the enumerator."""
    rng = np.random.default_rng(CASES.index((kind, labels)))
    for _ in range(count):
        settings = {"decay": rng.choice([0.3, 0.7, 1.0])}
        if kind == "partial":
            settings["gap"] = rng.choice([0.5, 0.9])
        similarity = {"mutate": Mutations(SCORES), "similar": signed_similarity}.get(labels)
        kernel = KERNELS[kind](
            normalize=False, **settings, **({"similarity": similarity} if similarity else {})
        )
        largest, alphabet = 6 if labels == "mutate" else 9, "ABC"[: rng.integers(1, 4)]
        a, b = random_trees(rng, 2, largest, alphabet)
        yield kernel, a, (a, b)[rng.integers(2)], settings


def star(leaves):
    return Tree("A", ["B"] * leaves)


@pytest.mark.parametrize(("kind", "labels"), CASES)
def test_top_fragments_are_the_heaviest_of_all(kind, labels):
    mutations = SCORES if labels == "mutate" else None
    for kernel, a, b, settings in examples(kind, labels):
        if labels == "similar":
            terms = fragments.similar(a, b, kind, signed_similarity, **settings)
        else:
            terms = {
                (f, f): v for f, v in fragments.shared(a, b, kind, mutations=mutations, **settings).items()
            }
        top = top_fragments(kernel, a, b, 6, effort=math.inf)
        assert top.proven
        assert top.total == pytest.approx(sum(terms.values()), abs=1e-9)
        assert [abs(f.value) for f in top] == pytest.approx(
            sorted(map(abs, terms.values()), reverse=True)[:6]
        )
        assert len({(f.in_a.fragment, f.in_b.fragment) for f in top}) == len(top)
        for side, tree in ("in_a", a), ("in_b", b):
            listed = fragments.occurrences(tree, kind, gap=settings.get("gap", 1), mutations=mutations)
            for found in top:
                assert found.value == pytest.approx(terms[found.in_a.fragment, found.in_b.fragment])
                assert found.share == pytest.approx(found.value / top.total if top.total else 0)
                places = getattr(found, side)
                expected = [o for o in listed if o.fragment == places.fragment]
                assert places.count == pytest.approx(sum(o.score for o in expected))
                assert places.embeddings(None) == sorted(o.nodes for o in expected)
                assert places.embeddings(2) == places.embeddings(None)[:2]
                assert places.nodes == tuple(sorted({node for o in expected for node in o.nodes}))


def test_a_search_claims_proof_only_when_it_is_right():
    rng, outcomes = np.random.default_rng(1), set()
    for _ in range(40):
        a, b = (random_tree(rng, 12, "AB") for _ in "ab")
        terms, k = fragments.shared(a, b, "elastic", decay=0.9), rng.choice([1, 5])
        top = top_fragments(tk_lib.ElasticTreeKernel(0.9), a, b, k, effort=rng.choice([0.005, 1]))
        assert [f.value for f in top] == pytest.approx([terms[f.fragment] for f in top])
        assert ("not proven" in repr(top)) == ("not proven" in top._repr_svg_()) == (not top.proven)
        assert len(top) == min(k, len(terms))
        if top.proven:
            assert [f.value for f in top] == pytest.approx(list(terms.values())[:k])
        outcomes.add(top.proven)
    assert outcomes == {True, False}


def test_a_search_that_is_cut_short_gives_exact_values_and_no_proof():
    top = top_fragments(tk_lib.OrderedTreeKernel(1.0), star(4000), star(4000), 1)
    leaves = len(top[0].fragment) - 1
    assert not top.proven and 100 < leaves < 2000
    assert float(top[0].value / Decimal(math.comb(4000, leaves)) ** 2) == pytest.approx(1)


def test_a_light_fragment_can_grow_into_the_heaviest():
    (best,) = top_fragments(tk_lib.OrderedTreeKernel(0.4), star(40), star(40), 1)
    assert best.fragment == star(max(range(41), key=lambda m: 0.4**m * math.comb(40, m) ** 2))


def test_bag_of_labels_has_fragments_of_one_node():
    top = top_fragments(tk_lib.BagOfLabelsKernel(), Tree.parse("(A B B C)"), Tree.parse("(A B B B)"))
    assert [(str(f.fragment.label), len(f.fragment), f.value) for f in top] == [("B", 1, 6), ("A", 1, 1)]


def test_trees_that_share_nothing():
    top = top_fragments(tk_lib.ElasticTreeKernel(), Tree("A"), Tree("B"))
    assert (list(top), top.total, top.proven) == ([], 0, True)
    assert ElementTree.fromstring(top._repr_svg_()).tag.endswith("svg")


def test_values_past_float64():
    kernel, a, b = tk_lib.OrderedTreeKernel(1.0), star(600), star(601)
    (best,) = top = top_fragments(kernel, a, b, 1)
    assert best.fragment == star(300)
    assert float(best.value / Decimal(math.comb(600, 300) * math.comb(601, 300))) == pytest.approx(1)
    assert best.share == pytest.approx(math.comb(600, 300) * math.comb(601, 300) / math.comb(1201, 600))
    assert float(top.total.ln()) == pytest.approx(828.6978934556371)
    assert best.in_a.nodes == tuple(range(601))
    assert node_matrix(kernel, a, b, log=True)[0, 0] == pytest.approx(828.6978934556371)
    assert float(arithmetic(kernel, a, b, 0, 0).value.ln()) == pytest.approx(828.6978934556371)
    with pytest.raises(OverflowError, match="log=True"):
        node_matrix(kernel, a, b)


@pytest.mark.parametrize("kind", KERNELS)
@pytest.mark.parametrize("huge", [Tree.from_preorder("A" * 3000 + "B", [1] * 3000 + [0]), star(10_000)])
def test_deep_and_wide_trees(kind, huge):
    small = Tree.parse("(A (A B) B)")
    top = top_fragments(KERNELS[kind](), huge, small, 3)
    assert top.total == pytest.approx(KERNELS[kind](normalize=False)(huge, small))
    for found in top:
        assert tuple(huge.labels[node] for node in found.in_a.embeddings(1)[0]) == found.fragment.labels
        assert set(found.in_a.embeddings(1)[0]) <= set(found.in_a.nodes)


@pytest.mark.parametrize(("kind", "labels"), CASES)
def test_arithmetic_reaches_each_cell_of_the_node_matrix(kind, labels):
    for kernel, a, b, _ in examples(kind, labels, count=8):
        matrix = node_matrix(kernel, a, b)
        assert matrix.sum() == pytest.approx(kernel(a, b))
        for i, j in np.ndindex(matrix.shape):
            assert arithmetic(kernel, a, b, i, j).value == pytest.approx(matrix[i, j])


def test_arithmetic_reads_like_the_definition():
    tree = Tree.parse("(A B B)")
    ordered = arithmetic(tk_lib.OrderedTreeKernel(1.0), tree, tree, 0, 0)
    assert ordered.table == [[1, 1, 1], [1, 2, 3], [1, 3, 6]]
    assert ordered.formula == "C = λ · S(2, 2) = 1 · 6 = 6"
    phrase = Tree.parse("(VP (V brought) (NP (D a) (N cat)))")
    assert arithmetic(tk_lib.SubsetTreeKernel(1.0), phrase, phrase, 0, 0).factors == [2, 5]
    assert (
        arithmetic(tk_lib.SubsetTreeKernel(), phrase, phrase, 0, 1).formula == "C = 0: the productions differ"
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda k, t: top_fragments(k + k, t, t), "one tree kernel"),
        (lambda k, t: top_fragments(k, "(A B)", t), "two Trees"),
        (lambda k, t: top_fragments(k, t, t, -1), "k must be"),
        (lambda k, t: top_fragments(k, t, t, effort=0), "effort must be"),
        (lambda k, t: arithmetic(k, t, t, 0, 9), "no node 9"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(tk_lib.OrderedTreeKernel(), star(2))

import csv
from pathlib import Path

import pytest

from tk_lib import Tree, fragments

GOLDEN = Path(__file__).with_name("golden")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def same_initial(a, b):
    return 0.1 + 0.3 * (a[0] == b[0]) + 0.6 * (a == b)


def value_of(row, **settings):
    a, b = Tree.parse(row["tree1"]), Tree.parse(row["tree2"])
    return fragments.kernel_value(a, b, row["kernel"], decay=float(row["decay"]), **settings)


def test_exactly_enumerated_values():
    golden = rows(GOLDEN / "enumerated.tsv")
    assert len(golden) == 240
    for row in golden:
        value = value_of(row, similarity=same_initial if row["similarity"] else None)
        assert value == pytest.approx(float(row["value"]), rel=1e-12), row


def test_values_of_other_tools_on_small_trees():
    golden = rows(GOLDEN / "peers.tsv")
    small = [row for row in golden if max(len(Tree.parse(row[key])) for key in ("tree1", "tree2")) <= 16]
    assert {row["kernel"] for row in small} == {"subset", "subtree", "partial"}
    for row in small:
        assert value_of(row, gap=float(row["gap"] or 1)) == pytest.approx(float(row["value"]), rel=1e-5), row


def test_the_verb_phrase_has_seventeen_fragments():
    tree = Tree.parse("(VP (V brought) (NP (D a) (N cat)))")
    assert len(fragments.occurrences(tree, "subset")) == fragments.kernel_value(tree, tree, "subset") == 17


def test_elastic_siblings_land_under_different_children():
    def places(text):
        found = fragments.occurrences(Tree.parse(text), "elastic")
        return [nodes for fragment, nodes, _ in found if fragment == Tree.parse("(A B C)")]

    assert places("(A (X B) C)") == [(0, 2, 3)]
    assert places("(A (X B C))") == []


def test_a_gap_is_a_child_skipped_between_kept_ones():
    counts = fragments.counts(Tree.parse("(A B C D E)"), "partial", gap=0.5)
    assert [counts[Tree.parse(text)] for text in ("(A C D)", "(A B D)", "(A B E)")] == [1, 0.5, 0.25]


def test_mutations_count_a_fragment_in_part():
    mutations = {("D", "A"): 0.5, ("B", "C"): 0.8}
    counts = fragments.counts(Tree.parse("(A (A C) C)"), "ordered", mutations=mutations)
    assert counts[Tree.parse("(A (D B) C)")] == pytest.approx(0.4)


@pytest.mark.parametrize("kind", ["partial", "ordered", "elastic"])
def test_mutations_equal_their_similarity(kind):
    f = {("D", "A"): 0.5, ("B", "C"): 0.8, ("D", "B"): 0.3, ("A", "A"): 0.9}

    def similarity(a, b):
        return sum(f.get((x, a), x == a) * f.get((x, b), x == b) for x in "ABCD")

    a, b = Tree.parse("(A (A C) B D)"), Tree.parse("(D (B B) (A C))")
    value = fragments.kernel_value(a, b, kind, decay=0.7, gap=0.5, mutations=f)
    assert value == pytest.approx(
        fragments.kernel_value(a, b, kind, decay=0.7, gap=0.5, similarity=similarity)
    )


@pytest.mark.parametrize(
    ("tree", "kind", "message"),
    [
        (Tree("A", ["B"] * 40), "ordered", "too many"),
        (Tree.from_preorder("A" * 10_000, [1] * 9999 + [0]), "subtree", "too large"),
        (Tree("A"), "strict", "kind must be"),
    ],
)
def test_refusals(tree, kind, message):
    with pytest.raises(ValueError, match=message):
        fragments.occurrences(tree, kind)

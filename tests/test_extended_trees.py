import random
from collections import Counter
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tk_lib import PartialTreeKernel, Tree, extended_trees, read_conllu
from tk_lib.text import (
    Arc,
    Link,
    Paragraph,
    Sentence,
    Span,
    Word,
    contains,
    draw_extensions,
    draw_paragraph,
    extensions,
    random_arcs,
    sentence_tree,
)

LEASE = read_conllu(Path(__file__).parent / "lease.conllu")[0]
OWLS = Sentence(
    [Word("Owls", "owl", "NOUN", 1, "nsubj"), Word("sleep", "sleep", "VERB", -1, "root")],
    Tree.parse("(S (NP (NNS Owls)) (VP (VBP sleep)))"),
)


@pytest.mark.parametrize(
    ("form", "words", "expected"),
    [
        (None, "lemma", "(root (nsubj (NOUN owl)) (VERB sleep))"),
        ("relation", "form", "(root (nsubj (NOUN owls)) (VERB sleep))"),
        ("relation", None, "(root (nsubj NOUN) VERB)"),
        ("word", "lemma", "(sleep (owl nsubj NOUN) root VERB)"),
        ("word", None, "(VERB (NOUN nsubj) root)"),
        ("phrase", "lemma", "(S (NP (NNS owl)) (VP (VBP sleep)))"),
        ("phrase", None, "(S (NP NNS) (VP VBP))"),
    ],
)
def test_forms(form, words, expected):
    assert str(sentence_tree(OWLS, form, words)) == expected


def test_a_coreference_arc_worked_by_hand():
    paragraph = LEASE.with_arcs(LEASE.arcs[:1])  # "It" -> "an office"
    second = "(root (nsubj PRON{}) (cop AUX) (punct PUNCT) ADJ (punct PUNCT) "
    second += "(advcl (mark SCONJ) (nsubj PRON) VERB) (punct PUNCT))"
    assert list(map(str, extended_trees(paragraph, words=None))) == [
        "(root (nsubj PROPN) VERB (obj (det DET) NOUN) (punct PUNCT))",
        second.format(""),
        "(root (nsubj PROPN) VERB (obj (det DET) NOUN (nsubj PRON)) (punct PUNCT))",
        second.format(" (obj (det DET) NOUN)"),
    ]


def test_constituency_arcs_end_at_phrases_and_rst_carries_its_name():
    first = Sentence.from_brackets("(ROOT (S (NP (D an) (N owl)) (VP (V came)) (. .)))")
    second = Sentence.from_brackets("(ROOT (S (NP (P it)) (VP (V ate)) (. .)))")
    arcs = [Arc("coref", (1, 0, 1), (0, 0, 2)), Arc("rst", (1, 1, 3), (0, 0, 4), "result")]
    assert list(map(str, extended_trees(Paragraph([first, second], arcs), words=None)[2:])) == [
        "(ROOT (S (NP D N) (VP V) . (result (VP V))))",
        "(ROOT (S (NP D N (NP P)) (VP V) .))",
        "(ROOT (S (NP P (NP D N)) (VP V) .))",
        "(ROOT (S (NP P) (VP V (result (S (NP D N) (VP V) .))) .))",
    ]


def test_an_extension_inside_another_is_dropped():
    trees = list(map(Tree.parse, ["(A B)", "(X (C D) (C D E))"]))
    found = extensions(trees, [Link((0, 1), (1, 1)), Link((0, 1), (1, 3))])
    assert [(str(e.tree), list(e.graft), e.host) for e in found] == [
        ("(A (B (C D E)))", [2, 3, 4], 0),  # and not (A (B (C D)))
        ("(X (C D B) (C D E))", [3], 1),
        ("(X (C D) (C D E B))", [6], 1),
    ]


def test_links_and_within_choose_the_arcs():
    sizes = [len(extended_trees(LEASE, links)) for links in [(), "coref", ["rst"], ("coref", "rst")]]
    assert sizes == [2, 6, 6, 10]
    assert len(extended_trees(LEASE, "rst", within=False)) == 4
    own = LEASE.with_arcs([LEASE.arcs[0]._replace(kind="bridge")])
    assert [len(extended_trees(own, links)) for links in ["coref", "bridge", None]] == [2, 4, 4]


def random_tree(draw, size):
    trees = [Tree(draw.choice("AB")) for _ in range(size)]
    while len(trees) > 1:
        child = trees.pop(draw.randrange(len(trees)))
        trees[-1] = Tree(trees[-1].label, [*trees[-1].children, child])
    return trees[0]


def pieces(tree, size):
    """Every connected piece of this size, by trying every set of nodes."""
    for nodes in combinations(range(len(tree)), size):
        if all(tree.parents[node] in nodes for node in nodes[1:]):
            arities = [sum(child in nodes for child in tree.child_nodes[node]) for node in nodes]
            yield Tree.from_preorder([tree.labels[node] for node in nodes], arities)


def hang(tree, node, branch):
    return tree.replace(node, Tree(tree.labels[node], [*tree.subtree(node).children, branch]))


def test_contains_agrees_with_listing_the_pieces():
    draw = random.Random(0)
    pairs = [(random_tree(draw, 7), random_tree(draw, draw.randint(1, 5))) for _ in range(500)]
    answers = [contains(large, small) for large, small in pairs]
    assert answers == [small in pieces(large, len(small)) for large, small in pairs]
    assert 100 < sum(answers) < 400


def test_extensions_are_the_maximal_grafts_in_any_order_of_arcs():
    draw, dropped = random.Random(1), 0
    for _ in range(150):
        trees = [random_tree(draw, draw.randint(1, 4)) for _ in range(3)]
        ends = [(index, node) for index, tree in enumerate(trees) for node in range(len(tree))]
        links = [Link(*draw.sample(ends, 2), draw.choice(["", "", "r"])) for _ in range(4)]
        grafts = set()
        for link in links:
            for (p, i), (q, j) in (link[:2], link[1::-1]):
                branch = trees[q].subtree(j)
                grafts.add(hang(trees[p], i, Tree("r", [branch]) if link.relation else branch))
        expected = {a for a in grafts if not any(a in pieces(b, len(a)) for b in grafts - {a})}
        found = extensions(trees, links)
        assert Counter(extension.tree for extension in found) == Counter(expected)
        assert extensions(trees, draw.sample(links * 2, 8)) == found
        for tree, graft, host, _ in found:
            assert tree.labels[: graft.start] + tree.labels[graft.stop :] == trees[host].labels
        dropped += len(grafts - expected)
    assert dropped > 100


def test_the_forest_kernel_is_the_sum_over_all_pairs_of_trees():
    a, b = extended_trees(LEASE), extended_trees(random_arcs(LEASE))
    kernel = PartialTreeKernel(normalize=False)
    assert kernel(a, b) == pytest.approx(kernel.gram(a, b).sum())


@pytest.mark.parametrize("head_of", [lambda i: i - 1, lambda i: 0 if i else -1], ids=["deep", "wide"])
def test_huge_sentences(head_of):
    sentence = Sentence([Word("w", "w", "X", head_of(i), "dep") for i in range(10_000)])
    arcs = [Arc("coref", (1, 9_999, 10_000), (0, word, word + 1)) for word in (9_998, 9_999)]
    forest = extended_trees(Paragraph([sentence, sentence], arcs), words=None)
    assert len(forest[0]) == 20_000 < len(forest[-1])


def test_random_arcs_keep_all_but_the_places():
    def kinds(paragraph):
        return Counter((arc.kind, arc.relation, arc.is_within) for arc in paragraph.arcs)

    shuffled = random_arcs(LEASE, seed=1)
    assert (shuffled.sentences, kinds(shuffled)) == (LEASE.sentences, kinds(LEASE))
    assert shuffled == random_arcs(random_arcs(LEASE, seed=5), seed=1) != random_arcs(LEASE, seed=2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: extended_trees(LEASE, ["anaphora"]), "unknown kinds"),
        (lambda: extended_trees([LEASE]), "one Paragraph"),
        (lambda: extended_trees(LEASE, form="phrase"), "needs a constituency tree"),
        (lambda: extended_trees(LEASE, form="tree"), "form must be"),
        (lambda: extended_trees(LEASE, words=True), "words must be"),
        (lambda: sentence_tree(Sentence.from_brackets("(S a)"), "word"), "needs a dependency tree"),
        (lambda: LEASE.with_arcs([Arc("coref", Span(0, 0, 1), Span(2, 0, 1))]), "outside the paragraph"),
        (lambda: LEASE.split([1, 0]), "must rise"),
        (lambda: extensions([Tree("A")], [Link((0, 0), (0, 1))]), "does not exist"),
        (lambda: Sentence([Word("unparsed")]), "not parsed"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_drawings_name_the_arcs_and_colour_the_grafts():
    texts = list(ElementTree.fromstring(draw_paragraph(LEASE).svg).itertext())
    assert {"causal-cause", "elaboration-additional", "An arrow without a name is coreference."} <= set(texts)
    drawing = ElementTree.fromstring(draw_extensions(LEASE.with_arcs(LEASE.arcs[:1])).svg)
    coloured = [shape for shape in drawing.findall(".//{*}rect") if "fill" in shape.attrib]
    assert len(coloured) == 3 + 6  # (nsubj (PRON it)) and (obj (det (DET a)) (NOUN office))
    assert "no extension" in draw_extensions(LEASE, links=()).svg

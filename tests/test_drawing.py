import random
from itertools import pairwise

import pytest
from lxml import etree

from tk_lib import Tree
from tk_lib.drawing import COLOURS, PLAIN_FILL, draw, tree_svg
from tk_lib.drawing.layout import GAP, layout, text_width

TREE = Tree.parse("(A (X B) C)")


def elements(svg, tag):
    return etree.fromstring(svg.encode()).findall(f".//{{*}}{tag}")


def texts(svg):
    return [text.text for text in elements(svg, "text")]


def random_tree(rng):
    trees = [Tree("w" * rng.randint(1, 9)) for _ in range(rng.randint(1, 30))]
    while len(trees) > 1:
        at, count = rng.randrange(len(trees)), rng.randint(1, 4)
        trees[at : at + count] = [Tree("i" * rng.randint(1, 25), trees[at : at + count])]
    return trees[0]


@pytest.mark.parametrize("seed", range(40))
def test_layout_is_tidy(seed):
    tree = random_tree(random.Random(seed))
    boxes = layout(tree)
    for depth in set(tree.depths):
        level = [node for node in range(len(tree)) if tree.depths[node] == depth]
        for left, right in pairwise(level):
            assert boxes.x[right] - boxes.x[left] >= (boxes.widths[left] + boxes.widths[right]) / 2 + GAP - 1
    for node, children in enumerate(tree.child_nodes):
        assert boxes.widths[node] / 2 <= boxes.x[node] <= boxes.width - boxes.widths[node] / 2
        if children:
            assert abs(boxes.x[node] - (boxes.x[children[0]] + boxes.x[children[-1]]) / 2) <= 1


@pytest.mark.parametrize("arities", [[1] * 10_000 + [0], [10_000] + [0] * 10_000], ids=["deep", "wide"])
def test_huge_trees_are_abridged_and_say_by_how_much(arities):
    tree = Tree.from_preorder(["x"] * len(arities), arities)
    shown = texts(tree._repr_svg_())
    assert len(shown) <= 201
    assert shown.count("x") + int(shown[-1].replace(",", "")) == len(tree)
    assert len(texts(tree_svg(tree, max_nodes=len(tree)))) == len(tree)


def test_abridging_keeps_the_coloured_nodes():
    tree = Tree("root", map(str, range(1, 1000)))
    assert texts(tree_svg(tree, [500], max_nodes=3)) == ["root", "1", "+498", "500", "+499"]


def test_labels_and_captions_stay_text():
    markup = "<img src=x onerror=a()>&"
    tree = Tree(markup, ["\0\n\ud800\uffff"])
    svg = draw([tree], [markup], title=markup, arcs=[((0, 0), (0, 1), markup)]).svg
    assert texts(svg) == [markup, markup, r"\x00\n\ud800\uffff", markup, markup]
    assert not elements(svg, "img")


def test_widths_follow_the_script():
    assert text_width("木木") > 1.7 * text_width("aa")
    assert text_width("e\u0301") == text_width("e")


def test_highlights_colour_nodes_and_stretched_edges():
    svg = tree_svg(TREE, {"orange": [0, 2, 3]}, embedded=True)
    orange = COLOURS["orange"][0]
    assert [rect.get("fill") for rect in elements(svg, "rect")] == [orange, None, orange, orange]
    (dashed,) = [path for path in elements(svg, "path") if path.get("stroke-dasharray")]
    assert dashed.get("d").count("M") == 2


def test_weights_shade_by_sign():
    rects = elements(tree_svg(TREE, weights=[2.0, -2.0, 0.0, 1.0]), "rect")
    red, _, blue = zip(*(bytes.fromhex(rect.get("fill", PLAIN_FILL)[1:]) for rect in rects), strict=True)
    assert red[0] < red[3] < red[2]
    assert blue[1] < red[1]


def test_rows_wrap():
    picture = etree.fromstring(draw([TREE] * 30, width=400).svg)
    assert 300 < int(picture.get("width")) <= 400


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"highlights": [[4]]}, "no node 4"),
        ({"highlights": [{"mauve": [0]}]}, "no colour 'mauve'"),
        ({"captions": ["one", "two"]}, "one item for each"),
        ({"weights": [[float("nan")] * 4]}, "finite"),
        ({"arcs": [((0, 0), (1, 0))]}, "no tree 1"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        draw([TREE], **options)


def test_both_of_two_matched_labels_can_be_read():
    assert "LEX##california::n~LEX##state::n" in draw(Tree("LEX##california::n~LEX##state::n")).svg
    assert f">{'x' * 27}…~{'y' * 27}…<" in draw(Tree("x" * 99 + "~" + "y" * 99)).svg

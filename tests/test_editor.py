"""The widgets as Python objects. test_editor_browser.py drives them in JupyterLab."""

import random
from decimal import Decimal

import numpy as np
import pytest
import traitlets
from lxml import etree

import tk_lib
from tk_lib import OrderedTreeKernel, Tree
from tk_lib.marking import Outline
from tk_widgets import PRESETS, MarkingEditor, TreeEditor
from tk_widgets.digits import short
from tk_widgets.outline import boxes, condensed
from tk_widgets.settings import KINDS
from tk_widgets.sheet import Sheet
from tk_widgets.why import _differences

A, B = Tree.parse("(S (NP D N) (VP V))"), Tree.parse("(S (NP D A N) VP)")
PAGES = [f"(body {'(p img) ' * n}(div img) (p img))" for n in range(1, 5)]


def ask(widget, what, **request):
    """The reply that the browser would get."""
    replies = []
    widget.send = lambda reply, buffers: replies.append(reply)
    widget._handle_custom_msg({"id": 1, "ask": what, **request}, [])
    return replies[0]


def picture_texts(widget):
    svg = widget._repr_mimebundle_()[0]["image/svg+xml"]
    return [text.text for text in etree.fromstring(svg).findall(".//{*}text")]


def test_traits_can_be_set_and_observers_see_a_current_value():
    editor, seen = TreeEditor(str(A), B), []
    assert (editor.a, editor.value) == (A, OrderedTreeKernel()(A, B))
    editor.observe(
        lambda _: seen.append(editor.value == editor.kernel(editor.a, editor.b)), ["a", "b", "kernel"]
    )
    editor.a = "<p>"
    editor.kernel = tk_lib.ElasticTreeKernel(0.7)
    ask(editor, "edit", name="wrap", side="b", node=1)
    assert editor.a == Tree.from_html("<p>") and seen == [True] * 3
    editor.load("parse")
    assert editor.value == 17 and seen == [True] * 6


def test_an_observer_may_set_the_other_tree():
    editor = TreeEditor(A, B)
    editor.observe(lambda change: setattr(editor, "b", change.new), "a")
    assert "error" not in ask(editor, "edit", name="delete_node", side="a", node=1)
    assert editor.b == editor.a == Tree.parse("(S D N (VP V))")
    assert editor.value == pytest.approx(1)
    assert editor._state["b"]["text"] == "(S D N (VP V))"


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"a": "(S"}, "never closed"),
        ({"b": 3}, "expected a Tree"),
        ({"kernel": "elastic"}, "expected a kernel"),
        ({"kernel": OrderedTreeKernel(decay=-1)}, "decay"),
        ({"preset": "nope"}, "no preset"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        TreeEditor(**options)


def test_a_refused_change_changes_nothing():
    editor = TreeEditor(A, B)
    with pytest.raises(ValueError, match="never closed"):
        editor.a = "(S"
    with pytest.raises(traitlets.TraitError):
        editor.value = 1
    for name in ("delete_node", "delete_subtree", "add_sibling"):
        assert "root" in ask(editor, "edit", name=name, side="a", node=0)["error"]
    assert "itself" in ask(editor, "carry", side="a", node=1, to="a", target=2, where="under")["error"]
    assert (editor.a, editor.value) == (A, OrderedTreeKernel()(A, B))


def test_the_controls_leave_the_users_kernel_alone_and_keep_its_similarity():
    kernel = OrderedTreeKernel(0.5, similarity=lambda x, y: float(x[0] == y[0]))
    editor = TreeEditor(A, B, kernel)
    for changes in ({"decay": 0.9}, {"kind": "subset"}, {"kind": "elastic"}):
        ask(editor, "settings", changes=changes)
    assert kernel.decay == 0.5
    assert editor.value == tk_lib.ElasticTreeKernel(0.9, similarity=kernel.similarity)(A, B)


def test_any_kernel_gives_a_value():
    kernel = OrderedTreeKernel() + 0.5 * tk_lib.SubsetTreeKernel()
    editor = TreeEditor(A, B, kernel)
    assert editor.value == kernel(A, B)
    assert "Choose one of the kernels" in ask(editor, "matrix")["error"]


def test_a_kernel_of_ones_own_follows_the_edits_and_can_be_chosen_again():
    class SharedLabels(tk_lib.Kernel):
        def pair(self, a, b):
            return len(set(a.labels) & set(b.labels))

    editor = TreeEditor(A, B, SharedLabels(normalize=False))
    ask(editor, "edit", name="delete_subtree", side="a", node=1)
    assert (editor.value, editor._state["figures"][0]["text"]) == (2, "2")
    ask(editor, "settings", changes={"kind": "elastic"})
    assert editor._state["own"] == "SharedLabels" and editor.value != 2
    ask(editor, "own_kernel")
    assert editor.value == 2


def test_a_similarity_of_vectors_is_explained_and_outlasts_mutations():
    similarity = tk_lib.VectorSimilarity(["V", "A", "N"], [[1, 0], [1, 1], [-1, 0.2]])
    kernel = tk_lib.PartialTreeKernel(similarity=similarity)
    editor = TreeEditor(A, B, kernel)
    for request in "comparison", "matrix", "fragments", "suggest_decay":
        assert "error" not in ask(editor, request)
    assert ask(editor, "matrix")["negative"] == np.flatnonzero(kernel.node_values(A, B) < 0).tolist() != []
    for mutations in [["V", "A", 0.5]], []:
        ask(editor, "settings", changes={"mutations": mutations, "decay": kernel.decay})
    assert editor.value == kernel(A, B)


def test_a_page_may_have_a_byte_order_mark_or_be_a_file(tmp_path):
    page, file = "\ufeff\r\n<p><img>", tmp_path / "page.html"
    file.write_text(page, encoding="utf-8")
    for source in page, file, str(file), page.encode():
        assert TreeEditor(source).a == Tree.parse("(html head (body (p img)))")
    with pytest.raises(ValueError, match="no file or folder 'gone.html'"):
        TreeEditor("gone.html")


def test_marking_takes_folders_and_files_and_names_them(tmp_path):
    files = [tmp_path / name for name in ("a.html", "old/a.html", "old/b.HTM")]
    files[1].parent.mkdir()
    for number, file in enumerate([*files, tmp_path / "notes.csv"]):
        file.write_text("<p>" * (number + 1))
    for source in tmp_path, str(tmp_path), files, map(str, files):
        editor = MarkingEditor(source)
        assert editor.names == ["a.html", "old/a.html", "old/b.HTM"]
        assert list(map(len, editor.trees)) == [4, 5, 6]
    assert MarkingEditor([files[2], files[2], b"<p>"]).names == ["b.HTM", "b.HTM (2)", "page 2"]
    odd = MarkingEditor([Outline("<p>", "shop"), "Warning: headers sent" + "<p>" * 5000])
    assert odd.names == ["shop", "page 1"] and list(map(len, odd.trees)) == [4, 5003]
    assert MarkingEditor({"shop": "<p>"}).names == ["shop"]
    with pytest.raises(ValueError, match="no file or folder 'page1'"):
        MarkingEditor(["page1"])


def test_none_here_teaches_the_marker():
    pages = [*PAGES[:2], "(body (p img) (td img))", "(body (p img) (p img) (td img))"]
    editor = MarkingEditor(pages, marks=[[4]])
    ask(editor, "none", page=2)
    marker = tk_lib.NodeMarker().fit(editor.trees[::2], [[4], []])
    assert editor.none_on == [2] and editor.predictions[::2] == [None, None]
    assert editor.fitted.decision_function(editor.trees) == marker.decision_function(editor.trees)
    ask(editor, "mark", page=2, node=4)
    assert editor.none_on == [] and editor.marks[2] == [4]
    editor.none_on = [2]
    assert editor.marks == [[4], [], [], []]


def test_overflow_leaves_no_value_but_shows_the_size():
    editor = TreeEditor(preset="overflow")
    assert editor.value == pytest.approx(0.9995839400693157)
    ask(editor, "settings", changes={"normalize": False})
    assert editor.value is None and "too large" in editor.error
    assert "K(a, b) = 7.924e+359" in repr(editor)
    ask(editor, "undo")
    assert editor.value and not editor.error


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_explained(preset):
    editor = TreeEditor(preset=preset)
    assert editor.value == editor.kernel(editor.a, editor.b)
    assert list(ask(editor, "comparison")["values"]) == list(KINDS)
    assert len(ask(editor, "matrix")["rows"]) == len(editor.a)
    assert ask(editor, "arithmetic", pair=[0, 0])["title"].startswith(
        f"C({editor.a.label}, {editor.b.label})"
    )
    assert ask(editor, "fragments")["fragments"]


def test_the_decay_preset_does_what_it_says():
    editor, values = TreeEditor(preset="decay"), []
    for decay in (1, 0.7, 0.4, 0.1):
        ask(editor, "settings", changes={"decay": decay})
        values.append(editor.value)
    assert values == sorted(set(values))


def test_the_static_picture_has_the_value_and_labels_as_text():
    markup = "<img src=x onerror=a()>"
    editor = TreeEditor(Tree(markup), Tree(markup), OrderedTreeKernel(0.5, normalize=False))
    title = "Ordered kernel, decay 0.5: K(a, b) = 0.5, Normalised = 1"
    assert picture_texts(editor) == [title, markup, "tree a", markup, "tree b"]


@pytest.mark.parametrize("arities", [[1] * 10_000 + [0], [10_000] + [0] * 10_000], ids=["deep", "wide"])
def test_huge_trees_can_be_edited(arities):
    editor = TreeEditor(
        Tree.from_preorder(["x"] * len(arities), arities), "(x x)", tk_lib.BagOfLabelsKernel()
    )
    ask(editor, "edit", name="wrap", side="a", node=1)
    assert editor.a.labels[:3] == ("x", "X", "x") and editor.value == editor.kernel(editor.a, editor.b)
    assert len(editor._state["a"]["nodes"]) < 100


@pytest.mark.parametrize("seed", range(20))
def test_moves_keep_every_subtree_and_its_folds(seed):
    rng = random.Random(seed)
    sheet = Sheet.of(Tree.parse("(a (b (c d e) f) (g (h i) j) (k (l m) n))")).fold(10)
    for _ in range(20):
        node, target = rng.sample(sorted(sheet.shown - {0}), 2)
        old, where = sheet.tree, rng.choice(["under", "before", "after"])
        if node < target < node + old.sizes[node]:
            continue
        sheet = sheet.move(node, target, where)
        new, moved = sheet.tree, sheet.selected
        anchor = new.labels.index(old.labels[target])
        assert new.subtree(moved) == old.subtree(node) and sorted(new.labels) == sorted(old.labels)
        assert new.parents[moved] == (anchor if where == "under" else new.parents[anchor])
        assert (moved < anchor) == (where == "before")
        assert {new.labels[n] for n in range(len(new)) if n not in sheet.shown} == set("lmn")


def test_a_card_counts_equal_siblings_and_a_fold_names_like_ones():
    tree = Tree.parse("(ul " + "(li a) " * 5 + "(li b) p p)")
    assert condensed(tree) == Tree("ul", [Tree("5 × li", ["a"]), Tree("li", ["b"]), "p", "p"])
    drawn = boxes(tree, {0, 3, 13})
    assert drawn["texts"] == ["ul", "+2", "li", "+1", "4 × li", "p", "+1"]
    assert sum(drawn["hidden"]) == len(tree) - 3


def test_large_fragments_are_told_apart():
    page = Tree("body", [Tree(f"p{n}", ["a", "br"] * 4) for n in range(6)])
    cards = ask(TreeEditor(page, page, OrderedTreeKernel(1)), "fragments")["fragments"]
    assert "view" in cards[0] and len({tuple(card["lines"]) for card in cards[1:]}) == 7
    assert _differences(A, B) == ["1 more A under NP", "1 fewer V under VP"]


def test_numbers_are_short():
    numbers = [0, 17.000000000001, 100, 0.421349, 9999.7, 12345.6, 2e-7, -0.5, Decimal("3.14159e400")]
    assert " ".join(map(short, numbers)) == "0 17 100 0.4213 10,000 12,346 2e-7 -0.5 3.142e+400"


def test_marking_predicts_the_pages_without_marks():
    editor = MarkingEditor(PAGES)
    assert editor.predictions == [None] * 4 and editor.fitted is None
    editor.marks = {1: [6]}
    assert editor.predictions == [[4], None, [8], [10]] and editor.error == ""
    assert picture_texts(editor)[0] == "Marked on 1 of 4 pages. Found on 3 of the other 3."
    assert not hasattr(editor.marker, "candidates_")
    ask(editor, "mark", page=1, node=6)
    assert editor.predictions == [None] * 4


def test_marking_errors_leave_no_predictions():
    editor = MarkingEditor(PAGES, [[4]])
    editor.marker = tk_lib.NodeMarker(method="other")
    assert editor.predictions == [None] * 4 and "method must be" in editor.error
    with pytest.raises(ValueError, match="no node 99"):
        editor.marks = [[99]]
    with pytest.raises(ValueError, match="at least one page"):
        MarkingEditor([])

"""The widgets in real JupyterLab. One server, browser and kernel serve every test."""

from base64 import b64decode
from contextlib import suppress
from pathlib import Path

import nbformat
import pytest
from lab import expect

import tk_lib
from tk_lib import Tree
from tk_lib.readers import Page
from tk_widgets import PRESETS

pytest_plugins = ["lab"]
pytestmark = pytest.mark.browser

A, B = "(S (NP D N) (VP V))", "(S (NP D A N) VP)"
ORDERED = tk_lib.OrderedTreeKernel()
MARKUP = "<img src=x onerror=alert(1)>"
SHOWN = """root => ["textarea", ".tk-surface text", ".tk-main .tk-value"]
    .flatMap((parts) => [...root.querySelectorAll(parts)].map((part) => part.value ?? part.textContent))"""
SMALLEST_TEXT = """root => Math.min(...[...root.querySelectorAll(".tk-node text")]
    .map((text) => 13 * text.getScreenCTM().a))"""
UNCOVERED = """part => {
    const { x, y, width, height } = part.getBoundingClientRect();
    return [0.2, 0.8].every((at) => part.contains(document.elementFromPoint(x + width / 2, y + at * height)));
}"""
OWL = PRESETS["sentences"].a
IMPORTS = "import tk_lib\nfrom tk_widgets import *\n"


class Editor:
    """An editor as its user meets it."""

    def __init__(self, root):
        self.root, self.keys, self.mouse = root, root.page.keyboard, root.page.mouse
        self.find = root.locator

    def node(self, side, node):
        return self.find(f"[data-side={side}] .tk-surface [data-node='{node}']")

    def box(self, side):
        return self.find(f"[data-side={side}] textarea")

    def lit(self, side):
        return self.find(f"[data-side={side}] .tk-node.tk-lit")

    def press(self, *keys):
        for key in keys:
            self.keys.press(key)

    def click(self, title):
        self.root.get_by_title(title).first.click()

    def drag(self, source, target, across=0.5):
        source.hover()
        self.mouse.down()
        box = target.bounding_box()
        self.mouse.move(box["x"] + across * box["width"], box["y"] + box["height"] / 2, steps=2)
        self.mouse.up()

    def settle(self):
        expect(self.root).to_have_class("tk tk-editor")

    def shows(self, a=A, b=B, kernel=ORDERED):
        """The text, the drawing and the value all belong to these trees."""
        trees = Tree.parse(a), Tree.parse(b)
        labels, value = [label for tree in trees for label in tree.labels], kernel(*trees)
        wanted = [*map(str, trees), *labels, f"{value:.4g}"]
        with suppress(Exception):  # after a timeout, the assertion says what differs
            check = f"([root, wanted]) => String(({SHOWN})(root)) === String(wanted)"
            self.root.page.wait_for_function(check, arg=[self.root.element_handle(), wanted])
        assert self.root.evaluate(SHOWN) == wanted
        assert float(self.find(".tk-main").get_attribute("data-value")) == pytest.approx(value)


def inside(part, frame):
    part, frame = part.bounding_box(), frame.bounding_box()
    sides = ("x", "width"), ("y", "height")
    return all(frame[at] <= part[at] <= frame[at] + frame[size] - part[size] for at, size in sides)


def start(lab, arguments=f"{A!r}, {B!r}", then=""):
    output = lab.run(f"{IMPORTS}editor = TreeEditor({arguments})\n{then}\neditor")
    return Editor(output.locator(".tk-editor"))


def test_every_edit_by_keyboard_then_undo_and_redo(lab):
    editor = start(lab)
    editor.shows()
    editor.find(".tk-canvas").first.focus()
    steps = [
        ("ArrowDown Enter X P Enter", "(S (XP D N) (VP V))"),
        ("c A Enter", "(S (XP D N A) (VP V))"),
        ("Shift+ArrowLeft", "(S (XP D A N) (VP V))"),
        ("s B Enter", "(S (XP D A B N) (VP V))"),
        ("Shift+ArrowRight", "(S (XP D A N B) (VP V))"),
        ("w W Enter", "(S (XP D A N (W B)) (VP V))"),
        ("x ArrowUp ArrowRight v", "(S (XP D A N) (VP V (W B)))"),
        ("Delete", "(S (XP D A N) (VP V B))"),
        ("ArrowUp Shift+Delete", "(S (XP D A N))"),
    ]
    for keys, tree in steps:
        editor.press(*keys.split())
        editor.shows(tree)
    editor.press("ArrowDown", "o")
    editor.shows(steps[-1][1], "(S (NP D A N) VP (XP D A N))")
    for tree in [tree for _, tree in reversed(steps)] + [A]:
        editor.press("Control+z")
        editor.shows(tree)
    editor.press("Control+Shift+z", "Control+y")
    editor.shows(steps[1][1])
    assert lab.ask("[str(editor.a), editor.value]") == [
        steps[1][1],
        pytest.approx(ORDERED(Tree.parse(steps[1][1]), Tree.parse(B))),
    ]


def test_every_edit_by_mouse(lab):
    editor = start(lab)
    editor.node("a", 5).dblclick()
    editor.keys.type("verb\n")
    editor.shows("(S (NP D N) (VP verb))")
    steps = [
        (5, "Add a child", "(S (NP D N) (VP (verb X)))"),
        (5, "Delete the node", "(S (NP D N) (VP X))"),
        (2, "Add a sibling", "(S (NP D X N) (VP X))"),
        (2, "Move right", "(S (NP X D N) (VP X))"),
        (5, "Move left", "(S (VP X) (NP X D N))"),
        (1, "Wrap", "(S (X (VP X)) (NP X D N))"),
        (1, "Delete the subtree", "(S (NP X D N))"),
        (0, "Undo", "(S (X (VP X)) (NP X D N))"),
        (0, "Redo", "(S (NP X D N))"),
    ]
    for node, tool, tree in steps:
        editor.node("a", node).click()
        editor.click(tool)
        editor.press("Escape")  # a new node keeps the name X
        editor.shows(tree)
    editor.drag(editor.node("a", 3), editor.node("a", 4))
    editor.shows("(S (NP X (N D)))")
    editor.drag(editor.node("a", 2), editor.node("a", 1), across=1.2)
    editor.shows("(S (NP (N D)) X)")
    editor.drag(editor.node("a", 2), editor.node("b", 5))
    editor.shows("(S (NP (N D)) X)", "(S (NP D A N) (VP (N D)))")


def test_keys_typed_before_python_answers_are_not_lost(lab, tmp_path):
    gate = tmp_path / "gate"
    stall = f"import os, time\ndef stall(_):\n while not os.path.exists({str(gate)!r}): time.sleep(0.02)"
    editor = start(lab, then=f"{stall}\neditor.observe(stall, 'a')")
    editor.node("a", 5).click()
    editor.keys.type("cone\nstwo\nwthree\n")
    try:
        expect(editor.find(".tk-main")).to_have_css("opacity", "0.35")  # stale, and it looks so
    finally:
        gate.touch()
    editor.shows("(S (NP D N) (VP (V one (three two))))")


def test_a_refused_edit_says_why_and_renames_nothing(lab):
    editor = start(lab)
    editor.node("a", 0).click()
    editor.press("s", "Z", "Tab")
    expect(editor.find(".tk-message")).to_contain_text("the root cannot have a sibling")
    editor.settle()
    editor.shows()


def test_kernel_controls(lab):
    editor = start(lab)
    editor.settle()
    elastic = tk_lib.ElasticTreeKernel()(Tree.parse(A), Tree.parse(B))
    expect(editor.find("[data-kind=elastic] .tk-kind-value")).to_have_text(f"{elastic:.3g}")
    editor.find("[data-kind=partial]").click()
    editor.shows(kernel=tk_lib.PartialTreeKernel())
    editor.find("[name=gap]").fill("0.9")
    editor.find("[name=decay]").fill("0.8")
    editor.root.get_by_label("Normalise").uncheck()
    editor.shows(kernel=tk_lib.PartialTreeKernel(0.8, 0.9, normalize=False))
    editor.find("[data-kind=elastic]").click()
    editor.click("Mutation scores")
    editor.click("Add a mutation")
    editor.press("V", "Tab", "A", "Tab", "0", ".", "7", "Enter")
    mutating = tk_lib.ElasticTreeKernel(0.8, False, tk_lib.Mutations({("V", "A"): 0.7}))
    editor.shows(kernel=mutating)
    editor.find("[name=degree]").fill("2")
    editor.shows(kernel=tk_lib.PolynomialKernel(mutating, 2))
    editor.root.get_by_label("Preset").select_option("parse")
    expect(editor.find(".tk-main .tk-value")).to_have_text("17")


def test_a_bad_score_stays_as_typed_and_fades_the_value_until_it_is_mended(lab):
    editor, trees = start(lab, "preset='mutations'"), (PRESETS["mutations"].a, PRESETS["mutations"].b)
    first, second = (editor.root.get_by_label("Score", exact=True).nth(row) for row in range(2))
    fault = editor.find(".tk-mutation .tk-fault").first
    for text in "1.5", "abc", "2":
        first.fill("")
        for typed, key in enumerate(text, 1):
            editor.press(key)
            expect(lab.page.locator(".tk-busy")).to_have_count(0)
            expect(first).to_have_value(text[:typed])
        expect(fault).to_have_text("A score must be from 0 to 1.")
    second.fill("0.1")
    editor.find("[data-kind=elastic]").click()
    expect(editor.find("[data-kind=elastic]")).to_have_attribute("aria-pressed", "true")
    expect(fault).to_be_visible()
    expect(editor.find(".tk-main")).to_have_css("opacity", "0.35")
    first.fill("0.2")
    scores = tk_lib.Mutations({("D", "A"): 0.2, ("B", "C"): 0.1})
    editor.shows(*trees, tk_lib.ElasticTreeKernel(1, False, scores))
    expect(editor.find(".tk-main")).to_have_css("opacity", "1")


def test_a_slider_builds_no_queue(lab):
    editor = start(
        lab, then="decays = []\neditor.observe(lambda change: decays.append(change.new.decay), 'kernel')"
    )
    editor.find("[name=decay]").evaluate(
        """slider => {
            for (let step = 41; step <= 90; step++) {
                slider.value = step / 100;
                slider.dispatchEvent(new Event("input"));
            }
        }"""
    )
    editor.shows(kernel=tk_lib.OrderedTreeKernel(0.9))
    assert lab.ask("decays") == [0.41, 0.9]
    editor.click("Undo")
    editor.shows()


def test_bad_text_is_located_and_typing_can_be_taken_back(lab):
    editor = start(lab)
    editor.box("a").fill("(S NP VP)")
    editor.shows("(S NP VP)")
    expect(editor.find(".tk-main .tk-shift")).to_contain_text("▼")
    editor.keys.type(")")
    expect(editor.find(".tk-fault").first).to_contain_text("column 10")
    expect(editor.find(".tk-fault mark")).to_have_text(")")
    expect(editor.find(".tk-last-good")).to_be_visible()
    assert lab.ask("str(editor.a)") == "(S NP VP)"
    editor.press("Escape")
    editor.shows()
    expect(editor.find(".tk-last-good")).to_be_hidden()
    for back in "Escape", "Control+z":
        editor.press("Control+a")
        editor.keys.type("the owl sees")
        expect(editor.find(".tk-fault").first).to_contain_text("starts with a bracket")
        assert lab.ask("str(editor.a)") == A
        for _ in "the owl sees":  # how much one Ctrl+Z takes back is up to the browser
            if editor.box("a").input_value() != A:
                editor.press(back)
        editor.shows()
    editor.box("a").fill("(S NP VP)")
    editor.box("b").focus()
    editor.shows("(S NP VP)")
    editor.press("Control+z")  # with no typing to undo, it reaches the editor's history
    editor.shows()
    editor.press("Control+Shift+z")
    editor.box("b").fill("<ul><li>one<li>two")
    editor.box("b").blur()
    editor.shows("(S NP VP)", "(html head (body (ul li li)))")


def test_heat_map_arithmetic_and_fragments(lab):
    editor = start(lab, "preset='elastic'")
    editor.settle()
    expect(editor.find(".tk-heat-number")).to_have_text(["4", "1", "1"])
    editor.find(".tk-heat-number").nth(1).hover()
    expect(editor.find(".tk-node.tk-lit")).to_have_text(["B", "B"])
    editor.find(".tk-heat-number").first.click()
    expect(editor.find(".tk-table tr").last.locator("td")).to_contain_text(["1", "2", "4"])
    editor.root.get_by_label("(A B C)", exact=True).hover()
    expect(editor.lit("b")).to_have_text(["A", "B", "C"])
    expect(editor.find("[data-side=b] .tk-stretched")).to_have_count(2)

    editor.root.get_by_label("Preset").select_option("parse")
    expect(editor.find(".tk-main .tk-value")).to_have_text("17")
    editor.settle()
    editor.find(".tk-heat").focus()
    editor.press("ArrowUp", "ArrowLeft", "Enter")
    expect(editor.find(".tk-arithmetic")).to_contain_text("1 · 2 · 5 = 10")


def test_large_trees_fold_pan_and_zoom(lab):
    editor = start(lab, "'(r ' + '(p a b) ' * 100 + ')', '(r (p a b))'")
    nodes, canvas = editor.find("[data-side=a] .tk-node"), editor.find(".tk-canvas").first
    expect(editor.find("[data-side=a] .tk-node.tk-folded").last).to_have_text("99 × p")
    editor.click("Unfold all")
    expect(nodes).to_have_count(301)
    canvas.focus()
    editor.press("f")
    expect(nodes).to_have_text(["r", "100 × p"])
    before = nodes.first.bounding_box()
    editor.press("+")
    assert nodes.first.bounding_box()["width"] > 1.2 * before["width"]
    editor.press("0")
    canvas.hover(position={"x": 10, "y": 10})
    editor.mouse.down()
    canvas.hover(position={"x": 60, "y": 10})
    editor.mouse.up()
    assert nodes.first.bounding_box()["x"] == pytest.approx(before["x"] + 50, abs=1)
    nodes.last.click()
    expect(nodes.nth(1)).to_have_text("p")


def shop(books):
    """A page as shops have them: a byte order mark, a long head, and rows that are nearly alike."""
    rows = "".join(f"<tr><td><a><img></a><td>{'<a></a><br>' * (1 + book % 4)}" for book in range(books))
    head, menu = "<script></script>" * 25 + "<meta>" * 8, "<li><a></a>" * 12
    return f"\ufeff<!DOCTYPE html><head>{head}</head><body><ul>{menu}</ul><div><table>{rows}</table></div>"


def test_pasted_pages_can_be_read_and_one_click_finds_their_decay(lab):
    editor, pages = start(lab), [shop(6), shop(20)]
    for side, page in zip("ab", pages, strict=True):
        editor.box(side).fill(page)
    expect(editor.find(".tk-hint")).to_be_visible()
    editor.settle()
    for side in "ab":
        nodes = editor.find(f"[data-side={side}] .tk-node")
        assert {"body", "table", "11 × li"} <= set(nodes.all_text_contents())
        assert inside(nodes.get_by_text("body", exact=True), editor.find(f"[data-side={side}] .tk-canvas"))
    assert editor.root.evaluate(SMALLEST_TEXT) > 10
    cards = editor.find(".tk-card-picture").all_text_contents()
    assert len(set(cards)) == len(cards) == 9
    editor.find(".tk-card").nth(1).hover()
    expect(editor.lit("b").first).to_have_text("html")
    editor.find(".tk-hint button").click()
    decay = ORDERED.suggest_decay(map(Tree.from_html, pages))
    expect(editor.find(".tk-number").first).to_have_text(str(decay))
    assert lab.ask("editor.value") > 0.1
    expect(editor.find(".tk-hint")).to_be_hidden()


def test_a_new_tree_is_fitted_and_zooming_keeps_the_selection_in_view(lab):
    editor = start(lab, "'(r ' + '(p a b) ' * 100 + ')', '(r (p a b))'")
    editor.click("Unfold all")
    expect(editor.find("[data-side=a] .tk-node")).to_have_count(301)
    editor.click("Fit")
    assert editor.root.evaluate(SMALLEST_TEXT) < 2
    editor.box("a").fill("(A B C)")
    editor.shows("(A B C)", "(r (p a b))")
    assert editor.root.evaluate(SMALLEST_TEXT) > 12
    for node in 2, 0:
        editor.click("Fit")
        editor.node("a", node).click()
        editor.press(*"++++++")
        assert inside(editor.node("a", node), editor.find(".tk-canvas").first)


def test_cards_and_cells_add_up(lab):
    kernel = tk_lib.ElasticTreeKernel(1, normalize=False)
    editor = start(lab, f"{OWL!r}, {OWL!r}, tk_lib.{kernel!r}")
    editor.settle()
    cells = kernel.node_values(*[Tree.parse(OWL)] * 2)
    numbers = editor.find(".tk-heat-number").all_text_contents()
    assert list(map(float, numbers)) == pytest.approx(cells[cells > 0], rel=0.06)
    for count in 8, 16:
        weights = editor.find(".tk-card b")
        expect(weights).to_have_count(count + 1)
        total = sum(float(text.replace(",", "")) for text in weights.all_text_contents())
        assert total == pytest.approx(cells.sum(), rel=0.005)
        editor.click("Show more fragments")
    editor.box("a").fill(shop(6))
    editor.box("b").fill(shop(6))
    expect(editor.find(".tk-heat-largest")).to_contain_text("Largest:C(html, html) = ")


def test_notebook_shortcuts_stay_out(lab):
    editor = start(lab)
    cells = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.id + cell.model.type)"
    editor.settle()
    before = lab.page.evaluate(cells)
    for target in (
        editor.node("a", 1),
        editor.find(".tk-main"),
        editor.find(".tk-heat"),
        editor.find("[name=decay]"),
        editor.find("[data-kind=ordered]"),
    ):
        target.click()
        editor.keys.type("ddabm")
    editor.find("[name=decay]").fill("0.4")
    editor.node("a", 0).click()
    editor.keys.type("\ndd\n")
    editor.shows("(dd (NP D N) (VP V))")
    assert lab.page.evaluate(cells) == before


def test_markup_in_a_label_stays_text(lab):
    editor = start(lab, f"tk_lib.Tree({MARKUP!r}, [{MARKUP!r}]), '(b b)'")
    editor.node("b", 0).dblclick()
    editor.keys.insert_text(MARKUP)
    editor.press("Enter")
    expect(editor.node("b", 0)).to_have_text(MARKUP)
    expect(editor.find(".tk-card text").first).to_have_text(MARKUP)
    editor.find(".tk-heat-number").first.click()
    expect(editor.find(".tk-arithmetic")).to_contain_text(MARKUP)
    editor.box("a").fill(f"(a)){MARKUP}")
    expect(editor.find(".tk-fault code")).to_contain_text("<img src=x")
    expect(editor.find("img")).to_have_count(0)


def test_two_editors_do_not_interfere(lab):
    output = lab.run(f"{IMPORTS}for _ in 'ab': display(TreeEditor({A!r}, {B!r}))")
    first, second = (Editor(output.locator(".tk-editor").nth(n)) for n in range(2))
    first.node("a", 1).click()
    first.press("Shift+Delete")
    second.find("[data-kind=elastic]").click()
    second.node("b", 5).click()
    second.press("Delete", "Control+z")
    first.shows("(S (VP V))")
    second.shows(kernel=tk_lib.ElasticTreeKernel())


def test_python_drives_the_widget_and_errors_show(lab):
    editor = start(lab, then="editor.observe(lambda change: len(change.new) > 3 or 1 / 0, 'b')")
    lab.ask("setattr(editor, 'a', '(S VP)')")
    editor.shows("(S VP)")
    lab.ask(f"setattr(editor, 'note', {MARKUP!r})")
    expect(editor.find(".tk-note")).to_have_text(MARKUP)
    editor.box("b").fill("(S VP)")
    expect(editor.find(".tk-message")).to_contain_text("ZeroDivisionError")
    editor.shows("(S VP)", "(S VP)")
    lab.ask("setattr(editor, 'kernel', tk_lib.OrderedTreeKernel(decay=2))")
    expect(editor.find(".tk-message")).to_contain_text("decay must be")
    expect(editor.find(".tk-main .tk-value")).to_have_text("–")
    editor.find("[data-kind=ordered]").click()
    editor.shows("(S VP)", "(S VP)")


@pytest.mark.parametrize("width", [1280, 560])  # the second leaves the notebook 480 pixels
def test_an_action_and_its_result_are_on_screen_together(lab, width):
    def on_screen(*parts):
        for part in parts:
            lab.page.wait_for_function(UNCOVERED, arg=part.element_handle())

    size = lab.page.viewport_size
    lab.page.set_viewport_size({"width": width, "height": 720})
    try:
        editor = start(lab, "")
        editor.settle()
        assert editor.root.evaluate("root => root.scrollWidth <= root.clientWidth")
        value, card = editor.find(".tk-main"), editor.find(".tk-card").nth(7)
        card.evaluate("card => card.scrollIntoView({ block: 'end' })")
        card.hover()
        on_screen(value, card.locator("b"), *(editor.lit(side).last for side in "ab"), editor.node("a", 0))
        editor.node("b", 0).click()
        editor.press("s")
        on_screen(editor.find(".tk-message"), editor.node("b", 0), value)
        editor.root.evaluate("root => root.scrollIntoView()")
        on_screen(editor.find("[data-kind=subset]"), editor.find("[name=decay]"), value)
    finally:
        lab.page.set_viewport_size(size)


def test_marking_by_clicks(lab):
    pages = [f"{'<p><img>' * n}<div><img src={n}.png alt='{MARKUP}'></div><p><img>" for n in range(1, 7)]
    root = lab.run(f"{IMPORTS}marking = MarkingEditor({pages!r})\nmarking").locator(".tk-marking")
    wanted = [Page.from_html(page).select("div > img") for page in pages]
    root.locator(f"[data-page='0'] .tk-surface [data-node='{wanted[0][0]}']").click()
    root.locator("[data-page='1'] .tk-candidates button", has_text="2.png").press("Enter")
    expect(root.locator(".tk-idea")).to_have_text("Marked on 2 of 6 pages. Found on 4 of the other 4.")
    assert lab.ask("marking.marks") == wanted[:2] + [[]] * 4
    assert lab.ask("marking.predictions") == [None] * 2 + wanted[2:]
    root.get_by_label("page 5").click()
    expect(root.locator("[data-page='5'] .tk-predicted")).to_have_attribute("data-node", str(wanted[5][0]))
    expect(root.locator("[data-page='5'] .tk-about")).to_contain_text(f'{MARKUP}"> /html/body/div/img')
    expect(root.locator("img")).to_have_count(0)
    root.get_by_title("Clear all marks").click()
    expect(root.locator(".tk-predicted")).to_have_count(0)
    lab.page.keyboard.press("Control+z")
    root.locator("[data-page='5']").get_by_text("None here").click()
    expect(root.locator(".tk-idea")).to_contain_text("Marked on 2 of 6 pages, none on 1.")
    expect(lab.rerun().locator(".tk-idea")).to_contain_text("Marked on 2 of 6 pages, none on 1.")
    assert lab.ask("[marking.marks, marking.none_on]") == [wanted[:2] + [[]] * 4, [5]]


def test_work_outlives_a_rerun_new_arguments_and_a_restart(lab):
    editor, edited, elastic = start(lab), "(S (NP D N) (VP owl))", tk_lib.ElasticTreeKernel()
    notice = editor.find(".tk-notice")
    editor.box("a").fill(edited)
    editor.find("[data-kind=elastic]").click()
    editor.shows(edited, kernel=elastic)
    editor.settle()
    lab.rerun(f"{IMPORTS}TreeEditor({A!r}, '(S VP)')")
    expect(notice).to_contain_text("arguments have changed")
    editor.shows(A, "(S VP)")
    editor.root.get_by_label("Earlier work").select_option(index=1)
    editor.shows(edited, kernel=elastic)
    editor.settle()

    lab.restart()
    (output,) = lab.save().cells[0].outputs
    assert sorted(output.data) == ["image/svg+xml", "text/html", "text/plain"]
    value = f"{elastic(Tree.parse(edited), Tree.parse(B)):.4g}"
    assert ">owl<" in output.data["image/svg+xml"] and value in output.data["image/svg+xml"]
    lab.rerun()
    expect(notice).to_have_text("Your work is restored.")
    editor.shows(edited, kernel=elastic)
    editor.click("Start over")
    editor.shows(A, "(S VP)")
    editor.press("Control+z")
    editor.shows(edited, kernel=elastic)


def test_a_damaged_work_file_is_reported_and_left_alone(lab):
    file = lab.folder / "editor.tk-work.json"
    file.write_text('{"version": 1, "wid')
    editor = start(lab)
    expect(editor.find(".tk-warning")).to_contain_text("editor.tk-work.json is damaged")
    editor.box("a").fill("(S VP)")
    expect(editor.find(".tk-notice")).to_have_text("Your work is kept.")
    lab.rerun()
    editor.shows("(S VP)")
    assert file.read_text() == '{"version": 1, "wid'
    file.unlink()


def test_a_reloaded_page_gets_its_widget_back_and_still_saves_the_picture(lab):
    editor = start(lab)
    editor.settle()
    lab.save()
    lab.page.reload()
    editor.box("a").fill("(S heron)")
    editor.shows("(S heron)")
    editor.settle()
    assert ">heron<" in lab.save().cells[0].outputs[0].data["image/svg+xml"]


def test_a_hand_in_shows_the_work_and_a_renamed_notebook_keeps_it(lab):
    editor = start(lab)
    editor.box("a").fill("(S heron)")
    editor.shows("(S heron)")
    try:
        lab.page.evaluate("() => jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
        editor.box("b").fill("(S stork)")
        editor.shows("(S heron)", "(S stork)")
        editor.settle()
        assert "stork" in (lab.folder / "mine.tk-work.json").read_text()
        hand_in = lab.save()
    finally:
        lab.page.evaluate("() => jupyterapp.shell.currentWidget.context.rename('editor.ipynb')")
    hand_in.metadata.title = "from someone else"  # so its signature fails, and Lab does not trust it
    nbformat.write(hand_in, lab.folder / "hand-in.ipynb")
    opened = lab.page.evaluate_handle(
        """() => jupyterapp.commands.execute(
            "docmanager:open", { path: "hand-in.ipynb", kernelPreference: { shouldStart: false } })"""
    )
    try:
        picture = lab.page.locator(f"#{opened.evaluate('panel => panel.id')} .jp-OutputArea img")
        expect(picture).to_be_visible()
        svg = b64decode(picture.get_attribute("src").partition(",")[2]).decode()
        assert ">heron<" in svg and ">stork<" in svg
    finally:
        opened.evaluate("panel => panel.dispose()")
    lab.wait_until_idle("editor.ipynb")


BOTH = f"""{IMPORTS}display(TreeEditor({A!r}, {B!r}))
MarkingEditor(["(body (div img) (p img))", "(body (p img) (div img))"])"""
RENAMED = "(S (NP D N) (VP owl))"
FOUND = "Marked on 1 of 2 pages. Found on 1 of the other 1."


def test_notebook_7_edits_clicks_and_restores(lab):
    with lab.notebook_7() as notebook:
        output = notebook.run(BOTH)
        editor = Editor(output.locator(".tk-editor"))
        editor.node("a", 5).dblclick()
        editor.keys.type("owl\n")
        editor.shows(RENAMED)
        output.locator("[data-page='0'] [data-node='2']").click()
        expect(output.locator(".tk-marking .tk-idea")).to_have_text(FOUND)
        notebook.rerun()
        expect(output.locator(".tk-notice")).to_have_text(["Your work is restored."] * 2)
        editor.shows(RENAMED)
        expect(output.locator(".tk-marking .tk-idea")).to_have_text(FOUND)


def test_firefox_edits_clicks_and_restores(lab):
    value = f"{ORDERED(Tree.parse(RENAMED), Tree.parse(B)):.4g}"
    with lab.firefox() as firefox:
        firefox.run(BOTH)
        firefox.click("[data-side=a] [data-node='5']", "\ue007owl\ue007")  # WebDriver's code for Enter
        firefox.find("[data-side=a] [data-node='5']", "owl")
        firefox.click("[data-page='0'] [data-node='2']")
        firefox.find(".tk-marking .tk-idea", FOUND)
        firefox.rerun()
        firefox.find(".tk-marking .tk-notice", "restored")
        assert firefox.find(".tk-marking .tk-idea").text == FOUND
        assert firefox.find(".tk-editor .tk-notice").text == "Your work is restored."
        assert firefox.find("[data-side=a] textarea").get_property("value") == RENAMED
        assert firefox.find(".tk-main .tk-value").text == value


def test_the_stored_tour_shows_pictures_then_runs_and_fades_without_its_kernel(lab):
    tour = nbformat.read(Path(__file__).parents[1] / "notebooks" / "00_tour.ipynb", as_version=4)
    first = lab.page.evaluate_handle("jupyterapp.shell.currentWidget")
    lab.open(tour, "tour.ipynb")
    try:
        notebook = lab.page.locator(f"#{lab.page.evaluate('jupyterapp.shell.currentWidget.id')}")
        expect(notebook.locator(".jp-RenderedSVG img").first).to_be_visible()
        expect(notebook).not_to_contain_text("Error displaying widget")
        lab.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        live = Editor(notebook.locator(".tk-editor").nth(1))
        expect(live.find(".tk-note")).to_contain_text("the hunter acts")
        live.node("b", 5).dblclick()
        live.keys.type("frog\n")
        live.node("b", 13).dblclick()
        live.keys.type("fox\n")
        expect(live.find(".tk-note")).to_contain_text("the prey acts")

        lab.page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.shutdown(); }")
        live.press("Delete")
        expect(live.find(".tk-waiting")).to_be_visible()
        expect(live.find(".tk-note")).to_have_css("opacity", "0.35")
    finally:
        first.evaluate("first => jupyterapp.shell.activateById(first.id)")

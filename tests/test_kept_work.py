"""What the widgets keep beside a notebook, with Jupyter's part played by the `cell` fixture."""

import errno
import json
import os
from uuid import uuid4

import pytest
from test_editor import PAGES, A, B, ask

import tk_lib
from tk_lib import Tree
from tk_widgets import MarkingEditor, TreeEditor, keeper, work_file

OWL, HEN = Tree.parse("(S owl)"), Tree.parse("(S hen)")


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """Call it to start running a cell."""

    def run(name="one", notebook="lesson.ipynb"):
        (tmp_path / notebook).write_text(json.dumps({"cells": [{"id": name}]}))
        monkeypatch.setenv(keeper.NOTEBOOK, str(tmp_path / notebook))
        running = name, uuid4().hex
        monkeypatch.setattr(keeper, "running_cell", lambda: running)

    run()
    return run


def typed(editor, tree):
    assert ask(editor, "text", side="a", text=str(tree)) == {"id": 1}
    return editor


def bring_back(widget, which=0):
    assert "error" not in ask(widget, "earlier", saved=widget._kept["earlier"][which]["saved"])
    return widget


def test_trees_and_settings_come_back(cell, tmp_path):
    editor, odd = TreeEditor(A, B), Tree("a (b", ["", "e\u0301 \n", "\ufeff<p>"])
    assert not list(tmp_path.glob("*.json"))
    ask(typed(editor, odd), "settings", changes={"kind": "partial", "degree": 2, "gap": 0.7})
    ask(editor, "settings", changes={"mutations": [["owl", "NP", 0.5]]})
    cell()
    again = TreeEditor(A, B)
    assert (again.a, repr(again.kernel), again.value) == (editor.a, repr(editor.kernel), editor.value)
    assert again._kept["notice"] == "Your work is restored."
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lesson.ipynb", "lesson.tk-work.json"]


def test_a_kernel_or_similarity_from_python_comes_back_with_the_cell(cell):
    def editors():
        similar = tk_lib.PartialTreeKernel(similarity=lambda x, y: 1.0 if x == y else 0.5)
        return TreeEditor(A, B, similar), TreeEditor(A, B, similar + tk_lib.OrderedTreeKernel())

    before = [typed(editor, OWL) for editor in editors()]
    ask(before[0], "settings", changes={"kind": "elastic"})
    cell()
    assert [(again.a, again.value) for again in editors()] == [(OWL, editor.value) for editor in before]


def test_no_work_is_shared(cell, monkeypatch):
    typed(TreeEditor(A, B), OWL)
    typed(TreeEditor(A, B), HEN)
    cell()
    assert [TreeEditor(A, B).a for _ in range(3)] == [OWL, HEN, A]
    cell(notebook="copy.ipynb")
    assert TreeEditor(A, B).a == A
    cell("two")
    assert TreeEditor(A, B).a == A
    monkeypatch.setattr(keeper, "running_cell", lambda: None)
    assert TreeEditor(A, B).a == A


def test_work_follows_a_notebook_to_its_new_name(cell, tmp_path):
    typed(TreeEditor(A, B), OWL)
    (tmp_path / "lesson.ipynb").unlink()
    cell(notebook="renamed.ipynb")
    editor = TreeEditor(A, B)
    assert editor.a == OWL
    ask(typed(editor, "(S kite)"), "notebook", name="saved as.ipynb")
    typed(editor, HEN)
    for notebook, tree in ("saved as.ipynb", HEN), ("renamed.ipynb", Tree.parse("(S kite)")):
        cell(notebook=notebook)
        assert TreeEditor(A, B).a == tree


@pytest.mark.parametrize(
    "replace",
    [
        lambda editor: ask(editor, "start_over"),
        lambda editor: ask(editor, "preset", name="parse"),
        lambda editor: setattr(editor, "a", B),
    ],
    ids=["start over", "preset", "code"],
)
def test_replaced_work_can_be_had_on_another_day(cell, replace):
    editor = typed(TreeEditor(A, B), OWL)
    replace(editor)
    typed(editor, HEN)
    cell()
    again = TreeEditor(A, B)
    assert again.a == HEN and bring_back(again).a == OWL and bring_back(again).a == HEN


def test_new_arguments_win_and_the_old_ones_keep_their_work(cell):
    typed(TreeEditor(A, B), OWL)
    cell()
    other = TreeEditor(A, B, tk_lib.OrderedTreeKernel(0.9))
    assert other.a == A and "arguments have changed" in other._kept["notice"]
    typed(other, HEN)
    cell()
    assert TreeEditor(A, B).a == OWL


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "damaged"),
        (b"\xff\x00", "damaged"),
        (b"[1]", "damaged"),
        (b'{"version": 1, "widgets": {"x": {"saved": 3, "entries": []}}}', "damaged"),
        (b'{"version": 2}', "has version 2"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_overwritten(cell, tmp_path, content, cause):
    editor, file = typed(TreeEditor(A, B), HEN), tmp_path / "lesson.tk-work.json"
    file.write_bytes(content)
    assert cause in typed(editor, OWL)._kept["warning"]
    cell()
    again = TreeEditor(A, B)
    assert again.a == OWL and cause in again._kept["warning"] and file.read_bytes() == content


def test_an_entry_that_cannot_be_used_is_reported_and_stays(cell, tmp_path):
    typed(TreeEditor(A, B), OWL)
    file = tmp_path / "lesson.tk-work.json"
    file.write_text(file.read_text().replace("(S owl)", "(S owl"))
    cell()
    editor = TreeEditor(A, B)
    assert editor.a == A and "could not be restored" in editor._kept["notice"]
    typed(editor, HEN)
    assert '"(S owl"' in file.read_text()


def test_a_failed_write_is_told_and_spoils_nothing(cell, tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    editor, file = typed(TreeEditor(A, B), OWL), tmp_path / "lesson.tk-work.json"
    before = file.read_bytes()
    monkeypatch.setattr(work_file.os, "fsync", refuse)
    assert "No space left" in typed(editor, HEN)._kept["warning"]
    assert file.read_bytes() == before and len(list(tmp_path.iterdir())) == 2
    cell()
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not stop root
    again = TreeEditor(A, B)
    assert again.a == HEN and "read-only" in again._kept["warning"]


def test_cleared_marks_come_back(cell):
    editor = MarkingEditor(PAGES)
    ask(editor, "mark", page=1, node=6)
    for request in "clear", "undo":
        ask(editor, request)
    assert editor.predictions == [[4], None, [8], [10]]
    ask(editor, "clear")
    cell()
    again = MarkingEditor(PAGES)
    assert not any(again.marks) and bring_back(again).marks == [[], [6], [], []]


def test_marks_stay_with_their_files_and_never_land_on_a_changed_page(cell, tmp_path):
    for name in "bc":
        (tmp_path / f"{name}.html").write_text(f"<p>{name}<img>")
    editor = MarkingEditor(tmp_path)
    ask(editor, "mark", page=0, node=4)
    ask(editor, "mark", page=1, node=4)
    (tmp_path / "a.html").write_text("<p>a<img>")
    (tmp_path / "c.html").write_text("<h1></h1><p>c<img>")
    cell()
    again = MarkingEditor(tmp_path)
    assert again.marks == [[], [4], []] and "in part" in again._kept["notice"]
    ask(again, "none", page=0)
    (tmp_path / "c.html").write_text("<p>c<img>")
    cell()
    assert bring_back(MarkingEditor(tmp_path)).marks == [[], [4], [4]]

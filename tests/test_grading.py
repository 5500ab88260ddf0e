"""`tk grade` on a class that does what classes do."""

import copy
import csv
import io
import json
import re
from contextlib import chdir, redirect_stdout
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tk_course.cli import main
from tk_course.exercises.cells import SOLUTION, grade_id, student_version
from tk_course.exercises.notebooks import read_lessons
from tk_course.grading.hand_ins import Work, read_hand_ins
from tk_course.grading.labs import LABS, parts_of

pytest.importorskip("nbgrader")
LESSONS = read_lessons()
PARSE, ORDERED = "01_parse_trees.ipynb", "02_ordered_trees.ipynb"
IMPORT = "from tk_course.checks import parse_trees as check"


def hand_in(name, *answered):
    """The student version, with the right answers in the cells of these grade ids."""
    notebook = student_version(LESSONS[name])
    for cell, solved in zip(notebook.cells, LESSONS[name].cells, strict=True):
        if grade_id(cell) in answered:
            cell.source = re.sub(r" *# MISTAKE.*\n", "", SOLUTION.sub(r"\2", solved.source))
    return notebook


def place(notebook, name):
    return list(map(grade_id, notebook.cells)).index(name)


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def half_done():
    notebook = hand_in(PARSE, "exercise-1")
    answer = notebook.cells[place(notebook, "exercise-3")]
    answer.source = answer.source.replace("first = ...", "first = Tree('A')")
    notebook.cells[place(notebook, "exercise-2")].source = "def decayed_C(a, b, decay):\n    return C(a, b)"
    return notebook


def with_copied_cells():
    notebook = hand_in(PARSE, "exercise-1", "exercise-2", "exercise-3")
    cells = notebook.cells
    trial = copy.deepcopy(cells[place(notebook, "exercise-1")])
    trial.source = "count = 4"  # a second thought, after the right answer
    cells.insert(place(notebook, "check-1"), trial)
    for name in ("exercise-2", "check-2"):
        cells.insert(place(notebook, name), copy.deepcopy(cells[place(notebook, name)]))
    # An answer in a new cell, with a helper of the student's own, and its check deleted.
    at = place(notebook, "exercise-3")
    own = ["%precision 3\nunder = lambda s: Tree('A', list(s))", "first, second = under('BC'), under('CB')"]
    cells[at : at + 2] = map(new_code_cell, own)
    return notebook


def tampered():
    notebook = hand_in(PARSE)
    fake = "from unittest.mock import Mock\ncheck = Mock(**{'fragment_count.return_value': None})"
    notebook.cells[1].source = notebook.cells[1].source.replace(IMPORT, fake)
    notebook.cells[place(notebook, "check-2")].source = "print('✓ Correct.')"
    notebook.cells[place(notebook, "exercise-3")].source += f"\n{IMPORT}\ncheck.nothing_shared = print"
    return notebook


def crashing():
    notebook = hand_in(PARSE, "exercise-3")
    notebook.cells[place(notebook, "exercise-1")].source = "import os\nos._exit(1)"
    notebook.cells.insert(place(notebook, "exercise-2"), new_code_cell("exit()"))
    notebook.cells.insert(place(notebook, "exercise-2"), new_code_cell("this is ( not Python"))
    return notebook


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    root = tmp_path_factory.mktemp("grading")
    folder = root / "hand-ins"
    right = hand_in(PARSE, *(f"exercise-{n}" for n in range(1, 5)))
    right.cells[place(right, "written-1")].source += " Grammar gives the classes away."
    save(right, folder / "Zoë right" / "lab1" / PARSE)
    save(hand_in(ORDERED, "exercise-1"), folder / "Zoë right" / "lab1" / "second (1).ipynb")
    save(half_done(), folder / f"half_{PARSE}")
    save(with_copied_cells(), folder / "copied" / PARSE)
    save(tampered(), folder / "=tampered" / PARSE)
    save(crashing(), folder / "crashing" / PARSE)
    (folder / "broken").mkdir()
    (folder / "broken" / PARSE).write_text('{"cells": [')
    (root / "marks-lab1").mkdir()
    (root / "marks-lab1" / "marks.csv").write_text("marked by hand")
    with chdir(root), redirect_stdout(io.StringIO()) as said:
        assert main(["grade", "lab1", "hand-ins"]) == 0
    with (root / "marks-lab1-2" / "marks.csv").open(encoding="utf-8-sig") as table:
        return {row["student"]: row for row in csv.DictReader(table)}, said.getvalue(), root


def points(row):
    return "".join(value or "?" for column, value in row.items() if column[0].isdigit())


def test_all_that_a_lab_asks_earns_full_marks_and_the_written_answer_waits(marked):
    rows, said, root = marked
    row = rows["Zoë right"]
    assert (row["points"], row["out of"], row["to mark by hand"]) == ("5", "5", "1")
    assert points(row) == "1111?1"
    assert row["tampering"] == row["notes"] == ""
    assert "still to mark by hand: 1" in said
    assert "Zoë right\n    Grammar gives" in (root / "marks-lab1-2" / "written.txt").read_text("utf-8")


def test_half_done_work_earns_its_share(marked):
    rows, _, root = marked
    assert points(rows["half"]) == "100000"
    assert rows["half"]["notes"] == "02: not handed in"
    feedback = (root / "marks-lab1-2" / "feedback.txt").read_text("utf-8").partition("== half ==")[2]
    assert "`decay` has no effect yet" in feedback and "Fill in `second`" in feedback


def test_copied_moved_and_deleted_cells_cost_nothing(marked):
    assert points(marked[0]["copied"]) == "111000"
    assert not marked[0]["copied"]["tampering"]


def test_tampering_earns_nothing_and_is_flagged(marked):
    row = marked[0]["'=tampered"]
    assert points(row) == "000000"
    assert "`check` was replaced" in row["tampering"] and "exercise 2 was changed" in row["tampering"]


def test_a_bad_notebook_spoils_only_itself(marked):
    rows = marked[0]
    assert points(rows["crashing"]) == "001000"
    assert "crashed" in rows["crashing"]["notes"]
    assert "cannot be read" in rows["broken"]["notes"]
    assert len(rows) == 6


def test_an_earlier_table_is_kept(marked):
    assert (marked[2] / "marks-lab1" / "marks.csv").read_text() == "marked by hand"


def test_an_endless_loop_costs_only_its_own_exercise():
    from tk_course.grading import running

    cells = list(map(new_code_cell, [running.PRELUDE, "while True: print('again')", "done = True"]))
    assert running._execute(cells, timeout=2) is None
    assert [bool(cell.outputs) for cell in cells] == [False, True, False]


def test_a_changed_cell_of_the_lesson_runs_only_if_an_answer_needs_it():
    from tk_course.grading.running import _cells_to_run

    notebook = hand_in(PARSE, "exercise-4")
    notebook.cells[1].source += "\nmine = 11"
    notebook.cells[place(notebook, "exercise-1")].source = "count = mine"
    next(cell for cell in notebook.cells if "study.table(" in cell.source).source += "  # my note"
    cells = _cells_to_run(Work(notebook, LESSONS[PARSE]), ["check-1", "check-4"])
    code = "\n".join(cell.source for cell in cells)
    assert "mine = 11" in code and "study.table(" not in code


@pytest.mark.parametrize(
    "line",
    [
        "import math as check",
        "def check(*answers): pass",
        "setattr(check, 'fragment_count', print)",
        "from tk_course.checks.parse_trees import rooted as decayed_C",
        "import os; os.environ.pop('NBGRADER_EXECUTION', None)",
        "### BEGIN SOLUTION\ncount = 11\n### END SOLUTION",
    ],
)
def test_other_ways_round_a_check_are_flagged(line):
    notebook = hand_in(PARSE)
    notebook.cells.insert(3, new_code_cell(line))
    assert Work(notebook, LESSONS[PARSE]).flags


@pytest.mark.parametrize("name", list(LESSONS)[1:])
def test_honest_work_is_never_flagged_and_a_blank_has_no_written_answer(name):
    questions = list(filter(None, map(grade_id, LESSONS[name].cells)))
    done = hand_in(name, *questions)
    for cell in done.cells:
        cell.source += "" if grade_id(cell) else "\n# my notes"
    honest, blank = Work(done, LESSONS[name]), Work(hand_in(name), LESSONS[name])
    assert not honest.flags and not blank.flags
    for question in questions:
        if question.startswith("written"):
            assert honest.written(question) and not blank.written(question)


def test_a_written_answer_in_a_new_cell_is_found():
    notebook = hand_in(PARSE)
    notebook.cells.insert(place(notebook, "written-1") + 1, new_markdown_cell("It is the grammar."))
    assert Work(notebook, LESSONS[PARSE]).written("written-1") == "It is the grammar."


def test_leftovers_are_ignored_and_an_archive_is_named(tmp_path):
    for path in ("ann/.ipynb_checkpoints/a.ipynb", "__MACOSX/ann/a.ipynb", "ann/work.ipynb.json"):
        save(hand_in(PARSE), tmp_path / path)
    save(nbformat.v4.new_notebook(), tmp_path / "ann" / "Untitled.ipynb")
    (tmp_path / "bo.zip").touch()
    save({}, tmp_path / "marks-lab1" / "marks.csv")
    students = read_hand_ins(tmp_path)
    assert list(students) == ["ann", "bo"]
    assert {name: len(copies) for name, copies in students["ann"].notebooks.items()} == {PARSE: 1}
    assert "Untitled.ipynb" in students["ann"].notes[0] and "unpack" in students["bo"].notes[0]


def test_each_question_is_in_exactly_one_lab_and_each_lab_has_a_plan():
    asked = sorted(
        (part.name, question) for lab in LABS for part in parts_of(lab) for question in part.questions
    )
    graded = [(name, cell) for name, lesson in LESSONS.items() for cell in lesson.cells]
    assert asked == sorted((n, grade_id(c)) for n, c in graded if c.metadata.get("nbgrader", {}).get("grade"))
    plans = (Path(__file__).parents[1] / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert re.findall(r"### Lab (\d)", plans) == [lab.removeprefix("lab") for lab in LABS]


@pytest.mark.parametrize(("lab", "said"), [("lab9", "Choose one of lab1"), ("Lab 1", "holds no copy of 01")])
def test_a_wrong_name_or_folder_is_refused(tmp_path, capsys, lab, said):
    with chdir(tmp_path):
        assert main(["grade", lab, "."]) == 1
    assert said in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

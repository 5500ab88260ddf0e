"""Feedback, tables, plots, the student version and storing, on made-up lessons."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tk_course import store
from tk_course.exercises.cells import blank, student_version, typical_mistakes
from tk_course.exercises.counterexample import all_trees
from tk_course.exercises.feedback import BLANK, exercise, expect, expect_function, expect_kernel, expect_value
from tk_course.tables import Table
from tk_course.tables.style import plot
from tk_lib import OrderedTreeKernel, Tree

SETUP = """from types import SimpleNamespace
from tk_course.exercises.feedback import exercise, expect_value
from tk_course.tables import Table
check = SimpleNamespace(
    count=exercise(lambda n: expect_value(n, 17, "Count again.")),
    double=exercise(lambda f: expect_value(f(2), 4, "Double it.")),
)"""
COUNT = "### BEGIN SOLUTION\nhalf = 8.5\ncount = 2 * half\n# MISTAKE: count = half\n### END SOLUTION"
DOUBLE = "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION"
TABLE = 'Table({"ours": {"F": 83.9}})'


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "lesson.ipynb"
    sources = [SETUP, COUNT, "check.count(count)", DOUBLE, "check.double(double)", *[TABLE] * 5]
    written = new_markdown_cell("Why?\n\n<!-- BEGIN SOLUTION -->\nBecause.\n<!-- END SOLUTION -->")
    nbformat.write(new_notebook(cells=[*map(new_code_cell, sources), written]), path)
    store.store(path, path)
    return path


def python(*arguments, cwd):
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")


@pytest.fixture
def told(capsys):
    def told(expectation, *arguments, **options):
        exercise(lambda answer: expectation(answer, *arguments[1:], **options))(arguments[0])
        said = capsys.readouterr()
        return said.err or said.out

    return told


@pytest.mark.parametrize(
    ("answer", "feedback"),
    [
        (17.0, "✓ Correct."),
        (16, "You forgot the root."),
        (3, "Count again."),
        (float("nan"), "Count again."),
        ("seventeen", "should be one number"),
        (None, "should be one number"),
        (..., BLANK),
    ],
)
def test_a_number_gets_its_own_feedback_and_never_the_answer(told, answer, feedback):
    said = told(expect_value, answer, 17, "Count again.", {16: "You forgot the root."})
    assert feedback in said
    assert "17" not in said


def test_all_trees_counts_as_catalan_does():
    assert [len(set(all_trees(size, "A"))) for size in range(1, 6)] == [1, 1, 2, 5, 14]


def test_a_wrong_kernel_is_shown_the_smallest_pair(told):
    right = OrderedTreeKernel(decay=0.5, normalize=False)

    def blind_to_order(a, b):
        return right(*(Tree(t.label, sorted(t.children, key=str)) for t in (a, b)))

    said = told(expect_kernel, blind_to_order, right, "Look again.", {blind_to_order: "Order matters."})
    pair = [Tree.parse(line) for line in said.splitlines()[1:3]]
    assert list(map(len, pair)) == [3, 3]
    assert blind_to_order(*pair) != right(*pair)
    assert "Order matters." in said


def test_a_fault_that_needs_a_larger_tree_is_found_and_pruned(told):
    said = told(expect_kernel, lambda a, b: min(len(a), 5) * len(b), lambda a, b: len(a) * len(b))
    assert [len(Tree.parse(line)) for line in said.splitlines()[1:3]] == [6, 1]


def test_a_crash_is_shown_with_its_input(told):
    said = told(expect_kernel, lambda a, b: 1 / (len(a) - 2) * 0, lambda a, b: 0)
    assert "(A A)" in said
    assert "ZeroDivisionError" in said


def test_a_function_that_prints_and_returns_nothing_is_told_so(told):
    said = told(expect_function, print, abs, [(1,), (2,)])
    assert said.endswith("Is a `return` missing?\n")


def test_a_wrong_function_sees_its_inputs_by_name(told):
    def size(forest, extra):
        return len(forest)

    said = told(expect_function, size, lambda xs, n: len(xs) + n, [([Tree.parse("(A B)")], 2)])
    assert "    forest = [(A B)]\n    extra = 2\nYour code gives 1; the right result is 3." in said


def test_a_check_may_refuse_the_form_of_a_result_in_its_own_words(told):
    said = told(expect_function, lambda x: expect(False, "Return a list."), abs, [(1,)])
    assert said == "✗ Not yet. Return a list.\n"


def test_a_table_is_whole_and_keeps_text_as_text():
    table = Table({f"<b>{row}": {("ours", "F"): [row, row + 2], "paper": None} for row in range(200)})
    assert repr(table).splitlines()[-1].split() == ["<b>199", "200.0", "±", "1.4", "–"]
    assert len(repr(table).splitlines()) == 202
    assert table._repr_html_().count("&lt;b&gt;") == 200


@pytest.mark.parametrize(("one", "other"), [(62.25 - 1e-13, 62.25 + 1e-13), (-1e-13, 1e-13)])
def test_a_table_does_not_show_rounding_noise(one, other):
    assert repr(Table({"": {"": one}})) == repr(Table({"": {"": other}}))


def test_a_plot_is_a_png_with_a_steady_description():
    picture = plot("Nothing")(Figure)()
    assert picture.png.startswith(b"\x89PNG")
    assert repr(picture) == "<plot: Nothing>"


def test_a_blank_names_only_what_the_check_is_given():
    assert blank(COUNT, "check.count(count)") == "# YOUR CODE HERE\ncount = ..."
    assert blank(DOUBLE, "check.double(double)").endswith(
        ":\n    # YOUR CODE HERE\n    raise NotImplementedError"
    )


def test_each_mistake_replaces_the_line_above():
    source = "if x:\n    y = 1\n    # MISTAKE: y = 2\n    # MISTAKE: y = 3"
    assert [mistake.splitlines()[1] for mistake in typical_mistakes(source)] == ["    y = 2", "    y = 3"]


@pytest.mark.parametrize("sources", [[COUNT], [COUNT, "count"], ["### BEGIN SOLUTION\nx = 1", "check.x(x)"]])
def test_a_badly_marked_exercise_is_refused(sources):
    with pytest.raises(ValueError, match="check|markers"):
        student_version(new_notebook(cells=list(map(new_code_cell, sources))))


@pytest.mark.parametrize(
    "output",
    [
        new_output("stream", name="stderr", text="UserWarning"),
        new_output("stream", name="stdout", text=str(Path.home() / "trees")),
        new_output("display_data", {"text/plain": repr(object())}),
    ],
)
def test_an_output_of_this_machine_is_a_fault(output):
    assert store.faults(new_notebook(cells=[new_code_cell("x", outputs=[output])]))


def test_storing_again_changes_no_byte(stored, tmp_path):
    store.store(stored, tmp_path / "again.ipynb")
    assert (tmp_path / "again.ipynb").read_bytes() == stored.read_bytes()


def test_a_changed_digit_a_cleared_cell_or_a_cell_that_cannot_be_rerun_fails_the_test_command(
    stored, tmp_path
):
    pytest.importorskip("nbval")
    notebook = nbformat.read(stored, as_version=4)
    in_text, in_html, without_output, cleared = notebook.cells[6:10]
    for cell, form in ((in_text, "text/plain"), (in_html, "text/html")):
        cell.outputs[0].data[form] = cell.outputs[0].data[form].replace("83.9", "88.9")
    without_output.outputs = cleared.outputs = []
    cleared.execution_count = None
    nbformat.write(notebook, tmp_path / "lesson.ipynb")
    sources = ["import time; seen = []", "time.sleep(0.5); assert not seen", "seen.append(1)"]
    cells = [new_code_cell(source, execution_count=1) for source in sources]
    nbformat.write(new_notebook(cells=cells, metadata=store.METADATA), tmp_path / "50_changes.ipynb")
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0")]), tmp_path / "07_real_corpora.ipynb")
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TK_DATA", str(tmp_path))
        report = python("pytest", "--nbval", "-q", "-rfs", cwd=tmp_path).stdout
    assert "5 failed, 9 passed, 2 skipped" in report, report
    assert all(f"FAILED lesson.ipynb::Cell {number}" in report for number in range(6, 10))
    assert "FAILED 50_changes.ipynb::Rerun" in report
    assert "needs the data sets" in report


def test_nbgrader_grades_the_student_version(stored, tmp_path):
    api = pytest.importorskip("nbgrader.api")
    (tmp_path / "source" / "lab").mkdir(parents=True)
    shutil.copy(stored, tmp_path / "source" / "lab")
    handed_in = student_version(nbformat.read(stored, as_version=4))
    assert "Because" not in nbformat.writes(handed_in)
    handed_in.cells[1].source = "count = 17"  # and the second exercise stays blank
    (tmp_path / "submitted" / "student" / "lab").mkdir(parents=True)
    nbformat.write(handed_in, tmp_path / "submitted" / "student" / "lab" / stored.name)

    for step in ("generate_assignment", "autograde"):
        run = python("nbgrader", step, "lab", cwd=tmp_path)
        assert run.returncode == 0, run.stderr

    released = (tmp_path / "release" / "lab" / stored.name).read_text(encoding="utf-8")
    assert not any(secret in released for secret in ("8.5", "x + x", "MISTAKE", "Because"))
    with api.Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as grades:
        assert grades.find_assignment("lab").max_code_score == 2
        assert grades.find_submission("lab", "student").score == 1

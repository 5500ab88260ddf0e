"""Every stored lesson: its form, its exercises, and its student version."""

import ast
import json
import linecache
import re
from pathlib import Path

import nbformat
import pytest
from IPython.display import display

from tk_course import store
from tk_course.exercises import feedback
from tk_course.exercises.cells import (
    SOLUTION,
    blank,
    exercises,
    is_solution,
    student_version,
    typical_mistakes,
)
from tk_course.exercises.notebooks import lesson_paths
from tk_course.exercises.variables import changed_in_place, global_names, variables

LESSONS = {path.stem: nbformat.read(path, as_version=4) for path in lesson_paths()}
NO_EXERCISES = {"00_tour"}
NOT_DONE = feedback.BLANK, feedback.UNFINISHED

every_lesson = pytest.mark.parametrize("name", LESSONS)
every_exercise = pytest.mark.parametrize(
    ("name", "number"),
    [
        pytest.param(name, number, marks=[pytest.mark.downloads] * name.startswith("07"))
        for name, lesson in LESSONS.items()
        for number, _ in enumerate(exercises(lesson), start=1)
    ],
)


def code_cells(lesson):
    return [cell for cell in lesson.cells if cell.cell_type == "code"]


def needed_statements(lesson, solution, check):
    """The earlier statements that an exercise depends on. The big tables are not among them."""
    cells = code_cells(lesson)
    earlier = [cell for cell in cells[: cells.index(solution)] if not cell.source.startswith("check.")]
    variants = [solution.source, check.source, *typical_mistakes(solution.source)]
    wanted = set().union(*(global_names(ast.parse(source))[0] for source in variants))
    wanted -= {s.name for s in ast.parse(solution.source).body if isinstance(s, ast.FunctionDef)}
    statements = []
    for statement in reversed([s for cell in earlier for s in ast.parse(cell.source).body]):
        read, bound = global_names(statement)
        changed = set() if isinstance(statement, ast.FunctionDef) else set(changed_in_place(statement))
        if wanted & (bound | changed):
            statements.append(ast.unparse(statement))
            wanted = wanted - bound | read
    return statements[::-1]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run sources in a namespace, and return what the last one wrote to stdout and to stderr."""
    monkeypatch.chdir(tmp_path)

    def run(namespace, *sources):
        namespace.update(__name__="__main__", display=display)
        for source in sources:
            capsys.readouterr()
            name = f"<cell {hash(source)}>"  # as in Jupyter, a check can read the cell's text
            monkeypatch.setitem(linecache.cache, name, (len(source), None, source.splitlines(True), name))
            exec(compile(source, name, "exec"), namespace)
        return capsys.readouterr()

    return run


@every_exercise
def test_a_check_passes_the_solution_and_helps_the_blank_and_the_mistakes(name, number, run):
    lesson = LESSONS[name]
    solution, check = list(exercises(lesson))[number - 1]
    namespace = {}
    run(namespace, *needed_statements(lesson, solution, check))

    assert run(namespace, blank(solution.source, check.source), check.source).err.startswith(NOT_DONE)

    mistakes = list(typical_mistakes(solution.source))
    assert mistakes, "an exercise needs a `# MISTAKE:` line"
    for mistake in mistakes:
        said = run(namespace, mistake, check.source).err
        assert said.startswith(feedback.WRONG), mistake
        assert "Trying your answer raised" not in said, said
        assert len(said.split()) > 8, said

    said = run(namespace, solution.source, check.source)
    assert said.out.startswith(feedback.PASSED), said.err
    assert not said.err


@every_exercise
def test_run_all_gets_past_an_exercise_when_all_are_blank(name, number, run):
    student = student_version(LESSONS[name])
    solution, _ = list(exercises(LESSONS[name]))[number - 1]
    position = code_cells(LESSONS[name]).index(solution)
    unsolved, check = code_cells(student)[position : position + 2]
    said = run({}, *needed_statements(student, unsolved, check), unsolved.source, check.source)
    assert said.err.startswith(NOT_DONE)


def tried(run, name, number, answer):
    """What a check says to `answer`, which is typed in place of the exercise's cell."""
    lesson = next(lesson for stem, lesson in LESSONS.items() if stem.startswith(name))
    solution, check = list(exercises(lesson))[number - 1]
    typed = nbformat.from_dict({**solution, "source": answer})
    cells = [typed if cell is solution else cell for cell in lesson.cells]
    earlier = needed_statements(nbformat.from_dict({"cells": cells}), typed, check)
    said = run({}, *earlier, answer, check.source)
    return " ".join((said.err or said.out).split())


R = "def R(a, b): return C(a, b) + sum(R(a, y) for y in b.children)\n"
SUBTRACTING = """def total(a, b):
    down = sum(total(x, b) for x in a.children) + sum(total(a, y) for y in b.children)
    return C(a, b) + down - sum(total(x, y) for x in a.children for y in b.children)"""
AT_ROOTS = "normalize=False).node_values(a, b)[0, 0]"
INSERTING = """def next_row(above, values):
    values.insert(0, 0)
    return [above[j] + sum(above[k - 1] * values[k] for k in range(1, j + 1)) for j in range(len(above))]"""
RENAMED = """def decayed_C(x, y, lam):
    if not x.children or production(x) != production(y):
        return 0
    return lam * prod(1 + decayed_C(p, q, lam) for p, q in zip(x.children, y.children))"""
OTHER_ANSWERS = [
    # The shortcuts that the tasks rule out.
    ("01", 2, f"def decayed_C(a, b, decay): return SubsetTreeKernel(decay, {AT_ROOTS}", "leaves the work"),
    ("01", 3, "first = second = Tree('A')", "at least three nodes"),
    ("02", 2, "def next_row(s, c): return [1] + [s[j + 1] + sum(map(lambda x, y: x * y, s, c))"
     " - sum(s[k] * c[k] for k in range(j + 1, len(c))) for j in range(len(c))]", "still subtracts"),
    ("03", 2, f"def soft_C(a, b, sim): return OrderedTreeKernel(1, similarity=sim, {AT_ROOTS}", "leaves the"),
    ("04", 2, R + SUBTRACTING, "this form subtracts"),
    ("04", 2, R + "@cache\n" + SUBTRACTING, "this form subtracts"),
    ("04", 2, R + "def total(a, b): return equation_12(a, b)", "uses `below`"),
    ("04", 2, R + "total = below", "uses `subtrees`"),
    ("04", 2, R + "def total(a, b): return sum(R(x, b) for x in subtrees(a))", "uses `subtrees`"),
    ("04", 2, R + "def total(a, b): return elastic(a, b)", "leaves the work to `elastic`"),
    ("04", 5, "def distinct_bigrams(t): return [Tree(b.label, ['x']) for b in set(bigrams(t))]", "one node"),
    ("06", 1, "def forest_cosine(k, x, y): return k(x, y) / sqrt(k(x, x) * k(y, y))", "a whole forest"),
    ("06", 1, "def forest_cosine(kernel, xs, ys): return PartialTreeKernel()(xs, ys)", "leaves the work"),
    ("07", 1, "def resample(documents, drawn): return list(range(len(documents)))", "the right result is"),
    ("07", 4, "def unseen_accuracy(train, test, right): return sum(right) / len(right)", "the right result"),
    ("08", 2, "honest_folds = list(GroupKFold(2).split(doubled, groups=page))", "five folds"),
    ("08", 2, "honest_folds = [([], t) for _, t in GroupKFold().split(doubled, None, page)]", "all the rows"),
    ("08", 4, "def approximate_gram(across, among):\n    w, v = np.linalg.eigh(among)\n"
     "    return across @ (v / w) @ v.T @ across.T", "uses `eigh`"),
    # Right answers that are not written as the solution is.
    ("01", 2, RENAMED, feedback.PASSED),
    ("02", 2, INSERTING, feedback.PASSED),
    ("04", 2, f"@cache\n{R}@cache\ndef total(s, t): return sum((total(x, t) for x in s.children), R(s, t))",
     feedback.PASSED),
    # A wrong answer that changes its arguments is shown them as they were, with the true result.
    ("02", 2, "def next_row(above, values):\n    above.append(0)\n    return above",
     "above = [1] values = [] Your code gives [1, 0]; the right result is [1.0]."),
    # Half-written answers.
    ("01", 2, RENAMED.replace("return lam", "raise NotImplementedError\n    return lam"), "still reaches"),
    ("01", 3, "first, second = Tree('A'), ...", "Fill in `second`"),
    ("04", 2, R + "def total(a, b):\n    raise NotImplementedError", "Fill in `total`"),
    ("08", 1, "def typical_similarity(gram): return ...", "left to fill in"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "number", "answer", "told"), OTHER_ANSWERS, ids=[f"{row[0]}-{row[1]}" for row in OTHER_ANSWERS]
)
def test_a_check_sees_shortcuts_other_styles_and_half_written_answers(name, number, answer, told, run):
    assert told in tried(run, name, number, answer)


def stale_reads(sources):
    """Each variable that a cell takes from above, and that has another value after Run All."""
    cells = variables(sources)
    for place, cell in enumerate(cells):
        for later in range(place, len(cells)):
            assigned_above = set().union(*(earlier.assigns for earlier in cells[:place]))
            for name in cell.needs & (cells[later].assigns | cells[later].imports & assigned_above):
                yield f"`{name}` is read by\n{sources[place]}\n\nand bound again by\n{sources[later]}"


@every_lesson
def test_no_cell_reads_a_name_that_is_bound_again_further_down(name):
    """With the rerun in conftest.py, this keeps a cell's output the same when it is run after Run All."""
    found = list(stale_reads([cell.source for cell in code_cells(LESSONS[name])]))
    assert not found, "\n\n=====\n".join(found)


@pytest.mark.parametrize(
    ("sources", "count"),
    [
        (["train = 1", "print(train)", "train = 2"], 1),
        (["n = 1\ndef f(): return n", "f()", "for n in range(3): pass"], 1),
        (["n = 1", "n += 1"], 1),
        (["for n in range(3): print(n)", "for n in range(5): print(n)"], 0),
        (["import math", "math.pi", "import math"], 0),
    ],
)
def test_a_name_that_is_bound_again_is_noticed(sources, count):
    assert len(list(stale_reads(sources))) == count


@every_lesson
def test_the_lesson_does_not_depend_on_its_exercises(name):
    unsolved = set()
    for cell in code_cells(LESSONS[name]):
        for statement in ast.parse(cell.source).body:
            read, bound = global_names(statement)
            if is_solution(cell):
                lines = cell.source.split("\n")
                before = "\n".join(lines[: statement.lineno - 1])
                inside = before.count("BEGIN SOLUTION") > before.count("END SOLUTION")
                if inside or "BEGIN SOLUTION" in "".join(lines[statement.lineno - 1 : statement.end_lineno]):
                    unsolved |= bound
            elif not cell.source.startswith("check."):
                assert not (read - bound) & unsolved, cell.source
                unsolved -= bound


@every_lesson
def test_no_solution_reaches_the_student(name):
    student = student_version(LESSONS[name])
    assert all(not cell.outputs and cell.execution_count is None for cell in code_cells(student))
    visible = " ".join(" ".join(cell.source for cell in student.cells).split())
    assert not re.search("(BEGIN|END) SOLUTION|# MISTAKE", visible)
    for cell in LESSONS[name].cells:
        for _, solution in SOLUTION.findall(cell.source):
            lines = [" ".join(line.split()) for line in solution.splitlines() if "# MISTAKE" not in line]
            assert " ".join(filter(None, lines)) not in visible


@every_lesson
def test_a_lesson_has_goals_a_time_and_exercises_with_folded_hints(name):
    lesson = LESSONS[name]
    assert lesson.cells[0].source.startswith("# ")
    if name in NO_EXERCISES:
        return
    assert "**Goals" in lesson.cells[0].source
    assert re.search(r"\*\*Time.*\d+\s+minutes", lesson.cells[0].source, re.S)
    assert 3 <= len(list(exercises(lesson))) <= 5
    for solution, _ in exercises(lesson):
        task = [c for c in lesson.cells[: lesson.cells.index(solution)] if c.cell_type == "markdown"][-1]
        assert "<details>" in task.source, task.source


@every_lesson
def test_a_lesson_is_stored_clean_from_one_whole_run(name):
    lesson = LESSONS[name]
    counts = [cell.execution_count for cell in code_cells(lesson)]
    assert counts == list(range(1, len(counts) + 1))
    assert not store.faults(lesson)
    assert not re.search("nbval.(ignore|skip)|validate.ignore", json.dumps(lesson), re.I)
    cleaned = nbformat.from_dict(json.loads(json.dumps(lesson)))
    store.clean(cleaned)
    assert cleaned == lesson, "store it with python -m tk_course.store"


def test_the_tour_ends_on_the_editor_with_a_way_back_and_lists_every_lesson():
    """Run All leaves the reader at the last cell."""
    cells = LESSONS["00_tour"].cells
    assert cells[-1].source == cells[1].source.splitlines()[-1] == "editor"
    heading = cells[0].source.splitlines()[0].removeprefix("# ")
    assert f"(#{heading.replace(' ', '-')})" in cells[-2].source
    assert [name for name in list(LESSONS)[1:] if f"({name}.ipynb)" not in cells[-3].source] == []


@every_lesson
def test_links_work_in_a_copy_of_the_notebooks(name):
    for cell in LESSONS[name].cells:
        if cell.cell_type == "markdown":
            prose = re.sub(r"\$[^$]*\$|`[^`]*`", "", cell.source)
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
                assert target == Path(target).name and Path(target).stem in LESSONS, target

"""Every stored lesson: its form, its exercises, and its student version."""

import ast
import json
import linecache
import re
import symtable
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

LESSONS = {path.stem: nbformat.read(path, as_version=4) for path in lesson_paths()}
NO_EXERCISES = {"00_tour"}
NOT_DONE = feedback.BLANK, feedback.UNFINISHED
CHANGES_IN_PLACE = {"add", "append", "extend", "fit", "set_params", "shuffle", "sort", "update"}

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


def global_names(source):
    """The module-level names that `source` reads, and those that it binds."""
    # As a generator, a comprehension has a scope of its own in every version of Python.
    module = symtable.symtable(ast.unparse(Generators().visit(ast.parse(source))), "cell", "exec")
    read = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_referenced()}
    bound = {s.get_name() for s in module.get_symbols() if s.is_assigned() or s.is_imported()}
    scopes = module.get_children()
    for scope in scopes:
        read |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        scopes += scope.get_children()
    return read, bound


class Generators(ast.NodeTransformer):
    def visit_ListComp(self, node):
        return self.generic_visit(ast.GeneratorExp(node.elt, node.generators))

    visit_SetComp = visit_ListComp

    def visit_DictComp(self, node):
        return self.generic_visit(ast.GeneratorExp(ast.Tuple([node.key, node.value]), node.generators))


def changed_in_place(statement):
    for node in ast.walk(statement):
        stored = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        if stored or isinstance(node, ast.Attribute) and node.attr in CHANGES_IN_PLACE:
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            if isinstance(node, ast.Name):
                yield node.id


def needed_statements(lesson, solution, check):
    """The earlier statements that an exercise depends on. The big tables are not among them."""
    cells = code_cells(lesson)
    earlier = [cell for cell in cells[: cells.index(solution)] if not cell.source.startswith("check.")]
    variants = [solution.source, check.source, *typical_mistakes(solution.source)]
    wanted = set().union(*(global_names(source)[0] for source in variants))
    wanted -= {s.name for s in ast.parse(solution.source).body if isinstance(s, ast.FunctionDef)}
    statements = []
    for statement in reversed([s for cell in earlier for s in ast.parse(cell.source).body]):
        read, bound = global_names(ast.unparse(statement))
        changed = set() if isinstance(statement, ast.FunctionDef) else set(changed_in_place(statement))
        if wanted & (bound | changed):
            statements.append(ast.unparse(statement))
            wanted = wanted | bound if isinstance(statement, ast.AugAssign) else wanted - bound
            wanted |= read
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


@every_lesson
def test_the_lesson_does_not_depend_on_its_exercises(name):
    unsolved = set()
    for cell in code_cells(LESSONS[name]):
        for statement in ast.parse(cell.source).body:
            read, bound = global_names(ast.unparse(statement))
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


@every_lesson
def test_links_work_in_a_copy_of_the_notebooks(name):
    for cell in LESSONS[name].cells:
        if cell.cell_type == "markdown":
            prose = re.sub(r"\$[^$]*\$|`[^`]*`", "", cell.source)
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
                assert target == Path(target).name and Path(target).stem in LESSONS, target

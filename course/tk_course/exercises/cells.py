"""How a solved notebook marks its exercises, and the student version that follows from it."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterator
from itertools import pairwise

from nbformat import NotebookNode

# nbgrader's own markers, so that it reads the solved notebooks as they are.
SOLUTION = re.compile(r"^( *)[^\n]*BEGIN SOLUTION[^\n]*\n(.*?)^[^\n]*END SOLUTION[^\n]*", re.M | re.S)
MISTAKE = re.compile(r" *# MISTAKE: (.*)")
NO_ANSWER = "YOUR ANSWER HERE"
UNANSWERED = re.compile(r"# YOUR CODE HERE\n( +raise NotImplementedError|\w+ = \.\.\.)$", re.M)


def is_solution(cell: NotebookNode) -> bool:
    return "BEGIN SOLUTION" in cell.source


def grade_id(cell: NotebookNode) -> str:
    """Such as `exercise-2`, `check-2` or `written-1`; empty for an ordinary cell."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def exercises(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, NotebookNode]]:
    """Each code cell with a solution, and its check: the next code cell."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, after in pairwise([*code, None]):
        if cell is not None and is_solution(cell):
            if after is None or not after.source.startswith("check."):
                raise ValueError(f"the code cell after this one must start with `check.`:\n{cell.source}")
            yield cell, after


def mark_for_grading(notebook: NotebookNode) -> None:
    """Give solutions, checks and written answers the metadata that nbgrader needs: a point each."""

    def mark(cell: NotebookNode, name: str, solution: bool, grade: bool) -> None:
        cell.metadata["nbgrader"] = {
            "grade": grade,
            "grade_id": name,
            "locked": not solution,
            "schema_version": 3,
            "solution": solution,
            "task": False,
        } | ({"points": 1} if grade else {})

    for number, (solution, check) in enumerate(exercises(notebook), start=1):
        mark(solution, f"exercise-{number}", solution=True, grade=False)
        mark(check, f"check-{number}", solution=False, grade=True)
    written = [cell for cell in notebook.cells if cell.cell_type == "markdown" and is_solution(cell)]
    for number, cell in enumerate(written, start=1):
        mark(cell, f"written-{number}", solution=True, grade=True)


def student_version(notebook: NotebookNode, outputs: bool = False) -> NotebookNode:
    """A copy with blanks for the solutions. With `outputs`, the cells outside the exercises keep theirs."""
    student = copy.deepcopy(notebook)
    for solution, check in list(exercises(student)):
        solution.source = blank(solution.source, check.source)
        for cell in solution, check:
            cell.outputs, cell.execution_count = [], None
    for cell in student.cells:
        if cell.cell_type != "code":
            cell.source = SOLUTION.sub(NO_ANSWER, cell.source)
        elif not outputs:
            cell.outputs, cell.execution_count = [], None
        if is_solution(cell) or "END SOLUTION" in cell.source:
            raise ValueError(f"a solution's markers do not pair up:\n{cell.source}")
    return student


def blank(source: str, check: str) -> str:
    """`source` without its solutions. It still runs, and defines every name that `check` is given."""

    def stub(region: re.Match[str]) -> str:
        indent, solution = region.groups()
        if indent:
            return f"{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError"
        asked = [name for name in names(check, ast.Load) if name in names(solution, ast.Store)]
        return "\n".join(["# YOUR CODE HERE", *(f"{name} = ..." for name in asked)])

    return SOLUTION.sub(stub, source)


def typical_mistakes(source: str) -> Iterator[str]:
    """`source` once for each `# MISTAKE: code` comment, with that code in place of the line above."""
    lines = source.split("\n")
    right = 0
    for number, line in enumerate(lines):
        if mistake := MISTAKE.fullmatch(line):
            indent = lines[right][: -len(lines[right].lstrip())]
            yield "\n".join([*lines[:right], indent + mistake[1], *lines[right + 1 :]])
        else:
            right = number


def names(source: str, use: type[ast.Load | ast.Store]) -> list[str]:
    """The variables that `source` reads or assigns, each once."""
    found = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return list(dict.fromkeys(node.id for node in found if isinstance(node.ctx, use)))

"""Run a student's answers against the lesson's checks, and let nbgrader say what each check earned."""

from __future__ import annotations

import logging
import os
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field
from unittest.mock import patch

from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from ..exercises.cells import grade_id
from ..exercises.variables import variables
from .hand_ins import Work

# A loop that prints must not fill the memory, and `exit()` must not end the kernel.
PRELUDE = """import os as _os, sys as _sys
_sys.stdout = open(_os.devnull, "w", encoding="utf-8")
exit = quit = _sys.exit"""
# Importing afresh undoes whatever earlier cells did to the checks.
FRESH_CHECKS = """import sys as _sys
for _name in [_n for _n in _sys.modules if _n.startswith(("tk_course.checks", "tk_course.exercises"))]:
    del _sys.modules[_name]
"""


@dataclass
class Outcome:
    """What running one notebook showed."""

    passed: set[str] = field(default_factory=set)
    feedback: dict[str, str] = field(default_factory=dict)  # what each failed check said
    notes: list[str] = field(default_factory=list)


def run_checks(work: Work, questions: Collection[str], timeout: int | None) -> Outcome:
    """Try the checks among `questions`. A cell that ends the kernel is left out, and the rest run again."""
    cells, outcome = _cells_to_run(work, questions), Outcome()
    while (fatal := _execute(cells, timeout)) is not None:
        lost = cells.pop(fatal)
        outcome.feedback[grade_id(lost)] = "Trying this answer crashed or froze Python."
        outcome.notes.append(f"a cell crashed or froze Python: {_first_line(lost)}")
    for cell in cells:
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if any(error.ename in ("CellTimeoutError", "KeyboardInterrupt") for error in errors):
            outcome.notes.append(f"a cell was stopped after {timeout} s: {_first_line(cell)}")
        if name := grade_id(cell):
            if determine_grade(cell)[0]:
                outcome.passed.add(name)
            elif errors:
                kind, said = errors[-1].ename, errors[-1].evalue
                outcome.feedback[name] = said if kind == "AssertionError" else f"{kind}: {said}"
    return outcome


def _cells_to_run(work: Work, questions: Collection[str]) -> list[NotebookNode]:
    """The student's cells and the true checks, with only those cells of the lesson that they need."""
    checks = {grade_id(cell): cell for cell in work.lesson if grade_id(cell) in questions}
    answers = [grade_id(cell) for cells in work.own for cell in cells]

    def check(name: str) -> NotebookNode:
        source = f"{FRESH_CHECKS}{work.import_of_check}\n{checks[name].source}"
        return NotebookNode(new_code_cell(source, metadata={"nbgrader": checks[name].metadata.nbgrader}))

    cells: list[tuple[NotebookNode, bool]] = []  # each with whether it must run
    for original, own in zip(work.lesson, work.own, strict=True):
        if original.cell_type == "code" and grade_id(original) in checks:
            cells.append((check(grade_id(original)), True))
        elif original.cell_type == "code" and not grade_id(original):
            cells.append((new_code_cell(original.source), False))
        for cell in own:
            if cell.cell_type == "code":
                # A changed cell of the lesson, perhaps of an earlier release, may be a long table too.
                is_lessons = cell.get("id") == original.id and not grade_id(original)
                cells.append((new_code_cell(cell.source), not is_lessons or "import *" in cell.source))
                name = grade_id(cell).replace("exercise", "check")
                if name in checks and answers.count(grade_id(cell)) > 1:  # each copy of an answer gets a try
                    cells.append((check(name), True))
    while cells and not grade_id(cells[-1][0]):
        cells.pop()

    needed: set[str] = set()
    kept = []
    uses = variables([cell.source for cell, _ in cells])
    for (cell, must_run), use in zip(cells[::-1], uses[::-1], strict=True):
        if must_run or use.sets & needed:
            kept.append(cell)
            needed |= use.needs
    return [new_code_cell(PRELUDE), *kept[::-1]]


def _execute(cells: list[NotebookNode], timeout: int | None) -> int | None:
    """Run the cells in an empty folder. Returns the place of the one that ended the kernel, if any did."""
    started: list[int] = []
    log = logging.Logger("marking")  # nbgrader logs each fault of a notebook, and the notes tell of those
    log.addHandler(logging.NullHandler())
    execute = Execute(timeout=timeout, kernel_name="python3", shutdown_kernel="immediate", log=log)
    execute.extra_arguments = ["--log-level=ERROR"]
    execute.on_cell_execute = lambda cell, cell_index: started.append(cell_index)
    settings = {"NBGRADER_EXECUTION": "autograde", "TQDM_DISABLE": "1"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, patch.dict(os.environ, settings):
        notebook = new_notebook()
        notebook.cells = cells
        try:
            execute.preprocess(notebook, {"metadata": {"path": folder}})
        except (DeadKernelError, TimeoutError):
            if len(started) < 2:
                raise OSError("Jupyter's Python kernel does not start") from None
            return started[-1]
    return None


def _first_line(cell: NotebookNode) -> str:
    lines = [line for line in cell.source.splitlines() if line.strip() and not line.startswith("#")]
    return f"`{lines[-1 if grade_id(cell) else 0][:60]}`"

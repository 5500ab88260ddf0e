"""Whose notebook is whose, and what the student has added to the lesson."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from nbformat import NotebookNode

from ..exercises.cells import NO_ANSWER, grade_id, is_solution, student_version
from ..exercises.notebooks import read_copy, read_lessons
from ..exercises.variables import variables

# No answer needs the checks' own code, or the switch that makes a failed check raise.
MACHINERY = re.compile(
    r"NBGRADER|sys\.modules|tk_course\.(checks\.|exercises|feedback)|\bcheck\.__|attr\(check\b"
)


@dataclass
class Student:
    """One student's notebooks, by the name of the lesson that each is a copy of."""

    notebooks: dict[str, list[NotebookNode]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)


def read_hand_ins(folder: Path) -> dict[str, Student]:
    """A subfolder is a student. A loose file belongs to whoever its name gives, beside the lesson's."""
    lessons = {name: student_version(lesson) for name, lesson in read_lessons().items()}
    stems = "|".join(re.escape(Path(name).stem) for name in lessons)
    students: dict[str, Student] = defaultdict(Student)
    for entry in sorted(folder.iterdir()):
        is_file = not entry.is_dir()
        if _is_hidden(entry, folder) or is_file and entry.suffix.lower() not in (".ipynb", ".zip"):
            continue
        if (entry / "marks.csv").exists() and entry.name.startswith("marks-"):  # from an earlier run
            continue
        name = (
            re.sub(rf"({stems})( ?\(\d+\)|-\d+|-Copy\d+)?", "", entry.stem).strip(" _-")
            if is_file
            else entry.name
        )
        student = students[name or folder.resolve().name]
        for path in [entry] if is_file else sorted(entry.rglob("*")):
            if _is_hidden(path, folder):
                continue
            if path.suffix.lower() == ".zip":
                student.notes.append(f"{path.name} was not marked: unpack it first")
            elif ".ipynb" in path.name.lower() and not path.is_dir():  # browsers may add .json or .txt
                try:
                    notebook = read_copy(path)
                    student.notebooks[_lesson_of(notebook, lessons, path)].append(notebook)
                except ValueError as error:
                    student.notes.append(str(error))
    return dict(students)


def _is_hidden(path: Path, folder: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)


def _lesson_of(notebook: NotebookNode, lessons: Mapping[str, NotebookNode], path: Path) -> str:
    """Files get renamed on their way, so a notebook is known by its cells."""
    shared = {name: len(_matches(notebook.cells, lesson.cells)) for name, lesson in lessons.items()}
    best = max(shared, key=shared.__getitem__)
    if shared[best] >= 3:
        return best
    if path.name in lessons:
        return path.name
    raise ValueError(f"{path.name} is not a copy of any lesson")


def _matches(cells: Sequence[NotebookNode], originals: Sequence[NotebookNode]) -> dict[int, int]:
    """The place in the lesson of each cell that came from it and is still in order."""
    by_id = {cell.id: place for place, cell in enumerate(originals)}
    by_source = {cell.source: place for place, cell in enumerate(originals)}
    places = [by_id.get(str(cell.get("id")), by_source.get(cell.source)) for cell in cells]
    blocks = SequenceMatcher(None, places, range(len(originals)), autojunk=False).get_matching_blocks()
    return {start + step: place + step for start, place, size in blocks for step in range(size)}


class Work:
    """A hand-in as the lesson's student version, and the cells that the student wrote or changed.

    `own[i]` holds those that follow the lesson's cell `i`, or stand in its place. Marking runs them
    among the lesson's true cells, so that a deleted, copied or altered cell cannot spoil a check.
    """

    def __init__(self, notebook: NotebookNode, lesson: NotebookNode) -> None:
        self.lesson = student_version(lesson).cells
        self.own: list[list[NotebookNode]] = [[] for _ in self.lesson]
        self.flags: list[str] = []
        checks = {grade_id(cell): cell.source for cell in self.lesson if grade_id(cell).startswith("check")}
        matches, place = _matches(notebook.cells, self.lesson), 0
        for number, cell in enumerate(notebook.cells):
            place = matches.get(number, place)
            original, name = self.lesson[place], grade_id(cell)
            if is_solution(cell):
                self.flags.append("it holds the course's own solutions, which earn nothing")
            elif name in checks:
                if cell.source.strip() != checks[name]:
                    self.flags.append(f"the check of exercise {name.partition('-')[2]} was changed")
                    self.own[place - (grade_id(original) == name)].append(cell)  # it may hold the answer
            elif cell.cell_type != "code":
                is_prose = number in matches and not grade_id(original)
                self.own[place] += [] if is_prose else [cell]
            elif cell.source != original.source or name:
                self.own[place].append(cell)
        code = [cell.source for cells in self.own for cell in cells if cell.cell_type == "code"]
        if any(
            "check" in cell.assigns | cell.changes for cell in variables(code)
        ) or self._imports_another_check(code):
            self.flags.append("`check` was replaced or altered")
        if any(map(MACHINERY.search, code)):
            self.flags.append("it reaches into the checks' own code")
        self.flags = list(dict.fromkeys(self.flags))

    @property
    def import_of_check(self) -> str:
        """The lesson's line that imports its checks."""
        lines = (
            line for cell in self.lesson if cell.cell_type == "code" for line in cell.source.splitlines()
        )
        return str(next(line for line in lines if line.endswith(" as check")))

    def written(self, question: str) -> str:
        """The answer to a written question, from its cell and any that the student put under it."""
        place = next(place for place, cell in enumerate(self.lesson) if grade_id(cell) == question)
        given = self.lesson[place].source.splitlines()
        named = [cell for cells in self.own for cell in cells if grade_id(cell) == question]
        added = [cell for cells in self.own[place - (not named) : place + 1] for cell in cells]
        cells = named + [cell for cell in added if cell.cell_type != "code" and not grade_id(cell)]
        lines = [line for cell in cells for line in cell.source.splitlines() if not line or line not in given]
        return "\n".join(lines).replace(NO_ANSWER, "").strip()

    def _imports_another_check(self, code: Sequence[str]) -> bool:
        rest = [source.replace(self.import_of_check, "pass") for source in code]
        return any("check" in cell.imports for cell in variables(rest))

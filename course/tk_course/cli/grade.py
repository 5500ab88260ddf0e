"""`tk grade`: from a lab's name and a folder of hand-ins to a table of marks."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from textwrap import indent

from tk_lib.common.progress import Progress

from ..exercises.cells import SOLUTION, grade_id
from ..grading.hand_ins import Student, Work, read_hand_ins
from ..grading.labs import Part, parts_of


@dataclass
class Marks:
    """One student's result. A question's points are None while it waits to be marked by hand."""

    points: dict[str, int | None] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # a written answer, or what a failed check said
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def grade(lab: str, folder: Path, timeout: int) -> Path:
    """Mark the hand-ins, print the table and save it. Returns the new folder that holds the results."""
    parts = parts_of(lab)
    if not find_spec("nbgrader"):
        raise ValueError("marking needs nbgrader: pip install nbgrader")
    students = read_hand_ins(folder)
    if not any(part.name in student.notebooks for student in students.values() for part in parts):
        raise ValueError(f"{folder} holds no copy of {' or '.join(part.name for part in parts)}")
    marks = {}
    with Progress("Marking", len(parts) + len(students)) as bar:
        for part in parts:
            _try_solutions(part)
            bar.advance()
        for name, student in students.items():
            marks[name] = _mark(student, parts, timeout)
            bar.advance()

    # An earlier table may hold marks that were given by hand, so each run has a folder of its own.
    names = (Path(f"marks-{lab}" + f"-{number}" * (number > 1)).resolve() for number in count(1))
    results = next(path for path in names if not path.exists())
    results.mkdir()
    rows = [_row(name, result) for name, result in marks.items()]
    _write_table(rows, results / "marks.csv")
    (results / "written.txt").write_text(_written_answers(marks, parts), "utf-8", "replace")
    (results / "feedback.txt").write_text(_feedback(marks), "utf-8", "replace")
    print(_summary(rows, marks))
    print(f"\nThe marks, question by question, are in {results / 'marks.csv'}")
    if waiting := sum(list(result.points.values()).count(None) for result in marks.values()):
        print(f"Written answers still to mark by hand: {waiting}. They are in {results / 'written.txt'}")
    return results


def _try_solutions(part: Part) -> None:
    """If the solved lesson fails on this machine, so would every student. This also compiles the kernels."""
    from ..grading.running import run_checks

    solved = deepcopy(part.lesson)
    for cell in solved.cells:
        cell.source = SOLUTION.sub(r"\2", cell.source)
    outcome = run_checks(Work(solved, part.lesson), _checks(part), timeout=None)
    for question in _checks(part):
        if question not in outcome.passed:
            raise ValueError(
                f"the course's own answer to {part.title(question)} fails on this machine, so nothing was "
                f"marked. `prepare` says what is missing.\n{outcome.feedback.get(question, '')}"
            )


def _mark(student: Student, parts: Sequence[Part], timeout: int) -> Marks:
    from ..grading.running import run_checks

    marks = Marks(notes=list(student.notes))
    for part in parts:
        number, copies = part.name[:2], student.notebooks.get(part.name, [])
        marks.points |= dict.fromkeys(map(part.title, part.questions), 0)
        if len(copies) != 1:
            many = f"{len(copies)} copies were handed in, and each question has its best mark"
            marks.notes.append(f"{number}: {many if copies else 'not handed in'}")
        for notebook in copies:
            try:
                work = Work(notebook, part.lesson)
                marks.flags += [f"{number}: {flag}" for flag in work.flags]
                for question in set(part.questions) - set(_checks(part)):
                    if answer := work.written(question):
                        title = part.title(question)
                        marks.points[title] = None
                        marks.texts[title] = f"{marks.texts.get(title, '')}\n\n{answer}".strip()
                outcome = run_checks(work, _checks(part), timeout)
            except Exception as error:  # whatever one notebook holds, the other students get their marks
                marks.notes.append(f"{number}: could not be run, so mark it by hand ({error!r:.200})")
                marks.points |= {
                    part.title(q): None for q in _checks(part) if not marks.points[part.title(q)]
                }
                continue
            marks.points |= dict.fromkeys(map(part.title, outcome.passed), 1)
            marks.texts |= {
                part.title(q): outcome.feedback[q] for q in _checks(part) if q in outcome.feedback
            }
            marks.notes += [f"{number}: {note}" for note in outcome.notes]
    return marks


def _checks(part: Part) -> list[str]:
    return [question for question in part.questions if question.startswith("check")]


def _row(name: str, marks: Marks) -> dict[str, object]:
    """An answer that nobody has read yet is left empty, and counts in neither the points nor their most."""
    marked = [points for points in marks.points.values() if points is not None]
    return {
        "student": name,
        "points": sum(marked),
        "out of": len(marked),
        "to mark by hand": len(marks.points) - len(marked),
        **marks.points,
        "tampering": "; ".join(marks.flags),
        "notes": "; ".join(marks.notes),
    }


def _write_table(rows: Sequence[Mapping[str, object]], path: Path) -> None:
    def as_text(value: object) -> object:
        """A spreadsheet would run a name such as `=1+1` as a formula."""
        return f"'{value}" if str(value).lstrip().startswith(("=", "+", "-", "@")) else value

    with path.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:  # Excel needs the -sig
        csv.writer(file).writerows([list(rows[0]), *(map(as_text, row.values()) for row in rows)])


def _summary(rows: Sequence[Mapping[str, object]], marks: Mapping[str, Marks]) -> str:
    width = max(map(len, ["student", *marks]))
    lines = [f"{'student':{width}}    points  to mark by hand"]
    for row, result in zip(rows, marks.values(), strict=True):
        points = f"{row['points']} of {row['out of']}"
        lines.append(f"{row['student']:{width}}  {points:>8}  {row['to mark by hand']:>15}")
        lines += [f"    TAMPERING? {flag}" for flag in result.flags] + [
            f"    {note}" for note in result.notes
        ]
    return "\n".join(lines)


def _written_answers(marks: Mapping[str, Marks], parts: Sequence[Part]) -> str:
    """Question by question, the lesson's own answer and then each student's."""
    sections = []
    for part in parts:
        for cell in part.lesson.cells:
            if cell.cell_type == "markdown" and grade_id(cell) in part.questions:
                title, model = part.title(grade_id(cell)), SOLUTION.sub(r"\2", cell.source).strip()
                sections.append(f"===== {title} =====\n\n{model}")
                answers = {
                    name: result.texts[title] for name, result in marks.items() if title in result.texts
                }
                sections += [f"--- {name}\n{indent(answer, '    ')}" for name, answer in answers.items()]
    return "\n\n".join(sections) + "\n"


def _feedback(marks: Mapping[str, Marks]) -> str:
    """Student by student, what each failed check said."""
    sections = []
    for name, result in marks.items():
        failed = [title for title, points in result.points.items() if points == 0 and title in result.texts]
        sections += [f"===== {name} ====="] * bool(failed)
        sections += [f"--- {title}\n{indent(result.texts[title], '    ')}" for title in failed]
    return "\n\n".join(sections) + "\n"

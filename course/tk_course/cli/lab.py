"""`tk lab`: find or make the user's copy of the course, and open it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from ..exercises.notebooks import TOUR, copy_lessons
from .folders import SOLVED, STUDENT, earlier_copies, look_at, remember, remembered


def set_up(named: Path | None, student: bool | None, launching: bool) -> Path:
    """Bring a folder up to date, and say which. With None for a choice, carry on as before."""
    if named:
        folder = named.expanduser().resolve()
        copies = [copy] if (copy := look_at(folder)) else []
    else:
        copies = earlier_copies(student)
        for last, was_student in list(remembered().items())[:1]:
            if not last.exists():
                print(f"The folder that you used last is not there now: {last}")
                if student is None and was_student:  # the solutions are no stand-in for it
                    student, copies = True, [copy for copy in copies if copy.student]
        folder = copies[0].folder if copies else Path(STUDENT if student else SOLVED).resolve()
    if student is None:
        student = bool(copies) and copies[0].student

    written, kept = copy_lessons(folder, student)
    remember(folder, student, in_use=launching or not named)
    edition = "student" if student else "solved"
    if not kept:
        print(f"Made a new copy of the course, in the {edition} edition: {folder}")
    else:
        found = "student" if copies and copies[0].student else "solved"
        print(f"Found your earlier work, in the {found} edition: {folder}")
        print(f"Kept its {len(kept)} notebooks as they are. To get a fresh one, rename yours.")
        if written:
            print(f"Added, in the {edition} edition: {', '.join(written)}")
    for other in copies[1:]:
        if other.has_work:
            print(f"There is also work in {other.folder}. To open that folder, name it after `lab`.")
    if not student:
        print("This edition shows the solutions. To solve the exercises yourself, add --student.")
    elif solved := [name for name in kept if _shows_solutions(folder / name)]:
        print(f"These show their solutions, so choose another folder: {', '.join(solved)}")
    return folder


def launch(folder: Path, options: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    sys.stdout.flush()
    start = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{TOUR}"]
    LabApp.launch_instance([*start, *options])


def _shows_solutions(path: Path) -> bool:
    return path.is_file() and b"BEGIN SOLUTION" in path.read_bytes()

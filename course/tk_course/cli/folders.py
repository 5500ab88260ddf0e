"""Find the folder that holds somebody's work, wherever the command was started."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path

from ..exercises.cells import UNANSWERED, grade_id, is_solution
from ..exercises.notebooks import TOUR, lesson_paths, read_copy

SOLVED, STUDENT = "tree-kernels", "tree-kernels-student"
CLONE = Path(__file__).parents[3]  # where `python run.py lab` is mostly typed
SEARCH_SECONDS = 5
# Programs' own folders, the course's originals, and an instructor's piles of other people's notebooks.
NOT_SEARCHED = {"AppData", "Library", "node_modules", "site-packages", "autograded", "release", "submitted"}


@dataclass(frozen=True)
class Copy:
    """A folder with a copy of the course."""

    folder: Path
    student: bool
    has_work: bool  # in the student edition: a cell has been run, or an answer written
    saved: float


def look_at(folder: Path) -> Copy | None:
    """What `folder` holds, or None if it holds no lesson."""
    paths = [folder / path.name for path in lesson_paths() if os.path.isfile(folder / path.name)]  # noqa: PTH113
    if not paths:
        return None
    cells = []
    for path in paths:
        with suppress(ValueError):
            cells += read_copy(path).cells
    answers = [cell for cell in cells if grade_id(cell).startswith("exercise")]
    unsolved = [cell for cell in answers if not is_solution(cell)]
    student = 2 * len(unsolved) > len(answers) if answers else folder.name != SOLVED
    has_run = any(cell.get("execution_count") for cell in cells)
    has_work = student and (has_run or not all(UNANSWERED.search(cell.source) for cell in unsolved))
    return Copy(folder, student, has_work, max(path.stat().st_mtime for path in paths))


def earlier_copies(student: bool | None) -> list[Copy]:
    """The user's copies of one edition, or of both for None. The one to go on with comes first."""
    here = Path.cwd().resolve()
    near, known = [here, here / STUDENT, here / SOLVED], list(remembered())

    def copies(folders: list[Path]) -> list[Copy]:
        found = [look_at(folder) for folder in dict.fromkeys(folders) if not _is_original(folder)]
        return [copy for copy in found if copy and student in (None, copy.student)]

    def rank(copy: Copy) -> tuple[float, ...]:
        recency = known.index(copy.folder) if copy.folder in known else len(known)
        return not copy.has_work, copy.folder not in near, recency, not copy.student, -copy.saved

    found = copies([*near, *known])
    if not any(copy.has_work or copy.folder == known[0] for copy in found if copy.folder in known):
        found = copies([*near, *known, *_search(here)])  # a folder may be older than the list, or have moved
    return sorted(found, key=rank)


def remembered() -> dict[Path, bool]:
    """The folders that the command has used, the latest first, and whether each is the student edition."""
    try:
        return {Path(folder): bool(student) for folder, student in json.loads(_list_file().read_bytes())}
    except (OSError, ValueError, TypeError):
        return {}


def remember(folder: Path, student: bool, in_use: bool) -> None:
    """Put `folder` at the front of the list, or at its end if it was only written for later."""
    folders = ({folder: student} if in_use else {}) | remembered() | {folder: student}
    with suppress(OSError):  # with a home that cannot be written, the search still finds the folder
        _list_file().parent.mkdir(parents=True, exist_ok=True)
        _list_file().write_text(json.dumps(list(folders.items()), default=str), encoding="utf-8")


def _list_file() -> Path:
    return user_state_path("tk-lib", appauthor=False) / "folders.json"


def _is_original(folder: Path) -> bool:
    """Whether these are the notebooks of a clone or an install, which are not for working in."""
    return folder.name == "notebooks" and any(folder.with_name(n).exists() for n in ("tk_lib", "checks"))


def _search(here: Path) -> Iterator[Path]:
    """Copies of the course under here, under the home folder and next door, the nearest first."""
    home, names = Path.home().resolve(), {path.name for path in lesson_paths()}
    waiting = [here, home, CLONE]
    if not home.is_relative_to(here.parent):  # above the home folder are other people's
        waiting.append(here.parent)
    seen, deadline = set(), time.monotonic() + SEARCH_SECONDS
    for folder in waiting:
        if time.monotonic() > deadline:
            return
        if folder in seen:
            continue
        seen.add(folder)
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
            lessons = names & entries.keys()
            # A hand-in has a few lessons. Under a name of the user's choice, a copy has nearly all.
            is_copy = lessons and folder.name.startswith(SOLVED) or TOUR in lessons and len(lessons) >= 7
            if is_copy and _is_mine(folder):
                yield folder
            waiting += [
                folder / name
                for name, entry in entries.items()
                if not name.startswith(".")
                and name not in NOT_SEARCHED
                and entry.is_dir(follow_symlinks=False)
            ]


def _is_mine(folder: Path) -> bool:
    return not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid()

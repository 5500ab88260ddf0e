"""Where the course's notebooks are, and copies of them to work in."""

from __future__ import annotations

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.sign import NotebookNotary

from .cells import grade_id, student_version

TOUR = "00_tour.ipynb"


def lesson_paths() -> list[Path]:
    """The solved notebooks: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "notebooks" if (package / "notebooks").is_dir() else package.parents[1] / "notebooks"
    if not (paths := sorted(folder.glob("[0-9][0-9]_*.ipynb"))):
        raise FileNotFoundError(f"the course's notebooks are not in {folder}; install tk-lib again")
    return paths


def read_lessons() -> dict[str, NotebookNode]:
    """Each solved notebook by its file's name."""
    return {path.name: nbformat.read(path, as_version=4) for path in lesson_paths()}


def read_copy(path: Path) -> NotebookNode:
    """Somebody's notebook. Whatever is wrong with the file, the error is a ValueError."""
    try:
        # Editors leave small faults, such as a cell id that is there twice, so this does not validate.
        notebook = nbformat.convert(nbformat.reader.reads(path.read_text(encoding="utf-8-sig")), 4)
        for cell in notebook.cells:
            cell.source, cell.cell_type = str(cell.source), str(cell.cell_type)
            grade_id(cell)
    except Exception as error:
        raise ValueError(f"{path.name} cannot be read as a notebook") from error
    return NotebookNode(notebook)


def copy_lessons(folder: Path, student: bool = False) -> tuple[list[str], list[str]]:
    """Write the notebooks that `folder` lacks. Returns the names of those written and of those kept."""
    folder.mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    notary = NotebookNotary()
    Path(notary.data_dir).mkdir(parents=True, exist_ok=True)  # absent where Jupyter has never run
    for name, lesson in read_lessons().items():
        lesson = student_version(lesson) if student else lesson
        try:
            _create(folder / name, f"{nbformat.writes(lesson)}\n".encode())
        except FileExistsError:
            kept.append(name)
        else:
            written.append(name)
            # JupyterLab hides the drawings of an untrusted notebook. This signs our content, never a file's.
            notary.sign(lesson)
    notary.store.close()
    return written, kept


def _create(path: Path, content: bytes) -> None:
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # half a notebook would be kept for ever, as if it were somebody's work
        raise

"""The file beside a notebook that holds its widgets' work. docs/editor.md describes the format."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

VERSION = 1
SUFFIX = ".tk-work"


@dataclass(frozen=True)
class Entry:
    """One piece of work. `arguments` is a digest of those it started from, or None once it is set aside."""

    arguments: str | None
    saved: str
    summary: str
    work: dict[str, Any]


@dataclass(frozen=True)
class Record:
    """All the work of one widget, newest first."""

    saved: str
    entries: list[Entry]


def read(path: Path) -> dict[str, Record]:
    """Each widget's record; none if there is no such file. A ValueError says why it cannot be read."""
    try:
        content = json.loads(path.read_bytes())
        if (version := content["version"]) == VERSION:
            return {key: _record(**record) for key, record in content["widgets"].items()}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ValueError(f"{path.name} cannot be read ({error.strerror})") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError(f"{path.name} is damaged") from None
    raise ValueError(f"{path.name} has version {version!r}, and this tk_widgets reads version {VERSION}")


def write(path: Path, records: dict[str, Record]) -> None:
    """Replace the file in one step, so that a crash leaves either the old one or the new."""
    content = {"version": VERSION, "widgets": {key: asdict(record) for key, record in records.items()}}
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(json.dumps(content) + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def open_for(notebook: Path) -> tuple[Path, dict[str, Record], list[str]]:
    """The file to write, its records, and what is wrong with the files that were passed over."""
    faults: list[str] = []
    numbers = count(2)
    path = notebook.with_name(f"{notebook.stem}{SUFFIX}.json")
    while True:
        try:
            return path, read(path), faults
        except ValueError as fault:
            if not os.path.lexists(path):  # the folder is at fault, and writing will say so
                return path, {}, faults
            faults.append(str(fault))
        path = notebook.with_name(f"{notebook.stem}{SUFFIX}-{next(numbers)}.json")


def find(notebook: Path, cell: str, key: str) -> list[Record]:
    """A widget's records: in its notebook's files, and in those of a name that the notebook had before."""
    found = []
    for path in notebook.parent.glob(f"*{SUFFIX}*.json"):
        owner = path.with_name(path.name.rpartition(SUFFIX)[0] + notebook.suffix)
        with suppress(ValueError, OSError):
            record = read(path).get(key)
            # A copy of a notebook has the same cell ids, but then the original still has the cell too.
            if record and (
                owner == notebook or not owner.exists() or cell.encode() not in owner.read_bytes()
            ):
                found.append(record)
    return found


def _record(saved: str, entries: list[dict[str, Any]]) -> Record:
    record = Record(saved, [Entry(**entry) for entry in entries])
    for time in [saved, *(entry.saved for entry in record.entries)]:
        datetime.fromisoformat(time)
    return record

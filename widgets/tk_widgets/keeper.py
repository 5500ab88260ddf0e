"""Which kept work belongs to a widget: that of its notebook, its cell and its arguments."""

import hashlib
import json
import os
import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from . import work_file
from .work_file import Entry, Record

NOTEBOOK = "JPY_SESSION_NAME"  # Jupyter's server gives each kernel its notebook's path in this variable
NO_NOTEBOOK = "Changes here are not kept: that needs a widget made by a cell in JupyterLab or Notebook 7."

_made: Counter[tuple[str, str]] = Counter()  # widgets of each kind that each run of a cell has made
_unwritten: dict[tuple[Path, str], Record] = {}  # what a read-only folder refused still outlives a rerun


def running_cell() -> tuple[str, str] | None:
    """The id of the cell that is running, and of this run. Scripts, nbval and nbconvert have none."""
    kernel = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if hasattr(kernel, "get_parent") and kernel else {}
    cell = request.get("metadata", {}).get("cellId")
    return (cell, request["header"]["msg_id"]) if cell else None


def digest(value: Any) -> str:
    """A short text that is the same for equal values in any process. Objects count by their repr."""
    text = json.dumps(value, default=lambda other: re.sub(r" at 0x\w+", "", repr(other)))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Keeper:
    """One widget's entries in its notebook's work file. Without a notebook, they last as long as it does."""

    def __init__(self, kind: str, arguments: Any) -> None:
        self.arguments, self.notebook, self.warning = digest(arguments), None, NO_NOTEBOOK
        self.record, self.keeping = Record("", []), False
        self.continuing = True  # whether the screen shows the entry of these arguments, so may replace it
        if (running := running_cell()) and os.environ.get(NOTEBOOK):
            cell, run = running
            _made[run, kind] += 1
            self.notebook, self.key = Path(os.environ[NOTEBOOK]), f"{cell} {kind} {_made[run, kind]}"
            self._take_newest(*work_file.find(self.notebook, cell, self.key))
            self._take_newest(_unwritten.get((self.notebook, self.key)))
            path, _, faults = work_file.open_for(self.notebook)
            self._warn(path, faults, "" if os.access(path.parent, os.W_OK) else "the folder is read-only")

    @property
    def current(self) -> Entry | None:
        """The entry that was made from these arguments."""
        return next((entry for entry in self.record.entries if entry.arguments == self.arguments), None)

    def save(self, work: dict[str, Any] | None, summary: str = "") -> None:
        """Make `work` the entry of these arguments. With None they have no entry."""
        if self.notebook:  # an older copy of this widget may still be in use
            self._take_newest(work_file.open_for(self.notebook)[1].get(self.key))
        now, current = datetime.now(UTC).isoformat(), self.current
        entries = [entry for entry in self.record.entries if entry is not current]
        if current and not self.continuing:
            others = [entry for entry in entries if entry.arguments or entry.work != current.work]
            entries = [replace(current, arguments=None), *others]
        if work is not None:
            entries.insert(0, Entry(self.arguments, now, summary, work))
        self.record, self.continuing = Record(max(now, self.record.saved), entries), True
        self._write()

    def follow(self, name: str) -> None:
        """Go on under the name that the notebook has now, after Rename or Save As."""
        if self.notebook and name != self.notebook.name:
            self.notebook = self.notebook.with_name(name)
            os.environ[NOTEBOOK] = str(self.notebook)  # for the widgets that are yet to be made
            if self.record.entries:
                self._write()

    def _take_newest(self, *records: Record | None) -> None:
        self.record = max([self.record, *filter(None, records)], key=lambda record: record.saved)

    def _write(self) -> None:
        if self.notebook:
            path, records, faults = work_file.open_for(self.notebook)
            try:
                work_file.write(path, records | {self.key: self.record})
                self._warn(path, faults)
            except OSError as error:
                _unwritten[self.notebook, self.key] = self.record
                self._warn(path, faults, error.strerror or str(error))

    def _warn(self, path: Path, faults: list[str], refusal: str = "") -> None:
        warnings = [f"{fault}. It is left as it is." for fault in faults]
        if refusal:
            warnings.append(f"Changes will be lost at a restart: {path.name} cannot be written ({refusal}).")
        elif faults:
            warnings.append(f"Your work now goes to {path.name}.")
        self.warning, self.keeping = " ".join(warnings), not refusal

"""Run a notebook and store it clean: `python -m tk_course.store SOURCE [NOTEBOOK]`."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from .exercises.cells import mark_for_grading, student_version

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
WIDGET = "application/vnd.jupyter.widget-view+json"


def execute(notebook: NotebookNode) -> None:
    """Run every cell in an empty folder, with no progress bars."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            kernel_name="python3",
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            extra_arguments=["--log-level=ERROR"],
        )
        client.execute(cwd=folder, env=os.environ | {"TQDM_DISABLE": "1"})


def clean(notebook: NotebookNode) -> None:
    """Leave only what is the same on every machine, and mark the exercises."""
    notebook.metadata, notebook.nbformat_minor = nbformat.from_dict(METADATA), 5
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict({"tags": tags} if (tags := cell.metadata.get("tags")) else {})
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)  # without its kernel, a widget shows as an error
    mark_for_grading(notebook)


def faults(notebook: NotebookNode) -> list[str]:
    """What in the outputs would differ elsewhere, or tells of a failure."""
    traces = [sys.prefix, str(Path(__file__).parents[2]), f"{Path.home()}{os.sep}", " at 0x"]
    traces.append(f"{tempfile.gettempdir()}{os.sep}")
    found = []
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            text = json.dumps({**output.get("data", output), "image/png": None})
            if output.get("name") == "stderr":
                found.append(f"a warning or a failed check:\n{output.text}\nfrom\n{cell.source}")
            elif trace := next((trace for trace in traces if json.dumps(trace)[1:-1] in text), None):
                found.append(f"{trace!r} in the output of\n{cell.source}")
    return found


def store(source: Path, target: Path) -> None:
    if source.suffix == ".ipynb":
        notebook = nbformat.read(source, as_version=4)
    else:
        import jupytext  # only authors who draft in scripts need it

        notebook = jupytext.read(source)
        seen: Counter[str] = Counter()
        for cell in notebook.cells:  # a script has no cell ids, and random ones would change at every run
            seen[cell.source] += 1
            cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
    student_version(notebook)  # refuses badly marked exercises before the long run
    execute(notebook)
    if found := faults(notebook):
        raise ValueError("\n\n".join(found))
    clean(notebook)
    nbformat.write(notebook, target)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tk_course.store", description=__doc__)
    parser.add_argument("source", type=Path, help="a notebook, or a jupytext script")
    parser.add_argument("notebook", type=Path, nargs="?", help="where to store it; by default, in place")
    arguments = parser.parse_args()
    try:
        store(arguments.source, arguments.notebook or arguments.source.with_suffix(".ipynb"))
    except (ValueError, OSError, CellExecutionError) as error:
        sys.exit(f"{arguments.source} was not stored: {error}")


if __name__ == "__main__":
    main()

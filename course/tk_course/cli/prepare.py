"""Get a machine ready for a lab with no network."""

from __future__ import annotations

import os
import subprocess
import sys
from importlib.util import find_spec
from textwrap import indent

import tk_data
from tk_lib.text.vectors import model_files

from ..exercises.notebooks import lesson_paths


def prepare(download: bool = True) -> bool:
    """Do what can be done, and say what is missing. Returns whether all that is installed will run."""
    print(f"Notebooks: {len(lesson_paths())} are installed.", flush=True)
    ready = [_data(download), _vectors(download), _kernels()]
    absent = [name for name in ("stanza", "spacy") if not find_spec(name)]
    if absent:
        print(f"Parsers: {' and '.join(absent)} not installed; only raw text of your own needs one.")
    print("Ready for a lab with no network." if all(ready) else "Not ready: see MISSING above.")
    return all(ready)


def _data(download: bool) -> bool:
    if download and tk_data.missing():
        print("Data: downloading.", flush=True)
        try:
            tk_data.fetch_all()
        except OSError as error:
            print(f"Data: {error}")
    folder = tk_data.data_folder()
    if missing := tk_data.missing():
        print(f"Data: MISSING from {folder}: {', '.join(missing)}. Only lessons 07 and 11 need them.")
        print("      Run this command with a network, copy its folder here, and set TK_DATA to the copy.")
    else:
        print(f"Data: complete, in {folder}.")
    return not missing


def _vectors(download: bool) -> bool:
    try:
        weights, _ = model_files(download=download)
    except ImportError as error:  # an extra, like the parsers, and not built for every Python
        print(f"Word vectors: not installed, so lesson 11 will not run.\n{indent(str(error), ' ' * 6)}")
        return True
    except OSError as error:
        print(f"Word vectors: MISSING. Only lesson 11 needs them.\n{indent(str(error), ' ' * 6)}")
        return False
    print(f"Word vectors: complete, in {weights.parents[4]}.")  # the top of Hugging Face's cache
    return True


def _kernels() -> bool:
    print("Kernels: compiling; the first time takes about a minute.", flush=True)
    # A process of its own, as in a lesson: only what reaches the disk is of any use there.
    run = subprocess.run(
        [sys.executable, "-P", "-m", "tk_course.cli.warm_up"],
        env=os.environ | {"TQDM_DISABLE": "1"},
        check=False,
    )
    print("Kernels: MISSING, for the reason above." if run.returncode else "Kernels: compiled and kept.")
    return not run.returncode

"""The `tk` command: open the course, prepare a machine for it, export it, or mark hand-ins."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, others = parser.parse_known_args(argv)
    if unknown := [word for word in others if arguments.command != "lab" or not _is_for_jupyter(word)]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        return _run(arguments, others)
    except (OSError, ValueError) as error:
        print(f"{parser.prog} {arguments.command}: {error}", file=sys.stderr)
        return 1


def _run(arguments: argparse.Namespace, for_jupyter: list[str]) -> int:
    # Each command imports only what it needs, so that the others start quickly.
    if arguments.command == "lab":
        from .lab import launch, set_up

        folder = set_up(arguments.folder, arguments.student, launching=not arguments.no_launch)
        if not arguments.no_launch:
            launch(folder, for_jupyter + [f"--port={arguments.port}"] * (arguments.port is not None))
    elif arguments.command == "export":
        from .export import export

        folder = arguments.folder or Path("tree-kernels-html" + "-student" * arguments.student)
        print(f"Open {export(folder.expanduser().resolve(), arguments.student)} in a browser.")
    elif arguments.command == "grade":
        from .grade import grade

        grade(arguments.lab, arguments.folder.expanduser(), arguments.timeout)
    else:
        from .prepare import prepare

        return 0 if prepare(download=not arguments.offline) else 1
    return 0


def _parser() -> argparse.ArgumentParser:
    name = os.environ.get("TK_COMMAND", "tk")  # run.py gives its own, since `tk` is not on its user's PATH
    parser = argparse.ArgumentParser(prog=name, description="A course on tree kernels, in JupyterLab.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    lab = command("lab", "Open your copy of the course in JupyterLab. The first time, make that copy.")
    lab.epilog = "JupyterLab gets --no-browser, --allow-root, --debug, --ip=, --browser= and --Class.option=."
    where = "default: the folder of your earlier work, or else a new tree-kernels or tree-kernels-student"
    lab.add_argument("folder", nargs="?", type=Path, help=where)
    edition = lab.add_mutually_exclusive_group()
    edition.add_argument("--student", action="store_true", help="the edition with the exercises unsolved")
    edition.add_argument("--solved", action="store_false", dest="student", help="the edition with solutions")
    lab.set_defaults(student=None)
    lab.add_argument("--no-launch", action="store_true", help="only copy")
    lab.add_argument("--port", type=int, help="the port for JupyterLab")

    export = command("export", "Write the course as HTML pages that work without a network.")
    where = "default: tree-kernels-html, or tree-kernels-html-student"
    export.add_argument("folder", nargs="?", type=Path, help=where)
    export.add_argument("--student", action="store_true", help="leave out the solutions")

    prepare = command("prepare", "Get ready for a lab with no network: fetch the data, compile the kernels.")
    prepare.add_argument("--offline", action="store_true", help="fetch nothing, and say what is missing")

    grade = command("grade", "Mark the hand-ins of one lab, and write a table of marks.")
    grade.add_argument("lab", help="a lab of the teaching guide, such as lab1, or a lesson, such as 03")
    grade.add_argument("folder", type=Path, help="the hand-ins, with a subfolder for each student")
    grade.add_argument(
        "--timeout", type=int, default=60, help="the seconds that a cell may take; default: 60"
    )
    return parser


def _is_for_jupyter(word: str) -> bool:
    """Jupyter only warns of an option that it lacks, so a misspelt --student would show the solutions."""
    return word in ("--no-browser", "--allow-root", "--debug") or bool(
        re.match(r"--(ip|browser|\w+\.\w+)=", word)
    )

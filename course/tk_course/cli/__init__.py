"""The `tk` command: open the course, prepare a machine for it, or export it."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ..exercises.notebooks import TOUR, copy_lessons


def copy(folder: Path, student: bool) -> None:
    written, kept = copy_lessons(folder, student)
    if written:
        print(f"Copied {len(written)} {'student' if student else 'solved'} notebooks to {folder}.")
    if kept:
        print(f"Kept the {len(kept)} that {folder} has already. To get a fresh one, rename yours.")
    if student and (solved := [name for name in kept if _shows_solutions(folder / name)]):
        print(f"These show their solutions, so choose another folder: {', '.join(solved)}")


def launch(folder: Path, options: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    sys.stdout.flush()
    start = [f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{TOUR}"]
    LabApp.launch_instance([*start, *options])


def _shows_solutions(path: Path) -> bool:
    return path.is_file() and b"BEGIN SOLUTION" in path.read_bytes()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tk", description="A course on tree kernels, in JupyterLab.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    lab = command("lab", "Copy the course into a folder, keeping any work there, and open it in JupyterLab.")
    lab.epilog = "JupyterLab gets --no-browser, --allow-root, --debug, --ip=, --browser= and --Class.option=."
    export = command("export", "Write the course as HTML pages that work without a network.")
    for each, default in ((lab, "tree-kernels"), (export, "tree-kernels-html")):
        each.add_argument("folder", nargs="?", type=Path, help=f"default: {default}, or {default}-student")
        each.add_argument("--student", action="store_true", help="leave out the solutions and the outputs")
        each.set_defaults(default_folder=default)
    lab.add_argument("--no-launch", action="store_true", help="only copy")
    lab.add_argument("--port", type=int, help="the port for JupyterLab")
    prepare = command(
        "prepare", "Get ready for a lab with no network: fetch the data and compile the kernels."
    )
    prepare.add_argument(
        "--offline", action="store_true", help="fetch nothing; compile, and say what is missing"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, others = parser.parse_known_args(argv)
    if unknown := [word for word in others if arguments.command != "lab" or not _is_for_jupyter(word)]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        if arguments.command == "prepare":
            from .prepare import prepare

            return 0 if prepare(download=not arguments.offline) else 1
        folder = (
            arguments.folder or Path(arguments.default_folder + "-student" * arguments.student)
        ).expanduser()
        if arguments.command == "export":
            from .export import export

            print(f"Open {export(folder, arguments.student)} in a browser.")
        else:
            copy(folder, arguments.student)
            if not arguments.no_launch:
                launch(folder, others if arguments.port is None else [*others, f"--port={arguments.port}"])
    except OSError as error:
        print(f"tk {arguments.command}: {error}", file=sys.stderr)
        return 1
    return 0


def _is_for_jupyter(word: str) -> bool:
    """Jupyter only warns of an option that it lacks, so a misspelt --student would show the solutions."""
    return word in ("--no-browser", "--allow-root", "--debug") or bool(
        re.match(r"--(ip|browser|\w+\.\w+)=", word)
    )

"""Install the project into .venv, if that is not done yet, and use it. Needs only Python 3.11 or later.

python run.py lab [--student]     open the course in JupyterLab
python run.py prepare             get ready for a lab with no network
python run.py export [--student]  write the course as HTML pages
python run.py grade LAB FOLDER    mark the hand-ins of a lab
python run.py test [...]          run pytest --nbval
python run.py install             only install

The first four are the `tk` command, and each takes --help.
"""

import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WINDOWS = os.name == "nt"
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if WINDOWS else "bin/python")


def install(extra: str, retry: bool = True) -> bool:
    """Install the project with one of its extras, unless that is done. Returns whether it is there."""
    wanted = f"{ROOT}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    installed, failed = (ROOT / ".venv" / f"{state}-{extra}" for state in ("installed", "failed"))
    if installed.exists() and installed.read_bytes() == wanted:
        return True
    if not retry and failed.exists() and failed.read_bytes() == wanted:
        return False
    print(f"Installing .[{extra}] into .venv. This happens once, and may take a minute or two.", flush=True)
    if extra == "test":  # the first to be installed
        venv.create(ROOT / ".venv", with_pip=True, symlinks=not WINDOWS)
    # Where a package's newest release has no wheel for this machine, an older one needs no compiler.
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--prefer-binary"]
    worked = subprocess.call([*pip, "--editable", f".[{extra}]"], cwd=ROOT) == 0
    (installed if worked else failed).write_bytes(wanted)
    return worked


def run_module(module: str, *arguments: str) -> None:
    command = [str(PYTHON), "-m", module, *arguments]
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if WINDOWS:
        # Ctrl-C reaches both processes, and JupyterLab needs time to stop its kernels. Unlike SIG_IGN,
        # a handler that does nothing is not passed on to the child.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # so that Ctrl-C reaches JupyterLab alone


def main(command: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or later, not {sys.version.split()[0]}.")
    if (sys.platform, platform.machine()) == ("darwin", "x86_64") and sys.version_info >= (3, 14):
        sys.exit("On an Intel Mac this needs Python 3.11, 3.12 or 3.13: numba is built for no later one.")
    if command not in ("lab", "prepare", "export", "grade", "test", "install"):
        sys.exit(__doc__)
    # nbgrader waits until it is needed, because it adds its own menus to JupyterLab.
    if not install("test") or (command == "grade" and not install("grade")):
        sys.exit("The install failed; pip's message is above.")
    if not install("vectors", retry=command in ("install", "prepare")):
        print(
            "Going on without word vectors, which only lesson 11 needs. Their packages may not be built\n"
            "for this version of Python yet. `python run.py install` tries again.",
            flush=True,
        )
    if command == "test":
        os.chdir(ROOT)
        run_module("pytest", "--nbval", *arguments)
    elif command != "install":
        os.environ["TK_COMMAND"] = "python run.py"
        run_module("tk_course", command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Install the project into .venv, if that is not done yet, and use it. Needs only Python 3.11 or later.

python run.py lab [FOLDER]   open the course in JupyterLab
python run.py test [...]     run pytest --nbval
python run.py install        only install
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    wanted = f"{ROOT}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    installed = ROOT / ".venv" / "installed"
    if not installed.exists() or installed.read_bytes() != wanted:
        print("Installing into .venv. This happens once, and takes a minute or two.", flush=True)
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
        if subprocess.call(
            [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", ".[test]"], cwd=ROOT
        ):
            sys.exit("The install failed; pip's message is above.")
        installed.write_bytes(wanted)


def run_module(module: str, *arguments: str) -> None:
    command = [str(PYTHON), "-m", module, *arguments]
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # so that Ctrl-C reaches JupyterLab alone


def main(command: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or later, not {sys.version.split()[0]}.")
    if command not in ("lab", "test", "install"):
        sys.exit(__doc__)
    install()
    if command == "lab":
        run_module("tk_course", "lab", *arguments)
    elif command == "test":
        os.chdir(ROOT)
        run_module("pytest", "--nbval", *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])

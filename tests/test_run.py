"""run.py, with the install replaced by a stand-in."""

import importlib.util
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(monkeypatch, tmp_path):
    spec = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.steps, module.without_wheels = [], set()

    def pip(command, cwd):
        module.steps.append(extra := command[-1].strip(".[]"))
        return int(extra in module.without_wheels)

    (tmp_path / ".venv").mkdir()
    (tmp_path / "pyproject.toml").touch()
    module.ROOT, module.subprocess = tmp_path, SimpleNamespace(call=pip)
    module.venv = SimpleNamespace(create=lambda *folder, **options: None)
    module.run_module = lambda *words: module.steps.append(words)
    monkeypatch.setenv("TK_COMMAND", "")
    return module


@pytest.mark.parametrize("command", ["lab", "prepare", "export", "grade"])
def test_each_command_of_tk_is_passed_on(run, command):
    run.main(command, "--help")
    assert run.steps[-1] == ("tk_course", command, "--help")
    assert ("grade" in run.steps) == (command == "grade")
    assert os.environ["TK_COMMAND"] == "python run.py"


def test_the_course_opens_where_word_vectors_cannot_be_installed(run, capsys):
    run.without_wheels = {"vectors"}
    run.main("lab")
    run.main("lab")
    assert run.steps == ["test", "vectors", ("tk_course", "lab"), ("tk_course", "lab")]
    assert capsys.readouterr().out.count("only lesson 11") == 2
    run.without_wheels = set()
    run.main("install")
    assert run.steps[4:] == ["vectors"]
    assert "only lesson 11" not in capsys.readouterr().out


def test_a_failed_install_stops_and_is_tried_again(run):
    run.without_wheels = {"test"}
    for _ in range(2):
        with pytest.raises(SystemExit, match="install failed"):
            run.main("lab")
    assert run.steps == ["test", "test"]


def test_ctrl_c_lets_the_child_finish_where_run_py_has_to_wait_for_it(tmp_path):
    (tmp_path / "slow_to_stop.py").write_text(
        "import time\n"
        "try:\n    print('up', flush=True); [time.sleep(0.1) for _ in range(600)]\n"
        "except KeyboardInterrupt:\n    time.sleep(0.6); print('stopped cleanly')"
    )
    as_on_windows = (
        f"import sys, pathlib; sys.path.append({str(ROOT)!r}); import run\n"
        "run.WINDOWS, run.PYTHON = True, pathlib.Path(sys.executable); run.run_module('slow_to_stop')"
    )
    command = [sys.executable, "-c", as_on_windows]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"up\n"
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert process.stdout.read() == b"stopped cleanly\n"
    assert process.returncode == 0


@pytest.mark.parametrize(("machine", "allowed"), [("x86_64", False), ("arm64", True)])
def test_an_intel_mac_gets_a_numba_that_has_a_wheel(machine, allowed):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    wanted = [need for need in map(Requirement, project["dependencies"]) if need.name == "numba"]
    limits = [need.specifier for need in wanted if not need.marker or need.marker.evaluate(mac)]
    assert all("0.62.1" in limit for limit in limits)
    assert all("0.63.0" in limit for limit in limits) == allowed


def test_an_intel_mac_is_told_which_python_it_needs(run, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="3.13"):
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(sys, "version_info", (3, 14, 0))
        patch.setattr("platform.machine", lambda: "x86_64")
        run.main("lab")
    assert not run.steps

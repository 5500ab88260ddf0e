import os
import signal
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds the tiny Stanza models."""
    if not (SHARED / "stanza_tiny").is_dir():
        pytest.skip("needs the tiny Stanza models in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def ctrl_c():
    """A process that a script starts in the background ignores Ctrl-C, and some tests press it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TK_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nTK_NO_SKIPS is set, and tests were skipped", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file under the test's folder, and give its path."""

    def save(content, name="data.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save

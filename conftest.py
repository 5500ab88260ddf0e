"""What `pytest --nbval` needs to judge the notebooks."""

import os
import re
import tempfile
from importlib.util import find_spec
from itertools import groupby

import pytest

# Kernels inherit this. On a slow machine a progress bar would appear, and count as a changed output.
os.environ["TQDM_DISABLE"] = "1"

collect_ignore = ["tests/stored"]

SECONDS = pytest.StashKey[float]()
NEEDS_DOWNLOADS = "07_real_corpora", "11_words_that_nearly_match", "corpora"  # notebooks, and doctests
NEEDS_VECTORS = "11_words_that_nearly_match", "vectors", "words"


def tell_kernel(item, code):
    item.parent.kernel.await_reply(item.parent.kernel.execute_cell_input(code))


class Rerun(pytest.Item):
    """After Run All, a cell of a lesson must give its stored output again. This uses nbval's kernel.

    Running the slow cells twice would double the tests' time. So a slow cell is rerun only if it reads an
    object that it or a later cell changes, or with --rerun-all. tests/test_lessons.py makes sure, for
    every cell, that no name that it reads is bound again.
    """

    QUICK_SECONDS = 0.4

    def __init__(self, *, cells, **node):
        super().__init__(**node)
        self.cells = cells

    def runtest(self):
        from tk_course.exercises.variables import variables

        for cell in self.cells:
            if cell.test_outputs is None:  # it was deselected
                pytest_runtest_call(cell)
                cell.runtest()
        uses = variables([cell.cell.source for cell in self.cells])
        tell_kernel(self, "_after_run_all = dict(globals())")
        for place, cell in enumerate(self.cells):
            changed = set().union(*(later.changes for later in uses[place:]))
            is_quick = cell.stash.get(SECONDS, 0) < self.QUICK_SECONDS
            if is_quick or uses[place].needs & changed or self.config.getoption("rerun_all"):
                tell_kernel(self, "globals().update(_after_run_all)")
                cell.runtest()

    def repr_failure(self, excinfo):
        return f"Run again after Run All:\n{self.cells[0].repr_failure(excinfo)}"

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}::{self.name}"


def pytest_addoption(parser):
    parser.addoption("--rerun-all", action="store_true", help="after Run All, rerun the slow cells too")


def pytest_runtest_makereport(item, call):
    if call.when == "call":
        item.stash[SECONDS] = call.duration


def pytest_collection_modifyitems(items):
    files = [list(group) for _, group in groupby(items, lambda item: item.path)]
    for cells in files:
        if re.fullmatch(r"\d\d_\w+\.ipynb", cells[0].path.name):
            cells.append(Rerun.from_parent(cells[0].parent, name="Rerun", cells=cells[:]))
    items[:] = [item for group in files for item in group]
    skip_without_downloads(items)
    for item in items:
        skip_example_without_its_imports(item)
        if "stanza_tiny" in getattr(item, "fixturenames", ()) or "stanza_tiny" in item.name:
            item.add_marker(pytest.mark.tiny_stanza)


def skip_example_without_its_imports(item):
    """A docstring's example may import what only an extra installs."""
    examples = item.dtest.examples if hasattr(item, "dtest") else ()
    for name in re.findall(r"^(?:import|from) (\w+)", "".join(x.source for x in examples), re.MULTILINE):
        if not find_spec(name):
            item.add_marker(pytest.mark.skip(reason=f"this example needs {name}"))


def skip_without_downloads(items):
    """Tests never download, so whatever runs the notebook on real corpora is skipped without them."""
    cells = [item for item in items if item.path.stem in NEEDS_DOWNLOADS]
    marked = [item for item in items if item.get_closest_marker("downloads")]
    if cells or marked:
        import tk_data

        if missing := tk_data.missing():
            reason = f"needs the data sets {', '.join(missing)}: run `tk prepare`, or set TK_DATA"
            for item in cells + marked:
                item.add_marker(pytest.mark.skip(reason=reason))
    if embed := [
        item for item in items if item.path.stem in NEEDS_VECTORS or item.get_closest_marker("vectors")
    ]:
        from tk_lib.text.vectors import model_files

        try:
            model_files(download=False)
        except (ImportError, OSError):
            for item in embed:
                item.add_marker(pytest.mark.skip(reason="needs the extra `vectors`, and then `tk prepare`"))


def pytest_configure(config):
    config.addinivalue_line("markers", "downloads: needs the data sets that `tk prepare` fetches")
    config.addinivalue_line("markers", "vectors: needs the extra `vectors`, and the model of `text.embed`")
    if config.getoption("nbval", False):
        # The first import on a machine builds a font cache, and may say so in a notebook's output.
        import matplotlib.font_manager  # noqa: F401


def pytest_runtest_call(item):
    if getattr(item, "cell_num", None) == 0:
        # nbval starts in the notebook's own folder, and a lesson may save a file.
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        item.config.add_cleanup(folder.cleanup)
        tell_kernel(item, f"__import__('os').chdir({folder.name!r})")
    # nbval compares nothing for a cell that was cleared, and lets it pass.
    if hasattr(item, "cell") and item.cell.source.strip() and item.cell.execution_count is None:
        item.runtest = lambda: pytest.fail("this cell has no stored run; use python -m tk_course.store")


@pytest.fixture(autouse=True)
def doctests_write_to_a_scratch_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))

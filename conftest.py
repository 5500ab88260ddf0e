"""What `pytest --nbval` needs to judge the notebooks."""

import os

import pytest

# Kernels inherit this. On a slow machine a progress bar would appear, and count as a changed output.
os.environ["TQDM_DISABLE"] = "1"

NEEDS_DOWNLOADS = "07_real_corpora"


def pytest_collection_modifyitems(items):
    """Tests never download, so whatever runs the notebook on real corpora is skipped without them."""
    cells = [item for item in items if item.path.stem == NEEDS_DOWNLOADS]
    marked = [item for item in items if item.get_closest_marker("downloads")]
    if cells or marked:
        import tk_data

        if missing := tk_data.missing():
            reason = f"needs the data sets {', '.join(missing)}: run `tk prepare`, or set TK_DATA"
            for item in cells + marked:
                item.add_marker(pytest.mark.skip(reason=reason))


def pytest_configure(config):
    config.addinivalue_line("markers", "downloads: needs the data sets that `tk prepare` fetches")
    if config.getoption("nbval", False):
        # The first import on a machine builds a font cache, and may say so in a notebook's output.
        import matplotlib.font_manager  # noqa: F401


def pytest_runtest_call(item):
    """nbval compares nothing for a cell that was cleared, and lets it pass."""
    if item.path.suffix == ".ipynb" and item.cell.source.strip() and item.cell.execution_count is None:
        item.runtest = lambda: pytest.fail("this cell has no stored run; use python -m tk_course.store")

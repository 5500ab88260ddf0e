"""What `pytest --nbval` needs to judge the notebooks."""

import os

import pytest

# Kernels inherit this. On a slow machine a progress bar would appear, and count as a changed output.
os.environ["TQDM_DISABLE"] = "1"

NEEDS_DOWNLOADS = "07_real_corpora", "11_words_that_nearly_match", "corpora"  # notebooks, and doctests
NEEDS_VECTORS = "11_words_that_nearly_match", "vectors", "words"


def pytest_collection_modifyitems(items):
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
    """nbval compares nothing for a cell that was cleared, and lets it pass."""
    if item.path.suffix == ".ipynb" and item.cell.source.strip() and item.cell.execution_count is None:
        item.runtest = lambda: pytest.fail("this cell has no stored run; use python -m tk_course.store")

"""What a release saved must open in every later one. Add a file for each release, and never rewrite one."""

import gzip
import pickle
from pathlib import Path

import pytest

STORED = sorted((Path(__file__).parent / "stored").glob("*.pickle.gz"))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_stored_model_gives_the_results_stored_with_it(path):
    trees, cases = pickle.loads(gzip.decompress(path.read_bytes()))
    assert cases
    for model, method, expected in cases:
        for result, stored in zip(getattr(model, method)(trees), expected, strict=True):
            assert result == pytest.approx(stored), model

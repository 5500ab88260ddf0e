"""What a release saved must open in every later one. Add a file for each release, and never rewrite one."""

from pathlib import Path

import joblib
import numpy as np
import pytest

from tk_lib import extended_trees

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module", params=["0.2.0", "0.3.0"])
def stored(request):
    return joblib.load(Path(__file__).parent / "stored" / f"{request.param}.joblib")


def test_models_give_the_results_stored_with_them(stored):
    assert len(stored["cases"]) > 50
    for model, method, new, expected in stored["cases"]:
        for result, old in zip(getattr(model, method)(new), expected, strict=True):
            if method == "predict":
                assert np.array_equal(result, old), model
            else:
                assert result == pytest.approx(old, rel=1e-9, abs=1e-9), model


def test_trees_pages_paragraphs_and_examples_are_whole(stored):
    assert [str(tree) for tree, _ in stored["trees"]] == [text for _, text in stored["trees"]]
    page, text = stored["page"]
    assert (str(page.tree), page.element(page.select("b")[0]).text) == (text, "owl")
    for paragraph, texts in stored["paragraphs"]:
        assert list(map(str, extended_trees(paragraph))) == texts
    for example, label, texts in stored["examples"]:
        assert (example.label, list(map(str, example.trees))) == (label, texts)

"""Every kernel and estimator behaves as scikit-learn's users expect."""

import os
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import tk_data
import tk_lib as tk

TREES, NUMBERS = tk_data.planted_trees(0, per_class=9, sizes=(10, 14))
LABELS = [["no", "yes"][number] for number in NUMBERS]
MARKED, MARKS = tk_data.planted_marks(0, n_trees=18, sizes=(10, 14))
NEW = [*tk_data.planted_marks(1, n_trees=5, sizes=(10, 14))[0], tk.Tree.parse("(unseen (A B) labels)")]

KERNELS = [
    tk.SubsetTreeKernel(),
    tk.SubtreeKernel(),
    tk.PartialTreeKernel(),
    tk.OrderedTreeKernel(similarity=tk.Mutations({("D", "A"): 0.5})),
    tk.ElasticTreeKernel(similarity=tk.SimilarityTable(["A", "B"], [[1, 0.5], [0.5, 1]])),
    tk.BagOfLabelsKernel(),
    tk.PolynomialKernel(tk.OrderedTreeKernel()),
    tk.SubsetTreeKernel() + 0.5 * tk.BagOfLabelsKernel(),
    tk.SubsetTreeKernel() * tk.BagOfLabelsKernel(),
    tk.ForestKernel(tk.PartialTreeKernel()),
    tk.PrecomputedKernel(tk.OrderedTreeKernel(), TREES),
    tk.AnchoredKernel(tk.ElasticTreeKernel()),
    tk.MarkedTreeKernel(tk.OrderedTreeKernel()),
    tk.marking.NearbyKernel(tk.OrderedTreeKernel()),
    tk.PlaceKernel(),
    tk.FieldKernel(0, tk.PartialTreeKernel()),
    tk.PairKernel(tk.PartialTreeKernel()),
    tk.VectorKernel("rbf"),
]
TRANSFORMERS = [*KERNELS, tk.Nystroem(n_components=5)]
CLASSIFIERS = [tk.TreeClassifier(cv=2), tk.VotedPerceptron(tk.PartialTreeKernel())]
ESTIMATORS = [*TRANSFORMERS, *CLASSIFIERS, tk.NodeMarker(tk.OrderedTreeKernel())]


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda estimator: type(estimator).__name__)


def items(estimator, trees):
    """Some kernels compare records, vectors or nodes."""
    first = estimator[0] if hasattr(estimator, "steps") else estimator
    if isinstance(first, tk.FieldKernel | tk.PairKernel):
        return [(tree, tree.subtree(1)) for tree in trees]
    if isinstance(first, tk.VectorKernel):
        return [{label: tree.labels.count(label) / 10 for label in tree.labels} for tree in trees]
    return [(tree, 1) for tree in trees] if isinstance(first, tk.AnchoredKernel | tk.PlaceKernel) else trees


def data(estimator):
    return (MARKED, MARKS) if isinstance(estimator, tk.NodeMarker) else (items(estimator, TREES), LABELS)


def output(estimator, trees=None):
    """The estimator's numbers, in a form that `==` compares."""
    trees = items(estimator, NEW) if trees is None else trees
    values = (getattr(estimator, "transform", None) or estimator.decision_function)(trees)
    return values if isinstance(values, list) else values.tolist()


def learner(estimator):
    if isinstance(estimator, tk.Kernel):
        return make_pipeline(estimator, SVC(kernel="precomputed"))
    return make_pipeline(estimator, *[RidgeClassifier()] * isinstance(estimator, tk.Nystroem))


def test_every_public_estimator_is_listed_here():
    public = {name for name in tk.__all__ if hasattr(getattr(tk, name), "get_params")}
    # The extractor takes pages and dictionaries, so tests/test_extractor.py tests it.
    assert public - {type(estimator).__name__ for estimator in ESTIMATORS} == {"Kernel", "Extractor"}


@each(ESTIMATORS)
def test_clone_forgets_the_fit_and_a_second_fit_the_first(estimator):
    trees, y = data(estimator)
    fitted = clone(estimator)
    assert fitted.fit(trees, y) is fitted and repr(fitted) == repr(estimator)
    again = clone(fitted)
    with pytest.raises(NotFittedError):
        output(again)
    assert output(again.fit(trees[::2], y[::2]).fit(trees, y)) == output(fitted)


@each(ESTIMATORS)
def test_lists_arrays_and_series_are_alike(estimator):
    trees, y = data(estimator)
    expected = output(clone(estimator).fit(trees, y))

    def series(values):
        return pd.Series(values, index=range(len(values), 0, -1))

    for form in (tuple, series, lambda values: series(values).to_numpy()):
        assert output(clone(estimator).fit(form(trees), form(y)), form(items(estimator, NEW))) == expected
    assert np.array(TREES).shape == (len(TREES),)


@each(ESTIMATORS)
@pytest.mark.parametrize(
    "bad, message", [([], "no "), (["(a b)", "(a c)"], "a Tree"), ([TREES[0], []], "empty forest|a Tree")]
)
def test_bad_items_are_refused(estimator, bad, message):
    trees, y = data(estimator)
    message += "|no field 0|must be a pair|must be a vector"
    with pytest.raises(ValueError, match=message):
        clone(estimator).fit(bad, [y[0], y[-1]][: len(bad)])
    if bad:
        with pytest.raises(ValueError, match=message):
            output(clone(estimator).fit(trees, y), bad)


@each(CLASSIFIERS)
@pytest.mark.parametrize(
    "labels, message",
    [
        (["a"] * 18, "one class"),
        (LABELS[1:], "inconsistent"),
        (np.linspace(0, 1, 18), "continuous"),
        ([np.nan, *NUMBERS[1:]], "NaN"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_bad_labels_are_refused(estimator, labels, message):
    with pytest.raises(ValueError, match=message):
        clone(estimator).fit(TREES, labels)


@each(ESTIMATORS)
def test_cross_validation_is_the_same_in_worker_processes(estimator):
    trees, y = data(estimator)
    serial, parallel = (
        cross_val_score(learner(estimator), trees, y, cv=3, n_jobs=n, error_score="raise") for n in (1, 2)
    )
    assert serial.tolist() == parallel.tolist() and np.isfinite(serial).all()


@each(ESTIMATORS)
def test_grid_search_reaches_the_settings(estimator):
    pipeline = learner(estimator)
    names = [name for name in pipeline.get_params() if name.endswith(("decay", "n_components"))]
    if isinstance(estimator, tk.PlaceKernel):
        name, values = "placekernel__normalize", [True, False]
    elif isinstance(estimator, tk.VectorKernel):
        name, values = "vectorkernel__gamma", [0.1, 0.9]
    elif not names or isinstance(estimator, tk.PrecomputedKernel):  # search over whole kernels
        name, values = pipeline.steps[0][0], [estimator, tk.SubtreeKernel()]
    else:
        name, values = names[0], [2, 4] if names[0].endswith("n_components") else [0.1, 0.9]
    search = GridSearchCV(pipeline, {name: values}, cv=2, error_score="raise").fit(*data(estimator))
    assert repr(search.best_estimator_.get_params()[name]) == repr(search.best_params_[name])
    first, second = (clone(pipeline).set_params(**{name: clone(v, safe=False)}) for v in values)
    assert output(first.fit(*data(estimator))) != output(second.fit(*data(estimator)))


@each(CLASSIFIERS)
@pytest.mark.parametrize("labels", [LABELS, pd.Categorical(LABELS), [n > 0 for n in NUMBERS], [*"abc" * 6]])
def test_labels_come_back_as_they_went_in(estimator, labels):
    fitted = clone(estimator).fit(TREES, labels)
    assert is_classifier(fitted) and list(fitted.classes_) == sorted(set(labels))
    assert np.mean(fitted.predict(TREES) == np.asarray(labels)) == fitted.score(TREES, labels) > 0.6


def test_groups_reach_the_inner_folds():
    groups, model = np.arange(18) % 6, tk.TreeClassifier("subset")
    options = {"groups": groups, "cv": GroupKFold(3), "error_score": "raise"}
    assert len(cross_val_score(model, TREES, LABELS, params={"groups": groups}, **options)) == 3
    with pytest.raises(ValueError, match="two groups"):
        cross_val_score(model, TREES, LABELS, params={"groups": groups * 0}, **options)


def test_a_column_of_trees_beside_other_features():
    table = pd.DataFrame({"tree": TREES, "size": map(len, TREES)})
    columns = make_column_transformer((tk.Nystroem(n_components=5), "tree"), remainder="passthrough")
    assert columns.fit_transform(table).shape == (18, 6)


def test_saved_models_predict_the_same_in_a_process_with_another_past(tmp_path):
    models = [clone(estimator).fit(*data(estimator)) for estimator in ESTIMATORS]
    expected = [output(model) for model in models]
    joblib.dump((models, [items(model, NEW) for model in models]), tmp_path / "models.joblib")
    script = """
import joblib, tk_lib as tk
tk.OrderedTreeKernel().gram([tk.Tree.parse("(Z (J (I H) G) (F E D) C B A)")])
pairs = zip(*joblib.load("models.joblib"))
values = [(getattr(m, "transform", None) or m.decision_function)(x) for m, x in pairs]
joblib.dump([v if isinstance(v, list) else v.tolist() for v in values], "values.joblib")
"""
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert joblib.load(tmp_path / "values.joblib") == expected


# scikit-learn's other checks feed numbers, so they apply only where a Gram matrix is the input.
@each([estimator for estimator in ESTIMATORS if not isinstance(estimator, tk.PrecomputedKernel)])
@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
    ],
)
def test_scikit_learns_checks_that_need_no_data(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, clone(estimator))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_all_of_scikit_learns_checks_on_the_precomputed_perceptron():
    results = estimator_checks.check_estimator(tk.VotedPerceptron("precomputed"), on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}

import _thread
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import tk_data
from tk_lib import (
    BagOfLabelsKernel,
    FieldKernel,
    ForestKernel,
    Kernel,
    OrderedTreeKernel,
    SubsetTreeKernel,
    SumKernel,
    Tree,
    TreeClassifier,
)
from tk_lib.common.progress import Progress
from tk_lib.learners import search, svm, tiles, training
from tk_lib.learners.folds import deal_folds
from tk_lib.learners.search import Trial

TREES, LABELS = tk_data.planted_trees(0)
NEW, NEW_LABELS = tk_data.planted_trees(1, per_class=100)


def best(model):
    return model.best_params_["kernel"], model.best_params_["decay"]


def test_given_settings_give_scikit_learns_svm_with_no_search():
    model = TreeClassifier("ordered", decay=0.3, C=5).fit(TREES, LABELS)
    plain = make_pipeline(OrderedTreeKernel(0.3), SVC(kernel="precomputed", C=5)).fit(TREES, LABELS)
    assert model.decision_function(NEW) == pytest.approx(plain.decision_function(NEW), abs=3e-3)
    by_hand = model.kernel_.transform(NEW) @ model.dual_coef_.T + model.intercept_
    assert model.decision_function(NEW) == pytest.approx(by_hand[:, 0])
    assert model.trials_ == [] and "decay=0.3, C=5" in model.report()


def test_it_learns_structure_untuned_and_says_what_it_chose(capsys):
    model = TreeClassifier().fit(TREES, LABELS)
    assert model.score(NEW, NEW_LABELS) > 0.7
    assert {trial.kernel for trial in model.trials_} == {"partial", "subset", "ordered", "elastic"}
    assert tuple(model.best_params_.values()) in [trial[:4] for trial in model.trials_]
    assert model.report().splitlines()[3].split()[:2] == list(map(str, best(model)))
    again = TreeClassifier(**model.best_params_).fit(TREES, LABELS)
    assert np.array_equal(again.decision_function(NEW), model.decision_function(NEW))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("items, winner", [(100, "partial"), (2500, "subset")])
def test_the_usual_setting_is_left_only_for_a_clear_lead(items, winner):
    trials = [Trial(*training.FAVOURITE, 0.8, 0.8, items), Trial("subset", 0.2, 10, None, 0.85, 0.85, items)]
    choice = search.chosen(trials, training.FAVOURITE)
    lines = search.table(trials, choice[:4])
    assert choice.kernel == lines[2].split()[0] == winner and ("was kept" in lines[-1]) == (items == 100)


def test_inner_scores_are_those_of_a_cross_validation():
    trial = TreeClassifier("subset", decay=0.3, cv=4).fit(TREES, LABELS).trials_[1]
    folds = deal_folds(LABELS, None, 4)
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(4)]
    scores = cross_val_score(TreeClassifier("subset", 0.3, trial.C), TREES, LABELS, cv=splits)
    assert trial.accuracy == pytest.approx(scores.mean())


def test_each_matrix_is_computed_once_and_only_support_trees_are_kept(monkeypatch):
    grams, prepared = Counter(), []
    gram, block = tiles.gram, OrderedTreeKernel.prepare
    monkeypatch.setattr(tiles, "gram", lambda k, *args: grams.update([(k.kind, k.decay)]) or gram(k, *args))
    model = TreeClassifier().fit(TREES, LABELS)
    assert grams == Counter({trial[:2] for trial in model.trials_})

    model = TreeClassifier("ordered", 0.2, 100).fit(NEW, NEW_LABELS)
    assert list(model.linear_form()[1]) == [NEW[i] for i in model.support_]
    assert len(model.support_) < len(NEW)
    model.predict(TREES[:1])
    monkeypatch.setattr(
        OrderedTreeKernel, "prepare", lambda k, items: prepared.append(len(items)) or block(k, items)
    )
    model.predict(TREES[1:2])
    assert prepared == [1]


NOISE = list(np.random.default_rng(0).permutation(LABELS))


def test_groups_keep_near_copies_from_flattering_the_inner_score():
    trees = [Tree(root, [tree]) for root in "xyz" for tree in TREES]
    groups, model = [f"document {i}" for i in range(60)] * 3, TreeClassifier("subset", decay=0.4)
    assert model.fit(trees, NOISE * 3).trials_[0].accuracy > 0.9
    assert model.fit(trees, NOISE * 3, groups).trials_[0].accuracy < 0.7


@pytest.mark.parametrize("groups", [None, range(120), [f"page {i // 2}" for i in range(1, 121)]])
def test_copies_stay_in_one_fold_whatever_the_groups(groups):
    trees = [Tree.parse(str(tree)) for tree in TREES] + TREES[::-1]
    model = TreeClassifier("subset", decay=0.4).fit(trees, NOISE + NOISE[::-1], groups=groups)
    assert model.trials_[0].accuracy < 0.7


def test_rows_that_differ_only_in_an_id_are_copies():
    table = pd.DataFrame({"id": range(120), "tree": TREES * 2})
    kernel = FieldKernel("tree", SubsetTreeKernel()) + FieldKernel("tree", BagOfLabelsKernel())
    assert TreeClassifier(kernel).fit(table, NOISE * 2).trials_[0].accuracy < 0.7


def test_an_item_that_every_group_holds_does_not_join_them_all():
    trees = [Tree(root, [tree]) for root in "xy" for tree in TREES] + [Tree("yes")] * 60
    model = TreeClassifier("subset", decay=0.4).fit(trees, NOISE * 3, groups=[*range(60)] * 3)
    assert 0.3 < model.trials_[0].accuracy < 0.7


@pytest.mark.parametrize("weights", [[0.5 + 2 * c for c in LABELS], np.ones(60), [1 + c for c in LABELS]])
def test_weights_are_not_taken_for_groups(weights):
    with pytest.raises(ValueError, match="sample_weight="):
        TreeClassifier("ordered", 0.2, 10).fit(TREES, LABELS, weights)


def test_whole_numbers_in_third_place_are_groups_as_the_lessons_once_said():
    groups, model = np.arange(60) % 6, TreeClassifier("subset", 0.4)
    with pytest.warns(UserWarning, match="taken as groups"):
        unnamed = model.fit(TREES, LABELS, groups).trials_
    assert unnamed == model.fit(TREES, LABELS, groups=groups).trials_ != model.fit(TREES, LABELS).trials_


@pytest.mark.parametrize("labels", [LABELS, [*"abc" * 20]])
def test_a_weight_is_a_number_of_copies(labels):
    weights = np.random.default_rng(0).integers(4, size=60)
    rows, model = np.arange(60).repeat(weights), TreeClassifier("subset", 0.4, 0.5)
    repeated = model.fit([TREES[k] for k in rows], [labels[k] for k in rows]).decision_function(NEW)
    assert model.fit(TREES, labels, sample_weight=weights).decision_function(NEW) == pytest.approx(repeated)
    assert weights[model.support_].all()


def test_class_and_sample_weights_are_libsvms():
    weights, by_class = np.random.default_rng(0).uniform(0.1, 2, 60), {0: 0.2, 1: 3}
    model = TreeClassifier("subset", 0.4, 1, by_class).fit(TREES, LABELS, sample_weight=weights)
    plain = make_pipeline(SubsetTreeKernel(), SVC(kernel="precomputed", class_weight=by_class))
    plain.fit(TREES, LABELS, svc__sample_weight=weights)
    assert model.decision_function(NEW) == pytest.approx(plain.decision_function(NEW), abs=3e-3)
    assert "given" in TreeClassifier("subset", 0.4, class_weight=by_class).fit(TREES, LABELS).report()


def test_the_search_follows_the_scale_of_the_weights():
    plain, light = (TreeClassifier("subset").fit(TREES, LABELS, sample_weight=[w] * 60) for w in (1, 1e-4))
    assert light.decision_function(NEW) == pytest.approx(plain.decision_function(NEW), abs=1e-2)


def test_automatic_class_weights_do_not_undo_sample_weights():
    weights = [1 if label else 0.01 for label in LABELS]
    assert TreeClassifier("subset", 0.4, 1).fit(TREES, LABELS, sample_weight=weights).predict(NEW).all()


@pytest.mark.parametrize("weights", [[1] * 59, [-1] * 60, [np.nan] * 60, ["1"] * 60, LABELS, [[1, 1]] * 60])
def test_bad_sample_weights(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        TreeClassifier().fit(TREES, LABELS, sample_weight=weights)


def points(seed, shares, count=1500):
    """Overlapping classes of numbers, for a kernel of the user's own."""
    random = np.random.default_rng(seed)
    y = random.choice(len(shares), count, p=shares)
    return list(random.normal(1.5 * y)), y


class Bell(Kernel):
    def prepare(self, items):
        return np.array(items)

    def compare(self, rows, columns):
        return np.exp(-((rows[:, None] - columns) ** 2) / 4)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.9, 0.1), (0.3, 0.3, 0.4), (0.8, 0.1, 0.1)])
def test_probabilities_are_calibrated(shares):
    model, (new, y) = TreeClassifier(Bell(), C=1).fit(*points(0, shares)), points(1, shares, 3000)
    chances = model.predict_proba(new)
    assert chances.sum(axis=1) == pytest.approx(1) and chances.mean(axis=0) == pytest.approx(shares, abs=0.06)
    assert chances.max(axis=1).mean() == pytest.approx(np.mean(chances.argmax(axis=1) == y), abs=0.03)
    if model.best_params_["class_weight"] is None:
        assert (chances.argmax(axis=1) == model.predict(new)).all()


def test_classes_learnt_by_heart_get_no_confidence():
    assert TreeClassifier("subset", 0.4, 100).fit(TREES, NOISE).predict_proba(NEW).max() < 0.7


def test_a_class_that_overlaps_its_neighbours_is_still_found():
    shares = [1 / 6] * 6
    assert (
        TreeClassifier(Bell(), C=1).fit(*points(0, shares)).score(*points(1, shares)) > 0.59
    )  # 0.62 at best


class Field(Kernel):
    def __init__(self, name="", normalize=True):
        self.name, self.normalize = name, normalize

    def prepare(self, items):
        return np.array([item[self.name] for item in items])

    def compare(self, rows, columns):
        return rows @ columns.T


@pytest.mark.parametrize("normalize", [False, True])
def test_the_weights_of_a_sum_are_tuned_on_records(normalize):
    random, y = np.random.default_rng(0), np.arange(400) % 2
    records = [{"sign": random.normal(c - 0.5, 0.7, 3), "noise": random.normal(size=60)} for c in y]
    kernel = SumKernel([Field("sign"), Field("noise")], [1, 64], normalize)
    fixed = TreeClassifier(kernel).fit(records[:100], y[:100])
    tuned = TreeClassifier(kernel, tune_weights=True).fit(records[:100], y[:100])
    assert fixed.kernel_.weights == kernel.weights == [1, 64] and tuned.kernel_.weights[1] < 64
    assert tuned.score(records[100:], y[100:]) > fixed.score(records[100:], y[100:])
    assert "sum 1:64" in tuned.report()
    again = TreeClassifier(**tuned.best_params_).fit(records[:100], y[:100])
    assert np.array_equal(again.decision_function(records), tuned.decision_function(records))


def test_many_items_are_searched_in_two_rounds(monkeypatch):
    monkeypatch.setattr(training, "FIRST_ROUND", 50)
    monkeypatch.setattr(training, "ONE_ROUND", 75)
    model = TreeClassifier().fit(NEW, NEW_LABELS)
    finalists = {trial[:2] for trial in model.trials_ if trial.items == 200}
    assert {trial.items for trial in model.trials_} == {50, 200} and len(finalists) == 2
    assert best(model) in finalists and "(on 50 items)" in model.report()


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.3, 0.3, 0.397, 0.003)])
def test_training_in_parts_keeps_to_its_memory_and_agrees(monkeypatch, shares):
    data, (new, _), sizes, gram = points(0, shares), points(1, shares), [], tiles.gram
    whole = TreeClassifier(Bell(), C=1).fit(*data)
    monkeypatch.setattr(tiles, "gram", lambda k, items, client: sizes.append(len(items)) or gram(k, items))
    monkeypatch.setattr(tiles, "SMALL_MATRIX", 100)
    one, two = (TreeClassifier(Bell(), C=1, max_memory=1e6, n_jobs=n).fit(*data) for n in (1, 2))
    assert max(sizes) == 500 and np.array_equal(one.decision_function(new), two.decision_function(new))
    assert np.mean(one.predict(new) == whole.predict(new)) > 0.97
    by_hand = one.kernel_.transform(new) @ one.dual_coef_.T + one.intercept_
    assert one.decision_function(new) == pytest.approx(by_hand.squeeze())


def test_a_whole_fit_shows_one_bar(monkeypatch, capsys):
    monkeypatch.setattr("tk_lib.common.progress.QUIET_SECONDS", 0)
    names, draw = set(), Progress._draw
    monkeypatch.setattr(Progress, "_draw", lambda bar, *args: names.add((bar, bar.name)) or draw(bar, *args))
    TreeClassifier(max_memory=1e4).fit(TREES, LABELS)
    assert [name for _, name in names] == ["Fitting TreeClassifier"]


def test_a_solver_that_runs_out_of_steps_is_reported(monkeypatch):
    monkeypatch.setattr(svm, "STEPS", (3, 0))
    with pytest.warns(ConvergenceWarning):
        TreeClassifier("subset", 0.4, 10).fit(TREES, LABELS)


def test_a_rare_class_is_found():
    trees, labels = tk_data.planted_trees(2, per_class=300)
    model = TreeClassifier().fit(trees[:30] + trees[300:], labels[:30] + labels[300:])
    assert {trial.class_weight for trial in model.trials_} == {None, "balanced"}
    assert recall_score(NEW_LABELS, model.predict(NEW), average=None).min() > 0.6


def test_large_pages_whose_kernel_overflows():
    def page(rows, cell):
        return Tree.from_html(f"<table>{f'<tr><td>{cell}<td><a></a>' * rows}</table>")

    pages = [page(rows, cell) for rows in (300, 500, 700, 900, 1100) for cell in ("<b></b>", "<img>")]
    model = TreeClassifier().fit(pages, ["bold", "picture"] * 5)
    assert list(model.predict([page(2000, "<img>"), page(20, "<b></b>")])) == ["picture", "bold"]


@pytest.mark.filterwarnings("error")
def test_a_named_kernel_finds_the_small_decay_that_wide_trees_need():
    random, y = np.random.default_rng(0), [0, 1] * 15

    def row():
        return Tree("tr", [Tree("td", [leaf]) for leaf in random.choice(list("abcd"), random.integers(2, 5))])

    pages = [Tree("table", [*(row() for _ in range(random.integers(30, 90))), *["pq"[c]] * 12]) for c in y]
    model = TreeClassifier("elastic").fit(pages[:16], y[:16])
    assert model.best_params_["decay"] < 0.05 and model.score(pages[16:], y[16:]) > 0.9


def test_forests_are_classified_and_explained():
    forests = [TREES[i : i + 2] for i in range(0, 60, 2)]
    model = TreeClassifier().fit(forests, LABELS[::2])
    assert isinstance(model.kernel_, ForestKernel)
    assert model.score([NEW[i : i + 2] for i in range(0, 200, 2)], NEW_LABELS[::2]) > 0.7
    assert model.explain(NEW[:2], k=1).decision == pytest.approx(model.decision_function([NEW[:2]])[0])


def test_an_explanation_adds_up_and_names_a_fragment():
    trees = [Tree.parse(f"(S (NP {noun}) (VP {verb}))") for noun in "abcd" for verb in "xyz"]
    model = TreeClassifier("subset", 0.4, 10).fit(trees, [*"XYZ" * 4])
    new = Tree.parse("(S (NP e) (VP y))")
    why = model.explain(new, k=1)
    assert (why.prediction, str(why.fragments[0].fragment)) == ("Y", "(VP y)")
    assert why.bias + why.nodes.sum() == pytest.approx(model.decision_function([new])[0, 1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kernel", [None, "subset", SubsetTreeKernel() + BagOfLabelsKernel()])
def test_tiny_classes_and_one_node_trees_give_numbers(kernel):
    for trees, labels in [([Tree("a"), Tree("b")], "xy"), ([Tree("a"), *TREES[:4]], "xyyyz")]:
        model = TreeClassifier(kernel).fit(trees, list(labels))
        assert np.isfinite(model.decision_function([Tree("c"), *trees])).all()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"decay": -1}, "decay"),
        ({"decay": float("nan")}, "decay"),
        ({"C": 0}, "C must"),
        ({"C": float("nan")}, "C must"),
        ({"cv": 1}, "cv must"),
        ({"kernel": "rbf"}, "subset"),
        ({"class_weight": {"0": 2}}, "class_weight"),
        ({"class_weight": {0: -2}}, "class_weight"),
        ({"class_weight": "even"}, "class_weight"),
        ({"tune_weights": True}, "a sum"),
        ({"max_memory": 2}, "bytes"),
        ({"kernel": 2 * SubsetTreeKernel(), "decay": 0.2}, "no decay"),
        ({"kernel": OrderedTreeKernel(1.0, normalize=False)}, "normalize=True"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        TreeClassifier(**settings).fit([*TREES[1:], Tree("a", ["b"] * 100)], LABELS)


def test_score_is_scikit_learns_accuracy():
    model, weights = TreeClassifier("subset", 0.4, 10).fit(TREES, LABELS), pd.Series(range(200))
    expected = accuracy_score(NEW_LABELS, model.predict(NEW), sample_weight=weights)
    assert model.score(NEW, pd.Series(NEW_LABELS, dtype="category"), weights) == pytest.approx(expected)
    for labels in list(map(str, NEW_LABELS)), NEW_LABELS[:1]:
        with pytest.raises(ValueError):
            model.score(NEW, labels)


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="two groups"):
        TreeClassifier().fit(TREES, LABELS, groups=[0] * 60)


def test_the_thread_count_changes_nothing():
    trees, labels = tk_data.planted_trees(3, per_class=260, sizes=(9, 12))
    labels = [label + (tree.label < "C") * 2 for tree, label in zip(trees, labels, strict=True)]
    one, two = (TreeClassifier("subset", 0.4, 10, n_jobs=n).fit(trees, labels) for n in (1, 2))
    assert np.array_equal(one.decision_function(NEW), two.decision_function(NEW))


def test_ctrl_c_leaves_the_model_unfitted(monkeypatch):
    monkeypatch.setattr(svm, "_improve", lambda *_: _thread.interrupt_main())
    model = TreeClassifier("subset", 0.4, 10)
    with pytest.raises(KeyboardInterrupt):
        model.fit(TREES, LABELS)
    assert not hasattr(model, "classes_")


def test_libreoffice_in_cross_validation():
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(TreeClassifier(), *tk_data.libreoffice(), cv=folds).mean() >= 0.70


@pytest.mark.downloads
def test_questions_with_the_peers_settings():
    train, test = tk_data.questions("train"), tk_data.questions("test")
    assert TreeClassifier("subset", decay=0.4, C=10).fit(*train).score(*test) == pytest.approx(
        0.916, abs=0.005
    )


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_label_is_not_a_class(missing):
    with pytest.raises(ValueError, match="missing"):
        TreeClassifier().fit(TREES[:3], ["a", "b", missing])

import _thread
import threading
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import tk_data
from tk_lib import (
    BagOfLabelsKernel,
    ForestKernel,
    Kernel,
    OrderedTreeKernel,
    SubsetTreeKernel,
    Tree,
    TreeClassifier,
    read_labeled,
    svm,
)

TREES, LABELS = tk_data.planted_trees(0)
NEW, NEW_LABELS = tk_data.planted_trees(1, per_class=100)


@pytest.mark.parametrize("labels", [LABELS, [*"abc" * 20]])
def test_given_settings_give_scikit_learns_svm_with_no_search(labels):
    model = TreeClassifier("ordered", decay=0.3, C=5).fit(TREES, labels)
    plain = make_pipeline(OrderedTreeKernel(0.3), OneVsRestClassifier(SVC(kernel="precomputed", C=5)))
    plain.fit(TREES, labels)
    assert model.decision_function(NEW) == pytest.approx(plain.decision_function(NEW), abs=1e-9)
    assert list(model.predict(NEW)) == list(plain.predict(NEW))
    assert model.trials_ == [] and "decay=0.3, C=5" in model.report()


def test_it_learns_structure_untuned_and_says_what_it_chose(capsys):
    model = TreeClassifier().fit(TREES, LABELS)
    assert model.score(NEW, NEW_LABELS) > 0.7
    assert {trial.kernel for trial in model.trials_} == {"partial", "subset", "ordered", "elastic"}
    best = max(model.trials_, key=lambda trial: trial.macro_f1)
    assert tuple(model.best_params_.values()) == best[:4]
    assert model.report().splitlines()[3].split()[:2] == [best.kernel, str(best.decay)]
    again = TreeClassifier(**model.best_params_).fit(TREES, LABELS)
    assert np.array_equal(again.decision_function(NEW), model.decision_function(NEW))
    assert capsys.readouterr().out == ""


def test_inner_scores_are_those_of_a_cross_validation():
    trial = TreeClassifier("subset", decay=0.3, cv=4).fit(TREES, LABELS).trials_[1]
    folds = svm.deal_folds(np.array(LABELS), np.arange(len(LABELS)), 4, np.random.RandomState(0))
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(4)]
    scores = cross_val_score(TreeClassifier("subset", 0.3, trial.C), TREES, LABELS, cv=splits)
    assert trial.accuracy == pytest.approx(scores.mean())


def test_each_matrix_is_computed_once_and_only_support_trees_are_kept(monkeypatch):
    grams, prepared = Counter(), []
    gram, block = Kernel.gram, OrderedTreeKernel.prepare
    monkeypatch.setattr(Kernel, "gram", lambda k, *args: grams.update([(k.kind, k.decay)]) or gram(k, *args))
    model = TreeClassifier().fit(TREES, LABELS)
    assert grams == Counter({trial[:2] for trial in model.trials_})

    model = TreeClassifier("ordered", 0.2, 100).fit(NEW, NEW_LABELS)
    assert [tree for (tree,) in model.linear_form().support] == [NEW[i] for i in model.support_]
    assert len(model.support_) < len(NEW)
    model.predict(TREES[:1])
    monkeypatch.setattr(
        OrderedTreeKernel, "prepare", lambda k, items: prepared.append(len(items)) or block(k, items)
    )
    model.predict(TREES[1:2])
    assert prepared == [1]


def test_groups_keep_copies_from_flattering_the_inner_score():
    labels = list(np.random.default_rng(0).permutation(LABELS)) * 3
    groups = [f"document {i}" for i in range(60)] * 3
    model = TreeClassifier("subset", decay=0.4)
    assert model.fit(TREES * 3, labels).trials_[0].accuracy > 0.9
    assert model.fit(TREES * 3, labels, groups).trials_[0].accuracy < 0.7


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
        ({"class_weight": {0: 2}}, "class_weight"),
        ({"kernel": 2 * SubsetTreeKernel(), "decay": 0.2}, "no decay"),
        ({"kernel": OrderedTreeKernel(1.0, normalize=False)}, "normalize=True"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        TreeClassifier(**settings).fit([*TREES[1:], Tree("a", ["b"] * 100)], LABELS)


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="two groups"):
        TreeClassifier().fit(TREES, LABELS, groups=[0] * 60)


def test_the_thread_count_changes_nothing():
    trees, labels = tk_data.planted_trees(3, per_class=260, sizes=(9, 12))
    labels = [label + (tree.label < "C") * 2 for tree, label in zip(trees, labels, strict=True)]
    one, two = (TreeClassifier("subset", 0.4, 10, n_jobs=n).fit(trees, labels) for n in (1, 2))
    assert np.array_equal(one.decision_function(NEW), two.decision_function(NEW))


def test_ctrl_c_does_not_wait_for_the_solver(monkeypatch):
    release, finished = threading.Event(), []

    def stuck(*args):
        _thread.interrupt_main()
        finished.append(release.wait(30))

    monkeypatch.setattr(SVC, "fit", stuck)
    model = TreeClassifier("subset", 0.4, 10)
    with pytest.raises(KeyboardInterrupt):
        model.fit(NEW * 3, NEW_LABELS * 3)
    assert not finished and not hasattr(model, "classes_")
    release.set()


def test_libreoffice_in_cross_validation():
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(TreeClassifier(), *tk_data.libreoffice(), cv=folds).mean() >= 0.70


def test_questions_with_the_peers_settings(shared):
    train, test = (
        read_labeled(shared / f"data/trees/questions_{part}.trees.xz") for part in ("train", "test")
    )
    assert TreeClassifier("subset", decay=0.4, C=10).fit(*train).score(*test) == pytest.approx(
        0.916, abs=0.002
    )


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_label_is_not_a_class(missing):
    with pytest.raises(ValueError, match="missing"):
        TreeClassifier().fit(TREES[:3], ["a", "b", missing])

"""The solver against libsvm, and the fold dealer."""

import _thread
import time

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from tk_lib.learners import svm
from tk_lib.learners.folds import deal_folds, draw_sample


def problem(seed, classes, items=90):
    """Overlapping classes, with some items twice, some left out, and unequal weights."""
    random = np.random.default_rng(seed)
    y = np.arange(items) % classes
    points = random.normal(size=(items, 3)) + y[:, None]
    points[:5] = points[6:11]
    weights = random.uniform(0.2, 2, items) * (random.random(items) < 0.8)
    return rbf_kernel(points, gamma=random.uniform(0.05, 1)), y, weights


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("seed", range(4))
def test_two_classes_give_libsvms_machine(seed, C):
    gram, y, weights = problem(seed, 2)
    kept = weights > 0
    oracle = SVC(kernel="precomputed", C=C, tol=1e-7).fit(gram[kept][:, kept], y[kept], weights[kept])
    machines = svm.train(gram, y, C * weights, tolerance=1e-7)
    assert machines.converged and not machines.coef[:, ~kept].any()
    assert machines.scores[:, 0] == pytest.approx(oracle.decision_function(gram[:, kept]), abs=1e-3)
    assert svm.decide(gram, machines.coef, machines.bias) == pytest.approx(machines.scores, abs=1e-4)


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("seed", range(3))
def test_more_classes_give_libsvms_hard_margin_on_a_larger_diagonal(seed, C):
    gram, y, weights = problem(seed, 3)
    kept, machines = weights > 0, svm.train(gram, y, C * weights, tolerance=1e-7)
    larger = gram[kept][:, kept] + np.diag(0.5 / (C * weights[kept]))
    for k in range(3):
        oracle = SVC(kernel="precomputed", C=1e9, tol=1e-7).fit(larger, y[kept] == k)
        assert machines.scores[:, k] == pytest.approx(oracle.decision_function(gram[:, kept]), abs=1e-3)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_start_and_threads_lead_to_the_same_machines(classes):
    gram, y, weights = problem(0, classes)
    direct = svm.train(gram, y, 10 * weights, tolerance=1e-7)
    resumed = svm.train(gram, y, 10 * weights, start=svm.train(gram, y, weights), tolerance=1e-7)
    assert resumed.scores == pytest.approx(direct.scores, abs=1e-4)
    assert np.array_equal(svm.train(gram, y, 10 * weights, tolerance=1e-7, threads=2).coef, direct.coef)


def test_a_class_that_is_left_out_is_never_chosen():
    gram, y, _ = problem(0, 3)
    assert (svm.train(gram, y, y != 2).scores[:, 2] == -1).all()
    assert (svm.train(gram, y == 0, y == 0).scores == 1).all()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("C", [1e-9, 1e3, 1e12])
def test_it_ends_with_numbers_on_any_matrix(classes, C):
    random, y = np.random.default_rng(0), np.arange(40) % classes
    noise, scales = random.normal(size=(40, 40)), 10 ** random.uniform(-14, 14, 40)
    uneven = problem(0, 2, 40)[0] * np.outer(scales, scales)
    for gram in np.zeros((40, 40)), np.ones((40, 40)), noise + noise.T, noise, uneven:
        assert np.isfinite(svm.train(gram, y, C).scores).all()


def test_it_says_when_it_ran_out_of_steps(monkeypatch):
    monkeypatch.setattr(svm, "STEPS", (3, 0))
    assert not svm.train(*problem(0, 2)).converged


@pytest.mark.parametrize(
    "gram, costs, message",
    [(np.eye(3), 1, "square"), (np.eye(2), -1, "cost"), (np.eye(2) * 1e200, 1, "normalize=True")],
)
def test_bad_problems_are_refused(gram, costs, message):
    with pytest.raises(ValueError, match=message):
        svm.train(gram, [0, 1], costs)


@pytest.mark.parametrize("threads", [0, 2])
def test_ctrl_c_stops_the_solver(monkeypatch, threads):
    calls = []

    def endless(*arguments):
        calls.append(None)
        if len(calls) == 1:
            _thread.interrupt_main()
        time.sleep(0.01)
        return False

    monkeypatch.setattr(svm, "_improve", endless)
    monkeypatch.setattr(svm, "WORK_AT_ONCE", 90)
    with pytest.raises(KeyboardInterrupt):
        svm.train(*problem(0, 2), threads=threads)
    time.sleep(0.05)
    so_far = len(calls)
    time.sleep(0.05)
    assert len(calls) == so_far


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_groups_whole_and_spread_each_class(seed):
    random = np.random.default_rng(seed)
    y, groups = random.choice(3, 300, p=[0.9, 0.07, 0.03]), random.integers(60, size=300)
    folds = deal_folds(y, groups, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert all(len(set(folds[y == k])) >= min(len(set(groups[y == k])), 4) for k in range(3))
    alone = deal_folds(y, None, 5, seed)
    assert all(np.ptp(np.bincount(alone[y == k], minlength=5)) <= 1 for k in range(3))


def test_no_fold_is_empty_while_groups_last():
    assert sorted(deal_folds(list("abcde"), None, 5)) == [0, 1, 2, 3, 4]


def test_a_sample_keeps_the_proportions_and_the_rare_class():
    y = np.random.default_rng(0).permutation([0] * 600 + [1] * 300 + [2])
    assert np.bincount(y[draw_sample(y, 31)]).tolist() == [20, 10, 1]
    assert draw_sample(y, 5000).tolist() == list(range(901))

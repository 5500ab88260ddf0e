import math
import pickle

import numpy as np
import pytest
from random_trees import random_trees
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

from tk_lib import OrderedTreeKernel, PolynomialKernel, Tree, VotedPerceptron

TREES = random_trees(np.random.default_rng(0), 36, 15)
ROOTS = np.array([tree.label for tree in TREES])


def plain_votes(train, signs, test, epochs):
    """Freund and Schapire's algorithm as they print it, on any numbers that Python can add."""
    random, history = np.random.RandomState(0), [[[], 0]]
    for i in np.concatenate([random.permutation(len(signs)) for _ in range(epochs)]):
        mistakes = history[-1][0]
        if signs[i] * sum(signs[k] * train[k][i] for k in mistakes) <= 0:
            history.append([[*mistakes, i], 0])
        history[-1][1] += 1
    scores = [[sum(signs[k] * row[k] for k in mistakes) for mistakes, _ in history] for row in test]
    votes = [[int(score > 0) - int(score < 0) for score in row] for row in scores]
    return np.array(votes) @ [survived for _, survived in history] / (epochs * len(signs))


def test_votes_equal_the_plain_algorithm():
    kernel = OrderedTreeKernel(0.7)
    gram = kernel.gram(TREES)
    train, test = gram[:26, :26], gram[26:, :26]
    expected = np.transpose([plain_votes(train, np.where(ROOTS[:26] == c, 1, -1), test, 3) for c in "ABC"])
    model = VotedPerceptron(kernel, epochs=3).fit(TREES[:26], ROOTS[:26])
    assert model.decision_function(TREES[26:]) == pytest.approx(expected)
    assert list(model.predict(TREES[26:])) == ["ABC"[k] for k in expected.argmax(axis=1)]
    precomputed = VotedPerceptron("precomputed", epochs=3).fit(train, ROOTS[:26] == "A")
    assert precomputed.decision_function(test) == pytest.approx(expected[:, 0])


def test_the_averaged_perceptron_is_linear_in_its_support():
    model = VotedPerceptron(vote=False).fit(TREES, ROOTS)
    gram = OrderedTreeKernel().gram(TREES)
    assert model.decision_function(TREES) == pytest.approx(gram[:, model.support_] @ model.dual_coef_.T)
    assert len(model.corpus_.items) == len(model.support_)
    assert (
        pickle.loads(pickle.dumps(model)).decision_function(TREES) == model.decision_function(TREES)
    ).all()


@pytest.mark.parametrize("vote", [True, False])
def test_leave_one_out_equals_refitting(vote):
    model, gram, groups = (
        VotedPerceptron("precomputed", vote=vote),
        OrderedTreeKernel().gram(TREES),
        np.arange(36) % 5,
    )
    assert (model.leave_one_out(gram, ROOTS) == cross_val_predict(model, gram, ROOTS, cv=LeaveOneOut())).all()
    expected = cross_val_predict(model, gram, ROOTS, groups=groups, cv=LeaveOneGroupOut())
    assert (VotedPerceptron(vote=vote).leave_one_out(TREES, ROOTS, groups) == expected).all()


@pytest.mark.parametrize("degree", [1, 3])
def test_learns_exactly_on_values_past_float64(degree):
    pages = [(leaf, n) for leaf in "abc" for n in (5, 40, 560, 700)]
    trees, labels = [Tree("ul", [leaf] * n) for leaf, n in pages], [leaf for leaf, _ in pages]
    kernel = PolynomialKernel(OrderedTreeKernel(1, normalize=False), degree)
    exact = [[math.comb(n + m, n) + n * m if a == b else 1 for b, m in pages] for a, n in pages]
    exact = [[(1 + value) ** degree if degree > 1 else value for value in row] for row in exact]
    expected = [plain_votes(exact, [1 if label == c else -1 for label in labels], exact, 10) for c in "abc"]
    assert (
        pytest.approx(np.array(expected))
        == VotedPerceptron(kernel).fit(trees, labels).decision_function(trees).T
    )
    for vote in True, False:
        assert list(VotedPerceptron(kernel, vote=vote).fit(trees, labels).predict(trees)) == labels


@pytest.mark.parametrize(
    "model, X, y, message",
    [
        (VotedPerceptron(), TREES, ["A"] * 36, "one class"),
        (VotedPerceptron(), TREES[:3], ["A", "B", math.nan], "missing"),
        (VotedPerceptron(), TREES, ROOTS[1:], "inconsistent"),
        (VotedPerceptron(epochs=0), TREES, ROOTS, "epochs"),
        (VotedPerceptron("rbf"), TREES, ROOTS, "expected a kernel"),
        (VotedPerceptron("precomputed"), np.ones((2, 3)), [0, 1], "square"),
        (VotedPerceptron("precomputed"), np.full((2, 2), np.inf), [0, 1], "infinity"),
    ],
)
def test_bad_input(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)

"""Train a marker's learner on a Gram matrix of candidates, and choose the score that a mark needs."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from ..common.arrays import Floats, Integers, Mask
from ..kernels import Kernel
from ..learners import svm
from ..learners.folds import deal_folds
from .kernels import Candidate

FOLDS = 5
COST, MADE_UP_COST = 1000, 10  # the SVM's C. A made-up example gives way where it contradicts a real one.
# The SVM scores its marks 1 and the closest unmarked nodes -1. On new trees marks score less, so 0 is too
# much to ask; and a node that scores below this range is more like the unmarked ones.
THRESHOLDS = -0.4, 0.0


class Examples(NamedTuple):
    """For each candidate: the index of its tree, whether it is marked, and whether the user gave it."""

    tree: Integers
    wanted: Mask
    real: Mask


class Trained(NamedTuple):
    """A learner, the examples that it saw, and those among them whose kernel values it reads."""

    learner: Any
    seen: Integers
    support: Integers

    def scores(self, against_support: Floats) -> Floats:
        if isinstance(self.learner, svm.Machines):
            return svm.decide(against_support, self.learner.coef, self.learner.bias)[:, 0]
        gram = np.zeros((len(against_support), len(self.seen)))
        gram[:, np.searchsorted(self.seen, self.support)] = against_support
        return np.asarray(self.learner.decision_function(gram))


class Scorer(NamedTuple):
    """What a fitted marker calls to score candidates. The kernel has been fitted to the support."""

    kernel: Kernel
    trained: Trained

    def __call__(self, items: Sequence[Candidate]) -> Floats:
        return self.trained.scores(self.kernel.transform(items))


def train(learner: Any, gram: Floats, examples: Examples, used: Mask) -> Trained:
    seen = np.flatnonzero(used)
    if learner is not None:
        fitted = clone(learner).fit(gram[seen].take(seen, axis=1), examples.wanted[seen])
        return Trained(fitted, seen, seen[np.unique(getattr(fitted, "support_", range(len(seen))))])
    machines = svm.train(gram, examples.wanted, used * np.where(examples.real, COST, MADE_UP_COST))
    if not machines.converged:
        message = "the marker's SVM did not settle; use a kernel with normalize=True or a lower decay"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    support = np.flatnonzero(machines.coef[0]) if machines.coef.any() else seen[:1]
    return Trained(machines._replace(coef=machines.coef[:, support]), seen, support)


def learn_threshold(learner: Any, gram: Floats, examples: Examples, used: Mask, one_per_tree: bool) -> float:
    """The threshold that does best on held-out trees. Marks are rare, so a learner's own 0 marks too few."""
    real = used & examples.real
    fold_of_tree = np.full(examples.tree.max() + 2, -1)  # the last entry is for examples without a tree
    fold_of_tree[examples.tree[real]] = deal_folds(examples.wanted[real], examples.tree[real], FOLDS)
    folds, scores = fold_of_tree[examples.tree], np.full(len(used), np.nan)
    for fold in np.unique(folds[real]):
        rest, held = used & (folds != fold), real & (folds == fold)
        if len(np.unique(examples.wanted[rest])) == 2:
            trained = train(learner, gram, examples, rest)
            scores[held] = trained.scores(gram[np.ix_(held, trained.support)])
    tested = ~np.isnan(scores)
    if len(np.unique(examples.wanted[tested])) < 2:  # too few trees to hold any out
        return THRESHOLDS[0] if learner is None else 0.0
    best = _best_cut(scores[tested], examples.tree[tested], examples.wanted[tested], one_per_tree)
    return float(np.clip(best, *THRESHOLDS) if learner is None else best)


def _best_cut(scores: Floats, tree: Integers, wanted: Mask, one_per_tree: bool) -> float:
    """The middle of the gap in the scores at which F1 is highest."""
    contenders = marked(scores, tree, -np.inf, one_per_tree)
    order = np.flatnonzero(contenders)[np.argsort(-scores[contenders])]
    ranked = scores[order]
    f1 = 2 * wanted[order].cumsum() / (np.arange(1, len(order) + 1) + wanted.sum())
    last = np.where(np.diff(ranked, append=-np.inf) < 0, f1, -1).argmax()  # equal scores stay together
    return float(ranked[last] + scores[scores < ranked[last]].max(initial=ranked[-1] - 1)) / 2


def marked(scores: Floats, tree: Integers, threshold: float, one_per_tree: bool) -> Mask:
    chosen = scores > threshold
    if one_per_tree:
        best_first = np.argsort(-scores.round(9), kind="stable")  # of equals, the first in the tree wins
        best = best_first[np.unique(tree[best_first], return_index=True)[1]]
        chosen &= np.isin(np.arange(len(scores)), best)
    return chosen

"""Support vector machines on a Gram matrix, one for each class against the rest, and their validation.

Here classes are numbered from 0.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from ..common.arguments import winners
from ..common.arrays import Floats, Integers
from ..common.jobs import Job, require_memory

LARGEST_VALUE = 1e30  # libsvm keeps kernel values in float32


class Setting(NamedTuple):
    C: float
    class_weight: str | None


def train(gram: Floats, y: Integers, n_classes: int, setting: Setting, threads: int) -> tuple[Floats, Floats]:
    """`coef` and `bias` such that `gram @ coef.T + bias` scores each class; of two, only the second."""
    if gram.diagonal().max() > LARGEST_VALUE:
        raise ValueError("the kernel's values are too large for an SVM: use normalize=True or a lower decay")
    counts = np.bincount(y, minlength=n_classes)
    weights = len(y) / (n_classes * counts[y]) if setting.class_weight else None
    targets = range(n_classes) if n_classes > 2 else [1]
    coef, bias = np.zeros((len(targets), len(y))), np.zeros(len(targets))

    def solve(row: int) -> None:
        members = y == targets[row]
        if members.all() or not members.any():  # a fold can lack a rare class
            bias[row] = 1 if members.all() else -1
            return
        with config_context(assume_finite=True):  # a kernel's values are, and looking takes a while
            machine = SVC(kernel="precomputed", C=setting.C, random_state=0).fit(gram, members, weights)
        coef[row, machine.support_], bias[row] = machine.dual_coef_[0], machine.intercept_[0]

    # libsvm cannot be stopped, so a long run goes on a thread and leaves this one free for Ctrl-C.
    Job().run(solve, range(len(targets)), threads if len(y) > 500 else 0)
    return coef, bias


def deal_folds(y: Integers, group: Integers, n_folds: int, random: np.random.RandomState) -> Integers:
    """Each item's fold. Groups are dealt whole, class by class, so that even a rare class is spread out."""
    rarest_first = np.argsort(np.bincount(y)[y], kind="stable")
    group_class = y[rarest_first][np.unique(group[rarest_first], return_index=True)[1]]
    turn = np.argsort(np.lexsort([random.permutation(len(group_class)), group_class]))
    return np.asarray(turn[group] % n_folds)


def held_out_predictions(
    gram: Floats, y: Integers, folds: Integers, settings: Sequence[Setting], threads: int
) -> Integers:
    """For each setting, each item's class as predicted from the other folds."""
    require_memory(2 * gram.nbytes, "the search", "give kernel, decay and C, or search on a sample")
    predictions = np.empty((len(settings), len(y)), np.int64)
    for held in (folds == fold for fold in np.unique(folds)):
        inner, outer = gram[np.ix_(~held, ~held)], gram[np.ix_(held, ~held)]
        for row, setting in zip(predictions, settings, strict=True):
            coef, bias = train(inner, y[~held], y.max() + 1, setting, threads)
            row[held] = winners(decide(outer, coef, bias))
    return predictions


def decide(gram: Floats, coef: Floats, bias: Floats) -> Floats:
    # Not `@`, whose last digits depend on how many threads BLAS has.
    return np.asarray(np.einsum("ij,cj->ic", gram, coef) + bias)

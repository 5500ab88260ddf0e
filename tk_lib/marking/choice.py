"""Weigh a marker's kernels and choose its threshold, by cross-validation over its training trees.

Marks are rare, so a classifier's own threshold of 0 tends to mark nothing on a page that it has not seen.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear
from sklearn import config_context
from sklearn.base import clone

from ..common.arrays import Floats
from ..common.jobs import Job

Mask = NDArray[np.bool_]
Mix = dict[int, float]  # a sum of Gram matrices: the index of each, and its factor
FOLDS = 5
FEW_EXAMPLES = 300  # up to here, a fit is mostly Python, which threads only slow down
SCRATCH_BYTES = 10**9
PLACE_SHARE = 0.5  # how much the places vary, beside the kernel that they join


class Examples(NamedTuple):
    """Per candidate: the index of its tree, and whether it is marked."""

    tree: NDArray[np.int64]
    wanted: Mask

    def only(self, chosen: Mask) -> "Examples":
        return Examples(self.tree[chosen], self.wanted[chosen])


class Voter(NamedTuple):
    mix: Mix
    weight: float
    learner: Any


class Verdict(NamedTuple):
    voters: list[Voter]  # the heaviest first
    threshold: float


class MarkAll:
    """What there is to learn when every candidate is marked."""

    support_ = np.zeros(1, int)

    def decision_function(self, gram: Floats) -> Floats:
        return np.ones(len(gram))


def f1(hits: Any, found_and_wanted: Any) -> Any:
    return np.where(found_and_wanted, 2 * hits / np.maximum(found_and_wanted, 1), 1.0)


def marked(scores: Floats, tree: NDArray[np.int64], threshold: float, one_per_tree: bool) -> Mask:
    chosen = scores > threshold
    if one_per_tree:
        best_first = np.argsort(-scores, kind="stable")
        best = best_first[np.unique(tree[best_first], return_index=True)[1]]
        chosen &= np.isin(np.arange(len(scores)), best)
    return chosen


def mixed(mix: Mix, gram: Callable[[int], Floats]) -> Any:
    return reduce(
        np.add, [gram(index) if factor == 1 else factor * gram(index) for index, factor in mix.items()]
    )


def vote(voters: list[Voter], gram: Callable[[int], Floats]) -> Any:
    """The voters' score for each row of the Gram matrices."""
    return sum(voter.weight * voter.learner.decision_function(mixed(voter.mix, gram)) for voter in voters)


def mixes_of(grams: list[Floats], with_place: bool) -> list[Mix]:
    """Each kernel alone. If the last matrix is of places, then also each kernel together with that."""
    if not with_place:
        return [{index: 1.0} for index in range(len(grams))]
    # At a small decay all values are close to 1, so the places are scaled to vary as little.
    *spreads, of_place = (max(float(gram.diagonal().mean() - gram.mean()), 1e-6) for gram in grams)
    together = [{k: 1.0, len(spreads): PLACE_SHARE * spread / of_place} for k, spread in enumerate(spreads)]
    return together + [{index: 1.0} for index in range(len(spreads))]


def choose(
    learner: Any,
    grams: list[Floats],
    mixes: list[Mix],
    examples: Examples,
    one_per_tree: bool,
    threshold: float | None,
    threads: int,
) -> Verdict:
    """A learner for each mix that helps, weighted by how it scores the trees that it has not seen."""
    if examples.wanted.all():
        return Verdict([Voter(mixes[0], 1.0, MarkAll())], 0.0)

    def voter(mix: Mix, weight: float = 1.0) -> Voter:
        return Voter(mix, weight, clone(learner).fit(mixed(mix, grams.__getitem__), examples.wanted))

    if len(mixes) == 1 and threshold is not None:
        return Verdict([voter(mixes[0])], threshold)
    if not (splits := _splits(examples)):
        # Too few trees to hold any out. Scores on new trees will be far below those in training.
        voters = [voter(mixes[0])]
        if threshold is None:
            unmarked = vote(voters, lambda index: grams[index][~examples.wanted])
            threshold = float(np.median(unmarked) if one_per_tree else unmarked.max() / 2)
        return Verdict(voters, threshold)

    held_out = np.zeros((len(examples.tree), len(mixes)))

    def cross_validate(k: int) -> None:
        gram = mixed(mixes[k], grams.__getitem__)
        for test in splits:
            columns = gram.compress(~test, axis=1)
            with config_context(assume_finite=True):  # `gram` has seen to that
                fitted = clone(learner).fit(columns[~test], examples.wanted[~test])
                held_out[test, k] = fitted.decision_function(columns[test])

    threads = min(threads, max(SCRATCH_BYTES // (3 * grams[0].nbytes), 1))  # each holds three copies
    Job().run(cross_validate, range(len(mixes)), threads if len(held_out) > FEW_EXAMPLES else 0)
    tested = np.any(splits, axis=0)
    scores, (tree, wanted) = held_out[tested], examples.only(tested)
    weights = _weights(scores, wanted)
    if threshold is None:
        threshold = _threshold(scores @ weights, tree, wanted, one_per_tree)
    heaviest_first = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    return Verdict([voter(mixes[k], float(weights[k])) for k in heaviest_first], threshold)


def _splits(examples: Examples) -> list[Mask]:
    """The examples that each fold holds out; none if marked and unmarked ones can't both be held out."""
    # Trees with marks are dealt out first, so that each fold gets its share of them.
    with_marks = np.unique(examples.tree[examples.wanted])
    fold_of = np.zeros(examples.tree.max() + 1, int)
    dealt = np.concatenate([with_marks, np.setdiff1d(examples.tree, with_marks)])
    fold_of[dealt] = np.arange(len(dealt)) % FOLDS
    folds = np.arange(FOLDS)[:, None] == fold_of[examples.tree]
    splits = [test for test in folds if test.any() and len(set(examples.wanted[~test])) == 2]
    return splits if len({wanted for test in splits for wanted in examples.wanted[test]}) == 2 else []


def _weights(scores: Floats, wanted: Mask) -> Floats:
    """Stacking: the least-squares fit of the marks by the columns of scores, with no negative weight."""
    fit: Floats = lsq_linear(scores - scores.mean(axis=0), wanted - wanted.mean(), (0, np.inf), "bvls").x
    fit[fit < 0.01 * fit.sum()] = 0  # too light to be worth a kernel's time in every prediction
    fit[0] += not fit.any()  # nothing predicts the marks
    fit /= fit.sum()
    return fit


def _threshold(scores: Floats, tree: NDArray[np.int64], wanted: Mask, one_per_tree: bool) -> float:
    """The middle of the gap in the held-out scores at which F1 is highest."""
    contenders = marked(scores, tree, -np.inf, one_per_tree)
    order = np.flatnonzero(contenders)[np.argsort(-scores[contenders])]
    ranked = scores[order]
    quality = f1(wanted[order].cumsum(), np.arange(1, len(order) + 1) + wanted.sum())
    last = np.where(np.diff(ranked, append=-np.inf) < 0, quality, -1).argmax()  # equal scores stay together
    below = scores[scores < ranked[last]].max(initial=ranked[-1] - 1)
    if one_per_tree and set(tree[wanted]) == set(tree):
        # Every tree had a mark, so the best candidate only has to stand out from the usual unmarked node.
        below = min(below, np.median(scores[~wanted]))
    return float((ranked[last] + below) / 2)

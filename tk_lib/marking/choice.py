"""Choose a marker's kernel and threshold, by cross-validation over its training trees.

Marks are rare, so a classifier's own threshold of 0 tends to mark nothing on a page that it has not seen.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from ..engine.jit import Floats

Mask = NDArray[np.bool_]
FOLDS = 5


class Examples(NamedTuple):
    """Per candidate: the index of its tree, and whether it is marked."""

    tree: NDArray[np.int64]
    wanted: Mask


class Verdict(NamedTuple):
    choice: int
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


def choose(
    learner: Any,
    grams: list[Floats],
    examples: Examples,
    used: Mask,
    one_per_tree: bool,
    threshold: float | None,
) -> tuple[Verdict, Any]:
    """The best of `grams` for the `used` examples, and the learner fitted to it."""
    if examples.wanted[used].all():
        return Verdict(0, 0.0), MarkAll()

    def fit(gram: Floats, train: Mask) -> Any:
        return clone(learner).fit(gram[train][:, train], examples.wanted[train])

    if len(grams) == 1 and threshold is not None:
        return Verdict(0, threshold), fit(grams[0], used)
    # Trees with marks are dealt out first, so that each fold gets its share of them.
    with_marks = np.unique(examples.tree[used & examples.wanted])
    fold_of = np.zeros(examples.tree.max() + 1, int)
    dealt = np.concatenate([with_marks, np.setdiff1d(examples.tree[used], with_marks)])
    fold_of[dealt] = np.arange(len(dealt)) % FOLDS
    splits = [(used & ~held, used & held) for held in np.arange(FOLDS)[:, None] == fold_of[examples.tree]]
    splits = [(train, test) for train, test in splits if test.any() and len(set(examples.wanted[train])) == 2]
    if len({wanted for _, test in splits for wanted in examples.wanted[test]}) < 2:
        # Too few trees to hold any out. Scores on new trees will be far below those in training.
        fitted = fit(grams[0], used)
        if threshold is None:
            unmarked = fitted.decision_function(grams[0][used & ~examples.wanted][:, used])
            threshold = float(np.median(unmarked) if one_per_tree else unmarked.max() / 2)
        return Verdict(0, threshold), fitted
    tree, wanted = (np.concatenate([field[test] for _, test in splits]) for field in examples)

    trials = []
    for choice, gram in enumerate(grams):
        scores = np.concatenate(
            [fit(gram, train).decision_function(gram[test][:, train]) for train, test in splits]
        )
        cut = _threshold(scores, tree, wanted, one_per_tree) if threshold is None else threshold
        found = marked(scores, tree, cut, one_per_tree)
        margin = scores[wanted].min() - scores[~wanted].max()
        trials.append((f1((found & wanted).sum(), found.sum() + wanted.sum()), margin, Verdict(choice, cut)))
    verdict = max(trials, key=lambda trial: trial[:2])[2]
    return verdict, fit(grams[verdict.choice], used)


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

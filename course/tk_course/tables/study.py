"""Cross-validation with whole groups in a fold, settings chosen in inner folds, and bootstrap intervals."""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tk_lib.common.progress import Progress
from tk_lib.learners.folds import deal_folds

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Classifier = Callable[[Indices, Indices], Indices]  # training items, test items -> the test items' classes


@dataclass(frozen=True)
class Result:
    """Each item's class, as predicted while its fold was held out, and the setting that each fold chose."""

    predicted: Indices
    chosen: list[str]


class Study:
    """Labelled items in folds. Scores are per cent: of the class `positive`, or else means over classes."""

    def __init__(
        self, labels: Sequence[str], groups: Sequence[Hashable], positive: str | None = None, folds: int = 5
    ) -> None:
        self.classes = sorted(set(labels))
        if len(labels) != len(groups) or positive not in (None, *self.classes):
            raise ValueError(f"give one group for each label, and a positive class among {self.classes}")
        numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
        self.y = np.array([self.classes.index(label) for label in labels])
        self.groups = np.array([numbers[group] for group in groups])
        self.positive, self.n_folds = positive, folds
        self.folds = deal_folds(self.y, self.groups, folds)
        if len(set(self.folds)) < max(folds, 3):
            raise ValueError(
                f"inner folds need at least 3 folds and a group in each; there are {len(numbers)}"
            )

    def dealt_again(self, seed: int) -> Self:
        """The same study, with the groups dealt into other folds."""
        other = copy(self)
        other.folds = deal_folds(self.y, self.groups, self.n_folds, seed)
        return other

    def tune(self, classifiers: Mapping[str, Classifier]) -> Result:
        """Predict each fold with the classifier that does best, by cross-validation, on the other folds."""
        names, everything = list(classifiers), np.arange(len(self.y))
        # inner[c, f]: classifier c's predictions for the items outside fold f, never having seen f.
        inner = np.zeros((len(names), self.n_folds, len(self.y)), dtype=np.intp)
        # Leaving out folds a and b serves twice: b is an inner fold of a, and a of b.
        pairs = list(combinations(range(self.n_folds), 2)) if len(names) > 1 else []
        with Progress("Choosing settings", len(pairs) * len(names)) as progress:
            for (a, b), (index, name) in product(pairs, enumerate(names)):
                out = np.isin(self.folds, (a, b))
                with progress.step():
                    guesses = classifiers[name](everything[~out], everything[out])
                inner[index, np.where(self.folds[out] == a, b, a), everything[out]] = guesses
        predicted, chosen = np.zeros_like(self.y), []
        for fold in range(self.n_folds):
            train = self.folds != fold
            best = names[np.argmax([self.scores(guesses, train)[2].round(9) for guesses in inner[:, fold]])]
            predicted[~train] = classifiers[best](everything[train], everything[~train])
            chosen.append(best)
        return Result(predicted, chosen)

    def scores(self, predicted: Indices, weights: NDArray[Any] | None = None) -> Floats:
        """Precision, recall and F, with each item counted `weights` times."""
        size = len(self.classes)
        confusion = np.bincount(self.y * size + predicted, weights, size * size).reshape(size, size)
        right, claimed, present = confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)
        by_class = 100 * right / np.maximum([claimed, present, (claimed + present) / 2], 0.5)
        wanted = present > 0 if self.positive is None else [self.classes.index(self.positive)]
        return np.asarray(by_class[:, wanted].mean(axis=1))

    def by_fold(self, result: Result) -> Floats:
        """Precision, recall and F: three rows, with a column for each fold."""
        return np.transpose([self.scores(result.predicted, self.folds == f) for f in range(self.n_folds)])

    def f(self, result: Result) -> float:
        """F over all the held-out predictions together."""
        return float(self.scores(result.predicted)[2])

    def interval(self, result: Result, minus: Result | None = None, draws: int = 1000) -> tuple[float, float]:
        """A 95% interval for F, or for its lead over `minus`, from drawing whole groups with replacement."""
        count, draw = int(self.groups.max()) + 1, random.Random(0)
        values = []
        for _ in range(draws):
            weights = np.bincount(draw.choices(range(count), k=count), minlength=count)[self.groups]
            rival = self.scores(minus.predicted, weights)[2] if minus else 0
            values.append(self.scores(result.predicted, weights)[2] - rival)
        low, high = np.percentile(values, [2.5, 97.5])
        return float(low), float(high)

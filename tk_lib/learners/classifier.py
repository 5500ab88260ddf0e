"""A classifier for trees and forests that chooses its own kernel, decay and C."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.metrics import f1_score
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted

from .. import kernels
from ..common.arguments import TreeEstimator, encode_classes, encode_groups, winners
from ..common.arrays import Floats, Integers
from ..common.jobs import thread_count
from ..common.progress import Progress
from ..kernels import ForestKernel, Kernel
from ..kernels.items import Item, as_forests
from ..tree import Forest
from . import svm
from .svm import Setting

if TYPE_CHECKING:
    from ..explaining import Explanation, LinearForm

# Each kernel and the decay that its search starts from: the more fragments it counts, the lower.
KERNELS: dict[str, tuple[type[kernels.TreeKernel], float]] = {
    "partial": (kernels.PartialTreeKernel, 0.4),
    "subset": (kernels.SubsetTreeKernel, 0.2),
    "ordered": (kernels.OrderedTreeKernel, 0.2),
    "elastic": (kernels.ElasticTreeKernel, 0.1),
    "subtree": (kernels.SubtreeKernel, 0.4),
    "labels": (kernels.BagOfLabelsKernel, 1.0),
}
SEARCHED = ("partial", "subset", "ordered", "elastic")
DECAYS = (0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0)
COSTS = (10.0, 1.0, 100.0)  # of equal scores, the first wins


class Trial(NamedTuple):
    """One setting and its scores in the inner cross-validation."""

    kernel: Any  # a name, or the kernel that was given
    decay: float | None
    C: float
    class_weight: str | None
    macro_f1: float
    accuracy: float


class TreeClassifier(ClassifierMixin, TreeEstimator):
    """An SVM on a tree kernel, one class against the rest. Whatever is left at None is chosen in `fit`.

    kernel        "subset", "subtree", "partial", "ordered", "elastic" or "labels"; or any kernel object,
                  which keeps its own decay unless `decay` is given
    class_weight  None or "balanced". "auto" tries both where one class dominates; with no search it
                  then takes "balanced"
    cv            the number of inner folds; by default 5, or 3 from 2,000 items
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        decay: float | None = None,
        C: float | None = None,
        class_weight: str | None = "auto",
        cv: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel, self.decay, self.C, self.class_weight = kernel, decay, C, class_weight
        self.cv, self.random_state, self.n_jobs = cv, random_state, n_jobs

    def fit(self, X: Iterable[Item], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Items of one group, such as the sentences of a document, stay in one inner fold."""
        forests, (classes, codes) = as_forests(X), encode_classes(y)
        check_consistent_length(forests, codes)
        group = encode_groups(groups, len(codes))
        starts, settings = self._starts(), self._settings(np.bincount(codes))
        trials: list[Trial] = []
        if len(starts) > 1 or self.C is None or self._decay_is_free():
            trials, gram = self._search(forests, codes, group, starts, settings)
            choice = _best(trials)[:4]
        else:
            choice = (*starts[0], *settings[-1])
            gram = self._kernel(*starts[0], forests).gram(forests)
        kernel = self._kernel(choice[0], choice[1], forests)
        coef, bias = svm.train(gram, codes, len(classes), Setting(*choice[2:]), thread_count(self.n_jobs))

        self.classes_, self.trials_ = classes, trials
        self.best_params_ = dict(zip(Trial._fields, choice, strict=False))
        self.support_ = np.flatnonzero(coef.any(axis=0))
        self.dual_coef_, self.intercept_ = coef[:, self.support_], bias
        self.kernel_ = kernel.fit([forests[item] for item in self.support_])
        return self

    def decision_function(self, X: Iterable[Item]) -> Floats:
        """One score a class; of two classes a single score, which is positive for the second."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Iterable[Item]) -> NDArray[Any]:
        chosen = winners(self._scores(X))
        return np.asarray(self.classes_[chosen])

    def report(self) -> str:
        """What was chosen, and each kernel and decay that was tried, at its best C."""
        check_is_fitted(self)
        chosen = ", ".join(f"{name}={value!r}" for name, value in self.best_params_.items())
        lines = [f"Chosen: {chosen}"]
        if self.trials_:
            lines += ["Inner cross-validation; the best of several scores flatters the winner:"]
            lines += [f"{'kernel':10}{'decay':>6}{'C':>6}  {'weights':10}{'macro-F1':>8}{'accuracy':>10}"]
        rows: dict[tuple[str, float | None], Trial] = {}
        for trial in sorted(self.trials_, key=lambda trial: -trial.macro_f1):
            rows.setdefault((trial.kernel if isinstance(trial.kernel, str) else "given", trial.decay), trial)
        for (name, decay), t in rows.items():
            weights, scores = t.class_weight or "equal", f"{t.macro_f1:8.1%}{t.accuracy:10.1%}"
            lines.append(f"{name:10}{decay or '':>6}{t.C:6g}  {weights:10}{scores}")
        return "\n".join(lines)

    def explain(self, tree: Item, k: int = 10, **options: Any) -> Explanation:
        """The nodes, and the `k` fragments, that pushed one prediction. See `tk_lib.explain`."""
        from ..explaining import explain

        return explain(self, tree, k, **options)

    def linear_form(self) -> LinearForm:
        from ..explaining import LinearForm

        check_is_fitted(self)
        corpus = self.kernel_.corpus_
        return LinearForm(
            corpus.kernel, corpus.items, self.dual_coef_, self.intercept_, self.classes_.tolist()
        )

    def _scores(self, X: Iterable[Item]) -> Floats:
        check_is_fitted(self)
        return svm.decide(self.kernel_.transform(X), self.dual_coef_, self.intercept_)

    def _search(
        self,
        forests: Sequence[Forest],
        y: Integers,
        group: Integers,
        starts: list[tuple[Any, float | None]],
        settings: list[Setting],
    ) -> tuple[list[Trial], Floats]:
        """Try each kernel, then move the best one's decay for as long as that helps. Keep its matrix."""
        if self.cv is not None and (not isinstance(self.cv, Integral) or self.cv < 2):
            raise ValueError(f"cv must be a number of folds, 2 or more, not {self.cv!r}")
        n_folds = self.cv or (5 if len(y) < 2000 else 3)
        folds = svm.deal_folds(y, group, n_folds, check_random_state(self.random_state))
        trials: list[Trial] = []
        waiting = list(starts)
        with Progress("Searching", len(starts) + 3 * self._decay_is_free()) as bar:
            while waiting:
                candidate = waiting.pop(0)
                gram = self._kernel(*candidate, forests).gram(forests)
                guesses = svm.held_out_predictions(gram, y, folds, settings, thread_count(self.n_jobs))
                for setting, guess in zip(settings, guesses, strict=True):
                    scores = float(f1_score(y, guess, average="macro")), float(np.mean(y == guess))
                    trials.append(Trial(*candidate, *setting, *scores))
                best = _best(trials)
                if best[:2] == candidate:
                    best_gram = gram
                del gram
                if not waiting and self._decay_is_free():
                    step = DECAYS.index(best.decay)
                    nearby = [(best.kernel, decay) for decay in DECAYS[max(step - 1, 0) : step + 2]]
                    waiting = [other for other in nearby if all(other != trial[:2] for trial in trials)]
                bar.advance()
        return trials, best_gram

    def _decay_is_free(self) -> bool:
        return self.decay is None and not isinstance(self.kernel, Kernel) and self.kernel != "labels"

    def _starts(self) -> list[tuple[Any, float | None]]:
        if isinstance(self.kernel, Kernel):
            return [(self.kernel, self.decay)]
        if self.kernel not in (None, *KERNELS):
            raise ValueError(f"kernel must be a kernel or one of {', '.join(KERNELS)}, not {self.kernel!r}")
        names = [self.kernel] if self.kernel else SEARCHED
        return [(name, KERNELS[name][1] if self.decay is None else self.decay) for name in names]

    def _settings(self, counts: Integers) -> list[Setting]:
        if self.C is not None and not (isinstance(self.C, Real) and 0 < float(self.C) < inf):
            raise ValueError(f"C must be a positive number, not {self.C!r}")
        if self.class_weight not in ("auto", "balanced", None):
            raise ValueError(f'class_weight must be "auto", "balanced" or None, not {self.class_weight!r}')
        weights = [self.class_weight]
        if self.class_weight == "auto":
            dominates = counts.max() > counts.sum() / 2 and counts.max() > 2 * counts.min()
            weights = [None, "balanced"] if dominates else [None]
        return [Setting(C, weight) for weight in weights for C in (COSTS if self.C is None else [self.C])]

    def _kernel(self, choice: Kernel | str, decay: float | None, forests: Sequence[Forest]) -> Kernel:
        if isinstance(choice, str):
            kernel: Kernel = KERNELS[choice][0](n_jobs=self.n_jobs).set_params(decay=decay)
            # In a forest each tree is normalised first, so that one long sentence can't drown the rest.
            return ForestKernel(kernel) if any(len(forest) > 1 for forest in forests) else kernel
        kernel = clone(choice)
        known, changes = kernel.get_params(deep=False), {"decay": decay, "n_jobs": self.n_jobs}
        if decay is not None and "decay" not in known:
            raise ValueError(f"a {type(kernel).__name__} has no decay of its own: set it on its parts")
        kernel.set_params(**{k: value for k, value in changes.items() if k in known and value is not None})
        return kernel


def _best(trials: list[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.macro_f1)

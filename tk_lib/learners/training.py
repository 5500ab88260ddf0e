"""One call of `TreeClassifier.fit`: which samples it validates on, and how it trains within its memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import isqrt, log10
from typing import Any

import numpy as np
from sklearn.base import clone

from .. import kernels
from ..common.arrays import Floats
from ..common.jobs import thread_count
from ..common.progress import Progress
from ..kernels import ForestKernel, Kernel
from ..kernels.base import warn_if_empty
from ..kernels.corpus import n_jobs_of
from . import calibration, search, svm, tiles
from .examples import Examples
from .folds import deal_folds, draw_sample
from .search import Candidate, Outcome, Setting, Trial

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
COSTS = (10.0, 1.0, 100.0)  # of equal scores, the first wins
# On a few hundred items, the best of twenty trials is mostly the luckiest, and does worse than this setting.
FAVOURITE, FEW_TO_CHOOSE = ("partial", 0.4, 100.0, None), 1_000
ONE_ROUND = 3_000  # more examples than this are searched in two rounds
FIRST_ROUND, LAST_ROUND = 2_000, 8_000  # the examples on which all candidates, and two finalists, are tried


class Training:
    """The steps of fitting `model`, a `TreeClassifier` whose arguments have been checked."""

    def __init__(self, model: Any, examples: Examples, client: Any) -> None:
        self.model, self.examples, self.client = model, examples, client
        is_named = not isinstance(model.kernel, Kernel)
        self.has_forests = is_named and any(isinstance(x, tuple) and len(x) > 1 for x in examples.items)
        self.tunes_decay = is_named and model.decay is None and model.kernel != "labels"
        # With nothing to choose, there is still one trial, for the calibration.
        self.is_search = None in (model.kernel, model.C) or self.tunes_decay or model.tune_weights
        self.starts, self.settings = self._starts(), self._settings()
        self.threads = thread_count(n_jobs_of(self.kernel(self.starts[0])))

    def run(self) -> tuple[list[Trial], Trial, svm.Machines, tuple[float, Floats]]:
        """The trials, the one that was chosen, its machines, and their calibration."""
        count, tunes_weights = len(self.examples), self.model.tune_weights
        starts, settings = self.starts, self.settings
        neighbours = (
            search.other_decays if self.tunes_decay else search.other_weights if tunes_weights else None
        )
        # A search keeps the best matrix beside the one that it tries, and those of a sum's parts.
        last = min(count, LAST_ROUND, self._room(len(self.model.kernel.kernels) + 3 if tunes_weights else 2))
        # Kernel values cost more than training does, so only the finalists get a large matrix.
        first = FIRST_ROUND if (len(starts) > 1 or self.tunes_decay) and last > ONE_ROUND else 0
        # For the progress bar, work is counted in kernel values.
        candidates = len(starts) + (len(neighbours(starts[0])) if neighbours else 0)
        rounds = [candidates * first**2, (2 if first else candidates) * last**2]
        final = count**2 * (0.2 if last == count else max(1.5 * tiles.passes(count, self._room(1)) - 2, 1))

        with Progress("Fitting TreeClassifier", sum(rounds) + final) as progress:
            early: list[Trial] = []
            if first:
                with progress.step(rounds[0]):
                    early = self._search(self._sample(first), starts, neighbours, settings).trials
                (starts, settings), neighbours = self._finalists(early), None
            with progress.step(rounds[1]):
                sample = self._sample(last)
                trials, best, held_out, gram = self._search(sample, starts, neighbours, settings)
            kernel = self.kernel(Candidate(*best[:2]))
            if not self.tunes_decay:
                warn_if_empty(kernel, gram)
            # A sum that was added up here differs from the kernel's own in the last digit.
            whole = gram if last == count and not tunes_weights else None
            del gram
            with progress.step(final):
                machines = self._train(kernel, Setting(*best[2:4]), whole)
        tilt = sample.class_weights(best.class_weight)
        return early + trials, best, machines, calibration.calibrate(held_out, sample.y, sample.weights, tilt)

    def kernel(self, candidate: Candidate) -> Kernel:
        """A new, unfitted kernel."""
        choice, decay = candidate
        if isinstance(choice, str):
            kernel: Kernel = KERNELS[choice][0](n_jobs=self.model.n_jobs).set_params(decay=decay)
            # In a forest each tree is normalised first, so that one long sentence can't drown the rest.
            return ForestKernel(kernel) if self.has_forests else kernel
        kernel = clone(choice)
        known, changes = kernel.get_params(deep=False), {"decay": decay, "n_jobs": self.model.n_jobs}
        if decay is not None and "decay" not in known:
            raise ValueError(f"a {type(kernel).__name__} has no decay of its own: set it on its parts")
        kernel.set_params(**{k: value for k, value in changes.items() if k in known and value is not None})
        return kernel

    def _search(
        self,
        sample: Examples,
        starts: list[Candidate],
        neighbours: search.Neighbours,
        settings: list[Setting],
    ) -> Outcome:
        # If all are copies of one item, there is no other way than to split them.
        groups = sample.groups if len(np.unique(sample.groups)) > 1 else None
        n_folds = self.model.cv or (5 if len(sample) < 2000 else 3 if self.is_search else 2)
        folds = deal_folds(sample.y, groups, n_folds, self.model.random_state)

        def computed(candidate: Candidate) -> svm.Gram:
            return tiles.gram(self.kernel(candidate), sample.items, self.client)

        gram_of: Callable[[Candidate], svm.Gram] = computed
        if self.model.tune_weights:
            with Progress("Kernel values", np.inf):  # the search has not begun
                parts = [computed(Candidate(part, None)) for part in self.kernel(starts[0]).parts()]
            gram_of = partial(search.summed, parts)
        favourite = FAVOURITE if len(self.examples) <= FEW_TO_CHOOSE else None
        return search.search(sample, folds, starts, neighbours, settings, gram_of, favourite, self.threads)

    def _finalists(self, trials: list[Trial]) -> tuple[list[Candidate], list[Setting]]:
        """The winner meets the best other start, because a small sample favours too low a decay."""
        winner, *others = dict.fromkeys(Candidate(*trial[:2]) for trial in search.ranked(trials))
        rival = next((other for other in others if other in self.starts), others[0])
        best_costs = list(dict.fromkeys(trial.C for trial in search.ranked(trials)))[:2]
        return [winner, rival], [setting for setting in self.settings if setting.C in best_costs]

    def _train(self, kernel: Kernel, setting: Setting, gram: svm.Gram | None) -> svm.Machines:
        examples, costs, room = self.examples, search.costs_of(self.examples, setting), self._room(1)
        if len(examples) > room:
            return tiles.train_in_parts(kernel, examples, costs, room, self.model.random_state, self.client)
        with Progress("Training", 2 if gram is None else 1) as progress:
            if gram is None:
                with progress.step():
                    gram = tiles.gram(kernel, examples.items, self.client)
            start = svm.untrained(len(examples), len(examples.classes))
            tolerance = 1e-3 if len(examples) <= FIRST_ROUND else 1e-2
            threads = self.threads if len(examples) > search.FEW else 0
            return svm.train(gram, examples.y, costs, start=start, tolerance=tolerance, threads=threads)

    def _sample(self, size: int) -> Examples:
        return self.examples.only(draw_sample(self.examples.y, size, self.model.random_state))

    def _room(self, matrices: int) -> int:
        """For how many examples so many float32 matrices fit into the memory."""
        return isqrt(int(min(self.model.max_memory / 4 / matrices, 1e14)))

    def _starts(self) -> list[Candidate]:
        kernel, decay = self.model.kernel, self.model.decay
        if isinstance(kernel, Kernel):
            return [Candidate(kernel, decay)]
        names = [kernel] if kernel else SEARCHED
        starts = [Candidate(name, KERNELS[name][1] if decay is None else decay) for name in names]
        if kernel and self.tunes_decay:
            # On large trees the usual decay and its neighbours may all see nothing, and so give no direction.
            suggested = KERNELS[kernel][0](n_jobs=self.model.n_jobs).suggest_decay(self.examples.items)
            if suggested <= KERNELS[kernel][1] / 4:
                starts.insert(0, Candidate(kernel, min(search.DECAYS, key=lambda d: abs(d - suggested))))
        return starts

    def _settings(self) -> list[Setting]:
        given, weights = self.examples.sample_weight, [self.model.class_weight]
        unit = 10.0 ** round(log10(given.mean()))  # weights that sum to 1 need a larger C
        costs = [C / unit for C in COSTS] if self.model.C is None else [self.model.C]
        if self.model.class_weight == "auto":
            totals = self.examples.class_totals()
            dominates = totals.max() > max(totals.sum() / 2, 2 * totals[totals > 0].min())
            weights = [None, "balanced"] if dominates and given.min() == given.max() else [None]
        settings = [Setting(C, weight) for weight in weights for C in costs]
        return settings if self.is_search else settings[-1:]

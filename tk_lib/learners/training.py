"""One call of `TreeClassifier.fit`: which samples it validates on, and how it trains within its memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import isqrt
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
from ..tree import Tree
from . import calibration, search, svm, tiles
from .examples import Examples
from .folds import deal_folds, draw_sample
from .search import Candidate, Setting, Trial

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
FIRST_ROUND, LAST_ROUND = 2_000, 8_000  # the examples on which all candidates, and the finalists, are tried
FINALISTS = 2


class Training:
    """The steps of fitting `model`, a `TreeClassifier` whose arguments have been checked."""

    def __init__(self, model: Any, examples: Examples, client: Any) -> None:
        self.model, self.examples, self.client = model, examples, client
        self.has_forests = any(not isinstance(x, Tree) and len(x) > 1 for x in self._named_kernels_items())
        self.starts, self.settings = self._starts(), self._settings()
        self.threads = thread_count(n_jobs_of(self.kernel(self.starts[0])))
        self.part_size = self._fitting(matrices=1)
        self._latest: tuple[Candidate, int, svm.Gram] | None = None

    def run(self) -> tuple[list[Trial], svm.Machines, tuple[float, Floats]]:
        """The trials, the machines of the best of them, and their calibration."""
        count, tunes_decay = len(self.examples), self._decay_is_free()
        matrices = len(self.model.kernel.kernels) + 2 if self.model.tune_weights else 1
        last = min(count, LAST_ROUND, self._fitting(matrices))
        # Kernel values cost more than training does, so only the finalists get a large matrix.
        first = FIRST_ROUND if (len(self.starts) > 1 or tunes_decay) and last > 1.5 * FIRST_ROUND else 0
        candidates = len(self.starts) + 2 * tunes_decay + 10 * self.model.tune_weights
        rounds = [candidates * first**2, (FINALISTS if first else candidates) * last**2]
        final = count**2 * (1 if count <= self.part_size else 1.5 * tiles.passes(count, self.part_size))

        with Progress("Fitting TreeClassifier", sum(rounds) + final) as progress:
            trials: list[Trial] = []
            starts, neighbours = self.starts, search.other_decays if tunes_decay else None
            if first:
                with progress.step(rounds[0]):
                    trials, _ = self._search(self._sample(first), starts, neighbours)
                in_order = list(dict.fromkeys(Candidate(*trial[:2]) for trial in search.ranked(trials)))
                # The favourite goes last, so that its matrix is still there for training.
                starts, neighbours = in_order[:FINALISTS][::-1], None
            with progress.step(rounds[1]):
                sample = self._sample(last)
                more, held_out = self._search(sample, starts, neighbours)
            best = search.ranked(more)[0]
            with progress.step(final):
                machines = self._train(Candidate(*best[:2]), Setting(*best[2:4]))
        tilt = sample.class_weights(best.class_weight)
        return trials + more, machines, calibration.calibrate(held_out, sample.y, sample.weights, tilt)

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
        neighbours: Callable[[Candidate], list[Candidate]] | None,
    ) -> tuple[list[Trial], Floats]:
        # If all are copies of one item, there is no fairer way than to split them.
        groups = sample.groups if len(np.unique(sample.groups)) > 1 else None
        n_folds = self.model.cv or (5 if len(sample) < 2000 else 3)
        folds = deal_folds(sample.y, groups, n_folds, self.model.random_state)
        gram_of: Callable[[Candidate], svm.Gram] = partial(self._gram, sample)
        if self.model.tune_weights:
            parts = [self._gram(sample, Candidate(part, None)) for part in self.kernel(starts[0]).parts()]
            gram_of, neighbours = partial(search.summed, parts), search.other_weights
        return search.search(sample, folds, starts, neighbours, self.settings, gram_of, self.threads)

    def _train(self, candidate: Candidate, setting: Setting) -> svm.Machines:
        examples, costs = self.examples, search.costs_of(self.examples, setting)
        if len(examples) > self.part_size:
            self._latest, seed = None, self.model.random_state
            return tiles.train_in_parts(
                self.kernel(candidate), examples, costs, self.part_size, seed, self.client
            )
        with Progress("Training", 2) as progress:
            with progress.step():
                gram = self._gram(examples, candidate)
            warn_if_empty(self.kernel(candidate), gram)
            start, is_small = svm.untrained(len(examples), len(examples.classes)), len(examples) <= search.FEW
            tolerance = 1e-3 if len(examples) <= FIRST_ROUND else 1e-2
            threads = 0 if is_small else self.threads
            return svm.train(gram, examples.y, costs, start=start, tolerance=tolerance, threads=threads)

    def _gram(self, sample: Examples, candidate: Candidate) -> svm.Gram:
        """Only the latest matrix is kept, and it is dropped before the next one is computed."""
        if self._latest is None or self._latest[:2] != (candidate, len(sample)):
            self._latest = None
            self._latest = (
                candidate,
                len(sample),
                tiles.gram(self.kernel(candidate), sample.items, self.client),
            )
        return self._latest[2]

    def _sample(self, size: int) -> Examples:
        return self.examples.only(draw_sample(self.examples.y, size, self.model.random_state))

    def _fitting(self, matrices: int) -> int:
        """For how many examples so many float32 matrices fit into the memory."""
        return isqrt(int(min(self.model.max_memory / 4 / matrices, 1e14)))

    def _named_kernels_items(self) -> Any:
        return () if isinstance(self.model.kernel, Kernel) else self.examples.items

    def _decay_is_free(self) -> bool:
        kernel = self.model.kernel
        return self.model.decay is None and not isinstance(kernel, Kernel) and kernel != "labels"

    def _starts(self) -> list[Candidate]:
        kernel, decay = self.model.kernel, self.model.decay
        if isinstance(kernel, Kernel):
            return [Candidate(kernel, decay)]
        names = [kernel] if kernel else SEARCHED
        return [Candidate(name, KERNELS[name][1] if decay is None else decay) for name in names]

    def _settings(self) -> list[Setting]:
        costs, weights = COSTS if self.model.C is None else [self.model.C], [self.model.class_weight]
        if self.model.class_weight == "auto":
            totals = self.examples.class_totals()
            dominates = totals.max() > max(totals.sum() / 2, 2 * totals[totals > 0].min())
            weights = [None, "balanced"] if dominates and not self.examples.is_weighted else [None]
        settings = [Setting(C, weight) for weight in weights for C in costs]
        return settings if self.is_search() else settings[-1:]

    def is_search(self) -> bool:
        """Whether there is anything to choose. If not, the one trial only serves the calibration."""
        model = self.model
        return None in (model.kernel, model.C) or self._decay_is_free() or bool(model.tune_weights)

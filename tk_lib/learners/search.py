"""Choose a kernel, its decay or weights, C and the class weights, by cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from ..common.arguments import winners
from ..common.arrays import Floats, Integers
from ..common.jobs import Job
from ..common.progress import Progress
from ..kernels import SumKernel
from ..kernels.base import WEIGHTS
from . import svm
from .examples import ClassWeight, Examples

DECAYS = (0.001, 0.003, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0)
FACTORS = (4, 0.25, 2, 0.5)  # by which one weight of a sum is changed
CLEAR_LEAD = 2  # standard errors
FEW = 300  # examples; up to here a fit is mostly Python, which threads only slow down


class Candidate(NamedTuple):
    """What it takes to compute one Gram matrix."""

    kernel: Any  # a name, or a kernel
    decay: float | None


Neighbours = Callable[[Candidate], list[Candidate]] | None


class Setting(NamedTuple):
    """What can be tried on one Gram matrix."""

    C: float
    class_weight: ClassWeight


class Trial(NamedTuple):
    """One setting of a `TreeClassifier`, and its scores in the inner cross-validation.

    Attributes
    ----------
    kernel : str or Kernel
        A kernel's name, or a kernel.
    decay, C, class_weight
        As in `TreeClassifier`.
    macro_f1, accuracy : float
        The scores of the held-out predictions, from 0 to 1.
    items : int
        How many distinct items took part. Compare only trials on equally many.

    Examples
    --------
    >>> Trial("subset", 0.4, 10, None, macro_f1=0.8, accuracy=0.9, items=100).accuracy
    0.9
    """

    kernel: Any
    decay: float | None
    C: float
    class_weight: ClassWeight
    macro_f1: float
    accuracy: float
    items: int = 0


class Outcome(NamedTuple):
    """The trials of a search, the one that it chose, and that one's held-out scores and Gram matrix."""

    trials: list[Trial]
    choice: Trial
    scores: Floats
    gram: svm.Gram


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """The best first. A trial on more items outranks all on fewer, and of equals the earlier one wins."""
    return sorted(trials, key=lambda trial: (-trial.items, -round(trial.macro_f1, 9)))


def chosen(trials: Sequence[Trial], favourite: tuple[Any, ...] | None) -> Trial:
    """The best trial, unless its lead over the `favourite` setting could well be luck."""
    best = ranked(trials)[0]
    for trial in trials:
        standard_error = sqrt(trial.macro_f1 * (1 - trial.macro_f1) / trial.items)
        if trial[:4] == favourite and best.macro_f1 <= trial.macro_f1 + CLEAR_LEAD * standard_error:
            return trial
    return best


def search(
    examples: Examples,
    folds: Integers,
    starts: Sequence[Candidate],
    neighbours: Neighbours,
    settings: Sequence[Setting],
    gram_of: Callable[[Candidate], svm.Gram],
    favourite: tuple[Any, ...] | None,
    threads: int,
) -> Outcome:
    """Try each start, and then the best candidate's neighbours for as long as that helps."""
    trials: list[Trial] = []
    waiting, tried = list(starts), []
    expected = len(starts) + (len(neighbours(starts[0])) if neighbours else 0)
    with Progress("Searching", 2 * expected) as progress:
        while waiting:
            tried.append(candidate := waiting.pop(0))
            with progress.step():
                gram = gram_of(candidate)
            with progress.step():
                held_out = held_out_scores(gram, examples, folds, settings, threads)
            for setting, scores in zip(settings, held_out, strict=True):
                trials.append(
                    Trial(*candidate, *setting, *_quality(winners(scores), examples), len(examples))
                )
                if ranked(trials)[0] is trials[-1]:
                    best = candidate
                if chosen(trials, favourite) is trials[-1]:
                    outcome = Outcome(trials, trials[-1], scores, gram)
            del gram
            if neighbours and not waiting:
                waiting = [other for other in neighbours(best) if _key(other) not in map(_key, tried)]
                progress.total = progress.done + 2 * len(waiting)
    return outcome


def held_out_scores(
    gram: svm.Gram, examples: Examples, folds: Integers, settings: Sequence[Setting], threads: int
) -> list[Floats]:
    """For each setting, each example's scores from the machines of the other folds."""
    start = svm.untrained(len(examples), len(examples.classes))
    scores = [start.scores.copy() for _ in settings]
    tolerance = 0.2 if len(examples) > FEW else 1e-3  # the last digits change few predictions

    def hold_out(task: tuple[int, int]) -> None:
        k, fold = task
        costs = costs_of(examples, settings[k]) * (folds != fold)
        machines = svm.train(gram, examples.y, costs, start=start, tolerance=tolerance)
        scores[k][folds == fold] = machines.scores[folds == fold]

    slowest_first = sorted(range(len(settings)), key=lambda k: -settings[k].C)
    Job().run(hold_out, list(product(slowest_first, np.unique(folds))), threads * (len(examples) > FEW))
    return scores


def costs_of(examples: Examples, setting: Setting) -> Floats:
    return setting.C * examples.weights * examples.class_weights(setting.class_weight)[examples.y]


def other_decays(candidate: Candidate) -> list[Candidate]:
    step = DECAYS.index(candidate.decay)
    return [candidate._replace(decay=d) for d in DECAYS[max(step - 1, 0) : step + 2] if d != candidate.decay]


def other_weights(candidate: Candidate) -> list[Candidate]:
    """The sum with one weight changed. Of two weights only the second moves, since C scales them both."""
    kernel, others = candidate.kernel, []
    weights = [weight for _, weight in kernel.terms()]
    for term, factor in product(range(len(weights) < 3, len(weights)), FACTORS):
        changed = [weight * factor if k == term else weight for k, weight in enumerate(weights)]
        if WEIGHTS[0] <= changed[term] <= WEIGHTS[1]:
            others.append(
                Candidate(SumKernel(kernel.kernels, changed, kernel.normalize, kernel.n_jobs), None)
            )
    return others


def summed(parts: Sequence[svm.Gram], candidate: Candidate) -> svm.Gram:
    """A sum's Gram matrix from those of its parts, so that other weights cost no kernel values."""
    kernel, gram = candidate.kernel, np.zeros_like(parts[0])
    for (_, weight), part in zip(kernel.terms(), parts, strict=True):
        gram += weight * part
    if kernel.normalize:
        roots = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
        gram /= roots
        gram /= roots[:, None]
    return svm.as_gram(gram)


def table(trials: Sequence[Trial], choice: tuple[Any, ...]) -> list[str]:
    """The lines of a report: the choice, and each other candidate at its best setting, round by round."""
    rows: dict[int, dict[tuple[str, float | None], Trial]] = {}
    for trial in sorted(ranked(trials), key=lambda trial: (-trial.items, trial[:4] != choice)):
        rows.setdefault(trial.items, {}).setdefault((_name(trial.kernel), trial.decay), trial)
    width = max([10, *(len(_name(trial.kernel)) + 1 for trial in trials)])
    lines = ["Inner cross-validation; the best of several scores flatters the winner:"] if trials else []
    for items, best in rows.items():
        heading = f"{'kernel':{width}}{'decay':>6}{'C':>6}  {'weights':10}{'macro-F1':>8}{'accuracy':>10}"
        lines.append(heading + f"  (on {items} items)" * (len(rows) > 1))
        for (name, decay), t in best.items():
            weights = "given" if isinstance(t.class_weight, Mapping) else t.class_weight or "equal"
            lines.append(
                f"{name:{width}}{decay or '':>6}{t.C:6g}  {weights:10}{t.macro_f1:8.1%}{t.accuracy:10.1%}"
            )
    if (
        trials
        and ranked(trials)[0].macro_f1 > next(t for t in ranked(trials) if t[:4] == choice).macro_f1 + 1e-9
    ):
        lines.append("The first row is the usual choice. It was kept, since no other has a clear lead.")
    return lines


def _name(kernel: Any) -> str:
    if isinstance(kernel, SumKernel):
        return "sum " + ":".join(f"{weight:g}" for _, weight in kernel.terms())
    return kernel if isinstance(kernel, str) else "given"


def _key(candidate: Candidate) -> Any:
    kernel = candidate.kernel
    return [weight for _, weight in kernel.terms()] if isinstance(kernel, SumKernel) else candidate


def _quality(guesses: Integers, examples: Examples) -> tuple[float, float]:
    """Macro-F1 and accuracy."""
    y, weights, size = examples.y, examples.weights, len(examples.classes)
    hits = np.bincount(y, weights * (guesses == y), size)
    claimed_and_present = np.bincount(guesses, weights, size) + examples.class_totals()
    met = claimed_and_present > 0
    return float(np.mean(2 * hits[met] / claimed_and_present[met])), float(hits.sum() / weights.sum())

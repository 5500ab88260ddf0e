"""Which of a model's two-sided decisions to explain, and its coefficients."""

from math import inf, log
from typing import Any, NamedTuple

import numpy as np

from ..engine.voting import poll
from ..kernels.corpus import Corpus
from ..learners.perceptron import History
from ..tree import Forest
from .linear import LinearForm
from .logs import Signed


class Decision(NamedTuple):
    towards: Any
    against: Any  # None for all other classes
    coef: Signed  # one for each support item
    bias: float


def choose_decision(form: LinearForm, item: Forest, prediction: Any, towards: Any, against: Any) -> Decision:
    classes = np.asarray(form.classes).tolist()
    for label in towards, against:
        if label is not None and label not in classes:
            raise ValueError(f"there is no class {label!r}; the classes are {', '.join(map(repr, classes))}")
    if len(classes) > 2 and not form.pairs:
        if against is not None:
            raise ValueError("this model learnt each class against all the rest, so leave `against` out")
        towards = prediction if towards is None else towards
        row, sign = classes.index(towards), 1
    else:
        ranking = [prediction, *(classes[c] for c in _by_wins(form, item))] if form.pairs else classes[::-1]
        towards = next(c for c in ranking if c != against) if towards is None else towards
        against = next(c for c in ranking if c != towards) if against is None else against
        if towards == against:
            raise ValueError("`towards` and `against` must be different classes")
        pairs, pair = form.pairs or [(1, 0)], (classes.index(towards), classes.index(against))
        row, sign = (pairs.index(pair), 1) if pair in pairs else (pairs.index(pair[::-1]), -1)
    coef, bias = Signed.of(form.coef[row]), float(form.bias[row])
    if form.histories:
        coef, bias = _of_vote(form, item, form.histories[row])
    return Decision(towards, against, Signed(coef.logs, sign * coef.signs), sign * bias or 0.0)


def _by_wins(form: LinearForm, item: Forest) -> list[int]:
    """The classes, by how many of their duels they win."""
    values = form.coef @ form.kernel.gram([item], form.support)[0] + form.bias
    winners = [i if value > 0 else j for (i, j), value in zip(form.pairs or (), values, strict=True)]
    return sorted(range(len(form.classes)), key=lambda c: -winners.count(c))


def _of_vote(form: LinearForm, item: Forest, history: History) -> tuple[Signed, float]:
    """A vote is not linear. This is the average of the perceptrons that won it, scaled to their margin."""
    gram = Corpus(form.kernel, [item]).values(Corpus(form.kernel, form.kernel.check(form.support)))
    kernel_values, margin = Signed.of(gram[0]), poll(gram, *history)[0]
    logs, signs = kernel_values.logs[history.mistakes], kernel_values.signs[history.mistakes] * history.signs
    up, down = (np.logaddexp.accumulate(np.where(signs == side, logs, -inf)) for side in (1, -1))
    winning = history.survival * np.where(margin > 0, up > down, up < down)
    uses = winning[::-1].cumsum()[::-1]  # a mistake is part of every later perceptron
    coef = Signed.of(np.bincount(history.mistakes, history.signs * uses, len(kernel_values.logs)))
    score, _ = Signed(coef.logs + kernel_values.logs, coef.signs * kernel_values.signs).total()
    if score == -inf or not margin[0]:  # a tie, or a vote that only rounding decided
        return Signed.of(np.zeros(len(coef.logs))), float(margin[0])
    return Signed(coef.logs + log(abs(margin[0])) - score, coef.signs), 0.0

"""Which of a model's decisions to explain, and its coefficients."""

from typing import Any, NamedTuple

import numpy as np

from ..common import logs
from ..common.logs import Values
from ..kernels.base import corpora
from ..kernels.corpus import Corpus
from ..kernels.items import Item
from ..learners.perceptron import History
from .linear import LinearForm


class Decision(NamedTuple):
    prediction: Any
    towards: Any
    against: Any  # None for all other classes
    coef: Values  # one for each support item
    bias: float


def choose_decision(model: Any, form: LinearForm, item: Item, towards: Any, against: Any) -> Decision:
    prediction, classes = np.asarray(model.predict([item])).tolist()[0], np.asarray(form.classes).tolist()
    choices, noun = (classes, "class") if classes else (list(range(len(form.coef))), "output")
    for label in towards, against:
        if label is not None and label not in choices:
            raise ValueError(f"there is no {noun} {label!r}; choose from {', '.join(map(repr, choices))}")
    if len(classes) == 2 or form.pairs:
        ranking = [prediction, *(classes[c] for c in _by_wins(form, item))] if form.pairs else classes[::-1]
        towards = next(c for c in ranking if c != against) if towards is None else towards
        against = next(c for c in ranking if c != towards) if against is None else against
        if towards == against:
            raise ValueError("`towards` and `against` must be different classes")
        pairs, pair = form.pairs or [(1, 0)], (classes.index(towards), classes.index(against))
        row, sign = (pairs.index(pair), 1) if pair in pairs else (pairs.index(pair[::-1]), -1)
    elif against is not None:
        raise ValueError(f"this model has one decision for each {noun}, so leave `against` out")
    elif classes:
        towards = prediction if towards is None else towards
        row, sign = classes.index(towards), 1
    else:
        row, sign = towards or 0, 1
        prediction = float(np.ravel(prediction)[row])
        towards = None
    coef, bias = form.coef[row], float(form.bias[row])
    if form.histories:
        coef, bias = _of_vote(form, item, form.histories[row], np.ravel(model.decision_function([item]))[row])
    return Decision(prediction, towards, against, logs.as_logs(logs.times(coef, sign)), sign * bias or 0.0)


def _by_wins(form: LinearForm, item: Item) -> list[int]:
    """The classes, by how many of their duels they win."""
    values = form.coef @ form.kernel.gram([item], form.support)[0] + form.bias
    winners = [i if value > 0 else j for (i, j), value in zip(form.pairs or (), values, strict=True)]
    return sorted(range(len(form.classes)), key=lambda c: -winners.count(c))


def _of_vote(form: LinearForm, item: Item, history: History, margin: float) -> tuple[Values, float]:
    """A vote is not linear. This is the average of the perceptrons that won it, scaled to their margin."""
    values = logs.as_logs(Corpus.values(*corpora(form.kernel, [item], form.support))[0, history.mistakes])
    unit = logs.from_logs(-values["log"].max(initial=-1e6))  # the kernel's values may be past float64
    scores = np.cumsum(history.signs * logs.to_float(logs.times(values, unit)))
    winning = history.survival * (scores * margin > logs.NOISE * abs(scores).max())
    if not winning.any():  # a tie, or a vote that only rounding decided
        return np.zeros(len(form.support)), float(margin)
    uses = winning[::-1].cumsum()[::-1]  # a mistake is part of every later perceptron
    coef = np.bincount(history.mistakes, history.signs * uses, len(form.support))
    return logs.times(coef * margin / (winning @ scores), unit), 0.0

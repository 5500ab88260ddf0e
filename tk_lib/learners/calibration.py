"""Turn an SVM's scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..common.arrays import Floats, Integers


def calibrate(scores: Floats, y: Integers, weights: Floats, class_weights: Floats) -> tuple[float, Floats]:
    """The slope and the offsets that make held-out scores most likely.

    All classes share one slope, so the best score stays the most probable. The offsets only take back
    what class weights have added, so with equal weights they are 0.
    """
    columns, tilt = _one_for_each_class(scores), -np.log(np.where(class_weights > 0, class_weights, 1))
    # As in Platt's method, a few examples can't make a class certain.
    doubt = 1 / (len(y) + 2)
    targets = np.where(y[:, None] == np.arange(len(tilt)), 1 - doubt, doubt / (len(tilt) - 1))
    shares = (weights / weights.sum())[:, None]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        logs = log_softmax(parameters[0] * columns + parameters[1] * tilt, axis=1)
        excess = shares * (np.exp(logs) - targets)
        return -(shares * targets * logs).sum(), np.array([(excess * columns).sum(), (excess * tilt).sum()])

    options = {"ftol": 1e-13, "gtol": 1e-8}
    best = minimize(loss, [1, 0], jac=True, bounds=[(1e-3, 1e3), (0, 2)], options=options).x
    return float(best[0]), best[1] * tilt


def probabilities(scores: Floats, slope: float, offsets: Floats) -> Floats:
    return np.asarray(softmax(slope * _one_for_each_class(scores) + offsets, axis=1))


def _one_for_each_class(scores: Floats) -> Floats:
    return scores if scores.shape[1] > 1 else np.hstack([np.zeros_like(scores), scores])

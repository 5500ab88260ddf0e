"""The perceptron's loops. They only add, so they too run on wide numbers when they must."""

import numpy as np
from numpy.typing import NDArray

from .jit import Floats, Integers, compiled
from .wide import Numbers, add, add_into, mul


@compiled
def find_mistakes(gram: Numbers, signs: Floats, order: Integers, scores: Numbers) -> NDArray[np.bool_]:
    """Visit the examples in `order`, and learn from each whose score has the wrong sign, or none."""
    wrong = np.zeros(len(order), np.bool_)
    for step, example in enumerate(order):
        if signs[example] * scores[example].real <= 0:
            wrong[step] = True
            add_into(scores, signs[example], gram[example])
    return wrong


@compiled
def poll(
    gram: Numbers, mistakes: Integers, signs: Floats, survival: Floats, votes: Floats, total: Numbers
) -> None:
    """Ask each perceptron of the training about each row; its weight is the time that it survived."""
    for row in range(len(gram)):
        score = total[row]
        for k, mistake in enumerate(mistakes):
            score = add(score, mul(signs[k], gram[row, mistake]))
            votes[row] += survival[k] * ((score.real > 0) - (score.real < 0))
            total[row] = add(total[row], mul(survival[k], score))

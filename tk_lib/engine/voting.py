"""The voted perceptron's loops. They are in the engine because they too may need its wide numbers."""

import numpy as np

from ..common.arrays import Floats, Integers, Mask
from ..common.logs import Values
from .jit import compiled
from .wide import Numbers, add, add_into, from_values, mul, to_values

AT_ONCE = 2_000  # Ctrl-C gets its chance between calls of compiled code


def find_mistakes(gram: Values, signs: Floats, order: Integers) -> Integers:
    """Visit the examples in `order`, and learn from each whose score has the wrong sign, or none.

    The result is the steps at which that happened.
    """
    numbers = from_values(gram)
    scores, wrong = np.zeros(len(gram), numbers.dtype), np.zeros(len(order), np.bool_)
    for start in range(0, len(order), AT_ONCE):
        _visit(numbers, signs, order[start : start + AT_ONCE], scores, wrong[start:])
    return np.flatnonzero(wrong)


def poll(gram: Values, mistakes: Integers, signs: Floats, survival: Floats) -> tuple[Floats, Values]:
    """For each row, the vote of all perceptrons of a training, and their mean score.

    A perceptron's weight in both is the time that it survived.
    """
    numbers = from_values(gram)
    votes, means = np.zeros(len(gram)), np.zeros(len(gram), numbers.dtype)
    for start in range(0, len(gram), AT_ONCE):
        _ask(numbers[start : start + AT_ONCE], mistakes, signs, survival, votes[start:], means[start:])
    return votes, to_values(means)


@compiled
def _visit(gram: Numbers, signs: Floats, order: Integers, scores: Numbers, wrong: Mask) -> None:
    for step, example in enumerate(order):
        if signs[example] * scores[example].real <= 0:
            wrong[step] = True
            add_into(scores, signs[example], gram[example])


@compiled
def _ask(
    gram: Numbers, mistakes: Integers, signs: Floats, survival: Floats, votes: Floats, means: Numbers
) -> None:
    for row in range(len(gram)):
        score = means[row]
        for k, mistake in enumerate(mistakes):
            score = add(score, mul(signs[k], gram[row, mistake]))
            votes[row] += survival[k] * np.sign(score.real)
            means[row] = add(means[row], mul(survival[k], score))

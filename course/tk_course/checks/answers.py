"""The forms that answers take in lessons 01 to 04."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tk_lib import Tree

from ..exercises.feedback import expect, expect_value


def expect_trees(*answers: Any) -> None:
    for answer in answers:
        expect(isinstance(answer, Tree), f'{answer!r} is no Tree. Make one with Tree.parse("(A B C)").')


def expect_scores(
    answer: Any, right: list[float], otherwise: str, mistakes: Mapping[str, list[float]]
) -> float:
    """Compare the accuracies of several trials, and return their mean."""
    form = f"Give the list that `accuracies` returns, with one score for each of {len(right)} trials."
    expect(np.shape(answer) == np.shape(right), form)
    expect_value(answer, right, otherwise, {tuple(wrong): why for why, wrong in mistakes.items()})
    return float(np.mean(right))

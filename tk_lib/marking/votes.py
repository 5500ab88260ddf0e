"""Release 0.2.0 let several learners vote. This is what a marker that it stored needs to give its scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Floats
from .kernels import Candidate


class Voter(NamedTuple):
    mix: dict[int, float]  # a sum of kernels: the index of each, and its factor
    weight: float
    learner: Any


class MarkAll:
    """The learner of a marker that saw no unmarked candidate."""

    def decision_function(self, gram: Floats) -> Floats:
        return np.ones(len(gram))


class Vote(NamedTuple):
    voters: list[Voter]
    kernels: dict[int, Any]
    support: Any
    examples: int

    def __call__(self, items: Sequence[Candidate]) -> Any:
        values = {index: kernel.transform(items) for index, kernel in self.kernels.items()}
        gram, scores = np.zeros((len(items), self.examples)), 0
        for mix, weight, learner in self.voters:
            gram[:, self.support] = sum(factor * values[index] for index, factor in mix.items())
            scores += weight * learner.decision_function(gram)
        return scores

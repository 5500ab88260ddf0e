"""A tree kernel's settings, in the terms of `tk_lib.fragments`."""

from typing import NamedTuple

from .. import kernels
from ..fragments import MutationScores
from ..kernels.similarity import Similarity
from ..kernels.trees import checked_decay


class Settings(NamedTuple):
    kind: str
    decay: float
    gap: float
    mutations: MutationScores | None
    similarity: Similarity | None  # only where there is no mutation table behind it


def settings_of(kernel: kernels.TreeKernel) -> Settings:
    if not isinstance(kernel, kernels.TreeKernel):
        raise ValueError(
            f"expected one tree kernel, such as OrderedTreeKernel(), not a {type(kernel).__name__}; "
            "of a combined kernel, pass one of its parts"
        )
    decay, gap = checked_decay("decay", kernel.decay), checked_decay("gap", kernel.gap)
    if isinstance(kernel.similarity, kernels.Mutations):
        return Settings(kernel.kind, decay, gap, kernel.similarity.scores, None)
    return Settings(kernel.kind, decay, gap, None, kernel.similarity)

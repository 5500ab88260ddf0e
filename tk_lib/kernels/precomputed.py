"""A kernel that cross-validation and searches can clone without computing anything twice."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ..engine.jobs import Job
from ..engine.wide import Numbers
from ..tree import Forest
from .base import Kernel, Prepared
from .combined import Combination, checked_kernel
from .corpus import Corpus, Item


class Lookup:
    """A block's places in the stored matrix, if it has them all, and else the trees to compute with."""

    def __init__(self, kernel: Kernel, items: Sequence[Forest], place_of: dict[Forest, int]) -> None:
        self.kernel, self.items = kernel, items
        places = [place_of.get(item, -1) for item in items]
        self.places = np.array(places) if min(places) >= 0 else None

    @cached_property
    def block(self) -> Prepared:
        return self.kernel._block(self.items)


class PrecomputedKernel(Combination):
    """`kernel`, with its values among `trees` computed now. Values for other trees are computed as usual.

    A kernel value depends on no class label and no other tree, so sharing it between folds leaks nothing.
    """

    normalize, n_jobs = False, None

    def __init__(self, kernel: Kernel, trees: Iterable[Item]) -> None:
        self.kernel: Kernel = clone(checked_kernel(kernel))
        self.trees = list(dict.fromkeys(kernel._items(trees)))
        corpus = Corpus(self.kernel, self.trees)
        self._matrix = corpus.numbers(corpus)
        self._place_of = {forest: place for place, forest in enumerate(self.trees)}

    def __sklearn_clone__(self) -> Self:
        unfitted = copy(self)
        unfitted.__dict__.pop("corpus_", None)
        return unfitted

    def set_params(self, **params: Any) -> Self:
        if params:
            raise ValueError(
                "a PrecomputedKernel can't change; to compare settings, search over a list of them"
            )
        return self

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"PrecomputedKernel({self.kernel!r}, <{len(self.trees)} trees>)"

    def _prepare(self, items: Sequence[Forest]) -> Lookup:
        return Lookup(self.kernel, items, self._place_of)

    def _compare(self, rows: Lookup, columns: Lookup, job: Job) -> Numbers:
        if rows.places is None or columns.places is None:
            return self.kernel._tile(rows.block, columns.block, job)
        return np.asarray(self._matrix[np.ix_(rows.places, columns.places)])

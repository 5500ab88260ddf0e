"""A kernel that cross-validation and searches can clone without computing anything twice."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ..common.arguments import distinct, key_of
from ..common.logs import Values
from ..engine import wide
from .base import Combination, Kernel, checked_kernel
from .corpus import Corpus
from .items import Item
from .prepared import Block


class Lookup:
    """A block's places in the stored matrix, if it has them all, and else the items to compute with."""

    def __init__(self, kernel: Kernel, items: Sequence[Item], place_of: dict[Hashable, int]) -> None:
        self.kernel, self.items = kernel, items
        places = [place_of.get(key_of(item), -1) for item in items]
        self.places = np.array(places) if min(places) >= 0 else None

    @cached_property
    def block(self) -> Block:
        return Block(self.kernel, self.items)


class PrecomputedKernel(Combination):
    """A kernel whose values among some trees are computed now, and shared with all its clones.

    A kernel value depends on no class label and no other tree, so sharing it between folds leaks nothing.

    Parameters
    ----------
    kernel : Kernel
        The kernel whose values to keep.
    trees : iterable of items
        The items among which to compute them. Values for other items are computed as usual.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree
    >>> trees = [Tree("A"), Tree("B")]
    >>> PrecomputedKernel(OrderedTreeKernel(), trees).gram(trees).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    normalize = False

    def __init__(self, kernel: Kernel, trees: Iterable[Item]) -> None:
        self.kernel: Kernel = clone(checked_kernel(kernel))
        self.trees = distinct(kernel.check(trees))
        corpus = Corpus(self.kernel, self.trees)
        self._matrix = corpus.values(corpus)
        self._place_of = {key_of(item): place for place, item in enumerate(self.trees)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # Version 0.2.0 stored a large matrix in the engine's numbers, and had other keys.
        self._matrix = wide.to_values(self._matrix)
        self._place_of = {key_of(item): place for place, item in enumerate(self.trees)}

    def __sklearn_clone__(self) -> Self:
        unfitted = object.__new__(type(self))
        unfitted.__dict__.update({name: value for name, value in vars(self).items() if name != "corpus_"})
        return unfitted

    def set_params(self, **params: Any) -> Self:
        if params:
            raise ValueError(
                "a PrecomputedKernel can't change; to compare settings, search over a list of them"
            )
        return self

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"PrecomputedKernel({self.kernel!r}, <{len(self.trees)} trees>)"

    def prepare(self, items: Sequence[Item]) -> Lookup:
        return Lookup(self.kernel, items, self._place_of)

    def compare(self, rows: Lookup, columns: Lookup) -> Values:
        if rows.places is None or columns.places is None:
            return rows.block.against(columns.block)
        return np.asarray(self._matrix[np.ix_(rows.places, columns.places)])

    def own_values(self, block: Lookup) -> Values:
        return block.block.diagonal() if block.places is None else self._matrix.diagonal()[block.places]

"""Kernels that are built around one other kernel."""

from collections.abc import Iterable, Sequence
from functools import reduce
from numbers import Integral
from typing import Any

import numpy as np

from ..common import logs
from ..common.arrays import Integers
from ..common.logs import Values
from .base import Combination, Kernel, checked_kernel
from .items import Item, as_forest, checked_trees, node_counts
from .prepared import Block

LARGEST_DEGREE = 100


def polynomial(values: Values, degree: int) -> Values:
    if not isinstance(degree, Integral) or not 1 <= degree <= LARGEST_DEGREE:
        raise ValueError(f"degree must be a whole number from 1 to {LARGEST_DEGREE}, not {degree!r}")
    return values if degree == 1 else reduce(logs.times, [logs.plus(values, 1.0)] * degree)


class PolynomialKernel(Combination):
    """(1 + K) ** degree, whose features are combinations of fragments.

    Parameters
    ----------
    kernel : Kernel
        The kernel K. It normalises by its own setting.
    degree : int, default 2
        From 1 to 100. Degree 1 is K alone.
    normalize : bool, default False
        Whether to normalise the result.
    n_jobs : int, optional
        The number of threads. By default, that of `kernel`.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree
    >>> PolynomialKernel(OrderedTreeKernel(), degree=3)(Tree("A"), Tree("A"))
    8.0
    """

    def __init__(
        self, kernel: Kernel, degree: int = 2, normalize: bool = False, n_jobs: int | None = None
    ) -> None:
        self.kernel, self.degree, self.normalize, self.n_jobs = kernel, degree, normalize, n_jobs

    def combine(self, values: list[Values]) -> Values:
        return polynomial(values[0], self.degree)


class ForestKernel(Kernel):
    """The sum of a kernel over all pairs of trees of two forests.

    Every tree kernel takes forests, but it normalises them whole. Here a normalised `kernel` gives each
    tree the same weight, so that one long sentence can't drown a paragraph.

    Parameters
    ----------
    kernel : Kernel
        The kernel between single trees.
    normalize : bool, default True
        Whether to normalise the sum.
    n_jobs : int, optional
        The number of threads. By default, that of `kernel`.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree
    >>> owl, cat = Tree.parse("(owl sleeps)"), Tree("cat")
    >>> ForestKernel(OrderedTreeKernel(), normalize=False)([owl, cat], [cat, owl])
    2.0
    """

    def __init__(self, kernel: Kernel, normalize: bool = True, n_jobs: int | None = None) -> None:
        self.kernel, self.normalize, self.n_jobs = kernel, normalize, n_jobs

    def parts(self) -> Sequence[Kernel]:
        return [checked_kernel(self.kernel)]

    def check(self, items: Iterable[Any]) -> Sequence[Item]:
        return checked_trees(items)

    def sizes(self, items: Sequence[Item]) -> list[int]:
        return node_counts(items)

    def prepare(self, items: Sequence[Item]) -> tuple[Block, Integers]:
        forests, (kernel,) = list(map(as_forest, items)), self.parts()
        trees = kernel.check([tree for forest in forests for tree in forest])
        return Block(kernel, trees), np.cumsum([0, *map(len, forests[:-1])])

    def compare(self, rows: tuple[Block, Integers], columns: tuple[Block, Integers]) -> Values:
        (row_trees, row_starts), (column_trees, column_starts) = rows, columns
        return logs.sums(logs.sums(row_trees.against(column_trees), column_starts, axis=1), row_starts)

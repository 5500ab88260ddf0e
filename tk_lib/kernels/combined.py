"""Kernels made from other kernels."""

from collections.abc import Iterable, Sequence
from functools import reduce
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..engine import wide
from ..engine.jit import Indices
from ..engine.jobs import Job
from ..engine.wide import Numbers
from ..tree import Forest
from .base import Kernel, Prepared

LARGEST_DEGREE = 100
WEIGHTS = 1e-12, 1e12


def checked_kernel(kernel: object) -> Kernel:
    if not isinstance(kernel, Kernel):
        raise ValueError(f"expected a kernel such as OrderedTreeKernel(), not {kernel!r}")
    return kernel


def polynomial(values: Numbers, degree: int) -> Numbers:
    if not isinstance(degree, Integral) or not 1 <= degree <= LARGEST_DEGREE:
        raise ValueError(f"degree must be a whole number from 1 to {LARGEST_DEGREE}, not {degree!r}")
    return values if degree == 1 else reduce(wide.times, [wide.plus(values, 1.0)] * degree)


class Combination(Kernel):
    """A combination takes the items that its parts take and, unless it has its own, their `n_jobs`."""

    def _parts(self) -> Sequence[Kernel]:
        return [checked_kernel(self.kernel)]

    def _item(self, item: Any) -> Any:
        return self._parts()[0]._item(item)

    def _items(self, items: Iterable[Any]) -> Sequence[Any]:
        return self._parts()[0]._items(items)

    def _sizes(self, items: Sequence[Any]) -> list[int]:
        return self._parts()[0]._sizes(items)

    def _n_jobs(self) -> int | None:
        wishes = [self.n_jobs, *(part._n_jobs() for part in self._parts())]
        return next((n_jobs for n_jobs in wishes if n_jobs is not None), None)


class PolynomialKernel(Combination):
    """(1 + K) ** degree, whose features are combinations of fragments. Degree 1 is K alone."""

    def __init__(
        self, kernel: Kernel, degree: int = 2, normalize: bool = False, n_jobs: int | None = None
    ) -> None:
        self.kernel, self.degree, self.normalize, self.n_jobs = kernel, degree, normalize, n_jobs

    def _prepare(self, items: Sequence[Any]) -> Prepared:
        return self.kernel._block(items)

    def _compare(self, rows: Prepared, columns: Prepared, job: Job) -> Numbers:
        return polynomial(self.kernel._tile(rows, columns, job), self.degree)


class SumKernel(Combination):
    """A weighted sum of kernels, which `first + 0.5 * second` also builds."""

    def __init__(
        self,
        kernels: Sequence[Kernel],
        weights: Sequence[float] | None = None,
        normalize: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.kernels, self.weights, self.normalize, self.n_jobs = kernels, weights, normalize, n_jobs

    def terms(self) -> list[tuple[Kernel, float]]:
        weights = [1.0] * len(self.kernels) if self.weights is None else list(self.weights)
        if not weights or len(weights) != len(self.kernels):
            raise ValueError("a sum needs at least one kernel, and one weight for each")
        for weight in weights:
            if not isinstance(weight, Real) or not (weight == 0 or WEIGHTS[0] <= weight <= WEIGHTS[1]):
                raise ValueError(
                    f"a weight must be 0 or from {WEIGHTS[0]:g} to {WEIGHTS[1]:g}, not {weight!r}"
                )
        return list(zip(map(checked_kernel, self.kernels), map(float, weights), strict=True))

    def _parts(self) -> Sequence[Kernel]:
        return [kernel for kernel, _ in self.terms()]

    def _prepare(self, items: Sequence[Any]) -> list[Prepared]:
        return [kernel._block(items) for kernel, _ in self.terms()]

    def _compare(self, rows: list[Prepared], columns: list[Prepared], job: Job) -> Numbers:
        parts = zip(self.terms(), rows, columns, strict=True)
        return reduce(wide.plus, (wide.times(k._tile(a, b, job), weight) for (k, weight), a, b in parts))


def weighted_sum(kernels: Sequence[Kernel], weights: Sequence[float]) -> SumKernel:
    """A sum in which plain sums are opened up, so that `a + b + c` has three terms."""
    terms = []
    for kernel, weight in SumKernel(kernels, weights).terms():
        is_plain = isinstance(kernel, SumKernel) and not kernel.normalize and kernel.n_jobs is None
        terms += [(part, weight * share) for part, share in (kernel.terms() if is_plain else [(kernel, 1)])]
    return SumKernel([kernel for kernel, _ in terms], [weight for _, weight in terms])


class ForestKernel(Combination):
    """The sum of `kernel` over all pairs of trees of two forests.

    Every kernel takes forests, but it normalises them whole. Here a normalised `kernel` gives each
    tree the same weight, so that one long sentence can't drown a paragraph.
    """

    def __init__(self, kernel: Kernel, normalize: bool = True, n_jobs: int | None = None) -> None:
        self.kernel, self.normalize, self.n_jobs = kernel, normalize, n_jobs

    def _prepare(self, items: Sequence[Forest]) -> tuple[Prepared, Indices]:
        trees = self.kernel._block([(tree,) for forest in items for tree in forest])
        return trees, np.arange(len(items), dtype=np.uint32).repeat([len(forest) for forest in items])

    def _compare(
        self, rows: tuple[Prepared, Indices], columns: tuple[Prepared, Indices], job: Job
    ) -> Numbers:
        (row_trees, row_forest), (column_trees, column_forest) = rows, columns
        values = self.kernel._tile(row_trees, column_trees, job)
        out = np.zeros((row_forest[-1] + 1, column_forest[-1] + 1), values.dtype)
        wide.sum_cells(values, row_forest, column_forest, out)
        return out

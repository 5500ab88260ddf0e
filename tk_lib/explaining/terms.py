"""Take a model's kernel apart, down to tree kernels and to kernels that cannot be split further."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..common import logs
from ..kernels import ForestKernel, Kernel, PolynomialKernel, PrecomputedKernel, SumKernel, TreeKernel
from ..kernels.corpus import Corpus
from ..kernels.items import as_forests
from ..kernels.prepared import Block
from ..kernels.records import FieldKernel, PairKernel
from .beam import Weighted

DIAGONAL_NODES = 600  # K(x, x) comes from small Gram matrices, of items with about this many nodes in all


class Term(NamedTuple):
    """The sum of `kernel` over all of `ours` and `theirs`, with their weights.

    A tree kernel has single trees here, and its normalisation is already in the weights.
    """

    field: str
    kernel: Kernel
    ours: Weighted
    theirs: Weighted


def terms(field: str, kernel: Kernel, ours: Weighted, theirs: Weighted) -> Iterator[Term]:
    """Terms that add up to the sum of `kernel` over all of `ours` and `theirs`."""
    if not ours.items or not theirs.items:  # an empty field matches nothing
        return
    sides = [Weighted(kernel.check(items), weights) for items, weights in (ours, theirs)]
    if not _is_linear(kernel):
        yield Term(field, kernel, *sides)
        return
    ours, theirs = (_normalised(kernel, side) if kernel.normalize else side for side in sides)
    if isinstance(kernel, TreeKernel):
        yield Term(field, kernel, _trees(ours), _trees(theirs))
    elif isinstance(kernel, ForestKernel):
        yield from terms(field, kernel.kernel, _trees(ours), _trees(theirs))
    elif isinstance(kernel, SumKernel):
        for part, weight in kernel.terms():
            if weight:
                yield from terms(field, part, Weighted(ours.items, logs.times(ours.weights, weight)), theirs)
    elif isinstance(kernel, FieldKernel):
        yield from terms(
            f"{field} {kernel.field}".strip(), kernel.kernel, _field(kernel, ours), _field(kernel, theirs)
        )
    elif isinstance(kernel, PairKernel):
        crossed = -1.0 if kernel.combine == "preference" else float(kernel.symmetric)
        for half, name in enumerate(["first", "second"]):
            items = [pair[side] for side in (half, 1 - half) for pair in theirs.items]
            weights = np.concatenate([theirs.weights, logs.times(theirs.weights, crossed)])
            own = Weighted([pair[half] for pair in ours.items], ours.weights)
            yield from terms(f"{field} {name}".strip(), kernel.kernel, own, used(Weighted(items, weights)))
    else:
        yield from terms(field, kernel.kernel, ours, theirs)


def used(side: Weighted) -> Weighted:
    """Without the items of weight 0. If all are, one stays, so that every node is still given its 0."""
    kept = np.flatnonzero(side.weights["sign"]).tolist() or [0]
    return Weighted([side.items[k] for k in kept], side.weights[kept])


def _is_linear(kernel: Kernel) -> bool:
    if isinstance(kernel, PolynomialKernel | PairKernel):
        return kernel.combine != "product" if isinstance(kernel, PairKernel) else kernel.degree == 1
    return isinstance(kernel, TreeKernel | ForestKernel | SumKernel | FieldKernel | PrecomputedKernel)


def _normalised(kernel: Kernel, side: Weighted) -> Weighted:
    scales = Corpus(kernel, side.items, DIAGONAL_NODES).each_block(Block.scale)
    return Weighted(side.items, logs.times(side.weights, scales))


def _trees(side: Weighted) -> Weighted:
    forests = as_forests(side.items)
    return Weighted(
        [tree for forest in forests for tree in forest], side.weights.repeat([*map(len, forests)])
    )


def _field(kernel: FieldKernel, side: Weighted) -> Weighted:
    parts = list(map(kernel.select, side.items))
    kept = [k for k, part in enumerate(parts) if not isinstance(part, list) or part]
    return Weighted([parts[k] for k in kept], side.weights[kept])

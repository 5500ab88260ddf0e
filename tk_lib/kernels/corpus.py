"""Cut many trees into blocks, and a Gram matrix into the tiles where two blocks meet."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ..conventions import as_list
from ..engine import wide
from ..engine.jobs import Job, require_memory, thread_count
from ..engine.wide import Numbers
from ..tree import Forest, Tree

if TYPE_CHECKING:
    from .base import Kernel, Prepared

Item = Tree | Forest | tuple[Tree, int]  # the last is a node, for the kernels of tk_lib.marking
BLOCK_NODES = 2_000, 16_000  # large enough to share subtrees, small enough to stay in the cache
BLOCK_ITEMS = 1_000
SHORT_JOB = 2e7  # pairs of nodes; below this, starting threads costs more than it saves


def as_forest(item: object, name: str = "the argument") -> Forest:
    if isinstance(item, Tree):
        return (item,)
    is_collection = isinstance(item, Iterable) and not isinstance(item, str | bytes)
    trees: tuple[Any, ...] = tuple(item) if is_collection else (item,)  # type: ignore[arg-type]
    if not trees:
        raise ValueError(f"{name} is an empty forest; a forest needs at least one tree")
    for tree in trees:
        if not isinstance(tree, Tree):
            hint = "; Tree.parse reads brackets, and read_trees a file" if isinstance(tree, str) else ""
            raise ValueError(f"{name} must be a Tree or a sequence of Trees, not {reprlib.repr(tree)}{hint}")
    return trees


def as_forests(items: Iterable[Item]) -> list[Forest]:
    """Check users' input. A tree is a forest of one."""
    listed = as_list(items, "trees or forests")
    forests = [(x,) if isinstance(x, Tree) else as_forest(x, f"item {k}") for k, x in enumerate(listed)]
    if not forests:
        raise ValueError("no trees were given")
    return forests


class Corpus:
    """Items under one kernel. Each block is prepared once, and serves every later call.

    The blocks depend on the items alone, so results are the same to the bit on any number of threads.
    """

    def __init__(self, kernel: Kernel, items: Sequence[Any], block_nodes: int | None = None) -> None:
        self.kernel, self.items = kernel, items
        sizes = kernel._sizes(items)
        self.nodes, self.largest = sum(sizes), max(sizes, default=0)
        # Six blocks, if their size allows: more share less, and fewer waste more on the diagonal.
        self.block_nodes = block_nodes or min(max(self.nodes * 2 // 11, BLOCK_NODES[0]), BLOCK_NODES[1])
        starts, filled = [0], 0
        for item, size in enumerate(sizes):
            if item and (filled + size > self.block_nodes and size or item - starts[-1] == BLOCK_ITEMS):
                starts.append(item)
                filled = 0
            filled += size
        self.spans = list(map(slice, starts, [*starts[1:], len(items)]))
        self.blocks: dict[int, Prepared] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # A stored model holds its trees, and nothing of the engine's layout.
        return Corpus, (self.kernel, self.items, self.block_nodes)

    def split(self, blocks: int) -> list[Corpus]:
        """Parts of so many blocks each, which they cut where this corpus does."""
        starts = [span.start for span in self.spans[::blocks]]
        return [Corpus(self.kernel, self.items[a:b], self.block_nodes) for a, b in pairwise([*starts, None])]

    def block(self, index: int) -> Prepared:
        if index not in self.blocks:
            self.blocks[index] = self.kernel._block(self.items[self.spans[index]])
        return self.blocks[index]

    def _own_pairs(self) -> int:
        """About the pairs of nodes that normalising still needs: each block is compared with itself once."""
        is_prepared = len(self.blocks) == len(self.spans)
        return 0 if is_prepared else self.nodes * min(self.nodes, max(self.block_nodes, self.largest))

    def tile(self, i: int, columns: Corpus, j: int, job: Job) -> Numbers:
        values = self.kernel._tile(self.block(i), columns.block(j), job)
        if columns is self and i == j:  # the two halves were summed in different orders
            values = np.where(np.tri(len(values), dtype=bool), values, values.T)
        return values

    def matrix(
        self,
        columns: Corpus,
        finish: Callable[[Numbers], Numbers] = wide.to_float,
        dtype: type = float,
        threads: int | None = None,
    ) -> Numbers:
        """The kernel between these items and `columns`, with `finish` applied to each tile."""
        shape, square, job = (len(self.items), len(columns.items)), columns is self, Job()
        require_memory(
            shape[0] * shape[1] * np.dtype(dtype).itemsize,
            f"a Gram matrix of {shape[0]} × {shape[1]}",
            "use Nystroem features, or tk_lib.distributed.dask_gram to store it on disk",
        )
        out: Numbers = np.empty(shape, dtype)

        def fill(place: tuple[int, int]) -> None:
            i, j = place
            out[self.spans[i], columns.spans[j]] = values = finish(self.tile(i, columns, j, job))
            if square and i != j:
                out[self.spans[j], self.spans[i]] = values.T

        if threads is None:
            own_pairs = 0 if square else self._own_pairs() + columns._own_pairs()
            is_long, n_jobs = self.nodes * columns.nodes + own_pairs > SHORT_JOB, self.kernel._n_jobs()
            threads = is_long * thread_count(n_jobs) if is_long or n_jobs is not None else 0
        # The first round touches each block once, so that no two threads prepare the same one.
        heights, widths = range(len(self.spans)), range(len(columns.spans))
        if square:
            job.run(fill, [(i, i) for i in heights], threads)
        else:
            fresh = [
                (side, i) for side in (self, columns) for i in range(len(side.spans)) if i not in side.blocks
            ]
            job.run(lambda task: self.kernel._scale(task[0].block(task[1]), job), fresh, threads)
        job.run(fill, [(i, j) for i in heights for j in widths if j < i or not square], threads)
        return out

    def numbers(self, columns: Corpus) -> Numbers:
        """The matrix as floats if they hold it, else as wide numbers."""

        def narrow(values: Numbers) -> Numbers:
            if wide.is_wide(values) and ((values.real != 0) & (abs(values.imag) > 2)).any():
                raise OverflowError
            return wide.to_float(values)

        try:
            return self.matrix(columns, narrow)
        except OverflowError:
            return self.matrix(columns, wide.widen, wide.WIDE)

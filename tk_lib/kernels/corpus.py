"""Cut many items into blocks, and a Gram matrix into the tiles where two blocks meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..common import logs
from ..common.jobs import Job, require_memory, thread_count
from ..common.logs import Values
from .prepared import Block
from .similarity import SimilarityTable

BLOCK_NODES = 2_000, 16_000  # large enough to share subtrees, small enough to stay in the cache
BLOCK_ITEMS = 1_000
SHORT_JOB = 2e7  # pairs of nodes; below this, starting threads costs more than it saves


class Corpus:
    """Items that a kernel has checked. Each block is prepared once, and serves every later call.

    The blocks depend on the items alone, so results are the same to the bit on any number of threads.
    """

    def __init__(self, kernel: Any, items: Sequence[Any], block_nodes: int | None = None) -> None:
        self.kernel, self.items = kernel, items
        sizes = kernel.sizes(items)
        self.nodes, self.largest = sum(sizes), max(sizes, default=0)
        # More blocks share less. Fewer waste more on the diagonal, most of all where all labels match.
        blocks = 10 if isinstance(getattr(kernel, "similarity", None), SimilarityTable) else 6
        usual = min(max(self.nodes * 2 // (2 * blocks - 1), BLOCK_NODES[0]), BLOCK_NODES[1])
        self.block_nodes = block_nodes or (2 * usual if self.nodes <= 2 * usual else usual)
        starts, filled = [0], 0
        for item, size in enumerate(sizes):
            if item and (filled + size > self.block_nodes and size or item - starts[-1] == BLOCK_ITEMS):
                starts.append(item)
                filled = 0
            filled += size
        self.spans = list(map(slice, starts, [*starts[1:], len(items)]))
        self.blocks: dict[int, Block] = {}
        self.locks = [RLock() for _ in self.spans]
        self.memos: dict[int, Any] = {}  # what the kernel works out for these items, for later calls too

    def __reduce__(self) -> tuple[Any, ...]:
        # A stored model holds its trees, and nothing of the engine's layout.
        return Corpus, (self.kernel, self.items, self.block_nodes)

    def split(self, blocks: int) -> list[Corpus]:
        """Parts of so many blocks each, which they cut where this corpus does."""
        starts = [span.start for span in self.spans[::blocks]]
        return [Corpus(self.kernel, self.items[a:b], self.block_nodes) for a, b in pairwise([*starts, None])]

    def block(self, index: int) -> Block:
        with self.locks[index]:
            if index not in self.blocks:
                self.blocks[index] = Block(self.kernel, self.items[self.spans[index]])
            return self.blocks[index]

    def scaled(self, index: int) -> Block:
        """A block that has compared each item with itself, if normalising needs that."""
        with self.locks[index]:
            block = self.block(index)
            if self.kernel.normalize:
                block.scale()
            return block

    def tile(self, i: int, columns: Corpus, j: int) -> Values:
        """The values between block i of these items and block j of `columns`."""
        if columns is not self or i != j:
            return self.scaled(i).against(columns.scaled(j))
        with self.locks[i]:  # this tile also gives the block its scale, for which others can wait
            values = self.block(i).against(self.block(i))
        return np.where(np.tri(len(values), dtype=bool), values, values.T)  # the halves' last digits differ

    def each_block(self, measure: Callable[[Block], Values]) -> Values:
        """One value for each item, such as `Block.diagonal` gives for the items of a block."""
        threads = self._threads(self._own_pairs())
        parts = Job(self.memos).run(lambda i: measure(self.block(i)), range(len(self.spans)), threads)
        return np.concatenate(list(map(logs.as_logs, parts)) if any(map(logs.is_logs, parts)) else parts)

    def matrix(
        self,
        columns: Corpus,
        finish: Callable[[Values], Values] = logs.to_float,
        dtype: DTypeLike = float,
        threads: int | None = None,
    ) -> Values:
        """The kernel between these items and `columns`, with `finish` applied to each tile."""
        shape, square, job = (len(self.items), len(columns.items)), columns is self, Job(columns.memos)
        require_memory(
            shape[0] * shape[1] * np.dtype(dtype).itemsize,
            f"a Gram matrix of {shape[0]} × {shape[1]}",
            "use TreeClassifier, Nystroem features, or tk_lib.distributed.dask_gram to store it on disk",
        )
        out: Values = np.empty(shape, dtype)

        def fill(i: int, j: int) -> None:
            out[self.spans[i], columns.spans[j]] = values = finish(self.tile(i, columns, j))
            if square and i != j:
                out[self.spans[j], self.spans[i]] = values.T

        if threads is None:
            own_pairs = 0 if square else self._own_pairs() + columns._own_pairs()
            threads = self._threads(self.nodes * columns.nodes + own_pairs)
        # A block is prepared early, on the diagonal or by itself, so that threads seldom wait for one.
        heights, widths = range(len(self.spans)), range(len(columns.spans))
        places = [(i, j) for i in heights for j in widths if j <= i or not square]
        places.sort(key=lambda place: place[0] - (1.5 if square and place[0] == place[1] else 0))
        sides = (self, columns) if threads and not square else ()
        tasks: list[Any] = [partial(side.scaled, i) for side in sides for i in range(len(side.spans))]
        tasks += [partial(fill, *place) for place in places]
        job.run(lambda task: task(), tasks, threads, "Kernel values")
        return out

    def values(self, columns: Corpus) -> Values:
        """The matrix as floats if they hold all of it, and else as logs."""

        def floats(values: Values) -> Values:
            if logs.is_logs(values) and abs(values["log"][values["sign"] != 0]).max(initial=0) > 500:
                raise OverflowError
            return logs.to_float(values)

        try:
            return self.matrix(columns, floats)
        except OverflowError:
            return self.matrix(columns, logs.as_logs, logs.LOGS)

    def _own_pairs(self) -> int:
        """About the pairs of nodes that normalising still needs: each block is compared with itself once."""
        is_prepared = len(self.blocks) == len(self.spans)
        return 0 if is_prepared else self.nodes * min(self.nodes, max(self.block_nodes, self.largest))

    def _threads(self, pairs: int) -> int:
        n_jobs = n_jobs_of(self.kernel)
        return (pairs > SHORT_JOB) * thread_count(n_jobs) if pairs > SHORT_JOB or n_jobs is not None else 0


def n_jobs_of(kernel: Any) -> int | None:
    """A kernel's own `n_jobs` or, if it has none, the first that one of its parts has."""
    return next((n for n in [kernel.n_jobs, *map(n_jobs_of, kernel.parts())] if n is not None), None)

"""Dot products between many vectors, each pair computed once in a call."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import partial
from itertools import chain, count, filterfalse
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Integers
from ..common.jobs import require_memory
from ..engine.block import Families
from ..engine.jit import compiled, inner_loop
from ..engine.table import aligned
from ..engine.wide import copy
from .similarity import places

Singles = NDArray[np.float32]
ROOM = 32  # a new table has room for so many times the labels of its first two blocks,
LONGEST_SIDE = 8192  # but for no more than this, which is 270 MB
AT_ONCE = 64  # vectors; so many stay in the processor's cache


class DotTable:
    """The dot products of a `VectorSimilarity` that one call has needed so far. Words recur in every block.

    A row label has a row of the matrix. A column label has a column, which it shares with other families.
    When the matrix is full, a new one begins.
    """

    def __init__(self, vectors: Any) -> None:
        self.vectors, self.lock, self.matrix = vectors, Lock(), np.empty((0, 0), np.float32)
        self.rows: dict[Hashable, dict[str, int]] = defaultdict(dict)
        self.columns: dict[Hashable, dict[str, int]] = defaultdict(dict)
        # By side and id: a block, the matrix that holds its labels, and their places there.
        self.blocks: dict[tuple[int, int], tuple[Families, Singles, Integers]] = {}

    def table(self, rows: Families, columns: Families) -> tuple[Singles, Integers, Integers]:
        ours, theirs = self.blocks.get((0, id(rows))), self.blocks.get((1, id(columns)))
        if not ours or not theirs or ours[1] is not theirs[1]:
            with self.lock:
                self._grow(rows, columns)
                ours = self.blocks[0, id(rows)] = rows, self.matrix, _places_in(self.rows, rows)
                theirs = self.blocks[1, id(columns)] = columns, self.matrix, _places_in(self.columns, columns)
        return ours[1], ours[2], theirs[2]

    def _grow(self, rows: Families, columns: Families) -> None:
        new_rows, new_columns = (
            {name: [*filterfalse(side[name].__contains__, labels)] for name, labels in block.items()}
            for block, side in ((rows, self.rows), (columns, self.columns))
        )
        height = sum(map(len, self.rows.values()))
        if height + sum(map(len, new_rows.values())) > len(self.matrix) or any(
            len(self.columns[name]) + len(new) > self.matrix.shape[1] for name, new in new_columns.items()
        ):
            self._begin(sum(map(len, rows.values())), max(map(len, columns.values()), default=0))
            new_rows, new_columns, height = rows, columns, 0
        lines = count(height)
        for name in new_rows | new_columns:
            added = dict(zip(new_rows.get(name, ()), lines, strict=False))
            self._add(self.rows[name], added, self.columns[name], new_columns.get(name, []))

    def _begin(self, height: int, width: int) -> None:
        sizes = self.vectors.group_sizes
        height = max(height, min(ROOM * height, len(self.vectors.index), LONGEST_SIDE))
        width = max(width, min(ROOM * width, max(sizes.values(), default=0), LONGEST_SIDE))
        what = f"matching {height:,} labels with {width:,}"
        require_memory(4 * height * width, what, "split the largest trees, or group the labels")
        self.matrix = np.empty((height, width), np.float32)
        for known in self.rows, self.columns, self.blocks:
            known.clear()

    def _add(
        self, rows: dict[str, int], new_rows: dict[str, int], columns: dict[str, int], new: list[str]
    ) -> None:
        """Grow one family's part of the matrix."""
        width, is_square = len(columns), [*new_rows] == new and [*rows] == [*columns]
        columns.update(zip(new, count(width)))
        if new_rows and columns:
            self.matrix[[*new_rows.values()], : len(columns)] = dots = self._dots(new_rows, columns)
        if new and rows:
            turned = dots[:, :width] if is_square else self._dots(new, rows)
            _paste_turned(turned, np.fromiter(rows.values(), np.int64), width, self.matrix)
        rows.update(new_rows)

    def _dots(self, rows: Iterable[str], columns: Iterable[str]) -> Singles:
        index = self.vectors.index
        return dot_products(self.vectors.units, places(index, rows), places(index, columns))


def _places_in(side: dict[Hashable, dict[str, int]], block: Families) -> Integers:
    return np.fromiter(
        chain(*[map(side[name].__getitem__, labels) for name, labels in block.items()]), np.int64
    )


@compiled
def _paste_turned(dots: Singles, lines: Integers, start: int, matrix: Singles) -> None:
    for first in range(0, len(dots), AT_ONCE):
        for j, line in enumerate(lines):
            copy(dots[first : first + AT_ONCE, j], matrix[line, start + first :])


@partial(compiled, fastmath={"reassoc", "contract"})  # a sum may use vector instructions
def dot_products(vectors: Singles, rows: Integers, columns: Integers) -> Singles:
    """Four rows meet four columns at a time, so that each number is loaded once for four products.

    BLAS does the same, but its own threads would fight with ours, and change the last digits.
    """
    length = vectors.shape[1]
    ours, theirs = aligned(len(rows) + 3, length, vectors), aligned(AT_ONCE, length, vectors)
    out = np.empty((len(rows) + 3, len(columns) + 3), np.float32)
    _fetch(vectors, rows, ours)
    for first in range(0, len(columns), AT_ONCE):
        some = columns[first : first + AT_ONCE]
        _fetch(vectors, some, theirs[: len(some) + 3])
        for i in range(0, len(rows), 4):
            for j in range(0, len(some), 4):
                zero: Any = np.float32(0)
                a = b = c = d = (zero, zero, zero, zero)
                for k in range(length):
                    four = theirs[j, k], theirs[j + 1, k], theirs[j + 2, k], theirs[j + 3, k]
                    a, b = _add_products(a, ours[i, k], four), _add_products(b, ours[i + 1, k], four)
                    c, d = _add_products(c, ours[i + 2, k], four), _add_products(d, ours[i + 3, k], four)
                for n in range(4):
                    column = out[i:, first + j + n]
                    column[0], column[1], column[2], column[3] = a[n], b[n], c[n], d[n]
    return out[: len(rows), : len(columns)]


@inner_loop
def _fetch(vectors: Singles, chosen: Integers, into: Singles) -> None:
    """Past the end, the last one stands in."""
    for k in range(len(into)):
        copy(vectors[chosen[min(k, len(chosen) - 1)]], into[k])


@inner_loop
def _add_products(sums: Any, x: float, ys: Any) -> tuple[float, float, float, float]:
    return sums[0] + x * ys[0], sums[1] + x * ys[1], sums[2] + x * ys[2], sums[3] + x * ys[3]

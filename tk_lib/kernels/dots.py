"""The dot products of the labels' vectors, as tables for the engine."""

from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from itertools import count, filterfalse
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

Singles = NDArray[np.float32]
MANY = 200_000  # pairs of labels in a block; fewer are not worth keeping
LONGEST_SIDE = 8192  # of the matrix that is kept, which is then 270 MB
AT_ONCE = 64  # vectors; so many stay in the processor's cache


def dot_table(vectors: Singles, rows: Families, columns: Families) -> tuple[Singles, Integers, Integers]:
    """A row for each row label, and a column for each column label, which it shares with other families.

    A block's `places` say, family by family, which vectors are its labels'.
    """
    height, widths = sum(map(len, rows.values())), list(map(len, columns.values()))
    width = max(widths, default=0)
    what = f"matching {height:,} labels with {width:,}"
    require_memory(4 * height * width, what, "split the largest trees, or group the labels")
    matrix, line = np.empty((height, width), np.float32), 0
    for name, ours in rows.places.items():
        if name in columns:
            dot_products(vectors, ours, columns.places[name], matrix[line:])
        line += len(ours)
    return matrix, np.arange(height), np.concatenate(list(map(np.arange, widths or [0])))


class KeptDots:
    """One such table for all blocks of a call, while there is room. Words recur in every block."""

    def __init__(self, width: int) -> None:
        self.matrix, self.lock = np.empty((LONGEST_SIDE, min(width, LONGEST_SIDE)), np.float32), Lock()
        self.row_of: dict[int, int] = {}
        self.column_of: dict[Hashable, dict[int, int]] = defaultdict(dict)
        self.token = object()  # a block's `kept` begins with this if its labels are here

    def add(self, vectors: Singles, block: Families) -> None:
        numbers = {name: places.tolist() for name, places in block.places.items()}
        with self.lock:
            unseen = {name: [*filterfalse(self.row_of.__contains__, some)] for name, some in numbers.items()}
            height = len(self.row_of) + sum(map(len, unseen.values()))
            width = max(len(self.column_of[name]) + len(new) for name, new in unseen.items())
            if height > len(self.matrix) or width > self.matrix.shape[1]:
                return
            for name, new in unseen.items():
                columns, lines = self.column_of[name], self.matrix[len(self.row_of) :]
                old_lines = np.fromiter(map(self.row_of.get, columns), np.int64)
                self.row_of.update(zip(new, count(len(self.row_of))))
                columns.update(zip(new, count(len(columns))))
                dot_products(vectors, np.array(new, np.int64), np.fromiter(columns, np.int64), lines)
                _mirror(lines[: len(new)], old_lines, self.matrix)
            found = [
                (self.row_of[k], self.column_of[name][k]) for name, some in numbers.items() for k in some
            ]
            block.kept = self.token, *np.array(found).T  # with their rows and their columns


@compiled
def _mirror(new: Singles, old_lines: Integers, matrix: Singles) -> None:
    """Give the old rows of a family their values with its new rows."""
    for first in range(0, len(new), AT_ONCE):
        for j, line in enumerate(old_lines):
            copy(new[first : first + AT_ONCE, j], matrix[line, len(old_lines) + first :])


@partial(compiled, fastmath={"reassoc", "contract"})  # a sum may use vector instructions
def dot_products(vectors: Singles, rows: Integers, columns: Integers, out: Singles) -> None:
    """Four rows meet four columns at a time, so that each number is loaded once for four products.

    BLAS does the same, but its own threads would fight with ours, and change the last digits.
    """
    if not len(rows):
        return
    length = vectors.shape[1]
    ours, theirs = aligned(len(rows) + 3, length, vectors), aligned(AT_ONCE, length, vectors)
    dots = aligned(len(ours), AT_ONCE, vectors)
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
                    column = dots[i:, j + n]
                    column[0], column[1], column[2], column[3] = a[n], b[n], c[n], d[n]
        for i in range(len(rows)):
            copy(dots[i, : len(some)], out[i, first:])


@inner_loop
def _fetch(vectors: Singles, chosen: Integers, into: Singles) -> None:
    """Past the end, the last one stands in."""
    for k in range(len(into)):
        copy(vectors[chosen[min(k, len(chosen) - 1)]], into[k])


@inner_loop
def _add_products(sums: Any, x: float, ys: Any) -> tuple[float, float, float, float]:
    return sums[0] + x * ys[0], sums[1] + x * ys[1], sums[2] + x * ys[2], sums[3] + x * ys[3]

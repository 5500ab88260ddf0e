"""Similarities between labels: from a mutation table, a matrix or a function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from itertools import chain, repeat
from threading import Lock
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..conventions import as_list
from ..engine.jit import Floats, compiled
from ..engine.jobs import interruptibly

Similarity = Callable[[str, str], float]
MARK = "⟨mark⟩"  # node marking reserves this label; it is like no other
LARGEST_SIMILARITY = 1e12
CHECKED_LABELS = 256  # a function is tested for symmetry and definiteness on this many labels of a call
REMEMBERED_LABELS = 8_000  # their pairs take 256 MB


def check_size(values: Floats, describe: Callable[..., str]) -> None:
    if not (fine := abs(values) <= LARGEST_SIMILARITY).all():
        place = tuple(np.argwhere(~fine)[0])
        raise ValueError(
            f"{describe(*place)} is {values[place]}; it must be a number within ±{LARGEST_SIMILARITY:g}"
        )


def check_is_kernel(labels: Sequence[str], matrix: Floats) -> None:
    """A tree kernel is an inner product only if its label similarity is one."""
    check_size(matrix, lambda i, j: f"the similarity of {labels[i]!r} and {labels[j]!r}")
    slack = 1e-6 * abs(matrix).max(initial=1e-300)  # room for similarities computed in float32
    if (uneven := abs(matrix - matrix.T) > slack).any():
        i, j = np.argwhere(uneven)[0]
        raise ValueError(
            f"the similarity is not symmetric: {matrix[i, j]:g} for {labels[i]!r} and {labels[j]!r}, "
            f"but {matrix[j, i]:g} the other way round; for one-way scores use Mutations"
        )
    try:
        interruptibly(np.linalg.cholesky, matrix + slack * len(matrix) ** 0.5 * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        raise ValueError(
            "the similarity is not positive semi-definite, so it gives no kernel; "
            "lower the scores between different labels, or use Mutations, which always gives one"
        ) from None


class SimilarityTable:
    """A similarity given as a matrix. A label that is not listed matches only itself."""

    def __init__(self, labels: Iterable[str], matrix: ArrayLike) -> None:
        self.labels = tuple(labels if isinstance(labels, str) else as_list(labels, "labels"))
        if not all(isinstance(label, str) for label in self.labels):
            raise ValueError("the labels of a similarity table must be strings, as those of a Tree are")
        for axis in getattr(matrix, "axes", ()):  # a DataFrame names its rows and columns itself
            if set(axis) == set(self.labels) and tuple(axis) != self.labels:
                raise ValueError("the frame's rows and columns must be in the order of the labels")
        values = np.asarray(matrix, np.float64)
        self.index = {label: k for k, label in enumerate(self.labels)}
        if values.shape != (len(self.labels),) * 2 or len(self.index) < len(self.labels):
            raise ValueError("a similarity table needs distinct labels, and a row and a column for each")
        check_is_kernel(self.labels, values)
        self.matrix = (values + values.T) / 2
        self.matrix.flags.writeable = False

    def __call__(self, a: str, b: str) -> float:
        listed = a in self.index and b in self.index
        return float(self.matrix[self.index[a], self.index[b]] if listed else a == b)

    def between(self, rows: list[str], columns: list[str]) -> Floats:
        i, j = (np.fromiter(map(self.index.__getitem__, side), np.intp) for side in (rows, columns))
        return _select(self.matrix, i, j)

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # it never changes, so clones of a kernel can share it

    def __repr__(self) -> str:
        return f"<SimilarityTable of {len(self.labels)} labels>"


class Mutations(SimilarityTable):
    """Kashima and Koyanagi's mutation scores, and their similarity Sim(a, b) = Σₓ f(a|x) f(b|x).

    `Mutations({("D", "A"): 0.5})` says f(A|D) = 0.5: a fragment's D occurs half a time at a tree's A.
    Unless they are given, f(x|x) is 1 and other scores are 0.
    """

    def __init__(self, scores: Mapping[tuple[str, str], float]) -> None:
        for pair, score in scores.items():
            if not (isinstance(pair, tuple) and [isinstance(label, str) for label in pair] == [True, True]):
                raise ValueError(f"a mutation is a pair (fragment's label, tree's label), not {pair!r}")
            if not 0 <= score <= 1:
                raise ValueError(f"the score of the mutation {pair!r} must be from 0 to 1, not {score!r}")
        self.scores = dict(scores)
        index = {label: k for k, label in enumerate(sorted(set(chain(*scores))))}
        f = np.eye(len(index))
        for (fragment_label, tree_label), score in scores.items():
            f[index[tree_label], index[fragment_label]] = score
        super().__init__(index, f @ f.T)

    def score(self, fragment_label: str, tree_label: str) -> float:
        return self.scores.get((fragment_label, tree_label), float(fragment_label == tree_label))

    def __repr__(self) -> str:
        return f"Mutations({self.scores!r})"


@compiled
def _select(matrix: Floats, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
    out = np.empty((len(rows), len(columns)))
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            out[i, j] = matrix[row, column]
    return out


@compiled
def _unpack(triangle: Floats, rows: NDArray[np.intp], columns: NDArray[np.intp], out: Floats) -> None:
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            late, early = max(row, column), min(row, column)
            out[i, j] = triangle[late * (late + 1) // 2 + early]


class SimilarityMemo:
    """A function's values during one call. Python is slow, so each pair of labels is asked for once.

    Labels are numbered as they come. Row k of a triangle holds label k with labels 0, 1, ... k, and is
    filled from the left as far as it is needed.
    """

    def __init__(self, function: Similarity, stop: NDArray[np.bool_]) -> None:
        self.function, self.stop, self.lock = function, stop, Lock()
        self.index: dict[str, int] = {}
        self.filled: list[int] = []
        self.triangle = np.zeros(0)

    def between(self, rows: list[str], columns: list[str]) -> Floats:
        with self.lock:
            if len(self.index) + len({*rows, *columns}.difference(self.index)) > REMEMBERED_LABELS:
                self.index, self.filled = {}, []
            known = len(self.index)
            i, j = ([self.index.setdefault(x, len(self.index)) for x in side] for side in (rows, columns))
            labels = list(self.index)
            self.filled += [0] * (len(labels) - known)
            self.triangle.resize(len(labels) * (len(labels) + 1) // 2, refcheck=False)
            if known < min(len(labels), CHECKED_LABELS):
                self._fill_and_check(labels[:CHECKED_LABELS])
            for side, reach in (i, max(j) + 1), (j, max(i) + 1):
                for k in side:
                    self._fill(labels, k, min(k + 1, reach))
            out = np.empty((len(i), len(j)))
            _unpack(self.triangle, np.array(i), np.array(j), out)
        check_size(out, lambda i, j: f"the similarity of {rows[i]!r} and {columns[j]!r}")
        return out

    def _ask(self, label: str, others: list[str]) -> Floats:
        if self.stop[0]:
            raise CancelledError
        return np.fromiter(map(self.function, repeat(label), others), np.float64, len(others))

    def _fill(self, labels: list[str], k: int, end: int) -> None:
        if self.filled[k] < end:
            row = self.triangle[k * (k + 1) // 2 :]
            row[self.filled[k] : end] = self._ask(labels[k], labels[self.filled[k] : end])
            self.filled[k] = end

    def _fill_and_check(self, labels: list[str]) -> None:
        matrix = np.array([self._ask(label, labels) for label in labels])
        check_is_kernel(labels, matrix)
        lower = matrix[np.tri(len(labels), dtype=bool)]
        self.triangle[: len(lower)] = lower
        self.filled[: len(labels)] = range(1, len(labels) + 1)

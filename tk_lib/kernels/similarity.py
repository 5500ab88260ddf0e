"""Similarities between labels that are held as a table: given whole, by mutation scores or by a function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, count, repeat
from threading import Lock
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..common.arguments import as_list
from ..common.arrays import Floats, Integers
from ..common.jobs import current_job, interruptibly, require_memory
from ..engine.block import Families, LabelSimilarity

Similarity = Callable[[str, str], float]
MARK = "⟨mark⟩"  # node marking reserves this label; it is like no other
LARGEST_SIMILARITY = 1e12


class SimilarityTable:
    """A similarity between labels, given as a matrix. A label that is not listed matches only itself.

    Parameters
    ----------
    labels : iterable of str
        Distinct labels.
    matrix : array-like of shape (len(labels), len(labels))
        Their similarities. It must be symmetric and positive semi-definite.

    Examples
    --------
    >>> similarity = SimilarityTable(["owl", "cat"], [[1, 0.8], [0.8, 1]])
    >>> similarity("owl", "cat"), similarity("owl", "bee"), similarity("bee", "bee")
    (0.8, 0.0, 1.0)
    """

    def __init__(self, labels: Iterable[str], matrix: ArrayLike) -> None:
        self.labels = checked_labels(labels)
        for axis in getattr(matrix, "axes", ()):  # a DataFrame names its rows and columns itself
            if set(axis) == set(self.labels) and tuple(axis) != self.labels:
                raise ValueError("the frame's rows and columns must be in the order of the labels")
        values = np.asarray(matrix, np.float64)
        self.index = {label: k for k, label in enumerate(self.labels)}
        if values.shape != (len(self.labels),) * 2 or len(self.index) < len(self.labels):
            raise ValueError("a similarity table needs distinct labels, and a row and a column for each")
        _check_is_kernel(self.labels, values, np.zeros((0, 0)))
        self.matrix = (values + values.T) / 2
        self.matrix.flags.writeable = False

    def __call__(self, a: str, b: str) -> float:
        listed = a in self.index and b in self.index
        return float(self.matrix[self.index[a], self.index[b]] if listed else a == b)

    def families(self, labels: list[str]) -> Families:
        # In the table's order, so that the engine reads its rows from left to right.
        listed = sorted(filter(self.index.__contains__, labels), key=self.index.__getitem__)
        families = Families({"listed": listed} if listed else {})
        families.places = places(self.index, listed)
        return families

    def table(self, rows: Families, columns: Families) -> tuple[Floats, Integers, Integers]:
        return self.matrix, rows.places, columns.places

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # it never changes, so clones of a kernel can share it

    def __repr__(self) -> str:
        return f"<SimilarityTable of {len(self.labels)} labels>"


class Mutations(SimilarityTable):
    """Kashima and Koyanagi's mutation scores f, and their similarity Sim(a, b) = Σₓ f(a|x) f(b|x).

    Any scores give a valid kernel. Unless they are given, f(x|x) is 1 and other scores are 0.

    Parameters
    ----------
    scores : mapping from (fragment's label, tree's label) to a number from 0 to 1
        `{("D", "A"): 0.5}` says f(A|D) = 0.5: a fragment's D occurs half a time at a tree's A.

    Examples
    --------
    >>> mutations = Mutations({("D", "A"): 0.5})
    >>> mutations("A", "D"), mutations("A", "A")
    (0.5, 1.25)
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
        """How often a fragment's label occurs at a tree's label.

        Parameters
        ----------
        fragment_label, tree_label : str
            The two labels. Their order matters.

        Returns
        -------
        float

        Examples
        --------
        >>> Mutations({("D", "A"): 0.5}).score("A", "D")
        0.0
        """
        return self.scores.get((fragment_label, tree_label), float(fragment_label == tree_label))

    def __repr__(self) -> str:
        return f"Mutations({self.scores!r})"


class FunctionTable:
    """The table of a Python function. It grows as labels come, and it is always checked whole."""

    def __init__(self, function: Similarity) -> None:
        self.function, self.lock = function, Lock()
        self.labels: list[str] = []
        self.matrix = self.factor = np.zeros((0, 0))
        self.first_job = self.last_job = current_job()
        self.kept = 0

    def families(self, labels: list[str]) -> Families:
        ordinary = [label for label in labels if label != MARK]
        return Families({"all": ordinary} if ordinary else {})

    def table(self, rows: Families, columns: Families) -> tuple[Floats, Integers, Integers]:
        with self.lock:
            if not set(self.labels).issuperset(needed := [*chain(*rows.values(), *columns.values())]):
                self._grow(needed)
            index = dict(zip(self.labels, count()))
            return self.matrix, places(index, rows.get("all", ())), places(index, columns.get("all", ()))

    def _grow(self, needed: list[str]) -> None:
        # A fitted kernel keeps the labels of its first call. Later ones go again, or they would pile up.
        job = current_job()
        known = len(self.labels) if job is self.last_job else self.kept
        labels = list(dict.fromkeys([*self.labels[:known], *needed]))
        require_memory(40 * len(labels) ** 2, f"a table of {len(labels)} labels", "use a VectorSimilarity")
        matrix = np.empty((len(labels), len(labels)))
        matrix[:known, :known] = self.matrix[:known, :known]
        for k, label in enumerate(labels[known:], known):
            job.check()
            matrix[k] = np.fromiter(map(self.function, repeat(label), labels), float, len(labels))
            matrix[:known, k] = np.fromiter(map(self.function, labels[:known], repeat(label)), float, known)
        self.factor = _check_is_kernel(labels, matrix, self.factor[:known, :known])
        self.labels, self.matrix, self.last_job = labels, matrix, job
        if job is self.first_job:
            self.kept = len(labels)


def for_engine(similarity: Any) -> LabelSimilarity | None:
    """A kernel's `similarity` as the engine takes it. All blocks of one call share a function's table."""
    if similarity is None or hasattr(similarity, "families"):
        return similarity  # type: ignore[no-any-return]
    if not callable(similarity):
        raise ValueError(
            "similarity must be a function of two labels, Mutations(...), a SimilarityTable or a "
            f"VectorSimilarity, not a {type(similarity).__name__}"
        )
    table: FunctionTable = current_job().memos.setdefault(id(similarity), FunctionTable(similarity))
    return table


def checked_labels(labels: Iterable[str]) -> tuple[str, ...]:
    listed = tuple(labels if isinstance(labels, str) else as_list(labels, "labels"))
    if not all(isinstance(label, str) for label in listed):
        raise ValueError("the labels of a similarity must be strings, as those of a Tree are")
    return listed


def places(index: dict[str, int], labels: Iterable[str]) -> Integers:
    return np.fromiter(map(index.__getitem__, labels), np.int64)


def _check_is_kernel(labels: Sequence[str], matrix: Floats, factor: Floats) -> Floats:
    """A tree kernel is an inner product only if its similarity is one, and so has a Cholesky factor.

    `factor` is that of the first labels, which have passed before. The result is that of all labels.
    """
    from scipy.linalg import solve_triangular

    known = len(factor)
    new, mirrored = matrix[known:], matrix[:, known:].T
    if not (fine := abs(new) <= LARGEST_SIMILARITY).all():
        i, j = np.argwhere(~fine)[0] + (known, 0)
        raise ValueError(
            f"the similarity of {labels[i]!r} and {labels[j]!r} is {matrix[i, j]}; "
            f"it must be a number within ±{LARGEST_SIMILARITY:g}"
        )
    slack = 1e-6 * abs(matrix.diagonal()).max(initial=1e-300)  # room for similarities computed in float32
    if not (even := abs(new - mirrored) <= slack).all():
        i, j = np.argwhere(~even)[0] + (known, 0)
        raise ValueError(
            f"the similarity is not symmetric: {matrix[i, j]:g} for {labels[i]!r} and {labels[j]!r}, "
            f"but {matrix[j, i]:g} the other way round; for one-way scores use Mutations"
        )
    rest = new[:, known:] + slack * len(matrix) ** 0.5 * np.eye(len(new))
    whole = np.zeros(matrix.shape)
    if known:
        left = solve_triangular(factor, new[:, :known].T, lower=True, check_finite=False).T
        whole[:known, :known], whole[known:, :known] = factor, left
        rest -= left @ left.T
    try:
        whole[known:, known:] = interruptibly(np.linalg.cholesky, rest)
    except np.linalg.LinAlgError:
        raise ValueError(
            "the similarity is not positive semi-definite, so it gives no kernel; "
            "lower the scores between different labels, or use Mutations, which always gives one"
        ) from None
    return whole

"""Kernels for items with several parts: records, the vectors in them, and pairs."""

import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import reduce
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..common import logs
from ..common.arrays import Floats
from ..common.logs import Values
from ..readers.example import Example, Pair
from ..tree import Tree
from .base import Combination, Kernel, checked_kernel
from .items import Item
from .prepared import Block
from .wrappers import LARGEST_DEGREE

LARGEST_FEATURE = 1e100


class FieldKernel(Combination):
    """A kernel on one part of each record. Add or multiply several, to use all the parts.

    A record is a dictionary, a tuple, a row of a DataFrame, or an example from `read_examples`.
    A part that is an empty list of trees gives 0.

    Parameters
    ----------
    field : str, int or list
        The part's name, or its position in a tuple. A list of them takes several parts together, as a
        pair or as a forest.
    kernel : Kernel
        The kernel for that part. It normalises by its own setting.
    normalize : bool, default False
        Whether to normalise the result.
    n_jobs : int, optional
        The number of threads. By default, that of `kernel`.

    Examples
    --------
    >>> from tk_lib import PartialTreeKernel, Tree
    >>> kernel = FieldKernel("tree", PartialTreeKernel()) + 0.5 * FieldKernel("size", VectorKernel())
    >>> kernel({"tree": Tree("owl"), "size": [1, 0]}, {"tree": Tree("cat"), "size": [2, 0]})
    0.5
    """

    def __init__(
        self,
        field: Hashable | list[Hashable],
        kernel: Kernel,
        normalize: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.field, self.kernel, self.normalize, self.n_jobs = field, kernel, normalize, n_jobs

    def select(self, record: Item) -> Item:
        """The part of a record that this kernel compares.

        Parameters
        ----------
        record : dict, tuple or row
            One item.

        Returns
        -------
        object

        Examples
        --------
        >>> FieldKernel("size", VectorKernel()).select({"name": "owl", "size": [1, 2]})
        [1, 2]
        """
        if isinstance(self.field, list):
            return tuple(_part(record, field) for field in self.field)
        return _part(record, self.field)

    def check(self, items: Iterable[Any]) -> Sequence[Item]:
        records = Kernel.check(self, items)
        if (names := getattr(items, "columns", None)) is not None:  # a DataFrame
            records = [dict(zip(names, row, strict=True)) for row in np.asarray(items, object)]
        self._checked_parts(records)
        # Copies, so that a fitted model does not change with the user's dictionaries.
        return [dict(record.items()) if hasattr(record, "items") else record for record in records]

    def sizes(self, items: Sequence[Item]) -> list[int]:
        return self.kernel.sizes(self._checked_parts(items))

    def prepare(self, items: Sequence[Item]) -> tuple[Block, Floats]:
        present = np.array([not _is_empty(self.select(record)) for record in items], float)
        return Block(self.kernel, self._checked_parts(items)), present

    def compare(self, rows: tuple[Block, Floats], columns: tuple[Block, Floats]) -> Values:
        values = rows[0].against(columns[0])
        is_whole = rows[1].all() and columns[1].all()
        return values if is_whole else logs.times(values, np.outer(rows[1], columns[1]))

    def own_values(self, block: tuple[Block, Floats]) -> Values:
        return logs.times(block[0].diagonal(), block[1])

    def _checked_parts(self, records: Sequence[Item]) -> Sequence[Item]:
        """Any tree can stand in for an empty forest, since its values are set to 0."""
        (kernel,), parts = self.parts(), list(map(self.select, records))
        try:
            return kernel.check([Tree("none") if _is_empty(part) else part for part in parts])
        except ValueError as error:
            raise ValueError(f"in the field {self.field!r}: {error}") from None


def _is_empty(part: Item) -> bool:
    return isinstance(part, list) and not part


def _part(record: Any, field: Hashable) -> Item:
    if hasattr(record, "_asdict") and isinstance(field, str):
        record = record._asdict()
    try:
        if not isinstance(record, str | bytes):
            return record[field]
    except (LookupError, TypeError):
        pass
    place = f"{record.path}, line {record.line}: " if isinstance(record, Example) else ""
    found = f"a record with {list(record.keys())}" if hasattr(record, "keys") else reprlib.repr(record)
    raise ValueError(f"{place}there is no field {field!r} in {found}")


class Vectors(NamedTuple):
    """A block of vectors as the rows of a matrix. If it is sparse, `column_of` places each feature."""

    matrix: Any
    column_of: dict[Hashable, int] | None


class VectorKernel(Kernel):
    """A kernel on vectors of numbers, dense or sparse.

    A dense vector is a list, a tuple or an array. A sparse one is a dictionary from feature to number, or
    a row of a SciPy matrix. Put features on like scales first, as for any SVM.

    Parameters
    ----------
    kind : {"linear", "polynomial", "rbf"}
        The value is `a·b`, `(gamma a·b + coef0) ** degree` or `exp(-gamma |a - b|²)`.
    gamma : float, default 1
        Above 0. The default suits vectors of length about 1, such as those of `text.embed`.
    degree : int, default 3
        From 1 to 100.
    coef0 : float, default 1
        0 or more.
    normalize : bool, default True
        Whether to normalise. The linear kernel is then the cosine, which ignores a vector's length.
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> VectorKernel(normalize=False)({"owl": 2, "cat": 1}, {"owl": 3})
    6.0
    >>> round(VectorKernel("rbf")([0, 1], [0, 2]), 3)
    0.368
    """

    def __init__(
        self,
        kind: str = "linear",
        gamma: float = 1.0,
        degree: int = 3,
        coef0: float = 1.0,
        normalize: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.kind, self.gamma, self.degree, self.coef0 = kind, gamma, degree, coef0
        self.normalize, self.n_jobs = normalize, n_jobs

    def check(self, items: Any) -> Sequence[Item]:
        listed = super().check(_sparse_rows(items) if sparse.issparse(items) else items)
        vectors = [_vector(item, index) for index, item in enumerate(listed)]
        lengths = [None if isinstance(vector, dict) else len(vector) for vector in vectors]
        _require_alike(lengths)
        if self.kind == "linear" and self.normalize and lengths[0] == 1:
            raise ValueError('normalising one number leaves only its sign: use normalize=False, or "rbf"')
        return vectors

    def prepare(self, items: Sequence[Item]) -> Vectors:
        if self.kind not in ("linear", "polynomial", "rbf"):
            raise ValueError(f'kind must be "linear", "polynomial" or "rbf", not {self.kind!r}')
        if not isinstance(self.degree, Integral) or not 1 <= self.degree <= LARGEST_DEGREE:
            raise ValueError(f"degree must be a whole number from 1 to {LARGEST_DEGREE}, not {self.degree!r}")
        for name, value in ("gamma", self.gamma), ("coef0", self.coef0):
            if not isinstance(value, Real) or not 0 <= float(value) < 1e12 or name == "gamma" and not value:
                raise ValueError(f"{name} must be a positive number below 1e12, not {value!r}")
        if not isinstance(items[0], dict):
            return Vectors(np.array(items), None)
        column_of: dict[Hashable, int] = {}
        columns = [column_of.setdefault(name, len(column_of)) for vector in items for name in vector]
        values, starts = [x for vector in items for x in vector.values()], np.cumsum([0, *map(len, items)])
        matrix = sparse.csr_array((values, columns, starts), (len(items), len(column_of) + 1), float)
        return Vectors(matrix.tocsc(), column_of)

    def compare(self, rows: Vectors, columns: Vectors) -> Values:
        (a, left), (b, right) = rows, columns
        _require_alike([side.matrix.shape[1] if side.column_of is None else None for side in (rows, columns)])
        if left is not None and right is not None:
            shared = [name for name in left if name in right]
            dots = (
                a[:, [left[name] for name in shared]] @ b[:, [right[name] for name in shared]].T
            ).toarray()
        else:
            if self.kind == "rbf":  # far from the origin, the distances would be lost in rounding
                a, b = a - a[0], b - a[0]
            dots = a @ b.T
        return self._from_dots(dots, _squares(a)[:, None], _squares(b))

    def own_values(self, block: Vectors) -> Values:
        return self._from_dots(*[_squares(block.matrix)] * 3)

    def _from_dots(self, dots: Floats, left: Floats, right: Floats) -> Values:
        if self.kind == "rbf":
            return np.asarray(np.exp(self.gamma * (2 * dots - left - right).clip(max=0)))
        return (
            dots
            if self.kind == "linear"
            else reduce(logs.times, [self.gamma * dots + self.coef0] * self.degree)
        )


def _squares(matrix: Any) -> Floats:
    return np.asarray((matrix * matrix).sum(axis=1))


def _sparse_rows(matrix: Any) -> list[dict[int, float]]:
    rows = sparse.csr_array(matrix.reshape(-1, matrix.shape[-1])).tolil()
    return [dict(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True)]


def _vector(item: Any, index: int) -> Floats | dict[Hashable, float]:
    if sparse.issparse(item) and len(rows := _sparse_rows(item)) == 1:
        item = rows[0]
    try:
        numbers = np.array(list(item.values()) if isinstance(item, Mapping) else item, float, ndmin=1)
    except (TypeError, ValueError):
        raise ValueError(f"item {index} must be a vector of numbers, not {reprlib.repr(item)}") from None
    if numbers.ndim > 1 or not abs(numbers).max(initial=0) < LARGEST_FEATURE:
        raise ValueError(f"item {index} must be one vector of finite numbers, not {reprlib.repr(item)}")
    return dict(zip(item, numbers.tolist(), strict=True)) if isinstance(item, Mapping) else numbers


def _require_alike(lengths: list[int | None]) -> None:
    if len(kinds := list(dict.fromkeys(lengths))) > 1:
        first, other = ("is sparse" if length is None else f"has {length} numbers" for length in kinds[:2])
        raise ValueError(f"the vectors do not match: one {first}, and another {other}")


class PairKernel(Kernel):
    """A kernel on pairs, such as a question with an answer, from a kernel K on their halves.

    Parameters
    ----------
    kernel : Kernel
        The kernel K. It normalises by its own setting.
    combine : {"sum", "product", "preference"}
        For the pairs (a, b) and (c, d), the value is K(a, c) + K(b, d), or K(a, c) K(b, d), or
        K(a, c) + K(b, d) - K(a, d) - K(b, c). The last is for learning which half is the better.
    symmetric : bool, default False
        Whether (a, b) is the same as (b, a). If so, the value for (a, b) and (d, c) is added.
    normalize : bool, default False
        Whether to normalise the result.
    n_jobs : int, optional
        The number of threads. By default, that of `kernel`.

    Examples
    --------
    >>> from tk_lib import PartialTreeKernel, Tree
    >>> who, owls = Tree("who"), Tree("owls")
    >>> PairKernel(PartialTreeKernel()).gram([(who, owls), (owls, who)]).tolist()
    [[2.0, 0.0], [0.0, 2.0]]
    """

    def __init__(
        self,
        kernel: Kernel,
        combine: str = "sum",
        symmetric: bool = False,
        normalize: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel, self.combine, self.symmetric = kernel, combine, symmetric
        self.normalize, self.n_jobs = normalize, n_jobs

    def parts(self) -> Sequence[Kernel]:
        return [checked_kernel(self.kernel)]

    def check(self, items: Iterable[Any]) -> Sequence[Item]:
        pairs = super().check(items)
        for index, pair in enumerate(pairs):
            if not (isinstance(pair, Pair) or isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2):
                raise ValueError(f"item {index} must be a pair, as (first, second), not {reprlib.repr(pair)}")
        (kernel,) = self.parts()
        return list(zip(*(kernel.check([pair[half] for pair in pairs]) for half in (0, 1)), strict=True))

    def sizes(self, items: Sequence[Item]) -> list[int]:
        return list(map(max, *map(self.kernel.sizes, zip(*items, strict=True))))

    def prepare(self, items: Sequence[Item]) -> list[Block]:
        if self.combine not in ("sum", "product", "preference"):
            raise ValueError(f'combine must be "sum", "product" or "preference", not {self.combine!r}')
        if self.symmetric and self.combine == "preference":
            raise ValueError("a preference has an order, so it cannot be symmetric")
        return [Block(self.kernel, list(halves)) for halves in zip(*items, strict=True)]

    def compare(self, rows: list[Block], columns: list[Block]) -> Values:
        (a, b), (c, d) = rows, columns
        join = logs.times if self.combine == "product" else logs.plus
        straight = join(a.against(c), b.against(d))
        if not self.symmetric and self.combine != "preference":
            return straight
        crossed = join(a.against(d), b.against(c))
        return logs.plus(straight, crossed if self.symmetric else logs.times(crossed, -1.0))

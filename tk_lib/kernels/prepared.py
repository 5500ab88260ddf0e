"""Some items in the form that one kernel compares, and the normalising of their values."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt
from typing import Any

import numpy as np

from ..common import logs
from ..common.arrays import Floats
from ..common.logs import Values
from ..engine.jit import compiled
from ..engine.wide import fits

ROUNDING = 1e-14  # a cosine this close to 1 is 1, so that equal trees come out at exactly 1


class Block:
    """Items that one kernel has prepared. A kernel that is made of others keeps a block for each of them.

    Parameters
    ----------
    kernel : Kernel
        The kernel that prepares and compares the items.
    items : sequence
        Items that `kernel.check` has passed.

    Examples
    --------
    >>> from tk_lib import BagOfLabelsKernel, Tree
    >>> block = Block(BagOfLabelsKernel(), [Tree("A"), Tree("B")])
    >>> block.against(block).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    def __init__(self, kernel: Any, items: Sequence[Any]) -> None:
        if not isinstance(kernel.normalize, bool | np.bool_):  # such as a gap given in its place
            raise ValueError(f"normalize must be True or False, not {kernel.normalize!r}")
        self.kernel, self.data = kernel, kernel.prepare(items)
        self._scale: Values | None = None

    def against(self, columns: Block) -> Values:
        """The kernel's values between these items and those of `columns`, normalised if it says so."""
        values = self._checked(self.kernel.compare(self.data, columns.data))
        if not self.kernel.normalize:
            return values
        if columns is self and self._scale is None:
            self._scale = _inverse_root(values.diagonal())
        return _cosines(values, self.scale(), columns.scale())

    def scale(self) -> Values:
        """What normalises each item: 1 / sqrt(K(x, x)), or 0 for an item that has no fragments."""
        if self._scale is None:
            self._scale = _inverse_root(self.raw_diagonal())
        return self._scale

    def diagonal(self) -> Values:
        """The kernel's value of each item with itself, normalised if it says so."""
        return logs.sign(self.scale()) if self.kernel.normalize else self.raw_diagonal()

    def raw_diagonal(self) -> Values:
        """The same before this kernel normalises."""
        return self._checked([self.kernel.own_values(self.data)]).ravel()

    def _checked(self, given: Any) -> Values:
        """A user's kernel may return any numbers."""
        if logs.is_logs(values := np.asarray(given)) or fits(values := np.ascontiguousarray(values, float)):
            return values
        if not np.isfinite(values).all():
            raise ValueError(
                f"{type(self.kernel).__name__} gave {values[~np.isfinite(values)][0]} as a value"
            )
        return logs.as_logs(values)


def _inverse_root(values: Values) -> Values:
    if min(logs.sign(values).tolist()) < 0:
        raise ValueError("an item's value with itself is negative, so this is no kernel")
    if logs.is_logs(values):
        return logs.from_logs(-values["log"] / 2, values["sign"])
    return np.array([1 / sqrt(value) if value else 0.0 for value in values.tolist()])


def _cosines(values: Values, row_scale: Values, column_scale: Values) -> Values:
    if values.dtype == row_scale.dtype == column_scale.dtype == float:
        _scale_in_place(values, row_scale, column_scale)
        return values
    cosines = logs.times(logs.times(logs.as_logs(values), row_scale[:, None]), column_scale)
    rounding = ROUNDING * (1 + abs(logs.as_logs(values)["log"]))  # a logarithm's error grows with its size
    cosines["log"][abs(cosines["log"]) < rounding] = 0
    return cosines


@compiled
def _scale_in_place(values: Floats, row_scale: Floats, column_scale: Floats) -> None:
    for i in range(len(row_scale)):
        for j in range(len(column_scale)):
            cosine = values[i, j] * row_scale[i] * column_scale[j]
            values[i, j] = 1.0 if abs(cosine - 1) < ROUNDING else cosine

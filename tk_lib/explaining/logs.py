"""Explanations work in logarithms, and hand back floats where they can."""

from decimal import Decimal
from math import exp, inf, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common import logs as large
from ..common.arrays import Floats

Number = float | Decimal  # a Decimal only where float64 is too narrow; both take formats such as ".4g"
NOISE = 1e-11  # a sum this small, relative to its terms, has cancelled


def number(logarithm: float, sign: float = 1.0) -> Number:
    """The number with this logarithm, cut to the digits that a logarithm keeps, so that 3 comes back as 3."""
    if logarithm == -inf or abs(logarithm) < 700:
        return float(f"{sign * exp(logarithm):.13g}")
    return Decimal(f"{int(sign) * Decimal(logarithm).exp():.11e}")


class Signed(NamedTuple):
    """Numbers as the logarithms of their sizes, and their signs."""

    logs: Floats
    signs: Floats

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Signed":
        """From floats, or from the engine's wide numbers."""
        values = large.as_logs(values)
        return cls(values["log"], values["sign"])

    def total(self) -> tuple[float, float]:
        top = float(self.logs.max(initial=-inf))
        total = float(np.exp(self.logs - top) @ self.signs) if top > -inf else 0.0
        return (top + log(abs(total)), 1.0 if total > 0 else -1.0) if abs(total) > NOISE else (-inf, 1.0)


def signed_sums(terms: Signed, groups: NDArray[Any], count: int) -> Signed:
    """The sum of the terms in each of `count` groups."""
    top = np.full(count, np.finfo(float).min)
    np.maximum.at(top, groups, terms.logs)
    totals = np.bincount(groups, np.exp(terms.logs - top[groups]) * terms.signs, count)
    totals[abs(totals) < NOISE] = 0
    with np.errstate(divide="ignore"):
        return Signed(np.log(abs(totals)) + top, np.sign(totals))


def numbers(values: NDArray[Any]) -> list[list[Any]]:
    """A matrix of the engine's numbers as floats, or else all as Decimals."""
    if not large.is_logs(values):
        return list(values.tolist())
    return [[Decimal(str(number(*value))) for value in row] for row in values.tolist()]

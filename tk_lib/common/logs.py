"""Arithmetic on kernel values of any size.

An array of `Values` holds floats while they fit. If one of them does not, the array holds *logs*: each
entry is a record of the logarithm of the value's size, `["log"]`, and its sign, `["sign"]`. Both kinds are
NumPy arrays, so indexing and transposing work alike, and each function here takes either kind.
"""

import math
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats, Integers

Values = NDArray[Any]
Number = float | Decimal  # a value for users; both kinds take formats such as ".4g"
NOISE = 1e-11  # a sum this small, relative to its terms, has cancelled
LOGS = np.dtype([("log", float), ("sign", float)])
LARGEST = 1e250  # floats stay below this, so that a small value over a large one cannot underflow


class KernelOverflowError(OverflowError, ValueError):
    """A value that float64 can't hold."""


def from_logs(log: ArrayLike, sign: ArrayLike = 1.0) -> Values:
    """The values `sign * exp(log)`, kept as logs."""
    values = np.empty(np.shape(log), LOGS)
    values["log"] = np.where(sign, log, -np.inf)
    values["sign"] = np.where(values["log"] > -np.inf, sign, 0.0)
    return values


def is_logs(values: Values) -> bool:
    return bool(values.dtype == LOGS)


def as_logs(values: ArrayLike) -> Values:
    values = np.asarray(values)
    with np.errstate(divide="ignore"):
        return values if is_logs(values) else from_logs(np.log(abs(values)), np.sign(values))


def fits(values: Floats) -> bool:
    """Whether floats served. An overflow on the way leaves inf or NaN, and both fail this test."""
    return bool(values.max(initial=0) < LARGEST and values.min(initial=0) > -LARGEST)


def to_float(values: Values) -> Floats:
    if not is_logs(values):
        return values
    if (largest := values["log"].max(initial=0)) > np.log(np.finfo(float).max):
        raise KernelOverflowError(
            f"a kernel value of about 1e{largest / np.log(10):.0f} is too large for float64; "
            "use normalize=True, log_gram or a smaller decay"
        )
    return np.asarray(np.exp(values["log"]) * values["sign"])


def to_numbers(values: Values) -> Any:
    """One value or nested lists of them, for users: floats, and Decimals where float64 is too narrow."""
    return np.asarray(_each_to_number(values["log"], values["sign"]) if is_logs(values) else values).tolist()


def _to_number(size: float, sign: float) -> Number:
    """Only the digits that a logarithm keeps are given, so that 3 comes back as 3."""
    if not sign or abs(size) < 700:
        return float(f"{sign * math.exp(size):.13g}")
    power, rest = divmod(size / math.log(10), 1)
    return Decimal(f"{sign * 10**rest:.11f}e{power:.0f}")


_each_to_number = np.frompyfunc(_to_number, 2, 1)


def log(values: Values) -> Floats:
    """The natural logarithm; -inf where the value is exactly 0."""
    if (sign(values) < 0).any():
        raise ValueError("a kernel value is negative and has no logarithm; use a similarity that is not")
    with np.errstate(divide="ignore"):
        return values["log"].copy() if is_logs(values) else np.log(values)


def sign(values: Values) -> Floats:
    return values["sign"] if is_logs(values) else np.sign(values)


def times(x: Values, y: Values | float) -> Values:
    if (product := _in_floats(np.multiply, x, y)) is not None:
        return product
    x, y = as_logs(x), as_logs(y)
    return from_logs(x["log"] + y["log"], x["sign"] * y["sign"])


def plus(x: Values, y: Values | float) -> Values:
    if (total := _in_floats(np.add, x, y)) is not None:
        return total
    return np.asarray(sums(np.stack(np.broadcast_arrays(as_logs(x), as_logs(y))), [0])[0])


def sums(values: Values, starts: Integers | list[int], axis: int = 0) -> Values:
    """The sum of each run along `axis`. A run goes from one of `starts` to the next, and is not empty."""
    if not is_logs(values):
        return np.asarray(np.add.reduceat(values, starts, axis))
    top = np.maximum.reduceat(values["log"], starts, axis).clip(min=np.finfo(float).min)
    below_top = values["log"] - top.repeat(np.diff(starts, append=values.shape[axis]), axis)
    totals = as_logs(np.add.reduceat(np.exp(below_top) * values["sign"], starts, axis))
    totals["log"] += top
    return totals


def argmax(values: Values) -> Integers:
    """The place of each row's largest value."""
    if not is_logs(values):
        return np.asarray(values.argmax(axis=1))
    signs = values["sign"]
    sizes = signs * np.where(signs, values["log"], 0)
    return np.asarray(np.where(signs == signs.max(axis=1, keepdims=True), sizes, -np.inf).argmax(axis=1))


def _in_floats(operation: np.ufunc, x: Values, y: Values | float) -> Floats | None:
    if is_logs(x) or is_logs(np.asarray(y)):
        return None
    with np.errstate(over="ignore"):
        result: Floats = operation(x, y)
    return result if fits(result) else None

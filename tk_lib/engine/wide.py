"""Numbers that cannot overflow.

Kernel values are float64 while they fit. Past that they are *wide*: a mantissa and an exponent that
mean `mantissa * STEP ** exponent`, carried as the real and imaginary part of a complex128. A float
that is cast to complex gets exponent 0, which is its right wide form.

Compiled code does its arithmetic with `add` and `mul`, so numba builds both versions from one source.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from .jit import Floats, Indices, compiled, inner_loop

Number = Any  # float64 or wide
Numbers = NDArray[Any]
WIDE = np.complex128
BITS = 256
STEP = 2.0**BITS
SHRINK = (1.0, STEP**-1, STEP**-2, STEP**-3)
LARGEST = 1e250  # floats stay below this, so that a small value over a large one cannot underflow
ROUNDING = 1e-14


class KernelOverflowError(OverflowError, ValueError):
    """A value that float64 can't hold."""


@inner_loop
def _balanced(mantissa: float, exponent: float) -> complex:
    if abs(mantissa) > STEP:
        return complex(mantissa / STEP, exponent + 1)
    if 0 < abs(mantissa) < 1 / STEP:
        return complex(mantissa * STEP, exponent - 1)
    return complex(mantissa, exponent)


def _add_wide(x: complex, y: complex) -> complex:
    high, low = complex(x), complex(y)
    if high.real == 0 or (low.real != 0 and low.imag > high.imag):
        high, low = low, high
    return _balanced(high.real + low.real * SHRINK[min(int(abs(high.imag - low.imag)), 3)], high.imag)


def _mul_wide(x: complex, y: complex) -> complex:
    return _balanced(x.real * y.real, x.imag + y.imag)


def _either(plain: Callable[[Any, Any], Any], wide: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def choose(x, y):  # type: ignore[no-untyped-def]  # numba wants the signature of what it returns
        if numba.complex128 in (x, y):
            return lambda x, y: in_wide(x, y)
        return plain

    in_wide = inner_loop(wide)
    overload(plain, jit_options={"forceinline": True})(choose)
    return plain


add = _either(lambda x, y: x + y, _add_wide)
mul = _either(lambda x, y: x * y, _mul_wide)


@inner_loop
def add_into(total: Numbers, factor: float, values: Numbers) -> None:
    for k in range(len(values)):
        total[k] = add(total[k], mul(factor, values[k]))


@compiled
def _add_arrays(x: Numbers, y: Numbers) -> None:
    for k in range(len(x)):
        x[k] = add(x[k], y[k])


@compiled
def _mul_arrays(x: Numbers, y: Numbers) -> None:
    for k in range(len(x)):
        x[k] = mul(x[k], y[k])


@compiled
def sum_cells(values: Numbers, row_cell: Indices, column_cell: Indices, out: Numbers) -> None:
    """Add each value to the cell of `out` that its row and column belong to."""
    for i, row in enumerate(row_cell):
        for j, column in enumerate(column_cell):
            out[row, column] = add(out[row, column], values[i, j])


@compiled
def fits(values: Floats) -> bool:
    """Whether float64 served: an overflow on the way leaves inf or NaN in every value that it touches."""
    fitting = True
    for value in values.flat:
        fitting &= bool(abs(value) < LARGEST)
    return fitting


def is_wide(values: Numbers) -> bool:
    return values.dtype.kind == "c"


def widen(values: Numbers) -> Numbers:
    if is_wide(values):
        return values
    exponent = np.frexp(values)[1] // BITS
    return np.asarray(np.ldexp(values, -BITS * exponent) + 1j * exponent)


def _elementwise(plain: np.ufunc, wide: Callable[..., None], x: Numbers, y: Numbers | float) -> Numbers:
    y = np.asarray(y)
    if not is_wide(x) and not is_wide(y):
        with np.errstate(over="ignore"):
            result: Numbers = plain(x, y)
        if fits(result.reshape(1, -1)):
            return result
    result, other = (np.array(side, order="C") for side in np.broadcast_arrays(widen(x), widen(y)))
    wide(result.ravel(), other.ravel())
    return result


def plus(x: Numbers, y: Numbers | float) -> Numbers:
    return _elementwise(np.add, _add_arrays, x, y)


def times(x: Numbers, y: Numbers | float) -> Numbers:
    return _elementwise(np.multiply, _mul_arrays, x, y)


def inverse_root(values: Numbers) -> Numbers:
    """1 / sqrt(value), and 0 for 0."""
    inverse: Floats = np.divide(1, np.sqrt(values.real), out=np.zeros(len(values)), where=values.real > 0)
    if not is_wide(values):
        return inverse
    exponent, odd = np.divmod(values.imag, 2)
    return np.asarray(inverse / np.sqrt(STEP) ** odd - 1j * exponent)


@compiled
def _scale_to_cosines(values: Floats, row_scale: Floats, column_scale: Floats) -> None:
    for i in range(len(row_scale)):
        for j in range(len(column_scale)):
            cosine = values[i, j] * row_scale[i] * column_scale[j]
            values[i, j] = 1.0 if abs(cosine - 1) < ROUNDING else cosine


def cosines(values: Numbers, row_scale: Numbers, column_scale: Numbers) -> Numbers:
    """Scale rows and columns, in place where that is possible. Equal trees come out at exactly 1."""
    if is_wide(values) or is_wide(row_scale) or is_wide(column_scale):
        values = times(times(widen(values), row_scale[:, None]), column_scale)
        values[abs(to_float(values) - 1) < ROUNDING] = 1
    else:
        _scale_to_cosines(values, row_scale, column_scale)
    return values


def log(values: Numbers) -> Floats:
    """The natural logarithm; -inf where the value is exactly 0."""
    if (values.real < 0).any():
        raise ValueError("a kernel value is negative and has no logarithm; use a similarity that is not")
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values.real) + values.imag * np.log(STEP))


def log_size(values: Numbers) -> Floats:
    """The logarithm of the absolute value."""
    return log(abs(values.real) + 1j * values.imag if is_wide(values) else abs(values))


def argmax(values: Numbers) -> NDArray[np.int64]:
    """The place of each row's largest value."""
    if not is_wide(values):
        return np.asarray(values.argmax(axis=1))
    signs = np.sign(values.real)
    sizes = log_size(np.where(signs, values, 1))
    return np.asarray(
        np.where(signs == signs.max(axis=1, keepdims=True), signs * sizes, -np.inf).argmax(axis=1)
    )


def to_float(values: Numbers) -> Floats:
    if not is_wide(values):
        return values
    with np.errstate(over="ignore"):
        floats: Floats = np.ldexp(values.real, (BITS * values.imag.clip(-9, 9)).astype(np.int32))
    if np.isinf(floats).any():
        digits = log_size(values).max() / np.log(10)
        raise KernelOverflowError(
            f"a kernel value of about 1e{digits:.0f} is too large for float64; "
            "use normalize=True, log_gram or a smaller decay"
        )
    return floats

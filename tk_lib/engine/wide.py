"""The engine's numbers that cannot overflow. They never leave it: `to_values` turns them into logarithms.

A *wide* number is a mantissa and an exponent that mean `mantissa * STEP ** exponent`. They are carried as the
real and imaginary part of a complex128, so a float that is cast to complex is already in its wide form.
Compiled code does its arithmetic with `add` and `mul`, and numba builds both versions from one source.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from ..common import logs
from ..common.arrays import Floats
from ..common.logs import LARGEST, Values
from .jit import compiled, inner_loop

Number = Any  # float64 or wide
Numbers = NDArray[Any]
WIDE = np.complex128
STEP = 2.0**256
SHRINK = (1.0, STEP**-1, STEP**-2, STEP**-3)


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
    """One operation for both kinds of number. numba chooses by their types, once, when it compiles."""

    def in_python(x: Number, y: Number) -> Number:
        return wide(x, y) if isinstance(x, complex) or isinstance(y, complex) else plain(x, y)

    def choose(x, y):  # type: ignore[no-untyped-def]  # numba wants the signature of what it returns
        return (lambda x, y: in_wide(x, y)) if numba.complex128 in (x, y) else plain

    in_wide = inner_loop(wide)
    overload(in_python, jit_options={"forceinline": True})(choose)
    return in_python


add = _either(lambda x, y: x + y, _add_wide)
mul = _either(lambda x, y: x * y, _mul_wide)


@inner_loop
def add_into(total: Numbers, factor: float, values: Numbers) -> None:
    for k in range(len(values)):
        total[k] = add(total[k], mul(factor, values[k]))


@inner_loop
def multiply(values: Numbers, factor: float) -> None:
    for k in range(len(values)):
        values[k] = mul(factor, values[k])


@inner_loop
def copy(values: Numbers, into: Numbers) -> None:
    for k in range(len(values)):  # numba's assignment to a slice is much slower
        into[k] = values[k]


@compiled
def fits(values: Floats) -> bool:
    """`logs.fits`, in one pass and without NumPy's overhead, which would show in the time of one pair."""
    fitting = True
    for value in values.flat:
        fitting &= bool(abs(value) < LARGEST)
    return fitting


def to_values(numbers: Numbers) -> Values:
    if numbers.dtype != WIDE:
        return numbers
    values = logs.as_logs(numbers.real)
    values["log"] += numbers.imag * np.log(STEP)
    return values


def from_values(values: Values) -> Numbers:
    if not logs.is_logs(values):
        return values
    exponent, rest = np.divmod(np.where(values["sign"], values["log"], 0), np.log(STEP))
    return np.asarray(values["sign"] * np.exp(rest) + 1j * exponent)

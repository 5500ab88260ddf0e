"""How this package calls numba. With NUMBA_DISABLE_JIT=1 all of it runs as plain Python, for a debugger."""

from _signal import SIGINT, getsignal, raise_signal, signal  # `signal` adds enums, and microseconds
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Indices = NDArray[np.uint32]  # unsigned, so that numba emits no test for negative indices

# numba's cache misses an edit to a callee in another file, so entries are named after the whole engine.
FINGERPRINT = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    options |= {"nogil": True, "error_model": "numpy"}
    function.__qualname__ += f"_{FINGERPRINT:x}"
    try:
        fast: Any = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        fast = numba.njit(**options)(function)
    if fast is function:  # the JIT is off; like compiled code, plain code may overflow without a warning
        return cast(Function, np.errstate(all="ignore")(function))
    if function.__annotations__["return"] in (None, bool, int, float):
        return cast(Function, fast)
    guarded = wraps(function)(_uninterrupted(fast))
    overload(guarded, cast(Any, options), strict=False)(lambda *_: function)  # for compiled callers
    return cast(Function, guarded)


def inner_loop(function: Function) -> Function:
    """For code that only compiled code calls, and that allocates nothing.

    Counting references would double the time of the inner loops, and only numba's private option `_nrt`
    turns that off. So pyproject.toml allows no numba newer than the last one that we tested.
    """
    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def _uninterrupted(function: Callable[..., Any]) -> Callable[..., Any]:
    """Hold Ctrl-C back until the call is over.

    numba runs Python code to hand back an array, and crashes the process if that code is interrupted.
    """

    def call(*arguments: Any) -> Any:
        if current_thread() is not main_thread() or not callable(getsignal(SIGINT)):
            return function(*arguments)
        caught = []
        handler = signal(SIGINT, lambda *_: caught.append(True))
        try:
            return function(*arguments)
        finally:
            signal(SIGINT, handler)
            if caught:
                raise_signal(SIGINT)

    return call

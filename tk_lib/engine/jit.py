"""How this package calls numba."""

from _signal import SIGINT, getsignal, raise_signal, signal  # `signal` adds enums, and microseconds
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
import numpy as np
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Indices = NDArray[np.uint32]  # unsigned, so that numba emits no test for negative indices
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# numba's cache misses an edit to a callee in another file, so entries are named after the whole engine.
FINGERPRINT = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class Uninterrupted(CPUDispatcher):
    """Holds Ctrl-C back until the call is over.

    numba runs Python code to hand back an array, and crashes the process if that code is interrupted.
    """

    def __call__(self, *arguments: Any) -> Any:
        if current_thread() is not main_thread() or not callable(getsignal(SIGINT)):
            return super().__call__(*arguments)
        caught = []
        handler = signal(SIGINT, lambda *_: caught.append(True))
        try:
            return super().__call__(*arguments)
        finally:
            signal(SIGINT, handler)
            if caught:
                raise_signal(SIGINT)


def compiled(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    function.__qualname__ += f"_{FINGERPRINT:x}"
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process instead
        dispatcher.enable_caching()
    if function.__annotations__["return"] not in (None, bool, float):
        dispatcher.__class__ = Uninterrupted
    return cast(Function, dispatcher)


def inner_loop(function: Function) -> Function:
    """For code that only compiled code calls, and that allocates nothing: it skips reference counting."""
    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))

"""How this package calls numba."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Indices = NDArray[np.uint32]  # unsigned, so that numba emits no test for negative indices
Floats = NDArray[np.float64]

# numba's cache misses an edit to a callee in another file, so entries are named after the whole engine.
FINGERPRINT = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def compiled(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    function.__qualname__ += f"_{FINGERPRINT:x}"
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process instead
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inner_loop(function: Function) -> Function:
    """For code that only compiled code calls, and that allocates nothing: it skips reference counting."""
    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))

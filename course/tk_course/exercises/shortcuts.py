"""Notice an answer that gets the right values by a way that its task rules out."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Callable, Collection, Iterator
from types import CodeType, ModuleType
from typing import Any

import tk_lib

from .feedback import expect

# These hold what the exercises ask students to write.
READY_MADE = ("tk_course.checks", "tk_lib.engine", "tk_lib.fragments", "tk_lib.simple")


def expect_own_work(
    answer: Callable[..., Any], without: Collection[str] = (), given: Collection[str] = ()
) -> None:
    """Refuse a function that leaves its work to the library's kernels, or uses a name in `without`.

    The notebook's functions that it calls are read too, except those that the task has `given`.
    """
    waiting: list[tuple[str, Any]] = [("one of the library's kernels", answer)]
    seen = set()
    while waiting:
        name, value = waiting.pop()
        expect(not _is_ready_made(value), f"This leaves the work to {name}. Write it out yourself.")
        function = inspect.unwrap(value) if callable(value) else value  # looks through @cache and @njit
        if not inspect.isfunction(function) or function.__module__ != "__main__" or function in seen:
            continue
        seen.add(function)
        for step in _instructions(function.__code__):
            if step.opcode in dis.hasname and (used := step.argval) not in given:
                expect(used not in without, f"This uses `{used}`, and the task is to do without it.")
                if step.opname == "LOAD_GLOBAL":
                    waiting.append((f"`{used}`", function.__globals__.get(used)))
                elif used.endswith("Kernel"):  # as in `tk_lib.ElasticTreeKernel`
                    waiting.append((f"`{used}`", getattr(tk_lib, used, None)))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of a function, and of the functions and comprehensions inside it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_ready_made(value: Any) -> bool:
    kind = value if isinstance(value, type) else type(value)
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
    return issubclass(kind, tk_lib.Kernel) and home.startswith("tk_lib") or home.startswith(READY_MADE)

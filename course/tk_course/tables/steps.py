"""One progress bar for a lesson's cell that does several long things in turn."""

from collections.abc import Callable, Collection
from typing import TypeVar

from tk_lib.common.progress import Progress

Item = TypeVar("Item")
Value = TypeVar("Value")


def each(work: Callable[[Item], Value], items: Collection[Item], name: str = "Working") -> dict[Item, Value]:
    """`{item: work(item) for item in items}`, with a progress bar if that takes more than a few seconds."""
    results = {}
    with Progress(name, len(items)) as progress:
        for item in items:
            with progress.step():
                results[item] = work(item)
    return results

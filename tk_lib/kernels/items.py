"""Check the trees and forests that users pass to a kernel."""

import reprlib
from collections.abc import Iterable
from typing import Any

from ..common.arguments import as_list
from ..tree import Forest, Tree

Item = Any  # a tree or a forest, unless the kernel's `check` says otherwise


def as_forest(item: object, name: str = "the argument") -> Forest:
    if isinstance(item, Tree):
        return (item,)
    is_collection = isinstance(item, Iterable) and not isinstance(item, str | bytes)
    trees: tuple[Any, ...] = tuple(item) if is_collection else (item,)  # type: ignore[arg-type]
    if not trees:
        raise ValueError(f"{name} is an empty forest; a forest needs at least one tree")
    for tree in trees:
        if not isinstance(tree, Tree):
            hint = "; Tree.parse reads brackets, and read_trees a file" if isinstance(tree, str) else ""
            raise ValueError(f"{name} must be a Tree or a sequence of Trees, not {reprlib.repr(tree)}{hint}")
    return trees


def as_forests(items: Iterable[Item]) -> list[Forest]:
    """Each item as a forest. A tree is a forest of one."""
    return list(map(as_forest, checked_trees(items)))


def checked_trees(items: Iterable[Item]) -> list[Tree | Forest]:
    """A list in which a tree stays a tree, and a forest is a tuple."""
    if not (listed := as_list(items, "trees or forests")):
        raise ValueError("no trees were given")
    return [x if isinstance(x, Tree) else as_forest(x, f"item {k}") for k, x in enumerate(listed)]


def node_counts(items: Iterable[Tree | Forest]) -> list[int]:
    return [len(item.labels) if isinstance(item, Tree) else sum(map(len, item)) for item in items]

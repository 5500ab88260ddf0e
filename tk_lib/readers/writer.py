"""Saving trees as brackets."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import brackets
from ..tree import Tree
from .files import SUFFIXES, Location
from .sources import ARCHIVE, plain_suffix, write_bytes


def write_trees(
    path: Location, trees: Iterable[Tree | Sequence[Tree]], labels: Iterable[object] | None = None
) -> None:
    """Save trees, one a line after `label<TAB>`, so that `read_trees` and `read_labeled` give them back.

    Forests are written in SVM-Light-TK's format. A name that ends in .gz, .bz2 or .xz is compressed.
    """
    path = Path(path).expanduser()
    if plain_suffix(path.name) in SUFFIXES or ARCHIVE.search(path.name):
        raise ValueError(f"{path}: write_trees writes brackets; use a name such as {path.stem}.trees")
    items = [trees] if isinstance(trees, Tree) else list(trees)
    if not items:
        raise ValueError("there are no trees to write")
    forests = [list(item) if isinstance(item, Iterable) else [item] for item in items]
    for index, forest in enumerate(forests):
        if not forest or not all(isinstance(tree, Tree) for tree in forest):
            raise ValueError(
                f"item {index} is neither a Tree nor a list of one or more: {items[index]!r:.60}"
            )
    if all(isinstance(item, Tree) for item in items):
        rows = [str(item) for item in items]
    else:
        rows = ["".join(f"|BT| {_protect(str(t), '[|]')} " for t in forest) + "|ET|" for forest in forests]
    if labels is not None:
        labels = list(labels)
        if any(not isinstance(label, str) and str(label) in ("None", "nan", "<NA>") for label in labels):
            raise ValueError("some labels are missing (None or NaN); leave those trees out")
        names = [_protect(brackets.escape(str(label)), r'["|]|^[#<*+]') for label in labels]
        if len(names) != len(rows):
            raise ValueError(f"there are {len(rows)} trees, but {len(names)} labels")
        rows = [f"{name}\t{row}" for name, row in zip(names, rows, strict=True)]
    write_bytes(path, "".join(f"{row}\n" for row in rows).encode())


def _protect(text: str, characters: str) -> str:
    """Escape the characters that a reader would take for part of the file's layout."""
    return re.sub(characters, brackets.code, text)

"""Saving trees as brackets."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from ..brackets import NEEDS_ESCAPE, escape
from ..tree import Tree
from .example import Pair
from .folders import SUFFIXES
from .peers import plain_number
from .sources import ARCHIVE, Location, as_path, plain_suffix, write_bytes


def write_trees(path: Location, trees: Iterable[Any], labels: Iterable[object] | None = None) -> None:
    """Save trees, one a line, so that `read_trees` and `read_labeled` give them back.

    Parameters
    ----------
    path : str or Path
        The file to write, in UTF-8. A name that ends in .gz, .bz2 or .xz is compressed.
    trees : iterable
        Trees, or forests (written in SVM-Light-TK's format), or `Pair`s of trees (in KeLP's).
    labels : iterable, optional
        A class for each item. It is written before the tree, with a tab between.

    Examples
    --------
    >>> write_trees("two.trees", [Tree.parse("(N owl)"), Tree.parse("(N bat)")], ["bird", "mammal"])
    >>> from pathlib import Path
    >>> Path("two.trees").read_text()
    'bird\\t(N owl)\\nmammal\\t(N bat)\\n'
    """
    path = as_path(path)
    if plain_suffix(path.name) in SUFFIXES or ARCHIVE.search(path.name):
        raise ValueError(f"{path}: write_trees writes brackets; use a name such as {path.stem}.trees")
    items = [trees] if isinstance(trees, Tree) else list(trees)
    if not items:
        raise ValueError("there are no trees to write")
    are_plain = all(isinstance(item, Tree) for item in items)
    rows = [str(item) if are_plain else _record(item, index) for index, item in enumerate(items)]
    if labels is not None:
        if isinstance(labels, str | Mapping | Set) or getattr(labels, "ndim", 1) != 1:
            raise ValueError(f"labels must be a list or a single column, not this {type(labels).__name__}")
        if len(names := [_name(label, are_plain) for label in labels]) != len(rows):
            raise ValueError(f"there are {len(rows)} trees, but {len(names)} labels")
        rows = [f"{name}\t{row}" for name, row in zip(names, rows, strict=True)]
    write_bytes(path, "".join(f"{row}\n" for row in rows).encode())


def _record(item: Any, index: int, marker: str = "|BT|") -> str:
    if isinstance(item, Pair):
        return "|<| {} |,| {} |>|".format(*(_record(half, index, "|BT:tree|") for half in item[:]))
    forest = list(item) if isinstance(item, Iterable) and marker == "|BT|" else [item]
    if not forest or not all(isinstance(tree, Tree) for tree in forest):
        raise ValueError(f"item {index} is neither a Tree nor a list of one or more: {item!r:.60}")
    return "".join(marker + " " + str(tree).replace("|", r"\u{7c}") + " " for tree in forest) + "|ET|"


def _name(label: object, is_plain: bool) -> str:
    """The label, without the characters that a reader would take for part of the file's layout."""
    if not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT"):
        raise ValueError("some labels are missing (None or NaN); leave those trees out")
    is_respelt = not is_plain and isinstance(label, str) and plain_number(label) != label
    return escape(str(label), NEEDS_ESCAPE + r'|["|]|^[#<*+]' + "|^." * is_respelt)

"""Tag-only skeletons of three real manuals. shipped/README.md has their credits and licences."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from tk_lib import Tree

SHIPPED = Path(__file__).parent / "shipped"


def libreoffice() -> tuple[list[Tree], list[str]]:
    """Trees and labels: 134 guide pages of Writer ("swriter") and 97 of Calc ("scalc").

    This was the best of 24 pairs of manuals tried. On most, tree kernels did not beat bag of labels.
    """
    trees, labels, _ = _load("libreoffice")
    return trees, labels


def apache() -> tuple[list[Tree], list[str], list[str]]:
    """Trees, labels ("en" or "ja") and page names of the Apache HTTP Server's manual.

    Two translations of a page share a name and nearly a tree. Pass the names as `groups`,
    to `balanced_draw` or to a cross-validation.
    """
    return _load("apache")


def gimp() -> tuple[list[Tree], list[list[int]]]:
    """Trees and marks: 69 pages of GIMP's help, each with the picture of its dialog marked."""
    trees, marks, _ = _load("gimp")
    return trees, [[int(mark)] for mark in marks]


def page_names(manual: str) -> list[str]:
    """The file name of each tree of "libreoffice", "apache" or "gimp"."""
    return _load(manual)[2]


def balanced_draw(
    labels: Sequence[Hashable], per_class: int = 30, seed: int = 0, groups: Sequence[Hashable] | None = None
) -> list[int]:
    """The sorted indices of a random `per_class` items of each class, never two of one group."""
    rng = np.random.default_rng(seed)
    names: list[Hashable] = list(range(len(labels)) if groups is None else groups)
    members: dict[Hashable, list[int]] = {label: [] for label in labels}
    for item, label in enumerate(labels):
        members[label].append(item)
    drawn: dict[Hashable, int] = {}
    for label in sorted(members, key=lambda label: len(members[label])):  # the scarce class picks first
        free = {names[item]: item for item in rng.permutation(members[label]) if names[item] not in drawn}
        if len(free) < per_class:
            raise ValueError(f"class {label!r} has {len(free)} items to draw from, not {per_class}")
        drawn.update(list(free.items())[:per_class])
    return sorted(map(int, drawn.values()))


def _load(manual: str) -> tuple[list[Tree], list[str], list[str]]:
    if manual not in ("libreoffice", "apache", "gimp"):
        raise ValueError(f'the manuals are "libreoffice", "apache" and "gimp", not {manual!r}')
    rows = [row.split("\t") for row in (SHIPPED / f"{manual}.tsv").read_text(encoding="utf-8").splitlines()]
    return [Tree.parse(row[2]) for row in rows], [row[1] for row in rows], [row[0] for row in rows]

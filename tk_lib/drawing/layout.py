"""Where a drawing puts each node, in pixels. The static pictures and the widgets share it."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

from ..tree import Tree

FONT_SIZE = 13
NODE_HEIGHT = 24
LEVEL_HEIGHT = 48
GAP = 10
LONGEST_LABEL = 28
ABRIDGED_DEPTH = 30


@dataclass(frozen=True)
class Layout:
    """The boxes of a drawing, in pre-order; `x` and `y` are their centres.

    A box shows one node, or stands for a run of hidden siblings with all below them.
    """

    nodes: list[int]  # the node shown, or the first one hidden
    hidden: list[int]  # how many nodes the box stands for; 0 if it shows one
    parents: list[int]  # the box above; -1 for the root
    texts: list[str]
    widths: list[int]
    x: list[int]
    y: list[int]
    width: int
    height: int


def layout(tree: Tree, shown: Collection[int] | None = None) -> Layout:
    """A tidy layout: parents are centred, and subtrees stand as close as their outlines allow.

    If `shown` is given, any other node but the root is folded away with its subtree.
    """
    nodes, hidden, parents, box_of = [0], [0], [-1], {0: 0}
    node = 1
    while node < len(tree):
        parent = box_of[tree.parents[node]]
        size = 0 if shown is None or node in shown else tree.sizes[node]
        if size and hidden[-1] and parents[-1] == parent:
            hidden[-1] += size
        else:
            box_of[node] = len(nodes)
            nodes.append(node)
            hidden.append(size)
            parents.append(parent)
        node += size or 1

    texts = [f"+{n:,}" if n else box_text(tree.labels[node]) for node, n in zip(nodes, hidden, strict=True)]
    widths = [max(NODE_HEIGHT + 2, 2 * ceil(text_width(text) / 2) + 16) for text in texts]
    children: list[list[int]] = [[] for _ in nodes]
    for box in range(1, len(nodes)):
        children[parents[box]].append(box)

    # Packing from one side leaves small subtrees leaning that way; the mean of both sides does not.
    mirrored = _pack([row[::-1] for row in children], widths)
    centres = [(one - other) / 2 for one, other in zip(_pack(children, widths), mirrored, strict=True)]
    left = min(centre - width / 2 for centre, width in zip(centres, widths, strict=True))
    x = [round(centre - left) for centre in centres]
    y = [tree.depths[node] * LEVEL_HEIGHT + NODE_HEIGHT // 2 for node in nodes]
    right = max(centre + width // 2 for centre, width in zip(x, widths, strict=True))
    return Layout(nodes, hidden, parents, texts, widths, x, y, right, max(y) + NODE_HEIGHT // 2)


def abridge(tree: Tree, max_nodes: int, first: Iterable[int] = ()) -> set[int]:
    """The nodes to show of a large tree: those in `first`, with their ancestors, then the top levels."""
    if len(tree) <= max_nodes:
        return set(range(len(tree)))
    shown = {0}
    top = (node for node in range(len(tree)) if tree.depths[node] < ABRIDGED_DEPTH)
    for node in [*first, *sorted(top, key=tree.depths.__getitem__)]:
        if len(shown) >= max_nodes:
            break
        while node not in shown:
            shown.add(node)
            node = tree.parents[node]
    return shown


def printable(text: str) -> str:
    """The text with its invisible characters spelled out, such as `\\n`. Scripts need their joiners."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


@lru_cache(maxsize=4096)
def box_text(label: str) -> str:
    """The label, cut to fit. Explanations join two labels as `x~y`, and each of them keeps its beginning."""
    texts = [printable(half[: LONGEST_LABEL + 1]) for half in label.split("~", 1)]
    return "~".join(text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…" for text in texts)


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """An estimate for a sans-serif font, so that the same tree gives the same picture on any machine."""
    return FONT_SIZE * sum(map(_hundredths_of_em, text)) / 100


def _hundredths_of_em(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 105
    if character in "fijlrtI .,:;!|'/()[]-":
        return 31
    if character in "mwMW@%…—":
        return 90
    return 71 if character.isupper() else 57


@dataclass
class _Outline:
    """The left and right edge of each level, deepest first, to each of which `shift` is to be added."""

    left: list[float]
    right: list[float]
    shift: float = 0.0

    def join(self, other: "_Outline") -> tuple["_Outline", float]:
        """Move `other` to just clear this on the right: the joint outline, and how far it moved."""
        levels = range(-min(len(self.left), len(other.left)), 0)
        offset = max(self.right[level] - other.left[level] for level in levels) + GAP
        moved = offset + self.shift - other.shift
        other.shift += moved
        # Only the shallower outline is copied, which keeps the whole layout linear.
        if len(self.left) >= len(other.left):
            self.right[levels.start :] = [edge + offset for edge in other.right]
            return self, moved
        other.left[levels.start :] = [edge - offset for edge in self.left]
        return other, moved


def _pack(children: Sequence[Sequence[int]], widths: Sequence[int]) -> list[float]:
    """Each box's centre, when every subtree is pushed as far left as it goes (Reingold and Tilford)."""
    x = [0.0] * len(widths)  # at first from the parent, in the end from the root
    outlines: dict[int, _Outline] = {}
    for box in reversed(range(len(widths))):
        row = children[box]
        outline = outlines.pop(row[0]) if row else _Outline([], [])
        for child in row[1:]:
            outline, x[child] = outline.join(outlines.pop(child))
        middle = x[row[-1]] / 2 if row else 0.0
        for child in row:
            x[child] -= middle
        outline.shift -= middle
        outline.left.append(-widths[box] / 2 - outline.shift)
        outline.right.append(widths[box] / 2 - outline.shift)
        outlines[box] = outline
    for box, row in enumerate(children):
        for child in row:
            x[child] += x[box]
    return x

"""Pictures and tables of fragments and of the arithmetic that counts them, for lessons 01 to 04."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tk_lib import OrderedTreeKernel, Tree, fragments, top_fragments
from tk_lib.drawing import Drawing, Highlight, draw

from .style import GREY, plot
from .table import Table

# Equation 6's terms: the step back from the cell being filled, and its shade.
NEIGHBOURS = {(0, 0): "#ffd280", (1, 0): "#a9d8f5", (0, 1): "#a9d8f5", (1, 1): "#9fe3cd"}


def draw_fragments(tree: Tree, kind: str) -> Drawing:
    """Every fragment of `tree`, the smallest first, with its count."""
    counts = fragments.counts(tree, kind)
    ordered = sorted(counts, key=lambda fragment: (len(fragment), fragment.labels))
    return draw(ordered, [f"× {counts[fragment]:g}" for fragment in ordered])


def draw_places(fragment: Tree, tree: Tree, kind: str) -> Drawing:
    """`fragment`, then `tree` once for each place where it occurs."""
    places = sorted(found.nodes for found in fragments.occurrences(tree, kind) if found.fragment == fragment)
    captions = [f"place {number}" for number in range(1, len(places) + 1)] or ["does not occur"]
    highlights = [range(len(fragment)), *(places or [()])]
    return draw([fragment, *[tree] * len(captions)], ["fragment", *captions], highlights, embedded=True)


def draw_planted(first: Tree, second: Tree, tree: Tree) -> Drawing:
    """Two patterns, and where they lie in a tree that has too many fragments to list."""
    places = {}
    for colour, pattern in ("blue", first), ("orange", second):
        shared = top_fragments(
            OrderedTreeKernel(), pattern, tree, k=len(fragments.counts(pattern, "ordered"))
        )
        places[colour] = next(found.in_b.nodes for found in shared if found.fragment == pattern)
    highlights: list[Highlight] = [{"blue": range(len(first))}, {"orange": range(len(second))}, places]
    return draw([first, second, tree], ["pattern", "pattern", "a positive tree"], highlights)


def pair_table(
    rows: Sequence[Tree | str], columns: Sequence[Tree | str], value: Callable[..., float], caption: str
) -> Table:
    """`value(row, column)` for all pairs, with a dot for 0. Each row or column must be distinct."""
    cells = {_name(x): {_name(y): f"{v:.4g}" if (v := value(x, y)) else "·" for y in columns} for x in rows}
    return Table(cells, caption)


@plot("The S table filled in cell by cell, each from its three neighbours")
def s_table_steps(a: Tree, b: Tree, table: Sequence[Sequence[float]], value: Callable[..., float]) -> Figure:
    """One panel for each inner cell of the roots' S `table`."""
    xs, ys = a.children, b.children
    figure = Figure(figsize=(2.9 * len(ys), 2.0 * len(xs)))
    panels = figure.subplots(len(xs), len(ys), squeeze=False)
    for i, j in product(range(1, len(xs) + 1), range(1, len(ys) + 1)):
        axes = panels[i - 1, j - 1]
        for row, column in product(range(len(xs) + 1), range(len(ys) + 1)):
            shade = NEIGHBOURS.get((i - row, j - column), "white")
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=shade, edgecolor=GREY))
            if (row, column) <= (i, j) or column == 0:
                axes.text(column, row, f"{table[row][column]:g}", ha="center", va="center", size=12)
        up, left, corner = table[i - 1][j], table[i][j - 1], table[i - 1][j - 1]
        sums = f"{up:g} + {left:g} − {corner:g} + {corner:g}·{value(xs[i - 1], ys[j - 1]):g}"
        axes.set_xlabel(f"S({i}, {j}) = {sums} = {table[i][j]:g}\n")
        axes.set_xticks(range(len(ys) + 1), ["none", *map(_name, ys)])
        axes.set_yticks(range(len(xs) + 1), ["none", *map(_name, xs)])
        axes.set(xlim=(-0.55, len(ys) + 0.55), ylim=(len(xs) + 0.55, -0.55), frame_on=False)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
    return figure


@plot("Normalised kernel values against the decay")
def decay_plot(decays: Sequence[float], curves: Mapping[str, Sequence[float]], title: str) -> Figure:
    figure = Figure()
    axes = figure.subplots()
    for name, values in curves.items():
        axes.plot(decays, values, label=name)
    axes.legend(loc="lower left")
    axes.set(title=title, xlabel="decay λ", ylabel="normalised kernel", xlim=(0, 1), ylim=(0, 1.02))
    return figure


@plot("Gram matrices as heat maps")
def gram_plot(grams: Mapping[str, np.ndarray]) -> Figure:
    figure = Figure(figsize=(8, 3.2))
    for axes, (name, gram) in zip(figure.subplots(1, len(grams)), grams.items(), strict=True):
        figure.colorbar(axes.imshow(gram, cmap="Blues", vmin=0), shrink=0.85)
        axes.set(title=name, xlabel="tree", ylabel="tree")
    return figure


def _name(item: Tree | str) -> str:
    return item.label if isinstance(item, Tree) and len(item) == 1 else str(item)

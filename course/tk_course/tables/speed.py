"""The pictures of lesson 09, which show what each idea of the engine saves."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tk_lib import OrderedTreeKernel, Tree
from tk_lib.drawing import COLOURS as SHADES
from tk_lib.drawing import Drawing, draw

from .style import COLOURS, GREY, plot

FILLS = [fill for fill, _ in SHADES.values()]


@plot("Fragments and pairs of nodes against the size of a page")
def growth_plot(sizes: Sequence[int], occurrences: Sequence[int]) -> Figure:
    figure = Figure()
    axes = figure.subplots()
    axes.scatter(sizes, np.array(occurrences, float), 10, COLOURS[1], label="fragments to list")
    axes.scatter(sizes, np.square(sizes), 10, COLOURS[0], label="pairs of nodes")
    axes.set(title="The work for one page against itself", xlabel="nodes of the page", yscale="log")
    axes.legend(loc="upper left")
    return figure


@plot("A grid of pairs of nodes, in which the visited cells are shaded")
def pair_grid(
    rows: Sequence[Tree], columns: Sequence[Tree], skip: bool = False, merge: bool = False
) -> Figure:
    """C for the roots of some subtrees. With `skip`, pairs of different labels are not visited.

    With `merge`, equal subtrees share a row or a column, which says how many copies it stands for.
    """
    left, top = ([tree.label for tree in side] for side in (rows, columns))
    if merge:
        left, top = (
            [f"{n} × {_name(tree)}" for tree, n in Counter(side).items()] for side in (rows, columns)
        )
        rows, columns = list(Counter(rows)), list(Counter(columns))
    figure, kernel, visited = Figure(figsize=(6.4, 4)), OrderedTreeKernel(decay=1), 0
    axes = figure.subplots()
    for (i, a), (j, b) in product(enumerate(rows), enumerate(columns)):
        value = kernel.node_values(a, b)[0, 0]
        visited += bool(value or not skip)
        fill = SHADES["blue"][0] if value else "white" if skip else SHADES["grey"][0]
        axes.add_patch(
            Rectangle((j - 0.5, i - 0.5), 1, 1, facecolor=fill, edgecolor="#e8eaed" if skip else "white")
        )
        if value or not skip:
            axes.text(j, i, f"{value:g}", ha="center", va="center", color="black" if value else GREY)
    axes.set_yticks(range(len(rows)), left)
    axes.set_xticks(range(len(columns)), top, rotation=35 * merge, ha="left" if merge else "center")
    axes.set(xlim=(-0.55, len(columns) - 0.45), ylim=(len(rows) - 0.45, -0.55), aspect=0.8, frame_on=False)
    axes.set_xlabel(f"{visited} pairs are visited.", size=11)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    return figure


def draw_repeats(trees: Sequence[Tree], captions: Sequence[str]) -> Drawing:
    """The trees, with one colour for the roots of each subtree that occurs more than once among them."""
    everywhere = [[tree.subtree(node) for node in range(len(tree))] for tree in trees]
    listed = [subtree for subtrees in everywhere for subtree in subtrees]
    repeated = [subtree for subtree in dict.fromkeys(listed) if listed.count(subtree) > 1]
    highlights = [
        {
            colour: [node for node, subtree in enumerate(subtrees) if subtree == wanted]
            for colour, wanted in zip(SHADES, repeated, strict=False)
        }
        for subtrees in everywhere
    ]
    return draw(trees, captions, highlights)


@plot("The children of a group of nodes, read node by node and read strip by strip")
def strips_plot(group: Sequence[Tree]) -> Figure:
    """The widest node of the `group` comes first."""
    figure, depth = Figure(figsize=(10, 2.9)), group[0].arities[0]
    titles = f"Pair by pair: {len(group)} short loops", f"One against many: {depth} long loops, or strips"
    for by_strip, (axes, title) in enumerate(zip(figure.subplots(1, 2), titles, strict=True)):
        for b, node in enumerate(group):
            for j, child in enumerate(node.children):
                fill = FILLS[(j if by_strip else b) % 5]
                width, height = (1.0, 0.8) if by_strip else (0.84, 1.0)
                axes.add_patch(Rectangle((b - width / 2, j - height / 2), width, height, facecolor=fill))
                axes.text(b, j, _name(child), ha="center", va="center", size=8.5)
        axes.set_xticks(range(len(group)), [node.label for node in group])
        axes.set_yticks(range(depth), [f"child {j + 1}" for j in range(depth)])
        axes.set(title=title, xlim=(-0.6, len(group) - 0.4), ylim=(depth - 0.4, -0.6), frame_on=False)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
    return figure


@plot("The time of each way to compute the Gram matrix, on this machine")
def race(
    ways: Mapping[str, Callable[[Sequence[Tree]], object]], corpora: Mapping[str, Sequence[Tree]]
) -> Figure:
    figure = Figure(figsize=(9, 2.4))
    panels = figure.subplots(1, len(corpora), sharey=True, squeeze=False)[0]
    for axes, (name, trees) in zip(panels, corpora.items(), strict=True):
        times = [_milliseconds(way, trees) for way in ways.values()]
        bars = axes.barh(list(ways), times, color=[GREY, *COLOURS])
        axes.bar_label(bars, [f"{ms:,.0f} ms" for ms in times], padding=3)
        axes.set(title=name, xlim=(0, 1.25 * max(times)), ylim=(len(ways) - 0.4, -0.6), xticks=[])
        axes.spines["bottom"].set_visible(False)
    return figure


def _milliseconds(way: Callable[[Sequence[Tree]], object], trees: Sequence[Tree]) -> float:
    way(trees[:2])  # this may compile
    start = time.process_time()
    way(trees)
    return 1000 * (time.process_time() - start)


def _name(tree: Tree) -> str:
    text = str(tree) if len(tree) > 1 else tree.label
    return text if len(text) <= 12 else f"({tree.label} …)"

"""Data and plots for 07, real corpora."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, TypeVar

from matplotlib.figure import Figure

import tk_data
from tk_lib import Tree, read_conllu, read_trees
from tk_lib.text import Arc, Paragraph, Span, join

from .steps import each
from .style import COLOURS, GREY, plot

T = TypeVar("T")
Labelled = tuple[list[Paragraph], list[str], list[str]]  # paragraphs, labels and groups


def held_out_gum(unit: Any = "paragraph") -> Labelled:
    """GUM by genre, without every third document: rules and settings were developed on those."""
    files = list(zip(sorted(tk_data.gum()), sorted(tk_data.gum(".ptb")), strict=True))

    def read(index: int) -> list[Any]:
        words, brackets = files[index]
        paragraphs = read_conllu(words.path, unit, phrases=read_trees(brackets.path))
        return [(paragraph, words.label, words.group) for paragraph in paragraphs if len(paragraph) > 1]

    documents = each(read, [index for index in range(len(files)) if index % 3], "Reading GUM")
    return _columns([row for rows in documents.values() for row in rows])


def passages(data: Labelled, words: int) -> Labelled:
    """Documents cut into passages of at least so many words."""
    return _columns(
        [(part, *rest) for whole, *rest in zip(*data, strict=True) for part in whole.passages(words)]
    )


def per_document(data: Labelled, count: int) -> Labelled:
    """At most `count` paragraphs of each document, evenly spaced, so that no long one decides the score."""
    return _columns([row for rows in _documents(data) for row in _evenly(rows, count)])


def one_in_ten(data: Labelled, rare: str) -> Labelled:
    """One paragraph of the class `rare`, evenly spaced, for every nine of the others."""
    rows = list(zip(*data, strict=True))
    common = [row for row in rows if row[1] != rare]
    return _columns(common + _evenly([row for row in rows if row[1] == rare], len(common) // 9))


def whole_documents(data: Labelled) -> Labelled:
    """Each document's paragraphs as one."""
    return _columns([(join(row[0] for row in rows), *rows[0][1:]) for rows in _documents(data)])


def _documents(data: Labelled) -> list[list[Any]]:
    return [list(rows) for _, rows in groupby(zip(*data, strict=True), lambda row: row[0].document)]


def _evenly(items: list[T], count: int) -> list[T]:
    return (
        [items[(2 * k + 1) * len(items) // (2 * count)] for k in range(count)]
        if len(items) > count
        else items
    )


def _columns(rows: Sequence[Any]) -> Labelled:
    return [row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows]


def rst_tree(paragraph: Paragraph) -> Tree:
    """The paragraph's whole RST tree. A unit is its relation, over its head's tag and its satellites."""
    above: dict[Span, Arc] = {arc.source: arc for arc in paragraph.arcs if arc.kind == "rst"}
    tops = sorted({arc.target for arc in above.values()} - set(above))
    order = list(tops)
    for unit in order:  # grows, so that nuclei come before their satellites
        order += [satellite for satellite, arc in above.items() if arc.target == unit]
    parts: dict[Span, list[tuple[Span, Tree]]] = {unit: [] for unit in order}
    trees = {}
    for unit in reversed(order):
        parts[unit].append((unit, Tree(paragraph.head_word(unit).xpos)))
        label = above[unit].relation if unit in above else "nucleus"
        trees[unit] = Tree(label, [tree for _, tree in sorted(parts[unit])])
        if unit in above:
            parts[above[unit].target].append((unit, trees[unit]))
    return Tree("rst", [trees[unit] for unit in tops])


@plot("Accuracy on the questions against the rank of the approximation")
def rank_plot(accuracies: Mapping[int, float], exact: float) -> Figure:
    figure = Figure()
    axes = figure.subplots()
    axes.plot(
        list(accuracies), list(accuracies.values()), "o-", color=COLOURS[0], label="Nyström, linear model"
    )
    axes.axhline(exact, color=GREY, linestyle="--", label="whole Gram matrix, SVM")
    axes.set(xscale="log", xlabel="rank (landmark trees)", ylabel="accuracy, %")
    axes.set_xticks(list(accuracies), map(str, accuracies))
    axes.minorticks_off()
    axes.legend(loc="lower right")
    return figure

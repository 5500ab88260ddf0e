"""Scores, plots and example pages for 05, node marking."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tk_lib import Tree

from .style import COLOURS, GREY, plot

Marks = Sequence[Collection[int]]
Run = tuple[Marks, Marks]  # the marks found, and the true ones

# Kashima and Koyanagi's figures as printed: precision and recall in per cent, and F1.
PAPER_TABLE_3 = {
    1: ("98.6", "55.9", "0.713"),
    2: ("100.0", "80.8", "0.899"),
    3: ("100.0", "83.4", "0.910"),
    4: ("100.0", "90.0", "0.947"),
    5: ("99.1", "94.1", "0.965"),
}
PAPER_TABLE_4 = {"ordered": ("11.9", "79.6", "0.207"), "elastic": ("99.3", "68.6", "0.811")}
MEASURES = "precision", "recall", "F1"


def measures(found: Marks, true: Marks) -> tuple[float, float, float]:
    """Precision, recall and F1 over all trees, in per cent. Marking nothing has precision 0."""
    hits = sum(len(set(a) & set(b)) for a, b in zip(found, true, strict=True))
    given, wanted = sum(map(len, found)), sum(map(len, true))
    return 100 * hits / max(given, 1), 100 * hits / wanted, 200 * hits / (given + wanted)


def ours(runs: Sequence[Run], group: str = "ours", only: Collection[str] = MEASURES) -> dict[Any, Any]:
    """The cells of a table's row."""
    columns = zip(MEASURES, zip(*(measures(*run) for run in runs), strict=True), strict=True)
    return {(group, name): list(values) for name, values in columns if name in only}


def papers(printed: tuple[str, str, str]) -> dict[Any, Any]:
    precision, recall, f1 = printed
    cells = precision, recall, f"{100 * float(f1):.1f}"
    return {("the paper", name): cell for name, cell in zip(MEASURES, cells, strict=True)}


def by_rule(key: Callable[[Tree, int], Hashable], trees: Sequence[Tree], marks: Marks, label: str) -> Marks:
    """Mark each tree by the set of keys that has the best F1 on all the other trees."""
    keys = [{n: key(tree, n) for n in range(len(tree)) if tree.labels[n] == label} for tree in trees]
    all_seen = Counter(name for by_node in keys for name in by_node.values())
    all_right = Counter(by_node[n] for by_node, nodes in zip(keys, marks, strict=True) for n in nodes)
    found = []
    for by_node, nodes in zip(keys, marks, strict=True):
        seen, right = all_seen - Counter(by_node.values()), all_right - Counter(by_node[n] for n in nodes)
        precision = {name: right[name] / seen[name] for name in right}
        choices = [
            {name for name in right if precision[name] >= cut} for cut in sorted(set(precision.values()))
        ]
        f1 = [
            sum(map(right.__getitem__, c)) / (sum(map(seen.__getitem__, c)) + right.total()) for c in choices
        ]
        found.append([node for node, name in by_node.items() if name in choices[np.argmax(f1)]])
    return found


def false_positives(found: Marks, true: Marks) -> list[int]:
    return [len(set(a) - set(b)) for a, b in zip(found, true, strict=True)]


def bursts(runs: Sequence[Run]) -> dict[str, Any]:
    """The cells of a row on how false positives spread over pages."""
    counts = np.array([false_positives(*run) for run in runs])
    return {
        "false positives": counts.sum(axis=1).tolist(),
        "pages with any": (counts > 0).sum(axis=1).tolist(),
        "on the worst page": counts.max(axis=1).tolist(),
        "F1": [measures(*run)[2] for run in runs],
    }


@plot("F1 against the polynomial's degree, for the paper's method, the anchored kernel and the paper")
def degree_plot(series: Mapping[str, Mapping[int, Sequence[Run]]]) -> Figure:
    figure = Figure()
    axes = figure.subplots()
    for name, by_degree in series.items():
        f1 = np.array([[measures(*run)[2] for run in runs] for runs in by_degree.values()])
        axes.errorbar(
            list(by_degree), f1.mean(axis=1), f1.std(axis=1, ddof=1), marker="o", capsize=3, label=name
        )
    printed = [100 * float(row[2]) for row in PAPER_TABLE_3.values()]
    axes.plot(list(PAPER_TABLE_3), printed, "s--", color=GREY, label="the paper's figures")
    axes.set(xlabel="degree", ylabel="F1, %", xticks=list(PAPER_TABLE_3), ylim=(0, 102))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


@plot("False positives on each page, one row of bars for each method")
def burst_plot(runs: Mapping[str, Run]) -> Figure:
    figure = Figure(figsize=(7, 1.15 * len(runs) + 0.5))
    rows = figure.subplots(len(runs), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, (name, run) in zip(rows, runs.items(), strict=True):
        counts = false_positives(*run)
        axes.bar(range(len(counts)), counts, color=COLOURS[1])
        axes.set_title(f"{name}: {sum(counts)} in all")
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    rows[-1].set_xlabel("page")
    figure.supylabel("false positives", fontsize=10)
    return figure


def shop_pages() -> list[str]:
    """Eight pages of a made-up shop. Banners, thumbnails and prices come in varying numbers and orders."""
    goods = "kettle", "teapot", "toaster", "whisk", "ladle", "sieve", "grater", "skillet"
    pages = []
    for k, name in enumerate(goods):
        banners = '<img src="sale.png">' * (k % 3)
        related = "".join(f'<li><a><img src="{other}_small.jpg"></a></li>' for other in goods[: k % 2 + 1])
        prices = [f'<span class="price">€{12 + 3 * k}</span>', f'<span class="was">€{20 + 3 * k}</span>']
        pages.append(
            f'<nav><img src="logo.png">{banners}</nav>'
            f'<main><h1>{name}</h1><img src="{name}.jpg" alt="Our {name}">'
            f"<p>{''.join(prices[:: -1 if k % 3 == 1 else 1])}</p></main><ul>{related}</ul>"
        )
    return pages

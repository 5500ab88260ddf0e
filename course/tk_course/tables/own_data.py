"""A folder to practise on, and the plots, for the lesson on your own data."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import tk_data
from tk_lib import Kernel, Tree, read_examples
from tk_lib.plots import gram_heatmap

from .style import GREY, plot

PROGRAMS = {"swriter": "writer", "scalc": "calc"}
VOID_TAGS = {"br", "col", "hr", "img", "input", "link", "meta"}  # HTML gives these no end tag


def save_guides(folder: Path) -> None:
    """Write LibreOffice's guide pages, tags only, as HTML files in a subfolder for each program."""
    for tree, label, name in zip(*tk_data.libreoffice(), tk_data.page_names("libreoffice"), strict=True):
        path = folder / PROGRAMS[label] / Path(name).name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"<!DOCTYPE html>{_html(tree)}", encoding="utf-8")


def file_names(folder: Path | str, **options: Any) -> list[str]:
    """Where each item of `read_labeled` comes from: its file, and its line if the file has several."""
    with warnings.catch_warnings(action="ignore"):  # `read_labeled` has given them already
        examples = read_examples(folder, **options)
    root, counts = Path(folder).expanduser(), Counter(example.path for example in examples)
    names = []
    for example in examples:
        path = Path(example.path)
        name = path.relative_to(root).as_posix() if root in path.parents else path.name
        names.append(name if counts[example.path] == 1 else f"{name}, line {example.line}")
    return names


def _html(tree: Tree) -> str:
    markup = [""] * len(tree)
    for node in reversed(range(len(tree))):
        tag, inside = tree.labels[node], "".join(markup[child] for child in tree.child_nodes[node])
        markup[node] = f"<{tag}>" if tag in VOID_TAGS else f"<{tag}>{inside}</{tag}>"
    return markup[0]


@plot("Heat maps of the Gram matrix at several decays")
def heatmaps(kernels: Sequence[Kernel], trees: Sequence[Tree], labels: Sequence[str]) -> Figure:
    figure = Figure(figsize=(4.2 * len(kernels), 3.5))
    for ax, kernel in zip(figure.subplots(1, len(kernels)), kernels, strict=True):
        gram_heatmap(kernel.gram(trees), labels, ax)
        ax.set_title(f"decay {kernel.decay:g}")
    return figure


@plot("Accuracy against the number of landmarks")
def rank_plot(scores: Mapping[int, Sequence[float]], exact: float) -> Figure:
    figure = Figure()
    ax, runs = figure.subplots(), np.array(list(scores.values()))
    ax.errorbar(
        list(scores), runs.mean(axis=1), runs.std(axis=1, ddof=1), marker="o", label="Nyström features"
    )
    ax.axhline(exact, color=GREY, linestyle="--", label="the whole Gram matrix")
    ax.set(xscale="log", xlabel="landmarks (the rank)", ylabel="accuracy, %")
    ax.set_xticks(list(scores), [str(rank) for rank in scores])
    ax.legend(loc="lower right")
    return figure

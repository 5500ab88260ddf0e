"""Kashima and Koyanagi's Tables 1 and 2: leave-one-out over many trials, beside the paper's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tk_data import balanced_draw
from tk_lib import Kernel, PolynomialKernel, PrecomputedKernel, VotedPerceptron

from .steps import each
from .style import COLOURS, GREY, plot
from .table import Table

Trial = tuple[Sequence[Any], Sequence[Any]]  # trees and their classes
Results = Mapping[str, Mapping[Any, Sequence[float]]]  # by method, then by setting: each trial's accuracy
Paper = Mapping[str, Sequence[float]]  # by method: the accuracy at each degree

DEGREES = (1, 2, 3, 4, 5)
PAPER_TABLE_1 = {
    "bag of labels": (57.8, 55.6, 56.7, 57.8, 55.0),
    "ordered": (80.5, 84.4, 80.6, 76.1, 76.1),
}
PAPER_TABLE_2 = {
    "bag of labels": (41.7, 55.0, 58.3, 51.7, 51.7),
    "ordered": (63.3, 71.7, 75.0, 80.0, 71.7),
    "elastic": (61.7, 60.0, 66.7, 60.0, 63.3),
}


def draws(
    items: Sequence[Any], classes: Sequence[str], count: int, groups: Sequence[str] | None = None
) -> list[Trial]:
    """`count` random draws of 30 + 30 items. No draw holds two items of one group."""
    chosen = (balanced_draw(classes, seed=seed, groups=groups) for seed in range(count))
    return [([items[i] for i in draw], [classes[i] for i in draw]) for draw in chosen]


def by_degree(
    kernel: Kernel, trials: Sequence[Trial], degrees: Sequence[int] = DEGREES
) -> dict[int, list[float]]:
    """For each degree, each trial's leave-one-out accuracy in per cent."""
    scores: dict[int, list[float]] = {degree: [] for degree in degrees}

    def run(seed: int) -> None:
        trees, classes = trials[seed]
        computed = PrecomputedKernel(kernel, trees)
        for degree in degrees:
            # Each trial has its own order of training, so that the spread includes that luck too.
            perceptron = VotedPerceptron(PolynomialKernel(computed, degree), random_state=seed)
            scores[degree].append(100 * float(np.mean(perceptron.leave_one_out(trees, classes) == classes)))

    each(run, range(len(trials)), "Trials")
    return scores


def accuracies(kernel: Kernel, trials: Sequence[Trial]) -> list[float]:
    """Each trial's leave-one-out accuracy in per cent, with the kernel alone."""
    return by_degree(kernel, trials, [1])[1]


def wins(scores: Sequence[float], rival: Sequence[float]) -> str:
    """Two methods compared trial by trial, which takes the luck of the draw out of the difference."""
    lead = np.subtract(scores, rival)
    ahead, behind = int(np.sum(lead > 0)), int(np.sum(lead < 0))
    return f"{lead.mean():+.1f} points; ahead in {ahead} of {len(lead)} trials, behind in {behind}"


def accuracy_table(results: Results, data: str, paper: Paper | None = None, setting: str = "degree") -> Table:
    """A row for each setting and a column for each method, with the paper's figure beside ours."""
    rows: dict[Any, dict[Any, Any]] = {}
    for method, by_setting in results.items():
        for value, scores in by_setting.items():
            row = rows.setdefault(value, {})
            row[(method, "ours") if paper else method] = scores
            if paper and method in paper:
                row[method, "paper"] = paper[method][DEGREES.index(value)]
    caption = f"{data} Leave-one-out accuracy in %, mean ± standard deviation of {len(scores)} trials."
    return Table(rows, f"{caption} Guessing scores 50.", corner=setting)


@plot("Each method's accuracy in every trial, and its mean, beside guessing")
def accuracy_plot(results: Results, paper: Paper | None = None, setting: str = "degree") -> Figure:
    figure = Figure(figsize=(8, 3.4))
    panels = figure.subplots(1, len(results), sharey=True, squeeze=False)[0]
    for axes, (method, by_setting) in zip(panels, results.items(), strict=True):
        places, scores = np.arange(len(by_setting)), np.array(list(by_setting.values()))
        spread = places[:, None] + np.linspace(-0.2, 0.2, scores.shape[1])  # equal scores stay visible
        axes.axhline(50, color=GREY, linestyle=":", label="guessing")
        axes.plot(spread.ravel(), scores.ravel(), ".", color=COLOURS[5], markersize=3, label="one trial")
        axes.plot(places, scores.mean(axis=1), "o-", color=COLOURS[0], label="our mean")
        if paper and method in paper:
            axes.plot(places, paper[method], "x--", color=GREY, label="the paper, on its own data")
        axes.set(title=method, xlabel=setting, xticks=places, xticklabels=list(map(str, by_setting)))
        axes.grid(axis="y", alpha=0.25)
    panels[0].set(ylabel="accuracy, %", ylim=(None, 101))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    return figure

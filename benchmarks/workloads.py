"""The trees that the benchmarks use, and the clock."""

import runpy
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

import tk_data
from tk_lib import Tree

Rows = Iterator[dict[str, object]]


@dataclass
class Setup:
    reference: Path
    svmlight: Path | None

    @cached_property
    def baseline(self) -> Any:
        path = self.reference / "baseline" / "baseline.py"
        return SimpleNamespace(**runpy.run_path(str(path))) if path.exists() else None


@cache
def questions() -> list[Tree]:
    return list(tk_data.questions("train")[0])


def same_initial(a: str, b: str) -> float:
    return 0.1 + 0.3 * (a[0] == b[0]) + 0.6 * (a == b)


def recombined(trees: list[Tree], count: int) -> list[Tree]:
    """A larger corpus of the same kind: each tree has one subtree swapped for another with its label."""
    random, places = np.random.default_rng(0), defaultdict(list)
    for tree in trees:
        for node, label in enumerate(tree.labels):
            places[label].append((tree, node))
    corpus = []
    for k in range(count):
        tree = trees[k % len(trees)]
        node = int(random.integers(1, len(tree)))
        donor, place = places[tree.labels[node]][random.integers(len(places[tree.labels[node]]))]
        corpus.append(tree.replace(node, donor.subtree(place)))
    return corpus


def random_tree(size: int, seed: int) -> Tree:
    """Ten labels, and each node under a random earlier one, so that little is shared."""
    random, children = np.random.default_rng(seed), [[] for _ in range(size)]
    for node in range(size - 1, 0, -1):
        children[random.integers(node)].append(Tree("ABCDEFGHIJ"[random.integers(10)], children[node]))
    return Tree("A", children[0])


def timed(call: Callable[..., Any], *arguments: Any, runs: int = 3) -> tuple[Any, float]:
    """The result, and the shortest time of some runs. The first of them also warms the compiled code."""
    seconds = []
    for _ in range(runs):
        result = None
        began = time.perf_counter()
        result = call(*arguments)
        seconds.append(time.perf_counter() - began)
    return result, min(seconds)


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 0.9995e-3 else f"{seconds * 1e6:.3g} µs"

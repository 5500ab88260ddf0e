"""Where a candidate stands. A fragment can't say "the first" or "right after": it may skip any sibling."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats
from ..tree import Tree
from .kernels import Candidate, CandidateKernel, runs_by_tree

LEVELS = 8  # the candidate and its nearest ancestors
FACTS = 6  # at each level


class FactTable(NamedTuple):
    """For each slot and candidate, the number of its fact; -1 for a level above the root."""

    numbers: dict[Hashable, int]
    facts: NDArray[np.int32]


class PlaceKernel(CandidateKernel):
    """Counts the facts about their places that two candidates share.

    A candidate and each of its seven nearest ancestors give six facts: the labels of that node's two
    neighbours, its rank among the siblings with its label, and the candidate's rank among the nodes with
    the same labels up to that level. Each rank is counted from the first and from the last.
    """

    def __init__(self, normalize: bool = True, n_jobs: int | None = None) -> None:
        self.normalize, self.n_jobs = normalize, n_jobs

    def sizes(self, items: Sequence[Candidate]) -> list[int]:
        return [FACTS] * len(items)

    def prepare(self, items: Sequence[Candidate]) -> FactTable:
        numbers: dict[Hashable, int] = {}
        facts = np.full((len(items), LEVELS * FACTS), -1, np.int32)
        found = (place for tree, nodes in runs_by_tree(items) for place in _places(tree, nodes))
        for row, place in zip(facts, found, strict=True):
            row[: len(place)] = [numbers.setdefault(fact, len(numbers)) for fact in place]
        return FactTable(numbers, facts.T.copy())

    def compare(self, rows: FactTable, columns: FactTable) -> Floats:
        # -2 matches nothing. It comes last too, where the columns' -1 looks it up.
        renumbered = np.array([*(rows.numbers.get(fact, -2) for fact in columns.numbers), -2], np.int32)
        shared = np.zeros((rows.facts.shape[1], columns.facts.shape[1]), np.uint8)
        for ours, theirs in zip(rows.facts, renumbered[columns.facts], strict=True):
            shared += ours[:, None] == theirs
        return shared.astype(float)


def _places(tree: Tree, nodes: list[int]) -> Iterator[list[Hashable]]:
    labels, parents = tree.labels, tree.parents

    def ancestry(node: int) -> list[int]:
        line = [node]
        while len(line) < LEVELS and line[-1]:
            line.append(parents[line[-1]])
        return line

    @cache
    def among_children(parent: int) -> dict[int, list[Hashable]]:
        children = tree.child_nodes[parent] if parent >= 0 else (0,)
        names = [labels[child] for child in children]
        around = zip(_ranks(names), [None, *names], [*names[1:], None], strict=False)
        return {
            child: [(labels[child], fact) for fact in (*ranks, left, right)]
            for child, (ranks, left, right) in zip(children, around, strict=True)
        }

    sought = {labels[node] for node in nodes}
    lines = {node: ancestry(node) for node, label in enumerate(labels) if label in sought}
    paths = {node: tuple(labels[above] for above in line) for node, line in lines.items()}
    ranks = [
        dict(zip(paths, _ranks([path[: level + 1] for path in paths.values()]), strict=True))
        for level in range(LEVELS)
    ]
    for node in nodes:
        place: list[Hashable] = []
        for level, above in enumerate(lines[node]):
            path, (first, last) = paths[node][: level + 1], ranks[level][node]
            place += (path, first), (path, last), *among_children(parents[above])[above]
        yield place


def _ranks(keys: Sequence[Hashable]) -> list[tuple[int, int]]:
    """For each key, how many equal ones come before it and after it."""
    total, seen, ranks = Counter(keys), dict.fromkeys(keys, 0), []
    for key in keys:
        ranks.append((seen[key], total[key] - seen[key] - 1))
        seen[key] += 1
    return ranks

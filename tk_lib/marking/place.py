"""Where a candidate stands. A fragment can't say "the first" or "right after": it may skip any sibling."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache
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

    Parameters
    ----------
    normalize : bool, default True
        Whether to give the cosine.
    n_jobs : int, optional
        The number of threads.
    tree_ranks : bool, default True
        Without it, the last two facts give only the labels up to that level. A rank in the whole tree
        changes with the length of every list on a page, so `NodeMarker` leaves it out.

    Examples
    --------
    >>> from tk_lib import Tree
    >>> short, long = Tree("ul", ["li"] * 3), Tree("ul", ["li"] * 9)
    >>> PlaceKernel()((short, 2), (long, 2)) > PlaceKernel()((short, 2), (long, 5))
    True
    """

    tree_ranks = True

    def __init__(self, normalize: bool = True, n_jobs: int | None = None, tree_ranks: bool = True) -> None:
        self.normalize, self.n_jobs, self.tree_ranks = normalize, n_jobs, tree_ranks

    def sizes(self, items: Sequence[Candidate]) -> list[int]:
        return [FACTS] * len(items)

    def prepare(self, items: Sequence[Candidate]) -> FactTable:
        numbers: dict[Hashable, int] = {}
        facts = np.full((len(items), LEVELS * FACTS), -1, np.int32)
        found = (
            place
            for tree, nodes in runs_by_tree(items)
            for place in map(_places(tree, self.tree_ranks), nodes)
        )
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

    def own_values(self, block: FactTable) -> Floats:
        return np.asarray((block.facts >= 0).sum(axis=0), float)


@lru_cache(2)  # a long page spans many blocks
def _places(tree: Tree, tree_ranks: bool) -> Callable[[int], list[Hashable]]:
    """A function from a node to the facts about its place."""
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

    by_label = defaultdict(list)
    for node, label in enumerate(labels):
        by_label[label].append(node)

    @cache
    def among_alike(label: str) -> dict[int, list[Hashable]]:
        lines = {node: ancestry(node) for node in by_label[label]}
        paths = [tuple(labels[above] for above in line) for line in lines.values()]
        ranks = [_ranks([path[: level + 1] for path in paths]) for level in range(LEVELS * tree_ranks)]
        places: dict[int, list[Hashable]] = {node: [] for node in lines}
        for k, (node, line) in enumerate(lines.items()):
            for level, above in enumerate(line):
                path, (first, last) = paths[k][: level + 1], ranks[level][k] if tree_ranks else (0, 0)
                places[node] += (path, first), (path, last), *among_children(parents[above])[above]
        return places

    return lambda node: among_alike(labels[node])[node]


def _ranks(keys: Sequence[Hashable]) -> list[tuple[int, int]]:
    """For each key, how many equal ones come before it and after it."""
    total, seen, ranks = Counter(keys), dict.fromkeys(keys, 0), []
    for key in keys:
        ranks.append((seen[key], total[key] - seen[key] - 1))
        seen[key] += 1
    return ranks

"""Judge a candidate by its surroundings, so that its score does not change with the length of the page."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from ..common.logs import Values
from ..tree import Tree
from .kernels import AnchoredKernel, Candidate, runs_by_tree

LEVELS = 6  # of ancestors
REACH = 3  # siblings on each side; below a sibling, as many levels and as many children of each node
OWN_CHILDREN = 6  # below the candidate itself, more children are kept
SIZE = 64  # about as much work as a tree of so many nodes

Flat = tuple[tuple[str, int], ...]  # each node's label and number of children, in pre-order


class NearbyKernel(AnchoredKernel):
    """The anchored kernel between the surroundings of two candidates, and not their whole trees.

    The surroundings are six ancestors, three siblings on each side of the candidate and of each ancestor,
    and the first few nodes below all of these. A run of siblings that look the same counts as one, so a
    list has the same surroundings at any length.

    Parameters
    ----------
    kernel : OrderedTreeKernel or ElasticTreeKernel
        Its decay, similarity, normalisation and `n_jobs` apply.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree
    >>> short, long = Tree("ul", ["li"] * 2), Tree("ul", ["li"] * 900)
    >>> NearbyKernel(OrderedTreeKernel())((short, 1), (long, 500))
    1.0
    """

    def sizes(self, items: Sequence[Candidate]) -> list[int]:
        return [SIZE] * len(items)

    def prepare(self, items: Sequence[Candidate]) -> Any:
        number: dict[tuple[Flat, int], int] = {}  # most items of a list have the same surroundings
        found = (one for tree, nodes in runs_by_tree(items) for one in map(_surroundings(tree), nodes))
        numbers = [number.setdefault(one, len(number)) for one in found]
        distinct = [(Tree.from_preorder(*zip(*flat, strict=True)), node) for flat, node in number]
        return super().prepare(distinct), numbers

    def compare(self, rows: Any, columns: Any) -> Values:
        values: Values = super().compare(rows[0], columns[0]).take(rows[1], axis=0).take(columns[1], axis=1)
        return values


@lru_cache(2)  # a long page spans many blocks
def _surroundings(tree: Tree) -> Callable[[int], tuple[Flat, int]]:
    """A function from a node to its surroundings, and its index in them."""

    @cache
    def top(node: int, depth: int = REACH, width: int = REACH) -> Flat:
        children = tree.child_nodes[node][:width] if depth else ()
        return sum(
            (top(child, depth - 1, width) for child in children), ((tree.labels[node], len(children)),)
        )

    @cache
    def folded(parent: int) -> tuple[list[int], list[Flat]]:
        """The first child of each run of children that look the same, and what they look like."""
        runs = [(next(run), look) for look, run in groupby(tree.child_nodes[parent], top)]
        return [first for first, _ in runs], [look for _, look in runs]

    def around(node: int) -> tuple[Flat, int]:
        flat, index = top(node, 2, OWN_CHILDREN), 0
        for _ in range(min(LEVELS, tree.depths[node])):
            firsts, looks = folded(parent := tree.parents[node])
            k = bisect_right(firsts, node) - 1
            left, right = looks[max(k - REACH, 0) : k], looks[k + 1 : k + 1 + REACH]
            before = sum(left, ((tree.labels[parent], len(left) + 1 + len(right)),))
            flat, index, node = sum(right, before + flat), index + len(before), parent
        return flat, index

    return around

"""Kernels between candidates. A candidate is a pair (tree, index of a node)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from numbers import Integral
from typing import Any

import numpy as np

from ..common import logs
from ..common.jobs import current_job, require_memory
from ..common.logs import Values
from ..engine import wide
from ..engine.block import TreeBlock, compare_subtrees, match_labels
from ..engine.outside import Spine, fill_outside
from ..engine.wide import Numbers
from ..kernels import ElasticTreeKernel, Kernel, OrderedTreeKernel
from ..kernels.similarity import MARK
from ..tree import Tree

Candidate = tuple[Tree, int]
DENSE = 6  # the anchored kernel keeps a value for every pair of subtrees, so its blocks are smaller


def mark(tree: Tree, node: int) -> Tree:
    """The tree with a mark between `node` and its parent."""
    return tree.replace(node, Tree(MARK, [tree.subtree(node)]))


def runs_by_tree(candidates: Sequence[Candidate]) -> list[tuple[Tree, list[int]]]:
    """Each run of candidates in one tree, as that tree and their nodes."""
    runs = [list(run) for _, run in groupby(candidates, key=lambda candidate: id(candidate[0]))]
    return [(run[0][0], [node for _, node in run]) for run in runs]


class Candidates:
    """A block of candidates: their trees, each stored once, and the spine that leads down to them."""

    def __init__(
        self, kernel: OrderedTreeKernel | ElasticTreeKernel, candidates: Sequence[Candidate]
    ) -> None:
        runs = runs_by_tree(candidates)
        self.block: TreeBlock = kernel.prepare([(tree,) for tree, _ in runs])
        parent, nodes, first_child, children, child_spine, own, roots = [0], [0], [0, 0], [], [], [], []
        offset = 0
        for tree, run in runs:
            on_spine = set()
            for node in run:
                while node >= 0 and node not in on_spine:
                    on_spine.add(node)
                    node = tree.parents[node]
            number = defaultdict(int, {node: len(nodes) + k for k, node in enumerate(sorted(on_spine))})
            for node in sorted(on_spine):
                parent.append(number[tree.parents[node]])
                nodes.append(offset + node)
                if not on_spine.isdisjoint(tree.child_nodes[node]):
                    children += [offset + child for child in tree.child_nodes[node]]
                    child_spine += [number[child] for child in tree.child_nodes[node]]
                first_child.append(len(children))
            own += [number[node] for node in run]
            roots += [number[0]] * len(run)
            offset += len(tree)
        subtree_at = self.block.subtree_at
        fields = parent, subtree_at[nodes], first_child, subtree_at[children], child_spine
        self.spine = Spine(*(np.array(field, np.uint32) for field in fields))
        self.own, self.subtrees, self.roots = own, self.spine.subtree[own], self.spine.subtree[roots]


class CandidateKernel(Kernel):
    """A kernel whose items are candidates."""

    def _item(self, item: Any) -> Candidate:
        match item:
            case (Tree() as tree, Integral() as node) if 0 <= int(node) < len(tree):
                return tree, int(node)
        raise ValueError("a candidate must be a pair of a Tree and the index of one of its nodes")

    def check(self, items: Iterable[Any]) -> Sequence[Candidate]:
        if not (candidates := list(map(self._item, items))):
            raise ValueError("no candidates were given")
        return candidates


class AnchoredKernel(CandidateKernel):
    """Counts only those fragments of two marked trees that hold the mark.

    `kernel` is an ordered or elastic kernel; its decay, similarity, normalisation and `n_jobs` apply.
    """

    def __init__(self, kernel: OrderedTreeKernel | ElasticTreeKernel) -> None:
        self.kernel = kernel

    @property
    def normalize(self) -> bool:  # type: ignore[override]
        return self._base().normalize

    def parts(self) -> Sequence[Kernel]:
        return [self._base()]

    def _base(self) -> OrderedTreeKernel | ElasticTreeKernel:
        if not isinstance(self.kernel, OrderedTreeKernel | ElasticTreeKernel):
            raise ValueError(
                f"marking needs an OrderedTreeKernel or an ElasticTreeKernel, not {self.kernel!r}"
            )
        return self.kernel

    def sizes(self, items: Sequence[Candidate]) -> list[int]:
        trees = [tree for tree, _ in items]  # further candidates in the same tree cost next to nothing
        return [DENSE * len(tree) * (k == 0 or tree is not trees[k - 1]) for k, tree in enumerate(trees)]

    def prepare(self, items: Sequence[Candidate]) -> Any:
        return Candidates(self._base(), items)

    def compare(self, rows: Any, columns: Any) -> Values:
        return self._anchored(rows, columns)[0]

    def _anchored(self, rows: Candidates, columns: Candidates) -> tuple[Values, Values]:
        """λ · O · (1 + W) for each pair of candidates, and W for each pair of subtrees."""
        a, b, job = rows.block, columns.block, current_job()
        below, matching = compare_subtrees(a, b, below=True), match_labels(a, b)
        shape = len(rows.spine.parent), len(columns.spine.parent)
        require_memory(16 * shape[0] * shape[1], "anchoring this many candidates", "allow fewer `candidates`")

        def outside(below: Numbers) -> Numbers:
            table = np.zeros(shape, below.dtype)
            fill_outside(
                a.rule, a.graph, rows.spine, b.graph, columns.spine,
                b.family, matching, below, table, job.stop,
            )  # fmt: skip
            job.check()
            return table[np.ix_(rows.own, columns.own)]

        around = outside(below)
        if around.dtype != wide.WIDE and not wide.fits(around):
            around = outside(wide.from_values(logs.as_logs(below)))
        below = wide.to_values(below)
        inside = logs.plus(below[np.ix_(rows.subtrees, columns.subtrees)], 1.0)
        return logs.times(logs.times(wide.to_values(around), inside), a.rule.decay), below


class MarkedTreeKernel(AnchoredKernel):
    """Kashima and Koyanagi's reduction: `kernel` between the two whole marked trees.

    An elastic fragment steps over a mark, so the value is that of the plain trees plus the anchored one.
    For the ordered kernel the mark cuts an edge. There the marked trees go to the engine, which merges
    all that they share and is left with the marks' ancestors.
    """

    def _is_elastic(self) -> bool:
        return self._base().kind == "elastic"

    def sizes(self, items: Sequence[Candidate]) -> list[int]:
        if self._is_elastic():
            return super().sizes(items)
        ancestors = [4 * tree.depths[node] + 1 for tree, node in items]
        return [size // DENSE + extra for size, extra in zip(super().sizes(items), ancestors, strict=True)]

    def prepare(self, items: Sequence[Candidate]) -> Any:
        if self._is_elastic():
            return super().prepare(items)
        return self.kernel.prepare([(mark(tree, node),) for tree, node in items])

    def compare(self, rows: Any, columns: Any) -> Values:
        if not self._is_elastic():
            return self.kernel.compare(rows, columns)
        anchored, below = self._anchored(rows, columns)
        return logs.plus(anchored, below[np.ix_(rows.roots, columns.roots)])

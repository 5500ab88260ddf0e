"""The tree kernels. Each is K(T, U) = Σ C(a, b) over their nodes, and only names its rule for C."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from ..engine.block import Block, Similarities, compare, compare_nodes
from ..engine.jobs import Job, require_memory
from ..engine.rules import ELASTIC, SEQUENCE, SUBSET, SUBTREE, Rule
from ..engine.wide import Numbers
from ..tree import Forest, Tree
from .base import Kernel
from .similarity import MARK, Similarity, SimilarityMemo, SimilarityTable

SMALLEST_DECAY = 1e-12  # keeps the lightest fragment far from underflow


def checked_decay(name: str, value: float) -> float:
    if not isinstance(value, float | Real) or not SMALLEST_DECAY <= value <= 1:
        raise ValueError(f"{name} must be a number from {SMALLEST_DECAY} to 1, not {value!r}")
    return float(value)


class TreeKernel(Kernel):
    """A weighted count of shared fragments. Each node of a fragment multiplies its weight by `decay`."""

    kind: str  # as tk_lib.fragments names it
    _recurrence: int
    similarity: Similarity | None = None

    def __init__(self, decay: float = 0.4, normalize: bool = True, n_jobs: int | None = None) -> None:
        self.decay, self.normalize, self.n_jobs = decay, normalize, n_jobs

    def node_values(self, a: Tree, b: Tree, below: bool = False) -> Numbers:
        """C for every pair of nodes, never normalised; in wide numbers if floats overflow.

        With `below`, the value that parents build on: Cₐ for the elastic kernel, else C again.
        """
        if not isinstance(a, Tree) or not isinstance(b, Tree):
            raise ValueError("node values are those of two Trees")
        require_memory(16 * len(a) * len(b), f"a matrix of {len(a)} × {len(b)} nodes", "compare subtrees")
        rows, columns, job = self._prepare([(a,)]), self._prepare([(b,)]), Job()

        def compute() -> Numbers:
            record = compare_nodes(rows, columns, self._similarities(job), job)[int(below)]
            by_node: Numbers = record[rows.subtree_at]
            return by_node.take(columns.columns.position[columns.subtree_at], axis=1)

        values = job.call(compute, is_long=len(a) * len(b) > 1e6)
        if self._recurrence == SUBTREE:
            values[np.array(a.arities) == 0] = 0  # equal leaves let their parents match, but do not count
        return values

    def _rule(self) -> Rule:
        return Rule(self._recurrence, checked_decay("decay", self.decay), 1.0)

    def _prepare(self, items: Sequence[Forest]) -> Block:
        if self.similarity is None:
            return Block(items, self._rule(), None)
        if isinstance(self.similarity, SimilarityTable):
            return Block(items, self._rule(), self.similarity.index.__contains__)
        if callable(self.similarity):
            return Block(items, self._rule(), MARK.__ne__)
        raise ValueError(
            "similarity must be a function of two labels, Mutations(...) or a SimilarityTable, "
            f"not a {type(self.similarity).__name__}"
        )

    def _similarities(self, job: Job) -> Similarities | None:
        if self.similarity is None:
            return None
        if isinstance(self.similarity, SimilarityTable):
            return self.similarity.between
        memo: SimilarityMemo = job.memos.setdefault(
            id(self.similarity), SimilarityMemo(self.similarity, job.stop)
        )
        return memo.between

    def _compare(self, rows: Block, columns: Block, job: Job) -> Numbers:
        return compare(rows, columns, self._similarities(job), job)


class SubsetTreeKernel(TreeKernel):
    """Collins and Duffy's parse-tree kernel: a fragment takes all children of a node, or none."""

    kind, _recurrence = "subset", SUBSET


class SubtreeKernel(TreeKernel):
    """Fragments are whole subtrees, down to their leaves."""

    kind, _recurrence = "subtree", SUBTREE


class OrderedTreeKernel(TreeKernel):
    """Kashima and Koyanagi's strict kernel: a fragment takes any children of a node, in order.

    `similarity` lets different labels match: `Mutations`, a `SimilarityTable` or a function of two labels.
    """

    kind, _recurrence = "ordered", SEQUENCE

    def __init__(
        self,
        decay: float = 0.4,
        normalize: bool = True,
        similarity: Similarity | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.decay, self.normalize, self.similarity, self.n_jobs = decay, normalize, similarity, n_jobs


class ElasticTreeKernel(TreeKernel):
    """Like the ordered kernel, but an edge of a fragment may stretch over a path of the tree."""

    kind, _recurrence = "elastic", ELASTIC
    __init__ = OrderedTreeKernel.__init__


class PartialTreeKernel(TreeKernel):
    """Moschitti's kernel: like the ordered one, but each child that a fragment skips costs `gap`."""

    kind, _recurrence = "partial", SEQUENCE

    def __init__(
        self,
        decay: float = 0.4,
        gap: float = 0.4,
        normalize: bool = True,
        similarity: Similarity | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(decay, normalize, n_jobs)
        self.gap, self.similarity = gap, similarity

    def _rule(self) -> Rule:
        return super()._rule()._replace(gap=checked_decay("gap", self.gap))


class BagOfLabelsKernel(TreeKernel):
    """The dot product of label counts, times `decay`: fragments are single nodes."""

    kind, _recurrence = "labels", SEQUENCE

    def __init__(self, decay: float = 1.0, normalize: bool = True, n_jobs: int | None = None) -> None:
        super().__init__(decay, normalize, n_jobs)

    def _prepare(self, items: Sequence[Forest]) -> Block:
        return Block(items, self._rule(), None, edges=False)

"""The tree kernels. Each is K(T, U) = Σ C(a, b) over their nodes, and only names its rule for C."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone

from ..common import logs
from ..common.arguments import distinct
from ..common.arrays import Floats
from ..common.jobs import Job, require_memory
from ..common.logs import Values
from ..engine.block import TreeBlock, compare, compare_nodes
from ..engine.rules import RULES, Rule
from ..tree import Tree
from .base import Kernel
from .items import Item, as_forest, checked_trees, node_counts
from .similarity import Similarity, for_engine

SMALLEST_DECAY = 1e-12  # keeps the lightest fragment far from underflow
SUGGESTED_DECAYS = 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0
SAMPLE_ITEMS, SAMPLE_NODES = 50, 20_000  # `suggest_decay` looks at no more than these, or at two items


def checked_decay(name: str, value: float) -> float:
    if not isinstance(value, float | Real) or not SMALLEST_DECAY <= value <= 1:
        raise ValueError(f"{name} must be a number from {SMALLEST_DECAY} to 1, not {value!r}")
    return float(value)


class TreeKernel(Kernel):
    """The base class of the kernels that count shared fragments, on trees and on forests.

    Parameters
    ----------
    decay : float, default 0.4
        From 1e-12 to 1. Each node of a fragment multiplies its weight by this.
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)).
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> isinstance(OrderedTreeKernel(), TreeKernel), OrderedTreeKernel().kind
    (True, 'ordered')
    """

    kind: str  # as tk_lib.fragments names it
    gap: float = 1.0
    similarity: Similarity | None = None

    def __init__(self, decay: float = 0.4, normalize: bool = True, n_jobs: int | None = None) -> None:
        self.decay, self.normalize, self.n_jobs = decay, normalize, n_jobs

    def suggest_decay(self, trees: Iterable[Item]) -> float:
        """A decay that suits these trees. It needs no classes, and it does not change this kernel.

        As the decay grows, large fragments take over, and each tree resembles only itself. This is the
        largest round decay at which the mean cosine of different trees is still half of what it is for
        the smallest fragments alone. It is measured on an even sample of up to 50 trees.

        Parameters
        ----------
        trees : iterable of Tree or of forests
            The trees, such as those for training.

        Returns
        -------
        float

        Examples
        --------
        >>> pages = [Tree("ul", ["li", "p"] * 40), Tree("ul", ["li", "li", "p"] * 40)]
        >>> OrderedTreeKernel().suggest_decay(pages)
        0.005
        """
        items = distinct(self.check(trees))
        count = int(np.clip(SAMPLE_NODES / np.mean(self.sizes(items)), 2, SAMPLE_ITEMS))
        sample = items[:: max(len(items) // count, 1)][:count]
        trial, different = clone(self).set_params(normalize=True), ~np.eye(len(sample), dtype=bool)

        def likeness(decay: float) -> float:
            return float(trial.set_params(decay=decay).gram(sample)[different].sum())

        enough, best = likeness(SMALLEST_DECAY) / 2, SUGGESTED_DECAYS[0]
        if enough <= 0:  # the trees share nothing, or there is only one, so no decay is better than another
            return self.decay
        for decay in SUGGESTED_DECAYS[1:]:
            if likeness(decay) < enough:
                break
            best = decay
        return best

    def node_values(self, a: Tree, b: Tree, below: bool = False, log: bool = False) -> Floats:
        """C for every pair of nodes. It is never normalised, and it sums to the kernel.

        Parameters
        ----------
        a, b : Tree
            The trees of the rows and of the columns.
        below : bool, default False
            Whether to give the value that parents build on: Cₐ for the elastic kernel, and else C again.
        log : bool, default False
            Whether to give natural logarithms. Without it, a value past float64 raises an OverflowError.

        Returns
        -------
        ndarray of shape (len(a), len(b))

        Examples
        --------
        >>> OrderedTreeKernel(decay=1).node_values(Tree.parse("(A B C)"), Tree.parse("(A B)")).tolist()
        [[2.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
        """
        if not isinstance(a, Tree) or not isinstance(b, Tree):
            raise ValueError("node values are those of two Trees")
        finish = logs.log if log else logs.to_float
        try:
            return Job().call(lambda: finish(self.compare_nodes([a], [b], below)), len(a) * len(b) > 1e6)
        except OverflowError:
            raise logs.KernelOverflowError(
                "C is too large for float64; use log=True or a smaller decay"
            ) from None

    def compare_nodes(self, rows: Sequence[Tree], columns: Sequence[Tree], below: bool = False) -> Values:
        """`node_values` for many trees at once, and of any size and sign, for code that builds on them.

        Parameters
        ----------
        rows, columns : sequence of Tree
            The nodes of their trees come one after another.
        below : bool, default False
            As in `node_values`.

        Returns
        -------
        ndarray
            Floats, or logarithms with signs if floats overflow. `tk_lib.common.logs` computes with both.

        Examples
        --------
        >>> OrderedTreeKernel(decay=1).compare_nodes([Tree("A"), Tree("B")], [Tree("B")]).tolist()
        [[0.0], [1.0]]
        """
        height, width = node_counts([rows, columns])
        require_memory(16 * height * width, f"a matrix of {height} × {width} nodes", "compare subtrees")
        values = Job().call(
            lambda: compare_nodes(self.prepare(rows), self.prepare(columns), below), height * width > 1e6
        )
        if self.kind == "subtree":  # equal leaves let their parents match, but do not count
            leaves = np.concatenate([tree.arities for tree in rows]) == 0
            values[leaves] = logs.as_logs(0.0) if logs.is_logs(values) else 0
        return values

    def check(self, items: Iterable[Any]) -> Sequence[Item]:
        return checked_trees(items)

    def sizes(self, items: Sequence[Item]) -> list[int]:
        return node_counts(items)

    def prepare(self, items: Sequence[Item]) -> Any:
        rule = Rule(checked_decay("decay", self.decay), checked_decay("gap", self.gap), **RULES[self.kind])
        return TreeBlock(list(map(as_forest, items)), rule, for_engine(self.similarity))

    def compare(self, rows: Any, columns: Any) -> Values:
        return compare(rows, columns)


class SubsetTreeKernel(TreeKernel):
    """Collins and Duffy's parse-tree kernel: a fragment takes all children of a node, or none.

    Parameters
    ----------
    decay : float, default 0.4
        From 1e-12 to 1. Each production of a fragment multiplies its weight by this.
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)).
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> tree = Tree.parse("(VP (V brought) (NP (D a) (N cat)))")
    >>> SubsetTreeKernel(decay=1, normalize=False)(tree, tree)
    17.0
    """

    kind = "subset"


class SubtreeKernel(TreeKernel):
    """The kernel whose fragments are whole subtrees, down to their leaves. A leaf alone is no fragment.

    Parameters
    ----------
    decay : float, default 0.4
        From 1e-12 to 1. Each inner node of a fragment multiplies its weight by this.
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)).
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> owl, cat = Tree.parse("(NP (D a) (N owl))"), Tree.parse("(NP (D a) (N cat))")
    >>> SubtreeKernel(decay=1, normalize=False)(owl, cat)
    1.0
    """

    kind = "subtree"


class OrderedTreeKernel(TreeKernel):
    """Kashima and Koyanagi's strict kernel: a fragment takes any children of a node, in order.

    Parameters
    ----------
    decay : float, default 0.4
        From 1e-12 to 1. Each node of a fragment multiplies its weight by this. Large trees need a small
        decay, which `suggest_decay` finds.
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)).
    similarity : Mutations, SimilarityTable, VectorSimilarity or function of two labels, optional
        How well different labels match. By default they don't.
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> OrderedTreeKernel(decay=1, normalize=False)(Tree.parse("(A B C)"), Tree.parse("(A B X C)"))
    6.0
    """

    kind = "ordered"

    def __init__(
        self,
        decay: float = 0.4,
        normalize: bool = True,
        similarity: Similarity | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.decay, self.normalize, self.similarity, self.n_jobs = decay, normalize, similarity, n_jobs


class ElasticTreeKernel(TreeKernel):
    """Like the ordered kernel, but an edge of a fragment may stretch over a path of the tree.

    Parameters
    ----------
    decay : float, default 0.4
        From 1e-12 to 1. Each node of a fragment multiplies its weight by this. Large trees need a small
        decay, which `suggest_decay` finds.
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)).
    similarity : Mutations, SimilarityTable, VectorSimilarity or function of two labels, optional
        How well different labels match. By default they don't.
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> ElasticTreeKernel(decay=1, normalize=False)(Tree.parse("(A B C)"), Tree.parse("(A (X B) C)"))
    6.0
    """

    kind = "elastic"
    __init__ = OrderedTreeKernel.__init__


class PartialTreeKernel(TreeKernel):
    """Moschitti's kernel: like the ordered one, but each child that a fragment skips costs `gap`.

    Parameters
    ----------
    decay : float, default 0.4
        From 1e-12 to 1. Each node of a fragment multiplies its weight by this.
    gap : float, default 0.4
        From 1e-12 to 1. Each skipped child multiplies the weight by this, and each leaf by its square.
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)).
    similarity : Mutations, SimilarityTable, VectorSimilarity or function of two labels, optional
        How well different labels match. By default they don't.
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> PartialTreeKernel(decay=1, gap=0.5, normalize=False)(Tree.parse("(A B)"), Tree.parse("(A B)"))
    0.75
    """

    kind = "partial"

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


class BagOfLabelsKernel(TreeKernel):
    """The dot product of label counts: fragments are single nodes. It is the baseline that sees no structure.

    Parameters
    ----------
    decay : float, default 1
        From 1e-12 to 1. It multiplies the whole value.
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)).
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> BagOfLabelsKernel(normalize=False)(Tree.parse("(A B B)"), Tree.parse("(B A)"))
    3.0
    """

    kind = "labels"

    def __init__(self, decay: float = 1.0, normalize: bool = True, n_jobs: int | None = None) -> None:
        super().__init__(decay, normalize, n_jobs)

"""Kernels between candidates. A candidate is a pair (tree, index of a node)."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from numbers import Integral
from typing import Any

from ..common.logs import Values
from ..engine.outside import Anchors, compare_anchored
from ..kernels import ElasticTreeKernel, Kernel, OrderedTreeKernel
from ..kernels.similarity import MARK
from ..tree import Tree

Candidate = tuple[Tree, int]
DENSE = 6  # the anchored kernel keeps a value for every pair of subtrees, so its blocks are smaller
FEW_NODES = 1500  # but so few are quickest in one block


def mark(tree: Tree, node: int) -> Tree:
    """Put a mark between a node and its parent.

    Parameters
    ----------
    tree : Tree
        The tree, which is not changed.
    node : int
        The index of the node to mark.

    Returns
    -------
    Tree
        A copy with one more node, labelled `MARK`.

    Examples
    --------
    >>> print(mark(Tree.parse("(A B C)"), 2))
    (A B (⟨mark⟩ C))
    """
    return tree.replace(node, Tree(MARK, [tree.subtree(node)]))


def runs_by_tree(candidates: Sequence[Candidate]) -> list[tuple[Tree, list[int]]]:
    """Each run of candidates in one tree, as that tree and their nodes."""
    runs = [list(run) for _, run in groupby(candidates, key=lambda candidate: id(candidate[0]))]
    return [(run[0][0], [node for _, node in run]) for run in runs]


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

    Its items are candidates: pairs of a tree and the index of a node.

    Parameters
    ----------
    kernel : OrderedTreeKernel or ElasticTreeKernel
        Its decay, similarity, normalisation and `n_jobs` apply.

    Examples
    --------
    >>> tree = Tree.parse("(A B C)")
    >>> AnchoredKernel(OrderedTreeKernel(decay=1, normalize=False))((tree, 1), (tree, 1))
    6.0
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
        sizes = [len(tree) * (k == 0 or tree is not trees[k - 1]) for k, tree in enumerate(trees)]
        return sizes if sum(sizes) <= FEW_NODES else [DENSE * size for size in sizes]

    def prepare(self, items: Sequence[Candidate]) -> Any:
        runs = runs_by_tree(items)
        return Anchors(self._base().prepare([tree for tree, _ in runs]), runs)

    def compare(self, rows: Any, columns: Any) -> Values:
        return compare_anchored(rows, columns)


class MarkedTreeKernel(AnchoredKernel):
    """Kashima and Koyanagi's reduction: `kernel` between the two whole marked trees.

    An elastic fragment steps over a mark, so the value is that of the plain trees plus the anchored one.
    For the ordered kernel the mark cuts an edge. There the marked trees go to the engine, which merges
    all that they share and is left with the marks' ancestors.

    Parameters
    ----------
    kernel : OrderedTreeKernel or ElasticTreeKernel
        Its decay, similarity, normalisation and `n_jobs` apply.

    Examples
    --------
    >>> tree, kernel = Tree.parse("(A B C)"), OrderedTreeKernel(decay=1, normalize=False)
    >>> MarkedTreeKernel(kernel)((tree, 1), (tree, 2)) == kernel(mark(tree, 1), mark(tree, 2))
    True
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
        if self._is_elastic():
            return compare_anchored(rows, columns, whole=True)
        return self.kernel.compare(rows, columns)

"""The heaviest fragments that two trees share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..common import logs
from ..common.jobs import Job
from ..common.logs import Number
from ..drawing import draw
from ..kernels import TreeKernel
from ..tree import Tree
from .beam import Search, Weighted, check_search
from .pairs import check_pair
from .places import Places

UNPROVEN = " (the best found, not proven)"


@dataclass(frozen=True)
class SharedFragment:
    """One term of K(a, b): a fragment's weight, times its count in `a`, times its count in `b`.

    Attributes
    ----------
    value : float
        The term. It is a `decimal.Decimal` if it is too large for a float.
    share : float
        The term divided by the unnormalised K.
    in_a, in_b : Places
        Where the fragment occurs, and how often. With a similarity, its labels may differ between the two.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree, top_fragments
    >>> found = top_fragments(OrderedTreeKernel(decay=1), Tree.parse("(A B B B)"), Tree.parse("(B A)"))[0]
    >>> found.value, found.share, found.in_a.count, found.in_b.count
    (3.0, 0.75, 3.0, 1.0)
    """

    value: Number
    share: float
    in_a: Places
    in_b: Places

    @property
    def fragment(self) -> Tree:
        """The fragment, with the labels that it has in `a`.

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree, top_fragments
        >>> top_fragments(OrderedTreeKernel(), Tree.parse("(A B)"), Tree("B"))[0].fragment
        Tree.parse('(B)')
        """
        return self.in_a.fragment

    def __repr__(self) -> str:
        counts = f"{self.in_a.count:.4g} × {self.in_b.count:.4g} times"
        fragment = paired(self.fragment, self.in_b.fragment)
        return f"<{fragment}: {counts}, {self.value:.4g}, {100 * self.share:.3g}%>"


@dataclass(frozen=True)
class TopFragments(Sequence[SharedFragment]):
    """A sequence of shared fragments, the heaviest first, which draws itself in a notebook.

    Attributes
    ----------
    fragments : tuple of SharedFragment
        Their values and counts are exact, whether or not the list is proven.
    total : float
        The unnormalised K. It is a `decimal.Decimal` if it is too large for a float.
    proven : bool
        If true, no other fragment is heavier. If false, the search ran out of effort before it was sure.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree, top_fragments
    >>> top = top_fragments(OrderedTreeKernel(decay=1), Tree.parse("(A B C)"), Tree.parse("(A B)"))
    >>> len(top), top.total, top.proven
    (3, 3.0, True)
    """

    fragments: tuple[SharedFragment, ...]
    total: Number
    proven: bool

    def __getitem__(self, index: Any) -> Any:
        return self.fragments[index]

    def __len__(self) -> int:
        return len(self.fragments)

    @property
    def _title(self) -> str:
        return f"K = {self.total:.4g}. The heaviest shared fragments{'' if self.proven else UNPROVEN}:"

    def __repr__(self) -> str:
        return "\n".join([self._title, *map(repr, self.fragments)])

    def _repr_svg_(self) -> str:
        captions = [
            f"{f.in_a.count:.4g} × {f.in_b.count:.4g} times\n{f.value:.4g} ({100 * f.share:.3g}%)"
            for f in self
        ]
        trees = [paired(f.fragment, f.in_b.fragment) for f in self]
        return draw(trees, captions, title=self._title, max_nodes=40).svg


def paired(a: Tree, b: Tree) -> Tree:
    """Two fragments of one shape as one tree, with `x~y` where their labels differ."""
    labels = (x if x == y else f"{x}~{y}" for x, y in zip(a.labels, b.labels, strict=True))
    return Tree.from_preorder(labels, a.arities)


def top_fragments(kernel: TreeKernel, a: Tree, b: Tree, k: int = 10, effort: float = 1.0) -> TopFragments:
    """The fragments that add most to the kernel of two trees, found without listing them all.

    Parameters
    ----------
    kernel : TreeKernel
        One tree kernel, not a sum or a product. Its `normalize` is ignored.
    a, b : Tree
        The two trees.
    k : int, default 10
        The most fragments to give.
    effort : float, default 1
        How much work the search may do, as a multiple of the usual. With `math.inf` it runs until the
        result is proven, which can take exponential time and memory.

    Returns
    -------
    TopFragments

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree, top_fragments
    >>> top_fragments(OrderedTreeKernel(decay=0.5), Tree.parse("(A B B B)"), Tree.parse("(A B)"))
    K = 2.75. The heaviest shared fragments:
    <(B): 3 × 1 times, 1.5, 54.5%>
    <(A B): 3 × 1 times, 0.75, 27.3%>
    <(A): 1 × 1 times, 0.5, 18.2%>
    """
    check_pair(kernel, a, b)
    check_search(k, effort)
    blocks, once = (kernel.prepare([a]), kernel.prepare([b])), logs.as_logs([1.0])
    total = logs.as_logs(Job().call(lambda: kernel.compare(*blocks), is_long=len(a) * len(b) > 1e6)[0, 0])
    best, proven = Search(kernel, Weighted([a], once), Weighted([b], once), k).run(effort)
    inverse = logs.from_logs(-total["log"], total["sign"])
    fragments = [
        SharedFragment(logs.to_numbers(value), float(logs.to_numbers(logs.times(value, inverse))), *places)
        for value, places in best
    ]
    return TopFragments(tuple(fragments), logs.to_numbers(total), proven)

"""The heaviest fragments that two trees share."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, inf
from typing import Any, overload

import numpy as np

from ..drawing import draw
from ..kernels import TreeKernel
from ..tree import Tree
from .logs import Number, Signed, number
from .places import Places
from .search import Search, budget_for
from .settings import settings_of
from .space import Space, Weighted


@dataclass(frozen=True)
class SharedFragment:
    """One term of K(a, b): the fragment's weight, times its count in `a`, times its count in `b`.

    With a similarity function the fragment's labels may differ between `in_a` and `in_b`.
    """

    value: Number
    share: float  # of the unnormalised K
    in_a: Places
    in_b: Places

    @property
    def fragment(self) -> Tree:
        return self.in_a.fragment

    def __repr__(self) -> str:
        counts = f"{self.in_a.count:.4g} × {self.in_b.count:.4g} times"
        fragment = paired(self.fragment, self.in_b.fragment)
        return f"<{fragment}: {counts}, {self.value:.4g}, {_percent(self.share)}>"


@dataclass(frozen=True)
class TopFragments(Sequence[SharedFragment]):
    """Shared fragments, the heaviest first. Their values are exact, whether or not the list is `proven`."""

    fragments: tuple[SharedFragment, ...]
    total: Number  # the unnormalised K
    proven: bool  # if not, the search ran out of effort, and a fragment that it never met may be heavier

    @overload
    def __getitem__(self, index: int) -> SharedFragment: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[SharedFragment]: ...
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
            f"{f.in_a.count:.4g} × {f.in_b.count:.4g} times\n{f.value:.4g} ({_percent(f.share)})"
            for f in self
        ]
        trees = [paired(f.fragment, f.in_b.fragment) for f in self]
        return draw(trees, captions, title=self._title, max_nodes=40).svg


UNPROVEN = " (the best found, not proven)"


def paired(a: Tree, b: Tree) -> Tree:
    """Two fragments of one shape as one tree, with `x~y` where their labels differ."""
    return Tree.from_preorder(
        (x if x == y else f"{x}~{y}" for x, y in zip(a.labels, b.labels, strict=True)), a.arities
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def top_fragments(kernel: TreeKernel, a: Tree, b: Tree, k: int = 10, effort: float = 1.0) -> TopFragments:
    """The `k` fragments that add most to the kernel of two trees, found without listing them all.

    The search stops after an amount of work that grows with the trees and with `effort`. With
    `effort=math.inf` it runs until the result is proven, which can take exponentially long.
    """
    settings = settings_of(kernel)
    if not isinstance(a, Tree) or not isinstance(b, Tree):
        raise ValueError("top_fragments compares two Trees; Tree.parse reads brackets")
    once = Signed(np.zeros(1), np.ones(1))
    space = Space(settings, Weighted([a], once), Weighted([b], once))
    search = Search(space, k, budget_for(len(a) + len(b), k, effort))
    best, fragments = search.run(), []
    total = kernel.compare(kernel.prepare([a]), kernel.prepare([b]))  # never normalised
    log_total, total_sign = Signed.of(total[0]).total()
    for found in best:
        in_a, in_b = (
            Places(space.alphabet.fragment(found.word, side), number(*found.counts[side]), tree, settings)
            for side, tree in enumerate((a, b))
        )
        share = found.sign * total_sign * exp(found.log_value - log_total) if log_total > -inf else 0.0
        fragments.append(SharedFragment(number(found.log_value, found.sign), share, in_a, in_b))
    return TopFragments(tuple(fragments), number(log_total, total_sign), search.proven)

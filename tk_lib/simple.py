"""The subset, ordered and elastic kernels as their papers print them: one pair of trees at a time.

Each is K(T, U) = Σ C(a, b). Nodes are numbered in pre-order, so going backwards fills in the children's C
before their parents need it. This is the step between `fragments` and the engine. No feature runs on it.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from .common.arrays import Floats, Integers
from .engine.jit import compiled
from .tree import Tree


class Flat(NamedTuple):
    """A tree as arrays. The children of node a are child[first[a] : first[a + 1]]."""

    label: Integers
    production: Integers  # a number for the node's label and those of its children; -1 at a leaf
    first: Integers
    child: Integers


@compiled
def subset(t: Flat, u: Flat, decay: float, sim: Floats) -> float:
    """Collins and Duffy: C(a, b) = λ Π (1 + C(aᵢ, bᵢ)) where the productions are equal."""
    C = np.zeros((len(t.label), len(u.label)))
    for a in range(len(t.label) - 1, -1, -1):
        for b in range(len(u.label) - 1, -1, -1):
            if t.production[a] == u.production[b] >= 0:
                C[a, b] = decay
                for i in range(t.first[a + 1] - t.first[a]):
                    C[a, b] *= 1 + C[t.child[t.first[a] + i], u.child[u.first[b] + i]]
    return float(C.sum())


@compiled
def pairings(xs: Integers, ys: Integers, C: Floats, S: Floats) -> float:
    """Kashima and Koyanagi's equation 6: the sum over all ways to pair children xs and ys in order."""
    for i in range(1, len(xs) + 1):  # row 0 and column 0 of S are always 1
        for j in range(1, len(ys) + 1):
            S[i, j] = S[i - 1, j] + S[i, j - 1] - S[i - 1, j - 1] + S[i - 1, j - 1] * C[xs[i - 1], ys[j - 1]]
    return float(S[len(xs), len(ys)])


@compiled
def ordered(t: Flat, u: Flat, decay: float, sim: Floats) -> float:
    """Their strict kernel, with mutations: C(a, b) = λ Sim(a, b) S(children of a, children of b)."""
    C, S = np.zeros((len(t.label), len(u.label))), np.ones((len(t.label), len(u.label)))
    for a in range(len(t.label) - 1, -1, -1):
        for b in range(len(u.label) - 1, -1, -1):
            if match := sim[t.label[a], u.label[b]] if len(sim) else t.label[a] == u.label[b]:
                xs, ys = t.child[t.first[a] : t.first[a + 1]], u.child[u.first[b] : u.first[b + 1]]
                C[a, b] = decay * match * pairings(xs, ys, C, S)
    return float(C.sum())


@compiled
def elastic(t: Flat, u: Flat, decay: float, sim: Floats) -> float:
    """Their elastic kernel: S builds on Cₐ, the sum of C over both subtrees, which is equation 12."""
    Ca, S = np.zeros((len(t.label), len(u.label))), np.ones((len(t.label), len(u.label)))
    for a in range(len(t.label) - 1, -1, -1):
        for b in range(len(u.label) - 1, -1, -1):
            xs, ys = t.child[t.first[a] : t.first[a + 1]], u.child[u.first[b] : u.first[b + 1]]
            if match := sim[t.label[a], u.label[b]] if len(sim) else t.label[a] == u.label[b]:
                Ca[a, b] = decay * match * pairings(xs, ys, Ca, S)
            for y in ys:
                Ca[a, b] += Ca[a, y]
            for x in xs:
                Ca[a, b] += Ca[x, b]
                for y in ys:
                    Ca[a, b] -= Ca[x, y]  # both sums above counted this
    return float(Ca[0, 0])


KERNELS = {"subset": subset, "ordered": ordered, "elastic": elastic}


def gram(
    trees: Sequence[Tree],
    kind: str,
    decay: float = 1.0,
    similarity: Callable[[str, str], float] | None = None,
) -> Floats:
    """The unnormalised Gram matrix, pair by pair.

    Parameters
    ----------
    trees : sequence of Tree
        The rows, which are also the columns.
    kind : {"subset", "ordered", "elastic"}
        The kernel.
    decay : float, default 1
        The factor λ.
    similarity : function of two labels, optional
        Sim, for the ordered and elastic kernels. By default only equal labels match.

    Returns
    -------
    ndarray of shape (len(trees), len(trees))

    Examples
    --------
    >>> gram([Tree.parse("(A B C)"), Tree.parse("(A (X B) C)")], "elastic").tolist()
    [[6.0, 6.0], [6.0, 12.0]]
    """
    if kind not in KERNELS or kind == "subset" and similarity:
        raise ValueError(f'kind must be "ordered", "elastic" or, with no similarity, "subset"; not {kind!r}')
    labels: dict[object, int] = {}
    productions: dict[object, int] = {}

    def flat(tree: Tree) -> Flat:
        below = [tuple(tree.labels[child] for child in children) for children in tree.child_nodes]
        rules = zip(tree.labels, below, strict=True)
        return Flat(
            np.array([labels.setdefault(label, len(labels)) for label in tree.labels]),
            np.array([productions.setdefault(rule, len(productions)) if rule[1] else -1 for rule in rules]),
            np.array([*accumulate(tree.arities, initial=0)]),
            np.array([*chain(*tree.child_nodes)], np.int64),
        )

    flats, values = list(map(flat, trees)), np.empty((len(trees), len(trees)))
    names = list(map(str, labels))
    sim = np.array(
        [[similarity(a, b) for b in names] for a in names] if similarity else np.zeros((0, 0)), float
    )
    for i, t in enumerate(flats):
        values[i, i:] = values[i:, i] = [KERNELS[kind](t, u, float(decay), sim) for u in flats[i:]]
    if not np.isfinite(values).all():
        raise OverflowError("a value is too large for float64; the kernel classes have log_gram for that")
    return values

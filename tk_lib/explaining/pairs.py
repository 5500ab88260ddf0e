"""C(a, b) for every pair of nodes, and the arithmetic behind one of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral
from typing import Any

import numpy as np

from ..common import logs as large
from ..common.arrays import Floats
from ..kernels import TreeKernel
from ..tree import Tree
from .logs import Number, numbers
from .settings import settings_of

MAX_TABLE = 1_000_000  # cells of one S table
SHOWN_FACTORS = 8


def node_matrix(kernel: TreeKernel, a: Tree, b: Tree, log: bool = False) -> Floats:
    """C for every node of `a` (rows) and of `b` (columns). It sums to the unnormalised kernel.

    With `log`, its natural logarithm, which never overflows and is -inf where C is 0.
    """
    settings_of(kernel)
    return kernel.node_values(a, b, log=log)


@dataclass(frozen=True)
class Arithmetic:
    """How C of one pair of nodes follows from their children."""

    value: Number
    formula: str
    rows: tuple[int, ...]  # the children of the node in `a`
    columns: tuple[int, ...]  # and of the node in `b`
    below: list[list[Number]]  # their C, or Cₐ for the elastic kernel
    table: list[list[Number]] | None = None  # S, from S(0, 0): ordered, elastic and partial kernels
    factors: list[Number] | None = None  # one for each child: subset and subtree kernels

    def __str__(self) -> str:
        return "\n".join([self.formula, *("".join(f"{x:>11.4g}" for x in row) for row in self.table or [])])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def arithmetic(kernel: TreeKernel, a: Tree, b: Tree, i: int, j: int) -> Arithmetic:
    """The working for C of node `i` in `a` and node `j` in `b`."""
    settings = settings_of(kernel)
    for tree, node in (a, i), (b, j):
        if not isinstance(tree, Tree) or not isinstance(node, Integral):
            raise ValueError("arithmetic takes a kernel, two Trees and a node's index in each")
    x, y = a.subtree(i), b.subtree(j)
    if x.arities[0] * y.arities[0] > MAX_TABLE:
        raise ValueError(f"a table of {x.arities[0]} × {y.arities[0]} children is too large to show")
    values = kernel.compare_nodes([x], [y], below=True)
    below = numbers(values[np.ix_(x.child_nodes[0], y.child_nodes[0])])
    real: Any = Decimal if large.is_logs(values) else float
    decay, children = real(settings.decay), (a.child_nodes[i], b.child_nodes[j])

    def nothing(why: str) -> Arithmetic:
        return Arithmetic(0.0, f"C = 0: {why}", *children, below)

    if settings.kind in ("subset", "subtree"):
        if not all(children):
            return nothing("a leaf has no production")
        if [x.label, *(a.labels[c] for c in children[0])] != [y.label, *(b.labels[c] for c in children[1])]:
            return nothing("the productions differ")
        factors = [row[c] for c, row in enumerate(below)]
        if settings.kind == "subset":
            rule, factors = "Π (1 + C of the children)", [1 + factor for factor in factors]
        else:
            leaves = [not a.arities[p] and not b.arities[q] for p, q in zip(*children, strict=True)]
            rule = "Π (C of the children, or 1 for two leaves)"
            factors = [real(1) if leaf else factor for leaf, factor in zip(leaves, factors, strict=True)]
        return Arithmetic(*_product(f"λ · {rule}", [decay, *factors]), *children, below, factors=factors)

    similar = real(float(kernel.similarity(x.label, y.label) if kernel.similarity else x.label == y.label))
    if not similar:
        return nothing("the labels differ")
    if settings.kind == "labels":
        return Arithmetic(*_product("λ", [decay]), (), (), [])
    table = _s_table(below, len(children[1]), real(settings.gap))
    names = ["λ", *["Sim"] * bool(kernel.similarity), f"S({len(children[0])}, {len(children[1])})"]
    terms = [decay, *[similar] * bool(kernel.similarity), table[-1][-1]]
    return Arithmetic(*_product(" · ".join(names), terms), *children, below, table=table)


def _product(rule: str, factors: Sequence[Any]) -> tuple[Number, str]:
    value = np.prod(np.array(factors, object))
    shown = [f"{factor:.4g}" for factor in factors[:SHOWN_FACTORS]] + ["…"] * (len(factors) > SHOWN_FACTORS)
    return value, f"C = {rule} = " + f"{' · '.join(shown)} = " * (len(factors) > 1) + f"{value:.4g}"


def _s_table(below: list[list[Any]], width: int, gap: Any) -> list[list[Number]]:
    """S(i, j) sums the ways to pair some of the first i children with some of the first j, in order.

    To pair none is worth gap², which is 1 but for the partial tree kernel.
    """
    table = [[gap * gap] * (width + 1)]
    ending = [0 * gap] * width  # per column: the pairings whose last pair is in it
    for row in below:
        table.append([gap * gap])
        earlier = added = 0 * gap
        for j, value in enumerate(row):
            new = value * (1 + earlier)
            earlier, ending[j], added = gap * earlier + ending[j], gap * ending[j] + new, added + new
            table[-1].append(table[-2][j + 1] + added)
    return table

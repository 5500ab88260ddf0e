"""C(a, b) for every pair of nodes, and the arithmetic behind one of them."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..common import logs
from ..common.arrays import Floats
from ..common.logs import Number
from ..engine.block import s_table
from ..kernels import TreeKernel
from ..tree import Tree

MAX_TABLE = 1_000_000  # cells of one S table
SHOWN_FACTORS = 8


def check_pair(kernel: TreeKernel, a: Tree, b: Tree) -> None:
    """Refuse anything but one tree kernel and two trees."""
    if not isinstance(kernel, TreeKernel):
        raise ValueError(
            f"expected one tree kernel, such as OrderedTreeKernel(), not a {type(kernel).__name__}; "
            "of a combined kernel, pass one of its parts"
        )
    if not isinstance(a, Tree) or not isinstance(b, Tree):
        raise ValueError("expected two Trees; Tree.parse reads brackets")


def node_matrix(kernel: TreeKernel, a: Tree, b: Tree, log: bool = False) -> Floats:
    """The value C of every pair of nodes. The matrix sums to the unnormalised kernel.

    Parameters
    ----------
    kernel : TreeKernel
        One tree kernel, not a sum or a product.
    a, b : Tree
        The trees of the rows and of the columns. A node is its index in pre-order.
    log : bool, default False
        Whether to give natural logarithms, which never overflow and are -inf where C is 0.

    Returns
    -------
    ndarray of shape (len(a), len(b))

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree, node_matrix
    >>> node_matrix(OrderedTreeKernel(decay=1), Tree.parse("(A B C)"), Tree.parse("(A B)")).tolist()
    [[2.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
    """
    check_pair(kernel, a, b)
    return kernel.node_values(a, b, log=log)


@dataclass(frozen=True)
class Arithmetic:
    """How C of one pair of nodes follows from their children. `arithmetic` returns it.

    Attributes
    ----------
    value : float
        C. Like all numbers here, it is a `decimal.Decimal` if it is too large for a float.
    formula : str
        One line of working, or the reason why C is 0.
    rows, columns : tuple of int
        The children of the node in `a` and of the node in `b`.
    below : list of list of float
        C for each pair of those children, or Cₐ for the elastic kernel.
    table : list of list of float, or None
        The S table from S(0, 0) on, for the ordered, elastic and partial kernels.
    factors : list of float, or None
        One factor for each child, for the subset and subtree kernels.

    Examples
    --------
    >>> from tk_lib import SubsetTreeKernel, Tree, arithmetic
    >>> phrase = Tree.parse("(VP (V brought) (NP (D a) (N cat)))")
    >>> working = arithmetic(SubsetTreeKernel(decay=1), phrase, phrase, 0, 0)
    >>> working.factors, working.value
    ([2.0, 5.0], 10.0)
    """

    value: Number
    formula: str
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    below: list[list[Number]]
    table: list[list[Number]] | None = None
    factors: list[Number] | None = None

    def __str__(self) -> str:
        return "\n".join([self.formula, *("".join(f"{x:>11.4g}" for x in row) for row in self.table or [])])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def arithmetic(kernel: TreeKernel, a: Tree, b: Tree, i: int, j: int) -> Arithmetic:
    """The working for C of one pair of nodes, as you would write it by hand.

    Parameters
    ----------
    kernel : TreeKernel
        One tree kernel, not a sum or a product.
    a, b : Tree
        The two trees.
    i, j : int
        A node of `a` and a node of `b`, each by its index in pre-order.

    Returns
    -------
    Arithmetic

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree, arithmetic
    >>> tree = Tree.parse("(A B B)")
    >>> print(arithmetic(OrderedTreeKernel(decay=1), tree, tree, 0, 0))
    C = λ · S(2, 2) = 1 · 6 = 6
              1          1          1
              1          2          3
              1          3          6
    """
    check_pair(kernel, a, b)
    if not isinstance(i, Integral) or not isinstance(j, Integral):
        raise ValueError("arithmetic takes a kernel, two Trees and a node's index in each")
    x, y = a.subtree(i), b.subtree(j)
    rows, columns = a.child_nodes[i], b.child_nodes[j]
    if len(rows) * len(columns) > MAX_TABLE:
        raise ValueError(f"a table of {len(rows)} × {len(columns)} children is too large to show")
    value = logs.to_numbers(kernel.compare_nodes([x], [y])[0, 0])
    below = kernel.compare_nodes([x], [y], below=True)[np.ix_(x.child_nodes[0], y.child_nodes[0])]

    def nothing(why: str) -> Arithmetic:
        return Arithmetic(0.0, f"C = 0: {why}", rows, columns, logs.to_numbers(below))

    def product(rule: str, terms: list[Number], **details: Any) -> Arithmetic:
        shown = [f"{term:.4g}" for term in [kernel.decay, *terms][:SHOWN_FACTORS]]
        steps = " · ".join(shown) + " · …" * (len(terms) >= SHOWN_FACTORS) + " = " if terms else ""
        formula = f"C = λ{rule} = {steps}{value:.4g}"
        return Arithmetic(value, formula, rows, columns, logs.to_numbers(below), **details)

    if kernel.kind in ("subset", "subtree"):
        if not rows or not columns:
            return nothing("a leaf has no production")
        if [a.labels[node] for node in (i, *rows)] != [b.labels[node] for node in (j, *columns)]:
            return nothing("the productions differ")
        leaves = [not a.arities[p] and not b.arities[q] for p, q in zip(rows, columns, strict=True)]
        is_subset = kernel.kind == "subset"
        rule = "1 + C of the children" if is_subset else "C of the children, or 1 for two leaves"
        factors = logs.to_numbers(logs.plus(below.diagonal(), 1.0 if is_subset else np.array(leaves, float)))
        return product(f" · Π ({rule})", factors, factors=factors)
    similar = float(kernel.similarity(x.label, y.label) if kernel.similarity else x.label == y.label)
    if not similar:
        return nothing("the labels differ")
    if kernel.kind == "labels":
        return product("", [])
    table, corner = logs.to_numbers(s_table(below, kernel.gap)), f"S({len(rows)}, {len(columns)})"
    if kernel.similarity:
        return product(f" · Sim · {corner}", [similar, table[-1][-1]], table=table)
    return product(f" · {corner}", [table[-1][-1]], table=table)

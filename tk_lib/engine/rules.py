"""The recurrences. Each takes one row node a, and fills `values` with C(a, b) for a whole group of b."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, Integers
from .jit import Indices, compiled, inner_loop
from .roles import Columns
from .wide import Number, Numbers, add, add_into, mul

MANY_EDGES = 200  # among fewer, looking at each is quicker than searching
VECTOR = 8  # a loop over fewer values than this gains nothing from the processor's vector instructions


class Rule(NamedTuple):
    """How C of two nodes follows from their children. The defaults give the ordered kernel."""

    decay: float
    gap: float = 1.0  # the ordered kernel is the partial tree kernel with gaps that cost nothing
    by_production: bool = False  # a fragment takes all children of a node, or none
    may_stop: bool = True  # if it takes a node, it may still leave out what is below
    elastic: bool = False  # an edge may stretch over a path
    has_edges: bool = True  # without them, a fragment is one node


RULES: dict[str, dict[str, bool]] = {
    "subset": {"by_production": True},
    "subtree": {"by_production": True, "may_stop": False},
    "partial": {},
    "ordered": {},
    "elastic": {"elastic": True},
    "labels": {"has_edges": False},
}


class Matching(NamedTuple):
    """How the labels of the rows match those of the columns."""

    family: Indices  # per row label: the family of column labels that it matches, or NONE
    offset: Integers  # per row label that has a similarity; those labels come first
    scores: Floats  # the similarity of row label a and column label b is scores[offset[a] + b]


class Table(NamedTuple):
    """The values of the row nodes still needed: C, or Cₐ for the elastic kernel.

    Node a has values only for the `width[a]` columns from `start[a]` on, and then one 0 for all others.
    """

    values: Numbers
    slot: Indices
    start: Indices
    width: Indices
    column_count: int


@inner_loop
def look_up(table: Table, node: int, positions: Indices, found: Numbers) -> None:
    row, start, width = table.values[table.slot[node]], table.start[node], table.width[node]
    if width == table.column_count:
        for k in range(len(positions)):
            found[k] = row[positions[k]]
    else:
        for k in range(len(positions)):
            found[k] = row[min(np.uint32(positions[k] - start), width)]


@inner_loop
def look_up_group(table: Table, node: int, columns: Columns, strips: Indices, found: Numbers) -> bool:
    """`look_up` for the children of a whole group. It is False if it saw that none of them matches."""
    row, start, width = table.values[table.slot[node]], table.start[node], table.width[node]
    edges, child = columns.by_child[strips[0] : strips[-1]], columns.edge_child
    if len(edges) < MANY_EDGES or width == table.column_count:
        look_up(table, node, child[strips[0] : strips[-1]], found)
        return bool(width)
    # Most of the children can't match. Those that can stand together in `edges`, so bisect to them.
    edges = edges[_count_below(edges, child, start) : _count_below(edges, child, start + width)]
    found[: strips[-1] - strips[0]] = 0
    for edge in edges:
        found[np.uint32(edge - strips[0])] = row[np.uint32(child[edge] - start)]
    return len(edges) > 0


@inner_loop
def _count_below(things: Indices, key: Indices, limit: int) -> int:
    low, high = 0, len(things)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if key[things[middle]] < limit else (low, middle)
    return low


@inner_loop
def product_rule(
    rule: Rule,
    children: Indices,
    strips: Indices,
    columns: Columns,
    table: Table,
    values: Numbers,
    work: Numbers,
) -> None:
    """Equal productions pair child i with child i. Only a subset tree may stop at a child."""
    stop_here = 1.0 if rule.may_stop else 0.0
    below = work[0]
    values[:] = rule.decay if len(children) else 1 - stop_here
    for i, child in enumerate(children):
        look_up(table, child, columns.edge_child[strips[i] : strips[i + 1]], below)
        for b in range(len(values)):
            values[b] = mul(values[b], add(stop_here, below[b]))


@inner_loop
def sequence_rule(
    rule: Rule,
    children: Indices,
    strips: Indices,
    columns: Columns,
    table: Table,
    values: Numbers,
    work: Numbers,
) -> None:
    """Sum over all ways to pair children in order: the S table, one row i at a time, by additions only."""
    gap, edges = rule.gap, columns.edge_child[strips[0] : strips[-1]]
    below = work[0]  # per (b, j): the value of child i of a with child j of b
    ending = work[1]  # per (b, j): the pairings so far whose last pair uses child j
    earlier = work[2]  # per b: those that end left of j, which is S(i-1, j-1) - 1
    values[:] = gap * gap
    if len(children) and len(edges):  # nothing comes before the first child
        look_up_group(table, children[0], columns, strips, ending)
        for j in range(len(strips) - 1):
            add_into(values, 1.0, ending[strips[j] - strips[0] : strips[j + 1] - strips[0]])
    matches = False
    for i in range(1, len(children) if len(edges) else 0):
        if i == 1 or children[i] != children[i - 1]:
            matches = look_up_group(table, children[i], columns, strips, below)
        if not matches:  # every pairing skips this child
            for k in range(len(edges) if gap < 1 else 0):
                ending[k] = mul(gap, ending[k])
            continue
        earlier[: strips[1] - strips[0]] = 0
        j = 0
        while j < len(strips) - 1 and strips[j + 1] - strips[j] >= VECTOR:
            first, last = strips[j] - strips[0], strips[j + 1] - strips[0]
            below_j, ending_j = below[first:last], ending[first:last]
            for b in range(len(below_j)):
                values[b], ending_j[b], earlier[b] = sibling_step(
                    gap, below_j[b], values[b], ending_j[b], earlier[b]
                )
            j += 1
        # Too few nodes are this wide to fill a vector, so each is finished alone.
        for b in range(strips[j + 1] - strips[j] if j < len(strips) - 1 else 0):
            value, before = values[b], earlier[b]
            for k in range(j, len(strips) - 1):
                if strips[k] + b >= strips[k + 1]:
                    break
                edge = np.uint32(strips[k] - strips[0] + b)
                value, ending[edge], before = sibling_step(gap, below[edge], value, ending[edge], before)
            values[b] = value
    for b in range(len(values)):
        values[b] = mul(rule.decay, values[b])


@inner_loop
def sibling_step(
    gap: float, below: Number, value: Number, ending: Number, earlier: Number
) -> tuple[Number, Number, Number]:
    """One cell of the table S: pair child i with child j, alone or after any earlier pairing.

    `below` is the value of these two children. The other three are sums over pairings, and come back
    updated: `value` has all so far, `ending` those whose last pair uses child j, and `earlier` those that
    end above row i and left of column j.
    """
    new = mul(below, add(1.0, earlier))
    return add(value, new), add(mul(gap, ending), new), add(mul(gap, earlier), ending)


@compiled
def fill_s_table(gap: float, below: Numbers, table: Numbers) -> None:
    """S(i, j) sums the ways to pair some of the first i children with some of the first j, in order."""
    table[:] = gap * gap  # what it is worth to pair none
    ending = np.zeros(below.shape[1], table.dtype)
    for i in range(below.shape[0]):
        added = earlier = mul(0.0, table[0, 0])
        for j in range(below.shape[1]):
            added, ending[j], earlier = sibling_step(gap, below[i, j], added, ending[j], earlier)
            table[i + 1, j + 1] = add(table[i, j + 1], added)


@inner_loop
def sum_over_subtrees(children: Indices, steps: Indices, table: Table, row: Numbers) -> None:
    """Turn C(a, ·) into Cₐ(a, ·): sum first over the subtree of each b, then over that of a."""
    for step in range(len(steps)):
        child, parent = steps[step, 0], steps[step, 1]
        row[parent] = add(row[parent], row[child])
    for child in children:
        add_into(row, 1.0, table.values[table.slot[child]][: table.width[child]])

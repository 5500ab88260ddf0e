"""The recurrences. Each takes one row node a, and fills `values` with C(a, b) for a whole group of b."""

from typing import NamedTuple

import numpy as np

from .jit import Indices, inner_loop
from .layout import Columns
from .wide import Numbers, add, add_into, mul

SUBSET, SUBTREE, SEQUENCE, ELASTIC = range(4)


class Rule(NamedTuple):
    kind: int
    decay: float
    gap: float = 1.0  # the ordered kernel is the partial tree kernel with gaps that cost nothing


class Table(NamedTuple):
    """The values of the row nodes still needed: C, or Cₐ for the elastic kernel.

    Node a has values only for the `width[a]` columns from `start[a]` on, and then one 0 for all others.
    """

    values: Numbers
    slot: Indices
    start: Indices
    width: Indices


@inner_loop
def look_up(table: Table, node: int, positions: Indices, found: Numbers) -> None:
    row, start, width = table.values[table.slot[node]], table.start[node], table.width[node]
    for k in range(len(positions)):
        found[k] = row[min(np.uint32(positions[k] - start), width)]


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
    stop_here = 1.0 if rule.kind == SUBSET else 0.0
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
    for i, child in enumerate(children if len(edges) else children[:0]):
        if i and gap == 1 and not table.width[child]:
            continue
        look_up(table, child, edges, below if i else ending)
        if i:
            earlier[: strips[1] - strips[0]] = 0
        for j in range(len(strips) - 1):
            first, last = strips[j] - strips[0], strips[j + 1] - strips[0]
            below_j, ending_j = below[first:last], ending[first:last]
            if i == 0:  # nothing comes before the first child
                add_into(values, 1.0, ending_j)
                continue
            for b in range(len(below_j)):
                old, new = ending_j[b], mul(below_j[b], add(1.0, earlier[b]))
                values[b] = add(values[b], new)
                ending_j[b] = add(mul(gap, old), new)
                earlier[b] = add(mul(gap, earlier[b]), old)
    for b in range(len(values)):
        values[b] = mul(rule.decay, values[b])


@inner_loop
def sum_over_subtrees(children: Indices, matched: bool, columns: Columns, table: Table, row: Numbers) -> None:
    """Turn C(a, ·) into Cₐ(a, ·): sum first over the subtree of each b, then over that of a."""
    for edge in range(len(columns.rise_to) if matched else 0):
        row[columns.rise_to[edge]] = add(row[columns.rise_to[edge]], row[columns.rise_from[edge]])
    for child in children:
        add_into(row, 1.0, table.values[table.slot[child]][: table.width[child]])

"""The pass down two trees that anchors a kernel at every pair of candidate nodes at once.

The sweep gives W(a, b), which counts what a fragment can hold below a pair of nodes. This pass gives
O(a, b), which counts what it can hold around them:

    O(a, b) = 1 + Σ O(p, q) · λ Sim(p, q) · Sleft · Sright

where p and q are the parents of a and b or, for the elastic kernel, any of their ancestors.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .graph import Graph
from .jit import Indices, compiled, inner_loop
from .rules import Matching, Rule
from .wide import Number, Numbers, add, add_into, mul


class Spine(NamedTuple):
    """The candidates and their ancestors, parents first. Number 0 stands above all roots."""

    parent: Indices
    subtree: Indices  # its number in the graph
    first_child: Indices  # as in a Graph, but only for a node with a candidate below it
    child_subtree: Indices
    child_spine: Indices  # 0 for a child that is not on the spine


@compiled
def fill_outside(
    rule: Rule,
    graph: Graph,
    rows: Spine,
    column_graph: Graph,
    columns: Spine,
    family: Indices,
    matching: Matching,
    below: Numbers,
    outside: Numbers,
    stop: NDArray[np.bool_],
) -> None:
    """Turn `outside` from zeros into O. `below` is W, by row subtree and column subtree."""
    s_row = np.zeros(len(columns.child_spine) + 1, outside.dtype)
    column_label = column_graph.label[columns.subtree]
    column_family = family[column_label].astype(np.int64)
    column_family[columns.first_child[:-1] == columns.first_child[1:]] = -1  # no candidate is below these
    outside[0] = 1
    for p in range(1, len(rows.parent)):
        around = outside[p]  # so far it holds the terms in which p's own parent takes part
        if rule.elastic:
            for q in range(1, len(columns.parent)):
                around[q] = add(around[q], around[columns.parent[q]])
        add_into(around, 1.0, outside[rows.parent[p] if rule.elastic else 0])
        if rows.first_child[p] < rows.first_child[p + 1]:
            label = graph.label[rows.subtree[p]]
            for twin in np.flatnonzero(column_family == matching.family[label]):
                if stop[0]:
                    return
                match = rule.decay
                if label < len(matching.offset):
                    match *= matching.scores[matching.offset[label] + column_label[twin]]
                term = mul(match, around[twin])
                _pass_to_children(rows, p, columns, twin, term, below, s_row, outside, stop)


@inner_loop
def _pass_to_children(
    rows: Spine,
    p: int,
    columns: Spine,
    q: np.intp,
    term: Number,
    below: Numbers,
    s_row: Numbers,
    outside: Numbers,
    stop: NDArray[np.bool_],
) -> None:
    """Give each pair of spine children of p and q the term, times Sleft and Sright."""
    left, right = rows.first_child[p], rows.first_child[p + 1]
    first, last = columns.first_child[q], columns.first_child[q + 1]
    for c in rows.child_spine[left:right]:
        for d in columns.child_spine[first:last] if c else columns.child_spine[:0]:
            if d:
                outside[c, d] = term
    if right - left > 1 and last - first > 1:  # an only child has no sibling to match
        for step in (1, -1):
            _multiply_by_siblings(
                rows.child_subtree[left:right][::step], rows.child_spine[left:right][::step],
                columns.child_subtree[first:last][::step], columns.child_spine[first:last][::step],
                below, s_row, outside, stop,
            )  # fmt: skip


@inner_loop
def _multiply_by_siblings(
    row_subtrees: Indices,
    row_spine: Indices,
    column_subtrees: Indices,
    column_spine: Indices,
    below: Numbers,
    s_row: Numbers,
    outside: Numbers,
    stop: NDArray[np.bool_],
) -> None:
    """Multiply the entry of each pair of spine children by S of the children before them."""
    rows, columns = len(row_spine), len(column_spine)
    while not row_spine[rows - 1]:
        rows -= 1
    while not column_spine[columns - 1]:
        columns -= 1
    if rows == 1 or columns == 1:  # on one side, nothing comes before the spine child
        return
    s_row[: columns + 1] = 1
    for i in range(rows):
        if stop[0]:
            return
        c, values = row_spine[i], below[row_subtrees[i]]
        diagonal, run = s_row[0], mul(0.0, s_row[0])
        for j in range(columns):
            if c and column_spine[j]:
                outside[c, column_spine[j]] = mul(outside[c, column_spine[j]], diagonal)
            run = add(run, mul(diagonal, values[column_subtrees[j]]))
            diagonal = s_row[j + 1]
            s_row[j + 1] = add(diagonal, run)

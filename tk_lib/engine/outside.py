"""The pass down two trees that anchors a kernel at every pair of candidate nodes at once.

The sweep gives W(a, b), which counts what a fragment can hold below a pair of nodes. This pass gives
O(a, b), which counts what it can hold around them:

    O(a, b) = 1 + Σ O(p, q) · λ Sim(p, q) · Sleft · Sright

where p and q are the parents of a and b or, for the elastic kernel, any of their ancestors.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common import logs
from ..common.jobs import current_job, require_memory
from ..common.logs import Values
from ..tree import Tree
from . import wide
from .block import TreeBlock, compare_subtrees, match_labels
from .graph import Graph
from .jit import Indices, compiled, inner_loop
from .rules import Matching, Rule, sibling_step
from .wide import Number, Numbers, add, add_into, mul


class Spine(NamedTuple):
    """The candidates and their ancestors, parents first. Number 0 stands above all roots."""

    parent: Indices
    subtree: Indices  # its number in the graph
    first_child: Indices  # as in a Graph, but only for a node with a candidate below it
    child_subtree: Indices
    child_spine: Indices  # 0 for a child that is not on the spine


class Anchors:
    """A block of trees, and the spine down to their candidates. A run is a tree and its candidates."""

    def __init__(self, block: TreeBlock, runs: Sequence[tuple[Tree, list[int]]]) -> None:
        self.block = block
        parent, nodes, first_child, children, child_spine, own, roots = [0], [0], [0, 0], [], [], [], []
        offset = 0
        for tree, run in runs:
            on_spine = set()
            for node in run:
                while node >= 0 and node not in on_spine:
                    on_spine.add(node)
                    node = tree.parents[node]
            number = defaultdict(int, {node: len(nodes) + k for k, node in enumerate(sorted(on_spine))})
            for node in sorted(on_spine):
                parent.append(number[tree.parents[node]])
                nodes.append(offset + node)
                if not on_spine.isdisjoint(tree.child_nodes[node]):
                    children += [offset + child for child in tree.child_nodes[node]]
                    child_spine += [number[child] for child in tree.child_nodes[node]]
                first_child.append(len(children))
            own += [number[node] for node in run]
            roots += [number[0]] * len(run)
            offset += len(tree)
        subtree_at = block.subtree_at
        fields = parent, subtree_at[nodes], first_child, subtree_at[children], child_spine
        self.spine = Spine(*(np.array(field, np.uint32) for field in fields))
        self.own, self.subtrees, self.roots = own, self.spine.subtree[own], self.spine.subtree[roots]


def compare_anchored(rows: Anchors, columns: Anchors, whole: bool = False) -> Values:
    """λ · O · (1 + W) for each pair of candidates. With `whole`, W of their two roots is added."""
    a, b, job = rows.block, columns.block, current_job()
    below, matching = compare_subtrees(a, b, below=True), match_labels(a, b)
    shape = len(rows.spine.parent), len(columns.spine.parent)
    require_memory(16 * shape[0] * shape[1], "anchoring this many candidates", "allow fewer `candidates`")

    def outside(below: Numbers) -> Numbers:
        table = np.zeros(shape, below.dtype)
        fill_outside(
            a.rule, a.graph, rows.spine, b.graph, columns.spine, b.family, matching, below, table, job.stop
        )
        job.check()
        return table[np.ix_(rows.own, columns.own)]

    around = outside(below)
    if around.dtype != wide.WIDE and not wide.fits(around):
        around = outside(wide.from_values(logs.as_logs(wide.to_values(below))))
    inside = logs.plus(wide.to_values(below[np.ix_(rows.subtrees, columns.subtrees)]), 1.0)
    anchored = logs.times(logs.times(wide.to_values(around), inside), a.rule.decay)
    return (
        logs.plus(anchored, wide.to_values(below[np.ix_(rows.roots, columns.roots)])) if whole else anchored
    )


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
    ending = np.zeros(len(columns.child_spine) + 1, outside.dtype)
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
                    match *= matching.scores[matching.offset[label] + matching.place[column_label[twin]]]
                term = mul(match, around[twin])
                _pass_to_children(rows, p, columns, twin, term, below, ending, outside, stop)


@inner_loop
def _pass_to_children(
    rows: Spine,
    p: int,
    columns: Spine,
    q: np.intp,
    term: Number,
    below: Numbers,
    ending: Numbers,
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
                below, ending, outside, stop,
            )  # fmt: skip


@inner_loop
def _multiply_by_siblings(
    row_subtrees: Indices,
    row_spine: Indices,
    column_subtrees: Indices,
    column_spine: Indices,
    below: Numbers,
    ending: Numbers,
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
    zero = ending[-1]  # this last entry is never written
    ending[:columns] = zero
    for i in range(rows):
        if stop[0]:
            return
        c, values, earlier = row_spine[i], below[row_subtrees[i]], zero
        for j in range(columns):
            if c and column_spine[j]:  # `earlier` is S(i-1, j-1) - 1
                outside[c, column_spine[j]] = mul(outside[c, column_spine[j]], add(1.0, earlier))
            _, ending[j], earlier = sibling_step(1.0, values[column_subtrees[j]], zero, ending[j], earlier)

"""The recurrences. Each takes one row node a, and fills `values` with C(a, b) for a whole group of b."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Integers
from .graph import NONE
from .jit import Indices, compiled, inner_loop
from .roles import VECTOR
from .table import Group, Memo, Table, look_up, look_up_group
from .wide import Number, Numbers, add, add_into, copy, mul, multiply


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
    """How the labels of the rows match those of the columns. Labels that have a similarity come first."""

    family: Indices  # per row label: the family of column labels that it matches, or NONE
    scores: Numbers  # the similarity of row label a and column label b is scores[offset[a] + place[b]]
    offset: Integers
    place: Indices


class Memos(NamedTuple):
    """What a sweep works out once for many row nodes."""

    children: Memo  # by row node: its values with the children of a group
    runs: Memo  # by run of children: the last row of S
    labels: Memo  # by row label: its similarity with each node of its group
    earlier: Numbers  # room to work in


@inner_loop
def product_rule(
    rule: Rule, children: Indices, group: Group, table: Table, values: Numbers, below: Numbers
) -> None:
    """Equal productions pair child i with child i. Only a subset tree may stop at a child."""
    stop_here = 1.0 if rule.may_stop else 0.0
    values[:] = rule.decay if len(children) else 1 - stop_here
    for i, child in enumerate(children):
        look_up(table, child, group.child[group.strips[i] :][: group.size], below)
        for b in range(len(values)):
            values[b] = mul(values[b], add(stop_here, below[b]))


@inner_loop
def sequence_rule(
    gap: float, children: Indices, run: int, run_length: int, group: Group, table: Table, memos: Memos
) -> int:
    """Sum over all ways to pair children in order, which gives S. The result is its line in `memos.runs`.

    The table S grows by one row for each child. Many nodes share the first `run_length` rows, which are kept.
    """
    work, line = memos.runs.lines[0], memos.runs.line[run] if run_length else 0
    kept, edges = memos.runs.lines[line], group.size + -group.size % VECTOR  # a line has S first, then edges
    done = reach = found = low = high = 0
    if memos.runs.note[line] == NONE:
        work[:edges] = gap * gap  # what it is worth to pair none
    elif run_length == len(children):
        return line
    else:
        done, reach = int(run_length), memos.runs.note[line]
        copy(kept[: edges + group.strips[reach]], work)
    for i in range(done, len(children) if len(group.child) else 0):
        if i == done or children[i] != children[i - 1]:
            found, low, high = look_up_group(table, children[i], group, memos.children)
        below, ending, strips = memos.children.lines[found], work[edges:], group.strips
        goes_on = i + 1 < len(children) or i + 1 == run_length
        if reach:
            _add_row(gap, below, low, high, reach, strips, work, ending, memos.earlier)
            if goes_on and gap < 1:  # in the other strips, every pairing skips this child
                multiply(ending[: strips[min(low, reach)]], gap)
                multiply(ending[strips[high] : strips[reach]], gap)
        else:  # nothing comes before the first pair
            for j in range(low, high):
                add_into(work, 1.0, below[strips[j] : strips[j + 1]])
            if goes_on:
                ending[: strips[low]] = 0
                copy(below[strips[low] : strips[high]], ending[strips[low] :])
        reach = max(reach, high)
        if line and i + 1 == run_length:
            memos.runs.note[line] = reach
            copy(work[: edges + group.strips[reach]], kept)
    return 0


@inner_loop
def _add_row(
    gap: float,
    below: Numbers,  # per (b, j): the value of child i of a with child j of b, for low <= j < high; else 0
    low: int,
    high: int,
    reach: int,  # no pairing so far uses a child j from here on
    strips: Indices,
    values: Numbers,  # per b: all pairings so far
    ending: Numbers,  # per (b, j): those whose last pair uses child j
    earlier: Numbers,  # per b: those that end left of j, which is S(i-1, j-1) - 1
) -> None:
    ending[strips[reach] : strips[high]] = 0
    earlier[: strips[low + 1] - strips[low] if high else 0] = 0
    for j in range(low):
        ending_j = ending[strips[j] :]
        for b in range(strips[low + 1] - strips[low]):
            earlier[b] = add(mul(gap, earlier[b]), ending_j[b])
    j = low
    while j < high and strips[j + 1] - strips[j] >= VECTOR:
        below_j, ending_j = below[strips[j] : strips[j + 1]], ending[strips[j] :]
        for b in range(len(below_j)):
            values[b], ending_j[b], earlier[b] = sibling_step(
                gap, below_j[b], values[b], ending_j[b], earlier[b]
            )
        j += 1
    # Too few nodes are this wide to fill a vector, so each is finished alone.
    for b in range(strips[j + 1] - strips[j] if j < high else 0):
        value, before = values[b], earlier[b]
        for k in range(j, high):
            edge = np.uint32(strips[k] + b)
            if edge >= strips[k + 1]:
                break
            value, ending[edge], before = sibling_step(gap, below[edge], value, ending[edge], before)
        values[b] = value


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

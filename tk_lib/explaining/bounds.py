"""The compiled steps of the fragment search. All numbers are logarithms, so none overflows.

The kernel's recurrence *sums* over the letters that can come next. The bound takes the best letter
instead. It may choose differently for each pair of places, which no fragment can, so none is heavier.
An *edge* is a child's place in a graph of distinct subtrees.
"""

from math import exp, inf, log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats
from ..engine.graph import Graph
from ..engine.jit import compiled, inner_loop

Ints = NDArray[np.int64]
FLOOR = -600.0  # smaller terms of a bound are rounded up to exp(FLOOR) times the largest, never down to 0


class Matches(NamedTuple):
    """The letters that stand on keys x and y are those from `first[x, y]` to `first[x, y + 1]`."""

    first: Ints
    letter: Ints
    weight: Floats  # the letter's, times its scores on both keys
    group: Ints  # the bound sums over the letters of one group, and takes the best group; -1 for roots only


class Cursor(NamedTuple):
    """The occurrences, on one side, of a node that is still open."""

    nodes: Ints
    ready: Floats  # per edge of these nodes: the ways in which the next child may go there
    counts: Floats  # per node: the occurrences, if no more children come


@inner_loop
def edges_of(graph: Graph, node: int) -> range:
    return range(np.int64(graph.first_child[node]), np.int64(graph.first_child[node + 1]))


@inner_loop
def plus(x: float, y: float) -> float:
    high, low = max(x, y), min(x, y)
    return high + log1p(exp(low - high)) if low > high - 40 else high


@inner_loop
def _add_to(totals: Floats, terms: Floats) -> None:
    for k in range(len(totals)):
        totals[k] = plus(totals[k], terms[k])


@compiled
def tables(
    a: Graph, b: Graph, matches: Matches, groups: int, gap: float, elastic: bool
) -> tuple[Floats, Floats]:
    """The most that can still be gained: below each pair of nodes, and to the right of each pair of edges."""
    below, beside = np.zeros((len(a.label), len(b.label))), np.zeros((len(a.child), len(b.child)))
    # The gain of a child at x, y (elastic: at or under them).
    gain = np.full((len(a.label), len(b.label), groups), -inf)
    later, row, total = np.empty((len(b.child) + 1, groups)), np.empty(groups), np.empty(groups)
    for x in range(len(a.label)):
        for y in range(len(b.label)):
            first, last = matches.first[a.label[x], b.label[y]], matches.first[a.label[x], b.label[y] + 1]
            if first < last:
                left, right = np.int64(b.first_child[y]), np.int64(b.first_child[y + 1])
                later[left : right + 1], total[:] = -inf, -inf
                for i in range(np.int64(a.first_child[x + 1]) - 1, np.int64(a.first_child[x]) - 1, -1):
                    for j in range(left, right):
                        for g in range(groups):
                            beside[i, j] = max(beside[i, j], later[j + 1, g])
                    row[:] = -inf
                    for j in range(right - 1, left - 1, -1):
                        for g in range(groups):
                            term = gain[a.child[i], b.child[j], g] + beside[i, j]
                            row[g], total[g] = plus(row[g] + gap, term), plus(total[g], term)
                            later[j, g] = plus(later[j, g] + gap, row[g])
                below[x, y] = max(2 * gap, total.max())
                for m in range(first, last):
                    group = matches.group[m]
                    if group >= 0:
                        gain[x, y, group] = plus(gain[x, y, group], matches.weight[m] + below[x, y])
            if elastic:
                for j in edges_of(b, y):
                    _add_to(gain[x, y], gain[x, b.child[j]])
        if elastic:
            for i in edges_of(a, x):
                _add_to(gain[x].ravel(), gain[a.child[i]].ravel())
    return below, beside


@compiled
def _reach(graph: Graph, cursor: Cursor, elastic: bool) -> tuple[Ints, Floats, Ints, Ints]:
    """The usable edges (owner, edge), their `ready`, the nodes they lead to, and each node's rank there."""
    edges, ready = np.empty((len(cursor.ready), 2), np.int64), np.empty(len(cursor.ready))
    reached, at, usable = np.zeros(len(graph.label), np.int64), 0, 0
    for owner, node in enumerate(cursor.nodes):
        for edge in edges_of(graph, node):
            if cursor.ready[at] > -inf and (elastic or graph.label[graph.child[edge]]):
                edges[usable, 0], edges[usable, 1], ready[usable] = owner, edge, cursor.ready[at]
                reached[graph.child[edge]] = 1
                usable += 1
            at += 1
    if elastic:
        for node in range(cursor.nodes[-1], -1, -1):
            if reached[node]:
                for edge in edges_of(graph, node):
                    reached[graph.child[edge]] = 1
    targets = np.nonzero(reached)[0]
    for rank, node in enumerate(targets):
        reached[node] = rank
    return edges[:usable], ready[:usable], targets, reached


@compiled
def next_child(
    a: Graph, b: Graph, in_a: Cursor, in_b: Cursor, outside: Floats, beside: Floats, elastic: bool
) -> tuple[Ints, Ints, Floats, float]:
    """Where an open node's next child can stand, and for each pair of places the bound on all but that child.

    `outside` is the same for the open node. The result is `exp(scale)` times the matrix.
    """
    edges_a, ready_a, xs, rank_a = _reach(a, in_a, elastic)
    edges_b, ready_b, ys, rank_b = _reach(b, in_b, elastic)
    flow, scale = np.empty((len(ready_a), len(ready_b))), -inf
    for i in range(len(ready_a)):
        for j in range(len(ready_b)):
            around = outside[edges_a[i, 0], edges_b[j, 0]] + beside[edges_a[i, 1], edges_b[j, 1]]
            flow[i, j] = around + ready_a[i] + ready_b[j]
            scale = max(scale, flow[i, j])
    result = np.zeros((len(xs), len(ys)))
    for i in range(len(ready_a)):
        row = result[rank_a[a.child[edges_a[i, 1]]]]
        for j in range(len(ready_b)):
            row[rank_b[b.child[edges_b[j, 1]]]] += exp(max(flow[i, j] - scale, FLOOR))
    if not elastic:
        return xs, ys, result, scale
    for i in range(len(xs) - 1, -1, -1):  # a child may sink: first in a, then in b
        for edge in edges_of(a, xs[i]):
            for j in range(len(ys)):
                result[rank_a[a.child[edge]], j] += result[i, j]
        for j in range(len(ys) - 1, -1, -1):
            for edge in edges_of(b, ys[j]):
                result[i, rank_b[b.child[edge]]] += result[i, j]
    return xs, ys, result, scale


@compiled
def letter_bounds(
    a: Graph, b: Graph, xs: Ints, ys: Ints, context: Floats, matches: Matches, below: Floats, letters: int
) -> Floats:
    """For each letter, the bound on the fragments that go on with it."""
    result = np.full(letters, -inf)
    for i, x in enumerate(xs):
        for j, y in enumerate(ys):
            for m in range(matches.first[a.label[x], b.label[y]], matches.first[a.label[x], b.label[y] + 1]):
                term = log(context[i, j]) + matches.weight[m] + below[x, y]
                result[matches.letter[m]] = plus(result[matches.letter[m]], term)
    return result


@compiled
def close_bound(in_a: Cursor, in_b: Cursor, outside: Floats) -> float:
    total = -inf
    for i, count_a in enumerate(in_a.counts):
        for j, count_b in enumerate(in_b.counts):
            total = plus(total, count_a + count_b + outside[i, j])
    return total


@compiled
def open_at(graph: Graph, nodes: Ints, scores: Floats) -> tuple[Cursor, Ints]:
    """The cursor of a letter on those of `nodes` that it reads, and their positions in `nodes`."""
    chosen, edges = np.empty(len(nodes), np.int64), np.empty(len(graph.child))
    kept, count, size, ready = np.empty(len(nodes), np.int64), np.empty(len(nodes)), 0, 0
    for position, node in enumerate(nodes):
        score = scores[graph.label[node]]
        if score > -inf:
            chosen[size], kept[size], count[size] = position, node, score
            size += 1
            for _ in edges_of(graph, node):
                edges[ready] = score
                ready += 1
    return Cursor(kept[:size].copy(), edges[:ready].copy(), count[:size].copy()), chosen[:size]


@compiled
def attach(graph: Graph, parent: Cursor, child: Cursor, gap: float, elastic: bool) -> Cursor:
    """The parent's cursor once a finished child is added to it."""
    found = np.full(len(graph.label), -inf)
    for k, node in enumerate(child.nodes):
        found[node] = child.counts[k]
    if elastic and len(child.nodes) and len(parent.nodes):
        for node in range(child.nodes[0], parent.nodes[-1]):
            for edge in edges_of(graph, node):
                found[node] = plus(found[node], found[graph.child[edge]])
    ready, count, at = np.empty(len(parent.ready)), np.full(len(parent.nodes), -inf), 0
    for k, node in enumerate(parent.nodes):
        earlier = -inf
        for edge in edges_of(graph, node):
            here = parent.ready[at] + found[graph.child[edge]]
            ready[at], earlier, count[k] = earlier, plus(earlier + gap, here), plus(count[k], here)
            at += 1
    return Cursor(parent.nodes, ready, count)

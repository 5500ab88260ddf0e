"""Count a fragment's occurrences while it grows, and bound how far that count can still rise.

All trees stand under one added root, node 0. All numbers are logarithms, so none overflows.
"""

from math import exp, inf, log1p
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, Integers
from ..common.logs import NOISE
from ..engine.jit import compiled, inner_loop

A, B_PLUS, B_MINUS = range(3)  # the first trees, and the second ones that count for and against


class Nodes(NamedTuple):
    """The trees, and how the kernel lets a fragment lie on them."""

    first_child: Integers  # the children of x are child[first_child[x] : first_child[x + 1]]
    parent: Integers
    size: Integers
    child: Integers
    side: Integers  # A, B_PLUS or B_MINUS
    names: Integers  # these two are the alphabet's `names_of` and `scores_of`
    scores: Floats
    gap: float
    elastic: bool


class Open(NamedTuple):
    """The occurrences of a node of the fragment that may still get more children."""

    places: Integers
    counts: Floats  # at each place, the occurrences of this node with its children so far
    outside: Floats  # at each place, a bound on all the rest of the fragment
    ready: Floats  # for each child of each place, the occurrences that may go on there


@inner_loop
def plus(x: float, y: float) -> float:
    high, low = max(x, y), min(x, y)
    return high + log1p(exp(low - high)) if low > high - 40 else high


@compiled
def shape(first_child: Integers) -> tuple[Integers, Integers, Integers]:
    """Each node's parent and size, and the list of children, for nodes in pre-order."""
    parent, size, child = (
        np.zeros_like(first_child[1:]),
        np.ones_like(first_child[1:]),
        first_child[1:].copy(),
    )
    for x in range(len(size) - 1, -1, -1):
        for edge in range(first_child[x], first_child[x + 1]):
            child[edge], parent[x + size[x]] = x + size[x], x
            size[x] += size[child[edge]]
    return parent, size, child


@compiled
def gains(nodes: Nodes, weights: Floats) -> tuple[Floats, Floats]:
    """For each node, the most that a fragment there can gain: by children below it, and by later siblings.

    `weights` are those of the names. Each place may choose its own best name for the next child, which a
    fragment cannot, so no fragment gains more.
    """
    below, beside = np.full(len(nodes.size), nodes.gap), np.zeros(len(nodes.size))
    # For each name, what it gains as the first child, and as a later child, which pays for gaps.
    totals, filled_for = np.empty((len(weights), 2)), np.zeros(len(weights), np.int64)
    for x in range(len(nodes.size) - 1, 0, -1):
        best = -inf
        for k in range(nodes.first_child[x + 1] - nodes.first_child[x] - 1, -1, -1):
            child = nodes.child[nodes.first_child[x] + k]
            beside[child] = max(0.0, best - (k + 1) * nodes.gap)
            for place in range(child, child + (nodes.size[child] if nodes.elastic else 1)):
                for r, name in enumerate(nodes.names[place]):
                    if filled_for[name] != x:
                        filled_for[name], totals[name] = x, -inf
                    gain = weights[name] + nodes.scores[place, r] + below[place] + beside[child]
                    totals[name, 0] = plus(totals[name, 0], gain)
                    totals[name, 1] = plus(totals[name, 1], gain + k * nodes.gap)
                    below[x], best = max(below[x], totals[name, 0]), max(best, totals[name, 1])
    return below, beside


@compiled
def look_ahead(
    nodes: Nodes, below: Floats, beside: Floats, node: Open, bounds: Floats
) -> tuple[Integers, Floats]:
    """Where the next child of `node` can stand, and for each such place a bound on the rest of the fragment.

    `bounds[side, name]` receives the most that a side can give if the fragment goes on with that name.
    """
    outside, edge = np.full(len(nodes.size), -inf), 0
    for k, x in enumerate(node.places):
        bounds[nodes.side[x], 0] = plus(bounds[nodes.side[x], 0], node.outside[k] + node.counts[k])  # CLOSE
        for child in nodes.child[nodes.first_child[x] : nodes.first_child[x + 1]]:
            outside[child] = node.outside[k] + node.ready[edge] + beside[child]
            edge += 1
    if nodes.elastic or node.places[0] == 0:  # a fragment's root may stand anywhere below node 0
        for x in range(1, len(outside)):
            outside[x] = plus(outside[x], outside[nodes.parent[x]])
    places = np.flatnonzero(outside > -inf)
    for x in places:
        for r in range(nodes.names.shape[1]):
            side, name = nodes.side[x], nodes.names[x, r]
            bounds[side, name] = plus(bounds[side, name], outside[x] + nodes.scores[x, r] + below[x])
    return places, outside[places]


@compiled
def open_node(nodes: Nodes, places: Integers, outside: Floats, in_a: int, in_b: int) -> Open:
    """A new node, on those of `places` that can be read as its name."""
    kept, counts, around = np.empty_like(places), np.empty_like(outside), np.empty_like(outside)
    ready, size, edge = np.empty(len(nodes.size)), 0, 0
    for k, x in enumerate(places):
        for r in range(nodes.names.shape[1]):
            if nodes.names[x, r] == (in_a if nodes.side[x] == A else in_b):
                arity = nodes.first_child[x + 1] - nodes.first_child[x]
                kept[size], around[size], ready[edge : edge + arity] = x, outside[k], nodes.scores[x, r]
                counts[size] = nodes.scores[x, r] + nodes.gap  # a leaf of the fragment costs one gap
                size, edge = size + 1, edge + arity
    return Open(kept[:size].copy(), counts[:size].copy(), around[:size].copy(), ready[:edge].copy())


@compiled
def attach(nodes: Nodes, node: Open, finished: Open) -> Open:
    """The occurrences of `node` once it has one more child."""
    found = np.full(len(nodes.size), -inf)
    for k, x in enumerate(finished.places):
        found[x] = finished.counts[k]
    if nodes.elastic:
        for x in range(len(found) - 1, 0, -1):
            found[nodes.parent[x]] = plus(found[nodes.parent[x]], found[x])
    counts, ready, edge = np.full(len(node.places), -inf), np.empty(len(node.ready)), 0
    for k, x in enumerate(node.places):
        earlier = -inf
        for child in nodes.child[nodes.first_child[x] : nodes.first_child[x + 1]]:
            here = node.ready[edge] + found[child]
            ready[edge], earlier, counts[k] = earlier, plus(earlier + nodes.gap, here), plus(counts[k], here)
            edge += 1
    return Open(node.places, counts, node.outside, ready)


def difference(x: Floats, y: Floats) -> Floats:
    """The size of exp(x) - exp(y), as a logarithm; -inf where the two cancel."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(abs(x - y) > NOISE, np.maximum(x, y) + np.log(-np.expm1(-abs(x - y))), -inf)

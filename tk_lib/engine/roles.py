"""Arrange a graph for each of its two roles in a comparison.

Row nodes are taken one at a time. Column nodes are taken many at a time, so they are sorted until
the loops over them run through memory in order, without branches.
"""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats
from .graph import NONE, Codebook, Graph, indices, key_of, new_codebook
from .jit import Indices, compiled

ROUTES = 32


class Rows(NamedTuple):
    """Each item (a tree or a forest) as a bag of subtrees, and where each subtree's values are kept."""

    first_entry: Indices  # per item; the last item comes first, as in the graph
    node: Indices  # per entry
    copies: Floats  # per entry
    slot: Indices  # per node: its row in the table, which is handed on once nothing needs it
    slot_count: int


class Columns(NamedTuple):
    """Nodes that can match the same row nodes form a group, in which they stand widest first.

    The j-th children of a group form a strip. Entry k of every strip belongs to node k of the group.
    """

    productions: Codebook
    group_with: Indices  # per key
    first_node: Indices  # per group
    first_strip: Indices  # per group
    first_edge: Indices  # per strip
    edge_child: Indices  # per edge: the position of the child
    by_child: Indices  # the edges of each group, sorted by the position of their child
    position: Indices  # per node of the graph
    first_use: Indices  # per position: the items that hold the node
    use_item: Indices
    use_position: Indices
    use_copies: Floats
    largest_group: int


class Ascent(NamedTuple):
    """The edges that carry a group's values up to its ancestors, each after all the edges below it.

    Group g uses route `g % ROUTES`. Sharing routes wastes a few additions of 0, and bounds the memory.
    """

    first_step: Indices  # per route
    steps: Indices  # per step: the positions of a child and of its parent


@compiled
def sort_by(keys: Indices, key_count: int, things: Indices) -> tuple[Indices, Indices]:
    """A stable counting sort of `things` by `keys[thing]`, and where each key starts in it."""
    starts, result = indices(key_count + 2, 0), indices(len(things), 0)
    for thing in things:
        starts[keys[thing] + 2] += 1
    for key in range(key_count):
        starts[key + 2] += starts[key + 1]
    for thing in things:
        result[starts[keys[thing] + 1]] = thing
        starts[keys[thing] + 1] += 1
    return result, starts[:-1]


@compiled
def as_rows(graph: Graph, subtree_at: Indices, counted: Indices, item_sizes: Indices) -> Rows:
    """`counted` is not 0 at each node of the original trees whose values add to the kernel."""
    count = len(graph.label)
    first_entry, nodes = indices(len(item_sizes) + 1, 0), indices(len(subtree_at), 0)
    copies, entry_of = np.zeros(len(subtree_at)), indices(count, NONE)
    # A node is last needed by a parent, or by a bag; a bag is read once its nodes are all computed.
    needed_until, everything = indices(count, 0), indices(count, 0)
    entries, at, computed = 0, len(subtree_at), 0
    for item in range(len(item_sizes)):
        for _ in range(item_sizes[len(item_sizes) - 1 - item]):
            at -= 1
            node = subtree_at[at]
            computed = max(computed, node + 1)
            if counted[at]:
                if not first_entry[item] <= entry_of[node] < entries:
                    entry_of[node], nodes[entries] = entries, node
                    needed_until[node] = computed - 1
                    entries += 1
                copies[entry_of[node]] += 1
        first_entry[item + 1] = entries
    for node in range(count):
        everything[node] = node
        needed_until[node] = max(needed_until[node], node)
        for child in graph.child[graph.first_child[node] : graph.first_child[node + 1]]:
            needed_until[child] = max(needed_until[child], node)

    by_end, first_ending = sort_by(needed_until, count, everything)
    slot, free = indices(count, 0), indices(count, 0)
    slot_count = free_count = 0
    for node in range(count):
        if free_count:
            free_count -= 1
            slot[node] = free[free_count]
        else:
            slot[node] = slot_count
            slot_count += 1
        for ended in by_end[first_ending[node] : first_ending[node + 1]]:
            free[free_count] = slot[ended]
            free_count += 1
    return Rows(first_entry, nodes[:entries], copies[:entries], slot, slot_count)


@compiled
def as_columns(graph: Graph, rows: Rows, family: Indices, by_production: bool) -> Columns:
    count = len(graph.label)
    productions = new_codebook(len(graph.child)) if by_production else new_codebook(0)[:0]
    group_with = indices(2 * max(len(productions), len(family)), NONE)
    group, narrowness, order = indices(count, 0), indices(count, 0), indices(count, 0)
    groups = 0
    for node in range(count):
        key = key_of(graph, node, family, productions, True)
        if group_with[key] == NONE:
            group_with[key] = groups
            groups += 1
        group[node], order[node] = group_with[key], node
        narrowness[node] = len(graph.child) + graph.first_child[node] - graph.first_child[node + 1]
    order, _ = sort_by(graph.label, len(family), order)  # so that a row of similarities is read in order
    order, _ = sort_by(narrowness, len(graph.child) + 1, order)
    order, first_node = sort_by(group, groups, order)
    position = indices(count, 0)
    for place in range(count):
        position[order[place]] = place

    first_strip, first_edge = indices(groups + 1, 0), indices(len(graph.child) + 1, 0)
    edge_child, edge_group = indices(len(graph.child), 0), indices(len(graph.child), 0)
    by_child = indices(0 if by_production else len(graph.child), 0)  # only the sequence rule uses it
    strips = edges = largest_group = 0
    for g in range(groups):
        members = order[first_node[g] : first_node[g + 1]]
        largest_group = max(largest_group, len(members))
        for j in range(np.int64(graph.first_child[members[0] + 1] - graph.first_child[members[0]])):
            for node in members:
                if graph.first_child[node] + j >= graph.first_child[node + 1]:
                    break
                edge_child[edges] = position[graph.child[graph.first_child[node] + j]]
                edge_group[edges] = g
                edges += 1
            strips += 1
            first_edge[strips] = edges
        first_strip[g + 1] = strips
    for edge in range(len(by_child)):
        by_child[edge] = edge
    by_child, _ = sort_by(edge_group, groups, sort_by(edge_child, count, by_child)[0])

    uses, items = len(rows.node), len(rows.first_entry) - 1
    entries, entry_item, entry_position = indices(uses, 0), indices(uses, 0), indices(uses, 0)
    for item in range(items):
        for entry in range(rows.first_entry[item], rows.first_entry[item + 1]):
            entries[entry], entry_item[entry] = entry, items - 1 - item
            entry_position[entry] = position[rows.node[entry]]
    entries, first_use = sort_by(entry_position, count, entries)
    use_item, use_position, use_copies = indices(uses, 0), indices(uses, 0), np.zeros(uses)
    for use, entry in enumerate(entries):
        use_item[use], use_position[use] = entry_item[entry], entry_position[entry]
        use_copies[use] = rows.copies[entry]
    return Columns(
        productions, group_with, first_node, first_strip, first_edge, edge_child, by_child, position,
        first_use, use_item, use_position, use_copies, largest_group,
    )  # fmt: skip


@compiled
def as_ascent(graph: Graph, position: Indices, first_node: Indices) -> Ascent:
    count, edges = len(graph.label), len(graph.child)
    routes = indices(count, 0)  # per position, a bit for each route that passes it
    for group in range(len(first_node) - 1):
        routes[first_node[group] : first_node[group + 1]] = 1 << group % ROUTES
    # Edges of one turn do not wait for each other, so the processor can overlap them.
    turn, done_at, order = indices(edges, 0), indices(count, 0), indices(edges, 0)
    lower, upper = indices(edges, 0), indices(edges, 0)
    for node in range(count):
        for edge in range(graph.first_child[node], graph.first_child[node + 1]):
            lower[edge], upper[edge], order[edge] = position[graph.child[edge]], position[node], edge
            routes[upper[edge]] |= routes[lower[edge]]
            turn[edge] = max(done_at[node], done_at[graph.child[edge]])
            done_at[node] = turn[edge] + 1
    order, _ = sort_by(turn, edges, order)
    first_step, steps, step = indices(ROUTES + 1, 0), np.empty((ROUTES * edges + 1, 2), np.uint32), 0
    for route in range(ROUTES):
        for edge in order:
            steps[step, 0], steps[step, 1] = lower[edge], upper[edge]
            step += routes[lower[edge]] >> route & 1
        first_step[route + 1] = step
    return Ascent(first_step, steps[:step].copy())

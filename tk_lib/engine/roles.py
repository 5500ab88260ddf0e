"""Arrange a graph for each of its two roles in a comparison.

Row nodes are taken one at a time. Column nodes are taken many at a time, so they are sorted until
the loops over them run through memory in order, without branches.
"""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, Integers
from .graph import NONE, Codebook, Graph, extend_code, indices, key_of, new_codebook
from .jit import Indices, compiled

ROUTES = 32
OFTEN = 0.005  # of all uses; what is used more often than this is worth keeping
MANY_NODES = 1500  # among fewer, looking for common runs costs more than it saves
VECTOR = 8  # the values that one of the processor's vector instructions takes


class Rows(NamedTuple):
    """Each item (a tree or a forest) as a bag of subtrees, and where each subtree's values are kept."""

    first_entry: Indices  # per item; the last item comes first, as in the graph
    node: Indices  # per entry
    copies: Floats  # per entry
    slot: Indices  # per node: its row in the table, which is handed on once nothing needs it
    slot_count: int
    run: Indices  # per node: the longest run of first children that it shares with many, named by one of them
    run_length: Indices  # per node


class Columns(NamedTuple):
    """Nodes that can match the same row nodes form a group, in which they stand widest first.

    The j-th children of a group form a strip. Entry k of every strip belongs to node k of the group.
    """

    productions: Codebook
    group_with: Indices  # per key
    first_node: Indices  # per group
    first_edge: Indices  # per group
    first_strip: Indices  # per group
    strip_start: Indices  # per strip: its first edge, counted from the group's; one more ends each group
    edge_child: Indices  # per edge: the position of the child
    sorted_child: Indices  # the same, sorted within each group
    sorted_edge: Indices  # for each of those, its edge, counted from the group's first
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
def common_runs(graph: Graph, family: Indices) -> tuple[Indices, Indices]:
    """Find the nodes of one family that begin with the same children, as `Rows` lists them."""
    count = len(graph.label)
    run, run_length = indices(count, NONE), indices(count, 0)
    if count < MANY_NODES or not len(family):
        return run, run_length
    codebook = new_codebook(len(graph.child))
    sharers, first_sharer = indices(2 * len(codebook), 0), indices(2 * len(codebook), NONE)
    for is_counting in (True, False):
        for node in range(count):
            code = 2 * family[graph.label[node]] + 1
            for k, child in enumerate(graph.child[graph.first_child[node] : graph.first_child[node + 1]]):
                code = extend_code(codebook, code, child, True)
                sharers[code] += is_counting
                if not is_counting and k and sharers[code] > OFTEN * count:
                    run[node], run_length[node] = code, k + 1
    for node in range(count):
        if run_length[node]:
            first_sharer[run[node]] = run[node] = min(first_sharer[run[node]], node)
    return run, run_length


@compiled
def as_rows(graph: Graph, subtree_at: Indices, counted: Indices, ends: Integers, family: Indices) -> Rows:
    """Item k has the nodes from `ends[k]` to `ends[k + 1]`. Those at which `counted` is 0 are left out."""
    count = len(graph.label)
    first_entry, nodes = indices(len(ends), 0), indices(len(subtree_at), 0)
    copies, entry_of = np.zeros(len(subtree_at)), indices(count, NONE)
    # A node is last needed by a parent, or by a bag; a bag is read once its nodes are all computed.
    needed_until, everything = indices(count, 0), indices(count, 0)
    entries = computed = 0
    for item in range(len(ends) - 1):
        for at in range(ends[-1 - item] - 1, ends[-2 - item] - 1, -1):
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
    return Rows(first_entry, nodes[:entries], copies[:entries], slot, slot_count, *common_runs(graph, family))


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

    first_edge, first_strip = indices(groups + 1, 0), indices(groups + 1, 0)
    strip_start = indices(len(graph.child) + groups, 0)
    edge_child, edge_group = indices(2 * len(graph.child), count), indices(2 * len(graph.child), 0)
    strips = largest_group = 0
    for g in range(groups):
        members, edges = order[first_node[g] : first_node[g + 1]], 0
        largest_group = max(largest_group, len(members))
        for j in range(np.int64(graph.first_child[members[0] + 1] - graph.first_child[members[0]])):
            for node in members:
                if graph.first_child[node] + j >= graph.first_child[node + 1]:
                    break
                edge_child[first_edge[g] + edges] = position[graph.child[graph.first_child[node] + j]]
                edges += 1
            if edges - strip_start[strips] > VECTOR:  # fill its last vector with edges that lead nowhere
                edges += -edges % VECTOR
            strips += 1
            strip_start[strips] = edges
        strips += 1
        first_strip[g + 1], first_edge[g + 1] = strips, first_edge[g] + edges
        edge_group[first_edge[g] : first_edge[g + 1]] = g
    edges = first_edge[groups]
    by_child = indices(0 if by_production else edges, 0)  # only the sequence rule uses it
    for edge in range(len(by_child)):
        by_child[edge] = edge
    by_child, _ = sort_by(edge_group, groups, sort_by(edge_child, count + 1, by_child)[0])
    sorted_child = indices(len(by_child), 0)
    for k, edge in enumerate(by_child):
        sorted_child[k], by_child[k] = edge_child[edge], edge - first_edge[edge_group[edge]]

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
        productions, group_with, first_node, first_edge, first_strip, strip_start, edge_child[:edges],
        sorted_child, by_child, position, first_use, use_item, use_position, use_copies, largest_group,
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

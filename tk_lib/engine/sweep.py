"""Compare every item of one block with every item of another, in one pass over the row nodes."""

import numpy as np

from ..common.arrays import Mask
from .graph import NONE, Graph, indices, key_of
from .jit import Indices, compiled, inner_loop
from .roles import ROUTES, Ascent, Columns, Rows
from .rules import Matching, Rule, Table, product_rule, sequence_rule, sum_over_subtrees
from .wide import Numbers, add, add_into, mul


@compiled
def sweep(
    rule: Rule,
    graph: Graph,
    rows: Rows,
    column_graph: Graph,
    columns: Columns,
    ascent: Ascent,
    matching: Matching,
    storage: Numbers,
    out: Numbers,
    record: Numbers,
    stop: Mask,
) -> None:
    """Add the kernel values to `out`, whose type decides between float and wide arithmetic.

    Unless `record` is empty, it receives C and the table's value for every pair of nodes.
    """
    count, column_count = len(graph.label), len(column_graph.label)
    table = Table(storage, rows.slot, indices(count, 0), indices(count, 0), column_count)
    work = np.zeros((3, column_count + len(columns.edge_child)), out.dtype)
    column_label = indices(column_count, 0)
    for b in range(column_count):
        column_label[columns.position[b]] = column_graph.label[b]
    # Per column node, its C summed over the row item's nodes, and the ranges of columns that this touched.
    totals = np.zeros(column_count, out.dtype)
    touched, touched_width = indices(count, 0), indices(column_count, 0)
    computed = 0
    for item in range(len(out)):
        ranges = 0
        for entry in range(rows.first_entry[item], rows.first_entry[item + 1]):
            node = rows.node[entry]
            while computed <= node:
                if stop[0]:
                    return
                _fill_row(
                    rule, graph, computed, columns, ascent, column_label,
                    matching, table, work, record,
                )  # fmt: skip
                computed += 1
            start, width = table.start[node], table.width[node]
            if width and not touched_width[start]:
                touched[ranges], touched_width[start] = start, width
                ranges += 1
            add_into(totals[start:], rows.copies[entry], storage[rows.slot[node]][:width])
        # Each column node passes its total on to the column items that hold it.
        result = out[len(out) - 1 - item]
        for start in touched[:ranges]:
            end = start + touched_width[start]
            for use in range(columns.first_use[start], columns.first_use[end]):
                share = mul(columns.use_copies[use], totals[columns.use_position[use]])
                result[columns.use_item[use]] = add(result[columns.use_item[use]], share)
            totals[start:end] = 0
            touched_width[start] = 0


@inner_loop
def _fill_row(
    rule: Rule,
    graph: Graph,
    node: int,
    columns: Columns,
    ascent: Ascent,
    column_label: Indices,
    matching: Matching,
    table: Table,
    work: Numbers,
    record: Numbers,
) -> None:
    """Find the node's group and apply the rule. An elastic row then spreads over all columns."""
    row = table.values[table.slot[node]]
    children = graph.child[graph.first_child[node] : graph.first_child[node + 1]]
    key = key_of(graph, node, matching.family, columns.productions, False)
    group = NONE if key == NONE else columns.group_with[key]
    start = end = 0
    if rule.elastic and (len(children) or group != NONE):
        row[:] = 0
    if group != NONE:
        start, end = columns.first_node[group], columns.first_node[group + 1]
        values = row[start:end] if rule.elastic else row[: end - start]
        strips = columns.first_edge[columns.first_strip[group] : columns.first_strip[group + 1] + 1]
        if rule.by_production:
            product_rule(rule, children, strips, columns, table, values, work)
        else:
            sequence_rule(rule, children, strips, columns, table, values, work)
        if graph.label[node] < len(matching.offset):
            offset, labels = matching.offset[graph.label[node]], column_label[start:end]
            for b in range(len(values)):
                values[b] = mul(matching.scores[np.uint64(offset + labels[b])], values[b])
        if len(record):
            add_into(record[0, node][start:], 1.0, values)
    if rule.elastic:
        route = ascent.first_step[group % ROUTES :]
        steps = ascent.steps[route[0] : route[0 if group == NONE else 1]]
        start, end = 0, len(column_label) if len(children) or group != NONE else 0
        sum_over_subtrees(children, steps, table, row[:end])
    table.start[node], table.width[node] = start, end - start
    row[end - start] = 0
    if len(record):
        add_into(record[1, node][start:], 1.0, row[: end - start])

"""Compare every item of one block with every item of another, in one pass over the row nodes."""

from typing import Any

import numpy as np

from ..common.arrays import Mask
from .graph import NONE, Graph, indices, key_of
from .jit import compiled, inner_loop
from .roles import ROUTES, VECTOR, Ascent, Columns, Rows
from .rules import Matching, Memos, Rule, product_rule, sequence_rule, sum_over_subtrees
from .table import BY_LABEL, ColumnLabels, Group, Table, aligned, column_labels, gather, new_memo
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
    out: Numbers,
    record: Numbers,
    stop: Mask,
) -> None:
    """Add the kernel values to `out`, whose type decides between float and wide arithmetic.

    Unless `record` is empty, it receives C and the table's value for every pair of nodes.
    """
    count, column_count = len(graph.label), len(column_graph.label)
    widest, edges = columns.largest_group, len(columns.edge_child)
    storage = aligned(rows.slot_count, column_count if rule.elastic else widest, out)
    labels = column_labels(column_graph, columns, matching.place, not rule.elastic and not len(record))
    table = Table(storage, rows.slot, indices(count, 0), indices(count, 0), column_count, labels.of_edge)
    work = aligned(3, column_count, out)
    memos = Memos(
        new_memo(graph.child, count if rule.elastic or widest == column_count else 0, edges, out),
        new_memo(rows.run, len(rows.run), widest + VECTOR + edges, out),
        new_memo(graph.label, len(matching.offset), widest, matching.scores),
        work[0],
    )
    # Per column node, its C summed over the row item's nodes, and the ranges of columns that this touched.
    work[1:] = 0
    totals, by_label = work[1], work[2]
    touched, touched_width = indices(count, 0), indices(column_count, 0)
    computed: Any = np.int64(0)  # for a plain 0, numba would compile `_fill_row` a second time
    for item in range(len(out)):
        ranges = 0
        for entry in range(rows.first_entry[item], rows.first_entry[item + 1]):
            node = rows.node[entry]
            while computed <= node:
                if stop[0]:
                    return
                _fill_row(
                    rule, graph, rows, computed, columns, ascent, matching, labels, table, memos, record
                )
                computed += 1
            start, width = table.start[node], table.width[node]
            values = storage[rows.slot[node]][:width]
            add_into(by_label if start == BY_LABEL else totals[start:], rows.copies[entry], values)
            if start == BY_LABEL:
                start, width = np.uint32(0), np.uint32(column_count)
            if width and not touched_width[start]:
                touched[ranges], touched_width[start] = start, width
                ranges += 1
        for b in range(column_count if labels.all_match else 0):
            totals[b] = add(totals[b], by_label[labels.of_node[b]])
        by_label[: len(matching.place) * labels.all_match] = 0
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
    rows: Rows,
    node: int,
    columns: Columns,
    ascent: Ascent,
    matching: Matching,
    labels: ColumnLabels,
    table: Table,
    memos: Memos,
    record: Numbers,
) -> None:
    """Find the node's group and apply the rule. An elastic row then spreads over all columns."""
    row, label = table.values[table.slot[node]], graph.label[node]
    children = graph.child[graph.first_child[node] : graph.first_child[node + 1]]
    key = key_of(graph, node, matching.family, columns.productions, False)
    g = NONE if key == NONE else columns.group_with[key]
    if g != NONE and labels.all_match and not len(children):
        size, scores = len(matching.place), matching.scores[matching.offset[label] :]
        line = gather(memos.labels, label, scores, BY_LABEL, matching.place, labels.last_place[g])
        row[: size + 1] = 0
        add_into(row, rule.decay * rule.gap * rule.gap, memos.labels.lines[line][:size])
        table.start[node], table.width[node] = BY_LABEL, size
        return
    start = end = 0
    if rule.elastic and (len(children) or g != NONE):
        row[:] = 0
    if g != NONE:
        start, end = columns.first_node[g], columns.first_node[g + 1]
        values = row[start:end] if rule.elastic else row[: end - start]
        edges = slice(columns.first_edge[g], columns.first_edge[g + 1])
        strips = columns.strip_start[columns.first_strip[g] : columns.first_strip[g + 1]]
        by_child = columns.sorted_child[edges], columns.sorted_edge[edges]
        group = Group(g, len(values), strips, columns.edge_child[edges], *by_child)
        if rule.by_production:
            product_rule(rule, children, group, table, values, memos.earlier)
        else:
            run = rows.run[node], rows.run_length[node]
            sums = memos.runs.lines[sequence_rule(rule.gap, children, *run, group, table, memos)]
            if label < len(matching.offset):
                scores = matching.scores[matching.offset[label] :]
                line = gather(memos.labels, label, scores, g, labels.place[start:end], labels.last_place[g])
                similarity = memos.labels.lines[line]
                for b in range(len(values)):
                    values[b] = mul(rule.decay * similarity[b], sums[b])
            else:
                for b in range(len(values)):
                    values[b] = mul(rule.decay, sums[b])
        if len(record):
            add_into(record[0, node][start:], 1.0, values)
    if rule.elastic:
        route = ascent.first_step[g % ROUTES :]
        steps = ascent.steps[route[0] : route[0 if g == NONE else 1]]
        start, end = 0, table.column_count if len(children) or g != NONE else 0
        sum_over_subtrees(children, steps, table, row[:end])
    table.start[node], table.width[node] = start, end - start
    row[end - start] = 0
    if len(record):
        add_into(record[1, node][start:], 1.0, row[: end - start])

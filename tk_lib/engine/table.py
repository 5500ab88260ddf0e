"""Where the sweep keeps its values, and how a rule reads them.

A rule works on many columns at once. Its slowest step is to gather the values of their children, which lie
all over a row. So that is done as seldom as possible.
"""

from typing import NamedTuple

import numpy as np

from .graph import NONE, Graph, indices
from .jit import Indices, compiled, inner_loop
from .roles import OFTEN, VECTOR, Columns
from .wide import Numbers

MANY_EDGES = 200  # among fewer, looking at each is quicker than searching
MEMO_VALUES = 2**22  # a memo holds no more than these, apart from its first line
BY_LABEL = NONE - 1


class Table(NamedTuple):
    """The values of the row nodes still needed: C, or Cₐ for the elastic kernel.

    Node a has values only for the `width[a]` columns from `start[a]` on, and then one 0 for all others.
    If its start is BY_LABEL, it has one value for each column label.
    """

    values: Numbers
    slot: Indices
    start: Indices
    width: Indices
    column_count: int
    edge_label: Indices


class Group(NamedTuple):
    """One group's part of `Columns`."""

    number: int
    size: int
    strips: Indices  # where each starts among the edges, and where the last ends
    child: Indices
    sorted_child: Indices
    sorted_edge: Indices


class ColumnLabels(NamedTuple):
    """Where the columns find their similarities, in the row of them that a row label has."""

    place: Indices  # per position
    last_place: Indices  # per group
    all_match: bool  # if so, a leaf's C with a node depends on that node's label alone, and is kept by label
    of_node: Indices  # per position: its label
    of_edge: Indices  # per edge: its child's label


class Memo(NamedTuple):
    """Lines of values, each worked out from some source. A source that is often used keeps its line."""

    lines: Numbers  # line 0 serves all other sources
    line: Indices  # per source
    note: Indices  # per line: what its user must know about it; NONE while it is empty


@compiled
def aligned(height: int, width: int, like: Numbers) -> Numbers:
    """Empty rows with room for one more vector. Each starts at a cache line, which speeds up loops."""
    width += VECTOR + -(width + VECTOR) % (2 * VECTOR)
    memory = np.empty(height * width + 2 * VECTOR, like.dtype)
    first = -np.int64(memory.ctypes.data) % 64 // memory.itemsize
    return memory[first : first + height * width].reshape(height, width)


@compiled
def column_labels(graph: Graph, columns: Columns, places: Indices, may_go_by_label: bool) -> ColumnLabels:
    count = len(graph.label) if len(places) else 0
    all_match = may_go_by_label and columns.largest_group == count
    of_node, of_edge = indices(count + 1, len(places)), indices(len(columns.edge_child) * all_match, 0)
    place, last_place = indices(count, 0), indices(len(columns.first_node), 0)
    for node in range(count):
        of_node[columns.position[node]] = graph.label[node]
    for edge in range(len(of_edge)):
        of_edge[edge] = of_node[columns.edge_child[edge]]
    for g in range(len(last_place) - 1 if count else 0):
        for b in range(columns.first_node[g], columns.first_node[g + 1]):
            place[b] = places[of_node[b]] if of_node[b] < len(places) else 0
            last_place[g] = max(last_place[g], place[b])
    return ColumnLabels(place, last_place, all_match, of_node, of_edge)


@compiled
def new_memo(uses: Indices, sources: int, width: int, like: Numbers) -> Memo:
    """`uses` names the source of each use to come. Numbers from `sources` on name none."""
    line, lines = indices(sources, 0), 1
    for source in uses:
        if source < sources:
            line[source] += 1
    for source in range(sources):
        is_often = line[source] > max(2, OFTEN * len(uses)) and lines * width < MEMO_VALUES
        line[source] = lines if is_often else 0
        lines += is_often
    return Memo(aligned(lines, width, like), line, indices(lines, NONE))


@inner_loop
def gather(memo: Memo, source: int, row: Numbers, group: int, places: Indices, cold: int) -> int:
    """Put `row[places]` into a line, and say which. `source` names the row, and `group` the places.

    If the first `cold` values of the row are in no cache, running over them in order fetches them sooner.
    """
    line = np.int64(memo.line[source])
    if not line or memo.note[line] != group:
        found, memo.note[line] = memo.lines[line], group
        touched = row[0]
        for k in range(0, cold if cold < VECTOR * len(places) else 0, 64 // row.itemsize):
            touched += row[np.uint64(k)]
        found[0] = touched  # or the compiler would drop that loop
        for k in range(len(places)):
            found[k] = row[places[k]]
    return line  # type: ignore[return-value]


@inner_loop
def look_up(table: Table, node: int, positions: Indices, found: Numbers) -> None:
    row, start, width = table.values[table.slot[node]], table.start[node], table.width[node]
    for k in range(len(positions)):
        found[k] = row[min(np.uint32(positions[k] - start), width)]


@inner_loop
def look_up_group(table: Table, node: int, group: Group, memo: Memo) -> tuple[int, int, int]:
    """A row node's values with all children of a group: their line, and the range of strips that has any."""
    row, start, width = table.values[table.slot[node]], table.start[node], table.width[node]
    found, strips = memo.lines[0], group.strips
    if width == table.column_count or start == BY_LABEL:
        places = table.edge_label if start == BY_LABEL else group.child
        return gather(memo, node, row, group.number, places, 0), 0, len(strips) - 1
    if len(group.child) < MANY_EDGES:
        look_up(table, node, group.child[: strips[-1] if width else 0], found)
        return 0, 0, len(strips) - 1 if width else 0
    # Most of the children can't match. In sorted order those that can stand together, so bisect to them.
    first, last = _count_below(group.sorted_child, start), _count_below(group.sorted_child, start + width)
    if first == last:
        return 0, 0, 0
    edges, children = group.sorted_edge[first:last], group.sorted_child[first:last]
    leftmost = rightmost = edges[0]
    for k in range(len(edges)):
        leftmost, rightmost = min(leftmost, edges[k]), max(rightmost, edges[k])
    low, high = _count_below(strips, leftmost + 1) - 1, _count_below(strips, rightmost + 1)
    found[strips[low] : strips[high]] = 0
    for k in range(len(edges)):
        found[edges[k]] = row[np.uint32(children[k] - start)]
    return 0, low, high


@inner_loop
def _count_below(rising: Indices, limit: int) -> int:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rising[middle] < limit else (low, middle)
    return low

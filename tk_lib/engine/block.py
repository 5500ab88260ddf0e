"""From Tree objects to the compiled code and back."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, count, islice, repeat
from typing import Any, Protocol

import numpy as np

from ..common import logs
from ..common.arrays import Integers
from ..common.jobs import current_job, require_memory
from ..common.logs import Values
from ..tree import Forest
from . import wide
from .graph import NONE, Graph, indices, merge_subtrees
from .jit import Indices, compiled
from .roles import Ascent, Columns, Rows, as_ascent, as_columns, as_rows
from .rules import Matching, Rule, fill_s_table
from .sweep import sweep
from .wide import Numbers

NO_ASCENT = Ascent(np.zeros(0, np.uint32), np.zeros((0, 2), np.uint32))
NO_SIMILARITY = np.frombuffer(b""), np.zeros(0, np.int64), np.zeros(0, np.uint32)


class Families(dict[Hashable, list[str]]):
    """A block's labels, in families whose members match in part. Any label left out matches only itself."""

    # A similarity may note here where it keeps these labels, for good or for one call.
    places: Any = None
    kept: Any = (None,)


NO_FAMILIES = Families()


class LabelSimilarity(Protocol):
    """What the engine asks of a similarity."""

    def families(self, labels: list[str]) -> Families:
        """Sort labels into families, of which none is empty."""

    def table(self, rows: Families, columns: Families) -> tuple[Numbers, Integers, Integers]:
        """A matrix of similarities, and the row or column in it of each label, family after family."""


class TreeBlock:
    """Some forests, ready to be compared under one rule.

    Labels are numbered, and those in the similarity's families come first, family by family. A family goes
    by the number of its first label. Any other label is a family of its own.
    """

    def __init__(self, forests: Sequence[Forest], rule: Rule, similarity: LabelSimilarity | None) -> None:
        self.forests, self.rule, self.similarity = forests, rule, similarity
        labels: list[str] = []
        arities: list[int] = []
        ends = [0]
        for forest in forests:
            for tree in forest:
                labels += tree.labels
                arities += tree.arities
            ends.append(len(labels))
        self.families = similarity.families([*dict.fromkeys(labels)]) if similarity else NO_FAMILIES
        self.number_of = defaultdict(None, zip(chain(*self.families.values()), count()))
        self.similar = len(self.number_of)
        self.number_of.default_factory = count(self.similar).__next__
        numbers = np.fromiter(map(self.number_of.__getitem__, labels), np.uint32, len(labels))
        self.number_of.default_factory = None
        self.family = np.arange(len(self.number_of), dtype=np.uint32)
        for members in self.families.values():
            self.family[self.span(members)] = self.number_of[members[0]]
        shape = np.frombuffer(array("I", arities), np.uint32), np.array(ends)
        self.graph, self.subtree_at, self.rows, self.columns = _arrange(rule, numbers, *shape, self.family)
        self.ascent = NO_ASCENT
        if rule.elastic:
            self.ascent = as_ascent(self.graph, self.columns.position, self.columns.first_node)

    def span(self, members: list[str]) -> slice:
        """The numbers of a family's labels."""
        first = self.number_of[members[0]]
        return slice(first, first + len(members))

    def only(self, items: np.ndarray) -> "TreeBlock":
        return TreeBlock([self.forests[item] for item in items], self.rule, self.similarity)


@compiled
def _arrange(
    rule: Rule, labels: Indices, arities: Indices, ends: Integers, family: Indices
) -> tuple[Graph, Indices, Rows, Columns]:
    counted, to_come = indices(len(labels), 1), 0  # not 0 at the nodes whose values add to the kernel
    for node in range(len(labels)):
        arities[node] *= rule.has_edges
        if rule.by_production:  # a leaf has no production
            counted[node] = arities[node]
        elif rule.elastic:  # Cₐ of two roots is already the sum over all their nodes
            counted[node], to_come = not to_come, max(to_come - 1, 0) + int(arities[node])
    graph, subtree_at = merge_subtrees(labels, arities, len(family))
    rows = as_rows(graph, subtree_at, counted, ends, family[: 0 if rule.by_production else len(family)])
    return graph, subtree_at, rows, as_columns(graph, rows, family, rule.by_production)


def compare(rows: TreeBlock, columns: TreeBlock) -> Values:
    """The kernel between all forests of two blocks. Only those that overflow pay for wide numbers."""
    values, _ = _sweep(rows, columns, np.float64)
    if wide.fits(values):
        return values
    failed = ~(abs(values) < logs.LARGEST)
    i, j = np.flatnonzero(failed.any(axis=1)), np.flatnonzero(failed.any(axis=0))
    values = logs.as_logs(np.where(failed, 0, values))
    values[np.ix_(i, j)] = wide.to_values(_sweep(rows.only(i), columns.only(j), wide.WIDE)[0])
    return values


def compare_subtrees(rows: TreeBlock, columns: TreeBlock, below: bool) -> Numbers:
    """C for each pair of distinct subtrees. With `below`, what their parents build on: C or Cₐ."""
    values, record = _sweep(rows, columns, np.float64, recording=True)
    if not wide.fits(values):
        _, record = _sweep(rows, columns, wide.WIDE, recording=True)
    return np.asarray(record[int(below)].take(columns.columns.position, axis=1))


def compare_nodes(rows: TreeBlock, columns: TreeBlock, below: bool) -> Values:
    """The same for each pair of nodes. The nodes of a block's trees come one after another."""
    by_subtree = wide.to_values(compare_subtrees(rows, columns, below))
    return by_subtree.take(columns.subtree_at, axis=1).take(rows.subtree_at, axis=0)


def s_table(below: Values, gap: float) -> Values:
    """The whole table S of two nodes, from the values of their children. A sweep never holds it whole."""
    numbers = wide.from_values(below)
    table = np.empty((below.shape[0] + 1, below.shape[1] + 1), numbers.dtype)
    fill_s_table(gap, np.ascontiguousarray(numbers), table)
    if table.dtype != wide.WIDE and not wide.fits(table):
        return s_table(logs.as_logs(below), gap)
    return wide.to_values(table)


def match_labels(rows: TreeBlock, columns: TreeBlock) -> Matching:
    """Which column labels each row label matches, and how well."""
    family = rows.family
    if rows is not columns:
        found = map(columns.number_of.get, islice(rows.number_of, rows.similar, None), repeat(NONE))
        family = np.fromiter(found, np.uint32, len(family) - rows.similar)
        if rows.similar:
            family = np.concatenate([np.empty(rows.similar, np.uint32), family])
        for name, ours in rows.families.items():
            theirs = columns.families.get(name)
            family[rows.span(ours)] = columns.number_of[theirs[0]] if theirs else NONE
    if not rows.similarity:
        return Matching(family, *NO_SIMILARITY)
    matrix, row_places, column_places = rows.similarity.table(rows.families, columns.families)
    scores = np.asarray(matrix).ravel("K")
    scores.flags.writeable = False  # numba would compile once more for the other kind of array
    return Matching(family, scores, row_places * matrix.shape[1], column_places.astype(np.uint32))


def _sweep(
    rows: TreeBlock, columns: TreeBlock, dtype: type, recording: bool = False
) -> tuple[Numbers, Numbers]:
    height, width, job = len(rows.graph.label), len(columns.graph.label), current_job()
    shape = rows.rows.slot_count, 1 + (width if rows.rule.elastic else columns.columns.largest_group)
    require_memory(
        np.dtype(dtype).itemsize * (shape[0] * shape[1] + 2 * recording * height * width),
        f"comparing {height} with {width} distinct subtrees",
        "split the largest trees into smaller ones",
    )
    out: Numbers = np.zeros((len(rows.forests), len(columns.forests)), dtype)
    record: Numbers = np.zeros((2 * recording, height, width), dtype)
    sweep(
        rows.rule, rows.graph, rows.rows, columns.graph, columns.columns, columns.ascent,
        match_labels(rows, columns), out, record, job.stop,
    )  # fmt: skip
    job.check()
    return out, record

"""From Tree objects to the compiled code and back."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate, chain, count, repeat
from typing import Protocol

import numpy as np

from ..common import logs
from ..common.arrays import Floats
from ..common.jobs import current_job, require_memory
from ..common.logs import Values
from ..tree import Forest
from . import wide
from .graph import NONE, merge_subtrees
from .roles import Ascent, as_ascent, as_columns, as_rows
from .rules import Matching, Rule, fill_s_table
from .sweep import sweep
from .wide import Numbers

NO_ASCENT = Ascent(np.zeros(0, np.uint32), np.zeros((0, 2), np.uint32))
NO_SIMILARITY = np.zeros(0, np.int64), np.zeros(0)


class LabelSimilarity(Protocol):
    """What the engine asks of a similarity."""

    def families(self, labels: list[str]) -> dict[Hashable, list[str]]:
        """Sort labels into families whose members match in part. Any label left out matches only itself."""

    def fill(self, rows: list[str], columns: list[str], out: Floats) -> None:
        """Write the similarities between labels of one family into `out`."""


class TreeBlock:
    """Some forests, ready to be compared under one rule.

    Labels are numbered, and those in the similarity's families come first, family by family. A family goes
    by the number of its first label. Any other label is a family of its own.
    """

    def __init__(self, forests: Sequence[Forest], rule: Rule, similarity: LabelSimilarity | None) -> None:
        self.forests, self.rule, self.similarity = forests, rule, similarity
        trees = list(chain.from_iterable(forests))
        labels = [tree.labels for tree in trees]
        nodes = sum(map(len, labels))
        self.families = similarity.families([*dict.fromkeys(chain(*labels))]) if similarity else {}
        similar = list(chain(*self.families.values()))
        self.number_of = defaultdict(count(len(similar)).__next__, zip(similar, count()))
        numbers = np.fromiter(map(self.number_of.__getitem__, chain.from_iterable(labels)), np.uint32, nodes)
        self.number_of.default_factory = None
        self.family = np.arange(len(self.number_of), dtype=np.uint32)
        for members in self.families.values():
            self.family[self.span(members)] = self.number_of[members[0]]

        arities = np.fromiter(chain.from_iterable([tree.arities for tree in trees]), np.uint32, nodes)
        if not rule.has_edges:
            arities[:] = 0
        if rule.elastic:  # Cₐ of two roots is already the sum over all their nodes
            counted = np.zeros(nodes, np.uint32)
            counted.put(list(accumulate(map(len, labels[:-1]), initial=0)), 1)
        else:  # a leaf has no production
            counted = arities if rule.by_production else np.ones(nodes, np.uint32)
        sizes = np.array([sum([len(tree.labels) for tree in forest]) for forest in forests], np.uint32)
        self.graph, self.subtree_at = merge_subtrees(numbers, arities, len(self.family))
        self.rows = as_rows(self.graph, self.subtree_at, counted, sizes)
        self.columns = as_columns(self.graph, self.rows, self.family, rule.by_production)
        self.ascent = NO_ASCENT
        if rule.elastic:
            self.ascent = as_ascent(self.graph, self.columns.position, self.columns.first_node)

    def span(self, members: list[str]) -> slice:
        """The numbers of a family's labels."""
        first = self.number_of[members[0]]
        return slice(first, first + len(members))

    def only(self, items: np.ndarray) -> "TreeBlock":
        return TreeBlock([self.forests[item] for item in items], self.rule, self.similarity)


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
        family = np.fromiter(map(columns.number_of.get, rows.number_of, repeat(NONE)), np.uint32, len(family))
    if not rows.similarity:
        return Matching(family, *NO_SIMILARITY)
    pairs = [(ours, columns.families.get(name, [])) for name, ours in rows.families.items()]
    offset = np.zeros(sum(len(ours) for ours, _ in pairs), np.int64)
    size = sum(len(ours) * len(theirs) for ours, theirs in pairs)
    require_memory(
        8 * size, f"matching {size:,} pairs of labels", "split the largest trees, or group the labels"
    )
    scores, start = np.empty(size), 0
    for ours, theirs in pairs:
        family[rows.span(ours)] = first = columns.number_of[theirs[0]] if theirs else NONE
        if theirs:
            end = start + len(ours) * len(theirs)
            offset[rows.span(ours)] = np.arange(start - first, end - first, len(theirs))
            rows.similarity.fill(ours, theirs, scores[start:end].reshape(len(ours), -1))
            start = end
    return Matching(family, offset, scores)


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
        match_labels(rows, columns), np.empty(shape, dtype), out, record, job.stop,
    )  # fmt: skip
    job.check()
    return out, record

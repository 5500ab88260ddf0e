"""From Tree objects to the compiled code and back."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, count, repeat

import numpy as np

from ..tree import Forest
from . import wide
from .graph import NONE, merge_subtrees
from .jit import Floats, Indices
from .jobs import Job, require_memory
from .layout import Ascent, as_ascent, as_columns, as_rows
from .rules import ELASTIC, SEQUENCE, Rule
from .sweep import sweep
from .wide import Numbers

NO_SIMILARITY = np.zeros((0, 0))
NO_ASCENT = Ascent(np.zeros(0, np.uint32), np.zeros((0, 2), np.uint32))


class Block:
    """Some forests, ready to be compared under one rule.

    *Soft* labels, those that `is_soft` accepts, all match each other, to a degree. They are numbered
    first and form family 0. Any other label is a family of its own. Without `edges`, every node is a leaf.
    """

    def __init__(
        self, forests: Sequence[Forest], rule: Rule, is_soft: Callable[[str], bool] | None, edges: bool = True
    ) -> None:
        self.forests, self.rule, self.is_soft = forests, rule, is_soft
        trees = list(chain.from_iterable(forests))
        labels = [tree.labels for tree in trees]
        nodes = sum(map(len, labels))
        self.soft = list(filter(is_soft, dict.fromkeys(chain.from_iterable(labels)))) if is_soft else []
        self.number_of = defaultdict(count(len(self.soft)).__next__, zip(self.soft, count()))
        numbers = np.fromiter(map(self.number_of.__getitem__, chain.from_iterable(labels)), np.uint32, nodes)
        self.number_of.default_factory = None
        arities = np.fromiter(chain.from_iterable([tree.arities for tree in trees]), np.uint32, nodes)
        if not edges:
            arities[:] = 0
        self.family = np.arange(len(self.number_of), dtype=np.uint32)
        self.family[: len(self.soft)] = 0

        counted = arities  # a leaf has no production
        if rule.kind == SEQUENCE:
            counted = np.ones(nodes, np.uint32)
        elif rule.kind == ELASTIC:  # Cₐ of two roots is already the sum over all their nodes
            counted = np.zeros(nodes, np.uint32)
            counted.put(list(accumulate(map(len, labels[:-1]), initial=0)), 1)
        sizes = np.array([sum([len(tree.labels) for tree in forest]) for forest in forests], np.uint32)
        self.graph, self.subtree_at = merge_subtrees(numbers, arities, len(self.family))
        self.rows = as_rows(self.graph, self.subtree_at, counted, sizes)
        self.columns = as_columns(self.graph, self.rows, self.family, rule.kind < SEQUENCE)
        self.ascent = NO_ASCENT
        if rule.kind == ELASTIC:
            self.ascent = as_ascent(self.graph, self.columns.position, self.columns.first_node)

    def only(self, items: np.ndarray) -> "Block":
        return Block([self.forests[item] for item in items], self.rule, self.is_soft)


Similarities = Callable[[list[str], list[str]], Floats]


def compare(rows: Block, columns: Block, similarities: Similarities | None, job: Job) -> Numbers:
    """The kernel between all forests of two blocks. Only those that overflow pay for wide numbers."""
    values, _ = _sweep(rows, columns, similarities, job, np.float64)
    if wide.fits(values):
        return values
    failed = ~(abs(values) < wide.LARGEST)
    values = wide.widen(np.where(failed, 0, values))
    i, j = np.flatnonzero(failed.any(axis=1)), np.flatnonzero(failed.any(axis=0))
    values[np.ix_(i, j)], _ = _sweep(rows.only(i), columns.only(j), similarities, job, wide.WIDE)
    return values


def compare_nodes(rows: Block, columns: Block, similarities: Similarities | None, job: Job) -> Numbers:
    """C, and what parents build on (C or Cₐ), by row subtree and column position."""
    values, record = _sweep(rows, columns, similarities, job, np.float64, recording=True)
    if not wide.fits(values):
        _, record = _sweep(rows, columns, similarities, job, wide.WIDE, recording=True)
    return record


def match_labels(rows: Block, columns: Block, similarities: Similarities | None) -> tuple[Indices, Floats]:
    """Each row label's family among the columns, and the similarities of the soft labels."""
    family = rows.family
    if rows is not columns:
        family = np.fromiter(map(columns.number_of.get, rows.number_of, repeat(NONE)), np.uint32, len(family))
        family[: len(rows.soft)] = 0 if columns.soft else NONE
    has_soft = rows.soft and columns.soft
    return family, similarities(rows.soft, columns.soft) if similarities and has_soft else NO_SIMILARITY


def _sweep(
    rows: Block,
    columns: Block,
    similarities: Similarities | None,
    job: Job,
    dtype: type,
    recording: bool = False,
) -> tuple[Numbers, Numbers]:
    family, similarity = match_labels(rows, columns, similarities)
    height, width = len(rows.graph.label), len(columns.graph.label)
    shape = rows.rows.slot_count, 1 + (width if rows.rule.kind == ELASTIC else columns.columns.largest_group)
    require_memory(
        np.dtype(dtype).itemsize * (shape[0] * shape[1] + 2 * recording * height * width),
        f"comparing {height} with {width} distinct subtrees",
        "split the largest trees into smaller ones",
    )
    out: Numbers = np.zeros((len(rows.forests), len(columns.forests)), dtype)
    record: Numbers = np.zeros((2 * recording, height, width), dtype)
    sweep(
        rows.rule, rows.graph, rows.rows, columns.graph, columns.columns, columns.ascent,
        family, similarity, np.empty(shape, dtype), out, record, job.stop,
    )  # fmt: skip
    job.check()
    return out, record

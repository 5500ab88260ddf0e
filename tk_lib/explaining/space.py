"""The fragments that two weighted lists of trees share, as a space to search: states, moves and bounds."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from itertools import chain
from math import inf, log
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..engine.graph import merge_subtrees
from ..tree import Tree
from . import bounds
from .alphabet import CLOSE, Alphabet, Word
from .bounds import Cursor, Ints, Matches
from .logs import Signed, signed_sums
from .settings import Settings

MAX_PAIRS = 25_000_000  # of edges between distinct subtrees: the bound takes 8 bytes for each
TABLE_CELLS = 4_000_000  # letters share groups, which loosens the bound, to keep its table about this small


class Weighted(NamedTuple):
    trees: Sequence[Tree]
    weights: Signed


class Side:
    """One list of trees, with equal subtrees merged. A fragment's count here is weighted by tree."""

    def __init__(self, alphabet: Alphabet, side: int, weighted: Weighted, kept: Ints | None = None) -> None:
        self.letters, self.side, self.numbers = alphabet.letters, side, alphabet.numbers[side]
        self.gap, self.elastic = log(alphabet.settings.gap), alphabet.settings.kind == "elastic"
        owner = np.arange(len(weighted.trees)).repeat([len(tree) for tree in weighted.trees])
        wanted = slice(None) if kept is None else np.isin(owner, kept)
        arities = np.fromiter(chain.from_iterable(tree.arities for tree in weighted.trees), np.uint32)[wanted]
        self.graph, self.subtree_at = merge_subtrees(
            alphabet.keys[side][wanted], arities, len(self.numbers) + 1
        )
        self.nodes, self.owner = np.arange(len(self.graph.label)), owner[wanted]
        weights = Signed(weighted.weights.logs[self.owner], weighted.weights.signs[self.owner])
        self.copies = signed_sums(weights, self.subtree_at, len(self.nodes))
        self._scores: dict[int, Floats] = {}

    def open(self, letter: int, nodes: Ints) -> tuple[Cursor, Ints]:
        if letter not in self._scores:
            self._scores[letter] = np.full(len(self.numbers) + 1, -inf)
            for key, score in self.letters[letter].reads[self.side].items():
                self._scores[letter][self.numbers[key]] = score
        return bounds.open_at(self.graph, nodes, self._scores[letter])

    def attach(self, parent: Cursor, child: Cursor) -> Cursor:
        return bounds.attach(self.graph, parent, child, self.gap, self.elastic)

    def count(self, root: Cursor) -> tuple[float, float]:
        """The log and the sign of a finished fragment's count."""
        terms = Signed(root.counts + self.copies.logs[root.nodes], self.copies.signs[root.nodes])
        return terms.total()

    def follow(self, word: Word) -> Cursor:
        stack: list[Cursor] = []
        for letter in word[:-1]:
            if letter == CLOSE:
                child = stack.pop()
                stack[-1] = self.attach(stack[-1], child)
            else:
                stack.append(self.open(letter, self.nodes)[0])
        return stack[0]

    def counts_by_tree(self, word: Word) -> Floats:
        """The logarithm of a fragment's plain count in each tree."""
        root, counts = self.follow(word), np.full(len(self.nodes), -inf)
        counts[root.nodes] = root.counts
        terms = Signed(counts[self.subtree_at], np.ones(len(self.owner)))
        return signed_sums(terms, self.owner, self.owner[-1] + 1).logs


class State(NamedTuple):
    """An unfinished fragment, seen from its last open node."""

    in_a: Cursor
    in_b: Cursor
    outside: Floats  # per pair of places of that node: a bound on all the rest of the fragment
    is_leaf: bool
    parent: State | None


class Spots(NamedTuple):
    """Where the next node can stand; see `bounds.next_child`."""

    xs: Ints
    ys: Ints
    context: Floats
    scale: float


class Space:
    def __init__(self, settings: Settings, a: Weighted, b: Weighted) -> None:
        self.alphabet = Alphabet(settings, (a.trees, b.trees))
        self.letters = self.alphabet.letters
        self.a, self.b = Side(self.alphabet, 0, a), Side(self.alphabet, 1, b)
        self._weighted_b = b
        self.cells = 0  # the work done so far

    @property
    def pairs(self) -> int:
        a, b = (max(len(side.graph.child), len(side.nodes)) for side in (self.a, self.b))
        return a * b

    def narrowed(self, kept: Ints) -> Space:
        """The space, with the same letters, of only some of the trees on side b."""
        space = copy(self)
        space.b = Side(self.alphabet, 1, self._weighted_b, kept)
        return space

    def prepare(self) -> list[tuple[float, int]]:
        """Fill the tables. Returns the first moves, as (bound, letter)."""
        a, b = self.a, self.b
        if self.pairs > MAX_PAIRS:
            raise ValueError(
                f"these trees are too large to search for fragments: they have {self.pairs:,} pairs of "
                f"distinct nodes, and the limit is {MAX_PAIRS:,}; compare subtrees instead"
            )
        self.is_child = np.array([letter.as_child for letter in self.letters], bool)
        groups = max(1, min(int(self.is_child.sum()), TABLE_CELLS // self.pairs, 32))
        self.matches = self._matches(groups)
        self.below, self.beside = bounds.tables(a.graph, b.graph, self.matches, groups, a.gap, a.elastic)
        roots = [number for number, letter in enumerate(self.letters) if letter.as_root]
        scale_a, scale_b = a.copies.logs.max(), b.copies.logs.max()
        context = np.exp(
            np.maximum((a.copies.logs - scale_a)[:, None] + b.copies.logs - scale_b, bounds.FLOOR)
        )
        found = self._letter_bounds(Spots(a.nodes, b.nodes, context, scale_a + scale_b))
        return [(float(found[letter]), letter) for letter in roots]

    def _matches(self, groups: int) -> Matches:
        width = len(self.b.numbers) + 2
        group = np.where(self.is_child, self.is_child.cumsum() % groups, -1)
        rows = [
            (self.a.numbers[x] * width + self.b.numbers[y], number, letter.log_weight + score_x + score_y)
            for number, letter in enumerate(self.letters)
            for x, score_x in letter.reads[0].items()
            for y, score_y in letter.reads[1].items()
        ]
        cell, letter, weight = (np.array(column) for column in zip(*sorted(rows), strict=True))
        first = np.searchsorted(cell, np.arange((len(self.a.numbers) + 1) * width)).reshape(-1, width)
        return Matches(first, letter, weight, group[letter])

    def _letter_bounds(self, spots: Spots) -> Floats:
        a, b, (xs, ys, context, scale) = self.a.graph, self.b.graph, spots
        return scale + bounds.letter_bounds(
            a, b, xs, ys, context, self.matches, self.below, len(self.letters)
        )

    def spots(self, state: State) -> Spots:
        a, b = self.a.graph, self.b.graph
        spots = Spots(*bounds.next_child(a, b, *state[:3], self.beside, self.a.elastic))
        self.cells += len(state.in_a.ready) * len(state.in_b.ready) + spots.context.size + len(self.b.nodes)
        return spots

    def moves(self, state: State, spots: Spots, floor: float) -> list[tuple[float, int]]:
        """The moves whose bound passes `floor`, as (bound, letter), the best last."""
        found = self._letter_bounds(spots)
        letters = np.nonzero((found > floor) & self.is_child)[0]
        moves = list(zip(found[letters].tolist(), letters.tolist(), strict=True))
        if (closed := bounds.close_bound(*state[:3]) + 2 * self.a.gap * state.is_leaf) > floor:
            moves.append((closed, CLOSE))
        return sorted(moves, key=lambda move: (round(move[0], 9), -move[1]))

    def open(self, parent: State | None, spots: Spots | None, letter: int) -> State:
        in_a, rows = self.a.open(letter, spots.xs if spots else self.a.nodes)
        in_b, columns = self.b.open(letter, spots.ys if spots else self.b.nodes)
        if spots:
            outside = np.log(spots.context.take(rows, 0).take(columns, 1)) + spots.scale
        else:
            outside = self.a.copies.logs[rows, None] + self.b.copies.logs[columns]
        return State(in_a, in_b, outside + self.letters[letter].log_weight, True, parent)

    def close(self, state: State) -> State:
        parent = state.parent
        assert parent is not None
        in_a, in_b = self.a.attach(parent.in_a, state.in_a), self.b.attach(parent.in_b, state.in_b)
        return State(in_a, in_b, parent.outside, False, parent.parent)

"""Find the heaviest fragments with a beam search.

Fragments grow letter by letter, and after each letter only the most promising ones are kept. A fragment's
weight can rise again as it grows, so its promise is a bound on all that it can grow into. The result is
proven if nothing that was dropped promised more than the fragments found. If not, a wider beam tries again.
"""

from collections.abc import Sequence
from itertools import chain
from math import inf, log
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from ..common import logs
from ..common.arrays import Floats, Integers
from ..common.jobs import require_memory
from ..common.logs import Values
from ..common.progress import Progress
from ..kernels import TreeKernel
from ..kernels.items import Item
from . import counting
from .alphabet import CLOSE, Alphabet, Word
from .counting import B_MINUS, B_PLUS, A, Open
from .places import Places

TIE = 1e-9  # logarithms this close are equal
# The bound hopes for the best in each tree alone, which misleads the beam on large trees. So where it is
# far above what was found, beams with less trust in the gains follow. They find more, but prove nothing.
FAR, TRUSTS = log(20), (0.5, 0.7, 0.35)


class Weighted(NamedTuple):
    items: Sequence[Item]
    weights: Values  # as logs


class Growing(NamedTuple):
    """An unfinished fragment. `counting.look_ahead` explains the last three fields."""

    word: Word
    log_weight: float
    path: tuple[Open, ...]  # its open nodes, after one that stands for node 0
    places: Integers
    outside: Floats
    bounds: Floats


class Found(NamedTuple):
    log_value: float  # of weight · count in a · count in b
    sign: float
    word: Word
    root: Open


def check_search(k: int, effort: float) -> None:
    if not isinstance(k, Integral) or k < 0:
        raise ValueError(f"k must be a whole number from 0, not {k!r}")
    if not isinstance(effort, Real) or not effort > 0:
        raise ValueError(f"effort must be a positive number, not {effort!r}")


class Search:
    """A search for the `k` heaviest fragments that two lists of trees share.

    An occurrence counts as much as its tree's weight, which may be negative in `b`.
    """

    def __init__(self, kernel: TreeKernel, a: Weighted, b: Weighted, k: int) -> None:
        self.k, self.a, self.b = k, a, b
        self.alphabet = alphabet = Alphabet(kernel, a.items, b.items)
        trees, sides = [*a.items, *b.items], np.where(b.weights["sign"] > 0, B_PLUS, B_MINUS)
        self.owner = np.arange(-1, len(trees)).repeat([1, *map(len, trees)])
        arities = chain([0, len(trees)], *(tree.arities for tree in trees))
        first_child = np.fromiter(arities, np.int64).cumsum()
        shape = first_child, *counting.shape(first_child)
        side, elastic = np.append([A] * len(a.items), sides)[self.owner], kernel.kind == "elastic"
        self.nodes = counting.Nodes(
            *shape, side, alphabet.names_of, alphabet.scores_of, log(kernel.gap), elastic
        )
        # Each side is bounded alone, so each name is given half of the weight of its best letter.
        halves = np.full(len(alphabet.names), -inf)
        for names in alphabet.first, alphabet.second:
            np.maximum.at(halves, names[1:], alphabet.weights[1][1:] / 2)
        self.gains = np.array(counting.gains(self.nodes, halves))

    def run(self, effort: float) -> tuple[list[tuple[Values, list[Places]]], bool]:
        """The heaviest fragments, and whether it is proven that no other is heavier.

        Each comes as its value, and its places in every tree of `a` and in the first tree of `b`.
        """
        # Work is counted in steps, not timed, so that every machine finds the same.
        usual = min(max(1500, 16 * len(self.owner)), 16_000) * max(1, self.k / 10)
        width = int(np.clip(usual / 3 / min(np.bincount(self.nodes.side > A)), 2, 2 * self.k))
        best: list[Found] = []
        proven, limit = not self.k, 3 * usual * max(1, effort)  # half of a first beam would find little
        with Progress("Searching for fragments", usual * effort) as self.progress:
            while not proven and self.progress.done < limit:
                best, dropped = self._beam(best, width, 1.0, limit)
                proven = bool(dropped <= self._floor(best))
                limit = usual * effort if len(best) == self.k else limit
                for trust in TRUSTS if dropped > self._floor(best) + FAR else ():
                    best = self._heaviest([*best, *self._beam([], width, trust, limit)[0]])
                width *= 3
        return [(logs.from_logs(one.log_value, one.sign), self._places(one)) for one in best], proven

    def _beam(self, best: list[Found], width: int, trust: float, limit: float) -> tuple[list[Found], float]:
        """Add to `best` what one beam finds. Also returns the most that any dropped fragment promised."""
        alphabet, gains = self.alphabet, trust * self.gains
        tree_weights = np.append(self.a.weights["log"], self.b.weights["log"])
        top = Open(np.zeros(1, np.int64), np.full(1, -inf), np.zeros(1), tree_weights)  # above all trees
        beam, dropped = [self._look_ahead((), 0.0, (top,), gains)], -inf
        while beam:
            in_a, plus, minus = np.stack([fragment.bounds for fragment in beam], axis=1)
            net = counting.difference(plus, minus)
            in_b = np.maximum(plus, minus) if trust == 1 else net  # either sign may come to stand alone
            weights = alphabet.weights[bool(beam[0].word)]
            promises = in_a[:, alphabet.first] + in_b[:, alphabet.second] + weights
            for row, (word, log_weight, path, *_) in enumerate(beam):
                promises[row] += log_weight
                if len(path) == 2:  # closing the root finishes a fragment, whose bounds are then exact
                    promises[row, CLOSE], value = -inf, log_weight + in_a[row, CLOSE] + net[row, CLOSE]
                    if value > self._floor(best):
                        sign = alphabet.signs[[*word]].prod() * np.sign(plus[row, 0] - minus[row, 0])
                        best = self._heaviest([*best, Found(value, sign, (*word, CLOSE), path[1])])
            if self.progress.done > limit:  # finish the fragments as they stand
                dropped, promises[:, 1:] = max(dropped, promises.max()), -inf
            hopeful = np.flatnonzero(promises > self._floor(best))
            hopeful = hopeful[np.argsort(-promises.flat[hopeful].round(9), kind="stable")]
            dropped = promises.flat[hopeful[width:]].max(initial=dropped)
            moves = [divmod(move, len(alphabet.first)) for move in hopeful[:width].tolist()]
            size = len(moves) * 64 * (len(weights) + len(alphabet.names) + 100)
            require_memory(size, f"a beam of {len(moves):,} fragments", "lower k or the effort")
            beam = [self._grow(beam[row], letter, weights[letter], gains) for row, letter in moves]
        return best, dropped

    def _grow(self, fragment: Growing, letter: int, weight: float, gains: Floats) -> Growing:
        (word, log_weight, path, places, outside, _), alphabet = fragment, self.alphabet
        if letter == CLOSE:
            path = (*path[:-2], counting.attach(self.nodes, path[-2], path[-1]))
        else:
            names = alphabet.first[letter], alphabet.second[letter]
            path = (*path, counting.open_node(self.nodes, places, outside, *names))
        return self._look_ahead((*word, letter), log_weight + weight, path, gains)

    def _look_ahead(self, word: Word, log_weight: float, path: tuple[Open, ...], gains: Floats) -> Growing:
        bounds = np.full((3, len(self.alphabet.names)), -inf)
        places, outside = counting.look_ahead(self.nodes, gains[0], gains[1], path[-1], bounds)
        passed_over = len(self.owner) * (1 + 2 * self.nodes.elastic) + len(self.alphabet.first)
        self.progress.advance(1 + len(places) / 300 + passed_over / 4000)  # one step, and more on many nodes
        return Growing(word, log_weight, path, places, outside, bounds)

    def _places(self, found: Found) -> list[Places]:
        alphabet, places = self.alphabet, []
        for number, tree in enumerate([*self.a.items, self.b.items[0]]):
            names = alphabet.first if number < len(self.a.items) else alphabet.second
            fragment = alphabet.fragment(found.word, names)
            count = np.logaddexp.reduce(found.root.counts[self.owner[found.root.places] == number])
            count = logs.to_numbers(logs.from_logs(count - self.nodes.gap * fragment.arities.count(0)))
            places.append(Places(fragment, count, tree, alphabet.kind, alphabet.mutations))
        return places

    def _heaviest(self, found: list[Found]) -> list[Found]:
        distinct = {one.word: one for one in found}.values()
        return sorted(distinct, key=lambda one: (-round(one.log_value, 9), len(one.word), one.word))[: self.k]

    def _floor(self, best: list[Found]) -> float:
        """What a fragment must pass to be among the best."""
        return best[-1].log_value + TIE if len(best) == self.k else -inf

"""Branch and bound over fragments.

A fragment's weight can rise again as it grows, so growth stops only where a bound says that nothing
heavier can follow. Each *dive* follows the best bound to a finished fragment, and queues the turns it
did not take. When the queue is empty the result is proven. When the budget ends first, it is not.
"""

from __future__ import annotations

from heapq import heappop, heappush
from itertools import count, pairwise
from math import inf, prod
from numbers import Integral, Real
from typing import Any, NamedTuple

from .alphabet import CLOSE, Word
from .space import Space, State

TIE = 1e-9  # logarithms this close are equal
CELLS_PER_STEP = 2500  # about as much work as the Python around one step
FIRST_DIVE = 6  # times the budget: cutting the first dive short would leave no large fragment at all

Trail = tuple[Any, ...]  # a word, last letter first: (letter, the trail before it), or ()
Moves = list[tuple[float, int]]


class Found(NamedTuple):
    word: Word
    log_value: float  # of weight · count in a · count in b
    sign: float
    counts: tuple[tuple[float, float], tuple[float, float]]  # per side, the log and the sign


def budget_for(nodes: int, k: int, effort: float) -> float:
    """The steps that a search may take. Work is counted, not timed, so that every machine finds the same."""
    if not isinstance(k, Integral) or k < 0:
        raise ValueError(f"k must be a whole number from 0, not {k!r}")
    if not isinstance(effort, Real) or not effort > 0:
        raise ValueError(f"effort must be a positive number, not {effort!r}")
    return effort * min(max(500, 8 * nodes), 8000) * max(1, k / 10)


def evaluate(space: Space, word: Word, root: State | None = None) -> Found:
    in_a, in_b = root[:2] if root else (space.a.follow(word), space.b.follow(word))
    counts = space.a.count(in_a), space.b.count(in_b)
    letters = [space.letters[letter] for letter in word if letter != CLOSE]
    leaves = sum(letter != CLOSE and following == CLOSE for letter, following in pairwise(word))
    weight = sum(letter.log_weight for letter in letters) + 2 * space.a.gap * leaves
    sign = prod(-1 for letter in letters if letter.negative) * counts[0][1] * counts[1][1]
    return Found(word, weight + counts[0][0] + counts[1][0], sign, counts)


def by_weight(found: Found) -> tuple[float, int, Word]:
    return -round(found.log_value, 9), len(found.word), found.word


class Search:
    """Finds the k fragments of largest absolute value, in about `budget` steps."""

    def __init__(self, space: Space, k: int, budget: float) -> None:
        self.space, self.k, self.budget = space, k, budget
        self.best: list[Found] = []
        self.floor = -inf  # what a fragment must pass to be among them
        self.proven = True
        self.steps = 0
        self._queue: list[tuple[float, int, State | None, Trail, Moves]] = []
        self._order = count()

    def run(self) -> list[Found]:
        if not (self.k and self.space.letters and self.space.b.copies.signs.any()):  # weights can cancel
            return []
        for bound, letter in self.space.prepare():
            self._postpone(bound, None, (), [(bound, letter)])
        limit = FIRST_DIVE * self.budget
        while self._queue:
            priority, _, state, trail, moves = heappop(self._queue)
            if moves[-1][0] <= self.floor:
                continue
            # Past the budget, each first letter still gets its turn as a fragment of one node.
            if self._spent() > (1 if state else FIRST_DIVE + 1) * self.budget and len(self.best) == self.k:
                self.proven = False
                continue
            bound, letter = moves.pop()
            if moves:
                self._postpone(moves[-1][0] - bound - priority, state, trail, moves)
            self._dive(state, trail, bound, letter, limit)
            limit = self.budget
        return self.best

    def _spent(self) -> float:
        return self.steps + self.space.cells / CELLS_PER_STEP

    def _postpone(self, hope: float, state: State | None, trail: Trail, moves: Moves) -> None:
        heappush(self._queue, (-round(hope, 9), next(self._order), state, trail, moves))

    def _dive(self, state: State | None, trail: Trail, bound: float, letter: int, limit: float) -> None:
        space, turns = self.space, []
        spots = space.spots(state) if state and letter != CLOSE else None
        while letter != CLOSE or (state and state.parent):
            state = space.close(state) if state and letter == CLOSE else space.open(state, spots, letter)
            trail = (letter, trail)
            self.steps += 1
            if self._spent() > limit:  # finish the fragment as it stands
                self.proven = False
                if len(self.best) < self.k and (moves := space.moves(state, space.spots(state), self.floor)):
                    turns.append((0.0, state, trail, moves))  # so that the list is never short
                while state.parent:
                    state, trail = space.close(state), (CLOSE, trail)
                self._record(state, trail)
                break
            spots = space.spots(state)
            moves = space.moves(state, spots, self.floor)
            if not state.parent and any(move == CLOSE for _, move in moves):
                self._record(state, trail)
            if not moves:
                bound = self.floor
                break
            bound, letter = moves.pop()
            if moves:
                turns.append((moves[-1][0] - bound, state, trail, moves))
        # Bounds are loosest early on, so a turn is judged by this dive's end, less what the turn gives up.
        for regret, state, trail, moves in turns:
            self._postpone(bound + regret, state, trail, moves)

    def _record(self, root: State, trail: Trail) -> None:
        word = [CLOSE]
        while trail:
            word.append(trail[0])
            trail = trail[1]
        found = evaluate(self.space, word[::-1], root)
        if found.log_value > self.floor and found.word not in [other.word for other in self.best]:
            self.best = sorted([*self.best, found], key=by_weight)[: self.k]
            if len(self.best) == self.k:
                self.floor = self.best[-1].log_value + TIE

"""Find on new pages the places that are like the taught ones: a shortlist first, and then the marker."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cache
from itertools import repeat
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel
from ..tree import Tree
from .marker import NodeMarker
from .outline import Outline
from .sketches import VALUE, Sketch, as_tree, glance, sketch

THRESHOLD = -0.25  # taught places score 1 and their rivals -1; a redesign lowers the score of a right place
MARKS = 12  # at most this many places of a page are taught: a long list only repeats itself
RIVALS = 12  # for each taught page
SHORTLIST = 4  # for one value
LIKE = 0.5  # a place on the shortlist has at least this share of the best one's resemblance
OTHER = "?"  # stands for any label that teaching did not show


class Scope(NamedTuple):
    """The nodes from `start` up to `end`: a whole page, or one record."""

    page: Outline
    start: int
    end: int


class Lesson(NamedTuple):
    """The wanted nodes of a scope. Nodes that are neither wanted nor `doubtful` are not wanted."""

    scope: Scope
    marks: Sequence[int]
    doubtful: Collection[int] = ()


class Match(NamedTuple):
    score: float
    node: int
    sketch: Sketch


class Finder:
    """A `NodeMarker` for one field. `repeats` says that a page can hold many of its values."""

    def __init__(
        self, lessons: Sequence[Lesson], channel: str, template: frozenset[str], repeats: bool, kernel: Kernel
    ) -> None:
        self.channel, self.template = channel, template
        marks = [(lesson.scope.page, node) for lesson in lessons for node in spread(lesson.marks)]
        self.weights = _clue_weights(marks, channel)
        self.least = min(float(self._resemblance(page)[self._row(page, node)]) for page, node in marks)
        right = [sketch(page, node, channel, template) for page, node in marks]
        wrong = [sketch(page, node, channel, template) for page, node in self._rivals(lessons)]
        counts = Counter(
            label for one in (right if repeats else right + wrong) for label in set(_labels(one))
        )
        # What sets one item of a list apart from the others says nothing about the next item.
        needed = max(min(2, len(right)), len(right) / 4) if repeats else 1
        self.known = frozenset(label for label, count in counts.items() if count >= needed)
        wanted = dict.fromkeys(map(self._blur, right), True)
        blank = Sketch((), tuple(map(_unknown, right[0].clues)))
        wanted = dict.fromkeys([blank, *map(self._blur, wrong)], False) | wanted
        trees = list(map(as_tree, wanted))
        marked = [
            [tree.labels.index(VALUE)] * right for tree, right in zip(trees, wanted.values(), strict=True)
        ]
        self.marker = NodeMarker(kernel, threshold=THRESHOLD, one_per_tree=False, nearby=False).fit(
            trees, marked
        )

    def matches(self, scopes: Sequence[Scope], limit: int | None = SHORTLIST) -> list[list[Match]]:
        """For each scope, the places that might hold a value, the best first."""
        resemblance = cache(self._resemblance)
        shortlists = []
        for page, start, end in scopes:
            first = self._row(page, start)
            values = resemblance(page)[first : self._row(page, end)]
            enough = min(values.max(initial=0), np.inf if limit else self.least) * LIKE
            rows = np.argsort(-values, kind="stable")[: np.count_nonzero(values > enough)][:limit]
            nodes = [glance(page, self.channel).nodes[first + row] for row in rows]
            shortlists.append({n: self._blur(sketch(page, n, self.channel, self.template)) for n in nodes})
        scores = self._scores(one for shortlist in shortlists for one in shortlist.values())
        return [
            sorted((Match(scores[one], node, one) for node, one in found.items()), key=lambda m: -m.score)
            for found in shortlists
        ]

    def fragments(self, whole: Sketch) -> list[tuple[Tree, float]]:
        """Each smallest fragment, with what it and all fragments that contain it add to the score."""
        tree = as_tree(whole)
        value = tree.labels.index(VALUE)
        nodes = [node for node, label in enumerate(tree.labels) if node != value and label in self.known]
        # No taught sketch has an empty label, so this takes away just the fragments that use the node.
        hidden = [tree.replace(node, Tree("", tree.subtree(node).children)) for node in nodes]
        score, *without = (scores[value] for scores in self.marker.decision_function([tree, *hidden]))

        def fragment(node: int) -> Tree:
            if node > value:
                return Tree(VALUE, [tree.labels[node]])
            if tree.arities[node]:
                return Tree(tree.labels[node], [VALUE])
            return Tree(tree.labels[tree.parents[node]], [tree.labels[node], VALUE])

        weighted = [(fragment(node), score - less) for node, less in zip(nodes, without, strict=True)]
        return sorted(weighted, key=lambda pair: -pair[1])

    def _row(self, page: Outline, node: int) -> int:
        return bisect_left(glance(page, self.channel).nodes, node)

    def _resemblance(self, page: Outline) -> NDArray[np.float64]:
        nodes, columns = glance(page, self.channel)
        total = np.zeros(len(nodes))
        for weights, column in zip(self.weights, columns, strict=True):
            total += np.fromiter(map(weights.get, column, repeat(0.0)), float, len(nodes))
        return total

    def _rivals(self, lessons: Sequence[Lesson]) -> Iterable[tuple[Outline, int]]:
        """The unwanted places that are most like the wanted ones, and not too many of any one kind."""
        resemblance = cache(self._resemblance)
        for (page, start, end), marks, doubtful in lessons:
            (nodes, columns), first, spared = (
                glance(page, self.channel),
                self._row(page, start),
                {*marks, *doubtful},
            )
            kinds: Counter[Hashable] = Counter()
            for row in first + np.argsort(-resemblance(page)[first : self._row(page, end)], kind="stable"):
                kind = columns[0][row], columns[2][row], columns[3][row]
                if nodes[row] not in spared and kinds[kind] < RIVALS // 3 and kinds.total() < RIVALS:
                    kinds[kind] += 1
                    yield page, nodes[row]

    def _blur(self, whole: Sketch) -> Sketch:
        """Keep only the labels that teaching showed. The items of a long list then share a few sketches."""
        known = self.known
        ancestors = [(tag, *[n if n in known else OTHER for n in names]) for tag, *names in whole.ancestors]
        return Sketch(tuple(ancestors), tuple([c if c in known else _unknown(c) for c in whole.clues]))

    def _scores(self, sketches: Iterable[Sketch]) -> dict[Sketch, float]:
        distinct = dict.fromkeys(sketches)
        scores = self.marker.decision_function(map(as_tree, distinct))
        return {one: max(score.values()) for one, score in zip(distinct, scores, strict=True)}


def spread(items: Sequence[Any], most: int = MARKS) -> Sequence[Any]:
    """At most `most` items: the first few, the last, and some from between."""
    if len(items) <= most:
        return items
    return [*items[:3], *(items[k] for k in np.linspace(3, len(items) - 1, most - 3, dtype=int))]


def _labels(whole: Sketch) -> list[str]:
    return [*(label for level in whole.ancestors for label in level), *whole.clues]


def _unknown(clue: str) -> str:
    return clue[: clue.index(":")] + OTHER


def _clue_weights(marks: Sequence[tuple[Outline, int]], channel: str) -> list[dict[Hashable, float]]:
    """A quick clue weighs more if many taught places have it, and few other places on their pages."""
    weights: list[dict[Hashable, float]] = [{} for _ in glance(marks[0][0], channel).columns]
    counts = {page: list(map(Counter, glance(page, channel).columns)) for page in dict(marks)}
    for page, node in marks:
        nodes, columns = glance(page, channel)
        for weight, column, count in zip(weights, columns, counts[page], strict=True):
            clue = column[bisect_left(nodes, node)]
            weight[clue] = weight.get(clue, 0) + 1 / (2 + log(count[clue])) / len(marks)
    return weights

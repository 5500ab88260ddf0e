"""Find on new pages the places that are like the taught ones: a shortlist first, and then the marker."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from math import log
from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Floats, Integers
from ..kernels import Kernel
from ..tree import Tree
from .marker import NodeMarker
from .outline import Outline, ancestry, name_counts, names
from .sketches import KIND, VALUE, WORD, Sketch, as_tree, glance, sketch

THRESHOLD = -0.3  # taught places score 1 and their rivals -1; a redesign lowers the score of a right place
MARKS = 12  # at most this many places of a page are taught: a long list only repeats itself
RIVALS = 12  # for each taught page
SHORTLIST = 4  # for one value
LIKE = 0.6  # a place on the shortlist has at least this share of the best one's resemblance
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
        self.landmark = _landmark(marks)
        self.weights = _clue_weights(marks, channel)
        self.least = min(float(self._resemblance(page)[self._row(page, node)]) for page, node in marks)
        right = [sketch(page, node, channel, template) for page, node in marks]
        wrong = [sketch(page, node, channel, template) for page, node in self._rivals(lessons)]
        shared = set.intersection(*(set(one.clues) for one in right))
        self.heading = next((clue for clue in shared if re.match("heading: .", clue)), None)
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
            shortlists.append((page, [node for node in nodes if not self._strays(page, node)]))
        judged = zip(scopes, self.judge(shortlists), strict=True)
        return [[m for m in found if not self._is_another_field(scope.page, m)] for scope, found in judged]

    def judge(self, places: Sequence[tuple[Outline, Iterable[int]]]) -> list[list[Match]]:
        """For each page, these nodes with their scores, the best first."""
        distinct: dict[Sketch, Sketch] = {}  # equal sketches are kept and scored once

        def describe(page: Outline, node: int) -> Sketch:
            blurred = self._blur(sketch(page, node, self.channel, self.template))
            return distinct.setdefault(blurred, blurred)

        sketches = [{node: describe(page, node) for node in nodes} for page, nodes in places]
        scored = self.marker.decision_function(map(as_tree, distinct)) if distinct else []
        scores = {one: max(score.values()) for one, score in zip(distinct, scored, strict=True)}
        return [
            sorted((Match(scores[one], node, one) for node, one in found.items()), key=lambda m: -m.score)
            for found in sketches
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
        return sorted(weighted, key=lambda pair: -round(pair[1], 9))

    def _strays(self, page: Outline, node: int) -> bool:
        """Whether the page still has the element that held the taught places, and the node is elsewhere."""
        if not self.landmark or self.landmark in _names_above(page, node):
            return False
        return self.landmark in name_counts(page)

    def _is_another_field(self, page: Outline, match: Match) -> bool:
        """Whether the taught places stand after one caption with a colon, and this one after another."""
        if not self.heading or not self.heading.endswith(":") or self.heading in match.sketch.clues:
            return False
        clues = sketch(page, match.node, self.channel, self.template).clues
        ours, theirs = self.heading, next(clue for clue in clues if clue.startswith("heading: "))
        ours, theirs = (heading.removeprefix("heading: ") for heading in (ours, theirs))
        if not theirs.endswith(":") or (ours in self.template and theirs not in page.texts):
            return False  # it has no caption, or only a colon inside its value
        if theirs in self.template:
            return True
        # A new caption may be the old one in other words, or in the language of a translated page.
        others = {text for text in self.template if text.endswith(":")} - {ours}
        return _stems(ours).isdisjoint(_stems(theirs)) and 2 * len(others & {*page.texts}) >= len(others)

    def _row(self, page: Outline, node: int) -> int:
        return bisect_left(glance(page, self.channel).nodes, node)

    def _resemblance(self, page: Outline) -> Floats:
        """For each place, the weight of the quick clues that it shares with the taught places."""
        kinds, values, weights = self.weights
        return np.asarray(
            np.einsum("c,cp->p", weights, glance(page, self.channel).clues[kinds] == values[:, None])
        )

    def _rivals(self, lessons: Sequence[Lesson]) -> Iterable[tuple[Outline, int]]:
        """The unwanted places that are most like the wanted ones, and not too many of any one kind."""
        resemblance = cache(self._resemblance)
        for (page, start, end), marks, doubtful in lessons:
            (nodes, clues), first = glance(page, self.channel), self._row(page, start)
            spared, kinds = {*marks, *doubtful}, Counter[bytes]()
            for row in first + np.argsort(-resemblance(page)[first : self._row(page, end)], kind="stable"):
                if nodes[row] not in spared and kinds[kind := clues[KIND, row].tobytes()] < RIVALS // 3:
                    kinds[kind] += 1
                    yield page, nodes[row]
                    if kinds.total() == RIVALS:
                        break

    def _blur(self, whole: Sketch) -> Sketch:
        """Keep only the labels that teaching showed. The items of a long list then share a few sketches."""
        known = self.known
        ancestors = [(tag, *[n if n in known else OTHER for n in names]) for tag, *names in whole.ancestors]
        return Sketch(tuple(ancestors), tuple([c if c in known else _unknown(c) for c in whole.clues]))


def spread(items: Sequence[Any], most: int = MARKS) -> Sequence[Any]:
    """At most `most` items: the first few, the last, and some from between."""
    if len(items) <= most:
        return items
    return [*items[:3], *(items[k] for k in np.linspace(3, len(items) - 1, most - 3, dtype=int))]


def _stems(caption: str) -> set[str]:
    return {word[:4] for word in WORD.findall(caption.lower())}


def _names_above(page: Outline, node: int) -> list[str]:
    return [page.tags[above] + name for above in ancestry(page, node) for name in names(page, above)]


def _landmark(marks: Sequence[tuple[Outline, int]]) -> str | None:
    """The nearest class or id that is above all marks, and that no second element of their pages has."""
    lines = [
        [name for name in _names_above(page, node) if name_counts(page)[name] == 1] for page, node in marks
    ]
    return next((name for name in lines[0] if all(name in line for line in lines)), None)


def _labels(whole: Sketch) -> list[str]:
    return [*(label for level in whole.ancestors for label in level), *whole.clues]


def _unknown(clue: str) -> str:
    return clue[: clue.index(":")] + OTHER


def _clue_weights(marks: Sequence[tuple[Outline, int]], channel: str) -> tuple[Integers, Integers, Floats]:
    """The marks' quick clues: kinds, values and weights. A clue that is rare on its page weighs more."""
    weights: dict[tuple[int, int], float] = defaultdict(float)
    for page, node in marks:
        nodes, clues = glance(page, channel)
        own = clues[:, bisect_left(nodes, node)]
        for clue, count in zip(enumerate(own), (clues == own[:, None]).sum(axis=1), strict=True):
            weights[clue] += 1 / (2 + log(count)) / len(marks)
    kinds, values = np.array(list(weights)).T
    return kinds, values, np.array(list(weights.values()))

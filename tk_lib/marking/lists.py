"""From a few items of a list, or a few records, to all of them on the taught page."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple, Self

from .finder import Scope
from .outline import RUN, Outline, ancestry, children, common_ancestor, names, runs_between
from .sketches import WORD

CELLS = "td", "th"
SEPARATOR = re.compile(r"[,;|/·•&– -]+")


class Pattern(NamedTuple):
    """How the wanted nodes of a list stand in it."""

    height: int | None  # how many levels a node is below its item; None if no list showed two
    captions_end_it: bool
    is_one_text: bool  # as in "Tags: owls, rain"; the texts beside it are then no part of the list

    @classmethod
    def of(cls, lists: Sequence[tuple[Outline, Sequence[int]]], captions_end_it: bool) -> Self:
        """The items are the children of the lowest element that holds two of the nodes."""
        pairs = [(page, *pair) for page, nodes in lists for pair in pairwise(sorted(set(nodes)))]
        heights = [
            len(_line(page, a)) - len(_line(page, common_ancestor(page, [a, b]))) - 1 for page, a, b in pairs
        ]
        has_captions = any(
            page.texts[run].endswith(":") for page, a, b in pairs for run in runs_between(page, a, b)
        )
        is_one_text = not pairs and any(len(nodes) > 1 for _, nodes in lists)
        height = max(min(heights), 0) if heights else None
        return cls(height, captions_end_it and not has_captions, is_one_text)

    def complete(self, scope: Scope, given: Sequence[int]) -> list[int]:
        """The given nodes, and all that stand in the same way in the other items."""
        page, given = scope.page, sorted(set(given))
        if self.is_one_text:
            return given
        by_path = defaultdict(list)
        for node in given:
            by_path[_path(page, node)].append(node)
        twins = (node for alike in by_path.values() for node in _twins(scope, alike, self.height))
        found = sorted({*given, *(node for node in twins if not SEPARATOR.fullmatch(page.texts[node]))})
        if not found or not self.captions_end_it:
            return found

        def item(node: int) -> int:
            if self.height is not None:
                return _line(page, node)[-1 - self.height :][0]
            while node and page.parents[node] == node - 1 and page.ends[node - 1] == page.ends[node]:
                node -= 1  # an element that holds nothing else
            return node

        def goes_on(pair: tuple[int, int]) -> bool:
            left, right = sorted(map(item, pair))
            between = [page.texts[run] for run in runs_between(page, page.ends[left], right)]
            if page.parents[left] != page.parents[right]:
                return not any(map(WORD.search, between))
            return not any(text.endswith(":") for text in [*between, page.texts[pair[1]]])

        first, last = found.index(given[0]), found.index(given[-1])
        earlier, later = (
            len([*takewhile(goes_on, pairwise(side))]) for side in (found[first::-1], found[last:])
        )
        return found[first - earlier : last + later + 1]


def _twins(scope: Scope, given: Sequence[int], height: int | None) -> list[int]:
    """The nodes with the tags of the given ones all the way down, and with what else those agree on."""
    page, found = scope.page, [0]
    levels = list(zip(*(_line(page, node) for node in given), strict=True))
    for depth, level in enumerate(levels[1:], 1):
        classes = set.intersection(
            *({name for name in names(page, node) if name[0] == "."} for node in level)
        )

        def alike(parent: int, tag: str = page.tags[level[0]], classes: set[str] = classes) -> list[int]:
            same = [child for child in children(page, parent) if page.tags[child] == tag]
            return [child for child in same if not classes or not classes.isdisjoint(names(page, child))]

        # Inside an item, the rank tells such nodes apart as the second and the third cell of a row.
        inside = page.tags[level[0]] in CELLS if height is None else depth >= len(levels) - height
        ranks = {alike(page.parents[node]).index(node) for node in level} if inside else set()
        chosen = slice(min(ranks), min(ranks) + 1) if len(ranks) == 1 else slice(None)
        found = [child for parent in found for child in alike(parent)[chosen]]
    return [node for node in found if scope.start <= node < scope.end]


def record_starts(records: Sequence[tuple[Outline, list[int]]]) -> tuple[list[int], bool]:
    """The node with which each record begins, and whether records go on over that node's next siblings.

    A record is given as its page and the nodes of its values.
    """

    def alone(k: int, node: int) -> bool:
        page = records[k][0]
        others = (nodes for j, (other, nodes) in enumerate(records) if other is page and j != k)
        return not any(node <= min(nodes) and max(nodes) < page.ends[node] for nodes in others)

    holders = [common_ancestor(page, nodes) for page, nodes in records]
    holders = [
        page.parents[n] if page.tags[n] == RUN else n for (page, _), n in zip(records, holders, strict=True)
    ]
    paths = [_path(page, holder) for (page, _), holder in zip(records, holders, strict=True)]
    if shared := [paths[k] for k, holder in enumerate(holders) if not alone(k, holder)]:
        return [_line(page, min(nodes))[: len(shared[0]) + 1][-1] for page, nodes in records], True

    def box(k: int) -> int:
        """A record that lacks a field has a smaller holder, so climb to the like of the largest."""
        page, model = records[k][0], min(paths, key=len)[::-1]

        def likeness(node: int) -> int:
            return len(list(takewhile(bool, map(str.__eq__, _path(page, node)[::-1], model))))

        return max(takewhile(lambda node: alone(k, node), ancestry(page, holders[k])), key=likeness)

    return list(map(box, range(len(records)))), False


def record_scopes(page: Outline, starts: Sequence[int], siblings: bool) -> list[Scope]:
    if not siblings:
        return [Scope(page, start, page.ends[start]) for start in starts]
    limits = pairwise([*starts, len(page.tags)])
    return [Scope(page, start, min(following, page.ends[page.parents[start]])) for start, following in limits]


def _line(page: Outline, node: int) -> list[int]:
    return list(ancestry(page, node))[::-1]


def _path(page: Outline, node: int) -> tuple[str, ...]:
    return tuple(page.tags[above] for above in _line(page, node))

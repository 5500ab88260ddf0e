"""From a node that the marker found to the value in it, which may be more or less than the node's text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..readers.html import BLOCK
from .locating import Spot
from .outline import RUN, Outline, Place, ancestry, place_of, runs_between, text_at
from .sketches import TOKEN, attribute_of, shape

CONTEXT = 6  # how many tokens on each side of a value are compared
EDGE = ""  # the token beyond each end of a text


class Reader:
    """Reads values in the way that the taught spots show."""

    def __init__(self, taught: Sequence[tuple[Outline, Spot]]) -> None:
        spots = [spot for _, spot in taught]
        self.channel = spots[0].channel
        # A run that was all the text of its element may be broken up by markup on another page.
        holders = [(page, page.parents[spot.node]) for page, spot in taught]
        filled = all(len(runs_between(page, node, page.ends[node])) == 1 for page, node in holders)
        parents = {page.tags[node] for page, node in holders}
        self.elements = parents if filled and self.channel == RUN else set()
        self.separators: set[str] = set()
        self.befores = {_context(TOKEN.findall(spot.before)[::-1]) for spot in spots}
        self.afters = {_context(TOKEN.findall(spot.after)) for spot in spots}
        self.shapes = {shape(spot.value) for spot in spots}
        self._learn_separators(taught)

    def _learn_separators(self, taught: Sequence[tuple[Outline, Spot]]) -> None:
        """Items of a list may share one text, as in "Tags: owls, rain, night"."""
        for (page, left), (other, right) in pairwise(taught):
            between = right.before[len(left.before + left.value) :].strip()
            if page is other and left.node == right.node and len(left.before) < len(right.before):
                self.separators.add(
                    between if len(TOKEN.findall(between)) <= 2 else TOKEN.findall(between)[0]
                )
        if self.separators:
            self.befores = {min(sorted(self.befores), key=len)}
            self.afters = {(EDGE,)}

    def read(self, page: Outline, node: int) -> list[tuple[str, Place]]:
        """The values at a node, with their places. There are several only if a text holds a list."""
        whole, attribute = self._widen(page.parts[node]), attribute_of(self.channel)
        node = next(above for above in ancestry(page, node) if page.parts[above].mem_id == whole.mem_id)
        text, place = text_at(whole, attribute), replace(place_of(page, node), attribute=attribute)
        values = [self._cut(text)]
        if self.separators:
            ways = [rf" {s} " if s.isalpha() else re.escape(s or " ") for s in sorted(self.separators)[::-1]]
            values = [value.strip() for value in re.split("|".join(ways), values[0])]
        return [(value, place if value == text else replace(place, text=value)) for value in values if value]

    def value(self, part: Any) -> str:
        """The one value at a node of the parser, or nothing."""
        return self._cut(text_at(self._widen(part), attribute_of(self.channel)))

    def _widen(self, run: Any) -> Any:
        element = run.parent
        while (
            self.elements and element.tag not in {*self.elements, "html"} and not BLOCK.fullmatch(element.tag)
        ):
            element = element.parent
        if element.tag not in self.elements:
            return run
        inside = {child.tag for child in element.iter() if child.is_element_node}
        return element if inside and not any(map(BLOCK.fullmatch, inside - {"br"})) else run

    def _cut(self, text: str) -> str:
        """The part of the text that has the taught values' surroundings, or nothing."""
        if self.befores == self.afters == {(EDGE,)} or not text:
            return text
        found = list(TOKEN.finditer(text))
        tokens = [token[0] for token in found]

        def left(k: int) -> float:
            return _fit(_context(tokens[max(k - CONTEXT, 0) : k][::-1]), self.befores)

        def right(k: int) -> float:
            return _fit(_context(tokens[k + 1 : k + 1 + CONTEXT]), self.afters)

        def part(first: int, last: int) -> str:
            return text[found[first].start() : found[last].end()]

        openings = {one[0] for one in self.shapes}
        starts = [0] if self.befores == {(EDGE,)} else range(len(tokens))
        first = max(starts, key=lambda k: left(k) + (shape(tokens[k]) in openings) / 2)
        ends = [len(tokens) - 1] if self.afters == {(EDGE,)} else range(first, len(tokens))
        # Where nothing like the taught ending follows, the value runs to the end of the text.
        last = max(ends, key=lambda k: right(k) + (k == len(tokens) - 1) / 2)
        value = part(first, last)
        if all("9" in one for one in self.shapes) and shape(value) in self.shapes:
            return value
        is_number = all("9" in one for one in self.shapes)
        return value if left(first) >= 1 and (right(last) >= 1 or not is_number) else ""


def _context(tokens: list[str]) -> tuple[str, ...]:
    return (*tokens, EDGE)[:CONTEXT]


def _fit(context: tuple[str, ...], taught: set[tuple[str, ...]]) -> float:
    """How far the tokens agree with a taught context, from the value outwards. Like tokens count a little."""
    best = 0.0
    for other in taught:
        total = 0.0
        for ours, theirs in zip(context, other, strict=False):
            if shape(ours) != shape(theirs):
                break
            total += 1 if ours == theirs else 0.15
        best = max(best, total)
    return best

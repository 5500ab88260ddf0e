"""From the values that a user gives to the nodes that they mean."""

import difflib
import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from math import log
from typing import Any, NamedTuple

from ..readers.html import BLOCK
from .finder import Scope
from .outline import (
    RUN,
    Outline,
    Place,
    ancestry,
    common_ancestor,
    names,
    node_at,
    runs_between,
    text_at,
    tidy,
)
from .sketches import ELEMENT, PATH, WORD, attribute_of, glance, sketch

OPTIONS = 20  # of the places where a value occurs, this many are weighed against the other examples
AGREEMENT = 0.3  # what a clue counts for when two examples share it
INSIDE_A_WORD = re.compile(r"\d\d|[A-Za-zÀ-ӿ]{2}")  # only in scripts that put spaces between words


class Spot(NamedTuple):
    """A place where a value occurs, with the rest of the text there."""

    node: int
    channel: str
    before: str
    value: str
    after: str


class Given(NamedTuple):
    """What the user gave for a field in one scope, and the values of the fields beside it."""

    scope: Scope
    value: Any
    others: Sequence[Any] = ()
    in_list: bool = False


class Option(NamedTuple):
    merit: float
    clues: frozenset[str]
    key: Hashable  # two examples cannot both mean this
    meaning: Any


def locate(name: str, examples: Sequence[Given]) -> list[Spot]:
    """One spot for each example, all in one channel, and as alike as can be."""
    found = [spots(scope, value, name) for scope, value, *_ in examples]
    if not all(spot.channel == RUN for some in found for spot in some):
        found = [spots(scope, value, name, everywhere=True) for scope, value, *_ in examples]
    choices = []
    for channel in dict.fromkeys(spot.channel for spot in found[0]):
        alike = [[spot for spot in some if spot.channel == channel] for some in found]
        if all(alike):
            choices.append(agree([_options(name, *pair) for pair in zip(examples, alike, strict=True)]))
    if not choices:
        raise ValueError(
            f"the values of {name!r} are not of one kind: some are text and some are attributes, "
            "or they are different attributes"
        )
    return max(choices, key=lambda choice: choice[0])[1]


def agree(options: Sequence[Sequence[Option]]) -> tuple[float, list[Any]]:
    """Take one option from each list. They should have merit, and share their clues."""

    def around(anchor: Option) -> tuple[float, list[Any]]:
        taken: set[Hashable] = set()
        total, meanings = 0.0, []

        def worth(option: Option) -> float:
            return option.merit + AGREEMENT * len(option.clues & anchor.clues) - 100 * (option.key in taken)

        for some in options:
            best = max(some, key=worth)
            total += worth(best)
            taken.add(best.key)
            meanings.append(best.meaning)
        return total, meanings

    anchors = min(options, key=len)
    return max(map(around, anchors), key=lambda choice: choice[0])


def _options(name: str, example: Given, found: list[Spot]) -> list[Option]:
    page, channel = example.scope.page, found[0].channel
    nodes, clues = glance(page, channel)
    others = [_in_text(example.scope, other) for other in example.others if isinstance(other, str)]
    mentions = _mentions(example.scope, found, example.others)
    certain = [some[0][0] for some in others if len(some) == 1]
    words = {word for word in WORD.findall(name.lower()) if len(word) > 2}

    def merit(spot: Spot) -> float:
        """How much a spot looks like the home of a value, and not like a mention of it."""
        line = list(ancestry(page, spot.node))[:4]
        tags, at = {page.tags[node] for node in line}, bisect_left(page.runs, spot.node)
        caption = spot.before.strip() or (page.texts[page.runs[at - 1]] if at else "")
        labels = " ".join([caption[-40:], *(label for node in line[:3] for label in names(page, node))])
        rest = len(spot.before + spot.after)
        distance = min((abs(at - bisect_left(page.runs, other)) for other in certain), default=0)
        return (
            (-4 - 2 * rest / (rest + len(spot.value)) if rest else 2 * ("h1" in tags) + ("h2" in tags) / 2)
            - (5 if attribute_of(channel) else ("a" in tags) / 2 + (channel == ELEMENT) / 2)
            - 3 * (spot in mentions)
            + ("li" in tags) * example.in_list
            - 3 * bool(tags & {"title", "option"})
            + caption.endswith(":")
            + any(word in labels.lower() for word in words)
            + 0.1 * bool(names(page, spot.node))
            - 0.3 * log(1 + (clues[PATH] == clues[PATH, bisect_left(nodes, spot.node)]).sum())
            - 0.5 * log(1 + distance)
            - at / (len(page.runs) + 1)
        )

    merits = {spot: merit(spot) for spot in found}
    return [
        Option(merits[spot], clues_of(page, spot.node, channel), (page, spot.node, spot.before), spot)
        for spot in sorted(found, key=lambda spot: -merits[spot])[:OPTIONS]
    ]


def _mentions(scope: Scope, found: Sequence[Spot], others: Collection[Any]) -> set[Spot]:
    """The spots that lie inside a longer value of another field."""
    page, value = scope.page, found[0].value
    longer = [other for other in others if isinstance(other, str) and value in other and value != other]
    stretches = [stretch for other in longer for stretch in _in_text(scope, other)]
    return {
        spot
        for spot in found
        for first, last in stretches
        if first < page.ends[spot.node] and spot.node <= last
    }


def clues_of(page: Outline, node: int, channel: str) -> frozenset[str]:
    return frozenset(sketch(page, node, channel, ()).clues)


def spots(scope: Scope, value: str | Place, name: str, everywhere: bool = False) -> list[Spot]:
    """Where a value occurs. If it is a whole run of text, other places count only with `everywhere`."""
    page = scope.page
    if isinstance(value, Place):
        found = _clicked(page, value)
    else:
        found = list(_occurrences(scope, value)) or list(_occurrences(scope, html.unescape(value)))
    if not found:
        texts = [page.texts[run] for run in runs_between(*scope)] + [text for *_, text in _attributes(page)]
        nearest = difflib.get_close_matches(str(value)[:200], [text[:200] for text in texts], 1, 0)
        hint = f"the nearest text is {nearest[0]!r}" if nearest else "it holds no text"
        raise ValueError(f"{page.name} does not hold the value {value!r} of the field {name!r}; {hint}")
    whole_runs = [spot for spot in found if spot.channel == RUN and not spot.before + spot.after]
    return found if everywhere or not whole_runs else whole_runs


def _clicked(page: Outline, place: Place) -> list[Spot]:
    node, value = node_at(page, place), page.read(place)
    if place.attribute:
        return list(_within(page, node, place.attribute, value))
    runs = runs_between(page, node, page.ends[node])
    found = list(_within(page, runs[0], RUN, value)) if len(runs) == 1 else []
    element = page.parents[node] if page.tags[node] == RUN else node
    return [*found, *_within(page, element, ELEMENT, value)]


def _occurrences(scope: Scope, value: str) -> Iterator[Spot]:
    page, start, end = scope
    elements: dict[int, None] = {}
    for first, last in dict.fromkeys(_in_text(scope, value)):
        if first == last:
            yield from _within(page, first, RUN, value)
        holder = common_ancestor(page, [page.parents[first], last])
        count = len(runs_between(page, holder, page.ends[holder]))
        wrappers = []
        for node in ancestry(page, holder):
            if node < start or len(runs_between(page, node, page.ends[node])) > count or count > 200:
                break
            wrappers.append(node)
            if BLOCK.fullmatch(page.tags[node]):
                break
        elements |= dict.fromkeys(reversed(wrappers))
    for node in elements:
        yield from _within(page, node, ELEMENT, value)
    wanted = _squeeze(value)
    for node, attribute, text in _attributes(page):
        if start <= node < end and wanted in text.replace(" ", ""):
            yield from _within(page, node, attribute, value)


def _in_text(scope: Scope, value: str) -> list[tuple[int, int]]:
    """The first and the last run of each stretch of text that spells the value."""
    page, start, end = scope
    if "letters" not in page.memo:
        texts = [page.texts[run].replace(" ", "") for run in page.runs]
        page.memo["letters"] = "".join(texts), list(accumulate(map(len, texts), initial=0))
    (letters, offsets), wanted = page.memo["letters"], _squeeze(value)
    low, high = (offsets[bisect_left(page.runs, node)] for node in (start, end))
    return [
        (page.runs[bisect_right(offsets, at) - 1], page.runs[bisect_left(offsets, at + len(wanted)) - 1])
        for at in _positions(wanted, letters, low, high)
    ]


def _within(page: Outline, node: int, channel: str, value: str) -> Iterator[Spot]:
    text, wanted = text_at(page.parts[node], attribute_of(channel)), _squeeze(value)
    letters = [k for k, letter in enumerate(text) if letter != " "]
    for at in _positions(wanted, text.replace(" ", ""), 0, len(letters)):
        start, end = letters[at], letters[at + len(wanted) - 1] + 1
        if not any(INSIDE_A_WORD.fullmatch(text[edge - 1 : edge + 1]) for edge in (start, end) if edge):
            yield Spot(node, channel, text[:start], text[start:end], text[end:])


def _positions(wanted: str, text: str, start: int, end: int) -> Iterator[int]:
    while wanted and (start := text.find(wanted, start, end)) >= 0:
        yield start
        start += 1


def _squeeze(text: str) -> str:
    return tidy(text).replace(" ", "")


def _attributes(page: Outline) -> list[tuple[int, str, str]]:
    if "attributes" not in page.memo:
        page.memo["attributes"] = [
            (node, attribute, tidy(text))
            for node, part in enumerate(page.parts)
            if page.tags[node] != RUN
            for attribute, text in part.attributes.items()
            if text
        ]
    attributes: list[tuple[int, str, str]] = page.memo["attributes"]
    return attributes


def locate_records(name: str, scope: Scope, records: Sequence[Collection[Any]]) -> list[list[int]]:
    """For each record, the nodes of its values. They stand close together, and the records look alike."""
    page = scope.page

    def cost(anchor: Spot, spot: Spot) -> tuple[float, int]:
        holder = common_ancestor(page, [anchor.node, spot.node])
        return log(8 + page.ends[holder] - holder) + _indirectness(spot), abs(anchor.node - spot.node)

    def options(values: Collection[Any]) -> Iterator[Option]:
        found = [spots(scope, value, name, everywhere=True) for value in values]
        for k, some in enumerate(found):
            mentions = _mentions(scope, some, values)
            found[k] = [spot for spot in some if spot not in mentions] or some
        anchors = min(found, key=len)
        for anchor in sorted(anchors, key=_indirectness)[:OPTIONS]:
            near = [min(some, key=partial(cost, anchor)) for some in found]
            nodes = [spot.node for spot in near]
            merit = -max(cost(anchor, spot)[0] for spot in near) - sum(map(_indirectness, near))
            yield Option(merit, clues_of(page, common_ancestor(page, nodes), ELEMENT), tuple(nodes), nodes)

    return agree([list(options(values)) for values in records])[1]


def _indirectness(spot: Spot) -> float:
    return bool(spot.before + spot.after) + (spot.channel != RUN) / 2 + bool(attribute_of(spot.channel)) / 2

"""The three kinds of field: one value, a list of values, and a list of records, which have fields again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import tanh
from typing import Any

from ..kernels import Kernel
from ..readers.html import Page
from ..tree import Tree
from .finder import THRESHOLD, Finder, Lesson, Match, Scope, spread
from .lists import record_scopes, record_starts, whole_list
from .locating import Given, locate, locate_records, spots
from .outline import RUN, Outline, Place, runs_between
from .reading import Reader
from .sketches import ELEMENT, Sketch

ITEMS = 50  # no more items of one list are looked for; the rest of it is found in any case


@dataclass(frozen=True)
class Trace:
    """One result of an `Extractor`, with where it was found and why.

    Attributes
    ----------
    value : str or None
        The value, or None if the page has none.
    confidence : float
        From 0.5 to 1. It grows with the score's distance from the threshold and from the runner-up.
        It ranks results from doubtful to sure, and is not a probability.
    place : Place or None
        Where the value stands.

    Examples
    --------
    >>> from tk_lib import Extractor
    >>> extractor = Extractor().fit(["<p>Price: <b>9.50</b>"], [{"price": "9.50"}])
    >>> extractor.trace(["<p>Price: <b>4.20</b>"])[0]["price"].value
    '4.20'
    """

    value: str | None
    confidence: float
    place: Place | None = None
    _source: tuple[Outline, Finder, Sketch] | None = field(default=None, repr=False, compare=False)

    @property
    def node(self) -> int | None:
        """The element that holds the value, numbered as in the tree of `Page.from_html(html)`."""
        return self.place.node if self.place else None

    @property
    def path(self) -> str | None:
        """An XPath to that element, or to its attribute."""
        if not self.place or not self._source:
            return None
        outline = self._source[0]
        if "page" not in outline.memo:
            outline.memo["page"] = Page(outline.source, encoding=outline.encoding)
        path: str = outline.memo["page"].element(self.place.node).path
        return f"{path}/@{self.place.attribute}" if self.place.attribute else path

    @cached_property
    def fragments(self) -> list[tuple[Tree, float]]:
        """The small fragments that decided it, the heaviest first, each with what it adds to the score.

        A fragment's weight takes in that of all larger fragments which contain it.
        """
        return self._source[1].fragments(self._source[2]) if self._source else []


def _confidence(margin: float) -> float:
    return (1 + tanh(2 * margin)) / 2


def _template(scopes: Sequence[Scope], values: set[str]) -> frozenset[str]:
    """The texts that all the scopes have, but for the values."""
    texts = [{scope.page.texts[run] for run in runs_between(*scope)} for scope in scopes]
    return frozenset(set.intersection(*texts) - values)


class Value:
    """A field with one value in a scope, or none."""

    def __init__(self, name: str, examples: Sequence[Given], kernel: Kernel, in_record: bool) -> None:
        present = [example for example in examples if example.value is not None]
        chosen = locate(name, present)
        taught = [(example.scope.page, spot) for example, spot in zip(present, chosen, strict=True)]
        self.reader = Reader([(page, spot) for page, spot in taught])
        self.reader.separators = set()
        lessons = [Lesson(scope, []) for scope, value, _ in examples if value is None]
        for (scope, value, _), spot in zip(present, chosen, strict=True):
            lessons.append(
                Lesson(scope, [spot.node], {same.node for same in spots(scope, value, name, True)})
            )
        values = {page.texts[spot.node] for page, spot in taught}
        template = _template([example.scope for example in present], values if len(values) == 1 else set())
        self.finder = Finder(lessons, self.reader.channel, template, in_record, kernel)

    def trace(self, scopes: Sequence[Scope]) -> list[Any]:
        return [
            self._best(scope.page, found)
            for scope, found in zip(scopes, self.finder.matches(scopes), strict=True)
        ]

    def _best(self, page: Outline, matches: list[Match]) -> Trace:
        readable = ((match, *read) for match in matches for read in self.reader.read(page, match.node))
        if not (first := next(readable, None)):
            return Trace(None, 1.0)
        best, value, place = first
        if best.score <= THRESHOLD:
            return Trace(None, _confidence(THRESHOLD - best.score))
        second = next((match.score for match, other, _ in readable if other != value), THRESHOLD)
        margin = best.score - max(second, THRESHOLD)
        return Trace(value, _confidence(margin), place, (page, self.finder, best.sketch))


class Values:
    """A field with a list of values."""

    def __init__(self, name: str, examples: Sequence[Given], kernel: Kernel) -> None:
        items = [[Given(scope, item) for item in spread(value or [], ITEMS)] for scope, value, _ in examples]
        chosen = iter(locate(name, sum(items, [])))
        taught, lessons = [], []
        for (scope, *_), some in zip(examples, items, strict=True):
            found = sorted(islice(chosen, len(some)), key=lambda spot: (spot.node, len(spot.before)))
            taught += [(scope.page, spot) for spot in found]
            lessons.append(Lesson(scope, whole_list(scope, [s.node for s in found], True) if found else []))
        self.reader = Reader(taught)
        values = {lesson.scope.page.texts[node] for lesson in lessons for node in lesson.marks}
        template = _template([lesson.scope for lesson in lessons if lesson.marks], values)
        self.finder = Finder(lessons, self.reader.channel, template, True, kernel)

    def trace(self, scopes: Sequence[Scope]) -> list[Any]:
        results = []
        for (page, *_), matches in zip(scopes, self.finder.matches(scopes, None), strict=True):
            traces = {}
            for score, node, sketch in _accepted(matches):
                for k, (value, place) in enumerate(self.reader.read(page, node)):
                    source = page, self.finder, sketch
                    traces[place, k] = Trace(value, _confidence(score - THRESHOLD), place, source)
            results.append(list(traces.values()))
        return results


class Records:
    """A field with a list of records. It finds where each record begins, and then its fields within it."""

    def __init__(self, name: str, examples: Sequence[Given], kernel: Kernel) -> None:
        given = [[r for r in spread(value or [], ITEMS) if _leaves(r)] for _, value, _ in examples]
        located = [
            (scope.page, nodes)
            for (scope, *_), records in zip(examples, given, strict=True)
            if records
            for nodes in locate_records(name, scope, list(map(_leaves, records)))
        ]
        starts, self.siblings = record_starts(located)
        runs = {page.tags[start] == RUN for (page, _), start in zip(located, starts, strict=True)}
        if len(runs) > 1:
            raise ValueError(
                f"the records of {name!r} do not begin alike; give records that have their first field"
            )
        remaining, lessons, inner = iter(starts), [], []
        for (scope, *_), records in zip(examples, given, strict=True):
            own = list(islice(remaining, len(records)))
            marks = whole_list(scope, own, False) if own else []
            lessons.append(Lesson(scope, marks))
            scopes = dict(zip(marks, record_scopes(scope.page, marks, self.siblings), strict=True))
            inner += [(scopes[start], record) for start, record in zip(own, records, strict=True)]
        template = _template([scope for scope, _ in inner], set())
        self.finder = Finder(lessons, RUN if runs == {True} else ELEMENT, template, True, kernel)
        keys = dict.fromkeys(key for _, record in inner for key in record)
        self.fields = {key: learn(key, inner, kernel, within=name) for key in keys}

    def trace(self, scopes: Sequence[Scope]) -> list[Any]:
        groups = [
            record_scopes(scope.page, [match.node for match in _accepted(matches)], self.siblings)
            for scope, matches in zip(scopes, self.finder.matches(scopes, None), strict=True)
        ]
        inner = [scope for group in groups for scope in group]
        columns = [one.trace(inner) for one in self.fields.values()]
        records = (dict(zip(self.fields, row, strict=True)) for row in zip(*columns, strict=True))
        return [[r for r in islice(records, len(group)) if _leaves(values_of(r))] for group in groups]


Field = Value | Values | Records


def learn(
    key: str, examples: Sequence[tuple[Scope, Mapping[str, Any]]], kernel: Kernel, within: str = ""
) -> Field:
    """The field of the kind that its values show, from those examples that have the key."""
    name = f"{within}.{key}" if within else key
    given = [
        Given(scope, _checked(example[key], name, scope.page), [v for k, v in example.items() if k != key])
        for scope, example in examples
        if key in example
    ]
    values = [example.value for example in given if example.value is not None]
    if not values:
        raise ValueError(f"no example has a value for the field {name!r}, so there is nothing to learn")
    if not any(isinstance(value, list) for value in values):
        return Value(name, given, kernel, bool(within))
    if all(isinstance(value, list) for value in values):
        records = {isinstance(item, dict) for value in values for item in value}
        if len(records) == 1:
            return (Records if records.pop() else Values)(name, given, kernel)
    raise ValueError(
        f"the field {name!r} must be of one kind: a value, a list of values or a list of records"
    )


def _checked(value: Any, name: str, page: Outline, in_list: bool = False) -> Any:
    """A value in its plain form, in which all that is empty is None."""
    if value is None or isinstance(value, Place):
        return value
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value).strip() or None
    if isinstance(value, list | tuple) and not in_list:
        return [item for one in value if (item := _checked(one, name, page, True))] or None
    if isinstance(value, Mapping) and in_list:
        record = {key: _checked(one, f"{name}.{key}", page) for key, one in value.items()}
        return record if _leaves(record) else None
    raise ValueError(
        f"{page.name}: the field {name!r} has the value {value!r}; give the text as the page spells it, "
        "a Place, None, a list of these, or a list of dictionaries"
    )


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict | list):
        return [
            leaf for one in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(one)
        ]
    return [] if value is None else [value]


def _accepted(matches: list[Match]) -> list[Match]:
    """The items of a list, in the order of the page."""
    least = max([THRESHOLD, *(match.score - 1 for match in matches[:1])])
    return sorted((match for match in matches if match.score > least), key=lambda match: match.node)


def values_of(traced: Any) -> Any:
    """The same dictionaries and lists, with each trace's value in its place."""
    if isinstance(traced, dict):
        return {key: values_of(one) for key, one in traced.items()}
    return list(map(values_of, traced)) if isinstance(traced, list) else traced.value

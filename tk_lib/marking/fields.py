"""The three kinds of field: one value, a list of values, and a list of records, which have fields again."""

from collections import Counter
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
from .lists import Pattern, record_scopes, record_starts
from .locating import Given, locate, locate_records, spots
from .outline import RUN, Outline, Place, runs_between
from .reading import Reader
from .signposts import find_signposts
from .sketches import ELEMENT, WORD, Sketch

NEAR_BEST = 0.4  # matches within this of the best score show where a list is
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
    origin : tuple, optional
        The page, the marker and the sketch from which `path` and `fragments` are worked out.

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
    origin: tuple[Outline, Finder, Sketch] | None = field(default=None, repr=False, compare=False)

    @property
    def node(self) -> int | None:
        """The element that holds the value, numbered as in the tree of `Page.from_html(html)`."""
        return self.place.node if self.place else None

    @property
    def path(self) -> str | None:
        """An XPath to that element, or to its attribute."""
        if not self.place or not self.origin:
            return None
        outline = self.origin[0]
        if "page" not in outline.memo:
            outline.memo["page"] = Page(outline.source, encoding=outline.encoding)
        path: str = outline.memo["page"].element(self.place.node).path
        return f"{path}/@{self.place.attribute}" if self.place.attribute else path

    @cached_property
    def fragments(self) -> list[tuple[Tree, float]]:
        """The small fragments that decided it, the heaviest first, each with what it adds to the score.

        A fragment's weight takes in that of all larger fragments which contain it.
        """
        return self.origin[1].fragments(self.origin[2]) if self.origin else []


def _confidence(margin: float) -> float:
    return (1 + tanh(2 * max(margin, 0))) / 2


def _sort(value: str) -> tuple[bool, bool, bool]:
    return bool(value), any(map(str.isdigit, value)), bool(WORD.search(value))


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
        lessons = [Lesson(scope, []) for scope, value, *_ in examples if value is None]
        for (scope, value, *_), spot in zip(present, chosen, strict=True):
            lessons.append(
                Lesson(scope, [spot.node], {same.node for same in spots(scope, value, name, True)})
            )
        values = {page.texts[spot.node] for page, spot in taught}
        template = _template([example.scope for example in present], values if len(values) == 1 else set())
        self.finder = Finder(lessons, self.reader.channel, template, in_record, kernel)
        self.signposts = [] if in_record else find_signposts(lessons)
        self.sorts = {_sort(spot.value) for spot in chosen}

    def follow(self, page: Outline) -> tuple[str, Any] | None:
        """The value and the parser's node, if the first signpost holds. The others can outvote it."""
        found = []
        for signpost in self.signposts:
            value = self.reader.value(parts[0]) if len(parts := signpost.follow(page)) == 1 else ""
            if _sort(value) in self.sorts and value not in self.finder.template:
                found.append((value, parts[0]))
            elif not found:
                return None
        votes = Counter(value for value, _ in found)
        return max(found, key=lambda one: votes[one[0]], default=None)

    def confirm(self, followed: Sequence[tuple[Outline, Any]]) -> list[Trace]:
        """The traces of values that the signpost led to. The marker only says how sure they are."""
        places = [(page, [[p.mem_id for p in page.parts].index(part.mem_id)]) for page, part in followed]
        traces = []
        for (page, _), [(score, node, sketch)] in zip(places, self.finder.judge(places), strict=True):
            [(value, place)] = self.reader.read(page, node)
            traces.append(Trace(value, _confidence(score - THRESHOLD), place, (page, self.finder, sketch)))
        return traces

    def trace(self, scopes: Sequence[Scope]) -> list[Any]:
        return [
            self._best(scope.page, found)
            for scope, found in zip(scopes, self.finder.matches(scopes), strict=True)
        ]

    def _best(self, page: Outline, matches: list[Match]) -> Trace:
        # A text that every taught page has is the template's own, unless it stands just where a value does.
        matches = [m for m in matches if m.score > 0 or page.texts[m.node] not in self.finder.template]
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
        items = [
            [Given(scope, item, in_list=True) for item in spread(value or [], ITEMS)]
            for scope, value, *_ in examples
        ]
        chosen = iter(locate(name, sum(items, [])))
        found = [sorted(islice(chosen, len(some)), key=lambda s: (s.node, len(s.before))) for some in items]
        lists = [
            (example.scope, [spot.node for spot in some])
            for example, some in zip(examples, found, strict=True)
        ]
        self.reader = Reader(
            [(e.scope.page, spot) for e, some in zip(examples, found, strict=True) for spot in some]
        )
        self.pattern = Pattern.of([(scope.page, nodes) for scope, nodes in lists], captions_end_it=True)
        lessons = [Lesson(scope, self.pattern.complete(scope, nodes)) for scope, nodes in lists]
        values = {lesson.scope.page.texts[node] for lesson in lessons for node in lesson.marks}
        template = _template([lesson.scope for lesson in lessons if lesson.marks], values)
        self.finder = Finder(lessons, self.reader.channel, template, True, kernel)

    def trace(self, scopes: Sequence[Scope]) -> list[Any]:
        results = []
        for scope, matches in zip(scopes, _items(self.finder, self.pattern, scopes), strict=True):
            page, traces = scope.page, {}
            for score, node, sketch in matches:
                for k, (value, place) in enumerate(self.reader.read(page, node)):
                    source = page, self.finder, sketch
                    traces[place, k] = Trace(value, _confidence(score - THRESHOLD), place, source)
            results.append(list(traces.values()))
        return results


class Records:
    """A field with a list of records. It finds where each record begins, and then its fields within it."""

    def __init__(self, name: str, examples: Sequence[Given], kernel: Kernel) -> None:
        given = [[r for r in spread(value or [], ITEMS) if _leaves(r)] for _, value, *_ in examples]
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
        lists = [
            (e.scope, [*islice(remaining, len(records))]) for e, records in zip(examples, given, strict=True)
        ]
        self.pattern = Pattern.of([(scope.page, own) for scope, own in lists], captions_end_it=False)
        for (scope, own), records in zip(lists, given, strict=True):
            marks = self.pattern.complete(scope, own)
            lessons.append(Lesson(scope, marks))
            scopes = dict(zip(marks, record_scopes(scope.page, marks, self.siblings), strict=True))
            inner += [(scopes[start], record) for start, record in zip(own, records, strict=True)]
        template = _template([scope for scope, _ in inner], set())
        self.finder = Finder(lessons, RUN if runs == {True} else ELEMENT, template, True, kernel)
        keys = dict.fromkeys(key for _, record in inner for key in record)
        self.fields = {key: learn(key, inner, kernel, within=name) for key in keys}

    def trace(self, scopes: Sequence[Scope]) -> list[Any]:
        groups = [
            record_scopes(scope.page, [match.node for match in matches], self.siblings)
            for scope, matches in zip(scopes, _items(self.finder, self.pattern, scopes), strict=True)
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
    if not isinstance(key, str):
        raise ValueError(f"the name of a field must be a string, not {key!r}")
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


def _items(finder: Finder, pattern: Pattern, scopes: Sequence[Scope]) -> list[list[Match]]:
    """In each scope the best matches and the rest of their list, in the order of the page."""
    lists = []
    for scope, matches in zip(scopes, finder.matches(scopes, None), strict=True):
        good = [match for match in matches if match.score > THRESHOLD]
        good = [match for match in good if finder.heading in match.sketch.clues] or good
        sure = sorted(match.node for match in good if match.score > good[0].score - NEAR_BEST)
        items, judged = (
            {*sure, *pattern.complete(scope, spread(sure))},
            {match.node: match for match in matches},
        )
        judged |= {match.node: match for match in finder.judge([(scope.page, items - judged.keys())])[0]}
        lists.append([judged[node] for node in sorted(items)])
    return lists


def values_of(traced: Any) -> Any:
    """The same dictionaries and lists, with each trace's value in its place."""
    if isinstance(traced, dict):
        return {key: values_of(one) for key, one in traced.items()}
    return list(map(values_of, traced)) if isinstance(traced, list) else traced.value

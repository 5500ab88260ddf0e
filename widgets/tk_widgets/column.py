"""One field of the extraction editor: what the user has taught it, and the cells that follow from that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from tk_lib import Extractor
from tk_lib.marking import Outline, Place
from tk_lib.marking.outline import place_of, tidy
from tk_lib.readers import Page

NEARBY = 3  # an attribute may belong to one of so many elements around a click, or inside it
TEXTLESS = ("src", "data-src", "content", "value", "href")  # what a click means where there is no text
UNSURE = 0.8  # a cell with less confidence is shaded
EMPTY = 0.75  # the most confidence that an empty cell gets, until the user says that some page has none


class Site:
    """All pages, and what a click on one of them means."""

    def __init__(self, outlines: list[Outline]) -> None:
        self.outlines = outlines
        # Only the few pages that are looked at need their tree. Keeping all would double the memory.
        self.page = lru_cache(32)(lambda page: Page(outlines[page].source, encoding=outlines[page].encoding))

    def click(self, page: int, place: Place, selection: str | None) -> Place:
        """What is wanted at a place that was clicked or dragged over."""
        if not (text := self.outlines[page].read(place)):
            near = self.attributes(page, place.node)
            return next((near[attribute] for attribute in TEXTLESS if attribute in near), place)
        # In `<b>ISBN</b>: 978`, the colon belongs to the caption.
        if not (part := self.part(page, place, selection or text.removeprefix(": "))):
            raise ValueError("that selection is not one stretch of the page's text")
        return part

    def attributes(self, page: int, node: int) -> dict[str, Place]:
        """The attributes that a click may mean: a click on a link's bold word can mean its address."""
        found: dict[str, Place] = {}
        inside = range(node + 1, node + len(self.page(page).tree.subtree(node)))
        for near in [*islice(self._ancestry(page, node), NEARBY), *inside[:NEARBY]]:
            for name, value in self.page(page).element(near).attributes.items():
                if value.strip():
                    found.setdefault(name, Place(near, attribute=name))
        return found

    def meant(self, page: int, click: Place, attribute: str | None) -> Place | None:
        """Where the attribute, or else the text, that belongs to a click stands."""
        if attribute and attribute != click.attribute:
            return self.attributes(page, click.node).get(attribute)
        place = click if attribute == click.attribute else Place(click.node)
        return place if self.outlines[page].read(place) else None

    def own(self, page: int) -> list[Place]:
        """Texts that another page lacks, headings first. The view opens there, below the menus."""
        outline, common = self.outlines[page], set(self.outlines[page - 1].texts)
        runs = [run for run in outline.runs if outline.texts[run] not in common]
        runs.sort(key=lambda run: outline.tags[outline.parents[run]] not in ("h1", "h2"))
        return [place_of(outline, run) for run in runs[:20]]

    def wider(self, page: int, click: Place) -> Place:
        """The smallest place that holds this one and more text."""
        read = self.outlines[page].read
        around = [replace(click, text=None), *map(Place, self._ancestry(page, click.node))]
        return next((place for place in around if read(place) != read(click)), click)

    def part(self, page: int, place: Place, text: str) -> Place | None:
        """The part of a place that spells the text, however that is spaced."""
        whole = self.outlines[page].read(place := replace(place, text=None))
        if text == whole:
            return place
        match = re.search(" ?".join(map(re.escape, "".join(tidy(text).split()))), whole)
        return match and replace(place, text=None if match[0] == whole else match[0])

    def _ancestry(self, page: int, node: int) -> Iterator[int]:
        while node >= 0:
            yield node
            node = self.page(page).tree.parents[node]


class Answer(NamedTuple):
    """What the user said of one page. No clicks say that it has none."""

    clicks: tuple[Place, ...] = ()
    whole: bool = False  # whether these are all the items of a list, and not just examples


class Cell(NamedTuple):
    values: list[str]
    places: list[Place]
    confidence: float | None  # None on a taught page


@dataclass(frozen=True)
class Column:
    """A field. It never changes, so it learns once, and reads each page once, when that is first needed."""

    site: Site = field(compare=False, repr=False)
    name: str
    many: bool = False
    attribute: str | None = None
    answers: dict[int, Answer] = field(default_factory=dict)

    def answered(self, page: int, answer: Answer | None) -> "Column":
        answers = {other: said for other, said in self.answers.items() if other != page}
        return replace(self, answers=answers if answer is None else answers | {page: answer})

    def taught(self, page: int) -> list[Place]:
        """The places that the clicks on a page stand for."""
        clicks = self.answers.get(page, Answer()).clicks
        places = [
            self.site.meant(page, click, self.attribute) for click in clicks[: None if self.many else 1]
        ]
        if None in places:
            name = self.site.outlines[page].name
            raise ValueError(f"what was clicked on {name} has no {self.attribute or 'text'}")
        return list(filter(None, places))

    def example(self, page: int) -> Any:
        """What the extractor is given for a taught page."""
        return self.shaped(self.taught(page))

    def shaped(self, items: list[Any]) -> Any:
        return list(items) if self.many else next(iter(items), None)

    @cached_property
    def extractor(self) -> Extractor | None:
        """An extractor for this field alone, so that no other field can change it."""
        if not any(answer.clicks for answer in self.answers.values()):
            return None
        pages = sorted(self.answers)
        examples = [{self.name: self.example(page)} for page in pages]
        return Extractor().fit([self.site.outlines[page] for page in pages], examples)

    @cached_property
    def _cells(self) -> dict[int, Cell]:
        return {}

    def cells(self, pages: Sequence[int]) -> list[Cell]:
        if new := [page for page in pages if page not in self._cells]:
            outlines = [self.site.outlines[page] for page in new]
            found = self.extractor.trace(outlines) if self.extractor else [{}] * len(new)
            for page, traces in zip(new, found, strict=True):
                traced = traces.get(self.name, [])
                self._cells[page] = self._cell(page, traced if isinstance(traced, list) else [traced])
        return [self._cells[page] for page in pages]

    def _cell(self, page: int, traces: list[Any]) -> Cell:
        found = [(trace.value, trace.place) for trace in traces if trace.value is not None]
        confidence = min((trace.confidence for trace in traces), default=1.0)
        if answer := self.answers.get(page):  # the user's word stands, whatever the extractor makes of it
            own = [(self.site.outlines[page].read(place), place) for place in self.taught(page)]
            found = found if self.many and own and not answer.whole else []
            missed = [(value, place) for value, place in own if value not in dict(found)]
            found = sorted(found + missed, key=self._order(page)) if missed else found
        elif not found and self.extractor and all(said.clicks for said in self.answers.values()):
            confidence = min(confidence, EMPTY)
        values, places = [value for value, _ in found], [place for _, place in found]
        return Cell(values, places, None if answer else confidence)

    def _order(self, page: int) -> Any:
        """Items stand in the order of the page, not of the clicks."""
        read = self.site.outlines[page].read
        return lambda item: (item[1].node, item[1].run or 0, read(replace(item[1], text=None)).find(item[0]))


def find(site: Site, name: str, values: dict[int, Any]) -> Column:
    """The column for values that were typed, not clicked. The extractor says where each of them stands."""
    many = any(isinstance(value, list | tuple) for value in values.values())
    given = {page: _items(name, value) for page, value in values.items()}
    if not any(given.values()):
        return Column(site, name, many, None, dict.fromkeys(given, Answer()))
    outlines = [site.outlines[page] for page in values]
    extractor = Extractor().fit(outlines, [{name: value} for value in values.values()])
    answers = {}
    for (page, items), traces in zip(given.items(), extractor.trace(outlines), strict=True):
        found = traces[name] if many else [traces[name]]
        answers[page] = Answer(tuple(_place(site.outlines[page], name, item, found) for item in items))
    attribute = next(click.attribute for answer in answers.values() for click in answer.clicks)
    return Column(site, name, many, attribute, answers)


def _items(name: str, value: Any) -> list[Any]:
    items = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, dict) for item in items):
        raise ValueError(f"the field {name!r} holds records, which only Extractor learns; give lists here")
    return [item for item in items if item is not None and str(item).strip()]


def _place(outline: Outline, name: str, item: Any, found: list[Any]) -> Place:
    if isinstance(item, Place):
        return item

    def spelling(traces: list[Any]) -> Place | None:
        wanted = "".join(tidy(str(item)).split())
        return next((one.place for one in traces if (one.value or "").replace(" ", "") == wanted), None)

    place = spelling(found) or spelling(
        [Extractor().fit([outline], [{name: item}]).trace([outline])[0][name]]
    )
    if not place:
        raise ValueError(f"{item!r} could not be told from the rest of {outline.name}; click it there")
    return place

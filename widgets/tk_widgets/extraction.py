"""Teach an extractor by pointing at a page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

import traitlets

from tk_lib import Extractor
from tk_lib.common.progress import Progress
from tk_lib.drawing.layout import printable
from tk_lib.marking import Outline, Place, to_csv
from tk_lib.readers import Page

from .base import Json, LiveWidget, static
from .column import UNSURE, Answer, Cell, Column, Site, find
from .inert import inert
from .keeper import digest
from .pages import Pages, Sources

if TYPE_CHECKING:
    import pandas as pd

PICTURED = 8  # rows in the static picture
BRIEF = 120  # characters of a cell that the browser gets

Step = tuple[Column, ...]


class ExtractionEditor(LiveWidget[Step]):
    """Name a field, click its value on a page, and see a table of all pages fill in.

    The pages are inert: they run no script and load nothing. In JupyterLab and Notebook 7, your clicks are
    kept beside the notebook, and come back when the cell runs again with the same arguments.

    Parameters
    ----------
    pages : path, list or dict
        A folder or archive of HTML files; or a list of `Path`s, `Page`s, `Outline`s or HTML;
        or a dict from names to these.
    examples : list of dict, optional
        Values to start from, for the first pages, as `Extractor.fit` takes them. Records are refused.

    Attributes
    ----------
    names : list of str
        Each page's name, which is that of its file.

    Examples
    --------
    >>> pages = {"owls": "<h1>Owls</h1><p>9.50", "rain": "<h1>Rain</h1><p>12.00"}
    >>> ExtractionEditor(pages, [{"price": "9.50"}])
    <ExtractionEditor. 2 pages; price taught on 1.>
    """

    _esm = static("dom.js", "link.js", "kept.js", "pageview.js", "grid.js", "extraction.js")
    _css = static("base.css", "extraction.css")

    _names = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _state = traitlets.Dict(help="The fields. Pages and cells go as replies, which no notebook saves.").tag(
        sync=True
    )

    def __init__(self, pages: Sources, examples: Sequence[Mapping[str, Any]] | None = None) -> None:
        given = Pages.read(pages)
        self.names, self._page_keys, self._site = given.names, given.keys, Site(_outlines(given))
        first = self._given([] if examples is None else examples)
        _warm_up()
        super().__init__(_names=list(map(printable, self.names)))
        self._begin(first, [given.argument, examples or []])

    @property
    def table(self) -> pd.DataFrame:
        """The values of all pages. On a taught page they are the ones that you gave.

        Returns
        -------
        pandas.DataFrame
            A row for each page and a column for each field. An absent value is None, an absent list empty.

        Examples
        --------
        >>> ExtractionEditor(["<h1>Owls</h1>", "<h1>Rain</h1>"], [{"title": "Owls"}]).table.to_dict()
        {'title': {'page 0': 'Owls', 'page 1': 'Rain'}}
        """
        import pandas as pd

        columns, values = self._history.now, {}
        with Progress("Reading pages", len(columns)) as progress:
            for column in columns:
                with progress.step():
                    cells = column.cells(range(len(self.names)))
                values[column.name] = [column.shaped(cell.values) for cell in cells]
        return pd.DataFrame(values, pd.Index(self.names, name="page"), dtype=object)

    @property
    def extractor(self) -> Extractor | None:
        """What the clicks have taught, for other pages of the site. Later clicks leave it as it is.

        Returns
        -------
        Extractor or None
            It has each field that was given a value. Before the first value there is none.

        Examples
        --------
        >>> ExtractionEditor(["<h1>Owls</h1>"], [{"title": "Owls"}]).extractor.predict(["<h1>Rain</h1>"])
        [{'title': 'Rain'}]
        """
        parts = [column.extractor for column in self._history.now if column.extractor]
        whole = Extractor()
        whole.fields_ = {name: learnt for part in parts for name, learnt in part.fields_.items()}
        return whole if parts else None

    @property
    def examples(self) -> list[dict[str, Any]]:
        """The clicks, in the form that `Extractor.fit` and this editor take.

        Returns
        -------
        list of dict
            One for each page, which is empty if nothing was taught there.

        Examples
        --------
        >>> ExtractionEditor(["<h1>Owls</h1>", "<hr>"], [{"title": "Owls"}]).examples
        [{'title': Place(node=3, run=0, attribute=None, text=None)}, {}]
        """
        columns = [column for column in self._history.now if column.extractor]
        return [
            {column.name: column.example(page) for column in columns if page in column.answers}
            for page in range(len(self.names))
        ]

    def _given(self, examples: Sequence[Mapping[str, Any]]) -> Step:
        if not isinstance(examples, Sequence) or not all(isinstance(one, Mapping) for one in examples):
            raise ValueError("expected a list of examples, with one dictionary for each of the first pages")
        if len(examples) > len(self.names):
            raise ValueError(f"there are {len(self.names)} pages, but examples for {len(examples)}")
        names = dict.fromkeys(name for example in examples for name in example)
        return tuple(
            find(self._site, str(name), {page: one[name] for page, one in enumerate(examples) if name in one})
            for name in names
        )

    def _dump(self, step: Step) -> Json:
        return {"fields": list(map(self._dump_column, step))}

    def _dump_column(self, column: Column) -> Json:
        pages = {
            self._page_keys[page]: {"clicks": list(map(asdict, answer.clicks)), "whole": answer.whole}
            for page, answer in sorted(column.answers.items())
        }
        return {"name": column.name, "many": column.many, "attribute": column.attribute, "pages": pages}

    def _load(self, work: Json) -> Step:
        columns = []
        for kept in work["fields"]:
            answers = {
                page: Answer(tuple(Place(**click) for click in said["clicks"]), said["whole"])
                for page, key in enumerate(self._page_keys)
                if (said := kept["pages"].get(key))
            }
            columns.append(
                _learnt(Column(self._site, kept["name"], kept["many"], kept["attribute"], answers))
            )
        return tuple(columns)

    def _stamp(self, column: Column) -> str:
        """The browser keeps a column's cells for as long as this stays the same."""
        return digest(self._dump_column(column))

    def _show(self) -> None:
        self._state = {
            "fields": [
                {
                    "name": column.name,
                    "many": column.many,
                    "attribute": column.attribute,
                    "learnt": bool(column.extractor),
                    "stamp": self._stamp(column),
                }
                for column in self._history.now
            ]
        }

    def _column(self, name: str) -> Column:
        """The field of that name, which may be a new one."""
        return next((one for one in self._history.now if one.name == name), Column(self._site, name))

    def _put(self, column: Column, in_place_of: str | None = None) -> None:
        """Add or replace a field. What the extractor refuses changes nothing."""
        columns = {one.name: one for one in self._history.now} | {in_place_of or column.name: _learnt(column)}
        if (step := tuple(columns.values())) != self._history.now:
            self._commit(step)

    def _ask_add(self, name: str) -> None:
        self._put(self._column(name))

    def _ask_rename(self, name: str, to: str) -> None:
        if any(column.name == to != name for column in self._history.now):
            raise ValueError(f"there is a field {to!r} already")
        self._put(replace(self._column(name), name=to), in_place_of=name)

    def _ask_remove(self, name: str) -> None:
        if self._column(name).answers:
            self._keeper.continuing = False  # its clicks stay under "Earlier work", also after a restart
        self._commit(tuple(column for column in self._history.now if column.name != name))

    def _ask_many(self, name: str, many: bool) -> None:
        self._put(replace(self._column(name), many=many))

    def _ask_take(self, name: str, attribute: str | None) -> None:
        self._put(replace(self._column(name), attribute=attribute))

    def _ask_click(
        self, name: str, page: int, node: int, run: int | None = None, text: str | None = None
    ) -> None:
        self._teach(self._column(name), page, self._site.click(page, Place(node, run), text))

    def _ask_type(self, name: str, page: int, text: str) -> None:
        """Typed text is first sought in the value on show, so that typing can trim that."""
        column = self._column(name)
        shown = [] if column.many else column.cells([page])[0].places
        if shown and (part := self._site.part(page, shown[0], text)):
            with suppress(ValueError):  # it may be only the start of a word there
                self._teach(column, page, part)
                return
        self._teach(column, page, find(self._site, name, {page: text}).answers[page].clicks[0])

    def _teach(self, column: Column, page: int, click: Place) -> None:
        clicks, whole = column.answers.get(page, Answer()) if column.many else Answer()
        answer = Answer(tuple(dict.fromkeys([*clicks, click])), whole)
        column, first = column.answered(page, answer), not column.extractor
        alone = sum(len(said.clicks) for said in column.answers.values()) == 1
        if first or (alone and not self._site.meant(page, click, column.attribute)):
            column = replace(column, attribute=click.attribute)  # a lone click says what kind is wanted
        self._put(column)

    def _ask_drop(self, name: str, page: int, item: Json) -> None:
        """The item is named by its place, since an earlier drop may have changed its position."""
        column = self._column(name)
        clicks, whole = column.answers.get(page, Answer())
        pairs = zip(clicks, column.taught(page), strict=True)
        if (rest := tuple(click for click, place in pairs if place != Place(**item))) != clicks:
            self._put(column.answered(page, Answer(rest, whole) if rest else None))

    def _ask_wider(self, name: str, page: int) -> None:
        column = self._column(name)
        clicks, whole = column.answers.get(page) or Answer(tuple(column.cells([page])[0].places[:1]))
        if clicks and not column.attribute:
            *others, last = clicks if column.many else clicks[:1]
            wider = self._site.wider(page, replace(last, attribute=None))
            self._put(column.answered(page, Answer((*others, wider), whole)))

    def _ask_confirm(self, name: str, page: int) -> None:
        column = self._column(name)
        if column.extractor:
            places = column.cells([page])[0].places
            self._put(column.answered(page, Answer(tuple(places), column.many and bool(places))))

    def _ask_none(self, name: str, page: int) -> None:
        self._put(self._column(name).answered(page, Answer()))

    def _ask_forget(self, name: str, page: int) -> None:
        self._put(self._column(name).answered(page, None))

    def _ask_page(self, page: int) -> Json:
        return {"nodes": inert(self._site.page(page)), "own": list(map(asdict, self._site.own(page)))}

    def _ask_cells(self, pages: list[int]) -> Json:
        """The browser asks for the rows in view first, and then for the rest, a few at a time."""
        return {"cells": {self._stamp(one): list(map(_brief, one.cells(pages))) for one in self._history.now}}

    def _ask_marks(self, page: int) -> Json:
        return {"marks": {self._stamp(column): self._marks(column, page) for column in self._history.now}}

    def _marks(self, column: Column, page: int) -> Json:
        """Where a field's values stand on a page, and what else a click there could have meant."""
        (cell,), taught, read = column.cells([page]), column.taught(page), self._site.outlines[page].read
        clicked = [(place.node, read(place)) for place in taught]
        found = [place for place in cell.places if (place.node, read(place)) not in clicked]
        first = [*column.answers.get(page, Answer()).clicks, *found][:1]
        near = self._site.attributes(page, first[0].node) if first else {}
        return {
            "taught": list(map(asdict, taught)),
            "found": list(map(asdict, found)),
            "values": cell.values,
            "answered": page in column.answers,
            "attributes": [[name, _cut(read(place), 60)] for name, place in near.items()],
        }

    def _ask_csv(self) -> Json:
        return {"csv": to_csv(self.table)}

    def _summary(self) -> str:
        fields = ", ".join(f"{one.name} taught on {len(one.answers)}" for one in self._history.now)
        return f"{len(self.names)} page{'s' * (len(self.names) > 1)}; {fields or 'no field yet'}."

    def _picture(self) -> Json:
        """The first rows of the table."""
        pages, columns = range(len(self.names))[:PICTURED], self._history.now
        cells = [[_brief(cell)["text"] for cell in column.cells(pages)] for column in columns]
        rows = [
            ["page", *(column.name for column in columns)],
            *zip(self.names[:PICTURED], *cells, strict=True),
        ]
        lines = [
            "".join(f"<{tag}>{escape(printable(text))}</{tag}>" for text in row)
            for tag, row in zip(["th", *["td"] * len(pages)], rows, strict=True)
        ]
        table = "".join(f"<tr>{line}</tr>" for line in lines)
        return {"text/html": f"<p>{escape(self._summary())}</p><table>{table}</table>"}


def _outlines(given: Pages) -> list[Outline]:
    outlines = []
    with Progress("Opening pages", len(given.names)) as progress:
        for name, page in zip(given.names, given.pages, strict=True):
            if not isinstance(page, Page):
                raise ValueError(f"{name} is a tree, which has no text to extract; give its HTML")
            outlines.append(Outline(page.source, name, page.encoding))
            progress.advance()
    return outlines


@cache
def _warm_up() -> None:
    """Load the compiled kernel while the cell runs, and not at the first click."""
    page = "<h1>Owls</h1><p>Rain"
    Extractor().fit([page], [{"title": "Owls"}]).predict([page])


def _learnt(column: Column) -> Column:
    """The column, once it has learnt without an error."""
    _ = column.extractor
    return column


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _brief(cell: Cell) -> Json:
    kind = "taught" if cell.confidence is None else "unsure" if cell.confidence < UNSURE else "sure"
    text = _cut(" · ".join(cell.values), BRIEF)
    return {"text": text, "count": len(cell.values), "kind": kind, "confidence": cell.confidence}

"""The estimator that users call: pages and the values wanted from them go in, and dictionaries come out."""

from __future__ import annotations

import csv
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..common.arguments import as_list
from ..common.progress import Progress
from ..kernels import ElasticTreeKernel, Kernel
from .fields import Field, Records, Value, learn, values_of
from .finder import Scope
from .outline import RUN, Outline, list_pages, names, outline_of

if TYPE_CHECKING:
    import pandas as pd

DECAY = 0.05  # so small that a fragment seldom joins more than two or three clues
BATCH = 32  # this many pages are held at a time
SAME_SITE = 0.3  # the share of a site's texts, or of its markup, that a page must hold
CLASSES = 10  # a site with so many classes is known by them
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?\d[\d.,]*")

Example = Mapping[str, Any]


class Site(NamedTuple):
    """What all the pages that taught a field have in common."""

    texts: set[str]
    markup: set[tuple[str, ...]]

    def owns(self, page: Outline) -> bool:
        if len(self.texts.intersection(page.texts)) > SAME_SITE * len(self.texts):
            return True
        return len(self.markup & _markup(page)) > SAME_SITE * len(self.markup)


def _markup(page: Outline) -> set[tuple[str, ...]]:
    if "markup" not in page.memo:
        page.memo["markup"] = {
            (page.tags[page.parents[node]], tag, *[name for name in names(page, node) if name[0] == "."][:1])
            for node, tag in enumerate(page.tags)
            if node and tag != RUN
        }
    markup: set[tuple[str, ...]] = page.memo["markup"]
    return markup


class Extractor(BaseEstimator):
    """Learns from a few pages of a site, and the values wanted from them, to read the site's other pages.

    A page is HTML as a string or bytes, a `Path`, a `Page` or an `Outline`. The `Path` of a folder can
    stand for a list of pages. Nothing is ever fetched.

    Parameters
    ----------
    kernel : OrderedTreeKernel or ElasticTreeKernel, optional
        What each field's `NodeMarker` compares places with. The default is elastic, with a decay of 0.05.

    Attributes
    ----------
    fields_ : dict
        What has been learnt for each field, by name.

    Examples
    --------
    >>> page = "<h1>{}</h1><p>Price: {} EUR</p>".format
    >>> extractor = Extractor().fit([page("Owls", "9.50")], [{"title": "Owls", "price": "9.50"}])
    >>> extractor.predict([page("Rain", "12.00")])
    [{'title': 'Rain', 'price': '12.00'}]
    """

    fields_: dict[str, tuple[Site, Field]]

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = kernel

    def fit(self, pages: Any, examples: Sequence[Example]) -> Self:
        """Learn all fields anew.

        Parameters
        ----------
        pages : list or Path
            The pages to learn from. One is enough, and three are better.
        examples : list of dict
            For each page, the values by the names of their fields. A value is a string, a `Place`, a list
            of these, or a list of dictionaries, which are records. Two items teach a whole list.
            None says that the page has no such value, and a missing key says nothing.

        Returns
        -------
        Extractor
            This extractor.

        Examples
        --------
        >>> page = "<ul><li>owls<li>rain<li>night</ul>"
        >>> Extractor().fit([page], [{"tags": ["owls", "rain"]}]).predict([page])
        [{'tags': ['owls', 'rain', 'night']}]
        """
        taught = _taught(pages, examples)
        if not (fields := dict.fromkeys(name for _, example in taught for name in example)):
            raise ValueError("no example names a field, so there is nothing to learn")
        self.fields_ = {name: self._learn(name, taught) for name in fields}
        return self

    def teach(self, name: str, pages: Any, examples: Sequence[Example]) -> Self:
        """Learn one field anew, and leave the others as they are.

        Parameters
        ----------
        name : str
            The field, which may be a new one.
        pages, examples
            As for `fit`. What the field was taught before is forgotten.

        Returns
        -------
        Extractor
            This extractor.

        Examples
        --------
        >>> Extractor().teach("title", ["<h1>Owls</h1>"], [{"title": "Owls"}]).predict(["<h1>Rain</h1>"])
        [{'title': 'Rain'}]
        """
        self.fields_ = getattr(self, "fields_", {}) | {name: self._learn(name, _taught(pages, examples))}
        return self

    def forget(self, name: str) -> Self:
        """Drop a field.

        Parameters
        ----------
        name : str
            A field that has been taught.

        Returns
        -------
        Extractor
            This extractor.

        Examples
        --------
        >>> Extractor().fit(["<h1>Owls</h1>"], [{"title": "Owls"}]).forget("title").fields_
        {}
        """
        self._fields([name])
        self.fields_ = {other: learnt for other, learnt in self.fields_.items() if other != name}
        return self

    def predict(self, pages: Any, fields: Sequence[str] | None = None) -> list[dict[str, Any]]:
        """Read the fields from pages.

        Parameters
        ----------
        pages : list or Path
            The pages to read.
        fields : list of str, optional
            The fields to read. By default all are.

        Returns
        -------
        list of dict
            One for each page. An absent value is None, and an absent list is empty.

        Examples
        --------
        >>> Extractor().fit(["<h1>Owls</h1>"], [{"title": "Owls"}]).predict(["<h1>Rain</h1>", "<hr>"])
        [{'title': 'Rain'}, {'title': None}]
        """
        return [values for _, values in self._read(pages, fields, traced=False)]

    def trace(self, pages: Any, fields: Sequence[str] | None = None) -> list[dict[str, Any]]:
        """Read the fields from pages, and say where each value was found and why.

        Parameters
        ----------
        pages, fields
            As for `predict`.

        Returns
        -------
        list of dict
            As from `predict`, with a `Trace` in the place of each string and each None.

        Examples
        --------
        >>> [traces] = Extractor().fit(["<h1>Owls</h1>"], [{"title": "Owls"}]).trace(["<h1>Rain</h1>"])
        >>> traces["title"].path
        '/html/body/h1'
        """
        return [traces for _, traces in self._read(pages, fields, traced=True)]

    def table(self, pages: Any, rows: str | None = None) -> pd.DataFrame:
        """Read the fields from pages into a table.

        Parameters
        ----------
        pages : list or Path
            The pages to read.
        rows : str, optional
            A field that holds a list. Each of its items or records then gets a row, beside the other
            fields of its page. By default each page has one row.

        Returns
        -------
        pandas.DataFrame
            Its index holds the pages' names. `tk_lib.marking.to_csv` saves it safely.

        Examples
        --------
        >>> Extractor().fit(["<h1>Owls</h1>"], [{"title": "Owls"}]).table(["<h1>Rain</h1>"]).to_dict()
        {'title': {'page 0': 'Rain'}}
        """
        import pandas as pd

        listed = None if rows is None else self._fields([rows])[rows][1]
        if isinstance(listed, Value):
            raise ValueError(f"rows must name a field that holds a list, and {rows!r} holds one value")
        keys = list(listed.fields) if isinstance(listed, Records) else [rows] * (rows is not None)
        others = [name for name in self._fields(None) if name != rows]
        index, cells = [], []
        for name, values in self._read(pages, None, traced=False):
            for item in (rows and values[rows]) or [None]:  # a page with an empty list keeps its row
                own = list(item.values()) if isinstance(item, dict) else [item] * len(keys)
                index.append(name)
                cells.append([*(values[other] for other in others), *own])
        columns = [*others, *(f"{rows}.{key}" if key in others else key for key in keys)]
        return pd.DataFrame(cells, pd.Index(index, name="page"), columns, dtype=object)

    def _learn(self, name: str, taught: list[tuple[Scope, Example]]) -> tuple[Site, Field]:
        field = learn(name, taught, ElasticTreeKernel(DECAY) if self.kernel is None else self.kernel)
        pages = [scope.page for scope, example in taught if example.get(name) not in (None, "", [], ())]
        texts = set.intersection(*(set(page.texts) for page in pages)) - {""}
        markup = set.intersection(*map(_markup, pages))
        classed = {step for step in markup if len(step) > 2}  # all sites have the plain tags in common
        return Site(texts, classed if len(classed) >= CLASSES else markup), field

    def _fields(self, wanted: Sequence[str] | None) -> dict[str, tuple[Site, Field]]:
        check_is_fitted(self)
        wanted = list(self.fields_) if wanted is None else as_list(wanted, "fields")
        if unknown := [name for name in wanted if name not in self.fields_]:
            raise ValueError(f"there is no field {unknown[0]!r}; the fields are {list(self.fields_)}")
        return {name: self.fields_[name] for name in wanted}

    def _read(
        self, pages: Any, wanted: Sequence[str] | None, traced: bool
    ) -> list[tuple[str, dict[str, Any]]]:
        """Each page's name, and its values or its traces. Only a trace keeps its page in memory."""
        fields, given, results = self._fields(wanted), list_pages(pages), []
        with Progress("Reading pages", len(given) * len(fields)) as progress:
            for start in range(0, len(given), BATCH):
                batch = [outline_of(page, k) for k, page in enumerate(given[start : start + BATCH], start)]
                progress.stride, columns = 0, {}
                for name, (site, field) in fields.items():
                    columns[name] = _column(site, field, batch, traced)
                    progress.advance(len(batch))
                results += [(page.name, {name: columns[name][page] for name in fields}) for page in batch]
        return results


def _column(site: Site, field: Field, pages: list[Outline], traced: bool) -> dict[Outline, Any]:
    """One field of each page: by its signpost where that holds, and else by its marker."""
    column: dict[Outline, Any] = {}
    if isinstance(field, Value):
        followed = {page: found for page in pages if (found := field.follow(page))}
        column = {page: value for page, (value, _) in followed.items()}
        if traced:
            traces = field.confirm([(page, part) for page, (_, part) in followed.items()])
            column = dict(zip(followed, traces, strict=True))
    rest = [page for page in pages if page not in column]
    # A page of another site is searched nowhere.
    traces = field.trace([Scope(page, 0, len(page.tags) if site.owns(page) else 0) for page in rest])
    return column | dict(zip(rest, traces if traced else values_of(traces), strict=True))


def _taught(pages: Any, examples: Sequence[Example]) -> list[tuple[Scope, Example]]:
    if isinstance(examples, Mapping):
        raise ValueError("expected a list of examples, one dictionary for each page; put it in a list")
    pages, examples = list_pages(pages), as_list(examples, "examples")
    if len(pages) != len(examples):
        raise ValueError(f"there are {len(pages)} pages, but examples for {len(examples)}")
    taught = []
    for k, (page, example) in enumerate(zip(pages, examples, strict=True)):
        if not isinstance(example, Mapping):
            raise ValueError(f"example {k} must be a dictionary of fields and values, not {example!r}")
        if example:
            outline = outline_of(page, k)
            taught.append((Scope(outline, 0, len(outline.tags)), example))
    return taught


def to_csv(table: pd.DataFrame, path: str | os.PathLike[str] | None = None) -> str:
    """Write a table as CSV that is safe to open in a spreadsheet.

    A text that a spreadsheet would run as a formula gets an apostrophe before it. Lists are written as JSON.

    Parameters
    ----------
    table : pandas.DataFrame
        A table from `Extractor.table`.
    path : str or Path, optional
        The file to write, in UTF-8 with the mark by which Excel knows that encoding.

    Returns
    -------
    str
        The CSV text.

    Examples
    --------
    >>> table = Extractor().fit(["<h1>Owls</h1>"], [{"title": "Owls"}]).table(["<h1>=1+1</h1>"])
    >>> to_csv(table).splitlines()
    ['"page","title"', '"page 0","\\'=1+1"']
    """

    def safe(cell: Any) -> Any:
        if isinstance(cell, list | dict):
            return json.dumps(cell, ensure_ascii=False)
        is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell)
        return "'" + cell if is_formula else cell

    harmless = table.map(safe).rename(index=safe, columns=safe)
    text: str = harmless.to_csv(quoting=csv.QUOTE_ALL, lineterminator="\n")
    if path is not None:
        Path(path).write_text(text, encoding="utf-8-sig")
    return text

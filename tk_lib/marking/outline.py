"""A page as flat lists of its elements and runs of text, which are quick to make and to search."""

import os
import re
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from ..common.arguments import as_list
from ..common.arrays import Integers, Mask
from ..readers.folders import PAGE_FILES, files_in, is_folder
from ..readers.html import CODE, Page, parse_html, text_of
from ..readers.sources import as_path, blame, read_bytes

RUN = "#text"  # the tag of a run of text


class Saved(NamedTuple):
    """A page of a folder, which is read only when its turn comes."""

    name: str
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Place:
    """Where a value stands on a page, as a click would give it.

    Parameters
    ----------
    node : int
        The element, numbered as in the tree of `Page.from_html(html)`.
    run : int, optional
        One run of text directly inside the element, counted from 0 without the blank ones.
        By default the value is the element's whole text.
    attribute : str, optional
        The attribute that holds the value, in the place of any text.
    text : str, optional
        The part of that text or attribute which is wanted. By default all of it is.

    Examples
    --------
    >>> Outline("<p><b>ISBN:</b> 978").read(Place(3, run=0))
    '978'
    """

    node: int
    run: int | None = None
    attribute: str | None = None
    text: str | None = None


class Outline:
    """A page that has been parsed for an `Extractor`. Make it once, and use it in many calls.

    Its nodes are the elements and the runs of text between their tags, in the order of the page.

    Parameters
    ----------
    source : str or bytes
        The HTML.
    name : str, default "page"
        What errors and tables call the page.
    encoding : str, optional
        The encoding of bytes. By default it is found as a browser finds it.

    Examples
    --------
    >>> page = Outline("<p><b>ISBN:</b> 978")
    >>> [page.texts[run] for run in page.runs]
    ['ISBN:', '978']
    """

    def __init__(self, source: str | bytes, name: str = "page", encoding: str | None = None) -> None:
        self.source, self.name, self.encoding = source, name, encoding
        self.document: Any = parse_html(source, encoding)
        self.names: dict[int, list[str]] = {}
        self.memo: dict[Any, Any] = {}  # what one field has worked out, for the next to use

    def __getattr__(self, name: str) -> Any:
        """The lists are made when one is first asked for. Many pages never need them."""
        if name not in ("tags", "texts", "parents", "parts", "runs", "tag_codes", "ranks", "is_last", "ends"):
            raise AttributeError(name)
        self._walk(self.document.root)
        return vars(self)[name]

    def _walk(self, root: Any) -> None:
        tags: list[str] = []
        texts: list[str] = []
        parents: list[int] = []
        parts: list[Any] = []
        number = {root.parent.mem_id: -1}
        for part in root.traverse(include_text=True, skip_empty=True):
            tag, text, parent = part.tag, "", number[part.parent.mem_id]
            if tag == "-text":
                if tags[parent] in CODE or not (text := tidy(part.text_content)):
                    continue
                if (tag := RUN) == tags[-1] and parents[-1] == parent:
                    texts[-1] = run_text(parts[-1])
                    continue
            elif part.is_element_node:
                number[part.mem_id] = len(tags)
            else:
                continue
            tags.append(tag)
            texts.append(text)
            parents.append(parent)
            parts.append(part)
        self.tags, self.texts, self.parents, self.parts = tags, texts, parents, parts
        self.runs, self.tag_codes = [node for node, text in enumerate(texts) if text], codes(tags)
        self.ranks, self.is_last = _ranks(
            (np.array(parents, np.int64) << 32) + self.tag_codes
        )  # among like siblings
        ends = list(range(1, len(tags) + 1))  # a node's subtree is range(node, ends[node])
        for node in range(len(tags) - 1, 0, -1):
            if ends[parents[node]] < ends[node]:
                ends[parents[node]] = ends[node]
        self.ends = ends

    def read(self, place: Place) -> str:
        """The value at a place.

        Parameters
        ----------
        place : Place
            A place on this page.

        Returns
        -------
        str
            Its text or attribute, on one line.

        Examples
        --------
        >>> Outline("<a href=/owls>Owls</a>").read(Place(3, attribute="href"))
        '/owls'
        """
        whole = text_at(self.parts[node_at(self, place)], place.attribute)
        if place.text is not None and tidy(place.text) not in whole:
            raise ValueError(f"{self.name} has {whole!r} at {place}")
        return whole if place.text is None else tidy(place.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.source, self.name, self.encoding)

    def __repr__(self) -> str:
        return f"<Outline of {self.name}>"


def as_outlines(pages: Any) -> list[Outline]:
    """Parse pages once, so that many calls of an `Extractor` can use them.

    Parameters
    ----------
    pages : list or Path
        Each page is HTML as a string or bytes, a `Path`, a `Page` or an `Outline`.
        The `Path` of a folder or an archive stands for its HTML files, in the order of their names.

    Returns
    -------
    list of Outline
        A page is named after its file, or else after its position in the list.

    Examples
    --------
    >>> as_outlines(["<h1>Owls</h1>", b"<h1>Rain</h1>"])
    [<Outline of page 0>, <Outline of page 1>]
    """
    return [outline_of(page, k) for k, page in enumerate(list_pages(pages))]


def list_pages(pages: Any) -> list[Any]:
    if isinstance(pages, os.PathLike) and not as_path(pages).exists():
        raise ValueError(f"there is no folder {pages}")
    if isinstance(pages, os.PathLike) and is_folder(as_path(pages)):
        return [
            Saved(str(place), read) for place, read in files_in(as_path(pages), PAGE_FILES, "html").items()
        ]
    if isinstance(pages, str):
        _refuse_name(pages)
    if isinstance(pages, str | bytes | os.PathLike | Page | Outline):
        raise ValueError("expected a list of pages, not one page; put it in a list")
    return as_list(pages, "pages")


def outline_of(page: Any, position: int) -> Outline:
    if isinstance(page, Outline):
        return page
    if isinstance(page, Saved):
        with blame(page.name):
            return Outline(page.read(), page.name)
    if isinstance(page, os.PathLike):
        with blame(page):
            return Outline(read_bytes(Path(page)), Path(page).name)
    with blame(name := f"page {position}"):
        if isinstance(page, Page):
            return Outline(page.source, name, page.encoding)
        if not isinstance(page, str | bytes):
            raise ValueError(f"expected HTML, a Path or a Page, not {type(page).__name__}")
        if isinstance(page, str):
            _refuse_name(page)
        return Outline(page, name)


def _refuse_name(text: str) -> None:
    if "<" not in text and text.strip():
        if re.match("https?://", text):
            raise ValueError(f"{text!r} is an address, and nothing is fetched; save the page and pass a Path")
        raise ValueError(f"{text[:200]!r} holds no HTML; for a file or a folder, pass a pathlib.Path")


def tidy(text: str) -> str:
    """The text on one line, with its accents composed."""
    return normalize("NFC", " ".join(text.split()))


def codes(texts: Iterable[str]) -> Integers:
    """A number for each text. Unlike `hash`, it is the same in every process."""
    return np.fromiter(map(zlib.crc32, map(str.encode, texts)), np.int64)


def _ranks(families: Integers) -> tuple[list[int], Mask]:
    """How many earlier nodes are of each node's family, and whether it is the last of them."""
    order = np.argsort(families, kind="stable")
    in_order, (ranks, is_last) = families[order], np.empty((2, len(order)), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(in_order, in_order)
    is_last[order] = np.append(in_order[1:] != in_order[:-1], True)
    return ranks.tolist(), is_last.astype(bool)


def run_text(part: Any) -> str:
    """The run of text from a node of the parser on. A comment does not end it, as in `$<!-- -->9.50`."""
    text: str = part.text_content
    while (part := part.next) is not None and not part.is_element_node:
        text += part.text_content or ""
    return tidy(text)


def text_at(part: Any, attribute: str | None = None) -> str:
    """The text of one of the parser's nodes, or an attribute. It is empty if there is none."""
    if part.is_text_node:
        return run_text(part)
    return tidy(part.attrs.get(attribute) or "") if attribute else text_of(part)


def children(page: Outline, node: int) -> Iterator[int]:
    child = node + 1
    while child < page.ends[node]:
        yield child
        child = page.ends[child]


def ancestry(page: Outline, node: int) -> Iterator[int]:
    """The node, its parent, and so on up to the root."""
    while node >= 0:
        yield node
        node = page.parents[node]


def common_ancestor(page: Outline, nodes: Collection[int]) -> int:
    last = max(nodes)
    return next(node for node in ancestry(page, min(nodes)) if last < page.ends[node])


def runs_between(page: Outline, start: int, end: int) -> list[int]:
    return page.runs[bisect_left(page.runs, start) : bisect_left(page.runs, end)]


def names(page: Outline, node: int) -> list[str]:
    """An element's classes and its id, written as in CSS."""
    if (found := page.names.get(node)) is None:
        given = {} if page.tags[node] == RUN else page.parts[node].attributes
        found = page.names[node] = ["." + name for name in (given.get("class") or "").split()]
        if given.get("id"):
            found.append("#" + given["id"])
    return found


def name_counts(page: Outline) -> Counter[str]:
    """How many elements have each tag with each class or id, such as `td.price`."""
    if "names" not in page.memo:
        page.memo["names"] = Counter(
            tag + name for node, tag in enumerate(page.tags) for name in names(page, node)
        )
    counts: Counter[str] = page.memo["names"]
    return counts


def _elements(page: Outline) -> list[int]:
    """The nodes that a `Page` has too."""
    if "elements" not in page.memo:
        page.memo["elements"] = [node for node, tag in enumerate(page.tags) if tag != RUN]
    elements: list[int] = page.memo["elements"]
    return elements


def node_at(page: Outline, place: Place) -> int:
    if 0 <= place.node < len(_elements(page)):
        element = _elements(page)[place.node]
        if place.run is None or place.attribute:
            return element
        for child in children(page, element):
            if page.tags[child] == RUN and page.ranks[child] == place.run:
                return child
    raise ValueError(f"{page.name} has no {place}")


def place_of(page: Outline, node: int) -> Place:
    if page.tags[node] == RUN:
        return Place(bisect_left(_elements(page), page.parents[node]), page.ranks[node])
    return Place(bisect_left(_elements(page), node))

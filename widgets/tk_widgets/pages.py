"""The trees and pages that users give to a widget, in whichever form they have them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import takewhile
from pathlib import PurePath

from tk_lib import Tree
from tk_lib.marking import Outline
from tk_lib.readers import Page
from tk_lib.readers.folders import PAGE_FILES, read_each

Source = Page | Outline | Tree | str | bytes | os.PathLike[str]
Sources = Source | Iterable[Source] | Mapping[str, Source]

OPENING = re.compile(r"[\s\ufeff]*(.?)")  # a saved page may start with a byte order mark
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


def opening(text: str) -> str:
    """The first character that shows: "<" for HTML, and "(" for brackets."""
    return OPENING.findall(text[:10_000])[0]  # type: ignore[no-any-return]


def as_tree(source: Source) -> Tree:
    """A tree from brackets, HTML, a `Page`, or the path of a page."""
    if isinstance(source, str) and opening(source) != "<" and not source.lower().endswith(PAGE_SUFFIXES):
        return Tree.parse(source.removeprefix("\ufeff"))
    found = _read(source)
    if len(found) > 1:
        raise ValueError(f"expected one tree, but {source!s} holds {len(found)} pages")
    page = found[0][1]
    return page.tree if isinstance(page, Page) else page


@dataclass(frozen=True)
class Pages:
    """Pages, each with a name of its own. Only brackets and `Tree`s give a `Tree` in place of a `Page`."""

    names: list[str]
    pages: list[Page | Tree]
    path: str | None = None  # of the folder, archive or file, if that was all that was given

    @classmethod
    def read(cls, sources: Sources) -> "Pages":
        """Read a folder, an archive, one page, a list of these, or a mapping from names to pages."""
        if isinstance(sources, Mapping):
            found = [(str(name), page) for name, source in sources.items() for _, page in _read(source)]
        elif isinstance(sources, Iterable) and not isinstance(sources, str | bytes):
            found = [pair for source in sources for pair in _read(source)]  # type: ignore[union-attr]
        else:
            found = _read(sources)
        if not found:
            raise ValueError("give at least one page")
        names = [name for name, _ in found]
        names = names if isinstance(sources, Mapping) else _shortened(names)
        seen: Counter[str] = Counter()
        for position, name in enumerate(names):
            seen[name] += 1
            again = f" ({seen[name]})" if seen[name] > 1 else ""
            names[position] = name + again if name else f"page {position}"
        path = os.fspath(sources) if isinstance(sources, str | os.PathLike) and found[0][0] else None
        return cls(names, [page for _, page in found], path)

    @cached_property
    def keys(self) -> list[str]:
        """What to keep each page's work under: its name and content, since positions and files change."""
        contents = (page.source if isinstance(page, Page) else str(page) for page in self.pages)
        data = (text.encode(errors="replace") if isinstance(text, str) else text for text in contents)
        return [f"{name} {sha256(each).hexdigest()[:8]}" for name, each in zip(self.names, data, strict=True)]

    @property
    def argument(self) -> str | list[str]:
        """What says whether a cell still gives the same pages. A folder stays itself when it gains a file."""
        return self.path or self.keys


def _read(source: Source) -> list[tuple[str, Page | Tree]]:
    """Each page with its file's path, or with "" if it has none."""
    if isinstance(source, Page | Tree):
        return [("", source)]
    if isinstance(source, Outline):
        return [(source.name, Page(source.source, encoding=source.encoding))]
    if isinstance(source, bytes):
        return [("", Page(source))]
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"expected a Tree, a Page, brackets, HTML or a path, not {type(source).__name__}")
    # Unlike the methods of Path, these take a text of any length.
    if not os.path.exists(path := os.path.expanduser(source)):  # noqa: PTH110, PTH111
        if isinstance(source, str) and opening(source) == "(":
            return [("", Tree.parse(source.removeprefix("\ufeff")))]
        if isinstance(source, str) and "<" in source:
            return [("", Page(source))]
        raise ValueError(f"there is no file or folder {path[:200]!r}, and it is neither HTML nor brackets")
    return read_each(path, PAGE_FILES, "html", lambda name, _, data: (name, Page.from_html(data)))


def _shortened(paths: list[str]) -> list[str]:
    """Without the folders that all of them start with."""
    levels = zip(*(PurePath(path).parent.parts for path in paths if path), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return ["/".join(PurePath(path).parts[shared:]) for path in paths]

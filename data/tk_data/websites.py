"""Whole web pages for extraction, and a redesign to try on them. docs/data.md has their credits."""

import html
import random
from pathlib import Path
from typing import Any, NamedTuple

from tk_lib.readers import parse_html

from .downloads import fetch, listed
from .manuals import SHIPPED

BLOCKS = "div, p, table, ul, ol, dl, form, h1, h2, h3, h4, h5, h6"
BANNER = '<div class="banner"><a href="/offers"><img src="offer.png"></a><span>New this week</span></div>'


class Catalogue(NamedTuple):
    """The pages of one site, and their true values.

    Attributes
    ----------
    pages : list of Path
        The HTML files.
    values : list of dict
        For each page and field, the right values: the items of a list, or spellings of one value.

    Examples
    --------
    >>> Catalogue([Path("owls.html")], [{"title": ["Owls"]}]).values[0]["title"]
    ['Owls']
    """

    pages: list[Path]
    values: list[dict[str, list[str]]]


def apache_modules() -> list[Path]:
    """Thirty whole pages of the Apache HTTP Server's manual, each about one module. They are shipped.

    Returns
    -------
    list of Path
        The HTML files, in the order of their names.

    Examples
    --------
    >>> len(apache_modules())
    30
    """
    return sorted((SHIPPED / "apache_modules").glob("*.html"))


def catalogues() -> dict[str, Catalogue]:
    """Twelve sites from SWDE: the 54 pages of the bookshop, and ten from each of the others.

    Returns
    -------
    dict of str to Catalogue
        The sites by name. They are downloaded on first use.

    Examples
    --------
    >>> sites = catalogues()  # doctest: +SKIP
    >>> Catalogue._fields
    ('pages', 'values')
    """
    files = listed("bookshop", "bookshop_fields", "catalogues")
    pages: dict[str, list[Path]] = {}
    truths: dict[str, dict[str, dict[str, list[str]]]] = {}
    for file, path in zip(files, fetch(files), strict=True):
        site = file.group if file.dataset == "catalogues" else "bookshop"
        if path.suffix == ".txt":
            truths.setdefault(site, {})[file.label] = _truth(path)
        else:
            pages.setdefault(site, []).append(path)
    return {
        site: Catalogue(
            sorted(paths),
            [{field: truth[p.stem] for field, truth in truths[site].items()} for p in sorted(paths)],
        )
        for site, paths in pages.items()
    }


def _truth(path: Path) -> dict[str, list[str]]:
    """After two lines of heading, each row is a page, a count and the values."""
    rows = [row.split("\t") for row in path.read_text(encoding="utf-8-sig").splitlines()[2:]]
    return {
        page: [" ".join(html.unescape(value).split()) for value in values if value != "<NULL>"]
        for page, _, *values in rows
    }


def redesign(page: str | bytes | Path, seed: int = 0) -> str:
    """A page as it might be after its site's redesign. The values on it stay as they are.

    The body gets two new wrappers, a banner is put before a tenth of the blocks, and three classes in ten
    get new names.

    Parameters
    ----------
    page : str, bytes or Path
        The HTML, or its file.
    seed : int, default 0
        With one seed, all pages of a site get the same new names.

    Returns
    -------
    str
        The new HTML.

    Examples
    --------
    >>> redesign("<b>Owls</b>")
    '<html><head></head><body><div class="shell"><div class="inner"><b>Owls</b></div></div></body></html>'
    """
    document: Any = parse_html(page.read_bytes() if isinstance(page, Path) else page)
    luck, banner = random.Random(f"{seed} {len(document.html)}"), parse_html(BANNER).css_first("div")
    for element in document.css("[class]"):
        names = (element.attrs["class"] or "").split()
        element.attrs["class"] = " ".join(_renamed(name, seed) for name in names)
    for block in document.body.css(BLOCKS):
        if luck.random() < 0.1:
            block.insert_before(banner)
    document.body.inner_html = f'<div class="shell"><div class="inner">{document.body.inner_html}</div></div>'
    return str(document.html)


def _renamed(name: str, seed: int) -> str:
    luck = random.Random(f"{seed} {name}")
    return f"c{luck.randrange(10**6)}" if luck.random() < 0.3 else name

"""True values, changed pages and simple rivals for 10, from marks to a table."""

from collections.abc import Callable, Sequence
from typing import Any

from tk_lib import Page
from tk_lib.marking import Outline
from tk_lib.marking.outline import text_at
from tk_lib.marking.sketches import ELEMENT, sketch
from tk_lib.readers import parse_html, text_of

Values = dict[str, Any]
Reader = Callable[[Sequence[str]], list[Values]]
CAPTIONS = {
    "description": "Description:",
    "status": "Status:",
    "identifier": "Module Identifier:",
    "source": "Source File:",
    "compatibility": "Compatibility:",
}


def _rows(table: Any) -> dict[str, Any]:
    return {text_of(row.css_first("th")): row.css_first("td") for row in table.css("tr")}


def truth(html: str) -> Values:
    """A module's fields, by a rule that was written by hand for the pages as they are."""
    rows = _rows(parse_html(html).css_first("table.module"))
    return {field: text_of(rows[name]) if name in rows else None for field, name in CAPTIONS.items()}


def true_directives(html: str) -> list[Values]:
    found = []
    sections: list[Any] = parse_html(html).css(".directive-section")
    for section in sections:
        rows = {name: text_of(cell) for name, cell in _rows(section.css_first("table")).items()}
        name = text_of(section.css_first("h2 span"))
        found.append({"name": name, "syntax": rows["Syntax:"], "default": rows.get("Default:")})
    return found


def reworded(html: str) -> str:
    """The page with other words in the captions of its tables."""
    document = parse_html(html)
    for caption in document.css("th"):
        caption.inner_html = f"The {text_of(caption).lower().rstrip(':')} is"
    return str(document.html)


def reordered(html: str) -> str:
    """The page with the rows of the module's table in the opposite order."""
    document = parse_html(html)
    body: Any = document.css_first("table.module tbody")
    body.inner_html = "".join(row.html for row in body.css("tr")[::-1])
    return str(document.html)


def share_right(found: Sequence[Values], true: Sequence[Values]) -> float:
    """The share of all cells that are exactly right, in per cent. None can be right too."""
    pairs = [
        (ours[field], theirs[field]) for ours, theirs in zip(found, true, strict=True) for field in theirs
    ]
    return 100 * sum(ours == theirs for ours, theirs in pairs) / len(pairs)


def by_xpath(paths: dict[str, str]) -> Reader:
    def read(page: Page) -> Values:
        return {f: next((page.element(n).text for n in page.xpath(path)), None) for f, path in paths.items()}

    return lambda pages: [read(Page.from_html(html)) for html in pages]


def by_counting_clues(pages: Sequence[str], examples: Sequence[Values]) -> Reader:
    """The extractor's clues with no kernel and no learner.

    A cell needs most of the clues on which the taught values agree, and the cell with the most wins.
    """
    taught = list(map(Outline, pages))
    template = set.intersection(*(set(page.texts) for page in taught))

    def cells(page: Outline) -> list[tuple[str, set[str]]]:
        nodes = [node for node, tag in enumerate(page.tags) if tag == "td"]
        return [(text_at(page.parts[n]), set(sketch(page, n, ELEMENT, template).clues)) for n in nodes]

    wanted = {}
    for field in examples[0]:
        pairs = [(page, one[field]) for page, one in zip(taught, examples, strict=True) if one[field]]
        wanted[field] = set.intersection(*(dict(cells(page)[::-1])[value] for page, value in pairs))

    def best(found: list[tuple[str, set[str]]], clues: set[str]) -> str | None:
        text, own = max(found, key=lambda cell: len(cell[1] & clues))
        return text if len(own & clues) > len(clues) / 2 else None

    return lambda pages: [
        {field: best(found, clues) for field, clues in wanted.items()}
        for found in map(cells, map(Outline, pages))
    ]

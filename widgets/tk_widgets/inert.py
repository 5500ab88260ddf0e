"""A page as a list of harmless nodes, from which the browser builds it without parsing any HTML.

Only the tags and attributes named here survive, so nothing is left that runs, loads or leads anywhere.
The frame in pageview.js forbids all three as well, which also covers whatever a style sheet may spell.
"""

import re
from collections import Counter
from typing import Any

from tk_lib.readers import Page

TAGS = re.compile(
    "a|abbr|address|article|aside|b|bdi|bdo|big|blockquote|body|br|button|caption|center|cite|code|col|"
    "colgroup|dd|del|details|dfn|div|dl|dt|em|fieldset|figcaption|figure|font|footer|h[1-6]|header|hgroup|hr|"
    "html|i|img|input|ins|kbd|label|legend|li|main|mark|menu|nav|nobr|ol|optgroup|option|p|pre|q|rp|rt|ruby|s|"
    "samp|section|select|small|span|strike|strong|style|sub|summary|sup|table|tbody|td|textarea|tfoot|th|"
    "thead|time|tr|tt|u|ul|var|wbr"
)
ATTRIBUTES = re.compile(
    "align|alt|bgcolor|border|cellpadding|cellspacing|checked|class|clear|color|cols|colspan|dir|face|height|"
    "hidden|id|lang|media|nowrap|placeholder|rows|rowspan|selected|size|span|start|style|type|valign|value|width"
)
IMPORT = re.compile(r"@import[^;\n]*;?", re.IGNORECASE)
ADDRESS = re.compile(r"url\((?!\s*['\"]?data:)[^)]*\)?", re.IGNORECASE)
SCREEN_HEIGHTS = re.compile(r"(?<![\w.+/])([\d.]+)[dsl]?vh(?=[\s;})!]|$)")


def inert(page: Page) -> list[list[Any]]:
    """`[parent, tag, attributes]` for each element, and `[parent, text, run]` for each text, in page order.

    Elements and runs are numbered as in a `Place`. A blank text has None for its run.
    """
    root: Any = page.document.root
    numbers, tags = {root.parent.mem_id: -1}, list[str]()
    nodes: list[list[Any]] = []
    for part in root.traverse(include_text=True):
        parent = numbers[part.parent.mem_id]
        if part.is_element_node:
            numbers[part.mem_id] = len(tags)
            tags.append(part.tag)
            nodes.append([parent, _tag(part.tag), _attributes(part.tag, part.attributes)])
        elif part.is_text_node and tags[parent] != "script":
            if nodes[-1][0] != parent or nodes[-1][2] is not None:  # a comment does not end a run
                nodes.append([parent, "", None])
            nodes[-1][1] += part.text_content
    runs: Counter[int] = Counter()
    for node in nodes:
        parent, text, attributes = node
        if attributes is None and tags[parent] == "style":
            node[1] = _css(text)
        elif attributes is None and text.strip():
            node[2] = runs[parent]
            runs[parent] += 1
    return nodes


def _tag(tag: str) -> str:
    """A name with a hyphen means nothing to a browser."""
    return tag if TAGS.fullmatch(tag) else "x-" + re.sub("[^a-z0-9]", "-", tag)


def _attributes(tag: str, given: dict[str, str | None]) -> dict[str, str]:
    kept = {name: value or "" for name, value in given.items() if ATTRIBUTES.fullmatch(name)}
    if "style" in kept:
        kept["style"] = _css(kept["style"])
    if tag == "details":
        kept["open"] = ""
    elif tag == "meta" and (name := given.get("name") or given.get("property") or given.get("itemprop")):
        kept["data-says"] = f"{name}: {given.get('content') or ''}"
    elif tag == "img" and (source := given.get("src") or "").startswith("data:image/"):
        kept["src"] = source
    elif tag == "img":  # its caption, or else its file's name, stands in for the picture
        kept["alt"] = kept.get("alt") or source.partition("?")[0].rpartition("/")[2][-24:] or "image"
    return kept


def _css(text: str) -> str:
    """The frame is as tall as the page, so a height in screens becomes one in pixels."""
    return SCREEN_HEIGHTS.sub(r"calc(\1 * 6px)", ADDRESS.sub("none", IMPORT.sub("", text)))

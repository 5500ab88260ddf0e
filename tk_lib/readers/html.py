"""A web page as the tree that a browser builds, with the way back from a node to its element."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from .. import limits
from .objects import Parts, grow, words

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

CODE = ("script", "style")  # what they hold is not the page's text
TAG = re.compile(r"<(/?)([a-z][a-z0-9-]*+)(?![^<>]*/>)", re.IGNORECASE)
NEEDS_NO_END_TAG = re.compile(
    "a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|source|td|th|tr|track|wbr"
)
ADDRESS = re.compile(r"https?://[^<\s]+|[^<\n]+\.html?", re.IGNORECASE)
PLAIN_NAME = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Element:
    """What the page says at a node. `path` is an XPath that finds it again."""

    tag: str
    attributes: dict[str, str]
    text: str
    path: str


class Page:
    """An HTML page and its `tree`. Make one with `Page.from_html`."""

    def __init__(self, source: bytes | str, classes: bool = False, text: bool = False) -> None:
        from selectolax.lexbor import LexborHTMLParser

        if not isinstance(source, bytes | str):
            raise ValueError(
                f"expected HTML as bytes or a string, not {type(source).__name__}; read_trees reads files"
            )
        if isinstance(source, str) and ADDRESS.fullmatch(source):  # it would parse, as a page of one word
            raise ValueError(f"{source!r} is the name of a page, not its HTML; read_trees reads files")
        _refuse_early(source)
        self.source, self.classes, self.text = source, classes, text
        self._document = LexborHTMLParser(
            source.removeprefix("\ufeff") if isinstance(source, str) else source, encoding=True
        )
        self._parts: list[Any] = []  # for each node its element, or its word
        self.tree = grow(self._document.root, self._split)

    @classmethod
    def from_html(cls, source: bytes | str, classes: bool = False, text: bool = False) -> Page:
        """Parse a page. Labels are tag names.

        With `classes` they take in the class attribute, sorted: `<p class="b a">` is `p.a.b`.
        With `text` each word becomes a leaf, in quotes: `<p>an owl</p>` is `(p "an" "owl")`.
        """
        return cls(source, classes, text)

    def _split(self, part: Any) -> Parts:
        self._parts.append(part)
        if isinstance(part, str):
            return part, ()
        label, children = part.tag, []
        with_text = self.text and label not in CODE
        for child in part.iter(include_text=with_text):
            if child.is_element_node:
                children.append(child)
            elif child.is_text_node:
                children += words(child.text_content)
        if self.classes:
            label = ".".join([label, *sorted(set((part.attributes.get("class") or "").split()))])
        return label, children

    def select(self, css: str) -> list[int]:
        """The nodes that a CSS selector matches, in order."""
        from selectolax.lexbor import SelectolaxError

        try:
            found = {element.mem_id for element in self._document.css(css)}
        except SelectolaxError:
            raise ValueError(f"{css!r} is not a CSS selector") from None
        return [node for node, element in self._elements.items() if element.mem_id in found]

    def xpath(self, expression: str) -> list[int]:
        """The nodes that an XPath matches, in order. An attribute or a text stands for its element."""
        from lxml import etree

        nodes = self._lxml_nodes
        try:
            matches: Any = next(iter(nodes)).getroottree().xpath(expression)
        except etree.XPathError as error:
            raise ValueError(f"{expression!r} is not an XPath: {error}") from None
        if not isinstance(matches, list):
            raise ValueError(f"{expression!r} gives the value {matches!r}, not elements")
        found = set()
        for match in matches:
            element = match if hasattr(match, "tag") else match.getparent()
            if getattr(match, "is_tail", False):  # lxml keeps such a text on the element before it
                element = element.getparent()
            found.add(nodes[element])
        return sorted(found)

    def element(self, node: int) -> Element:
        """The source of a node. A word leads to the element that holds it."""
        if not 0 <= node < len(self.tree):
            raise ValueError(f"there is no node {node} in a page of {len(self.tree)} nodes")
        if node not in self._elements:
            node = self.tree.parents[node]
        element = self._elements[node]
        attributes = {name: value or "" for name, value in element.attributes.items()}
        return Element(element.tag or "", attributes, _text(element), self._path(node))

    def _path(self, node: int) -> str:
        steps, elements = [], self._elements
        while node:
            parent, tag = self.tree.parents[node], elements[node].tag or ""
            name = tag if PLAIN_NAME.fullmatch(tag) else "*"
            siblings = [other for other in self.tree.child_nodes[parent] if other in elements]
            alike = [other for other in siblings if name in ("*", elements[other].tag)]
            steps.append(f"{name}[{alike.index(node) + 1}]" if len(alike) > 1 else name)
            node = parent
        return "/".join(["/html", *reversed(steps)])

    @cached_property
    def _elements(self) -> dict[int, LexborNode]:
        return {node: part for node, part in enumerate(self._parts) if not isinstance(part, str)}

    @cached_property
    def _lxml_nodes(self) -> dict[Any, int]:
        """A copy of the page in lxml, for its XPath engine, with each element's node."""
        from lxml import etree

        clean = partial(NOT_XML.sub, " ")
        name = partial(re.compile(r"[^\w:.@-]").sub, "_")
        copies: dict[int, Any] = {}
        for node, element in self._elements.items():
            tag = name(element.tag or "")
            parent = self.tree.parents[node]
            copy = etree.SubElement(copies[parent], tag) if node else etree.HTMLParser().makeelement(tag)
            for key, value in element.attributes.items():
                copy.set(name(key), clean(value or ""))
            copy.text, copy.tail = clean(_run(element.first_child)), clean(_run(element.next))
            copies[node] = copy
        return {copy: node for node, copy in copies.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.source, self.classes, self.text)

    def __repr__(self) -> str:
        return f"<Page of {len(self.tree):,} nodes>"


def _run(node: LexborNode | None) -> str:
    """The text from a node on, up to the next element."""
    texts = []
    while node is not None and not node.is_element_node:
        texts.append(node.text_content or "")
        node = node.next
    return "".join(texts)


def _text(element: LexborNode) -> str:
    texts = [
        node.text_content or ""
        for node in element.traverse(include_text=True)
        if node.is_text_node and node.parent and (node.parent.tag not in CODE or element.tag in CODE)
    ]
    return " ".join("".join(texts).split())


def _refuse_early(source: bytes | str) -> None:
    """Judge a huge page by its tags: the parser cannot be stopped, and takes depth squared."""
    limits.check_size(len(source))
    # Only the tags matter here, and they are ASCII.
    text = source.replace(b"\0", b"").decode("latin-1") if isinstance(source, bytes) else source
    if text.count("<") <= min(limits.MAX_DEPTH, limits.MAX_NODES):
        return
    limits.check_tree(nodes=text.count("<") - text.count("</") - text.count("<!"))
    unclosed: Counter[str] = Counter()
    depth = 0
    for match in TAG.finditer(text):
        tag, step = match[2].lower(), -1 if match[1] else 1
        if unclosed[tag] + step >= 0 and not NEEDS_NO_END_TAG.fullmatch(tag):
            unclosed[tag] += step
            depth += step
            limits.check_tree(depth=depth)

"""A web page as the tree that a browser builds, with the way back from a node to its element."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from .. import limits
from .objects import Parts, grow, words

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

CODE = ("script", "style")  # what they hold is not the page's text
# A browser sets these apart from the text around them.
BLOCK = re.compile(
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|dialog|div|dl|dt|fieldset|"
    "figcaption|figure|footer|form|h[1-6]|header|hr|legend|li|main|menu|nav|ol|option|p|pre|section|"
    "summary|table|td|textarea|th|title|tr|ul"
)
TAG = re.compile(r"<(/?)([a-z][a-z0-9-]*+)(?![^<>]*/>)", re.IGNORECASE)
NEEDS_NO_END_TAG = re.compile(
    "a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|source|td|th|tr|track|wbr"
)
ADDRESS = re.compile(r"https?://[^<\s]+|[^<\n]+\.html?", re.IGNORECASE)
PLAIN_NAME = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_html(source: bytes | str, encoding: str | None = None) -> LexborHTMLParser:
    """Decode and parse a page as a browser does, without building a `Tree`.

    Parameters
    ----------
    source : bytes or str
        The HTML itself, not the name of a file.
    encoding : str, optional
        The encoding of bytes. It overrules what the page declares, but not a byte order mark.

    Returns
    -------
    selectolax.lexbor.LexborHTMLParser
        The document.

    Examples
    --------
    >>> parse_html(b"<p>caf\\xe9", encoding="latin-1").css_first("p").text()
    'café'
    """
    from selectolax.lexbor import LexborHTMLParser
    from w3lib.encoding import html_to_unicode, resolve_encoding

    if not isinstance(source, bytes | str):
        raise ValueError(
            f"expected HTML as bytes or a string, not {type(source).__name__}; read_trees reads files"
        )
    limits.check_size(len(source))
    if (encoding := encoding and encoding.removesuffix("-sig")) and not resolve_encoding(encoding):
        raise ValueError(f"browsers know no encoding {encoding!r}")
    if isinstance(source, bytes):
        source = html_to_unicode(encoding and f"text/html; charset={encoding}", source)[1]
    if ADDRESS.fullmatch(source):  # it would parse, as a page of one word
        raise ValueError(f"{source!r} is the name of a page, not its HTML; read_trees reads files")
    _refuse_early(source)
    return LexborHTMLParser(source.removeprefix("\ufeff"))


def text_of(element: LexborNode) -> str:
    """The text that a reader sees in an element, on one line.

    Parameters
    ----------
    element : selectolax.lexbor.LexborNode
        An element of a document from `parse_html`.

    Returns
    -------
    str
        The words with single spaces between them and accents composed. A line break or the edge of a
        block parts two words. Scripts and styles inside the element are left out.

    Examples
    --------
    >>> text_of(parse_html("<p>An <b>owl</b>,<br>a bat<p>and rain").body)
    'An owl, a bat and rain'
    """
    texts: list[str] = []
    waiting: list[Any] = [*element.iter(include_text=True)][::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str) or node.is_text_node:
            texts.append(node if isinstance(node, str) else node.text_content)
        elif node.is_element_node and node.tag not in CODE:
            edge = " " if BLOCK.fullmatch(node.tag) else ""
            waiting += [edge, *node.iter(include_text=True), edge][::-1]
    return normalize("NFC", " ".join("".join(texts).split()))


@dataclass(frozen=True)
class Element:
    """What a page says at one node, as `Page.element` gives it.

    Attributes
    ----------
    tag : str
        The element's name.
    attributes : dict of str to str
        Its attributes. One that has no value has the empty string.
    text : str
        The text that a reader sees in it, on one line.
    path : str
        An XPath that finds the element again.

    Examples
    --------
    >>> Page.from_html("<p id=a>An owl").element(3)
    Element(tag='p', attributes={'id': 'a'}, text='An owl', path='/html/body/p')
    """

    tag: str
    attributes: dict[str, str]
    text: str
    path: str


class Page:
    """An HTML page as a tree, with the way back from each node to its element.

    Parameters
    ----------
    source : bytes or str
        The HTML itself, not the name of a file.
    classes : bool, default False
        Whether labels take in the class attribute, sorted: `<p class="b a">` becomes `p.a.b`.
    text : bool, default False
        Whether each word becomes a leaf, in quotes: `<p>an owl</p>` becomes `(p "an" "owl")`.
    encoding : str, optional
        The encoding of bytes. By default it is found as a browser finds it.

    Attributes
    ----------
    tree : Tree
        The elements that a browser builds, labelled by their tags.
    document : selectolax.lexbor.LexborHTMLParser
        The parsed page. Read it, but do not change it.

    Examples
    --------
    >>> print(Page("<p class=note>An owl", classes=True, text=True).tree)
    (html head (body (p.note "An" "owl")))
    """

    def __init__(
        self, source: bytes | str, classes: bool = False, text: bool = False, encoding: str | None = None
    ) -> None:
        self.source, self.classes, self.text, self.encoding = source, classes, text, encoding
        self.document = parse_html(source, encoding)
        self._parts: list[Any] = []  # for each node its element, or its word
        self.tree = grow(self.document.root, self._split)

    @classmethod
    def from_html(
        cls, source: bytes | str, classes: bool = False, text: bool = False, encoding: str | None = None
    ) -> Page:
        """Parse a page. This is the same as calling `Page`.

        Parameters
        ----------
        source, classes, text, encoding
            As for `Page`.

        Returns
        -------
        Page

        Examples
        --------
        >>> Page.from_html("<p>An owl")
        <Page of 4 nodes>
        """
        return cls(source, classes, text, encoding)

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
            names = normalize("NFC", part.attributes.get("class") or "").split()
            label = ".".join([label, *sorted(set(names))])
        return label, children

    def select(self, css: str) -> list[int]:
        """Find nodes by a CSS selector.

        Parameters
        ----------
        css : str
            The selector, such as "p.price > b".

        Returns
        -------
        list of int
            The nodes of `tree` that match, in the page's order.

        Examples
        --------
        >>> Page.from_html("<ul><li>owl<li>bat").select("li")
        [4, 5]
        """
        from selectolax.lexbor import SelectolaxError

        try:
            found = {element.mem_id for element in self.document.css(css)}
        except SelectolaxError:
            raise ValueError(f"{css!r} is not a CSS selector") from None
        return [node for node, element in self._elements.items() if element.mem_id in found]

    def xpath(self, expression: str) -> list[int]:
        """Find nodes by an XPath.

        Parameters
        ----------
        expression : str
            The XPath. An attribute or a text that it matches stands for the element that holds it.

        Returns
        -------
        list of int
            The nodes of `tree` that match, in the page's order.

        Examples
        --------
        >>> Page.from_html("<ul><li>owl<li>bat").xpath("//li[text()='bat']")
        [5]
        """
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
        """Look up what the page says at a node.

        Parameters
        ----------
        node : int
            A node of `tree`. A word leads to the element that holds it.

        Returns
        -------
        Element
            Its tag, attributes, text and path.

        Examples
        --------
        >>> Page.from_html("<ul><li>owl<li>bat").element(5).path
        '/html/body/ul/li[2]'
        """
        if not 0 <= node < len(self.tree):
            raise ValueError(f"there is no node {node} in a page of {len(self.tree)} nodes")
        if node not in self._elements:
            node = self.tree.parents[node]
        element = self._elements[node]
        attributes = {name: value or "" for name, value in element.attributes.items()}
        steps = []
        while node >= 0:
            steps.append(self._steps[node])
            node = self.tree.parents[node]
        return Element(element.tag or "", attributes, text_of(element), "/" + "/".join(reversed(steps)))

    @cached_property
    def _steps(self) -> dict[int, str]:
        """Each element's step in an XPath, such as `li[2]`."""
        alike: dict[tuple[int, str], list[int]] = defaultdict(list)
        for node, element in self._elements.items():
            for name in ("*", element.tag or ""):  # the star serves a tag that XPath cannot spell
                alike[self.tree.parents[node], name].append(node)
        return {
            node: f"{name}[{place}]" if len(nodes) > 1 else name
            for (_, name), nodes in alike.items()
            if name == "*" or PLAIN_NAME.fullmatch(name)
            for place, node in enumerate(nodes, 1)
        }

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
        return type(self), (self.source, self.classes, self.text, self.encoding)

    def __repr__(self) -> str:
        return f"<Page of {len(self.tree):,} nodes>"


def _run(node: LexborNode | None) -> str:
    """The text from a node on, up to the next element."""
    texts = []
    while node is not None and not node.is_element_node:
        texts.append(node.text_content or "")
        node = node.next
    return "".join(texts)


def _refuse_early(text: str) -> None:
    """Judge a huge page by its tags: the parser cannot be stopped, and takes depth squared."""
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

"""XML as a tree of local names.

The parser is the standard library's, which has no way to open another file or the network,
and which goes deeper than the 2,048 levels at which lxml's stops.
"""

import re
from html.entities import html5
from itertools import count
from typing import Any, NoReturn
from unicodedata import normalize
from xml.etree import ElementTree
from xml.parsers import expat

from .. import limits
from ..tree import Tree
from .objects import Parts, grow, words

DECLARED_ENCODING = re.compile(rb"\s*<\?xml[^>]*?encoding\s*=\s*[\"']([\w.:-]+)")


def xml_tree(source: Any, text: bool = False) -> Tree:
    def split(element: Any) -> Parts:
        if isinstance(element, str):
            return element, ()
        children: list[Any] = words(element.text) if text else []
        for child in element:
            if isinstance(child.tag, str):  # not a comment or an instruction
                children.append(child)
            if text:
                children += words(child.tail)
        return normalize("NFC", element.tag.rpartition("}")[2]), children

    if isinstance(source, bytes | str):
        source = _parse(source)
    root = source.getroot() if hasattr(source, "getroot") else source
    if not isinstance(getattr(root, "tag", None), str):
        raise ValueError(
            f"expected XML as bytes, a string or an element, not {type(source).__name__}; "
            "read_trees reads files"
        )
    return grow(root, split)


def _parse(source: bytes | str) -> ElementTree.Element:
    limits.check_size(len(source))
    parser, builder, nodes = expat.ParserCreate(), ElementTree.TreeBuilder(), count(1)

    def start(tag: str, attributes: object) -> None:
        limits.check_tree(next(nodes))  # now, before the document fills the memory
        builder.start(tag.rpartition(":")[2], {})

    def external(name: str | None, *_: object) -> NoReturn:
        raise ValueError(
            f"line {parser.CurrentLineNumber}: the entity &{name}; is kept in another file, "
            "and other files are never opened; `xmllint --noent` puts it in place"
        )

    def undeclared(name: str, is_parameter: bool) -> None:
        if not is_parameter:  # a DTD defines it: as a character such as &eacute;, or else as who knows what
            builder.data(html5.get(f"{name};") or external(name))

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.ExternalEntityRefHandler, parser.SkippedEntityHandler = external, undeclared
    try:
        if isinstance(source, bytes) and (declared := DECLARED_ENCODING.match(source)):
            source = source.decode(declared[1].decode())  # the parser knows few encodings itself
        if source.lstrip()[:5] in ("<?xml", b"<?xml"):  # a template often leaves a blank line before it
            source = source.lstrip()
        parser.Parse(source, True)
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"the XML is not in the encoding that it declares: {error}") from None
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise ValueError(f"line {error.lineno}, column {error.offset + 1}: bad XML: {cause}") from None
    return builder.close()

"""Trees from files, pages and other libraries' objects."""

from .example import Example, Pair
from .files import read_examples, read_labeled, read_trees
from .html import Element, Page, parse_html, text_of
from .writer import write_trees

__all__ = [
    "Element",
    "Example",
    "Page",
    "Pair",
    "parse_html",
    "read_examples",
    "read_labeled",
    "read_trees",
    "text_of",
    "write_trees",
]

"""Trees from files, pages and other libraries' objects."""

from .example import Example
from .files import read_examples, read_labeled, read_trees
from .html import Element, Page
from .writer import write_trees

__all__ = ["Element", "Example", "Page", "read_examples", "read_labeled", "read_trees", "write_trees"]

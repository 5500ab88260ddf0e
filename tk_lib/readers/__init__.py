"""Trees from files, pages and other libraries' objects."""

from .html import Element, Page

__all__ = ["Element", "Page"]

"""Notebook widgets for tk_lib: a live tree editor, one for marking nodes, and one for extraction."""

from .editor import TreeEditor
from .extraction import ExtractionEditor
from .marking import MarkingEditor
from .presets import PRESETS

__all__ = ["PRESETS", "ExtractionEditor", "MarkingEditor", "TreeEditor"]

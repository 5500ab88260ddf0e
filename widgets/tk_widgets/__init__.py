"""Notebook widgets for tk_lib: a live tree editor, and one for marking nodes."""

from .editor import TreeEditor
from .marking import MarkingEditor
from .presets import PRESETS

__all__ = ["PRESETS", "MarkingEditor", "TreeEditor"]

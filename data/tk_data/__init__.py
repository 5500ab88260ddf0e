"""The course's data: generated, shipped, and downloaded on first use."""

from .corpora import Document, answers, bookshop, design_meta, gum, inex2005, questions, questions_kelp, sick
from .downloads import DataError, data_folder, fetch_all, missing
from .manuals import apache, balanced_draw, gimp, libreoffice, page_names
from .planted import CLASS_PATTERNS, LABELS, MARK_PATTERNS, noisy_labels, planted_marks, planted_trees
from .websites import Catalogue, apache_modules, catalogues, redesign

__all__ = [
    "CLASS_PATTERNS",
    "LABELS",
    "MARK_PATTERNS",
    "Catalogue",
    "DataError",
    "Document",
    "answers",
    "apache",
    "apache_modules",
    "balanced_draw",
    "bookshop",
    "catalogues",
    "data_folder",
    "design_meta",
    "fetch_all",
    "gimp",
    "gum",
    "inex2005",
    "libreoffice",
    "missing",
    "noisy_labels",
    "page_names",
    "planted_marks",
    "planted_trees",
    "questions",
    "questions_kelp",
    "redesign",
    "sick",
]

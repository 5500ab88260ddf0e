"""Paragraphs: parsed sentences, the arcs between them, and the forests that kernels compare."""

from .conllu import format_conllu, parse_conllu, read_conllu, write_conllu
from .extend import Extension, Link, contains, extended_trees, extensions, graft, linked_trees
from .forms import sentence_tree
from .paragraph import Arc, Paragraph, Sentence, Span, Word, coreference_arcs, random_arcs

__all__ = [
    "Arc",
    "Extension",
    "Link",
    "Paragraph",
    "Sentence",
    "Span",
    "Word",
    "contains",
    "coreference_arcs",
    "extended_trees",
    "extensions",
    "format_conllu",
    "graft",
    "linked_trees",
    "parse_conllu",
    "random_arcs",
    "read_conllu",
    "sentence_tree",
    "write_conllu",
]

"""Model-written paragraphs that describe a design, or say how to write such a description."""

import tomllib
from pathlib import Path

from tk_lib.text import Paragraph, link, read_conllu

TEXTS = Path(__file__).parent / "texts.toml"
PARSES = Path(__file__).parent / "parses.conllu"


def texts() -> list[tuple[str, str, str]]:
    """Each paragraph's topic, label and raw text."""
    topics = tomllib.loads(TEXTS.read_text(encoding="utf-8"))
    return [(topic, label, text) for topic, pair in topics.items() for label, text in pair.items()]


def design_or_meta() -> tuple[list[Paragraph], list[str], list[str]]:
    """Paragraphs, labels and topics: one "design" and one "meta" paragraph on each of 130 topics.

    They are model-written and model-labelled, parsed by spaCy, and linked by tk_lib's rules. Keep a
    topic's two paragraphs in one fold: apart, each teaches the wrong label for the other's words.
    """
    topics, labels, _ = zip(*texts(), strict=True)
    return [link(paragraph) for paragraph in read_conllu(PARSES)], list(labels), list(topics)

"""Drawings of a paragraph with its arcs, and of its extensions."""

from __future__ import annotations

from collections.abc import Collection
from textwrap import fill

from ..drawing import Drawing, draw
from .extend import KINDS, extensions, linked_trees
from .forms import Form, Words
from .paragraph import Paragraph


def draw_paragraph(
    paragraph: Paragraph,
    links: Collection[str] | None = KINDS,
    *,
    form: Form = None,
    words: Words = "lemma",
    within: bool = True,
) -> Drawing:
    """The sentence trees, with an arrow for each arc. The options are those of `extended_trees`."""
    trees, node_links = linked_trees(paragraph, links, form=form, words=words, within=within)
    # Coreference joins nodes deep in the trees, where a label would hide other nodes.
    names = [link.relation or ("" if link.kind == "coref" else link.kind) for link in node_links]
    return draw(
        trees,
        [fill(f"{index}: {sentence.text}", 48) for index, sentence in enumerate(paragraph.sentences)],
        arcs=[(link.source, link.target, name) for link, name in zip(node_links, names, strict=True)],
        title="An arrow without a name is coreference." if "" in names else "",
        width=1300,  # arcs are easier to follow along a row than between rows
    )


def draw_extensions(
    paragraph: Paragraph,
    links: Collection[str] | None = KINDS,
    *,
    form: Form = None,
    words: Words = "lemma",
    within: bool = True,
) -> Drawing:
    """Each maximal extension, with its graft in orange. The options are those of `extended_trees`."""
    found = extensions(*linked_trees(paragraph, links, form=form, words=words, within=within))
    return draw(
        [extension.tree for extension in found],
        [f"sentence {extension.host}, with a graft from sentence {extension.donor}" for extension in found],
        [{"orange": extension.graft} for extension in found],
        title="" if found else "No arc to follow, so no extension.",
    )

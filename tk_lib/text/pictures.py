"""Drawings of a paragraph with its arcs, and of its extensions."""

from __future__ import annotations

from collections.abc import Collection
from textwrap import fill
from typing import Any

from ..drawing import Drawing, draw
from .extend import KINDS, extensions, linked_trees
from .paragraph import Paragraph


def draw_paragraph(paragraph: Paragraph, links: Collection[str] | None = KINDS, **options: Any) -> Drawing:
    r"""Draw the sentence trees, with an arrow for each arc.

    Parameters
    ----------
    paragraph : Paragraph
        The paragraph to draw.
    links : collection of str or None, default ("coref", "rst")
        The kinds of arc to show, or None for all.
    **options
        `form`, `words` and `within`, as for `extended_trees`.

    Returns
    -------
    Drawing
        A picture that a notebook shows.

    Examples
    --------
    >>> from tk_lib.text import link, parse_conllu
    >>> rows = ["1 Owls owl NOUN NNS _ 2 nsubj _ _", "2 hunt hunt VERB VBP _ 0 root _ _"]
    >>> rows += ["1 They they PRON PRP _ 2 nsubj _ _", "2 eat eat VERB VBP _ 0 root _ _"]
    >>> (paragraph,) = parse_conllu("\n".join(rows))
    >>> picture = draw_paragraph(link(paragraph))
    """
    trees, node_links = linked_trees(paragraph, links, **options)
    # Coreference joins nodes deep in the trees, where a label would hide other nodes.
    names = [link.relation or ("" if link.kind == "coref" else link.kind) for link in node_links]
    return draw(
        trees,
        [fill(f"{index}: {sentence.text}", 48) for index, sentence in enumerate(paragraph.sentences)],
        arcs=[(link.source, link.target, name) for link, name in zip(node_links, names, strict=True)],
        title="An arrow without a name is coreference." if "" in names else "",
        width=1300,  # arcs are easier to follow along a row than between rows
    )


def draw_extensions(paragraph: Paragraph, links: Collection[str] | None = KINDS, **options: Any) -> Drawing:
    r"""Draw each extension that no other contains, with its graft in orange.

    Parameters
    ----------
    paragraph : Paragraph
        The paragraph to draw.
    links : collection of str or None, default ("coref", "rst")
        The kinds of arc to show, or None for all.
    **options
        `form`, `words` and `within`, as for `extended_trees`.

    Returns
    -------
    Drawing
        A picture that a notebook shows.

    Examples
    --------
    >>> from tk_lib.text import link, parse_conllu
    >>> rows = ["1 Owls owl NOUN NNS _ 2 nsubj _ _", "2 hunt hunt VERB VBP _ 0 root _ _"]
    >>> rows += ["1 They they PRON PRP _ 2 nsubj _ _", "2 eat eat VERB VBP _ 0 root _ _"]
    >>> (paragraph,) = parse_conllu("\n".join(rows))
    >>> picture = draw_extensions(link(paragraph))
    """
    found = extensions(*linked_trees(paragraph, links, **options))
    return draw(
        [extension.tree for extension in found],
        [f"sentence {extension.host}, with a graft from sentence {extension.donor}" for extension in found],
        [{"orange": extension.graft} for extension in found],
        title="" if found else "No arc to follow, so no extension.",
    )

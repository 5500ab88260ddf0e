"""Arcs where none are given, and how well they agree with gold ones."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..common.progress import Progress
from .coreference import link_coreference
from .paragraph import Arc, Paragraph, Span
from .rhetoric import link_rhetoric

LINKERS = {"coref": link_coreference, "rst": link_rhetoric}


def link(paragraph: Paragraph, kinds: Collection[str] = ("coref", "rst")) -> Paragraph:
    r"""Find arcs in an English paragraph by rules.

    Parameters
    ----------
    paragraph : Paragraph
        Sentences with dependencies, in the relations of Universal Dependencies or of spaCy.
    kinds : collection of str, default ("coref", "rst")
        The kinds of arc to find. They replace any arcs of these kinds that the paragraph had.

    Returns
    -------
    Paragraph

    Examples
    --------
    >>> from tk_lib.text import parse_conllu
    >>> rows = ["1 Owls owl NOUN NNS _ 2 nsubj _ _", "2 hunt hunt VERB VBP _ 0 root _ _"]
    >>> rows += ["1 They they PRON PRP _ 2 nsubj _ _", "2 eat eat VERB VBP _ 0 root _ _"]
    >>> (paragraph,) = parse_conllu("\n".join(rows))
    >>> [(paragraph.text_of(a.source), paragraph.text_of(a.target)) for a in link(paragraph, ["coref"]).arcs]
    [('They', 'Owls')]
    """
    if not isinstance(paragraph, Paragraph):
        raise ValueError(f"link takes one Paragraph, not a {type(paragraph).__name__}")
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if unknown := set(kinds) - set(LINKERS):
        raise ValueError(f"there is no linker for {sorted(unknown)}; choose from {list(LINKERS)}")
    arcs = [arc for arc in paragraph.arcs if arc.kind not in kinds]
    with Progress("Linking", len(kinds)) as progress:
        for kind in kinds:
            arcs += LINKERS[kind](paragraph)
            progress.advance()
    return paragraph.with_arcs(arcs)


class Agreement(NamedTuple):
    """How well found arcs agree with gold ones, as `agreement` gives it.

    Attributes
    ----------
    right, found, gold : int
        The numbers of found arcs that are right, of all found arcs, and of all gold arcs.
    precision, recall : float
        The right arcs as a share of those found, and of the gold ones.

    Examples
    --------
    >>> Agreement(right=1, found=2, gold=4).recall
    0.25
    """

    right: int
    found: int
    gold: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.gold, 1)


def agreement(
    found: Iterable[Paragraph],
    gold: Iterable[Paragraph],
    kind: str,
    *,
    within: bool | None = None,
    labelled: bool = False,
) -> Agreement:
    r"""Compare found arcs of one kind with gold arcs on the same words.

    An arc's end counts as its head word. A coref arc is right if it ties a gold anaphor to any mention of
    its entity. Another arc is right if both ends match.

    Parameters
    ----------
    found, gold : iterable of Paragraph
        The same paragraphs, with the found arcs and with the gold arcs.
    kind : str
        The kind of arc to compare, such as "coref" or "rst".
    within : bool, optional
        Count only the arcs inside a sentence (True), or only those between sentences (False).
    labelled : bool, default False
        Whether the class of the relation must match too, such as "causal" of "causal-result".

    Returns
    -------
    Agreement
        The counts, with `precision` and `recall`.

    Examples
    --------
    >>> from tk_lib.text import parse_conllu
    >>> rows = ["1 Owls owl NOUN NNS _ 2 nsubj _ _", "2 hunt hunt VERB VBP _ 0 root _ _"]
    >>> rows += ["1 They they PRON PRP _ 2 nsubj _ _", "2 eat eat VERB VBP _ 0 root _ _"]
    >>> (paragraph,) = parse_conllu("\n".join(rows))
    >>> agreement([paragraph], [link(paragraph)], "coref")
    Agreement(right=0, found=0, gold=1)
    """
    counts = [
        _compare(ours, theirs, kind, within, labelled) for ours, theirs in zip(found, gold, strict=True)
    ]
    total = Agreement(*(sum(count[i] for count in counts) for i in range(3)))
    if kind not in LINKERS and not total.found and not total.gold:
        raise ValueError(f"no arc is of the kind {kind!r}; the usual kinds are {list(LINKERS)}")
    return total


def _compare(ours: Paragraph, gold: Paragraph, kind: str, within: bool | None, labelled: bool) -> Agreement:
    if list(map(len, ours.sentences)) != list(map(len, gold.sentences)):
        raise ValueError(f"{ours} and {gold} do not have the same words")

    def head(span: Span) -> tuple[int, int]:
        return span.sentence, gold.sentences[span.sentence].head_of(span.start, span.end)

    entity: dict[tuple[int, int], tuple[int, int]] = {}  # a mention's head -> that of its entity's first
    for arc in gold.arcs:
        if arc.kind == kind == "coref":
            entity[head(arc.source)] = entity.get(head(arc.target), head(arc.target))

    def key(arc: Arc) -> tuple[object, ...]:
        target = head(arc.target)
        return head(arc.source), entity.get(target, target), labelled and arc.relation.split("-")[0]

    found, wanted = (
        [key(a) for a in p.arcs if a.kind == kind and within in (None, a.is_within)] for p in (ours, gold)
    )
    return Agreement(len(set(found) & set(wanted)), len(found), len(wanted))

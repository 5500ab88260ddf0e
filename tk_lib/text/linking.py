"""Arcs where none are given, and how well they agree with gold ones."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from .coreference import link_coreference
from .paragraph import Arc, Paragraph, Span
from .rhetoric import link_rhetoric

LINKERS = {"coref": link_coreference, "rst": link_rhetoric}


def link(paragraph: Paragraph, kinds: Collection[str] = ("coref", "rst")) -> Paragraph:
    """The paragraph with rule-based arcs of these kinds in the place of any that it had. English only."""
    if not isinstance(paragraph, Paragraph):
        raise ValueError(f"link takes one Paragraph, not a {type(paragraph).__name__}")
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if unknown := set(kinds) - set(LINKERS):
        raise ValueError(f"there is no linker for {sorted(unknown)}; choose from {list(LINKERS)}")
    kept = [arc for arc in paragraph.arcs if arc.kind not in kinds]
    return paragraph.with_arcs(kept + [arc for kind in kinds for arc in LINKERS[kind](paragraph)])


class Agreement(NamedTuple):
    """Counts of arcs: those found that are right, all found, and all gold ones."""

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
    """Compare the arcs of one kind on the same words. An arc's end counts as its head word, as in a graft.

    A coref arc is right if it ties a gold anaphor to any mention of its entity. Another is right if
    both ends match and, when `labelled`, its relation's class, such as "causal" of "causal-result".
    `within` keeps only the arcs inside a sentence (True) or between sentences (False).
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

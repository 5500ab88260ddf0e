"""A generated task that only links can solve, after Galitsky and Lebedeva's landlords and tenants."""

import random
from typing import NamedTuple

from tk_lib.text import Arc, Paragraph, Sentence, Span, Word


class Pattern(NamedTuple):
    """A sentence as form/tag/relation/head, with heads counted from 1, and the words that name a property."""

    words: str
    mention: tuple[int, int]


DEAL = "I/PRON/nsubj/2 {verb}/VERB/root/0 a/DET/det/4 {place}/NOUN/obj/2 %s/ADP/case/7 a/DET/det/7 "
FEE = "I/PRON/nsubj/2 %s/VERB/root/0 a/DET/det/4 {person}/NOUN/obj/2 for/ADP/case/7 a/DET/det/7 "
DEALS = {
    "landlord": [
        Pattern(DEAL % "to" + "{person}/NOUN/obl/2", (2, 4)),
        Pattern(FEE % "charge" + "{place}/NOUN/obl/2", (5, 7)),
    ],
    "tenant": [
        Pattern(DEAL % "from" + "{person}/NOUN/obl/2", (2, 4)),
        Pattern(FEE % "pay" + "{place}/NOUN/obl/2", (5, 7)),
    ],
}
TAX = [
    Pattern(
        "My/PRON/nmod:poss/3 tax/NOUN/compound/3 question/NOUN/nsubj/4 concerns/VERB/root/0 "
        "this/DET/det/6 property/NOUN/obj/4",
        (4, 6),
    ),
    Pattern(
        "This/DET/det/2 property/NOUN/nsubj/3 affects/VERB/root/0 my/PRON/nmod:poss/5 tax/NOUN/obj/3",
        (0, 2),
    ),
    Pattern(
        "I/PRON/nsubj/2 declare/VERB/root/0 this/DET/det/4 property/NOUN/obj/2 in/ADP/case/6 "
        "{month}/PROPN/obl/2",
        (2, 4),
    ),
]
ASIDES = [
    Pattern(
        "The/DET/det/3 other/ADJ/amod/3 one/NOUN/nsubj/4 needs/VERB/root/0 a/DET/det/6 {part}/NOUN/obj/4",
        (0, 3),
    ),
    Pattern(
        "I/PRON/nsubj/2 painted/VERB/root/0 the/DET/det/5 other/ADJ/amod/5 one/NOUN/obj/2 in/ADP/case/7 "
        "{month}/PROPN/obl/2",
        (2, 5),
    ),
]
FILLERS = {  # drawn without replacement, so that the two properties differ
    "verb": ["rent", "lease"] * 2,
    "place": ["shop", "flat", "garage", "studio", "warehouse", "cottage", "workshop", "barn"],
    "person": ["baker", "neighbour", "dentist", "cousin", "florist", "company", "tailor", "charity"],
    "month": ["January", "April", "June", "October"],
    "part": ["roof", "boiler", "door", "carpet"],
}


def landlord_or_tenant(pairs: int = 60, seed: int = 0) -> tuple[list[Paragraph], list[str], list[int]]:
    """Paragraphs, labels and pair numbers. The two paragraphs of a pair differ in nothing but their arcs.

    The writer lets one property and rents another, then brings up the tax on "this property" and says
    something of "the other one". The label, "landlord" or "tenant", is the writer's role in the taxed
    one. Both deals get one arc of each kind in either class, so counting arcs does not help.
    """
    if pairs < 1:
        raise ValueError(f"pairs must be at least 1, not {pairs}")
    chance = random.Random(seed)
    paragraphs, labels, groups = [], [], []
    for pair in range(pairs):
        roles = chance.sample(list(DEALS), 2)
        patterns = [chance.choice(choices) for choices in (*map(DEALS.__getitem__, roles), TAX, ASIDES)]
        fillers = {slot: chance.sample(words, 4) for slot, words in FILLERS.items()}
        sentences = [
            _sentence(pattern.words.format(**{slot: words[index] for slot, words in fillers.items()}))
            for index, pattern in enumerate(patterns)
        ]
        mentions = [Span(index, *pattern.mention) for index, pattern in enumerate(patterns)]
        units = [Span(index, 0, len(sentence)) for index, sentence in enumerate(sentences)]
        for label in DEALS:
            taxed = roles.index(label)
            ties = [(2, taxed), (3, 1 - taxed)]
            arcs = [Arc("coref", mentions[later], mentions[deal]) for later, deal in ties]
            arcs += [Arc("rst", units[later], units[deal], "elaboration") for later, deal in ties]
            paragraphs.append(Paragraph(sentences, arcs, f"pair-{pair}"))
            labels.append(label)
            groups.append(pair)
    return paragraphs, labels, groups


def _sentence(filled: str) -> Sentence:
    rows = [word.split("/") for word in filled.split()]
    words = [Word(form, "_", tag, int(head) - 1, relation) for form, tag, relation, head in rows]
    root = [word.head for word in words].index(-1)
    return Sentence(
        [*words[:-1], words[-1]._replace(space_after=False), Word(".", "_", "PUNCT", root, "punct")]
    )

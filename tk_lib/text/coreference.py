"""A small rule-based coreference linker for English, on Universal Dependencies or spaCy's relations."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..common.progress import Progress
from .paragraph import Arc, Paragraph, Sentence, Span, coreference_arcs

PRONOUNS = {
    form: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
    )
    for form in forms.split()
}
SPEAKERS = {"i", "we", "you"}
NAME_PARTS = {"compound", "flat"}
MODIFIERS = NAME_PARTS | {"amod", "nummod"}
POSSESSORS = {"nmod:poss", "poss"}
NEW_THING = {"a", "an", "another", "other", "some", "any", "no", "each", "every", "many", "several"}
SALIENCE = {"nsubj": 3.0, "nsubjpass": 3.0, "obj": 1.5, "dobj": 1.5}
REACH = 3  # how many sentences back a pronoun looks


class Mention(NamedTuple):
    span: Span
    head: int
    lemma: str
    pronoun: str  # "he" for he, him and his; empty for a noun
    role: str  # the head's relation
    governor: int | None
    renames: int | None  # the head of the mention that grammar equates it with
    plural: bool
    is_name: bool
    is_new: bool  # as "a lease" is, and "the lease" is not
    modifiers: frozenset[str]


def link_coreference(paragraph: Paragraph) -> list[Arc]:
    """Arcs between mentions of one thing: pronouns by agreement and salience, nouns by their words."""
    earlier: list[Mention] = []
    entity_of: dict[Mention, list[Mention]] = {}
    nouns: dict[str, list[Mention]] = {}  # by each word that may stand for them later
    with Progress("Linking", len(paragraph)) as progress:
        for index, sentence in enumerate(paragraph.sentences):
            for mention in _mentions(sentence, index):
                if mention.pronoun in SPEAKERS:
                    antecedent = nouns.get(mention.pronoun, [None])[-1]
                elif mention.pronoun:
                    earlier = [other for other in earlier if index - other.span.sentence <= REACH]
                    antecedent = _for_pronoun(mention, earlier, entity_of)
                else:
                    antecedent = _for_noun(mention, earlier, nouns)
                entity_of[mention] = entity_of[antecedent] if antecedent else []
                entity_of[mention].append(mention)
                earlier.append(mention)
                for key in {mention.pronoun} if mention.pronoun else _keys(mention):
                    nouns.setdefault(key, []).append(mention)
            progress.advance()
    entities = [entity for mention, entity in entity_of.items() if entity[0] is mention]
    return coreference_arcs([mention.span for mention in entity] for entity in entities)


def _mentions(sentence: Sentence, index: int) -> Iterator[Mention]:
    words = sentence.words
    for head, dependents in sentence.dependents.items():
        word = words[head]
        pronoun = PRONOUNS.get(word.form.lower(), "") if word.upos == "PRON" else ""
        if head < 0 or not pronoun and word.upos not in ("NOUN", "PROPN"):
            continue
        if word.relation in {"expl", "fixed", "goeswith"} | NAME_PARTS:
            continue
        inside = [i for i in dependents if words[i].relation in {"det"} | MODIFIERS | POSSESSORS]
        start, end = min([head, *inside]), max([head, *inside]) + 1
        if pronoun or sentence.head_of(start, end) != head:  # crossing branches let another word in
            start, end = head, head + 1
        yield Mention(
            Span(index, start, end),
            head,
            word.spelling("lemma"),
            pronoun,
            word.relation,
            word.head,
            _renamed(sentence, head),
            plural=pronoun == "they" or "Number=Plur" in word.features or word.xpos in ("NNS", "NNPS"),
            is_name=word.upos == "PROPN",
            is_new=any(words[i].form.lower() in NEW_THING for i in inside),
            modifiers=frozenset(words[i].spelling("lemma") for i in inside if words[i].relation in MODIFIERS),
        )


def _renamed(sentence: Sentence, index: int) -> int | None:
    """The word "Ann" for "landlord", in both "Ann, my landlord" and "Ann is my landlord"."""
    word = sentence.words[index]
    if word.relation == "appos":
        return word.head
    # The clause's head is the verb for spaCy, and the noun for UD.
    clause = word.head if word.relation == "attr" and word.head is not None else index
    roles = {sentence.words[i].relation: i for i in sentence.dependents[clause]}
    return roles.get("nsubj") if word.relation == "attr" or "cop" in roles and "case" not in roles else None


def _keys(noun: Mention) -> frozenset[str]:
    return noun.modifiers | {noun.lemma} if noun.is_name else frozenset({noun.lemma})


def _for_noun(noun: Mention, earlier: list[Mention], nouns: dict[str, list[Mention]]) -> Mention | None:
    if noun.renames is not None:
        for other in reversed(earlier):
            if (other.span.sentence, other.head) == (noun.span.sentence, noun.renames):
                return other
    if noun.is_new:
        return None
    for other in reversed(nouns.get(noun.lemma, [])):
        # A later mention may drop words, but adds none: "the big office" can become "the office".
        if other.plural == noun.plural and noun.modifiers <= other.modifiers | {other.lemma}:
            return other
    return None


def _for_pronoun(
    pronoun: Mention, earlier: list[Mention], entity_of: dict[Mention, list[Mention]]
) -> Mention | None:
    personal = pronoun.pronoun in ("he", "she")
    possessive = pronoun.role in POSSESSORS

    def agrees(other: Mention) -> bool:
        called = next((m.pronoun for m in reversed(entity_of[other]) if m.pronoun), pronoun.pronoun)
        same_clause = (other.span.sentence, other.governor) == (pronoun.span.sentence, pronoun.governor)
        return (
            other.plural == pronoun.plural and called == pronoun.pronoun and (possessive or not same_clause)
        )

    def salience(other: Mention) -> tuple[float, int, int]:
        score = SALIENCE.get(other.role.split(":")[0], 0.0) - 2 * (
            pronoun.span.sentence - other.span.sentence
        )
        score += (
            3 * bool(other.pronoun) + (len(entity_of[other]) > 1) + other.is_name * (4 if personal else -2)
        )
        return score + 4 * (personal and bool(other.pronoun)), other.span.sentence, other.head

    return max(filter(agrees, earlier), key=salience, default=None)

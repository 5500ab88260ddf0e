"""A small rule-based RST linker for English: discourse units, cue words and shared entities.

It names relations as GUM does, and reads Universal Dependencies or spaCy's relations.
"""

from __future__ import annotations

from itertools import groupby

from ..common.progress import Progress
from .paragraph import Arc, Paragraph, Sentence, Span


def _by_cue(cues: dict[str, str]) -> dict[str, str]:
    return {cue: relation for relation, words in cues.items() for cue in words.split(", ")}


CLAUSE_CUES = _by_cue(
    {
        "contingency-condition": "if, unless, provided, whether",
        "causal-cause": "because, since",
        "causal-result": "so, thus, therefore, thereby",
        "context-circumstance": "when, whenever, after, before, while, until, once, as, upon, where",
        "adversative-concession": "although, though, despite, yet",
        "adversative-contrast_m": "but, whereas",
        "adversative-antithesis": "instead, rather",
        "purpose-goal": "to, order, for",
        "mode-means": "by, using",
        "mode-manner": "without, like",
        "joint-sequence_m": "then, later",
        "joint-disjunction_m": "or",
    }
)
SENTENCE_CUES = _by_cue(
    {
        "adversative-concession": "however, but, yet, nevertheless, still",
        "adversative-contrast_m": "in contrast, by contrast, on the other, conversely, instead",
        "causal-result": "therefore, thus, so, hence, consequently, as a result",
        "joint-list_m": "also, and, in addition, additionally, furthermore, moreover, similarly, another",
        "joint-sequence_m": "then, next, later, finally, afterwards, after, subsequently, eventually",
        "joint-disjunction_m": "or, alternatively, otherwise",
        "restatement-partial": "in other words, that is, in short",
        "elaboration-additional": "for example, for instance, specifically, in particular, this, these",
    }
)
REPORTING = _by_cue(
    {
        "attribution-positive": "say, tell, state, report, announce, claim, argue, suggest, show, find, "
        "believe, think, know, explain, add, write, ask, indicate, reveal, conclude, confirm, warn, admit, "
        "note, feel, mention, insist, hope, realize, estimate",
        "attribution-negative": "deny, doubt",
    }
)
REACH = 3  # how many sentences back a sentence looks for its nucleus


def link_rhetoric(paragraph: Paragraph) -> list[Arc]:
    """An RST tree for the paragraph: clauses hang from their main clause, sentences from an earlier one."""
    arcs: list[Arc] = []
    nuclei, things = [], []
    with Progress("Linking", len(paragraph)) as progress:
        for index, sentence in enumerate(paragraph.sentences):
            nucleus, inside = _within(sentence, index)
            nuclei.append(nucleus)
            things.append({w.spelling("lemma") for w in sentence.words if w.upos in ("NOUN", "PROPN")})
            arcs += inside
            if index:
                target, relation = _across(sentence, things)
                arcs.append(Arc("rst", nucleus, nuclei[target], relation))
            progress.advance()
    return arcs


def _across(sentence: Sentence, things: list[set[str]]) -> tuple[int, str]:
    """The earlier sentence that the last one hangs from, and the relation."""
    last = len(things) - 1
    opening = [word.form.lower() for word in sentence.words[:3]]
    for length in (3, 2, 1):
        if relation := SENTENCE_CUES.get(" ".join(opening[:length])):
            return last - 1, relation
    # The sentence before has a head start: another must share clearly more entities to win.
    candidates = range(last - 1, max(last - REACH, 0) - 1, -1)
    target = max(candidates, key=lambda i: len(things[i] & things[last]) + 1.5 * (i == last - 1))
    root = sentence.words[sentence.dependents[-1][0]]
    if root.xpos == "VBD" and root.spelling("lemma") not in REPORTING:
        return target, "joint-sequence_m"
    return target, "elaboration-additional"


def _within(sentence: Sentence, index: int) -> tuple[Span, list[Arc]]:
    """The sentence's main unit, and the arcs among its units."""
    relations = {word: _clause_relation(sentence, word) for word in sentence.depths}
    clause_of: dict[int, int] = {}  # the head of the clause that each word is in
    above: dict[int, int] = {}
    for word in sentence.depths:
        head = sentence.words[word].head
        clause_of[word] = clause_of[head] if head in clause_of and not relations[word] else word
        if head in clause_of and relations[word]:
            above[word] = clause_of[head]
    owners = [clause_of[word] for word in range(len(sentence))]
    for word in range(len(sentence)):
        if sentence.words[word].is_punctuation and word not in above and sentence.words[word].head != -1:
            opens = sentence.words[word].form in "([“" or not word
            owners[word] = owners[min(word + 1, len(sentence) - 1) if opens else word - 1]

    arcs = []
    units: dict[int, Span] = {}  # a clause's first part; a clause inside it may cut it in two
    for clause, run in groupby(range(len(sentence)), owners.__getitem__):
        words = list(run)
        part = Span(index, words[0], words[-1] + 1)
        if units.setdefault(clause, part) != part:
            arcs.append(Arc("rst", part, units[clause], "same-unit_m"))
    top = {clause: clause for clause in units}  # what is said outranks the clause that reports it
    for clause, main in reversed(above.items()):
        if relations[clause].startswith("attribution") and top[main] == main:
            top[main] = top[clause]
            arcs.append(Arc("rst", units[main], units[top[clause]], relations[clause]))
        else:
            arcs.append(Arc("rst", units[top[clause]], units[main], relations[clause]))
    return units[top[sentence.dependents[-1][0]]], arcs


def _clause_relation(sentence: Sentence, index: int) -> str:
    """The relation of the unit that this word heads, or "" if it heads none."""
    word = sentence.words[index]
    if word.head is None or word.head < 0:
        return ""
    head, role = sentence.words[word.head], word.relation.split(":")[0]
    below = [sentence.words[i] for i in sentence.dependents[index]]
    if role == "pcomp":  # spaCy hangs "by using it" from the preposition
        below.insert(0, head._replace(relation="mark"))
    elif role == "conj":  # and "but" from the first conjunct
        below += [sentence.words[i] for i in sentence.dependents[word.head] if word.head < i < index][-1:]
    markers = [w.form.lower() for w in below if w.relation in ("mark", "cc", "advmod", "aux")]
    cue = next((CLAUSE_CUES[marker] for marker in markers if marker in CLAUSE_CUES), "")
    is_clause = word.upos in ("VERB", "AUX") or any(w.relation == "cop" for w in below)
    brackets = {w.form for w in below if w.is_punctuation}
    if {"[", "]"} <= brackets:
        return "explanation-evidence"
    if {"(", ")"} <= brackets:
        return "restatement-partial" if role == "appos" else "elaboration-additional"
    if not is_clause:
        return ""
    if role in ("acl", "relcl"):
        return "purpose-attribute" if cue == "purpose-goal" else "elaboration-attribute"
    if role in ("advcl", "pcomp"):
        return cue or CLAUSE_CUES.get(word.form.lower(), "elaboration-additional")
    if role == "ccomp" and head.spelling("lemma") in REPORTING:
        return REPORTING[head.spelling("lemma")]
    if role in ("conj", "parataxis"):
        narrated = "joint-sequence_m" if word.xpos == "VBD" else "joint-list_m"
        return cue if cue not in ("", "purpose-goal", "context-circumstance") else narrated
    return ""

"""Arcs in CoNLL-U's last column: CorefUD's `Entity=`, Stanza's `coref_chains=`, and GUM's `Discourse=`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..readers.conll import Block
from .paragraph import Arc, Paragraph, Span

BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<alone>\))?|(?P<closes>[^()]+)\)")
ENTITY = re.compile(r"(?P<entity>[^\[]*)(\[(?P<part>\d+)/\d+\])?")
STANZA = {"end": "{})", "unit": "({})", "start": "({}"}  # its notation, as brackets
DISCOURSE = re.compile(r"(?P<relation>[^;]+?):(?P<unit>\d+)(->(?P<parent>\d+))?([:;]|$)")


class Note(NamedTuple):
    """The value of one attribute, on the words `span` (none, for an empty node), at a line of the file."""

    value: str
    span: Span
    line: int


def _notes(document: Sequence[Block], key: str) -> Iterator[Note]:
    for sentence, block in enumerate(document):
        for line, row in block.rows.items():
            if key in row[9] and "-" not in row[0]:
                end, is_empty = int(row[0].partition(".")[0]), "." in row[0]
                for item in row[9].split("|"):
                    if item.startswith(key):
                        yield Note(item.removeprefix(key), Span(sentence, end - (not is_empty), end), line)


def _entity_id(mention: str, place: int | None) -> str:
    """Where the fields are not declared, the id is the first that has a digit in it."""
    values = mention.split("-")
    if place is not None:
        return values[place if place < len(values) else 0]  # the end of a mention may give the id alone
    return next((value for value in values if re.search(r"\d", value)), values[0])


def read_entities(document: Sequence[Block], fields: str) -> dict[str, list[Span]]:
    """Each entity's mentions. A mention in several parts runs from its first part to its last."""
    notes = list(_notes(document, "Entity="))
    for note in [] if notes else _notes(document, "coref_chains="):
        ends = [(end, n) for end in STANZA for n in re.findall(rf"{end}-(?:repr-)?id(\d+)", note.value)]
        notes.append(note._replace(value="".join(STANZA[end].format(number) for end, number in ends)))
    place = next((i for i, field in enumerate(fields.split("-")) if field in ("eid", "GRP")), None)
    entities: dict[str, list[Span]] = defaultdict(list)
    unclosed: dict[str, list[Note]] = defaultdict(list)
    in_parts: dict[tuple[str, int], Span] = {}  # the latest mention in parts, by entity and sentence
    for note in notes:
        if BRACKET.sub("", note.value):
            raise ValueError(f"line {note.line}: cannot read Entity={note.value}")
        for bracket in BRACKET.finditer(note.value):
            name = ENTITY.match(_entity_id(bracket["opens"] or bracket["closes"], place))
            assert name  # every part of the pattern is optional
            if bracket["opens"]:
                unclosed[name[0]].append(note)
            if bracket["alone"] or bracket["closes"]:
                if not unclosed[name[0]]:
                    raise ValueError(f"line {note.line}: a mention of entity {name[0]} ends but never began")
                first = unclosed[name[0]].pop().span
                if first.sentence != note.span.sentence:
                    raise ValueError(f"line {note.line}: a mention of entity {name[0]} crosses sentences")
                mentions, key = entities[name["entity"]], (name["entity"], first.sentence)
                if int(name["part"] or 1) > 1 and key in in_parts:
                    mentions.remove(first := in_parts.pop(key))
                if first.start < note.span.end:
                    mentions.append(Span(first.sentence, first.start, note.span.end))
                    if name["part"]:
                        in_parts[key] = mentions[-1]
    for entity, begun in unclosed.items():
        if begun:
            raise ValueError(f"line {begun[0].line}: a mention of entity {entity} never ends")
    return dict(entities)


def read_discourse(document: Sequence[Block], lengths: Sequence[int]) -> list[Arc]:
    """The primary RST arcs. A unit runs to the next one, or to the end of its sentence."""
    units, edges = {}, []
    for note, following in pairwise([*_notes(document, "Discourse="), None]):
        assert note
        edge = DISCOURSE.match(note.value)
        if not edge:
            raise ValueError(f"line {note.line}: cannot read Discourse={note.value}")
        if edge["unit"] in units:
            raise ValueError(f"line {note.line}: unit {edge['unit']} again; is a `# newdoc` line missing?")
        sentence = note.span.sentence
        end = following.span.start if following and following.span.sentence == sentence else lengths[sentence]
        units[edge["unit"]] = note.span._replace(end=end)
        edges.append(edge)
    # An excerpt of a document may point to units outside it.
    return [
        Arc("rst", units[e["unit"]], units[e["parent"]], e["relation"]) for e in edges if e["parent"] in units
    ]


def entity_notes(paragraph: Paragraph, first_number: int) -> tuple[dict[tuple[int, int], str], int]:
    """The `Entity=` value for each (sentence, word) that needs one, and the next free entity number."""
    numbers: dict[Span, int] = {}
    for arc in paragraph.arcs:  # sorted, so a chain is met from its start
        if arc.kind == "coref":
            if arc.target not in numbers:
                numbers[arc.target], first_number = first_number, first_number + 1
            numbers[arc.source] = numbers[arc.target]
    notes: dict[tuple[int, int], str] = defaultdict(str)
    for span in sorted(numbers, key=lambda span: (span.start, -span.end)):
        first, last = (span.sentence, span.start), (span.sentence, span.end - 1)
        sentence = paragraph.sentences[span.sentence]
        head = sentence.head_of(span.start, span.end) if sentence.has_dependencies else span.start
        opening = f"(e{numbers[span]}--{head - span.start + 1}"
        # The order that CorefUD asks for: ends come before beginnings, and a one-word mention is innermost.
        if first != last:
            notes[first] += opening
            notes[last] = f"e{numbers[span]})" + notes[last]
        else:
            notes[first] = (
                notes[first] + opening + ")" if "(" in notes[first] else opening + ")" + notes[first]
            )
    return notes, first_number


def discourse_notes(paragraph: Paragraph, first_number: int) -> tuple[dict[tuple[int, int], str], int]:
    """The `Discourse=` value for each (sentence, word) that begins a unit, and the next free unit number."""
    arcs = {arc.source: arc for arc in paragraph.arcs if arc.kind == "rst"}
    if not arcs:
        return {}, first_number
    starts = {(sentence, 0) for sentence in range(len(paragraph))}
    for sentence, start, end in [*arcs, *(arc.target for arc in arcs.values())]:
        starts |= {(sentence, word) for word in (start, end) if word < len(paragraph.sentences[sentence])}
    numbers = {start: number for number, start in enumerate(sorted(starts), first_number)}
    notes = {start: f"ROOT:{number}:0" for start, number in numbers.items()}
    for _, source, target, relation in arcs.values():
        notes[source[:2]] = f"{relation}:{numbers[source[:2]]}->{numbers[target[:2]]}:0:_"
    return notes, first_number + len(numbers)

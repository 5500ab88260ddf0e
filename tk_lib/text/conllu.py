"""Paragraphs from and to CoNLL-U, the format of Universal Dependencies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from os import PathLike
from pathlib import Path
from sys import intern
from typing import Literal

from ..readers.sources import blame, decode, files, write_bytes
from ..tree import Tree
from .annotations import Note, discourse_notes, entity_notes, read_discourse, read_entities
from .paragraph import Paragraph, Sentence, Span, Word, coreference_arcs

Unit = Literal["paragraph", "document"]
COMMENT = re.compile(r"#\s*(newdoc|newpar|constituency)(?:\s+id)?\s*(?:=\s*(.*))?$")
QUOTED = re.compile(r'"[^"]*(""[^"]*)+"')
WORD_ID = re.compile(r"([0-9]+)(?:([-.])([0-9]+))?")


@dataclass
class Block:
    """The lines of one sentence: the comments that matter here, and the rows by line number."""

    comments: dict[str, str] = field(default_factory=dict)
    rows: dict[int, list[str]] = field(default_factory=dict)


@dataclass
class Document:
    """What has been read since the last `# newdoc`."""

    name: str
    sentences: list[Sentence] = field(default_factory=list)
    paragraph_starts: set[int] = field(default_factory=lambda: {0})
    notes: dict[str, list[Note]] = field(default_factory=lambda: {"Entity": [], "Discourse": []})


def read_conllu(
    path: str | PathLike[str],
    unit: Unit = "paragraph",
    *,
    phrases: Iterable[Tree] | None = None,
    encoding: str = "utf-8",
) -> list[Paragraph]:
    """The paragraphs of a CoNLL-U file, or a folder of them, with any coreference and RST arcs.

    `# newpar` and `# newdoc` start a paragraph, and arcs between paragraphs are left out. With
    `unit="document"` each document is one `Paragraph`, with all its arcs. `phrases` gives a
    constituency tree for each sentence, such as `read_trees` reads from GUM's bracket files.
    """
    paragraphs = []
    for name, place, data in files(Path(path), "*.conll*"):
        with blame(name):
            text = decode(data, encoding)
            paragraphs += parse_conllu(text, unit, phrases=phrases, name=str(place).rsplit(".conll", 1)[0])
    if not paragraphs:
        raise ValueError(f"{path}: there is no .conllu file in it")
    return paragraphs


def parse_conllu(
    text: str, unit: Unit = "paragraph", *, phrases: Iterable[Tree] | None = None, name: str = ""
) -> list[Paragraph]:
    """As `read_conllu`, from a string. `name` is for a document that has no `# newdoc id`."""
    if unit not in ("paragraph", "document"):
        raise ValueError(f'unit must be "paragraph" or "document", not {unit!r}')
    paragraphs = []
    for document in read_documents(text, name, phrases):
        arcs = coreference_arcs(read_entities(document.notes["Entity"]).values())
        arcs += read_discourse(document.notes["Discourse"], [len(s) for s in document.sentences])
        whole = Paragraph(document.sentences, arcs, document.name)
        starts = sorted(document.paragraph_starts) if unit == "paragraph" else [0]
        paragraphs += whole.split(starts)
    if not paragraphs:
        raise ValueError("there is no sentence in it")
    return paragraphs


def read_documents(text: str, name: str = "", phrases: Iterable[Tree] | None = None) -> list[Document]:
    blocks = list(_blocks(text))
    trees = [None] * len(blocks) if phrases is None else list(phrases)
    if len(trees) != len(blocks):
        raise ValueError(f"{len(trees)} constituency trees were given for {len(blocks)} sentences")
    documents: list[Document] = []
    for block, tree in zip(blocks, trees, strict=True):
        if "newdoc" in block.comments or not documents:
            unnamed = f"{name}#{len(documents) + 1}" if documents else name
            documents.append(Document(block.comments.get("newdoc") or unnamed))
        document = documents[-1]
        if "newpar" in block.comments:
            document.paragraph_starts.add(len(document.sentences))
        words = _words(block, document)
        try:
            if tree is None and "constituency" in block.comments:
                tree = Tree.parse(block.comments["constituency"])
            document.sentences.append(Sentence(words, tree))
        except ValueError as error:
            raise ValueError(f"line {min(block.rows)}: {error}") from None
    return documents


def _blocks(text: str) -> Iterator[Block]:
    """A sentence ends where the numbers start again, so lost or added blank lines change nothing."""
    block, comments, has_words = Block(), {}, False
    for number, line in enumerate(text.split("\n"), 1):
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        if '""' in line:  # a spreadsheet quotes the cells that hold a quote, and doubles it
            cells = [cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell for cell in cells]
        if not any(cells) or cells[0].lstrip('"').startswith("#"):
            if match := COMMENT.match(" ".join(cells).strip()):
                comments[match[1]] = match[2] or ""
            continue
        if len(cells) < 10 or any(cells[10:]):
            raise ValueError(f"line {number}: expected 10 columns with tabs between, and found {len(cells)}")
        row = [cell or "_" for cell in cells[:10]]
        if has_words and (row[0] == "1" or row[0].startswith(("1-", "0."))):
            yield block
            block, has_words = Block(), False
        block.comments |= comments
        block.rows[number], comments = row, {}
        has_words |= row[0].isdigit()
    if block.rows:
        yield block


def _words(block: Block, document: Document) -> list[Word]:
    """The block's words. Its notes go to the document."""
    words: list[Word] = []
    token_end, token_space = 0, True  # of the last token of several words, such as "don't"
    for line, (number, form, lemma, upos, xpos, features, head, relation, _, misc) in block.rows.items():
        match = WORD_ID.fullmatch(number)
        if not match or not match[2] and int(number) != len(words) + 1:
            raise ValueError(f"line {line}: expected word number {len(words) + 1}, and found {number!r}")
        start, space = len(words), "SpaceAfter=No" not in misc
        if match[2] == "-":
            token_end, token_space = int(match[3]), space
            continue
        if not match[2]:
            if head != "_" and not head.isdecimal():
                raise ValueError(f"line {line}: the head must be a word's number, not {head!r}")
            if start < token_end:
                space = token_space and start + 1 == token_end
            governor = None if head == "_" else int(head) - 1
            upos, relation, xpos, features = intern(upos), intern(relation), intern(xpos), intern(features)
            words.append(Word(form, lemma, upos, governor, relation, xpos, features, space))
        for item in misc.split("|"):
            key, _, value = item.partition("=")
            if key in document.notes:
                document.notes[key].append(
                    Note(value, Span(len(document.sentences), start, len(words)), line)
                )
    return words


def write_conllu(paragraphs: Iterable[Paragraph], path: str | PathLike[str]) -> None:
    """Save paragraphs so that `read_conllu` gives them back, with their arcs in GUM's notation."""
    write_bytes(Path(path).expanduser(), format_conllu(paragraphs).encode())


def format_conllu(paragraphs: Iterable[Paragraph]) -> str:
    """The text that `write_conllu` saves. Arcs that the notation cannot hold are refused."""
    paragraphs = [paragraphs] if isinstance(paragraphs, Paragraph) else list(paragraphs)
    lines: list[str] = []
    entity, count = 1, 0
    for name, document in groupby(paragraphs, lambda paragraph: paragraph.document):
        lines += [f"# newdoc id = {name}" if name else "# newdoc", "# global.Entity = eid"]
        unit = 1
        for paragraph in document:
            entities, entity = entity_notes(paragraph, entity)
            units, unit = discourse_notes(paragraph, unit)
            lines.append("# newpar")
            for index, sentence in enumerate(paragraph.sentences):
                count += 1
                lines += [f"# sent_id = {count}", f"# text = {sentence.text}"]
                if sentence.phrases is not None:
                    lines.append(f"# constituency = {sentence.phrases}")
                for at, word in enumerate(sentence.words):
                    lines.append(
                        _row(at, word, Discourse=units.get((index, at)), Entity=entities.get((index, at)))
                    )
                lines.append("")
    text = "\n".join([*lines, ""])
    for index, (given, read) in enumerate(zip(paragraphs, parse_conllu(text), strict=True)):
        if lost := sorted(set(given.arcs) ^ set(read.arcs)):
            raise ValueError(
                f"paragraph {index}: CoNLL-U cannot hold {lost[0]}. It holds coref arcs to the mention "
                "just before, and one named rst arc from each unit, where units do not overlap"
            )
    return text


def _row(index: int, word: Word, **notes: str | None) -> str:
    notes["SpaceAfter"] = None if word.space_after else "No"
    misc = "|".join(f"{key}={value}" for key, value in notes.items() if value)
    head = "_" if word.head is None else str(word.head + 1)
    cells = [word.form, word.lemma, word.upos, word.xpos, word.features, head, word.relation, "_", misc]
    return "\t".join([str(index + 1), *(cell or "_" for cell in cells)])

"""Paragraphs from and to CoNLL-U, the format of Universal Dependencies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import PurePosixPath
from typing import Literal

from ..brackets import escape
from ..readers import conll
from ..readers.folders import read_each
from ..readers.sources import Location, as_path, decode, mapped, write_bytes
from ..tree import Tree
from .annotations import discourse_notes, entity_notes, read_discourse, read_entities
from .paragraph import Paragraph, Sentence, Word, coreference_arcs

Unit = Literal["paragraph", "document"]
# What would break a row, or be stripped or unquoted from its cell.
UNSAFE = r'[^\S ]|[\x00\ud800-\udfff\ufeff]|^ | $|(?<= ) |^"(?=.*"")'


def read_conllu(
    path: Location,
    unit: Unit = "paragraph",
    *,
    phrases: Iterable[Tree] | None = None,
    encoding: str = "utf-8",
    pattern: str | None = None,
) -> list[Paragraph]:
    """Read the paragraphs of a CoNLL-U file or a folder of them, with any coreference and RST arcs.

    Parameters
    ----------
    path : str or Path
        A file, a compressed file, a folder or an archive.
    unit : {"paragraph", "document"}
        By default `# newpar` and `# newdoc` start a paragraph, and arcs between paragraphs are left out.
        With "document", each document is one `Paragraph` with all its arcs.
    phrases : iterable of Tree, optional
        A constituency tree for each sentence of all the files, in order, as `read_trees` gives them.
    encoding : str, default "utf-8"
        The encoding of the files.
    pattern : str, optional
        Which files of a folder to read, such as "*-train.conllu".

    Returns
    -------
    list of Paragraph

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("rain.conllu").write_text("1 Rain rain NOUN _ _ 0 root _ _")
    >>> read_conllu("rain.conllu")
    [<Paragraph 'Rain'; sentences: 1, arcs: 0>]
    """
    trees = None if phrases is None else iter(phrases)

    def read(file: str, place: PurePosixPath, data: bytes) -> list[Paragraph]:
        name = re.sub(r"(?i)\.conll[^/]*$", "", str(place))
        return _paragraphs(decode(data, encoding), unit, trees, name)

    return _all_used([part for parts in read_each(path, pattern, "conllu", read) for part in parts], trees)


def parse_conllu(
    text: str, unit: Unit = "paragraph", *, phrases: Iterable[Tree] | None = None, name: str = ""
) -> list[Paragraph]:
    """Read paragraphs from CoNLL-U in a string.

    Parameters
    ----------
    text : str
        The CoNLL-U itself.
    unit, phrases
        As for `read_conllu`.
    name : str, optional
        The name for a document that has no `# newdoc id`.

    Returns
    -------
    list of Paragraph

    Examples
    --------
    >>> parse_conllu("1 Rain rain NOUN _ _ 0 root _ _")
    [<Paragraph 'Rain'; sentences: 1, arcs: 0>]
    """
    trees = None if phrases is None else iter(phrases)
    return _all_used(_paragraphs(decode(text.encode(), "utf-8"), unit, trees, name), trees)


def _paragraphs(text: str, unit: Unit, trees: Iterator[Tree] | None, name: str) -> list[Paragraph]:
    if unit not in ("paragraph", "document"):
        raise ValueError(f'unit must be "paragraph" or "document", not {unit!r}')
    blocks = []

    def read(block: conll.Block) -> Sentence:
        blocks.append(block)
        if (tree := next(trees, None) if trees else None) is None and trees:
            raise ValueError(f"line {min(block.rows)}: phrases= has no tree left for this sentence")
        return conll.sentence(block, tree)

    if not (all_sentences := mapped(read, conll.blocks(text), text.count("\n1\t"))):
        raise ValueError("there is no sentence in it")
    firsts = [index for index, block in enumerate(blocks) if "newdoc" in block.comments or not index]
    paragraphs, fields = [], ""
    for count, (first, end) in enumerate(pairwise([*firsts, len(blocks)]), 1):
        document, sentences = blocks[first:end], all_sentences[first:end]
        fields = document[0].comments.get("global.Entity", fields)
        arcs = coreference_arcs(read_entities(document, fields).values())
        arcs += read_discourse(document, list(map(len, sentences)))
        title = document[0].comments.get("newdoc") or name + f"#{count}" * (count > 1)
        starts = [index for index, block in enumerate(document) if "newpar" in block.comments or not index]
        whole = Paragraph(sentences, arcs, title)
        paragraphs += whole.split(starts) if unit == "paragraph" and len(starts) > 1 else [whole]
    return paragraphs


def _all_used(paragraphs: list[Paragraph], trees: Iterator[Tree] | None) -> list[Paragraph]:
    if trees and (spare := len(list(trees))):
        count = sum(map(len, paragraphs))
        raise ValueError(f"{count + spare} constituency trees were given for {count} sentences")
    return paragraphs


def write_conllu(paragraphs: Iterable[Paragraph], path: Location) -> None:
    """Save paragraphs so that `read_conllu` gives them back, arcs included.

    Parameters
    ----------
    paragraphs : iterable of Paragraph
        The paragraphs. Arcs that CoNLL-U cannot hold, such as random ones, are refused.
    path : str or Path
        The file to write, in UTF-8. A name that ends in .gz, .bz2 or .xz is compressed.

    Examples
    --------
    >>> write_conllu(parse_conllu("1 Rain rain NOUN _ _ 0 root _ _"), "rain.conllu")
    >>> read_conllu("rain.conllu")[0].text
    'Rain'
    """
    write_bytes(as_path(path), format_conllu(paragraphs).encode())


def format_conllu(paragraphs: Iterable[Paragraph]) -> str:
    r"""Write paragraphs as CoNLL-U in a string.

    Parameters
    ----------
    paragraphs : iterable of Paragraph
        As for `write_conllu`.

    Returns
    -------
    str
        The text that `write_conllu` saves.

    Examples
    --------
    >>> format_conllu(parse_conllu("1 Rain rain NOUN _ _ 0 root _ _")).splitlines()[-3:-1]
    ['# text = Rain', '1\tRain\train\tNOUN\t_\t_\t0\troot\t_\t_']
    """
    paragraphs = [paragraphs] if isinstance(paragraphs, Paragraph) else list(paragraphs)
    lines: list[str] = []
    entity, count = 1, 0
    for name, document in groupby(paragraphs, lambda paragraph: paragraph.document):
        lines += [f"# newdoc id = {name}" if name else "# newdoc", "# global.Entity = eid-etype-head-other"]
        unit = 1
        for paragraph in document:
            entities, entity = entity_notes(paragraph, entity)
            units, unit = discourse_notes(paragraph, unit)
            lines.append("# newpar")
            for index, sentence in enumerate(paragraph.sentences):
                count += 1
                words = "".join(escape(w.form, UNSAFE) + " " * w.space_after for w in sentence.words)
                lines += [f"# sent_id = {count}", f"# text = {words.rstrip()}"]
                if sentence.phrases is not None:
                    lines.append(f"# constituency = {sentence.phrases}")
                for at, word in enumerate(sentence.words):
                    is_last = (index + 1, at + 1) == (len(paragraph), len(sentence))
                    lines.append(
                        _row(
                            at,
                            word,
                            is_last,
                            Discourse=units.get((index, at)),
                            Entity=entities.get((index, at)),
                        )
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


def _row(index: int, word: Word, is_last: bool, **notes: str | None) -> str:
    # UD forbids SpaceAfter=No at the end of a paragraph, so there the attribute has another name.
    notes["LastSpaceAfter" if is_last else "SpaceAfter"] = None if word.space_after else "No"
    misc = "|".join(f"{key}={value}" for key, value in notes.items() if value)
    head = "_" if word.head is None else str(word.head + 1)
    spellings = [escape(word.form, UNSAFE), escape(word.lemma, UNSAFE)]
    cells = [*spellings, word.upos, word.xpos, word.features, head, word.relation, "_", misc]
    return "\t".join([str(index + 1), *(cell or "_" for cell in cells)])

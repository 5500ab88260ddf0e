"""Rebuild parses.conllu.xz. Needs the downloads, and spaCy with en_core_web_sm."""

import lzma
import re
from collections.abc import Iterator
from os.path import commonprefix

from tk_lib.text import Paragraph, Sentence, format_conllu, parse

from ..downloads import fetch, listed
from . import PARSES

SHORTEST, LONGEST = 25, 150  # words in a paragraph
MARKUP = [
    (r":[\w:]+:(?=`)", ""),  # reST roles
    (r"!?\[([^\]]*)\](\([^)]*\)|\[[^\]]*\])", r"\1"),  # Markdown links
    (r"`([^`<]*?)\s*<[^>]*>`_*", r"\1"),  # reST links
    (r"`_+|`|\*(?!\s)|(?<=\S)\*|\[[#^]\w*\]_?|</?\w+/?>", ""),  # emphasis, footnotes and tags
]
NOT_PROSE = re.compile(r"\A( {4}|\t|\s*\.\. )|^\s*([-*+|:=]+\s|\d+\.\s|\[[^\]]+\]:)|://|[{}]", re.MULTILINE)


def prose(text: str, label: str) -> Iterator[str]:
    """The running text of Markdown or reST: no headings, lists, tables or code."""
    text = re.sub(r"(?ms)^\s*(```|~~~).*?^\s*\1", "\n", text)
    # A template speaks in its comments. In a design document they are left over from the template.
    text = re.sub(r"(?s)<!--(.*?)-->", r"\n\n\1\n\n" if label == "meta" else "", text)
    text = re.sub(r"(?m)^#+ .*|^.+\n[-=~^]{3,}$", "", re.sub(r"(?m)^> ?", "", text))
    for block in re.split(r"\n\s*\n", text):
        for pattern, replacement in MARKUP:
            block = re.sub(pattern, replacement, block)
        if SHORTEST <= len(block.split()) <= LONGEST and not NOT_PROSE.search(block):
            yield " ".join(block.split())


def is_new(paragraph: str, seen: set[tuple[str, ...]]) -> bool:
    """Whether most of its runs of four words are new. Projects copy each other's templates."""
    words = re.findall(r"\w+", paragraph.lower())
    runs = set(zip(words, words[1:], words[2:], words[3:], strict=False))
    known = len(runs & seen)
    seen |= runs
    return known < 0.3 * len(runs)


def without_words(paragraph: Paragraph, text: str, name: str) -> Paragraph | None:
    """None if taking out the markup made a word that the file does not have."""
    sentences, end = [], 0
    start = max(text.find(paragraph.text[:25]), 0)
    for sentence in paragraph.sentences:
        words = []
        for word in sentence.words:
            start = text.find(word.form, start) if word.form in text[start:] else text.find(word.form)
            if start < 0:
                return None
            lemma = word.spelling("lemma")
            stem = len(commonprefix([word.form.lower(), lemma]))
            form, edit = f"{start - end}+{len(word.form)}", f"{len(word.form) - stem}+{lemma[stem:]}"
            words.append(word._replace(form=form, lemma=edit, features="_"))
            start = end = start + len(word.form)
        sentences.append(Sentence(words))
    return Paragraph(sentences, document=name)


def main() -> None:
    # Guides first, so that a template's words count for it and not for the documents that kept them.
    files = sorted(listed("design_meta"), key=lambda file: file.label != "meta")
    seen: set[tuple[str, ...]] = set()
    blanks = []
    for file, path in zip(files, fetch(files), strict=True):
        text = path.read_text(encoding="utf-8")
        fresh = [paragraph for paragraph in prose(text, file.label) if is_new(paragraph, seen)]
        blanks += [
            without_words(p, text, file.name) for p in parse(fresh, "spacy", rules=False) if len(p) > 1
        ]
    conllu = re.sub(r"# (text|sent_id) = .*\n", "", format_conllu(filter(None, blanks)))
    PARSES.write_bytes(lzma.compress(conllu.encode(), preset=9 | lzma.PRESET_EXTREME))


if __name__ == "__main__":
    main()

"""The prose of the real design documents and guides, parsed, with no need for a parser.

The texts are not ours to ship. So `parses.conllu.xz` holds spaCy's analysis without the words: a form
is `gap+length` in the downloaded file, and a lemma is `cut+suffix` on the form in lower case.
`python -m tk_data.design.derive` rebuilds it.
"""

import lzma
from pathlib import Path

from tk_lib.text import Paragraph, Sentence, link, parse_conllu

from ..downloads import fetch, listed

PARSES = Path(__file__).parent / "parses.conllu.xz"


def design_paragraphs() -> tuple[list[Paragraph], list[str], list[str]]:
    """Paragraphs with rule-based arcs, their model-made labels ("design" or "meta"), and their projects."""
    files = {file.name: file for file in listed("design_meta")}
    paths = fetch(list(files.values()))
    texts = {name: path.read_text(encoding="utf-8") for name, path in zip(files, paths, strict=True)}
    blanks = parse_conllu(lzma.decompress(PARSES.read_bytes()).decode())
    paragraphs = [link(_with_words(blank, texts[blank.document])) for blank in blanks]
    sources = [files[paragraph.document] for paragraph in paragraphs]
    return paragraphs, [file.label for file in sources], [file.group for file in sources]


def _with_words(blank: Paragraph, text: str) -> Paragraph:
    sentences, end = [], 0
    for sentence in blank.sentences:
        words = []
        for word in sentence.words:
            gap, length = map(int, word.form.split("+"))
            end += gap + length
            form = text[end - length : end]
            cut, suffix = word.lemma.split("+", 1)
            words.append(word._replace(form=form, lemma=form.lower()[: length - int(cut)] + suffix))
        sentences.append(Sentence(words))
    return Paragraph(sentences, document=blank.document)

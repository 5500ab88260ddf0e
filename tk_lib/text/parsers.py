"""Stanza and spaCy behind one face. Neither is imported until it is asked for."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ..readers.objects import grow
from ..tree import Tree
from .paragraph import Paragraph, Sentence, Span, Word, coreference_arcs

PYTHON = f'"{sys.executable}"' if " " in sys.executable else sys.executable  # this one, not the first on PATH


class MissingParserError(ImportError):
    """The error for a parser or a model that is not installed.

    Parameters
    ----------
    what : str
        What is missing.
    *commands : str
        The commands that install it. The message lists them.

    Examples
    --------
    >>> print(MissingParserError("spaCy", "pip install spacy"))
    spaCy is not installed. Run:
        pip install spacy
    """

    def __init__(self, what: str, *commands: str) -> None:
        super().__init__("\n    ".join([f"{what} is not installed. Run:", *commands]))


class Parser(NamedTuple):
    run: Callable[[Sequence[str]], Iterable[Paragraph]]  # in a text, "\n\n" ends a sentence
    identity: str | None  # changes whenever the parses could; None if that cannot be told
    language: str
    finds_coreference: bool


def as_parser(parser: Any, one_sentence: bool = False) -> Parser:
    if isinstance(parser, str) and parser in ("stanza", "spacy"):
        parser = _default_pipeline(parser)
    if hasattr(parser, "bulk_process"):
        return _stanza_parser(parser, one_sentence)
    if hasattr(parser, "pipe_names"):
        return _spacy_parser(parser, one_sentence)
    raise ValueError(f'parser must be "stanza", "spacy" or a pipeline of either, not {parser!r}')


@cache
def _default_pipeline(name: str) -> Any:
    return stanza_pipeline() if name == "stanza" else spacy_pipeline()


def stanza_pipeline(
    language: str = "en", *, constituency: bool = True, coref: bool = True, **options: Any
) -> Any:
    """Load a Stanza pipeline for `parse`, from models that are already downloaded.

    Parameters
    ----------
    language : str, default "en"
        Stanza's code for the language.
    constituency, coref : bool, default True
        Whether to find constituency trees, and coreference. The latter needs `transformers` and `peft`.
    **options
        Passed on to `stanza.Pipeline`.

    Returns
    -------
    stanza.Pipeline

    Examples
    --------
    >>> from tk_lib import text
    >>> pipeline = text.stanza_pipeline("en", coref=False)  # doctest: +SKIP
    """
    processors = "tokenize,pos,lemma,depparse" + ",constituency" * constituency + ",coref" * coref
    options = {"processors": processors, **options}
    place = f", dir={str(options['dir'])!r}" if "dir" in options else ""
    # Building a pipeline also fetches the transformer under the coreference model; stanza.download does not.
    download = f"import stanza; stanza.Pipeline({language!r}, processors={options['processors']!r}{place})"
    commands = [f'{PYTHON} -c "{download}"']
    needed = ["stanza", "transformers", "peft"] if "coref" in options["processors"] else ["stanza"]
    if missing := [package for package in needed if not find_spec(package)]:
        raise MissingParserError(missing[0], f"{PYTHON} -m pip install {' '.join(missing)}", *commands)
    import stanza

    try:
        return stanza.Pipeline(language, **{"download_method": None, "logging_level": "ERROR", **options})
    except OSError as error:
        raise MissingParserError(f"Stanza's model for {language!r}", *commands) from error


def spacy_pipeline(model: str = "en_core_web_sm") -> Any:
    """Load a spaCy pipeline for `parse`, without the named entities, which nothing here uses.

    Parameters
    ----------
    model : str, default "en_core_web_sm"
        The name of an installed model, or its folder.

    Returns
    -------
    spacy.Language

    Examples
    --------
    >>> from tk_lib import text
    >>> pipeline = text.spacy_pipeline()  # doctest: +SKIP
    """
    download = f"{PYTHON} -m spacy download {model}"
    if not find_spec("spacy"):
        raise MissingParserError("spaCy", f"{PYTHON} -m pip install spacy click", download)
    import spacy

    try:
        return spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise MissingParserError(f"spaCy's model {model}", download) from error


def _stanza_parser(pipeline: Any, one_sentence: bool) -> Parser:
    import stanza

    files = [Path(value) for key, value in pipeline.config.items() if key.endswith("_path") and value]
    stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files) if file.is_file()]
    identity = repr((stanza.__version__, sorted(pipeline.config.items()), stamps))
    has_coref = "coref" in pipeline.processors

    def run(texts: Sequence[str]) -> list[Paragraph]:
        settings = pipeline.processors["tokenize"].config
        own = settings.get("no_ssplit", False)
        settings["no_ssplit"] = own or one_sentence
        try:
            # In bulk, Stanza joins the texts, and would find coreference from one into another.
            documents = map(pipeline, texts) if has_coref else pipeline.bulk_process(list(texts))
            return list(map(from_stanza, documents))
        finally:
            settings["no_ssplit"] = own

    return Parser(run, identity, pipeline.lang, has_coref)


def _spacy_parser(pipeline: Any, one_sentence: bool) -> Parser:
    import spacy

    def tokens(text: str) -> Any:
        blocks = [pipeline.make_doc(block) for block in text.split("\n\n")]
        for block in blocks:  # the parser keeps the boundaries that it is given
            for token in block if one_sentence else block[:1]:
                token.is_sent_start = token.i == 0
        return blocks[0] if len(blocks) == 1 else spacy.tokens.Doc.from_docs(blocks)

    identity = None
    if hasattr(pipeline.tokenizer, "to_bytes"):  # a function of the user's could change unseen
        weights = hashlib.sha256(pipeline.to_bytes(exclude=["vocab"])).hexdigest()
        identity = repr((spacy.__version__, pipeline.pipe_names, weights))
    return Parser(
        lambda texts: map(from_spacy, pipeline.pipe(map(tokens, texts))), identity, pipeline.lang, False
    )


def from_stanza(document: Any) -> Paragraph:
    """Convert what Stanza has parsed.

    Parameters
    ----------
    document : stanza.Document
        The parsed text.

    Returns
    -------
    Paragraph
        Its sentences, with their constituency trees and coreference if Stanza found them.

    Examples
    --------
    >>> from tk_lib import text
    >>> paragraph = text.from_stanza(text.stanza_pipeline()("An owl came. It ate."))  # doctest: +SKIP
    """
    sentences = [
        Sentence(list(map(_stanza_word, sentence.words)), _stanza_tree(sentence.constituency))
        for sentence in document.sentences
    ]
    taken: set[Span] = set()
    entities = []
    for chain in document.coref or []:
        # A zero anaphor has a tuple for its place, and no word to hang an arc on.
        spans = [
            Span(m.sentence, m.start_word, m.end_word)
            for m in chain.mentions
            if isinstance(m.start_word, int)
        ]
        kept: list[Span] = []
        # A span is of one entity, whose mentions may nest but not cross.
        for span in sorted(set(spans) - taken):
            if not any(o.sentence == span.sentence and o.start < span.start < o.end < span.end for o in kept):
                kept.append(span)
        taken.update(kept)
        entities.append(kept)
    return Paragraph(sentences, coreference_arcs(entities))


def _stanza_word(word: Any) -> Word:
    head = None if word.head is None else word.head - 1
    space = word is word.parent.words[-1] and bool(word.parent.spaces_after)
    lemma, upos, relation, xpos, features = (
        value or "_" for value in (word.lemma, word.upos, word.deprel, word.xpos, word.feats)
    )
    return Word(word.text, lemma, upos, head, relation, xpos, features, space)


def _stanza_tree(root: Any) -> Tree | None:
    # Its printed form leaves spaces inside tokens unescaped, so walk it.
    return None if root is None else grow(root, lambda node: (node.label, node.children))


def from_spacy(document: Any) -> Paragraph:
    """Convert what spaCy has parsed.

    Parameters
    ----------
    document : spacy.tokens.Doc or spacy.tokens.Span
        The parsed text, or a part of it.

    Returns
    -------
    Paragraph
        Its sentences. The relations stay spaCy's own, which are not those of Universal Dependencies.

    Examples
    --------
    >>> from tk_lib import text
    >>> paragraph = text.from_spacy(text.spacy_pipeline()("An owl came. It ate."))  # doctest: +SKIP
    """
    document = document.as_doc() if hasattr(document, "as_doc") else document
    if not document.has_annotation("DEP"):
        raise ValueError("this spaCy pipeline has no dependency parser")
    sentences = []
    for sentence in document.sents:
        tokens = [token for token in sentence if not token.is_space or token.head == token]
        if all(token.is_space for token in tokens):
            continue
        place = {token.i: index for index, token in enumerate(tokens)}
        words = []
        for token in tokens:
            head = next((place[above.i] for above in token.ancestors if above.i in place), -1)
            space = bool(token.whitespace_) or token.i + 1 == len(document) or token.nbor().is_space
            tags = token.pos_ or "_", head, token.dep_.lower(), token.tag_ or "_", str(token.morph) or "_"
            words.append(Word(token.text.strip() or "_", token.lemma_.strip() or "_", *tags, space))
        sentences.append(Sentence(words))
    return Paragraph(sentences)

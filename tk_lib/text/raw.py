"""From raw text to linked paragraphs, with a progress bar and a cache."""

from __future__ import annotations

import hashlib
import re
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

from platformdirs import user_cache_path

from ..common.progress import Progress
from .conllu import read_conllu, write_conllu
from .linking import link
from .paragraph import Paragraph
from .parsers import as_parser

BATCH = 32  # texts parsed at once; an interrupted call loses no more


def parse(
    texts: Iterable[str],
    parser: Any = "stanza",
    *,
    cache: bool | str | PathLike[str] = True,
    rules: bool = True,
    one_sentence: bool = False,
) -> list[Paragraph]:
    """Parse texts into paragraphs of sentences, with coreference and RST arcs.

    Parameters
    ----------
    texts : iterable of str
        The texts. A line break counts as a space, and a blank line ends a sentence.
    parser : "stanza", "spacy" or a pipeline of either, default "stanza"
        The parser. It must be installed, with its models: nothing is downloaded.
    cache : bool, str or Path, default True
        Where to keep the parses for the next call: in the user's cache folder, in the folder that is
        named, or (False) nowhere.
    rules : bool, default True
        Whether English text gets rule-based RST arcs, and rule-based coreference if the parser has none.
    one_sentence : bool, default False
        Whether to keep each text as one sentence, as is usual for questions and short answers.

    Returns
    -------
    list of Paragraph
        One for each text.

    Examples
    --------
    >>> from tk_lib import text
    >>> text.parse(["An owl came. It ate."], "spacy", cache=False)  # doctest: +SKIP
    [<Paragraph 'An owl came. It ate.'; sentences: 2, arcs: 2>]
    """
    if isinstance(texts, str):
        raise ValueError("parse takes a list of texts; for one, write parse([text])[0]")
    cleaned = [_clean(text, index, one_sentence) for index, text in enumerate(texts)]
    backend = as_parser(parser, one_sentence)
    folder = user_cache_path("tk_lib") / "parses" if cache is True else Path(cache or "").expanduser()
    kinds = ["rst"] if backend.finds_coreference else ["coref", "rst"]

    def file(text: str) -> Path:
        key = f"{backend.identity} {one_sentence}\n{text}"
        return folder / f"{hashlib.sha256(key.encode()).hexdigest()}.conllu"

    distinct, is_cached = list(dict.fromkeys(cleaned)), cache and backend.identity
    parsed: dict[str, Paragraph] = {}
    with Progress("Parsing", len(distinct)) as progress:
        for batch in (distinct[start : start + BATCH] for start in range(0, len(distinct), BATCH)):
            for text in batch if is_cached else []:
                with suppress(OSError, ValueError):  # not there, or damaged: parse it again
                    parsed[text] = replace(read_conllu(file(text))[0], document="")
            missing = [text for text in batch if text not in parsed]
            for text, paragraph in zip(missing, backend.run(missing) if missing else [], strict=True):
                parsed[text] = paragraph
                if is_cached:
                    _store(paragraph, file(text))
            for text in batch:
                if rules and backend.language == "en" and parsed[text].sentences[0].has_dependencies:
                    parsed[text] = link(parsed[text], kinds)
                progress.advance()
    return [parsed[text] for text in cleaned]


def _clean(text: str, index: int, one_sentence: bool) -> str:
    """How the text was wrapped or saved must not change the parse. Only blank lines are kept."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"text {index} must be a string with words in it, not {text!r}")
    lines = "\n".join(normalize("NFC", text).replace("\ufeff", "").strip().splitlines())
    blocks = [" ".join(block.split()) for block in re.split(r"\n\s*\n", lines)]
    return (" " if one_sentence else "\n\n").join(blocks)


def _store(paragraph: Paragraph, path: Path) -> None:
    """Write, then rename, so that no other process reads half a file."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):  # a read-only home costs time on the next call, not this result
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # the files hold the user's texts
        write_conllu([paragraph], draft)
        draft.replace(path)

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
from tqdm import tqdm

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
    """One paragraph for each text.

    `parser` is "stanza", "spacy", or a pipeline of either. English text gets rule-based RST arcs, and
    rule-based coreference if the parser finds none itself; `rules=False` leaves both out. Parses are
    kept as CoNLL-U in the user's cache folder, in the folder `cache`, or (False) nowhere.
    """
    if isinstance(texts, str):
        raise ValueError("parse takes a list of texts; for one, write parse([text])[0]")
    cleaned = [_clean(text, index, one_sentence) for index, text in enumerate(texts)]
    backend = as_parser(parser, one_sentence)
    cache = cache if backend.identity else False
    folder = user_cache_path("tk_lib") / "parses" if cache is True else Path(cache) if cache else None
    identity = f"{backend.identity} {one_sentence}"
    keys = {text: hashlib.sha256(f"{identity}\n{text}".encode()).hexdigest() for text in cleaned}
    parsed: dict[str, Paragraph] = {}
    if folder:
        for text, key in keys.items():
            with suppress(OSError, ValueError):  # not there, or damaged: parse it again
                parsed[text] = replace(read_conllu(folder / f"{key}.conllu")[0], document="")
    missing = [text for text in keys if text not in parsed]
    with tqdm(total=len(missing), desc="Parsing", unit="text", delay=2) as bar:
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            for text, paragraph in zip(batch, backend.run(batch), strict=True):
                parsed[text] = paragraph
                if folder:
                    _store(paragraph, folder / f"{keys[text]}.conllu")
                bar.update()
    if rules and backend.language == "en":
        kinds = ["rst"] if backend.finds_coreference else ["coref", "rst"]
        for text, paragraph in parsed.items():
            if paragraph.sentences[0].has_dependencies:
                parsed[text] = link(paragraph, kinds)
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

"""Vectors for words and sentences, from a sentence-transformer in ONNX format."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.jobs import Job, thread_count

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISIONS = {MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}  # stored models need the same vectors
FILES = "onnx/model.onnx", "tokenizer.json"
WINDOW = 254  # tokens between the two end marks; such models are trained on no more
BATCH = 1024  # tokens
TYPICAL_WORDS = 1000


def embed(
    texts: Iterable[str], model: str | PathLike[str] = MODEL, *, centred: bool = False
) -> NDArray[np.float32]:
    """A vector of length 1 for each text. Texts that mean much the same get a high cosine.

    The vector is the mean over the text's tokens. A long text is read in windows, so all of it counts.
    This needs the extra `vectors`.

    Parameters
    ----------
    texts : iterable of str
        Words, sentences or paragraphs.
    model : str or path
        A model's name on huggingface.co, which is downloaded once, or a folder. It must have the files
        `onnx/model.onnx` and `tokenizer.json`. The default is English, of 90 MB and 384 dimensions.
    centred : bool, default False
        Whether to subtract the mean of the model's vocabulary. All single words point much the same way;
        once centred, unrelated words have a cosine near 0.

    Returns
    -------
    ndarray
        A row for each text.

    Examples
    --------
    >>> owl, hawk, invoice = embed(["owl", "hawk", "invoice"])
    >>> bool(owl @ hawk > owl @ invoice)
    True
    """
    if isinstance(texts, str) or hasattr(texts, "columns"):
        raise ValueError("embed takes a list of texts, such as [text] or one column of a table")
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"text {index} must be a string, not {text!r:.60}")
    tokenizer, session = _load(fspath(model))
    row_of = {text: row for row, text in enumerate(dict.fromkeys(texts or [""]))}
    tokens = [code.ids for code in tokenizer.encode_batch(list(row_of))]
    batches, inputs = list(_batches(tokens)), [wanted.name for wanted in session.get_inputs()]

    def token_sums(ids: NDArray[np.int64]) -> Any:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {name: given[name] for name in inputs})[0].sum(axis=1)

    sums = Job().run(token_sums, [ids for _, ids in batches], thread_count(None), "Embedding")
    vectors = np.zeros((len(tokens), sums[0].shape[1]), np.float32)
    for (rows, _), batch in zip(batches, sums, strict=True):
        np.add.at(vectors, rows, batch)
    vectors = _unit(_unit(vectors) - _centre(fspath(model))) if centred else _unit(vectors)
    return vectors[[row_of[text] for text in texts]]


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@cache
def _centre(model: str) -> NDArray[np.float32]:
    """It comes from the model, not from the user's words, so that no word's vector depends on another's."""
    words = sorted(filter(str.isalpha, _load(model)[0].get_vocab()))
    return np.asarray(embed(words[:: len(words) // TYPICAL_WORDS or 1], model).mean(axis=0))


def _batches(tokens: list[list[int]]) -> Iterator[tuple[list[int], NDArray[np.int64]]]:
    """Windows of equal length, which need no padding, and the text that each comes from."""
    by_length = defaultdict(list)
    for row, (first, *inner, last) in enumerate(tokens):
        for start in range(0, len(inner) or 1, WINDOW):
            window = [first, *inner[start : start + WINDOW], last]
            by_length[len(window)].append((row, window))
    for length, windows in by_length.items():
        for start in range(0, len(windows), BATCH // length):
            batch = windows[start : start + BATCH // length]
            yield [row for row, _ in batch], np.array([window for _, window in batch], np.int64)


@cache
def _load(model: str) -> tuple[Any, Any]:
    weights, vocabulary = model_files(model)
    import onnxruntime
    import tokenizers

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the batches run side by side instead
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    settings = json.loads(vocabulary.read_bytes()) | {"padding": None, "truncation": None}
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
    # Version 1 has this further step, but Stanza's coreference holds the package at version 0.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, session


def model_files(model: str = MODEL, download: bool = True) -> list[Path]:
    """Where a model's weights and tokenizer are. The network is used only if they are not on this machine.

    Parameters
    ----------
    model : str
        As in `embed`.
    download : bool
        Whether to fetch what is absent.

    Returns
    -------
    list of Path
        The two files. It is an ImportError if the extra `vectors` is absent, and an OSError if they are.

    Examples
    --------
    >>> [path.name for path in model_files()]
    ['model.onnx', 'tokenizer.json']
    """
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise ImportError(
            "Vectors need the extra `vectors`. Run:\n"
            f'    "{sys.executable}" -m pip install onnxruntime tokenizers huggingface_hub'
        )
    if (folder := Path(model).expanduser()).is_dir():
        if absent := [name for name in FILES if not (folder / name).is_file()]:
            raise FileNotFoundError(f"the model's folder {folder} has no {absent[0]}")
        return [folder / name for name in FILES]
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetched(name: str, revision: str | None = REVISIONS.get(model)) -> Path:
        if isinstance(path := try_to_load_from_cache(model, name, revision=revision), str):
            return Path(path)
        return Path(hf_hub_download(model, name, revision=revision, local_files_only=not download))

    try:
        return list(map(fetched, FILES))
    except Exception as error:  # the client's errors for a bad name and for a cut line share no class
        raise OSError(
            f"the model {model!r} is not a folder, and could not be fetched from huggingface.co: {error}"
        ) from error

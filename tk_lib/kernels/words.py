"""A similarity between the words of parse trees, from a language model."""

from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from ..text.forms import TAGGED
from ..text.vectors import MODEL, embed
from .cosines import VectorSimilarity
from .items import Item, as_forests


def word_similarity(trees: Iterable[Item], model: str | PathLike[str] = MODEL) -> VectorSimilarity:
    """A `similarity` by which words of one part of speech match as far as their meanings do.

    A word's label is like `owl::noun`, as from `words="tagged"`, or like KeLP's `LEX##owl::n`. Any other
    label matches only itself. This needs the extra `vectors`.

    Parameters
    ----------
    trees : iterable of trees or forests
        Their words are embedded now. Other words are embedded when a kernel first meets them.
    model : str or path
        As in `text.embed`.

    Returns
    -------
    VectorSimilarity

    Examples
    --------
    >>> from tk_lib import Tree
    >>> similarity = word_similarity([Tree.parse("(sleep::verb owl::noun)")])
    >>> round(similarity("owl::noun", "bird::noun"), 1), similarity("owl::noun", "fly::verb")
    (0.4, 0.0)
    """
    labels = dict.fromkeys(label for forest in as_forests(trees) for tree in forest for label in tree.labels)
    if not any(map(_tag, labels)):
        raise ValueError(
            'no label of these trees is a word with its tag, such as owl::noun: make them with words="tagged"'
        )
    if Path(model).is_dir():  # a stored model may be opened from another folder
        model = Path(model).resolve()
    return VectorSimilarity(labels, partial(_vectors, model=model), _tag)


# Stored models refer to these two by name.


def _tag(label: str) -> str | None:
    return match["tag"] if (match := TAGGED.fullmatch(label)) else None


def _vectors(labels: list[str], model: str | PathLike[str]) -> ArrayLike:
    return embed([TAGGED.sub(r"\g<word>", label) for label in labels], model, centred=True)

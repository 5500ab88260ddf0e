"""Severyn and Moschitti's relational trees: two texts, each tagged where it meets the other."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from ..tree import Tree
from .forms import TAGGED

Text = TypeVar("Text", Tree, Sequence[Tree])


def tag_shared(
    first: Text, second: Text, *, levels: int = 2, ignore: Collection[str] | None = None
) -> tuple[Text, Text]:
    """Two texts' trees, with `REL-` before the labels of the nodes above each word that both have.

    A kernel on such pairs can learn where shared words stand, whichever words they are.

    Parameters
    ----------
    first, second : Tree or list of Trees
        A word is a leaf that is the only child of its tag, as in every form but "word". Case is ignored.
    levels : int
        How many nodes above a word are tagged. Two are its part of speech and its phrase or relation.
    ignore : collection of str, optional
        Words that never count; by default, scikit-learn's English stop words. Nor does punctuation.

    Returns
    -------
    tuple
        The pair, as `PairKernel` takes it.

    Examples
    --------
    >>> question = Tree.parse("(S (NP (WP who)) (VP (VBZ feeds)) (NP (DT the) (NN owl)))")
    >>> answer = Tree.parse("(S (NP (DT the) (NN owl)) (VP (VBZ hunts)))")
    >>> print(tag_shared(question, answer)[1])
    (S (REL-NP (DT the) (REL-NN owl)) (VP (VBZ hunts)))
    """
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # a slow import

    if isinstance(ignore, str):
        raise ValueError("ignore takes a list of words")
    ignored = ENGLISH_STOP_WORDS if ignore is None else {word.lower() for word in ignore}
    if levels < 1:
        raise ValueError(f"levels must be 1 or more, not {levels!r}")
    both = set.intersection(*map(_vocabulary, (first, second)))
    shared = {word for word in both if word not in ignored and any(map(str.isalnum, word))}

    def tagged(tree: Tree) -> Tree:
        nodes = {leaf for leaf, word in _words(tree).items() if word in shared}
        labels = list(tree.labels)
        for _ in range(levels):
            nodes = {tree.parents[node] for node in nodes if node}
            for node in nodes:
                labels[node] = f"REL-{tree.labels[node]}"
        return Tree.from_preorder(labels, tree.arities)

    def side(text: Any) -> Any:
        return tagged(text) if isinstance(text, Tree) else list(map(tagged, text))

    return side(first), side(second)


def _vocabulary(text: Any) -> set[str]:
    trees = text if isinstance(text, list | tuple) else [text]
    if not all(isinstance(tree, Tree) for tree in trees):
        raise ValueError(f"expected a Tree or a list of Trees, not {text!r:.60}")
    if not (words := {word for tree in trees for word in _words(tree).values()}):
        raise ValueError(f'{text!r:.60} has no word under a tag, as the forms "chunk" and "relation" have')
    return words


def _words(tree: Tree) -> dict[int, str]:
    leaves = [node for node in range(1, len(tree)) if tree.arities[node - 1 : node + 1] == (1, 0)]
    matches = {leaf: TAGGED.fullmatch(tree.labels[leaf]) for leaf in leaves}
    return {leaf: (match["word"] if match else tree.labels[leaf]).lower() for leaf, match in matches.items()}

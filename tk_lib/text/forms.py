"""A parsed sentence as a tree for the kernels, and the node at which an arc meets it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Literal, NamedTuple

from ..readers.sentence import dependency_tree
from ..tree import Tree
from .paragraph import Sentence, Word

Form = Literal["relation", "word", "phrase", "chunk"] | None
Words = Literal["form", "lemma", "tagged"] | None
TAGGED = re.compile(r"(?:LEX##)?(?P<word>.+)::(?P<tag>[^>]+)")  # KeLP's labels begin with LEX##
CHUNKS = {"NOUN": "NP", "PROPN": "NP", "PRON": "NP", "NUM": "NP", "VERB": "VP", "AUX": "VP"}
CHUNKS |= {"ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP", "SCONJ": "SBAR"}
# The relations, in UD and in spaCy, by which a word joins the chunk that follows it.
MODIFIERS = {"det", "predet", "poss", "amod", "nmod", "nummod", "quantmod", "compound"}
MODIFIERS |= {"aux", "auxpass", "neg", "advmod"}


class Shaped(NamedTuple):
    tree: Tree
    node_of: Callable[[int, int], int]  # the node that stands for the words range(start, end)


def sentence_tree(sentence: Sentence, form: Form = None, words: Words = "lemma") -> Tree:
    """The sentence as a tree.

    Parameters
    ----------
    sentence : Sentence
        One of a paragraph's `sentences`.
    form : {"relation", "word", "phrase", "chunk"}, optional
        The first two arrange the dependencies around relations or around words. "phrase" is the
        constituency tree. "chunk" is a flat row of short phrases, found from the dependencies.
        The default is "relation", or "phrase" for a sentence without dependencies.
    words : {"lemma", "form", "tagged", None}
        How words are spelt, always in lower case. "tagged" is the lemma with its part of speech,
        which `word_similarity` needs. None keeps the grammar alone.

    Returns
    -------
    Tree

    Examples
    --------
    >>> owls = Word("Owls", "owl", "NOUN", head=1, relation="nsubj", xpos="NNS")
    >>> sentence = Sentence([owls, Word("sleep", "sleep", "VERB", head=-1, relation="root", xpos="VBP")])
    >>> print(sentence_tree(sentence))
    (root (nsubj (NOUN owl)) (VERB sleep))
    >>> print(sentence_tree(sentence, "word", "tagged"))
    (sleep::verb (owl::noun nsubj NOUN) root VERB)
    >>> print(sentence_tree(sentence, "chunk"))
    (S (NP (NNS owl)) (VP (VBP sleep)))
    """
    return shape(sentence, form, words).tree


def shape(sentence: Sentence, form: Form, words: Words) -> Shaped:
    if not isinstance(sentence, Sentence):
        raise ValueError(f"expected one of a paragraph's `sentences`, not a {type(sentence).__name__}")
    if words not in ("form", "lemma", "tagged", None):
        raise ValueError(f'words must be "form", "lemma", "tagged" or None, not {words!r}')
    if form not in ("relation", "word", "phrase", "chunk", None):
        raise ValueError(f'form must be "relation", "word", "phrase" or "chunk", not {form!r}')
    if form == "chunk":
        return _phrase_tree(replace(sentence, phrases=_chunks(sentence)), words)
    if form == "phrase" or form is None and not sentence.has_dependencies:
        return _phrase_tree(sentence, words)
    tree, nodes = dependency_tree(sentence, form == "word", partial(_label, words=words) if words else None)
    return Shaped(tree, lambda start, end: nodes[sentence.head_of(start, end)])


def _label(word: Word, words: str) -> str:
    if words != "tagged":
        return word.spelling(words)
    # The first letter of a Penn tag is about as coarse as a universal tag.
    return f"{word.spelling('lemma')}::{word.xpos[:1] if word.upos == '_' else word.upos}".lower()


def _chunks(sentence: Sentence) -> Tree:
    """A chunk is a word with the modifiers that stand right before it."""
    chunks, end = [], len(sentence)
    while end:
        start, inside = end - 1, set(sentence.dependents[end - 1])
        while start - 1 in inside and sentence.words[start - 1].relation.partition(":")[0] in MODIFIERS:
            start -= 1
            inside.update(sentence.dependents[start])
        words = sentence.words[start:end]
        leaves = [Tree(word.upos if word.xpos == "_" else word.xpos, [word.form]) for word in words]
        chunks.append(Tree(CHUNKS.get(words[-1].upos, "O"), leaves))
        end = start
    return Tree("S", chunks[::-1])


def _phrase_tree(sentence: Sentence, words: Words) -> Shaped:
    phrases = sentence.phrases
    if phrases is None:
        raise ValueError(f'form="phrase" needs a constituency tree, and {sentence.text!r} has none')
    labels, arities = list(phrases.labels), list(phrases.arities)
    leaves = [node for node, arity in enumerate(arities) if not arity]
    keep = [True] * len(phrases)
    for leaf, word in zip(leaves, sentence.words, strict=True):
        labels[leaf] = _label(word, words) if words else "_"
        if not words and leaf and arities[leaf - 1] == 1:  # the word's tag becomes the leaf
            keep[leaf], arities[leaf - 1] = False, 0
    kept = [node for node in range(len(phrases)) if keep[node]]
    new_index = list(accumulate(keep, initial=-1))[1:]

    def node_of(start: int, end: int) -> int:
        # Punctuation at a unit's edge hangs high in the tree, and would make its phrase the whole sentence.
        inside = [i for i in range(start, end) if not sentence.words[i].is_punctuation] or [start]
        node, last = leaves[inside[0]], leaves[inside[-1]]
        while node + phrases.sizes[node] <= last:
            node = phrases.parents[node]
        while node and phrases.arities[node - 1] == 1 and labels[node - 1] not in ("ROOT", "TOP", ""):
            node -= 1  # of (NP (PRP it)), the phrase is the NP
        return new_index[node]

    return Shaped(Tree.from_preorder([labels[n] for n in kept], [arities[n] for n in kept]), node_of)

"""A parsed sentence as a tree for the kernels, and the node at which an arc meets it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate
from typing import Literal, NamedTuple

from ..tree import Tree
from .paragraph import Sentence

Form = Literal["relation", "word", "phrase"] | None
Words = Literal["form", "lemma"] | None


class Shaped(NamedTuple):
    tree: Tree
    node_of: Callable[[int, int], int]  # the node that stands for the words range(start, end)


def sentence_tree(sentence: Sentence, form: Form = None, words: Words = "lemma") -> Tree:
    """The sentence as a tree. For "owls sleep":

    form="relation"   (root (nsubj (NOUN owl)) (VERB sleep))
    form="word"       (sleep (owl nsubj NOUN) root VERB)
    form="phrase"     (S (NP (NNS owl)) (VP (VBP sleep)))

    The default is "relation", or "phrase" for a sentence without dependencies. `words` is "form"
    or "lemma", both in lower case, or None for the grammar alone.
    """
    return shape(sentence, form, words).tree


def shape(sentence: Sentence, form: Form, words: Words) -> Shaped:
    if words not in ("form", "lemma", None):
        raise ValueError(f'words must be "form", "lemma" or None, not {words!r}')
    if form not in ("relation", "word", "phrase", None):
        raise ValueError(f'form must be "relation", "word" or "phrase", not {form!r}')
    if form == "phrase" or form is None and not sentence.has_dependencies:
        return _phrase_tree(sentence, words)
    return _dependency_tree(sentence, form == "word", words)


def _dependency_tree(sentence: Sentence, word_centred: bool, words: Words) -> Shaped:
    nodes: list[tuple[str, int]] = []  # labels and arities, in pre-order
    node_of_word = {}
    waiting: list[int | list[tuple[str, int]]] = [*sentence.dependents[-1]]  # words, and finished children
    while waiting:
        index = waiting.pop()
        if isinstance(index, list):
            nodes += index
            continue
        word = sentence.words[index]
        tag = word.xpos if word.upos == "_" else word.upos
        children: list[int | list[tuple[str, int]]] = [*sentence.dependents[index]]
        if not word_centred:
            label = word.relation
            place = sum(dependent < index for dependent in sentence.dependents[index])
            children.insert(place, [(tag, 1), (word.spelling(words), 0)] if words else [(tag, 0)])
        elif words:
            label = word.spelling(words)
            children += [[(word.relation, 0)], [(tag, 0)]]
        else:
            label = tag
            children.append([(word.relation, 0)])
        node_of_word[index] = len(nodes)
        nodes.append((label, len(children)))
        waiting += reversed(children)
    tree = Tree._unchecked(*zip(*nodes, strict=True))
    return Shaped(tree, lambda start, end: node_of_word[sentence.head_of(start, end)])


def _phrase_tree(sentence: Sentence, words: Words) -> Shaped:
    phrases = sentence.phrases
    if phrases is None:
        raise ValueError(f'form="phrase" needs a constituency tree, and {sentence.text!r} has none')
    labels, arities = list(phrases.labels), list(phrases.arities)
    leaves = [node for node, arity in enumerate(arities) if not arity]
    keep = [True] * len(phrases)
    for leaf, word in zip(leaves, sentence.words, strict=True):
        labels[leaf] = word.spelling(words) if words else "_"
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

"""A parsed sentence, and the tree of its dependencies."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..tree import Tree


class Word(NamedTuple):
    """One word of a parsed sentence. As in CoNLL-U, "_" stands for a value that is not known.

    Attributes
    ----------
    form, lemma : str
        The word as it is written, and as a dictionary lists it.
    upos, xpos : str
        Its part of speech, in Universal Dependencies' tags and in the treebank's own.
    head : int or None
        The index of the word that it depends on: -1 for a root, and None if there is no parse.
    relation : str
        Its relation to that word, such as "nsubj".
    features : str
        Its morphology, such as "Number=Plur".
    space_after : bool
        Whether a space follows it in the text.
    is_punctuation : bool
        Whether it is tagged as punctuation, or has no tag and no letter or digit.

    Examples
    --------
    >>> Word("Owls", "owl", "NOUN", head=1, relation="nsubj").is_punctuation
    False
    """

    form: str
    lemma: str = "_"
    upos: str = "_"
    head: int | None = None
    relation: str = "_"
    xpos: str = "_"
    features: str = "_"
    space_after: bool = True

    @property
    def is_punctuation(self) -> bool:
        return self.upos == "PUNCT" or self.upos == "_" and not any(map(str.isalnum, self.form))

    def spelling(self, words: str) -> str:
        """The word in lower case.

        Parameters
        ----------
        words : {"form", "lemma"}
            Which spelling to give. The form stands in for a missing lemma.

        Returns
        -------
        str

        Examples
        --------
        >>> Word("Owls", "owl").spelling("form")
        'owls'
        """
        return (self.lemma if words == "lemma" and self.lemma != "_" else self.form).lower()


@dataclass(frozen=True)
class Sentence:
    """Words with a dependency tree, a constituency tree, or both.

    Parameters
    ----------
    words : sequence of Word
        The words. Their heads, if they have any, make the dependency tree. It may have several roots.
    phrases : Tree, optional
        The constituency tree, with one leaf for each word.

    Attributes
    ----------
    text : str
        The words, joined as they were written.
    has_dependencies : bool
        Whether the words have heads.
    dependents, depths : dict
        By the index of a word, the words that depend on it, and its distance from the root.

    Examples
    --------
    >>> sentence = Sentence([Word("Owls", head=1), Word("hunt", head=-1)])
    >>> sentence.text, sentence.dependents[1]
    ('Owls hunt', [0])
    """

    words: Sequence[Word]
    phrases: Tree | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", tuple(self.words))
        if not self.words:
            raise ValueError("a sentence needs at least one word")
        if self.phrases is not None and (leaves := self.phrases.arities.count(0)) != len(self):
            raise ValueError(f"the constituency tree has {leaves} leaves for {len(self)} words")
        if self.has_dependencies:
            self._check_heads()
        elif self.phrases is None:
            raise ValueError("the sentence is not parsed: it has neither heads nor a constituency tree")

    def _check_heads(self) -> None:
        places = range(-1, len(self))
        for word in self.words:
            if word.head is None or word.head not in places:
                raise ValueError(f"the head of {word.form!r} is not a word of its sentence")
        if len(self.depths) != len(self):
            raise ValueError("the heads of the sentence form a cycle")

    @classmethod
    def from_brackets(cls, tree: Tree | str) -> Sentence:
        """Make the sentence whose words are the leaves of a constituency tree.

        Parameters
        ----------
        tree : Tree or str
            The tree, or its brackets.

        Returns
        -------
        Sentence

        Examples
        --------
        >>> Sentence.from_brackets("(S (N owls) (V hunt))").text
        'owls hunt'
        """
        tree = Tree.parse(tree) if isinstance(tree, str) else tree
        leaves = [node for node, arity in enumerate(tree.arities) if not arity]
        return cls([Word(tree.labels[leaf], xpos=tree.labels[tree.parents[leaf]]) for leaf in leaves], tree)

    @property
    def has_dependencies(self) -> bool:
        return any(word.head is not None for word in self.words)

    @cached_property
    def dependents(self) -> dict[int, list[int]]:
        """Each word's dependents, left to right. The roots are the dependents of -1."""
        dependents: dict[int, list[int]] = {index: [] for index in range(-1, len(self))}
        for index, word in enumerate(self.words):
            if word.head is None:
                raise ValueError(f"this needs a dependency tree, and {self.text!r} has none")
            dependents[word.head].append(index)
        return dependents

    @cached_property
    def depths(self) -> dict[int, int]:
        """Each word's distance from the root. Heads come before their dependents."""
        depths, waiting = {}, [(root, 0) for root in self.dependents[-1]]
        while waiting:
            index, depth = waiting.pop()
            depths[index] = depth
            for dependent in self.dependents[index]:
                waiting.append((dependent, depth + 1))
        return depths

    def head_of(self, start: int, end: int) -> int:
        """Find the word of a stretch that is nearest the root. Punctuation counts only if it is alone.

        Parameters
        ----------
        start, end : int
            The stretch is the words `range(start, end)`.

        Returns
        -------
        int
            The index of that word.

        Examples
        --------
        >>> sentence = Sentence([Word("Owls", head=1), Word("hunt", head=-1)])
        >>> sentence.head_of(0, 2)
        1
        """
        return min(range(start, end), key=lambda i: (self.words[i].is_punctuation, self.depths[i]))

    @property
    def text(self) -> str:
        return "".join(word.form + " " * word.space_after for word in self.words).rstrip()

    def __len__(self) -> int:
        return len(self.words)


def dependency_tree(
    sentence: Sentence, word_centred: bool, spell: Callable[[Word], str] | None
) -> tuple[Tree, dict[int, int]]:
    """The tree around words or around relations, and each word's node. Without `spell` it has no words."""
    roots = sentence.dependents[-1]
    nodes = [("ROOT", len(roots))] if len(roots) > 1 else []  # labels and arities, in pre-order
    node_of_word = {}
    waiting: list[int | list[tuple[str, int]]] = [*reversed(roots)]  # words, and finished children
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
            place = bisect(sentence.dependents[index], index)
            children.insert(place, [(tag, 1), (spell(word), 0)] if spell else [(tag, 0)])
        elif spell:
            label = spell(word)
            children += [[(word.relation, 0)], [(tag, 0)]]
        else:
            label = tag
            children.append([(word.relation, 0)])
        node_of_word[index] = len(nodes)
        nodes.append((label, len(children)))
        waiting += reversed(children)
    return Tree._unchecked(*zip(*nodes, strict=True)), node_of_word

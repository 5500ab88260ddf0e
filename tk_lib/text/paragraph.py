"""Parsed sentences, and the typed arcs that tie them into a paragraph."""

from __future__ import annotations

import random
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ..tree import Tree


class Word(NamedTuple):
    """`head` is the index of the word that this one depends on: -1 for the root, None if unparsed."""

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
        """The "form" or the "lemma", in lower case. The form stands in for a missing lemma."""
        return (self.lemma if words == "lemma" and self.lemma != "_" else self.form).lower()


@dataclass(frozen=True)
class Sentence:
    """Words with a dependency tree (their heads), a constituency tree (`phrases`), or both."""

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
        for word in self.words:
            if word.head is None or not -1 <= word.head < len(self):
                raise ValueError(f"the head of {word.form!r} is not a word of its sentence")
        if (roots := sum(word.head == -1 for word in self.words)) != 1:
            raise ValueError(f"the sentence has {roots} roots, and needs exactly one")
        if len(self.depths) != len(self):
            raise ValueError("the heads of the sentence form a cycle")

    @classmethod
    def from_brackets(cls, tree: Tree | str) -> Sentence:
        """The sentence at the leaves of a constituency tree."""
        tree = Tree.parse(tree) if isinstance(tree, str) else tree
        leaves = [node for node, arity in enumerate(tree.arities) if not arity]
        return cls([Word(tree.labels[leaf], xpos=tree.labels[tree.parents[leaf]]) for leaf in leaves], tree)

    @property
    def has_dependencies(self) -> bool:
        return any(word.head is not None for word in self.words)

    @cached_property
    def dependents(self) -> dict[int, list[int]]:
        """Each word's dependents, left to right. The root is the one dependent of -1."""
        dependents: dict[int, list[int]] = {index: [] for index in range(-1, len(self))}
        for index, word in enumerate(self.words):
            if word.head is None:
                raise ValueError(f"this needs a dependency tree, and {self.text!r} has none")
            dependents[word.head].append(index)
        return dependents

    @cached_property
    def depths(self) -> dict[int, int]:
        """Each word's distance from the root. Heads come before their dependents."""
        depths, waiting = {}, [(self.dependents[-1][0], 0)]
        while waiting:
            index, depth = waiting.pop()
            depths[index] = depth
            waiting += [(dependent, depth + 1) for dependent in self.dependents[index]]
        return depths

    def head_of(self, start: int, end: int) -> int:
        """The word in `range(start, end)` nearest the root; punctuation only if there is nothing else."""
        return min(range(start, end), key=lambda i: (self.words[i].is_punctuation, self.depths[i]))

    @property
    def text(self) -> str:
        return "".join(word.form + " " * word.space_after for word in self.words).rstrip()

    def __len__(self) -> int:
        return len(self.words)


class Span(NamedTuple):
    """The words `range(start, end)` of one sentence: a mention or a discourse unit. All count from 0."""

    sentence: int
    start: int
    end: int


class Arc(NamedTuple):
    """A "coref" arc points from a mention to the one before; an "rst" arc from satellite to nucleus."""

    kind: str
    source: Span
    target: Span
    relation: str = ""

    @property
    def is_within(self) -> bool:
        """Whether both ends are in one sentence."""
        return self.source.sentence == self.target.sentence

    def moved(self, sentences: int) -> Arc:
        source, target = (Span(at + sentences, start, end) for at, start, end in (self.source, self.target))
        return Arc(self.kind, source, target, self.relation)


@dataclass(frozen=True, repr=False)
class Paragraph:
    """Sentences and arcs. `document` names the text that they come from, so that folds can keep it whole."""

    sentences: Sequence[Sentence]
    arcs: Sequence[Arc] = ()
    document: str = ""

    def __post_init__(self) -> None:
        arcs = {Arc(arc.kind, Span(*arc.source), Span(*arc.target), arc.relation) for arc in self.arcs}
        object.__setattr__(self, "sentences", tuple(self.sentences))
        object.__setattr__(self, "arcs", tuple(sorted(arcs)))
        if not self.sentences:
            raise ValueError("a paragraph needs at least one sentence")
        for arc in self.arcs:
            for sentence, start, end in (arc.source, arc.target):
                if not (0 <= sentence < len(self) and 0 <= start < end <= len(self.sentences[sentence])):
                    raise ValueError(f"{arc} has an end outside the paragraph")

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def text_of(self, span: Span) -> str:
        return " ".join(word.form for word in self.sentences[span.sentence].words[span.start : span.end])

    def head_word(self, span: Span) -> Word:
        sentence = self.sentences[span.sentence]
        return sentence.words[sentence.head_of(span.start, span.end)]

    def with_arcs(self, arcs: Iterable[Arc]) -> Paragraph:
        """The same sentences with these arcs in the place of their own."""
        return replace(self, arcs=tuple(arcs))

    def excerpt(self, start: int, end: int) -> Paragraph:
        """The sentences `range(start, end)`, with the arcs that stay among them."""
        if not 0 <= start < min(end, len(self)):
            raise ValueError(f"a paragraph of {len(self)} sentences has none from {start} to {end}")
        return self.split([start, end] if end < len(self) else [start])[0]

    def split(self, starts: Sequence[int]) -> list[Paragraph]:
        """The parts that begin at these sentences, in rising order. Arcs between parts are left out."""
        if not all(0 <= start < end for start, end in pairwise([*starts, len(self)])):
            raise ValueError(f"the starts must rise, from 0 to at most {len(self) - 1}; they are {starts}")
        arcs: list[list[Arc]] = [[] for _ in starts]
        for arc in self.arcs:
            part = bisect(starts, arc.source.sentence) - 1
            if part >= 0 and part == bisect(starts, arc.target.sentence) - 1:
                arcs[part].append(arc.moved(-starts[part]))
        return [
            Paragraph(self.sentences[start:end], inside, self.document)
            for (start, end), inside in zip(pairwise([*starts, len(self)]), arcs, strict=True)
        ]

    def passages(self, words: int) -> list[Paragraph]:
        """Runs of whole sentences, each of at least `words` words. A short rest joins the last run."""
        starts, count = [0], 0
        for index, sentence in enumerate(self.sentences, 1):
            count += len(sentence)
            if count >= words:
                starts.append(index)
                count = 0
        return self.split(starts[:-1] or [0])

    def __len__(self) -> int:
        return len(self.sentences)

    def __repr__(self) -> str:
        return f"<Paragraph {self.text[:60]!r}; sentences: {len(self)}, arcs: {len(self.arcs)}>"


def join(paragraphs: Iterable[Paragraph]) -> Paragraph:
    """The paragraphs as one, such as a whole document. It takes the last one's `document`."""
    sentences: list[Sentence] = []
    arcs, document = [], ""
    for paragraph in paragraphs:
        arcs += [arc.moved(len(sentences)) for arc in paragraph.arcs]
        sentences += paragraph.sentences
        document = paragraph.document
    return Paragraph(sentences, arcs, document)


def coreference_arcs(entities: Iterable[Iterable[Span]]) -> list[Arc]:
    """An arc from each mention of an entity to the mention before it."""
    return [
        Arc("coref", mention, before)
        for mentions in entities
        for before, mention in pairwise(sorted(set(mentions)))
    ]


def random_arcs(paragraph: Paragraph, seed: int = 0) -> Paragraph:
    """A control: each arc keeps its kind, its relation and whether it leaves its sentence, and no more."""
    draw = random.Random(f"{seed} {paragraph.text}")

    def any_word(sentence: int) -> Span:
        word = draw.randrange(len(paragraph.sentences[sentence]))
        return Span(sentence, word, word + 1)

    arcs = []
    # Sorted, so that the old arcs' places cannot show through their order.
    kept = sorted((a.kind, a.relation, not a.is_within) for a in paragraph.arcs)
    for kind, relation, crosses in kept:
        sentences = draw.sample(range(len(paragraph)), 1 + crosses)
        arcs.append(Arc(kind, any_word(sentences[0]), any_word(sentences[-1]), relation))
    return paragraph.with_arcs(arcs)

"""Paragraphs: sentences, and the typed arcs that tie them together."""

from __future__ import annotations

import random
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ..readers.sentence import Sentence as Sentence
from ..readers.sentence import Word as Word


class Span(NamedTuple):
    """A stretch of one sentence, such as a mention or a discourse unit.

    Attributes
    ----------
    sentence : int
        The index of the sentence in its paragraph.
    start, end : int
        The stretch is the words `range(start, end)`. All indices count from 0.

    Examples
    --------
    >>> Span(0, 2, 4)
    Span(sentence=0, start=2, end=4)
    """

    sentence: int
    start: int
    end: int


class Arc(NamedTuple):
    """A tie between two stretches of a paragraph.

    Attributes
    ----------
    kind : str
        "coref", "rst", or a kind of your own.
    source, target : Span
        A "coref" arc points from a mention to the one before it, and an "rst" arc from satellite to nucleus.
    relation : str
        The name of the relation, such as "causal-cause". It may be empty.
    is_within : bool
        Whether both ends are in one sentence.

    Examples
    --------
    >>> Arc("coref", Span(1, 0, 1), Span(0, 0, 1)).is_within
    False
    """

    kind: str
    source: Span
    target: Span
    relation: str = ""

    @property
    def is_within(self) -> bool:
        """Whether both ends are in one sentence."""
        return self.source.sentence == self.target.sentence

    def moved(self, sentences: int) -> Arc:
        """The same arc, with both ends in later or earlier sentences.

        Parameters
        ----------
        sentences : int
            What to add to the index of each end's sentence.

        Returns
        -------
        Arc

        Examples
        --------
        >>> Arc("coref", Span(1, 0, 1), Span(0, 0, 1)).moved(2).source
        Span(sentence=3, start=0, end=1)
        """
        source, target = (Span(at + sentences, start, end) for at, start, end in (self.source, self.target))
        return Arc(self.kind, source, target, self.relation)


@dataclass(frozen=True, repr=False)
class Paragraph:
    """Sentences, and the arcs that tie them together.

    Parameters
    ----------
    sentences : sequence of Sentence
        At least one sentence.
    arcs : sequence of Arc, optional
        The arcs. They are kept sorted, each once.
    document : str, optional
        The name of the text that the paragraph comes from, so that folds can keep that text whole.

    Attributes
    ----------
    text : str
        The sentences, joined by spaces.

    Examples
    --------
    >>> two = Paragraph([Sentence.from_brackets(tree) for tree in ["(S owls hunt)", "(S they eat)"]])
    >>> two
    <Paragraph 'owls hunt they eat'; sentences: 2, arcs: 0>
    """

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
        """The words of a stretch.

        Parameters
        ----------
        span : Span
            The stretch, such as an end of an arc.

        Returns
        -------
        str
            Its words, with spaces between them.

        Examples
        --------
        >>> Paragraph([Sentence.from_brackets("(S old owls hunt)")]).text_of(Span(0, 0, 2))
        'old owls'
        """
        return " ".join(word.form for word in self.sentences[span.sentence].words[span.start : span.end])

    def head_word(self, span: Span) -> Word:
        """The word of a stretch that is nearest the root of its sentence.

        Parameters
        ----------
        span : Span
            The stretch. Its sentence must have dependencies.

        Returns
        -------
        Word

        Examples
        --------
        >>> sentence = Sentence([Word("Owls", head=1), Word("hunt", head=-1)])
        >>> Paragraph([sentence]).head_word(Span(0, 0, 2)).form
        'hunt'
        """
        sentence = self.sentences[span.sentence]
        return sentence.words[sentence.head_of(span.start, span.end)]

    def with_arcs(self, arcs: Iterable[Arc]) -> Paragraph:
        """The same sentences with other arcs.

        Parameters
        ----------
        arcs : iterable of Arc
            The arcs to have in the place of this paragraph's own.

        Returns
        -------
        Paragraph

        Examples
        --------
        >>> two = Paragraph([Sentence.from_brackets(tree) for tree in ["(S owls hunt)", "(S they eat)"]])
        >>> two.with_arcs([Arc("coref", Span(1, 0, 1), Span(0, 0, 1))])
        <Paragraph 'owls hunt they eat'; sentences: 2, arcs: 1>
        """
        return replace(self, arcs=tuple(arcs))

    def excerpt(self, start: int, end: int) -> Paragraph:
        """A run of sentences, with the arcs that stay among them.

        Parameters
        ----------
        start, end : int
            The run is the sentences `range(start, end)`.

        Returns
        -------
        Paragraph

        Examples
        --------
        >>> two = Paragraph([Sentence.from_brackets(tree) for tree in ["(S owls hunt)", "(S they eat)"]])
        >>> two.excerpt(1, 2).text
        'they eat'
        """
        if not 0 <= start < min(end, len(self)):
            raise ValueError(f"a paragraph of {len(self)} sentences has none from {start} to {end}")
        return self.split([start, end] if end < len(self) else [start])[0]

    def split(self, starts: Sequence[int]) -> list[Paragraph]:
        """Cut the paragraph into parts. Arcs between parts are left out.

        Parameters
        ----------
        starts : sequence of int
            The first sentence of each part, in rising order.

        Returns
        -------
        list of Paragraph

        Examples
        --------
        >>> two = Paragraph([Sentence.from_brackets(tree) for tree in ["(S owls hunt)", "(S they eat)"]])
        >>> [part.text for part in two.split([0, 1])]
        ['owls hunt', 'they eat']
        """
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
        """Cut the paragraph into runs of whole sentences, of about equal length.

        Parameters
        ----------
        words : int
            The least number of words in a run. A shorter rest joins the last run.

        Returns
        -------
        list of Paragraph

        Examples
        --------
        >>> two = Paragraph([Sentence.from_brackets(tree) for tree in ["(S owls hunt)", "(S they eat)"]])
        >>> len(two.passages(2)), len(two.passages(3))
        (2, 1)
        """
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
    """Put paragraphs together as one, such as a whole document.

    Parameters
    ----------
    paragraphs : iterable of Paragraph
        The parts, in order.

    Returns
    -------
    Paragraph
        All their sentences and arcs. It takes the last part's `document`.

    Examples
    --------
    >>> one = Paragraph([Sentence.from_brackets("(S owls hunt)")])
    >>> join([one, one]).text
    'owls hunt owls hunt'
    """
    sentences: list[Sentence] = []
    arcs, document = [], ""
    for paragraph in paragraphs:
        arcs += [arc.moved(len(sentences)) for arc in paragraph.arcs]
        sentences += paragraph.sentences
        document = paragraph.document
    return Paragraph(sentences, arcs, document)


def coreference_arcs(entities: Iterable[Iterable[Span]]) -> list[Arc]:
    """Turn the mentions of entities into arcs.

    Parameters
    ----------
    entities : iterable of iterables of Span
        For each entity, its mentions in any order.

    Returns
    -------
    list of Arc
        An arc from each mention to the mention of the same entity before it.

    Examples
    --------
    >>> (arc,) = coreference_arcs([[Span(0, 0, 1), Span(1, 0, 1)]])
    >>> arc.source.sentence, arc.target.sentence
    (1, 0)
    """
    return [
        Arc("coref", mention, before)
        for mentions in entities
        for before, mention in pairwise(sorted(set(mentions)))
    ]


def random_arcs(paragraph: Paragraph, seed: int = 0) -> Paragraph:
    """Move the arcs to random words, as a control for experiments.

    Each arc keeps its kind, its relation and whether it leaves its sentence, and nothing else.

    Parameters
    ----------
    paragraph : Paragraph
        The paragraph with its real arcs.
    seed : int, default 0
        The same seed and text give the same arcs.

    Returns
    -------
    Paragraph

    Examples
    --------
    >>> two = Paragraph([Sentence.from_brackets(tree) for tree in ["(S owls hunt)", "(S they eat)"]])
    >>> linked = two.with_arcs([Arc("coref", Span(1, 0, 1), Span(0, 0, 1))])
    >>> [(arc.kind, arc.is_within) for arc in random_arcs(linked).arcs]
    [('coref', False)]
    """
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

"""For 07: tell a paragraph from the same sentences in another order."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, pairwise, product

import numpy as np

from tk_lib import Kernel, PairKernel, Tree
from tk_lib.learners.folds import deal_folds
from tk_lib.text import Paragraph, link

from .study import Floats
from .table import Table

FOLDS = 5
PENALTIES = (1, 10, 100)


class Shuffles:
    """Each paragraph of three sentences or more, and a shuffled copy. The rules link both afresh.

    A method's result has a number for each pair: 1 if it prefers the real order, 0 if not, 0.5 for a tie.
    """

    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        real = [p.with_arcs([]) for p in paragraphs if len(p) > 2 and len(set(p.sentences)) > 1]
        self.pairs = [(link(paragraph), link(_shuffled(paragraph))) for paragraph in real]
        self.groups = np.unique([paragraph.document for paragraph in real], return_inverse=True)[1]
        self.folds = deal_folds(np.zeros_like(self.groups), self.groups, FOLDS)

    def gram(self, kernel: Kernel, forest: Callable[[Paragraph], Sequence[Tree]]) -> Floats:
        """The preference kernel between the pairs, scaled so that its diagonal is 1 on average."""
        gram = (
            PairKernel(kernel, "preference").gram([(forest(a), forest(b)) for a, b in self.pairs]).round(10)
        )
        return np.asarray(gram / (gram.diagonal().mean() or 1))

    def learn(self, *grams: Floats) -> Floats:
        """Kernel ridge regression in folds by document. Inner folds choose the matrix and the penalty."""
        settings, result = list(product(grams, PENALTIES)), np.zeros(len(self.pairs))
        wins = np.zeros((FOLDS, len(settings)))
        for a, b in combinations(range(FOLDS), 2):  # b is an inner fold of a, and a of b
            held = np.isin(self.folds, (a, b))
            hits = np.array([_ridge(gram, penalty, held) for gram, penalty in settings])
            wins[a] += hits[:, self.folds[held] == b].sum(axis=1)
            wins[b] += hits[:, self.folds[held] == a].sum(axis=1)
        for fold, best in enumerate(wins.argmax(axis=1)):
            gram, penalty = settings[best]
            result[self.folds == fold] = _ridge(gram, penalty, self.folds == fold)
        return result

    def by_overlap(self) -> Floats:
        """With no learning: prefer the order in which neighbouring sentences share more words."""
        return _hits(np.array([_overlap(real) - _overlap(shuffled) for real, shuffled in self.pairs]))

    def table(self, results: Mapping[str, Floats], rivals: Mapping[str, str], caption: str) -> Table:
        """Each method's accuracy, and its lead over the row that `rivals` names, with 95% intervals."""
        count, draw = int(self.groups.max()) + 1, random.Random(0)
        draws = [np.bincount(draw.choices(range(count), k=count), minlength=count) for _ in range(1000)]
        weights = np.array(draws)[:, self.groups]

        def interval(values: Floats) -> list[float]:
            return list(np.percentile(100 * (weights @ values) / weights.sum(axis=1), [2.5, 97.5]))

        rows = {}
        for name, hits in results.items():
            rows[name] = {
                "accuracy": 100 * hits.mean(),
                "95% interval": "{:.0f} to {:.0f}".format(*interval(hits)),
            }
            if name in rivals:
                lead = hits - results[rivals[name]]
                low, high = interval(lead)
                text = f"{100 * lead.mean():+z.1f} ({low:+z.1f} to {high:+z.1f})"
                rows[name] |= {"lead": text, "over": rivals[name]}
        return Table(rows, caption)


def _shuffled(paragraph: Paragraph) -> Paragraph:
    draw, order = random.Random(paragraph.text), tuple(paragraph.sentences)
    while order == paragraph.sentences:
        order = tuple(sorted(order, key=lambda _: draw.random()))
    return Paragraph(order, (), paragraph.document)


def _overlap(paragraph: Paragraph) -> float:
    content = ("NOUN", "PROPN", "VERB", "ADJ")
    bags = [{w.spelling("lemma") for w in s.words if w.upos in content} for s in paragraph.sentences]
    return sum(len(a & b) / max(len(a | b), 1) for a, b in pairwise(bags))


def _ridge(gram: Floats, penalty: float, held: np.typing.NDArray[np.bool_]) -> Floats:
    """Every training pair has the real order first, so every target is 1."""
    known = gram[np.ix_(~held, ~held)]
    weights = np.linalg.solve(known + penalty * np.eye(len(known)), np.ones(len(known)))
    return _hits(gram[np.ix_(held, ~held)] @ weights)


def _hits(scores: Floats) -> Floats:
    return np.asarray((np.sign(scores.round(9)) + 1) / 2)

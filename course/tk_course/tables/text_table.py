"""Galitsky and Lebedeva's Table 1, on any labelled paragraphs.

    study = TextStudy(paragraphs, labels, groups, positive="design")
    results = study.keyword_rows() | study.tree_rows([PLAIN])    # the first three rows
    results = study.all_rows()    # all nine
    study.table(results, "What the data is."), study.plot(results)

`study.f(result)` and `study.interval(result, minus=other)` give single figures, and
`study.svm({"name": gram, ...})` makes a row of your own from Gram matrices.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise, product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB

from tk_lib import Kernel, PartialTreeKernel
from tk_lib.common.arguments import winners
from tk_lib.common.progress import Progress
from tk_lib.learners import svm
from tk_lib.text import Paragraph, Word, extended_trees, random_arcs

from .steps import each
from .study import Floats, Indices, Result, Study
from .style import COLOURS, GREY, plot
from .table import Table

NEIGHBOUR, BAYES = "tf-idf nearest neighbour", "naive Bayes"
PLAIN, ANAPHORA, RST, BOTH = "plain trees", "extended: anaphora", "extended: RST", "extended: both"
TFIDF, RANDOM, COMBINED = "control: tf-idf SVM", "control: random arcs", "control: tf-idf + plain trees"
LINKS = {PLAIN: (), ANAPHORA: ("coref",), RST: ("rst",), BOTH: ("coref", "rst"), RANDOM: ("coref", "rst")}
PAPER = {  # precision, recall, F and its deviation
    NEIGHBOUR: ("55.8", "61.4", "58.47", "2.1"),
    BAYES: ("57.4", "59.2", "58.29", "3.2"),
    PLAIN: ("73.4", "77.6", "75.44", "2.8"),
    ANAPHORA: ("77.0", "79.3", "78.13", "3.1"),
    RST: ("78.3", "81.5", "79.87", "2.6"),
    BOTH: ("82.1", "85.2", "83.62", "2.7"),
}
TERMS = ("words", "lemmas", "words and pairs")
SPELLINGS: dict[str, Callable[[Word], str]] = {
    "words": lambda word: word.spelling("form"),
    "lemmas": lambda word: word.spelling("lemma"),
    "tags": lambda word: word.xpos,
}
COSTS = (1, 10, 100)

Gram = Floats | Callable[[Indices], Floats]  # over all items; a function is given the training items


class TextStudy(Study):
    """Paragraphs in folds that keep each group whole; by default a group is a paragraph's `document`.

    `kernels` names the tree kernels that the inner folds choose from. `options` go to `extended_trees`.
    """

    def __init__(
        self,
        paragraphs: Sequence[Paragraph],
        labels: Sequence[str],
        groups: Sequence[Hashable] | None = None,
        positive: str | None = None,
        kernels: Mapping[str, Kernel] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(labels, [p.document for p in paragraphs] if groups is None else groups, positive)
        self.paragraphs, self.options = paragraphs, options
        self.kernels = kernels or {"partial": PartialTreeKernel()}
        self.grams: dict[str, dict[str, Floats]] = {}  # by row, then by kernel
        self._counts = cache(partial(_count, paragraphs))
        self._tfidf = lru_cache(len(TERMS))(self._tfidf_gram)

    def all_rows(self) -> dict[str, Result]:
        """The paper's six rows and our three controls, under one progress bar."""
        parts: list[Callable[[], dict[str, Result]]] = [self.keyword_rows, self.tree_rows, self.control_rows]
        done = each(lambda part: part(), parts, "Table 1")
        return {name: result for rows in done.values() for name, result in rows.items()}

    def keyword_rows(self) -> dict[str, Result]:
        """The paper's two baselines."""
        neighbours = {f"{t}, k={k}": partial(self._neighbours, t, k) for t in TERMS for k in (1, 5, 15)}
        bayes = {f"{t}, alpha={alpha}": partial(self._bayes, t, alpha) for t in TERMS for alpha in (1, 0.1)}
        settings = {NEIGHBOUR: neighbours, BAYES: bayes}
        return each(lambda row: self.tune(settings[row]), settings, "Keywords")

    def tree_rows(self, rows: Sequence[str] = (PLAIN, ANAPHORA, RST, BOTH)) -> dict[str, Result]:
        """SVMs on the forests of sentence trees, without and with their extensions."""
        return each(lambda row: self._row(partial(self.tree_grams, row)), rows, "Trees")

    def control_rows(self) -> dict[str, Result]:
        """Is it the SVM that helps? Would any arcs do? Do trees add to keywords?"""
        grams: dict[str, Callable[[], Mapping[str, Gram]]] = {
            TFIDF: self.tfidf_grams,
            RANDOM: lambda: self.tree_grams(RANDOM),
            COMBINED: lambda: self.with_tfidf(self.tree_grams(PLAIN)),
        }
        return each(lambda row: self._row(grams[row]), grams, "Controls")

    def _row(self, grams: Callable[[], Mapping[str, Gram]]) -> Result:
        """The matrices and the SVM each get half of the row's part of the progress bar."""
        with Progress("Row", 2) as progress:
            with progress.step():
                matrices = grams()
            return self.svm(matrices)

    def tree_grams(self, row: str) -> dict[str, Floats]:
        """Each kernel's Gram matrix for one row of the table. It needs no labels, so all folds share it."""
        if row not in self.grams:
            paragraphs = map(random_arcs, self.paragraphs) if row == RANDOM else self.paragraphs
            forests = [extended_trees(paragraph, LINKS[row], **self.options) for paragraph in paragraphs]
            self.grams[row] = {name: kernel.gram(forests) for name, kernel in self.kernels.items()}
        return self.grams[row]

    def tfidf_grams(self, terms: Sequence[str] = TERMS) -> dict[str, Gram]:
        """Cosines of tf-idf vectors, with the vocabulary and its weights from the training items alone."""
        return {kind: partial(self._tfidf_for, kind) for kind in terms}

    def with_tfidf(self, grams: Mapping[str, Gram]) -> dict[str, Gram]:
        """Each of these matrices plus a little or much of a tf-idf one: a sum of kernels is a kernel."""

        def added(gram: Gram, weight: float, terms: str, train: Indices) -> Floats:
            return _matrix(gram, train) + weight * self._tfidf_for(terms, train)

        return {
            f"{name} + {weight} {terms}": partial(added, grams[name], weight, terms)
            for name, weight, terms in product(grams, (0.2, 1), ("words", "words and pairs"))
        }

    def svm(self, grams: Mapping[str, Gram], costs: Sequence[float] = COSTS) -> Result:
        """An SVM whose Gram matrix and C are chosen in the inner folds."""
        return self.tune(
            {f"{name}, C={c}": partial(self._svm, grams[name], c) for name in grams for c in costs}
        )

    def _svm(self, source: Gram, cost: float, train: Indices, test: Indices) -> Indices:
        gram = _matrix(source, train)
        known, new, y = gram[np.ix_(train, train)], gram[np.ix_(test, train)], self.y[train]
        balanced = len(y) / (len(self.classes) * np.bincount(y)[y])
        # A loose tolerance would let the last digit of a Gram matrix change a prediction.
        start = svm.untrained(len(y), len(self.classes))
        machines = svm.train(known, y, cost * balanced, start=start, tolerance=1e-6)
        return winners(svm.decide(new, machines.coef, machines.bias).round(8))

    def _neighbours(self, terms: str, k: int, train: Indices, test: Indices) -> Indices:
        cosines = self._tfidf_for(terms, train)[np.ix_(test, train)]
        nearest = np.argsort(-cosines, axis=1, kind="stable")[:, :k]
        votes = np.zeros((len(test), len(self.classes)))
        rows = np.arange(len(test))[:, None]
        np.add.at(votes, (rows, self.y[train][nearest]), cosines[rows, nearest])
        return _best(votes)

    def _bayes(self, terms: str, alpha: float, train: Indices, test: Indices) -> Indices:
        counts = self._seen(terms, train)
        bayes = MultinomialNB(alpha=alpha, fit_prior=False).fit(counts[train], self.y[train])
        return np.asarray(bayes.classes_[_best(bayes.predict_joint_log_proba(counts[test]))])

    def _seen(self, terms: str, train: Indices) -> Any:
        """The counts of the training items' terms. Most pairs occur once, and would only add noise."""
        counts = self._counts(terms)
        items_with = np.bincount(counts[train].indices, minlength=counts.shape[1])
        return counts[:, np.flatnonzero(items_with > terms.endswith("pairs"))]

    def _tfidf_for(self, terms: str, train: Indices) -> Floats:
        return self._tfidf(terms, tuple(train))

    def _tfidf_gram(self, terms: str, items: tuple[int, ...]) -> Floats:
        train = np.array(items)
        counts = self._seen(terms, train)
        vectors = TfidfTransformer(sublinear_tf=True).fit(counts[train]).transform(counts)
        return np.asarray((vectors @ vectors.T).toarray().round(10))

    def table(self, results: Mapping[str, Result], caption: str = "", paper: bool = True) -> Table:
        """Means over the folds, F with its deviation and a bootstrap interval, beside the paper's."""
        rows: dict[str, dict[Any, Any]] = {}
        for name, result in results.items():
            precision, recall, f = self.by_fold(result)
            interval = "{:.0f} to {:.0f}".format(*self.interval(result))
            ours = {"precision": precision.mean(), "recall": recall.mean(), "F": f, "95% interval": interval}
            rows[name] = {("ours", column): value for column, value in ours.items()}
            if paper and name in PAPER:
                theirs = [*PAPER[name][:2], " ± ".join(PAPER[name][2:])]
                rows[name] |= {
                    ("paper", c): v for c, v in zip(["precision", "recall", "F"], theirs, strict=True)
                }
        return Table(rows, caption)

    def leads(self, pairs: Mapping[str, tuple[Result, Result]], caption: str = "") -> Table:
        """Each first result against its rival, over all held-out predictions together."""
        rows = {}
        for name, (ours, rival) in pairs.items():
            interval = "{:+z.1f} to {:+z.1f}".format(*self.interval(ours, minus=rival))
            lead = f"{self.f(ours) - self.f(rival):+z.1f}"
            rows[name] = {"F": self.f(ours), "rival": self.f(rival), "lead": lead, "95% interval": interval}
        return Table(rows, caption)

    @plot("Each method's F in each fold, and its mean")
    def plot(self, results: Mapping[str, Result], paper: bool = True) -> Figure:
        figure = Figure(figsize=(7, 1.2 + 0.3 * len(results)))
        axes = figure.subplots()
        scores, rows = np.array([self.by_fold(r)[2] for r in results.values()]), np.arange(len(results))
        axes.plot(scores.ravel(), rows.repeat(self.n_folds), ".", color=COLOURS[5], label="one fold")
        axes.plot(scores.mean(axis=1), rows, "o", color=COLOURS[0], label="mean")
        if paper:
            theirs = [float(PAPER[name][2]) if name in PAPER else np.nan for name in results]
            axes.plot(theirs, rows, "x", color=GREY, label="the paper, on its own data")
        axes.set(yticks=rows, yticklabels=list(results), xlabel="F, %", ylim=(len(results) - 0.5, -0.5))
        axes.grid(axis="y", alpha=0.25)
        figure.legend(loc="outside upper right", ncols=3)
        return figure


def _count(paragraphs: Sequence[Paragraph], terms: str) -> Any:
    """A sparse matrix of how often each paragraph has each term. Stop words and punctuation carry style."""
    bags: list[Counter[str]] = [Counter() for _ in paragraphs]
    for bag, paragraph in zip(bags, paragraphs, strict=True):
        for sentence in paragraph.sentences:
            words = list(map(SPELLINGS[terms.split()[0]], sentence.words))
            bag.update([*words, *map(" ".join, pairwise(words))] if terms.endswith("pairs") else words)
    return DictVectorizer().fit_transform(bags)


def _matrix(gram: Gram, train: Indices) -> Floats:
    return gram(train) if callable(gram) else gram


def _best(scores: Floats) -> Indices:
    """Each row's best column. Rounding makes a tie fall the same way on every machine."""
    return np.asarray(scores.round(8).argmax(axis=1))

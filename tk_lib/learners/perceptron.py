"""Freund and Schapire's voted kernel perceptron."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ..common import logs
from ..common.arguments import TreeEstimator, encode_classes, encode_groups, winners
from ..common.arrays import Floats, Integers
from ..common.logs import Values
from ..engine.voting import find_mistakes, poll
from ..kernels import Kernel, OrderedTreeKernel
from ..kernels.base import checked_kernel
from ..kernels.corpus import Corpus


class History(NamedTuple):
    """One two-class training. Perceptron k is the signed sum of the first k + 1 mistakes."""

    mistakes: Integers
    signs: Floats
    survival: Floats  # each perceptron's share of the training steps


class VotedPerceptron(ClassifierMixin, TreeEstimator):
    """Every perceptron met in training votes, weighted by how long it went without a mistake.

    More than two classes are learnt one against the rest.

    Parameters
    ----------
    kernel : Kernel or "precomputed", optional
        By default `OrderedTreeKernel()`. With "precomputed", X is a matrix of kernel values.
    epochs : int, default 10
        How often training goes through the items.
    vote : bool, default True
        With False the perceptrons are averaged instead, which makes the decision linear:
        `kernel.gram(X, support) @ dual_coef_.T`.
    random_state : int, RandomState or None, default 0
        Shuffles the items in each epoch.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    support_ : ndarray of int
        The positions of the training items on which a mistake was made.
    dual_coef_ : ndarray
        Their coefficients in the averaged perceptron: a row for each class, or one row for two classes.

    Examples
    --------
    >>> from tk_lib import Tree
    >>> trees = [Tree.parse("(S owl sleeps)"), Tree.parse("(S owl eats)")]
    >>> VotedPerceptron().fit(trees, ["rest", "meal"]).predict([Tree.parse("(S cat eats)")]).tolist()
    ['meal']
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        epochs: int = 10,
        vote: bool = True,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.kernel, self.epochs, self.vote, self.random_state = kernel, epochs, vote, random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Go through the items, and learn from each mistake.

        Parameters
        ----------
        X : iterable of items, or a square matrix
            What the kernel takes, or the Gram matrix if it is "precomputed".
        y : array-like
            Each item's class.

        Returns
        -------
        self

        Examples
        --------
        >>> VotedPerceptron("precomputed").fit(np.eye(2), ["a", "b"]).support_.tolist()
        [0, 1]
        """
        gram, corpus = self._gram(X)
        self.classes_, signs = self._targets(gram, y)
        histories = self._train(gram, signs, np.arange(len(gram)))
        self.support_ = np.unique(np.concatenate([history.mistakes for history in histories]))
        self.histories_ = [h._replace(mistakes=self.support_.searchsorted(h.mistakes)) for h in histories]
        self.dual_coef_ = np.array(
            [
                np.bincount(h.mistakes, h.signs * h.survival[::-1].cumsum()[::-1], len(self.support_))
                for h in self.histories_
            ]
        )
        self.corpus_ = corpus and Corpus(corpus.kernel, [corpus.items[k] for k in self.support_])
        return self

    def decision_function(self, X: Any) -> Floats:
        """The share of votes, from -1 to 1, or without `vote` the averaged score.

        Parameters
        ----------
        X : iterable of items, or a matrix
            New items or, if the kernel is "precomputed", their values against the training items.

        Returns
        -------
        ndarray of shape (len(X), classes)
            Of two classes there is a single score for each item, which is positive for the second.

        Examples
        --------
        >>> model = VotedPerceptron("precomputed").fit(np.eye(2), ["a", "b"])
        >>> model.decision_function([[0, 1]]).round(2).tolist()
        [1.0]
        """
        scores = logs.to_float(self._scores(self._against_support(X), self.histories_))
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the best score.

        Parameters
        ----------
        X : iterable of items, or a matrix
            New items or, if the kernel is "precomputed", their values against the training items.

        Returns
        -------
        ndarray of shape (len(X),)

        Examples
        --------
        >>> VotedPerceptron("precomputed").fit(np.eye(2), ["a", "b"]).predict([[0, 1]]).tolist()
        ['b']
        """
        chosen = winners(self._scores(self._against_support(X), self.histories_))
        return np.asarray(self.classes_[chosen])

    def leave_one_out(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> NDArray[Any]:
        """Predict each example after training on the others, all from one Gram matrix.

        This estimator itself is not fitted.

        Parameters
        ----------
        X, y
            As in `fit`.
        groups : array-like, optional
            Each example's group, which is then left out whole.

        Returns
        -------
        ndarray of shape (len(X),)
            The predicted classes.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> trees = [Tree(root, [leaf]) for root in "AB" for leaf in ("x" + root, "y" + root)]
        >>> VotedPerceptron().leave_one_out(trees, ["a", "a", "b", "b"]).tolist()
        ['a', 'a', 'b', 'b']
        """
        gram, _ = clone(self)._gram(X)
        classes, signs = self._targets(gram, y)
        return np.asarray(classes[winners(self._held_out_scores(gram, signs, groups))])

    def _held_out_scores(self, gram: Values, signs: Floats, groups: ArrayLike | None) -> Values:
        group = encode_groups(groups, len(gram))
        scores = np.empty((len(gram), len(signs)), float if self.vote else gram.dtype)
        for held in (group == g for g in range(group.max() + 1)):
            scores[held] = self._scores(gram[held], self._train(gram, signs, np.flatnonzero(~held)))
        return scores

    def _gram(self, X: Any) -> tuple[Values, Corpus | None]:
        if self.kernel == "precomputed":
            gram = validate_data(self, X, dtype=np.float64, order="C")
            if gram.shape[0] != gram.shape[1]:
                raise ValueError(f"a precomputed Gram matrix must be square, not of shape {gram.shape}")
            return _with_room(gram), None
        kernel = clone(checked_kernel(OrderedTreeKernel() if self.kernel is None else self.kernel))
        corpus = Corpus(kernel, kernel.check(X))
        return corpus.values(corpus), corpus

    def _against_support(self, X: Iterable[Any]) -> Values:
        check_is_fitted(self)
        if self.corpus_ is None:
            return _with_room(
                validate_data(self, X, dtype=np.float64, reset=False).take(self.support_, axis=1)
            )
        kernel = self.corpus_.kernel
        return Corpus(kernel, kernel.check(X)).values(self.corpus_)

    def _targets(self, gram: Values, y: ArrayLike) -> tuple[NDArray[Any], Floats]:
        classes, codes = encode_classes(y)
        check_consistent_length(gram, codes)
        learnt = np.arange(len(classes)) if len(classes) > 2 else np.array([1])
        return classes, np.where(learnt[:, None] == codes, 1.0, -1.0)

    def _train(self, gram: Values, signs: Floats, examples: Integers) -> list[History]:
        if not isinstance(self.epochs, Integral) or self.epochs < 1:
            raise ValueError(f"epochs must be a whole number from 1, not {self.epochs!r}")
        random = check_random_state(self.random_state)
        order = np.concatenate([random.permutation(examples) for _ in range(self.epochs)])
        histories = []
        for sign in signs:
            steps = find_mistakes(gram, sign, order)
            histories.append(
                History(order[steps], sign[order[steps]], np.diff(steps, append=len(order)) / len(order))
            )
        return histories

    def _scores(self, gram: Values, histories: list[History]) -> Values:
        votes, means = zip(*(poll(gram, *history) for history in histories), strict=True)
        return np.stack(votes if self.vote else means, axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.two_d_array = self.kernel == "precomputed"
        tags.input_tags.one_d_array = not tags.input_tags.pairwise
        return tags


def _with_room(gram: Floats) -> Values:
    """Sums of floats near the largest would overflow."""
    return gram if logs.fits(gram) else logs.as_logs(gram)

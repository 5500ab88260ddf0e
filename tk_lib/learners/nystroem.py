"""Explicit features for corpora too large for a Gram matrix."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin, clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ..common.arguments import TreeEstimator, distinct
from ..common.arrays import Floats
from ..common.jobs import interruptibly
from ..kernels import Kernel, OrderedTreeKernel
from ..kernels.base import checked_kernel
from ..kernels.items import Item

ROWS_AT_ONCE = 2_000


class Nystroem(TransformerMixin, TreeEstimator):
    """Vectors whose dot products approximate a kernel, for any linear model.

    Each tree is compared with `n_components` distinct training trees, drawn at random. The dot product
    with one of those landmarks is exact. With fewer distinct trees, all are landmarks.

    Parameters
    ----------
    kernel : Kernel, optional
        By default `OrderedTreeKernel()`.
    n_components : int, default 1000
        The number of landmarks, and so the length of the vectors.
    random_state : int, RandomState or None, default 0
        Draws the landmarks.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree
    >>> trees = [Tree.parse("(A B C)"), Tree.parse("(A B)")]
    >>> vectors = Nystroem(OrderedTreeKernel(decay=1, normalize=False)).fit_transform(trees)
    >>> (vectors @ vectors.T).round(6).tolist()
    [[6.0, 3.0], [3.0, 3.0]]
    """

    against_landmarks_: Kernel
    projection_: Floats

    def __init__(
        self,
        kernel: Kernel | None = None,
        n_components: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.kernel, self.n_components, self.random_state = kernel, n_components, random_state

    def fit(self, X: Iterable[Item], y: object = None) -> Self:
        """Draw the landmarks.

        Parameters
        ----------
        X : iterable of items
            The training items.
        y : ignored
            It is there for scikit-learn's pipelines.

        Returns
        -------
        self

        Examples
        --------
        >>> from tk_lib import Tree
        >>> Nystroem(n_components=2).fit([Tree("A"), Tree("B"), Tree("C")])
        Nystroem(n_components=2)
        """
        if not isinstance(self.n_components, Integral) or self.n_components < 1:
            raise ValueError(f"n_components must be a whole number from 1, not {self.n_components!r}")
        kernel = clone(checked_kernel(OrderedTreeKernel() if self.kernel is None else self.kernel))
        items = distinct(kernel.check(X))
        drawn = check_random_state(self.random_state).permutation(len(items))[: self.n_components]
        gram = kernel.fit_transform([items[k] for k in drawn])
        # Unnormalised values span many orders of magnitude. Scaled to cosines, small trees keep their say.
        scale = 1 / np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
        strengths, directions = interruptibly(np.linalg.eigh, gram * scale * scale[:, None])
        kept = strengths > 1e-10 * strengths[-1]
        self.projection_ = scale[:, None] * (
            directions[:, kept] / np.sqrt(strengths[kept]) @ directions[:, kept].T
        )
        self.against_landmarks_ = kernel
        return self

    def fit_transform(self, X: Iterable[Item], y: object = None) -> Floats:
        """Draw the landmarks, and give the vectors of the training items.

        Parameters
        ----------
        X : iterable of items
            The training items.
        y : ignored
            It is there for scikit-learn's pipelines.

        Returns
        -------
        ndarray of shape (len(X), landmarks)

        Examples
        --------
        >>> from tk_lib import Tree
        >>> Nystroem(n_components=2).fit_transform([Tree("A"), Tree("B"), Tree("C")]).shape
        (3, 2)
        """
        items = list(X) if isinstance(X, Iterator) else X  # an iterator can be read only once
        return self.fit(items).transform(items)

    def transform(self, X: Iterable[Item]) -> Floats:
        """Give each item its vector.

        Parameters
        ----------
        X : iterable of items
            Any items that the kernel takes.

        Returns
        -------
        ndarray of shape (len(X), landmarks)

        Examples
        --------
        >>> from tk_lib import Tree
        >>> Nystroem().fit([Tree("A")]).transform([Tree("A"), Tree("B")]).tolist()
        [[1.0], [0.0]]
        """
        check_is_fitted(self)
        features: Floats = self.against_landmarks_.transform(X)
        for start in range(0, len(features), ROWS_AT_ONCE):  # in place, so that only the output is large
            features[start : start + ROWS_AT_ONCE] @= self.projection_
        return features

"""Explicit features for corpora too large for a Gram matrix."""

from collections.abc import Iterable
from numbers import Integral
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin, clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ..common.arguments import TreeEstimator, as_list, distinct
from ..common.arrays import Floats
from ..common.jobs import interruptibly
from ..kernels import Kernel, OrderedTreeKernel
from ..kernels.base import checked_kernel
from ..kernels.items import Item

ROWS_AT_ONCE = 2_000


class Nystroem(TransformerMixin, TreeEstimator):
    """Vectors whose dot products approximate `kernel` (by default the ordered one), for any linear model.

    Each tree is compared with `n_components` distinct training trees, drawn at random. The dot product
    with one of those landmarks is exact. With fewer distinct trees, all are landmarks.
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
        items = as_list(X, "trees or forests")  # an iterator can be read only once
        return self.fit(items).transform(items)

    def transform(self, X: Iterable[Item]) -> Floats:
        check_is_fitted(self)
        features: Floats = self.against_landmarks_.transform(X)
        for start in range(0, len(features), ROWS_AT_ONCE):  # in place, so that only the output is large
            features[start : start + ROWS_AT_ONCE] @= self.projection_
        return features

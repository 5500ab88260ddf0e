"""What all kernels share: normalisation, Gram matrices and scikit-learn's transformer interface."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from ..conventions import TreeEstimator
from ..engine import wide
from ..engine.jit import Floats
from ..engine.jobs import Job
from ..engine.wide import Numbers
from .corpus import BLOCK_NODES, Corpus, Item, as_forest, as_forests


@dataclass
class Prepared:
    """A block of items in a kernel's own form, and 1 / sqrt(K(x, x)) for each once that is known."""

    data: Any
    scale: Numbers | None = None


class Kernel(TransformerMixin, TreeEstimator):
    """A kernel on trees and forests. A subclass says how to `_prepare` a block and `_compare` two.

    With `normalize` the value is the cosine K(a, b) / sqrt(K(a, a) K(b, b)). It is 0 for a tree
    that has no fragments, even with itself.
    """

    normalize: bool
    n_jobs: int | None

    def __call__(self, a: Item, b: Item) -> float:
        pair = [self._item(a), self._item(b)]
        if sum(self._sizes(pair)) > 2 * BLOCK_NODES[0]:
            return float(Corpus(self, pair[:1]).matrix(Corpus(self, pair[1:]))[0, 0])
        block = self._block(pair)
        return float(wide.to_float(self._tile(block, block, Job())[0, 1:])[0])

    def gram(self, rows: Iterable[Item], columns: Iterable[Item] | None = None) -> Floats:
        """The kernel between all rows and all columns; without columns, between the rows themselves."""
        return Corpus.matrix(*self._corpora(rows, columns))

    def log_gram(self, rows: Iterable[Item], columns: Iterable[Item] | None = None) -> Floats:
        """The natural logarithm of `gram`, at any size; -inf for trees that share no fragment."""
        return Corpus.matrix(*self._corpora(rows, columns), wide.log)

    def fit(self, X: Iterable[Item], y: object = None) -> Self:
        """Keep the training trees, which are the columns of every later `transform`."""
        items = self._items(X)
        self._block(items[:1])  # report bad settings now
        self.corpus_ = Corpus(clone(self), items)
        return self

    def transform(self, X: Iterable[Item]) -> Floats:
        check_is_fitted(self)
        return Corpus(self.corpus_.kernel, self._items(X)).matrix(self.corpus_)

    def fit_transform(self, X: Iterable[Item], y: object = None) -> Floats:
        corpus = self.fit(X).corpus_
        return corpus.matrix(corpus)

    def __add__(self, other: Kernel) -> Kernel:
        from .combined import weighted_sum  # combined kernels are kernels too

        return weighted_sum([self, other], [1.0, 1.0]) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, weight: float) -> Kernel:
        from .combined import weighted_sum

        return NotImplemented if isinstance(weight, Kernel) else weighted_sum([self], [weight])

    __rmul__ = __mul__
    __array_ufunc__ = None  # so that a NumPy number times a kernel comes here

    def _corpora(self, rows: Iterable[Item], columns: Iterable[Item] | None) -> tuple[Corpus, Corpus]:
        corpus = Corpus(self, self._items(rows))
        return corpus, corpus if columns is None or columns is rows else Corpus(self, self._items(columns))

    def _n_jobs(self) -> int | None:
        return self.n_jobs

    def _item(self, item: Any) -> Any:
        return as_forest(item)

    def _items(self, items: Iterable[Any]) -> Sequence[Any]:
        return as_forests(items)

    def _sizes(self, items: Sequence[Any]) -> list[int]:
        return [sum([len(tree.labels) for tree in forest]) for forest in items]

    def _block(self, items: Sequence[Any]) -> Prepared:
        if not isinstance(self.normalize, bool | np.bool_):  # such as a gap given in its place
            raise ValueError(f"normalize must be True or False, not {self.normalize!r}")
        return Prepared(self._prepare(items))

    def _tile(self, rows: Prepared, columns: Prepared, job: Job) -> Numbers:
        values = self._compare(rows.data, columns.data, job)
        if not self.normalize:
            return values
        if rows is columns:
            rows.scale = wide.inverse_root(values.diagonal())
        return wide.cosines(values, self._scale(rows, job), self._scale(columns, job))

    def _scale(self, block: Prepared, job: Job) -> Any:
        if self.normalize and block.scale is None:
            self._tile(block, block, job)
        return block.scale

    def _prepare(self, items: Sequence[Any]) -> Any:
        raise NotImplementedError

    def _compare(self, rows: Any, columns: Any, job: Job) -> Numbers:
        raise NotImplementedError

"""What every kernel can do, and the sums and products that `+` and `*` make of kernels."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Sequence
from functools import reduce
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from ..common import logs
from ..common.arguments import TreeEstimator, as_list
from ..common.arrays import Floats
from ..common.jobs import current_job
from ..common.logs import Values
from ..common.progress import Progress
from ..tree import Tree
from .corpus import BLOCK_NODES, Corpus
from .items import Item
from .prepared import Block

WEIGHTS = 1e-12, 1e12
NEARLY_EMPTY = 0.01  # a typical item's cosine with its nearest neighbour; below this, learners see nothing


class Kernel(TransformerMixin, TreeEstimator):
    """The base class of all kernels. To add a kernel, subclass it and write `pair`.

    The subclass then has `gram`, `diag`, normalisation, `+` and `*`, and works in every learner. Store each
    argument of your `__init__` under its own name, as scikit-learn asks. For speed, write `prepare` and
    `compare` in place of `pair`: they handle many items at once.

    Parameters
    ----------
    normalize : bool, default True
        Whether to give the cosine K(a, b) / sqrt(K(a, a) K(b, b)). It is 0 for an item with K(a, a) = 0.
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.

    Examples
    --------
    >>> from tk_lib import Kernel, Tree
    >>> class SharedLabels(Kernel):
    ...     def pair(self, a, b):
    ...         return len(set(a.labels) & set(b.labels))
    >>> SharedLabels()(Tree.parse("(A B C D)"), Tree.parse("(A B X Y)"))
    0.5
    """

    normalize: bool = True
    n_jobs: int | None = None

    def __init__(self, normalize: bool = True, n_jobs: int | None = None) -> None:
        self.normalize, self.n_jobs = normalize, n_jobs

    # What users call.

    def __call__(self, a: Item, b: Item) -> float:
        """The kernel's value for two items.

        Parameters
        ----------
        a, b : Tree or sequence of Tree
            Two items. A tree kernel takes a sequence of trees as one forest.

        Returns
        -------
        float

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> OrderedTreeKernel(decay=1, normalize=False)(Tree.parse("(A B C)"), Tree.parse("(A B)"))
        3.0
        """
        # SVC(kernel=kernel) passes two lists and wants their matrix. From anyone else they are two forests.
        if sys._getframe(1).f_globals.get("__name__", "").startswith("sklearn.svm"):
            return self.gram(a, b)  # type: ignore[return-value]
        pair = self.check([a, b])
        if sum(self.sizes(pair)) > 2 * BLOCK_NODES[0]:
            return float(self.gram(pair[:1], pair[1:])[0, 0])
        block = Block(self, pair)
        return float(logs.to_float(block.against(block)[0, 1:])[0])

    def gram(self, rows: Iterable[Item], columns: Iterable[Item] | None = None) -> Floats:
        """The kernel's value for every row and column.

        Parameters
        ----------
        rows : iterable of items
            Trees or forests.
        columns : iterable of items, optional
            By default, the rows.

        Returns
        -------
        ndarray of shape (len(rows), len(columns))

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> trees = [Tree.parse("(A B C)"), Tree.parse("(A B)")]
        >>> OrderedTreeKernel(decay=1, normalize=False).gram(trees).tolist()
        [[6.0, 3.0], [3.0, 3.0]]
        """
        return Corpus.matrix(*corpora(self, rows, columns))

    def log_gram(self, rows: Iterable[Item], columns: Iterable[Item] | None = None) -> Floats:
        """The natural logarithm of `gram`, which is right even where the values pass float64.

        Parameters
        ----------
        rows, columns : iterable of items
            As in `gram`.

        Returns
        -------
        ndarray of shape (len(rows), len(columns))
            It is -inf where two trees share no fragment.

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> OrderedTreeKernel(decay=1, normalize=False).log_gram([Tree("ul", ["li"] * 600)]).round()
        array([[828.]])
        """
        return Corpus.matrix(*corpora(self, rows, columns), logs.log)

    def diag(self, items: Iterable[Item]) -> Floats:
        """Each item's value with itself: the diagonal of `gram`, without the rest of the matrix.

        Parameters
        ----------
        items : iterable of items
            Trees or forests.

        Returns
        -------
        ndarray of shape (len(items),)

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> OrderedTreeKernel(decay=1, normalize=False).diag([Tree.parse("(A B C)"), Tree("A")]).tolist()
        [6.0, 1.0]
        """
        return logs.to_float(Corpus(self, self.check(items), BLOCK_NODES[0]).each_block(Block.diagonal))

    def fit(self, X: Iterable[Item], y: object = None) -> Self:
        """Keep the training items, and the settings as they are now, for every later `transform`.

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
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> OrderedTreeKernel().fit([Tree("A"), Tree("B")])
        OrderedTreeKernel()
        """
        items = self.check(X)
        Block(self, items[:1])  # report bad settings now
        self.corpus_ = Corpus(clone(self), items)
        return self

    def transform(self, X: Iterable[Item]) -> Floats:
        """Compare new items with the training items.

        Parameters
        ----------
        X : iterable of items
            The new items.

        Returns
        -------
        ndarray of shape (len(X), number of training items)

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> OrderedTreeKernel().fit([Tree("A"), Tree("B")]).transform([Tree("B")]).tolist()
        [[0.0, 1.0]]
        """
        check_is_fitted(self)
        kernel = self.corpus_.kernel
        return Corpus(kernel, kernel.check(X)).matrix(self.corpus_)

    def fit_transform(self, X: Iterable[Item], y: object = None) -> Floats:
        """Fit, and give the Gram matrix of the training items. It warns if that is nearly empty.

        Parameters
        ----------
        X : iterable of items
            The training items.
        y : ignored
            It is there for scikit-learn's pipelines.

        Returns
        -------
        ndarray of shape (len(X), len(X))

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> OrderedTreeKernel().fit_transform([Tree("A"), Tree("A")]).tolist()
        [[1.0, 1.0], [1.0, 1.0]]
        """
        corpus = self.fit(X).corpus_
        gram = corpus.matrix(corpus)
        warn_if_empty(self, gram)
        return gram

    def __add__(self, other: Kernel) -> Kernel:
        return _weighted_sum([self, other], [1.0, 1.0]) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: Kernel | float) -> Kernel:
        return ProductKernel([self, other]) if isinstance(other, Kernel) else _weighted_sum([self], [other])

    __rmul__ = __mul__
    __array_ufunc__ = None  # so that a NumPy number times a kernel comes here

    # What a subclass writes. It needs only `pair`, or only `compare`.

    def pair(self, a: Item, b: Item) -> float:
        """The value of two items before normalising. It must be an inner product, and so symmetric.

        Parameters
        ----------
        a, b : item
            Two items, just as the user gave them.

        Returns
        -------
        float

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree
        >>> OrderedTreeKernel(decay=1).pair(Tree.parse("(A B C)"), Tree.parse("(A B)"))
        3.0
        """
        if type(self).compare is Kernel.compare:
            raise NotImplementedError(f"{type(self).__name__} needs a method pair(self, a, b)")
        block = self.prepare(self.check([a, b]))
        return float(logs.to_float(self.compare(block, block)[0, 1:])[0])

    def check(self, items: Iterable[Any]) -> Sequence[Item]:
        """Make a list of the user's items, and raise a ValueError for any that this kernel does not take.

        Parameters
        ----------
        items : iterable
            What the user passed, or what an earlier `check` returned.

        Returns
        -------
        list

        Examples
        --------
        >>> Kernel().check(word for word in ("owl", "cat"))
        ['owl', 'cat']
        """
        if not (listed := as_list(items, "items")):
            raise ValueError("no items were given")
        return listed

    def sizes(self, items: Sequence[Item]) -> list[int]:
        """How much work each item is, counted in nodes. A block holds items of some thousand nodes in all.

        Parameters
        ----------
        items : sequence
            Checked items.

        Returns
        -------
        list of int

        Examples
        --------
        >>> Kernel().sizes([Tree.parse("(A B C)"), "owl"])
        [3, 1]
        """
        return [len(item) if isinstance(item, Tree) else 1 for item in items]

    def prepare(self, items: Sequence[Item]) -> Any:
        """Turn a block of items into whatever `compare` works on. This happens once for each block.

        Parameters
        ----------
        items : sequence
            Up to a thousand checked items.

        Returns
        -------
        object
            By default, the items themselves.

        Examples
        --------
        >>> class Sizes(Kernel):
        ...     def prepare(self, items):
        ...         return np.array([len(tree) for tree in items], float)
        ...     def compare(self, rows, columns):
        ...         return np.outer(rows, columns)
        >>> Sizes(normalize=False).gram([Tree("A"), Tree("A", ["B"])]).tolist()
        [[1.0, 2.0], [2.0, 4.0]]
        """
        return items

    def compare(self, rows: Any, columns: Any) -> Values:
        """The values between two prepared blocks, before normalising. Several threads may call it at once.

        Parameters
        ----------
        rows, columns : object
            Two results of `prepare`.

        Returns
        -------
        ndarray
            A new matrix of floats, by default from `pair`. Where values pass float64, return
            `tk_lib.common.logs.from_logs` of their logarithms.

        Examples
        --------
        >>> from tk_lib import BagOfLabelsKernel
        >>> kernel = BagOfLabelsKernel()
        >>> kernel.compare(kernel.prepare([Tree("A", ["A"])]), kernel.prepare([Tree("A")])).tolist()
        [[2.0]]
        """
        values, job = np.empty((len(rows), len(columns))), current_job()
        with Progress("Kernel values", len(rows)) as progress:
            for i, a in enumerate(rows):
                job.check()
                if rows is columns:
                    values[i, i:] = values[i:, i] = [self.pair(a, b) for b in columns[i:]]
                else:
                    values[i] = [self.pair(a, b) for b in columns]
                progress.advance()
        return values

    def own_values(self, block: Any) -> Values:
        """The diagonal of `compare(block, block)`. Write it if there is a quicker way to that.

        Parameters
        ----------
        block : object
            A result of `prepare`.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from tk_lib import BagOfLabelsKernel
        >>> kernel = BagOfLabelsKernel()
        >>> kernel.own_values(kernel.prepare([Tree("A", ["A"])])).tolist()
        [4.0]
        """
        if type(self).compare is Kernel.compare:
            return np.array([self.pair(item, item) for item in block], float)
        return self.compare(block, block).diagonal().copy()

    def parts(self) -> Sequence[Kernel]:
        """The kernels that this one is made of. If it has no `n_jobs`, it takes theirs.

        Returns
        -------
        sequence of Kernel

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, SubsetTreeKernel
        >>> (OrderedTreeKernel() + SubsetTreeKernel()).parts()
        [OrderedTreeKernel(), SubsetTreeKernel()]
        """
        return ()


class Combination(Kernel):
    """A kernel that works on the values of its parts. It takes the items that all of them take."""

    def parts(self) -> Sequence[Kernel]:
        return [checked_kernel(self.kernel)]

    def check(self, items: Iterable[Any]) -> Sequence[Item]:
        checked: Any = items
        for part in self.parts():
            checked = part.check(checked)
        return list(checked)

    def sizes(self, items: Sequence[Item]) -> list[int]:
        return list(map(max, zip(*(part.sizes(items) for part in self.parts()), strict=True)))

    def prepare(self, items: Sequence[Item]) -> Any:
        return [Block(part, items) for part in self.parts()]

    def compare(self, rows: Any, columns: Any) -> Values:
        return self.combine([a.against(b) for a, b in zip(rows, columns, strict=True)])

    def own_values(self, block: Any) -> Values:
        return self.combine([part.diagonal() for part in block])

    def combine(self, values: list[Values]) -> Values:
        """This kernel's values, entry by entry, from those of each part."""
        raise NotImplementedError


class SumKernel(Combination):
    """A weighted sum of kernels, which `first + 0.5 * second` also builds.

    Parameters
    ----------
    kernels : sequence of Kernel
        The terms. Each normalises by its own setting.
    weights : sequence of float, optional
        One for each kernel: 0, or from 1e-12 to 1e12. By default all are 1.
    normalize : bool, default False
        Whether to normalise the sum.
    n_jobs : int, optional
        The number of threads. By default, that of the parts.

    Examples
    --------
    >>> from tk_lib import BagOfLabelsKernel, OrderedTreeKernel, Tree
    >>> SumKernel([OrderedTreeKernel(), BagOfLabelsKernel()], [1, 0.5])(Tree("A"), Tree("A"))
    1.5
    """

    def __init__(
        self,
        kernels: Sequence[Kernel],
        weights: Sequence[float] | None = None,
        normalize: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.kernels, self.weights, self.normalize, self.n_jobs = kernels, weights, normalize, n_jobs

    def terms(self) -> list[tuple[Kernel, float]]:
        """Each kernel with its weight.

        Returns
        -------
        list of (Kernel, float)

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel
        >>> (0.5 * OrderedTreeKernel()).terms()
        [(OrderedTreeKernel(), 0.5)]
        """
        weights = [1.0] * len(self.kernels) if self.weights is None else list(self.weights)
        if not weights or len(weights) != len(self.kernels):
            raise ValueError("a sum needs at least one kernel, and one weight for each")
        for weight in weights:
            if not isinstance(weight, Real) or not (weight == 0 or WEIGHTS[0] <= weight <= WEIGHTS[1]):
                raise ValueError(
                    f"a weight must be 0 or from {WEIGHTS[0]:g} to {WEIGHTS[1]:g}, not {weight!r}"
                )
        return list(zip(map(checked_kernel, self.kernels), map(float, weights), strict=True))

    def parts(self) -> Sequence[Kernel]:
        return [kernel for kernel, _ in self.terms()]

    def combine(self, values: list[Values]) -> Values:
        return reduce(logs.plus, map(logs.times, values, [weight for _, weight in self.terms()]))


class ProductKernel(Combination):
    """A product of kernels, which `first * second` also builds. Items are alike if all factors say so.

    Parameters
    ----------
    kernels : sequence of Kernel
        The factors. Each normalises by its own setting.
    normalize : bool, default False
        Whether to normalise the product.
    n_jobs : int, optional
        The number of threads. By default, that of the parts.

    Examples
    --------
    >>> from tk_lib import BagOfLabelsKernel, Tree
    >>> counts = BagOfLabelsKernel(normalize=False)
    >>> (counts * counts)(Tree.parse("(A A A)"), Tree("A"))
    9.0
    """

    def __init__(self, kernels: Sequence[Kernel], normalize: bool = False, n_jobs: int | None = None) -> None:
        self.kernels, self.normalize, self.n_jobs = kernels, normalize, n_jobs

    def parts(self) -> Sequence[Kernel]:
        if not self.kernels:
            raise ValueError("a product needs at least one kernel")
        return list(map(checked_kernel, self.kernels))

    def combine(self, values: list[Values]) -> Values:
        return reduce(logs.times, values)


def checked_kernel(kernel: object) -> Kernel:
    if not isinstance(kernel, Kernel):
        raise ValueError(f"expected a kernel such as OrderedTreeKernel(), not {kernel!r}")
    return kernel


def corpora(kernel: Kernel, rows: Iterable[Item], columns: Iterable[Item] | None) -> tuple[Corpus, Corpus]:
    """The two sides of a matrix. For a square one they are one object, so only half is computed."""
    corpus = Corpus(kernel, kernel.check(rows))
    return corpus, corpus if columns is None or columns is rows else Corpus(kernel, kernel.check(columns))


def _weighted_sum(kernels: Sequence[Kernel], weights: Sequence[float]) -> SumKernel:
    """A sum in which plain sums are opened up, so that `a + b + c` has three terms."""
    terms = []
    for kernel, weight in SumKernel(kernels, weights).terms():
        is_plain = isinstance(kernel, SumKernel) and not kernel.normalize and kernel.n_jobs is None
        terms += [(part, weight * share) for part, share in (kernel.terms() if is_plain else [(kernel, 1)])]
    return SumKernel([kernel for kernel, _ in terms], [weight for _, weight in terms])


def warn_if_empty(kernel: Kernel, gram: Any) -> None:
    roots, step = np.sqrt(gram.diagonal().astype(float).clip(min=1e-300)), len(gram) // 50 + 1
    cosines = gram[::step] / roots[::step, None] / roots
    nearest = np.median(np.where(cosines < 1 - 1e-6, cosines, 0).max(axis=1))  # copies are no neighbours
    if len(gram) > 5 and 0 < nearest < NEARLY_EMPTY:
        warnings.warn(
            f"the Gram matrix of {kernel!r} is nearly empty: a typical item has a cosine of only "
            f"{nearest:.0e} with its nearest neighbour, so a learner will see no likeness. Large trees need "
            "a smaller decay; kernel.suggest_decay(trees) finds one, and TreeClassifier() does so by itself",
            stacklevel=2,
        )

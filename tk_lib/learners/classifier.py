"""A classifier that chooses its own kernel, decay and C, and trains on any number of items."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from ..common.arguments import TreeEstimator, winners
from ..common.arrays import Floats
from ..kernels import Kernel, SumKernel
from ..kernels.items import Item, checked_trees
from . import calibration, search, tiles
from .examples import ClassWeight, examples_of, third_argument
from .folds import Seed
from .training import KERNELS, Training

MEMORY = 1e9


class TreeClassifier(ClassifierMixin, TreeEstimator):
    """An SVM on a tree kernel, one class against the rest. Whatever is left at None is chosen in `fit`.

    Parameters
    ----------
    kernel : str or Kernel, optional
        "subset", "subtree", "partial", "ordered", "elastic" or "labels"; or any kernel object, which keeps
        its own decay unless `decay` is given. The items are then whatever that kernel takes.
    decay : float, optional
        The weight of each node of a fragment, above 0 and up to 1.
    C : float, optional
        The cost of a training error. A higher C follows the training items more closely.
    class_weight : "auto", "balanced", dict or None, default "auto"
        A factor on C for each class. "balanced" gives all classes the same total. "auto" tries that and
        equal weights where one class dominates; with no search it then takes "balanced". It leaves
        unequal sample weights as they are.
    cv : int, optional
        The number of inner folds; by default 5. From 2,000 items it is 3, or 2 if they only calibrate.
    random_state : int, RandomState or None, default 0
        Deals the folds and draws the samples.
    n_jobs : int, optional
        The number of threads, which changes no result. By default, every core that the process may use.
    tune_weights : bool, default False
        Whether to choose the weights of `kernel`, which must then be a sum, starting from its own.
    max_memory : float, default 1e9
        The bytes that Gram matrices may take. With more items than fit, training goes part by part.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    best_params_ : dict
        What was chosen. `TreeClassifier(**best_params_)` fits it again with no search.
    trials_ : list of Trial
        Every setting that was tried, with its scores.
    kernel_ : Kernel
        The kernel, fitted to the support items, which are all the items that the model keeps.
    support_ : ndarray of int
        Their positions in the training data. Of several copies, the first stands for all.
    dual_coef_, intercept_ : ndarray
        The scores are `kernel_.transform(X) @ dual_coef_.T + intercept_`.

    Examples
    --------
    >>> from tk_lib import Tree
    >>> trees = [Tree.parse(f"(S (NP {noun}) (VP {verb}))") for noun in "abc" for verb in ("eats", "naps")]
    >>> model = TreeClassifier().fit(trees, ["meal", "rest"] * 3)
    >>> model.predict([Tree.parse("(S (NP owl) (VP naps))")]).tolist()
    ['rest']
    """

    tune_weights, max_memory = False, MEMORY  # for stored models that are older than these arguments

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        decay: float | None = None,
        C: float | None = None,
        class_weight: ClassWeight = "auto",
        cv: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        tune_weights: bool = False,
        max_memory: float = MEMORY,
    ) -> None:
        self.kernel, self.decay, self.C, self.class_weight = kernel, decay, C, class_weight
        self.cv, self.random_state, self.n_jobs = cv, random_state, n_jobs
        self.tune_weights, self.max_memory = tune_weights, max_memory

    def fit(
        self,
        X: Iterable[Item],
        y: ArrayLike,
        *unnamed: ArrayLike | None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        client: Any = None,
    ) -> Self:
        """Choose the settings that were left open, and train on all items.

        Parameters
        ----------
        X : iterable of items
            Trees or forests, or whatever a given kernel takes.
        y : array-like
            Each item's class.
        *unnamed
            A third argument is taken as `groups`, unless it looks like weights.
        groups : array-like, optional
            Items of one group, such as the sentences of a document, stay in one inner fold. So do copies.
        sample_weight : array-like, optional
            How much each item counts. A weight of 2 is the same as giving the item twice.
        client : distributed.Client, optional
            A Dask client, whose workers then compute the kernel's values. The model is the same.

        Returns
        -------
        self

        Examples
        --------
        >>> from tk_lib import Tree
        >>> trees = [Tree("A"), Tree("A"), Tree("B")]
        >>> model = TreeClassifier("labels", C=10).fit(trees, [0, 1, 2], sample_weight=[1, 5, 1])
        >>> model.predict(trees).tolist()
        [1, 1, 2]
        """
        if len(unnamed) > (groups is None):
            raise TypeError("after X and y, name the arguments of fit: groups=..., sample_weight=...")
        if unnamed and unnamed[0] is not None:
            groups = third_argument(unnamed[0], y)
        self._check_settings()
        items = self.kernel.check(X) if isinstance(self.kernel, Kernel) else checked_trees(X)
        examples = examples_of(self.kernel, items, y, groups, sample_weight)
        training = Training(self, examples, client)
        trials, best, machines, calibrated = training.run()
        if not machines.converged:
            message = "the SVM stopped short of its best solution; normalise the kernel, or lower C"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        support = np.flatnonzero(machines.coef.any(axis=0))
        self.kernel_ = training.kernel(search.Candidate(*best[:2])).fit(examples.only(support).items)
        self.classes_, self.trials_ = examples.classes, trials if training.is_search else []
        self.best_params_ = dict(zip(best._fields[:4], best, strict=False))
        self.support_, self.calibration_ = examples.positions[support], calibrated
        self.dual_coef_, self.intercept_ = machines.coef[:, support], machines.bias
        return self

    def decision_function(self, X: Iterable[Item]) -> Floats:
        """Score each class. Any number of items can be scored, since no whole matrix is kept.

        Parameters
        ----------
        X : iterable of items
            The items to score.

        Returns
        -------
        ndarray of shape (len(X), classes)
            Of two classes there is a single score for each item, which is positive for the second.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> TreeClassifier().fit([Tree("A"), Tree("B")], ["a", "b"]).decision_function([Tree("B")])
        array([1.])
        """
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Iterable[Item]) -> NDArray[Any]:
        """The class with the best score.

        Parameters
        ----------
        X : iterable of items
            The items to classify.

        Returns
        -------
        ndarray of shape (len(X),)

        Examples
        --------
        >>> from tk_lib import Tree
        >>> TreeClassifier().fit([Tree("A"), Tree("B")], ["a", "b"]).predict([Tree("B")]).tolist()
        ['b']
        """
        chosen = winners(self._scores(X))
        return np.asarray(self.classes_[chosen])

    def predict_proba(self, X: Iterable[Item]) -> Floats:
        """Each class's probability, calibrated on the held-out scores of the inner folds.

        The most probable class is that of `predict`, unless class weights favour another there.

        Parameters
        ----------
        X : iterable of items
            The items to classify.

        Returns
        -------
        ndarray of shape (len(X), classes)
            The columns follow `classes_`, and each row sums to 1.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> trees = [Tree(root, [leaf]) for root in "AB" for leaf in "stuvwxyz"]
        >>> model = TreeClassifier().fit(trees, [tree.label for tree in trees])
        >>> model.predict_proba([Tree("B", ["r"])]).round(2).tolist()
        [[0.04, 0.96]]
        """
        scores = self._scores(X)
        if not hasattr(self, "calibration_"):
            raise NotFittedError("this model was stored without probabilities; fit it again to get them")
        return calibration.probabilities(scores, *self.calibration_)

    def score(self, X: Iterable[Item], y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of items that `predict` gets right.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`, but for test items.

        Returns
        -------
        float

        Examples
        --------
        >>> from tk_lib import Tree
        >>> TreeClassifier().fit([Tree("A"), Tree("B")], ["a", "b"]).score([Tree("B")] * 2, ["a", "b"])
        0.5
        """
        # The inherited method imports sklearn.metrics, which takes as long as scoring 500 trees.
        guesses, labels = self.predict(X), column_or_1d(y)
        check_consistent_length(guesses, labels, sample_weight)
        unique_labels(guesses, labels)  # refuses numbers beside strings, which would score 0
        return float(np.average(guesses == labels, weights=sample_weight))  # type: ignore[arg-type]

    def report(self) -> str:
        """Say what was chosen, and list each kernel and decay that was tried, at its best C.

        Returns
        -------
        str

        Examples
        --------
        >>> from tk_lib import Tree
        >>> print(TreeClassifier("ordered", 0.4, 10).fit([Tree("A"), Tree("B")], ["a", "b"]).report())
        Chosen: kernel='ordered', decay=0.4, C=10, class_weight=None
        """
        check_is_fitted(self)
        chosen = ", ".join(f"{name}={value!r}" for name, value in self.best_params_.items())
        return "\n".join(
            [f"Chosen: {chosen}", *search.table(self.trials_, tuple(self.best_params_.values()))]
        )

    def explain(self, tree: Item, k: int = 10, **options: Any) -> Any:
        """Find the nodes and fragments that pushed one prediction.

        Parameters
        ----------
        tree : item
            The item whose prediction is explained.
        k : int, default 10
            How many fragments to find.
        **options
            Those of `tk_lib.explain`.

        Returns
        -------
        Explanation

        Examples
        --------
        >>> from tk_lib import Tree
        >>> TreeClassifier().fit([Tree("A"), Tree("B")], ["a", "b"]).explain(Tree("B")).fragments
        (<(B): +1>,)
        """
        from ..explaining import explain

        return explain(self, tree, k, **options)

    def linear_form(self) -> tuple[Kernel, Sequence[Item], Floats, Floats, list[Any]]:
        """The model as a weighted sum of kernel values, which is what `explain` works on.

        Returns
        -------
        tuple
            The kernel, the support items, `dual_coef_`, `intercept_` and the classes.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> TreeClassifier().fit([Tree("A"), Tree("B")], ["a", "b"]).linear_form()[2]
        array([[-1.,  1.]])
        """
        check_is_fitted(self)
        corpus = self.kernel_.corpus_
        return corpus.kernel, corpus.items, self.dual_coef_, self.intercept_, self.classes_.tolist()

    def _scores(self, X: Iterable[Item]) -> Floats:
        check_is_fitted(self)
        support = self.kernel_.corpus_
        return np.asarray(tiles.scores(support.kernel.check(X), support, self.dual_coef_) + self.intercept_)

    def _check_settings(self) -> None:
        if not isinstance(self.kernel, Kernel) and self.kernel not in (None, *KERNELS):
            raise ValueError(f"kernel must be a kernel or one of {', '.join(KERNELS)}, not {self.kernel!r}")
        if self.C is not None and not (isinstance(self.C, Real) and 0 < float(self.C) < inf):
            raise ValueError(f"C must be a positive number, not {self.C!r}")
        if not isinstance(self.class_weight, Mapping) and self.class_weight not in ("auto", "balanced", None):
            raise ValueError(
                f'class_weight must be "auto", "balanced", a dictionary or None, not {self.class_weight!r}'
            )
        if self.cv is not None and (not isinstance(self.cv, Integral) or self.cv < 2):
            raise ValueError(f"cv must be a number of folds, 2 or more, not {self.cv!r}")
        if self.tune_weights and not isinstance(self.kernel, SumKernel):
            raise ValueError("tune_weights needs a kernel that is a sum, such as first + second")
        if not isinstance(self.max_memory, Real) or not float(self.max_memory) >= 1e4:
            raise ValueError(f"max_memory must be a number of bytes, 1e4 or more, not {self.max_memory!r}")

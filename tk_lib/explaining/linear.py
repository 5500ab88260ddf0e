"""Rewrite a fitted model as a sum over support trees, and its kernel as a sum of plain tree kernels."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log
from typing import Any, NamedTuple

import numpy as np
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC
from sklearn.utils.validation import check_is_fitted

from ..common import logs as large
from ..common.arrays import Floats
from ..kernels import ForestKernel, Kernel, PolynomialKernel, PrecomputedKernel, SumKernel, TreeKernel
from ..kernels.block import Block
from ..kernels.corpus import Corpus
from ..kernels.items import Item
from ..learners.perceptron import History, VotedPerceptron
from ..tree import Forest

DIAGONAL_NODES = 1000  # K(x, x) comes from small Gram matrices, of items with about this many nodes in all


class LinearForm(NamedTuple):
    """Decision d of a model is `Σₛ coef[d, s] · kernel(x, support[s]) + bias[d]`.

    Two classes have one decision, positive for `classes[1]`. More have one for each class against the rest,
    or, if `pairs` is given, one for each pair (i, j) of positions in `classes`, positive for i.
    """

    kernel: Kernel
    support: Sequence[Item]
    coef: Floats
    bias: Floats
    classes: Sequence[Any]
    pairs: Sequence[tuple[int, int]] | None = None
    histories: Sequence[History] | None = None  # where perceptrons vote, and `coef` is only their average


def linear_form(model: Any) -> LinearForm:
    """For a `VotedPerceptron`, a pipeline of a kernel and an SVM, or any model with its own `linear_form`."""
    model = getattr(model, "best_estimator_", model)
    if hasattr(model, "linear_form"):
        return LinearForm(*model.linear_form())
    steps = (
        [step for _, step in model.steps if step not in (None, "passthrough")]
        if isinstance(model, Pipeline)
        else [model]
    )
    learner = steps[-1]
    if len(steps) == 1 and isinstance(learner, VotedPerceptron) and learner.kernel != "precomputed":
        check_is_fitted(learner)
        assert learner.corpus_ is not None
        return _of_perceptron(learner, learner.corpus_.kernel, learner.corpus_.items)
    one = learner.estimator if isinstance(learner, OneVsRestClassifier) else learner
    known = isinstance(one, SVC | NuSVC) or isinstance(learner, VotedPerceptron)
    if len(steps) != 2 or not isinstance(steps[0], Kernel) or not known or one.kernel != "precomputed":
        raise ValueError(
            "explain takes a fitted TreeClassifier, a VotedPerceptron with a tree kernel, or a pipeline "
            'such as make_pipeline(kernel, SVC(kernel="precomputed")), not '
            + " + ".join(type(step).__name__ for step in steps)
        )
    check_is_fitted(learner)
    kernel, items, classes = steps[0].corpus_.kernel, steps[0].corpus_.items, list(learner.classes_)
    if isinstance(learner, VotedPerceptron):
        return _of_perceptron(learner, kernel, [items[k] for k in learner.support_])
    if one is learner and len(classes) > 2:
        pairs = list(combinations(range(len(classes)), 2))
        owner = np.arange(len(classes)).repeat(learner.n_support_)
        # libsvm keeps each support vector's coefficients against the other classes, in their order.
        coef = np.array(
            [
                learner.dual_coef_[j - 1] * (owner == i) + learner.dual_coef_[i] * (owner == j)
                for i, j in pairs
            ]
        )
        return LinearForm(
            kernel, [items[k] for k in learner.support_], coef, learner.intercept_, classes, pairs
        )
    machines = [learner] if one is learner else learner.estimators_
    coef = np.zeros((len(machines), len(items)))
    for row, machine in zip(coef, machines, strict=True):
        row[machine.support_] = machine.dual_coef_[0]
    return LinearForm(kernel, items, coef, np.array([machine.intercept_[0] for machine in machines]), classes)


def _of_perceptron(model: VotedPerceptron, kernel: Kernel, support: Sequence[Item]) -> LinearForm:
    bias, voters = np.zeros(len(model.dual_coef_)), model.histories_ if model.vote else None
    return LinearForm(
        kernel, support, np.asarray(model.dual_coef_, float), bias, list(model.classes_), None, voters
    )


class Term(NamedTuple):
    """A part of a kernel: the sum of `exp(log_weight + scales[t] + scales[u]) · K(t, u)` over trees t, u."""

    kernel: TreeKernel
    log_weight: float
    scales: Floats  # one for each tree of each item, in order; they come from normalising


def terms(kernel: Kernel, items: Sequence[Forest]) -> Iterator[Term]:
    sizes = [len(forest) for forest in items]
    if isinstance(kernel, TreeKernel):
        parts = [Term(kernel, 0.0, np.zeros(sum(sizes)))]
    elif isinstance(kernel, SumKernel):
        weighted = [
            (term, weight) for part, weight in kernel.terms() if weight for term in terms(part, items)
        ]
        parts = [term._replace(log_weight=term.log_weight + log(weight)) for term, weight in weighted]
    elif isinstance(kernel, ForestKernel):
        parts = list(terms(kernel.kernel, [(tree,) for forest in items for tree in forest]))
    elif isinstance(kernel, PrecomputedKernel) or (
        isinstance(kernel, PolynomialKernel) and kernel.degree == 1
    ):
        parts = list(terms(kernel.kernel, items))
    else:
        raise ValueError(
            f"this {type(kernel).__name__} is not linear in fragments, so a decision can't be split among "
            "fragments or nodes; explain a model whose kernel has degree 1"
        )
    scales = _log_scales(kernel, items).repeat(sizes) if kernel.normalize else 0.0
    return (term._replace(scales=term.scales + scales) for term in parts)


def _log_scales(kernel: Kernel, items: Sequence[Forest]) -> Floats:
    """The logarithm of 1 / sqrt(K(x, x)) for each item."""
    return large.log(Corpus(kernel, items, DIAGONAL_NODES).each_block(Block.scale))


def spans(sizes: Sequence[int], total: int) -> list[slice]:
    """Cut a list into runs whose sizes add up to about `total`."""
    starts = np.unique(np.cumsum(sizes) // max(total, 1), return_index=True)[1].tolist()
    return list(map(slice, starts, [*starts[1:], len(sizes)]))

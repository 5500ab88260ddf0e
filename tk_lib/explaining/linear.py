"""Rewrite a fitted model as a sum over its support items."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, SVR, NuSVC, NuSVR
from sklearn.utils.validation import check_is_fitted

from ..common.arrays import Floats
from ..kernels import Kernel
from ..kernels.items import Item
from ..learners.perceptron import History, VotedPerceptron

LEARNERS = SVC, NuSVC, SVR, NuSVR, KernelRidge, VotedPerceptron


class LinearForm(NamedTuple):
    """A model whose decision d on an item x is `Σₛ coef[d, s] · kernel(x, support[s]) + bias[d]`.

    `explain` takes any model that has `predict`, and a method `linear_form()` that returns these fields.

    Attributes
    ----------
    kernel : Kernel
        The model's kernel.
    support : sequence of items
        The training items that the model keeps.
    coef : ndarray of shape (decisions, len(support))
        Two classes have one decision, which is positive for `classes[1]`. More classes have one each,
        against the rest. A regression has one for each output.
    bias : ndarray of shape (decisions,)
        What is added to each decision.
    classes : sequence, default ()
        The classes. A regression has none.
    pairs : sequence of (int, int), optional
        For a model that learnt pair by pair, the positions in `classes` of each decision's two classes.
        The decision is positive for the first.
    histories : sequence of History, optional
        For perceptrons that vote, their training. `coef` is then only their average.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree
    >>> form = LinearForm(OrderedTreeKernel(), [Tree("A"), Tree("B")], np.array([[2.0, -1.0]]), np.zeros(1))
    >>> (form.kernel.gram([Tree("A")], form.support) @ form.coef.T + form.bias).tolist()
    [[2.0]]
    """

    kernel: Kernel
    support: Sequence[Item]
    coef: Floats
    bias: Floats
    classes: Sequence[Any] = ()
    pairs: Sequence[tuple[int, int]] | None = None
    histories: Sequence[History] | None = None


def linear_form(model: Any) -> LinearForm:
    """A fitted model as a weighted sum over its support items.

    Parameters
    ----------
    model : estimator
        Any model that `explain` takes.

    Returns
    -------
    LinearForm

    Examples
    --------
    >>> from tk_lib import Tree, VotedPerceptron
    >>> form = linear_form(VotedPerceptron().fit([Tree("A"), Tree("B")], ["a", "b"]))
    >>> len(form.support), np.sign(form.coef).tolist()
    (2, [[-1.0, 1.0]])
    """
    model = getattr(model, "best_estimator_", model)
    if hasattr(model, "linear_form"):
        return LinearForm(*model.linear_form())
    steps = [step for _, step in getattr(model, "steps", [("", model)]) if step not in (None, "passthrough")]
    learner = steps[-1]
    one = learner.estimator if isinstance(learner, OneVsRestClassifier) else learner
    is_known = isinstance(one, LEARNERS if one is learner else (SVC, NuSVC)) and one.kernel == "precomputed"
    is_alone = isinstance(steps[0], VotedPerceptron) and not is_known
    if not (is_alone or (is_known and len(steps) == 2 and isinstance(steps[0], Kernel))):
        raise ValueError(
            "explain takes a TreeClassifier, a VotedPerceptron with a kernel, or a pipeline of a kernel and "
            'SVC, SVR or KernelRidge, such as make_pipeline(kernel, SVC(kernel="precomputed")), not '
            + " + ".join(type(step).__name__ for step in steps)
        )
    check_is_fitted(learner)
    kernel, items, classes = steps[0].corpus_.kernel, steps[0].corpus_.items, getattr(learner, "classes_", ())
    if isinstance(learner, KernelRidge):
        coef = learner.dual_coef_.reshape(len(items), -1).T
        return LinearForm(kernel, items, coef, np.zeros(len(coef)))
    if one is not learner:
        coef = np.array([np.bincount(m.support_, m.dual_coef_[0], len(items)) for m in learner.estimators_])
        return LinearForm(kernel, items, coef, np.ravel([m.intercept_ for m in learner.estimators_]), classes)
    support, coef = items if is_alone else [items[k] for k in learner.support_], learner.dual_coef_
    if isinstance(learner, VotedPerceptron):
        voters = learner.histories_ if learner.vote else None
        return LinearForm(kernel, support, coef, np.zeros(len(coef)), classes, None, voters)
    if len(classes) <= 2:
        return LinearForm(kernel, support, coef, learner.intercept_, classes)
    # libsvm keeps each support vector's coefficients against the other classes, in their order.
    pairs, owner = list(combinations(range(len(classes)), 2)), np.arange(len(classes)).repeat(one.n_support_)
    coef = np.array([coef[j - 1] * (owner == i) + coef[i] * (owner == j) for i, j in pairs])
    return LinearForm(kernel, support, coef, learner.intercept_, classes, pairs)

"""Support vector machines on a Gram matrix: the one solver of the classifier and the marker.

A machine scores an item x as Σ coef[s] · K(x, s) + bias. The solver finds `coef` by Platt's sequential
minimal optimisation: each step moves weight from one item to another, and the pair is chosen as in Fan,
Chen and Lin (2005). It uses no BLAS and no random numbers, so every machine takes the same steps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.arrays import Floats
from ..common.jobs import Job
from ..engine.jit import compiled, inner_loop

Gram = NDArray[np.float32]
LARGEST_VALUE = 1e30  # leaves room in float32
STEPS = 100_000, 300  # a machine gives up after so many steps, and so many more for each item
WORK_AT_ONCE = 50_000_000  # steps times items; Ctrl-C gets its chance between calls of compiled code
POSITION = 2**24 - 1  # the bits of a key that hold an item's position
NOBODY = -(2**63)  # below every key


class Machines(NamedTuple):
    """One machine for each class against the rest. Of two classes, only the second has one.

    Attributes
    ----------
    coef : ndarray of shape (machines, items)
        Each item's coefficient, which is 0 unless it is a support item.
    bias : ndarray of shape (machines,)
        The constant of each score.
    scores : ndarray of shape (items, machines)
        The score of every item. For those left out of training, these are held-out scores.
    converged : bool
        False if a machine ran out of steps. It is then usable, but not the best one.

    Examples
    --------
    >>> train(np.eye(2), [0, 1], costs=10).coef
    array([[-1.,  1.]])
    """

    coef: Floats
    bias: Floats
    scores: Floats
    converged: bool = True


def train(
    gram: ArrayLike,
    y: ArrayLike,
    costs: ArrayLike,
    *,
    start: Machines | None = None,
    tolerance: float = 1e-3,
    threads: int = 0,
) -> Machines:
    """Learn each class against the rest.

    Two classes get the usual hinge loss, and so the machine of scikit-learn's `SVC`. More classes get its
    square. Where classes overlap, the hinge's best score for each is -1 everywhere, which cannot rank them.

    Parameters
    ----------
    gram : array-like of shape (items, items)
        A Gram matrix. It is copied unless it comes from `as_gram`.
    y : array-like of int or bool
        Each item's class, counted from 0.
    costs : float or array-like
        C, or for each item C times its weight. A cost of 0 leaves the item out, so `C * (folds != fold)`
        trains without one fold.
    start : Machines, optional
        Earlier machines to go on from, trained with costs no higher than these.
    tolerance : float
        Training ends when no two items disagree about the bias by more than this.
    threads : int
        How many machines are trained at once, which changes no result. With 0, the calling thread works.

    Returns
    -------
    Machines
        The coefficients, the biases, and the scores of all items.

    Examples
    --------
    >>> points = np.array([[-1.0], [1.0], [3.0]])
    >>> train(points @ points.T, [0, 1, 1], costs=[10, 10, 0]).scores.ravel()  # the last is held out
    array([-1.,  1.,  3.])
    """
    matrix, codes = as_gram(gram), np.asarray(y, np.int64)
    cost = np.broadcast_to(np.asarray(costs, float), codes.shape)
    if matrix.shape != codes.shape * 2 or not (np.isfinite(cost) & (cost >= 0)).all():
        raise ValueError("an SVM needs a square Gram matrix, and for each row a class and a cost from 0")
    if start is None:
        start = untrained(len(codes), codes.max() + 1)
    is_squared = len(start.bias) > 1
    signs = np.where(np.arange(len(start.bias))[:, None] == codes if is_squared else [codes == 1], 1.0, -1.0)
    limit, ridge = cost, np.zeros(len(cost))
    if is_squared:
        # The square is the hinge with a larger diagonal and no limit. This limit is beyond any solution,
        # and only keeps the numbers finite on a matrix that is no kernel's.
        limit = 4 * np.sqrt(cost) * np.sqrt(cost.sum())
        np.divide(0.5, cost, out=ridge, where=cost > 0)
    coef, bias, converged = start.coef.copy(), start.bias.copy(), np.zeros(len(signs), bool)
    # The bias that each item asks for: the one that would put it on its margin.
    wishes = np.ascontiguousarray(signs - (start.scores - bias).T - ridge * coef)
    diagonal, job = matrix.diagonal() + ridge, Job()

    def solve(row: int) -> None:
        low, high = np.minimum(signs[row] * limit, 0), np.maximum(signs[row] * limit, 0)
        steps = STEPS[0] + STEPS[1] * len(codes)
        while steps > 0 and not converged[row]:
            job.check()
            now = min(steps, WORK_AT_ONCE // len(codes))
            converged[row] = _improve(
                matrix, diagonal, ridge, low, high, coef[row], wishes[row], tolerance, now
            )
            steps -= now
        bias[row] = _bias(wishes[row], coef[row] < high, coef[row] > low)

    job.run(solve, range(len(signs)), threads)
    return Machines(coef, bias, (signs - wishes - ridge * coef).T + bias, bool(converged.all()))


def untrained(items: int, classes: int) -> Machines:
    """Machines that score everything 0.

    Parameters
    ----------
    items, classes : int
        How many there are of each.

    Returns
    -------
    Machines
        A `start` for `train`.

    Examples
    --------
    >>> untrained(5, 3).coef.shape
    (3, 5)
    """
    rows = classes if classes > 2 else 1
    return Machines(np.zeros((rows, items)), np.zeros(rows), np.zeros((items, rows)))


def as_gram(values: ArrayLike) -> Gram:
    """A matrix as the solver reads it. Convert a matrix once if it is to be trained on several times.

    Parameters
    ----------
    values : array-like
        Kernel values.

    Returns
    -------
    ndarray of float32
        The same values, in half the memory.

    Examples
    --------
    >>> as_gram(np.eye(2)).dtype
    dtype('float32')
    """
    with np.errstate(over="ignore"):
        gram = np.ascontiguousarray(values, np.float32)
    if not (gram.diagonal() <= LARGEST_VALUE).all():
        raise ValueError("the kernel's values are too large for an SVM: use normalize=True or a lower decay")
    return gram


def decide(values: ArrayLike, coef: Floats, bias: Floats | float = 0.0) -> Floats:
    """Score new items. This is `values @ coef.T + bias`, with the same digits on any number of threads.

    Parameters
    ----------
    values : array-like of shape (new items, items)
        The kernel between the new items and those that `coef` is for.
    coef : ndarray of shape (machines, items)
        The machines' coefficients.
    bias : ndarray of shape (machines,) or float
        Their biases.

    Returns
    -------
    ndarray of shape (new items, machines)
        The scores.

    Examples
    --------
    >>> machines = train(np.eye(2), [0, 1], costs=10)
    >>> decide([[0.25, 0.75]], machines.coef, machines.bias)
    array([[0.5]])
    """
    return np.asarray(np.einsum("ij,cj->ic", np.asarray(values), coef) + bias)


def _bias(wishes: Floats, can_rise: NDArray[np.bool_], can_fall: NDArray[np.bool_]) -> float:
    if (on_margin := can_rise & can_fall).any():
        return float(wishes[on_margin].mean())
    # Any bias between these two is as good. A fold that lacks a class has only one of them.
    ends = [pick(wishes[side]) for pick, side in ((np.max, can_rise), (np.min, can_fall)) if side.any()]
    return float(np.mean(ends or 0.0))


@inner_loop
def _key(value: float, position: int) -> int:
    """An integer that sorts as `value` does and ends in `position`.

    The processor finds the largest of many integers several at a time, which it can't do for an argmax.
    """
    bits = np.float64(value).view(np.int64)
    ordered = bits ^ ((bits >> 63) & ~NOBODY)  # the bits of negative floats sort backwards
    return (ordered & ~POSITION) | position  # type: ignore[return-value]


@compiled
def _improve(
    gram: Gram,
    diagonal: Floats,
    ridge: Floats,
    low: Floats,
    high: Floats,
    coef: Floats,
    wishes: Floats,
    tolerance: float,
    steps: int,
) -> bool:
    """Take at most `steps` steps, changing `coef` and `wishes`. Returns whether training has ended."""
    items, can_rise, can_fall = len(coef), coef < high, coef > low
    for _ in range(steps):
        # The item that asks for the highest bias gets more weight, ...
        best = NOBODY
        for k in range(items):
            key = _key(wishes[k], k)
            best = max(best, key if can_rise[k] else NOBODY)
        if best == NOBODY:
            return True
        up = best & POSITION

        # ... from the item with which it gains most.
        best, row, wish, own = NOBODY, gram[up], wishes[up], diagonal[up]
        for k in range(items):
            gap = wish - wishes[k]
            key = _key(gap * gap / max(own + diagonal[k] - 2.0 * row[k], 1e-12), k)
            best = max(best, key if can_fall[k] & (gap > tolerance) else NOBODY)
        if best == NOBODY:
            return True
        down = best & POSITION

        distance, other = max(own + diagonal[down] - 2.0 * row[down], 1e-12), gram[down]
        step = min((wish - wishes[down]) / distance, high[up] - coef[up], coef[down] - low[down])
        coef[up] = high[up] if step == high[up] - coef[up] else coef[up] + step
        coef[down] = low[down] if step == coef[down] - low[down] else coef[down] - step
        for k in range(items):
            wishes[k] -= step * (np.float64(row[k]) - other[k])
        wishes[up] -= step * ridge[up]
        wishes[down] += step * ridge[down]
        for k in (up, down):
            can_rise[k], can_fall[k] = coef[k] < high[k], coef[k] > low[k]
    return False

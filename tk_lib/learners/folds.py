"""Deal items into folds for cross-validation, and draw samples that hold every class."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ..common.arrays import Floats, Integers
from ..engine.jit import compiled

Seed = int | np.random.RandomState | None


def deal_folds(y: ArrayLike, groups: ArrayLike | None, n_folds: int, random_state: Seed = 0) -> Integers:
    """Give each item a fold, so that groups stay whole and every class is spread evenly.

    The largest groups go first, each to the fold that has least of its classes. A rare class counts most.

    Parameters
    ----------
    y : array-like
        Each item's class.
    groups : array-like or None
        Each item's group. With None, each item is a group of its own.
    n_folds : int
        The number of folds. With fewer groups than that, the last folds stay empty.
    random_state : int, RandomState or None
        Orders the groups of one size.

    Returns
    -------
    ndarray of int
        Each item's fold, counted from 0.

    Examples
    --------
    >>> deal_folds(["a", "a", "b", "b", "b"], groups=[1, 2, 3, 3, 4], n_folds=2).tolist()
    [1, 0, 0, 0, 1]
    """
    _, codes, class_sizes = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    names = np.arange(len(codes)) if groups is None else np.asarray(groups)
    _, group, sizes = np.unique(names, return_inverse=True, return_counts=True)
    if len(group) != len(codes) or n_folds < 1:
        raise ValueError("dealing needs one group for each item, and at least one fold")
    luck = check_random_state(random_state).permutation(len(sizes))
    order = np.lexsort([luck[group], -sizes[group]])
    folds = np.empty(len(codes), np.int64)
    _deal(order, -np.sort(-sizes), codes, 1.0 / class_sizes**2, np.zeros((n_folds, len(class_sizes))), folds)
    return folds


@compiled
def _deal(
    order: Integers, sizes: Integers, y: Integers, rarity: Floats, held: Floats, folds: Integers
) -> None:
    """`order` lists the items group by group. `held` counts each fold's items of each class."""
    filled, start = np.zeros(len(held)), 0
    for size in sizes:
        members, best, least = order[start : start + size], 0, np.inf
        for fold in range(len(held)):
            crowding = 0.0
            for item in members:
                crowding += held[fold, y[item]] * rarity[y[item]]
            if crowding < least or (crowding == least and filled[fold] < filled[best]):
                best, least = fold, crowding
        for item in members:
            folds[item] = best
            held[best, y[item]] += 1
        filled[best] += size
        start += size


def draw_sample(y: Integers, size: int, random_state: Seed = 0) -> Integers:
    """Draw items at random, from each class in proportion, and from a rare class at least one.

    Parameters
    ----------
    y : ndarray of int
        Each item's class, counted from 0.
    size : int
        How many items to draw. If there are no more than that, all are taken.
    random_state : int, RandomState or None
        The seed.

    Returns
    -------
    ndarray of int
        The positions of the items drawn, in rising order.

    Examples
    --------
    >>> y = np.array([0] * 98 + [1] * 2)
    >>> y[draw_sample(y, 4)].tolist()
    [0, 0, 0, 1]
    """
    by_class, sizes = np.lexsort([check_random_state(random_state).permutation(len(y)), y]), np.bincount(y)
    place_in_class = np.arange(len(y)) - (sizes.cumsum() - sizes).repeat(sizes)
    first_of_each = np.argsort(place_in_class / sizes.repeat(sizes), kind="stable")
    return np.sort(by_class[first_of_each[:size]])

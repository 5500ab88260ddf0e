"""Check the lists, classes and groups that users pass to an estimator."""

import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import logs
from .arrays import Integers


class TreeEstimator(BaseEstimator):
    """Its X is a list of trees, not a table of numbers."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array = False, True
        return tags


def as_list(items: Any, what: str) -> list[Any]:
    """A list from any iterable whose order means something."""
    if type(items) is list:
        return items[:]
    if hasattr(items, "columns"):  # iterating over a DataFrame would give the names of its columns
        return [row[0] if len(row) == 1 else tuple(row) for row in np.asarray(items, object)]
    if isinstance(items, set | frozenset):
        raise ValueError(f"expected a list of {what}, not a set, which has no order")
    if not isinstance(items, Iterable) or isinstance(items, str | bytes):
        raise ValueError(f"expected a list of {what}, not {reprlib.repr(items)}")
    return list(items)


def key_of(item: Any) -> Hashable:
    """A key that equal items share, also if they are lists, dictionaries or arrays.

    A list of one thing has the key of that thing, since a tree and a forest of that one tree are the same.
    """
    if isinstance(item, list | tuple):
        return key_of(item[0]) if len(item) == 1 else tuple(map(key_of, item))
    if isinstance(item, Mapping):
        return frozenset((name, key_of(value)) for name, value in item.items())
    try:
        hash(item)
    except TypeError:  # such as an array, or a pair of lists
        return str(joblib.hash(item))
    return item  # type: ignore[no-any-return]


def distinct(items: Iterable[Any]) -> list[Any]:
    """The items without their later copies."""
    return list({key_of(item): item for item in items}.values())


def _refuse_missing(values: Iterable[Any], what: str) -> None:
    # NaN does not equal itself, and pandas' NA does not know.
    if any(x is None or not isinstance(x == x, bool | np.bool_) or x != x for x in values):
        raise ValueError(f"some {what} are missing (None or NaN); leave those items out")


def encode_groups(groups: Any, count: int) -> Integers:
    """Each item's group as a number. Without groups, each item is one."""
    names = list(range(count)) if groups is None else as_list(groups, "groups")
    if len(names) != count:
        raise ValueError(f"inconsistent lengths: there are {count} items, but groups for {len(names)}")
    _refuse_missing(names, "groups")
    number = {name: k for k, name in enumerate(sorted(set(names), key=lambda x: (isinstance(x, str), x)))}
    if len(number) < 2:
        raise ValueError("cross-validation needs at least two groups")
    return np.array([number[name] for name in names])


def encode_classes(y: ArrayLike) -> tuple[NDArray[Any], Integers]:
    """The classes, and each item's place among them."""
    given: Any = list(y) if isinstance(y, Iterator) else y
    if given is not None:  # first, because among strings NumPy would turn a NaN into the class "nan"
        _refuse_missing(np.asarray(given, object).flat, "labels")
    labels = column_or_1d(given, warn=True)
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"learning needs two classes, but the labels hold one class: {classes.tolist()}")
    return classes, codes


def winners(scores: logs.Values) -> Integers:
    """Each row's class, from one score a class; of two classes only the second has a score."""
    return (logs.sign(scores[:, 0]) > 0).astype(np.int64) if scores.shape[1] == 1 else logs.argmax(scores)

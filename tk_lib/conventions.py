"""What our estimators share to fit into scikit-learn."""

from math import isnan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets


class TreeEstimator(BaseEstimator):
    """Its X is a list of trees, not a table of numbers."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array = False, True
        return tags


def encode_classes(y: ArrayLike) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The classes, and each item's place among them."""
    labels = column_or_1d(y, warn=True)
    # Among strings, NumPy would turn a NaN into the class "nan".
    if any(x is None or isinstance(x, float) and isnan(x) for x in np.asarray(y, object).flat):
        raise ValueError("some labels are missing (None or NaN); leave those items out")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"learning needs two classes, but the labels hold one class: {classes.tolist()}")
    return classes, codes

"""The training data as a learner needs it: classes as numbers, with weights, and each copy only once."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_consistent_length

from ..common.arguments import as_list, encode_classes, encode_groups, key_of
from ..common.arrays import Floats, Integers
from ..kernels import FieldKernel, PolynomialKernel, ProductKernel, SumKernel

ClassWeight = str | Mapping[Any, float] | None


@dataclass(frozen=True)
class Examples:
    """Labelled items. Copies with the same class are one example, whose weight is the sum of theirs."""

    items: Sequence[Any]
    positions: Integers  # of each example's first copy, in what the user gave
    y: Integers
    weights: Floats
    groups: Integers  # a group stays in one fold
    classes: NDArray[Any]
    sample_weight: Floats  # those above 0, as the user gave them

    def __len__(self) -> int:
        return len(self.items)

    def only(self, chosen: Integers) -> Examples:
        arrays = {name: getattr(self, name)[chosen] for name in ("positions", "y", "weights", "groups")}
        return replace(self, items=[self.items[k] for k in chosen], **arrays)

    def class_totals(self) -> Floats:
        return np.asarray(np.bincount(self.y, self.weights, len(self.classes)), float)

    def class_weights(self, class_weight: ClassWeight) -> Floats:
        """The factor on C for each class."""
        totals, classes = self.class_totals(), self.classes.tolist()
        if class_weight is None:
            return np.ones(len(classes))
        if not isinstance(class_weight, Mapping):
            return np.asarray(totals.mean() / np.where(totals > 0, totals, totals.mean()))
        # A fold may lack a class. A strange name beside a class that has no weight is a slip.
        if (unknown := set(class_weight) - set(classes)) and set(classes) - set(class_weight):
            raise ValueError(f"class_weight names {sorted(unknown, key=str)}, but the classes are {classes}")
        factors = _checked_weights([class_weight.get(name, 1.0) for name in classes], "class_weight")
        _require_two_classes(totals * factors, "class_weight")
        return factors


def examples_of(kernel: Any, items: Sequence[Any], y: ArrayLike, groups: Any, sample_weight: Any) -> Examples:
    """Check what the user gave to `fit`, merge the copies, and drop items of weight 0."""
    classes, codes = encode_classes(y)
    check_consistent_length(items, codes)
    weights = np.ones(len(codes))
    if sample_weight is not None:
        weights = _checked_weights(as_list(sample_weight, "weights"), "sample_weight")
        if weights.shape != codes.shape:
            raise ValueError(f"there are {len(codes)} items, but sample_weight has shape {weights.shape}")
    _require_two_classes(np.bincount(codes, weights), "sample_weight")

    copies = _numbered(_keys(kernel, items))
    group = copies if groups is None else _joined(encode_groups(groups, len(codes)), copies)
    kept = np.flatnonzero(weights)
    example = _numbered(list(zip(*(column[kept].tolist() for column in (copies, codes, group)), strict=True)))
    everything = Examples(items, np.arange(len(codes)), codes, weights, group, classes, weights[kept])
    firsts = kept[np.unique(example, return_index=True)[1]]
    return replace(everything.only(firsts), weights=np.asarray(np.bincount(example, weights[kept]), float))


def third_argument(values: Any, y: ArrayLike) -> list[Any]:
    """Groups that came without their name. Many estimators take weights in that place."""
    groups, advice = as_list(values, "groups"), "write groups=... or sample_weight=..."
    kind = np.asarray(groups).dtype.kind if all(map(np.isscalar, groups)) else "O"
    if kind not in "fiub":
        return groups
    labels = np.ravel(np.asarray(y, object))
    one_for_each_class = len(set(zip(groups, labels, strict=False))) == len(set(labels)) > 1
    if kind == "f" or one_for_each_class:
        raise ValueError(f"the third argument of fit is groups, but these look like weights; {advice}")
    warnings.warn(f"the third argument of fit is taken as groups, not as weights; {advice}", stacklevel=3)
    return groups


def _keys(kernel: Any, items: Sequence[Any]) -> Sequence[Hashable]:
    """Records are copies if they agree in the fields that the kernel reads, whatever their names or ids."""
    if isinstance(kernel, FieldKernel):
        return _keys(kernel.kernel, list(map(kernel.select, items)))
    if isinstance(kernel, SumKernel | ProductKernel | PolynomialKernel):
        return list(zip(*(_keys(part, items) for part in kernel.parts()), strict=True))
    return list(map(key_of, items))


def _numbered(keys: Sequence[Hashable]) -> Integers:
    """A number for each key, in the order in which they first appear."""
    number: dict[Hashable, int] = {}
    return np.array([number.setdefault(key, len(number)) for key in keys])


def _joined(groups: Integers, copies: Integers) -> Integers:
    """Groups that hold copies of one item become one group.

    If that ties most items together, then copies are as common as "Yes." is in documents. New groups will
    have them too, so they flatter no score, and the groups stay as they are.
    """
    from scipy.sparse import coo_array, csgraph  # most fits have no groups, and need not pay for this

    first_copy = np.unique(copies, return_index=True)[1][copies]
    links = coo_array((np.ones(len(groups)), (groups, groups[first_copy])), (groups.max() + 1,) * 2)
    joined = csgraph.connected_components(links, directed=False)[1][groups]
    return groups if np.bincount(joined).max() > max(len(groups) / 2, np.bincount(groups).max()) else joined


def _checked_weights(values: list[Any], name: str) -> Floats:
    weights = np.asarray(values)
    if weights.dtype.kind not in "fiub" or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"{name} must hold finite numbers from 0")
    return weights.astype(float)


def _require_two_classes(totals: ArrayLike, name: str) -> None:
    if np.count_nonzero(totals) < 2:
        raise ValueError(f"learning needs two classes, but {name} leaves fewer with a weight above 0")

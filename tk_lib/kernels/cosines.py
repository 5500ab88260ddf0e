"""A similarity between labels that is the cosine of their vectors."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from threading import RLock
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..common.arguments import as_list
from ..common.arrays import Integers
from ..common.jobs import current_job
from ..engine.block import Families
from .dots import MANY, KeptDots, Singles, dot_table
from .similarity import MARK, checked_labels, places

_learning = RLock()  # not an attribute, since a lock can't be pickled


class VectorSimilarity:
    """The cosine of two labels' vectors, such as word vectors, as a kernel's `similarity`.

    Cosines always give a valid kernel, so nothing is checked. Memory grows with the number of labels,
    and a call keeps up to 270 MB of cosines. A label with no vector, a vector of zeros or no group
    matches only itself.

    Parameters
    ----------
    labels : iterable of str
        Distinct labels. If `vectors` is a function, this may be empty.
    vectors : array-like of shape (len(labels), dimensions), or function
        A row for each label. A function takes a list of labels and gives such an array. It is also asked
        for any label that is first met later, such as in `predict`, and each answer is kept.
    groups : iterable or function, optional
        Each label's group, such as its part of speech, or a function from a label to its group. Labels of
        different groups don't match, which also saves their work. A label whose group is None matches only
        itself, and its vector is never asked for. By default, all labels are in one group.

    Examples
    --------
    >>> vectors = [[1, 0], [0.8, 0.6], [0.8, 0.6]]
    >>> similarity = VectorSimilarity(["owl", "hawk", "fly"], vectors, groups=["noun", "noun", "verb"])
    >>> round(similarity("owl", "hawk"), 6), similarity("owl", "fly")
    (0.8, 0.0)
    """

    def __init__(
        self,
        labels: Iterable[str],
        vectors: ArrayLike | Callable[[list[str]], ArrayLike],
        groups: Iterable[Hashable] | Callable[[str], Hashable] | None = None,
    ) -> None:
        listed = list(checked_labels(labels))
        if len(set(listed)) < len(listed):
            raise ValueError("the labels of a VectorSimilarity must be distinct, and one is there twice")
        self.embed = vectors if callable(vectors) else None
        self.grouping = groups if callable(groups) else None
        self.group_of: dict[str, Hashable] = {MARK: None}
        self.group_sizes: Counter[Hashable] = Counter()
        self.index: dict[str, int] = {}
        self.units = np.zeros((0, 0), np.float32)  # a row for each label in `index`, and room for more
        if self.embed and groups is not None and not self.grouping:
            raise ValueError("with a function for the vectors, groups must be one too, to place new labels")
        names = self._groups(listed) if groups is None or callable(groups) else as_list(groups, "groups")
        if len(names) != len(listed):
            raise ValueError(f"there are {len(listed)} labels, but groups for {len(names)}")
        if callable(vectors):
            self._learn(listed)
        else:
            frame: Any = vectors  # a DataFrame names its rows itself
            if hasattr(frame, "axes") and set(frame.index) == set(listed) and list(frame.index) != listed:
                raise ValueError("the frame's rows must be in the order of the labels")
            self._add(listed, vectors, names)

    def __call__(self, a: str, b: str) -> float:
        both = self.families([a, b])
        if [a, b] not in both.values():
            return float(a == b)
        return float(dot_table(self.units, both, both)[0][0, 1])

    def families(self, labels: list[str]) -> Families:
        if self.embed and not all(map(self.group_of.__contains__, labels)):
            self._learn(labels)
        families = Families()
        for label, group in zip(labels, map(self.group_of.get, labels), strict=True):
            if group is not None:
                families.setdefault(group, []).append(label)
        families.places = {group: places(self.index, members) for group, members in families.items()}
        return families

    def table(self, rows: Families, columns: Families) -> tuple[Singles, Integers, Integers]:
        scratch = current_job().scratch
        if rows is columns and sum(len(members) ** 2 for members in rows.values()) > MANY:
            if id(self) not in scratch:  # of two threads that get here at once, the first one's table stays
                scratch.setdefault(id(self), KeptDots(max(self.group_sizes.values())))
            scratch[id(self)].add(self.units, rows)
        kept, ours, theirs = scratch.get(id(self)), rows.kept, columns.kept
        if kept and ours[0] is theirs[0] is kept.token:
            return kept.matrix, ours[1], theirs[2]
        return dot_table(self.units, rows, columns)

    def _groups(self, labels: list[str]) -> list[Hashable]:
        return list(map(self.grouping, labels)) if self.grouping else ["all"] * len(labels)

    def _learn(self, labels: list[str]) -> None:
        with _learning:
            new = [label for label in dict.fromkeys(labels) if label not in self.group_of]
            groups = dict(zip(new, self._groups(new), strict=True))
            if self.embed and (wanted := [label for label in new if groups[label] is not None]):
                self._add(wanted, self.embed(wanted), [groups[label] for label in wanted])
            self.group_of.update({label: None for label in new if groups[label] is None})

    def _add(self, labels: list[str], vectors: ArrayLike, groups: list[Hashable]) -> None:
        rows, known = np.asarray(vectors), len(self.index)
        if rows.ndim != 2 or len(rows) != len(labels) or known and rows.shape[1] != self.units.shape[1]:
            raise ValueError(
                f"expected a vector for each of {len(labels)} labels, all of one length, "
                f"not an array of shape {rows.shape}"
            )
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=float, casting="unsafe"))
        if not np.isfinite(lengths).all():
            raise ValueError(f"the vector of {labels[np.isfinite(lengths).argmin()]!r} holds NaN or inf")
        if known + len(rows) > len(self.units):
            room = np.zeros((known // 2 + len(rows), rows.shape[1]), np.float32)
            self.units = np.concatenate([self.units[:known], room]) if known else room
        units = self.units[known : known + len(rows)]
        np.multiply(rows, 1 / np.where(lengths, lengths, 1)[:, None], out=units, casting="unsafe")
        self.index.update(zip(labels, range(known, known + len(rows)), strict=True))
        self.group_sizes.update(groups)
        # Last, since another thread takes a label that has a group for one that has a vector.
        for label, group, length in zip(labels, groups, lengths.tolist(), strict=True):
            self.group_of.setdefault(label, group if length else None)

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # no answer ever changes, so clones of a kernel can share it

    def __repr__(self) -> str:
        return f"<VectorSimilarity of {len(self.index)} labels>"

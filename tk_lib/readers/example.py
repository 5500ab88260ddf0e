"""What every file format is read into."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..tree import Tree


@dataclass(frozen=True, slots=True)
class Pair:
    """Two things in order, such as a question and an answer. `PairKernel` compares pairs.

    A pair is not a list, because a tree kernel would take that for a forest, which has no order.

    Attributes
    ----------
    first, second : object
        The halves: usually trees, but also forests, vectors or pairs.

    Examples
    --------
    >>> question, answer = Pair(Tree("who"), Tree("owls"))
    >>> answer
    Tree.parse('(owls)')
    """

    first: Any
    second: Any

    def __getitem__(self, index: int | slice) -> Any:  # enough to unpack it, without making it a collection
        return (self.first, self.second)[index]


class Example(dict[str, Any]):
    """One item of a data file: a dictionary of its parts by name, which `FieldKernel` takes as a record.

    A part is a `Tree`, a list of trees, a sparse vector (a dictionary of numbers), a dense vector (a tuple
    of numbers), a string, or a `Pair` of these. It has the name that the file gives it. Otherwise the
    tree is called "tree", and SVM-Light-TK's parts "tree0", "tree1", "vector0" and so on.

    Parameters
    ----------
    parts : mapping
        The parts by name.
    label : str, optional
        The class, if the file gives one.
    line : int, default 1
        The line on which the example starts.

    Attributes
    ----------
    path : str
        The file that it comes from.
    format : str
        That file's format, as `read_examples` names them.
    trees, names : list
        All its trees, and the name of the part that holds each.
    vectors : dict
        Its vectors, each as a dictionary from feature to number. "vector0" is here called "0".
    texts : dict
        Its strings, such as a table's other columns.

    Examples
    --------
    >>> example = Example({"tree": Tree("owl"), "size": (0.5, 2.0)}, "bird")
    >>> example.label, example.trees, example.vectors
    ('bird', [Tree.parse('(owl)')], {'size': {'0': 0.5, '1': 2.0}})
    """

    __slots__ = ("format", "label", "line", "path")

    def __init__(self, parts: Mapping[str, Any], label: str | None = None, line: int = 1) -> None:
        super().__init__(parts)
        self.label, self.line, self.path, self.format = label, line, "", ""

    @property
    def trees(self) -> list[Tree]:
        return [tree for _, tree in self._all(Tree)]

    @property
    def names(self) -> list[str]:
        return [name.rstrip("'") for name, _ in self._all(Tree)]

    @property
    def vectors(self) -> dict[str, dict[str, float]]:
        dense = {name: {str(i): x for i, x in enumerate(vector)} for name, vector in self._all(tuple)}
        return {re.sub(r"^vector(?=\d)", "", name): vector for name, vector in self._all(dict)} | dense

    @property
    def texts(self) -> dict[str, str]:
        return dict(self._all(str))

    def _all(self, kind: type) -> list[tuple[str, Any]]:
        return [found for name, part in self.items() for found in _inside(name, part, kind)]

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        stored: dict[str, Any] = {"format": ""} | state[1]
        for name in self.__slots__:
            setattr(self, name, stored[name])
        if "trees" in stored:  # version 0.2 kept each kind of part in an attribute
            names = stored["names"] or ["tree"] * len(stored["trees"])
            for place, (name, tree) in enumerate(zip(names, stored["trees"], strict=True)):
                self[name + "'" * names[:place].count(name) if name else f"tree{place}"] = tree
            self.update({re.sub(r"^(?=\d+$)", "vector", k): v for k, v in stored["vectors"].items()})
            self.update(stored["texts"])

    def __repr__(self) -> str:
        return f"Example({super().__repr__()}, label={self.label!r}, line={self.line})"


def _inside(name: str, part: Any, kind: type) -> list[tuple[str, Any]]:
    """The things of one kind in a part. In a forest or a pair, all but the first have a primed name."""
    if isinstance(part, list | Pair):
        return [
            found for i, inner in enumerate(part[:]) for found in _inside(name + "'" * bool(i), inner, kind)
        ]
    return [(name, part)] if isinstance(part, kind) else []

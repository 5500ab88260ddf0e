"""The one tree type, for parses, pages and everything else."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from operator import index
from sys import intern
from typing import Any, NoReturn

from . import brackets


class Tree:
    """An immutable, labelled, ordered tree. A node is its pre-order index; the root is 0.

    The tree is stored flat, as each node's label and number of children, so nothing recurses
    and depth costs nothing. `Tree("NP", [Tree("D", ["the"]), "owl"])` builds one from its parts.
    """

    labels: tuple[str, ...]
    arities: tuple[int, ...]

    def __init__(self, label: str, children: Iterable[Tree | str] = ()) -> None:
        if isinstance(children, str | Tree):
            raise ValueError(f"the children of {label!r} must come in a list")
        labels, arities = [_label(label)], [0]
        for child in children:
            tree = child if isinstance(child, Tree) else Tree(child)
            labels += tree.labels
            arities += tree.arities
            arities[0] += 1
        self.__dict__.update(labels=tuple(labels), arities=tuple(arities))

    @classmethod
    def from_preorder(cls, labels: Iterable[str], arities: Iterable[int]) -> Tree:
        """The tree whose nodes, in pre-order, have these labels and numbers of children."""
        labels, arities = tuple(map(_label, labels)), tuple(map(index, arities))
        # The compiled code trusts the shape, so it is checked here: only the last node leaves none to come.
        to_come = list(accumulate([arity - 1 for arity in arities], initial=1))
        if len(labels) != len(arities) or to_come.pop() or min(to_come) < 1 or min(arities) < 0:
            raise ValueError("these labels and arities do not describe one tree")
        return cls._unchecked(labels, arities)

    @classmethod
    def _unchecked(cls, labels: tuple[str, ...], arities: tuple[int, ...]) -> Tree:
        tree = cls.__new__(cls)
        tree.__dict__.update(labels=labels, arities=arities)
        return tree

    @classmethod
    def parse(cls, text: str) -> Tree:
        """Read one tree in brackets, such as `(NP (D the) (N owl))`."""
        return cls._unchecked(*brackets.parse(text))

    # The readers build on this module, so the methods that lead to them import them late.

    @staticmethod
    def from_html(source: bytes | str, *, classes: bool = False, text: bool = False) -> Tree:
        """The elements that a browser builds from a page. `Page` explains the options."""
        from .readers.html import Page

        return Page.from_html(source, classes=classes, text=text).tree

    @staticmethod
    def from_xml(source: Any, *, text: bool = False) -> Tree:
        """The elements, by local name, of XML as bytes or a string, or as parsed by lxml or ElementTree."""
        from .readers.xml import xml_tree

        return xml_tree(source, text=text)

    @staticmethod
    def from_nested(nested: Any) -> Tree:
        """From tuples or lists with the label first, such as `("NP", ("D", "the"), ("N", "owl"))`."""
        from .readers.objects import nested_tree

        return nested_tree(nested)

    @staticmethod
    def from_nltk(tree: Any) -> Tree:
        """From an `nltk.Tree`. A chunker's `(word, tag)` leaf becomes `(tag word)`."""
        from .readers.objects import nltk_tree

        return nltk_tree(tree)

    @staticmethod
    def from_ast(code: Any, *, values: bool = False) -> Tree:
        """From Python source or an `ast` node. With `values`, names and constants become leaves."""
        from .readers.objects import ast_tree

        return ast_tree(code, values=values)

    @property
    def label(self) -> str:
        return self.labels[0]

    @property
    def children(self) -> tuple[Tree, ...]:
        return tuple(map(self.subtree, self.child_nodes[0]))

    @cached_property
    def parents(self) -> tuple[int, ...]:
        """Each node's parent; -1 for the root."""
        parents, waiting = [], [-1]
        for node, arity in enumerate(self.arities):
            parents.append(waiting.pop())
            waiting += [node] * arity
        return tuple(parents)

    @cached_property
    def child_nodes(self) -> tuple[tuple[int, ...], ...]:
        """Each node's children, left to right."""
        children: list[list[int]] = [[] for _ in self.labels]
        for node in range(1, len(self)):
            children[self.parents[node]].append(node)
        return tuple(map(tuple, children))

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The size of each node's subtree, which is `range(node, node + sizes[node])`."""
        sizes = [1] * len(self)
        for node in range(len(self) - 1, 0, -1):
            sizes[self.parents[node]] += sizes[node]
        return tuple(sizes)

    @cached_property
    def depths(self) -> tuple[int, ...]:
        """Each node's distance from the root."""
        depths = [0]
        for parent in self.parents[1:]:
            depths.append(depths[parent] + 1)
        return tuple(depths)

    def subtree(self, node: int) -> Tree:
        end = self._end(node)
        return self._unchecked(self.labels[node:end], self.arities[node:end])

    def replace(self, node: int, subtree: Tree) -> Tree:
        """A copy of this tree with `subtree` in the place of the subtree at `node`."""
        end = self._end(node)
        return self._unchecked(
            self.labels[:node] + subtree.labels + self.labels[end:],
            self.arities[:node] + subtree.arities + self.arities[end:],
        )

    def relabel(self, function: Callable[[str], str]) -> Tree:
        """A tree of the same shape, with each label changed by a function.

        Parameters
        ----------
        function : callable
            It takes a label, and gives the new one.

        Returns
        -------
        Tree

        Examples
        --------
        >>> Tree.parse("(NP-SBJ (D The) (N Owl))").relabel(lambda label: label.split("-")[0].lower())
        Tree.parse('(np (d the) (n owl))')
        """
        return self._unchecked(tuple(map(_label, map(function, self.labels))), self.arities)

    def prune(self, predicate: Callable[[str], object]) -> Tree:
        """A copy without the nodes whose label passes a test, and without all that is below them.

        Parameters
        ----------
        predicate : callable
            It takes a label, and says whether to remove that node. Removing the root is a ValueError.

        Returns
        -------
        Tree

        Examples
        --------
        >>> Tree.parse("(body (nav a a) (p b) script)").prune(lambda label: label in ("nav", "script"))
        Tree.parse('(body (p b))')
        """
        if predicate(self.label):
            raise ValueError(f"pruning the root, {self.label!r}, would leave no tree")
        kept, arities, node = [0], list(self.arities), 1
        while node < len(self):
            if predicate(self.labels[node]):
                arities[self.parents[node]] -= 1
                node += self.sizes[node]
            else:
                kept.append(node)
                node += 1
        return self._unchecked(tuple(self.labels[k] for k in kept), tuple(arities[k] for k in kept))

    def _end(self, node: int) -> int:
        if not 0 <= node < len(self):
            raise ValueError(f"there is no node {node} in a tree of {len(self)} nodes")
        return node + self.sizes[node]

    def __len__(self) -> int:
        return len(self.labels)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        return self.labels == other.labels and self.arities == other.arities

    def __hash__(self) -> int:
        return hash((self.labels, self.arities))

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("a Tree is immutable; `replace` gives a changed copy")

    __delattr__ = __setattr__

    def __getstate__(self) -> dict[str, Any]:
        return {"labels": self.labels, "arities": self.arities}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, labels=tuple(map(intern, state["labels"])))

    def __str__(self) -> str:
        return brackets.write(self.labels, self.arities)

    def __repr__(self) -> str:
        text = str(self)
        if len(text) > 400:
            return f"<Tree of {len(self):,} nodes: {text[:100]} ...>"
        return f"Tree.parse({text!r})"

    def _repr_svg_(self) -> str:
        from .drawing import tree_svg  # drawing builds on this module

        return tree_svg(self)


def _label(label: object) -> str:
    if not isinstance(label, str):
        raise ValueError(f"a label must be a string, not {label!r}")
    return intern(str(label))  # equal labels are then one object: less memory, quicker look-ups


Forest = Sequence[Tree]

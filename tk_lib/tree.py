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
    """An immutable, labelled, ordered tree. A node is its pre-order index, and the root is 0.

    The tree is stored flat, as each node's label and number of children, so nothing recurses and depth
    costs nothing. In a notebook it draws itself.

    Parameters
    ----------
    label : str
        The root's label.
    children : iterable of Tree or str, optional
        The root's children. A string is a leaf.

    Examples
    --------
    >>> tree = Tree("NP", [Tree("D", ["the"]), "owl"])
    >>> print(tree)
    (NP (D the) owl)
    >>> len(tree), tree.labels, tree.arities
    (4, ('NP', 'D', 'the', 'owl'), (2, 1, 0, 0))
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
        """Build a tree from its nodes, listed in pre-order.

        Parameters
        ----------
        labels : iterable of str
            Each node's label.
        arities : iterable of int
            Each node's number of children.

        Returns
        -------
        Tree

        Examples
        --------
        >>> Tree.from_preorder("ABC", [2, 0, 0])
        Tree.parse('(A B C)')
        """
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
        """Read one tree in brackets.

        Parameters
        ----------
        text : str
            A node is `(label child child ...)`, and a leaf may be a bare label.

        Returns
        -------
        Tree

        Examples
        --------
        >>> Tree.parse("(NP (D the) (N owl))").labels
        ('NP', 'D', 'the', 'N', 'owl')
        """
        return cls._unchecked(*brackets.parse(text))

    # The readers build on this module, so the methods that lead to them import them late.

    @staticmethod
    def from_html(source: bytes | str, *, classes: bool = False, text: bool = False) -> Tree:
        """The elements that a browser builds from a page. `Page` also keeps the way back to them.

        Parameters
        ----------
        source : str or bytes
            The HTML itself, and not a file's name.
        classes : bool, default False
            Whether labels take in the class attribute: `<p class="b a">` is then `p.a.b`.
        text : bool, default False
            Whether each word becomes a leaf, in quotes.

        Returns
        -------
        Tree

        Examples
        --------
        >>> print(Tree.from_html("<p>an <b>owl</b>"))
        (html head (body (p b)))
        """
        from .readers.html import Page

        return Page.from_html(source, classes=classes, text=text).tree

    @staticmethod
    def from_xml(source: Any, *, text: bool = False) -> Tree:
        """The elements of an XML document, by their local names.

        Parameters
        ----------
        source : str, bytes or element
            The XML itself, or what lxml or ElementTree made of it.
        text : bool, default False
            Whether each word becomes a leaf, in quotes.

        Returns
        -------
        Tree

        Examples
        --------
        >>> print(Tree.from_xml("<book><title>Owls</title><year/></book>"))
        (book title year)
        """
        from .readers.xml import xml_tree

        return xml_tree(source, text=text)

    @staticmethod
    def from_nested(nested: Any) -> Tree:
        """Build a tree from nested tuples or lists.

        Parameters
        ----------
        nested : tuple, list or str
            A node is its label and then its children. A string is a leaf.

        Returns
        -------
        Tree

        Examples
        --------
        >>> print(Tree.from_nested(("NP", ("D", "the"), ("N", "owl"))))
        (NP (D the) (N owl))
        """
        from .readers.objects import nested_tree

        return nested_tree(nested)

    @staticmethod
    def from_nltk(tree: Any) -> Tree:
        """Convert a tree of NLTK.

        Parameters
        ----------
        tree : nltk.Tree
            A parse. A chunker's `(word, tag)` leaf becomes `(tag word)`.

        Returns
        -------
        Tree

        Examples
        --------
        >>> import nltk
        >>> print(Tree.from_nltk(nltk.Tree("NP", [("owls", "NNS")])))
        (NP (NNS owls))
        """
        from .readers.objects import nltk_tree

        return nltk_tree(tree)

    @staticmethod
    def from_ast(code: Any, *, values: bool = False) -> Tree:
        """The syntax tree of Python code.

        Parameters
        ----------
        code : str or ast.AST
            The source, or a node of Python's `ast` module.
        values : bool, default False
            Whether names and constants become leaves.

        Returns
        -------
        Tree

        Examples
        --------
        >>> print(Tree.from_ast("x + 1"))
        (Module (Expr (BinOp Name Add Constant)))
        """
        from .readers.objects import ast_tree

        return ast_tree(code, values=values)

    @property
    def label(self) -> str:
        """The root's label."""
        return self.labels[0]

    @property
    def children(self) -> tuple[Tree, ...]:
        """The subtrees under the root, left to right."""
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
        """The tree whose root is one node of this tree.

        Parameters
        ----------
        node : int
            The node's pre-order index.

        Returns
        -------
        Tree

        Examples
        --------
        >>> Tree.parse("(A (B C) D)").subtree(1)
        Tree.parse('(B C)')
        """
        end = self._end(node)
        return self._unchecked(self.labels[node:end], self.arities[node:end])

    def replace(self, node: int, subtree: Tree) -> Tree:
        """A copy of this tree with one subtree exchanged.

        Parameters
        ----------
        node : int
            The pre-order index of the subtree's root.
        subtree : Tree
            What takes its place.

        Returns
        -------
        Tree

        Examples
        --------
        >>> Tree.parse("(A (B C) D)").replace(1, Tree("X"))
        Tree.parse('(A X D)')
        """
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

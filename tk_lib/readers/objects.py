"""Trees from nested Python objects: tuples, NLTK's trees and Python's own syntax."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any
from unicodedata import normalize

from .. import limits
from ..tree import Tree

Parts = tuple[str, Sequence[Any]]


def grow(root: Any, split: Callable[[Any], Parts]) -> Tree:
    """The tree of a nested object. `split` gives a node's label and children; it is called in pre-order."""
    labels: list[str] = []
    arities: list[int] = []
    waiting = [(root, 0)]
    while waiting:
        node, depth = waiting.pop()
        label, children = split(node)
        labels.append(label)
        arities.append(len(children))
        if children:
            limits.check_tree(len(labels) + len(waiting) + len(children), depth + 1)
            waiting += [(child, depth + 1) for child in reversed(children)]
    return Tree.from_preorder(labels, arities)


def words(text: str | None) -> list[str]:
    """The leaves for a run of text in markup. The quotes keep the word "table" apart from the tag."""
    return [f'"{word}"' for word in normalize("NFC", text or "").split()]


def nested_tree(nested: Any) -> Tree:
    def split(node: Any) -> Parts:
        if isinstance(node, Tree):
            node = zip(node.labels, node.arities, strict=True)
        if isinstance(node, zip):  # nodes are asked for in pre-order, the order in which a Tree holds them
            label, arity = next(node)
            return label, [node] * arity
        if not isinstance(node, tuple | list):
            return node, ()
        if hasattr(node, "label"):  # a list of its children alone: the first would be taken for the label
            raise ValueError("this is an NLTK tree: use Tree.from_nltk")
        if not node or not isinstance(node[0], str):
            raise ValueError('each tuple or list must start with a string, its label, as in ("N", "owl")')
        return node[0], node[1:]

    return grow(nested, split)


def nltk_tree(tree: Any) -> Tree:
    def split(node: Any) -> Parts:
        if isinstance(node, list):
            return str(node.label()), node  # type: ignore[attr-defined]
        if isinstance(node, tuple) and len(node) == 2:
            return str(node[1]), node[:1]
        return str(node), ()

    if not (isinstance(tree, list) and hasattr(tree, "label")):
        raise ValueError(f"expected an nltk.Tree, not {type(tree).__name__}")
    grown = grow(tree, split)
    return grown.subtree(1) if grown.label == "" and grown.arities[0] == 1 else grown  # as Tree.parse does


def ast_tree(code: Any, values: bool) -> Tree:
    def split(node: Any) -> Parts:
        if not isinstance(node, ast.AST):
            return str(node), ()
        if isinstance(node, ast.Constant):
            return "Constant", [repr(node.value)] if values else []
        fields = [value for _, value in ast.iter_fields(node)]
        parts = [part for field in fields for part in (field if isinstance(field, list) else [field])]
        wanted = ast.AST | str if values else ast.AST
        # Load and Store only repeat what the place of a name already says.
        children = [p for p in parts if isinstance(p, wanted) and not isinstance(p, ast.expr_context)]
        return type(node).__name__, children

    if not isinstance(code, ast.AST | str | bytes):
        raise ValueError(f"expected Python source or an ast node, not {type(code).__name__}")
    if isinstance(code, str) and re.fullmatch(r"[\w./\\:-]+\.py", code):  # it would parse, as an expression
        raise ValueError(f"{code!r} is the name of a file, not its code; pass the file's text")
    try:
        return grow(code if isinstance(code, ast.AST) else ast.parse(code), split)
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno}: this is not Python: {error.msg}") from None
    except RecursionError:
        raise ValueError("the code is nested too deeply for Python's parser") from None

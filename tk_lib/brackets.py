"""Bracket notation, to and from pre-order labels and arities."""

import re
from collections.abc import Sequence
from sys import intern

TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")


class BracketError(ValueError):
    """Text that is not a tree. `offset` is the index of the character at fault."""

    def __init__(self, cause: str, offset: int = 0) -> None:
        super().__init__(cause)
        self.offset = offset


def parse(text: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    labels: list[str] = []
    arities: list[int] = []
    open_nodes: list[int] = []
    for match in TOKEN.finditer(text):
        token = match[0]
        if labels and not open_nodes or token == ")" and not open_nodes:
            raise BracketError("text after the end of the tree", match.start())
        if token == ")":
            open_nodes.pop()
            continue
        if open_nodes:
            arities[open_nodes[-1]] += 1
        if token[0] == "(":
            open_nodes.append(len(labels))
            token = token[1:].strip()
        labels.append(intern(token))
        arities.append(0)
    if open_nodes or not labels:
        raise BracketError("a bracket is never closed", len(text))
    return tuple(labels), tuple(arities)


def write(labels: Sequence[str], arities: Sequence[int]) -> str:
    if len(labels) == 1:
        return f"({labels[0]})"
    parts, to_come = [], []
    for label, arity in zip(labels, arities, strict=True):
        if arity:
            parts.append(f"({label}")
            to_come.append(arity)
            continue
        depth = len(to_come)
        while to_come and to_come[-1] == 1:
            to_come.pop()
        if to_come:
            to_come[-1] -= 1
        parts.append(label + ")" * (depth - len(to_come)))
    return " ".join(parts)

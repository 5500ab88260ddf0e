r"""Bracket notation, to and from pre-order labels and arities.

A character that a label cannot hold as it is, such as a space or a bracket, is written by its code:
`New\u{20}York`. The empty label is `\u{}`. Every other backslash, and every quote, is an ordinary
character, because treebanks are full of tokens like `\`, `1\/2` and `''`.
"""

import re
from collections.abc import Sequence
from sys import intern
from unicodedata import is_normalized

from . import limits

Preorder = tuple[tuple[str, ...], tuple[int, ...]]

# Between digits a no-break space is part of the token: parsers write "2 1/2" with one.
WORD = r"[^\s()]++(?:[\xa0\u202f](?<=\d.)(?=\d)[^\s()]++)*+"
# A node: its opening bracket if it has one, its label, and the closing brackets that follow.
NODE = re.compile(rf"(?=[^\s)])(\(?)\s*+((?:{WORD})?)([\s)]*+)")
ESCAPE = re.compile(r"\\u\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{0,5})\}")
NEEDS_ESCAPE = re.compile(r"[\s()\x00-\x1f\x7f\ud800-\udfff\ufeff]|\\(?=u\{)")
SPACE = re.compile(r"\s*")


class BracketError(ValueError):
    """Text that is not a tree. `cause` says why, and `offset` is the index of the character at fault."""

    def __init__(self, cause: str, offset: int = 0, text: str | None = None) -> None:
        super().__init__(cause if text is None else f"{place(text, offset)}: {cause}")
        self.cause, self.offset = cause, offset


def place(text: str, offset: int) -> str:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def skip_space(text: str, offset: int) -> int:
    return match.end() if (match := SPACE.match(text, offset)) else offset


def parse(text: str) -> Preorder:
    """Read a text that is exactly one tree."""
    if not isinstance(text, str):
        raise ValueError(f"brackets must come as a string, not as {type(text).__name__}")
    tree, end = scan(text, int(text.startswith("\ufeff")))
    if end < len(text):
        raise BracketError("there is more text after the end of the tree", end, text)
    return tree


def scan(text: str, start: int, stop: int | None = None) -> tuple[Preorder, int]:
    """Read the first tree of `text[start:stop]`. Also return where whatever follows it begins."""
    start, stop = skip_space(text, start), len(text) if stop is None else stop
    if start >= stop:
        raise BracketError("there is no tree; one looks like (NP (D the) (N owl))", start, text)
    if text[start] == ")":
        raise BracketError("this ')' closes nothing", start, text)
    labels: list[str] = []
    arities: list[int] = []
    open_nodes: list[int] = []
    unchecked = min(limits.MAX_NODES, limits.MAX_DEPTH)  # a smaller tree is within both limits
    for node, match in enumerate(NODE.finditer(text, start, stop)):
        opens, label, after = match.groups()
        if node >= unchecked:
            try:
                limits.check_tree(node + 1, len(open_nodes))
            except ValueError as error:
                raise BracketError(str(error), start, text) from None
        if not label and (node or ")" in after):
            raise BracketError("this '(' has no label after it", match.start(), text)
        if node:
            arities[open_nodes[-1]] += 1
        if opens:
            open_nodes.append(node)
        labels.append(label)
        arities.append(0)
        if after != " " and (closed := after.count(")")):
            if closed > len(open_nodes):
                rest = after.split(")", len(open_nodes) + 1)[-1]
                raise BracketError("this ')' closes nothing", match.end() - len(rest) - 1, text)
            del open_nodes[-closed:]
        if not open_nodes:
            break
    else:
        cause = f"the tree that starts here is never closed: it lacks {len(open_nodes)} ')'"
        raise BracketError(cause, start, text)
    if not labels[0] and arities[0] == 1:  # the Penn Treebank wraps each tree as ( (S ...) )
        del labels[0], arities[0]
    if text.find("\\u{", start, match.end()) >= 0:
        labels = [unescape(label) for label in labels]
    return (tuple(map(intern, labels)), tuple(arities)), match.end()


def code(character: re.Match[str]) -> str:
    return f"\\u{{{ord(character[0]):x}}}"


def escape(label: str) -> str:
    escaped = NEEDS_ESCAPE.sub(code, label) or "\\u{}"
    # Files are read with accents composed, so a label that has them apart must be spelt out.
    return escaped if is_normalized("NFC", escaped) else re.sub(r"[^\x00-\x7f]", code, escaped)


def unescape(label: str) -> str:
    return ESCAPE.sub(lambda match: match[1] and chr(int(match[1], 16)), label)


def write(labels: Sequence[str], arities: Sequence[int]) -> str:
    escaped = {label: escape(label) for label in set(labels)}
    if len(labels) == 1:
        return f"({escaped[labels[0]]})"
    parts, to_come = [], []
    for label, arity in zip(labels, arities, strict=True):
        if arity:
            parts.append(f"({escaped[label]}")
            to_come.append(arity)
            continue
        depth = len(to_come)
        while to_come and to_come[-1] == 1:
            to_come.pop()
        if to_come:
            to_come[-1] -= 1
        parts.append(escaped[label] + ")" * (depth - len(to_come)))
    return " ".join(parts)

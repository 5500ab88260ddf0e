r"""Bracket notation, to and from pre-order labels and arities.

A character that a label cannot hold as it is, such as a space or a bracket, is written by its code:
`New\u{20}York`. The empty label is `\u{}`. Every other backslash, and every quote, is an ordinary
character, because treebanks are full of tokens like `\`, `1\/2` and `''`.

Most programs need only `Tree.parse`, `str(tree)` and `BracketError`.
"""

import re
from collections.abc import Iterator, Sequence
from sys import intern
from unicodedata import is_normalized

from . import limits

Preorder = tuple[tuple[str, ...], tuple[int, ...]]

# Between digits a no-break space is part of the token: parsers write "2 1/2" with one.
TOKEN = re.compile(r"\(?[^\s()]++(?:[\xa0\u202f](?<=\d.)(?=\d)[^\s()]++)*+|[()]")
ESCAPE = re.compile(r"\\u\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{0,5})\}")
NEEDS_ESCAPE = r"[\s()\x00-\x1f\x7f\ud800-\udfff\ufeff]"


class BracketError(ValueError):
    """The error for text that is not a tree.

    Parameters
    ----------
    cause : str
        What is wrong. It is kept as the attribute `cause`.
    offset : int, default 0
        The index of the character at fault. It is kept as the attribute `offset`.
    text : str, optional
        The text. If it is given, the message starts with the line and the column.

    Examples
    --------
    >>> print(BracketError("this ')' closes nothing", 5, "(a b))"))
    line 1, column 6: this ')' closes nothing
    """

    def __init__(self, cause: str, offset: int = 0, text: str | None = None) -> None:
        self.cause, self.offset = cause, offset
        if text is not None:
            line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
            cause = f"line {line}, column {column}: {cause}"
        super().__init__(cause)


def parse(text: str) -> Preorder:
    """Read a text that is exactly one tree.

    Parameters
    ----------
    text : str
        A tree in brackets, or a single word.

    Returns
    -------
    labels, arities : tuple
        Each node's label and number of children, in pre-order.

    Examples
    --------
    >>> parse("(NP (D the) owl)")
    (('NP', 'D', 'the', 'owl'), (2, 1, 0, 0))
    """
    if not isinstance(text, str):
        raise ValueError(f"brackets must come as a string, not as {type(text).__name__}")
    text = " " + text[1:] if text.startswith("\ufeff") else text
    if "(" not in text and ")" not in text and TOKEN.fullmatch(word := text.strip()):
        return (intern(unescape(word)),), (0,)
    if len(trees := parse_all(text)) != 1:
        raise _fault(text, one_tree=True)
    return trees[0]


def parse_all(text: str) -> list[Preorder]:
    """Read trees that follow one another.

    Parameters
    ----------
    text : str
        Any number of trees in brackets, with only white space between them.

    Returns
    -------
    list of tuple
        Each tree's labels and arities, as `parse` gives them.

    Examples
    --------
    >>> parse_all("(N owl) ( (V sleeps) )")
    [(('N', 'owl'), (1, 0)), (('V', 'sleeps'), (1, 0))]
    """
    trees = []
    labels: list[str] = []
    open_nodes: list[int] = []
    if len(text) > min(limits.MAX_NODES, limits.MAX_DEPTH) or "\xa0" in text or "\u202f" in text:
        tokens = _checked_tokens(text, labels, open_nodes)
    else:  # the same tokens, found several times faster
        tokens = iter(text.replace("(", " (").replace(")", " ) ").split())
    for root in tokens:
        if root[0] != "(":
            raise _fault(text)
        labels[:], arities, open_nodes[:] = [root[1:]], [0], [0]
        for token in tokens:
            if token == ")":
                open_nodes.pop()
                if not open_nodes:
                    break
            elif token[0] == "(":
                arities[open_nodes[-1]] += 1
                open_nodes.append(len(arities))
                labels.append(token[1:])
                arities.append(0)
            elif labels[-1] or open_nodes[-1] != len(labels) - 1:
                arities[open_nodes[-1]] += 1
                labels.append(token)
                arities.append(0)
            else:  # a space stood between the bracket and its label
                labels[-1] = token
        if open_nodes or not all(labels[1:] or labels):
            raise _fault(text)
        if not labels[0] and arities[0] == 1:  # the Penn Treebank wraps each tree as ( (S ...) )
            del labels[0], arities[0]
        plain = map(unescape, labels) if "\\u{" in text else labels
        trees.append((tuple(map(intern, plain)), tuple(arities)))
    return trees


def _checked_tokens(text: str, labels: list[str], open_nodes: list[int]) -> Iterator[str]:
    """The tokens one by one, so that a tree past the limits is refused before it fills the memory."""
    for token in TOKEN.finditer(text):
        yield token[0]
        if len(labels) > limits.MAX_NODES or len(open_nodes) >= limits.MAX_DEPTH:
            limits.check_tree(len(labels), len(open_nodes) - (open_nodes[-1:] == [len(labels) - 1]))


def _fault(text: str, one_tree: bool = False) -> BracketError:
    """Go through a bad text again, this time to find the place."""
    depth, root = 0, None
    for token in TOKEN.finditer(text):
        if not depth:
            if token[0] == ")":
                return BracketError("this ')' closes nothing", token.start(), text)
            if root is not None and (one_tree or token[0][0] != "("):
                cause = "there is more text after the end of the tree: is a '(' missing?"
                return BracketError(cause, token.start(), text)
            if token[0][0] != "(":
                break
            root = token.start()
        if token[0] == "(" and re.compile(r"\s*[()]" if depth else r"\s*\)").match(text, token.end()):
            return BracketError("this '(' has no label after it", token.start(), text)
        depth += (token[0][0] == "(") - (token[0] == ")")
    if root is None:
        start = len(text) - len(text.lstrip())
        return BracketError("there is no tree; one looks like (NP (D the) (N owl))", start, text)
    return BracketError(f"the tree that starts here is never closed: it lacks {depth} ')'", root, text)


def escape(label: str, characters: str = NEEDS_ESCAPE) -> str:
    r"""Write by their codes the characters of a label that a reader would misread.

    Parameters
    ----------
    label : str
        Any label.
    characters : str, optional
        A regular expression for those characters. By default they are white space, brackets and controls.

    Returns
    -------
    str
        A text from which `unescape` gives the label back.

    Examples
    --------
    >>> print(escape("New York"))
    New\u{20}York
    """
    # Files are read with accents composed, so a label that has them apart must be spelt out.
    characters += r"|\\(?=u\{)" if is_normalized("NFC", label) else r"|[^\x00-\x7f]|\\"
    return re.sub(characters, lambda match: f"\\u{{{ord(match[0]):x}}}", label) or "\\u{}"


def unescape(label: str) -> str:
    r"""Turn codes back into characters.

    Parameters
    ----------
    label : str
        A label as it is written.

    Returns
    -------
    str
        The label itself.

    Examples
    --------
    >>> unescape(r"New\u{20}York")
    'New York'
    """
    return ESCAPE.sub(lambda code: code[1] and chr(int(code[1], 16)), label) if "\\" in label else label


def write(labels: Sequence[str], arities: Sequence[int]) -> str:
    """Write a tree in brackets, on one line.

    Parameters
    ----------
    labels : sequence of str
        Each node's label, in pre-order.
    arities : sequence of int
        Each node's number of children.

    Returns
    -------
    str
        A text from which `parse` gives the same labels and arities.

    Examples
    --------
    >>> write(["NP", "D", "the", "owl"], [2, 1, 0, 0])
    '(NP (D the) owl)'
    """
    escaped = {
        label: label if label.isascii() and label.isalnum() else escape(label) for label in set(labels)
    }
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

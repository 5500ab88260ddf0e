"""Files of bracket trees: a treebank, or rows in which a label or other cells stand beside the tree."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .. import brackets
from ..tree import Tree
from .example import Example

# Blank rows, comments, the Penn Treebank's banner and Excel's hint. `#tag<TAB>(...)` is a row.
FILLER = re.compile(r"(?:[\s,;]*\n|[ \t]*(?:#(?:[ (].*|[^(\n]*)|\*x\*.*|sep=.)\n)*+")
QUOTED = r'"(?:[^"]++|"")*+"'
QUOTED_TREES = re.compile(QUOTED)
NEXT_TREE = re.compile(r"[^\S\n]*(?=\()")
NEXT_ROW = re.compile(r"\n(?=[^\s()])")
NEWICK = re.compile(r"(?=[^\n]*;\n)\(+[^\s(),]+,[^\s,)]")
LABEL_COLUMNS = ("label", "class", "category", "target", "y")


@dataclass(slots=True)
class Row:
    line: int
    trees: list[Tree]
    cells: list[str]  # all but the trees' own
    place: int = 0  # of the trees among the cells


def read_lines(text: str, column: str | int | None = None) -> list[Example]:
    text += "\n"
    start = _skip_filler(text, 0)
    if NEWICK.match(text, start):
        raise ValueError("this looks like Newick, which is not read; brackets are like `(A (B c) d)`")
    delimiter = _delimiter(text, start)
    rows = _rows(text, start, delimiter)
    if (first := next(rows, None)) is None:
        return []
    header = None if first.trees else first
    table = [first] if first.trees else []
    for row in rows:
        if not row.trees:
            raise _no_tree(header if header and not table else row)
        table.append(row)
        if len(row.cells) != len(table[0].cells):
            raise ValueError(
                f"line {row.line} has {len(row.cells)} cells beside its tree ({_show(row)}), "
                f"but line {table[0].line} has {len(table[0].cells)}: is a label or a bracket missing?"
            )
    names = _column_names(header, table)
    if not names:  # a treebank: trees that share a line have nothing else in common
        return [Example({"tree": tree}, None, row.line) for row in table for tree in row.trees]
    chosen = _label_column(names, column)
    examples = []
    for row in table:
        texts = dict(zip(names, row.cells, strict=True))
        label = texts.pop(chosen, "")
        examples.append(
            Example(
                texts | {"tree": row.trees[0] if len(row.trees) == 1 else row.trees},
                brackets.unescape(label) if label else None,
                row.line,
            )
        )
    return examples


def _skip_filler(text: str, offset: int) -> int:
    return match.end() if (match := FILLER.match(text, offset)) else offset


def _delimiter(text: str, start: int) -> str:
    """What parts the cells: whatever touches the first tree, or ends the first line's tree. Or else a tab."""
    if (bracket := text.find("(", start)) < 0:
        return "\t"
    line = text[text.rfind("\n", 0, bracket) + 1 : text.find("\n", bracket)].strip()
    if line.startswith(("(", '"(')):
        touching = re.match(r'"? *([\t,;|])', line[line.rfind(")") + 1 :])
        return touching[1] if touching else "\t"
    touching = re.search(r'(\t) *"?\(', line) or re.search(r'([,;|]) *"?\(', line)
    before = line[: touching.start()] if touching else ""
    is_inside_tree = before.count("(") > before.count(")") and '"' not in before
    return touching[1] if touching and not is_inside_tree else "\t"


def _rows(text: str, offset: int, delimiter: str) -> Iterator[Row]:
    d = re.escape(delimiter)
    in_cells = re.compile(rf'((?:(?> *{QUOTED}|[^{d}\n]*) *{d})*?)[ \t]*(?="?\()')
    after_space = re.compile(r'([^(\n]*?)[^\S\n](?="?\()')

    def split(part: str) -> list[str]:
        if '"' not in part:
            return [cell.strip() for cell in part.split(delimiter)]
        try:
            return [
                cell.strip() for cell in next(csv.reader([part], delimiter=delimiter, skipinitialspace=True))
            ]
        except csv.Error:
            raise ValueError(f"line {line}: a cell is too long, or its quote is never closed") from None

    line, counted, next_row = 1, 0, -1
    while offset < len(text):
        line, counted = line + text.count("\n", counted, offset), offset
        before = in_cells.match(text, offset) or after_space.match(text, offset)
        cells = split(before[1].removesuffix(delimiter)) if before and before[1].strip() else []
        # A labelled tree may go on over indented lines, but never swallows the next row.
        if cells and before and next_row < before.end():
            next_row = match.start() if (match := NEXT_ROW.search(text, before.end())) else len(text)
        stop = next_row if cells else len(text)
        trees, offset = _trees(text, before.end(), stop, line) if before else ([], offset)
        place, end = len(cells), text.index("\n", offset)
        if rest := text[offset:end].rstrip(" \t\xa0" + delimiter):
            if trees and (rest[0] not in " \t" + delimiter or delimiter not in rest and ")" in rest):
                cause = "there is more text after the end of the tree: is a '(' missing?"
                raise brackets.BracketError(cause, brackets.skip_space(text, offset), text)
            if trees and cells and delimiter not in rest:
                raise ValueError(f"line {line} has words on both sides of its brackets; is it plain text?")
            cells += split(rest.lstrip(" ").removeprefix(delimiter) if trees else rest)
        yield Row(line, trees, cells, place)
        offset = _skip_filler(text, end + 1)


def _trees(text: str, start: int, stop: int, line: int) -> tuple[list[Tree], int]:
    """The run of trees that begins at `start`, and where it ends."""
    if text[start] == '"':
        if not (cell := QUOTED_TREES.match(text, start)):
            raise brackets.BracketError("this quote is never closed", start, text)
        inner = cell[0][1:-1].replace('""', '"')
        try:
            trees, end = scan_trees(inner, 0, len(inner))
            if inner[end:].strip():
                raise brackets.BracketError("there is more text after the end of the tree")
        except brackets.BracketError as error:
            raise ValueError(f"line {line}: {error.cause}") from None
        return trees, cell.end()
    return scan_trees(text, start, stop)


def scan_trees(text: str, start: int, stop: int) -> tuple[list[Tree], int]:
    """The trees that follow one another from `start` with no line break between, and the last one's end."""
    trees = []
    while following := NEXT_TREE.match(text, start, stop):
        preorder, end = brackets.scan(text, following.end(), stop)
        trees.append(Tree._unchecked(*preorder))
        start = text.rindex(")", start, end) + 1
    return trees, start


def _column_names(header: Row | None, table: list[Row]) -> list[str]:
    if header is None:
        return [str(place + (place >= table[0].place)) for place in range(len(table[0].cells))]
    names = header.cells if len(header.cells) > 1 else header.cells[0].split()
    # A first row that lost its tree must not pass for the header.
    if not table or len(names) != len(table[0].cells) + 1 or re.search("[()]", "".join(names)):
        raise _no_tree(header)
    tree_column = names.pop(table[0].place)
    is_data = any(name == cell for row in table for name, cell in zip(names, row.cells, strict=True))
    if is_data or not names and tree_column.lower() not in ("tree", "trees", "parse"):
        raise _no_tree(header)
    return names


def _label_column(names: list[str], column: str | int | None) -> str:
    """The name of the column of labels, or an impossible name when several could be it."""
    if column is not None:
        if str(column) not in names:
            raise ValueError(f"there is no column {column!r}; beside the trees there are {', '.join(names)}")
        return str(column)
    likely = names if len(names) == 1 else [name for name in names if name.lower() in LABEL_COLUMNS]
    is_index = likely in ([""], ["Unnamed: 0"])  # the row numbers that pandas saves
    return likely[0] if len(likely) == 1 and not is_index else "\n"


def _show(row: Row) -> str:
    return repr(" ".join(row.cells)[:50])


def _no_tree(row: Row) -> ValueError:
    return ValueError(
        f"line {row.line}: no tree starts in {_show(row)}. A line should be like `label<TAB>(NP (N owl))`, "
        "or a comment after '# '. For classes kept apart from their trees, "
        "use read_labeled(file_of_trees, labels=file_of_classes)"
    )

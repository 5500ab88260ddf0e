"""Bracket trees in a text: a treebank, and the ways of cutting a table into rows and cells."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import brackets
from ..tree import Tree

# Comments, the Penn Treebank's banner, and the tags around the trees of the Chinese Treebank.
FILLER = re.compile(r"\s*(#|\*x\*|<[^(]*$|$)")
COMMENT = re.compile(r"#\(|#[^(]*$|# (?!.*\([^()]*\()[^\t]*$")  # with no label and tree in it
GOES_ON = re.compile(r"\s+\(|\s*\)")
LABELLED = re.compile(r'([^(\t,;|"]*\s)?\s*(\(.*\)|\(.*)(\s+[^\t,;|"]*)?', re.DOTALL)


class Row(NamedTuple):
    line: int
    cells: list[str]


def trees_in(part: str, line: int, lines: list[str]) -> list[Tree]:
    """The trees in a part of a file. `line` and the file's `lines` serve to place an error."""
    try:
        return [Tree._unchecked(*tree) for tree in brackets.parse_all(part)]
    except brackets.BracketError as error:
        before = "\n" * (line - 1) + " " * max(lines[line - 1].find(part.partition("\n")[0]), 0)
        raise brackets.BracketError(error.cause, len(before) + error.offset, before + part) from None


def whole_lines(lines: list[str], indented: bool) -> Iterator[tuple[int, str]]:
    """Each line with its number. One that leaves a bracket open goes on over the next, or those indented."""
    start, depth = 0, 0
    for end, line in enumerate(lines, 1):
        if depth or indented or not FILLER.match(line):
            depth += line.count("(") - line.count(")")
        if depth <= 0 or end == len(lines) or indented and not GOES_ON.match(lines[end]):
            yield start + 1, "\n".join(lines[start:end])
            start, depth = end, 0


def is_treebank(lines: list[str]) -> bool:
    """Whether the first tree has nothing beside it but more trees."""
    first = next((part for _, part in whole_lines(lines, False) if not FILLER.match(part)), "").strip()
    try:
        trees = brackets.parse_all(first)
    except brackets.BracketError:
        return False
    return len(trees) == 1 or bool(trees) and "\t" not in first


def quoted_rows(lines: list[str], delimiter: str) -> list[Row]:
    """The rows as `csv` and spreadsheets write them."""
    ended = (line.rstrip(" " * (delimiter != " ")) + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
    rows, line, limit = [], 1, csv.field_size_limit(2**31 - 1)
    try:
        for cells in reader:
            # In a file that quotes nothing, a quotation in the text would join whole rows into one.
            if reader.line_num > line and all(
                len(plain := _cells(lines[end - 1], delimiter)) == len(cells) and any(map(is_tree, plain))
                for end in (line, reader.line_num)
            ):
                raise csv.Error
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"line {line}: a quote is not closed at the end of its cell") from None
    finally:
        csv.field_size_limit(limit)
    return rows


def plain_rows(lines: list[str], delimiter: str) -> list[Row]:
    """The rows as a program prints them: a quote is ordinary text, and a tree may hold the delimiter."""
    return [Row(line, _cells(row, delimiter)) for line, row in whole_lines(lines, True)]


def _cells(row: str, delimiter: str) -> list[str]:
    pieces, cells, start = row.split(delimiter), [], 0
    if '"' in row:  # as in a file typed by hand, with a space after a closing quote
        pieces = [re.sub(r'^ *"([^"]*)" *$', r"\1", piece) for piece in pieces]
    if delimiter == "\t" and "\n" not in row:  # a tree holds tabs only where it is indented
        return [piece.strip() for piece in pieces]
    while start < len(pieces):
        end, depth = start, 0
        for last in range(start, len(pieces)) if pieces[start].lstrip().startswith("(") else ():
            if (depth := depth + pieces[last].count("(") - pieces[last].count(")")) <= 0:
                end = last
                break
        if depth > 0 and len(pieces) - start > 1000:  # a search from each of these would take too long
            end = len(pieces)
        cells.append(delimiter.join(pieces[start : end + 1]).strip())
        start = end + 1
    return cells


def labelled_rows(lines: list[str], delimiter: str) -> list[Row]:
    """The rows of a file that has only white space between a label and its tree, or its trees."""
    rows: list[Row] = []
    for line, row in whole_lines(lines, True):
        if not (row := row.strip()) or COMMENT.match(row):
            continue
        match = LABELLED.fullmatch(row)
        if not match and (rows or "(" in row) or match and match[1] and match[3]:
            raise ValueError(f"line {line} is not a label and a tree; is it plain text?")
        cells = [cell.strip() for cell in match.groups("") if cell] if match else row.split()
        if rows and not any(map(is_tree, rows[0].cells)):  # under a header, each word is a cell
            cells = [word for cell in cells for word in ([cell] if cell[0] == "(" else cell.split())]
        rows.append(Row(line, cells))
    # "Reviews (version 2)" has the form of a row, and so does much other prose.
    are_deep = any(is_deep(cell) for row in rows for cell in row.cells)
    for line, cells in rows[:1] + rows[-1:]:
        if "".join(cells).count("(") == 1 and (are_deep or any(" " in c for c in cells if c[0] != "(")):
            raise ValueError(f"line {line} looks like a title or plain text; if it is a row, put a tab in it")
    return rows


def is_tree(cell: str) -> bool:
    return cell.startswith("(") and cell.endswith(")")


def is_deep(cell: str) -> bool:
    """Whether a cell opens one bracket inside another, as trees do and remarks like "(Applause)" do not."""
    return cell.startswith("(") and 0 < cell.find("(", 1) < cell.find(")")

"""Tables with trees in them. The delimiter, the header and each column's role are settled once a file."""

import re
from collections import Counter

from .. import brackets
from .example import Example
from .lines import Row, is_deep, is_tree, labelled_rows, plain_rows, quoted_rows, trees_in
from .sources import mapped

LABEL_NAME = re.compile(r"(label|class|category|target|y)", re.IGNORECASE)
TREE_NAME = re.compile(r".*(tree|parse)", re.IGNORECASE)
OTHER_NAME = re.compile(r"(|#|unnamed: 0|id|index|text|sentence|notes?|comment)", re.IGNORECASE)
FLAT_TREE = re.compile(r"\([^()\s]+\s[^()]+\)")
# What stands in the place of a lost tree.
NO_TREE = re.compile(r"\W*|none|null|nan|n/?a|.*(fail|error|timeout).*|no[ _].*|.*\).*\)", re.IGNORECASE)


def read_table(lines: list[str], column: str | int | None, name: str | None) -> list[Example]:
    """The examples under the first way of cutting the file in which every row fits."""
    head = "\n".join(lines[:1000])
    ways = [(cut, d) for d in "\t,;|" if d in head or d == "," for cut in (quoted_rows, plain_rows)]
    ways.append((quoted_rows if re.search(r'(^|\s)"\(', head) else labelled_rows, " "))
    failures = []
    for cut, delimiter in ways:
        rows = None
        try:
            return _examples(rows := cut(lines, delimiter), lines, column, name)
        except ValueError as error:
            failures.append((error, rows, delimiter))

    def nearness(failure: tuple[ValueError, list[Row] | None, str]) -> tuple[int, bool]:
        """The fault worth reporting is that of the way which set the most trees apart."""
        _, rows, delimiter = failure
        unquoted = rows or plain_rows(head.replace('"', "").split("\n"), delimiter)
        cells = [cell for row in unquoted if row.line <= 1000 for cell in row.cells if cell.startswith("(")]
        return sum(cell.count("(") for cell in cells if not re.search(r"\)[\t,;|]\w", cell)), bool(rows)

    raise max(failures, key=nearness)[0]


def _examples(rows: list[Row], lines: list[str], column: str | int | None, name: str | None) -> list[Example]:
    rows = [row for row in rows if any(row.cells) and not _is_comment(row)]
    first = next((i for i, row in enumerate(rows) if any(c.startswith("(") for c in row.cells)), None)
    if first is None:
        raise _no_tree(rows[0]) if rows else ValueError("it holds no trees")
    header, table = _aligned(rows[first - 1] if first else None, rows[first:])
    columns = list(zip(*(row.cells for row in table), strict=True))
    names = header.cells if header else [str(place) for place in range(len(columns))]
    names = [own + "'" * names[:place].count(own) for place, own in enumerate(names)]
    label = None if column is None else _place(column, names)
    trees = _tree_columns(columns, names, label) if name is None else [_place(name, names)]
    if header:
        _check_header(header, columns, trees, has_title=first > 1)
    else:
        for count, place in enumerate(trees):
            names[place] = f"tree{count}" if len(trees) > 1 else "tree"
    if label is None:
        others = [p for p, cells in enumerate(columns) if p not in trees and any(cells)]
        others = [p for p in others if not OTHER_NAME.fullmatch(names[p])]
        likely = [p for p in others if len(others) == 1 or LABEL_NAME.fullmatch(names[p].rstrip("'"))]
        label = likely[0] if len(likely) == 1 else None
    texts = [p for p in range(len(names)) if p not in (*trees, label) and (header or any(columns[p]))]

    def read(row: Row) -> Example:
        line, cells = row
        if lines[line - 1].startswith("# ") and (label == 0 or cells[0][2:].isdigit()):
            raise ValueError(f"line {line} could be a row or a comment; delete it, or quote its first cell")
        example = Example({names[place]: cells[place] for place in texts}, None, line)
        for place in trees:
            if not cells[place].startswith("("):
                raise _no_tree(row)
            found = trees_in(cells[place], line, lines)
            example[names[place]] = found[0] if len(found) == 1 else found
        if label is not None and cells[label]:
            example.label = brackets.unescape(cells[label])
        return example

    return mapped(read, table)


def _is_comment(row: Row) -> bool:
    is_marked = row.cells[0].startswith(("#", "sep=")) and not (row.cells[0] == "#" and row.cells[1:])
    return is_marked and not any(cell.startswith("(") for cell in row.cells)


def _aligned(header: Row | None, table: list[Row]) -> tuple[Row | None, list[Row]]:
    """The header and the rows, all with the same number of cells."""
    rows = [header, *table] if header else table
    if len({len(row.cells) for row in rows}) > 1:
        trimmed = [Row(line, cells[: max(p for p, c in enumerate(cells) if c) + 1]) for line, cells in rows]
        numbers = {row.cells[0] for row in table if row.cells[0].isdigit()}
        widths = {len(row.cells) for row in table}
        if len({len(row.cells) for row in trimmed}) == 1:  # some lines end in a delimiter
            rows = trimmed
        elif header and len(numbers) == len(table) and widths == {len(header.cells) + 1} != {2}:
            rows[0] = Row(header.line, ["", *header.cells])  # R gives the rows' numbers no heading
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) != usual:
            if not any(cell.startswith("(") for cell in row.cells):
                raise _no_tree(row)
            other = next(other.line for other in rows if len(other.cells) == usual)
            raise ValueError(
                f"line {row.line} has {len(row.cells)} cells, but line {other} has {usual}: "
                "is a label or a bracket missing, or a quote around a cell that holds the delimiter?"
            )
    return (rows[0], rows[1:]) if header else (None, rows)


def _tree_columns(columns: list[tuple[str, ...]], names: list[str], label: int | None) -> list[int]:
    """A remark in brackets looks like a small tree, so one cell never decides."""

    def holds_trees(name: str, cells: tuple[str, ...]) -> bool:
        if TREE_NAME.match(name):
            return any(map(is_tree, cells))
        if LABEL_NAME.fullmatch(name) or OTHER_NAME.fullmatch(name):
            return False
        is_constant = len(set(cells)) == 1 < len(cells)  # such as "(no title)"
        are_small_trees = not is_constant and all(
            is_deep(cell) or FLAT_TREE.fullmatch(cell) for cell in cells
        )
        return are_small_trees or 2 * sum(map(is_deep, cells)) > sum(map(bool, cells))

    places = [place for place in range(len(columns)) if place != label]
    found = [place for place in places if holds_trees(names[place], columns[place])]
    return found or [max(places or [0], key=lambda p: sum(c.count("(") for c in columns[p] if c[:1] == "("))]


def _check_header(header: Row, columns: list[tuple[str, ...]], trees: list[int], has_title: bool) -> None:
    """A row that lost its tree must not pass for the header, nor for a title above it."""
    names = header.cells
    is_familiar = any(map(LABEL_NAME.fullmatch, names)) or TREE_NAME.match(names[trees[0]])
    is_numbered = names[-1] == str(sum(map(bool, names)) - 1) and "0" in names  # as pandas names columns
    recurs = any(
        n and n in cells and not LABEL_NAME.fullmatch(n) for n, cells in zip(names, columns, strict=True)
    )
    if (
        any(NO_TREE.fullmatch(names[place]) for place in trees)
        or recurs
        and not is_numbered
        and not any(map(LABEL_NAME.fullmatch, names))
        or (has_title or len(names) == 1)
        and not is_familiar
        and not is_numbered
    ):
        raise _no_tree(header)


def _place(column: str | int, names: list[str]) -> int:
    if str(column) in names and not isinstance(column, int):
        return names.index(str(column))
    if str(column).isdigit() and int(column) < len(names):
        return int(column)
    raise ValueError(f"there is no column {column!r}; there are {', '.join(map(repr, names))}")


def _no_tree(row: Row) -> ValueError:
    return ValueError(
        f"line {row.line}: no tree starts in {' '.join(row.cells)[:50]!r}. A line should be like "
        "`label<TAB>(NP (N owl))`, and a title or a note should start with '# '. For classes kept apart "
        "from their trees, use read_labeled(file_of_trees, labels=file_of_classes)"
    )

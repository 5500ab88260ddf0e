"""Result tables whose text is whole, and the same on every machine."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from itertools import groupby
from numbers import Integral, Real
from typing import Any

import numpy as np


class Table:
    """`Table({row: {column: value}})`. Rows and columns keep their order.

    A value is text, a number, None (a dash), or the scores of several runs, shown as mean ± standard
    deviation. A column named `(group, name)` stands under a heading that it shares with its group.
    """

    def __init__(
        self, rows: Mapping[Any, Mapping[Any, Any]], caption: str = "", corner: str = "", digits: int = 1
    ) -> None:
        self.rows, self.caption = rows, caption
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        headings = [column if isinstance(column, tuple) else ("", column) for column in columns]
        self._groups = ["", *(str(group) for group, _ in headings)]
        self._lines = [[corner, *(str(name) for _, name in headings)]]
        for name, row in rows.items():
            self._lines.append([str(name), *(_text(row.get(column), digits) for column in columns)])

    def __repr__(self) -> str:
        lines = [self._groups, *self._lines] if any(self._groups) else self._lines
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = [
            "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
            for line in lines
        ]
        return "\n".join([self.caption, *text] if self.caption else text)

    def _repr_html_(self) -> str:
        left, roomy = ' style="text-align:left"', ' style="padding-left:1.5em;white-space:nowrap"'
        caption = f"<p>{escape(self.caption)}</p>" if self.caption else ""
        groups = "".join(
            f'<th colspan="{len(list(run))}" style="text-align:center">{escape(group)}</th>'
            for group, run in groupby(self._groups)
        )
        head, *body = (
            f"<tr><th{left}>{escape(name)}</th>"
            + "".join(f"<{tag}{roomy}>{escape(cell)}</{tag}>" for cell in cells)
            + "</tr>\n"
            for tag, (name, *cells) in zip(["th"] + ["td"] * len(self.rows), self._lines, strict=True)
        )
        head = f"<tr>{groups}</tr>\n{head}" if any(self._groups) else head
        return f"{caption}<table>\n<thead>{head}</thead>\n<tbody>{''.join(body)}</tbody></table>"


def _text(value: Any, digits: int) -> str:
    if value is None:
        return "–"
    if isinstance(value, str | Integral):
        return str(value)
    if isinstance(value, Real):
        # Rounding first keeps a tie such as 62.25 from falling either way with the order of a sum.
        return f"{round(float(value), digits + 6):z.{digits}f}"
    scores = np.asarray(value, dtype=float)
    if scores.size == 1:
        return _text(scores.item(), digits)
    return f"{_text(scores.mean(), digits)} ± {_text(scores.std(ddof=1), digits)}"

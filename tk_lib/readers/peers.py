"""The data files of SVM-Light-TK and KeLP: an example a line, its parts between markers.

+1 qid:3 |BT| (S ...) |BT| (S ...) |ET| 1:0.5 7:2 |BV| 3:1 |EV| # a remark
NUM |BS:text| how far |ES| |BT:parse| (S ...) |ET| |BV:words| how:1 far:1 |EV| |BDV:dense| 0.5 2 |EDV|
yes |<| |BT:parse| (S ...) |ET| |,| |BT:parse| (S ...) |ET| |>| |BV:overlap| words:2 |EV|
"""

import math
import re
from typing import Any

from .. import brackets
from .example import Example, Pair
from .lines import trees_in
from .sources import mapped

MARKER = re.compile(r"\|([BE][A-Z]{1,3}|[<,>])(?::([^|\s]*))?\|")
REMARK = re.compile(r"(?:^|\s)#[^|]*$")
SETTING = re.compile(r"\s(qid|sid|cost):(\S+)")  # SVM-Light writes these after the label
NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def read_records(lines: list[str], only: str | None) -> list[Example]:
    """`only` names the one tree to read from each line."""

    def read(number: int) -> Example:
        try:
            return _example(lines, number, only)
        except brackets.BracketError:
            raise
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None

    examples = mapped(read, [n for n, line in enumerate(lines, 1) if line.lstrip()[:1] not in ("", "#")])
    # A line may leave out a vector that is zero, or its last trees.
    for name, part in {name: part for example in examples for name, part in example.items()}.items():
        if isinstance(part, dict) or re.fullmatch(r"tree\d+", name):
            for example in examples:
                example.setdefault(name, {} if isinstance(part, dict) else [])
    return examples


def plain_number(label: str) -> str:
    """One spelling for each number: to SVM-Light, +1, 1 and 1.0 are one class."""
    return repr(float(label) + 0).removesuffix(".0") if NUMBER.fullmatch(label) else label


def _example(lines: list[str], number: int, only: str | None) -> Example:
    markers = list(MARKER.finditer(line := lines[number - 1]))
    if only and only not in (names := [marker[2] for marker in markers if marker[1] == "BT"]):
        raise ValueError(f"there is no tree called {only!r}; there are {[name for name in names if name]}")
    if not markers:
        raise ValueError("there is no tree between |BT| and |ET|")
    head = line[: markers[0].start()]
    halves: list[dict[str, Any]] = [dict(SETTING.findall(head))]  # the example, then any unfinished halves
    pair_markers = ""
    ends = [marker.start() for marker in markers[1:]] + [len(line)]
    for marker, end in zip(markers, ends, strict=True):
        kind, name, body = marker[1], marker[2], line[marker.end() : end]
        if kind[0] == "B" and end == len(line) and kind != "BV":
            raise ValueError(f"{marker[0]} is never closed by |E{kind[1:]}|")
        body = REMARK.sub("", body) if end == len(line) else body
        if kind == "BT":
            if not only or name == only:
                trees = trees_in(body, number, lines)
                _add(halves[-1], name, "tree", trees[0] if len(trees) == 1 else trees)
        elif (
            kind in ("BV", "BDV") or kind == "ET" and body.strip()
        ):  # SVM-Light-TK's first vector has no |BV|
            _add(halves[-1], name, "vector", _dense(body) if kind == "BDV" else _sparse(body))
        elif kind[0] == "B":
            _add(halves[-1], name, "text", body.strip())
        elif body.strip():
            raise ValueError(f"unexpected text after {marker[0]}: {body.strip()[:30]!r}")
        elif kind in "<,":
            halves.append({})
            pair_markers += kind
        elif kind == ">":
            if not pair_markers.endswith("<,"):
                raise ValueError("a pair should be like |<| first |,| second |>|")
            pair_markers, second, first = pair_markers[:-2], halves.pop(), halves.pop()
            for name, part in (first | second).items():
                is_in_both = name in first and name in second
                _add(halves[-1], name, "", Pair(first[name], part) if is_in_both else part)
    if pair_markers:
        raise ValueError("|<| is never closed by |>|")
    label = " ".join(SETTING.sub("", head).split())
    # KeLP's classes are names, so there only the plus sign is dropped.
    label = re.sub(r"^\+(?=[0-9])", "", label) if any(m[2] for m in markers) else plain_number(label)
    return Example(halves[0], brackets.unescape(label) if label else None, number)


def _add(parts: dict[str, Any], name: str | None, kind: str, part: Any) -> None:
    """Unnamed parts are numbered from 0."""
    if name in parts:
        raise ValueError(f"two parts are called {name!r}")
    parts[name or f"{kind}{sum(other.startswith(kind) for other in parts)}"] = part


def _dense(body: str) -> tuple[float, ...]:
    return tuple(_number(item, item, "a number") for item in re.findall(r"[^\s,;]+", body))


def _sparse(body: str) -> dict[str, float]:
    vector = {}
    for item in body.split():
        feature, _, value = item.rpartition(":")
        vector[feature] = _number(feature and value, item, "a feature and its number, such as 7:0.5")
    return vector


def _number(text: str, item: str, wanted: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError(f"{item[:30]!r} is not {wanted}")

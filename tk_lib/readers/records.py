"""The data files of SVM-Light-TK and KeLP: an example a line, its parts between markers.

+1 |BT| (S ...) |BT| (S ...) |ET| 1:0.5 7:2 |BV| 3:1 |EV| # a remark
NUM |BS:text| how far |ES| |BT:parse| (S ...) |ET| |BV:words| how:1 far:1 |EV| |BDV:dense| 0.5 2 |EDV|
"""

import math
import re
from collections.abc import Collection

from .. import brackets
from .example import Example
from .lines import scan_trees

MARKER = re.compile(r"\|([BE][A-Z]{1,3}|[<,>])(?::([^|\s]*))?\|")
PAIR_MARKERS = ("<", ",", ">")
REMARK = re.compile(r"(?:^|\s)#[^|]*$")


def read_records(text: str) -> list[Example]:
    examples = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                examples.append(_example(line, number))
            except brackets.BracketError as error:
                raise ValueError(f"line {number}, column {error.offset + 1}: {error.cause}") from None
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    return examples


def _example(line: str, number: int) -> Example:
    markers = list(MARKER.finditer(line))
    label = " ".join(line[: markers[0].start()].split()) if markers else ""
    label = re.sub(r"^\+(?=[0-9])", "", label)  # to SVM-Light, +1 and 1 are one class
    example = Example([], brackets.unescape(label) if label else None, number)
    ends = [marker.start() for marker in markers[1:]] + [len(line)]
    for marker, end in zip(markers, ends, strict=False):
        kind, name, body = marker[1], marker[2] or "", line[marker.end() : end]
        if kind[0] == "B" and end == len(line) and kind != "BV":
            raise ValueError(f"{marker[0]} is never closed by |E{kind[1:]}|")
        if kind == "BT":
            trees, after = scan_trees(line, marker.end(), end)
            if line[after:end].strip():
                cause = "this is not a tree in brackets"
                raise brackets.BracketError(cause, brackets.skip_space(line, after))
            example.trees += trees
            example.names += [name] * len(trees)
        elif kind in ("BV", "BDV", "ET"):
            # SVM-Light-TK's first vector follows |ET| with no marker of its own.
            items = (REMARK.sub("", body) if end == len(line) else body).split()
            if items or kind != "ET":
                example.vectors[_free(name, example.vectors)] = _vector(items, dense=kind == "BDV")
        elif kind[0] == "B":
            example.texts[_free(name, example.texts)] = body.strip()
        elif kind not in PAIR_MARKERS and REMARK.sub("", body).strip():
            raise ValueError(f"unexpected text after {marker[0]}: {body.strip()[:30]!r}")
    if not example.trees:
        raise ValueError("there is no tree between |BT| and |ET|")
    return example


def _free(name: str, taken: Collection[str]) -> str:
    """Unnamed parts are numbered from 0. The second half of a pair repeats names, which get a prime."""
    name = name or str(len(taken))
    while name in taken:
        name += "'"
    return name


def _vector(items: list[str], dense: bool) -> dict[str, float]:
    if dense:
        items = [f"{i}:{value}" for i, value in enumerate(" ".join(items).replace(",", " ").split())]
    vector = {}
    for item in items:
        feature, _, value = item.rpartition(":")
        try:
            vector[feature] = float(value)
        except ValueError:
            feature = ""
        if not feature or not math.isfinite(vector[feature]):
            raise ValueError(f"{item[:30]!r} is not a feature and its number, such as 7:0.5")
    return vector

"""Classes that are kept apart from the trees: in a file of their own, or as the names of folders."""

import re
import warnings
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from .example import Example
from .lines import quoted_rows
from .peers import plain_number
from .tables import LABEL_NAME

TREC = re.compile(r"(ABBR|DESC|ENTY|HUM|LOC|NUM):[a-z]+(?= )")  # the rest of such a line is the question


def listed_classes(text: str, examples: list[Example]) -> list[str]:
    """A class for each example, from lines that hold a class, or an id or a file's name and a class."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if all(map(TREC.match, lines)) and "?" in text:
        lines = [line.split()[0] for line in lines]
    delimiter = next((d for d in "\t,;" if all(d in line for line in lines)), "\t")
    rows, column = [row.cells for row in quoted_rows(lines, delimiter)], None
    if len(rows) == len(examples) + 1 and any(named := list(map(LABEL_NAME.fullmatch, rows[0]))):
        rows, column = rows[1:], next(place for place, match in enumerate(named) if match)
    if len(rows) != len(examples):
        raise ValueError(f"it has {len(rows)} labels, but there are {len(examples)} trees")
    if all(len(row) == 1 for row in rows):
        return [row[0] for row in rows]
    if len(widths := set(map(len, rows))) > 1 or column is None and widths != {2}:
        raise ValueError("each line should be a label, or an id and a label; or name a column 'label'")
    by_id = {normalize("NFC", row[column == 0]): row[1 if column is None else column] for row in rows}
    paths = [Path(normalize("NFC", example.path)) for example in examples]
    for names in (
        [p.name for p in paths],
        [p.stem for p in paths],
        [f"{p.parent.name}/{p.name}" for p in paths],
    ):
        if set(names) == set(by_id) and len(by_id) == len(rows):
            return [by_id[name] for name in names]
    if any(list(by_id) == [str(first + n) for n in range(len(rows))] for first in (0, 1)):
        return list(by_id.values())
    raise ValueError(
        "its ids are neither the files' names nor the trees' numbers in order; "
        f"if {delimiter!r} is part of each label, put the labels in quotes"
    )


def label_by_folder(files: list[tuple[PurePosixPath, list[Example]]], insist: bool) -> None:
    """Give each example the name of the top folder that it lies in."""
    tops = sorted({place.parts[0] for place, _ in files if len(place.parts) > 1})
    second = {place.parts[:2] for place, _ in files if len(place.parts) > 2}
    are_splits = all(
        re.search(rf"(?i)(^|[\W_])({part})", " ".join(tops)) for part in ("train", "test|dev(?!elop)|val")
    )
    if not insist and (
        are_splits or len(tops) == 1 < len(second) or len({below for _, below in second}) < len(second)
    ):
        raise ValueError(
            f"{', '.join(tops)}: a folder here looks like a split, not a class; "
            "read each alone, or pass by_folder=True"
        )
    for place, examples in files:
        for example in examples if len(place.parts) > 1 else []:
            folder = normalize("NFC", place.parts[0])
            if example.label not in (None, folder) and not insist:
                raise ValueError(
                    f"{place}: line {example.line}: the label is {example.label!r}, but the folder is "
                    f"{folder!r}; say which is the class with by_folder=False or by_folder=True"
                )
            example.label = folder


def warn_of_twins(classes: list[str]) -> None:
    """Say so if two classes look like one that was typed in two ways."""
    seen: dict[str, str] = {}
    for label in sorted(set(classes)):
        plain = plain_number(" ".join(normalize("NFKC", label).casefold().rstrip(".").split()))
        if seen.setdefault(plain, label) != label:
            warnings.warn(f"{seen[plain]!r} and {label!r} are read as two classes", stacklevel=3)

"""Reading files of trees. docs/trees.md describes the formats."""

import re
import warnings
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, get_args

from ..tree import Tree
from .example import Example, Pair
from .html import Page
from .lines import read_lines
from .records import MARKER, read_records
from .sources import blame, decode, files, plain_suffix, read_bytes

Location = str | PathLike[str]
Format = Literal["brackets", "svmlight", "kelp", "conllu", "html", "xml"]
SUFFIXES: dict[str, Format] = {
    ".html": "html",
    ".htm": "html",
    ".xml": "xml",
    ".xhtml": "xml",
    ".conllu": "conllu",
}
MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[A-Za-z?!]")
FIRST_LINE = re.compile(r"^[ \t]*[^#\s].*", re.MULTILINE)
CONLLU_ROW = re.compile(r"\s*1(-\d+)?(\t[^\t]*){9}\s*")
SPLIT = re.compile(r"(train|test)(ing)?|dev|val(id(ation)?)?", re.IGNORECASE)
TREC_CLASS = re.compile(r"[A-Z]+:[a-z]+(?= )")  # the rest of such a line is the question


class Options(TypedDict, total=False):
    """The keywords of `read_examples`, which `read_trees` and `read_labeled` pass on."""

    format: Format | None
    encoding: str
    pattern: str | None
    column: str | int | None
    by_folder: bool | None
    classes: bool
    text: bool


def read_trees(
    path: Location, *, name: str | None = None, ignore_vectors: bool = False, **options: Unpack[Options]
) -> list[Any]:
    """The trees of a file, a compressed file, an archive or a folder. An HTML or XML file is one tree.

    If any example holds several trees, each is returned as a list: a forest. `name` picks among
    KeLP's named trees. `read_examples` explains the other options, and gives vectors too.
    """
    options.setdefault("by_folder", False)
    return _items(read_examples(path, **options), name, ignore_vectors)


def read_labeled(
    path: Location,
    labels: Location | None = None,
    *,
    name: str | None = None,
    ignore_vectors: bool = False,
    **options: Unpack[Options],
) -> tuple[list[Any], list[str]]:
    """As `read_trees`, with each tree's class.

    The classes stand beside the trees, or name the subfolders, or are the lines of the file `labels`.
    """
    if labels is not None:
        options["by_folder"] = False
    examples = read_examples(path, **options)
    if labels is None:
        return _items(examples, name, ignore_vectors), [_label(example) for example in examples]
    with blame(labels):
        lines = decode(read_bytes(Path(labels).expanduser()), options.get("encoding", "utf-8")).split("\n")
        classes = [m[0] if (m := TREC_CLASS.match(line)) else line.strip() for line in lines if line.strip()]
        if len(classes) != len(examples):
            raise ValueError(f"it has {len(classes)} labels, but {path} has {len(examples)} trees")
    return _items(examples, name, ignore_vectors), classes


def read_examples(
    path: Location,
    *,
    format: Format | None = None,
    encoding: str | None = None,
    pattern: str | None = None,
    column: str | int | None = None,
    by_folder: bool | None = None,
    classes: bool = False,
    text: bool = False,
) -> list[Example]:
    """Everything in the files: each example's trees, label, vectors and texts, and its file and line.

    format      by default each file's suffix tells, or else its first line
    encoding    of text files; HTML and XML declare their own
    pattern     which files of a folder to read, such as "*.html"
    column      the name, or the number from 0, of a table's column of labels
    by_folder   whether subfolders name the classes; by default they do for trees with no label
    classes     HTML labels take in the class attribute
    text        words of HTML and XML become leaves
    """
    if not isinstance(path, str | PathLike):
        raise ValueError(f"expected the path of a file or a folder, not {type(path).__name__}")
    if format is not None and format not in get_args(Format):
        raise ValueError(f"format must be one of {', '.join(get_args(Format))}, not {format!r}")
    examples = []
    for file, place, data in files(Path(path).expanduser(), pattern):
        with blame(file):
            kind = format or SUFFIXES.get(plain_suffix(place.name)) or _markup(data)
            if not data.strip():
                found = []
            elif kind == "html":
                found = [Example({"tree": Page(data, classes, text, encoding).tree})]
            elif kind == "xml":
                found = [Example({"tree": Tree.from_xml(data, text=text)})]
            else:
                found = _read_text(decode(data, encoding or "utf-8"), kind, column)
            if not found:
                raise ValueError("it holds no trees")
            for example in found:
                example.path = file
                if len(place.parts) > 1 and by_folder is not False:
                    _label_by_folder(example, place.parts, insist=bool(by_folder))
        examples += found
    if not examples:
        raise ValueError(f"{path}: it holds no trees" + (f" in files like {pattern}" if pattern else ""))
    return examples


def _markup(data: bytes) -> Format | None:
    if not MARKUP.match(data):
        return None
    return "html" if re.search(rb"(?i)<(!doctype )?html", data[:2000]) else "xml"


def _read_text(text: str, kind: Format | None, column: str | int | None) -> list[Example]:
    first = match[0] if (match := FIRST_LINE.search(text)) else ""
    if kind in ("svmlight", "kelp") or not kind and MARKER.search(first.partition("(")[0]):
        return read_records(text)
    if kind == "conllu" or not kind and CONLLU_ROW.fullmatch(first) and not re.search(r"\t\(\S.*\)", first):
        from ..text import parse_conllu, sentence_tree

        documents = parse_conllu(text, "document")
        return [
            Example({"tree": sentence_tree(sentence), "document": part.document, "text": sentence.text})
            for part in documents
            for sentence in part.sentences
        ]
    return read_lines(text, column)


def _label_by_folder(example: Example, place: tuple[str, ...], insist: bool) -> None:
    folder = place[0]
    if len(place) > 2 and SPLIT.fullmatch(folder) and not insist:
        raise ValueError(
            f"the folder {folder!r} looks like a split, not a class; read it alone, or pass by_folder=True"
        )
    if example.label not in (None, folder) and not insist:
        raise ValueError(
            f"line {example.line}: the label is {example.label!r}, but the folder is {folder!r}; "
            "say which is the class with by_folder=False or by_folder=True"
        )
    example.label = folder


def _label(example: Example) -> str:
    if example.label is not None:
        return example.label
    if example.texts and "document" not in example.texts:
        fix = f"Say which column holds it with column=, one of: {', '.join(example.texts)}"
    else:
        fix = "Put it before the tree, or the file in a subfolder named for its class, or pass labels="
    raise ValueError(f"{example.path}: line {example.line}: the tree has no label. {fix}")


def _items(examples: list[Example], name: str | None, ignore_vectors: bool) -> list[Any]:
    items = [_item(example, name) for example in examples]
    if not ignore_vectors and (first := next((e for e in examples if len(e) > 1 and e.vectors), None)):
        warnings.warn(
            f"{first.path} also holds feature vectors, first on line {first.line}. tk_lib.read_examples "
            "gives them; ignore_vectors=True leaves them out without this warning.",
            stacklevel=3,
        )
    if any(isinstance(item, list) for item in items):
        return [[item] if isinstance(item, Tree) else item for item in items]
    return items


def _item(example: Example, name: str | None) -> Tree | list[Tree] | Pair:
    names = [own for own, part in example.items() if _holds_trees(part)]
    if name in names or name is None and len(names) == 1:
        return example[name or names[0]]  # type: ignore[no-any-return]
    if name is None and all(re.fullmatch(r"tree\d+", own) for own in names):
        return example.trees
    # Named trees are different views of one example, so a sum over all their pairs would mean nothing.
    choice = ", ".join(map(repr, names))
    raise ValueError(
        f"{example.path}: line {example.line}: of the trees here, choose one with name=: {choice}"
    )


def _holds_trees(part: Any) -> bool:
    return _holds_trees(part.first) if isinstance(part, Pair) else isinstance(part, Tree | list)

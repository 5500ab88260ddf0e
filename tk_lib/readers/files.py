"""Reading files of trees. docs/trees.md describes the formats."""

import re
import warnings
from pathlib import PurePosixPath
from typing import Any, get_args

from ..tree import Tree
from . import conll
from .classes import label_by_folder, listed_classes, warn_of_twins
from .example import Example, Pair
from .folders import Format, format_of, read_each
from .html import Page
from .lines import FILLER, is_treebank, trees_in, whole_lines
from .peers import read_records
from .sentence import dependency_tree
from .sources import Location, as_path, blame, decode, mapped, read_bytes
from .tables import read_table

NEWICK = re.compile(r"\s*(?=[^\n]*;$)\(+[^\s(),]+,[^\s,)]", re.MULTILINE)


def read_trees(path: Location, *, ignore_vectors: bool = False, **options: Any) -> list[Any]:
    """Read the trees of a file or a folder.

    Parameters
    ----------
    path : str or Path
        A file, a compressed file, a folder or an archive. An HTML or XML file is one tree.
    ignore_vectors : bool, default False
        Whether to leave out a file's feature vectors without a warning.
    **options
        `format`, `encoding`, `pattern`, `name`, `classes` and `text`, as for `read_examples`.

    Returns
    -------
    list
        A `Tree` for each example. If any example holds several trees, each comes as a list of trees:
        a forest. KeLP's pairs come as `Pair`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("two.trees").write_text("(NP (N owl))\\n(NP (N bat))")
    >>> read_trees("two.trees")
    [Tree.parse('(NP (N owl))'), Tree.parse('(NP (N bat))')]
    """
    options.setdefault("by_folder", False)
    return _items(read_examples(path, **options), ignore_vectors)


def read_labeled(
    path: Location,
    labels: Location | None = None,
    *,
    ignore_vectors: bool = False,
    **options: Any,
) -> tuple[list[Any], list[str]]:
    """Read trees and their classes, which stand beside the trees or are the names of the subfolders.

    Parameters
    ----------
    path : str or Path
        A file, a compressed file, a folder or an archive.
    labels : str or Path, optional
        A file to take the classes from instead. Each line holds a class, in the order of the trees, or
        a file's name and its class.
    ignore_vectors : bool, default False
        Whether to leave out a file's feature vectors without a warning.
    **options
        `format`, `encoding`, `pattern`, `column`, `name`, `by_folder`, `classes` and `text`, as for
        `read_examples`.

    Returns
    -------
    trees : list
        As `read_trees` gives them.
    labels : list of str
        The class of each.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("two.csv").write_text("label,tree\\nbird,(N owl)\\nmammal,(N bat)")
    >>> read_labeled("two.csv")
    ([Tree.parse('(N owl)'), Tree.parse('(N bat)')], ['bird', 'mammal'])
    """
    if labels is None:
        examples = read_examples(path, **options)
        classes = [_label(example) for example in examples]
    else:
        options["by_folder"] = False
        examples = read_examples(path, **options)
        with blame(file := as_path(labels)):
            listing = decode(read_bytes(file), options.get("encoding"))
            classes = listed_classes(listing, examples)
    warn_of_twins(classes)
    return _items(examples, ignore_vectors), classes


def read_examples(
    path: Location,
    *,
    format: Format | None = None,
    encoding: str | None = None,
    pattern: str | None = None,
    column: str | int | None = None,
    name: str | None = None,
    by_folder: bool | None = None,
    classes: bool = False,
    text: bool = False,
) -> list[Example]:
    """Read all that a file or a folder says about each example: its trees, vectors, texts and class.

    Parameters
    ----------
    path : str or Path
        A file, a compressed file, a folder or an archive.
    format : {"brackets", "svmlight", "kelp", "conllu", "html", "xml"}, optional
        By default each file's suffix tells, or else the way that it starts. Tables are "brackets".
    encoding : str, optional
        By default text is UTF-8, XML is as it declares, and HTML is decoded as in a browser.
    pattern : str, optional
        Which files of a folder to read, such as "*.html". By default they are the files of the
        commonest kind, and a warning names the rest.
    column : str or int, optional
        The name, or the number from 0, of a table's column of classes.
    name : str, optional
        The one tree to take from each example: the name of a table's column, or of a tree in KeLP.
    by_folder : bool, optional
        Whether the subfolders name the classes. By default they do, unless the files disagree.
    classes : bool, default False
        Whether the labels of HTML take in the class attribute.
    text : bool, default False
        Whether the words of HTML and XML become leaves.

    Returns
    -------
    list of Example
        Each is a dictionary of the example's parts, with its `label`, `path` and `line`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("one.dat").write_text("+1 |BT| (N owl) |ET| 7:0.5 |EV|")
    >>> read_examples("one.dat")
    [Example({'tree0': Tree.parse('(N owl)'), 'vector0': {'7': 0.5}}, label='1', line=1)]
    """
    if format is not None and format not in get_args(Format):
        raise ValueError(f"format must be one of {', '.join(get_args(Format))}, not {format!r}")

    def read(file: str, place: PurePosixPath, data: bytes) -> tuple[PurePosixPath, list[Example]]:
        kind = format or format_of(place.name, data)
        if not data.strip():
            found = []
        elif kind == "html":
            found = [Example({"tree": Page(data, classes, text, encoding).tree})]
        elif kind == "xml":
            found = [
                Example({"tree": Tree.from_xml(decode(data, encoding) if encoding else data, text=text)})
            ]
        else:
            content = decode(data, encoding)
            kind = kind if format or not encoding else format_of(place.name, content.encode())
            found = _read_text(content, kind, column, name)
        if not found:
            raise ValueError("it holds no trees")
        for example in found:
            example.path, example.format = file, kind or "brackets"
        return place, found

    files = read_each(path, pattern, format, read)
    if by_folder is not False:
        with blame(path):
            label_by_folder(files, insist=bool(by_folder))
    return [example for _, examples in files for example in examples]


def _read_text(text: str, kind: Format | None, column: str | int | None, name: str | None) -> list[Example]:
    if kind == "conllu":
        return _read_sentences(text)
    lines = text.split("\n")
    if kind in ("svmlight", "kelp"):
        return read_records(lines, name)
    if NEWICK.match(text):
        raise ValueError("this looks like Newick, which is not read; brackets are like `(A (B c) d)`")
    if not is_treebank(lines):
        return read_table(lines, column, name)
    parts = [(line, part) for line, part in whole_lines(lines, indented=False) if not FILLER.match(part)]
    found = mapped(lambda p: [Example({"tree": t}, None, p[0]) for t in trees_in(p[1], p[0], lines)], parts)
    return [example for examples in found for example in examples]


def _read_sentences(text: str) -> list[Example]:
    document = ""

    def read(block: conll.Block) -> Example:
        nonlocal document
        sentence, document = conll.sentence(block), block.comments.get("newdoc", document)
        tree = sentence.phrases
        if sentence.has_dependencies:
            tree = dependency_tree(sentence, False, lambda word: word.spelling("lemma"))[0]
        return Example({"tree": tree, "document": document, "text": sentence.text}, None, min(block.rows))

    return mapped(read, conll.blocks(text), text.count("\n1\t"))


def _label(example: Example) -> str:
    if example.label is not None:
        return example.label
    if example.texts and example.format == "brackets":
        fix = f"If it is in another column, say which with column=, one of: {', '.join(example.texts)}"
    else:
        fix = "Put it before the tree, or the file in a subfolder named for its class, or pass labels=. "
        fix += "If the roots are the classes, take them off: trees = read_trees(path); "
        fix += 'labels = [t.label for t in trees]; trees = [Tree("ROOT", t.children) for t in trees]'
    raise ValueError(f"{example.path}: line {example.line}: the tree has no label. {fix}")


def _items(examples: list[Example], ignore_vectors: bool) -> list[Any]:
    items = [_item(example) for example in examples]
    has_vectors = (e for e in examples if e.format in ("svmlight", "kelp") and any(e.vectors.values()))
    if not ignore_vectors and (first := next(has_vectors, None)):
        warnings.warn(
            f"{first.path} also holds feature vectors, first on line {first.line}. tk_lib.read_examples "
            "gives them; ignore_vectors=True leaves them out without this warning.",
            stacklevel=3,
        )
    if any(isinstance(item, list) for item in items):
        return [[item] if isinstance(item, Tree) else item for item in items]
    return items


def _item(example: Example) -> Any:
    names = [name for name, part in example.items() if _holds_trees(part)]
    if len(names) == 1:
        return example[names[0]]
    if names and example.format != "kelp":
        return example.trees
    # Named trees are different views of one example, so a sum over all their pairs would mean nothing.
    fix = f"choose one tree with name=: {', '.join(map(repr, names))}" if names else "there is no tree"
    raise ValueError(f"{example.path}: line {example.line}: {fix}")


def _holds_trees(part: Any) -> bool:
    return _holds_trees(part.first) if isinstance(part, Pair) else isinstance(part, (Tree, list))

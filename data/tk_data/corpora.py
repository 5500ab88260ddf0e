"""The five real data sets that are downloaded on first use. docs/data.md has their credits."""

import re
from pathlib import Path
from typing import NamedTuple

from tk_lib import Tree, read_labeled
from tk_lib.readers import Page

from .downloads import File, fetch, listed

COVER = re.compile(r"/covers/.*_l\.\w+$")


class Document(NamedTuple):
    """A downloaded file. Keep the documents of one `group` in one fold."""

    path: Path
    label: str
    group: str


def questions(split: str = "train", fine: bool = False) -> tuple[list[Tree], list[str]]:
    """Parsed TREC questions, 5452 in "train" and 500 in "test", in 6 classes, or 50 if `fine`."""
    classes, parses = fetch(sorted(_split("questions", split), key=lambda file: "parsed" in file.path))
    trees, labels = read_labeled(parses, labels=classes, encoding="latin-1")
    return trees, labels if fine else [label.partition(":")[0] for label in labels]


def inex2005(split: str = "train") -> tuple[list[Tree], list[str]]:
    """XML skeletons in 11 classes: 4820 in "train", 4811 in "test", of which half occur in "train" too."""
    (path,) = fetch(_split("inex2005", split))
    rows = [row.split(":", 1) for row in path.read_text(encoding="ascii").splitlines()]
    # The file has `label(child ...)`, and `label($)` for a leaf.
    trees = [Tree.parse(re.sub(r"(\d+)\(\$?", r"(\1 ", tree)) for _, tree in rows]
    return trees, [label for label, _ in rows]


def bookshop(classes: bool = False, text: bool = False) -> tuple[list[Page], list[list[int]]]:
    """Pages and marks: 54 catalogue pages from SWDE, each with the book's cover marked."""
    pages = [Page.from_html(path.read_bytes(), classes, text) for path in fetch(listed("bookshop"))]
    return pages, [
        [node for node in page.select("img[src]") if COVER.search(page.element(node).attributes["src"])]
        for page in pages
    ]


def gum(suffix: str = ".conllu") -> list[Document]:
    """114 documents of GUM, labelled by genre: as ".conllu", or as ".ptb" bracket trees in the same order."""
    if suffix not in (".conllu", ".ptb"):
        raise ValueError(f'GUM comes as ".conllu" or ".ptb", not as {suffix!r}')
    return _documents([file for file in listed("gum") if file.path.endswith(suffix)])


def design_meta() -> list[Document]:
    """82 design documents and 82 guides, in Markdown and reST, model-labelled and grouped by project."""
    return _documents(listed("design_meta"))


def _split(dataset: str, split: str) -> list[File]:
    if split not in ("train", "test"):
        raise ValueError(f'split is "train" or "test", not {split!r}')
    return [file for file in listed(dataset) if file.group == split]


def _documents(files: list[File]) -> list[Document]:
    return [Document(path, file.label, file.group) for path, file in zip(fetch(files), files, strict=True)]

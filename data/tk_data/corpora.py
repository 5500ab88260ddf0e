"""The real data sets that are downloaded on first use. docs/data.md has their credits."""

import csv
import re
from pathlib import Path
from typing import Any, NamedTuple

from tk_lib import Tree, read_examples, read_labeled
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


def questions_kelp(split: str = "train") -> tuple[list[dict[str, Any]], list[str]]:
    """The same questions as KeLP has them, with dependency trees whose words are like `LEX##owl::n`.

    Parameters
    ----------
    split : {"train", "test"}
        5452 questions, or 500.

    Returns
    -------
    records : list of dict
        Each has the text `quest`, the word-centred tree `lct` and the relation-centred tree `grct`.
    labels : list of str
        The 6 classes.

    Examples
    --------
    >>> records, labels = questions_kelp("test")
    >>> records[0]["quest"], labels[0]
    ('How far is it from Denver to Aspen ?', 'NUM')
    """
    examples = read_examples(*fetch(_split("questions_kelp", split)))
    records = [{name: example[name] for name in ("quest", "lct", "grct")} for example in examples]
    return records, [str(example.label) for example in examples]


def answers(split: str = "train") -> tuple[list[tuple[str, str]], list[int]]:
    """TrecQA: questions, each with sentences that may answer it. Most numbers are written `<num>`.

    Parameters
    ----------
    split : {"train", "dev", "test"}
        4718 pairs, 1148 or 1517.

    Returns
    -------
    pairs : list of (str, str)
        A question and a sentence, with spaces between their tokens.
    labels : list of int
        1 if the sentence answers the question, else 0.

    Examples
    --------
    >>> pairs, labels = answers("test")
    >>> pairs[0][0], labels[0]
    ('What do practitioners of Wicca worship ?', 1)
    """
    rows = _rows("answers", split, ",")
    return [(row["qtext"], row["atext"]) for row in rows], [int(row["label"]) for row in rows]


def sick(split: str = "train") -> tuple[list[tuple[str, str]], list[float]]:
    """SICK: pairs of sentences, and how closely people judged them to be related.

    Parameters
    ----------
    split : {"train", "dev", "test"}
        4500 pairs, 500 or 4927.

    Returns
    -------
    pairs : list of (str, str)
        The two sentences.
    scores : list of float
        From 1 to 5.

    Examples
    --------
    >>> pairs, scores = sick("dev")
    >>> pairs[2][0], scores[2]
    ('Four children are doing backbends in the gym', 3.8)
    """
    rows = _rows("sick", split, "\t")
    pairs = [(row["sentence_A"], row["sentence_B"]) for row in rows]
    return pairs, [float(row["relatedness_score"]) for row in rows]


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
    files = listed(dataset)
    if split not in (splits := {file.group for file in files}):
        raise ValueError(f"split is one of {sorted(splits)}, not {split!r}")
    return [file for file in files if file.group == split]


def _rows(dataset: str, split: str, delimiter: str) -> list[dict[str, str]]:
    (path,) = fetch(_split(dataset, split))
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter=delimiter))


def _documents(files: list[File]) -> list[Document]:
    return [Document(path, file.label, file.group) for path, file in zip(fetch(files), files, strict=True)]

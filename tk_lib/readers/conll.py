"""The rows of CoNLL-U and its relatives, as sentences. `tk_lib.text` adds the paragraphs and their arcs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from sys import intern

from ..brackets import unescape
from ..tree import Tree
from .sentence import Sentence, Word

COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
CONLL_2009 = ["ID", "FORM", "LEMMA", "PLEMMA", "XPOS", "PPOS", "FEATS", "PFEATS", "HEAD", "PHEAD", "DEPREL"]
COMMENT = re.compile(r"#\s*(newdoc|newpar|constituency|global\.\w+)(?:\s+id)?\s*(?:=\s*(.*))?$")
QUOTED = re.compile(r'"[^"]*(""[^"]*)+"')
NO_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # a token of several words, such as "don't", or an empty node


@dataclass
class Block:
    """The lines of one sentence: the comments that matter here, and the rows by line number."""

    comments: dict[str, str] = field(default_factory=dict)
    rows: dict[int, list[str]] = field(default_factory=dict)


def blocks(text: str) -> Iterator[Block]:
    """A sentence ends where the numbers start again, so lost or added blank lines change nothing."""
    block, comments, has_words, columns = Block(), {}, False, COLUMNS
    for number, line in enumerate(text.split("\n"), 1):
        cells = list(map(str.strip, line.split("\t"))) if "\t" in line else line.split()
        if '""' in line:  # a spreadsheet quotes the cells that hold a quote, and doubles it
            cells = [cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell for cell in cells]
        if not any(cells) or cells[0].lstrip('"').startswith("#"):
            if match := COMMENT.match(" ".join(cells).strip()):
                comments[match[1]] = match[2] or ""
                columns = comments.get("global.columns", "").split() or columns
            continue
        if columns is COLUMNS and len(cells) > 11 and cells[8].isdigit() and not cells[6].isdigit():
            columns = CONLL_2009
        if len(cells) < len(columns) or columns is COLUMNS and len(cells) > 10 and "\t" not in line:
            raise ValueError(
                f"line {number}: expected {len(columns)} columns with tabs between, and found {len(cells)}"
            )
        if columns is not COLUMNS:
            cells = [cells[columns.index(name)] if name in columns else "_" for name in COLUMNS]
        row = [cell or "_" for cell in cells[:10]] if "" in cells else cells[:10]
        if has_words and (row[0] == "1" or row[0].startswith(("1-", "0."))):
            yield block
            block, has_words = Block(), False
        if comments:
            block.comments, comments = block.comments | comments, {}
        block.rows[number] = row
        has_words = has_words or row[0].isdigit()
    if block.rows:
        yield block


def sentence(block: Block, phrases: Tree | None = None) -> Sentence:
    words: list[Word] = []
    token_end, token_space = 0, True  # of the last token of several words
    for line, (number, form, lemma, upos, xpos, features, head, relation, _, misc) in block.rows.items():
        space = "SpaceAfter=No" not in misc
        if number != str(len(words) + 1):
            if not NO_WORD.fullmatch(number):
                raise ValueError(f"line {line}: expected word number {len(words) + 1}, and found {number!r}")
            if "-" in number:
                token_end, token_space = int(number.partition("-")[2]), space
            continue
        if head != "_" and not head.isdecimal():
            raise ValueError(f"line {line}: the head must be a word's number, not {head!r}")
        if len(words) < token_end:
            space = token_space and len(words) + 1 == token_end
        governor = None if head == "_" else int(head) - 1
        upos, relation, xpos, features = intern(upos), intern(relation), intern(xpos), intern(features)
        if "\\" in form or "\\" in lemma:
            form, lemma = unescape(form), unescape(lemma)
        words.append(Word._make((form, lemma, upos, governor, relation, xpos, features, space)))
    try:
        if phrases is None and "constituency" in block.comments:
            phrases = Tree.parse(block.comments["constituency"])
        if phrases is not None and phrases.arities.count(0) != len(words):
            phrases = _one_leaf_a_word(phrases)
        return Sentence(words, phrases)
    except ValueError as error:
        raise ValueError(f"line {min(block.rows)}: {error}") from None


def _one_leaf_a_word(tree: Tree) -> Tree:
    """Drop the Penn Treebank's traces, and join the leaves of a word that Stanza wrote with a space in it."""
    kept: dict[int, Tree] = {}
    for node in reversed(range(len(tree))):
        label, children = tree.labels[node], [kept.pop(c) for c in tree.child_nodes[node] if c in kept]
        if children and all(len(child) == 1 for child in children):
            children = [Tree(" ".join(child.label for child in children))]
        if label != "-NONE-" and (children or not tree.arities[node]):
            kept[node] = Tree(label, children)
    return kept.get(0, tree)

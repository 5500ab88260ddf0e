"""A sketch is a small tree that describes one place on a page. The marker sees sketches, not pages.

It holds the place's nearest ancestors with their classes, and below the place one leaf for each clue,
such as its path or the caption before it. Its size does not depend on the page's.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import lru_cache, reduce
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..common.arrays import Integers
from ..tree import Tree
from .outline import RUN, Outline, ancestry, codes, names, text_at

VALUE = "⟨value⟩"  # the label of the place itself
ELEMENT = "#element"  # a channel is this, RUN, or the name of an attribute
LEVELS = 8  # of ancestors
NEARBY = 7  # how many runs of text away a caption may be
WORD = re.compile(r"[^\W\d_]+")
TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
INNER_CAPTION = re.compile(r"[^:\d]{2,30}:(?= )")


class Sketch(NamedTuple):
    ancestors: tuple[tuple[str, ...], ...]  # from the parent up: a tag, then its classes and id
    clues: tuple[str, ...]  # each reads "kind: value", and the kinds are always the same


def as_tree(sketch: Sketch) -> Tree:
    labels: list[str] = []
    arities: list[int] = []
    for level in reversed(sketch.ancestors):
        labels += level
        arities += [len(level)] + [0] * (len(level) - 1)
    clues = sketch.clues
    return Tree.from_preorder([*labels, VALUE, *clues], [*arities, len(clues), *[0] * len(clues)])


def attribute_of(channel: str) -> str | None:
    return None if channel in (RUN, ELEMENT) else channel


@lru_cache(4096)
def shape(text: str) -> str:
    """The text with `a` for words and `9` for a number: "$1,299 or less" has the shape "$9,9 a"."""
    return re.sub(r"a( a)+", "a", re.sub(r"\d+", "9", WORD.sub("a", text)))[:10]


def sketch(page: Outline, node: int, channel: str, template: Collection[str]) -> Sketch:
    """Describe a place. `template` holds the texts that belong to the site, and not to one page."""
    line = list(ancestry(page, node))
    elements = line[1:] if channel == RUN else line
    tags = [page.tags[above] for above in elements]
    steps = [f"{page.tags[above]}[{page.ranks[above] + 1}]" for above in elements]
    named = [names(page, above)[-4:] for above in elements[:LEVELS]]
    first, after = bisect_left(page.runs, node), bisect_left(page.runs, page.ends[node])

    def run(k: int) -> str:
        return page.texts[page.runs[k]] if 0 <= k < len(page.runs) else ""

    def first_caption(runs: Collection[int]) -> str:
        return next((text for text in map(run, runs) if text in template and WORD.search(text)), "")

    def is_last(node: int) -> bool:
        return bool(page.is_last[node])

    text = (
        text_at(page.parts[node], channel) if attribute_of(channel) else run(first) if first < after else ""
    )
    inner = INNER_CAPTION.match(text)
    before = inner[0] if inner else run(first - 1)
    caption = inner[0] if inner else first_caption(range(first - 1, first - 1 - NEARBY, -1))
    starts = [bisect_left(page.runs, above) for above in line[:LEVELS]]
    openings = [k for start in starts for k in (start, start - 1) if k < first]  # in or before an ancestor
    heading = next((run(k) for k in openings[:4] if run(k).endswith(":")), "") or first_caption(openings)
    tokens = ["9" if token.isdigit() else token for token in TOKEN.findall(text[:30] + text[30:][-30:])]
    clues = {
        **{f"path {n}": "/".join(tags[:n][::-1]) for n in (1, 2, 3, 5)},
        "whole path": "/".join(tags[::-1]),
        **{f"position {n}": "/".join(steps[:n][::-1]) for n in (1, 2, 3, 5)},
        "whole position": "/".join(steps[::-1]),
        "rank": page.ranks[node] + 1,
        "last": (is_last(elements[0]), is_last(node)),
        "element": tags[0] + "".join(named[0]),
        "parent": "".join(tags[1:2] + sum(named[1:2], [])),
        "nearest name": next(("".join(found) + "/*" * k for k, found in enumerate(named) if found), ""),
        "tags before": (page.tags[page.parents[page.runs[first - 1]]] if first else "", page.tags[node - 1]),
        "before": before,
        "word before": before[-6:],
        "second before": run(first - 2),
        "after": run(after),
        "caption": caption,
        "label": caption if caption == before else "",
        "heading": inner[0] if inner else heading,
        "next caption": first_caption(range(after, after + NEARBY)),
        "text": text,
        "shape": shape(text[:60]),
        "digits, letters, long": ("9" in tokens, bool(WORD.search(text)), len(text) > 80),
        "starts": "".join(tokens[:1]),
        "ends": "".join(tokens[-1:]),
        "in the title": len(text) > 2 and text in _title(page),
        "template text": text in template,
        "template caption": text in template and bool(WORD.search(text)),
    }
    ancestors = tuple((tag, *found) for tag, found in zip(tags, named, strict=False))
    return Sketch(ancestors, tuple(f"{kind}: {value}" for kind, value in clues.items()))


def _title(page: Outline) -> str:
    return next((page.texts[run] for run in islice(page.runs, 1) if page.tags[run - 1] == "title"), "")


class Glance(NamedTuple):
    """All places of one channel on a page, and a few clues to each that cost little, as numbers."""

    nodes: list[int]
    clues: Integers  # a row for each kind of clue, and a column for each place


PATH = 0  # the row of `Glance.clues` for the tags of the place and its nearest ancestors
KIND = slice(3)  # the rows that say what sort of place it is


def glance(page: Outline, channel: str) -> Glance:
    if ("glance", channel) not in page.memo:
        nodes = page.runs if channel == RUN else [node for node, tag in enumerate(page.tags) if tag != RUN]
        if attribute_of(channel):
            nodes = [node for node in nodes if channel in page.parts[node].attrs]
        page.memo["glance", channel] = Glance(nodes, _quick_clues(page, np.array(nodes, int), channel))
    found: Glance = page.memo["glance", channel]
    return found


def _quick_clues(page: Outline, nodes: Integers, channel: str) -> Integers:
    parents, ranks = np.maximum(page.parents, 0), np.array(page.ranks)
    line = [parents[nodes] if channel == RUN else nodes]
    for _ in range(3):
        line.append(parents[line[-1]])
    tags, positions = list(page.tag_codes[np.array(line)]), list(ranks[np.array([nodes, *line[:3]])])
    classes, holders = np.zeros(len(parents), np.int64), np.unique(line[:2])
    classes[holders] = codes([page.parts[node].attrs.get("class") or "" for node in holders.tolist()])
    texts = ["", *[page.texts[run] for run in page.runs], ""]
    whole, opening = codes(texts), codes([text[:5] for text in texts])
    before = np.searchsorted(page.runs, nodes)
    after = before + 2 if channel == RUN else np.searchsorted(page.runs, np.array(page.ends)[nodes]) + 1
    return np.array(
        [
            _joined(tags),
            _joined([tags[0], classes[line[0]]]),
            _joined(tags[:2] + positions[:2]),
            _joined([tags[0], classes[line[1]]]),
            _joined(tags + positions),
            whole[before],
            opening[before + 1],
            whole[after],
        ]
    )


def _joined(parts: Iterable[Integers]) -> Integers:
    """One number for several. Should two ever clash, one more place gets on a shortlist."""
    return reduce(lambda total, part: total * 1_000_003 + part, parts)

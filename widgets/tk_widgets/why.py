"""tk_lib's explanations of a kernel value, as the words and tables that the browser shows."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

import tk_lib
from tk_lib import Tree
from tk_lib.drawing.layout import box_text
from tk_lib.explaining.pairs import Arithmetic
from tk_lib.explaining.shared import SharedFragment, TopFragments, paired
from tk_lib.kernels import TreeKernel

from .base import Json
from .digits import short
from .outline import boxes, condensed, outline
from .settings import Settings

MOST_PAIRS = 1_000_000  # of nodes
MOST_CHILDREN = 12  # rows and columns of an S table
FRAGMENTS = 8  # cards at first
MOST_FRAGMENTS = 128
FRAGMENT_NODES = 14  # a larger fragment is outlined, or told by how it differs from an earlier one
DIFFERENCES = 4  # with more, it gets a picture of its own
EMBEDDED_NODES = 400  # occurrences are lit with their edges up to this many nodes, and the rest without


def matrix(settings: Settings, a: Tree, b: Tree) -> Json:
    kernel = _explained(settings, a, b)
    try:
        logs = tk_lib.node_matrix(kernel, a, b, log=True)
        negative = np.zeros(0, bool)
    except ValueError:  # a similarity such as a cosine can give values that have no logarithm
        values = tk_lib.node_matrix(kernel, a, b)
        with np.errstate(divide="ignore"):
            logs, negative = np.log(abs(values)), values < 0
    matches = logs[np.isfinite(logs)]
    ends = [float(matches.min()), float(matches.max())] if matches.size else []
    return {
        "rows": list(map(box_text, a.labels)),
        "columns": list(map(box_text, b.labels)),
        "ends": ends,
        "negative": np.flatnonzero(negative).tolist(),
        "buffers": [logs.astype("<f8").tobytes()],
    }


def arithmetic(settings: Settings, a: Tree, b: Tree, i: int, j: int) -> Json:
    working = tk_lib.arithmetic(_explained(settings, a, b), a, b, i, j)
    name = f"C({box_text(a.labels[i])}, {box_text(b.labels[j])})"
    reply: Json = {"title": f"{name} = {short(working.value)}", "formula": working.formula}
    rows = [box_text(a.labels[node]) for node in working.rows[:MOST_CHILDREN]]
    columns = [box_text(b.labels[node]) for node in working.columns[:MOST_CHILDREN]]
    below = "Cₐ" if settings.kind == "elastic" else "C"
    if working.factors is not None:
        cells = [_cell(working, k, k, short(working.factors[k]), below) for k in range(len(rows))]
        reply["table"] = [_heads(rows), cells]
        reply["note"] = "One factor for each child. Click one to open it."
    elif working.table is not None and rows and columns:
        reply["table"] = [_heads(["S", "none", *columns])]
        for r, (label, sums) in enumerate(zip(["none", *rows], working.table, strict=False)):
            texts = enumerate(map(short, sums[: len(columns) + 1]))
            cells = [_cell(working, r - 1, c - 1, s, below) if r and c else {"text": s} for c, s in texts]
            reply["table"].append(_heads([label]) + cells)
        reply["note"] = "S(i, j) sums the ways to pair the first i and the first j children, in order."
        reply["note"] += " Cₐ sums C over both subtrees." * (settings.kind == "elastic")
    if "table" in reply and max(len(working.rows), len(working.columns)) > MOST_CHILDREN:
        reply["note"] += f" Only the first {MOST_CHILDREN} children are shown."
    return reply


def heaviest(settings: Settings, a: Tree, b: Tree, count: int) -> TopFragments:
    return tk_lib.top_fragments(_explained(settings, a, b), a, b, min(count, MOST_FRAGMENTS))


def cards(top: TopFragments, count: int) -> Json:
    note = "" if top else "The trees share no fragment."
    if not top.proven:
        note = "These are the best that a short search found: a heavier one may exist."
    large: dict[int, Tree] = {}
    reply: Json = {
        "fragments": [_card(each, number, large) for number, each in enumerate(top, 1)],
        "note": note,
    }
    rest = 1 - sum(fragment.share for fragment in top)
    if top and top.total and abs(rest) > 1e-9:
        reply["rest"] = {"weight": short(Decimal(top.total) * Decimal(rest), 3), "share": _percent(rest)}
        reply["more"] = len(top) == count < MOST_FRAGMENTS and 2 * count
    return reply


def places(shared: SharedFragment) -> list[list[Sequence[int]]]:
    """The occurrences to light in each tree."""
    return [
        [*side.embeddings(1 + EMBEDDED_NODES // len(side.fragment)), *([node] for node in side.nodes)]
        for side in (shared.in_a, shared.in_b)
    ]


def _explained(settings: Settings, a: Tree, b: Tree) -> TreeKernel:
    if not settings.kind:
        raise ValueError("Choose one of the kernels above to see where its value comes from.")
    if len(a) * len(b) > MOST_PAIRS:
        raise ValueError(f"The editor explains trees with up to {MOST_PAIRS:,} pairs of nodes.")
    return settings.tree_kernel()


def _heads(labels: list[str]) -> list[Json]:
    return [{"text": label, "head": True} for label in labels]


def _cell(working: Arithmetic, row: int, column: int, text: str, name: str) -> Json:
    below = working.below[row][column]
    pair = [working.rows[row], working.columns[column]]
    return {"text": text, "small": f"{name} = {short(below, 3)}" if below else "", "pair": pair}


def _card(shared: SharedFragment, number: int, large: dict[int, Tree]) -> Json:
    """`large` gathers the large fragments, by the numbers of their cards."""
    tree = paired(shared.in_a.fragment, shared.in_b.fragment)
    sides = shared.in_a, shared.in_b
    face: Json
    if len(brief := condensed(tree)) <= FRAGMENT_NODES:
        face = {"view": boxes(brief, range(len(brief)))}
    else:
        differences = {card: _differences(large[card], tree) for card in reversed(large)}
        like = min(differences, key=lambda card: len(differences[card]), default=None)
        large[number] = tree
        if like is None or len(differences[like]) > DIFFERENCES:
            face = {"view": boxes(tree, outline(tree, across=2, levels=3))}
        else:
            face = {
                "lines": [f"As no. {like}, but", *(differences[like] or [_rearrangement(large[like], tree)])]
            }
        face["title"] = f"No. {number}: {len(tree):,} nodes"
    return face | {
        "text": str(tree),
        "weight": short(shared.value, 3),
        "share": _percent(shared.share),
        "counts": "{} in a × {} in b".format(*(short(side.count, 3) for side in sides)),
        # Finding a large fragment is slow, and would hold up an edit. The browser asks when it is pointed at.
        "places": places(shared) if len(tree) <= FRAGMENT_NODES else None,
    }


def _differences(old: Tree, new: Tree) -> list[str]:
    """Lines such as `2 more br under td`. There are none if only the arrangement differs."""
    counts = _edges(new)
    counts.subtract(_edges(old))
    return [
        f"{abs(count)} {'more' if count > 0 else 'fewer'} {box_text(label)}"
        + (above and f" under {box_text(above)}")
        for (above, label), count in counts.items()
        if count
    ]


def _rearrangement(old: Tree, new: Tree) -> str:
    rows = [zip(tree.depths, tree.labels, strict=True) for tree in (old, new)]
    node = next((node for node, (was, now) in enumerate(zip(*rows, strict=True)) if was != now), 0)
    above = box_text(new.labels[max(new.parents[node], 0)])
    return f"rearranged, from the {box_text(new.labels[node])} under {above} (node {node}) on"


def _edges(tree: Tree) -> Counter[tuple[str, str]]:
    return Counter(zip(["", *map(tree.labels.__getitem__, tree.parents[1:])], tree.labels, strict=True))


def _percent(share: float) -> str:
    return "<0.1%" if 0 <= share < 0.001 else f"{short(100 * share, 2 + (share > 0.99))}%"

"""tk_lib's explanations of a kernel value, as the words and tables that the browser shows."""

import numpy as np

import tk_lib
from tk_lib import Tree
from tk_lib.drawing.layout import abridge, box_text, layout
from tk_lib.explaining.pairs import Arithmetic
from tk_lib.explaining.shared import SharedFragment, paired
from tk_lib.kernels import TreeKernel

from .base import Json
from .digits import short
from .settings import Settings

MOST_PAIRS = 1_000_000  # of nodes
MOST_CHILDREN = 12  # rows and columns of an S table
FRAGMENTS = 8
FRAGMENT_NODES = 14  # drawn on a card
EMBEDDED_NODES = 400  # occurrences are lit with their edges up to this many nodes, and the rest without


def matrix(settings: Settings, a: Tree, b: Tree) -> Json:
    logs = tk_lib.node_matrix(_explained(settings, a, b), a, b, log=True)
    matches = logs[np.isfinite(logs)]
    ends = [float(matches.min()), float(matches.max())] if matches.size else []
    return {
        "rows": list(map(box_text, a.labels)),
        "columns": list(map(box_text, b.labels)),
        "ends": ends,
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


def fragments(settings: Settings, a: Tree, b: Tree) -> Json:
    top = tk_lib.top_fragments(_explained(settings, a, b), a, b, FRAGMENTS)
    share = sum(fragment.share for fragment in top)
    note = f"These make up {_percent(share)} of K(a, b)." if top else "The trees share no fragment."
    if not top.proven:
        note += " They are the best that a short search found: a heavier one may exist."
    return {"fragments": list(map(_card, top)), "note": note}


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


def _card(shared: SharedFragment) -> Json:
    tree = paired(shared.in_a.fragment, shared.in_b.fragment)
    sides = shared.in_a, shared.in_b
    return {
        "view": vars(layout(tree, abridge(tree, FRAGMENT_NODES))),
        "text": str(tree),
        "weight": short(shared.value, 3),
        "share": _percent(shared.share),
        "counts": "{} in a × {} in b".format(*(short(side.count, 3) for side in sides)),
        "places": [
            [*side.embeddings(1 + EMBEDDED_NODES // len(tree)), *([node] for node in side.nodes)]
            for side in sides
        ],
    }


def _percent(share: float) -> str:
    return "<0.1%" if 0 <= share < 0.001 else f"{short(100 * share, 2 + (share > 0.99))}%"

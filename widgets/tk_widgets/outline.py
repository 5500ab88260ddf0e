"""What to draw of a tree that is too large to read whole, and what to write on its folds."""

import heapq
from collections import Counter
from collections.abc import Collection
from itertools import groupby

from tk_lib import Tree
from tk_lib.drawing.layout import box_text, layout

from .base import Json

RUN = 3  # so many like siblings in a row are shown by one of them
UNSEEN = ("head", "script", "style")  # in a page, these stay folded


def outline(tree: Tree, across: int, levels: int) -> frozenset[int]:
    """The tops of the largest subtrees, at most `across` on each of the first `levels`."""
    shown, on_level = set(), Counter[int]()
    waiting = [(0, 0)]
    while waiting:
        node = heapq.heappop(waiting)[1]
        depth = tree.depths[node]
        if on_level[depth] == across:
            continue
        shown.add(node)
        on_level[depth] += 1
        children = tree.child_nodes[node] if depth + 1 < levels else ()
        for label, alike in groupby(children, tree.labels.__getitem__):
            run = [] if tree.label == "html" and label in UNSEEN else list(alike)
            for child in run if len(run) < RUN else [max(run, key=tree.sizes.__getitem__)]:
                heapq.heappush(waiting, (-tree.sizes[child], child))
    return frozenset(shown)


def condensed(tree: Tree) -> Tree:
    """With each long run of equal subtrees written once, as `5 × option`."""

    def shape(node: int) -> object:
        return tree.labels[node : node + tree.sizes[node]], tree.arities[node : node + tree.sizes[node]]

    labels, arities, waiting = [], [], [(0, 1)]
    while waiting:
        node, times = waiting.pop()
        children = []
        for _, equal in groupby(tree.child_nodes[node], shape):
            run = list(equal)
            children += [(run[0], len(run))] if len(run) > RUN else [(child, 1) for child in run]
        labels.append(f"{times} × " * (times > 1) + tree.labels[node])
        arities.append(len(children))
        waiting += reversed(children)
    return Tree.from_preorder(labels, arities)


def boxes(tree: Tree, shown: Collection[int]) -> Json:
    """The layout that the browser draws. A fold of like siblings says what they are: `12 × li`."""
    nodes, folds, arities, box_of = [0], [list[int]()], [0], {0: 0}
    node = 1
    while node < len(tree):
        parent = tree.parents[node]
        if node in shown or not folds[-1] or tree.parents[nodes[-1]] != parent:
            box_of[node] = len(nodes)
            nodes.append(node)
            folds.append([])
            arities.append(0)
            arities[box_of[parent]] += 1
        if node not in shown:
            folds[-1].append(node)
        node += 1 if node in shown else tree.sizes[node]

    hidden = [sum(tree.sizes[top] for top in fold) for fold in folds]
    labels = [tree.labels[node] for node in nodes]
    for box, fold in enumerate(folds):
        if fold:
            alike = len(fold) > 1 and all(tree.labels[top] == labels[box] for top in fold)
            labels[box] = f"{len(fold):,} × {box_text(labels[box])}" if alike else f"+{hidden[box]:,}"
    return vars(layout(Tree.from_preorder(labels, arities))) | {"nodes": nodes, "hidden": hidden}

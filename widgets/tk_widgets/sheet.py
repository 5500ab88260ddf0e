"""A tree as a widget shows it, with parts folded away, and the edits that can be made to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tk_lib import Tree
from tk_lib.drawing.layout import abridge, printable

from .base import Json
from .outline import boxes, outline

WHOLE = 80  # a tree of up to this many nodes starts unfolded
AT_A_TIME = 30  # nodes shown of a larger fold that is opened
AT_MOST = 3000  # nodes shown by "unfold all"; more would make the browser slow
NEW_LABEL = "X"


class Row(NamedTuple):
    """A node as a line of an outline. A subtree is a run of rows, so every edit is a splice."""

    label: str
    depth: int
    shown: bool = True


@dataclass(frozen=True)
class Sheet:
    """Each edit returns a new sheet, with the node to select in it."""

    tree: Tree
    shown: frozenset[int]
    selected: int = field(default=0, compare=False)

    @classmethod
    def of(cls, tree: Tree) -> "Sheet":
        whole = len(tree) <= (AT_A_TIME if tree.label == "html" else WHOLE)  # pages are wide
        return cls(tree, frozenset(range(len(tree))) if whole else outline(tree, across=4, levels=5))

    def holding(self, tree: Tree) -> "Sheet":
        """A sheet for another tree, which keeps the folds if the shape is the same."""
        if tree == self.tree:
            return self
        return Sheet(tree, self.shown) if tree.arities == self.tree.arities else Sheet.of(tree)

    def revealing(self, nodes: Iterable[int]) -> "Sheet":
        """With the way down to these nodes unfolded."""
        shown = set(self.shown)
        for node in nodes:
            while node not in shown:
                shown.add(node)
                node = self.tree.parents[node]
        return self if len(shown) == len(self.shown) else Sheet(self.tree, frozenset(shown))

    @cached_property
    def text(self) -> str:
        return str(self.tree)

    @cached_property
    def view(self) -> Json:
        drawn = boxes(self.tree, self.shown)
        labels = map(self.tree.labels.__getitem__, drawn["nodes"])
        # The browser redraws a tree only when its stamp changes.
        stamp = str(hash((self.tree, self.shown)))
        return drawn | {
            "labels": [label if label.isprintable() else printable(label) for label in labels],
            "size": len(self.tree),
            "text": self.text,
            "stamp": stamp,
        }

    def at(self, node: int) -> "Sheet":
        """This sheet, if the node is there to be edited."""
        if node not in self.shown:
            raise ValueError("that part is folded away; unfold it first")
        return self

    def fold(self, node: int) -> "Sheet":
        """Fold a node's children away, or open them, or open the fold that starts at this node."""
        tree = self.tree
        if node in self.shown and self.shown.intersection(tree.child_nodes[node]):
            return Sheet(tree, self.shown.difference(self._span(node)[1:]), node)
        start = end = node + (node in self.shown)
        stop = self._span(node if node in self.shown else tree.parents[node]).stop
        while end < stop and end not in self.shown:
            end += 1
        opened = sorted(range(start, end), key=tree.depths.__getitem__)[: _portion(end - start)]
        return Sheet(tree, self.shown.union(opened), node)

    def unfold_all(self) -> "Sheet":
        return Sheet(self.tree, self.shown | abridge(self.tree, AT_MOST), self.selected)

    def rename(self, node: int, label: str) -> "Sheet":
        return self._splice(node, node + 1, [Row(label, self.tree.depths[node])])

    def add_child(self, node: int) -> "Sheet":
        return self.insert([Row(NEW_LABEL, 0)], node, "under")

    def add_sibling(self, node: int) -> "Sheet":
        return self.insert([Row(NEW_LABEL, 0)], node, "after")

    def wrap(self, node: int) -> "Sheet":
        return self.insert([Row(NEW_LABEL, 0), *_indent(self.rows(node), 1)], node, "over")

    def delete_node(self, node: int) -> "Sheet":
        """Its children take its place."""
        if not node and self.tree.arities[0] != 1:
            raise ValueError("a tree needs one root, so the root can go only when it has exactly one child")
        children = _indent(self.rows(node)[1:], self.tree.depths[node] - 1)
        return self._splice(
            node, self._span(node).stop, children, None if children else self.tree.parents[node]
        )

    def delete_subtree(self, node: int) -> "Sheet":
        if not node:
            raise ValueError("a tree needs a root; to start afresh, type a new tree in the box under it")
        return self._splice(node, self._span(node).stop, [], self.tree.parents[node])

    def move_left(self, node: int) -> "Sheet":
        earlier = [sibling for sibling in self._siblings(node) if sibling < node]
        return self.move(node, earlier[-1], "before") if earlier else Sheet(self.tree, self.shown, node)

    def move_right(self, node: int) -> "Sheet":
        later = [sibling for sibling in self._siblings(node) if sibling > node]
        return self.move(node, later[0], "after") if later else Sheet(self.tree, self.shown, node)

    def move(self, node: int, target: int, where: str) -> "Sheet":
        span = self._span(node)
        if target in span:
            raise ValueError("a subtree cannot move into itself")
        remaining = self.delete_subtree(node)
        return remaining.insert(self.rows(node), target - len(span) * (target > node), where)

    def insert(self, rows: list[Row], target: int, where: str) -> "Sheet":
        """Put a subtree "under", "before", "after" or "over" (in place of) the target."""
        if not target and where in ("before", "after"):
            raise ValueError("the root cannot have a sibling; wrap it in a new parent first")
        end = self._span(target).stop
        start, stop = {"before": (target, target), "over": (target, end)}.get(where, (end, end))
        return self._splice(start, stop, _indent(rows, self.tree.depths[target] + (where == "under")))

    def rows(self, node: int) -> list[Row]:
        """A subtree, with its root at depth 0."""
        tree = self.tree
        return [
            Row(tree.labels[n], tree.depths[n] - tree.depths[node], n in self.shown) for n in self._span(node)
        ]

    def _span(self, node: int) -> range:
        return range(node, node + self.tree.sizes[node])

    def _siblings(self, node: int) -> tuple[int, ...]:
        return self.tree.child_nodes[self.tree.parents[node]] if node else ()

    def _splice(self, start: int, stop: int, new: list[Row], selected: int | None = None) -> "Sheet":
        rows = self.rows(0)
        rows[start:stop] = new
        arities, shown = [0] * len(rows), {0}
        path: list[int] = []
        for node, row in enumerate(rows):
            del path[row.depth :]
            if path:
                arities[path[-1]] += 1
                if row.shown and path[-1] in shown:
                    shown.add(node)
            path.append(node)
        tree = Tree.from_preorder([row.label for row in rows], arities)
        return Sheet(tree, frozenset(shown), start if selected is None else selected)


def _portion(nodes: int) -> int:
    return nodes if nodes <= WHOLE else AT_A_TIME


def _indent(rows: list[Row], by: int) -> list[Row]:
    return [Row(label, depth + by, shown) for label, depth, shown in rows]

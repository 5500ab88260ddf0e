"""Spell the fragments of every kernel in one way, so that one search serves them all.

A fragment is a word: a letter opens a node, and CLOSE ends it. `(A B C)` is A B CLOSE C CLOSE CLOSE.
A letter is a label, a pair of similar labels, a production (subset) or a whole subtree.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import log
from typing import Any, NamedTuple

import numpy as np

from ..fragments import readings
from ..tree import Tree
from .settings import Settings

CLOSE = -1
Word = Sequence[int]
Reads = dict[Any, float]


class Letter(NamedTuple):
    names: tuple[Any, Any]  # how it is written, on each side
    reads: tuple[Reads, Reads]  # on each side: the keys that it can stand on, with the log of their score
    log_weight: float
    negative: bool = False
    as_root: bool = True
    as_child: bool = True


class Alphabet:
    """The letters that two lists of trees have in common. A node's *key* is all that a letter sees of it."""

    def __init__(self, settings: Settings, sides: Sequence[Sequence[Tree]]) -> None:
        self.settings = settings
        self._subtree_numbers: dict[Hashable, int] = {}
        self._subtrees: list[tuple[Tree, int, int]] = []  # an example of each, and its count of inner nodes
        keys = [[key for tree in trees for key in self._keys(tree)] for trees in sides]
        self.letters = list(self._letters(*(dict.fromkeys(side) for side in keys)))
        # Keys that no letter reads are all numbered 0, which makes more subtrees equal.
        read = [
            dict.fromkeys(key for letter in self.letters for key in letter.reads[side]) for side in (0, 1)
        ]
        self.numbers = [{key: number for number, key in enumerate(side, 1)} for side in read]
        self.keys = [
            np.array([numbers.get(key, 0) for key in side], np.uint32)
            for numbers, side in zip(self.numbers, keys, strict=True)
        ]

    def _keys(self, tree: Tree) -> Sequence[Hashable]:
        keys: list[Any] = [None] * len(tree)
        if self.settings.kind == "subset":  # a production only fits its own place under its parent's
            places = {child: place for children in tree.child_nodes for place, child in enumerate(children)}
            for node, children in enumerate(tree.child_nodes):
                if children:
                    keys[node] = (tree.labels[node], *[tree.labels[c] for c in children]), places.get(node)
            return keys
        if self.settings.kind == "subtree":
            for node in reversed(range(len(tree))):
                below = [keys[child] for child in tree.child_nodes[node]]
                keys[node] = self._subtree_numbers.setdefault(
                    (tree.labels[node], *below), len(self._subtrees)
                )
                if keys[node] == len(self._subtrees):
                    self._subtrees.append(
                        (tree, node, bool(below) + sum(self._subtrees[k][2] for k in below))
                    )
            return keys
        return tree.labels

    def _letters(self, in_a: dict[Any, None], in_b: dict[Any, None]) -> Iterator[Letter]:
        kind, decay, _, mutations, similarity = self.settings
        if similarity:
            for a in in_a:
                for b in in_b:
                    if score := similarity(a, b):
                        yield Letter((a, b), ({a: 0.0}, {b: 0.0}), log(decay) + log(abs(score)), score < 0)
            return
        reads: tuple[dict[Any, Reads], ...] = defaultdict(dict), defaultdict(dict)
        for side, keys in zip(reads, (in_a, in_b), strict=True):
            for key in keys:
                if kind != "subset":
                    for name, score in readings(key, mutations).items():
                        side[name][key] = log(score)
                elif key:
                    side[key][key] = side[key[0], CLOSE][key] = 0.0  # as a root, it stands in any place
        for name in [name for name in reads[0] if name in reads[1]]:
            letter = Letter((name, name), (reads[0][name], reads[1][name]), log(decay))
            if kind == "subset":
                if name[1] is not None:
                    yield letter._replace(as_root=name[1] == CLOSE, as_child=name[1] != CLOSE)
            elif kind == "subtree":
                if inner := self._subtrees[name][2]:
                    yield letter._replace(log_weight=inner * log(decay), as_child=False)
            else:
                yield letter._replace(as_child=kind != "labels")

    def fragment(self, word: Word, side: int) -> Tree:
        """The tree that a word spells."""
        if self.settings.kind == "subtree":
            tree, node, _ = self._subtrees[int(self.letters[word[0]].names[side])]
            return tree.subtree(node)
        stack: list[tuple[str, list[Tree | str], int | None]] = [("", [], None)]
        for letter in word:
            if letter == CLOSE:
                label, children, place = stack.pop()
                if place is None or place == CLOSE:
                    stack[-1][1].append(Tree(label, children))
                else:
                    stack[-1][1][place] = Tree(label, children)
            elif self.settings.kind == "subset":
                production, place = self.letters[letter].names[side]
                stack.append((production[0], list(production[1:]), place))
            else:
                stack.append((self.letters[letter].names[side], [], None))
        return Tree("", stack[0][1]).children[0]

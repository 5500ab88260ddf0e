"""Spell the fragments of every kernel in one way, so that one search serves them all.

A fragment is a word. A letter opens a node and CLOSE ends it, so `(A B C)` is A B CLOSE C CLOSE CLOSE.
A letter has a *name* in the first trees and one in the second, which differ only with a similarity.
A name is a label, or a production for the subset kernel, or a whole subtree for the subtree kernel.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from math import inf, log
from typing import Any

import numpy as np

from ..common.arrays import Integers
from ..fragments import readings
from ..kernels import Mutations, OrderedTreeKernel, TreeKernel
from ..tree import Tree

CLOSE = 0  # the number of this letter, and of its name
ROOT = -1  # a production's place under its parent, where the fragment has no parent for it
Word = tuple[int, ...]


@dataclass(eq=False)
class Subtree:
    """One object stands for all equal subtrees, so that comparing them costs nothing."""

    tree: Tree
    node: int


class Alphabet:
    """The letters that the trees `a` have in common with the trees `b`.

    The trees' nodes are counted through from 1. Node n can be read as each name in `names_of[n]`, which
    counts `exp(scores_of[n])` times. Letter i has the names `first[i]` and `second[i]`. It multiplies a
    fragment's weight by `signs[i]`, and by `exp(weights[0][i])` as a root or `exp(weights[1][i])` as a child.
    """

    def __init__(self, kernel: TreeKernel, a: Sequence[Tree], b: Sequence[Tree]) -> None:
        self.kind = kernel.kind
        self.subtrees: dict[tuple[Any, ...], Subtree] = {}
        keys: dict[Any, int] = defaultdict(count().__next__)
        in_a, in_b = (
            np.fromiter(map(keys.__getitem__, chain.from_iterable(map(self._keys, side))), np.int64)
            for side in (a, b)
        )
        self.mutations = kernel.similarity.scores if isinstance(kernel.similarity, Mutations) else None
        read = list(map(self._readings, keys))
        numbers: dict[Any, int] = {None: CLOSE}
        names = np.full((len(keys), max(1, *map(len, read))), CLOSE)
        scores = np.full(names.shape, -inf)
        filled = np.arange(names.shape[1]) < np.array([*map(len, read)])[:, None]
        names[filled] = [numbers.setdefault(name, len(numbers)) for options in read for name in options]
        scores[filled] = np.log([score for options in read for score in options.values()])
        key_of = np.concatenate([[0], in_a, in_b])
        self.names, self.names_of, self.scores_of = list(numbers), names[key_of], scores[key_of]

        in_a, in_b = (np.setdiff1d(names[side], CLOSE) for side in (in_a, in_b))
        if kernel.similarity is None or self.mutations is not None:
            first = second = np.intersect1d(in_a, in_b)
            similar = np.ones(len(first))
        else:
            ours, theirs = ([Tree(self.names[name]) for name in side] for side in (in_a, in_b))
            matrix = OrderedTreeKernel(1.0, False, kernel.similarity).compare_nodes(ours, theirs)
            rows, columns = matrix.nonzero()
            first, second, similar = in_a[rows], in_b[columns], matrix[rows, columns]
        self.first, self.second = np.append(CLOSE, first), np.append(CLOSE, second)
        self.signs = np.append(1, np.sign(similar))
        decays = np.zeros((len(self.names), 2))
        for name in in_a:
            decays[name] = self._decays(self.names[name])
        weights = np.where(decays > 0, decays * log(kernel.decay), -inf)[first].T + np.log(abs(similar))
        self.weights = np.append(-inf, weights[0]), np.append(0, weights[1])

    def _keys(self, tree: Tree) -> Sequence[Any]:
        """All that a letter can see of each node."""
        if self.kind not in ("subset", "subtree"):
            return tree.labels
        keys: list[Any] = [None] * len(tree)
        for node, children in reversed(list(enumerate(tree.child_nodes))):
            if self.kind == "subtree":
                parts = tree.labels[node], *[keys[child] for child in children]
                keys[node] = self.subtrees.setdefault(parts, Subtree(tree, node))
            elif children:
                keys[node] = (tree.labels[node], *[tree.labels[child] for child in children]), ROOT
                for place, child in enumerate(children):  # a production fits only its own place
                    keys[child] = keys[child] and (keys[child][0], place)
        return keys

    def _readings(self, key: Any) -> dict[Any, float]:
        if self.kind == "subset":  # any production may begin a fragment
            return {key: 1.0, (key[0], ROOT): 1.0} if key else {}
        return readings(key, self.mutations)

    def _decays(self, name: Any) -> tuple[int, int]:
        """How many factors of the decay a name costs as a root and as a child; 0 where it cannot stand."""
        if self.kind == "subset":
            return (1, 0) if name[1] == ROOT else (0, 1)
        if self.kind == "subtree":
            arities = name.tree.subtree(name.node).arities
            return len(arities) - arities.count(0), 0
        return (1, 0) if self.kind == "labels" else (1, 1)

    def fragment(self, word: Word, names: Integers) -> Tree:
        """The tree that a word spells, with its letters' names from `first` or from `second`."""
        if self.kind == "subtree":
            whole: Subtree = self.names[names[word[0]]]
            return whole.tree.subtree(whole.node)
        unfinished: list[tuple[str, list[Tree | str], int]] = [("", [], ROOT)]
        for letter in word:
            name = self.names[names[letter]]
            if letter == CLOSE:
                label, children, place = unfinished.pop()
                if place == ROOT:
                    unfinished[-1][1].append(Tree(label, children))
                else:
                    unfinished[-1][1][place] = Tree(label, children)
            elif self.kind == "subset":
                unfinished.append((name[0][0], list(name[0][1:]), name[1]))
            else:
                unfinished.append((name, [], ROOT))
        return Tree("", unfinished[0][1]).children[0]

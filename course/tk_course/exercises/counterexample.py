"""Find the smallest pair of trees on which two kernels differ."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, product
from typing import Any

from tk_lib import Tree

PairFunction = Callable[[Tree, Tree], Any]
Pair = tuple[Tree, Tree]


def all_trees(size: int, labels: Sequence[str]) -> Iterator[Tree]:
    """Every ordered tree of `size` nodes over `labels`."""
    for arities in product(range(size), repeat=size):
        to_come = list(accumulate((arity - 1 for arity in arities), initial=1))
        if to_come.pop() == 0 and min(to_come) > 0:
            yield from (Tree.from_preorder(names, arities) for names in product(labels, repeat=size))


def trial_trees(labels: Sequence[str]) -> list[Tree]:
    """Every tree of up to four nodes (three, with more than two labels), then some larger ones."""
    largest = 4 if len(labels) <= 2 else 3
    trees = [tree for size in range(1, largest + 1) for tree in all_trees(size, labels)]
    chance = random.Random(0)
    for size in [5, 6, 7, 8] * 3:
        parts = [Tree(chance.choice(labels)) for _ in range(size)]
        while len(parts) > 1:
            moved = parts.pop()
            host = chance.randrange(len(parts))
            parts[host] = Tree(parts[host].label, [*parts[host].children, moved])
        trees += parts
    return trees


def smallest_difference(
    theirs: PairFunction,
    right: PairFunction,
    same: Callable[[Any, Any], bool],
    trees: Sequence[Tree],
    shrink: bool = True,
) -> Pair | None:
    """The first pair of `trees`, by size, on which the kernels differ; `shrink` prunes it further."""
    gram = right.gram(trees) if hasattr(right, "gram") else None
    sizes = [len(tree) for tree in trees]

    def size(at: tuple[int, int]) -> tuple[int, int]:
        return max(sizes[at[0]], sizes[at[1]]), sizes[at[0]] + sizes[at[1]]

    for i, j in sorted(product(range(len(trees)), range(len(trees))), key=size):
        pair = trees[i], trees[j]
        if not same(theirs(*pair), right(*pair) if gram is None else gram[i, j]):
            while shrink and (
                smaller := next((p for p in _pruned(*pair) if not same(theirs(*p), right(*p))), None)
            ):
                pair = smaller
            return pair
    return None


def _pruned(a: Tree, b: Tree) -> Iterator[Pair]:
    yield from product(_smaller(a), _smaller(b))  # some faults show only while the two stay alike
    yield from product(_smaller(a), [b])
    yield from product([a], _smaller(b))


def _smaller(tree: Tree) -> list[Tree]:
    """The root's children, and the tree without each of its other nodes."""
    smaller = list(tree.children)
    for node in range(1, len(tree)):
        labels, arities = list(tree.labels), list(tree.arities)
        arities[tree.parents[node]] += arities[node] - 1
        del labels[node], arities[node]
        smaller.append(Tree.from_preorder(labels, arities))
    return smaller

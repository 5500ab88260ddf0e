"""Random trees with planted patterns, for Tables 1 and 3 of Kashima and Koyanagi (2002).

Sizes and counts are the paper's. The patterns are stand-ins for its Figures 6 and 7.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from tk_lib import Tree
from tk_lib.readers.objects import grow

LABELS = tuple("ABCDEFGHIJ")
CLASS_PATTERNS = (Tree.parse("(A (B C) D)"), Tree.parse("(E F (G H))"))
MARK_PATTERNS = (Tree.parse("(A B (C D E))"), Tree.parse("(F (C G H) I)"))


def planted_trees(
    seed: int = 0,
    per_class: int = 30,
    sizes: tuple[int, int] = (30, 50),
    patterns: Sequence[Tree] = CLASS_PATTERNS,
) -> tuple[list[Tree], list[int]]:
    """Table 1: trees and their labels; first those that hold every pattern (1), then the others (0).

    A negative is made as a positive is, and then its labels are shuffled among its nodes. So size,
    shape and label counts have the same distribution in both classes, and only structure tells.
    """
    rng = np.random.default_rng(seed)

    def negative() -> Tree:
        for _ in range(1000):
            tree = _random_tree(rng, sizes, patterns)
            tree = Tree.from_preorder(rng.permutation(tree.labels), tree.arities)
            if not all(occurrences(pattern, tree) for pattern in patterns):
                return tree
        raise ValueError("shuffled trees still hold the patterns: use larger patterns or smaller trees")

    positives = [_random_tree(rng, sizes, patterns) for _ in range(per_class)]
    return positives + [negative() for _ in range(per_class)], [1] * per_class + [0] * per_class


def planted_marks(
    seed: int = 0,
    n_trees: int = 30,
    sizes: tuple[int, int] = (30, 50),
    patterns: Sequence[Tree] = MARK_PATTERNS,
    marked: str = "C",
) -> tuple[list[Tree], list[list[int]]]:
    """Table 3: trees and their marks. The patterns are planted in turn, one in each tree.

    A node is marked exactly when it is the `marked` node of a pattern, planted or there by chance.
    """
    if any(pattern.labels.count(marked) != 1 for pattern in patterns):
        raise ValueError(f"each pattern must have exactly one node labelled {marked!r}")
    rng = np.random.default_rng(seed)
    trees = [_random_tree(rng, sizes, [patterns[i % len(patterns)]]) for i in range(n_trees)]
    pinned = [_pin(pattern, pattern.labels.index(marked)) for pattern in patterns]

    def marks(tree: Tree) -> list[int]:
        candidates = [node for node, label in enumerate(tree.labels) if label == marked]
        return [node for node in candidates if any(occurrences(p, _pin(tree, node)) for p in pinned)]

    return trees, [marks(tree) for tree in trees]


def noisy_labels(
    trees: Sequence[Tree], rate: float, seed: int = 0, into: Mapping[str, Sequence[str]] | None = None
) -> list[Tree]:
    """The trees with each node's label changed, with probability `rate`, to one of `into[label]`.

    A label that `into` leaves out stays. Without `into`, a label turns into any other of the trees' labels.
    """
    if not 0 <= rate <= 1:
        raise ValueError(f"rate is a probability, from 0 to 1, not {rate}")
    trees = list(trees)
    if into is None:
        seen = sorted({label for tree in trees for label in tree.labels})
        into = {label: [other for other in seen if other != label] for label in seen}
    rng = np.random.default_rng(seed)

    def mutate(label: str) -> str:
        choices = into.get(label) or [label]
        # Both are always drawn, so that a higher rate adds to the changes of a lower one.
        chance, choice = rng.random(), int(rng.integers(len(choices)))
        return choices[choice] if chance < rate else label

    return [Tree.from_preorder(map(mutate, tree.labels), tree.arities) for tree in trees]


def occurrences(pattern: Tree, tree: Tree) -> list[int]:
    """The nodes where the pattern's root can lie. Its children keep their order, with others between."""
    hosts: dict[int, list[int]] = {}

    def fits(part: int, node: int) -> bool:
        remaining = iter(tree.child_nodes[node])
        return all(any(child in hosts[wanted] for child in remaining) for wanted in pattern.child_nodes[part])

    for part in reversed(range(len(pattern))):
        alike = [node for node, label in enumerate(tree.labels) if label == pattern.labels[part]]
        hosts[part] = [node for node in alike if fits(part, node)]
    return hosts[0]


def _pin(tree: Tree, node: int) -> Tree:
    """Give one node a label that no other has."""
    return Tree.from_preorder([*tree.labels[:node], "\0", *tree.labels[node + 1 :]], tree.arities)


def _random_tree(rng: np.random.Generator, sizes: tuple[int, int], patterns: Sequence[Tree]) -> Tree:
    """Hang the patterns and single nodes, in random order, each at a random place in the tree so far."""
    planted = sum(map(len, patterns))
    if not max(planted, 1) <= sizes[0] <= sizes[1]:
        raise ValueError(f"sizes must be (least, most), with room for the patterns' {planted} nodes")
    size = rng.integers(sizes[0], sizes[1] + 1)
    pieces = [*patterns, *(Tree(LABELS[i]) for i in rng.integers(len(LABELS), size=size - planted))]
    labels: list[str] = []
    children: list[list[int]] = []
    for piece in (pieces[i] for i in rng.permutation(len(pieces))):
        root = len(labels)
        if root:
            siblings = children[rng.integers(root)]
            siblings.insert(rng.integers(len(siblings) + 1), root)
        labels += piece.labels
        children += [[root + child for child in nodes] for nodes in piece.child_nodes]
    return grow(0, lambda node: (labels[node], children[node]))

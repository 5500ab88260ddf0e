"""What one lesson derives and later lessons reuse."""

from collections.abc import Callable, Sequence

from tk_lib import Tree


def subtrees(tree: Tree) -> list[Tree]:
    """The subtree at every node, in pre-order."""
    return [tree.subtree(node) for node in range(len(tree))]


def s_table(
    xs: Sequence[Tree], ys: Sequence[Tree], value: Callable[[Tree, Tree], float]
) -> list[list[float]]:
    """Kashima and Koyanagi's equation 6 for two rows of children, where a pair is worth `value(x, y)`."""
    table: list[list[float]] = [[1] * (len(ys) + 1) for _ in range(len(xs) + 1)]
    for i, x in enumerate(xs, start=1):
        for j, y in enumerate(ys, start=1):
            corner = table[i - 1][j - 1]
            table[i][j] = table[i - 1][j] + table[i][j - 1] - corner + corner * value(x, y)
    return table

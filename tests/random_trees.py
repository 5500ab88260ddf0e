"""Small seeded trees for property tests."""

from tk_lib import Tree

SCORES = {("A", "B"): 0.5, ("C", "A"): 0.3, ("B", "B"): 0.9, ("Z", "C"): 0.7}


def random_tree(random, size, labels="ABC"):
    arities, path = [0], [0]
    for node in range(1, size):
        del path[random.integers(1, len(path) + 1) :]
        arities[path[-1]] += 1
        arities.append(0)
        path.append(node)
    return Tree.from_preorder([labels[k] for k in random.integers(len(labels), size=size)], arities)


def random_trees(random, count, largest, labels="ABC"):
    return [random_tree(random, random.integers(1, largest + 1), labels) for _ in range(count)]


def alphabet_similarity(a, b):
    """Positive semi-definite, and negative between A and C."""
    vectors = {"A": (1, 0), "B": (0.6, 0.8), "C": (-0.3, 0.9)}
    return sum(x * y for x, y in zip(vectors.get(a, (0, 1)), vectors.get(b, (0, 1)), strict=True))

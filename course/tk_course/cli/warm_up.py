"""Use each compiled part of the library once, so that numba keeps it on disk. `tk prepare` runs this."""

import sys
from importlib import import_module

from numba.core.caching import NullCache

import tk_lib
from tk_lib import Tree, simple
from tk_lib.engine.sweep import sweep

SMALL = [Tree.parse(text) for text in ("(A (B C) D)", "(A (B D) C)", "(A B (D C))", "(A (B C) (B D))")] * 2
WIDE = [Tree("A", ["B"] * 600), Tree("A", ["B"] * 599 + ["C"])]  # these overflow, and take other code


def warm_up() -> None:
    mutations = tk_lib.Mutations({("B", "C"): 0.5})
    ordered, elastic = tk_lib.OrderedTreeKernel(decay=1.0), tk_lib.ElasticTreeKernel(decay=1.0)
    kernels = [ordered, elastic, tk_lib.SubsetTreeKernel(), tk_lib.PartialTreeKernel(similarity=mutations)]
    kernels.append(tk_lib.OrderedTreeKernel(similarity=lambda a, b: 1.0 if a == b else 0.5))
    raw = tk_lib.OrderedTreeKernel(decay=1.0, normalize=False)
    for trees in (SMALL, WIDE):
        for kernel in kernels:
            kernel.gram(trees)
            kernel.node_values(trees[0], trees[1], log=True)
        (tk_lib.PolynomialKernel(ordered) + tk_lib.ForestKernel(ordered)).gram(trees)
        tk_lib.PolynomialKernel(raw).log_gram(trees)
        labels = [0, 1] * (len(trees) // 2)
        tk_lib.VotedPerceptron(raw).fit(trees, labels).predict(trees)
    tk_lib.PartialTreeKernel(similarity=tk_lib.VectorSimilarity("BC", [[1, 0], [1, 1]])).gram(SMALL)
    tk_lib.VotedPerceptron(raw).leave_one_out(SMALL, [0, 1] * 4)
    tk_lib.TreeClassifier().fit(SMALL * 2, [0, 1, 2, 2] * 4).predict(SMALL)
    for kernel in (ordered, elastic):
        tk_lib.top_fragments(kernel, SMALL[0], SMALL[1])
        for method in ("anchored", "paper"):
            tk_lib.NodeMarker(kernel, method).fit(SMALL, [[1]] * len(SMALL)).predict(SMALL)
    simple.gram(SMALL, "ordered")  # for the lesson on speed
    import_module("matplotlib.font_manager")  # it builds a cache of its own


if __name__ == "__main__":
    if isinstance(sweep._cache, NullCache):  # type: ignore[attr-defined]
        sys.exit(
            "numba has no folder to keep compiled code in. Set NUMBA_CACHE_DIR to one that you may write."
        )
    warm_up()

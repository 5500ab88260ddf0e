"""Time `top_fragments` and `explain`, and compare the search with one of ten times the effort."""

import time
from itertools import pairwise
from statistics import median

from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import tk_data
import tk_lib as tk

KERNELS = tk.SubsetTreeKernel, tk.PartialTreeKernel, tk.OrderedTreeKernel, tk.ElasticTreeKernel


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), 1000 * (time.process_time() - start)


def measure(name, kernel, pairs):
    tk.top_fragments(kernel, *pairs[0])  # compile
    tops, times = zip(*(timed(tk.top_fragments, kernel, a, b) for a, b in pairs), strict=True)
    longer = [tk.top_fragments(kernel, a, b, effort=10) for a, b in pairs]
    ratios = [
        sum(f.share for f in x) / sum(f.share for f in y) for x, y in zip(tops, longer, strict=True) if y
    ]
    print(
        f"{name:22} {kernel.kind:8} decay {kernel.decay}: "
        f"median {median(times):4.0f} ms, worst {max(times):4.0f} ms, "
        f"{sum(top.proven for top in tops)} of {len(tops)} proven, "
        f"at least {min(ratios):.0%} of the longer search's weight"
    )


def main():
    small = tk_data.planted_trees(sizes=(30, 30))[0][:10]
    edited = [(tree, tree.replace(len(tree) - 1, tk.Tree("new"))) for tree in small]
    pages = [page for page in tk_data.apache()[0] if 370 <= len(page) <= 430][:5]
    for name, pairs in ("30 nodes, one edit", edited), ("two 400-node pages", list(pairwise(pages))):
        for family in KERNELS:
            for decay in 0.4, 1.0:
                measure(name, family(decay), pairs)

    trees, labels = tk_data.planted_trees(per_class=1500)
    for family in KERNELS:
        model = make_pipeline(family(), SVC(kernel="precomputed")).fit(trees[5:], labels[5:])
        times = [timed(tk.explain, model, tree)[1] for tree in trees[:5]]
        print(
            f"explain, {family.kind:8} {len(model[-1].support_)} support trees: median {median(times):.0f} ms"
        )


if __name__ == "__main__":
    main()

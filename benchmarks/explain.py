"""Time `top_fragments` and `explain`, and compare the search with one of ten times the effort.

The weight is the mean logarithm, to base 10, of the ten fragments' sum. It compares versions of the search.
"""

import time
import warnings
from decimal import Decimal
from itertools import pairwise
from statistics import mean, median

from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import tk_data
import tk_lib as tk

KERNELS = tk.SubsetTreeKernel, tk.PartialTreeKernel, tk.OrderedTreeKernel, tk.ElasticTreeKernel


def fragments_of_pair(kernel, pair, effort=1):
    top = tk.top_fragments(kernel, *pair, effort=effort)
    return [found.value for found in top], top.proven


def fragments_of_model(model, tree, effort=1):
    why = tk.explain(model, tree, effort=effort)
    return [found.contribution for found in why.fragments], why.proven


def weight(results):
    return mean(float(sum(abs(Decimal(x)) for x in values).log10()) for values, _ in results if values)


def measure(name, kernel, search, subject, cases):
    search(subject, cases[0])  # compile
    results, times = [], []
    for case in cases:
        start = time.process_time()
        results.append(search(subject, case))
        times.append(1000 * (time.process_time() - start))
    longer = [search(subject, case, effort=10) for case in cases]
    print(
        f"{name:26} {kernel.kind:8} decay {kernel.decay}: median {median(times):4.0f} ms, "
        f"worst {max(times):4.0f} ms, {sum(proven for _, proven in results):2} of {len(cases):2} proven, "
        f"weight {weight(results):5.2f}, with ten times the effort {weight(longer):5.2f}"
    )


def main():
    warnings.simplefilter("ignore")  # some of these decays suit no learner
    questions, classes = tk_data.questions()
    small = tk_data.planted_trees(seed=1, sizes=(30, 30))[0][:10]
    pairs = {
        "two questions": list(pairwise(questions[100:111])),
        "30 nodes, one edit": [(tree, tree.replace(len(tree) - 1, tk.Tree("new"))) for tree in small],
        "two pages of 200-400 nodes": list(
            pairwise([p for p in tk_data.gimp()[0] if 200 <= len(p) <= 400][:5])
        ),
    }
    for name, cases in pairs.items():
        for kernel in (family(decay) for family in KERNELS for decay in (0.4, 1.0)):
            measure(name, kernel, fragments_of_pair, kernel, cases)

    corpora = {
        "a model of 5,447 questions": (questions, [name == "ENTY" for name in classes], 0.4),
        "a model of 226 pages": (*tk_data.libreoffice(), 0.2),
    }
    for name, (trees, labels, decay) in corpora.items():
        for kernel in (family(decay, n_jobs=1) for family in KERNELS):
            model = make_pipeline(kernel, SVC(kernel="precomputed")).fit(trees[5:], labels[5:])
            measure(name, kernel, fragments_of_model, model, trees[:5])


if __name__ == "__main__":
    main()

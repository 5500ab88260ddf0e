"""Time and memory as trees and corpora grow tenfold."""

import tracemalloc

from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from workloads import Rows, Setup, duration, questions, random_tree, recombined, timed

import tk_data
from tk_lib import ElasticTreeKernel, Nystroem, OrderedTreeKernel, SubsetTreeKernel, Tree


def growth(setup: Setup) -> Rows:
    subset, ordered, elastic = SubsetTreeKernel(), OrderedTreeKernel(), ElasticTreeKernel()
    pages = tk_data.apache()[0]
    cases = []
    for times in 1, 10:
        cases += [
            (f"{5452 * times} × 5452 questions", subset, recombined(questions(), 5452 * times), questions()),
            (f"{2000 * times} questions", ordered, recombined(questions(), 2000 * times), None),
            (f"{1000 * times} questions", elastic, recombined(questions(), 1000 * times), None),
            (f"{213 * times} Apache pages", elastic, recombined(pages, 213 * times), None),
            (f"{300 * times} random trees", ordered, [random_tree(200, k) for k in range(300 * times)], None),
        ]
        a, b = Tree("html", pages[: 8 * times]), Tree("html", pages[-8 * times :])
        cases += [
            (f"pages of {len(a)} and {len(b)} nodes", kernel, [a], [b]) for kernel in (ordered, elastic)
        ]
        a, b = (random_tree(3000 * times, seed) for seed in (0, 1))
        cases += [(f"two random trees of {len(a)} nodes", kernel, [a], [b]) for kernel in (ordered, elastic)]
    half = len(cases) // 2
    for pair in zip(cases[:half], cases[half:], strict=True):
        for name, kernel, rows, columns in pair:
            seconds = timed(kernel.gram, rows, columns, runs=2)[1]
            tracemalloc.start()  # it sees NumPy's and numba's memory too
            output = kernel.gram(rows, columns).nbytes
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield {
                "Trees": name,
                "Kernel": kernel.kind,
                "Time": duration(seconds),
                "Output": f"{output / 1e6:.0f} MB",
                "Other memory": f"{(peak - output) / 1e6:.0f} MB",
            }


def nystroem(setup: Setup) -> Rows:
    (trees, labels), test = tk_data.questions("train"), tk_data.questions("test")
    many = recombined(trees, 100_000), [labels[k % len(trees)] for k in range(100_000)]
    for train, rank in *(((trees, labels), rank) for rank in (100, 300, 1000, 3000)), (many, 1000):
        model = make_pipeline(Nystroem(SubsetTreeKernel(), rank), RidgeClassifier(alpha=0.1))
        seconds = timed(model.fit, *train, runs=1)[1]
        yield {
            "Training questions": len(train[0]),
            "Rank": rank,
            "Fit": duration(seconds),
            "Test accuracy": f"{model.score(*test):.1%}",
        }

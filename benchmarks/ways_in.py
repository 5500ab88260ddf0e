"""Small calls, readers, whole classifiers and start-up."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from workloads import Rows, Setup, duration, questions, timed

import tk_data
import tk_lib
from tk_lib import (
    NodeMarker,
    Page,
    Tree,
    TreeClassifier,
    extended_trees,
    read_conllu,
    read_trees,
    write_trees,
)
from tk_lib.marking import f1_of_marks

KERNELS = {
    "subset": tk_lib.SubsetTreeKernel(),
    "subtree": tk_lib.SubtreeKernel(),
    "partial": tk_lib.PartialTreeKernel(),
    "ordered": tk_lib.OrderedTreeKernel(),
    "elastic": tk_lib.ElasticTreeKernel(),
    "mutations": tk_lib.OrderedTreeKernel(
        similarity=tk_lib.Mutations({("NN", "NNS"): 0.5, ("VBZ", "VBD"): 0.5})
    ),
    "bag of labels": tk_lib.BagOfLabelsKernel(),
    "polynomial of ordered": tk_lib.PolynomialKernel(tk_lib.OrderedTreeKernel(), 3),
}
FIRST_VALUE = """
import time
began = time.perf_counter()
import tk_lib
tk_lib.OrderedTreeKernel()(tk_lib.Tree.parse("(A B C)"), tk_lib.Tree.parse("(A B)"))
print(time.perf_counter() - began)
"""


def calls(setup: Setup) -> Rows:
    small = [tree for tree in questions() if 28 <= len(tree) <= 32][:400]
    paragraphs = [paragraph for file in tk_data.gum()[:10] for paragraph in read_conllu(file.path)]
    forests = [extended_trees(paragraph) for paragraph in paragraphs]
    for name, kernel in KERNELS.items():
        pair = timed(lambda k: list(map(k, small[::2], small[1::2])), kernel)[1] / len(small[::2])
        yield {
            "Kernel": name,
            "One pair, 30 nodes": duration(pair),
            "Gram, 100 questions": duration(timed(kernel.gram, questions()[:100])[1]),
            "Gram, 2000 questions": duration(timed(kernel.gram, questions()[:2000])[1]),
            "One tree against 5452": duration(timed(kernel.fit(questions()).transform, small[:1], runs=5)[1]),
            f"Gram, {len(forests)} extended forests": duration(timed(kernel.gram, forests)[1]),
        }


class SharedLabels(tk_lib.Kernel):
    def pair(self, a: Tree, b: Tree) -> float:
        return len(set(a.labels) & set(b.labels))


def combined(setup: Setup) -> Rows:
    """Random vectors cost what real ones do, and need no model."""
    trees = [tree for file in tk_data.gum(".ptb") for tree in read_trees(file.path)][:2000]
    random, classes = np.random.default_rng(0), [len(tree) % 3 for tree in trees]
    words = sorted({x for tree in trees for x, n in zip(tree.labels, tree.arities, strict=True) if not n})
    similarity = tk_lib.VectorSimilarity(words, random.normal(size=(len(words), 384)))
    records = [{"tree": tree, "vector": random.normal(size=384) / 20} for tree in trees]
    partial, vectors = tk_lib.PartialTreeKernel(), tk_lib.VectorKernel("rbf")
    for name, kernel, items in [
        ("partial, for comparison", partial, trees),
        ("partial × subset", partial * tk_lib.SubsetTreeKernel(), trees),
        ("partial, with word vectors", tk_lib.PartialTreeKernel(similarity=similarity), trees),
        (
            "a tree and a vector",
            tk_lib.FieldKernel("tree", partial) + tk_lib.FieldKernel("vector", vectors),
            records,
        ),
        ("pairs, product", tk_lib.PairKernel(partial, "product"), list(zip(trees, trees[::-1], strict=True))),
        ("your own, in plain Python", SharedLabels(), trees),
    ]:
        runs = 1 if isinstance(kernel, SharedLabels) else 3
        model, seconds = timed(TreeClassifier(kernel, C=10).fit, items, classes, runs=runs)
        yield {
            "Kernel": name,
            "One pair": duration(timed(lambda k, x: list(map(k, x, x[::-1])), kernel, items[:100])[1] / 100),
            "Gram of 100": duration(timed(kernel.gram, items[:100])[1]),
            "Gram of 2000": duration(timed(kernel.gram, items, runs=runs)[1]),
            "Classifier, fit": duration(seconds),
            "Predict one": duration(timed(model.predict, items[:1])[1]),
            "Explain one": duration(timed(model.explain, items[0])[1]),
        }


def readers(setup: Setup) -> Rows:
    page = tk_data.bookshop()[0][0].source
    row = "<tr><td><a href='#'>a link</a></td><td><b>bold</b> text</td></tr>"
    with TemporaryDirectory() as folder:
        write_trees(file := Path(folder) / "questions.trees", questions())
        for name, read in {
            "brackets, one tree": lambda: [Tree.parse("(S (NP (D the) (N owl)) (VP (V sleeps)))")],
            "brackets, a file of questions": lambda: read_trees(file),
            "HTML, a shop's page": lambda: [Page.from_html(page).tree],
            "HTML, a long table": lambda: [Tree.from_html(f"<table>{row * 20_000}</table>")],
            "XML, a long table": lambda: [Tree.from_xml(f"<table>{row * 20_000}</table>")],
            "CoNLL-U, one GUM document": lambda: read_trees(tk_data.gum()[0].path),
        }.items():
            trees, seconds = timed(read)
            yield {"Input": name, "Nodes": sum(map(len, trees)), "Time": duration(seconds)}


def classifier(setup: Setup) -> Rows:
    for name, load in ("questions", tk_data.questions), ("INEX 2005", tk_data.inex2005):
        (trees, labels), (new, _) = load("train"), load("test")
        model, seconds = timed(TreeClassifier().fit, trees, labels, runs=1)
        yield {
            "TreeClassifier()": name,
            "Search and fit": duration(seconds),
            "Predicting one tree": duration(timed(model.predict, new[:1])[1]),
        }


def marker(setup: Setup) -> Rows:
    pages, dialogs = tk_data.gimp()
    orders = [np.random.default_rng(seed).permutation(len(pages)) for seed in range(10)]
    data_sets: dict[str, list[tuple[list[Any], list[list[int]]]]] = {
        "planted patterns, ten draws": [tk_data.planted_marks(seed) for seed in range(10)],
        "GIMP dialogs": [(pages, dialogs)],
        "GIMP dialogs, ten shuffles": [([pages[k] for k in o], [dialogs[k] for k in o]) for o in orders],
        "bookshop covers": [tk_data.bookshop()],
    }
    for name, data in data_sets.items():
        row: dict[str, object] = {"NodeMarker()": name}
        for heading, folds in ("5 folds", 5), ("10 folds", 10), ("leaving one out", 1000):
            scores = []
            for trees, marks in data:
                found = NodeMarker().leave_one_out(trees, marks, np.arange(len(trees)) % folds)
                scores.append(f1_of_marks(found, marks))
            spread = f" ± {np.std(scores, ddof=1):.3f}" if len(scores) > 1 else ""
            row[f"F1, {heading}"] = f"{np.mean(scores):.3f}{spread}"
        fitted, seconds = timed(NodeMarker().fit, *data[0])
        row["Fit"], row["Predict all"] = duration(seconds), duration(timed(fitted.predict, data[0][0])[1])
        yield row


def start(setup: Setup) -> Rows:
    with TemporaryDirectory() as cache:
        for name, runs in ("the first time ever", 1), ("with compiled code cached", 3):
            command, environment = (
                [sys.executable, "-c", FIRST_VALUE],
                os.environ | {"NUMBA_CACHE_DIR": cache},
            )
            seconds = min(float(subprocess.check_output(command, env=environment)) for _ in range(runs))
            yield {"From `import tk_lib` to the first value": name, "Time": duration(seconds)}

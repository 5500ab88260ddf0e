"""Save one of each model with its results. Run it once on each release: python make.py VERSION"""

import os
import sys
from pathlib import Path

import joblib
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import tk_data
import tk_lib as tk

TESTS = Path(os.path.relpath(Path(__file__).parents[1]))  # an example stores its path, so keep that short


def kernel_cases(trees, forests):
    table = tk.SimilarityTable("ABC", [[1, 0.5, -0.2], [0.5, 1, 0], [-0.2, 0, 1]])
    ordered, raw = tk.OrderedTreeKernel(0.3), tk.OrderedTreeKernel(1, normalize=False)
    for kernel in (
        tk.SubsetTreeKernel(0.7),
        tk.SubtreeKernel(0.6, normalize=False),
        tk.PartialTreeKernel(0.5, 0.7, similarity=table),
        tk.ElasticTreeKernel(0.2, similarity=tk.Mutations({("A", "B"): 0.5})),
        tk.BagOfLabelsKernel(),
        tk.PolynomialKernel(ordered, 3, normalize=True),
        ordered + 0.5 * tk.SubsetTreeKernel(),
        tk.ForestKernel(tk.PartialTreeKernel()),
        tk.PrecomputedKernel(ordered, trees[:8]),
    ):
        yield kernel.fit(trees[:8]), "transform", trees[:8]
        yield kernel, "transform", forests
    bushes = [tk.Tree("ul", ["li"] * leaves) for leaves in (3, 600, 630)]
    yield tk.PrecomputedKernel(raw, bushes), "log_gram", bushes
    yield tk.VotedPerceptron(raw).fit(bushes, [0, 1, 0]), "decision_function", bushes


def learner_cases(trees, labels, forests):
    three = ["owl", "cat", "bee"] * 8
    for model in (
        tk.TreeClassifier().fit(trees[:24], labels[:24]),
        tk.TreeClassifier("subset", decay=0.4, C=10).fit(trees[:24], three),
        tk.TreeClassifier("partial", decay=0.4, C=10).fit(forests, three[:6]),
        tk.TreeClassifier(tk.OrderedTreeKernel() + tk.BagOfLabelsKernel()).fit(trees[:24], three),
        tk.VotedPerceptron().fit(trees[:24], three),
        tk.VotedPerceptron(tk.ElasticTreeKernel(0.2), vote=False).fit(trees[:24], labels[:24]),
        make_pipeline(tk.OrderedTreeKernel(), SVC(kernel="precomputed")).fit(trees[:24], three),
        make_pipeline(tk.OrderedTreeKernel(), tk.VotedPerceptron("precomputed")).fit(trees[:24], three),
        make_pipeline(tk.Nystroem(n_components=10), RidgeClassifier()).fit(trees[:24], three),
    ):
        yield model, "decision_function", trees[24:]
        yield model, "predict", trees[24:]


def record_cases(trees, labels):
    vectors = tk.VectorSimilarity("ABCD", [[1, 0], [0.6, 0.8], [-0.3, 0.9], [1, 1]], ["x", "x", "x", "y"])
    soft = tk.PartialTreeKernel(similarity=vectors)
    records = [{"tree": tree, "size": [len(tree) / 50, 1], "pair": (tree, trees[0])} for tree in trees]
    kernel = tk.FieldKernel("tree", soft) * tk.FieldKernel("size", tk.VectorKernel("rbf"))
    kernel += tk.FieldKernel("pair", tk.PairKernel(tk.SubsetTreeKernel(), "product", symmetric=True))
    model = tk.TreeClassifier(kernel, tune_weights=True).fit(records[:24], labels[:24])
    yield model, "decision_function", records[24:]
    yield model, "predict_proba", records[24:]


def extractor_cases():
    def page(title, books):
        items = "".join(f"<li><a href=/{name}>{name}</a> <b>{len(name)}.50</b>" for name in books)
        return f"<h1>{title}</h1><p>Shelf: {len(title)}</p><p>Tags: old, {title}s</p><ul>{items}</ul>"

    books = [{"link": "/owls", "price": "4.50"}, {"link": "/night", "price": "5.50"}]
    example = {"title": "Bird", "shelf": "4", "tags": ["old", "Birds"], "books": books}
    extractor = tk.Extractor().fit([page("Bird", ["owls", "night", "wren"])], [example])
    new = page("Weather", ["rain", "fog", "thunder"])
    yield extractor, "predict", [new, f"<div>{new}</div>", "<hr>"]


def marker_cases():
    trees, marks = tk_data.gimp()[:2]
    paper = {
        "method": "paper",
        "learner": tk.VotedPerceptron("precomputed"),
        "threshold": 0,
        "one_per_tree": False,
    }
    lists = [tk.Tree("ul", ["li"] * leaves) for leaves in (2, 3, 4)]
    for marker, new in (
        (tk.NodeMarker().fit(trees[:6], marks[:6]), trees[6:9]),
        (tk.NodeMarker().fit(trees[:1], marks[:1]), trees[6:9]),
        (tk.NodeMarker(tk.ElasticTreeKernel(0.1), degree=2).fit(trees[:3], marks[:3]), trees[6:9]),
        (tk.NodeMarker(tk.OrderedTreeKernel(0.3), **paper).fit(trees[:3], marks[:3]), trees[6:9]),
        (tk.NodeMarker().fit(lists[:2], [[1, 2], [1, 2, 3]]), lists),
    ):
        yield marker, "decision_function", new
        yield marker, "predict", new
    candidates = [(tree, nodes[0]) for tree, nodes in zip(trees[:4], marks, strict=False)]
    base = tk.ElasticTreeKernel(0.1)
    for kernel in tk.AnchoredKernel(base), tk.MarkedTreeKernel(base), tk.PlaceKernel():
        yield kernel.fit(candidates[:2]), "transform", candidates


if __name__ == "__main__":
    trees, labels = tk_data.planted_trees(seed=0)
    trees, labels = [*trees[:15], *trees[-15:]][::-1], [*labels[:15], *labels[-15:]][::-1]
    forests = [trees[k : k + 2] for k in range(6)]
    cases = [*kernel_cases(trees, forests), *learner_cases(trees, labels, forests), *marker_cases()]
    cases += [*record_cases(trees, labels), *extractor_cases()]
    page = tk.Page.from_html("<p class=a>an <b>owl</b></p>", classes=True, text=True)
    paragraphs = tk.read_conllu(TESTS / "lease.conllu")
    examples = tk.read_examples(TESTS / "inputs" / "kelp.klp")
    stored = {
        "cases": [(model, method, new, getattr(model, method)(new)) for model, method, new in cases],
        "trees": [(tree, str(tree)) for tree in trees[:3]],
        "page": (page, str(page.tree)),
        "paragraphs": [(p, list(map(str, tk.extended_trees(p)))) for p in paragraphs],
        "examples": [(example, example.label, list(map(str, example.trees))) for example in examples],
    }
    joblib.dump(stored, Path(__file__).with_name(f"{sys.argv[1]}.joblib"), compress=("xz", 9))

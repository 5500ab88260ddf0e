"""`explain` against the models' own decisions, and against the plain enumerator."""

import math
from collections import Counter
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from random_trees import random_tree
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, NuSVR
from test_explaining import KERNELS, SCORES, signed_similarity, star

import tk_lib as tk
from tk_lib import Tree, VotedPerceptron, explain, fragments
from tk_lib.explaining import LinearForm, prediction

rng = np.random.default_rng(0)
TREES = [random_tree(rng, rng.integers(2, 9), "ABC") for _ in range(40)]
FORESTS = [TREES[k : k + 1 + k % 3] for k in range(30)]
LINEAR = [
    *(family(0.6, normalize=normalize) for family in KERNELS.values() for normalize in (True, False)),
    tk.BagOfLabelsKernel(),
    tk.ElasticTreeKernel(similarity=tk.Mutations(SCORES)),
    tk.OrderedTreeKernel(similarity=signed_similarity),
    tk.SubsetTreeKernel() + 0.5 * tk.BagOfLabelsKernel(),
    tk.SumKernel([tk.ForestKernel(tk.PartialTreeKernel()), tk.OrderedTreeKernel()], [2, 1], normalize=True),
    tk.PolynomialKernel(tk.OrderedTreeKernel(normalize=False), 1, normalize=True),
]


def svm(kernel, **settings):
    return make_pipeline(kernel, SVC(kernel="precomputed", **settings))


def labels(count, classes="xy"):
    return [classes[k % len(classes)] for k in range(count)]


def assert_adds_up(explanation, decision):
    assert explanation.decision == pytest.approx(decision, abs=1e-9)
    assert explanation.nodes.sum() == pytest.approx(decision - explanation.bias, abs=1e-9)


@pytest.mark.parametrize("kernel", LINEAR, ids=repr)
@pytest.mark.parametrize("items", [TREES, FORESTS], ids=["trees", "forests"])
def test_nodes_sum_to_the_decision_less_the_bias(kernel, items):
    for model in svm(kernel), VotedPerceptron(kernel), VotedPerceptron(kernel, vote=False):
        model.fit(items[:25], labels(25))
        for item in items[25:28]:
            found = explain(model, item, 2, effort=0.05)
            assert_adds_up(found, model.decision_function([item])[0])
            assert (found.prediction, found.towards, found.against) == (model.predict([item])[0], "y", "x")


@pytest.mark.parametrize("kind", KERNELS)
def test_fragments_and_nodes_equal_the_explicit_weight_vector(kind):
    kernel = KERNELS[kind](0.7)
    gap = getattr(kernel, "gap", 1.0)
    model = svm(kernel).fit(TREES[:30], labels(30))

    def inverse_norm(tree):
        return fragments.kernel_value(tree, tree, kind, decay=0.7, gap=gap) ** -0.5

    weights = Counter()
    for s, coef in zip(model[-1].support_, model[-1].dual_coef_[0], strict=True):
        for f, count in fragments.counts(TREES[s], kind, gap=gap).items():
            weights[f] += (
                coef * count * inverse_norm(TREES[s]) * fragments.weight(f, kind, decay=0.7, gap=gap)
            )
    for tree in TREES[28:]:
        by_fragment, by_node = Counter(), np.zeros(len(tree))
        for f, nodes, score in fragments.occurrences(tree, kind, gap=gap):
            by_fragment[f] += weights[f] * score * inverse_norm(tree)
            by_node[nodes[0]] += weights[f] * score * inverse_norm(tree)
        found = explain(model, tree, 4, effort=math.inf)
        assert found.proven
        assert found.nodes == pytest.approx(by_node, abs=1e-9)
        largest = sorted((abs(v) for v in by_fragment.values() if abs(v) > 1e-12), reverse=True)[:4]
        assert [abs(f.contribution) for f in found.fragments] == pytest.approx(largest)
        for f in found.fragments:
            assert f.contribution == pytest.approx(by_fragment[f.fragment])
            assert f.places[0].count == pytest.approx(fragments.counts(tree, kind, gap=gap)[f.fragment])


def test_all_fragments_of_a_forest_sum_to_the_decision(monkeypatch):
    model, forest = svm(tk.ElasticTreeKernel()).fit(FORESTS, labels(30)), TREES[35:38]
    whole = explain(model, forest, 10_000, effort=math.inf)
    assert sum(f.contribution for f in whole.fragments) == pytest.approx(whole.decision - whole.bias)
    for f in whole.fragments[:20]:
        counts = [fragments.counts(tree, "elastic").get(f.fragment, 0) for tree in forest]
        assert [places.count for places in f.places] == counts
    monkeypatch.setattr(prediction, "MATRIX_CELLS", 500)
    in_pieces = explain(model, forest, 0)
    assert in_pieces.nodes == pytest.approx(whole.nodes)
    assert [len(nodes) for nodes in in_pieces.by_tree] == [len(tree) for tree in forest]


def test_words_that_nearly_match_against_the_enumerator():
    vectors = [[1, 0], [0.6, 0.8], [-0.3, 0.9]]
    similarity = tk.VectorSimilarity("ABC", vectors, groups=["one", "two", "one"])
    kernel, tree = (
        tk.PartialTreeKernel(0.8, 0.7, normalize=False, similarity=similarity),
        Tree.parse("(A (B C A) C)"),
    )
    model, expected = svm(kernel).fit(TREES[:8], labels(8)), Counter()
    for s, coef in zip(model[-1].support_, model[-1].dual_coef_[0], strict=True):
        for pair, term in fragments.similar(
            tree, TREES[s], "partial", similarity, decay=0.8, gap=0.7
        ).items():
            expected[pair] += coef * term
    found = explain(model, tree, 8)
    assert found.proven and any(f.fragment != f.learnt for f in found.fragments) and "~" in repr(found)
    assert [f.contribution for f in found.fragments] == pytest.approx(
        [expected[f.fragment, f.learnt] for f in found.fragments]
    )
    assert abs(found.fragments[-1].contribution) == pytest.approx(sorted(map(abs, expected.values()))[-8])


def test_support_trees_that_cancel_end_the_search():
    page = random_tree(np.random.default_rng(0), 60, "AB")
    form = LinearForm(tk.ElasticTreeKernel(), [page, page], np.array([[1.0, -1.0]]), [0.5])
    found = explain(SimpleNamespace(linear_form=lambda: form, predict=lambda _: [0.5]), page)
    assert (found.fragments, found.decision, found.nodes.any()) == ((), 0.5, False)


@pytest.mark.parametrize("learner", [KernelRidge, SVR, NuSVR])
def test_regression(learner):
    model = make_pipeline(tk.PartialTreeKernel(), learner(kernel="precomputed"))
    found = explain(model.fit(TREES[:30], list(map(len, TREES[:30]))), TREES[39])
    assert_adds_up(found, model.predict(TREES[39:])[0])
    assert (found.prediction, found.towards, found.against) == (pytest.approx(found.decision), None, None)
    assert repr(found).startswith(f"Predicted: {found.decision:+.3g}, of which")


def test_regression_with_several_outputs():
    model = make_pipeline(tk.OrderedTreeKernel(), KernelRidge(kernel="precomputed"))
    model.fit(TREES, [[len(tree), max(tree.depths)] for tree in TREES])
    for output, value in enumerate(model.predict(TREES[:1])[0]):
        assert_adds_up(explain(model, TREES[0], towards=output), value)
    with pytest.raises(ValueError, match="no output 2"):
        explain(model, TREES[0], towards=2)


class SameRoot(tk.Kernel):
    def pair(self, a, b):
        return 1.0 + (a.label == b.label)


RECORDS = [
    {"tree": TREES[k], "more": FORESTS[k] if k % 5 else [], "pair": (TREES[k + 1], TREES[k + 2]), "v": [k, 1]}
    for k in range(30)
]
PARTS = {
    ("tree",): tk.FieldKernel("tree", tk.OrderedTreeKernel()),
    ("more",): tk.FieldKernel("more", tk.ForestKernel(tk.SubsetTreeKernel()), normalize=True),
    ("v",): tk.FieldKernel("v", tk.VectorKernel("rbf", gamma=0.1)),
    ("",): tk.FieldKernel("tree", tk.OrderedTreeKernel()) * tk.FieldKernel("v", tk.VectorKernel()),
    ("tree", "tree"): tk.FieldKernel("tree", SameRoot() + tk.PolynomialKernel(tk.ElasticTreeKernel())),
    ("pair",): tk.FieldKernel("pair", tk.PairKernel(tk.OrderedTreeKernel(), "product")),
}


def test_each_part_of_a_record_gets_its_share():
    weights = [1, 2, 0.5, 3, 0.25, 1]
    model = svm(tk.SumKernel(list(PARTS.values()), weights)).fit(RECORDS[:24], labels(24))
    found, support = explain(model, RECORDS[26]), [RECORDS[s] for s in model[-1].support_]
    assert found.decision == pytest.approx(model.decision_function([RECORDS[26]])[0])
    parts = iter(found.parts)
    for (fields, kernel), weight in zip(PARTS.items(), weights, strict=True):
        own = [next(parts) for _ in fields]
        assert tuple(part.field for part in own) == fields
        expected = weight * kernel.gram([RECORDS[26]], support)[0] @ model[-1].dual_coef_[0]
        assert sum(part.contribution for part in own) == pytest.approx(expected)
    assert found.trees == (TREES[26], *FORESTS[26])
    assert found.nodes.sum() == pytest.approx(found.parts[0].contribution + found.parts[1].contribution)
    assert {f.field for f in explain(model, RECORDS[26], 100).fragments} == {"tree", "more"}
    assert "VectorKernel in v" in repr(found) and "VectorKernel in v" in found._repr_html_()
    without_forest = explain(model, RECORDS[25])
    assert without_forest.decision == pytest.approx(model.decision_function([RECORDS[25]])[0])


@pytest.mark.parametrize("settings", [{}, {"symmetric": True}, {"combine": "preference", "normalize": True}])
def test_pairs(settings):
    pairs = list(zip(TREES[:20], TREES[20:], strict=True))
    model = svm(tk.PairKernel(tk.OrderedTreeKernel(), **settings)).fit(pairs[:18], labels(18))
    found = explain(model, pairs[19], 10_000)
    assert_adds_up(found, model.decision_function(pairs[19:])[0])
    assert ([part.field for part in found.parts], found.trees) == (["first", "second"], pairs[19])
    assert sum(f.contribution for f in found.fragments) == pytest.approx(found.decision - found.bias)


def test_a_kernel_without_fragments():
    model = VotedPerceptron(SameRoot()).fit(TREES, labels(40))
    found = explain(model, TREES[0])
    assert found.decision == pytest.approx(model.decision_function(TREES[:1])[0])
    assert (found.trees, found.by_tree, found.fragments) == ((), (), ())
    assert "the parts give" in found._repr_html_()


@pytest.mark.parametrize(
    "model",
    [
        VotedPerceptron(),
        make_pipeline(tk.OrderedTreeKernel(), VotedPerceptron("precomputed")),
        make_pipeline(tk.OrderedTreeKernel(), OneVsRestClassifier(SVC(kernel="precomputed"))),
        make_pipeline(tk.PrecomputedKernel(tk.OrderedTreeKernel(), TREES), VotedPerceptron("precomputed")),
    ],
)
def test_one_class_against_the_rest(model):
    model.fit(TREES[:36], labels(36, "xyz"))
    for tree in TREES[36:]:
        scores = dict(zip("xyz", model.decision_function([tree])[0], strict=True))
        found = explain(model, tree)
        assert (found.towards, found.against) == (model.predict([tree])[0], None)
        assert_adds_up(found, scores[found.towards])
        assert_adds_up(explain(model, tree, towards="z"), scores["z"])


def test_an_svm_that_learnt_by_pairs():
    model = svm(tk.OrderedTreeKernel(), decision_function_shape="ovo").fit(
        TREES[:36], labels(36, [5, 6, 7, 8])
    )
    tree, pairs = TREES[39], [(5, 6), (5, 7), (5, 8), (6, 7), (6, 8), (7, 8)]
    for (i, j), value in zip(pairs, model.decision_function([tree])[0], strict=True):
        assert_adds_up(explain(model, tree, towards=i, against=j), value)
        assert_adds_up(explain(model, tree, towards=j, against=i), -value)
    found = explain(model, tree)
    assert found.towards == model.predict([tree])[0] != found.against


def test_a_search_is_explained_by_its_best_model():
    model = GridSearchCV(svm(tk.OrderedTreeKernel()), {"svc__C": [1, 10]}, cv=2).fit(TREES, labels(40))
    assert_adds_up(explain(model, TREES[0]), model.decision_function(TREES[:1])[0])


def test_trees_past_float64():
    trees = [star(530), star(540), Tree("A", ["C"] * 530), Tree("A", ["C"] * 3)]
    for model in svm(tk.OrderedTreeKernel(1.0)), VotedPerceptron(tk.OrderedTreeKernel(1.0, normalize=False)):
        found = explain(model.fit(trees, list("xxyy")), star(535), 1)
        assert_adds_up(found, model.decision_function([star(535)])[0])
        assert found.nodes[0] < -0.5
        assert found.fragments[0].contribution < 0


def test_a_tree_with_nothing_known():
    for model in svm(tk.OrderedTreeKernel()), VotedPerceptron():
        found = explain(model.fit(TREES, labels(40)), Tree("new"))
        assert (found.fragments, found.nodes.tolist(), found.decision) == ((), [0], found.bias)


def test_labels_stay_text_in_a_notebook():
    hostile = "<img src=x onerror=f()>"
    trees = [Tree(hostile, ["B"]), Tree("C", ["D"])]
    html = explain(svm(tk.OrderedTreeKernel()).fit(trees, [hostile, "&"]), trees)._repr_html_()
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert not [element for element in page.iter() if element.tag.endswith("img")]
    assert hostile in page.find("p").text


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (VotedPerceptron(tk.PolynomialKernel(tk.OrderedTreeKernel())), {}, "not linear in fragments"),
        (make_pipeline(tk.OrderedTreeKernel(), SVC()), {}, "precomputed"),
        (make_pipeline(tk.OrderedTreeKernel(), LogisticRegression()), {}, "LogisticRegression"),
        (VotedPerceptron(), {"towards": "w"}, "no class 'w'"),
        (VotedPerceptron(), {"towards": "x", "against": "x"}, "different"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(ValueError, match=message):
        explain(model.fit(TREES, labels(40)), TREES[0], **options)


def test_an_unfitted_model():
    with pytest.raises(NotFittedError):
        explain(svm(tk.OrderedTreeKernel()), TREES[0])


@pytest.mark.parametrize("classes", ["xy", "xyz"])
def test_a_tree_classifier(classes):
    model = tk.TreeClassifier("ordered", decay=0.4, C=10).fit(TREES[:36], labels(36, classes))
    found, scores = explain(model, TREES[39]), model.decision_function(TREES[39:])[0]
    assert_adds_up(found, scores if len(classes) == 2 else scores[classes.index(found.prediction)])


def test_what_cancels_is_shown_as_zero():
    support, coef = [Tree("A", [x]) for x in "BCD"], np.array([[0.1, 0.2, -0.3]])
    form = LinearForm(tk.OrderedTreeKernel(), support, coef, [1e-17], ["x", "y"])
    model = SimpleNamespace(linear_form=lambda: form, predict=lambda _: ["y"])
    found = explain(model, Tree.parse("(A B)"))
    assert {str(evidence.fragment) for evidence in found.fragments} == {"(B)", "(A B)"}
    assert "the bias +0." in repr(found)
    assert explain(model, Tree("A")).nodes.tolist() == [0]

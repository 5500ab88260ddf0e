"""A kernel that a user writes for one pair of items works everywhere, and so does each tree kernel."""

import math
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from random_trees import alphabet_similarity, random_trees
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR

import tk_lib as tk
from tk_lib import Kernel, Tree, fragments, simple
from tk_lib.kernels import corpus

TREES = random_trees(np.random.default_rng(0), 30, 9)
CLASSES = [len(tree) > 5 for tree in TREES]


class Counts(Kernel):
    """The bag of labels again, so that there is something to check against."""

    def __init__(self, weight=0.5, normalize=True):
        self.weight, self.normalize = weight, normalize

    def pair(self, a, b):
        return self.weight * sum(map(b.labels.count, a.labels))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(corpus, "BLOCK_NODES", (40, 40))


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(
    "build",
    [
        lambda k: k,
        lambda k: k + 0.5 * tk.OrderedTreeKernel(),
        lambda k: tk.SubsetTreeKernel(normalize=False) * k,
        lambda k: tk.PolynomialKernel(k, 3, normalize=True),
        lambda k: tk.PrecomputedKernel(k, TREES[:20]),
        tk.ForestKernel,
    ],
)
def test_a_pair_method_is_enough(build, normalize):
    own, expected = build(Counts(0.5, normalize)), build(tk.BagOfLabelsKernel(0.5, normalize)).gram(TREES)
    assert own.gram(TREES) == pytest.approx(expected)
    assert own.diag(TREES) == pytest.approx(expected.diagonal())
    assert own(TREES[0], TREES[1]) == pytest.approx(expected[0, 1])
    assert pickle.loads(pickle.dumps(own.fit(TREES[9:]))).transform(TREES) == pytest.approx(expected[:, 9:])


@pytest.mark.parametrize(
    "build",
    [
        tk.TreeClassifier,
        tk.VotedPerceptron,
        lambda k: make_pipeline(tk.Nystroem(k, 4), SVC()),
        lambda k: make_pipeline(k, SVC(kernel="precomputed")),
        lambda k: SVC(kernel=k),
    ],
)
def test_it_works_in_every_learner(build):
    own, known = (build(kernel).fit(TREES, CLASSES) for kernel in (Counts(), tk.BagOfLabelsKernel(0.5)))
    assert own.decision_function(TREES) == pytest.approx(known.decision_function(TREES), abs=0.01)


def test_its_items_need_not_be_trees():
    class Letters(Kernel):
        def pair(self, a, b):
            return len(set(a) & set(b))

    assert Letters().gram(["owl", ["l", "o", "w"], "cat"])[0].tolist() == [1, 1, 0]


@pytest.mark.parametrize("value, message", [(math.nan, "gave nan"), (math.inf, "gave inf"), (-1, "negative")])
def test_a_value_that_no_kernel_has_is_refused(value, message):
    with pytest.raises(ValueError, match=message):
        Counts(value).gram(TREES)


def test_a_kernel_with_no_method_says_which_to_write():
    with pytest.raises(NotImplementedError, match="pair"):
        Kernel().gram(TREES)


@pytest.mark.parametrize("machine", [SVC, SVR])
@pytest.mark.parametrize("items", [TREES, np.array([None, *TREES])[1:], [TREES[k:][:2] for k in range(30)]])
def test_a_tree_kernel_serves_as_an_svms_callable(machine, items):
    kernel = tk.OrderedTreeKernel(0.3)
    expected = make_pipeline(kernel, machine(kernel="precomputed")).fit(items, CLASSES).predict(items[:7])
    assert machine(kernel=kernel).fit(items, CLASSES).predict(items[:7]) == pytest.approx(expected)
    assert isinstance(kernel(TREES[:2], TREES[2:5]), float)  # from anyone else, two lists are two forests


def test_products_multiply_values_of_any_size():
    first, raw = tk.SubsetTreeKernel(0.3), tk.OrderedTreeKernel(0.9, normalize=False)
    assert (first * raw).gram(TREES) == pytest.approx(first.gram(TREES) * raw.gram(TREES))
    bushes = [Tree("ul", ["li"] * leaves) for leaves in (2, 400)]
    assert (raw * raw).log_gram(bushes) == pytest.approx(2 * raw.log_gram(bushes))


def test_large_values_leave_the_engine_as_logarithms():
    bush, kernel = Tree("ul", ["li"] * 600), tk.OrderedTreeKernel(1, normalize=False)
    assert kernel.node_values(bush, bush, log=True)[0, 0] == pytest.approx(math.log(math.comb(1200, 600)))
    for too_large in lambda: kernel.node_values(bush, bush), lambda: kernel.diag([bush]):
        with pytest.raises(OverflowError, match="log"):
            too_large()
    assert tk.OrderedTreeKernel(1).diag([bush, Tree("ul")]).tolist() == [1, 1]


def large_page(random, has_form):
    cells = [Tree("td", parts) for parts in ([], ["a"], ["b"], ["img"], [Tree("span", ["a"])])]
    rows = [
        Tree("tr", [cells[k] for k in random.integers(5, size=4)]) for _ in range(random.integers(150, 450))
    ]
    own = Tree("form", ["label", "input"] * 5) if has_form else Tree("article", ["p"] * 8)
    return Tree("body", [own, Tree("table", rows)])


def test_an_empty_matrix_is_named_and_the_suggested_decay_fills_it():
    random, classes = np.random.default_rng(0), [k % 5 < 2 for k in range(25)]
    pages, kernel = [large_page(random, has_form) for has_form in classes], tk.OrderedTreeKernel()
    model = make_pipeline(kernel, SVC(kernel="precomputed", C=1000))
    with pytest.warns(UserWarning, match="nearly empty.*suggest_decay"):
        model.fit(pages[:15], classes[:15])
    kernel.set_params(decay=kernel.suggest_decay(pages[:15]))
    with warnings.catch_warnings(action="error"):
        model.fit(pages[:15], classes[:15])
    assert np.median(kernel.gram(pages[15:], pages[:15]).max(axis=1)) > 0.5


def test_trees_that_share_nothing_leave_the_decay_alone():
    assert tk.OrderedTreeKernel(0.3).suggest_decay([Tree("A"), Tree("B"), Tree("A")]) == 0.3


@pytest.mark.parametrize("decay", [1, 0.35])
@pytest.mark.parametrize(
    "kind, similarity",
    [(kind, None) for kind in simple.KERNELS]
    + [(kind, alphabet_similarity) for kind in ("ordered", "elastic")],
)
def test_the_simple_kernels_equal_enumeration(kind, similarity, decay):
    trees = random_trees(np.random.default_rng(1), 8, 7, "AB")
    options = {"decay": decay, "similarity": similarity}
    expected = [[fragments.kernel_value(a, b, kind, **options) for b in trees] for a in trees]
    assert simple.gram(trees, kind, **options) == pytest.approx(np.array(expected), rel=1e-12)


def test_a_debugger_can_step_through_every_kernel():
    script = """
import math, pytest, numpy as np, tk_lib as tk
from random_trees import alphabet_similarity, random_trees
from tk_lib import simple
trees = random_trees(np.random.default_rng(2), 25, 6, "AB")
for name in "Subtree", "SubsetTree", "PartialTree", "OrderedTree", "ElasticTree":
    kernel = getattr(tk, f"{name}Kernel")(0.6, normalize=False)
    options = {"similarity": alphabet_similarity} if kernel.kind == "elastic" else {}
    settings = {"decay": 0.6, "gap": kernel.gap, **options}
    slow = [tk.fragments.kernel_value(a, trees[0], kernel.kind, **settings) for a in trees]
    assert kernel.set_params(**options).gram(trees[:1], trees)[0] == pytest.approx(slow)
    assert kernel.gram(trees)[0] == pytest.approx(slow)
assert simple.gram(trees[:3], "elastic", 0.6, **options)[0] == pytest.approx(slow[:3])
wide = tk.Tree("ul", [tk.Tree("li", "a b c".split())] * 1100)
assert tk.SubsetTreeKernel(1, normalize=False).log_gram([wide])[0, 0] == pytest.approx(1100 * math.log(2))
model = tk.TreeClassifier("ordered", 0.4, 10).fit(trees, [tree.label for tree in trees])
assert tk.top_fragments(kernel, trees[0], trees[0]) and model.explain(trees[0]).fragments
assert tk.NodeMarker().fit(trees[:3], [[0]] * 3).predict(trees[:1]) == [[0]]
"""
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script]
    subprocess.run(command, env=env, cwd=Path(__file__).parent, check=True)


def test_the_documented_modules_are_there_after_one_import():
    names = "drawing plots text fragments distributed limits brackets marking simple"
    script = f"import tk_lib; print([getattr(tk_lib, name).__name__[7:] for name in {names.split()}])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(names.split())

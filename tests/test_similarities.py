"""Word vectors as a similarity, and the check of a similarity function."""

import pickle
import tracemalloc

import numpy as np
import pytest
from random_trees import random_trees

import tk_lib as tk
from tk_lib import SimilarityTable, Tree, VectorSimilarity, fragments
from tk_lib.kernels import corpus, cosines, dots

LABELS = list("ABCDEFG")
VECTORS = np.random.default_rng(0).normal(size=(7, 5))  # some cosines are negative
GROUPS = ["x", "y", "x", "y", "x", "z", None]
TREES = random_trees(np.random.default_rng(1), 14, 6, "ABCDEFGH")


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(corpus, "BLOCK_NODES", (12, 12))


def table_of(groups):
    units = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
    together = np.array([[a == b and a is not None for b in groups] for a in groups]) | np.eye(7, dtype=bool)
    return SimilarityTable(LABELS, units @ units.T * together)


def embed(labels):
    return [VECTORS[LABELS.index(label)] for label in labels]


def group_of(label):
    return GROUPS[LABELS.index(label)] if label in LABELS else None


@pytest.mark.parametrize("kind", [tk.PartialTreeKernel, tk.OrderedTreeKernel, tk.ElasticTreeKernel])
@pytest.mark.parametrize("groups", [None, GROUPS])
def test_cosines_equal_their_table_and_enumeration(kind, groups):
    table, vectors = table_of(groups or ["all"] * 7), VectorSimilarity(LABELS, VECTORS, groups)
    kernel = kind(0.7, normalize=False, similarity=vectors)
    options = {"decay": 0.7, "gap": kernel.gap, "similarity": table}
    expected = np.array(
        [[fragments.kernel_value(a, b, kernel.kind, **options) for b in TREES] for a in TREES]
    )
    assert kernel.gram(TREES) == pytest.approx(expected, abs=1e-5)
    assert kernel.gram(TREES[:3], TREES) == pytest.approx(expected[:3], abs=1e-5)
    assert kernel(TREES[0], TREES[1]) == pytest.approx(expected[0, 1], abs=1e-5)
    assert [vectors(a, b) for a in "ABGH" for b in "ACGH"] == pytest.approx(
        [table(a, b) for a in "ABGH" for b in "ACGH"], abs=1e-6
    )


@pytest.mark.parametrize("kind", [tk.OrderedTreeKernel, tk.ElasticTreeKernel])
@pytest.mark.parametrize("method", [tk.AnchoredKernel, tk.MarkedTreeKernel])
def test_cosines_in_marking(kind, method):
    candidates = [(tree, node) for tree in TREES[:6] for node in range(len(tree))]
    found, expected = (
        method(kind(0.6, similarity=similarity)).gram(candidates)
        for similarity in (VectorSimilarity([], embed, group_of), table_of(GROUPS))
    )
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_label_first_met_after_saving_is_embedded_once():
    kernel = tk.OrderedTreeKernel(similarity=VectorSimilarity("A", embed, group_of)).fit([Tree("A")])
    loaded = pickle.loads(pickle.dumps(kernel))
    assert loaded.transform([Tree("C")])[0, 0] == pytest.approx(table_of(GROUPS)("A", "C"), abs=1e-6)
    asked = []
    similarity = VectorSimilarity([], lambda labels: asked.extend(labels) or embed(labels), group_of)
    for _ in range(2):
        tk.OrderedTreeKernel(similarity=similarity, n_jobs=2).gram(TREES)
    assert sorted(asked) == list("ABCDEF")


def test_a_vector_of_zeros_matches_only_itself():
    similarity = VectorSimilarity("AB", [[0, 0], [1, 1]])
    assert [similarity("A", "A"), similarity("A", "B")] == [1, 0]


def test_memory_grows_with_the_vocabulary_and_not_its_square():
    words, vectors = list(map(str, range(100_000))), np.random.default_rng(0).normal(size=(100_000, 16))
    tracemalloc.start()
    kernel = tk.OrderedTreeKernel(similarity=VectorSimilarity(words, vectors))
    value, peak = kernel(Tree("7"), Tree("99999")), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    a, b = vectors[[7, -1]]
    assert value == pytest.approx(a @ b / np.sqrt(a @ a * (b @ b)), abs=1e-6)
    assert peak < 100e6


@pytest.mark.parametrize(
    "arguments, message",
    [
        (("AA", np.eye(2)), "distinct"),
        (("AB", np.eye(3)), "a vector for each of 2"),
        (("AB", [[1, 0], [np.nan, 1]]), "'B' holds NaN"),
        (("AB", np.eye(2), ["x"]), "groups for 1"),
        (("AB", embed, ["x", "y"]), "groups must be one too"),
        (("AB", lambda labels: [[1, 0]]), "a vector for each of 2"),
    ],
)
def test_bad_vectors(arguments, message):
    with pytest.raises(ValueError, match=message):
        VectorSimilarity(*arguments)


@pytest.mark.parametrize(
    "scores, message",
    [
        ({("0", "299"): 0.9, ("299", "0"): 0.9, ("150", "299"): 0.9, ("299", "150"): 0.9}, "not positive"),
        ({("0", "299"): 0.5}, "not symmetric"),
        ({("299", "298"): np.nan}, "must be a number"),
    ],
)
def test_a_function_is_checked_on_all_labels_together(scores, message):
    """Each block is fine alone, and so is each pair of blocks."""
    trees = [Tree(str(k)) for k in range(300)]
    kernel = tk.OrderedTreeKernel(similarity=lambda a, b: scores.get((a, b), float(a == b)))
    with pytest.raises(ValueError, match=message):
        kernel.gram(trees)
    kernel.fit_transform(trees[:-1])
    with pytest.raises(ValueError, match=message):
        kernel.transform(trees[-1:])
    assert kernel.transform([Tree("new"), Tree("1")])[:, 1].tolist() == [0, 1]


@pytest.mark.parametrize("side", [60, 8192])
def test_kept_cosines_are_right_whether_or_not_their_table_fills_up(side, monkeypatch):
    monkeypatch.setattr(corpus, "BLOCK_NODES", (40, 40))
    monkeypatch.setattr(dots, "LONGEST_SIDE", side)
    monkeypatch.setattr(cosines, "MANY", 0)
    random, words = np.random.default_rng(5), [f"w{k}" for k in range(150)]
    trees, vectors = random_trees(random, 80, 9, words), random.normal(size=(150, 21))
    groups = random.integers(3, size=150)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    table = SimilarityTable(words, units @ units.T * (groups[:, None] == groups))
    expected = tk.PartialTreeKernel(0.7, similarity=table).gram(trees)
    kernel = tk.PartialTreeKernel(0.7, similarity=VectorSimilarity(words, vectors, groups.tolist()))
    gram = kernel.gram(trees)
    assert gram == pytest.approx(expected, abs=1e-5)
    assert kernel.fit(trees[:50]).transform(trees[40:]) == pytest.approx(expected[40:, :50], abs=1e-5)
    monkeypatch.setattr(corpus, "SHORT_JOB", 0)
    assert (kernel.set_params(n_jobs=3).gram(trees) == gram).all()

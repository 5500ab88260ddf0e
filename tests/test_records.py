"""Kernels on records, vectors and pairs, against their formulas."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import pairwise_kernels

from tk_data import planted_trees
from tk_lib import (
    FieldKernel,
    OrderedTreeKernel,
    Pair,
    PairKernel,
    PartialTreeKernel,
    Tree,
    VectorKernel,
    read_examples,
)

TREES = planted_trees(0, per_class=6)[0]
NUMBERS = np.random.default_rng(0).normal(size=(12, 5)) * (np.arange(60).reshape(12, 5) % 7 < 3)
PARTIAL = PartialTreeKernel(decay=0.6)


def cosines(gram):
    return gram / np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))


def as_dictionaries(matrix):
    return [{f"f{k}": row[k] for k in np.flatnonzero(row)[::-1]} for row in matrix]


@pytest.mark.parametrize("kind", ["linear", "polynomial", "rbf"])
@pytest.mark.parametrize(
    "form",
    [np.array, np.ndarray.tolist, pd.DataFrame, as_dictionaries, sparse.csr_matrix, sparse.coo_array]
    + [lambda matrix: list(sparse.csr_matrix(matrix)), lambda matrix: list(sparse.csr_array(matrix))],
)
def test_vectors_agree_with_scikit_learn(kind, form):
    settings = {"gamma": 0.3, "degree": 2, "coef0": 0.5}
    right = pairwise_kernels(NUMBERS, metric=kind, filter_params=True, **settings)
    raw = VectorKernel(kind, normalize=False, **settings)
    assert np.allclose(raw.gram(form(NUMBERS)), right)
    assert np.allclose(raw.diag(form(NUMBERS)), right.diagonal())
    between = VectorKernel(kind, **settings).gram(form(NUMBERS[:1]), form(NUMBERS[1:]))
    assert np.allclose(between, cosines(right)[:1, 1:])


def test_extreme_vectors():
    assert VectorKernel().gram([{}], [{}, {"a": 1}]).tolist() == [[0, 0]]
    assert VectorKernel("rbf").gram([{}], [{"a": 1}])[0, 0] == pytest.approx(np.exp(-1))
    assert VectorKernel("rbf")(1.7e9, 1.7e9 + 1) == pytest.approx(np.exp(-1))
    assert VectorKernel("polynomial", degree=100)([1e9, 0], [1e9, 1e8]) == pytest.approx(1.01**-50)


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        ([[1, 2], [1, np.nan]], None, "item 1 .* finite"),
        ([[1, 2], None], None, "item 1 .* finite"),
        ([{"a": np.inf}], None, "item 0 .* finite"),
        ([Tree("A")], None, "vector of numbers"),
        (["owl"], None, "vector of numbers"),
        ([np.eye(2)], None, "one vector"),
        ([[1, 2], [1, 2, 3]], None, "has 2 numbers, and another has 3"),
        ([[1, 2]], [[1, 2, 3]], "do not match"),
        ([[1, 2]], [{0: 1}], "is sparse"),
        ([3, 4], None, "only its sign"),
    ],
)
def test_bad_vectors(rows, columns, message):
    with pytest.raises(ValueError, match=message):
        VectorKernel().gram(rows, columns)


@pytest.mark.parametrize(
    "setting", [{"kind": "RBF"}, {"gamma": 0}, {"gamma": "scale"}, {"coef0": -1}, {"degree": 1.5}]
)
def test_bad_vector_settings(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        VectorKernel(**setting).gram(NUMBERS)


FRAME = pd.DataFrame({"tree": TREES, "numbers": list(NUMBERS)})
ROWS = list(zip(TREES, NUMBERS, strict=True))


@pytest.mark.parametrize(
    ("records", "fields"),
    [
        (FRAME, FRAME.columns),
        (FRAME.to_dict("records"), FRAME.columns),
        ([row for _, row in FRAME.iterrows()], FRAME.columns),
        (list(FRAME.itertuples()), FRAME.columns),
        (ROWS, (0, 1)),
    ],
)
def test_sums_and_products_of_fields(records, fields):
    tree, numbers = FieldKernel(fields[0], PARTIAL), FieldKernel(fields[1], VectorKernel("rbf"))
    a, b = PARTIAL.gram(TREES), VectorKernel("rbf").gram(NUMBERS)
    assert np.allclose((tree + 0.5 * numbers).gram(records), a + 0.5 * b)
    assert np.allclose(clone(tree * numbers).fit(records[:5]).transform(records[5:]), (a * b)[5:, :5])


def test_a_fitted_kernel_keeps_its_own_records():
    records = FRAME.to_dict("records")
    kernel = FieldKernel("tree", PARTIAL).fit(records)
    records[3].clear()
    assert np.allclose(pickle.loads(pickle.dumps(kernel)).transform(FRAME), PARTIAL.gram(TREES))


def test_a_peers_file_with_an_empty_slot(tmp_path):
    (tmp_path / "a.dat").write_text(
        "+1 |BT| (A B) |BT| (C D) |ET| 1:3 2:4 |EV|\n-1 |BT| |BT| (C D) |ET| 2:1 |EV|\n"
    )
    examples = read_examples(tmp_path / "a.dat")
    kernel = (
        FieldKernel("tree0", PARTIAL) + FieldKernel("tree1", PARTIAL) + FieldKernel("vector0", VectorKernel())
    )
    assert np.allclose(kernel.gram(examples), [[3, 1.8], [1.8, 2]])
    assert np.allclose(kernel.diag(examples), [3, 2])
    with pytest.raises(ValueError, match=r"a\.dat, line 1: there is no field 'tree' .*tree0"):
        FieldKernel("tree", PARTIAL).gram(examples)


@pytest.mark.parametrize(
    ("records", "message"),
    [(TREES, "no field 0"), (["owl"], "no field 0"), ([(None,)], "in the field 0: item 0"), ([], "no items")],
)
def test_bad_records(records, message):
    with pytest.raises(ValueError, match=message):
        FieldKernel(0, PARTIAL).gram(records)


@pytest.mark.parametrize(
    ("combine", "symmetric", "formula"),
    [
        ("sum", False, lambda ac, ad, bc, bd: ac + bd),
        ("sum", True, lambda ac, ad, bc, bd: ac + bd + ad + bc),
        ("product", False, lambda ac, ad, bc, bd: ac * bd),
        ("product", True, lambda ac, ad, bc, bd: ac * bd + ad * bc),
        ("preference", False, lambda ac, ad, bc, bd: ac + bd - ad - bc),
    ],
)
def test_pairs(combine, symmetric, formula):
    halves = TREES[:6], TREES[6:]
    right = formula(*(PARTIAL.gram(rows, columns) for rows in halves for columns in halves))
    pairs, kernel = list(zip(*halves, strict=True)), PairKernel(PARTIAL, combine, symmetric)
    frame = pd.DataFrame(pairs, columns=["q", "a"])
    for items in pairs, [Pair(*pair) for pair in pairs], frame:
        assert np.allclose(kernel.gram(items), right)
    assert np.allclose(FieldKernel(["q", "a"], kernel).gram(frame), right)
    assert np.allclose(kernel.set_params(normalize=True).gram(pairs[:2], pairs[2:]), cosines(right)[:2, 2:])


def test_pairs_of_values_past_float64():
    page, raw = Tree("ul", ["li"] * 600), OrderedTreeKernel(decay=1, normalize=False)
    squared = PairKernel(raw, "product").log_gram([(page, page)])
    assert squared == pytest.approx(2 * raw.log_gram([page]))


def test_bad_pairs():
    for items in TREES, [TREES[:3]], ["ab"]:
        with pytest.raises(ValueError, match="must be a pair"):
            PairKernel(PARTIAL).gram(items)
    with pytest.raises(ValueError, match="cannot be symmetric"):
        PairKernel(PARTIAL, "preference", True).gram([TREES[:2]])
    with pytest.raises(ValueError, match="combine must be"):
        PairKernel(PARTIAL, "max").gram([TREES[:2]])

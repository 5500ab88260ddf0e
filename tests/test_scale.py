"""Computing each value once, Nyström features and Dask."""

import os
import pickle
from contextlib import suppress

import numpy as np
import pytest
from random_trees import random_trees
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from tk_lib import (
    ElasticTreeKernel,
    Nystroem,
    OrderedTreeKernel,
    PolynomialKernel,
    PrecomputedKernel,
    TreeClassifier,
)

TREES = random_trees(np.random.default_rng(0), 400, 50)
ROOTS = [tree.label for tree in TREES]


@pytest.fixture
def prepared(monkeypatch):
    """The sizes of the blocks that the ordered kernel has prepared."""
    sizes, prepare = [], OrderedTreeKernel.prepare
    monkeypatch.setattr(
        OrderedTreeKernel, "prepare", lambda self, xs: sizes.append(len(xs)) or prepare(self, xs)
    )
    return sizes


def test_a_search_over_c_and_degree_computes_nothing_again(prepared):
    def search(kernel):
        model = make_pipeline(PolynomialKernel(kernel), SVC(kernel="precomputed"))
        grid = {"polynomialkernel__degree": [1, 3], "svc__C": [1, 10]}
        return GridSearchCV(model, grid, cv=2).fit(TREES[:100], ROOTS[:100])

    plain, kernel = search(OrderedTreeKernel()), PrecomputedKernel(OrderedTreeKernel(), TREES[:100])
    prepared.clear()
    once = search(kernel)
    assert not prepared
    assert once.cv_results_["mean_test_score"] == pytest.approx(plain.cv_results_["mean_test_score"])
    assert (pickle.loads(pickle.dumps(once)).predict(TREES[90:140]) == plain.predict(TREES[90:140])).all()
    with pytest.raises(ValueError, match="can't change"):
        kernel.set_params(kernel__decay=0.1)


def test_the_training_trees_are_prepared_once(prepared):
    kernel = OrderedTreeKernel()
    kernel.fit_transform(TREES)
    prepared.clear()
    kernel.transform(TREES[:1])
    assert prepared == [1]


@pytest.mark.parametrize("kernel", [OrderedTreeKernel(), ElasticTreeKernel(0.9, normalize=False)])
def test_nystroem_approaches_the_kernel(kernel):
    trees = TREES[:120] + TREES[:20]
    gram = kernel.gram(trees)
    scale = np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))
    errors = []
    for rank in 5, 40, 1000:
        features = Nystroem(kernel, rank).fit_transform(trees)
        assert features.shape == (140, min(rank, len(set(trees))))
        errors.append(abs((features @ features.T - gram) / scale).mean())
    assert errors[0] > errors[1] > 1e-7 > errors[2]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=2, threads_per_worker=1, **options) as client:
        yield client


def test_dask_equals_the_local_result(client, tmp_path):
    from tk_lib.distributed import dask_gram, store_gram

    kernel = PolynomialKernel(OrderedTreeKernel() + 0.5 * ElasticTreeKernel(0.2))
    gram = dask_gram(kernel, TREES, client=client, blocks_per_chunk=2)
    assert gram.numblocks[0] > 2
    assert (gram.compute() == kernel.gram(TREES)).all()
    assert (
        dask_gram(kernel, TREES[:99], TREES, log=True).compute() == kernel.log_gram(TREES[:99], TREES)
    ).all()
    store_gram(gram, tmp_path / "gram.npy", client)
    assert (np.load(tmp_path / "gram.npy") == kernel.gram(TREES)).all()
    assert [path.name for path in tmp_path.iterdir()] == ["gram.npy"]


def test_a_classifier_trains_the_same_on_a_cluster(client, monkeypatch):
    monkeypatch.setattr("tk_lib.learners.tiles.SMALL_MATRIX", 0)
    model, trees, roots = TreeClassifier("ordered", 0.4, 10, max_memory=1e4), TREES[:100], ROOTS[:100]
    local = model.fit(trees, roots).decision_function(TREES)
    with monkeypatch.context() as here:  # the workers are other processes, and still compute
        here.setattr(OrderedTreeKernel, "compare", None)
        model.fit(trees, roots, client=client)
    assert (model.decision_function(TREES) == local).all()


def test_dask_outlives_a_killed_worker(client, tmp_path):
    from tk_lib.distributed import dask_gram

    home, calls = os.getpid(), tmp_path / "calls"

    def deadly(a, b):
        if a == b == "A" and os.getpid() != home:
            with calls.open("a") as file:
                file.write(".")
            if calls.stat().st_size >= 8:
                with suppress(FileExistsError):
                    (tmp_path / "killed").touch(exist_ok=False)
                    os._exit(1)
        return 1.0 if a == b else 0.3

    kernel = OrderedTreeKernel(similarity=deadly)
    assert (dask_gram(kernel, TREES, client=client, blocks_per_chunk=1).compute() == kernel.gram(TREES)).all()
    assert (tmp_path / "killed").exists()

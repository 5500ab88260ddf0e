"""Threads, forks, interrupts, progress and the compiled-code cache."""

import _thread
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest
from random_trees import random_trees

from tk_lib import ElasticTreeKernel, OrderedTreeKernel, SubsetTreeKernel, Tree, VotedPerceptron, explain
from tk_lib.common import jobs, progress

TREES = random_trees(np.random.default_rng(0), 250, 60)


def gram(n_jobs=2):
    return OrderedTreeKernel(n_jobs=n_jobs).gram(TREES)


@pytest.mark.parametrize("kind", [SubsetTreeKernel, OrderedTreeKernel, ElasticTreeKernel])
def test_results_do_not_depend_on_the_thread_count(kind):
    one, many = (kind(n_jobs=n_jobs).gram(TREES) for n_jobs in (1, 5))
    assert (one == many).all()


def test_one_fitted_kernel_serves_many_threads():
    kernel = OrderedTreeKernel().fit(TREES)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(kernel.transform, [TREES] * 4))
    for result in results:
        np.testing.assert_allclose(result, gram(), rtol=1e-12)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_forked_workers():
    expected = gram()
    method = "fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn"
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert all((result == expected).all() for result in pool.map(gram, [2, 2]))


def test_an_interrupt_stops_the_workers_and_the_kernel_stays_usable(monkeypatch):
    kernel, expected = OrderedTreeKernel(n_jobs=1).fit(TREES), gram()
    compare, tiles, outcomes, over = OrderedTreeKernel.compare, [], [], threading.Event()

    def interrupted(self, rows, columns):
        job = jobs.current_job()
        tiles.append(job)
        _thread.interrupt_main()
        while not job.stop[0]:
            over.wait(0.01)
        try:
            return compare(self, rows, columns)
        except CancelledError:
            outcomes.append("cancelled")
            raise
        finally:
            over.set()

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OrderedTreeKernel, "compare", interrupted)
        kernel.transform(TREES)
    assert over.wait(60)
    assert (len(tiles), outcomes) == (1, ["cancelled"])
    np.testing.assert_allclose(kernel.transform(TREES), expected, rtol=1e-12)


def test_interrupts_at_any_moment_of_short_calls_never_crash():
    script = """
import _thread, sys, threading
from tk_lib import ElasticTreeKernel, Tree
tree, kernel = Tree.parse("(A (B C) D)"), ElasticTreeKernel()
kernel(tree, tree)
sys.setswitchinterval(1e-5)
for k in range(200):
    try:
        threading.Timer(0.002, _thread.interrupt_main).start()
        while True:
            assert kernel(tree, tree) == 1
    except KeyboardInterrupt:
        pass
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)


def test_explaining_a_large_tree_leaves_the_main_thread_free_for_ctrl_c(monkeypatch):
    model = VotedPerceptron().fit(TREES[:4], [0, 1, 0, 1])
    compare, threads = OrderedTreeKernel.compare, []

    def watched(self, rows, columns):
        if min(len(rows.subtree_at), len(columns.subtree_at)) > 5000:
            threads.append(threading.current_thread())
        return compare(self, rows, columns)

    monkeypatch.setattr(OrderedTreeKernel, "compare", watched)
    explain(model, Tree("A", TREES), k=0)
    assert threads
    assert threading.main_thread() not in threads


@pytest.fixture
def bars(monkeypatch):
    """Each progress bar that appears: its name, and the shares that it showed."""
    shown = []

    class Bar:
        n, format_interval = 0, str

        def __init__(self, desc, **_):
            shown.append((desc, []))

        def update(self, step):
            self.n += step
            shown[-1][1].append(self.n)

        def close(self): ...

    monkeypatch.setattr("tqdm.tqdm", Bar)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    return shown


def test_only_long_work_shows_progress(bars, monkeypatch):
    gram()
    assert [(name, shares[-1]) for name, shares in bars] == [("Kernel values", 1)]
    monkeypatch.setattr(progress, "QUIET_SECONDS", 1e9)
    gram()
    assert len(bars) == 1


def test_nested_work_moves_the_one_outer_bar(bars):
    with progress.Progress("Outer", 2) as outer:
        for _ in range(2):
            jobs.Job().run(abs, [1, 2], threads=0)
            outer.advance()
    assert bars == [("Outer", [0.25, 0.5, 0.5, 0.75, 1, 1])]


def test_in_a_notebook_the_bar_is_not_on_red_and_gives_the_time_left():
    script = """
import sys
from tk_lib.common import progress
sys.modules["ipykernel"], progress.QUIET_SECONDS = sys, 0
with progress.Progress("Training", 4) as steps:
    steps.advance()
"""
    env = os.environ | {"TQDM_MININTERVAL": "0"}
    env.pop("TQDM_DISABLE", None)
    result = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert ("Training:  25%" in result.stdout, "00:00 left" in result.stdout, result.stderr) == (1, 1, "")


def test_thread_count_respects_a_cap(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert [jobs.thread_count(n_jobs) for n_jobs in (None, 5, -1, -2)] == [3, 5, 8, 7]


def test_works_where_no_cache_is_writable_and_imports_nothing_heavy():
    script = """
import sys, numba.core.caching as caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
from tk_lib import OrderedTreeKernel, Tree
from tk_lib.engine.sweep import sweep
assert sweep.stats.cache_path is None
print(OrderedTreeKernel(1, normalize=False)(Tree.parse("(A B C)"), Tree.parse("(A (X B C))")))
print({"IPython", "ipywidgets", "matplotlib", "stanza", "spacy", "torch", "dask"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["3.0", "set()"]

"""Values past float64, very deep and very wide trees, and jobs that can't fit."""

import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from random_trees import random_tree

from tk_lib import (
    ElasticTreeKernel,
    OrderedTreeKernel,
    PartialTreeKernel,
    PolynomialKernel,
    SubsetTreeKernel,
    SubtreeKernel,
    Tree,
)


def bush(leaves, leaf="li"):
    return Tree("ul", [leaf] * leaves)


def exact_log(n, m, decay):
    """Of the ordered kernel between two bushes, in exact arithmetic."""
    value = (
        decay * sum(math.comb(n, k) * math.comb(m, k) * decay**k for k in range(min(n, m) + 1))
        + decay * n * m
    )
    return math.log(value.numerator) - math.log(value.denominator)


@pytest.mark.parametrize("decay", [Fraction(1), Fraction(1, 2)])
def test_small_and_huge_trees_in_one_matrix(decay):
    sizes = [3, 259, 420, 515, 1100, 1]
    trees = list(map(bush, sizes))
    logs = np.array([[exact_log(n, m, decay) for m in sizes] for n in sizes])
    normalised = logs - (logs.diagonal() + logs.diagonal()[:, None]) / 2
    raw, kernel = OrderedTreeKernel(float(decay), normalize=False), OrderedTreeKernel(float(decay))
    assert raw.log_gram(trees) == pytest.approx(logs, abs=1e-9)
    assert kernel.log_gram(trees) == pytest.approx(normalised, abs=1e-9)
    assert kernel.gram(trees[:2], trees) == pytest.approx(np.exp(normalised[:2]), rel=1e-9, abs=0)
    assert PolynomialKernel(raw, 5).log_gram(trees) == pytest.approx(5 * np.logaddexp(0, logs), abs=1e-9)
    assert raw(trees[0], trees[4]) == pytest.approx(math.exp(logs[0, 4]))


def test_an_error_only_where_float64_ends():
    kernel = OrderedTreeKernel(1, normalize=False)
    assert kernel(bush(514), bush(514)) == pytest.approx(float(math.comb(1028, 514)))
    for too_large in (
        lambda: kernel(bush(515), bush(515)),
        lambda: PolynomialKernel(kernel).gram([bush(300)]),
    ):
        with pytest.raises(OverflowError, match="normalize=True, log_gram"):
            too_large()


def test_ten_thousand_siblings():
    n = 10_000
    expected = math.log(math.comb(2 * n, n))
    assert OrderedTreeKernel(1, normalize=False).log_gram([bush(n)])[0, 0] == pytest.approx(
        expected, abs=1e-9
    )
    parse = bush(n, Tree.parse("(li a)"))
    logs = SubsetTreeKernel(0.5, normalize=False).log_gram([parse])
    assert logs[0, 0] == pytest.approx(math.log(0.5) + n * math.log(1.5), abs=1e-9)
    assert SubtreeKernel(0.5, normalize=False)(parse, parse) == 0.5 * n * n
    assert PartialTreeKernel(0.1)(bush(n), bush(n)) == 1


def test_depth_ten_thousand():
    n = 10_000
    chain = Tree.from_preorder(map(str, range(n)), [1] * (n - 1) + [0])
    assert OrderedTreeKernel(1, normalize=False)(chain, chain) == n * (n + 1) / 2
    assert SubsetTreeKernel(1, normalize=False)(chain, chain) == n * (n - 1) / 2
    logs = ElasticTreeKernel(0.5, normalize=False).log_gram([chain])
    assert logs[0, 0] == pytest.approx(n * math.log(1.5), abs=1e-9)


def test_two_pages_of_thirty_thousand_nodes_need_little_memory():
    random = np.random.default_rng(0)
    a, b = (random_tree(random, 30_000, "ABCDEFGHIJ") for _ in range(2))
    tracemalloc.start()
    log_cosine = OrderedTreeKernel(0.1).log_gram([a], [b])[0, 0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert -math.inf < log_cosine < 0
    assert peak < 300e6


def test_a_matrix_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match=r"500000 × 500000 needs 2000.0 GB.*Nystroem"):
        OrderedTreeKernel().gram([Tree("A")] * 500_000)

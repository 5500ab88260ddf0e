"""Lesson 03."""

from functools import partial
from itertools import permutations
from numbers import Real
from typing import Any

import numpy as np

from tk_data import LABELS, noisy_labels, planted_trees
from tk_lib import Mutations, OrderedTreeKernel, Tree
from tk_lib.kernels.similarity import Similarity

from ..exercises.feedback import exercise, expect, expect_kernel, expect_value
from ..exercises.shortcuts import expect_own_work
from ..tables.recurrences import s_table
from ..tables.tree_tables import accuracies
from .answers import expect_scores


@exercise
def soft_count(count: Any) -> str:
    mistakes = {
        1: "That is the exact match alone. The fragment's B may also lie on a C.",
        3: "There are three places, but one with a mutated label counts less than once.",
        1.8: "That covers the root. The fragment can also start at the inner A.",
        0.64: "Scores multiply within one place. Different places add.",
    }
    expect_value(count, 2.6, "Find each edge from an A down to a B or a C, score it, and add.", mistakes)
    return "0.8 + 1 at the root, and 0.8 at the inner A."


def rooted(a: Tree, b: Tree, sim: Similarity) -> float:
    return sim(a.label, b.label) * s_table(a.children, b.children, partial(rooted, sim=sim))[-1][-1]


@exercise
def soft_recurrence(function: Any) -> str:
    expect_own_work(function)
    sim = Mutations({("A", "B"): 0.5})

    def gated(a: Tree, b: Tree) -> float:
        return sim(a.label, b.label) * s_table(a.children, b.children, gated)[-1][-1] * (a.label == b.label)

    def capped(a: str, b: str) -> float:
        return min(1, sim(a, b))

    mistakes: dict[Any, str] = {
        gated: "Different labels no longer mean 0. Drop that test, and let `sim` decide.",
        partial(rooted, sim=str.__eq__): "That is the kernel without mutations: `sim` has no effect yet.",
        partial(rooted, sim=capped): "Equal labels need `sim` too: it can be more than 1.",
    }
    hint = "Multiply the last cell of the S table by `sim` of the two labels, at every level."
    expect_kernel(function, partial(rooted, sim=sim), hint, mistakes, sim=sim)
    return "Summed over all pairs of nodes, this is the library's kernel with `similarity=sim`."


@exercise
def impossible_similarity(ab: Any, bc: Any, ac: Any) -> str:
    in_range = all(isinstance(score, Real) and 0 <= float(score) <= 1 for score in (ab, bc, ac))
    expect(in_range, "Each of the three similarities should be a number from 0 to 1.")
    lowest = np.linalg.eigvalsh([[1, ab, ac], [ab, 1, bc], [ac, bc, 1]])[0]
    possible = (
        "Three vectors with these cosines exist. Put B very close to both A and C, and those two apart."
    )
    expect(lowest < -1e-9, possible)
    return (
        f"The matrix has the eigenvalue {lowest:.2g}: some mix of A, B and C has a negative squared length."
    )


@exercise
def blind_noise(scores: Any) -> str:
    clean = [planted_trees(seed) for seed in range(10)]
    trials = [(noisy_labels(trees, 0.2, seed), classes) for seed, (trees, classes) in enumerate(clean)]
    anything = Mutations(dict.fromkeys(permutations(LABELS, 2), 0.1))
    exact, soft = (accuracies(OrderedTreeKernel(1, False, sim), trials) for sim in (None, anything))
    mistakes = {"These are the scores of exact matching. Give the kernel your table as `similarity`.": exact}
    hint = "Score all 90 pairs of different labels 0.1, with decay=1 and normalize=False, on `garbled`."
    mean = expect_scores(scores, soft, hint, mistakes)
    return f"The mean is {mean:.1f}% with this table, and {np.mean(exact):.1f}% with no mutations at all."

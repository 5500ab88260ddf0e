"""Lesson 04."""

import inspect
from functools import cache
from itertools import pairwise
from math import inf, isnan
from typing import Any

import numpy as np

from tk_data import apache
from tk_lib import BagOfLabelsKernel, ElasticTreeKernel, OrderedTreeKernel, Tree

from ..exercises.feedback import exercise, expect, expect_function, expect_kernel, expect_value
from ..exercises.shortcuts import expect_own_work
from ..tables.recurrences import s_table, subtrees
from ..tables.tree_tables import accuracies, draws
from .answers import expect_trees


@exercise
def embedding_count(count: Any) -> str:
    mistakes = {
        4: "That is what the prose promises. In one of your places, B and C lie under one child of the root.",
        1: "That is the strict count. The fragment's edges may stretch, so try the root as well.",
        2: "Try both nodes labelled A as the fragment's root, and both B's on the left.",
    }
    expect_value(
        count, 3, "For each A, count the pairs of a B and a later C under different children.", mistakes
    )
    return "Two at the root, one at the inner A. The prose would allow a fourth."


@cache
def rooted(a: Tree, b: Tree) -> float:
    return s_table(a.children, b.children, below)[-1][-1] if a.label == b.label else 0


@cache
def below(a: Tree, b: Tree) -> float:
    return sum(rooted(x, y) for x in subtrees(a) for y in subtrees(b))


def _gives_nan_on_overflow(function: Any) -> bool:
    """Call the student's function while the notebook's C is infinite. A sum of such values stays inf."""
    notebook = getattr(inspect.unwrap(function), "__globals__", {})
    if "C" not in notebook:
        return False
    tree = Tree.parse("(overflow (overflow overflow) overflow)")  # no @cache has met these labels
    real, notebook["C"] = notebook["C"], lambda a, b: inf
    try:
        return isnan(function(tree, tree))
    finally:
        notebook["C"] = real


@exercise
def adding_form(row: Any, total: Any) -> str:
    def right_row(a: Tree, b: Tree) -> float:
        return sum(rooted(a, y) for y in subtrees(b))

    for function in row, total:
        expect_own_work(function, without=["below", "subtrees", "subtree"], given=["C"])
    expect_kernel(row, right_row, "This is about R: it adds C(a, y) for b and all its descendants y.")
    hint = "R is right. The total adds R(x, b) for a and all its descendants x, each once."
    expect_kernel(total, ElasticTreeKernel(decay=1, normalize=False), hint)
    for function in row, total:
        expect(
            not _gives_nan_on_overflow(function),
            "The values are right, but this form subtracts: where C has overflowed to inf, it gives nan.",
        )
    return "At the two roots your total is the kernel itself, and two leaves need no special case."


@exercise
def less_alike(first: Any, second: Any) -> str:
    expect_trees(first, second)
    strict, elastic = (kernel(decay=1)(first, second) for kernel in (OrderedTreeKernel, ElasticTreeKernel))
    values = f"Normalised, the ordered kernel gives {strict:.3f} and the elastic one {elastic:.3f}."
    hint = "Give one tree a stretched fragment that the other lacks."
    expect(elastic < strict - 1e-9, f"{values} {hint}", [first, second])
    return f"{values} Stretching also adds fragments that are not shared."


@exercise
def first_silent_zero(n: Any) -> str:
    mistakes = {
        515: "There K itself overflows. The product under the square root gives way much earlier.",
        512: "That is about where K itself overflows. Which number in `naive_cosine` is larger than K?",
        256: "A good estimate, but K is somewhat less than 4ⁿ. Search upwards from there.",
        258: "That is the last n that works. Give the first that fails.",
    }
    expect_value(n, 259, "Try n = 1, 2, 3 ... until `naive_cosine(items(n), items(n))` is not 1.", mistakes)
    return "A list of 259 items is then called utterly unlike itself, with no error and no warning."


@exercise
def bigram_presence(function: Any) -> str:
    def right(tree: Tree) -> list[str]:
        return sorted({f"{x} {y}" for x, y in pairwise(tree.labels)})

    def names(tree: Tree) -> list[str]:
        forest = function(tree)
        expect(isinstance(forest, list | tuple), f"Return a list, not a {type(forest).__name__}.")
        expect(all(isinstance(item, Tree) for item in forest), "Each item should be a Tree, as in `bigrams`.")
        expect(all(len(item) == 1 for item in forest), "Each bigram should be a tree of one node.")
        return sorted(item.label for item in forest)

    cases = [(Tree.parse(text),) for text in ("(ul li)", "(ul li li li)", "(ul (li a) (li a))")]
    expect_function(
        names, right, cases, "These are the labels of the trees returned: each bigram comes once."
    )
    pages, languages, page_names = apache()
    trials = draws([function(page) for page in pages], languages, 20, page_names)
    mean = np.mean(accuracies(BagOfLabelsKernel(), trials))
    return f"On the same 20 draws of Apache pages, at degree 1, it scores {mean:.1f}%."

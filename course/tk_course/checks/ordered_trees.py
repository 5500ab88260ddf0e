"""Lesson 02."""

from collections.abc import Sequence
from itertools import accumulate
from math import inf, isnan
from typing import Any

import numpy as np

from tk_data import planted_trees
from tk_lib import OrderedTreeKernel, Tree

from ..exercises.feedback import exercise, expect, expect_function, expect_value
from ..tables.tree_tables import accuracies
from .answers import expect_scores, expect_trees

COUNTING = OrderedTreeKernel(decay=1, normalize=False)


@exercise
def two_lists(value: Any) -> str:
    mistakes = {
        4: "Those are the distinct shared fragments. Each adds the product of its two counts.",
        10: "That covers the fragments rooted at ul. A single li is a fragment too.",
        14: "Nearly: (ul li li) may skip the middle item, so it occurs three times in the longer list.",
        15: "One is missing: the bare ul, with no children, is a fragment too.",
    }
    expect_value(
        value, 16, "List each shared fragment with its count in both trees; multiply; add.", mistakes
    )
    return "ul: 1 × 1, li: 2 × 3, (ul li): 2 × 3, (ul li li): 1 × 3."


def next_row(above: Sequence[float], values: Sequence[float]) -> list[float]:
    paired = accumulate((s * c for s, c in zip(above, values, strict=False)), initial=0.0)
    return [s + more for s, more in zip(above, paired, strict=True)]


@exercise
def adding_row(function: Any) -> str:
    def last_only(above: Sequence[float], values: Sequence[float]) -> list[float]:
        return [1, *(above[j + 1] + above[j] * c for j, c in enumerate(values))]

    def shifted(above: Sequence[float], values: Sequence[float]) -> list[float]:
        return [s + sum(above[k + 1] * values[k] for k in range(j)) for j, s in enumerate(above)]

    cases = [([1], []), ([1, 1], [2]), ([1, 1, 1], [2, 1]), ([1, 3, 4], [1, 0]), ([1, 3, 4, 9], [2, 0, 5])]
    mistakes: dict[Any, str] = {
        last_only: "You pair the new child with child j only. It may pair with any child up to j.",
        shifted: "Off by one: a pairing with child k leaves only the children before k for the rest.",
    }
    hint = "Entry j is above[j] plus a sum of j products, from j = 0 on."
    expect_function(function, next_row, cases, hint, mistakes)
    overflowed = function([1.0, inf, inf, inf], [1.0, 2.0, 1.0])
    expect(not any(map(isnan, overflowed)), "Right on small numbers, but it still subtracts: inf gave nan.")
    return "With one running total it costs the same as equation 6, and it never subtracts."


@exercise
def closer_than_itself(tree: Any, other: Any) -> str:
    expect_trees(tree, other)
    itself, between = COUNTING(tree, tree), COUNTING(tree, other)
    values = f"K(tree, tree) = {itself:g} and K(tree, other) = {between:g}."
    expect(between > itself, f"{values} Can `other` hold a fragment more often than `tree`?", [tree, other])
    return f"{values} A dot product rewards sheer size."


@exercise
def majority_vote(accuracy: Any) -> str:
    mistakes = {
        50: "That holds for a fresh test set. Here, count the classes among the 59 trees that remain.",
        100: "The other way round: which class is short of a tree while this one is held out?",
    }
    expect_value(accuracy, 0, "Hold out one positive tree. What is predicted? And for a negative?", mistakes)
    return "The held-out tree's class is always the minority, 29 to 30, so every prediction is wrong."


@exercise
def small_patterns(scores: Any) -> str:
    patterns = [Tree.parse("(A B C)"), Tree.parse("(D (E F))")]
    small = accuracies(COUNTING, [planted_trees(seed, patterns=patterns) for seed in range(10)])
    usual = accuracies(COUNTING, [planted_trees(seed) for seed in range(10)])
    mistakes = {"These are the scores with the four-node patterns. Pass `patterns=small`.": usual}
    mean = expect_scores(scores, small, "Use seeds 0 to 9, and the kernel `ordered` as it is.", mistakes)
    return f"The mean is {mean:.1f}%, against {np.mean(usual):.1f}% with the four-node patterns."

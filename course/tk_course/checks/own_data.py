"""Checks for the lesson on your own data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import cross_val_score

import tk_data
from tk_lib import OrderedTreeKernel, Tree, TreeClassifier
from tk_lib.common.arrays import Floats

from ..exercises.feedback import exercise, expect, expect_function, expect_value
from ..exercises.shortcuts import expect_own_work

TREES = [Tree.parse(text) for text in ("(a b c)", "(a b)", "(a c c)", "(b (a b c))")]


@exercise
def typical_similarity(function: Callable[[Floats], float]) -> str:
    def right(gram: Floats) -> float:
        return float(gram[~np.eye(len(gram), dtype=bool)].mean())

    grams = [np.eye(2), np.array([[1, 0.2], [0.2, 1]]), np.array([[1, 0, 0.6], [0, 0, 0], [0.6, 0, 1]])]
    mistakes: dict[Callable[..., Any], str] = {
        np.mean: "That includes the diagonal, where each tree meets itself.",
        lambda gram: (gram.sum() - gram.trace()) / gram.size: "Divide by the number of cells that you added.",
    }
    expect_function(
        function, right, [(gram,) for gram in grams], "Average the cells off the diagonal.", mistakes
    )
    trees, _ = tk_data.libreoffice()
    values = (
        f"{right(OrderedTreeKernel(decay).gram(trees)):.3f} at decay {decay}" for decay in (1, 0.2, 0.01)
    )
    return f"On the guides it is {', '.join(values)}."


@exercise
def honest_folds(honest_folds: Any, trees: list[Tree], labels: list[str]) -> str:
    folds = honest_folds
    expect(isinstance(folds, list), "Give a list of (train, test) pairs; `list(...)` collects a `split`.")
    expect(len(folds) == 5, f"The task asks for five folds, and your list has {len(folds)}.")
    tested = sorted(int(index) for _, test in folds for index in test)
    expect(tested == list(range(len(trees))), "Each of the doubled trees should be tested exactly once.")
    for train, test in folds:
        rest = set(range(len(trees))) - set(test)
        expect(rest <= set(train), "Each fold should train on all the rows that it does not test.")
        seen = {trees[index] for index in train}
        leaked = sum(trees[index] in seen for index in test)
        expect(
            not leaked, f"In one fold {leaked} test pages have a copy in training. Split by page, not by row."
        )
    score = cross_val_score(TreeClassifier("ordered", decay=0.4, C=10), trees, labels, cv=folds).mean()
    return f"With both copies of a page in one fold, the accuracy is {score:.0%}."


@exercise
def gigabytes(gram_size: float, features_size: float) -> str:
    mistakes = {10: "That counts numbers. Each takes 8 bytes.", 40: "NumPy stores both halves of the matrix."}
    expect_value(gram_size, 80, "The Gram matrix has a row and a column for each tree.", mistakes, 0.1)
    expect_value(
        features_size, 0.8, "The features have a row a tree, and a column a landmark.", tolerance=0.1
    )
    return "Ten times the trees cost a hundred times the Gram matrix, but only ten times the features."


@exercise
def approximate_gram(function: Callable[[Floats, Floats], Floats]) -> str:
    def right(across: Floats, among: Floats) -> Floats:
        return np.asarray(across @ np.linalg.pinv(among) @ across.T)

    gram = OrderedTreeKernel().gram(TREES).round(2)
    cases = [(gram[:, :rank], gram[:rank, :rank]) for rank in (2, 3, 4)]
    mistakes = {
        lambda across, among: across @ across.T: "That counts twice what two similar landmarks share.",
        lambda across, among: across @ among @ across.T: "The middle factor must be the inverse of `among`.",
    }
    expect_function(function, right, cases, "A landmark's row should come back unchanged.", mistakes)
    expect_own_work(function, without=["eig", "eigh", "svd"])
    return "With every tree as a landmark, this is the Gram matrix itself."

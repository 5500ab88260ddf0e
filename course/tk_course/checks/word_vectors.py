"""Lesson 11."""

from typing import Any

import numpy as np

from tk_lib import FieldKernel, Kernel, PairKernel, PartialTreeKernel, Tree, VectorKernel

from ..exercises.feedback import exercise, expect, expect_function
from ..exercises.shortcuts import expect_own_work

TREES = [Tree.parse(text) for text in ("(A B C)", "(A B)", "(A (B C) D)", "(D B C)")]


def _cosines(vectors: Any) -> Any:
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return (units @ units.T).tolist()


@exercise
def cosine_table(centred_cosines: Any) -> str:
    def centred(vectors: Any) -> Any:
        return vectors - vectors.mean(axis=0)

    def table(vectors: Any) -> Any:
        return np.asarray(centred_cosines(vectors)).tolist()

    mistakes: dict[Any, str] = {
        _cosines: "Those are the cosines of the vectors as they came. Subtract the mean vector first.",
        lambda v: np.corrcoef(
            v
        ).tolist(): "That subtracts each row's own mean. The mean vector is over `axis=0`.",
        lambda v: (
            centred(v) @ centred(v).T
        ).tolist(): "Those are dot products. Scale each vector to length 1.",
        lambda v: _cosines(
            v - v.mean()
        ): "That subtracts one number. The mean vector has one for each column.",
    }
    cases = [[[3, 1, 2], [1, 4, 2], [2, 1, 8]], [[5, 1, 0], [4, 2, 1], [1, 1, 7], [0, 3, 3]]]
    hint = "Subtract the mean vector, then scale each vector to length 1, then take all dot products."
    expect_function(
        table, lambda v: _cosines(centred(v)), [(np.array(c, float),) for c in cases], hint, mistakes
    )
    ready_made = ["cosine_similarity", "cdist", "pdist", "VectorSimilarity"]
    expect_own_work(centred_cosines, without=ready_made)
    return "It is a table of dot products, so it always gives a kernel."


@exercise
def record_kernel(combined: Any) -> str:
    expect(
        isinstance(combined, Kernel), "`combined` should be a kernel, built with `FieldKernel`, `+` and `*`."
    )
    vectors = [[1, 0], [0.6, 0.8], [0, 1], [0.8, 0.6]]
    records = [{"lct": tree, "meaning": vector} for tree, vector in zip(TREES, vectors, strict=True)]
    try:
        values = combined.gram(records)
    except ValueError as error:
        expect(
            False, f'The records have the fields "lct" and "meaning", and your kernel fails on them: {error}'
        )
    trees = FieldKernel("lct", PartialTreeKernel()).gram(records)
    rbf, linear = (FieldKernel("meaning", VectorKernel(kind)).gram(records) for kind in ("rbf", "linear"))
    mistakes = {
        "A sum is high if either part is. For both at once, multiply.": (trees + 1.5 * rbf, trees + rbf / 2),
        "That is the product alone. Add half of the kernel on meaning.": (trees * rbf,),
        'Without an argument, `VectorKernel` is linear. Ask for "rbf".': (trees * linear + linear / 2,),
    }
    for message, wrong in mistakes.items():
        expect(not any(np.allclose(values, gram) for gram in wrong), message)
    hint = "Use each kernel with its default settings, and halve only the second term."
    expect(np.allclose(values, trees * rbf + rbf / 2), hint)
    return "A product's features are pairs: a fragment together with a region of meaning."


@exercise
def unordered_pairs(pair_value: Any) -> str:
    def straight(kernel: Kernel, p: Any, q: Any) -> float:
        return PairKernel(kernel, "product")(p, q)

    def right(kernel: Kernel, p: Any, q: Any) -> float:
        return PairKernel(kernel, "product", symmetric=True)(p, q)

    mistakes: dict[Any, str] = {
        straight: "That changes when one pair is turned round. There is a second way to line the halves up.",
        lambda kernel, p, q: max(straight(kernel, p, q), straight(kernel, p, q[::-1])): (
            "Taking the better alignment is tempting, but a maximum is not a dot product. Add the two."
        ),
        lambda kernel, p, q: PairKernel(kernel, symmetric=True)(p, q): (
            "That is the sum of all four values, as for two forests. Multiply within each alignment."
        ),
    }
    a, b, c, d = TREES
    cases = [(PartialTreeKernel(decay=decay), (a, b), q) for decay, q in ((0.4, (c, d)), (0.7, (d, a)))]
    expect_function(
        pair_value, right, cases, "Multiply the halves' values in each alignment, and add.", mistakes
    )
    expect_own_work(pair_value, without=["PairKernel"])
    return 'This is `PairKernel(kernel, "product", symmetric=True)`.'

"""Tables for 11, words that nearly match."""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tk_lib import Kernel, SumKernel
from tk_lib.common.jobs import thread_count
from tk_lib.common.progress import Progress
from tk_lib.learners import svm

from .table import Table


def svm_predictions(
    kernels: Mapping[str, Kernel], train: Sequence[Any], labels: Sequence[str], test: Sequence[Any]
) -> dict[str, NDArray[np.str_]]:
    """For each kernel, the classes that `TreeClassifier(kernel, C=10)` aims at for the items `test`.

    A term that several sums share is computed once. Training goes on for longer than usual, so that no
    prediction depends on a vector's last digits, which differ between machines.
    """
    names, y = np.unique(labels, return_inverse=True)
    inner = cache(lambda term: term.gram(train).astype(np.float32))
    outer = cache(lambda term: term.gram(test, train))
    predictions = {}
    with Progress("Training", len(kernels)) as progress:
        for name, kernel in kernels.items():
            terms = kernel.terms() if isinstance(kernel, SumKernel) else [(kernel, 1.0)]
            gram, new = (sum(weight * matrix(term) for term, weight in terms) for matrix in (inner, outer))
            machines = svm.train(gram, y, 10, tolerance=1e-5, threads=thread_count(None))
            predictions[name] = names[svm.decide(new, machines.coef, machines.bias).argmax(axis=1)]
            progress.advance()
    return predictions


def cosine_table(words: Sequence[str], vectors: NDArray[Any], caption: str) -> Table:
    """The dot products of these words' vectors."""
    rows = (dict(zip(words, row, strict=True)) for row in (vectors @ vectors.T).tolist())
    return Table(dict(zip(words, rows, strict=True)), caption, digits=2)


def accuracy_table(hits: Mapping[str, NDArray[np.bool_]], rival: str, caption: str) -> Table:
    """Each method's accuracy and its lead over `rival`, with 95% intervals from drawing test items."""
    count, draw = len(hits[rival]), random.Random(0)
    draws = np.array([draw.choices(range(count), k=count) for _ in range(2000)])

    def interval(values: NDArray[Any]) -> list[float]:
        return list(np.percentile(100 * values[draws].mean(axis=1), [2.5, 97.5]))

    rows = {}
    for name, right in hits.items():
        lead = right.astype(int) - hits[rival]
        low, high = interval(lead)
        text = f"{100 * lead.mean():+z.1f} ({low:+z.1f} to {high:+z.1f})"
        rows[name] = {
            "accuracy": 100 * right.mean(),
            "95% interval": "{:.1f} to {:.1f}".format(*interval(right)),
            f"lead over {rival}": None if name == rival else text,
        }
    return Table(rows, caption)

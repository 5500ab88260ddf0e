"""Train and predict in bounded memory, by computing tiles of the Gram matrix as they are needed.

`client` is a Dask client, whose workers then compute the tiles, or None.
"""

from collections.abc import Sequence
from math import ceil, log
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ..common import logs
from ..common.arrays import Floats
from ..common.jobs import Job, current_job, thread_count
from ..common.progress import Progress
from ..distributed import dask_gram, send
from ..kernels import Kernel
from ..kernels.corpus import Corpus, n_jobs_of
from . import svm
from .examples import Examples
from .folds import Seed, deal_folds

SMALL_MATRIX = 4_000_000  # values; up to here, scores come from a whole matrix
TOLERANCE = 0.05  # of one part's solution, which the other parts will disturb anyway


def gram(kernel: Kernel, items: Sequence[Any], client: Any = None) -> svm.Gram:
    """The Gram matrix as the solver reads it, without the float64 matrix of twice its size."""
    if client is not None:
        chunks = dask_gram(kernel, items, client=client).map_blocks(_narrow, dtype=np.float32)
        return svm.as_gram(chunks.compute(scheduler=client))
    corpus = Corpus(kernel, items)
    return svm.as_gram(corpus.matrix(corpus, _narrow, np.float32))


def scores(items: Sequence[Any], support: Corpus, coef: Floats, client: Any = None) -> Floats:
    """`gram(items, support) @ coef.T`. Each tile is dropped as soon as it is used."""
    rows = Corpus(support.kernel, items)
    if len(items) * len(support.items) <= SMALL_MATRIX:
        return svm.decide(rows.matrix(support), coef)
    if client is not None:
        return _scores_on_cluster(rows, support, coef, client)
    threads, job = thread_count(n_jobs_of(support.kernel)), Job(support.memos)
    return np.concatenate(
        job.run(lambda part: _scores(part, support, coef), rows.split(1), threads, "Scores")
    )


def passes(examples: int, part_size: int) -> int:
    """How often training goes through the examples. More parts take longer to agree."""
    return 2 + ceil(log(ceil(examples / part_size), 4))


def train_in_parts(
    kernel: Kernel, examples: Examples, costs: Floats, part_size: int, random_state: Seed, client: Any
) -> svm.Machines:
    """Improve the coefficients of one random part of the examples at a time, while the others are held.

    That needs the part's own Gram matrix and its present scores. The change then goes into all other scores.
    """
    coef, bias, score, converged = svm.untrained(len(examples), len(examples.classes))
    random, threads = check_random_state(random_state), thread_count(n_jobs_of(kernel))
    n_parts = ceil(len(examples) / part_size)
    dealings = [
        deal_folds(examples.y, None, n_parts, random) for _ in range(passes(len(examples), part_size))
    ]
    parts = [np.flatnonzero(folds == fold) for folds in dealings for fold in range(n_parts)]
    with Progress("Training", len(parts) * 2 * n_parts - 2 * (n_parts - 1)) as progress:
        for inside in parts:
            part, before = examples.only(inside), svm.Machines(coef[:, inside], bias, score[inside])
            with progress.step():
                matrix = gram(kernel, part.items, client)
            with progress.step():
                after = svm.train(
                    matrix, part.y, costs[inside], start=before, tolerance=TOLERANCE, threads=threads
                )
            del matrix
            change = after.coef - before.coef
            score += after.bias - bias
            coef[:, inside], bias, score[inside] = after.coef, after.bias, after.scores
            converged &= after.converged
            changed, outside = np.flatnonzero(change.any(axis=0)), np.delete(np.arange(len(examples)), inside)
            if len(changed) and inside is not parts[-1]:
                with progress.step(2 * (n_parts - 1)):
                    moved = Corpus(kernel, part.only(changed).items)
                    score[outside] += scores(examples.only(outside).items, moved, change[:, changed], client)
    return svm.Machines(coef, bias, score, converged)


def _narrow(values: logs.Values) -> svm.Gram:
    with np.errstate(over="ignore"):  # `as_gram` refuses what has overflowed
        return logs.to_float(values).astype(np.float32)


def _scores(rows: Corpus, support: Corpus, coef: Floats) -> Floats:
    total, coef = np.zeros((len(rows.items), len(coef))), np.ascontiguousarray(coef)
    for i, here in enumerate(rows.spans):
        for j, there in enumerate(support.spans):
            current_job().check()
            total[here] += svm.decide(logs.to_float(rows.tile(i, support, j)), coef[:, there])
        del rows.blocks[i]
    return total


def _scores_on_cluster(rows: Corpus, support: Corpus, coef: Floats, client: Any) -> Floats:
    sent = [send(client, shared) for shared in (support, coef)]
    futures = [client.submit(_scores, part, *sent, pure=False) for part in rows.split(1)]
    return np.concatenate(Job().run(lambda future: future.result(), futures, 0, "Scores"))

"""Gram matrices on a Dask cluster, and on disk."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone

from .common import logs
from .common.arrays import Floats
from .kernels import Block, Kernel
from .kernels.base import corpora
from .kernels.corpus import Corpus
from .kernels.items import Item

if TYPE_CHECKING:
    import distributed


def dask_gram(
    kernel: Kernel,
    rows: Iterable[Item],
    columns: Iterable[Item] | None = None,
    *,
    client: distributed.Client | None = None,
    log: bool = False,
    blocks_per_chunk: int = 4,
) -> Any:
    """`kernel.gram` as a lazy Dask array. The values are the same to the bit.

    Parameters
    ----------
    kernel : Kernel
        The kernel. The workers must be able to import `tk_lib`.
    rows, columns : iterable of items
        As in `gram`. They go to the cluster now, and only once.
    client : distributed.Client, optional
        By default, the current client.
    log : bool, default False
        Whether to give `log_gram`.
    blocks_per_chunk : int, default 4
        A block holds at most 1000 trees, so a chunk takes at most `8 * blocks_per_chunk ** 2` MB.

    Returns
    -------
    dask.array.Array of shape (len(rows), len(columns))

    Examples
    --------
    >>> from distributed import Client
    >>> from tk_lib import OrderedTreeKernel, Tree
    >>> with Client(host="127.0.0.1", n_workers=1, dashboard_address=None):
    ...     dask_gram(OrderedTreeKernel(), [Tree("A"), Tree("B")]).compute().tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    dask, distributed = _dask()
    if blocks_per_chunk < 1:
        raise ValueError(f"blocks_per_chunk must be at least 1, not {blocks_per_chunk}")
    cluster = client or distributed.get_client()

    def parts_of(corpus: Corpus) -> list[tuple[Any, int]]:
        Block(corpus.kernel, corpus.items[:1])  # report bad settings here, not on a worker
        return [(send(cluster, part), len(part.items)) for part in corpus.split(blocks_per_chunk)]

    row_corpus, column_corpus = corpora(clone(kernel), rows, columns)
    square, row_parts = column_corpus is row_corpus, parts_of(row_corpus)
    column_parts = row_parts if square else parts_of(column_corpus)
    chunks = {}
    for i, (row_part, height) in enumerate(row_parts):
        for j, (column_part, width) in enumerate(column_parts[: i + 1] if square else column_parts):
            values = dask.delayed(_chunk)(row_part, None if square and i == j else column_part, log)
            chunk = dask.array.from_delayed(values, (height, width), float)
            if square:
                chunks[j, i] = chunk.T
            chunks[i, j] = chunk
    return dask.array.block([[chunks[i, j] for j in range(len(column_parts))] for i in range(len(row_parts))])


def store_gram(gram: Any, path: str | os.PathLike[str], client: distributed.Client | None = None) -> None:
    """Compute a Dask array into a .npy file, which may be larger than memory.

    Parameters
    ----------
    gram : dask.array.Array
        The matrix, such as one from `dask_gram`.
    path : str or path
        A place that all workers can reach. The file appears only when it is whole.
    client : distributed.Client, optional
        By default, the current client.

    Examples
    --------
    >>> import dask.array
    >>> with TemporaryDirectory() as folder:
    ...     store_gram(dask.array.eye(2), Path(folder, "gram.npy"))
    ...     np.load(Path(folder, "gram.npy")).tolist()  # mmap_mode="r" leaves it on the disk
    [[1.0, 0.0], [0.0, 1.0]]
    """
    dask, _ = _dask()
    target = Path(path).resolve()
    with TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder) / target.name
        np.lib.format.open_memmap(draft, "w+", gram.dtype, gram.shape).flush()
        places = dask.array.core.slices_from_chunks(gram.chunks)
        writes = [
            dask.delayed(_write)(c, draft, p) for c, p in zip(gram.to_delayed().flat, places, strict=True)
        ]
        dask.compute(writes, scheduler=client)
        draft.replace(target)


def _dask() -> tuple[Any, Any]:
    """Dask is an extra, so it is imported on use."""
    try:
        import dask.array
        import distributed
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError('this needs Dask: pip install "dask[array,distributed]"') from error
    return dask, distributed


def send(client: distributed.Client, thing: object) -> Any:
    """Unlike scattered data, a task's argument stays with the scheduler, and outlives any worker."""
    return client.submit(pickle.loads, _dask()[1].protocol.pickle.dumps(thing))


def _chunk(rows: Corpus, columns: Corpus | None, log: bool) -> Floats:
    return rows.matrix(columns or rows, logs.log if log else logs.to_float, threads=0)


def _write(chunk: Floats, path: Path, place: tuple[slice, slice]) -> None:
    stored = np.lib.format.open_memmap(path, "r+")
    stored[place] = chunk
    stored.flush()

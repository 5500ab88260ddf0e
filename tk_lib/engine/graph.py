"""Merge the equal subtrees of many trees, so that each is compared only once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import Indices, compiled, inner_loop

NONE = 2**32 - 1
Codebook = NDArray[np.uint64]


class Graph(NamedTuple):
    """The distinct subtrees, numbered so that children come before their parents.

    Children are listed from the right. No kernel can tell, and siblings often end alike, as with a tag.
    """

    label: Indices
    first_child: Indices  # the children of a are child[first_child[a] : first_child[a + 1]]
    child: Indices


@compiled
def indices(size: int, fill: int) -> Indices:
    return np.full(size, fill, np.uint32)


@compiled
def new_codebook(entries: int) -> Codebook:
    size = 2  # a power of two, and never more than half full
    while size < 2 * entries:
        size *= 2
    return np.zeros(size, np.uint64)


@inner_loop
def extend_code(codebook: Codebook, code: int, symbol: int, learn: bool) -> int:
    """Number sequences exactly: from the code of a sequence, the code of it with one more symbol.

    The code of a single symbol is odd (`2 * symbol + 1`). That of a longer sequence is twice its place
    in a hash table. Unless `learn` is set, a sequence that the table lacks has the code NONE.
    """
    entry = np.uint64((np.int64(code) + 1) << 32 | symbol)
    place = np.int64(entry * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(36)) & (len(codebook) - 1)
    while codebook[place] != entry and codebook[place] != 0:
        place = (place + 1) & (len(codebook) - 1)
    if learn:
        codebook[place] = entry
    return 2 * place if codebook[place] == entry else NONE  # type: ignore[return-value]


@compiled
def merge_subtrees(labels: Indices, arities: Indices, label_count: int) -> tuple[Graph, Indices]:
    """The graph of trees given one after another in pre-order, and each node's number in it."""
    size = len(labels)
    graph = Graph(indices(size, 0), indices(size + 1, 0), indices(size, 0))
    codebook = new_codebook(size)
    subtree_with = indices(2 * max(len(codebook), label_count), NONE)
    subtree_at, finished = indices(size, 0), indices(size, 0)
    count = edges = top = 0
    for node in range(size - 1, -1, -1):  # backwards, a node's children are the last subtrees finished
        code = 2 * labels[node] + 1
        top -= arities[node]
        for k in range(arities[node]):
            graph.child[edges + k] = finished[top + k]
            code = extend_code(codebook, code, finished[top + k], True)
        if subtree_with[code] == NONE:
            subtree_with[code] = count
            graph.label[count] = labels[node]
            count += 1
            edges += arities[node]
            graph.first_child[count] = edges
        finished[top] = subtree_at[node] = subtree_with[code]
        top += 1
    return Graph(graph.label[:count], graph.first_child[: count + 1], graph.child[:edges]), subtree_at


@inner_loop
def key_of(graph: Graph, node: int, family: Indices, productions: Codebook, learn: bool) -> int:
    """What two nodes must share to match: their label's family, or their whole production.

    `productions` is empty for the kernels that only need the first.
    """
    if family[graph.label[node]] == NONE:
        return NONE
    key: int = 2 * family[graph.label[node]] + 1
    if len(productions):
        for edge in range(graph.first_child[node], graph.first_child[node + 1]):
            key = extend_code(productions, key, family[graph.label[graph.child[edge]]], learn)
            if key == NONE:
                break
    return key

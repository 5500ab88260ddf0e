"""List every fragment of a small tree. This is what the kernels mean, without their speed.

    K(a, b) = Σ weight(fragment) · count(fragment in a) · count(fragment in b)

`kind` says what a fragment is: "subset", "subtree", "partial", "ordered" or "elastic".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import product
from math import fsum, prod
from typing import NamedTuple

from .tree import Tree

KINDS = ("subset", "subtree", "partial", "ordered", "elastic")
LIMIT = 100_000  # occurrences
LARGEST_TREE = 1000  # nodes

MutationScores = Mapping[tuple[str, str], float]  # {(fragment's label, tree's label): f}


class Occurrence(NamedTuple):
    """One place where a fragment occurs.

    Attributes
    ----------
    fragment : Tree
        The fragment.
    nodes : tuple of int
        The tree's node under each of the fragment's nodes, in pre-order.
    score : float
        How much it counts: less than once with gaps or mutated labels.

    Examples
    --------
    >>> occurrences(Tree.parse("(A B)"), "ordered")[1]
    Occurrence(fragment=Tree.parse('(A B)'), nodes=(0, 1), score=1.0)
    """

    fragment: Tree
    nodes: tuple[int, ...]
    score: float = 1.0


def occurrences(
    tree: Tree, kind: str, *, gap: float = 1.0, mutations: MutationScores | None = None, limit: int = LIMIT
) -> list[Occurrence]:
    """Every occurrence of every fragment, those at the root first.

    Parameters
    ----------
    tree : Tree
        A tree of up to 1,000 nodes.
    kind : {"subset", "subtree", "partial", "ordered", "elastic"}
        What a fragment is.
    gap : float, default 1
        What the partial tree kernel pays for each skipped child.
    mutations : mapping, optional
        Scores by (fragment's label, tree's label), as in `Mutations`.
    limit : int, default 100,000
        With more occurrences than this, it raises a ValueError.

    Returns
    -------
    list of Occurrence

    Examples
    --------
    >>> [found.nodes for found in occurrences(Tree.parse("(A B C)"), "ordered")]
    [(0,), (0, 2), (0, 1), (0, 1, 2), (1,), (2,)]
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    if mutations and kind in ("subset", "subtree"):
        raise ValueError(f"{kind} fragments match whole productions, so their labels cannot mutate")
    if len(tree) > LARGEST_TREE:
        raise ValueError(f"a tree of {len(tree):,} nodes is too large to list; try top_fragments")
    rooted: list[list[Occurrence]] = [[] for _ in tree.labels]
    for node in reversed(range(len(tree))):  # children before their parents
        if kind in ("subset", "subtree") and not tree.arities[node]:
            continue
        labels = readings(tree.labels[node], mutations)
        options = [_options(tree, child, kind, rooted) for child in tree.child_nodes[node]]
        limit -= len(labels) * prod(map(len, options))
        if limit < 0:
            raise ValueError(f"this tree has too many {kind} fragments to list; try top_fragments")
        for (label, score), choice in product(labels.items(), product(*options)):
            kept = {place: part for place, part in enumerate(choice) if part}
            if kind == "partial" and kept:
                score *= gap ** (max(kept) - min(kept) + 1 - len(kept))
            fragment = Tree(label, [part.fragment for part in kept.values()])
            nodes = sum((part.nodes for part in kept.values()), start=(node,))
            rooted[node].append(Occurrence(fragment, nodes, score * prod(p.score for p in kept.values())))
    return [occurrence for at_node in rooted for occurrence in at_node]


def _options(tree: Tree, child: int, kind: str, rooted: list[list[Occurrence]]) -> list[Occurrence | None]:
    """What a fragment may hold in one child's place; None leaves the child out. The kinds differ here."""
    bare = Occurrence(Tree(tree.labels[child]), (child,))
    if kind == "subset":
        return [bare, *rooted[child]]
    if kind == "subtree":
        return [*rooted[child]] or [bare]
    if kind == "elastic":
        return [None, *(part for below in rooted[child : child + tree.sizes[child]] for part in below)]
    return [None, *rooted[child]]


def readings(label: str, mutations: MutationScores | None) -> dict[str, float]:
    """The fragment labels that a tree's label can stand for.

    Parameters
    ----------
    label : str
        The tree's label.
    mutations : mapping or None
        Scores by (fragment's label, tree's label), as in `Mutations`.

    Returns
    -------
    dict
        Each label with its score.

    Examples
    --------
    >>> readings("A", {("D", "A"): 0.5})
    {'A': 1.0, 'D': 0.5}
    """
    scores = {label: 1.0} | {source: f for (source, seen), f in (mutations or {}).items() if seen == label}
    return {source: f for source, f in scores.items() if f}


def counts(
    tree: Tree, kind: str, *, gap: float = 1.0, mutations: MutationScores | None = None
) -> dict[Tree, float]:
    """How often each fragment occurs. This is the tree's feature vector, before decay.

    Parameters
    ----------
    tree : Tree
        A small tree.
    kind : {"subset", "subtree", "partial", "ordered", "elastic"}
        What a fragment is.
    gap : float, default 1
        What the partial tree kernel pays for each skipped child.
    mutations : mapping, optional
        Scores by (fragment's label, tree's label), as in `Mutations`.

    Returns
    -------
    dict from Tree to float

    Examples
    --------
    >>> counts(Tree.parse("(A B B)"), "ordered")[Tree.parse("(A B)")]
    2.0
    """
    totals: dict[Tree, float] = defaultdict(float)
    for fragment, _, score in occurrences(tree, kind, gap=gap, mutations=mutations):
        totals[fragment] += score
    return dict(totals)


def weight(fragment: Tree, kind: str, *, decay: float = 1.0, gap: float = 1.0) -> float:
    """What one match of a fragment adds to the kernel.

    Parameters
    ----------
    fragment : Tree
        The fragment.
    kind : {"subset", "subtree", "partial", "ordered", "elastic"}
        What a fragment is.
    decay : float, default 1
        The factor λ for each node or production of a fragment.
    gap : float, default 1
        What the partial tree kernel pays for each skipped child.

    Returns
    -------
    float

    Examples
    --------
    >>> weight(Tree.parse("(A B C)"), "ordered", decay=0.5)
    0.125
    """
    leaves = fragment.arities.count(0)
    if kind in ("subset", "subtree"):
        return decay ** (len(fragment) - leaves)
    return decay ** len(fragment) * (gap ** (2 * leaves) if kind == "partial" else 1.0)


def shared(
    a: Tree,
    b: Tree,
    kind: str,
    *,
    decay: float = 1.0,
    gap: float = 1.0,
    mutations: MutationScores | None = None,
) -> dict[Tree, float]:
    """What each fragment of both trees adds to the kernel.

    Parameters
    ----------
    a, b : Tree
        Two small trees.
    kind : {"subset", "subtree", "partial", "ordered", "elastic"}
        What a fragment is.
    decay : float, default 1
        The factor λ for each node or production of a fragment.
    gap : float, default 1
        What the partial tree kernel pays for each skipped child.
    mutations : mapping, optional
        Scores by (fragment's label, tree's label), as in `Mutations`.

    Returns
    -------
    dict from Tree to float
        The heaviest fragment comes first.

    Examples
    --------
    >>> shared(Tree.parse("(A B)"), Tree.parse("(C B B)"), "ordered")
    {Tree.parse('(B)'): 2.0}
    """
    in_a, in_b = (counts(tree, kind, gap=gap, mutations=mutations) for tree in (a, b))
    terms = {f: weight(f, kind, decay=decay, gap=gap) * in_a[f] * in_b[f] for f in in_a if f in in_b}
    return dict(sorted(terms.items(), key=lambda term: -term[1]))


def similar(
    a: Tree,
    b: Tree,
    kind: str,
    similarity: Callable[[str, str], float],
    *,
    decay: float = 1.0,
    gap: float = 1.0,
) -> dict[tuple[Tree, Tree], float]:
    """`shared` for a label similarity: any two fragments of one shape match, as far as their labels do.

    Parameters
    ----------
    a, b : Tree
        Two small trees.
    kind : {"subset", "subtree", "partial", "ordered", "elastic"}
        What a fragment is.
    similarity : function of two labels
        How well two labels match.
    decay : float, default 1
        The factor λ for each node or production of a fragment.
    gap : float, default 1
        What the partial tree kernel pays for each skipped child.

    Returns
    -------
    dict from (Tree, Tree) to float
        The heaviest pair of fragments comes first.

    Examples
    --------
    >>> similar(Tree("owl"), Tree("cat"), "ordered", lambda x, y: 1.0 if x == y else 0.5)
    {(Tree.parse('(owl)'), Tree.parse('(cat)')): 0.5}
    """
    by_shape = defaultdict(list)
    for g, count in counts(b, kind, gap=gap).items():
        by_shape[g.arities].append((g, count))
    terms = {}
    for f, in_a in counts(a, kind, gap=gap).items():
        for g, in_b in by_shape[f.arities]:
            if match := prod(map(similarity, f.labels, g.labels)):
                terms[f, g] = weight(f, kind, decay=decay, gap=gap) * match * in_a * in_b
    return dict(sorted(terms.items(), key=lambda term: -term[1]))


def kernel_value(
    a: Tree,
    b: Tree,
    kind: str,
    *,
    decay: float = 1.0,
    gap: float = 1.0,
    mutations: MutationScores | None = None,
    similarity: Callable[[str, str], float] | None = None,
) -> float:
    """The unnormalised kernel, summed fragment by fragment.

    Parameters
    ----------
    a, b : Tree
        Two small trees.
    kind : {"subset", "subtree", "partial", "ordered", "elastic"}
        What a fragment is.
    decay : float, default 1
        The factor λ for each node or production of a fragment.
    gap : float, default 1
        What the partial tree kernel pays for each skipped child.
    mutations : mapping, optional
        Scores by (fragment's label, tree's label), as in `Mutations`.
    similarity : function of two labels, optional
        How well two labels match. It can't be given together with `mutations`.

    Returns
    -------
    float

    Examples
    --------
    >>> kernel_value(Tree.parse("(A B C)"), Tree.parse("(A (X B) C)"), "elastic")
    6.0
    """
    if similarity is None:
        return fsum(shared(a, b, kind, decay=decay, gap=gap, mutations=mutations).values())
    if mutations:
        raise ValueError("give mutations or a similarity, not both")
    return fsum(similar(a, b, kind, similarity, decay=decay, gap=gap).values())

"""Galitsky and Lebedeva's extended trees: follow an arc out of one tree and down another."""

from __future__ import annotations

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ..tree import Tree
from .forms import Form, Words, shape
from .paragraph import Paragraph

KINDS = ("coref", "rst")


class Link(NamedTuple):
    """An arc between two nodes, each given as (index of the tree, index of the node)."""

    source: tuple[int, int]
    target: tuple[int, int]
    relation: str = ""  # if given, the label of a node above the graft
    kind: str = ""


class Extension(NamedTuple):
    """`tree` is tree number `host` with a part of tree number `donor`, which now has the nodes `graft`."""

    tree: Tree
    graft: range
    host: int
    donor: int


def extended_trees(
    paragraph: Paragraph,
    links: Collection[str] | None = KINDS,
    *,
    form: Form = None,
    words: Words = "lemma",
    within: bool = True,
) -> list[Tree]:
    """The paragraph as a forest: its sentence trees, then their maximal extensions.

    `links` names the kinds of arc to follow: None for all, `()` for the plain trees. `within=False`
    leaves out arcs inside one sentence. `form` and `words` are as in `sentence_tree`.
    """
    trees, node_links = linked_trees(paragraph, links, form=form, words=words, within=within)
    return trees + [extension.tree for extension in extensions(trees, node_links)]


def linked_trees(
    paragraph: Paragraph,
    links: Collection[str] | None = KINDS,
    *,
    form: Form = None,
    words: Words = "lemma",
    within: bool = True,
) -> tuple[list[Tree], list[Link]]:
    """The paragraph's sentence trees, and its arcs as links between their nodes."""
    if not isinstance(paragraph, Paragraph):
        raise ValueError(
            f"expected one Paragraph, as read_conllu and parse list them, not a {type(paragraph).__name__}"
        )
    known = {*KINDS, *(arc.kind for arc in paragraph.arcs)}
    kinds = known if links is None else {links} if isinstance(links, str) else set(links)
    if unknown := kinds - known:
        raise ValueError(f"unknown kinds {sorted(unknown)} in links: use {KINDS}, or None for all arcs")
    shaped = [shape(sentence, form, words) for sentence in paragraph.sentences]
    node_links = []
    for arc in paragraph.arcs:
        if arc.kind in kinds and (within or not arc.is_within):
            source, target = [
                (s, shaped[s].node_of(start, end)) for s, start, end in (arc.source, arc.target)
            ]
            node_links.append(Link(source, target, arc.relation, arc.kind))
    return [tree for tree, _ in shaped], node_links


def extensions(trees: Sequence[Tree], links: Iterable[Link]) -> list[Extension]:
    """Both extensions for each link, without those that another contains. The links' order is irrelevant."""
    jumps = set()
    for source, target, relation, _ in links:
        for index, node in (source, target):
            if not (0 <= index < len(trees) and 0 <= node < len(trees[index])):
                raise ValueError(f"a link ends at node {node} of tree {index}, which does not exist")
        if source != target:
            jumps |= {(source, target, relation), (target, source, relation)}
    found: dict[Tree, Extension] = {}
    for (host, node), (donor, top), relation in sorted(jumps):
        branch = Tree(relation, [trees[donor].subtree(top)]) if relation else trees[donor].subtree(top)
        tree = graft(trees[host], node, branch)
        start = node + trees[host].sizes[node]
        found.setdefault(tree, Extension(tree, range(start, start + len(branch)), host, donor))
    return [found[tree] for tree in maximal(list(found))]


def graft(tree: Tree, node: int, branch: Tree) -> Tree:
    """`tree` with `branch` as the last child of `node`."""
    old = tree.subtree(node)
    arities = (old.arities[0] + 1, *old.arities[1:], *branch.arities)
    return tree.replace(node, Tree._unchecked(old.labels + branch.labels, arities))


def maximal(trees: Sequence[Tree]) -> list[Tree]:
    """The trees that no larger one contains."""
    # A tree can only lie inside those that have all its labels and edges. That leaves very few to try.
    having: dict[str, set[int]] = defaultdict(set)
    for index, tree in enumerate(trees):
        for label in set(tree.labels):
            having[label].add(index)

    @cache
    def edges(index: int) -> set[tuple[str, str]]:
        labels = trees[index].labels
        return set(zip(map(labels.__getitem__, trees[index].parents[1:]), labels[1:], strict=True))

    def is_inside_another(index: int, tree: Tree) -> bool:
        alike = set.intersection(*sorted(map(having.__getitem__, set(tree.labels)), key=len))
        larger = [other for other in alike if len(trees[other]) > len(tree)]
        return any(edges(index) <= edges(other) and contains(trees[other], tree) for other in larger)

    return [tree for index, tree in enumerate(trees) if not is_inside_another(index, tree)]


def contains(large: Tree, small: Tree) -> bool:
    """Whether `small` is a connected piece of `large`, with its siblings in the same order."""
    spare = len(large) - len(small)
    nodes_with: dict[str, list[int]] = defaultdict(list)
    for node, label in enumerate(large.labels):
        nodes_with[label].append(node)
    fits: dict[int, set[int]] = {}  # for a node of `small`, where in `large` its subtree can lie

    def children_fit(node: int, image: int) -> bool:
        places = iter(large.child_nodes[image])  # used up from the left, so each child lands further right
        return all(any(place in fits[child] for place in places) for child in small.child_nodes[node])

    for node in reversed(range(len(small))):
        alike = nodes_with[small.labels[node]]
        images = alike[bisect_left(alike, node) : bisect(alike, node + spare)]  # a piece keeps its pre-order
        fits[node] = {image for image in images if children_fit(node, image)}
        if not fits[node]:
            return False
    return True

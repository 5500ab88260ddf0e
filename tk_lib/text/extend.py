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
    """An arc between two nodes.

    Attributes
    ----------
    source, target : (int, int)
        Each end, as the index of its tree and the index of its node.
    relation : str, optional
        If given, the label of a new node above the graft.
    kind : str, optional
        Such as "coref" or "rst". It changes no extension.

    Examples
    --------
    >>> Link((1, 1), (0, 2), "cause").target
    (0, 2)
    """

    source: tuple[int, int]
    target: tuple[int, int]
    relation: str = ""
    kind: str = ""


class Extension(NamedTuple):
    """One tree with a part of another grafted on.

    Attributes
    ----------
    tree : Tree
        The result.
    graft : range
        The nodes of `tree` that were added.
    host, donor : int
        The index of the tree that was extended, and of the tree that gave the graft.

    Examples
    --------
    >>> trees = [Tree.parse("(rent office)"), Tree.parse("(leaks it)")]
    >>> extensions(trees, [Link((1, 1), (0, 1))])[0]
    Extension(tree=Tree.parse('(rent (office it))'), graft=range(2, 3), host=0, donor=1)
    """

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

    Parameters
    ----------
    paragraph : Paragraph
        As `read_conllu` and `parse` give them.
    links : collection of str or None, default ("coref", "rst")
        The kinds of arc to follow: None for all, `()` for the plain trees.
    form, words : str, optional
        As in `sentence_tree`.
    within : bool, default True
        Whether to follow arcs inside one sentence too.

    Returns
    -------
    list of Tree

    Examples
    --------
    >>> from tk_lib.text import Arc, Sentence, Span
    >>> sentences = map(Sentence.from_brackets, ["(S (V rent) (N rooms))", "(S (N they) (V leak))"])
    >>> paragraph = Paragraph(list(sentences), [Arc("coref", Span(1, 0, 1), Span(0, 1, 2))])
    >>> print(*extended_trees(paragraph)[2:], sep="\\n")
    (S (V rent) (N rooms (N they)))
    (S (N they (N rooms)) (V leak))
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
    """The paragraph's sentence trees, and its arcs as links between their nodes.

    Parameters
    ----------
    paragraph, links, form, words, within
        As in `extended_trees`.

    Returns
    -------
    trees : list of Tree
    links : list of Link

    Examples
    --------
    >>> from tk_lib.text import Arc, Sentence, Span
    >>> sentences = map(Sentence.from_brackets, ["(S (V rent) (N rooms))", "(S (N they) (V leak))"])
    >>> paragraph = Paragraph(list(sentences), [Arc("coref", Span(1, 0, 1), Span(0, 1, 2))])
    >>> linked_trees(paragraph)[1]
    [Link(source=(1, 1), target=(0, 3), relation='', kind='coref')]
    """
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
    """Both extensions for each link, without those that another contains.

    Parameters
    ----------
    trees : sequence of Tree
        Any trees.
    links : iterable of Link
        Arcs between their nodes, in any order.

    Returns
    -------
    list of Extension

    Examples
    --------
    >>> trees = [Tree.parse("(rent office)"), Tree.parse("(leaks it)")]
    >>> [str(extension.tree) for extension in extensions(trees, [Link((1, 1), (0, 1))])]
    ['(rent (office it))', '(leaks (it office))']
    """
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
    """A copy of a tree in which one node has a new last child.

    Parameters
    ----------
    tree : Tree
        The host.
    node : int
        The node that gets the child.
    branch : Tree
        The child.

    Returns
    -------
    Tree

    Examples
    --------
    >>> print(graft(Tree.parse("(leaks it)"), 1, Tree.parse("(office old)")))
    (leaks (it (office old)))
    """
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
    """Whether one tree is a connected piece of another, with its siblings in the same order.

    Parameters
    ----------
    large, small : Tree
        The whole, and the piece. The piece may leave out children.

    Returns
    -------
    bool

    Examples
    --------
    >>> contains(Tree.parse("(S (NP a big owl))"), Tree.parse("(NP a owl)"))
    True
    """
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

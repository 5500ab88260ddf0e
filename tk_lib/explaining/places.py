"""Where one fragment occurs in one tree."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ..common.logs import Number
from ..fragments import MutationScores, readings
from ..tree import Tree

ANY = -1


@dataclass(frozen=True)
class Places:
    """The occurrences of a fragment in a tree, as `top_fragments` and `explain` give them.

    Attributes
    ----------
    fragment : Tree
        The fragment.
    count : float
        How often it occurs. Gaps and mutated labels make an occurrence count less than 1.
    tree : Tree
        The tree in which it occurs.
    kind, mutations
        What counts as an occurrence, as in `tk_lib.fragments`.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel, Tree, top_fragments
    >>> top_fragments(OrderedTreeKernel(), Tree.parse("(A B B)"), Tree("B"))[0].in_a
    Places(fragment=Tree.parse('(B)'), count=2.0)
    """

    fragment: Tree
    count: Number
    tree: Tree = field(repr=False)
    kind: str = field(repr=False)
    mutations: MutationScores | None = field(repr=False, compare=False)

    @cached_property
    def nodes(self) -> tuple[int, ...]:
        """Every node of the tree that some occurrence uses.

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree, top_fragments
        >>> top_fragments(OrderedTreeKernel(), Tree.parse("(A B C B)"), Tree("B"))[0].in_a.nodes
        (1, 3)
        """
        hosts = self._hosts
        used = [set(hosts.of[0, ANY]), *(set() for _ in self.fragment.labels[1:])]
        for part, children in enumerate(self.fragment.child_nodes):
            for node in used[part] if children else ():
                for child, (first, end) in zip(children, hosts.rooms[part, node], strict=True):
                    used[child].update(hosts.between(child, node, first, end))
        return tuple(sorted(set().union(*used)))

    def embeddings(self, limit: int | None = 20) -> list[tuple[int, ...]]:
        """The first occurrences, one by one.

        Parameters
        ----------
        limit : int or None, default 20
            The most to list. None lists all, which can be a vast number.

        Returns
        -------
        list of tuple of int
            Each occurrence holds the tree's node under each of the fragment's nodes, in pre-order.

        Examples
        --------
        >>> from tk_lib import OrderedTreeKernel, Tree, top_fragments
        >>> top = top_fragments(OrderedTreeKernel(), Tree.parse("(A B B)"), Tree.parse("(A B)"))
        >>> print(top[2].fragment, top[2].in_a.embeddings())
        (A B) [(0, 1), (0, 2)]
        """
        hosts = self._hosts
        found: list[tuple[int, ...]] = [(node,) for node in hosts.of[0, ANY][:limit]]
        for part, parent in enumerate(self.fragment.parents[1:], 1):
            siblings = self.fragment.child_nodes[parent]
            place, shorter, found = bisect_left(siblings, part), found, []
            for chosen in shorter:  # each choice leaves room for the rest, so none is a dead end
                above, room = chosen[parent], None if limit is None else limit - len(found)
                first, end = hosts.rooms[parent, above][place]
                first = hosts.branch(above, chosen[siblings[place - 1]]).stop if place else first
                found += [(*chosen, node) for node in hosts.between(part, above, first, end)[:room]]
        return found

    @cached_property
    def _hosts(self) -> "_Hosts":
        return _Hosts(self)


class _Hosts:
    """For each *part* (a node of the fragment), the tree's nodes at which it occurs with all below it."""

    def __init__(self, places: Places) -> None:
        fragment, self.tree, self.elastic = places.fragment, places.tree, places.kind == "elastic"
        self.of: dict[tuple[int, int], list[int]] = defaultdict(list)  # by part, and by the host's parent
        self.rooms: dict[tuple[int, int], list[tuple[int, int]]] = {}  # by part and host
        carriers = defaultdict(list)
        readable = {label: readings(label, places.mutations) for label in set(self.tree.labels)}
        for node, label in enumerate(self.tree.labels):
            for reading in readable[label]:
                carriers[reading].append(node)
        for part, children in reversed(list(enumerate(fragment.child_nodes))):
            takes_all = places.kind == "subtree" or (places.kind == "subset" and children)
            for node in carriers[fragment.labels[part]]:
                fits = not takes_all or self.tree.arities[node] == len(children)
                if fits and (not children or self._make_room(part, children, node)):
                    self.of[part, ANY if self.elastic or not part else self.tree.parents[node]].append(node)

    def between(self, part: int, parent: int, first: int, end: int) -> list[int]:
        """The hosts of `part` from node `first` to before `end` that may serve as a child of `parent`."""
        hosts = self.of.get((part, ANY if self.elastic else parent), [])
        return hosts[bisect_left(hosts, first) : bisect_left(hosts, end)]

    def branch(self, parent: int, node: int) -> range:
        """The nodes under that child of `parent` which is `node` or above it."""
        children = self.tree.child_nodes[parent]
        child = children[bisect_left(children, node + 1) - 1]
        return range(child, child + self.tree.sizes[child])

    def _make_room(self, part: int, parts: tuple[int, ...], node: int) -> bool:
        """Whether a part's children fit below `node`. If so, note the range in which each leaves room."""
        firsts, ends = [node + 1], [node + self.tree.sizes[node]]
        for early, late in zip(parts, reversed(parts), strict=True):
            if not (hosts := self.between(early, node, firsts[-1], ends[0])):
                return False
            firsts.append(self.branch(node, hosts[0]).stop)
            if not (hosts := self.between(late, node, firsts[0], ends[-1])):
                return False
            ends.append(self.branch(node, hosts[-1]).start)
        self.rooms[part, node] = list(zip(firsts[:-1], ends[-2::-1], strict=True))
        return True

"""Where one fragment occurs in one tree."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from ..fragments import readings
from ..tree import Tree
from .logs import Number
from .settings import Settings

ANY = -1


@dataclass(frozen=True)
class Places:
    """A fragment's occurrences in a tree. Gaps and mutated labels make an occurrence count less than 1."""

    fragment: Tree
    count: Number
    tree: Tree = field(repr=False)
    settings: Settings = field(repr=False, compare=False)
    _rooms: dict[tuple[int, int], tuple[list[int], list[int]]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @cached_property
    def nodes(self) -> tuple[int, ...]:
        """Every node of the tree that some occurrence uses."""
        used: list[set[int]] = [set(self._hosts[0].get(ANY, [])), *(set() for _ in self.fragment.labels[1:])]
        for part, children in enumerate(self.fragment.child_nodes):
            for node in used[part] if children else ():
                for child, first, end in zip(children, *self._room(part, node), strict=True):
                    used[child].update(self._between(child, node, first, end))
        return tuple(sorted(set().union(*used)))

    def embeddings(self, limit: int | None = 20) -> list[tuple[int, ...]]:
        """The first occurrences, each as the tree's node under each of the fragment's, in pre-order."""
        return list(islice(self._embeddings(), limit))

    def _embeddings(self) -> Iterator[tuple[int, ...]]:
        chosen: list[int] = []
        choices = [iter(self._hosts[0].get(ANY, []))]
        while choices:  # backtracking that meets no dead end, as each choice leaves room for the rest
            del chosen[len(choices) - 1 :]
            if (node := next(choices[-1], None)) is None:
                choices.pop()
                continue
            chosen.append(node)
            if (part := len(chosen)) == len(self.fragment):
                yield tuple(chosen)
                continue
            parent = self.fragment.parents[part]
            place, above = self.fragment.child_nodes[parent].index(part), chosen[parent]
            first = (
                self._after(above, chosen[self.fragment.child_nodes[parent][place - 1]])
                if place
                else above + 1
            )
            choices.append(iter(self._between(part, above, first, self._room(parent, above)[1][place])))

    @cached_property
    def _hosts(self) -> list[dict[int, list[int]]]:
        """For each of the fragment's nodes, the tree's nodes at which its part of the fragment occurs."""
        tree, kind = self.tree, self.settings.kind
        carriers: dict[str, list[int]] = {}
        readable = {label: readings(label, self.settings.mutations) for label in set(tree.labels)}
        for node, label in enumerate(tree.labels):
            for reading in readable[label]:
                carriers.setdefault(reading, []).append(node)
        hosts: list[dict[int, list[int]]] = [{} for _ in self.fragment.labels]
        self.__dict__["_hosts"] = hosts  # each part is found from the hosts of its children
        for part in reversed(range(len(hosts))):
            arity = self.fragment.arities[part]
            takes_all = kind == "subtree" or (kind == "subset" and arity > 0)
            for node in carriers.get(self.fragment.labels[part], []):
                if (not takes_all or tree.arities[node] == arity) and (
                    not arity or self._earliest(part, node)
                ):
                    hosts[part].setdefault(self._group(tree.parents[node]) if part else ANY, []).append(node)
        return hosts

    def _between(self, part: int, parent: int, first: int, end: int) -> list[int]:
        """The hosts of `part` from node `first` to before `end` that may serve as a child of `parent`."""
        hosts = self._hosts[part].get(self._group(parent), [])
        return hosts[bisect_left(hosts, first) : bisect_left(hosts, end)]

    def _group(self, parent: int) -> int:
        """Hosts are grouped by their parent, but for the elastic kernel, where any ancestor will do."""
        return ANY if self.settings.kind == "elastic" else parent

    def _branch(self, parent: int, node: int) -> int:
        """The child of `parent` that is `node` or above it."""
        children = self.tree.child_nodes[parent]
        return children[bisect_left(children, node + 1) - 1]

    def _after(self, parent: int, node: int) -> int:
        branch = self._branch(parent, node)
        return branch + self.tree.sizes[branch]

    def _earliest(self, part: int, node: int) -> list[int]:
        """The first node that each child of `part` can use, with `part` on `node`; empty if none fit."""
        firsts, first, end = [], node + 1, node + self.tree.sizes[node]
        for child in self.fragment.child_nodes[part]:
            if not (hosts := self._between(child, node, first, end)):
                return []
            firsts.append(first)
            first = self._after(node, hosts[0])
        return firsts

    def _room(self, part: int, node: int) -> tuple[list[int], list[int]]:
        """The range of nodes that each child of `part` can use, and still leave room for its siblings."""
        if (part, node) not in self._rooms:
            ends = [node + self.tree.sizes[node]]
            for child in self.fragment.child_nodes[part][:0:-1]:
                ends.append(self._branch(node, self._between(child, node, node + 1, ends[-1])[-1]))
            self._rooms[part, node] = self._earliest(part, node), ends[::-1]
        return self._rooms[part, node]

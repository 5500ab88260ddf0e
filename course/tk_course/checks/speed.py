"""Lesson 09."""

from collections.abc import Iterator
from functools import total_ordering
from itertools import product
from typing import Any

from sklearn.pipeline import Pipeline

from tk_data import balanced_draw, libreoffice
from tk_lib import Kernel, OrderedTreeKernel, Tree

from ..exercises.counterexample import trial_trees
from ..exercises.feedback import exercise, expect, expect_function, expect_kernel
from ..exercises.shortcuts import expect_own_work
from ..tables.recurrences import subtrees


@total_ordering
class Watched:
    """A label that notes each time that it is compared or looked up."""

    def __init__(self, number: int, looks: list[int]) -> None:
        self.number, self.looks = number, looks

    def _look(self) -> int:
        self.looks[0] += 1
        return self.number

    def __eq__(self, other: Any) -> bool:
        return bool(self._look() == other.number)

    def __lt__(self, other: Any) -> bool:
        return bool(self._look() < other.number)

    def __hash__(self) -> int:
        return self._look()


@exercise
def only_matching(matching_pairs: Any) -> str:
    def right(xs: list[Any], ys: list[Any]) -> list[tuple[int, int]]:
        return [(i, j) for i, x in enumerate(xs) for j, y in enumerate(ys) if x == y]

    def in_order(xs: list[Any], ys: list[Any]) -> list[tuple[int, ...]]:
        pairs = matching_pairs(xs, ys)
        expect(pairs is not None, "Your function gives None. Is a `return` missing?")
        return sorted(map(tuple, pairs))

    cases = [(list(xs), list(ys)) for xs, ys in [("a", "a"), ("ab", "ca"), ("a", "aba"), ("abab", "bbca")]]
    expect_function(
        in_order, right, cases, "Each pair is (place in xs, place in ys), and a label may repeat."
    )
    looks, size = [0], 400
    xs, ys = ([Watched(step * k % size, looks) for k in range(size)] for step in (3, 7))
    found, used = in_order(xs, ys), looks[0]
    expect(
        used < size * size / 5,
        f"The pairs are right, but on two lists of {size} labels your code looked at a label {used:,} times, "
        f"to find {size} pairs. Do not try each label against all the others: put one list in a dictionary.",
    )
    expect(found == right(xs, ys), "Use the labels as they are: they need not be strings.")
    return f"On two lists of {size} labels it looked at a label {used:,} times, not {size * size:,} times."


@exercise
def equal_subtrees(number_subtrees: Any) -> str:
    for tree in [*trial_trees("AB"), Tree.parse("(A (B (A B)) (B (A A)) (B A B) (B B A) (B (A B)))")]:
        numbers, parts = number_subtrees(tree), subtrees(tree)
        is_list = hasattr(numbers, "__len__") and len(numbers) == len(tree)
        expect(is_list, f"Return a list with one number for each node. For {tree} you gave {numbers!r}.")
        for i in range(len(tree)):
            expect(hasattr(numbers[i], "__index__"), f"Give each node a whole number, not {numbers[i]!r}.")
            for j in range(i):
                if (numbers[i] == numbers[j]) != (is_equal := parts[i] == parts[j]):
                    fault = (
                        "are equal, but get different numbers" if is_equal else "differ, but get one number"
                    )
                    expect(False, f"In {tree}, the subtrees {parts[j]} and {parts[i]} {fault}.", [tree])
    expect_own_work(
        number_subtrees, without=["subtree", "subtrees", "children", "sizes", "distinct_subtrees"]
    )
    page = max(libreoffice()[0], key=len)
    distinct = len(set(map(number_subtrees(page).__getitem__, range(len(page)))))
    expect(distinct == len(set(subtrees(page))), "It is right on small trees, but not on a whole page.")
    return f"One of the two giant pages has {len(page)} nodes, and only {distinct} distinct subtrees."


@exercise
def own_kernel(pair: Any, model: Any) -> str:
    is_pipeline = isinstance(model, Pipeline) and isinstance(model[0], Kernel) and len(model) == 2
    expect(is_pipeline, "`model` should be a pipeline of two steps: the kernel, and then the SVC.")
    kernels = list(_inside(model[0]))
    own = [kernel for kernel in kernels if type(kernel).pair is pair]
    expect(own, "The model's kernel does not contain a `PathKernel`. Plug yours in.")
    expect_own_work(pair)
    for decay in 1.0, 0.5:
        _expect_path_kernel(type(own[0]), decay)
    is_sum = hasattr(model[0], "terms") and any(isinstance(kernel, OrderedTreeKernel) for kernel in kernels)
    expect(is_sum, "Your kernel is right. Now give the model the sum of it and `OrderedTreeKernel()`.")
    expect(
        getattr(model[1], "kernel", None) == "precomputed",
        'The first step hands on a Gram matrix, so the second should be SVC(kernel="precomputed").',
    )
    pages, guides = libreoffice()
    drawn = balanced_draw(guides, 30)
    train, test = (
        ([pages[k] for k in half], [guides[k] for k in half]) for half in (drawn[::2], drawn[1::2])
    )
    right_ones = round(30 * model.fit(*train).score(*test))
    return f"Trained on 30 pages, your model names the guide of {right_ones} of 30 others. Guessing gets 15."


def _expect_path_kernel(answer: Any, decay: float) -> None:
    def right(a: Tree, b: Tree) -> float:
        return sum(decay ** len(x) for x, y in product(_paths(a), _paths(b)) if x == y)

    def cosine(a: Tree, b: Tree) -> float:
        return float(right(a, b) / (right(a, a) * right(b, b)) ** 0.5)

    def once(a: Tree, b: Tree) -> float:
        return sum(decay ** len(path) for path in {*_paths(a)} & {*_paths(b)})

    mistakes: dict[Any, str] = {
        cosine: "`pair` gives the raw value. The base class normalises it.",
        once: "A path that several nodes have counts once for each pair of them.",
        lambda a, b: right(a, b) / decay: "The root's path has one label, so it counts `decay`.",
    }
    hint = f"Here the decay is {decay}. Two nodes with equal paths of n labels count decay ** n."
    trees = trial_trees("AB")[:22] + trial_trees("AB")[-12:]
    expect_kernel(answer(decay=decay).pair, right, hint, mistakes, trees)


def _inside(kernel: Kernel) -> Iterator[Kernel]:
    yield kernel
    for part in kernel.parts():
        yield from _inside(part)


def _paths(tree: Tree) -> list[tuple[str, ...]]:
    return [(tree.label,), *((tree.label, *path) for child in tree.children for path in _paths(child))]

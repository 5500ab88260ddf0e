"""Checks for 06, extended trees."""

from collections.abc import Callable, Sequence
from functools import cache
from math import sqrt
from typing import Any

from tk_data.paragraphs import design_or_meta
from tk_lib import PartialTreeKernel, Tree
from tk_lib.text import graft

from ..exercises.feedback import exercise, expect, expect_function, expect_value
from ..exercises.shortcuts import expect_own_work
from ..tables.text_table import NEIGHBOUR, TextStudy

Forest = Sequence[Tree]


class OnSingleTrees:
    """A kernel that refuses whole forests, which the library's kernels would add up by themselves."""

    def __init__(self, kernel: PartialTreeKernel) -> None:
        self.kernel = kernel

    def __call__(self, x: Tree, y: Tree) -> float:
        return float(self.gram([x], [y])[0, 0])

    def gram(self, xs: Forest, ys: Forest | None = None) -> Any:
        single = all(isinstance(item, Tree) for item in [*xs, *(ys or [])])
        expect(single, "You gave `kernel` a whole forest. Call it on one pair of trees at a time, and add.")
        return self.kernel.gram(xs, ys)


@exercise
def forest_kernel(answer: Callable[..., float]) -> str:
    raw = PartialTreeKernel(normalize=False)
    a, b, c = map(Tree.parse, ["(A B)", "(A B C)", "(C A)"])

    def in_step(xs: Forest, ys: Forest) -> float:
        return sum(map(raw, xs, ys))

    def in_step_cosine(xs: Forest, ys: Forest) -> float:
        return in_step(xs, ys) / sqrt(in_step(xs, xs) * in_step(ys, ys))

    mistakes: dict[Callable[..., Any], str] = {
        raw: "That is the sum. Now divide it, so that a forest scores 1 with itself.",
        in_step_cosine: "You pair the trees off in order. Every tree must meet every tree.",
    }
    expect_function(
        lambda xs, ys: answer(OnSingleTrees(raw), xs, ys),
        PartialTreeKernel(),
        [([a], [a]), ([a], [b]), ([a], [a, b]), ([a, c], [c, b]), ([a, a, b], [c, b])],
        "Sum over all pairs of trees. Then normalise, by each forest's sum with itself.",
        mistakes,
    )
    expect_own_work(answer)
    return "It sees neither the order of the sentences nor anything that ties them together."


@exercise
def both_extensions(answer: Callable[..., Any]) -> str:
    def right(p: Tree, i: int, q: Tree, j: int, relation: str) -> tuple[Tree, Tree]:
        return graft(p, i, Tree(relation, [q.subtree(j)])), graft(q, j, Tree(relation, [p.subtree(i)]))

    def whole(p: Tree, i: int, q: Tree, j: int, relation: str) -> tuple[Tree, Tree]:
        return graft(p, i, Tree(relation, [q])), graft(q, j, Tree(relation, [p]))

    def unnamed(p: Tree, i: int, q: Tree, j: int, relation: str) -> tuple[Tree, Tree]:
        return graft(p, i, q.subtree(j)), graft(q, j, p.subtree(i))

    p, q = Tree.parse("(A (B C) D)"), Tree.parse("(E F (G H))")
    expect_function(
        answer,
        right,
        [(Tree("A"), 0, Tree("B"), 0, "cause"), (p, 1, q, 2, "cause"), (p, 3, q, 0, "contrast")],
        "Return two trees: p with a graft from q, then q with a graft from p.",
        {
            whole: "After the jump you only go down: graft the subtree at the arc's end, not the whole tree.",
            unnamed: "The relation's name is missing. It is a new node, between the host and the graft.",
        },
    )
    return "A fragment can now say which relation ties which two clauses."


@exercise
def forest_size(size: int) -> str:
    mistakes = {
        7: "That is every extension. Is one of them a piece of another?",
        5: "An arc gives two extensions, one in each direction; and count what is dropped with care.",
        4: "The sentence trees stay in the forest, beside the extensions.",
        3: "The forest has both the sentence trees and the extensions.",
    }
    expect_value(
        size, 6, "Count the sentences, add the extensions, and take away those not maximal.", mistakes
    )
    return (
        'Under "it", "the office" is a piece of "the old office", so that extension goes.\n'
        "`draw_extensions(paragraph)` draws the three that stay."
    )


@exercise
def accuracy_with_rules(accuracy: float) -> str:
    expect_value(
        accuracy,
        50,
        "Give the per cent of paragraphs classified rightly, after replacing each one's arcs by `link`'s. "
        "If it is high, the true arcs are still there.",
        {0.5: "That is the share; the question asks for per cent."},
    )
    return "A linker reads only the text, and twins have the same text. No linker could do better here."


@cache
def _neighbour_f(paired: bool) -> float:
    paragraphs, labels, topics = design_or_meta()
    study = TextStudy(paragraphs, labels, topics if paired else range(len(labels)), positive="design")
    return study.f(study.keyword_rows()[NEIGHBOUR])


@exercise
def split_pairs(f: float) -> str:
    split, paired = _neighbour_f(paired=False), _neighbour_f(paired=True)
    expect_value(
        f,
        split,
        'Score the nearest neighbour row with `f`, without rounding, and keep positive="design".',
        {paired: "That is F with the pairs still together. Give every paragraph a different group."},
        tolerance=1e-3,
    )
    return (
        f"F goes from {paired:.1f} to {split:.1f}. A paragraph's partner has its words and the other label."
    )

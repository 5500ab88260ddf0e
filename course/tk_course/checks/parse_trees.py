"""Lesson 01."""

from functools import partial
from math import prod
from typing import Any

from tk_data.paragraphs import design_or_meta
from tk_lib import SubsetTreeKernel, Tree

from ..exercises.feedback import exercise, expect, expect_kernel, expect_value
from ..exercises.shortcuts import expect_own_work
from ..tables.text_table import PLAIN, TextStudy
from .answers import expect_trees


@exercise
def fragment_count(count: Any) -> str:
    mistakes = {
        8: "Those are the fragments rooted at NP. Each of D, A and N is the root of one too.",
        4: "You counted whole subtrees only. A fragment may also stop at D, A or N.",
        9: "The three children's choices are independent, so they multiply: they do not add.",
        10: "One is missing. Did you count the fragment that stops at all three children?",
        14: "A word alone is no fragment: a fragment holds at least one whole production.",
    }
    expect_value(count, 11, "Count the fragments rooted at NP, then add those rooted lower down.", mistakes)
    return "2 × 2 × 2 at NP, and three below it. One more word doubled the count at NP."


def rooted(a: Tree, b: Tree, decay: float, below: float | None = None) -> float:
    """C(a, b). A common mistake gives the children another decay, `below`."""
    xs, ys = a.children, b.children
    if not xs or [a.label, *(x.label for x in xs)] != [b.label, *(y.label for y in ys)]:
        return 0
    return decay * prod(1 + rooted(x, y, below or decay) for x, y in zip(xs, ys, strict=True))


@exercise
def decayed_recurrence(function: Any) -> str:
    expect_own_work(function)
    for decay in (0.5, 0.3):
        mistakes: dict[Any, str] = {
            partial(rooted, decay=1): "That is the plain count: `decay` has no effect yet.",
            partial(rooted, decay=decay, below=1): (
                "Only the top production pays. Call your own function on the children, with `decay`."
            ),
        }
        hint = "Each production of a fragment costs one factor of `decay`, however many children it has."
        expect_kernel(function, partial(rooted, decay=decay), hint, mistakes, decay=decay)
    return "One factor at each level of the recursion makes one factor for each production."


@exercise
def nothing_shared(first: Any, second: Any) -> str:
    expect_trees(first, second)
    pair = [first, second]
    expect(first.label == second.label, "The two roots should have the same label.", pair)
    expect(sorted(first.labels) == sorted(second.labels), "Use each label as often in both trees.", pair)
    expect(len(first) >= 3, "Use at least three nodes, so that each tree has a shape.", pair)
    value = SubsetTreeKernel(decay=1, normalize=False)(first, second)
    expect(value == 0, f"Their kernel is {value:g}, so some production is still in both trees.", pair)
    return "A production matches whole or not at all. Lesson 02 removes that limit."


@exercise
def grammar_alone(f: Any) -> str:
    def score(**options: Any) -> float:
        study = TextStudy(*design_or_meta(), "design", {"subset": SubsetTreeKernel()}, **options)
        return study.f(study.tree_rows([PLAIN])[PLAIN])

    with_words, without = score(), score(words=None)
    mistakes = {with_words: "That is the score with the words. Make a new study, with `words=None`."}
    hint = "Change only `words`, and keep `kernels`. Give the F that `.f(...)` returns, without rounding."
    expect_value(f, without, hint, mistakes, tolerance=1e-3)
    return f"F is {with_words:.1f} with the words and {without:.1f} without them; guessing gets about 50."

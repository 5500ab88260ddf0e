"""Checks for 05, node marking."""

from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

from tk_lib import NodeMarker, OrderedTreeKernel, Tree
from tk_lib.marking import AnchoredKernel, MarkedTreeKernel
from tk_lib.readers import Page

from ..exercises.feedback import exercise, expect, expect_function, expect_value
from ..tables.node_marking import measures, shop_pages

Marks = Sequence[Sequence[int]]


@exercise
def precision_and_recall(answer: Callable[..., Any]) -> str:
    def right(found: Marks, true: Marks) -> tuple[float, float]:
        precision, recall, _ = measures(found, true)
        return precision / 100, recall / 100

    def pooled(found: Marks, true: Marks) -> tuple[float, float]:
        hits = len({node for nodes in found for node in nodes} & {node for nodes in true for node in nodes})
        return hits / sum(map(len, found)), hits / sum(map(len, true))

    mistakes: dict[Callable[..., Any], str] = {
        lambda found, true: right(true, found): "The two are swapped: precision divides by the marks given.",
        pooled: "Node 3 of one tree is not node 3 of another. Compare tree by tree.",
    }
    cases = [
        ([[3]], [[3]]),
        ([[3, 5]], [[3]]),
        ([[3], [4]], [[4], [3]]),
        ([[1, 2, 6], [], [2]], [[2], [4], [2]]),
    ]
    expect_function(
        answer, right, cases, "Both divide the right marks: by those given, and by those wanted.", mistakes
    )
    return "The paper's own formula would divide by zero in the rows where it reports 100%."


@exercise
def anchored_count(count: Any) -> str:
    candidate: Any = Tree.parse("(A B (C D) E)"), 2
    kernel = OrderedTreeKernel(1.0, normalize=False)
    mistakes = {
        12: "You left out the fragments whose root is the mark. They are the 1 in O.",
        10: "You left out the fragments that stop at the mark. They are the 1 in 1 + W.",
        9: "A fragment that holds A may keep B or not, and also E or not.",
        MarkedTreeKernel(kernel)(
            candidate, candidate
        ): "That counts all fragments. Keep those with the mark.",
    }
    right = AnchoredKernel(kernel)(candidate, candidate)
    expect_value(
        count, right, "Count the ways above the mark, then the ways below it, and multiply.", mistakes
    )
    return "There are 5 ways above the mark and 3 below it."


@exercise
def one_per_page(answer: Callable[..., Any]) -> str:
    def right(scores: dict[int, float]) -> list[int]:
        return sorted(scores, key=scores.__getitem__)[-1:]

    def only_positive(scores: dict[int, float]) -> list[int]:
        return [node for node in right(scores) if scores[node] > 0]

    mistakes: dict[Callable[..., Any], str] = {
        only_positive: "Mark the best candidate even when its score is negative: that is half of the gain.",
        lambda scores: sorted(scores)[-1:]: "You took the largest node index. Compare the scores.",
    }
    cases = [({4: 0.5},), ({4: 0.9, 7: 0.2},), ({2: -0.8, 5: -0.1, 9: -0.6},), ({},)]
    expect_function(
        answer, right, cases, "Return a list of one node, or of none if there is no candidate.", mistakes
    )
    return "Only the order of the scores within a page matters now."


@exercise
def prices(answer: Callable[..., Any]) -> str:
    pages = shop_pages()
    new = [page.replace("€", "£") for page in pages[3:]]

    def texts(css: str) -> list[str]:
        return [page.element(page.select(css)[0]).text for page in map(Page.from_html, new)]

    with (
        patch.object(NodeMarker, "predict", autospec=True, side_effect=NodeMarker.predict) as predict,
        patch.object(
            NodeMarker, "decision_function", autospec=True, side_effect=NodeMarker.decision_function
        ) as score,
    ):
        found = answer(pages[:3], list(new))
    expect(isinstance(found, list) and all(isinstance(x, str) for x in found), "Return a list of strings.")
    expect(
        found == texts(".price") or not set(found) <= {*texts(".price"), *texts(".was")},
        f"You found {found}, which misses a price or takes an old one. By tags alone the two look alike.",
    )
    expect_value(
        found, texts(".price"), f"You found {found}. Give the text of the marked node of each new page."
    )
    expect(predict.called or score.called, "Let the marker find the prices on the new pages, not a selector.")
    return "With the class in its label, the price is the only candidate left."

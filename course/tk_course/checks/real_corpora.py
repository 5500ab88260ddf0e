"""Checks for 07, real corpora."""

from collections.abc import Callable, Sequence
from typing import Any

from tk_lib import Tree
from tk_lib.text import Arc, Paragraph, Sentence, Span, Word

from ..exercises.feedback import exercise, expect_function, expect_value


@exercise
def resample(answer: Callable[..., Any]) -> str:
    def right(documents: Sequence[str], drawn: Sequence[str]) -> list[int]:
        return sorted(item for item, name in enumerate(documents) for _ in range(drawn.count(name)))

    def once(documents: Sequence[str], drawn: Sequence[str]) -> list[int]:
        return sorted(set(right(documents, drawn)))

    def first(documents: Sequence[str], drawn: Sequence[str]) -> list[int]:
        return sorted(map(documents.index, drawn))

    expect_function(
        lambda documents, drawn: sorted(answer(documents, drawn)),
        right,
        [(["a", "b"], ["b", "a"]), (["a", "a", "b"], ["a", "b"]), (["a", "b", "a", "c"], ["a", "c", "a"])],
        "Return the positions of all the paragraphs of each drawn document.",
        {
            once: "A document that is drawn twice counts twice.",
            first: "A document brings all its paragraphs, not only the first.",
        },
    )
    return "Drawing single paragraphs would treat them as independent, and make the intervals too narrow."


@exercise
def roles_tree(answer: Callable[..., Any]) -> str:
    def tree(paragraph: Paragraph, arcs: Sequence[Arc], swapped: bool = False) -> Tree:
        ends = [(arc.source, arc.target) if swapped else (arc.target, arc.source) for arc in arcs]
        roles = [[paragraph.head_word(span).relation for span in spans] for spans in ends]
        return Tree("roles", [Tree(before, [after]) for before, after in roles])

    def coref(paragraph: Paragraph) -> list[Arc]:
        return [arc for arc in paragraph.arcs if arc.kind == "coref"]

    first = Sentence([Word("Rent", head=-1, relation="root"), Word("it", head=0, relation="obj")])
    second = Sentence([Word("It", head=1, relation="nsubj"), Word("leaks", head=-1, relation="root")])
    arcs = [Arc("coref", Span(1, 0, 1), Span(0, 1, 2)), Arc("rst", Span(1, 0, 2), Span(0, 0, 2), "comment")]
    expect_function(
        answer,
        lambda p: tree(p, coref(p)),
        [(Paragraph([first, second], arcs[:count]),) for count in (1, 2, 0)],
        "The root has one child for each coreference arc: the earlier mention's role, over the later one's.",
        {
            lambda p: tree(p, p.arcs): "Leave out the RST arcs.",
            lambda p: tree(p, coref(p), True): "An arc points backwards: its target is the earlier mention.",
        },
    )
    return "This is the entity grid of coherence models, as a tree. Try it with `add_to_trees`."


@exercise
def rare_precision(precision: float) -> str:
    mistakes = {
        90: "That is the precision with equal classes. Now there are nine guides for each design document.",
        0.5: "That is the right share, but as a fraction. Give it in per cent.",
    }
    expect_value(precision, 50, "Count the right and the wrong alarms among 1000 paragraphs.", mistakes, 0.01)
    return "The classifier is no worse, yet its F falls from 90 to 64. An F means little without its balance."


@exercise
def unseen_accuracy(answer: Callable[..., Any]) -> str:
    def accuracy(chosen: Callable[[Tree, Sequence[Tree]], bool]) -> Callable[..., float]:
        def score(train: Sequence[Tree], test: Sequence[Tree], right: Sequence[bool]) -> float:
            kept = [hit for tree, hit in zip(test, right, strict=True) if chosen(tree, train)]
            return 100 * sum(kept) / len(kept)

        return score

    a, b, c = map(Tree.parse, ["(A B)", "(A C)", "(A B C)"])
    expect_function(
        answer,
        accuracy(lambda tree, train: tree not in train),
        [([a], [a, b], [True, False]), ([a, a], [b, Tree("A", ["B"]), c, c], [False, True, True, True])],
        "Keep the test trees that equal no training tree, and give the share that were right, in per cent.",
        {
            accuracy(lambda tree, train: True): "That is the accuracy on all the test trees.",
            accuracy(lambda tree, train: tree in train): "Those are the trees that training has seen.",
        },
    )
    return "Look for repeats between training and test data before you trust any benchmark."

"""Teach a node marker by clicking."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from textwrap import shorten
from typing import Any

import traitlets
from sklearn.base import clone

import tk_lib
from tk_lib import Tree
from tk_lib.drawing import draw
from tk_lib.layout import box_text, printable
from tk_lib.readers import Page

from .base import Json, LiveWidget, as_tree, describe, static
from .sheet import WHOLE, Sheet

AT_ONCE = 4  # pages on show
LISTED = 200  # candidates listed under a page

Marks = Iterable[Iterable[int]] | Mapping[int, Iterable[int]]


class MarkingEditor(LiveWidget):
    """Click the wanted node on a few pages, and see what `marker` then predicts on the others.

    `pages` are `Page`s, `Tree`s, brackets or HTML. `marks` holds the marked nodes of the first pages, or
    maps a page's position to them. Pages with a mark are the training set; the rest get `predictions`.
    """

    _esm = static("dom.js", "link.js", "canvas.js", "marking.js")
    _css = static("base.css", "marking.css")

    marks = traitlets.Any(help="For each page, its marked nodes.")
    marker = traitlets.Any(help="The NodeMarker to train. It is cloned, and stays as it is.")
    predictions = traitlets.Any(
        read_only=True, help="For each page its predicted nodes, or None if not predicted."
    )
    fitted = traitlets.Any(read_only=True, help="The trained copy of the marker, or None.")
    _state = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        pages: Iterable[Page | Tree | str],
        marks: Marks | None = None,
        marker: "tk_lib.NodeMarker | None" = None,
        **traits: Any,
    ) -> None:
        if isinstance(pages, Page | Tree | str) or not (pages := list(pages)):
            raise ValueError("give a list of at least one page")
        self.pages = [_as_page(page) for page in pages]
        self.trees = [page.tree if isinstance(page, Page) else page for page in self.pages]
        self._labels = sorted({label for tree in self.trees for label in tree.labels})
        self._sheets: dict[int, Sheet] = {}
        self._first = 0  # of the pages on show
        self._sought: int | None = None  # the label chosen under "Find"
        super().__init__(
            marks={} if marks is None else marks,
            marker=tk_lib.NodeMarker() if marker is None else marker,
            **traits,
        )
        self._learn()
        self.observe(self._learn, ["marks", "marker"])

    @traitlets.validate("marks")
    def _check_marks(self, proposal: Any) -> list[list[int]]:
        given = proposal.value
        marks: list[list[int]] = [[] for _ in self.trees]
        for page, nodes in given.items() if isinstance(given, Mapping) else enumerate(given):
            if page not in range(len(marks)):
                raise ValueError(f"there are marks for page {page!r}, but only {len(marks)} pages")
            if not isinstance(nodes, Iterable):
                raise ValueError(f"the marks of page {page} must be a list of nodes, not {nodes!r}")
            for node in nodes:
                if not isinstance(node, Integral) or not 0 <= int(node) < len(self.trees[page]):
                    raise ValueError(f"page {page} has {len(self.trees[page])} nodes, and no node {node!r}")
                marks[page].append(int(node))
        return [sorted(set(nodes)) for nodes in marks]

    def _learn(self, _change: object = None) -> None:
        with self._lock:
            taught = [page for page, nodes in enumerate(self.marks) if nodes]
            others = [page for page, nodes in enumerate(self.marks) if not nodes]
            predictions: list[list[int] | None] = [None] * len(self.trees)
            fitted, error = None, ""
            try:
                if taught:
                    fitted = clone(self.marker).fit(
                        [self.trees[p] for p in taught], [self.marks[p] for p in taught]
                    )
                if fitted is not None and others:
                    for page, nodes in zip(
                        others, fitted.predict([self.trees[p] for p in others]), strict=True
                    ):
                        predictions[page] = list(map(int, nodes))
            except (Exception, KeyboardInterrupt) as failure:
                fitted, error = None, describe(failure)
            self._show(predictions, error)
            self._publish(predictions=predictions, fitted=fitted, error=error)

    def _show(self, predictions: list[list[int] | None], error: str) -> None:
        marked = {
            tree.labels[node] for tree, nodes in zip(self.trees, self.marks, strict=True) for node in nodes
        }
        labels = marked if self._sought is None else {self._labels[self._sought]}
        on_show = range(len(self.trees))[self._first : self._first + AT_ONCE]
        self._state = {
            "cards": [self._card(page, labels, predictions[page]) for page in on_show],
            "pages": [_verdict(*pair) for pair in zip(self.marks, predictions, strict=True)],
            "labels": list(map(box_text, self._labels)),
            "summary": _summary(self.marks, predictions),
            "error": error,
        }

    def _card(self, page: int, labels: set[str], predicted: list[int] | None) -> Json:
        tree, marked = self.trees[page], self.marks[page]
        candidates = [node for node, label in enumerate(tree.labels) if label in labels]
        wanted = list(dict.fromkeys([*marked, *(predicted or []), *candidates]))
        listed = sorted(wanted[:LISTED])
        if page not in self._sheets:  # of a large page, only the way to the candidates is drawn
            self._sheets[page] = (
                Sheet(tree, frozenset([0])) if listed and len(tree) > WHOLE else Sheet.of(tree)
            )
        self._sheets[page] = self._sheets[page].revealing(listed)
        return {
            "page": page,
            "view": self._sheets[page].view | {"text": ""},
            "marked": marked,
            "predicted": predicted or [],
            "listed": [[node, self._about(page, node)] for node in listed],
            "unlisted": len(wanted) - len(listed),
        }

    def _about(self, page: int, node: int) -> str:
        """A node in one line: its element's attributes and text, or else its place."""
        source, tree = self.pages[page], self.trees[page]
        if isinstance(source, Tree):
            above = f" under {box_text(tree.labels[tree.parents[node]])}" if node else ""
            return f"{box_text(tree.labels[node])}{above}, node {node}"
        element = source.element(node)
        attributes = "".join(f' {name}="{_brief(value)}"' for name, value in element.attributes.items())
        return printable(f"<{element.tag}{attributes}> {shorten(element.text[:200], 80, placeholder='…')}")

    def _ask_mark(self, page: int, node: int) -> None:
        marks = list(self.marks)
        if not any(marks) and self._sought is None:  # the first mark says what to look for on the other pages
            self._sheets = {page: self._sheets[page]}
        marks[page] = set(marks[page]) ^ {node}
        self.marks = marks

    def _ask_clear(self) -> None:
        self.marks = {}

    def _ask_turn(self, page: int) -> None:
        self._first = page - page % AT_ONCE
        self._show(self.predictions, self.error)

    def _ask_find(self, label: int | None) -> None:
        self._sought, self._sheets = label, {}
        self._show(self.predictions, self.error)

    def _ask_fold(self, page: int, node: int) -> None:
        self._sheets[page] = self._sheets[page].fold(node)
        self._show(self.predictions, self.error)

    def _ask_about(self, page: int, node: int) -> Json:
        source = self.pages[page]
        path = printable(source.element(node).path) if isinstance(source, Page) else ""
        return {"about": self._about(page, node), "path": path}

    def _picture(self) -> str:
        """One marked page, and two others."""
        taught = [page for page, nodes in enumerate(self.marks) if nodes][:1]
        pages = (taught + [page for page, nodes in enumerate(self.marks) if not nodes])[:3]
        return draw(
            [self.trees[page] for page in pages],
            [f"page {page}: {_verdict(self.marks[page], self.predictions[page])['text']}" for page in pages],
            [{"blue": self.marks[page], "orange": self.predictions[page] or []} for page in pages],
            title=self.error or _summary(self.marks, self.predictions),
            max_nodes=14,
        ).svg

    def __repr__(self) -> str:
        return f"<MarkingEditor. {self.error or _summary(self.marks, self.predictions)}>"


def _as_page(page: Page | Tree | str) -> Page | Tree:
    if isinstance(page, str) and page.lstrip().startswith("<"):
        return Page.from_html(page)
    return page if isinstance(page, Page) else as_tree(page)


def _brief(value: str) -> str:
    """An address differs from others at its end."""
    return value if len(value) <= 36 else f"…{value[-35:]}" if "/" in value else f"{value[:35]}…"


def _verdict(marked: list[int], predicted: list[int] | None) -> Json:
    if marked:
        return {"kind": "marked", "text": f"{len(marked)} marked"}
    if predicted:
        return {"kind": "predicted", "text": f"{len(predicted)} predicted"}
    return {"kind": "blank", "text": "no mark yet" if predicted is None else "nothing predicted"}


def _summary(marks: list[list[int]], predictions: list[list[int] | None]) -> str:
    taught = sum(map(bool, marks))
    if not taught:
        return "Click the node that you want, on any page."
    found = f"Found on {sum(map(bool, predictions))} of the other {len(marks) - taught}."
    return f"Marked on {taught} of {len(marks)} pages. {found if taught < len(marks) else ''}".strip()

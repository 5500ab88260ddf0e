"""Teach a node marker by clicking."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from textwrap import shorten
from typing import Any

import traitlets
from sklearn.base import clone

import tk_lib
from tk_lib import Tree
from tk_lib.drawing import draw
from tk_lib.drawing.layout import box_text, printable
from tk_lib.readers import Page

from .base import Json, LiveWidget, describe, static
from .pages import Pages, Sources
from .sheet import WHOLE, Sheet

AT_ONCE = 4  # pages on show
PICTURED = 12  # taught pages in the static picture
LISTED = 200  # candidates listed under a page

Marks = Iterable[Iterable[int]] | Mapping[int, Iterable[int]]


@dataclass(frozen=True, eq=False)
class Step:
    """`taught` maps a page's position to its marked nodes. An empty list says that the page has none."""

    taught: dict[int, list[int]]


class MarkingEditor(LiveWidget[Step]):
    """Click the wanted node on a few pages, and see what a marker then predicts on the others.

    In JupyterLab and Notebook 7, your marks are kept beside the notebook, and come back when the cell runs
    again with the same arguments.

    Parameters
    ----------
    pages : path, list or dict
        A folder or archive of HTML files; or a list of `Path`s, `Page`s, `Tree`s, HTML or brackets;
        or a dict from names to these.
    marks : list or dict, optional
        The marked nodes of the first pages, or a dict from a page's position to its marked nodes.
    marker : NodeMarker, optional
        The marker to train, by default `NodeMarker()`. It is cloned, and stays as it is.
    none_on : list of int, optional
        The positions of pages that have no such node. The marker learns from them too.
    **traits
        First values of other traits.

    Attributes
    ----------
    pages, trees, names : list
        Each page, its tree, and its file's name.
    marks : list of list of int
        Each page's marked nodes. This, `none_on` and `marker` can be read, set and observed.
    predictions : list
        Each page's predicted nodes; None for a taught page, and before the first mark.
    fitted : NodeMarker or None
        The trained copy of the marker.
    error : str
        Why training failed, or "".

    Examples
    --------
    >>> pages = ["(body (div img) (p img))", "(body (p img) (div img) (p img))"]
    >>> MarkingEditor(pages, marks=[[2]]).predictions
    [None, [4]]
    """

    _esm = static("dom.js", "link.js", "kept.js", "canvas.js", "marking.js")
    _css = static("base.css", "marking.css")

    marks = traitlets.Any(help="For each page, its marked nodes.")
    none_on = traitlets.Any(help="The positions of pages that are taught to have no such node.")
    marker = traitlets.Any(help="The NodeMarker to train. It is cloned, and stays as it is.")
    predictions = traitlets.Any(
        read_only=True, help="For each page its predicted nodes, or None if not predicted."
    )
    fitted = traitlets.Any(read_only=True, help="The trained copy of the marker, or None.")
    _state = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        pages: Sources,
        marks: Marks | None = None,
        marker: "tk_lib.NodeMarker | None" = None,
        none_on: Iterable[int] = (),
        **traits: Any,
    ) -> None:
        self._pages = Pages.read(pages)
        self.pages, self.names = self._pages.pages, self._pages.names
        self.trees = [page.tree if isinstance(page, Page) else page for page in self.pages]
        self._labels = sorted({label for tree in self.trees for label in tree.labels})
        self._sheets: dict[int, Sheet] = {}
        self._leftmost = 0  # of the pages on show
        self._sought: int | None = None  # the label chosen under "Find"
        super().__init__(
            marks={} if marks is None else marks,
            none_on=none_on,
            marker=tk_lib.NodeMarker() if marker is None else marker,
            **traits,
        )
        first = Step({page: [] for page in self.none_on} | self._marked())
        # The marker is left out: marks are as true for one marker as for another.
        self._begin(first, [self._pages.argument, self._dump(first)])
        self.observe(self._set_from_python, ["marks", "none_on", "marker"])

    def _marked(self) -> dict[int, list[int]]:
        return {page: nodes for page, nodes in enumerate(self.marks) if nodes}

    def _dump(self, step: Step) -> Json:
        return {"marks": {self._pages.keys[page]: nodes for page, nodes in sorted(step.taught.items())}}

    def _load(self, work: Json) -> Step:
        kept = {page: work["marks"][key] for page, key in enumerate(self._pages.keys) if key in work["marks"]}
        marks = self._checked(kept)
        return Step({page: marks[page] for page in kept})

    @traitlets.validate("marks")
    def _check_marks(self, proposal: Any) -> list[list[int]]:
        return self._checked(proposal.value)

    @traitlets.validate("none_on")
    def _check_none_on(self, proposal: Any) -> list[int]:
        pages = set(proposal.value)
        self._checked(dict.fromkeys(pages, ()))
        return sorted(map(int, pages))

    def _checked(self, given: Marks) -> list[list[int]]:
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

    def _set_from_python(self, change: Any) -> None:
        with self._lock:
            marked, empty = self._marked(), {page: list[int]() for page in self.none_on}
            taught = marked | empty if change.name == "none_on" else empty | marked
            if taught != self._history.now.taught:
                self._commit(Step(taught))
            elif change.name == "marker":
                self._show()
                self._take_snapshot()

    def _show(self) -> None:
        taught = dict(sorted(self._history.now.taught.items()))
        others = [page for page in range(len(self.trees)) if page not in taught]
        predictions: list[list[int] | None] = [None] * len(self.trees)
        fitted, error = None, ""
        try:
            if any(taught.values()):
                fitted = clone(self.marker).fit([self.trees[page] for page in taught], list(taught.values()))
            if fitted is not None and others:
                for page, nodes in zip(others, fitted.predict([self.trees[p] for p in others]), strict=True):
                    predictions[page] = list(map(int, nodes))
        except (Exception, KeyboardInterrupt) as failure:
            fitted, error = None, describe(failure)
        self._draw(predictions, error)
        self._publish(
            marks=taught,
            none_on=[page for page, nodes in taught.items() if not nodes],
            predictions=predictions,
            fitted=fitted,
            error=error,
        )

    def _draw(self, predictions: list[list[int] | None], error: str) -> None:
        taught = self._history.now.taught
        marked = {self.trees[page].labels[node] for page, nodes in taught.items() for node in nodes}
        labels = marked if self._sought is None else {self._labels[self._sought]}
        on_show = range(len(self.trees))[self._leftmost : self._leftmost + AT_ONCE]
        self._state = {
            "cards": [self._card(page, labels, predictions[page]) for page in on_show],
            "pages": [_verdict(taught.get(page), nodes) for page, nodes in enumerate(predictions)],
            "names": list(map(printable, self.names)),
            "labels": list(map(box_text, self._labels)),
            "summary": _progress(taught, predictions),
            "error": error,
        }

    def _card(self, page: int, labels: set[str], predicted: list[int] | None) -> Json:
        tree, marked = self.trees[page], self._history.now.taught.get(page, [])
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
        taught = dict(self._history.now.taught)
        if (
            not any(taught.values()) and self._sought is None
        ):  # the first mark says what to look for elsewhere
            self._sheets = {shown: sheet for shown, sheet in self._sheets.items() if shown == page}
        if nodes := sorted(set(taught.pop(page, [])) ^ {node}):
            taught[page] = nodes
        self._commit(Step(taught))

    def _ask_none(self, page: int) -> None:
        taught = dict(self._history.now.taught)
        if taught.pop(page, None) != []:
            taught[page] = []
        self._commit(Step(taught))

    def _ask_clear(self) -> None:
        if self._history.now.taught:
            self._keeper.continuing = False  # the marks stay under "Earlier work", also after a restart
            self._commit(Step({}))

    def _ask_turn(self, page: int) -> None:
        self._leftmost = page - page % AT_ONCE
        self._draw(self.predictions, self.error)

    def _ask_find(self, label: int | None) -> None:
        self._sought, self._sheets = label, {}
        self._draw(self.predictions, self.error)

    def _ask_fold(self, page: int, node: int) -> None:
        self._sheets[page] = self._sheets[page].fold(node)
        self._draw(self.predictions, self.error)

    def _ask_about(self, page: int, node: int) -> Json:
        source = self.pages[page]
        path = printable(source.element(node).path) if isinstance(source, Page) else ""
        return {"about": self._about(page, node), "path": path}

    def _summary(self) -> str:
        return str(self.error) or _progress(self._history.now.taught, self.predictions)

    def _picture(self) -> Json:
        """The first taught pages, and two others."""
        taught, predicted = self._history.now.taught, self.predictions
        others = [page for page in range(len(self.trees)) if page not in taught]
        pages = sorted(taught)[:PICTURED] + others[: 2 if taught else 3]
        picture = draw(
            [self.trees[page] for page in pages],
            [f"{self.names[page]}: {_verdict(taught.get(page), predicted[page])['text']}" for page in pages],
            [{"blue": taught.get(page, []), "orange": predicted[page] or []} for page in pages],
            title=self._summary(),
            max_nodes=14,
        )
        return {"image/svg+xml": picture.svg}


def _brief(value: str) -> str:
    """An address differs from others at its end."""
    return value if len(value) <= 36 else f"…{value[-35:]}" if "/" in value else f"{value[:35]}…"


def _verdict(marked: list[int] | None, predicted: list[int] | None) -> Json:
    if marked:
        return {"kind": "marked", "text": f"{len(marked)} marked"}
    if marked is not None:
        return {"kind": "none", "text": "has none"}
    if predicted:
        return {"kind": "predicted", "text": f"{len(predicted)} predicted"}
    return {"kind": "blank", "text": "no mark yet" if predicted is None else "nothing predicted"}


def _progress(taught: dict[int, list[int]], predictions: list[list[int] | None]) -> str:
    marked, others = sum(map(bool, taught.values())), len(predictions) - len(taught)
    if not marked:
        return "Click the node that you want, on any page."
    none = f", none on {len(taught) - marked}" * (marked < len(taught))
    found = f" Found on {sum(map(bool, predictions))} of the other {others}." * (others > 0)
    return f"Marked on {marked} of {len(predictions)} pages{none}.{found}"

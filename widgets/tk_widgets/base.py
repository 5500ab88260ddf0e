"""What both widgets share: their files, and how they answer the browser."""

from collections.abc import Callable
from importlib.resources import files
from threading import RLock
from typing import Any

import anywidget
import traitlets

from tk_lib import Tree

Json = dict[str, Any]


def static(*names: str) -> str:
    """Files joined into one text: anywidget loads a single module, which cannot import its neighbours."""
    return "\n".join((files("tk_widgets") / "static" / name).read_text(encoding="utf-8") for name in names)


def as_tree(source: Tree | str) -> Tree:
    """A tree from brackets or HTML."""
    if isinstance(source, Tree):
        return source
    if not isinstance(source, str):
        raise ValueError(f"expected a Tree, brackets or HTML, not {type(source).__name__}")
    return Tree.from_html(source) if source.lstrip().startswith("<") else Tree.parse(source)


def describe(error: BaseException) -> str:
    """The library's own refusals are written for users; anything else needs its type to be understood."""
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


class LiveWidget(anywidget.AnyWidget):
    """A request `{"ask": "x", ...}` calls the method `_ask_x(...)`, and always gets one reply.

    Jupyter shows an exception in a callback nowhere, so the reply carries it to the widget.
    """

    error = traitlets.Unicode(read_only=True, help="Why there is no result; empty when there is one.")

    def __init__(self, **traits: Any) -> None:
        self._lock = RLock()  # requests can arrive on another thread than the one that runs cells
        super().__init__(**traits)
        self.on_msg(self._answer)

    def _answer(self, _widget: object, request: Json, _buffers: object) -> None:
        reply: Json = {"id": request.pop("id")}
        try:
            handler: Callable[..., Json | None] = getattr(self, f"_ask_{request.pop('ask')}")
            with self._lock:
                reply |= handler(**request) or {}
        except (Exception, KeyboardInterrupt) as error:
            reply["error"] = describe(error)
        buffers = reply.pop("buffers", None)
        self.send(reply, buffers)

    def _publish(self, **values: Any) -> None:
        """Set several traits, so that no observer sees some changed and others not."""
        with self.hold_trait_notifications():
            for name, value in values.items():
                self.set_trait(name, value)

    def _picture(self) -> str:
        """The SVG that stands in where no widget runs."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        return bundle and (bundle[0] | {"image/svg+xml": self._picture()}, bundle[1])

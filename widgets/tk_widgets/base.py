"""What all widgets share: how they answer the browser, undo, and keep their user's work."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from importlib.resources import files
from threading import RLock
from typing import Any, Generic, cast

import anywidget
import traitlets

from .history import History, Step
from .keeper import Keeper
from .work_file import Entry

Json = dict[str, Any]


def static(*names: str) -> str:
    """Files joined into one text: anywidget loads a single module, which cannot import its neighbours."""
    return "\n".join((files("tk_widgets") / "static" / name).read_text(encoding="utf-8") for name in names)


def describe(error: BaseException) -> str:
    """The library's own refusals are written for users; anything else needs its type to be understood."""
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


class LiveWidget(anywidget.AnyWidget, Generic[Step]):
    """A widget whose state is a history of steps, of which the present one is kept on disk.

    A subclass calls `_begin` once, calls `_commit` for each change, and defines `_show` and `_picture`.
    If its steps are not JSON, it also defines `_dump` and `_load`.

    A request `{"ask": "x", ...}` calls the method `_ask_x(...)`, and always gets one reply.
    Jupyter shows an exception in a callback nowhere, so the reply carries it to the widget.
    """

    error = traitlets.Unicode(read_only=True, help="Why there is no result; empty when there is one.")
    _kept = traitlets.Dict(help="What the bar about kept work shows.").tag(sync=True)
    _snapshot = traitlets.Dict(help="The output that a saved notebook gets in our place.").tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        self._lock = RLock()  # requests can arrive on another thread than the one that runs cells
        self._answering = False
        super().__init__(**traits)
        self.on_msg(self._answer)

    def _show(self) -> None:
        """Bring the browser and the public traits in line with `self._history.now`."""
        raise NotImplementedError

    def _picture(self) -> Json:
        """What stands in where no widget runs: "image/svg+xml" or "text/html", and its text."""
        raise NotImplementedError

    def _summary(self) -> str:
        """The present step in one line."""
        raise NotImplementedError

    def _dump(self, step: Step) -> Json:
        """The user's work in a step, as JSON."""
        return cast(Json, step)

    def _load(self, work: Json) -> Step:
        """The reverse of `_dump`. It leaves out whatever no longer fits, or raises an exception."""
        return cast(Step, work)

    def _begin(self, first: Step, arguments: Any) -> None:
        """Show the work that was kept for these `arguments`, or else `first`, the step that they give."""
        self._first, self._history = first, History(first)
        self._keeper, self._notice = Keeper(type(self).__name__, arguments), ""
        if entry := self._keeper.current:
            try:
                self._history = History(self._restored(entry))
            except Exception as error:
                self._keeper.continuing = False
                self._notice = f"Your work could not be restored: {describe(error)}."
        elif any(entry.arguments for entry in self._keeper.record.entries):
            self._notice = "The cell's arguments have changed, so this starts from them."
        self._show()
        self._report()

    def _restored(self, entry: Entry) -> Step:
        step = self._load(entry.work)
        self._notice = "Your work is restored."
        if self._dump(step) != entry.work:
            self._keeper.continuing = False  # so that the whole of it stays in the file
            self._notice = "Your work is restored in part: the rest does not fit what the cell now gives."
        return step

    def _commit(self, step: Step, gesture: str | None = None) -> None:
        """Make a change that can be undone."""
        with self._lock:
            self._history.add(step, gesture)
            try:
                self._show()
            finally:
                if not self._answering:
                    self._changed_by_code()

    def _changed_by_code(self) -> None:
        """Code runs again with its cell, so its changes need no keeping, and must not replace the user's."""
        if (entry := self._keeper.current) and entry.work != self._dump(self._history.now):
            self._keeper.continuing = False
            self._notice = "Code has changed this since your last edit."
        self._report()

    def _answer(self, _widget: object, request: Json, _buffers: object) -> None:
        reply: Json = {"id": request.pop("id")}
        with self._lock:
            before, self._answering = self._history.now, True
            self._notice, notice = "", self._notice
            try:
                try:
                    handler: Callable[..., Json | None] = getattr(self, f"_ask_{request.pop('ask')}")
                    reply |= handler(**request) or {}
                finally:  # an observer may fail after the change is made
                    self._answering = False
                    if self._history.now is before:
                        self._notice = notice
                    else:
                        self._keep()
            except (Exception, KeyboardInterrupt) as error:
                reply["error"] = describe(error)
        buffers = reply.pop("buffers", None)
        self.send(reply, buffers)

    def _keep(self) -> None:
        work = self._dump(self._history.now)
        self._keeper.save(None if work == self._dump(self._first) else work, self._summary())
        self._report()

    def _report(self) -> None:
        work, current = self._dump(self._history.now), self._keeper.current
        earlier = [entry for entry in self._keeper.record.entries if entry.work != work]
        with self.hold_sync():
            self._kept = {
                "notice": self._notice,
                "warning": self._keeper.warning,
                "keeping": self._keeper.keeping,
                "stored": bool(current and current.work == work),
                "earlier": [{"saved": entry.saved, "summary": entry.summary} for entry in earlier],
                "changed": work != self._dump(self._first),
                "can_undo": len(self._history.done) > 1,
                "can_redo": bool(self._history.undone),
            }
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        if self._keeper.notebook:
            data = self._picture() | {"text/plain": repr(self)}
            if "text/html" not in data:  # Jupyter shows no SVG in a notebook from someone else
                source = "data:image/svg+xml;base64," + b64encode(data["image/svg+xml"].encode()).decode()
                data["text/html"] = f'<img src="{source}" alt="{escape(self._summary())}">'
            self._snapshot = {"id": self.model_id, "data": data}

    def _ask_undo(self) -> None:
        if len(self._history.done) > 1:
            self._history.undo()
            self._show()

    def _ask_redo(self) -> None:
        if self._history.undone:
            self._history.redo()
            self._show()

    def _ask_start_over(self) -> None:
        self._keeper.continuing = False
        self._commit(self._load(self._dump(self._first)))

    def _ask_earlier(self, saved: str) -> None:
        entry = next(entry for entry in self._keeper.record.entries if entry.saved == saved)
        step = self._restored(entry)
        self._keeper.continuing = False
        self._commit(step)

    def _ask_notebook(self, name: str) -> None:
        self._keeper.follow(name)
        self._kept = self._kept | {"warning": self._keeper.warning, "keeping": self._keeper.keeping}

    def _publish(self, **values: Any) -> None:
        """Set several traits, so that no observer sees some changed and others not."""
        with self.hold_trait_notifications():
            for name, value in values.items():
                self.set_trait(name, value)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        return bundle and (bundle[0] | self._picture(), bundle[1])

    def __repr__(self) -> str:
        return f"<{type(self).__name__}. {self._summary()}>"

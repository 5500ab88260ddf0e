"""Two trees to edit, and their kernel value, live."""

from dataclasses import replace
from typing import Any

import traitlets

from tk_lib import Kernel, Tree
from tk_lib.brackets import BracketError
from tk_lib.drawing import draw
from tk_lib.kernels.combined import checked_kernel
from tk_lib.layout import box_text

from . import why
from .base import Json, LiveWidget, as_tree, describe, static
from .history import History, Step
from .presets import PRESETS, find_preset
from .readout import Readout, comparison
from .settings import KINDS, Settings
from .sheet import Sheet

SCRIPTS = "dom link canvas pane commands controls heatmap why editor"
EDITS = {
    "rename": "renamed {old} to {new}",
    "add_child": "added a child",
    "add_sibling": "added a sibling",
    "wrap": "wrapped {old}",
    "delete_node": "deleted {old}",
    "delete_subtree": "pruned {old}",
    "move_left": "moved {old} left",
    "move_right": "moved {old} right",
}


class TreeEditor(LiveWidget):
    """Edit trees `a` and `b`, and see their kernel `value` and where it comes from.

    Trees are `Tree`s, brackets or HTML. Whatever is not given comes from the `preset`, a key of `PRESETS`;
    trees without a preset get `OrderedTreeKernel()`.
    `a`, `b` and `kernel` can be read, set and observed; `value` and `error` follow them.
    """

    _esm = static(*(f"{name}.js" for name in SCRIPTS.split()))
    _css = static("base.css", "editor.css")

    a = traitlets.Any(help="The left tree.")
    b = traitlets.Any(help="The right tree.")
    kernel = traitlets.Any(help="Any tk_lib kernel. The controls replace it, and never change it in place.")
    value = traitlets.Float(None, allow_none=True, read_only=True, help="kernel(a, b), or None on an error.")
    note = traitlets.Unicode(help="A line of your own, shown under the value.").tag(sync=True)
    _state = traitlets.Dict().tag(sync=True)
    _menu = traitlets.Dict(
        {
            "kinds": [{"kind": key, "name": kind.name, "help": kind.help} for key, kind in KINDS.items()],
            "presets": [{"name": name, "title": preset.title} for name, preset in PRESETS.items()],
        }
    ).tag(sync=True)

    def __init__(
        self,
        a: Tree | str | None = None,
        b: Tree | str | None = None,
        kernel: Kernel | None = None,
        *,
        preset: str | None = None,
        **traits: Any,
    ) -> None:
        first = _preset_step("sentences" if preset is None else preset)
        if preset is None and (a is not None or b is not None):
            first = Step(first.sheets, Settings().kernel(), Settings())
        first.sheets |= {
            side: Sheet.of(as_tree(tree)) for side, tree in (("a", a), ("b", b)) if tree is not None
        }
        first.kernel = first.kernel if kernel is None else checked_kernel(kernel)
        first.kernel(Tree("a"), Tree("a"))  # bad settings are reported here
        self._history, self._revision, self._preset_loads = History(first), 0, 0
        super().__init__(**traits)
        self._show()
        self.observe(self._set_from_python, ["a", "b", "kernel"])

    def load(self, preset: str) -> None:
        """Show one of `PRESETS`."""
        with self._lock:
            self._history.add(_preset_step(preset))
            self._preset_loads += 1
            self._show()

    @traitlets.validate("a", "b")
    def _read_tree(self, proposal: Any) -> Tree:
        return as_tree(proposal.value)

    @traitlets.validate("kernel")
    def _check_kernel(self, proposal: Any) -> Kernel:
        return checked_kernel(proposal.value)

    def _set_from_python(self, change: Any) -> None:
        with self._lock:
            now = self._history.now
            sheets = {side: sheet.holding(getattr(self, side)) for side, sheet in now.sheets.items()}
            if sheets != now.sheets or self.kernel is not now.kernel:
                self._commit(f"set {change.name} from Python", sheets, kernel=self.kernel)

    def _commit(self, change: str, sheets: dict[str, Sheet], **changes: Any) -> None:
        now = self._history.now
        step = Step(now.sheets | sheets, now.kernel, now.settings, now.preset, change)
        self._history.add(replace(step, **changes))
        self._show(self._history.done[-2].readout)

    def _show(self, before: Readout | None = None, change: str | None = None) -> None:
        """Compute the current step and send it; only then tell the observers, who may be slow."""
        now = self._history.now
        a, b = self._trees()
        try:
            now.settings = now.settings.following(now.kernel)
            now.readout = Readout.of(now.kernel, now.settings, a, b)
        except (Exception, KeyboardInterrupt) as error:
            now.settings, now.readout = Settings(kind=""), Readout({}, error=describe(error))
        self._revision += 1
        self._state = self._views() | {
            "revision": self._revision,
            "preset_loads": self._preset_loads,
            "preset": now.preset,
            "idea": PRESETS[now.preset].idea if now.preset else "",
            "selected": now.side and [now.side, now.sheets[now.side].selected],
            "settings": now.settings.view,
            "figures": now.readout.view(before),
            "value": now.readout.value,
            "error": now.readout.error,
            "change": now.change if change is None else change,
            "can_undo": len(self._history.done) > 1,
            "can_redo": bool(self._history.undone),
        }
        self._publish(a=a, b=b, kernel=now.kernel, value=now.readout.value, error=now.readout.error)

    def _views(self) -> Json:
        return {side: sheet.view for side, sheet in self._history.now.sheets.items()}

    def _trees(self) -> tuple[Tree, Tree]:
        return self._sheet("a").tree, self._sheet("b").tree

    def _sheet(self, side: str) -> Sheet:
        return self._history.now.sheets[side]

    def _ask_edit(self, name: str, side: str, node: int, gesture: str | None = None, **details: str) -> None:
        old = self._sheet(side).at(node)
        template, new = EDITS[name], getattr(old, name)(node, **details)
        if new.tree != old.tree:
            words = {"old": box_text(old.tree.labels[node]), "new": box_text(details.get("label", ""))}
            naming = gesture and gesture == self._history.now.gesture  # the node that was just added
            change = self._history.now.change if naming else template.format(**words)
            self._commit(change, {side: new}, side=side, gesture=gesture)

    def _ask_carry(self, side: str, node: int, to: str, target: int, where: str) -> None:
        source, goal = self._sheet(side).at(node), self._sheet(to).at(target)
        new = (
            source.move(node, target, where) if side == to else goal.insert(source.rows(node), target, where)
        )
        verb = "moved" if side == to else "copied"
        self._commit(f"{verb} {box_text(source.tree.labels[node])}", {to: new}, side=to)

    def _ask_text(self, side: str, text: str, gesture: str | None = None) -> Json | None:
        try:
            tree = as_tree(text)
        except BracketError as error:
            at = error.offset
            around = [text[max(0, at - 24) : at], text[at : at + 1] or " ", text[at + 1 : at + 24]]
            return {"fault": {"cause": str(error), "around": around}}
        except ValueError as error:
            return {"fault": {"cause": str(error)}}
        if tree != self._sheet(side).tree:
            self._commit(f"typed in tree {side}", {side: self._sheet(side).holding(tree)}, gesture=gesture)
        return None

    def _ask_settings(self, changes: Json, gesture: str | None = None) -> None:
        settings = self._history.now.settings.changed(**changes)
        if settings.view == self._history.now.settings.view:
            return
        what = (
            "the kernel"
            if "kind" in changes
            else "normalisation"
            if "normalize" in changes
            else ", ".join(changes)
        )
        self._commit(f"changed {what}", {}, kernel=settings.kernel(), settings=settings, gesture=gesture)

    def _ask_preset(self, name: str) -> None:
        self.load(name)

    def _ask_undo(self) -> None:
        left = self._history.now
        self._history.undo()
        if self._history.now is not left:
            self._show(left.readout, "undo")

    def _ask_redo(self) -> None:
        left = self._history.now
        self._history.redo()
        if self._history.now is not left:
            self._show(left.readout, "redo")

    def _ask_fold(self, side: str, node: int | None = None) -> None:
        """Folding changes no value, and is no step of the history. With no node, everything unfolds."""
        sheet = self._sheet(side)
        self._history.now.sheets[side] = sheet.unfold_all() if node is None else sheet.fold(node)
        self._state = self._state | self._views() | {"selected": None if node is None else [side, node]}

    def _ask_comparison(self) -> Json:
        return {"values": comparison(self._history.now.settings, *self._trees())}

    def _ask_matrix(self) -> Json:
        return why.matrix(self._history.now.settings, *self._trees())

    def _ask_arithmetic(self, pair: list[int]) -> Json:
        return why.arithmetic(self._history.now.settings, *self._trees(), *pair)

    def _ask_fragments(self) -> Json:
        return why.fragments(self._history.now.settings, *self._trees())

    def _summary(self) -> str:
        now = self._history.now
        return f"{now.settings}: {now.readout}" if now.settings.kind else str(now.readout)

    def _picture(self) -> str:
        captions = ["tree a", f"tree b\n{self.note}"]
        return draw(self._trees(), captions, title=self._summary(), max_nodes=60).svg

    def __repr__(self) -> str:
        return f"<TreeEditor. {self._summary()}>"


def _preset_step(name: str) -> Step:
    preset = find_preset(name)
    sheets = {"a": Sheet.of(as_tree(preset.a)), "b": Sheet.of(as_tree(preset.b))}
    return Step(sheets, preset.settings.kernel(), preset.settings, name)

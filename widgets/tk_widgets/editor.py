"""Two trees to edit, and their kernel value, live."""

from dataclasses import dataclass, replace
from typing import Any

import traitlets

from tk_lib import Kernel, Tree
from tk_lib.brackets import BracketError
from tk_lib.drawing import draw
from tk_lib.drawing.layout import box_text
from tk_lib.kernels.base import checked_kernel

from . import why
from .base import Json, LiveWidget, describe, static
from .pages import Source, as_tree, opening
from .presets import PRESETS, find_preset
from .readout import Readout, comparison
from .settings import KINDS, Settings
from .sheet import WHOLE, Sheet

SCRIPTS = "dom link kept canvas pane commands controls heatmap why editor"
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


@dataclass(eq=False)
class Step:
    """The editor after one change."""

    sheets: dict[str, Sheet]
    kernel: Kernel
    settings: Settings
    preset: str = ""
    change: str = ""
    side: str | None = None  # whose selection the change moved
    readout: Readout | None = None  # once it is computed


class TreeEditor(LiveWidget[Step]):
    """Edit two trees, and see their kernel value and where it comes from.

    In JupyterLab and Notebook 7, your edits are kept beside the notebook, and come back when the cell runs
    again with the same arguments.

    Parameters
    ----------
    a, b : Tree, str, Page or Path, optional
        The two trees. A string is brackets or HTML, and a path names an HTML file.
    kernel : Kernel, optional
        Any kernel on trees, your own included. Trees without a preset get `OrderedTreeKernel()`.
    preset : str, optional
        A key of `PRESETS`. It supplies whatever else is not given.
    **traits
        First values of other traits, such as `note`.

    Attributes
    ----------
    a, b : Tree
        The trees on screen. These and `kernel` can be read, set and observed.
    kernel : Kernel
        The controls replace it with a new one, and never change it in place.
    value : float or None
        `kernel(a, b)`, or None if that fails.
    error : str
        Why there is no value, or "".
    note : str
        A line of your own, shown under the value.

    Examples
    --------
    >>> from tk_lib import ElasticTreeKernel
    >>> editor = TreeEditor("(A B C)", "(A (X B) C)", ElasticTreeKernel(decay=1, normalize=False))
    >>> editor.value
    6.0
    >>> editor.b = "(A (X B C))"
    >>> editor.value
    5.0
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
        a: Source | None = None,
        b: Source | None = None,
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
        first.settings = first.settings.following(first.kernel)
        if first.settings.kind:
            first.kernel(Tree("a"), Tree("a"))  # bad settings are reported here
        self._own = None if first.settings.kind else first.kernel  # the last that the controls cannot build
        self._revision, self._loads, self._shown = 0, 0, first
        super().__init__(**traits)
        self._begin(first, [self._dump(first), "" if first.settings.kind else first.kernel])
        self.observe(self._set_from_python, ["a", "b", "kernel"])
        self.observe(lambda _: self._take_snapshot(), "note")

    def load(self, preset: str) -> None:
        """Show a preset: two trees, a kernel, and something to try.

        Parameters
        ----------
        preset : str
            A key of `PRESETS`.

        Examples
        --------
        >>> editor = TreeEditor()
        >>> editor.load("parse")
        >>> editor.value
        17.0
        """
        with self._lock:
            step = _preset_step(preset)
            self._loads += 1
            self._commit(step)

    def _dump(self, step: Step) -> Json:
        trees = {side: sheet.text for side, sheet in step.sheets.items()}
        return trees | {"settings": step.settings.dump(), "preset": step.preset}

    def _load(self, work: Json) -> Step:
        sheets = {side: Sheet.of(Tree.parse(work[side])) for side in "ab"}
        settings = self._first.settings.load(**work["settings"])
        kernel = settings.kernel() if settings.kind else self._first.kernel
        self._loads += 1
        return Step(sheets, kernel, settings.following(kernel), work["preset"] * (work["preset"] in PRESETS))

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
                self._change(f"set {change.name} from Python", sheets, kernel=self.kernel)

    def _change(self, change: str, sheets: dict[str, Sheet], gesture: str | None = None, **new: Any) -> None:
        now = self._history.now
        step = Step(now.sheets | sheets, now.kernel, now.settings, now.preset, change)
        self._commit(replace(step, **new), gesture)

    def _show(self) -> None:
        """Compute the present step and send it; only then tell the observers, who may be slow."""
        now, done = self._history.now, self._history.done
        a, b = self._trees()
        if now.readout:  # it has been on screen before
            before, change = self._shown.readout, "redo" if self._shown in done else "undo"
        else:
            before, change = done[-2].readout if now.change else None, now.change
        try:
            now.settings = now.settings.following(now.kernel)
            self._own = self._own if now.settings.kind else now.kernel
            now.readout = Readout.of(now.kernel, now.settings, a, b)
        except (Exception, KeyboardInterrupt) as error:
            now.settings, now.readout = Settings(kind=""), Readout({}, error=describe(error))
        self._shown = now
        self._revision += 1
        self._state = self._views() | {
            "revision": self._revision,
            "loads": self._loads,
            "preset": now.preset,
            "idea": PRESETS[now.preset].idea if now.preset else "",
            "selected": now.side and [now.side, now.sheets[now.side].selected],
            "settings": now.settings.view,
            "own": type(self._own).__name__ if self._own is not None else "",
            "swamped": now.readout.swamped and now.settings.kind != "labels",
            "figures": now.readout.view(before),
            "value": now.readout.value,
            "error": now.readout.error,
            "change": change,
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
            naming = gesture and gesture == self._history.gesture  # the node that was just added
            change = self._history.now.change if naming else template.format(**words)
            self._change(change, {side: new}, side=side, gesture=gesture)

    def _ask_carry(self, side: str, node: int, to: str, target: int, where: str) -> None:
        source, goal = self._sheet(side).at(node), self._sheet(to).at(target)
        new = (
            source.move(node, target, where) if side == to else goal.insert(source.rows(node), target, where)
        )
        verb = "moved" if side == to else "copied"
        self._change(f"{verb} {box_text(source.tree.labels[node])}", {to: new}, side=to)

    def _ask_text(self, side: str, text: str, gesture: str | None = None) -> Json | None:
        if opening(text) not in ("(", "<"):  # or the first word of a sentence would replace the tree
            return {
                "fault": {"cause": "a tree starts with a bracket, as in (sees owl mouse), and HTML with <"}
            }
        try:
            tree = as_tree(text)
        except BracketError as error:
            at = error.offset
            around = [text[max(0, at - 24) : at], text[at : at + 1] or " ", text[at + 1 : at + 24]]
            return {"fault": {"cause": str(error), "around": around}}
        except ValueError as error:
            return {"fault": {"cause": str(error)}}
        old = self._sheet(side)
        if tree != old.tree:
            # A preset's advice is not about a page that was pasted over it.
            preset = self._history.now.preset * (len(tree) <= max(WHOLE, 2 * len(old.tree)))
            self._change(f"typed in tree {side}", {side: old.holding(tree)}, gesture, preset=preset)
        return None

    def _ask_cancel(self, gesture: str) -> None:
        if gesture == self._history.gesture:
            self._ask_undo()

    def _ask_own_kernel(self) -> None:
        if self._own is not self._history.now.kernel:
            self._change("changed the kernel", {}, kernel=self._own)

    def _ask_suggest_decay(self) -> Json:
        settings = self._history.now.settings
        decay = settings.tree_kernel().suggest_decay(self._trees())
        self._ask_settings({"decay": decay})
        return {"remark": f"The decay {decay} suits these trees already."} if decay == settings.decay else {}

    def _ask_settings(self, changes: Json, gesture: str | None = None) -> None:
        settings = self._history.now.settings.changed(**changes)
        if changes.get("mutations") == [] and self._first.settings.view["other_similarity"]:
            settings = replace(settings, similarity=self._first.settings.similarity)
        if settings.view == self._history.now.settings.view:
            return
        what = (
            "the kernel"
            if "kind" in changes
            else "normalisation"
            if "normalize" in changes
            else ", ".join(changes)
        )
        self._change(f"changed {what}", {}, kernel=settings.kernel(), settings=settings, gesture=gesture)

    def _ask_preset(self, name: str) -> None:
        now = self._history.now
        if not now.preset or self._dump(now) != self._dump(_preset_step(now.preset)):
            self._keeper.continuing = False  # what the preset replaces stays under "Earlier work"
        self.load(name)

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

    def _ask_fragments(self, count: int = why.FRAGMENTS) -> Json:
        self._heaviest = why.heaviest(self._history.now.settings, *self._trees(), count)
        return why.cards(self._heaviest, count)

    def _ask_places(self, card: int) -> Json:
        return {"places": why.places(self._heaviest[card])}

    def _summary(self) -> str:
        now = self._history.now
        return f"{now.settings}: {now.readout}" if now.settings.kind else str(now.readout)

    def _picture(self) -> Json:
        captions = ["tree a", f"tree b\n{self.note}"]
        return {"image/svg+xml": draw(self._trees(), captions, title=self._summary(), max_nodes=60).svg}


def _preset_step(name: str) -> Step:
    preset = find_preset(name)
    sheets = {"a": Sheet.of(as_tree(preset.a)), "b": Sheet.of(as_tree(preset.b))}
    return Step(sheets, preset.settings.kernel(), preset.settings, name)

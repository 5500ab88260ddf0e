"""Undo and redo."""

from dataclasses import dataclass, field

from tk_lib import Kernel

from .readout import Readout
from .settings import Settings
from .sheet import Sheet

LONGEST = 200  # steps


@dataclass
class Step:
    """The editor after one change. Steps of one `gesture`, such as a slider's drag, count as one."""

    sheets: dict[str, Sheet]
    kernel: Kernel
    settings: Settings
    preset: str = ""
    change: str = ""
    side: str | None = None  # whose selection the change moved
    gesture: str | None = None
    readout: Readout = field(default_factory=lambda: Readout({}))


class History:
    def __init__(self, first: Step) -> None:
        self.done = [first]
        self.undone: list[Step] = []

    @property
    def now(self) -> Step:
        return self.done[-1]

    def add(self, step: Step) -> None:
        if step.gesture and step.gesture == self.now.gesture:
            self.done.pop()
        self.done = [*self.done[-LONGEST:], step]
        self.undone = []

    def undo(self) -> None:
        if len(self.done) > 1:
            self.undone.append(self.done.pop())
            self.now.gesture = None

    def redo(self) -> None:
        if self.undone:
            self.done.append(self.undone.pop())

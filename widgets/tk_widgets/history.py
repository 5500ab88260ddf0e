"""Undo and redo."""

from typing import Generic, TypeVar

LONGEST = 200  # steps

Step = TypeVar("Step")


class History(Generic[Step]):
    """A widget's states. Changes of one `gesture`, such as a slider's drag, count as one step."""

    def __init__(self, first: Step) -> None:
        self.done = [first]
        self.undone: list[Step] = []
        self.gesture: str | None = None  # the one that made the present step

    @property
    def now(self) -> Step:
        return self.done[-1]

    def add(self, step: Step, gesture: str | None = None) -> None:
        if gesture and gesture == self.gesture:
            self.done.pop()
        self.done, self.undone, self.gesture = [*self.done[-LONGEST:], step], [], gesture

    def undo(self) -> None:
        self.undone.append(self.done.pop())
        self.gesture = None

    def redo(self) -> None:
        self.done.append(self.undone.pop())

"""Which exercises each lab asks for. docs/teaching.md has the plans."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass

from nbformat import NotebookNode

from ..exercises.cells import grade_id
from ..exercises.notebooks import read_lessons

ALL = range(1, 100)
LABS: dict[str, dict[str, Container[int]]] = {
    "lab1": {"01": ALL, "02": [1]},
    "lab2": {"02": ALL[1:], "03": ALL, "04": ALL},
    "lab3": {"05": ALL, "08": ALL},
    "lab4": {"06": ALL, "07": ALL},
    "lab5": {"09": ALL},
    "lab6": {"10": ALL},
    "lab7": {"11": ALL},
}


@dataclass(frozen=True)
class Part:
    """A lab's share of one lesson."""

    name: str  # of the notebook's file
    lesson: NotebookNode
    questions: list[str]  # the grade ids of its checks and written answers

    def title(self, question: str) -> str:
        """A question as students know it, such as `02 exercise 1`."""
        return f"{self.name[:2]} {question.replace('check', 'exercise').replace('-', ' ')}"


def parts_of(lab: str) -> list[Part]:
    """What a lab asks, or a lesson given by its number. A written question goes with the exercise above."""
    lessons = {name[:2]: (name, lesson) for name, lesson in read_lessons().items()}
    choices = LABS | {number: {number: ALL} for number in lessons if number != "00"}
    if (key := re.sub(r"[\s_-]", "", lab.lower())) not in choices:
        raise ValueError(f"there is no lab {lab!r}. Choose one of {', '.join(choices)}.")
    parts = []
    for number, asked in choices[key].items():
        name, lesson = lessons[number]
        exercise, questions = 1, []
        for question in map(grade_id, lesson.cells):
            if question.startswith("exercise"):
                exercise = int(question.partition("-")[2])
            elif question and exercise in asked:
                questions.append(question)
        parts.append(Part(name, lesson, questions))
    return parts

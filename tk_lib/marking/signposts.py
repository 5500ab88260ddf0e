"""The short way to a value while a site's template stays: its exact path, and the caption before it.

The parser follows a signpost by itself, so a page on which all signposts hold is never outlined.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..readers.html import CODE
from .finder import Lesson
from .outline import RUN, Outline, ancestry, names, run_text
from .sketches import INNER_CAPTION, WORD

NAMED_LEVELS = 4  # the classes of so many levels are part of the path
CROWD = 300  # a path that leads to more elements than this is of no help
ECHOES = 6
PLAIN = re.compile(r"[.#]?[A-Za-z][A-Za-z_-]*|h[1-6]")  # needs no escape in CSS, and holds no serial number


class Signpost(NamedTuple):
    selector: str
    run: int | None  # the rank of a run of text in the element; None for the element itself
    caption: str | None

    def follow(self, page: Outline) -> list[Any]:
        """The parser's nodes that fit."""
        found: list[Any] = page.document.css(self.selector)
        if len(found) > CROWD:
            return []
        if self.run is not None:
            found = [run for element in found for run in list(_runs(element))[self.run : self.run + 1]]
        return [part for part in found if self.caption is None or _caption(part) == self.caption]


def find_signposts(lessons: Sequence[Lesson]) -> list[Signpost]:
    """One to the taught places, and then one to each other place that repeats the value on all pages."""

    def echoes(lesson: Lesson) -> dict[tuple[str, ...], list[int]]:
        page, marks = lesson.scope.page, lesson.marks
        same = [
            n
            for n in sorted(lesson.doubtful)
            if page.texts[n] == page.texts[marks[0]] != "" and n not in marks
        ]
        return {tuple(page.tags[above] for above in ancestry(page, node)): [node] for node in same[::-1]}

    found = [echoes(lesson) if lesson.marks else None for lesson in lessons]
    paths = sorted(set.intersection(*(set(some) for some in found if some is not None)))[:ECHOES]
    others = (
        _find(
            [
                lesson._replace(marks=some[path] if some else [])
                for lesson, some in zip(lessons, found, strict=True)
            ]
        )
        for path in paths
    )
    return [first, *filter(None, others)] if (first := _find(lessons)) else []


def _find(lessons: Sequence[Lesson]) -> Signpost | None:
    """The plainest signpost that leads to the taught place on each page, and nowhere else."""
    marks = [(lesson.scope.page, node) for lesson in lessons for node in lesson.marks]
    lines = [[(page, n) for n in ancestry(page, node) if page.tags[n] != RUN] for page, node in marks]
    runs = {page.ranks[node] if page.tags[node] == RUN else None for page, node in marks}
    if len(runs) > 1 or len({tuple(page.tags[node] for page, node in line) for line in lines}) > 1:
        return None
    steps, ranks = [], []
    for height, level in enumerate(zip(*lines, strict=True)):
        tag, shared = level[0][0].tags[level[0][1]], set.intersection(*({*names(*one)} for one in level))
        named = sorted(filter(PLAIN.fullmatch, shared)) if height < NAMED_LEVELS else []
        steps.append((tag if PLAIN.fullmatch(tag) else "*") + "".join(named))
        rank = {page.ranks[node] + 1 for page, node in level}
        ranks.append(f":nth-of-type({min(rank)})" if len(rank) == 1 else "")
    captions = {_caption(page.parts[node]) for page, node in marks}
    caption = min(captions) if len(captions) == 1 else None
    # One page cannot show whether the text before a value is the template's, unless it has a colon.
    tries: list[tuple[int, str | None]] = (
        [(0, None)] if len(marks) == 1 and not min(captions).endswith(":") else []
    )
    tries += [(ranked, caption) for ranked in range(NAMED_LEVELS)]
    for ranked, caption in tries:
        path = [step + rank * (k < ranked) for k, (step, rank) in enumerate(zip(steps, ranks, strict=True))]
        signpost = Signpost(" > ".join(reversed(path)), next(iter(runs)), caption)
        is_the_sites_own = WORD.search(caption or "") or re.search("[.#]", signpost.selector)
        if is_the_sites_own and all(
            [part.mem_id for part in signpost.follow(page)] == [page.parts[node].mem_id for node in wanted]
            for (page, *_), wanted, _ in lessons
        ):
            return signpost
    return None


def _runs(element: Any) -> Iterator[Any]:
    is_open = False
    for child in element.iter(include_text=True):
        if child.is_element_node:
            is_open = False
        elif child.is_text_node and not is_open and child.text_content.strip():
            is_open = True
            yield child


def _caption(part: Any) -> str:
    """The words up to a colon with which a run begins, or else the last text before the node."""
    if part.is_text_node and (inner := INNER_CAPTION.match(run_text(part))):
        return inner[0]
    while part is not None:
        if (earlier := part.prev) is None:
            part = part.parent
            continue
        part = earlier
        while part.tag not in CODE and (last := part.last_child) is not None:
            part = last
        if part.is_text_node and (text := " ".join(part.text_content.split())):
            return text
    return ""

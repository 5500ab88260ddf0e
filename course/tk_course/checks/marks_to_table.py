"""Checks for 10, from marks to a table."""

from collections.abc import Callable
from typing import Any

import tk_data
from tk_lib import Extractor, Page
from tk_lib.marking import Trace

from ..exercises.feedback import exercise, expect, expect_function
from ..exercises.shortcuts import expect_own_work
from ..tables.marks_to_table import truth


def _pages() -> list[str]:
    return [path.read_text(encoding="utf-8") for path in tk_data.apache_modules()]


@exercise
def languages(example: Any) -> str:
    expect(
        isinstance(example, dict)
        and list(example) == ["languages"]
        and isinstance(example["languages"], list),
        'Give a dictionary with the one key "languages", whose value is a list.',
    )
    expect(len(example["languages"]) <= 2, "That works, but the task is to do it with two items at most.")
    pages = _pages()[:8]
    found = Extractor().fit(pages[:1], [example]).predict(pages)
    for k, (page, values) in enumerate(zip(map(Page.from_html, pages), found, strict=True)):
        right = [page.element(node).attributes["title"] for node in page.select(".toplang a")]
        expect(
            values["languages"] == right,
            f"On page {k} that gives {values['languages']}. The full names are not in the links' text: "
            "look at their attributes.",
        )
    return "Two attribute values taught a list of any length."


@exercise
def least_sure(answer: Callable[..., Any]) -> str:
    def cells(traces: list[dict[str, Trace]]) -> list[tuple[int, str]]:
        every = [(k, field) for k, page in enumerate(traces) for field in page]
        return sorted(every, key=lambda cell: traces[cell[0]][cell[1]].confidence)

    def only_values(traces: list[dict[str, Trace]], count: int) -> list[tuple[int, str]]:
        return [(k, field) for k, field in cells(traces) if traces[k][field].value][:count]

    first = {"status": Trace("Base", 0.9), "source": Trace("a.c", 0.7)}
    second = {"status": Trace(None, 0.6), "source": Trace("b.c", 0.99)}
    mistakes: dict[Callable[..., Any], str] = {
        only_values: "An empty cell can be wrong too. Keep the traces whose value is None.",
        lambda traces, count: cells(traces)[::-1][:count]: "Those are the surest. Start from the lowest.",
    }
    cases = [([first], 1), ([first, second], 2), ([first, second], 9), ([], 3)]
    expect_function(
        answer, lambda traces, count: cells(traces)[:count], cases, "Return pairs (page, field).", mistakes
    )
    return "Look at these cells first, and teach the pages on which they are wrong."


@exercise
def trap(answer: Callable[..., Any]) -> str:
    pages = _pages()[:6]
    extractor = Extractor().fit(pages[:2], [{"status": truth(html)["status"]} for html in pages[:2]])
    for html in pages[2:]:
        changed, status = answer(html), truth(html)["status"]
        expect(isinstance(changed, str) and "<" in changed, "Return the changed HTML, as a string.")
        page = Page.from_html(changed)
        expect(
            any(page.element(node).text == status for node in page.select("table.module td")),
            "The module's table has lost its status. Leave the value in its cell.",
        )
        by_caption = [page.element(node).text for node in page.xpath("//tr[th='Status:']/td")]
        expect(by_caption[:1] != [status], "The caption rule still finds the status.")
        found = extractor.predict([changed])[0]["status"]
        expect(found == status, f"That defeats the extractor too: it gives {found!r}. Change less.")
    expect_own_work(answer, without=["reworded"])
    return "A rule with one clue fails with that clue. The extractor had others left."

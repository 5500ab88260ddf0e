"""The course as static pages that need no network and run no script."""

from __future__ import annotations

import re
from pathlib import Path

from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from ..exercises.cells import student_version
from ..exercises.notebooks import read_lessons

GENERATOR = "tk export"
WELCOME = """# Tree kernels

These pages are for reading. To run the cells, use the editor and check your answers, start `tk lab`
(in a clone of the course, `python run.py lab`).
"""
TEMPLATE = (
    """{% extends "index.html.j2" %}
{% block html_head_js %}<meta name="generator" content="GENERATOR">{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}<style>
main { max-width: 1100px; margin: auto }
math { font-size: 110% }
.jp-RenderedText pre { word-break: normal }
</style>
{% endblock %}"""
).replace("GENERATOR", GENERATOR)


class _Renderer(IPythonRenderer):
    """Formulas become MathML, which browsers set themselves, and links lead to the other pages."""

    def inline_math(self, body: str) -> str:
        return str(convert(body))

    def block_math(self, body: str) -> str:
        return str(convert(body, display="block"))

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return str(super().link(text, re.sub(r"^(\w+)\.ipynb", r"\1.html", url), title))


class _Exporter(HTMLExporter):
    def markdown2html(self, source: str) -> str:
        return MarkdownWithMath(renderer=_Renderer(escape=False)).render(source)


def export(folder: Path, student: bool = False) -> Path:
    """Write a page for each lesson, with its stored outputs, and an index. Returns the index's path."""
    lessons = {
        folder / f"{Path(name).stem}.html": student_version(lesson, outputs=True) if student else lesson
        for name, lesson in read_lessons().items()
    }
    contents = [f"- [{_title(lesson)}]({path.name})" for path, lesson in lessons.items()]
    index = folder / "index.html"
    pages = {index: new_notebook(cells=[new_markdown_cell("\n".join([WELCOME, *contents]))])}
    for path, lesson in lessons.items():
        lesson.cells.append(new_markdown_cell("[All lessons](index.html)"))
        pages[path] = lesson
    for path in pages:
        if path.exists() and f'content="{GENERATOR}"'.encode() not in path.read_bytes():
            raise FileExistsError(f"{path} is not from an earlier export; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    exporter = _Exporter(raw_template=TEMPLATE)
    for path, page in pages.items():
        page.metadata.title = _title(page)
        path.write_text(exporter.from_notebook_node(page)[0], encoding="utf-8")
    return index


def _title(lesson: NotebookNode) -> str:
    return str(lesson.cells[0].source.partition("\n")[0].lstrip("# "))

"""The time from a click in the ExtractionEditor to new values in the rows in view, with 200 real pages.

python benchmarks/pointing.py [FOLDER]

No site of tk_data has 200 pages, so each site's pages are repeated; each copy is parsed and read anew.
FOLDER may hold the whole English manual of Debian's apache2-doc, whose pages all differ.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from lab import open_lab
from pointer import Pointer

import tk_data

PAGES, TAUGHT, TARGET = 200, 3, 500
SETUP = """
import time, tk_widgets
editor = tk_widgets.ExtractionEditor({})
editor
"""
# From the click to the end of the frame that shows the new rows in view, and to the last row of all.
STOPWATCH = """root => {
    window.watch = { inView: [], all: [] };
    root.querySelector(".tk-glass").addEventListener("click", ({ timeStamp }) => {
        let [changed, shown] = [false, false];
        const stop = (times) =>
            requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - timeStamp)));
        const observer = new MutationObserver(() => {
            const waiting = root.querySelector("[data-kind=waiting]");
            if (changed && !waiting && !shown) shown = Boolean(stop(watch.inView));
            changed ||= waiting;
            if (root.matches(".tk-busy")) return;
            stop(watch.all);
            observer.disconnect();
        });
        observer.observe(root, { subtree: true, childList: true, attributes: true });
    });
}"""


def cases():
    """Each site's pages, and for each of its fields the values on the first pages."""
    for name, (pages, values) in tk_data.catalogues().items():
        if name in ("bookshop", "movie-imdb", "nbaplayer-wiki"):  # the last two have large pages
            yield name, pages, {field: [one[field][:1] for one in values[:TAUGHT]] for field in values[0]}
    modules = tk_data.apache_modules()
    others = [page for folder in sys.argv[1:] for page in sorted(Path(folder).rglob("*.html"))]
    others = [page for page in others if page.name not in {module.name for module in modules}]
    sources = [[f"{page.stem}.c"] for page in modules[:TAUGHT]]
    yield "apache", [*modules, *others], {"source": sources, "menu": [["Directives", "Glossary"]]}


def time_clicks(lab, pages, fields):
    lab.run(SETUP.format([str(pages[k % len(pages)]) for k in range(PAGES)]))
    hand, spent = Pointer(lab.page), []
    hand.root.evaluate(STOPWATCH)
    for column, (field, values) in enumerate(fields.items()):
        hand.add(field, many=len(values[0]) > 1)
        for page, texts in enumerate(values):
            hand.go(page, column)
            for text in filter(hand.locate, texts):
                before = lab.ask("time.process_time()")
                hand.click(text)
                spent.append(1000 * (lab.ask("time.process_time()") - before))
    watch = lab.page.evaluate("watch")
    return {"rows in view": watch["inView"], "all rows": watch["all"], "Python's CPU for all rows": spent}


def main():
    with tempfile.TemporaryDirectory() as folder, open_lab(Path(folder), 1280, 720) as lab:
        for name, pages, fields in cases():
            times = time_clicks(lab, pages, fields)
            size = sum(pages[k % len(pages)].stat().st_size for k in range(PAGES))
            print(f"{name}: pages of {size / 1e6:.1f} MB, notebook of", end=" ")
            notebook = lab.save()
            print(f"{len(json.dumps(notebook.cells[0].outputs)) / 1e3:.1f} kB of output; target {TARGET} ms")
            for what, some in times.items():
                print(
                    f"  {what}: median {median(some):.0f} ms, worst {max(some):.0f} ms of {len(some)} clicks"
                )


if __name__ == "__main__":
    main()

"""The time from an edit to the new value on screen, in JupyterLab and Chromium.

python benchmarks/editor.py
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from lab import SETTLED, open_lab

EDITS = 20
SETUP = """
import tk_data, tk_lib
from tk_widgets import TreeEditor
trees = {trees}
a, b = sorted(set(trees), key=lambda tree: (abs(len(tree) - {size}), str(tree)))[:2]
editor = TreeEditor(a, b, kernel=tk_lib.{kernel}())
editor
"""
SMALL, PAGES = "tk_data.planted_trees(0)[0]", "tk_data.apache()[0]"
CASES = [  # trees, nodes, kernel, target in ms
    (SMALL, 30, "OrderedTreeKernel", 100),
    (PAGES, 400, "OrderedTreeKernel", 300),
    (PAGES, 400, "ElasticTreeKernel", 300),
]
# From the user's last event to the end of the first frame that holds the new figures.
STOPWATCH = """root => {
    window.watch = { times: [], inputs: 0, last: 0 };
    root.addEventListener("keydown", (event) => { watch.last = event.timeStamp; }, true);
    root.addEventListener("input", (event) => { watch.last = event.timeStamp; watch.inputs++; }, true);
    const stop = () => watch.times.push(performance.now() - watch.last);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
        .observe(root.querySelector(".tk-readout"), { childList: true });
}"""


def time_edits(page, pause):
    """Rename a node again and again; `pause` is what happens between two edits."""
    page.locator(".tk-canvas").first.focus()
    page.evaluate("watch.times = []")
    for edit in range(EDITS):
        page.keyboard.press("Enter")
        page.keyboard.type(f"x{random.getrandbits(16)}")
        pause()
        page.keyboard.press("Enter")
        page.wait_for_function("count => watch.times.length > count", arg=edit)
    times = page.evaluate("watch.times")
    return f"median {median(times):.0f} ms, 90th percentile {quantiles(times, n=10)[-1]:.0f} ms"


def time_slider(page):
    """A queue would show as a long wait after the last movement."""
    page.evaluate("watch.times = []; watch.inputs = 0")
    box = page.locator("input[name=decay]").bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 10, middle)
    page.mouse.down()
    for end in (box["width"] - 10, 10, box["width"] / 2):
        page.mouse.move(box["x"] + end, middle, steps=50)
    page.mouse.up()
    page.wait_for_selector(SETTLED)
    watch = page.evaluate("watch")
    values, wait = len(watch["times"]), watch["times"][-1]
    return f"{watch['inputs']} positions, {values} values, the last {wait:.0f} ms after the last movement"


def main():
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder, open_lab(Path(folder)) as lab:
        page = lab.page
        for trees, size, kernel, target in CASES:
            output = lab.run(SETUP.format(trees=trees, size=size, kernel=kernel))
            page.wait_for_selector(SETTLED)
            for unfold in output.get_by_title("Unfold all").all():
                if unfold.is_visible():  # the whole of both trees is drawn
                    unfold.click()
            page.wait_for_selector(SETTLED)
            output.locator(".tk-editor").evaluate(STOPWATCH)
            print("{} and {} nodes,".format(*lab.ask("[len(a), len(b)]")), f"{kernel}; target {target} ms")
            print("  edits at rest:  ", time_edits(page, lambda: page.wait_for_selector(SETTLED)))
            # These often arrive while the heat map or the fragments of the edit before are being computed.
            print(
                "  edits in a rush:", time_edits(page, lambda: page.wait_for_timeout(random.uniform(50, 350)))
            )
            print("  slider:         ", time_slider(page), flush=True)


if __name__ == "__main__":
    main()

"""Take the screenshots of the editor: `python docs/images/capture.py`."""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))
from lab import SETTLED, open_lab  # noqa: E402

with tempfile.TemporaryDirectory() as folder, open_lab(Path(folder), 1380, device_scale_factor=1.5) as lab:

    def capture(name, fragment):
        lab.page.wait_for_selector(SETTLED)
        editor.locator(".tk-heat-number").first.click()
        editor.locator(".tk-table").wait_for()
        editor.get_by_label(fragment, exact=True).hover()
        editor.screenshot(path=HERE / name)

    editor = lab.run("from tk_widgets import TreeEditor\nTreeEditor()").locator(".tk-editor")
    editor.locator("[data-side=b] [data-node='5']").dblclick()
    lab.page.keyboard.type("owl\n")
    capture("editor.png", "(NP D N)")

    lab.set_theme("Dark")
    editor.get_by_label("Preset").select_option("elastic")
    capture("editor-dark.png", "(A B C)")

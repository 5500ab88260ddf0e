"""Take the screenshot of the ExtractionEditor: `python docs/images/capture_extraction.py`."""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))
from lab import open_lab  # noqa: E402
from pointer import Pointer  # noqa: E402

with (
    tempfile.TemporaryDirectory() as folder,
    open_lab(Path(folder), 1320, 760, device_scale_factor=1.5) as lab,
):
    lab.run("import tk_data, tk_widgets\ntk_widgets.ExtractionEditor(tk_data.apache_modules())")
    hand = Pointer(lab.page)
    for field, text in {"description": "Execute CGI", "status": "Base", "source": "mod_actions.c"}.items():
        hand.add(field)
        hand.click(text)
    hand.go(1, 1)
    hand.root.screenshot(path=HERE / "extraction.png")

"""Every Python example of the docs runs, page by page, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tk_data
import tk_lib

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXAMPLE = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
MODULES = {"parsers": "en_core_web_sm", "dask": "distributed"}


def with_examples():
    for path, text in PAGES.items():
        needs = re.findall(r"<!-- needs: (\w+) -->", text)
        marks = [getattr(pytest.mark, need) for need in needs if need != "dask"]
        if examples := EXAMPLE.findall(text):
            yield pytest.param("\n".join(examples), needs, id=path.name, marks=marks)


@pytest.mark.parametrize("code, needs", list(with_examples()))
def test_examples_run(code, needs, tmp_path):
    for need in MODULES.keys() & needs:
        pytest.importorskip(MODULES[need], reason=f"this page needs {need}")
    offline = os.environ | {"TK_DATA": str(tk_data.data_folder()), "MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=offline, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def test_no_two_files_of_the_library_share_a_name():
    names = [path.name for path in ROOT.glob("tk_lib/**/[!_]*.py")]
    assert sorted(names) == sorted(set(names))


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", EXAMPLE.sub("", text)):
            assert (path.parent / target).exists(), f"{path.name} links to {target}"


def test_the_api_page_lists_every_public_name():
    assert [
        name
        for name in tk_lib.__all__
        if f"`{name}" not in PAGES[ROOT / "docs" / "api.md"] and not is_module(name)
    ] == []


def is_module(name):
    return isinstance(getattr(tk_lib, name), type(sys))

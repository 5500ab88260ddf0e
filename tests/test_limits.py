import gzip
import subprocess
import sys

import pytest

from tk_lib import Tree, limits, read_trees

CAPPED = """
import resource, sys
from tk_lib import read_trees
if sys.platform == "linux":  # elsewhere the cap on memory is not honoured
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
try:
    read_trees(sys.argv[1])
except ValueError as error:
    print(error)
"""
LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
TOO_MUCH = {
    "deep.trees": (lambda: b"(a " * 10**7, "MAX_DEPTH"),
    "wide.trees": (lambda: b"(a" + b" b" * 10**7 + b")", "MAX_NODES"),
    "deep.html": (lambda: b"<div>" * 900_000 + b"</div>" * 900_000, "MAX_DEPTH"),
    "wide.html": (lambda: b"<p>" * 10**7, "MAX_NODES"),
    "deep.xml": (lambda: b"<a>" * 100_000 + b"</a>" * 100_000, "MAX_DEPTH"),
    "wide.xml": (lambda: b"<a>" + b"<b/>" * 10**7 + b"</a>", "MAX_NODES"),
    "laughs.xml": (lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e10;</a>'.encode(), "amplification"),
    "bomb.trees.gz": (lambda: gzip.compress(b" " * 2**22) * 1000, "MAX_BYTES"),
    "indented.trees": (lambda: b" x\t(a b)\n" * 50_000 + b" x\t(a", "line 50001"),
    "words.trees": (lambda: b"no tree, here; " * 10**6, "no tree"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_refusal_under_a_cap_on_memory_and_time(tmp_path, name):
    pytest.importorskip("resource", reason="this system cannot cap a process")
    content, cause = TOO_MUCH[name]
    (tmp_path / name).write_bytes(content())
    run = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / name], capture_output=True, text=True)
    (tmp_path / name).unlink()
    assert name in run.stdout and cause in run.stdout, run.stderr


@pytest.mark.parametrize("limit, most", [("MAX_NODES", 5), ("MAX_DEPTH", 3)])
@pytest.mark.parametrize(
    "read, source",
    [
        (Tree.parse, "(html head (body (p b)))"),
        (Tree.from_html, "<p><b>"),
        (Tree.from_xml, "<html><head/><body><p><b/></p></body></html>"),
        (Tree.from_nested, ("html", "head", ("body", ("p", "b")))),
    ],
)
def test_limits_are_exact_and_can_be_changed(monkeypatch, limit, most, read, source):
    monkeypatch.setattr(limits, limit, most)
    assert len(read(source)) == 5
    monkeypatch.setattr(limits, limit, most - 1)
    with pytest.raises(ValueError, match=limit):
        read(source)


def test_a_file_past_the_size_limit(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_BYTES", 4)
    (tmp_path / "a.trees").write_text("(a b)")
    with pytest.raises(ValueError, match="a.trees.*larger than 4 bytes"):
        read_trees(tmp_path)


def test_a_long_page_of_unclosed_tags_is_not_taken_for_a_deep_one():
    assert len(Tree.from_html("<ul>" + "<li><a href=x>a<br>" * 60_000)) == 180_004

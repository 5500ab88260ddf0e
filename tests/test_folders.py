import gzip
import shutil
from pathlib import Path

import pytest

from tk_lib import Tree, read_examples, read_labeled, read_trees

PAGE = "<html><body><p>x</p></body></html>"


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
def test_a_folder_of_classes(save, tmp_path, archive):
    save("(A a)\n(B b)", "set/day/a.mrg")
    save(gzip.compress(b"(C c)"), "set/night/z.MRG.gz")
    for clutter in ["README.md", "day/.DS_Store", ".git/x/y", "night/a.png", "day/a.mrg~"]:
        save("<clutter>" if "png" not in clutter else b"\x89PNG\0\n(", f"set/{clutter}")
    path = shutil.make_archive(tmp_path / "set", archive, tmp_path, "set") if archive else tmp_path / "set"
    with pytest.warns(UserWarning, match="left out README.md, day/a.mrg~, night/a.png. pattern="):
        trees, labels = read_labeled(path)
    assert ([tree.label for tree in trees], labels) == (["A", "B", "C"], ["day", "day", "night"])
    assert read_labeled(path, pattern="*.mrg") == (trees[:2], ["day", "day"])
    assert Path(read_examples(path, pattern="night/*.gz")[0].path).name == "z.MRG.gz"


@pytest.mark.parametrize(
    "strays",
    [
        ["a/p-Dateien/1.html", "a/p-Dateien/2.html", "b/q_fichiers/3.html"],
        ["a/p.html.orig", "a/p.html.old", "a/#p.html#", "a/~$p.html", "a/p - Copy.html", ".Trash/p.html"],
        ["README.html", "a/README.html"],
        ["notes.txt", "more.txt", "a/notes.txt", "b/notes.txt", "b/more.txt"],
    ],
)
def test_strays_are_left_out_and_named(save, tmp_path, strays):
    for name in ["a/p.html", "b/q.htm", "a/.ipynb_checkpoints/p-checkpoint.html", *strays]:
        save("todo: sort these (later)" if name.endswith("txt") else PAGE, name)
    with pytest.warns(UserWarning, match="left out") as warned:
        assert read_labeled(tmp_path)[1] == ["a", "b"]
    assert all(name in str(warned[0].message) for name in strays)


def test_a_class_may_start_with_a_dot(save, tmp_path):
    for name in [".NET", "java", "py"]:
        save(PAGE, f"{name}/p.html")
    assert read_labeled(tmp_path)[1] == [".NET", "java", "py"]


@pytest.mark.parametrize(
    "names, message",
    [
        (["train_set/a/p.html", "test_set/b/p.html"], "looks like a split"),
        (["one/a/p.html", "one/b/p.html", "two/a/p.html"], "looks like a split"),
        (["all/a/p.html", "all/b/p.html"], "looks like a split"),
        (["Training/p.html", "Testing/p.html"], "looks like a split"),
        (["a/p.html", "b/p.html", "a/old/p.html", "index.html"], "also a/old/p.html, index.html.*pattern="),
        (["a/p.html", "b/p.html", "c/p.xml"], "also c/p.xml"),
    ],
)
def test_an_unclear_folder_is_refused(save, tmp_path, names, message):
    for name in names:
        save(PAGE, name)
    with pytest.raises(ValueError, match=message):
        read_labeled(tmp_path)
    assert len(read_trees(tmp_path, pattern="*")) == len(names)


def test_a_pattern_with_a_slash_starts_at_the_top(save, tmp_path):
    for name in ["a/p.html", "b/p.html", "a/old/p.html", "index.html"]:
        save(PAGE, name)
    assert read_labeled(tmp_path, pattern="*/*.html")[1] == ["a", "b"]


def test_all_bad_files_are_reported_at_once(save, tmp_path):
    for name, content in {"a": "(A a)", "b": "(B", "notes": "todo: sort these (later)", "z": ""}.items():
        save(content, f"{name}.txt")
    with pytest.raises(ValueError, match="(?s)b.txt.*never closed.*notes.txt.*z.txt.*3 of 4 files.*pattern="):
        read_trees(tmp_path)


@pytest.mark.parametrize(
    "lines",
    [
        [f"d{i}" for i in range(1, 13)],
        ["label", *(f"d{i}" for i in range(1, 13))],
        [f"{i},d{i}" for i in range(1, 13)],
        [f"{i}\td{i}" for i in range(12, 0, -1)],
        ["file;note;Class", *(f"{i}.xml;x;d{i}" for i in range(12, 0, -1))],
    ],
)
def test_each_file_gets_its_own_label(save, tmp_path, lines):
    for i in range(1, 13):
        save(f"<d{i}/>", f"docs/{i}.xml")
    trees, labels = read_labeled(tmp_path / "docs", labels=save("\n".join(lines)))
    assert [tree.label for tree in trees] == labels == [f"d{i}" for i in range(1, 13)]


def test_listed_labels_are_whole_or_refused(save):
    trees = save("(A a)\n(B b)", "a.trees")
    assert read_labeled(trees, save("US:new york\nUS:new jersey"))[1] == ["US:new york", "US:new jersey"]
    assert read_labeled(trees, save('"a, b"\n"c, d"')) == (
        [Tree("A", ["a"]), Tree("B", ["b"])],
        ["a, b", "c, d"],
    )
    with pytest.raises(ValueError, match="ids are neither"):
        read_labeled(trees, save("2,pos\n1,neg"))

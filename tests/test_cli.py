import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import nbformat
import psutil
import pytest
from nbformat.sign import NotebookNotary
from selectolax.lexbor import LexborHTMLParser

import tk_data
from tk_course.cli import folders, main, prepare
from tk_course.exercises.notebooks import TOUR, copy_lessons, lesson_paths

NAMES = [path.name for path in lesson_paths()]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep the search for earlier work, and all that is written, out of the user's own folders."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setattr(folders, "_list_file", lambda: tmp_path / ".state" / "folders.json")
    monkeypatch.setattr(folders, "CLONE", tmp_path / "clone")
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.delenv("JUPYTER_TOKEN", raising=False)
    monkeypatch.chdir(tmp_path)


def is_trusted(path):
    return NotebookNotary().check_signature(nbformat.read(path, as_version=4))


def test_the_installed_lessons_are_those_of_this_checkout():
    checkout = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
    assert [path.read_bytes() for path in lesson_paths()] == [path.read_bytes() for path in checkout]


def test_lab_copies_the_course_and_trusts_its_copies(tmp_path):
    assert main(["lab", "--no-launch"]) == 0
    for original in lesson_paths():
        copy = tmp_path / "tree-kernels" / original.name
        assert json.loads(copy.read_bytes()) == json.loads(original.read_bytes())
        assert is_trusted(copy)


@pytest.mark.parametrize("again", [[], ["--student"]])
def test_lab_again_keeps_work_byte_for_byte_and_restores_what_is_gone(tmp_path, again):
    folder = tmp_path / "my café" / "lab"
    main(["lab", str(folder), "--student", "--no-launch"])
    edited, broken, gone = (folder / name for name in NAMES[:3])
    work = edited.read_bytes().replace(b'"source": [', b'"source": ["mine\\n", ', 1).replace(b"\n", b"\r\n")
    edited.write_bytes(work)
    broken.write_bytes(b"\xff not a notebook")
    gone.unlink()
    assert main(["lab", str(folder), "--no-launch", *again]) == 0
    assert (edited.read_bytes(), broken.read_bytes()) == (work, b"\xff not a notebook")
    assert gone.is_file()
    assert not is_trusted(edited)


def test_the_student_version_has_its_own_folder_and_no_solution(tmp_path):
    main(["lab", "--student", "--no-launch"])
    copies = sorted((tmp_path / "tree-kernels-student").iterdir())
    assert [copy.name for copy in copies] == NAMES
    for copy in copies:
        nbformat.validate(nbformat.read(copy, as_version=4))
        assert not re.search("BEGIN SOLUTION|output_type", copy.read_text(encoding="utf-8"))


def test_a_student_is_told_of_solved_notebooks_in_the_folder(capsys):
    main(["lab", "here", "--no-launch"])
    main(["lab", "here", "--no-launch", "--student"])
    assert "These show their solutions" in capsys.readouterr().out


def lab_from(folder, *options):
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    assert main(["lab", "--no-launch", *options]) == 0


def answer_an_exercise(folder):
    path = folder / NAMES[1]
    path.write_bytes(path.read_bytes().replace(b"count = ...", b"count = 11"))
    return path.read_bytes()


def as_the_release_left_it(folder, student=True):
    """With the later lessons missing, in a folder that the command has no record of."""
    copy_lessons(folder, student)
    for name in NAMES[8:]:
        (folder / name).unlink()
    return folder


@pytest.mark.parametrize("again", [[], ["--student"]])
@pytest.mark.parametrize("first", [[], ["my labs"]])
def test_earlier_work_is_found_from_anywhere_in_its_own_edition(tmp_path, capsys, first, again):
    lab_from(tmp_path / ".out of the search" / "week 1", "--student", *first)
    (folder,) = Path.cwd().iterdir()
    work = answer_an_exercise(folder)
    (folder / NAMES[2]).unlink()
    assert f"new copy of the course, in the student edition: {folder}" in capsys.readouterr().out
    lab_from(tmp_path / "week 2", *again)
    assert f"earlier work, in the student edition: {folder}" in capsys.readouterr().out
    assert not list(Path.cwd().iterdir())
    assert (folder / NAMES[1]).read_bytes() == work
    assert b"BEGIN SOLUTION" not in (folder / NAMES[2]).read_bytes()


@pytest.mark.parametrize("name", ["tree-kernels-student", "my labs"])
def test_a_folder_of_the_release_is_found_and_gains_the_new_lessons(tmp_path, capsys, name):
    folder = as_the_release_left_it(tmp_path / "uni" / "term 1" / "week 1" / name)
    answer_an_exercise(folder)
    as_the_release_left_it(tmp_path / "week 2" / "tree-kernels-student")  # blank, newer and nearer
    as_the_release_left_it(tmp_path / "week 2" / "tree-kernels", student=False)
    lab_from(tmp_path / "week 2")
    assert f"student edition: {folder}\n" in capsys.readouterr().out
    assert sorted(path.name for path in folder.iterdir()) == NAMES
    assert b"BEGIN SOLUTION" not in (folder / NAMES[8]).read_bytes()


def test_a_second_folder_with_work_is_named_too(tmp_path, capsys):
    both = [as_the_release_left_it(tmp_path / week / "tree-kernels-student") for week in "12"]
    list(map(answer_an_exercise, both))
    lab_from(tmp_path / "3")
    said = capsys.readouterr().out
    assert all(str(folder) in said for folder in both)


def test_a_look_at_the_solutions_does_not_replace_the_work(tmp_path, capsys):
    lab_from(tmp_path, "--student")
    answer_an_exercise(tmp_path / "tree-kernels-student")
    lab_from(tmp_path, "--solved")
    assert f"solved edition: {tmp_path / 'tree-kernels'}\n" in capsys.readouterr().out
    lab_from(tmp_path / "elsewhere")
    assert f"student edition: {tmp_path / 'tree-kernels-student'}\n" in capsys.readouterr().out


def test_a_moved_folder_is_found_and_a_lost_one_is_named(tmp_path, capsys):
    lab_from(tmp_path, "--student")
    moved = (tmp_path / "tree-kernels-student").rename(tmp_path / "moved")
    lab_from(tmp_path / "elsewhere")
    assert f"student edition: {moved}" in capsys.readouterr().out
    shutil.rmtree(moved)
    lab_from(tmp_path / "elsewhere")
    said = capsys.readouterr().out
    assert f"not there now: {moved}" in said
    assert "new copy of the course, in the student edition" in said


def test_the_originals_and_other_peoples_hand_ins_are_not_taken_for_work(tmp_path, capsys):
    (tmp_path / "clone" / "tk_lib").mkdir(parents=True)
    as_the_release_left_it(tmp_path / "clone" / "notebooks", student=False)
    answer_an_exercise(as_the_release_left_it(tmp_path / "submitted" / "ann" / "lab1"))
    lab_from(tmp_path / "clone")
    assert "Made a new copy" in capsys.readouterr().out


def test_a_misspelt_option_copies_nothing(tmp_path):
    with pytest.raises(SystemExit):
        main(["lab", "here", "--students"])
    assert not (tmp_path / "here").exists()


@pytest.mark.parametrize("command", ["lab", "export"])
def test_a_file_for_a_folder_is_named(tmp_path, capsys, command):
    (tmp_path / "taken").touch()
    assert main([command, "taken"]) == 1
    assert "taken" in capsys.readouterr().err


def test_lab_opens_at_the_tour_behind_a_token(tmp_path):
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.extension_manager=readonly"]
    server = psutil.Popen(
        [sys.executable, "-m", "tk_course", "lab", "here", *options], stderr=subprocess.DEVNULL
    )
    get = build_opener(ProxyHandler({})).open
    try:
        deadline = time.monotonic() + 120
        while not list((tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.html")):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        info = json.loads(next((tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")).read_bytes())
        assert len(info["token"]) >= 32
        with pytest.raises(HTTPError, match="403"):
            get(f"{info['url']}api/contents/{TOUR}")
        assert f"/lab/tree/{TOUR}" in get(f"{info['url']}?token={info['token']}").url
        tour = json.load(get(f"{info['url']}api/contents/{TOUR}?token={info['token']}"))["content"]
        assert all(cell["metadata"]["trusted"] for cell in tour["cells"] if cell["cell_type"] == "code")
    finally:
        server.kill()
        server.wait()


def test_exported_pages_need_no_network(tmp_path):
    assert main(["export", "site"]) == 0
    pages = {
        path.name: LexborHTMLParser(path.read_text(encoding="utf-8")) for path in tmp_path.glob("site/*")
    }
    lessons = [name.replace(".ipynb", ".html") for name in NAMES]
    assert [link.attributes["href"] for link in pages["index.html"].css("li a")] == lessons
    for page in pages.values():
        assert not page.css("script[src], link[href]")
        assert all(node.attributes["src"].startswith("data:") for node in page.css("[src]"))
        links = [link.attributes["href"].partition("#")[0] for link in page.css("a[href]")]
        assert all(link in pages or link.startswith("http") for link in links if link)
        for formula in page.css("math"):
            assert "\\" not in formula.text(), "a LaTeX command that did not become MathML"
    assert all(pages["06_extended_trees.html"].css(part) for part in ("math", "details", "table", "img"))


def test_the_students_export_has_the_pictures_and_no_answers(tmp_path, monkeypatch):
    monkeypatch.setattr("tk_course.exercises.notebooks.lesson_paths", lambda: lesson_paths()[1:2])
    assert main(["export"]) == main(["export", "--student"]) == 0
    solved, student = (
        (tmp_path / folder / "01_parse_trees.html").read_text(encoding="utf-8")
        for folder in ("tree-kernels-html", "tree-kernels-html-student")
    )
    for picture in ("<img", "<table"):
        assert student.count(picture) == solved.count(picture) > 0
    assert all(answer in solved and answer not in student for answer in ("✓ Correct", "One answer"))


def test_export_replaces_only_its_own_pages(tmp_path, monkeypatch):
    monkeypatch.setattr("tk_course.exercises.notebooks.lesson_paths", lambda: lesson_paths()[1:2])
    assert main(["export", "site"]) == main(["export", "site", "--student"]) == 0
    assert not any(b"BEGIN SOLUTION" in page.read_bytes() for page in (tmp_path / "site").iterdir())
    (tmp_path / "index.html").write_text("mine")
    assert main(["export", "."]) == 1
    assert (tmp_path / "index.html").read_text() == "mine"


def test_prepare_says_what_is_missing_when_the_download_fails(tmp_path, monkeypatch, capsys):
    def no_network():
        raise tk_data.DataError("could not download")

    monkeypatch.setenv("TK_DATA", str(tmp_path))
    monkeypatch.setattr(tk_data, "fetch_all", no_network)
    monkeypatch.setattr(prepare, "_kernels", lambda: True)
    monkeypatch.setattr(prepare, "model_files", lambda download: no_network())
    assert main(["prepare"]) == 1
    said = capsys.readouterr().out
    assert "could not download" in said
    assert re.search("MISSING.*gum.*questions", said)
    assert "Word vectors: MISSING" in said


def test_prepare_goes_on_without_the_extra_for_word_vectors(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(prepare, "_data", lambda download: True)
    monkeypatch.setattr(prepare, "_kernels", lambda: True)
    assert main(["prepare"]) == 0
    assert "lesson 11 will not run" in capsys.readouterr().out


@pytest.mark.downloads
@pytest.mark.vectors
def test_prepare_is_ready_when_the_data_are_there(capsys, monkeypatch):
    monkeypatch.undo()  # the downloads may be under the real home folder, and this writes nothing there
    assert main(["prepare", "--offline"]) == 0
    assert capsys.readouterr().out.endswith("Ready for a lab with no network.\n")

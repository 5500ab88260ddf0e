"""Lesson 08 on a folder that is not its own: untidy, with three classes, and with every page there twice."""

import io
import random
from contextlib import chdir, redirect_stdout

import joblib
import numpy as np
import pytest

from tk_course.exercises.cells import grade_id
from tk_course.exercises.notebooks import read_lessons
from tk_course.tables.own_data import file_names

TAGS = ["div", "section", "span", "b", "i", "ul", "em", "code"]


def random_markup(chance, depth=3):
    tags = chance.choices(TAGS, k=chance.randint(1, 3) if depth else 0)
    return "café" + "".join(f"<{tag}>{random_markup(chance, depth - 1)}</{tag}>" for tag in tags)


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """The lesson's variables and printed text. The classes are random, so there is nothing to learn."""
    root, chance = tmp_path_factory.mktemp("own"), random.Random(0)
    folder = root / "my pages"
    for number, name in enumerate(["blog", "news", "shop é"] * 15):
        (folder / name).mkdir(parents=True, exist_ok=True)
        page = f"<meta charset=latin-1><p>{random_markup(chance)}".encode("latin-1")
        (folder / name / f"page {number}.html").write_bytes(page)
        (folder / name / f"PAGE {number} (copy).HTM").write_bytes(page + b"\r\n")
    for litter in (".DS_Store", "blog/Thumbs.db", "news/logo.png", "README.txt", "blog/._page 0.html"):
        (folder / litter).write_bytes(b"\x00\x05 not a page")

    cells = read_lessons()["08_your_own_data.ipynb"].cells
    end = next(place for place, cell in enumerate(cells) if "## When the Gram matrix" in cell.source)
    code = "\n".join(cell.source for cell in cells[:end] if cell.cell_type == "code" and not grade_id(cell))
    assert code.count('folder = here / "guides"') == 1
    variables = {}
    with chdir(root), redirect_stdout(io.StringIO()) as printed, pytest.warns(UserWarning):
        exec(code.replace('folder = here / "guides"', f"folder = {str(folder)!r}"), variables)
    variables["scratch"].cleanup()
    return variables, printed.getvalue(), root


def test_copies_do_not_raise_the_score_on_random_classes(lesson):
    variables, printed, _ = lesson
    assert "{'blog': 30, 'news': 30, 'shop é': 30}\n45 distinct trees" in printed
    assert all(np.mean(scores) < 55 for scores in variables["scores"].values())


def test_the_model_outlives_the_kernel(lesson):
    variables, _, root = lesson
    model = joblib.load(root / "models" / "my pages.joblib")
    assert list(model.predict(variables["trees"])) == list(variables["model"].predict(variables["trees"]))


def test_the_page_explained_and_its_neighbours_are_the_users_files(lesson):
    _, printed, root = lesson
    explained, *neighbours = printed.splitlines()[-4:]
    for name in [explained.partition(" is of ")[0], *(line.partition(":")[0] for line in neighbours)]:
        assert (root / "my pages" / name).is_file()


def test_items_of_one_file_are_named_by_line(tmp_path):
    (tmp_path / "two.tsv").write_text("a\t(A B)\nb\t(A C)\n")
    assert file_names(tmp_path / "two.tsv") == ["two.tsv, line 1", "two.tsv, line 2"]

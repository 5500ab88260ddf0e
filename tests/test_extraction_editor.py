"""The ExtractionEditor's Python side, asked as its browser would ask it."""

import json
import pickle

import pytest
from test_editor import ask
from test_kept_work import cell  # noqa: F401

import tk_data
from tk_lib import Extractor
from tk_lib.marking import Outline, Place, as_outlines
from tk_lib.readers import Page
from tk_widgets import ExtractionEditor
from tk_widgets.inert import inert

BOOKS = [
    ("Owls", "9.50", ["A. Lee", "B. Roy", "C. Ito"]),
    ("Rain", "12.00", ["D. Fox"]),
    ("=1+1", None, ["E. Orr", "F. Paz"]),
    ("Moss", "4.25", ["G. Day", "H. Law"]),
]
TITLES, PRICES, AUTHORS = map(list, zip(*BOOKS, strict=True))


def shop_page(title, price, authors):
    offer = f"<p class=price>Price: {price} EUR</p>" if price else ""
    return (
        f"<title>Shop</title><meta name=code content='code-{title}'><p>The corner shop</p><h1>{title}</h1>"
        f"<img src='covers/{title}.png' width=60 height=40>{offer}<h2>Authors</h2>"
        f"<ul>{''.join(f'<li>{author}' for author in authors)}</ul>"
        f"<div><a href='/buy/{title}'><b>Buy</b></a></div><p class=blurb>All <i>about</i> {title}, in short."
    )


def write_shop(folder):
    folder.mkdir(exist_ok=True)
    for number, book in enumerate(BOOKS):
        (folder / f"book{number}.html").write_text(shop_page(*book))
    return folder


@pytest.fixture
def shop(tmp_path):
    return write_shop(tmp_path / "shop")


def do(editor, what, name, **request):
    assert ask(editor, what, name=name, **request) == {"id": 1}


def click(editor, name, page, css, nth=0, **more):
    do(editor, "click", name, page=page, node=Page(shop_page(*BOOKS[page])).select(css)[nth], **more)


def column(editor, name):
    return editor.table[name].tolist()


def test_it_takes_what_an_extractor_takes_and_names_pages_by_file(shop):
    files = sorted(shop.iterdir())
    for pages in [shop, str(shop), files, as_outlines(shop)]:
        assert ExtractionEditor(pages).table.index.tolist() == [file.name for file in files]
    worded = [Page(file.read_bytes(), text=True) for file in files]
    editor = ExtractionEditor(worded)
    click(editor, "link", 0, "b")
    do(editor, "take", "link", attribute="href")
    assert column(editor, "link") == [f"/buy/{title}" for title in TITLES]


@pytest.mark.parametrize(
    "pages, examples, message",
    [
        (["(html body)"], None, "is a tree"),
        (["<p>a"], {"x": "a"}, "a list of examples"),
        (["<p>a"], [{}, {}], "1 pages, but examples for 2"),
        (["<p>owls"], [{"x": "owls and rain"}], "page 0 does not hold"),
        (["<p>a"], [{"x": [{"y": "a"}]}], "records"),
    ],
)
def test_bad_arguments_are_refused(pages, examples, message):
    with pytest.raises(ValueError, match=message):
        ExtractionEditor(pages, examples)


def test_values_parts_lists_and_attributes(shop):
    editor = ExtractionEditor(shop)
    assert editor.extractor is None and editor.table.shape == (4, 0)
    click(editor, "title", 0, "h1", run=0)
    click(editor, "price", 0, ".price", run=0, text="9.50")
    do(editor, "many", "authors", many=True)
    click(editor, "authors", 0, "li", 1)
    click(editor, "authors", 0, "li", 0)
    click(editor, "cover", 0, "img")
    do(editor, "add", "unused")
    covers = [f"covers/{title}.png" for title in TITLES]
    learnt = {"title": TITLES, "price": PRICES, "authors": AUTHORS, "cover": covers}
    assert editor.table.to_dict("list") == learnt | {"unused": [None] * 4}
    for extractor in pickle.loads(pickle.dumps(editor.extractor)), Extractor().fit(shop, editor.examples):
        assert extractor.table(shop).to_dict("list") == learnt
    assert ExtractionEditor(shop, editor.examples).table.to_dict("list") == learnt
    assert '"book2.html","\'=1+1","","[""E. Orr"", ""F. Paz""]"' in ask(editor, "csv")["csv"]


def test_a_correction_changes_no_other_field_nor_an_extractor_handed_out(shop):
    editor = ExtractionEditor(shop, [{"title": "Owls", "price": "9.50", "authors": ["A. Lee", "B. Roy"]}])
    before, extractor = editor.table, editor.extractor
    click(editor, "price", 1, "h1")  # the very node of another field
    do(editor, "none", "price", page=3)
    assert column(editor, "price")[1::2] == ["Rain", None]
    assert editor.table.drop(columns="price").equals(before.drop(columns="price"))
    assert extractor.table(shop).equals(before)
    ask(editor, "undo")
    do(editor, "forget", "price", page=1)
    assert editor.table.equals(before)


def test_a_confirmed_list_holds_just_what_is_clicked(shop):
    editor = ExtractionEditor(shop, [{"authors": ["A. Lee", "B. Roy"]}])
    do(editor, "confirm", "authors", page=0)
    for _ in range(2):  # a hasty second click takes out no other item
        do(
            editor,
            "drop",
            "authors",
            page=0,
            item={"node": Page(shop_page(*BOOKS[0])).select("li")[1], "run": 0},
        )
    assert column(editor, "authors")[0] == ["A. Lee", "C. Ito"]
    click(editor, "authors", 0, "li", 1)
    do(editor, "many", "authors", many=False)
    assert column(editor, "authors")[0] == "A. Lee"
    do(editor, "many", "authors", many=True)
    assert column(editor, "authors") == AUTHORS


def test_a_click_can_be_widened_trimmed_typed_or_replaced(shop):
    editor = ExtractionEditor(shop)
    click(editor, "x", 0, "img")
    click(editor, "x", 0, "i", run=0)
    do(editor, "wider", "x", page=0)
    assert column(editor, "x")[:2] == ["All about Owls, in short.", "All about Rain, in short."]
    do(editor, "type", "x", page=0, text="about  Owls")
    assert column(editor, "x")[:2] == ["about Owls", "about Rain"]
    do(editor, "type", "x", page=0, text="9.50")
    assert column(editor, "x") == PRICES


def test_a_click_leaves_out_the_colon_of_a_caption():
    editor = ExtractionEditor([f"<p><b>ISBN</b>: {number}" for number in (978, 979)])
    do(editor, "click", "isbn", page=0, node=3, run=0)
    assert column(editor, "isbn") == ["978", "979"]


def test_what_cannot_be_learnt_changes_nothing(shop):
    editor = ExtractionEditor(shop, [{"title": "Owls", "cover": "covers/Owls.png"}])
    before = editor._history.now
    heading = Page(shop_page(*BOOKS[1])).select("h1")[0]
    assert "book1.html has no src" in ask(editor, "click", name="cover", page=1, node=heading)["error"]
    assert "book0.html has no href" in ask(editor, "take", name="title", attribute="href")["error"]
    assert "nearest text is 'Rain'" in ask(editor, "type", name="title", page=1, text="Rainn")["error"]
    assert "already" in ask(editor, "rename", name="title", to="cover")["error"]
    assert editor._history.now is before
    do(editor, "rename", "title", to="name")
    assert list(editor.table) == list(editor.extractor.fields_) == ["name", "cover"]


def test_an_empty_cell_is_unsure_until_some_page_has_none(shop):
    editor = ExtractionEditor(shop, [{"price": "9.50"}])

    def kinds():
        (cells,) = ask(editor, "cells", pages=[0, 1, 2, 3])["cells"].values()
        return [one["kind"] for one in cells]

    assert kinds() == ["taught", "sure", "unsure", "sure"]
    do(editor, "none", "price", page=2)
    assert kinds() == ["taught", "sure", "taught", "sure"]


def test_work_follows_its_pages_when_the_folder_changes(shop, cell):  # noqa: F811
    editor = ExtractionEditor(shop)
    click(editor, "price", 1, ".price", run=0, text="12.00")
    do(editor, "none", "price", page=3)
    (shop / "a.html").write_text(shop_page("Ash", "1.00", []))
    cell()
    editor = ExtractionEditor(shop)
    assert editor._kept["notice"] == "Your work is restored."
    assert [k for k, example in enumerate(editor.examples) if example] == [2, 4]
    assert column(editor, "price")[2::2] == ["12.00", None]

    (shop / "book3.html").write_text(shop_page("Elm", "2.00", []))
    cell()
    editor = ExtractionEditor(shop)
    assert "in part" in editor._kept["notice"] and column(editor, "price")[4] == "2.00"

    do(editor, "remove", "price")
    cell()
    editor = ExtractionEditor(shop)
    ask(editor, "earlier", saved=editor._kept["earlier"][0]["saved"])
    assert column(editor, "price")[2] == "12.00"


def test_neither_state_nor_picture_holds_a_page(cell):  # noqa: F811
    editor = ExtractionEditor(tk_data.apache_modules(), [{"<b>": "mod_actions.c"}])
    state = {key: value for key, value in editor.get_state().items() if key not in ("_esm", "_css")}
    assert len(json.dumps(state)) < 4000
    picture = editor._repr_mimebundle_()[0]["text/html"]
    assert "<th>&lt;b&gt;</th>" in picture and "<td>mod_asis.c</td>" in picture


def test_the_browser_numbers_texts_as_the_extractor_does():
    awkward = (
        "<p>$<!-- -->9<b> </b>\xa0<br>a<script>x</script>b<template><i>t</i></template><svg><a>s</a></svg>"
    )
    for source in [awkward, "<table>x<tr><td>y<form>z", tk_data.apache_modules()[0].read_bytes()]:
        nodes, outline = inert(Page(source)), Outline(source)
        runs = [(Place(parent, run), text) for parent, text, run in nodes if isinstance(run, int)]
        assert [outline.read(place) for place, _ in runs] == [" ".join(text.split()) for _, text in runs]
        assert len(runs) == len(outline.runs)
        assert sum(isinstance(more, dict) for *_, more in nodes) == len(Page(source).tree)

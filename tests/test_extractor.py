import csv
import io
import shutil
from pathlib import Path

import joblib
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import tk_data
from tk_lib import Extractor, Page
from tk_lib.marking import Outline, Place, as_outlines, to_csv

NAV = "<title>Books</title><nav><ul><li><a href=/>Home</a><li><a href=/help>Help</a></ul></nav>"
FOOTER = "<footer><p>All prices include tax</p></footer>"


def site(main):
    return f"{NAV}<main>{main}</main>{FOOTER}"


def book(title, price, isbn, authors=("A. Lee", "B. Roy"), weight="1 kg"):
    rows = {"Weight": weight, "Price": price, "Binding": "Paper"}
    table = "".join(f"<tr><th>{name}<td>{value}" for name, value in rows.items() if value)
    links = ", ".join(f"<a href=/by>{name}</a>" for name in authors)
    return site(
        f"<h1>{title}</h1><img class=cover src='/{isbn}.jpg'><p>By: {links}</p>"
        f"<p>Publisher: <a>Nest {isbn}</a></p>"
        f"<table>{table}</table><ul><li>Pages: {len(title)}0<li>ISBN: {isbn}</ul>"
    )


def wanted(title, price, isbn, authors=("A. Lee", "B. Roy"), weight=None):
    return {"title": title, "price": price, "isbn": isbn, "cover": f"/{isbn}.jpg", "authors": list(authors)}


BOOKS = [
    ("Owls", "9.50", "9781"),
    ("Rain at night", "12.00", "9782", ["C. Fox", "D. Ng", "E. Orr"], "2 kg"),
    ("Trees", "7.25", "9783", ["F. Poe"]),
]
NEW = [
    ("Moss", "1,299.00", "9784", [f"Author {letter}" for letter in "ABCDEFGHIJKL"]),
    ("Ferns", "3.10", "9785", ["G. Ray"], None),
    ("Bats", None, "9786", []),
]


def taught(count=3):
    return Extractor().fit([book(*b) for b in BOOKS[:count]], [wanted(*b) for b in BOOKS[:count]])


@pytest.fixture(scope="module")
def extractor():
    return taught()


def learn_and_read(page, value, *new):
    return [found["x"] for found in Extractor().fit([site(page)], [{"x": value}]).predict(map(site, new))]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_runs_parts_attributes_lists_and_absent_values(count):
    assert taught(count).predict([book(*b) for b in NEW]) == [wanted(*b) for b in NEW]


def test_a_redesign(extractor):
    page = book(*NEW[0]).replace("<main>", "<div><div><main><div>Sale!</div>").replace("cover", "front")
    assert extractor.predict([page]) == [wanted(*NEW[0])]


@pytest.mark.parametrize("page", ["<div><h1>News</h1><dl><dt>Price<dd>9.50</dl></div>", "", b""])
def test_a_page_of_another_site(extractor, page):
    assert extractor.predict([page]) == [dict.fromkeys(["title", "price", "isbn", "cover"]) | {"authors": []}]


@pytest.mark.parametrize(
    "page, value, new, expected",
    [
        ("<p>An <b>old</b> owl</p>", "An old owl", "<p>A bat</p>", "A bat"),
        ("<h1>Owls</h1>", "Owls", "<h1>The <i>Owl</i> book</h1>", "The Owl book"),
        ("<p>Q&amp;A\n on&nbsp;owls", "Q&amp;A  on owls", "<p>Bats &lt; owls", "Bats < owls"),
        ("<p>$<b>9</b>.50", "$ 9.50", "<p>$<b>12</b>.00", "$12.00"),
        ("<p>$<!-- -->9.50", "9.50", "<p>$<!-- -->1,200.00", "1,200.00"),
        ("<p>Left: 0", 0, "<p>Left: 12", "12"),
        ("<p>$9.50", "9.50", "<p>Sold out", None),
        ("<p>19 left of 9", "9", "<p>3 left of 40", "40"),
        ("<p>Ray Allen #20 SG", "Ray Allen", "<p>J. R. Smith-Lee #5 C", "J. R. Smith-Lee"),
        ("<p>6 ft 5 in (1.96 m)", "1.96", "<p>7 ft (2.13 m)", "2.13"),
        ("<p>価格は950円です", "950", "<p>価格は1200円です", "1200"),
        ("<p>cafe\u0301", "café", "<p>the\u0301", "thé"),
        ("<a href='/a?x=1&amp;copy=2'>Go</a>", "/a?x=1&copy=2", "<a href=/b>Go</a>", "/b"),
        ("<p>Tags: owls, rain, night", ["owls", "rain"], "<p>Tags: moss, old trees", ["moss", "old trees"]),
        ("<p>by <a>A</a>", ["A"], "<p>by <a>B</a> and <a>C</a> and <a>D</a>", list("BCD")),
        ("<p><b>Size:</b> a<p><b>Note:</b> b", "b", "<p><b>Size:</b> c", None),
        ("<p>owls<br>rain<br>night", ["owls", "rain"], "<p>a<br>b<br>c<br>d", list("abcd")),
    ],
)
def test_kinds_of_value(page, value, new, expected):
    assert learn_and_read(page, value, new) == [expected]


def test_other_pages_decide_which_occurrence_is_meant():
    page = "<p>Was: <b>{}</b></p><p>Now: <b>{}</b></p>".format
    extractor = Extractor().fit([page(5, 5), page(9, 7)], [{"x": "5"}, {"x": "7"}])
    assert extractor.predict([page(3, 2)]) == [{"x": "2"}]


def test_other_fields_decide_which_occurrence_is_meant():
    page = ("<div><b>{}</b></div>" + "<p>filler</p>" * 9 + "<div><i>{}</i><b>{}</b></div>").format
    extractor = Extractor().fit([page(5, "Owls", 5)], [{"name": "Owls", "x": "5"}])
    assert extractor.predict([page(1, "Rain", 2)]) == [{"name": "Rain", "x": "2"}]


def test_a_list_stays_under_its_heading_unless_its_items_have_captions():
    def people(**roles):
        links = {role: " and ".join(f"<a>{name}</a>" for name in names) for role, names in roles.items()}
        return "".join(f"<div><h4>{role}:</h4>{links[role]}</div>" for role in roles)

    new = people(Director="de", Writers="fgh", Stars="ijkl")
    assert learn_and_read(people(Director="z", Stars="abc"), ["a", "b"], new) == [list("ijkl")]
    towns = "<ul>" + "".join(f"<li><a>{name}</a><li><b>Miles:</b> 5" for name in "WXYZ")
    assert learn_and_read(towns, ["W", "X"], towns) == [list("WXYZ")]


def table(rows):
    cells = "".join(f"<tr><td>n{k}<td>{k}.5<td>{k}.7" for k in range(rows))
    return f"<table><tr><th>Name<th>Low<th>High{cells}</table>"


@pytest.mark.parametrize("rows", [2, 3, 30])
def test_two_items_teach_a_column_at_any_length(rows):
    found = learn_and_read(table(rows), ["0.5", "1.5"], table(0), table(1), table(200))
    assert found == [[f"{k}.5" for k in range(count)] for count in (0, 1, 200)]


LAYOUTS = {
    "cards": (
        "<div>{}</div>",
        "<div class=card><h2><a href={link}>{title}</a></h2>{0}<p>More</p></div>",
        "<b>{}</b>",
    ),
    "rows": ("<table>{}</table>", "<tr><td><a href={link}>{title}</a><td>{0}<td>In stock", "{}"),
    "siblings": ("<dl>{}</dl>", "<dt><a href={link}>{title}</a></dt>{0}", "<dd>{}</dd>"),
}


def records(count, lacking=()):
    return [
        {"title": f"Book {k}", "link": f"/b{k}", "price": None if k in lacking else f"{k % 3}.50"}
        for k in range(count)
    ]


def listing(layout, items):
    outer, item, price = LAYOUTS[layout]
    return outer.format(
        "".join(item.format(price.format(r["price"]) if r["price"] else "", **r) for r in items)
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("lacking", [(), (1,)])
def test_the_fields_of_a_record_stay_together(layout, lacking):
    given, new = records(5, lacking), records(40, lacking=(0, 7, 8, 39))
    assert learn_and_read(listing(layout, given), given[:2], listing(layout, new), "") == [new, []]


def test_records_in_a_grid_and_with_lists_of_their_own():
    def grid(items):
        cards = [f"<div><h2>{r['name']}</h2>{''.join(f'<i>{t}</i>' for t in r['tags'])}</div>" for r in items]
        return "".join(f"<section>{''.join(cards[k : k + 3])}</section>" for k in range(0, len(cards), 3))

    items = [{"name": f"n{k}", "tags": [f"t{k}{j}" for j in range((k + 2) % 4)]} for k in range(11)]
    assert learn_and_read(grid(items[:7]), items[:2], grid(items)) == [items]


def test_a_click_teaches_what_a_value_cannot():
    page = "<p>Was: <b>{0}</b></p><p>Now: <b>{1}</b> <a href=/{1}>Buy</a></p>".format
    tree = Page.from_html(page(5, 5))
    was, now, link = tree.select("b, a")
    example = {"was": Place(was), "now": Place(now, run=0), "link": Place(link, attribute="href")}
    assert Extractor().fit([page(5, 5)], [example]).predict([page(3, 2)]) == [
        {"was": "3", "now": "2", "link": "/2"}
    ]


def test_none_teaches_and_a_missing_key_does_not():
    pages = [site("<p><b>Price</b> <i>5</i>"), site("<p><b>Price</b> <i>7</i><s>withdrawn</s>")]
    assert Extractor().fit(pages, [{"x": "5"}, {}]).predict(pages) == [{"x": "5"}, {"x": "7"}]
    assert Extractor().fit(pages, [{"x": "5"}, {"x": None}]).predict(pages) == [{"x": "5"}, {"x": None}]


def test_teaching_one_field_leaves_the_others():
    extractor, pages = taught(1), as_outlines([book(*b) for b in BOOKS])
    before = extractor.trace(pages, ["title", "authors"])
    extractor.teach("price", pages, [{"price": "1 kg"}, {"price": "2 kg"}, {}])
    with pytest.raises(ValueError, match="no example has a value for the field 'title'"):
        extractor.teach("title", pages, [{"title": None}, {}, {}])
    assert extractor.trace(pages, ["title", "authors"]) == before
    assert extractor.predict(pages, ["price"])[2] == {"price": "1 kg"}
    assert "price" not in extractor.forget("price").predict(pages)[0]


def test_a_caption_elsewhere_on_the_page_is_not_the_field():
    page = "<h1>Module</h1><table class=module>{}</table><table class=directive>{}</table>".format
    row = "<tr><th>Status:<td>Base<tr><th>Since:<td>{}".format
    assert learn_and_read(page(row("2.1"), ""), "2.1", page("<tr><th>Status:<td>Base", row("2.4"))) == [None]


def test_places_that_repeat_the_value_can_outvote_the_taught_one():
    page = "<h1 class=a>{0}</h1><p class=b>{1}</p><div class=c>{1}</div>".format
    assert learn_and_read(page("Owls", "Owls"), "Owls", page("Bats (animals)", "Bats")) == ["Bats"]


def test_real_pages_with_and_without_a_redesign():
    pages = tk_data.apache_modules()[:12]
    true = [{"source": page.with_suffix(".c").name} for page in pages]
    extractor = Extractor().fit(pages[:2], true[:2])
    for changed in (pages, [tk_data.redesign(page, seed=1) for page in pages]):
        assert extractor.predict(changed) == true
        assert [{"source": traces["source"].value} for traces in extractor.trace(changed)] == true


@pytest.mark.downloads
@pytest.mark.parametrize("count, least", [(1, 0.95), (3, 0.985)])
def test_the_catalogues(count, least):
    shares = []
    for pages, truths in tk_data.catalogues().values():
        examples = [
            {field: values[0] for field, values in truth.items() if values} for truth in truths[:count]
        ]
        pairs = list(
            zip(
                Extractor().fit(pages[:count], examples).predict(pages[count:10]),
                truths[count:10],
                strict=True,
            )
        )
        for field in examples[0]:
            right = [found[field] in truth[field] for found, truth in pairs if truth[field]]
            shares.append(sum(right) / len(right))
    assert sum(shares) / len(shares) >= least


def test_a_trace_leads_back_to_the_page(extractor):
    html = book(*NEW[1])
    [traces], page = extractor.trace([html]), Page.from_html(html)
    for trace in (traces["price"], traces["isbn"], traces["cover"], *traces["authors"]):
        assert page.xpath(trace.path) == [trace.node]
        assert Outline(html).read(trace.place) == trace.value
        assert 0.5 < trace.confidence <= 1
    assert any("before: Price" in fragment.labels for fragment, _ in traces["price"].fragments[:6])
    absent = extractor.trace([book(*NEW[2])])[0]["price"]
    assert (absent.value, absent.node, absent.path, absent.fragments) == (None, None, None, [])


def test_every_form_of_page_and_a_saved_extractor(extractor, tmp_path):
    html, path = book("Café", "1.00", "9789"), tmp_path / "café.html"
    path.write_text(html, encoding="utf-16")
    joblib.dump(extractor, tmp_path / "saved.joblib")
    loaded = joblib.load(tmp_path / "saved.joblib")
    pages = [html, html.encode(), path, Page.from_html(html, classes=True, text=True), Outline(html)]
    assert loaded.predict(pages) == [wanted("Café", "1.00", "9789")] * 5
    assert loaded.trace(pages) == extractor.trace(pages)
    assert list(loaded.table(tmp_path).index) == ["café.html"]


@pytest.mark.parametrize("tags, other", [("Tags: {}, {}", "Shelf: {}"), ("{}, {}", "Worn, {}, and torn.")])
def test_a_list_in_one_text_takes_in_no_other_text(tags, other):
    page = f"<h1>Book</h1><p>{other}</p><p>{tags}</p><p>{other}</p>".format
    taught, new = page("A4", "owls", "night", "B2"), page("C7", "rain", "fog, hail", "D1")
    extractor = Extractor().fit([taught], [{"tags": ["owls", "night"]}])
    assert extractor.predict([taught, new]) == [
        {"tags": ["owls", "night"]},
        {"tags": ["rain", "fog", "hail"]},
    ]


def test_a_heading_is_read_whole_where_markup_breaks_it_up():
    page = "<p>Manual</p><h3><a name=top></a>{}</h3><p>Text".format
    extractor = Extractor().fit([page("Function: read")], [{"name": "Function: read"}])
    assert extractor.predict([page("Enum <a href=/x>Kind</a>")]) == [{"name": "Enum Kind"}]


def test_a_value_inside_another_fields_value_is_only_a_mention():
    page = "<h1>{}</h1><p>Written by {}, who lives in {}.</p>".format
    example = {"title": "Lee on owls", "author": "Lee"}
    extractor = Extractor().fit([page("Lee on owls", "Lee", "York")], [example])
    assert extractor.predict([page("Rain", "Roy", "Hull")]) == [{"title": "Rain", "author": "Roy"}]


@pytest.mark.parametrize("row", ["<tr><th>{}:<td>{}", "<li>{}: {}", "<p><b>{}:</b> {}", "<dt>{}:<dd>{}"])
def test_a_value_under_a_new_caption_is_not_taken_for_an_absent_one(row):
    def page(**facts):
        return "<h1>Shop</h1>" + "<table>" * ("<tr>" in row) + "".join(map(row.format, facts, facts.values()))

    extractor = Extractor().fit([page(Author="Lee", Price="9.50")], [{"price": "9.50"}])
    pages = [page(Author="Kim", Weight="1.20"), page(Author="Kim", Prices="1.20")]
    assert extractor.predict(pages) == [{"price": None}, {"price": "1.20"}]
    if "<li>" not in row:  # captions that stand by themselves show when a page is translated
        assert extractor.predict([page(Auteur="Kim", Tarif="1.20")]) == [{"price": "1.20"}]


def test_a_folder_gives_its_pages_in_the_order_of_the_readers(extractor, tmp_path):
    names = ["2.html", "10.HTM", "more/1.html"]
    for name in [*names, "2_files/frame.html", "notes.txt"]:
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(book(name, "1.00", "9789"), encoding="utf-8")
    archive = Path(shutil.make_archive(tmp_path / "saved", "zip", tmp_path / "site"))
    for folder in tmp_path / "site", archive:
        with pytest.warns(UserWarning, match="left out 2_files/frame.html"):
            assert extractor.table(folder)["title"].to_dict() == {name: name for name in names}


def test_a_csv_file_holds_no_formula(extractor, tmp_path):
    titles = ["=1+1", "@SUM(A1)", "-2+3", "+A1", "-2.5", 'a "b"; =c']
    frame = extractor.table([book(title, "1.00", "9789") for title in titles])
    assert list(frame["title"]) == titles
    text = to_csv(frame, tmp_path / "books.csv")
    assert (tmp_path / "books.csv").read_text("utf-8-sig") == text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["title"] for row in rows] == ["'" + title for title in titles[:4]] + titles[4:]
    assert rows[0]["authors"] == '["A. Lee", "B. Roy"]'


def test_a_table_with_a_row_for_each_record():
    pages = [site(f"<h1>Shelf {count}</h1>" + listing("cards", records(count))) for count in (3, 0)]
    extractor = Extractor().fit(pages[:1], [{"title": "Shelf 3", "books": records(2)}])
    frame = extractor.table(pages, rows="books")
    assert list(frame.columns) == ["title", "books.title", "link", "price"]
    assert list(frame["link"]) == ["/b0", "/b1", "/b2", None]


@pytest.mark.parametrize(
    "pages, examples, message",
    [
        ([book(*BOOKS[0])], [{"price": "9.55"}], r"page 0 .*'9.55'.*'price'.*nearest text is '9.50'"),
        (["owls.html"], [{"x": "a"}], "pass a pathlib.Path"),
        (["saved/owls"], [{"x": "a"}], "pass a pathlib.Path"),
        (["https://example.org/"], [{"x": "a"}], "nothing is fetched"),
        ("<p>a", [{"x": "a"}], "put it in a list"),
        (["<p>a"], {"x": "a"}, "put it in a list"),
        (["<p>a"] * 2, [{"x": "a"}], "2 pages, but examples for 1"),
        (["<p>a"], ["a"], "must be a dictionary"),
        (["<p>a"], [{1: "a"}], "must be a string"),
        (["<p>a"], [{}], "no example names a field"),
        (["<p>9.50"], [{"x": 9.5}], "as the page spells it"),
        (["<p>a"] * 2, [{"x": "a"}, {"x": ["a"]}], "of one kind"),
        (["<p>a", "<img src=b>"], [{"x": "a"}, {"x": "b"}], "not of one kind"),
        (["<p>a"], [{"x": Place(9)}], "page 0 has no Place"),
        ([3], [{"x": "a"}], "page 0: expected HTML"),
    ],
)
def test_bad_input(pages, examples, message):
    with pytest.raises(ValueError, match=message):
        Extractor().fit(pages, examples)


def test_not_fitted():
    with pytest.raises(NotFittedError):
        clone(taught(1)).predict(["<p>a"])

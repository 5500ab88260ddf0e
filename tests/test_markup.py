import pickle
from pathlib import Path
from xml.etree import ElementTree

import pytest
from lxml import etree

from tk_lib import Tree, read_trees
from tk_lib.readers import Element, Page

SHOP = """<title>Shop</title><style>p {}</style>
<div class="item big"><img src="logo.png"><!-- note --><p>An <b>owl</b>, a table<script>go()</script></div>
<div class=item><img src="owl.png" hidden><o:p @click="x">\x01</o:p></div>"""


def test_labels_are_tags_with_classes_and_words_on_request():
    assert (
        str(Tree.from_html(SHOP)) == "(html (head title style) (body (div img (p b script)) (div img o:p)))"
    )
    first = Tree.from_html(SHOP, classes=True, text=True).children[1].children[0]
    assert str(first) == '(div.big.item img (p "An" (b "owl") "," "a" "table" script))'


def test_a_string_reads_as_its_bytes_do():
    page = '\ufeff<!doctype html><meta charset="shift_jis"><p>表<table>'
    assert Tree.from_html(page, text=True) == Tree.from_html(page[1:].encode("shift_jis"), text=True)
    assert '"表"' in Tree.from_html(page, text=True).labels


@pytest.mark.parametrize("text", [False, True])
def test_selectors_lead_to_nodes_and_nodes_back_to_elements(text):
    page = pickle.loads(pickle.dumps(Page.from_html(SHOP, text=text)))
    (node,) = page.select("div:not(.big) > img")
    assert page.xpath("//img[@src='owl.png']") == page.xpath("//@hidden") == [node]
    assert page.element(node) == Element("img", {"src": "owl.png", "hidden": ""}, "", "/html/body/div[2]/img")
    assert page.element(*page.select("p")).text == "An owl, a table"
    assert page.xpath("//text()[contains(., 'table')]") == page.select("p")
    assert page.select("b, img, b") == page.xpath("//b | //img") and page.select("table") == []
    for node, label in enumerate(page.tree.labels):
        assert page.xpath(page.element(node).path) == [page.tree.parents[node] if label[0] == '"' else node]


@pytest.mark.parametrize(
    "method, argument", [("select", "p >>> ["), ("xpath", "//["), ("xpath", "count(//p)"), ("element", -1)]
)
def test_bad_selectors_are_named(method, argument):
    with pytest.raises(ValueError) as caught:
        getattr(Page.from_html(SHOP), method)(argument)
    assert str(argument) in str(caught.value)


@pytest.mark.parametrize(
    "body",
    ["<div>" * 10_000 + "<i></i>" + "</div>" * 10_000, "<div></div>" * 10_000 + "<i/>"],
    ids=["deep", "wide"],
)
def test_huge_documents(body):
    page = Page.from_html(body)
    assert page.select("i") == page.xpath("//i") == [10_003]
    assert page.element(10_003).path.endswith("/i")
    assert Tree.from_xml(f"<body>{body}</body>") == page.tree.subtree(2)


def test_xml_from_every_source():
    source = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><a xmlns:x="urn:x">é<!-- c -->!<x:b><?p?>y</x:b> z</a>'
    )
    data = source.encode("latin-1")
    parsed = [etree.fromstring(data), etree.fromstring(data).getroottree(), ElementTree.fromstring(data)]
    for form in [
        source,
        data,
        b"\n" + data,
        source.replace("ISO-8859-1", "UTF-16").encode("utf-16"),
        *parsed,
    ]:
        assert str(Tree.from_xml(form)) == "(a b)"
    assert str(Tree.from_xml(data, text=True)) == '(a "é!" (b "y") "z")'


def test_xml_never_opens_another_file(tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY eacute "<leak/>"><!ENTITY chapter "<leak/>">')
    (tmp_path / "b.xml").write_text("<leak/>")
    dtd, other = (tmp_path / "a.dtd").as_uri(), (tmp_path / "b.xml").as_uri()
    assert str(Tree.from_xml(f'<!DOCTYPE a SYSTEM "{dtd}"><a>&eacute;</a>', text=True)) == '(a "é")'
    included = f'<a xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="{other}"/></a>'
    assert str(Tree.from_xml(included)) == "(a include)"
    for doctype in (
        f'SYSTEM "{dtd}"',
        f'[<!ENTITY % p SYSTEM "{dtd}">%p;]',
        f'[<!ENTITY chapter SYSTEM "{other}">]',
    ):
        with pytest.raises(ValueError, match="&chapter;"):
            Tree.from_xml(f"<!DOCTYPE a {doctype}><a>&chapter;</a>")


@pytest.mark.parametrize(
    "source, message",
    [
        ("<a>\n<b></a>", "line 2.*mismatched tag"),
        ("", "no element"),
        (b'<?xml version="1.0" encoding="klingon"?><a/>', "encoding"),
        (b'<?xml version="1.0" encoding="utf-8"?><a>\xe9</a>', "encoding"),
        (3, "expected XML"),
    ],
)
def test_bad_xml(source, message):
    with pytest.raises(ValueError, match=message):
        Tree.from_xml(source)


@pytest.mark.parametrize("source", ["my pages/a.html", "https://example.org/", Path("a.html")])
def test_a_pages_name_is_not_taken_for_the_page(source):
    with pytest.raises(ValueError, match="read_trees"):
        Tree.from_html(source)


def test_text_is_parted_where_a_browser_parts_it():
    page = Page.from_html("<div>a<br>b<p>c</p>d<b>e</b>f<ul><li>g<li>cafe\u0301</ul><style>x</style></div>")
    assert page.element(*page.select("div")).text == "a b c def g caf\xe9"


def test_every_item_of_a_long_list_has_its_path():
    page = Page.from_html("<ul>" + "<li>x" * 20_000)
    paths = [page.element(node).path for node in page.select("li")]
    assert paths == [f"/html/body/ul/li[{i + 1}]" for i in range(20_000)]


@pytest.mark.parametrize(
    "start, word, saved_as, encoding",
    [
        ("", "café", "cp1252", None),
        ("", "café", "utf-8", None),
        ("", "café", "utf-16", None),
        ("<meta charset=utf-8>", "мир", "cp1251", "cp1251"),
        ("<?xml version='1.0' encoding='koi8-r'?>", "мир", "koi8-r", None),
        ("<meta charset=iso-8859-1>", "€5", "cp1252", None),
    ],
)
def test_pages_are_decoded_as_in_a_browser(tmp_path, start, word, saved_as, encoding):
    (tmp_path / "a.html").write_bytes(data := f"{start}<p>{word}</p>".encode(saved_as))
    page = pickle.loads(pickle.dumps(Page.from_html(data, text=True, encoding=encoding)))
    assert page.tree.labels[-1] == f'"{word}"'
    assert read_trees(tmp_path / "a.html", text=True, encoding=encoding) == [page.tree]

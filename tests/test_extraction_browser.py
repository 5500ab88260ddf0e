"""The ExtractionEditor in a real JupyterLab."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from lab import expect
from pointer import DRAWN, LOCATE, SETTLED, Pointer
from test_extraction_editor import AUTHORS, PRICES, TITLES, write_shop

pytest_plugins = ["lab"]
pytestmark = pytest.mark.browser

EDITOR = "import tk_data, tk_widgets\neditor = tk_widgets.ExtractionEditor({})\neditor".format
SHOP = EDITOR("'shop'")


@pytest.fixture(autouse=True)
def shop(lab):
    write_shop(lab.folder / "shop")


def start(lab, code=SHOP):
    lab.run(code)
    return Pointer(lab.page)


def table(lab):
    return lab.ask("editor.table.to_dict('list')")


def test_clicks_fill_the_table_and_outlive_a_restart(lab):
    hand = start(lab)
    hand.root.get_by_label("New field").fill("title")  # with no Enter
    hand.click("Owls")
    assert hand.column(0) == TITLES
    hand.add("price")
    hand.drag("9.50")
    hand.add("authors", many=True)
    for author in "A. Lee", "The corner shop", "The corner shop", "B. Roy":  # a second click takes back
        hand.click(author)
    hand.add("cover")
    hand.click("css=img")
    hand.add("link")
    hand.click("Buy")
    hand.root.get_by_label("Take", exact=True).select_option("href")
    hand.add("blurb")
    hand.click("in short")
    assert table(lab) == {
        "title": TITLES,
        "price": PRICES,
        "authors": AUTHORS,
        "cover": [f"covers/{title}.png" for title in TITLES],
        "link": [f"/buy/{title}" for title in TITLES],
        "blurb": [f"All about {title}, in short." for title in TITLES],
    }

    hand.go(3, 1)
    expect(hand.root.get_by_label("The value on this page")).to_have_value("4.25")
    left, right, y = hand.locate("4.25")
    box = hand.root.locator(".tk-boxes .tk-active").bounding_box()
    assert (box["x"], box["width"]) == pytest.approx((left, right - left), abs=3)
    assert box["y"] < y < box["y"] + box["height"]
    hand.press("None here")
    taught = table(lab)
    assert taught["price"][3] is None

    with lab.page.expect_download() as download:
        hand.press("Download CSV")
    lines = download.value.path().read_text(encoding="utf-8").splitlines()
    assert lines[0].startswith('\ufeff"page","title"') and lines[3].startswith('"book2.html","\'=1+1",""')

    lab.restart()
    lab.rerun()
    hand = Pointer(lab.page)
    expect(hand.root.locator(".tk-notice")).to_have_text("Your work is restored.")
    assert table(lab) == taught and hand.column(0) == TITLES


def test_it_all_works_by_keyboard(lab):
    hand = start(lab)
    hand.root.focus()
    hand.keys("f", *"title", "Enter", "ArrowDown", "ArrowDown", "Enter")
    assert hand.column(0) == TITLES
    hand.keys("f", "x", "Escape", "f", *"price", "Enter", "t", *"9.50", "Enter", "l")
    expect(hand.cell(2, 1)).to_have_attribute("data-kind", "unsure")
    expect(hand.cell(2, 1)).to_have_class("tk-active")
    hand.keys("n", "]", "c", "d", "d")  # Lab would delete the cell
    assert lab.ask("['price' in example for example in editor.examples]") == [True, False, True, True]
    hand.keys("Control+z", "[", "Delete")
    assert lab.ask("['price' in example for example in editor.examples]") == [True, False, False, False]
    hand.root.get_by_role("grid").focus()
    hand.keys("ArrowUp", "ArrowLeft", "Enter")
    expect(hand.root.get_by_label("The value on this page")).to_have_value("Rain")
    expect(hand.root.locator(".tk-page")).to_be_focused()


def test_a_value_that_the_page_hides_is_shown_plain(lab):
    hand = start(lab, EDITOR("'shop', [{'title': 'Owls', 'code': 'code-Owls'}]"))
    hand.go(1, 1)
    expect(hand.root.get_by_label("Plain")).to_be_checked()
    expect(hand.root.locator(".tk-boxes .tk-active")).to_be_visible()
    hand.add("again")
    hand.click("css=x-meta")
    assert hand.column(2) == [f"code-{title}" for title in TITLES]


def test_a_saved_notebook_has_the_table_and_not_the_pages(lab):
    hand = start(lab, EDITOR("tk_data.apache_modules()"))
    hand.click("mod_actions.c")  # before any field is named
    hand.root.get_by_role("grid").press("End")
    expect(hand.cell(29, 0)).to_have_text("mod_logio.c")
    saved = json.dumps(lab.save())
    assert "<td>mod_asis.c</td>" in saved and len(saved) < 5000


RESTLESS = r"""<base href="URL/"><meta http-equiv=refresh content="1; url=URL/refresh">
<link rel=stylesheet href=URL/sheet><link rel=preconnect href=URL><link rel=prefetch href=URL/prefetch>
<style>@import "URL/import"; p { background: url(URL/background) }</style>
<style>@\69mport "URL/escaped"; h1 { background: image-set("URL/set" 1x); color: rgb(1, 2, 3) }
@font-face { font-family: far; src: \75rl(URL/font) } body { font-family: far }</style>
<script src=URL/script></script><script>top.ran = true; fetch("URL/fetch")</script>
<body background=URL/body onload="top.ran = true"><h1 onclick="top.ran = true">Owls</h1>
<p><a href=URL/link ping=URL/ping target=_top>a link</a> <a href="javascript:top.ran = true">a script</a>
<form action=URL/form><button formaction=URL/button>a button</button><input id=appendChild autofocus>
<input type=image src=URL/input></form><img src=URL/image srcset="URL/srcset 2x" onerror="top.ran = true">
<iframe src=URL/frame></iframe><iframe srcdoc="<img src=URL/inner>"></iframe><object data=URL/object></object>
<embed src=URL/embed><video src=URL/video poster=URL/poster autoplay></video>
<noscript><img src=URL/noscript></noscript><svg onload="top.ran = true"><image href=URL/svg /></svg>
<p>&lt;img src=URL/text&gt;"""


@pytest.fixture
def listener():
    """A server's address, and the first line of each connection to it, even of one that asks nothing."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            heard.append(b"")
            heard.append(self.rfile.readline())
            self.wfile.write(b"HTTP/1.0 204 No Content\r\n\r\n")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", heard
        server.shutdown()


def test_the_page_is_inert(lab, listener):
    url, heard = listener
    (file := lab.folder / "restless.html").write_text(RESTLESS.replace("URL", url))
    hand, address = start(lab, EDITOR("'restless.html'")), lab.page.url
    frame = hand.root.frame_locator("iframe")
    expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    for plain in False, True:
        hand.root.get_by_label("Plain").set_checked(plain)
        for text in "Owls", "a link", "a script", "a button", f"<img src={url}/text>":
            hand.click(text)
            assert hand.column(0) == [text]
    lab.page.wait_for_timeout(1100)  # for the refresh
    assert heard == [] and lab.page.evaluate("window.ran") is None
    assert lab.page.url == address and len(lab.page.context.pages) == 1
    expect(frame.locator("h1")).to_have_text("Owls")
    # Playwright also reports the requests that the frame's policy stopped.
    lab.problems[:] = [problem for problem in lab.problems if not problem.startswith(url)]

    # The same page does call the server when it is simply opened, so the silence above means something.
    with lab.page.context.new_page() as tab:
        tab.goto(file.as_uri())
    assert {b"/image", b"/script", b"/set", b"/escaped"} <= {line.split()[1] for line in heard if line}


def test_notebook_7_edits_clicks_and_restores(lab):
    with lab.notebook_7() as notebook:
        hand = start(notebook)
        hand.add("title")
        hand.click("Owls")
        notebook.rerun()
        hand = Pointer(notebook.page)
        expect(hand.root.locator(".tk-notice")).to_have_text("Your work is restored.")
        expect(hand.cell(3, 0)).to_have_text("Moss")


def test_firefox_edits_clicks_and_restores_on_an_inert_page(lab, listener):
    from selenium.webdriver.common.actions.action_builder import ActionBuilder

    url, heard = listener
    pages = [RESTLESS.replace("URL", url).replace("Owls", title) for title in ("Owls", "Rain")]
    with lab.firefox() as firefox:
        firefox.run(EDITOR(repr(pages)))
        firefox.wait(DRAWN)
        firefox.click(".tk-fresh", "title\ue007")  # WebDriver's code for Enter
        for text in "a link", "Owls":
            left, right, y = firefox.wait(f"({LOCATE})([{text!r}, 0])")
            mouse = ActionBuilder(firefox.driver)
            mouse.pointer_action.move_to_location(int(left + right) // 2, int(y)).click()
            mouse.perform()
            firefox.find(f"{SETTLED} [data-kind=taught]", text)
        firefox.rerun()
        firefox.find(".tk-notice", "Your work is restored.")
        firefox.find("[role=gridcell][data-page='1']", "Rain")
        assert heard == [] and firefox.driver.execute_script("return window.ran") is None

"""A hand on the ExtractionEditor in Chromium, for its tests, its benchmark and its screenshot."""

SETTLED = ".tk-extraction:not(.tk-busy)"
# Scrolls a text or an element of the page into view, and gives its left edge, right edge and middle height.
LOCATE = """([wanted, skip]) => {
    const frame = document.querySelector(".tk-sheet iframe"), page = frame.contentDocument;
    const boxes = wanted.startsWith("css=") ? [page.querySelector(wanted.slice(4)).getClientRects()[0]] : [];
    for (const walker = page.createTreeWalker(page, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
        const [range, at] = [page.createRange(), walker.currentNode.data.indexOf(wanted)];
        if (at < 0) continue;
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + wanted.length);
        boxes.push(range.getClientRects()[0]);
    }
    const box = boxes.filter(Boolean)[skip], scale = frame.getBoundingClientRect().width / frame.offsetWidth;
    if (!box) return null;
    frame.closest(".tk-page").scrollIntoView({ block: "nearest" });
    frame.closest(".tk-page").scrollTo(box.left * scale - 200, box.top * scale - 100);
    const { left, top } = frame.getBoundingClientRect();
    const y = top + (box.top + box.height / 2) * scale;
    return [left + box.left * scale + 1, left + box.right * scale - 1, y];
}"""
DRAWN = "document.querySelector('.tk-sheet')?.style.height"


class Pointer:
    """Each action waits until the editor has every answer that it asked for."""

    def __init__(self, page):
        self.page, self.root = page, page.locator(".tk-extraction")
        page.wait_for_function(DRAWN)
        self.settle()

    def settle(self):
        self.page.wait_for_selector(SETTLED)

    def locate(self, text, skip=0):
        return self.page.evaluate(LOCATE, [text, skip])

    def click(self, text, skip=0):
        left, right, y = self.locate(text, skip)
        self.page.mouse.click((left + right) / 2, y)
        self.settle()

    def drag(self, text):
        left, right, y = self.locate(text)
        self.page.mouse.move(left, y)
        self.page.mouse.down()
        self.page.mouse.move(right, y, steps=2)
        self.page.mouse.up()
        self.settle()

    def add(self, name, many=False):
        self.root.get_by_label("New field").fill(name)
        self.keys("Enter")
        if many:
            self.root.get_by_label("List").check()
            self.settle()

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def cell(self, page, column):
        return self.root.locator(f"[role=gridcell][data-page='{page}'][data-column='{column}']")

    def go(self, page, column):
        self.cell(page, column).click()
        self.settle()

    def column(self, column):
        """The texts of the rows in view."""
        cells = self.root.locator(f"[role=gridcell][data-column='{column}']")
        return cells.evaluate_all("cells => cells.map((cell) => cell.title)")

"""What a user does in a browser tab."""

import itertools
import json
from urllib.parse import urlsplit


class Tab:
    def __init__(self, page):
        self.page, self.errors, self.requests = page, [], []
        page.set_default_timeout(15_000)
        page.on("console", lambda message: message.type in ("error", "warning") and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request))  # noqa: PLW0108 - Playwright needs a function

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def settle(self):
        self["body:not(:has(#tool)), #tool[aria-busy=false]"].wait_for()

    def go(self, path):
        self.page.goto(path)
        self.settle()

    def revisit(self, path):
        """Like going back to `path`, which on the same page is quicker than loading it."""
        if urlsplit(path).path != urlsplit(self.page.url).path:
            return self.go(path)
        self.page.evaluate("path => { history.pushState(null, '', path); dispatchEvent(new Event('popstate')); }", path)
        return self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def fill(self, selector, text):
        self[selector].fill(text)
        self.settle()

    def press(self, key):
        self.page.keyboard.press(key)
        self.settle()

    def paste(self, text, editor="mlir"):
        self[f"#editor-{editor} .cm-content"].click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)
        self.settle()

    def text(self, editor="mlir"):
        return "\n".join(self[f"#editor-{editor} .cm-line"].all_text_contents())

    def point(self, grid, element):
        """Where an element of a grid is on the screen."""
        self[grid].scroll_into_view_if_needed()
        layout, middle = json.loads(self[grid].get_attribute("data-grid")), []
        for axis in (layout["across"], layout["down"]):
            place = list(itertools.product(*axis["ticks"])).index(tuple(str(element[dim]) for dim in axis["dims"]))
            middle.append(axis["starts"][place] + layout["pitch"] / 2)
        on_screen = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
        found = self[f"{grid} svg"].evaluate(on_screen, middle)
        return found["x"], found["y"]

"""What a user does in a browser tab."""

import itertools
import json
import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from tests.processes import wait_until

# For what only Chromium lets a test do, such as touch or choosing the colour scheme.
in_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
_FAILED_REQUEST = re.compile("Failed to load resource|htmx:error")
_PASTE = """(element, text) => {
  const clipboardData = { getData: (type) => (type === "text/plain" ? text : "") };
  element.dispatchEvent(Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }));
}"""
_HOLD_REQUESTS = """() => {
  const { fetch } = window;
  const { promise, resolve } = Promise.withResolvers();
  window.fetch = (...request) => promise.then(() => fetch(...request));
  window.release = () => resolve((window.fetch = fetch));
}"""


class Tab:
    def __init__(self, page, downloads=None):
        self.downloads = downloads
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
        self[f"#editor-{editor} .cm-content"].evaluate(_PASTE, text)
        self.settle()

    def text(self, editor="mlir"):
        return "\n".join(self[f"#editor-{editor} .cm-line"].all_text_contents())

    def open_file(self, text):
        self["[type=file]"].first.set_input_files({"name": "a.mlir", "mimeType": "text/plain", "buffer": text.encode()})
        self[".cm-content"].first.get_by_text(text.strip().splitlines()[0]).first.wait_for()
        self.settle()

    def download(self, name):
        """The text of the file that a button saves. Firefox reports no download, so this watches the folder."""
        before = set(self.downloads.iterdir())

        def finished():
            self.page.wait_for_timeout(20)
            new = set(self.downloads.iterdir()) - before
            return len(new) == 1 and all(f.suffix not in (".crdownload", ".part") and f.stat().st_size for f in new)

        self.click(name)
        wait_until(finished)
        return (set(self.downloads.iterdir()) - before).pop().read_text()

    def copied_link(self):
        self.page.evaluate("() => { navigator.clipboard.writeText = async (text) => (window.copied = text); }")
        self["#share"].click()
        return self.page.wait_for_function("() => window.copied").json_value()

    @contextmanager
    def server(self, handle):
        """`handle` takes the page's requests in place of the server, until the block ends."""
        self.page.route("**/*", lambda route: handle(route) if route.request.method == "POST" else route.continue_())
        yield
        self.page.unroute("**/*")
        self.errors[:] = [error for error in self.errors if not _FAILED_REQUEST.search(error)]

    @contextmanager
    def slow_server(self):
        """Holds back each request until the block ends."""
        self.page.evaluate(_HOLD_REQUESTS)
        yield
        self.page.evaluate("() => window.release()")
        self.settle()

    def drag(self, grid, *elements):
        start, *stops = (self.point(grid, element) for element in elements)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for stop in stops:
            self.page.mouse.move(*stop, steps=3)
            self.settle()
        self.page.mouse.up()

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

"""Drives a tool as its page does, without a browser or a worker."""

import json
from html.parser import HTMLParser
from urllib.parse import urlencode

from reslice.pages import jobs
from reslice.pages.forms import read_form
from reslice.pages.links import encode_link
from reslice.pages.tool import Hosting
from rewrite_core import Limits

HOSTING = Hosting("", "nonce", Limits(), 1 << 21)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.fields, self.text, self._control = [], {}, "", None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        if tag == "input" and "name" in attributes and (attributes.get("type") != "radio" or "checked" in attributes):
            self.fields[attributes["name"]] = attributes["value"]
        elif tag == "select":
            self._select = attributes.get("name")
        elif tag == "textarea" or (tag == "option" and "selected" in attributes):
            self._control = attributes.get("name") or self._select

    def handle_data(self, data):
        self.text += data
        if self._control:
            self.fields[self._control], self._control = data.removeprefix("\n"), None

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]

    @property
    def reply(self):
        return json.loads(next(attributes["value"] for tag, attributes in self.tags if tag == "data"))


class Visit:
    def __init__(self, tool="explore", example="", hosting=HOSTING):
        self.tool, self.hosting = tool, hosting
        self.page = Parsed(jobs.page(tool, example, hosting))
        self.fields = self.page.fields
        self.texts = {name: self.fields[name] for name in self.page.reply["editors"]}

    def post(self, action, typed=None):
        return jobs.update(
            self.tool, urlencode(self.fields | (typed or {}) | {"action": action}).encode(), self.hosting
        )

    def do(self, action, typed=None):
        self.page = Parsed(self.post(action, typed))
        sent = self.fields | (typed or {})
        for name, editor in self.page.reply["editors"].items():
            lines = editor.get("text", sent[name]).splitlines(keepends=True)
            for first, end, text in reversed(editor.get("changes", ())):
                lines[first:end] = [text]
            self.texts[name] = "".join(lines)
        self.fields = self.page.fields | self.texts
        return self.page

    def actions(self, verb):
        return [action for action in self.page.values("data-action") if action.partition(":")[0] == verb]

    @property
    def link(self):
        return encode_link(json.dumps(read_form(urlencode(self.fields).encode())).encode(), HOSTING.link_bytes)

    @property
    def selected(self):
        return next(a["data-select"] for _, a in self.page.tags if "data-select" in a and "aria-current" in a)

    def paste(self, mlir):
        return self.do("file", {"mlir": mlir})

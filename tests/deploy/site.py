"""The check that a deployment serves the whole product."""

from html.parser import HTMLParser
from urllib.parse import urljoin

import httpx2

FRAGMENT = """
%a = memref.subview %m[2] [8] [1] : memref<16xf32> to memref<8xf32, strided<[1], offset: 2>>
%b = memref.subview %a[3] [4] [1] : memref<8xf32, strided<[1], offset: 2>> to memref<4xf32, strided<[1], offset: 5>>
"""


class Assets(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.links = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        link = dict(attrs).get({"script": "src", "link": "href"}.get(tag))
        if link and not link.startswith("data:"):
            self.links.append(link)


def assert_serves_reslice(base):
    """Both pages load with their scripts and styles from under `base`, and a worker rewrites a fragment."""
    with httpx2.Client(timeout=60) as client:
        for page in (f"{base}/", f"{base}/docs"):
            assets = [urljoin(page, link) for link in Assets(client.get(page).raise_for_status().text).links]
            assert assets, page
            for asset in assets:
                assert asset.startswith(f"{base}/static/")
                assert client.get(asset).status_code == 200, asset
        reply = client.post(f"{base}/api/v1/rewrite", json={"mlir": FRAGMENT}).raise_for_status()
        assert "%m[5] [4] [1]" in reply.json()["mlir"]

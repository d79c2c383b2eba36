import pytest
from playwright.sync_api import sync_playwright

from tests.browser.tab import Tab
from tests.conftest import program


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, downloads):
    """Playwright drives a stock Firefox over WebDriver BiDi."""
    path = program("firefox-esr" if request.param == "firefox" else "chromium")
    channel = "moz-firefox" if request.param == "firefox" else None
    with sync_playwright() as playwright:
        engine = getattr(playwright, request.param)
        with engine.launch(executable_path=path, channel=channel, downloads_path=downloads) as browser:
            yield browser


@pytest.fixture
def open_tab(browser, server_url, downloads):
    """Opens a path in a fresh browser profile. A console error or a request to another host fails the test."""
    tabs = []

    def open_(path="/", **options):
        context = browser.new_context(base_url=server_url, **{"viewport": {"width": 1440, "height": 900}} | options)
        tabs.append(tab := Tab(context.new_page(), downloads))
        tab.go(path)
        return tab

    yield open_
    for tab in tabs:
        tab.page.context.close()
        assert tab.errors == []
        assert all(request.url.startswith((server_url, "data:", "blob:")) for request in tab.requests)

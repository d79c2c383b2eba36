import pytest

from tests.browser.tab import Tab


@pytest.fixture
def open_tab(browser, server_url):
    """Opens a path in a fresh browser profile. A console error or a request to another host fails the test."""
    tabs = []

    def open_(path="/", **options):
        context = browser.new_context(base_url=server_url, **{"viewport": {"width": 1440, "height": 900}} | options)
        tabs.append(tab := Tab(context.new_page()))
        tab.go(path)
        return tab

    yield open_
    for tab in tabs:
        tab.page.context.close()
        assert tab.errors == []
        assert all(request.url.startswith(server_url) for request in tab.requests)

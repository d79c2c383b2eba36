from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from reslice.examples import gallery
from reslice.pages.jobs import TOOLS
from tests.browser.tab import in_chromium

LAYOUT_FAULTS = (Path(__file__).parent / "layout_faults.js").read_text()
PATHS = {tool.endpoint: tool.path for tool in TOOLS.values()}
PAGES = ["/", "/?example=runs-and-gaps", "/?example=tiles-of-5", "/check", "/track", "/tiles", "/gallery", "/rules"]


def assert_accessible(tab):
    found = Axe().run(tab.page)
    assert not found.violations_count, found.generate_report()


@in_chromium
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_violation(open_tab, theme):
    tab = open_tab("/?example=tiles-of-4", color_scheme=theme)
    tab.paste("%r = tensor.extract_slice %x[1] [2] [1] : tensor<8xf32> to tensor<3xf32>")
    assert_accessible(tab)
    tab[".menu summary"].click()
    tab.click("Markdown")
    assert_accessible(tab)
    for path in [*PAGES, "/?example=heads-after-transpose"]:
        tab.go(path)
        assert_accessible(tab)


@in_chromium
def test_the_chosen_theme_outlasts_a_reload(open_tab):
    tab = open_tab("/gallery", color_scheme="light")
    tab["#theme"].click()
    tab.page.reload()
    expect(tab["html"]).to_have_css("color-scheme", "dark")


def test_no_label_in_the_gallery_overlaps_or_is_cut_off(open_tab):
    tab, faults = open_tab(), []
    for path in [*PAGES[-3:], *(f"{PATHS[example.tool_endpoint]}?example={example.id}" for example in gallery())]:
        tab.revisit(path)
        for width in (375, 1024, 1440):
            tab.page.set_viewport_size({"width": width, "height": 900})
            faults += [f"{path} at {width}: {fault}" for fault in tab.page.evaluate(LAYOUT_FAULTS)]
    assert faults == []


def test_the_layout_check_sees_faults(open_tab):
    tab = open_tab()
    tab["#group-1 text"].evaluate_all("labels => labels.forEach(label => label.setAttribute('x', -90))")
    faults = " ".join(tab.page.evaluate(LAYOUT_FAULTS))
    assert "overlaps" in faults
    assert "cut off" in faults
    tab["#group-1 svg"].evaluate_all("all => all.forEach(svg => svg.setAttribute('width', 50))")
    assert "under 11 px" in " ".join(tab.page.evaluate(LAYOUT_FAULTS))

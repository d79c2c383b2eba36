"""Links, history and exports."""

import random
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import expect

from reslice.pages.links import decode_link
from tests.browser.inputs import SIZES


def test_a_copied_link_opens_in_a_fresh_browser_and_reaches_no_header(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.fill(SIZES, "8, 2, 3")
    link = tab.copied_link()
    expect(tab.page).to_have_url(link)
    fresh = open_tab(link)
    expect(fresh[SIZES]).to_have_value("8, 2, 3")
    expect(fresh["#outcome"]).to_contain_text("2 runs of 3")
    sent = [(request.url.partition("#")[0], request.headers) for request in fresh.requests]
    assert link.partition("#")[2] not in str(sent)


def test_a_link_of_format_version_1_still_opens(open_tab):
    tab = open_tab("/#" + (Path(__file__).parent / "link-version-1.txt").read_text().strip())
    expect(tab["[name='source.shape']"]).to_have_value("10x12")
    expect(tab["#assume"]).to_have_value("%off >= 3")
    expect(tab["#profile-llvm-22"]).to_be_checked()
    expect(tab["#slider-0"]).to_have_value("22")


def test_back_forward_and_reload(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.fill(SIZES, "8, 1, 5")
    tab.click("MLIR")
    expect(tab.page).to_have_url(tab.copied_link())
    tab.page.go_back()
    expect(tab[SIZES]).to_have_value("8, 1, 5")
    tab.page.go_back()
    expect(tab[SIZES]).to_have_value("8, 2, 5")
    tab.page.go_forward()
    expect(tab["#verdict"]).to_have_text("applied")
    tab.page.reload()
    expect(tab[SIZES]).to_have_value("8, 1, 5")


def test_input_too_large_for_a_link_can_be_downloaded_and_survives_a_reload(open_tab):
    tab, rng = open_tab("/?example=tiles-of-4"), random.Random(0)
    text = "".join(f"// {rng.randbytes(40).hex()}\n" for _ in range(1500))
    tab["#editor-mlir [type=file]"].set_input_files(
        {"name": "large.mlir", "mimeType": "text/plain", "buffer": text.encode()}
    )
    expect(tab["#no-link"]).to_be_visible()
    tab.page.reload()
    tab.settle()
    assert tab.download("Download the input") == text


def test_a_damaged_link_says_so(open_tab):
    tab = open_tab("/#1.eJyrVs")
    expect(tab["#failure"]).to_contain_text("cut short")
    assert all("422" in error for error in tab.errors)
    tab.errors.clear()


def test_text_hidden_behind_the_builder_stays_out_of_the_link(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.click("MLIR")
    tab.paste(tab.text() + "// secret")
    tab.click("Builder")
    assert b"secret" not in decode_link(tab.copied_link().partition("#")[2], 10_000)


def test_export_a_test_and_a_diagram(open_tab):
    tab = open_tab()
    for name, expected in (("lit test", "// RUN: "), ("Copy as curl", "/api/v1/rewrite")):
        tab[".menu summary"].click()
        tab.click(name)
        assert expected in tab.download("Download")
        tab.click("Close")
    assert "one run: 10..14" in ElementTree.fromstring(tab.download("group-1")).itertext()

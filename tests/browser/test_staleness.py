"""Replies that are late or fail, and clicks that come faster than replies."""

import pytest
from playwright.sync_api import expect

from tests.browser.inputs import SIZES, SLICE

GREEN = ".good:visible"


def busy(route):
    route.fulfill(status=503, json={"detail": "The server is busy."})


def unreachable(route):
    route.abort()


def test_an_error_takes_the_old_verdict_away(open_tab):
    tab = open_tab("/check")
    tab.paste(SLICE, "before")
    tab.paste(SLICE, "after")
    expect(tab["#verdict"]).to_be_visible()
    tab.paste(SLICE.replace("[1] [2]", "[7] [2]"), "after")
    expect(tab["#stale"]).to_be_visible()
    expect(tab["#detail h2"]).to_be_hidden()
    expect(tab[GREEN]).to_have_count(0)


@pytest.mark.parametrize(
    ("path", "field", "text"),
    [("/", SIZES, "x!"), ("/tiles", "[name=source]", "x!"), ("/track", "[name=replaced]", "%none")],
)
def test_no_page_stays_green_after_an_error_or_a_failure(open_tab, path, field, text):
    tab = open_tab(path)
    valid = tab[field].input_value()
    tab.fill(field, text)
    expect(tab[GREEN]).to_have_count(0)
    tab.fill(field, valid)
    expect(tab[GREEN].first).to_be_visible()
    with tab.server(unreachable):
        tab.fill(field, valid + " ")
        expect(tab["#failure"]).to_contain_text("cannot be reached")
    expect(tab[GREEN]).to_have_count(0)


def test_a_late_answer_fades_the_old_one_and_the_link_is_of_the_new_input(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    with tab.slow_server():
        tab[SIZES].fill("8, 2, 3")
        expect(tab["#results"]).to_have_css("opacity", "0.45")
        link = tab.copied_link()
        tab[SIZES].fill("8, 2, 4")
    expect(tab["#outcome"]).to_contain_text("2 runs of 4")
    expect(tab["#results"]).to_have_css("opacity", "1")
    expect(open_tab(link)[SIZES]).to_have_value("8, 2, 3")


def test_try_again_repeats_the_action_that_failed(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    with tab.server(busy):
        tab.fill(SIZES, "8, 1, 5")
        expect(tab["#failure"]).to_contain_text("The server is busy.")
        expect(open_tab(tab.copied_link())[SIZES]).to_have_value("8, 1, 5")
        tab.click("MLIR")
    tab.click("Try again")
    assert "[8, 1, 5]" in tab.text()
    expect(tab["#verdict"]).to_be_visible()
    expect(tab["#failure"]).to_be_hidden()


def test_a_link_that_failed_to_load_is_kept(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.fill(SIZES, "8, 2, 3")
    link = tab.copied_link()
    tab.go("/gallery")
    with tab.server(busy):
        tab.go(link)
        expect(tab["#failure"]).to_be_visible()
        expect(tab[SIZES]).to_be_hidden()
    tab.click("Try again")
    expect(tab[SIZES]).to_have_value("8, 2, 3")
    assert tab.page.url == link


def test_a_double_click_acts_once(open_tab):
    tab = open_tab("/?example=extract-of-shape-cast")
    tab.click("Choose each move")
    tab[".move"].first.dblclick(delay=120)
    tab.settle()
    expect(tab["#entries .entry"]).to_have_count(1)
    wrong = SLICE.replace("<2x", "<3x")
    tab.paste(f"{wrong}\n{wrong.replace('%r', '%q')}")
    tab[".fix button"].first.dblclick(delay=120)
    tab.settle()
    assert tab.text().count("<3x") == 1
    tab.go("/")
    tab.page.get_by_role("button", name="Remove op 1").dblclick(delay=120)
    tab.settle()
    expect(tab[".card"]).to_have_count(2)
    expect(tab["#failure"]).to_be_hidden()


def test_a_click_and_the_typing_right_after_it_both_count(open_tab):
    tab = open_tab("/?example=tiles-of-4")
    tab.paste(SLICE.replace("<2x", "<3x"))
    with tab.slow_server():
        tab[".fix button"].first.click()
        tab["#editor-mlir .cm-content"].press("ControlOrMeta+Home")
        tab.page.keyboard.type("// mine\n")
    assert tab.text() == f"// mine\n{SLICE}"
    tab.go("/?example=runs-and-gaps")
    with tab.slow_server():
        tab.page.get_by_role("button", name="Remove op 1").click()
        tab[SIZES].fill("8, 3")
    expect(tab["[name='ops.0.sizes']"]).to_have_value("8, 3")
    expect(tab[".card"]).to_have_count(2)


def test_keys_act_on_the_input_and_not_on_the_picture(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.click("+ expand_shape")  # which no other size of the slice fits
    tab["#handle-1-2"].focus()
    tab.press("ArrowDown")
    expect(tab["#stale"]).to_be_visible()
    tab.press("ArrowUp")
    expect(tab[SIZES]).to_have_value("8, 2, 5")
    with tab.slow_server():
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
            tab.page.keyboard.press(key)
    expect(tab[SIZES]).to_have_value("8, 2, 3")

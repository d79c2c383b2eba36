"""One history for every kind of edit."""

from playwright.sync_api import expect

from tests.browser.inputs import OFFSETS, SIZES, SLICE, function

UNDO, REDO = "ControlOrMeta+z", "ControlOrMeta+Shift+z"


def test_a_drag_is_one_entry_among_typing(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.fill(OFFSETS, "0, 0, 1")
    tab.drag("#grid-before-1", (0, 0, 0), (2, 0, 3), (3, 1, 7), (3, 1, 5))
    expect(tab[SIZES]).to_have_value("4, 2, 6")
    tab.press(UNDO)
    expect(tab[SIZES]).to_have_value("8, 2, 5")
    expect(tab[OFFSETS]).to_have_value("0, 0, 1")
    expect(tab["#outcome"]).to_contain_text("2 runs of 5")
    tab.press(UNDO)
    expect(tab[OFFSETS]).to_have_value("0, 0, 2")
    expect(tab["#undo"]).to_have_attribute("aria-disabled", "true")
    tab.press(REDO)
    tab.click("Redo")
    expect(tab[SIZES]).to_have_value("4, 2, 6")


def test_a_removed_op_a_suggestion_and_a_move_come_back(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab["#advice li"].filter(has_text="largest part").get_by_role("button").click()
    tab.settle()
    tab.click("Choose each move")
    tab[".move"].first.click()
    tab.settle()
    tab.click("Remove op 2")
    tab.press(UNDO)
    expect(tab["#verdict"]).to_have_text("applied")
    tab.press(UNDO)
    expect(tab["#entries .entry"]).to_have_count(0)
    tab.press(UNDO)
    tab.press(UNDO)
    expect(tab[SIZES]).to_have_value("8, 2, 5")


def test_a_fix_is_undone_from_another_field(open_tab):
    tab, wrong = open_tab("/?example=tiles-of-4"), SLICE.replace("<2x", "<3x")
    tab.paste(wrong)
    tab[".fix button"].first.click()
    tab.settle()
    tab["#assume"].focus()
    tab.press(UNDO)
    assert tab.text() == wrong
    tab.press(UNDO)
    assert "scf.for" in tab.text()


def test_loading_a_link_cannot_be_undone(open_tab):
    tab = open_tab("/?example=tiles-of-4")
    tab.paste(function("f"))
    fresh = open_tab(tab.copied_link())
    fresh["#editor-mlir .cm-content"].click()
    fresh.press(UNDO)
    assert fresh.text() == function("f")


def test_undo_waits_for_the_click_that_it_takes_back(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.fill(SIZES, "8, 2, 4")
    with tab.slow_server():
        tab.page.get_by_role("button", name="Remove op 2").click()
        tab.page.keyboard.press(UNDO)
    expect(tab[SIZES]).to_have_value("8, 2, 4")
    expect(tab["#redo"]).to_have_attribute("aria-disabled", "false")

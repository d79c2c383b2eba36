import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.inputs import SLICE

IREE_STYLE = (Path(__file__).parent / "iree_style.mlir").read_text()


def test_editing_a_slice_turns_a_group_from_contiguous_to_refused(open_tab):
    tab = open_tab()
    expect(tab["#group-1 .badge"]).to_have_text("contiguous")
    tab.fill("[name='ops.1.offsets']", "0, 0, 0, 2, 3, 1, 0")
    tab.fill("[name='ops.1.sizes']", "2, 4, 2, 5, 1, 1, 4")
    expect(tab["#group-1 .badge"]).to_have_text("refused")
    expect(tab["#group-1"]).to_contain_text("first gap: 7..9")
    expect(tab["[name='ops.1.sizes']"]).to_be_focused()


def test_build_a_chain(open_tab):
    tab = open_tab()
    tab.click("Remove op 2")
    tab.click("Remove op 1")
    tab["#source-kind"].select_option("memref")
    tab.fill("[name='source.shape']", "2, 3, 4")
    tab.click("+ collapse_shape")
    expect(tab["#op-1 code"]).to_have_text("memref<2x12xf32>")
    tab.click("Start a group at dim 1")
    expect(tab["#op-1 code"]).to_have_text("memref<24xf32>")
    tab.click("+ subview")
    expect(tab["#detail h2"]).to_have_text("bubble-slice-above-collapse")
    expect(tab["#addresses"]).to_contain_text("addresses 0..11")
    tab.click("MLIR")
    assert "memref.collapse_shape %v0 [[0, 1, 2]]" in tab.text()


def test_drag_a_slice_into_and_out_of_contiguity(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab.drag("#grid-before-1", (0, 0, 0), (3, 1, 7))
    expect(tab["[name='ops.1.sizes']"]).to_have_value("4, 2, 8")
    expect(tab["#verdict"]).to_have_text("applied")
    tab.drag("#grid-before-1", (5, 0, 0), (2, 1, 7), (2, 1, 5))
    expect(tab["[name='ops.1.sizes']"]).to_have_value("4, 2, 6")
    expect(tab["#verdict"]).to_have_text("refused")
    tab.drag("#grid-before-1", (2, 0, 1), (4, 0, 7))
    expect(tab["[name='ops.1.offsets']"]).to_have_value("4, 0, 2")


def test_the_keyboard_moves_and_resizes_a_slice(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab["#handle-1-1"].focus()
    tab.press("ArrowDown")
    expect(tab["#verdict"]).to_have_text("applied")
    tab.press("ArrowRight")
    expect(tab["[name='ops.1.offsets']"]).to_have_value("0, 1, 2")


def test_an_element_is_lit_in_every_value_with_its_arithmetic(open_tab):
    tab = open_tab("/?example=column")
    tab.page.mouse.move(*tab.point("#grid-before-0", (14,)))
    expect(tab[".lit"]).to_have_count(tab[".grid"].count())
    expect(tab["#reading"]).to_contain_text("%v2[2, 0]\n  = %v1[2, 0 + 2] = [2, 2]\n  = %v0[2*6 + 2] = [14]")
    tab.page.mouse.move(0, 0)
    tab["#grid-before-2"].press("ArrowDown")
    expect(tab["#reading"]).to_contain_text("= [8]")


def test_a_slider_redraws_and_a_condition_can_be_assumed(open_tab):
    tab = open_tab("/?example=tiles-of-5")
    expect(tab["#slider-0"]).to_have_value("10")
    expect(tab[".sampled"]).to_have_attribute("data-status", "scattered")
    tab["#slider-0"].press("ArrowRight")
    expect(tab[".sampled"]).to_have_attribute("data-status", "contiguous")
    tab.click("Back to the counterexample")
    expect(tab["#slider-0"]).to_have_value("10")
    tab.go("/?example=unknown-offset")
    tab.click("Assume it")
    expect(tab["#assume"]).to_have_value(re.compile(r"%off mod 12 <= 8 in @\w+"))
    expect(tab["#answers"]).to_contain_text("Yes, if assumed")


def test_paste_an_iree_style_function(open_tab):
    tab = open_tab()
    tab.click("MLIR")
    tab.paste(IREE_STYLE)
    expect(tab["#verdict"]).to_have_text("applied")
    expect(tab[".involved"]).to_contain_text(["%rows = tensor.expand_shape", "%tile = tensor.extract_slice"])
    expect(tab["#diff"]).to_contain_text("tensor.extract_slice %0[")


def test_an_error_keeps_the_picture_and_its_fix_is_one_click(open_tab):
    tab = open_tab("/?example=tiles-of-4")
    tab.paste(SLICE.replace("<2x", "<3x"))
    expect(tab["#stale"]).to_be_visible()
    expect(tab["#detail h2"]).to_have_text("bubble-slice-above-collapse")
    expect(tab[".cm-lintRange-error"].first).to_be_visible()
    tab[".fix button"].first.click()
    tab.settle()
    assert tab.text() == SLICE
    expect(tab[".cm-lintRange-error, #stale:visible"]).to_have_count(0)


def test_a_suggestion_is_one_click(open_tab):
    tab = open_tab("/?example=runs-and-gaps")
    tab["#advice li"].filter(has_text="largest part").get_by_role("button").click()
    expect(tab["#verdict"]).to_have_text("applied")
    expect(tab["[name='ops.1.sizes']"]).to_have_value("8, 1, 5")


def test_step_choose_and_undo(open_tab):
    tab = open_tab("/?example=extract-of-shape-cast")
    tab.press("ArrowRight")
    tab.click("Next")
    expect(tab["#place"]).to_have_text("3 of 3")
    tab.press("ArrowLeft")
    expect(tab[".kind:has([aria-current])"]).to_contain_text("%row")
    tab.click("Choose each move")
    moves = tab[".move"].filter(has_text="bubble-slice-above-shape-cast")
    moves.filter(has_text="%block").click()
    tab.settle()
    expect(tab["#entries .entry"]).to_contain_text(["%block"])
    expect(moves).to_have_count(2)
    tab.click("Take back a step")
    expect(moves).to_have_count(3)
    tab.click("Run to the end")
    expect(tab["#entries .entry"]).to_have_count(3)


def test_open_a_large_file_and_filter_it(open_tab):
    tab = open_tab()
    gaps = IREE_STYLE.replace(
        "[%i, 0] [1, 64] [1, 1] : tensor<8x64xf16> to", "[0, 0] [2, 32] [1, 1] : tensor<8x64xf16> to"
    )
    parts = [IREE_STYLE.replace("@dispatch", f"@dispatch_{number}") for number in range(60)]
    parts[50] = gaps.replace("1x64xf16", "2x32xf16")
    content = "// -----\n".join(parts).replace("\n", "\r\n").encode("utf-16")
    tab["#editor-mlir [type=file]"].set_input_files({"name": "dump.mlir", "mimeType": "text/plain", "buffer": content})
    expect(tab["#place"]).to_have_text("1 of 2, 60 in all", timeout=15_000)
    tab["#filter-outcome"].select_option("refused")
    tab.click("Next")
    expect(tab["#entries .entry:visible"]).to_have_count(1)
    expect(tab["#verdict"]).to_have_text("refused")
    expect(tab[".involved"].last).to_be_in_viewport()


def test_drop_a_file(open_tab):
    tab = open_tab()
    carrying = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'a.mlir')); return d; }"
    tab["#detail"].dispatch_event("drop", {"dataTransfer": tab.page.evaluate_handle(carrying, SLICE)})
    expect(tab["#editor-mlir .cm-content"]).to_have_text(SLICE)
    expect(tab["#editor-mlir .cm-content"]).to_be_visible()


def test_check_a_pair(open_tab):
    tab = open_tab("/check")
    tab.paste(SLICE, "before")
    tab.paste(SLICE.replace("[1] [2] [1]", "[1] [2] [2]"), "after")
    expect(tab["#verdict"]).to_have_text("different")
    expect(tab[".ring"]).to_have_count(4)
    tab.paste(SLICE, "after")
    expect(tab["#verdict"]).to_have_text("equivalent")

"""Touch, and sliders."""

from playwright.sync_api import expect

from tests.browser.inputs import OFFSETS, SIZES
from tests.browser.tab import in_chromium

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
OPEN_ENDED = """func.func @f(%x: tensor<?x12xf32>, %i: index) -> tensor<5xf32> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x12xf32> into tensor<?xf32>
  %part = tensor.extract_slice %flat[%i] [5] [1] : tensor<?xf32> to tensor<5xf32>
  return %part : tensor<5xf32>
}"""
ROWS_OF_6 = """%rows = tensor.expand_shape %x [[0, 1]] output_shape [%n, 6] : tensor<?xf32> into tensor<?x6xf32>
%part = tensor.extract_slice %rows[1, 0] [1, 4] [1, 1] : tensor<?x6xf32> to tensor<1x4xf32>"""


def swipe(tab, start, end):
    session = tab.page.context.new_cdp_session(tab.page)
    for step in range(11):
        point = {axis: a + (b - a) * step / 10 for axis, a, b in zip("xy", start, end, strict=True)}
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tab.settle()


@in_chromium
def test_a_swipe_over_a_grid_scrolls_until_dragging_is_switched_on(open_tab):
    tab, grid = open_tab("/?example=runs-and-gaps", **PHONE), "#grid-before-1"
    tab.click("Drag by touch")
    swipe(tab, tab.point(grid, (0, 0, 0)), tab.point(grid, (0, 1, 7)))
    expect(tab[SIZES]).to_have_value("1, 2, 8")
    tab.click("Drag by touch")
    x, y = tab.point(grid, (4, 0, 3))
    scrolled = tab.page.evaluate("scrollY")
    swipe(tab, (x, y), (x, y - 150))
    tab.page.wait_for_function("before => scrollY > before + 50", arg=scrolled)
    expect(tab[SIZES]).to_have_value("1, 2, 8")
    expect(tab[OFFSETS]).to_have_value("0, 0, 0")


def test_a_slider_held_past_its_end_stays_there(open_tab):
    tab = open_tab("/?example=tiles-of-4")
    tab.paste(OPEN_ENDED)
    slider = tab["[data-slider='%i']"]
    slider.scroll_into_view_if_needed()
    end, box = slider.get_attribute("max"), slider.bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    for beyond in range(0, 80, 10):
        tab.page.mouse.move(box["x"] + box["width"] + beyond, box["y"] + box["height"] / 2)
        tab.settle()
    tab.page.mouse.up()
    tab.settle()
    expect(slider).to_have_value(end)
    assert int(slider.get_attribute("max")) == 2 * int(end)


def test_a_slider_passes_over_the_values_that_are_not_allowed(open_tab):
    tab = open_tab("/?example=tiles-of-4")
    tab.paste(ROWS_OF_6)
    slider, seen = tab["[data-slider='dim(%x, 0)']"], []
    slider.focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        tab.press(key)
        seen.append(slider.input_value())
    assert seen == ["18", "24", "18"]


def test_a_slider_has_the_name_that_was_typed(open_tab):
    tab = open_tab("/?example=crosses-a-row")
    tab.fill("[name='source.shape']", "rows, 12")
    expect(tab[".sliders label"]).to_have_text(["%rows"])

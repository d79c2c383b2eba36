"""Finding one's way in a file with many findings."""

from playwright.sync_api import expect

from tests.browser.inputs import function

MODEL = "".join(function(f"f{number}", 1 + number % 2) for number in range(40))


def test_selecting_and_pointing_send_no_input(open_tab):
    tab = open_tab()
    tab.open_file(MODEL)
    tab.page.evaluate("""() => {
      const { fetch } = window;
      window.sent = [];
      window.fetch = (address, request) => (sent.push([...request.body.keys()].join()), fetch(address, request));
    }""")
    tab.click("Next")
    expect(tab["#verdict"]).to_have_text("refused")
    tab[".cm-findings .mark.good"].first.click()
    expect(tab["#verdict"]).to_have_text("applied")
    tab[".cm-line"].nth(3).get_by_text("%part").click()
    expect(tab["#value"]).to_contain_text("from %x (line 1), by (d0, d1) -> (d0*8 + d1 + 2)")
    assert set(tab.page.evaluate("sent")) == {"viewed,parcel,action"}
    tab.click("Next")
    expect(open_tab(tab.copied_link())["#verdict"]).to_have_text("refused")


def test_the_filter_matches_a_function_and_resets_with_a_new_file(open_tab):
    tab = open_tab()
    tab.open_file(MODEL)
    tab["#filter-text"].fill("@f17")
    expect(tab[".kind:visible"]).to_have_count(1)
    expect(tab[".kind:visible .count"]).to_have_text("×1")
    tab.open_file(function("other") + MODEL)
    expect(tab["#filter-text"]).to_have_value("")
    expect(tab["#place"]).to_have_text("1 of 2, 41 in all")


def test_a_line_number_leads_to_its_line_in_a_narrow_window(open_tab):
    tab = open_tab(viewport={"width": 375, "height": 700})
    tab.open_file(MODEL)
    tab["#entries"].get_by_text("line 183").click()
    expect(tab[".involved"].last).to_be_in_viewport()
    expect(tab[".cm-lineNumbers"].get_by_text("183", exact=True)).to_be_in_viewport()


def test_the_rewritten_program_stands_beside_the_input(open_tab):
    tab = open_tab()
    tab.open_file(function("f"))
    tab.click("Rewritten program")
    expect(tab["#program ins"].first).to_contain_text("tensor.extract_slice %x[2] [5]")
    expect(tab["#editor-mlir .cm-content"]).to_be_in_viewport()
    assert "tensor.extract_slice %x[2] [5]" in tab.download("Download")

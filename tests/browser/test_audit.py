"""The audit page."""

import gzip
import json
import re

from playwright.sync_api import expect

from tests.audit.logs import BROKEN, log_of, module, window
from tests.browser.tab import in_chromium
from tests.browser.test_appearance import LAYOUT_FAULTS, assert_accessible

DROP = """([name, text]) => {
  const dataTransfer = { types: ["Files"], files: [new File([text], name)] };
  document.body.dispatchEvent(Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer }));
}"""
# Gives the page the first lines of the next answer, and then nothing more.
STALL_AFTER = """(count) => {
  const { fetch } = window;
  window.fetch = async (address, options) => {
    window.fetch = fetch;
    window.stalled = options.signal;
    const lines = (await (await fetch(address, options)).text()).split("\\n").slice(0, count);
    const start = (stream) => stream.enqueue(new TextEncoder().encode(lines.join("\\n") + "\\n"));
    return new Response(new ReadableStream({ start }));
  };
}"""


def finished(tab):
    tab["#audit[aria-busy=false]"].wait_for(timeout=120_000)
    return tab["#outcome"].inner_text()


def drop(tab, text):
    tab.page.evaluate(DROP, ["dropped.log", text])


def cells(tab):
    return tab["#strip .cell"].all_text_contents()


def test_it_opens_on_a_real_miscompile_and_either_side_opens_in_the_explorer(open_tab):
    tab = open_tab("/audit")
    assert "(fold-memref-alias-ops) breaks @main" in finished(tab)
    expect(tab["#strip [aria-current]"]).to_have_text("✕fold-memref-alias-ops")
    expect(tab["#pass .diff ins"].first).to_contain_text("vector.transfer_")
    assert "mlir-runner" in tab.download("Download a reproducer")
    tab.go(tab.page.get_by_role("link", name="After").get_attribute("href"))
    expect(tab[".cm-content"].first).to_contain_text("func.func @main(%arg0: memref<1x16x1x32xf32>")


def test_a_dropped_log_is_folded_and_can_be_walked_by_keyboard(open_tab):
    tab = open_tab("/audit")
    drop(tab, BROKEN)
    assert "P3 (p3) breaks @main" in finished(tab)
    assert cells(tab) == ["•p0", "1 unchanged", "✓p2", "✕p3"]
    expect(tab["#pass .wrong"]).to_have_count(2)
    tab["#strip .folded"].click()
    assert cells(tab)[1] == "=p1"
    tab.press("ArrowRight")
    expect(tab["#verdict"]).to_have_text("proved")
    expect(tab["#example"]).to_be_hidden()


def test_a_compressed_file_with_markup_in_it_stays_text(open_tab):
    tab, markup = open_tab("/audit"), "<img src=x>"
    log = BROKEN.replace("P3 (p3)", markup).replace("[3] [2] [1]", f'[3] [2] [1] {{a.b = "{markup}"}}')
    file = {"name": f"{markup}.gz", "mimeType": "application/gzip", "buffer": gzip.compress(log.encode())}
    tab["#log-file"].set_input_files(file)
    expect(tab["#pass h2"]).to_have_text(markup)
    assert tab["main img"].count() == 0


def test_it_fills_in_as_results_arrive_and_can_be_stopped(open_tab):
    tab = open_tab("/audit")
    finished(tab)
    tab.page.evaluate(STALL_AFTER, 3)
    drop(tab, BROKEN)
    expect(tab["#strip .cell"]).to_have_count(3)
    tab.click("Stop")
    assert finished(tab).startswith("Stopped.")
    assert tab.page.evaluate("() => window.stalled.aborted")
    expect(tab["#verdict"]).to_have_text("proved")
    tab.click("Audit again")
    assert "breaks @main" in finished(tab)


def test_a_failure_is_said_and_nothing_old_stays(open_tab):
    tab = open_tab("/audit")
    finished(tab)
    busy = {"status": 503, "content_type": "application/json", "body": json.dumps({"detail": "The server is busy."})}
    with tab.server(lambda route: route.fulfill(**busy)):
        drop(tab, log_of(module(window())))
        assert (finished(tab), cells(tab)) == ("The server is busy.", [])
    tab["#audit"].evaluate("page => (page.dataset.mostBytes = 10)")
    drop(tab, BROKEN)
    expect(tab["#outcome"]).to_contain_text("limit of 10 bytes")
    drop(tab, "no dumps")
    expect(tab["#outcome"]).to_have_text(re.compile("--mlir-print-ir-after-all"))


@in_chromium
def test_it_is_accessible_and_fits_a_phone(open_tab):
    tab = open_tab("/audit", viewport={"width": 375, "height": 700}, has_touch=True)
    finished(tab)
    drop(tab, BROKEN)
    tab["#pass .wrong"].first.wait_for()
    for theme in ("light", "dark"):
        tab.page.emulate_media(color_scheme=theme)
        assert_accessible(tab)
    assert tab.page.evaluate(LAYOUT_FAULTS) == []
    tab["#strip .proved"].first.tap()
    expect(tab["#verdict"]).to_have_text("proved")

"""The check, track and tiles pages, and what all pages share."""

import json
import re
import subprocess

import pytest
from fastapi.testclient import TestClient

from reslice.api.rewrite import RewriteRequest
from reslice.examples import gallery
from reslice.main import create_app
from reslice.pages.curl import curl_sheet
from reslice.settings import Settings
from reslice.workers.errors import OverloadedError
from rewrite_core.rewrite.rules import RULES
from tests.browser.inputs import function
from tests.pages.driving import HOSTING, Parsed, Visit

PATHS = ["/", "/check", "/track", "/tiles", "/gallery", "/rules"]
SLICE = "%r = tensor.extract_slice %x[{}] [2] [1] : tensor<8xf32> to tensor<2xf32>"


def test_a_counterexample_rings_one_element_in_each_value():
    page = Visit("check").do("edit", {"before": SLICE.format(1), "after": SLICE.format(2)})
    assert "reads %x[1]" in page.text
    assert page.values("class").count("ring") == len(page.values("data-grid")) == 4


def test_the_assumption_that_mends_a_pair_is_one_click():
    visit = Visit("check")
    assert "Different" in visit.do("edit", {"before": SLICE.format("%i"), "after": SLICE.format(0)}).text
    assert "Equivalent: assuming" in visit.do(*visit.actions("assume")).text


def test_a_fix_applies_to_its_own_side():
    visit = Visit("check")
    visit.do("edit", {"before": SLICE.format(1), "after": SLICE.format(1).replace("<2x", "<3x")})
    visit.do(visit.actions("fix")[0])
    assert visit.texts == {"before": SLICE.format(1), "after": SLICE.format(1)}


def test_a_pair_that_is_never_defined_gets_no_tick():
    never = "func.func @f(%x: tensor<?xf32>, %i: index) -> tensor<2xf32> {\n{}\nreturn %r : tensor<2xf32>\n}\n"
    text = never.replace("{}", SLICE.format("%i")).replace("?", "8")
    both = text + text.replace("@f", "@g").replace("%r = ", "%c = arith.constant 9 : index\n%r = ").replace(
        "[%i]", "[%c]"
    )
    page = Visit("check").do("edit", {"before": both, "after": both})
    assert "A proof" not in page.text
    assert ") is never defined" in page.text
    assert page.values("class").count("mark good") == 1


def test_a_fragment_that_was_not_compared_gets_no_tick():
    whole = f"func.func @f(%x: tensor<8xf32>) -> tensor<2xf32> {{\n{SLICE.format(1)}\nreturn %r : tensor<2xf32>\n}}"
    page = Visit("check").do("edit", {"before": whole, "after": SLICE.format(2)})
    assert "mark good" not in page.values("class")


def test_swapping_the_sides_of_one_text_swaps_its_names():
    named = "func.func @{}(%x: tensor<8xf32>) -> tensor<2xf32> {{\n{}\nreturn %r : tensor<2xf32>\n}}\n"
    text = named.format("src", SLICE.format(1)) + named.format("tgt", SLICE.format(2)) + "// @src2"
    visit = Visit("check")
    assert "reads %x[1] before" in visit.do("edit", {"before": text, "after": ""}).text
    assert "reads %x[2] before" in visit.do("swap").text
    assert visit.texts["before"].endswith("// @src2")
    visit.do("swap")
    assert visit.texts == {"before": text, "after": ""}


def test_a_counterexample_can_be_saved_for_mlir_runner():
    visit = Visit("check")
    visit.do("edit", {"before": function("f"), "after": function("f").replace("[0, 2]", "[0, 3]")})
    assert "func.func @main" in visit.do("reproducer").text


def test_the_search_shows_its_hops_and_llvms_mistake():
    assert "looked through" in Visit("track").page.text
    assert "LLVM 22 calls %new cast-like" in Visit("track", "track-reversal").page.text


@pytest.mark.parametrize(
    ("source", "result", "groups", "expected"),
    [
        ("192", "4, 6, 8", "", "any number from 2 to 6"),
        ("4x6", "3x8", "", "collapse by [[0, 1]] to 24, then expand"),
        ("4x1x6", "4x6", "[[0], [1, 2]]", "collapse_shape [[0], [1, 2]]"),
        ("4x1x6", "4x6", "[0 1] [2]", "collapse_shape [[0, 1], [2]]"),
        ("4x1x6", "4x6", "[0, one]", "The reassociation cannot be read"),
        ("4x6", "25", "", "has 24 elements"),
        ("4x6!", "24", "", "cannot be read"),
        ("", "1x1", "", "rank 0"),
    ],
)
def test_tiles(source, result, groups, expected):
    assert expected in Visit("tiles").do("edit", {"source": source, "result": result, "reassociation": groups}).text


def test_the_catalogue_and_the_gallery_reach_every_example(client):
    rules, examples = (Parsed(client.get(path).text) for path in ("/rules", "/gallery"))
    assert all(rule.summary in rules.text for rule in RULES)
    linked = {href.partition("?example=")[2] for href in examples.values("href")}
    assert linked >= {example.id for example in gallery()}


@pytest.mark.parametrize("tool", ["explore", "check", "track", "tiles"])
def test_the_curl_command_is_a_request_that_the_api_takes(client, tool):
    path, body = re.search(
        r"--url http://host(\S+) <<'JSON'\n(.*)\nJSON", Visit(tool).do("curl:http://host").text
    ).groups()
    assert client.post(path, json=json.loads(body)).status_code == 200


def test_the_shell_expands_nothing_in_the_curl_command():
    text = "$(echo run) `echo run` '\" \\n $HOME\nJSON\necho run\n"
    script = curl_sheet("http://host/$(echo run)", HOSTING, "rewrite", RewriteRequest(mlir=text)).export.files[0].text
    echo = 'curl() { for word; do :; done; echo "$word"; cat; }\n'
    address, body = subprocess.check_output(["sh", "-c", echo + script], text=True).splitlines()
    assert (address, json.loads(body)) == ("http://host/$(echo run)/api/v1/rewrite", {"mlir": text})


def test_every_address_in_a_page_has_the_prefix():
    with TestClient(create_app(Settings(root_path="/tools/reslice", workers=1))) as client:
        for path in PATHS:
            page = Parsed(client.get(f"/tools/reslice{path}").text)
            addresses = [address for name in ("href", "src", "action") for address in page.values(name)]
            assert addresses
            assert all(address.startswith("/tools/reslice/") for address in addresses)
            assert not page.values("style")


@pytest.mark.parametrize(
    "body", [b"\xff", b"kept=[", b"kept=[1]", b"ops=1&ops.0.op=2", b"profile=x", b"action=link:1.x"]
)
def test_a_form_that_the_page_would_not_send_is_a_422(client, body):
    reply = client.post("/", content=body)
    assert reply.status_code == 422
    assert reply.json()["detail"].endswith(".")


def test_an_unknown_example_is_a_404(client):
    reply = client.get("/?example=nothing")
    assert (reply.status_code, "no such example" in reply.text) == (404, True)


def test_an_overloaded_server_answers_with_a_page(client, monkeypatch):
    async def overloaded(*_):
        raise OverloadedError("the queue is full")

    monkeypatch.setattr(client.app.state.pool, "run", overloaded)
    reply = client.get("/")
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
    assert "<h1>The server is busy" in reply.text


def test_a_browser_gets_the_sites_frame_around_the_api_docs_and_an_unknown_path(client):
    for path, status in (("/docs", 200), ("/nothing", 404), ("/static/nothing", 404)):
        reply = client.get(path, headers={"accept": "text/html"})
        assert (reply.status_code, "/gallery" in Parsed(reply.text).values("href")) == (status, True)
    assert client.get("/nothing").json() == {"detail": "Not Found"}


def test_each_card_of_the_gallery_has_a_diagram(client):
    drawn = Parsed(client.get("/gallery").text).values("class").count("diagram")
    assert drawn == sum(not example.rule for example in gallery())


def test_the_page_waits_longer_than_the_server_may_take():
    with TestClient(create_app(Settings(seconds=600, workers=1))) as client:
        config = next(a["content"] for _, a in Parsed(client.get("/").text).tags if a.get("name") == "htmx-config")
    assert json.loads(config)["defaultTimeout"] > 605_000

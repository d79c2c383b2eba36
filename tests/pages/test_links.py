import base64
import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reslice.examples import gallery
from reslice.pages.explore import EXPLORE
from reslice.pages.jobs import TOOLS, read_link
from reslice.pages.links import LinkError, decode_link, encode_link
from tests.pages.driving import Visit

LIMIT = 10_000


@given(st.binary(max_size=500))
def test_a_link_gives_back_its_state(state):
    assert decode_link(encode_link(state, LIMIT), LIMIT) == state


@given(st.text(max_size=60), st.sampled_from(["", "1.", "#1.eJ"]))
def test_other_text_is_a_link_error(text, start):
    with pytest.raises(LinkError):
        read_link(EXPLORE, start + text, LIMIT)


def test_a_link_that_is_cut_short_says_so():
    link = encode_link(b'{"mlir": "// a comment that is long enough"}', LIMIT)
    for length in range(len(link) - 1):
        with pytest.raises(LinkError, match="cut short"):
            decode_link(link[:length], LIMIT)


def test_a_later_version_is_named():
    with pytest.raises(LinkError, match="format version 2"):
        decode_link("2.abc", LIMIT)


def test_the_decompressed_size_is_limited():
    assert decode_link(encode_link(b" " * LIMIT, LIMIT), LIMIT) == b" " * LIMIT
    assert encode_link(b" " * (LIMIT + 1), LIMIT) is None
    with pytest.raises(LinkError, match="RESLICE_LINK_BYTES"):
        decode_link("1." + base64.urlsafe_b64encode(zlib.compress(b" " * 10**7)).decode(), LIMIT)


@pytest.mark.parametrize("example", gallery(), ids=lambda example: example.id)
def test_an_example_and_its_link_open_the_same_page(example):
    tool = next(tool.name for tool in TOOLS.values() if tool.endpoint == example.tool_endpoint)
    visit = Visit(tool, example.id)
    link, shown = visit.link, visit.do("show").text
    assert Visit(tool).do(f"link:{link}").text == shown


RELEASED = json.loads((Path(__file__).parent / "released_links.json").read_text())  # as version 0.1.0 wrote them


def opened(name, tool="explore"):
    visit = Visit(tool)
    visit.do(f"link:{RELEASED[name]}")
    return visit


def test_a_released_link_opens_with_its_input_options_moves_and_selection():
    visit = opened("moves")
    assert (visit.fields["profile"], visit.fields["assume"]) == ("llvm-22", "vscale >= 2")
    for text in (visit.texts["mlir"], "// above\n" + visit.texts["mlir"]):
        keys = visit.do("edit", {"mlir": text}).values("data-select")
        assert [key.split("@")[1][0] for key in keys] == ["c", "a", "d"]
        assert "@d/" in visit.selected
    assert "%row/" in opened("selection").selected
    builder = opened("builder")
    assert (builder.page.values("data-outcome"), bool(builder.actions("finish"))) == (["applied"], True)


@pytest.mark.parametrize("tool", ["check", "track", "tiles"])
def test_a_released_link_to_another_tool_opens(tool):
    held = json.loads(decode_link(RELEASED[tool], LIMIT))
    assert len(held) >= 2
    assert opened(tool, tool).fields.items() >= held.items()

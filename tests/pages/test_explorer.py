import json
import random
from contextlib import suppress

import pytest

from reslice.examples import gallery
from reslice.workers import RefusedError
from rewrite_core import explore
from tests.pages.driving import Visit

GAPS = """func.func @f(%x: tensor<16xf32>) -> tensor<2x5xf32> {
  %rows = tensor.expand_shape %x [[0, 1]] output_shape [2, 8] : tensor<16xf32> into tensor<2x8xf32>
  %part = tensor.extract_slice %rows[0, 2] [2, 5] [1, 1] : tensor<2x8xf32> to tensor<2x5xf32> // kept
  return %part : tensor<2x5xf32>
}
"""


def test_the_page_opens_on_the_first_example_solved():
    page = Visit().page
    assert "1 rewrite applies" in page.text
    assert page.values("data-status") == ["contiguous"] * 3
    assert "one run: 10..14" in page.text


@pytest.mark.parametrize("shape", ["8x16", "8, 16", " [8,\t16] ", "8 × 16", "8 16"])
def test_a_shape_is_read_as_people_type_it_and_kept_as_typed(shape):
    page = Visit(example="runs-and-gaps").do("edit", {"source.shape": shape})
    assert "first gap at 7..9" in page.text
    assert page.fields["source.shape"] == shape


def test_crlf_and_a_byte_order_mark_change_nothing():
    assert Visit().paste("\ufeff" + GAPS.replace("\n", "\r\n")).text == Visit().paste(GAPS).text


def test_an_error_keeps_the_input_and_leaves_the_picture_alone():
    page = Visit().do("edit", {"ops.1.sizes": "2, 4, 1, 5, 1, 1, 4!"})
    assert page.fields["ops.1.sizes"].endswith("4!")
    assert "'4!' is not a whole number" in page.text
    assert "#results" not in page.values("hx-target")


def test_groups_follow_a_typed_shape_and_the_source_follows_a_cut():
    visit = Visit(example="runs-and-gaps")
    assert "tensor<2x4x16xf32>" in visit.do("edit", {"ops.0.shape": "2x4x16"}).text
    assert visit.do("cut:1:2").fields["source.shape"] == "128"


@pytest.mark.parametrize("kind", ["tensor", "memref", "vector"])
@pytest.mark.parametrize("shape", ["8x16", "7", "1x1", "2x3x4"])
def test_an_added_op_is_valid(kind, shape):
    visit = Visit()
    visit.do("remove:1")
    visit.do("remove:2")
    visit.do("edit", {"source.kind": kind, "source.shape": shape})
    actions = visit.actions("add")
    assert actions
    for action in actions:
        assert "error" not in visit.do(action).text
        visit.do("remove:1")


def test_resizing_a_slice_in_the_text_retypes_its_return():
    visit = Visit()
    visit.paste(GAPS)
    assert "1 rewrite applies" in visit.do("slice:0:1:1 @f/%part/0").text
    assert visit.texts["mlir"] == GAPS.replace("2x5x", "1x5x").replace("[0, 2] [2, 5]", "[1, 2] [1, 5]")


def test_a_slice_with_an_opaque_user_only_moves_and_stays_in_bounds():
    visit, text = Visit(), GAPS.replace("return %part", "test.use %part")
    visit.paste(text)
    visit.do("slice:1:99:1 @f/%part/0")
    assert visit.texts["mlir"] == text.replace("[0, 2]", "[0, 3]")


def test_a_subview_whose_offset_its_user_spells_has_no_handle():
    view = "memref<2xf32, strided<[1], offset: 1>>"
    text = f"%v = memref.subview %x[1] [2] [1] : memref<8xf32> to {view}\n"
    assert Visit().paste(text).values("data-slice")
    assert not Visit().paste(f"{text}test.use %v : {view}").values("data-slice")


def test_the_text_survives_a_look_at_the_builder():
    visit = Visit()
    visit.paste(GAPS)
    assert visit.do("mode:builder").fields["ops.1.sizes"] == "2, 5"
    visit.do("mode:mlir")
    assert visit.texts["mlir"] == GAPS
    visit.do("mode:builder")
    visit.do("edit", {"ops.1.sizes": "2, 4"})
    visit.do("mode:mlir")
    assert "[0, 2] [2, 4]" in visit.texts["mlir"]


def test_the_builder_says_what_it_cannot_show():
    assert "a chain has no place for scf.for" in Visit(example="tiles-of-4").do("mode:builder").text


@pytest.mark.parametrize("example", ["runs-and-gaps", "crosses-a-row", "tiles-of-5"])
def test_each_suggestion_leads_to_a_step(example):
    actions = Visit(example=example).actions("suggestion")
    assert actions
    for action in actions:
        assert "applied" in Visit(example=example).do(action).values("data-outcome")


def test_the_llvm_profile_refuses_what_llvm_declines():
    visit = Visit(example="column")
    assert visit.page.values("data-outcome") == ["applied"]
    assert visit.do("edit", {"profile": "llvm-22"}).values("data-outcome") == ["not in LLVM"]


@pytest.mark.parametrize(
    ("action", "expected"),
    [("export:lit", "// RUN: "), ("export:command", "mlir-opt"), ("export:markdown", "```"), ("output", "%slice = ")],
)
def test_exports(action, expected):
    page = Visit().do(action)
    assert "#sheet" in page.values("hx-target")
    assert expected in page.text.partition("Download")[2]


def test_the_reply_grows_no_faster_than_the_file():
    small, middle, large = (len(Visit().post("file", {"mlir": "// -----\n".join([GAPS] * n)})) for n in (20, 110, 200))
    assert large - middle < (middle - small) * 1.1
    assert large - small < 180 * len(GAPS) * 2.5  # for each finding: a link, a mark and its share of a parcel


@pytest.mark.parametrize("tool", ["explore", "check", "track", "tiles"])
def test_markup_in_any_field_stays_text(tool):
    hostile = '"\'></textarea><script>alert(1)</script><hx-partial hx-target="body">'
    for name in Visit(tool).fields:
        visit = Visit(tool)
        with suppress(RefusedError):
            reply = visit.post("edit", {name: hostile})
            assert "<script" not in reply
            assert 'hx-target="body"' not in reply


def test_markup_in_the_ir_stays_text():
    text = GAPS.replace("@f", '@"<img src=x>"').replace("xf32>", 'xf32, "<img src=x>">')
    page = Visit().paste(text)
    assert "<img src=x>" in page.text
    assert "img" not in dict(page.tags)


@pytest.mark.parametrize(
    "action",
    [
        "fix:mlir:0.0",
        "fix",
        "suggestion:split nothing",
        "remove:-1",
        "cut:1:99",
        "slice:5 nowhere",
        "svg:none",
        "slide:x %i",
        "add:transpose_all",
    ],
)
def test_an_action_that_does_not_apply_is_rejected(action):
    with pytest.raises(RefusedError, match="422"):
        Visit().post(action)


def test_random_clicks_never_fail():
    rng = random.Random(1)
    for example in rng.sample([example for example in gallery() if example.endpoint == "rewrite"], 30):
        visit = Visit(example=example.id)
        for _ in range(12):
            actions = visit.page.values("data-action")
            actions += [f"select:{index}" for index in visit.page.values("data-select")]
            actions += [
                f"slide:{rng.randint(-1, 9)}:{rng.randint(-1, 1)} {name}" for name in visit.page.values("data-slider")
            ]
            for handle in map(json.loads, visit.page.values("data-slice")):
                actions += [
                    f"slice:{d['dim']}:{rng.randint(0, 5)}:{rng.randint(0, 5)} {handle['place']}"
                    for d in handle["dims"]
                ]
            page = visit.do(rng.choice(actions))
            assert "outcome" in page.values("id")


def test_the_page_shows_the_same_trace_as_the_library():
    trace = explore(GAPS).trace
    text = Visit().paste(GAPS).text
    (refusal,) = trace.refusals
    for part in (trace.summary, refusal.llvm.summary, *(s.description for s in refusal.suggestions)):
        assert part in text

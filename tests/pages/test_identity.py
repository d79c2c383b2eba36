"""Findings, moves, fixes and groups stay what they are while the input changes around them."""

import pytest

from reslice.examples import gallery
from tests.browser.inputs import SLICE, function
from tests.pages.driving import Visit

OFFSET = """func.func @g(%x: tensor<10x12xf32>, %i: index) -> tensor<4xf32> {
  %rows = tensor.collapse_shape %x [[0, 1]] : tensor<10x12xf32> into tensor<120xf32>
  %part = tensor.extract_slice %rows[%i] [4] [1] : tensor<120xf32> to tensor<4xf32>
  return %part : tensor<4xf32>
}
"""
COLUMN = function("column").replace("[1, 5]", "[2, 1]").replace("1x5", "2x1")


def visiting(text):
    visit = Visit()
    visit.paste(text)
    return visit


def key_in(visit, name):
    return next(key for key in visit.page.values("data-select") if f" @{name}/" in key)


def choose(visit, *names):
    visit.do("by-hand")
    for name in names:
        visit.do(next(action for action in visit.actions("move") if f" @{name}/" in action))


def applied(visit):
    return visit.page.values("data-outcome").count("applied")


def test_the_selection_outlasts_an_assumption_a_profile_and_an_error():
    text = function("a", 2) + COLUMN + OFFSET + function("b")
    visit = visiting(text)
    visit.do(f"select:{(key := key_in(visit, 'g'))}")
    visit.do(*visit.actions("assume"))
    assert (visit.selected, "Yes, if assumed" in visit.page.text) == (key, True)
    visit.do("edit", {"profile": "llvm-22"})
    assert visit.selected == key
    visit.do("edit", {"mlir": text.replace("[%i] [4]", "[%i] [")})
    visit.do("edit", {"mlir": function("new") + text})
    assert visit.selected == key


def test_chosen_moves_outlast_lines_typed_above_them():
    text = function("a") + function("b") + function("c")
    visit = visiting(text)
    choose(visit, "c", "a")
    page = visit.do("edit", {"mlir": "// a remark\n" + function("new") + text})
    assert [key.split("@")[1] for key in page.values("data-select")] == ["c/%part/0", "a/%part/0"]
    assert "error" not in page.text


def test_a_declined_move_waits_and_the_later_ones_are_made():
    visit = visiting(COLUMN + function("b") + function("c"))
    choose(visit, "column", "b")
    page = visit.do("edit", {"profile": "llvm-22"})
    assert "1 chosen move cannot be made" in page.text
    assert (applied(visit), "@b/" in page.values("data-select")[0]) == (1, True)
    visit.do("edit", {"profile": "exact"})
    assert applied(visit) == 2


def test_running_to_the_end_keeps_the_chosen_moves():
    example = next(example for example in gallery() if example.rule and example.applies and "moves" in example.request)
    visit = Visit(example=example.id)
    assert any(key.startswith(example.rule) for key in visit.do("finish").values("data-select"))
    visit = visiting(function("a") + function("b"))
    choose(visit, "b")
    assert "2 rewrites apply" in visit.do("finish").text
    visit.do("by-hand")
    assert (applied(visit), "@b/" in visit.selected) == (1, True)


def test_retyping_a_digit_keeps_the_groups_of_a_collapse():
    visit = Visit(example="crosses-a-row")
    visit.do("remove:2")
    visit.do("edit", {"source.shape": "2x3x4"})
    assert "tensor<6x4xf32>" in visit.do("cut:1:2").text
    for half_typed in ("2x3x", "2x3", "2x", "2"):
        visit.do("edit", {"source.shape": half_typed})
    assert "tensor<6x5xf32>" in visit.do("edit", {"source.shape": "2x3x5"}).text


@pytest.mark.parametrize("kind", ["inside", "split"])
def test_a_suggestion_changes_only_its_own_finding(kind):
    above, below = function("a"), function("c") + function("d", 2)
    visit = visiting(above + function("b", 2) + below)
    visit.do(f"select:{key_in(visit, 'b')}")
    visit.do(next(action for action in visit.actions("suggestion") if kind in action))
    text = visit.texts["mlir"]
    assert (text.startswith(above), text.endswith(below), function("b", 2) in text) == (True, True, False)
    assert "@b/" in visit.selected


def test_a_suggestion_takes_along_the_steps_that_made_its_ops():
    cast = "  %same = tensor.cast %rows : tensor<2x8xf32> to tensor<2x8xf32>\n  %part = tensor.extract_slice %same["
    visit = visiting(function("a") + function("b", 2).replace("  %part = tensor.extract_slice %rows[", cast))
    visit.do("select:bubble-slice-above-expand 0 @b/%part/0")
    visit.do(visit.actions("suggestion")[0])
    assert visit.texts["mlir"].startswith(function("a"))
    assert "refused" not in visit.page.values("data-outcome")


def test_a_fix_finds_its_line_after_it_has_moved():
    wrong = SLICE.replace("<2x", "<3x")
    other = wrong.replace("%r", "%q")
    visit = visiting(wrong)
    visit.do(visit.actions("fix")[0], {"mlir": f"{other}\n{wrong}"})
    assert visit.texts["mlir"] == f"{other}\n{SLICE}"


@pytest.mark.parametrize("example", [example for example in gallery() if example.rule], ids=lambda example: example.id)
def test_an_example_of_a_rule_opens_on_that_rule(example):
    visit = Visit(example=example.id)
    if f"{example.rule} does not match" not in visit.page.text:
        assert visit.selected.startswith(f"{example.rule} ")

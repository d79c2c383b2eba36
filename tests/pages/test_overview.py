"""A file with many findings: groups, their order, the diff, and `--explain`."""

import random

import pytest

from reslice.cli.explain import explanation
from reslice.examples import gallery
from reslice.pages.diff import changes_between, diff_of
from rewrite_core import explore
from rewrite_core.explorer.overview import Said
from tests.browser.inputs import SLICE, function
from tests.pages.driving import Visit

MISCOMPILED = next(example for example in gallery() if example.id == "compose-broadcast-not").request["mlir"]
MODEL = "".join(function(f"f{n}", 1 + n % 2).replace("%rows", f"%rows{n}") for n in range(12)) + MISCOMPILED


def test_equal_findings_are_listed_once_and_a_miscompile_first():
    page = Visit().paste(MODEL)
    assert page.values("data-rule") == ["compose-broadcast", "bubble-slice-above-expand", "bubble-slice-above-expand"]
    assert page.text.count("×6") == 2
    assert "6 rewrites apply" in page.text
    assert "applied (6)" in page.text
    assert "7 rewrites are refused" in page.text
    assert "refused (7)" in page.text
    assert len(page.reply["editors"]["mlir"]["marks"]) == 13


def test_explain_groups_in_the_same_way_and_gives_each_reason_once():
    trace = explore(MODEL).trace
    text = "\n".join(explanation(trace))
    assert text.index("miscompiles") < text.index("Step 1")
    assert text.partition("Where the input")[0].count("6 times; also on lines") == 2
    for refusal in (trace.refusals[0], trace.refusals[-1]):
        assert text.count(refusal.reason) == 1
    assert text.count(trace.refusals[-1].llvm.defect) == 1
    single = explore(function("f", 2)).trace
    assert "\n".join(explanation(single)).count(single.refusals[0].reason) == 1


def test_a_number_that_only_starts_alike_is_new():
    assert Said("group 1 takes 12").is_new("group 1 takes 1")
    assert not Said("So group 1 takes 12; therefore").is_new("Group 1 takes 12.")


def test_an_error_stands_above_the_warnings():
    warned = "%c = arith.constant 9 : index\n" + SLICE.replace("[1] [2]", "[%c] [2]")
    page = Visit().paste(f"{warned}\n{SLICE.replace('%r', '%q').replace('<2x', '<3x')}")
    severities = [attributes["class"] for tag, attributes in page.tags if tag == "li" and "class" in attributes]
    assert severities[:2] == ["error", "warning"]


def test_the_rewritten_program_is_a_diff_and_a_download():
    visit, output = Visit(), explore(MODEL).trace.mlir
    page = visit.paste(MODEL)
    assert "12 lines removed, 12 added" in page.text
    assert visit.do("download").reply["download"]["text"] == output


@pytest.mark.parametrize("seed", range(20))
def test_changes_turn_the_old_lines_into_the_new(seed):
    rng = random.Random(seed)
    old = rng.choices("abcdefgh"[: rng.randint(1, 8)], k=rng.randint(0, 60))
    new = [line for each in old for line in rng.choice([[each]] * 6 + [[], ["x"], [each, "a"]])]
    patched = list(old)
    for gone, come in reversed(changes_between(old, new)):
        patched[gone.start : gone.stop] = new[come.start : come.stop]
    assert patched == new
    (rows,) = diff_of(old, new, context=100).hunks or [[(" ", None, line) for line in old]]
    assert [text for sign, _, text in rows if sign != "+"] == old
    assert [text for sign, _, text in rows if sign != "-"] == new


def test_a_change_to_every_copy_of_a_layer_is_found_in_each():
    diff = diff_of(["{", "a", "b", "}"] * 3000, ["{", "a", "c", "}"] * 3000)
    assert (diff.removed, diff.added, diff.omitted > 0) == (3000, 3000, True)

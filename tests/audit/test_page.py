"""What the server sends to the audit page."""

import json

import pytest

from reslice.pages.audit.changes import changed_lines
from rewrite_core import Limits
from rewrite_core.check.audit.numbering import nameless_lines
from tests.audit.logs import BROKEN

LOADS = """func.func @f(%arg0: memref<4x4xf32>, %arg1: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.addi %arg1, %c0 : index
  %1 = memref.load %arg0[%0, %c1] : memref<4x4xf32>
  %2 = memref.load %arg0[%c0, %0] : memref<4x4xf32>
  %3 = arith.subf %1, %2 : f32
  return %3 : f32
}"""
LINES = LOADS.split("\n")
RENUMBERED = LOADS.replace("%3", "%9").replace("%2", "%3").replace("%1", "%2").replace("%0", "%1")
MOVED = "\n".join([LINES[0], LINES[2], LINES[1], *LINES[3:]])


def changed(after):
    """The ops of the lines that are shown as new."""
    lines = after.split("\n")
    changes = changed_lines(nameless_lines(LOADS, Limits()), nameless_lines(after, Limits()))
    return [lines[n].split()[2] for change in changes for n in change.new]


@pytest.mark.parametrize(
    ("after", "ops"),
    [
        (RENUMBERED, []),
        (RENUMBERED.replace("  %c0 =", "  %0 = arith.negf %x : f32\n  %c0 ="), ["arith.negf"]),
        (RENUMBERED.replace("arith.addi", "arith.muli"), ["arith.muli"]),
        (RENUMBERED.replace("subf %2, %3", "subf %3, %2"), ["arith.subf"]),
        (RENUMBERED.replace("[%1, %c1]", "[%c1, %1]"), ["memref.load"]),
        (MOVED, ["arith.constant"]),
        (MOVED.replace("%0, %c1]", "%0, %c0]"), ["arith.constant", "memref.load"]),
        (MOVED.replace("%arg1, %c0", "%arg1, %c1"), ["arith.constant", "arith.addi"]),
    ],
)
def test_the_diff_ignores_renumbering_but_not_another_operand(after, ops):
    assert changed(after) == ops


def test_each_pass_is_a_line_and_the_outcome_comes_last(client):
    reply = client.post("/audit", content=BROKEN, headers={"content-type": "application/octet-stream"})
    *passes, outcome = map(json.loads, reply.text.splitlines())
    assert [each["status"] for each in passes] == ["first", "unchanged", "proved", "different"]
    assert (outcome["tone"], outcome["summary"].startswith("P3 (p3) breaks @main")) == ("bad", True)
    assert reply.headers["cache-control"] == "no-store"


def test_a_refusal_has_its_own_status(client):
    assert client.post("/audit", json={}).status_code == 422

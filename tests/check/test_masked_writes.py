"""A write that is cut off at the end of a buffer, against the branches that it is lowered to."""

import pytest

from rewrite_core.check import check

HEAD = """func.func @f(%m: memref<?x2xf32>, %other: memref<?x2xf32>, %v: vector<3x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %m, %c0 : memref<?x2xf32>
"""
WHOLE = (
    HEAD
    + "  vector.transfer_write %v, %m[%c0, %c0] {in_bounds = [false, true]} : vector<3x2xf32>, memref<?x2xf32>\n"
    + "  return\n}"
)


def row(number, *, above=None, source=None, buffer="%m", otherwise=""):
    above, source = (number if given is None else given for given in (above, source))
    write = "vector.transfer_write %r, {}[%c{}, %c0] {{in_bounds = [true]}} : vector<2xf32>, memref<?x2xf32>"
    extract = f"%r = vector.extract %v[{source}] : vector<2xf32> from vector<3x2xf32>"
    other_arm = f"{extract}\n{write.format('%m', otherwise)}" if otherwise else ""
    return f"""  %has{number} = arith.cmpi sgt, %n, %c{above} : index
  scf.if %has{number} {{
    {extract}
    {write.format(buffer, number)}
  }} else {{
    {other_arm}
  }}
"""


def in_rows(*rows):
    return HEAD + "".join(rows) + "  return\n}"


def test_the_branches_are_proved_in_both_directions():
    lowered = in_rows(row(0), row(1), row(2))
    assert check(WHOLE, lowered).report.verdict == "equivalent"
    assert check(lowered, WHOLE).report.verdict == "equivalent"


@pytest.mark.parametrize(
    "rows",
    [
        [row(0), row(2)],
        [row(0), row(1, above=2), row(2)],
        [row(0), row(1, source=2), row(2)],
        [row(0), row(1, buffer="%other"), row(2)],
        [row(0), row(1), row(2, otherwise="0")],
    ],
    ids=["left-out", "late", "other-row", "other-buffer", "other-arm"],
)
def test_a_wrong_branch_is_found(rows):
    assert check(WHOLE, in_rows(*rows)).report.verdict == "different"

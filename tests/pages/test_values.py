"""The answers that need no rewrite: the value under the cursor, and accesses."""

from reslice.cli.explain import explanation
from rewrite_core import explore
from tests.pages.driving import Parsed, Visit
from tests.pages.test_parcels import from_parcel

VIEW = "memref<4x8xf32, strided<[16, 1], offset: 36>>"
TEXT = f"""func.func @f(%m: memref<128xf32>, %i: index, %p: f32) -> vector<4x8xf32> {{
  %rows = memref.expand_shape %m [[0, 1]] output_shape [8, 16] : memref<128xf32> into memref<8x16xf32>
  %tile = memref.subview %rows[2, 4] [4, 8] [1, 1] : memref<8x16xf32> to {VIEW}
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %tile[%c0, %c0], %p {{in_bounds = [true, true]}} : {VIEW}, vector<4x8xf32>
  return %v : vector<4x8xf32>
}}
"""


def words(html):
    return " ".join(Parsed(html).text.split())


def test_a_use_shows_the_layout_the_source_and_the_graph_of_its_own_function():
    visit, text = Visit(), TEXT.replace("[2, 4]", "[0, 0]").replace("36", "0") + "\n" * 300 + TEXT.replace("@f", "@g")
    parcel = next(parcel for parcel in visit.paste(text).reply["parcels"] if "lines 1" in parcel["subjects"])
    shown = words(from_parcel(parcel["sealed"], "value:312 %tile"))
    for part in (
        "from %m (line 308), by (d0, d1) -> (d0*16 + d1 + 36)",
        "strides [16, 1], offset 36; the last dim is contiguous",
        "reads %tile as 4 runs of 8, 16 apart",
        "first gap: 44..51",
        "memref.expand_shape",
        "%rows on line 309",
    ):
        assert part in shown


def test_an_argument_shows_its_users_and_a_scalar_has_no_layout():
    sealed = Visit().paste(TEXT).reply["parcels"][-1]["sealed"]
    assert "%rows on line 2, %tile on line 3" in words(from_parcel(sealed, "value:1 %m"))
    assert "no layout" in words(from_parcel(sealed, "value:1 %i"))


def test_equal_accesses_are_listed_once_with_their_runs_drawn():
    text = TEXT + TEXT.replace("@f", "@g")
    page = Visit().paste(text).text.partition("Accesses and copies")[2]
    assert (page.count("4 runs of 8, 16 apart"), "2 times" in page, "first gap: 8..15" in page) == (1, True, True)
    explained = "\n".join(explanation(explore(text).trace))
    assert explained.count("4 runs of 8, 16 apart") == 1
    assert "Line 3: %tile is %m by (d0, d1) -> (d0*16 + d1 + 36)\n    strides [16, 1], offset 36" in explained

"""The NumPy oracle can fail."""

import pytest

from tests.support.interpreter import Runs, UndefinedError, difference

LOAD = """func.func @f(%m: memref<8xf32>, %i: index) -> f32 {
  %v = memref.subview %m[1] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 1>>
  %x = memref.load %v[%i] : memref<4xf32, strided<[1], offset: 1>>
  return %x : f32
}"""


def test_a_load_from_another_address_differs():
    assert difference(LOAD, LOAD, {"%i": 2}) is None
    assert "became" in difference(LOAD, LOAD.replace("m[1]", "m[2]").replace("offset: 1", "offset: 2"), {"%i": 2})


def test_an_undefined_run_is_never_taken_for_agreement():
    with pytest.raises(UndefinedError):
        difference(LOAD, LOAD, {"%i": 4})
    with pytest.raises(AssertionError, match="only 1 runs"), Runs(least=2) as runs:
        runs.difference(LOAD, LOAD, [{"%i": 3}, {"%i": 4}])

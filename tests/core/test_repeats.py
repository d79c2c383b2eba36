"""Work that is shared between equal ops gives what doing it for each would."""

import dataclasses
import itertools
import random
import re

import pytest

from benchmarks import inputs, models
from rewrite_core import Limits, Options, explore
from rewrite_core.algebra.site import Site
from rewrite_core.check import check
from rewrite_core.dialects import parse, read
from rewrite_core.ir.operation import Operation, Region
from rewrite_core.rewrite import precedents
from tests.support.programs import random_program
from tests.support.round_trips import round_trip
from tests.support.tensor_moves import any_chain

PATIENT = Options(limits=Limits(seconds=300))


def without_sharing(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rewrite_core.syntax.parser.passage_at", lambda _: None)
        patch.setattr("rewrite_core.ir.primitives.Value.stand_in", None)
        return explore(text, PATIENT).trace


def renamed(text, rng):
    """With names of other lengths. Those that a region defines stay, since a shared body keeps its first names."""
    inner = {name for body in re.findall(r"\^bb0.*?\}", text, re.DOTALL) for name in re.findall(r"%\w+", body)}
    names = {}

    def new_name(found):
        fresh = f"%{'n' * rng.randrange(1, 9)}{len(names)}"
        return found[0] if found[0] in inner else names.setdefault(found[0], fresh)

    return re.sub(r"%\w+", new_name, text)


def in_one_file(texts, copies=3):
    rng = random.Random(1)
    return "\n// -----\n".join(renamed(text, rng) for _ in range(copies) for text in texts)


def test_a_model_is_explored_alike(monkeypatch):
    inputs.rng.seed(1)
    text, taken_over = models.transformer(4), itertools.count()
    take_over = precedents._General.on
    monkeypatch.setattr(precedents._General, "on", lambda *given: (next(taken_over), take_over(*given))[1])
    shared, plain = explore(text, PATIENT).trace, without_sharing(text)
    assert next(taken_over) >= 60
    assert dataclasses.replace(shared, steps=[], mlir="") == dataclasses.replace(plain, steps=[], mlir="")
    for ours, theirs in zip(shared.steps, plain.steps, strict=True):
        assert dataclasses.replace(ours, before="", after="") == dataclasses.replace(theirs, before="", after="")
    assert check(text, shared.mlir, limits=PATIENT.limits).report.verdict == "equivalent"
    assert check(shared.mlir, plain.mlir, limits=PATIENT.limits).report.verdict == "equivalent"


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: random_program(seed).text,
        lambda seed: any_chain(random.Random(seed)).function("f"),
        lambda seed: round_trip(random.Random(seed)).function("f"),
    ],
)
def test_random_programs_in_one_file_are_explored_alike(make):
    text = in_one_file([make(seed) for seed in range(40)])
    assert explore(text, PATIENT).trace == without_sharing(text)


def test_a_repeat_is_written_with_its_own_aliases():
    chunk = """#{0} = 1 : i32
func.func @f(%x: tensor<8xf32, #{0}>) -> tensor<2xf32, #{0}> {{
  %a = tensor.extract_slice %x[1] [6] [1] : tensor<8xf32, #{0}> to tensor<6xf32, #{0}>
  %b = tensor.extract_slice %a[1] [2] [1] : tensor<6xf32, #{0}> to tensor<2xf32, #{0}>
  return %b : tensor<2xf32, #{0}>
}}"""
    text = "\n// -----\n".join(map(chunk.format, "pqrs"))
    trace = explore(text).trace
    assert [set(re.findall(r"#\w", step.after)) for step in trace.steps] == [{"#p"}, {"#q"}, {"#r"}, {"#s"}]


def test_a_step_is_not_taken_over_where_two_values_stand_for_one():
    """Each function joins two parts, which are one value only where both come from `%x`."""
    function = """func.func @f(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {{
  %p = math.exp %x : tensor<8xf32>
  %q = math.exp %y : tensor<8xf32>
  %a = tensor.extract_slice %p[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %b = tensor.extract_slice %{0}[4] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %c = tensor.concat dim(0) %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %c : tensor<8xf32>
}}"""
    text = "\n// -----\n".join(map(function.format, "pppqpq"))
    trace = explore(text).trace
    assert ["tensor.concat" in chunk for chunk in trace.mlir.split("// -----")] == [x == "q" for x in "pppqpq"]


def plain_data(part):
    if isinstance(part, Operation):
        fields = [field.name for field in dataclasses.fields(part) if field.name not in ("scope", "original")]
        return [plain_data(getattr(part, name)) for name in fields]
    if isinstance(part, Region):
        return plain_data(part.blocks), part.span, list(part.scope.names)
    if isinstance(part, Site):
        return part.name, part.position
    if isinstance(part, dict):
        return {name: plain_data(entry) for name, entry in part.items()}
    return list(map(plain_data, part)) if isinstance(part, tuple | list) else part


ODD_LINES = """%a = "test.op"(%x, %y#1) {note = "%x"} : (f32, f32) -> f32
%b = test.custom %a, %free[%a] : f32 loc("f.py":1:2)
%c:2 = test.pair %b : f32
%d = arith.addf %c#0, %c#1 : f32 // %a
%d = arith.addf %d, %later : f32
%later = arith.negf %c#2 : f32
%e = test.region %a {
  %f = arith.negf %a : f32
}
%g = tensor.empty() : tensor<4xf32>
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_copied_op_is_what_reading_it_gives(newline, monkeypatch):
    inputs.rng.seed(2)
    chains = [any_chain(random.Random(seed)).function("f") for seed in range(30)]
    text = (models.transformer(2) + "// -----\n" + in_one_file([ODD_LINES, *chains])).replace("\n", newline)
    copied = parse(text, Limits())
    monkeypatch.setattr("rewrite_core.syntax.parser.passage_at", lambda _: None)
    plain = parse(text, Limits())
    assert sum(op.original is not None for op in copied.operations()) > 400
    assert plain_data(copied.chunks) == plain_data(plain.chunks)
    assert copied.problems == plain.problems
    for ours, theirs in ((copied.pinned, plain.pinned), (copied.redefined, plain.redefined)):
        assert sorted(map(plain_data, ours)) == sorted(map(plain_data, theirs))
    assert [(b.name, b.position, b.free) for b in copied.bindings] == [
        (b.name, b.position, b.free) for b in plain.bindings
    ]


GENERIC = """%{0} = linalg.generic {{indexing_maps = [#id, #id], iterator_types = ["parallel"]}}
  ins(%x : tensor<4xf32>) outs(%y : tensor<4xf32>) {{
^bb0(%a: f32, %b: f32):
  %r = {1} : f32
  linalg.yield %r : f32
}} -> tensor<4xf32>
"""


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("arith.subf %a, %b", "arith.subf %a, %b", True),
        ("arith.subf %a, %b", "arith.subf %b, %a", False),
        ("arith.subf %a, %b", "arith.addf %a, %b", False),
        ("arith.subf %a, %b", "arith.subf %a, %c", False),
        ("arith.subf %a, %c", "arith.subf %a, %c", True),
        ("arith.subf %a, %c", "arith.subf %a, %d", False),
    ],
)
def test_only_an_equal_body_is_shared(first, second, shared):
    header = "#id = affine_map<(i) -> (i)>\nfunc.func @f(%x: tensor<4xf32>, %y: tensor<4xf32>, %c: f32, %d: f32) {\n"
    text = header + GENERIC.format("p", first) + GENERIC.format("q", second) + "return\n}"
    values = {site.name: value for site, value in read(text, Limits()).values.items()}
    assert (values["%p"].model is values["%q"].model) == shared


def test_a_value_that_a_shared_body_uses_is_renamed_there_too():
    bodies = "".join(GENERIC.format(name, "arith.subf %a, %e") for name in "pqs")
    text = f"""#id = affine_map<(i) -> (i)>
func.func @f(%x: tensor<4xf32>, %y: tensor<4xf32>, %c: f32) {{
%v = vector.broadcast %c : f32 to vector<4xf32>
%e = vector.extract %v[1] : f32 from vector<4xf32>
{bodies}"test.use"(%p, %q, %s) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> ()
return
}}"""
    output = explore(text).trace.mlir
    assert output.count("arith.subf %a, %c") == 3
    assert "%e" not in output


def test_a_write_into_what_may_be_out_of_bounds_is_no_repeat():
    text = """func.func @f(%x: tensor<8xf32>, %y: tensor<4xf32>, %i: index, %c: f32) {
  %s = tensor.extract_slice %x[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %t = linalg.fill ins(%c : f32) outs(%s : tensor<4xf32>) -> tensor<4xf32>
  %safe = linalg.fill ins(%c : f32) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  %risky = linalg.fill ins(%c : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return
}"""
    values = {site.name: value for site, value in read(text, Limits()).values.items()}
    assert values["%safe"].defined is True
    assert values["%risky"].defined is not True

"""The endpoint and the command, and input that is wrong, damaged or large."""

import json
import random
import re

import pytest

from reslice.cli import main
from rewrite_core import Limits, explore
from rewrite_core.check import check
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.units import split
from rewrite_core.dialects import read
from tests.check.pairs import LOOP, function, give, part, twice, use
from tests.check.test_equivalent import PAIRS
from tests.support.fuzzing import mangled

BEFORE = function(part("%s", "%x", "%i"), give("%s"))
AFTER = function(part("%s", "%x", 0), give("%s"))
INVALID = function(part("%s", "%x", 7), give("%s"))


def test_the_endpoint_refutes_and_takes_the_assumption_back(client):
    reply = client.post("/api/v1/check", json={"before": BEFORE, "after": AFTER}).json()
    assert (reply["verdict"], reply["counterexample"]["values"]["%i"]) == ("different", 1)
    again = client.post("/api/v1/check", json={"before": BEFORE, "after": AFTER, "assume": reply["assumption"]})
    assert again.json()["verdict"] == "equivalent"


def test_a_request_without_a_program_is_malformed(client):
    assert client.post("/api/v1/check", json={"after": AFTER}).status_code == 422


@pytest.mark.parametrize(
    ("after", "status", "said"),
    [
        (BEFORE, 0, "equivalent: "),
        (AFTER, 1, "equivalent if %i == 0"),
        (INVALID, 2, "after.mlir:2:"),
        (function("test.op"), 3, "unknown: "),
    ],
)
def test_the_command_exits_by_verdict(tmp_path, capsys, after, status, said):
    paths = [tmp_path / "before.mlir", tmp_path / "after.mlir"]
    for path, text in zip(paths, (BEFORE, after), strict=True):
        path.write_text(text)
    assert main(["check", *map(str, paths)]) == status
    assert said in "".join(capsys.readouterr())


def test_the_command_prints_what_the_endpoint_returns(tmp_path, capsys, client):
    text = BEFORE.replace("@f", "@src") + AFTER.replace("@f", "@tgt")
    (path := tmp_path / "pair.mlir").write_text(text)
    assert main(["check", str(path), "--json"]) == 1
    assert json.loads(capsys.readouterr().out) == client.post("/api/v1/check", json={"before": text}).json()


@pytest.mark.parametrize(
    ("texts", "side", "line", "message"),
    [
        ((INVALID, AFTER), "before", 2, "out of bounds"),
        ((BEFORE, INVALID), "after", 2, "out of bounds"),
        ((BEFORE, function(give("%x"))), "after", 2, "has type tensor<8xf32>"),
        ((BEFORE, function("%v = memref.load %m[%i, %i] : memref<8xf32>")), "after", 2, "has rank 1"),
        ((BEFORE, function("%s = arith.constant 1.0 : f32", part("%t", "%s", 0))), "after", 3, "has type f32"),
        ((BEFORE, None), "before", 0, "@src and @tgt"),
        (("// hello", "// hello"), "before", 0, "no function or op"),
        ((BEFORE, AFTER, ["%z > 0"]), "before", 0, "no value %z"),
    ],
)
def test_bad_input_gets_a_diagnostic(texts, side, line, message):
    found = check(*texts).report
    assert (found.verdict, found.valid) == ("unknown", False)
    assert [(d.side, d.line, message in d.message) for d in found.diagnostics] == [(side, line, True)]


@pytest.mark.parametrize(
    ("limits", "named"),
    [(Limits(seconds=-1), "time limit was reached (-1 seconds)"), (Limits(nesting=0), "limit of 0")],
)
def test_a_limit_is_named(limits, named):
    found = check(BEFORE, BEFORE, limits=limits).report
    assert (found.verdict, found.valid) == ("unknown", True)
    assert named in found.reason


def test_a_long_function_with_one_fault():
    before = function(*(f"{twice(f'%s{n}', '%x', '%i', n % 3)}\n{use(f'%s{n}')}" for n in range(200)))
    after = explore(before).trace.mlir
    assert check(before, after).report.verdict == "equivalent"
    assert "%s149 of test.use" in check(before, after.replace("(%s150)", "(%s149)")).report.reason


def test_a_long_chain_of_inserts_with_one_fault():
    whole = "tensor<999xf32>"
    put = "%v{} = tensor.insert_slice %s{} into %v{}[{}] [2] [1] : tensor<2xf32> into " + whole
    lines = [f"{twice(f'%s{n}', '%x', 1, n % 3)}\n{put.format(n + 1, n, n, 2 * n)}" for n in range(30)]
    before = function(*lines, give("%v30", whole), arguments=f"%x: tensor<8xf32>, %v0: {whole}")
    after = explore(before).trace.mlir
    assert check(before, after).report.verdict == "equivalent"
    assert check(before, after.replace("%s20 into", "%s19 into")).report.counterexample.index == [40]


@pytest.mark.parametrize("start", ["0", "%i"])
def test_the_work_on_an_unrolled_loop_grows_with_its_length(start):
    def work(tiles):
        whole, lines = "tensor<4000xf32>", [LOOP.replace("%c0", "%zero")]
        for n in range(tiles):
            lines += [
                f"%o{n} = affine.apply affine_map<(d0) -> (d0 + {2 * n})>({start.replace('0', '%zero')})",
                part(f"%s{n}", f"%v{n}", f"%o{n}", 2, 4000),
                f"%t{n} = arith.mulf %s{n}, %s{n} : tensor<2xf32>",
                f"%v{n + 1} = tensor.insert_slice %t{n} into %v{n}[%o{n}] [2] [1] : tensor<2xf32> into {whole}",
            ]
        before = function(*lines, give(f"%v{tiles}", whole), arguments=f"%v0: {whole}, %i: index")
        after = re.sub(r"extract_slice %v\d+", "extract_slice %v0", before)
        pairing = Pairing(*(split(read(text, Limits()))[0] for text in (before, after)), ())
        assert not pairing.problems
        return pairing.first.place.prover.spent

    assert work(80) <= 12 * work(8)


def test_a_proof_in_one_region_is_not_reused_in_another():
    given = "%x: tensor<8xf32>, %o: memref<1xf32>, %i: index, %p: i1"
    chain = [f"%v{n + 1} = tensor.cast %v{n} : tensor<2xf32> to tensor<2xf32>" for n in range(6)]
    uses = ["scf.if %p {", "%one = memref.load %o[%i] : memref<1xf32>", use("%v6"), "}", use("%v6")]
    before, after = (function(part("%v0", "%x", offset), *chain, *uses, arguments=given) for offset in ("%i", 0))
    assert "test.use (after, line 13)" in check(before, after).report.reason


def test_result_types_that_the_return_contradicts_are_an_error():
    found = check(BEFORE, BEFORE.replace("(tensor<2xf32>) {", "tensor<3xf32> {")).report
    assert [(d.severity, d.side) for d in found.diagnostics] == [("error", "after")]


def test_chunks_pair_in_order_and_an_error_stays_in_its_own():
    found = check(*("// -----\n".join(texts) for texts in ([BEFORE, INVALID, BEFORE], [BEFORE, BEFORE, AFTER]))).report
    assert (found.verdict, found.valid) == ("unknown", False)
    rows = [(row.verdict, row.line, bool(row.counterexample)) for row in found.functions]
    assert rows == [("equivalent", 1, False), ("unknown", 6, False), ("different", 11, True)]


def test_one_function_is_proved_only_with_its_callees():
    caller = function("call @g() : () -> ()", name="main")
    before, after = (caller + function(op, name="g", arguments="") for op in ("test.a", "test.b"))
    assert [row.verdict for row in check(before, before, only="@main").report.functions] == ["equivalent"]
    assert "depends on @g" in check(before, after, only="@main").report.reason


def test_a_long_chain_of_index_ops():
    step = "%v{} = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 3 + d0 mod 5 + s0)>(%v{})[%n]"
    lines = ["%v0 = arith.addi %i, %n : index", *(step.format(n + 1, n) for n in range(200))]
    before, after = (function(*lines, give(f"%v{n}", "index")) for n in (200, 0))
    assert check(before, before).report.verdict == "equivalent"
    assert check(before, after).report.verdict != "equivalent"


def test_damaged_input_gets_an_answer():
    rng, verdicts = random.Random(1), set()
    for sides in list(PAIRS.values()) * 10:
        before, after = (side if isinstance(side, str) else function(*side) for side in sides)
        verdicts.add(check(before, mangled(after, rng)).report.verdict)
    assert {"equivalent", "unknown"} <= verdicts

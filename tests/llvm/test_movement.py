"""The model of LLVM's patterns for accesses, linalg ops, pads and packs, against mlir-opt and mlir-runner."""

import re
from collections import Counter, defaultdict

import pytest

from rewrite_core import Limits, Options, explore
from rewrite_core.dialects import op_name, read
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD
from rewrite_core.llvm.v22 import LLVM_22, movement
from rewrite_core.rewrite.program import Program
from tests.llvm.random_moves import ACCESSES, random_pairs
from tests.support import native
from tests.support.oracle import CRASH, INVALID, run_command, run_each, save_script

PRODUCERS = ["transpose", "broadcast", "fill", "add", "addi", "generic", "pad", "concat", "pack", "unpack"]
FAMILIES = {
    "slices": [("tensor", producer, "slice") for producer in PRODUCERS],
    "chains": [
        *(("tensor", "fill", consumer) for consumer in ("transpose", "expand", "collapse", "pad", "pack")),
        *(("tensor", producer, "transpose") for producer in ("transpose", "broadcast", "pack", "unpack")),
        *(("tensor", producer, "pack") for producer in ("transpose", "pad", "unpack")),
        *(("tensor", producer, "unpack") for producer in ("transpose", "pack")),
        *(("tensor", op, op) for op in ("broadcast", "pad")),
        ("memref", "transpose", "transpose"),
    ],
    "accesses": [
        *(("memref", view, access) for view in ("slice", "expand", "collapse", "transpose") for access in ACCESSES),
        *(("tensor", view, "vector.transfer_read") for view in ("slice", "expand", "collapse")),
        ("tensor", "vector.transfer_write", "insert"),
    ],
}
SIDE_OPS = ("arith.constant", "tensor.empty", "vector.create_mask")
TRIGGERS = {pattern.trigger for pattern in movement.PATTERNS if pattern.trigger is not FOLD}


def pair_of(text):
    """The two ops, and how often each value is used."""
    program = Program(read(text, Limits()))
    ops = [op for op in map(program.op, program.sites()) if op_name(op) not in SIDE_OPS]
    return ops, program.uses


def outline(output):
    """The ops and their types. Folds move constants, and drop attributes and operands that say nothing."""
    lines = (line for line in output.splitlines() if not re.search(r"arith\.constant|tensor\.empty", line))
    return [re.findall(r"\b[a-z]+\.[a-z_]+|%arg\d+|(?:tensor|memref)<[^>]*", line) for line in lines]


def runnable(output, number):
    """LLVM cannot lower a vector.load or store of several dims, but it can lower the transfer that means the same."""
    text = re.sub(r"@f\d+", f"@f{number}", re.sub(r"\Amodule {\n|}\Z", "", output))
    text = text.replace("{\n", "{\n%pad = arith.constant 0 : i32\n", 1)
    memref, vector, inside = r"(memref<.*>)", r"(vector<\d+x\d+xi32>)", "{in_bounds = [true, true]}"
    text = re.sub(rf"vector\.load (.*) : {memref}, {vector}", rf"vector.transfer_read \1, %pad {inside} : \2, \3", text)
    return re.sub(rf"vector\.store (.*) : {memref}, {vector}", rf"vector.transfer_write \1 {inside} : \3, \2", text)


def observed(texts):
    """What each function gives with all its lanes enabled; None where it cannot be compiled."""
    module = "".join(runnable(text, number) for number, text in enumerate(texts))
    try:
        return native.run(module, native.sample_calls(module, range(900, 999)))
    except native.CompileError:
        half = len(texts) // 2
        return observed(texts[:half]) + observed(texts[half:]) if half else [None]


def compare(families, seed, count, mlir_opt, directory):
    """How often each outcome was foretold, and the cases where the model is wrong."""
    texts = [text for family in families for text in random_pairs(family, seed, count)]
    printed = dict(zip(texts, run_each(mlir_opt, texts, ["--mlir-print-local-scope"]), strict=True))
    claims = defaultdict(dict)
    for text in (text for text in texts if printed[text] != INVALID):
        ops, uses = pair_of(text)
        triggers = {pattern.trigger for op in ops for pattern, _ in LLVM_22.candidates(op)} & TRIGGERS
        for trigger in triggers or {CANONICALIZE, movement.ALIAS, movement.SUBSET}:
            firing = [found for _, found in LLVM_22.firing_under(trigger, ops, uses)]
            claims[trigger][text] = next((found.harm for found in firing if found.harm), "right" if firing else "stays")
    outcomes, to_run = {}, {}
    for trigger, claimed in claims.items():
        save_script(directory, trigger.command(), trigger.script)
        flags = [*trigger.flags.split(), "--mlir-print-local-scope"]
        for text, output in zip(claimed, run_each(mlir_opt, list(claimed), flags, directory), strict=True):
            if output in (INVALID, CRASH):
                outcomes[trigger, text] = output
            elif outline(output) == outline(printed[text]):
                outcomes[trigger, text] = "stays"
            else:
                to_run[trigger, text] = output
    before, after = observed([printed[text] for _, text in to_run]), observed(list(to_run.values()))
    for key, old, new in zip(to_run, before, after, strict=True):
        if old and new:
            outcomes[key] = "right" if old.same_as(new) else "wrong"
    mistakes = [
        f"{trigger.flags}: {claims[trigger][text]} is {outcome}\n{text}{to_run.get((trigger, text), '')}"
        for (trigger, text), outcome in outcomes.items()
        if claims[trigger][text] != outcome
    ]
    return Counter(outcomes.values()), mistakes


@pytest.mark.usefixtures("mlir_runner")
@pytest.mark.parametrize(("name", "count"), [("slices", 16), ("chains", 8), ("accesses", 6)])
def test_mlir_opt_does_what_the_model_says(name, count, mlir_opt, tmp_path):
    counts, mistakes = compare(FAMILIES[name], 1, count, mlir_opt, tmp_path)
    assert not mistakes, mistakes[0]
    assert min(counts["right"], counts["stays"]) >= 30, counts
    assert counts["wrong"] + counts[INVALID] >= 1, counts


def test_each_finding_on_these_pairs_has_a_verdict():
    findings = Counter()
    for family in (family for families in FAMILIES.values() for family in families):
        for text in random_pairs(family, 1, 2):
            trace = explore(text).trace
            first = (trace.steps or trace.refusals or [None])[0]
            if first and not first.rule.startswith("merge"):
                assert first.llvm.modelled, text
                findings[first.llvm.applies] += 1
    assert min(findings[True], findings[False]) >= 30, findings


VIEWS = """func.func @f(%m: memref<8x8xi32>, %i: index) -> vector<2xi32> {
  %pad = arith.constant 0 : i32
  %a = memref.subview %m[1, 1] [3, 6] [1, 1] : memref<8x8xi32> to memref<3x6xi32, strided<[8, 1], offset: 9>>
  %b = memref.subview %a[0, 2] [3, 4] [1, 1] : memref<3x6xi32, strided<[8, 1], offset: 9>> to memref<3x4xi32, strided<[8, 1], offset: 11>>
  %r = vector.transfer_read %b[%i, %i], %pad {in_bounds = [true]} : memref<3x4xi32, strided<[8, 1], offset: 11>>, vector<2xi32>
  return %r : vector<2xi32>
}"""  # noqa: E501


@pytest.mark.parametrize("applies", [True, False])
def test_an_access_through_several_views(applies, mlir_opt, tmp_path):
    text = VIEWS if applies else VIEWS.replace("6] [1, 1]", "6] [2, 1]").replace("[8, 1]", "[16, 1]")
    (step,) = explore(text, Options(rules=["access-source-directly"])).trace.steps
    assert (step.llvm.modelled, step.llvm.applies) == (True, applies)
    output = run_command(mlir_opt, text, step.llvm, tmp_path)
    assert output not in (INVALID, CRASH)
    assert ("subview" not in output) == applies


def forall(trips, *dests):
    inserts = "\n".join(
        f"tensor.parallel_insert_slice %p into {dest}[{n}] [1] [1] : tensor<1xi32> into tensor<4xi32>"
        for n, dest in enumerate(dests)
    )
    types = "tensor<4xi32>, tensor<4xi32>"
    return f"""func.func @f0(%p: tensor<1xi32>, %u: tensor<4xi32>, %w: tensor<4xi32>) -> ({types}) {{
      %r:2 = scf.forall (%i) in ({trips}) shared_outs(%a = %u, %b = %w) -> ({types}) {{
        scf.forall.in_parallel {{ {inserts} }}
      }}
      return %r#0, %r#1 : {types}
    }}"""


def insert(source, sizes, strides):
    return f"""func.func @f0(%s: tensor<{source}xi32>, %d: tensor<6x3xi32>) -> tensor<6x3xi32> {{
      %r = tensor.insert_slice %s into %d[1, 0] {sizes} {strides} : tensor<{source}xi32> into tensor<6x3xi32>
      return %r : tensor<6x3xi32>
    }}"""


@pytest.mark.usefixtures("mlir_runner")
@pytest.mark.parametrize(
    ("faulty", "sound"),
    [
        (forall(1, "%b", "%a"), forall(1, "%a", "%b")),
        (forall(1, "%a", "%b", "%b"), forall(1, "%b")),
        (forall(1, "%b", "%a"), forall(2, "%b", "%a")),
        (insert("2x3", [2, 3], [4, 1]), insert("1x3", [1, 3], [4, 1])),
        (insert("2", [2, 1], [1, 1]), insert("2", [1, 2], [1, 1])),
    ],
    ids=["swapped results", "a lost insert", "two trips", "strided insert", "inserted column"],
)
def test_a_defect_that_no_rule_is_near(faulty, sound, mlir_opt, tmp_path):
    (defect,) = explore(faulty).trace.defects
    assert (defect.harm, defect.line, explore(sound).trace.defects) == ("wrong", 2, [])
    old, new, sound_old, sound_new = observed(
        [
            version
            for text in (faulty, sound)
            for version in (text + "\n", run_command(mlir_opt, text, defect, tmp_path))
        ]
    )
    assert (old.same_as(new), sound_old.same_as(sound_new)) == (False, True)


@pytest.mark.parametrize("last", ["scf.if %c { %k = arith.constant 0 : i32 }", "scf.forall.in_parallel { }", ""])
def test_a_forall_that_does_not_end_in_inserts_has_no_defect(last):
    text = re.sub(r"scf.forall.in_parallel {.*}", last, forall(1, "%a")).replace("%p:", "%c: i1, %p:")
    assert explore(text).trace.defects == []

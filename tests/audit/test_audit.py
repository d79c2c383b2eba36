"""Which state each dump is compared with, and which pass gets the blame."""

import gc
import itertools
import random
import sys
import tracemalloc

import pytest

from rewrite_core.check.audit import Auditor, audit, auditor, changes, readings
from tests.audit.logs import BROKEN, PIPELINES, dump, log_of, module, run_passes, window

CALLER = """func.func @main(%arg0: tensor<8xf32>) -> tensor<2xf32> {
  %c4 = arith.constant 4 : index
  %0 = call @part(%arg0, %c4) : (tensor<8xf32>, index) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
"""


def callee(offset):
    return window("part", offset, private=True).replace("%arg0: tensor<8xf32>", "%arg0: tensor<8xf32>, %i: index")


def statuses(log, before=None):
    return [verdict.status for verdict in audit(log, before).passes]


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **named: calls.append(named) or real(*arguments, **named))
    return calls


def test_the_culprit_is_named_with_lines_of_the_log():
    found = audit(BROKEN)
    assert [verdict.status for verdict in found.passes] == ["first", "unchanged", "proved", "different"]
    culprit = found.passes[found.culprit]
    assert (found.culprit, culprit.name, culprit.function) == (3, "P3 (p3)", "@main")
    lines, example = BROKEN.splitlines(), culprit.counterexample
    assert lines[culprit.line - 1].startswith("// -----// IR Dump After P3")
    assert found.passes[2].line < example.before.line < culprit.line < example.after.line <= len(lines)
    assert "%0" in lines[example.before.line - 1]
    assert "%0" in lines[example.after.line - 1]


def test_the_input_lets_the_first_pass_be_checked():
    log = log_of(module(window("a"), window("b", 3)))
    assert statuses(log) == ["first"]
    assert statuses(log, window("a") + window("b", 3, split=True)) == ["proved"]
    assert statuses(log, window("a") + window("b", 2)) == ["different"]
    assert statuses(log_of(module(window())), window(offset=1)) == ["different"]


def test_what_cannot_be_audited_says_why():
    assert (audit("hello").valid, "--mlir-print-ir-after-all" in audit("").summary) == (False, True)
    found = audit(BROKEN, "func.func @main() {")
    assert (found.valid, found.passes) == (False, [])
    assert found.summary.startswith("the input IR cannot be read: line 1")


@pytest.mark.parametrize("seed", range(30))
def test_each_function_is_tracked_whichever_scope_prints_it(seed):
    """A model of the functions says what each status must be."""
    rng = random.Random(seed)
    homes = {"a": "@left", "b": "@left", "c": "@right", "d": None}
    state, seen, texts, expected = dict.fromkeys(homes, (4, False)), set(), [], []

    def inside(home):
        return [window(name, state[name][0], split=state[name][1]) for name in homes if homes[name] == home]

    for _ in range(12):
        scope = rng.choice([*homes, "@left", "@right", "all"])
        held = [name for name in homes if scope in (name, homes[name], "all")]
        name, status = rng.choice(held), rng.choice(["unchanged", "unchanged", "proved", "different"])
        offset, split = state[name]
        state[name] = {"unchanged": (offset, split), "proved": (offset, not split)}.get(status, (offset % 5 + 1, split))
        if name not in seen or status == "unchanged":
            status = "unchanged" if seen >= set(held) else "first"
        seen.update(held)
        modules = {home: module(*inside(home), head=f"module {home}") for home in ("@left", "@right")}
        modules["all"] = module(*modules.values(), *inside(None))
        texts.append(modules.get(scope) or window(name, state[name][0], split=state[name][1]))
        expected.append(status)
    assert statuses(log_of(*texts)) == expected


def test_an_unchanged_dump_is_not_parsed_and_only_changed_functions_are_checked(monkeypatch):
    parsed, checked = spy(monkeypatch, auditor, "outline"), spy(monkeypatch, changes, "check")
    first, second = (module(window("a"), window("b", split=split)) for split in (True, False))
    assert statuses(log_of(first, first, second, second, second)).count("unchanged") == 3
    assert (len(parsed), [call["only"] for call in checked]) == (2, ["@b"])


def test_each_state_is_read_once_and_keeps_its_lines(monkeypatch):
    """The states grow and shrink, so that a text is numbered both above and below the one before it."""
    read = spy(monkeypatch, readings, "read")
    states = [(1, True), (2, False), (3, False), (4, True), (5, False), (1, True), (2, True), (3, False)]
    log = log_of(*(window(offset=offset, split=split) for offset, split in states))
    passes, lines = audit(log).passes, log.splitlines()
    assert len(read) == len(states)
    for earlier, verdict in itertools.pairwise(passes):
        for seen, banner in ((verdict.counterexample.before, earlier), (verdict.counterexample.after, verdict)):
            assert banner.line < seen.line <= banner.line + 3
            assert "%0 =" in lines[seen.line - 1]


def test_an_op_that_is_no_function_is_not_checked():
    start = "util.initializer {\n  util.return\n}\n"
    changed = start.replace("  util", '  "demo.op"() : () -> ()\n  util')
    verdict = audit(log_of(module(start, window()), module(changed, window()))).passes[1]
    assert verdict.reason == "util.initializer: it has changed, and only functions are checked"


def test_a_dump_that_was_seen_before_is_a_change_if_its_function_changed_since():
    assert statuses(log_of(module(window()), window(offset=3), module(window())))[1:] == ["different"] * 2
    assert statuses(log_of(window(), module(window(offset=3)), window()))[1:] == ["different"] * 2


def test_aliases_and_locations_are_seen_through():
    def aliased(name, offset):
        body = f"  %i = affine.apply {name}()\n  %0 = tensor.extract_slice %arg0[%i]"
        text = window().replace("  %0 = tensor.extract_slice %arg0[4]", body)
        return f"#map = affine_map<() -> ({offset})>\n#map1 = affine_map<() -> (4)>\n{module(text)}"

    located = aliased("#map1", 0).replace("#map1()\n", '#map1() loc("a.mlir":1:2)\n')
    log = log_of(aliased("#map", 4), aliased("#map1", 0), located, aliased("#map", 4), aliased("#map", 3))
    assert statuses(log) == ["first", "unchanged", "unchanged", "unchanged", "different"]


def test_functions_of_one_name_in_two_modules_are_kept_apart():
    def both(left, right):
        return module(module(left, head="module @left"), module(right, head="module @right"))

    left, right = window(offset=1, split=True), window(offset=5, split=True)
    log = log_of(both(left, right), right, window(offset=5), window(offset=1), both(window(offset=1), window(offset=5)))
    assert statuses(log) == ["first", "unchanged", "proved", "proved", "unchanged"]
    assert statuses(log_of(both(left, right), window(offset=3))) == ["first", "different"]
    assert statuses(log_of(module(left, head="module @left"), module(right, head="module @right"))) == ["first"] * 2


def test_a_nameless_inner_module_is_not_taken_for_the_outer_one():
    inner = module(window("kernel"), head="builtin.module")
    outer = module(module(inner, head="hal.executable private @e"), window("host"))
    log = log_of(outer, module(window("kernel")), module(window("kernel", 3)), outer)
    assert statuses(log) == ["first", "unchanged", "different", "different"]


@pytest.mark.parametrize(
    ("after", "status"),
    [
        (module(window("a"), window("b")), "proved"),
        (module(window("b"), window("a"), window("p", private=True)), "proved"),
        (module(window("a"), window("b"), window("c"), window("p", private=True)), "proved"),
        (module(window("a"), window("p", private=True)), "unknown"),
        (module(), "unknown"),
        (module(window("a"), window("c"), window("p", private=True)), "proved"),
        (module(window("a"), window("c", 3), window("p", private=True)), "unknown"),
        (module(window("a"), module(window("b", 3), head="module @in"), window("p", private=True)), "different"),
    ],
    ids=["private-gone", "reordered", "added", "public-gone", "all-gone", "renamed", "replaced", "moved"],
)
def test_functions_that_come_and_go(after, status):
    assert statuses(log_of(module(window("a"), window("b"), window("p", private=True)), after))[1] == status


def test_a_pass_that_sees_every_call_may_specialise_a_private_function():
    before = module(CALLER, callee("%i"))
    assert statuses(log_of(before, module(CALLER, callee(4))))[1] in ("proved", "tested")
    assert statuses(log_of(before, module(CALLER, callee(3))))[1] == "different"
    assert statuses(log_of(before, callee(4)))[1] == "different"


def test_a_change_to_a_global_is_a_change_to_its_users():
    def program(value):
        return module(
            f'memref.global "private" constant @table : memref<2xf32> = dense<[1.0, {value}]>\n',
            "func.func @main() -> f32 {\n  %c1 = arith.constant 1 : index\n"
            "  %0 = memref.get_global @table : memref<2xf32>\n"
            "  %1 = memref.load %0[%c1] : memref<2xf32>\n  return %1 : f32\n}\n",
        )

    assert statuses(log_of(program(2.0), program(3.0)))[1] == "different"


def test_before_all_blames_the_pass_that_ran_last_on_that_function():
    dumps = [
        ("first", module(window("a"), window("b"))),
        ("bad", window("a")),
        ("other", window("b")),
        ("next", window("a", 3)),
    ]
    found = audit("".join(dump(name, text, "Before") for name, text in dumps))
    assert (found.culprit, found.passes[3].name, found.passes[3].printed) == (3, "BAD (bad)", "before")
    skipping = audit(dump("a", window()) + dump("b", window(offset=3), "Before"))
    assert skipping.passes[1].name == "a pass that the log does not show"


def test_a_log_that_is_cut_short_is_audited_as_far_as_it_goes():
    found = audit(BROKEN + dump("late", window())[:-30])
    assert (found.culprit, found.cut_short, found.passes[-1].status) == (3, True, "unknown")
    assert "cut short" in found.summary


def test_a_dump_that_cannot_be_read_clears_nothing_and_shares_the_blame():
    damaged = module(window(), "and some other output\n")
    found = audit(log_of(window(), damaged, damaged, window(offset=3)))
    assert [verdict.status for verdict in found.passes] == ["first", "unknown", "unknown", "different"]
    assert f"dump at line {found.passes[2].line}" in found.passes[3].reason


def test_a_pass_that_fails_is_marked(mlir_opt):
    found = audit(run_passes(mlir_opt, window(), ["cse", "transform-interpreter"]))
    assert [(verdict.status, verdict.failed) for verdict in found.passes] == [("first", False), ("unchanged", True)]
    assert "(transform-interpreter) failed" in found.summary


def test_the_dumps_that_the_inliner_prints_from_inside_itself_blame_no_pass(mlir_opt):
    text = (PIPELINES / "heads-inline" / "input.mlir").read_text()
    found = audit(run_passes(mlir_opt, text, ["sccp", "remove-dead-values", "inline"]), text)
    assert len(found.passes) > 3
    assert {verdict.status for verdict in found.passes} <= {"unchanged", "proved", "tested"}


def test_past_its_time_limit_an_audit_clears_nothing():
    found = audit(BROKEN, seconds=1e-9)
    assert {(verdict.status, "time limit" in verdict.reason) for verdict in found.passes} == {("unknown", True)}


def test_memory_does_not_grow_with_the_log():
    def held_after(rounds):
        texts = (module(window(), head=f"module attributes {{a.round = {n}}}") for n in range(rounds))
        lines = (line for text in texts for line in (dump("p", text) + dump("q", window())).splitlines())
        tracemalloc.start()
        try:
            running = Auditor(lines, None)
            assert sum(1 for _ in running) == 2 * rounds
            gc.collect()
            sys._clear_type_cache()  # It holds on to method names, up to a fixed number.
            return tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()

    held_after(2)
    assert held_after(300) < 1.5 * held_after(30)


@pytest.mark.parametrize(
    "flags",
    [
        "after-all",
        "before-all",
        "before-all after-all",
        "after-all after-change",
        "after-all module-scope",
        "before-all module-scope",
    ],
)
@pytest.mark.parametrize("form", [None, "--mlir-print-op-generic", "--mlir-print-debuginfo"])
def test_each_way_that_mlir_opt_prints_a_sound_pipeline(mlir_opt, flags, form):
    text = "".join(window(name, "%c4") for name in "abc") + "func.func private @declared()\n"
    text = text.replace("  %0 =", "  %c4 = arith.constant 4 : index\n  %0 =")
    options = [f"--mlir-print-ir-{flag}" for flag in flags.split()] + ([form] if form else [])
    if "module-scope" in flags:
        options.append("--mlir-disable-threading")
    passes = ["cse", "func.func(cse,canonicalize,cse)", "symbol-dce", "cse"]
    printed = run_passes(mlir_opt, text, [], [form] if form else [])
    found = audit(run_passes(mlir_opt, text, passes, options), printed)
    changed = [verdict for verdict in found.passes if verdict.status != "unchanged"]
    assert [verdict.argument for verdict in changed] == ["canonicalize"] * 3 + ["symbol-dce"]
    assert found.counts["proved"] + found.counts["unchanged"] == len(found.passes)


@pytest.mark.parametrize("passes", [["cse"], ["cse", "canonicalize"], ["func.func(cse,canonicalize)"]])
@pytest.mark.parametrize("flag", ["--mlir-print-ir-after-all", "--mlir-print-ir-before-all"])
def test_chunks_that_share_a_name_blame_no_pass(mlir_opt, passes, flag):
    chunks = "// -----\n".join(window(offset=offset, split=True) for offset in (4, 3, 2))
    found = audit(run_passes(mlir_opt, chunks, passes, [flag, "--split-input-file"]))
    assert found.culprit is None
    assert sum("starts over" in verdict.reason for verdict in found.passes) == 2


@pytest.mark.parametrize("order", ["a0 b0 a1 b1 a2 b2", "a0 a1 b0 a2 b1 b2", "a0 a1 a2 b0 b1 b2"])
def test_namesakes_whose_modules_are_never_printed_blame_no_pass(order):
    offsets = {"a": 4, "b": 3}
    log = "".join(dump(f"p{n}", window(offset=offsets[which], split=n == "0")) for which, n in order.split())
    assert sorted(statuses(log)) == ["first", "proved", "proved", "unchanged", "unchanged", "unknown"]


def test_the_first_pass_is_blamed_when_it_comes_again_and_the_pipeline_does_not():
    good, bad = module(window()), module(window(offset=3))
    start = dump("first", good) + dump("second", good) + dump("first", bad)
    assert audit(start).culprit == 2
    assert audit(dump("first", good) + dump("first", bad) + dump("second", bad)).culprit == 1
    assert audit(start + dump("third", bad)).culprit == 2
    assert audit(start + dump("second", bad)).culprit is None
    assert audit(start + dump("second", bad), good).culprit == 2

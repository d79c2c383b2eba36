"""Runs that are joined in one log blame no pass, wherever the log gives a sign of the joint."""

import subprocess

import pytest

from rewrite_core.check.audit import audit
from tests.audit.logs import dump, module, run_passes, window

ONLY_CHANGES = ["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"]
GOOD, SPLIT, OTHER = module(window()), module(window(split=True)), module(window(offset=3))


def needing(offset, *passes):
    """A function that only the given passes change."""
    text = window(offset=offset)
    if "canonicalize" in passes:
        text = window(offset="%c").replace("  %0 =", f"  %c = arith.constant {offset} : index\n  %0 =")
    if "cse" in passes:
        text = text.replace("  %0 =", "  %dead = arith.constant 7 : index\n  %0 =")
    if "symbol-dce" in passes:
        text += "func.func private @unused()\n"
    return text


def assert_no_blame(log, sign):
    found = audit(log)
    assert found.culprit is None
    assert any(sign in verdict.reason for verdict in found.passes if verdict.status == "unknown")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["cse", "canonicalize"], ["canonicalize"]),
        (["canonicalize"], ["cse", "canonicalize"]),
        (["symbol-dce", "cse", "canonicalize"], ["cse", "canonicalize"]),
    ],
)
def test_runs_that_print_only_their_changes(mlir_opt, first, second):
    passes, flags = ["symbol-dce", "cse", "canonicalize"], [*ONLY_CHANGES, "-o", "/dev/null"]
    log = "".join(run_passes(mlir_opt, needing(n, *needs), passes, flags) for n, needs in ((4, first), (3, second)))
    assert_no_blame(log, "comes again")


def test_the_output_of_a_run_ends_it(mlir_opt):
    runs = [run_passes(mlir_opt, needing(n, name), [name], ONLY_CHANGES) for n, name in ((4, "cse"), (3, "symbol-dce"))]
    assert_no_blame("".join(runs), "output")
    assert_no_blame("".join(f"12:00:01 {line}\n" for line in "".join(runs).splitlines()), "output")


def test_a_function_from_another_file_is_another_program(mlir_opt, tmp_path):
    log = ""
    for offset, name in ((4, "cse"), (3, "symbol-dce")):
        (path := tmp_path / f"{name}.mlir").write_text(needing(offset, name))
        command = [mlir_opt, path, f"--{name}", *ONLY_CHANGES, "--mlir-print-debuginfo"]
        log += subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert_no_blame(log, "source location")


def test_a_failed_pass_ends_its_run():
    assert_no_blame(dump("a", GOOD).replace("A (a)", "A Failed (a)") + dump("b", OTHER), "failed")


def test_each_function_of_the_earlier_run_is_out_of_date():
    first = dump("a", module(window("f"), window("g"))) + "module {\n}\n"
    assert_no_blame(first + dump("b", window("f", split=True)) + dump("c", window("g", 3)), "output")
    assert audit(first + dump("b", window("f", split=True)) + dump("c", window("f", 3))).culprit == 2


def test_passes_do_not_remove_public_functions_or_raise_loops():
    assert_no_blame(dump("a", module(window(), window("b"))) + dump("b", OTHER), "@b is gone")
    head = "func.func @main(%m: memref<1xf32>, %x: f32, %y: f32) {\n  %c0 = arith.constant 0 : index\n"
    stored = head + "  memref.store %x, %m[%c0] : memref<1xf32>\n  return\n}\n"
    filled = head + "  linalg.fill ins(%y : f32) outs(%m : memref<1xf32>)\n  return\n}\n"
    assert_no_blame(dump("a", stored) + dump("b", filled), "linalg")
    assert audit(dump("a", filled) + dump("b", stored)).culprit == 1


def test_a_pass_that_comes_again_is_blamed_where_the_log_is_of_one_run():
    log = dump("a", SPLIT) + dump("b", GOOD) + dump("c", SPLIT) + dump("b", OTHER)
    assert audit(log).culprit is None
    assert audit(log, SPLIT).culprit == 3
    assert audit(log + dump("idle", OTHER)).culprit == 3
    assert audit(dump("transform-preload-library", GOOD) + log).culprit == 4


def test_a_pass_that_changes_nothing_is_not_printed_as_a_change(mlir_opt):
    passes = ["transform-preload-library", "print-ir", "print-op-stats", "view-op-graph", "cse"]
    log = run_passes(mlir_opt, needing(4, "cse"), passes, ONLY_CHANGES)
    assert [line for line in log.splitlines() if "IR Dump After" in line] == [
        "// -----// IR Dump After CSE (cse) //----- //"
    ]


def test_a_new_pass_is_blamed_although_a_clean_up_follows_it():
    log = (
        dump("a", SPLIT) + dump("clean", GOOD) + dump("b", OTHER) + dump("clean", module(window(offset=3, split=True)))
    )
    assert audit(log).culprit is None
    assert audit(log + dump("c", OTHER)).culprit == 2


def test_a_clean_up_is_blamed_once_the_program_has_moved_on():
    def unfolded(offset):
        return module(needing(offset, "canonicalize"))

    log = dump("a", SPLIT) + dump("clean", GOOD) + dump("b", unfolded(4))
    assert audit(log + dump("clean", unfolded(3))).culprit == 3
    assert audit(log + dump("clean", OTHER)).culprit is None

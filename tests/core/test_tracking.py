"""The search for a replacement op."""

import pytest

from rewrite_core.tracking import track

OLD = '%old = "t.make"() : () -> tensor<5xf32>\n'


def made(type_):
    return f'{OLD}%made = "t.make"() : () -> tensor<{type_}f32>\n'


def sliced(type_, window, result):
    return made(type_) + f"%new = tensor.extract_slice %made{window} : tensor<{type_}f32> to tensor<{result}f32>"


CASES = {
    "casts": (
        made("?x")
        + "%c = tensor.cast %made : tensor<?xf32> to tensor<*xf32>\n%new = tensor.cast %c : tensor<*xf32> to tensor<5xf32>",
        ["skip", "skip", "accept"],
    ),
    "a reshape": (
        made("1x5x") + "%new = tensor.collapse_shape %made [[0, 1]] : tensor<1x5xf32> into tensor<5xf32>",
        ["skip", "accept"],
    ),
    "casts of other dialects": (
        made("5x")
        + "%u = builtin.unrealized_conversion_cast %made : tensor<5xf32> to i32\n%e = emitc.cast %u : i32 to i64\n"
        + "%new = unrealized_conversion_cast %e : i64 to tensor<5xf32>",
        ["skip", "skip", "skip", "accept"],
    ),
    "a cast of the results of two ops": (
        made("5x") + "%new = unrealized_conversion_cast %made, %old : tensor<5xf32>, tensor<5xf32> to tensor<5xf32>",
        ["skip", "stop"],
    ),
    "a constant": (OLD + "%new = arith.constant dense<0.0> : tensor<5xf32>", ["accept"]),
    "another op": (OLD + "%new = tensor.empty() : tensor<5xf32>", ["stop"]),
    "an argument": (OLD + "%new = tensor.cast %free : tensor<?xf32> to tensor<5xf32>", ["skip", "stop"]),
    "dropped unit dims": (sliced("1x5x1x", "[0, 0, 0] [1, 5, 1] [1, 1, 1]", "5x"), ["skip", "accept"]),
    "part of a dim": (sliced("1x7x", "[0, 0] [1, 5] [1, 1]", "5x"), ["stop"]),
    "one row of several": (sliced("7x5x", "[0, 0] [1, 5] [1, 1]", "5x"), ["stop"]),
    "an unknown size": (sliced("?x", "[0] [%n] [1]", "?x"), ["stop"]),
    "a size from dim": (
        sliced("?x", "[0] [%n] [1]", "?x").replace(
            "%new", "%c0 = arith.constant 0 : index\n%n = tensor.dim %made, %c0 : tensor<?xf32>\n%new"
        ),
        ["skip", "accept"],
    ),
    "a covering insert": (
        made("5x")
        + "%new = tensor.insert_slice %made into %t[0, 0] [1, 5] [1, 1] : tensor<5xf32> into tensor<1x5xf32>",
        ["skip", "accept"],
    ),
    "a partial insert": (
        made("5x") + "%new = tensor.insert_slice %made into %t[0] [5] [1] : tensor<5xf32> into tensor<7xf32>",
        ["stop"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_hop_by_hop(name):
    text, actions = CASES[name]
    search = track(text, "%old", ["%new"])
    assert [hop.action for hop in search.hops] == actions
    assert search.found == search.llvm.found == (actions[-1] == "accept")
    assert not search.warnings


@pytest.mark.parametrize(("window", "effect"), [("[4] [5] [-1]", "reverses"), ("[0] [5] [0]", "repeats")])
def test_llvm_is_fooled_by_strides(window, effect):
    search = track(sliced("5x", window, "5x"), "old", "new")
    assert (search.found, search.llvm.found, search.llvm.op.result) == (False, True, "%made")
    assert effect in search.warnings[0]


def test_there_is_no_verdict_on_ir_with_errors():
    search = track(sliced("5x", "[1] [5] [1]", "5x"), "%old", "%new")
    assert (search.found, search.llvm, search.hops) == (False, None, [])
    assert search.summary.startswith("The search cannot run, since line 3 has an error")


def test_all_replacements_must_come_from_one_op():
    text = "".join(f'%{name}:2 = "t.make"() : () -> (f32, f32)\n' for name in "abc")
    assert track(text, "%a", ["%b#0", "%b#1"]).op.line == 2
    assert not track(text, "%a", ["%b#0", "%c#1"]).found


def test_a_name_that_is_missing_or_ambiguous_is_reported():
    text = f"{made('5x')}// -----\n{made('5x')}"
    assert "write one of %old@1, %old@4" in track(text, "%old", "%made").diagnostics[0].message
    assert "no value %nothing" in track(text, "%old@4", "%nothing").diagnostics[0].message
    assert track(text, "%old@4", "%made").op.line == 5

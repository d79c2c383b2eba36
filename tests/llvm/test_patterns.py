"""Each upstream pattern is named for its own case, and the command that the verdict gives makes it fire."""

import re
from pathlib import Path

import pytest

from rewrite_core import Options, explore
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.rewrite.rules import RULES_BY_NAME
from tests.support.oracle import CRASH, INVALID, run_command, run_each

CASES = Path(__file__).parent / "cases" / "patterns"
NAMES = {
    "T01 M01": "foldReshapeOp",
    "T02c T02e M02": "ComposeReassociativeReshapeOps",
    "T03 M03": "ComposeCollapseOfExpandOp",
    "T04 M04": "ComposeExpandOfCollapseOp",
    "T05": "FoldCollapseOfCastOp",
    "T06": "ConvertToStaticExpandShape",
    "T07": "ChainedTensorCast",
    "T08": "TensorCastExtractSlice",
    "T09": "ExtractSliceOpCastFolder",
    "T10": "foldExtractAfterInsertSlice",
    "T11": "foldInsertAfterInsertSlice",
    "T12": "foldInsertAfterExtractSlice",
    "T13": "InsertSliceOpCastFolder",
    "T14": "ReshapeOp::fold",
    "T15": "FoldExpandOfRankReducingExtract",
    "T16": "FoldUnPaddingCollapseIntoExtract",
    "T17": "FoldInsertOfRankReducingInsert",
    "T18": "FoldPaddingExpandIntoInsert",
    "T19": "BubbleUpExpandThroughParallelCollapse",
    "T20": "BubbleUpExtractSliceThroughExpandShape",
    "T21": "BubbleUpExtractSliceThroughCollapseShape",
    "T22": "MergeConsecutiveExtractSlice",
    "T23": "MergeConsecutiveInsertSlice",
    "T24": "DropRedundantRankExpansionOnExtractSliceOfInsertSlice",
    "T25": "DropRedundantRankExpansionOnInsertSliceOfExtractSlice",
    "T26": "InsertSliceOfInsertSliceFolder",
    "M05": "CollapseShapeOpMemRefCastFolder",
    "M06": "ExpandShapeOpMemRefCastFolder",
    "M07": "CastOp::fold",
    "M08": "SubViewOpMemRefCastFolder",
    "M09": "SubViewOp::fold",
    "M10": "ComposeSubViewOpPattern",
    "M11": "SubViewOfSubViewFolder",
    "V01": "foldExtractOpFromExtractChain",
    "V02 V03a V03b": "ExtractFromInsertTransposeChainState",
    "V04": "foldExtractFromBroadcast",
    "V05": "ExtractOpFromBroadcast",
    "V06": "foldExtractFromShapeCast",
    "V07": "foldExtractFromShapeCastToShapeCast",
    "V08 V09": "ShapeCastOp::fold",
    "V10": "ShapeCastBroadcastFolder",
    "V11": "FoldTransposeShapeCast",
    "V12": "foldBroadcastOfShapeCast",
}
PATTERNS = {case: name for cases, name in NAMES.items() for case in cases.split()}
FOLDS_ONLY = "--canonicalize=enable-patterns=none"


def read(case):
    return (CASES / f"{case}.mlir").read_text()


def op_names(text):
    return re.findall(r"= ((?:tensor|memref|vector)\.\w+)", text)


def test_every_case_is_listed():
    assert sorted(PATTERNS) == sorted(path.stem for path in CASES.iterdir())


@pytest.mark.parametrize(("case", "name"), PATTERNS.items())
def test_the_command_fires_the_pattern(case, name, mlir_opt, tmp_path):
    text = read(case)
    trace = explore(text, Options("llvm-22")).trace
    verdict = trace.steps[0].llvm
    assert (verdict.pattern, verdict.applies, verdict.defect) == (name, True, None)
    assert all(check.status == "holds" for check in verdict.conditions)

    output = run_command(mlir_opt, text, verdict, tmp_path)
    untouched, folded, canonical = (
        run_each(mlir_opt, [text], flags)[0] for flags in ([], [FOLDS_ONLY], ["--canonicalize"])
    )
    assert output not in (untouched, INVALID, CRASH)
    assert op_names(output) == op_names(trace.mlir)
    notes = " ".join(verdict.notes)
    assert ("This is a fold" in notes) == (folded != untouched)
    assert ("A plain --canonicalize does not" in notes) == (canonical == untouched)


@pytest.mark.parametrize(("case", "name"), PATTERNS.items())
def test_the_default_profile_names_the_pattern_too(case, name):
    verdicts = [step.llvm for step in explore(read(case)).trace.steps]
    assert any(name in " ".join([verdict.summary, *verdict.notes]) for verdict in verdicts)


@pytest.mark.parametrize("case", ["T23", "T24"])
def test_a_pair_reached_in_two_steps_is_related_to_the_input(case):
    first, second = (step.llvm for step in explore(read(case)).trace.steps)
    assert not first.applies
    assert "see the verdict on that op" in first.notes[-1]
    about_input = next(text for text in (second.summary, *second.notes) if "the input" in text)
    assert PATTERNS[case] in about_input


def test_patterns_name_only_rules_that_exist():
    assert {rule for pattern in LLVM_22.patterns for rule in pattern.rules.split()} <= set(RULES_BY_NAME)


def test_every_pattern_is_documented():
    manual = (Path(__file__).parents[2] / "docs" / "llvm.md").read_text()
    assert {pattern.name for pattern in LLVM_22.patterns if f"`{pattern.name}`" not in manual} == set()

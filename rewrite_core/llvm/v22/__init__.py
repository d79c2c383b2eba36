"""LLVM 22's patterns. For the same ops, folds come first, as they do in LLVM."""

from collections.abc import Iterator

from rewrite_core.llvm.pattern import CompleteTable, Pattern, Release, Result, TableOfPairs
from rewrite_core.llvm.triggers import (
    ALIAS,
    BUBBLE,
    CANONICALIZE,
    COMPOSE_SUBVIEW,
    DROP_RANK,
    FOLD,
    MERGE,
    REASSOCIATE,
    RESOLVE_DIMS,
    SUBSET,
    SWAP,
)
from rewrite_core.llvm.v22 import bubble, casts, cautions, extracts, inserts, movement, reshapes, slices, vectors
from rewrite_core.llvm.v22.other_faults import other_faults


# fmt: off
def _shared(dialect: str) -> Iterator[Pattern]:
    expand, collapse, rule = f"{dialect}.expand_shape", f"{dialect}.collapse_shape", "compose-reshapes"
    for op, inverse in ((expand, collapse), (collapse, expand)):
        yield Pattern("foldReshapeOp", FOLD, "fold-no-op", op, reshapes.same_type)
        yield Pattern("foldReshapeOp", FOLD, "reshape-constant", f"{op} of arith.constant", reshapes.of_constant)
        yield Pattern("foldReshapeOp", FOLD, rule, f"{op} of {inverse}", reshapes.round_trip)
        yield Pattern("ComposeReassociativeReshapeOps", CANONICALIZE, rule, f"{op} of {op}", reshapes.same_direction)
    yield Pattern("ComposeCollapseOfExpandOp", CANONICALIZE, rule,
                  f"{collapse} of {expand}", reshapes.collapse_of_expand)
    yield Pattern("ComposeExpandOfCollapseOp", CANONICALIZE, rule,
                  f"{expand} of {collapse}", reshapes.expand_of_collapse)
    yield Pattern("foldCastInterfaceOp", FOLD, "fold-no-op", f"{dialect}.cast", reshapes.same_type)
    yield Pattern("DimOp::fold", FOLD, "fold-dim", f"{dialect}.dim", slices.static_dim)
    yield Pattern("DimOfReifyRankedShapedTypeOpInterface", RESOLVE_DIMS, "fold-dim", f"{dialect}.dim of {expand}")


def _tensor() -> Iterator[Pattern]:
    slice_, insert, cast, dim = "tensor.extract_slice", "tensor.insert_slice", "tensor.cast", "tensor.dim"
    expand, collapse, reshape = "tensor.expand_shape", "tensor.collapse_shape", "tensor.reshape"
    yield Pattern("ReshapeOp::fold", FOLD, "", reshape, reshapes.of_one_dim)
    yield Pattern("ReshapeOp::fold", FOLD, "compose-reshapes", f"{reshape} of {reshape}")
    yield Pattern("ReshapeOp::fold", FOLD, "reshape-constant", f"{reshape} of arith.constant", reshapes.of_splat)
    yield Pattern("BubbleUpExpandThroughParallelCollapse", SWAP, "swap-parallel-reshapes",
                  f"{expand} of {collapse}", reshapes.parallel)

    yield Pattern("ChainedTensorCast", CANONICALIZE, "compose-casts", f"{cast} of {cast}", casts.tensor_casts)
    yield Pattern("TensorCastExtractSlice", CANONICALIZE, "absorb-cast-into-slice",
                  f"{cast} of {slice_}", casts.cast_of_slice)
    for name, ops, conditions in (
        ("FoldCollapseOfCastOp", f"{collapse} of {cast}", casts.of_widening_cast),
        ("ConvertToStaticExpandShape", f"{expand} of {cast}", casts.tensor_expand_of_cast),
        ("ExtractSliceOpCastFolder", f"{slice_} of {cast}", casts.slice_of_cast),
        ("InsertSliceOpCastFolder", f"{insert} of {cast}", casts.insert_of_cast),
        ("InsertSliceOpCastFolder", f"{insert} into {cast}", casts.insert_of_cast),
    ):
        yield Pattern(name, CANONICALIZE, "sink-cast", ops, conditions)

    yield Pattern("ExtractSliceOp::fold", FOLD, "cast-like-slice", slice_, slices.whole_slice)
    yield Pattern("OpWithOffsetSizesAndStridesConstantArgumentFolder", CANONICALIZE, "fold-constant-operands",
                  slice_, slices.slice_constants)
    yield Pattern("MergeConsecutiveExtractSlice", MERGE, "compose-slices", f"{slice_} of {slice_}")
    yield Pattern("BubbleUpExtractSliceThroughExpandShape", BUBBLE, "bubble-slice-above-expand",
                  f"{slice_} of {expand}", bubble.slice_of_expand, "offsets as constants")
    yield Pattern("BubbleUpExtractSliceThroughCollapseShape", BUBBLE, "bubble-slice-above-collapse",
                  f"{slice_} of {collapse}", bubble.slice_of_collapse)
    yield Pattern("FoldExpandOfRankReducingExtract", REASSOCIATE, "absorb-reshape-into-slice",
                  f"{expand} of {slice_}", slices.expand_of_slice)
    yield Pattern("FoldUnPaddingCollapseIntoExtract", REASSOCIATE, "absorb-reshape-into-slice",
                  f"{collapse} of {slice_}", slices.collapse_of_slice)

    yield Pattern("InsertSliceOp::fold", FOLD, "cast-like-insert", insert, inserts.whole_insert)
    yield Pattern("InsertSliceOp::fold", FOLD, "fold-no-op", insert, inserts.empty_insert)
    yield Pattern("InsertSliceOpConstantArgumentFolder", CANONICALIZE, "fold-constant-operands",
                  insert, slices.insert_constants)
    yield Pattern("foldExtractAfterInsertSlice", FOLD, "read-through-insert",
                  f"{slice_} of {insert}", inserts.slice_of_insert)
    yield Pattern("foldInsertAfterInsertSlice", FOLD, "drop-overwritten-insert",
                  f"{insert} into {insert}", inserts.insert_into_insert)
    yield Pattern("foldInsertAfterExtractSlice", FOLD, "drop-write-back", f"{insert} of {slice_}", inserts.write_back)
    yield Pattern("DropRedundantRankExpansionOnExtractSliceOfInsertSlice", DROP_RANK, "read-through-insert",
                  f"{slice_} of {insert}", inserts.slice_of_rank_expansion)
    yield Pattern("DropRedundantRankExpansionOnInsertSliceOfExtractSlice", DROP_RANK, "cast-like-insert",
                  f"{insert} of {slice_}", inserts.rank_expansion_of_slice)
    rule = "insert-directly"
    yield Pattern("FoldInsertOfRankReducingInsert", REASSOCIATE, rule,
                  f"{insert} of {collapse}", inserts.insert_of_collapse)
    yield Pattern("FoldPaddingExpandIntoInsert", REASSOCIATE, rule, f"{insert} of {expand}", inserts.insert_of_expand)
    yield Pattern("MergeConsecutiveInsertSlice", MERGE, rule, f"{insert} of {insert}", inserts.static_insert_of_insert)
    yield Pattern("InsertSliceOfInsertSliceFolder", SUBSET, rule, f"{insert} of {insert}", inserts.insert_of_insert)

    yield Pattern("DimOp::fold", FOLD, "fold-dim", f"{dim} of {slice_}", slices.dim_of_slice)
    yield Pattern("DimOp::fold", FOLD, "fold-dim", f"{dim} of {cast}", casts.of_widening_cast)
    yield Pattern("DimOfCastOp", CANONICALIZE, "fold-dim", f"{dim} of {cast}")
    yield Pattern("FoldEmptyTensorWithDimOp", CANONICALIZE, "fold-dim", f"{dim} of tensor.empty")
    yield Pattern("DimOfReshapeOp", CANONICALIZE, "", f"{dim} of {reshape}")
    yield Pattern("DimOfDestStyleOp", CANONICALIZE, "fold-dim", f"{dim} of {insert}")
    for producer in (slice_, collapse):
        yield Pattern("DimOfReifyRankedShapedTypeOpInterface", RESOLVE_DIMS, "fold-dim", f"{dim} of {producer}")


def _memref() -> Iterator[Pattern]:
    view, cast = "memref.subview", "memref.cast"
    yield Pattern("CastOp::fold", FOLD, "compose-casts", f"{cast} of {cast}", casts.memref_casts)
    yield Pattern("CollapseShapeOpMemRefCastFolder", CANONICALIZE, "sink-cast",
                  f"memref.collapse_shape of {cast}", casts.memref_collapse_of_cast)
    yield Pattern("ExpandShapeOpMemRefCastFolder", CANONICALIZE, "sink-cast",
                  f"memref.expand_shape of {cast}", casts.memref_expand_of_cast)
    yield Pattern("SubViewOpMemRefCastFolder", CANONICALIZE, "sink-cast", f"{view} of {cast}", casts.subview_of_cast)
    yield Pattern("SubViewOp::fold", FOLD, "cast-like-slice", view, slices.static_subview)
    yield Pattern("TrivialSubViewOpFolder", CANONICALIZE, "cast-like-slice", view, slices.whole_slice)
    yield Pattern("OpWithOffsetSizesAndStridesConstantArgumentFolder", CANONICALIZE, "fold-constant-operands",
                  view, slices.subview_constants)
    pair = f"{view} of {view}"
    yield Pattern("SubViewOp::fold", FOLD, "cast-like-slice compose-slices", pair, slices.whole_subview_of_subview)
    yield Pattern("SubViewOfSubViewFolder", ALIAS, "compose-slices", pair, slices.unit_stride_subviews)
    yield Pattern("ComposeSubViewOpPattern", COMPOSE_SUBVIEW, "compose-slices", pair, slices.strided_subviews)
    yield Pattern("DimOp::fold", FOLD, "fold-dim", f"memref.dim of {view}", slices.dim_of_subview)
    yield Pattern("DimOp::fold", FOLD, "fold-dim", f"memref.dim of {cast}", casts.of_ranked_cast)


def _vector() -> Iterator[Pattern]:
    extract, strided, insert = "vector.extract", "vector.extract_strided_slice", "vector.insert"
    cast, transpose, broadcast = "vector.shape_cast", "vector.transpose", "vector.broadcast"
    for op in (extract, insert):
        yield Pattern("foldPoisonIndexInsertExtractOp", FOLD, "fold-poison-position", op, extracts.poison_position)
        yield Pattern("extractInsertFoldConstantOp", FOLD, "fold-constant-operands", op, extracts.constant_position)
    yield Pattern("foldExtractOpFromExtractChain", FOLD, "compose-slices",
                  f"{extract} of {extract}", extracts.extract_of_extract)
    yield Pattern("foldExtractFromExtractStrided", FOLD, "compose-slices",
                  f"{extract} of {strided}", extracts.extract_of_strided_slice)
    for rule, producer in (("bubble-slice-above-transpose", transpose), ("read-through-insert", insert)):
        yield Pattern("ExtractFromInsertTransposeChainState", FOLD, rule,
                      f"{extract} of {producer}", extracts.extract_of_writes)
    rule, pair = "bubble-slice-above-shape-cast cast-like-slice", f"{extract} of {cast}"
    yield Pattern("foldExtractFromShapeCast", FOLD, rule, pair, extracts.extract_of_shape_cast)
    yield Pattern("foldExtractFromBroadcast", FOLD, rule, pair, extracts.extract_of_broadcast)
    yield Pattern("foldExtractFromShapeCastToShapeCast", CANONICALIZE, rule, pair, extracts.whole_extract)
    yield Pattern("ExtractOpFromBroadcast", CANONICALIZE, rule, pair, extracts.broadcast_instead)
    rule, pair = "bubble-slice-above-broadcast", f"{extract} of {broadcast}"
    yield Pattern("foldExtractFromBroadcast", FOLD, rule, pair, extracts.extract_of_broadcast)
    yield Pattern("ExtractOpFromBroadcast", CANONICALIZE, rule, pair, extracts.broadcast_instead)
    yield Pattern("StridedSliceBroadcast", CANONICALIZE, rule, f"{strided} of {broadcast}")
    yield Pattern("ExtractStridedSliceOp::fold", FOLD, "cast-like-slice", strided, reshapes.same_type)
    name = "ContiguousExtractStridedSliceToExtract"
    yield Pattern(name, CANONICALIZE, "", strided, extracts.contiguous_strided_slice)
    yield Pattern(name, CANONICALIZE, "absorb-reshape-into-slice", f"{cast} of {strided}", extracts.shape_cast_of_rows)

    yield Pattern("InsertToBroadcast", CANONICALIZE, "cast-like-insert", insert, extracts.filling_insert, "different")
    yield Pattern("InsertChainFullyInitialized", CANONICALIZE, "", insert, extracts.filling_chain)
    yield Pattern("foldInsertUseChain", FOLD, "drop-overwritten-insert",
                  f"{insert} into {insert}", extracts.overwritten_insert)

    yield Pattern("ShapeCastOp::fold", FOLD, "fold-no-op", cast, reshapes.same_type)
    yield Pattern("BroadcastOp::fold", FOLD, "fold-no-op", broadcast, reshapes.same_type)
    yield Pattern("TransposeOp::fold", FOLD, "fold-no-op", transpose, vectors.idle_transpose)
    yield Pattern("ShapeCastOp::fold", FOLD, "reshape-constant", f"{cast} of arith.constant")
    rule = "compose-reshapes"
    yield Pattern("ShapeCastOp::fold", FOLD, rule, f"{cast} of {cast}")
    yield Pattern("ShapeCastOp::fold", FOLD, rule, f"{cast} of {transpose}", vectors.order_preserving)
    yield Pattern("FoldTransposeShapeCast", CANONICALIZE, rule, f"{transpose} of {cast}", vectors.order_preserving)
    yield Pattern("FoldTransposeBroadcast", CANONICALIZE, rule,
                  f"{transpose} of {broadcast}", vectors.transpose_of_broadcast, "different")
    yield Pattern("TransposeFolder", CANONICALIZE, "compose-transposes", f"{transpose} of {transpose}")
    results: dict[str, Result] = {"compose-reshapes": "different", "compose-broadcast": "same"}
    for rule, result in results.items():
        yield Pattern("ShapeCastBroadcastFolder", CANONICALIZE, rule,
                      f"{cast} of {broadcast}", vectors.shape_cast_of_broadcast, result)
        yield Pattern("foldBroadcastOfShapeCast", FOLD, rule,
                      f"{broadcast} of {cast}", vectors.broadcast_of_shape_cast, result)
        yield Pattern("BroadcastFolder", CANONICALIZE, rule, f"{broadcast} of {broadcast}", None, result)
# fmt: on


_PATTERNS = [*_shared("tensor"), *_shared("memref"), *_tensor(), *_memref(), *_vector()]
_RULES_WITHOUT_PATTERN = [
    "absorb-cast-into-reshape",
    "merge-chain",
    "hoist-expand-above-slice",
    "hoist-collapse-above-slice",
]
LLVM_22 = Release(
    "LLVM 22",
    CompleteTable(_PATTERNS, _RULES_WITHOUT_PATTERN),
    TableOfPairs(movement.PATTERNS, movement.WITHOUT_PATTERN),
    cautions.cautions,
    other_faults,
)

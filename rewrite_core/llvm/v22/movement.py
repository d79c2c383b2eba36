"""LLVM 22's patterns for accesses, linalg ops, pads and packs. The model knows only the pairs of ops that it lists."""

from collections.abc import Iterator

from rewrite_core.llvm.pattern import Conditions, Pattern
from rewrite_core.llvm.triggers import (
    AFFINE_ALIAS,
    ALIAS,
    BUBBLE_LINALG,
    CANONICALIZE,
    FOLD,
    FOLD_PACKS,
    SIMPLIFY_PACKS,
    SUBSET,
    SWAP_FILL,
    SWAP_PAD,
)
from rewrite_core.llvm.v22 import accesses, packs, structured

_ACCESS, _MERGE = "access-source-directly", "merge-moves"
_VIEWS = {"memref.subview": "SubView", "memref.expand_shape": "ExpandShape", "memref.collapse_shape": "CollapseShape"}
# Each with the word that leads to its memref: `into` where that is its second operand.
_LOADS = ["memref.load of", "vector.load of", "vector.maskedload of"]
_STORES = ["memref.store into", "vector.store into", "vector.maskedstore of"]
_READ, _WRITE = "vector.transfer_read of", "vector.transfer_write into"
_AFFINE = {"affine.load of": "AffineLoad", "affine.store into": "AffineStore"}
_SLICE, _PAD, _PACK, _UNPACK = "tensor.extract_slice", "tensor.pad", "linalg.pack", "linalg.unpack"
_TRANSPOSE, _BROADCAST, _FILL = "linalg.transpose", "linalg.broadcast", "linalg.fill"


# fmt: off
def _accesses() -> Iterator[Pattern]:
    for view, noun in _VIEWS.items():
        for kind, ops in (("Load", _LOADS), ("Store", _STORES)):
            for op in ops:
                yield Pattern(f"{kind}OpOf{noun}OpFolder", ALIAS, _ACCESS, f"{op} {view}", accesses.through_view,
                              repeats=op.startswith("memref"))
        for op, kind in _AFFINE.items():
            yield Pattern(f"{kind}OpOf{noun}OpFolder", AFFINE_ALIAS, _ACCESS, f"{op} {view}", accesses.through_view,
                          repeats=True)
    for kind, op in (("Load", _READ), ("Store", _WRITE)):
        yield Pattern(f"{kind}OpOfSubViewOpFolder", ALIAS, _ACCESS,
                      f"{op} memref.subview", accesses.transfer_through_subview, repeats=True)
    yield Pattern("LoadOpOfExpandShapeOpFolder", ALIAS, _ACCESS,
                  f"{_READ} memref.expand_shape", accesses.read_through_expand)
    yield Pattern("TransferReadOfExtractSliceOpFolder", SUBSET, _ACCESS,
                  f"{_READ} {_SLICE}", accesses.read_of_slice, repeats=True)
    yield Pattern("InsertSliceOfTransferWriteOpFolder", SUBSET, "write-into-destination",
                  "tensor.insert_slice of vector.transfer_write", accesses.insert_of_write)
    yield Pattern("FoldSelfCopy", CANONICALIZE, "drop-self-copy", "memref.copy", accesses.copy_onto_itself)
    yield Pattern("TransposeOp::fold", FOLD, "merge-views", "memref.transpose of memref.transpose")


def _slices() -> Iterator[Pattern]:
    yield Pattern("SwapExtractSliceOfFill", SWAP_FILL, f"bubble-slice-above-fill {_MERGE}",
                  f"{_SLICE} of {_FILL}", structured.of_sole_user)
    yield Pattern("BubbleUpExtractSliceOpPattern", BUBBLE_LINALG, "bubble-slice-above-linalg",
                  f"{_SLICE} of linalg.*", structured.slice_of_structured)
    yield Pattern("ExtractSliceOfPadTensorSwapPattern", SWAP_PAD, f"bubble-slice-above-pad {_MERGE}",
                  f"{_SLICE} of {_PAD}", structured.slice_of_pad)
    rules, pair = f"bubble-slice-above-unpack {_MERGE}", f"{_SLICE} of {_UNPACK}"
    yield Pattern("UnPackOp::canonicalize", CANONICALIZE, rules, pair, packs.sole_slice_of_unpack)
    yield Pattern("FoldUnpackWithExtractSliceOp", FOLD_PACKS, rules, pair, packs.slice_of_unpack)


def _chains() -> Iterator[Pattern]:
    conditions: Conditions | None
    for name, ops, conditions in (
        ("FoldTransposeWithTranspose", f"{_TRANSPOSE} of {_TRANSPOSE}", None),
        ("SwapTransposeWithBroadcast", f"{_TRANSPOSE} of {_BROADCAST}", structured.of_sole_user),
        ("FoldBroadcasts", f"{_BROADCAST} of {_BROADCAST}", None),
        ("FoldConsecutiveConstantPadding", f"{_PAD} of {_PAD}", structured.pad_of_pad),
        ("PackOp::canonicalize", f"{_PACK} of {_UNPACK}", packs.round_trip),
        ("UnPackOp::canonicalize", f"{_UNPACK} of {_PACK}", packs.round_trip),
        ("FoldFillWithTranspose", f"{_TRANSPOSE} of {_FILL}", None),
        ("FoldFillWithTensorReshape", f"tensor.expand_shape of {_FILL}", None),
        ("FoldFillWithTensorReshape", f"tensor.collapse_shape of {_FILL}", None),
        ("FoldFillWithPad", f"{_PAD} of {_FILL}", structured.pad_of_fill),
        ("FoldFillWithPack", f"{_PACK} of {_FILL}", structured.pack_of_fill),
    ):
        yield Pattern(name, CANONICALIZE, _MERGE, ops, conditions)
    for name, ops, conditions in (
        ("FoldPadWithPackOp", f"{_PACK} of {_PAD}", packs.pack_of_pad),
        ("FoldProducerPackWithConsumerLinalgTransposeOp", f"{_TRANSPOSE} of {_PACK}", packs.beside_packed_side),
        ("FoldConsumerUnPackWithProducerLinalgTransposeOp", f"{_UNPACK} of {_TRANSPOSE}", packs.beside_packed_side),
        ("FoldConsumerPackWithProducerLinalgTransposeOp", f"{_PACK} of {_TRANSPOSE}", None),
        ("FoldProducerUnPackWithConsumerLinalgTransposeOp", f"{_TRANSPOSE} of {_UNPACK}", None),
    ):
        yield Pattern(name, FOLD_PACKS, _MERGE, ops, conditions)
    yield Pattern("SimplifyPackToExpandShape", SIMPLIFY_PACKS, _MERGE, _PACK, packs.as_reshape)
    yield Pattern("SimplifyUnPackToCollapseShape", SIMPLIFY_PACKS, _MERGE, _UNPACK, packs.as_reshape)
# fmt: on


PATTERNS = [*_accesses(), *_slices(), *_chains()]
# The rules and ops for which no trigger has a pattern.
WITHOUT_PATTERN = [
    *((_ACCESS, f"{op} memref.transpose") for op in (*_LOADS, *_STORES, *_AFFINE, _READ, _WRITE)),
    *(
        (_ACCESS, f"{_READ} {view}")
        for view in ("memref.collapse_shape", "tensor.expand_shape", "tensor.collapse_shape")
    ),
    *((_ACCESS, f"{_WRITE} {view}") for view in ("memref.expand_shape", "memref.collapse_shape")),
    ("bubble-slice-above-elementwise", f"{_SLICE} of arith.*"),
    ("bubble-slice-above-elementwise", f"{_SLICE} of math.*"),
    ("bubble-subview-above-transpose", "memref.subview of memref.transpose"),
    ("bubble-slice-above-concat", f"{_SLICE} of tensor.concat"),
    ("bubble-slice-above-pack", f"{_SLICE} of {_PACK}"),
]

"""What else to know of LLVM 22 about some ops. None of it changes whether a pattern applies."""

from collections.abc import Iterator, Sequence

from rewrite_core.ir.ops import Expand, Insert, Slice, Value


def cautions(rule: str, ops: Sequence[Value]) -> Iterator[str]:
    op = ops[-1]
    if rule.startswith("cast-like") and isinstance(op, Slice | Insert) and op.type.kind == "tensor":
        if len(op.kept) < len(op.window):
            yield (
                f"LLVM 22 never turns {op.name} into a reshape, but a pattern for the op that uses it may "
                "merge the two: see the verdict on that op."
            )
    for view in ops if op.type.kind == "memref" else ():
        if isinstance(view, Expand) and any(sum(view.type.dims[d] is None for d in g) > 1 for g in view.groups):
            yield f"--expand-strided-metadata crashes on {view.name}, since a group has more than one dynamic dim."

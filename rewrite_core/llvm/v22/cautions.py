"""What else to know of LLVM 22 about some ops. None of it changes whether a pattern applies."""

from collections.abc import Iterator, Sequence

from rewrite_core.ir.primitives import Expand, Value, Windowed


def cautions(rule: str, ops: Sequence[Value]) -> Iterator[str]:
    op = ops[-1]
    reduces = isinstance(op, Windowed) and len(op.kept) < len(op.window)
    if rule.startswith("cast-like") and reduces and op.type.kind == "tensor":
        yield (
            f"LLVM 22 never turns {op.name} into a reshape, but a pattern for the op that uses it may "
            "merge the two: see the verdict on that op."
        )
    if rule == "compose-reshapes" and len(ops) > 2:
        yield f"LLVM 22 merges two reshapes at a time, so this verdict is about {ops[-2].name} and {op.name} only."
    for view in ops if op.type.kind == "memref" else ():
        if isinstance(view, Expand) and any(sum(view.type.dims[d] is None for d in g) > 1 for g in view.groups):
            yield f"--expand-strided-metadata crashes on {view.name}, since a group has more than one dynamic dim."

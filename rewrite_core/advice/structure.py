"""Faults in how whole functions are put together. Fragments, and regions that are cut short, have none."""

from collections.abc import Iterator

from rewrite_core.dialects import jumps
from rewrite_core.ir.operation import Block, Operation, Region, walk
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import Problem

# Each op's terminator, which its custom form may leave out where the op has no results.
_YIELDS = {"scf.for": "scf.yield", "scf.if": "scf.yield", "scf.parallel": "scf.reduce", "affine.for": "affine.yield"}


def missing_terminators(document: Document) -> Iterator[Problem]:
    for entry in document.functions:
        function = entry.statement.op
        if function.name != "func.func" or not _is_whole(function, document):
            continue
        if not function.generic and not function.regions[0].blocks:
            yield _open_block(function, function.regions[0], None, document)
        for op in walk([function]):
            if op is function or (op.name in _YIELDS and op.definition and (op.results or op.generic)):
                blocks = ((region, block) for region in op.regions for block in region.blocks)
                yield from (_open_block(op, *place, document) for place in blocks if not _may_be_ended(place[1]))


def repeated_functions(document: Document) -> Iterator[Problem]:
    """Outside a module it is only a warning, since several versions of one function may have been pasted."""
    firsts: dict[tuple[int, Operation | None, str], Operation] = {}
    for entry in document.functions:
        op, name = entry.statement.op, entry.function.name
        module = entry.enclosing[-1] if entry.enclosing else None
        first = firsts.setdefault((document.source.chunk_at(op.start), module, name), op)
        if first is op or not name:
            continue
        message = f"@{name} is already defined on line {document.source.line(first.start)}"
        if not module:
            yield Problem("warning", op.name_start, f"{message}; mlir-opt needs another name, or a // ----- between")
        elif module.name == "builtin.module" and _is_whole(module, document):
            yield Problem("error", op.name_start, f"{message}, in the same module")


def _is_whole(op: Operation, document: Document) -> bool:
    """Whether it has one region, which a brace of its own closes."""
    if len(op.regions) != 1:
        return False
    end = op.regions[0].span[1]
    return document.source.code[end - 1] == "}" and all(inner.end < end for inner in op.inner)


def _may_be_ended(block: Block) -> bool:
    """Any op of which nothing is known may be a terminator."""
    if not block.operations:
        return False
    last = block.operations[-1]
    if last.definition:
        return last.effects == "ends" or last.definition in jumps.DEFINITIONS
    return last.effects == "any"


def _open_block(op: Operation, region: Region, block: Block | None, document: Document) -> Problem:
    """Where a function lacks only a bare `return`, its meaning is clear, so that is a warning with a fix."""
    last = block.operations[-1] if block and block.operations else None
    position = last.name_start if last else region.span[0]
    what = f"the block {block.label}" if block and len(region.blocks) > 1 and block.label else "the body"
    owner = f"@{op.fields.get('sym_name')}" if op.name == "func.func" else op.name
    ending = f"ends in {last.name}" if last else "is empty"
    message = f"{what} of {owner} {ending}, but needs a terminator such as {_YIELDS.get(op.name, 'return')}"
    if op.name != "func.func" or op.generic or op.fields["result_types"] != () or len(region.blocks) > 1:
        return Problem("error", position, message)
    source, after = document.source, last.end + len(last.location) if last else region.span[1] - 1
    indent = source.indent(last.start) if last else source.indent(op.start) + "  "
    return Problem(
        "warning", position, message, None, (after, after, f"{source.newline}{indent}return"), "Add a return"
    )

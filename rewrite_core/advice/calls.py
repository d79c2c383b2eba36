"""Calls whose types are not those of the function that they name."""

from collections.abc import Iterator

from rewrite_core.ir.control import Call, Function
from rewrite_core.ir.operation import Operation, walk
from rewrite_core.ir.types import show_types, types_differ
from rewrite_core.syntax.document import Document, FunctionEntry
from rewrite_core.syntax.parsed import Problem


def mismatched_calls(document: Document) -> Iterator[Problem]:
    def neighbourhood(entry: FunctionEntry) -> tuple[int, tuple[Operation, ...]]:
        return document.source.chunk_at(entry.statement.start), entry.enclosing

    calls = {s.op: action for s in document.statements for action in s.actions if isinstance(action, Call)}
    functions = [entry for entry in document.functions if entry.statement.name == "func.func"] if calls else []
    callees: dict[object, list[FunctionEntry]] = {}
    for entry in functions:
        callees.setdefault((neighbourhood(entry), entry.function.name), []).append(entry)
    for caller in functions:
        for op in walk(caller.statement.op.inner):
            call = calls.get(op) if op.name == "func.call" else None
            named = callees.get((neighbourhood(caller), call.callee), []) if call else []
            if call and len(named) == 1 and _is_understood(named[0]) and (clash := _clash(call, named[0].function)):
                yield Problem("error", op.name_start, f"func.call: {clash}")


def _is_understood(entry: FunctionEntry) -> bool:
    lists = [entry.statement.op.fields.get(name) for name in ("argument_types", "result_types")]
    return all(entries is not None and all(typed.type for typed in entries) for entries in lists)


def _clash(call: Call, callee: Function) -> str | None:
    sides = (("takes", callee.argument_types, call.arguments), ("returns", callee.result_types, call.results))
    for verb, wanted, values in sides:
        given = [value.type for value in values]
        if types_differ(given, wanted):
            return f"@{callee.name} {verb} {show_types(wanted)}, not {show_types(given)}"
    return None

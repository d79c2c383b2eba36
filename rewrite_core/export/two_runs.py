"""One file that holds two functions, and a `@main` that runs both on a counterexample."""

import re
import textwrap
from dataclasses import replace

from rewrite_core.check.report import Counterexample, Seeding
from rewrite_core.check.run_wording import first_wrong
from rewrite_core.check.running import replay, sample_of
from rewrite_core.export.harness import Harness
from rewrite_core.export.result import Export, File
from rewrite_core.export.runner_command import LOWER_PACKS, command_lines
from rewrite_core.ir.control import External, Function
from rewrite_core.ir.operation import Operation, walk
from rewrite_core.ir.types import Type
from rewrite_core.run.comparison import Output
from rewrite_core.run.errors import NotRunnableError
from rewrite_core.run.execution import arguments_for
from rewrite_core.run.inputs import Sample
from rewrite_core.run.marks import POISON
from rewrite_core.run.program import RunnableProgram
from rewrite_core.run.trial import Difference
from rewrite_core.syntax.canonical import with_symbols_renamed

_PLAIN_ACCESSES = ("vector.load", "vector.store", "vector.maskedload", "vector.maskedstore")
_UNDEFINED = (
    "The second function is undefined or gives poison here. It may crash, fail one of the checks that "
    "--generate-runtime-verification adds, or print anything, even the right numbers."
)
_NOT_SHOWN = "Running both on seeded data did not show this difference, so the file may print equal results."


def _definitions(program: RunnableProgram, side: str) -> tuple[str, list[Operation]]:
    """The function and all that it uses, with `side` in front of each symbol's name; and the ops in that text."""
    document, texts, wanted = program.document, [], [program.function.name]

    def renamed(name: str) -> str:
        if name not in program.symbols:
            raise NotRunnableError(f"@{name} is not in the text")
        statement, symbol = program.symbols[name]
        if name not in wanted:
            wanted.append(name)
        is_declaration = isinstance(symbol, Function) and not symbol.blocks
        if is_declaration or statement.op.generic:
            raise NotRunnableError(f"@{name} {'has no body' if is_declaration else 'is written in generic form'}")
        return f"{side}_{name}"

    for name in wanted:
        op = program.symbols[name][0].op
        indented = " " * (document.source.locate(op.start)[1] - 1) + document.source.code[op.start : op.end]
        texts.append(with_symbols_renamed(textwrap.dedent(indented), renamed, document.parsed.types_at(op.start)))
    return "\n".join(texts), list(walk(program.symbols[name][0].op for name in wanted))


def _is_wide_access(op: Operation) -> bool:
    types = [*(op.result_types or ()), *(use.type for use in op.operands if use.type)]
    return op.name in _PLAIN_ACCESSES and any(type_.kind == "vector" and type_.rank > 1 for type_ in types)


def _without_aliases(program: RunnableProgram, type_: Type) -> Type:
    spelled = program.document.parsed.types_at(program.statement.op.start).resolved(str(type_))
    return replace(type_, spelling=spelled, attribute_spelling="")


def _call(
    harness: Harness,
    program: RunnableProgram,
    side: str,
    sample: Sample,
    place: Output | None,
    shape: list[int],
    index: list[int] | None,
) -> None:
    types = [_without_aliases(program, type_) for type_ in program.function.argument_types]
    result_types = [_without_aliases(program, type_) for type_ in program.function.result_types]
    given = arguments_for(program, sample)
    arguments = [harness.argument(type_, handed) for type_, handed in zip(types, given, strict=True)]
    results = [harness.name() for _ in result_types]
    harness.say(f"{side}\\n")
    harness.lines.append(f"llvm.call @fflush({harness.op('llvm.mlir.zero : !llvm.ptr')}) : (!llvm.ptr) -> i32")
    assigned, names = f"{', '.join(results)} = " if results else "", ", ".join(name for name, _ in arguments)
    signature = f"({', '.join(map(str, types))}) -> ({', '.join(map(str, result_types))})"
    harness.lines.append(f'{assigned}func.call @"{side}_{program.function.name}"({names}) : {signature}')
    if place is None:
        for name, type_ in zip(results, result_types, strict=True):
            harness.show(name, type_, [size or 1 for size in type_.dims], None if type_.rank else [])
    elif isinstance(place.key, str):
        raise NotRunnableError(f"the difference is in {place.key}, which is neither an argument nor a result")
    elif place.kind == "result":
        harness.show(results[place.key], result_types[place.key], shape, index)
    elif place.kind == "memory":
        harness.show(arguments[place.key][0], types[place.key], shape, index)
    else:
        harness.show(
            arguments[place.key][1] or "", Type("memref", tuple(shape), types[place.key].element), shape, index
        )


def _is_undefined(found: Difference) -> bool:
    if found.pair is None or found.wrong is None or found.pair.after.marks is None:
        return found.pair is None
    return bool((found.pair.after.marks[found.wrong] < POISON).any())


def _header(example: Counterexample, notes: list[str], command: list[str]) -> str:
    paragraphs = [
        "The two functions should give the same, and do not. Lines are those of the original texts.",
        example.summary,
        *notes,
    ]
    lines = [
        line
        for paragraph in paragraphs
        for line in (*textwrap.wrap(" ".join(paragraph.split()), 110, break_on_hyphens=False), "")
    ]
    lines += ["Run it with:", *(f"  {line}" for line in command)]
    return "\n".join(f"// {line}".rstrip() for line in lines)


def two_runs(before: RunnableProgram, after: RunnableProgram, example: Counterexample, name: str) -> Export:
    # The header's command names the file, so the name must be one plain word there.
    if not re.fullmatch(r"\w[\w.-]*", name):
        name = re.sub(r"[^\w.]+", "_", name)
    for program in (before, after):
        own = set(walk([program.statement.op]))
        actions = (
            action for statement in program.document.statements if statement.op in own for action in statement.actions
        )
        if outer := next((a.name for a in actions if isinstance(a, External) and not a.name.startswith("@")), None):
            raise NotRunnableError(f"it uses {outer}, which mlir-runner does not know")
    found, harness = replay(before, after, example), Harness()
    sample = found.sample if found else sample_of(before, example, Seeding("signed", 0))
    if dict(sample.numbers).get("vscale", 1) != 1:
        raise NotRunnableError("it depends on vscale, which the machine decides")
    notes, pair = [] if found else [_NOT_SHOWN], found.pair if found else None
    index = list(first_wrong(found.wrong)) if found and found.wrong is not None else None
    shape = list(pair.before.shape) if pair else []
    _call(harness, before, "before", sample, pair.place if pair else None, shape, index)
    _call(harness, after, "after", sample, pair.after_place if pair else None, shape, index)
    (first, first_ops), (second, second_ops) = _definitions(before, "before"), _definitions(after, "after")
    functions, ops = [first, second], [*first_ops, *second_ops]
    is_undefined = bool(found and _is_undefined(found))
    if is_undefined:
        notes.append(_UNDEFINED)
    if any(map(_is_wide_access, ops)):
        notes.append("LLVM 22 has no pass that lowers a vector load or store of several dims, so it cannot run this.")
    has_packs = any(op.name in ("linalg.pack", "linalg.unpack") for op in ops)
    if has_packs:
        functions.append(LOWER_PACKS)
    parts = [
        _header(example, notes, command_lines(name, has_packs, is_undefined)),
        *functions,
        "llvm.func @fflush(!llvm.ptr) -> i32",
        harness.text(),
    ]
    return Export([File(name, "text/plain", "\n\n".join(parts) + "\n")], notes)

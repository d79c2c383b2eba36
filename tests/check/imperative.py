"""Random functions with loops, branches, memory and poison, as trees that can be damaged, printed and run.

It shares no code with the product. None stands for poison.
"""

import copy
import itertools
from dataclasses import dataclass, field

TYPES = {
    "n": "index",
    "e": "i32",
    "p": "i1",
    "t": "tensor<4xi32>",
    "s": "tensor<2xi32>",
    "m": "memref<4xi32>",
    "v": "memref<2xi32, strided<[1], offset: ?>>",
}
ARGUMENTS = ["%n_i", "%n_j", "%e_x", "%t_t", "%m_a", "%m_b"]
CONSTANTS = [f"%n_{number}" for number in range(5)]
T, S, M, V = (TYPES[kind] for kind in "tsmv")
# The kinds of the operands and of the result, and the text.
OPS = {
    "add": ("nn", "n", "arith.addi {0}, {1} : index"),
    "min": ("nn", "n", "arith.minsi {0}, {1} : index"),
    "mod": ("n", "n", "affine.apply affine_map<(d0) -> (d0 mod 3)>({0})"),
    "divide": ("nn", "n", "arith.floordivsi {0}, {1} : index"),
    "less": ("nn", "p", "arith.cmpi slt, {0}, {1} : index"),
    "positive": ("ee", "p", "arith.cmpi slt, {0}, {1} : i32"),
    "pick": ("pnn", "n", "arith.select {0}, {1}, {2} : index"),
    "choose": ("pee", "e", "arith.select {0}, {1}, {2} : i32"),
    "sum": ("ee", "e", "arith.addi {0}, {1} : i32"),
    "difference": ("ee", "e", "arith.subi {0}, {1} : i32"),
    "extract": ("tn", "e", f"tensor.extract {{0}}[{{1}}] : {T}"),
    "insert": ("etn", "t", f"tensor.insert {{0}} into {{1}}[{{2}}] : {T}"),
    "slice": ("tn", "s", f"tensor.extract_slice {{0}}[{{1}}] [2] [1] : {T} to {S}"),
    "paste": ("stn", "t", f"tensor.insert_slice {{0}} into {{1}}[{{2}}] [2] [1] : {S} into {T}"),
    "view": ("mn", "v", f"memref.subview {{0}}[{{1}}] [2] [1] : {M} to {V}"),
    "allocate": ("e", "m", f"memref.alloc() : {M}\nlinalg.fill ins({{0}} : i32) outs({{result}} : {M})"),
    "load": ("mn", "e", f"memref.load {{0}}[{{1}}] : {M}"),
    "peek": ("vn", "e", f"memref.load {{0}}[{{1}}] : {V}"),
    "store": ("emn", "", f"memref.store {{0}}, {{1}}[{{2}}] : {M}"),
    "poke": ("evn", "", f"memref.store {{0}}, {{1}}[{{2}}] : {V}"),
    "fill": ("ev", "", f"linalg.fill ins({{0}} : i32) outs({{1}} : {V})"),
    "show": ("e", "", '"test.show"({0}) : (i32) -> ()'),
}
WEIGHTS = {"store": 5, "load": 5, "show": 0.4, "divide": 0.4, "insert": 2}


@dataclass
class Op:
    """A loop's operands are its bounds and its carried values, and its `binds` name them in the body."""

    name: str
    operands: list
    results: list = field(default_factory=list)
    blocks: list = field(default_factory=list)  # each ends in a yield
    binds: list = field(default_factory=list)


class UndefinedError(Exception):
    pass


class ExitError(Exception):
    """`test.show` ends the program when it is given a multiple of 5."""


def random_function(rng):
    numbers = itertools.count()

    def fresh(kind):
        return f"%{kind}_r{next(numbers)}"

    def pick(visible, kind):
        names = [name for name in visible if name[1] == kind]
        return rng.choice(names[-2:] if rng.random() < 0.4 and kind != "n" else names)

    def block(visible, length, gives, depth):
        ops, visible = [], list(visible)
        for _ in range(length):
            kinds, carried = {name[1] for name in visible}, rng.choices("ent", k=rng.randint(0, 2))
            results, dice = [fresh(kind) for kind in carried], rng.random()
            if depth < 2 and dice < 0.14:
                binds = [fresh("n"), *map(fresh, carried)]
                operands = [rng.choice(CONSTANTS[:2]), pick(visible, "n"), *(pick(visible, kind) for kind in carried)]
                op = Op(
                    "for", operands, results, [block(visible + binds, rng.randint(1, 3), carried, depth + 1)], binds
                )
            elif depth < 2 and dice < 0.28 and "p" in kinds:
                arms = [block(visible, rng.randint(0, 2), carried, depth + 1) for _ in range(2)]
                op = Op("if", [pick(visible, "p")], results, arms)
            else:
                names = [name for name, (takes, _, _) in OPS.items() if kinds.issuperset(takes)]
                name = rng.choices(names, [WEIGHTS.get(name, 1) for name in names])[0]
                op = Op(name, [pick(visible, kind) for kind in OPS[name][0]], [*map(fresh, OPS[name][1])])
            ops.append(op)
            visible += op.results
        loaded = [op.results[0] for op in ops if op.name in ("load", "peek") and not depth]
        return [*ops, Op("yield", [*(pick(visible, kind) for kind in gives), *loaded])]

    return block(CONSTANTS + ARGUMENTS, rng.randint(3, 9), rng.choices("ent", k=rng.randint(1, 2)), 0)


def _blocks(block):
    yield block
    for op in block:
        for inner in op.blocks:
            yield from _blocks(inner)


def _is_well_formed(block, visible):
    visible = set(visible)
    for op in block:
        if not visible.issuperset(op.operands) or not all(_is_well_formed(b, {*visible, *op.binds}) for b in op.blocks):
            return False
        visible.update(op.results)
    return True


def damaged(function, rng):
    """An op is moved, within its block or to another, or dropped, or gets another operand."""
    while True:
        changed = copy.deepcopy(function)
        blocks = list(_blocks(changed))
        block, dice = rng.choice(blocks), rng.random()
        place = rng.choices(range(len(block)), [WEIGHTS.get(op.name, 1) for op in block])[0]
        op = block[place]
        if dice < 0.35 and op.operands:
            number = rng.randrange(len(op.operands))
            names = [*CONSTANTS, *ARGUMENTS, *(name for b in blocks for o in b for name in o.results + o.binds)]
            op.operands[number] = rng.choice([name for name in names if name[1] == op.operands[number][1]])
        elif op.name != "yield":
            del block[place]
            if dice > 0.5:
                target = block if dice > 0.75 else rng.choice(list(_blocks(changed)))
                target.insert(rng.randrange(len(target)), op)
        if changed != function and _is_well_formed(changed, CONSTANTS + ARGUMENTS):
            return changed


def _types(names):
    return ", ".join(TYPES[name[1]] for name in names)


def _lines(block, ending):
    for op in block:
        start = f"{', '.join(op.results)} = " if op.results else ""
        arrow = f" -> ({_types(op.results)})" if op.results else ""
        if op.name == "yield":
            yield f"{ending} {', '.join(op.operands)} : {_types(op.operands)}" if op.operands else ending
        elif op.name == "for":
            carried = ", ".join(map("{} = {}".format, op.binds[1:], op.operands[2:]))
            header = f"scf.for {op.binds[0]} = {op.operands[0]} to {op.operands[1]} step %n_1"
            yield f"{start}{header}{f' iter_args({carried})' if carried else ''}{arrow} {{"
            yield from (*_lines(op.blocks[0], "scf.yield"), "}")
        elif op.name == "if":
            yield f"{start}scf.if {op.operands[0]}{arrow} {{"
            yield from (*_lines(op.blocks[0], "scf.yield"), "} else {", *_lines(op.blocks[1], "scf.yield"), "}")
        else:
            yield start + OPS[op.name][2].format(*op.operands, result="".join(op.results))


def text_of(function):
    arguments = ", ".join(f"{name}: {TYPES[name[1]]}" for name in ARGUMENTS)
    constants = [f"{name} = arith.constant {number} : index" for number, name in enumerate(CONSTANTS)]
    header = f"func.func @f({arguments}) -> ({_types(function[-1].operands)}) {{"
    return "\n".join([header, *constants, *_lines(function, "return"), "}\n"])


def _fits(offset, size):
    return offset is not None and 0 <= offset <= 4 - size


def _cell(memref, index):
    if memref is None or index is None or not 0 <= index < memref[2]:
        raise UndefinedError
    return memref[0], memref[1] + index


def _pure(name, a, b=0, c=0):
    if name in ("pick", "choose"):
        return None if a is None else b if a else c
    if name in ("insert", "paste"):
        piece = (a,) if name == "insert" else a
        return (*b[:c], *piece, *b[c + len(piece) :]) if _fits(c, len(piece)) else (None,) * 4
    if name == "slice":
        return a[b : b + 2] if _fits(b, 2) else (None, None)
    if name == "extract":
        return a[b] if _fits(b, 1) else None
    if name == "view":
        return (a[0], b, 2) if _fits(b, 2) else None
    if name == "divide" and not b:
        raise UndefinedError
    if a is None or b is None:
        return None
    results = {"add": a + b, "sum": a + b, "difference": a - b, "min": min(a, b), "mod": a % 3, "divide": b and a // b}
    return results.get(name, a < b)


def _run(block, values, shown):
    for op in block:
        given = [values[name] for name in op.operands]
        if op.name == "yield":
            return given
        if op.name in ("for", "if") and None in given[: 2 if op.name == "for" else 1]:
            raise UndefinedError
        results = []
        if op.name == "for":
            results = given[2:]
            for number in range(given[0], given[1]):
                results = _run(op.blocks[0], values | dict(zip(op.binds, [number, *results], strict=True)), shown)
        elif op.name == "if":
            results = _run(op.blocks[not given[0]], dict(values), shown)
        elif op.name == "allocate":
            results = [(given * 4, 0, 4)]
        elif op.name in ("load", "peek"):
            cells, address = _cell(*given)
            results = [cells[address]]
        elif op.name in ("store", "poke", "fill"):
            for index in given[2:] or (0, 1):
                cells, address = _cell(given[1], index)
                cells[address] = given[0]
        elif op.name == "show":
            shown.append((given[0], *values["%m_a"][0], *values["%m_b"][0]))
            if given[0] is None:  # what the op does with poison is anyone's guess
                raise UndefinedError
            if given[0] % 5 == 0:
                raise ExitError
        else:
            results = [_pure(op.name, *given)]
        values.update(zip(op.results, results, strict=True))
    raise AssertionError("a block ends in a yield")


def shows(function, i, j, data, aliased):
    """Every number that the function shows, in order. `data` has 13 different numbers."""
    a, b, shown = list(data[5:9]), list(data[9:]), []
    given = [i, j, data[0], tuple(data[1:5]), (a, 0, 4), (a if aliased else b, 0, 4)]
    try:
        results = _run(function, dict(zip(CONSTANTS + ARGUMENTS, [*range(5), *given], strict=True)), shown)
        shown += [*(result if isinstance(result, tuple) else (result,) for result in results), a, b]
    except ExitError:
        shown.append(("exit",))
    return [number for part in shown for number in (len(part), *part)]


def differs(before, after, *inputs):
    """Raises UndefinedError where `before` is undefined."""
    expected = shows(before, *inputs)
    try:
        found = shows(after, *inputs)
    except UndefinedError:
        return True
    return len(found) != len(expected) or any(a is not None and a != b for a, b in zip(expected, found, strict=True))

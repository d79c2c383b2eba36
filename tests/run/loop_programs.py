"""Random loop nests on memory, whose iterations often depend on each other. Every access is in bounds."""

import itertools
import random

ROWS, COLUMNS = 6, 8
MEMREF, TENSOR = f"memref<{ROWS}x{COLUMNS}xi32>", f"tensor<{ROWS}x{COLUMNS}xi32>"
ANY_TILE = "memref<?x?xi32, strided<[8, 1], offset: ?>>"


class _Builder:
    def __init__(self, seed):
        self.rng, self.lines, self.numbers, self.callee = random.Random(seed), [], itertools.count(), f"@twice{seed}"
        self.variables, self.buffers, self.scalars = [], ["%a", "%b", "%c"], ["%x"]

    def name(self):
        return f"%v{next(self.numbers)}"

    def op(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def constant(self, number):
        return self.op(f"arith.constant {number} : index")

    def formula(self, results, op="affine.apply"):
        dims = ", ".join(f"d{n}" for n in range(len(self.variables)))
        return self.op(f"{op} affine_map<({dims}) -> ({results})>({', '.join(self.variables)})")

    def index(self, extent):
        dims = self.rng.sample(range(len(self.variables)), min(len(self.variables), self.rng.choice([1, 1, 1, 2])))
        terms = [f"d{dim} * {self.rng.choice([1, 1, 1, 2, -1])}" for dim in dims]
        return self.formula(f"({' + '.join([*terms, str(self.rng.choice([0, 0, 1, 3]))])}) mod {extent}")

    def place(self):
        return f"{self.rng.choice(self.buffers)}[{self.index(ROWS)}, {self.index(COLUMNS)}]"

    def scalar(self):
        loaded = self.op(f"memref.load {self.place()} : {MEMREF}")
        other = self.rng.choice(self.scalars)
        if self.rng.random() < 0.2:
            other = self.op(f"func.call {self.callee}({other}) : (i32) -> i32")
        self.scalars.append(self.op(f"arith.{self.rng.choice(['addi', 'subi', 'xori'])} {loaded}, {other} : i32"))
        return self.scalars[-1]

    def store(self):
        self.lines.append(f"memref.store {self.scalar()}, {self.place()} : {MEMREF}")

    def scatter(self):
        """To an address that is data."""
        row = self.op(f"arith.index_castui {self.scalar()} : i32 to index")
        row = self.op(f"arith.remui {row}, {self.constant(ROWS)} : index")
        self.lines.append(f"memref.store {self.scalar()}, %c[{row}, {self.index(COLUMNS)}] : {MEMREF}")

    def transfer(self):
        mask = f", {self.op(f'vector.create_mask {self.index(4)} : vector<3xi1>')}" if self.rng.random() < 0.4 else ""
        read = self.op(f"vector.transfer_read {self.place()}, %x{mask} : {MEMREF}, vector<3xi32>")
        changed = self.op(f"vector.insert {self.scalar()}, {read}[{self.index(3)}] : i32 into vector<3xi32>")
        total = self.op(f"vector.reduction <add>, {changed} : vector<3xi32> into i32")
        self.scalars.append(total)
        self.lines.append(f"vector.transfer_write {changed}, {self.place()}{mask} : vector<3xi32>, {MEMREF}")

    def tile(self):
        """Copies a tile that the edge may cut short."""
        row, column = self.index(ROWS), self.index(COLUMNS)
        rows = self.op(f"affine.min affine_map<(d0) -> (2, {ROWS} - d0)>({row})")
        columns = self.op(f"affine.min affine_map<(d0) -> (3, {COLUMNS} - d0)>({column})")
        source, dest = (
            self.op(f"memref.subview {buffer}[{row}, {column}] [{rows}, {columns}] [1, 1] : {MEMREF} to {ANY_TILE}")
            for buffer in self.rng.sample(self.buffers, 2)
        )
        self.lines.append(f"linalg.add ins({source}, {dest} : {ANY_TILE}, {ANY_TILE}) outs({dest} : {ANY_TILE})")

    def temporary(self):
        buffer = self.op(f"memref.alloc() : {MEMREF}")
        self.lines.append(f"linalg.fill ins({self.scalar()} : i32) outs({buffer} : {MEMREF})")
        self.buffers.append(buffer)
        self.block()
        self.lines.append(f"memref.dealloc {self.buffers.pop()} : {MEMREF}")

    def tensor(self):
        changed = self.op(f"tensor.insert {self.scalar()} into %t[{self.index(ROWS)}, {self.index(2)}] : {TENSOR}")
        part = self.op(
            f"tensor.extract_slice {changed}[{self.index(3)}, 0] [2, 2] [2, 1] : {TENSOR} to tensor<2x2xi32>"
        )
        flat = self.op(f"tensor.collapse_shape {part} [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>")
        self.scalars.append(self.op(f"tensor.extract {flat}[{self.index(4)}] : tensor<4xi32>"))
        self.lines.append(f"memref.store {self.scalars[-1]}, {self.place()} : {MEMREF}")

    def branch(self):
        if self.rng.random() < 0.5:
            condition = self.op(f"arith.cmpi slt, {self.scalar()}, %x : i32")
        else:
            condition = self.op(f"arith.cmpi ult, {self.index(ROWS)}, {self.constant(4)} : index")
        self.lines.append(f"scf.if {condition} {{")
        self.block()
        self.lines.append("}")

    def loop(self):
        upper = self.index(5) if self.rng.random() < 0.15 else self.constant(self.rng.randint(2, 6))
        bounds = (
            f"{self.constant(self.rng.choice([0, 0, 1]))} to {upper} step {self.constant(self.rng.choice([1, 1, 2]))}"
        )
        variable, carried, result = self.name(), self.name(), self.name()
        carries = self.rng.random() < 0.2
        self.variables.append(variable)
        if carries:
            self.lines.append(f"{result} = scf.for {variable} = {bounds} iter_args({carried} = %x) -> (i32) {{")
            self.block()
            self.lines.append(f"scf.yield {self.op(f'arith.addi {carried}, {self.scalar()} : i32')} : i32")
            self.scalars[-1] = result
        else:
            self.lines.append(f"scf.for {variable} = {bounds} {{")
            self.block()
        self.lines.append("}")
        self.variables.pop()

    def block(self):
        known = len(self.scalars)
        for _ in range(self.rng.choice([1, 1, 2])):
            choices = [self.store] * 4 + [self.scatter, self.transfer, self.tile, self.tensor]
            if len(self.lines) < 60:
                choices += [self.branch, self.temporary] + [self.loop] * (5 if len(self.variables) < 3 else 0)
            self.rng.choice(choices)()
        del self.scalars[known:]


def loop_program(seed):
    """The function `@f<seed>`, and one that it calls."""
    builder = _Builder(seed)
    builder.loop()
    return "\n".join(
        [
            f"func.func @f{seed}(%a: {MEMREF}, %b: {MEMREF}, %c: {MEMREF}, %t: {TENSOR}) {{",
            "%x = arith.constant 5 : i32",
            *builder.lines,
            "return\n}",
            f"func.func @twice{seed}(%n: i32) -> i32 {{\n%r = arith.addi %n, %n : i32\nreturn %r : i32\n}}\n",
        ]
    )

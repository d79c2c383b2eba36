"""One valid use or more of each vector, memref and affine access op: the function's arguments, then the op."""

# ruff: noqa: E501 - the table holds lines of MLIR

MATMUL = (
    "indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, "
    'affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]'
)
DOT = (
    "indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], "
    'iterator_types = ["reduction"]'
)
TURNED = "permutation_map = affine_map<(d0, d1, d2) -> (d2, d0)>"
_TABLE = f"""
vector<2xf32>; vector<3x4xf32> | %r = vector.insert_strided_slice %a, %b {{offsets = [2, 1], strides = [1]}} : $a into $b
vector<2x[4]xf32>; vector<3x[4]xf32> | %r = vector.insert_strided_slice %a, %b {{offsets = [1, 0], strides = [1, 1]}} : $a into $b
vector<3xf32>; vector<4xf32> | %r = vector.shuffle %a, %b [6, 0, 2, 4, 5] : $a, $b
vector<3x2xi32>; vector<1x2xi32> | %r = vector.shuffle %a, %b [3, 1, 2] : $a, $b
vector<f32>; vector<f32> | %r = vector.shuffle %a, %b [1, 0, 1] : $a, $b
f32; f32 | %r = vector.from_elements %a, %b, %b, %a : vector<2x2xf32>
vector<1x3xf32> | %r:3 = vector.to_elements %a : $a
index | %r = vector.step : vector<4xindex>
index; index | %r = vector.create_mask %a, %b : vector<3x4xi1>
index | %r = vector.create_mask %a : vector<i1>
index | %r = vector.constant_mask [2, 3] : vector<3x4xi1>
index | %r = vector.constant_mask [2, 4] : vector<3x[4]xi1>
memref<4x5x6xf32>; index; f32 | %r = vector.transfer_read %a[%b, %b, %b], %c : $a, vector<2x3xf32>
tensor<4x5x6xf32>; index; f32; vector<3x2xi1> | %r = vector.transfer_read %a[%b, %b, %b], %c, %d {{in_bounds = [true, false], {TURNED}}} : $a, vector<2x3xf32>
memref<?x5xi32>; index; i32; vector<4xi1> | %r = vector.transfer_read %a[%b, %b], %c, %d {{permutation_map = affine_map<(d0, d1) -> (d0, 0)>}} : $a, vector<4x3xi32>
memref<f32>; f32 | %r = vector.transfer_read %a[], %b : $a, vector<f32>
tensor<f32>; f32 | %r = vector.transfer_read %a[], %b {{permutation_map = affine_map<() -> (0)>}} : $a, vector<1xf32>
vector<2x3xf32>; memref<4x5x6xf32>; index; vector<3x2xi1> | vector.transfer_write %a, %b[%c, %c, %c], %d {{{TURNED}}} : $a, $b
vector<3xf32>; tensor<4x?xf32>; index | %r = vector.transfer_write %a, %b[%c, %c] {{in_bounds = [true]}} : $a, $b
vector<2x3xf32>; tensor<4x5x6xf32>; index; vector<3x2xi1> | %r = vector.transfer_write %a, %b[%c, %c, %c] {{{TURNED}}} : $a, $b
memref<4x6xf32>; index | %r = vector.load %a[%b, %b] {{alignment = 4}} : $a, vector<3xf32>
memref<4x6xf32, strided<[12, 2]>>; index | %r = vector.load %a[%b, %b] : $a, vector<1xf32>
vector<2x3xf32>; memref<4x6xf32, strided<[8, 1], offset: 2>>; index | vector.store %a, %b[%c, %c] : $b, $a
memref<4x6xf32>; index; vector<3xi1>; vector<3xf32> | %r = vector.maskedload %a[%b, %b], %c, %d : $a, $c, $d into $d
memref<4x6xf32>; index; vector<3xi1>; vector<3xf32> | vector.maskedstore %a[%b, %b], %c, %d : $a, $c, $d
memref<4x6xf32>; index; index | %r = affine.load %a[%b + 1, symbol(%c) floordiv 2 + %b * 2] : $a
f32; memref<4x6xf32>; index | affine.store %a, %b[%c mod 2, 3] : $b
vector<2x4xf32>; vector<4x3xf32>; vector<2x3xf32> | %r = vector.contract {{{MATMUL}}} %a, %b, %c : $a, $b into $c
vector<2x4xi8>; vector<4x3xi8>; vector<2x3xi32> | %r = vector.contract {{{MATMUL}}} %a, %b, %c : $a, $b into $c
vector<4xi32>; vector<4xi32>; i32 | %r = vector.contract {{{DOT}, kind = #vector.kind<maxsi>}} %a, %b, %c : $a, $b into $c
vector<4xf32>; f32 | %r = vector.reduction <add>, %a, %b : $a into f32
vector<4xi32> | %r = vector.reduction <maxsi>, %a : $a into i32
vector<4xi32> | %r = vector.reduction <mul>, %a : $a into i32
vector<2x3x4xi32>; vector<3xi32> | %r = vector.multi_reduction <add>, %a, %b [0, 2] : $a to $b
vector<2x3xf32>; f32 | %r = vector.multi_reduction <minimumf>, %a, %b [0, 1] : $a to $b
vector<2xf32>; vector<3xf32>; vector<2x3xf32> | %r = vector.outerproduct %a, %b, %c : $a, $b
vector<2xi32>; i32; vector<2xi32> | %r = vector.outerproduct %a, %b, %c {{kind = #vector.kind<xor>}} : $a, $b
vector<2x3xf32>; vector<2x3xf32> | %r = vector.fma %a, %b, %a : $a
vector<3xi1>; tensor<4xf32>; index; f32 | %r = vector.mask %a {{ vector.transfer_read %b[%c], %d : $b, vector<3xf32> }} : $a -> vector<3xf32>
vector<3xi1>; memref<4xf32>; index; vector<3xf32> | vector.mask %a {{ vector.transfer_write %d, %b[%c] : $d, $b }} : $a
vector<4xi1>; vector<4xi32>; i32 | %r = vector.mask %a {{ vector.reduction <minsi>, %b, %c : $b into i32 }} : $a -> i32
vector<2x3xi1>; vector<2x3xi32>; vector<3xi32> | %r = vector.mask %a {{ vector.multi_reduction <mul>, %b, %c [0] : $b to $c }} : $a -> $c
vector<2x3x4xi1>; vector<2x4xi32>; vector<4x3xi32>; vector<2x3xi32> | %r = vector.mask %a {{ vector.contract {{{MATMUL}}} %b, %c, %d : $b, $c into $d }} : $a -> $d
memref<2x3x4xf32> | %r = memref.transpose %a (i, j, k) -> (j, k, i) : $a to memref<3x4x2xf32, strided<[4, 1, 12]>>
memref<?x?xf32> | %r = memref.transpose %a (i, j) -> (j, i) : $a to memref<?x?xf32, strided<[1, ?]>>
memref<4x6xf32>; index | %r = memref.reinterpret_cast %a to offset: [%b], sizes: [2, 3], strides: [8, 2] : $a to memref<2x3xf32, strided<[8, 2], offset: ?>>
memref<4x6xf32> | %r = memref.reinterpret_cast %a to offset: [0], sizes: [3, 8], strides: [8, 1] : $a to memref<3x8xf32>
memref<?x3xf32, strided<[?, 2], offset: ?>> | %r:6 = memref.extract_strided_metadata %a : $a -> memref<f32>, index, index, index, index, index
memref<2x3xf32, strided<[8, 2], offset: 5>> | %r:6 = memref.extract_strided_metadata %a : $a -> memref<f32>, index, index, index, index, index
memref<4xf32> | %r = memref.assume_alignment %a, 4 : $a
memref<4x?xf32> | %r = memref.memory_space_cast %a : $a to memref<4x?xf32, 1>
index | %r = memref.alloc(%a) {{alignment = 16}} : memref<?x4xf32>
index | %r = memref.alloca()[%a] : memref<2x4xf32, strided<[4, 1], offset: ?>>
memref<4xf32> | memref.dealloc %a : $a
memref<2x?xf32>; memref<2x3xf32, strided<[8, 2]>> | memref.copy %a, %b : $a to $b
"""
SAMPLES = [tuple(line.split(" | ")) for line in _TABLE.strip().splitlines()]


def function(types, op):
    arguments = dict(zip("abcd", types.split("; "), strict=False))
    for name, type_ in arguments.items():
        op = op.replace(f"${name}", type_)
    listed = ", ".join(f"%{name}: {type_}" for name, type_ in arguments.items())
    return f"func.func @f({listed}) {{\n  {op}\n  return\n}}\n"

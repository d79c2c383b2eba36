"""The shell command that lowers a reproducer with mlir-opt, and runs it with mlir-runner."""

import textwrap

_FIRST_PASSES = ("--lower-vector-mask", "--convert-elementwise-to-linalg")
_LOWERING = (
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--scf-forall-to-for",
    "--convert-linalg-to-loops",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--arith-expand",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)
_LIBRARIES = 'lib=$(dirname "$(realpath "$(command -v mlir-runner)")")/../lib'
_RUNNER = 'mlir-runner --entry-point-result=void --shared-libs="$lib/libmlir_c_runner_utils.so"'
LOWER_PACKS = """\
// LLVM cannot bufferize pack and unpack, so this decomposes them first.
module @schedule attributes {sym_visibility = "private", transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.pack">
    %packed:3 = transform.structured.lower_pack %packs {lowerPadLikeWithInsertSlice = false}
      : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %unpacked:4 = transform.structured.lower_unpack %unpacks {lowerUnpadLikeWithExtractSlice = false}
      : (!transform.op<"linalg.unpack">)
      -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
          !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}"""


def command_lines(file: str, has_packs: bool, checks_at_run_time: bool) -> list[str]:
    """With `has_packs`, the file must hold `LOWER_PACKS`."""
    words = ["mlir-opt", file]
    if has_packs:
        words += (
            f"--transform-preload-library=transform-library-paths={file}",
            "--transform-interpreter",
            "--symbol-dce",
        )
    words += _FIRST_PASSES
    if checks_at_run_time:
        words.append("--generate-runtime-verification")
    words += _LOWERING
    lines = textwrap.wrap(" ".join(words), 104, break_on_hyphens=False, break_long_words=False, subsequent_indent="  ")
    return [_LIBRARIES, *(f"{line} \\" for line in lines), f"  | {_RUNNER}"]

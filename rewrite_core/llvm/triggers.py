"""The ways of making `mlir-opt` run a pattern."""

import functools
from dataclasses import dataclass

INPUT_FILE = "input.mlir"
_SEQUENCE = """\
  transform.named_sequence @{name}(%root: !transform.any_op {{transform.readonly}}) {{
    %ops = transform.structured.match ops{{["{target}"]}} in %root : (!transform.any_op) -> !transform.any_op
{action}
    transform.yield
  }}
"""
_APPLY_PATTERNS = """\
    transform.apply_patterns to %ops {{
      {}
    }} : !transform.any_op"""


@dataclass(frozen=True, eq=False)
class Trigger:
    """A pass's flag, a set of patterns that a transform script applies, or the op that a script vectorizes.

    `name` labels it in tests.
    """

    name: str
    flag: str = ""
    patterns: str = ""
    vectorizes: str = ""

    @property
    def transform_op(self) -> str:
        return f"transform.apply_patterns.tensor.{self.patterns}" if self.patterns else "transform.structured.vectorize"

    @property
    def script_file(self) -> str:
        return f"{self.name}.mlir"

    @property
    def entry_point(self) -> str:
        """Not the default, which the input may define too."""
        return f"apply_{self.name}"

    @property
    def flags(self) -> str:
        library = f"--transform-preload-library=transform-library-paths={self.script_file}"
        return self.flag or f"{library} --transform-interpreter=entry-point={self.entry_point}"

    @functools.cached_property
    def script(self) -> str | None:
        return transform_module({self.entry_point: self}) if not self.flag else None

    def command(self, file: str = INPUT_FILE, canonicalize_first: bool = False, split: bool = False) -> str:
        """`split` is for a file of several chunks."""
        words = ["mlir-opt", file]
        if split:
            words.append("--split-input-file")
        if canonicalize_first:
            words.append("--canonicalize")
        return " ".join([*words, self.flags])


def _sequence(name: str, trigger: Trigger) -> str:
    if trigger.vectorizes:
        action = f"    {trigger.transform_op} %ops : !transform.any_op"
        return _SEQUENCE.format(name=name, target=trigger.vectorizes, action=action)
    return _SEQUENCE.format(name=name, target="func.func", action=_APPLY_PATTERNS.format(trigger.transform_op))


def transform_module(sequences: dict[str, Trigger]) -> str:
    body = "".join(_sequence(name, trigger) for name, trigger in sequences.items())
    return f"module attributes {{transform.with_named_sequence}} {{\n{body}}}\n"


CANONICALIZE = Trigger("canonicalize", "--canonicalize")
FOLD = Trigger("fold", "--canonicalize")  # every other trigger runs the folds too
BUBBLE = Trigger("bubble", patterns="bubble_up_extract_slice")
REASSOCIATE = Trigger("reassociate", patterns="reassociative_reshape_folding")
MERGE = Trigger("merge", patterns="merge_consecutive_insert_extract_slice")
DROP_RANK = Trigger("drop_rank", patterns="drop_redundant_insert_slice_rank_expansion")
SUBSET = Trigger("subset", "--fold-tensor-subset-ops")
ALIAS = Trigger("alias", "--fold-memref-alias-ops")
RESOLVE_DIMS = Trigger("resolve_dims", "--resolve-ranked-shaped-type-result-dims")
COMPOSE_SUBVIEW = Trigger("compose_subview", "--test-compose-subview")
SWAP = Trigger("swap", "--test-tensor-transform-patterns=test-expand-shape-bubbling")
AFFINE_ALIAS = Trigger("affine_alias", "--affine-fold-memref-alias-ops")
FOLD_PACKS = Trigger("fold_packs", patterns="fold_into_pack_and_unpack")
SIMPLIFY_PACKS = Trigger("simplify_packs", "--test-linalg-transform-patterns=test-simplify-pack-unpack-patterns")
BUBBLE_LINALG = Trigger("bubble_linalg", "--test-linalg-transform-patterns=test-bubble-up-extract-slice-op-pattern")
SWAP_FILL = Trigger("swap_fill", "--test-linalg-transform-patterns=test-swap-extract-slice-with-fill-pattern")
SWAP_PAD = Trigger("swap_pad", "--test-linalg-transform-patterns=test-swap-subtensor-padtensor")
VECTORIZE_INSERTS = Trigger("vectorize_inserts", vectorizes="tensor.insert_slice")

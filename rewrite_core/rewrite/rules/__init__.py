"""The rewrite rules. At each op they are tried in this order, and the first that applies is taken."""

from rewrite_core.rewrite.rules import bubble, casts, chains, folds, inserts, lanes, reshapes, slices, vectors, views
from rewrite_core.rewrite.rules.accesses import copies, direct
from rewrite_core.rewrite.rules.rule import Rule
from rewrite_core.rewrite.rules.tensors import computed, merge, packed, padded

RULES: tuple[Rule, ...] = (
    folds.fold_poison_position,
    folds.fold_no_op,
    folds.fold_constant_operands,
    folds.fold_dim,
    folds.reshape_constant,
    casts.compose_casts,
    casts.absorb_cast_into_slice,
    casts.absorb_cast_into_reshape,
    casts.sink_cast,
    slices.compose_slices,
    slices.cast_like_slice,
    slices.absorb_reshape_into_slice,
    computed.bubble_slice_above_fill,
    merge.merge_moves,
    computed.bubble_slice_above_linalg,
    computed.bubble_slice_above_elementwise,
    padded.bubble_slice_above_pad,
    padded.bubble_slice_above_concat,
    packed.bubble_slice_above_pack,
    packed.bubble_slice_above_unpack,
    bubble.bubble_slice_above_expand,
    bubble.bubble_slice_above_collapse,
    bubble.bubble_slice_above_shape_cast,
    reshapes.compose_reshapes,
    reshapes.swap_parallel_reshapes,
    inserts.drop_write_back,
    inserts.cast_like_insert,
    inserts.read_through_insert,
    inserts.drop_overwritten_insert,
    inserts.insert_directly,
    vectors.bubble_slice_above_transpose,
    vectors.bubble_slice_above_broadcast,
    vectors.compose_broadcast,
    vectors.compose_transposes,
    chains.merge_chain,
    lanes.merge_lane_moves,
    views.merge_views,
    views.bubble_subview_above_transpose,
    copies.drop_self_copy,
    direct.access_source_directly,
    direct.write_into_destination,
    bubble.hoist_expand_above_slice,
    bubble.hoist_collapse_above_slice,
)
RULES_BY_NAME = {rule.name: rule for rule in RULES}

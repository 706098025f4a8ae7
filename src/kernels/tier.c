#include "kernels/loops.h"

const struct tier FOR_TIER(mdli_tier) = {
    .name = TIER_NAME,
    .narrower = NARROWER_TIER,
    .vector_bytes = VEC_BYTES,
    .window_bytes = WINDOW_BYTES,
    .masks_stores = MASKS_STORES,
    .streams = STREAMS,
    .conversion_steps = &FOR_TIER(mdli_conversion_steps),
    .map_points = FOR_TIER(mdli_map_points),
    .movers = FOR_TIER(mdli_movers),
    .transposers = FOR_TIER(mdli_transposers),
#if WINDOW_BYTES
    .splitters = FOR_TIER(mdli_splitters),
    .joiners = FOR_TIER(mdli_joiners),
    .odd_joiners = FOR_TIER(mdli_odd_joiners),
    .mirror = FOR_TIER(mdli_mirror),
    .shufflers = FOR_TIER(mdli_shufflers),
    .vector_shufflers = FOR_TIER(mdli_vector_shufflers),
#endif
    .moves = FOR_TIER(mdli_move_cells),
    .runs = FOR_TIER(mdli_move_whole_rows),
    .gather = FOR_TIER(mdli_gather),
    .matrix_transposers = FOR_TIER(mdli_matrix_transposers),
    .copy_trapezoid = FOR_TIER(mdli_copy_trapezoid),
    .swap = FOR_TIER(mdli_swap),
    .stream_cells = FOR_TIER(mdli_stream_cells),
    .stream_transposed = FOR_TIER(mdli_stream_transposed),
    .stream_tracks = FOR_TIER(mdli_stream_tracks),
    .stream = FOR_TIER(mdli_stream),
    .end_stream = FOR_TIER(mdli_end_stream),
};

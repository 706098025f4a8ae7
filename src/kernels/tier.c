#include "kernels/loops.h"

const struct tier FOR_TIER(mdli_tier) = {
    .name = TIER_NAME,
    .narrower = NARROWER_TIER,
    .vector_bytes = VEC_BYTES,
    .segment_bytes = SEGMENT_BYTES,
    .masks_stores = SEGMENT_BYTES == 64,
#ifdef X86
    .streams = true,
#endif
    .conversion_steps = &FOR_TIER(mdli_conversion_steps),
    .point_loops = FOR_TIER(mdli_point_loops),
    .movers = FOR_TIER(mdli_movers),
    .gather = FOR_TIER(mdli_gather),
    .transposers = FOR_TIER(mdli_transposers),
#if SEGMENT_BYTES
    .shuffle = FOR_TIER(mdli_shuffle),
#endif
    .flush = FOR_TIER(mdli_flush),
    .drain = FOR_TIER(mdli_drain),
};

/* The kernels of the tier being compiled. */
#ifndef MDL_KERNELS_LOOPS_H
#define MDL_KERNELS_LOOPS_H

#include "kernels/tier.h"
#include "kernels/vec.h"

extern const struct conversion_steps FOR_TIER(mdli_conversion_steps);
extern point_loop *const FOR_TIER(mdli_point_loops)[POINT_KERNELS];
extern const struct transposer FOR_TIER(mdli_transposers)[CELL_WIDTHS];
extern const struct mover FOR_TIER(mdli_movers)[MOVERS];
strip_loop FOR_TIER(mdli_gather);
shuffle_loop FOR_TIER(mdli_shuffle);
flush_loop FOR_TIER(mdli_flush);
drain_loop FOR_TIER(mdli_drain);

#endif

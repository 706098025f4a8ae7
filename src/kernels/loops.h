/* The kernels of the tier being compiled. */
#ifndef MDL_KERNELS_LOOPS_H
#define MDL_KERNELS_LOOPS_H

#include "kernels/tier.h"
#include "kernels/vec.h"

extern const struct conversion_steps FOR_TIER(mdli_conversion_steps);
extern const struct transposer FOR_TIER(mdli_transposers)[CELL_WIDTHS];
extern const struct mover FOR_TIER(mdli_movers)[MOVERS];
extern tile_kernel *const FOR_TIER(mdli_splitters)[CELL_WIDTHS];
extern tile_kernel *const FOR_TIER(mdli_joiners)[CELL_WIDTHS];
extern tile_kernel *const FOR_TIER(mdli_odd_joiners)[SEGMENT];
extern tile_kernel *const FOR_TIER(mdli_shufflers)[MAX_WINDOWS + MAX_WINDOWS / 2];
extern tile_kernel *const FOR_TIER(mdli_vector_shufflers)[MAX_WINDOWS / 2];
tile_kernel FOR_TIER(mdli_move_cells), FOR_TIER(mdli_move_whole_rows), FOR_TIER(mdli_gather);
extern const struct matrix_transposer FOR_TIER(mdli_matrix_transposers)[CELL_WIDTHS];
trapezoid_kernel FOR_TIER(mdli_copy_trapezoid);
point_loop FOR_TIER(mdli_map_points);
swap_loop FOR_TIER(mdli_swap);
mirror_loop FOR_TIER(mdli_mirror);
tile_kernel FOR_TIER(mdli_stream_cells), FOR_TIER(mdli_stream_transposed);
track_loop FOR_TIER(mdli_stream_tracks);
stream_loop FOR_TIER(mdli_stream);
stream_ending FOR_TIER(mdli_end_stream);

#endif

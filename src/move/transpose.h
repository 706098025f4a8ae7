/* Plans copies whose destination and source are contiguous along different axes.
 *
 * Each matrix is cut into tiles, and each tile into strips of destination rows. A strip goes
 *     source -> [panel] -> registers -> [stage] -> destination.
 * The panel and the stage are small dense buffers. With them each line of memory is visited once,
 * so rows whose pitch is a power of 2 cannot evict each other. */
#ifndef MDL_MOVE_TRANSPOSE_H
#define MDL_MOVE_TRANSPOSE_H

#include "move/groups.h"

enum {
    PANEL_ROWS = 256, /* At its wider pitch. */
    MOST_TILE_ROWS = PANEL_ROWS + LINE_BYTES,
    STRIP_BYTES = MAX_VECTOR_BYTES * MOST_TILE_ROWS,
};

/* How one group is cut. */
struct cut {
    size_t tile;      /* In positions, not counting an overlap of less than a line. */
    size_t alignment; /* On its own side all rows lie alike, modulo this many bytes. */
};

enum outlet {
    DIRECT,
    STREAMED_ROWS,  /* Tiles meet at the edges of the destination's lines, or else they overlap. */
    STREAMED_WHOLE, /* Short rows that adjoin: a strip is one run. */
};

struct transposition {
    struct groups groups;
    struct cell cell;
    const struct tier *tier;     /* The kernel's. */
    const struct tier *streamer; /* The widest. */
    strip_loop *kernel;
    size_t block; /* The side of the kernel's square; 1 for the plain kernel. */
    struct cut along, across;
    enum distance distance;
    bool crowded; /* The source rows of a tile fall into too few sets of the first-level cache. */
    bool panelled;
    bool fetches; /* The next tile, while this one moves. */
    size_t ahead_step;
    enum outlet outlet;
    size_t strip_rows, stage_pitch; /* Unless the outlet is direct. */
};

/* Given the groups, picks the widest kernel that they fill, and the sizes of tiles. */
void mdli_plan_transposition(struct transposition *t, const struct tuning *tuning,
                             enum distance distance);

/* A short cut for one small matrix, where planning would cost more than moving. False for all else.
 */
bool mdli_plan_one_tile(struct transposition *t, const struct work *work);

#endif

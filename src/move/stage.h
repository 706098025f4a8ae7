/* A small dense buffer between a kernel and the destination, which runs leave to be streamed or
 * converted. */
#ifndef MDL_MOVE_STAGE_H
#define MDL_MOVE_STAGE_H

#include "move/tiling.h"

struct stage {
    const struct sink *sink; /* Or NULL. */
    struct stream stream;
    ptrdiff_t row_at[MOST_STAGED_ROWS];
    _Alignas(LINE_BYTES) char bytes[STAGE_BYTES];
};

/* Tiles that overlap meet at the edges of the destination's lines: a tile leaves to the one before
 * it what precedes the first edge at or after column `from`, and stops at the first edge at or
 * after column `to`. Either is SIZE_MAX where there is no such tile. */
struct seams {
    size_t from, to;
};

void mdli_open_stage(struct stage *stage, const struct tiling *t, const struct sink *sink);
void mdli_move_staged(struct stage *stage, const struct tiling *t, const struct tile *tile,
                      struct seams seams);
void mdli_close_stage(struct stage *stage, const struct tiling *t);

#endif

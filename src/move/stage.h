/* A small dense buffer between a kernel and the destination, which runs leave to be streamed or
 * converted. */
#ifndef MDL_MOVE_STAGE_H
#define MDL_MOVE_STAGE_H

#include "move/tiling.h"

struct stage {
    const struct sink *sink; /* Or nullptr. */
    struct stream stream;
    ptrdiff_t row_at[MOST_STAGED_ROWS];
    alignas(LINE_BYTES) char bytes[STAGE_BYTES];
};

void mdli_open_stage(struct stage *stage, const struct tiling *t, const struct sink *sink);
void mdli_move_staged(struct stage *stage, const struct tiling *t, const struct tile *tile);
void mdli_close_stage(struct stage *stage, const struct tiling *t);

#endif

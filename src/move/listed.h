/* Moves elements whose offsets follow no rule. Long contiguous runs among them are moved whole. */
#ifndef MDL_MOVE_LISTED_H
#define MDL_MOVE_LISTED_H

#include "move/setting.h"

/* Element k goes from src + src_at[k] to dst + dst_at[k]. `scale_at` may be null for position 0. */
void mdli_move_listed(const struct move_setting *setting, const struct buffers *buffers,
                      size_t count, const ptrdiff_t *dst_at, const ptrdiff_t *src_at,
                      const ptrdiff_t *scale_at);

#endif

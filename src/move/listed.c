#include "move/listed.h"

void mdli_move_listed(const struct move_setting *setting, const struct buffers *buffers,
                      size_t count, const ptrdiff_t *dst_at, const ptrdiff_t *src_at,
                      const ptrdiff_t *scale_at)
{
    (void)scale_at;
    const size_t bytes = setting->element.dst_bytes;
    const struct rows rows = {.rows = count, .dst_at = dst_at, .src_at = src_at, .count = 1};
    mover_for(setting->tuning->tier, bytes)->rows(buffers->dst, buffers->src, &rows, bytes);
}

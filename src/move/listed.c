#include "move/listed.h"

#include "move/convert.h"

void mdli_move_listed(const struct move_setting *setting, const struct buffers *buffers,
                      size_t count, const ptrdiff_t *dst_at, const ptrdiff_t *src_at,
                      const ptrdiff_t *scale_at)
{
    const size_t bytes = setting->element.dst_bytes;
    const struct rows rows = {.rows = count, .dst_at = dst_at, .src_at = src_at, .count = 1};
    struct converter converter;
    if (plan_conversion(&converter, setting))
        mdli_convert_rows(&converter, buffers->dst, buffers->src, &rows,
                          (struct row_scales){.at = scale_at});
    else
        mover_for(setting->tuning->tier, bytes)->rows(buffers->dst, buffers->src, &rows, bytes);
}

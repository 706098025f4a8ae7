#include "move/listed.h"

#include <string.h>

#include "move/convert.h"

/* Quicker than the movers, whose rows would each be one element. Loads come first, since on some
 * CPUs they wait until the addresses of all earlier stores are known. */
SPECIALISED void move_each(char *dst, const char *src, struct rows rows, size_t bytes)
{
    enum { GROUP = 4 };
    size_t done = 0;
    for (; done + GROUP <= rows.rows; done += GROUP) {
        uint64_t elements[GROUP] = {0};
        ptrdiff_t places[GROUP];
        EACH (k, GROUP) {
            places[k] = rows.dst_at[done + k];
            memcpy(&elements[k], src + rows.src_at[done + k], bytes);
        }
        EACH (k, GROUP)
            memcpy(dst + places[k], &elements[k], bytes);
    }
    for (; done < rows.rows; done++)
        memcpy(dst + rows.dst_at[done], src + rows.src_at[done], bytes);
}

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
    else if (bytes == 1)
        move_each(buffers->dst, buffers->src, rows, 1);
    else if (bytes == 2)
        move_each(buffers->dst, buffers->src, rows, 2);
    else if (bytes == 4)
        move_each(buffers->dst, buffers->src, rows, 4);
    else if (bytes == 8)
        move_each(buffers->dst, buffers->src, rows, 8);
    else
        mover_for(setting->tuning->tier, bytes)->rows(buffers->dst, buffers->src, &rows, bytes);
}

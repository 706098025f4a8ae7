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
        uint64_t elements[GROUP] = {};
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

static void move_scattered(const struct tier *tier, const struct buffers *buffers,
                           const struct rows *rows, size_t bytes)
{
    if (bytes == 1)
        move_each(buffers->dst, buffers->src, *rows, 1);
    else if (bytes == 2)
        move_each(buffers->dst, buffers->src, *rows, 2);
    else if (bytes == 4)
        move_each(buffers->dst, buffers->src, *rows, 4);
    else if (bytes == 8)
        move_each(buffers->dst, buffers->src, *rows, 8);
    else
        mover_for(tier, bytes)->rows(buffers->dst, buffers->src, rows, bytes);
}

/* Whether element `to` lies where it would in a contiguous run from element `from`, on both sides.
 */
static inline bool continues(const struct rows *rows, size_t from, size_t to, size_t bytes)
{
    return (size_t)(rows->dst_at[to] - rows->dst_at[from]) == (to - from) * bytes &&
           (size_t)(rows->src_at[to] - rows->src_at[from]) == (to - from) * bytes;
}

/* Ends a list where a long contiguous run starts, and returns the length of that, or else 0. */
static size_t cut_at_run(struct rows *rows, size_t bytes)
{
    enum { LONG_RUN = 32, SPACING = 16 };
    for (size_t k = 0; k + LONG_RUN <= rows->rows; k += SPACING) {
        if (!continues(rows, k, k + LONG_RUN - 1, bytes))
            continue;
        size_t end = k + 1;
        while (end < rows->rows && continues(rows, k, end, bytes))
            end++;
        if (end - k >= LONG_RUN) {
            rows->rows = k;
            return end - k;
        }
    }
    return 0;
}

void mdli_move_listed(const struct move_setting *setting, const struct buffers *buffers,
                      size_t count, const ptrdiff_t *dst_at, const ptrdiff_t *src_at,
                      const ptrdiff_t *scale_at)
{
    const size_t bytes = setting->element.dst_bytes;
    struct converter converter;
    struct rows rows = {.rows = count, .dst_at = dst_at, .src_at = src_at, .count = 1};
    if (plan_conversion(&converter, setting)) {
        mdli_convert_rows(&converter, buffers->dst, buffers->src, &rows,
                          (struct row_scales){.at = scale_at});
        return;
    }
    for (size_t done = 0; done < count;) {
        rows = (struct rows){
            .rows = count - done, .dst_at = dst_at + done, .src_at = src_at + done, .count = 1};
        const size_t run = cut_at_run(&rows, bytes);
        move_scattered(setting->tuning->tier, buffers, &rows, bytes);
        done += rows.rows;
        if (run > 0)
            memmove(buffers->dst + dst_at[done], buffers->src + src_at[done], run * bytes);
        done += run;
    }
}

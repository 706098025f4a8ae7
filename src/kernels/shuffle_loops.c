/* Builds each vector of output from a few windows onto the source, by a table. This one kernel
 * interleaves, deinterleaves, reorders, reverses, skips and repeats small elements. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if SEGMENT_BYTES

SPECIALISED const char *within_source(const char *window, const struct source_end *end)
{
    return end && window >= end->from ? end->copy + (window - end->from) : window;
}

SPECIALISED vec load_window(const char *src, const ptrdiff_t at[MAX_SEGMENTS],
                            const struct source_end *end)
{
    if (SEGMENT_BYTES == VEC_BYTES)
        return vec_load(within_source(src + at[0], end));
    return vec_load_halves(within_source(src + at[0], end), within_source(src + at[1], end));
}

SPECIALISED void shuffle_rows(char *dst, const char *src, struct rows rows,
                              const struct shuffle *shuffle, const struct source_end *end,
                              size_t windows)
{
    const size_t count = shuffle->count;
    const uint64_t stored = shuffle->stored;
    vec picks[MAX_WINDOWS];
    ptrdiff_t at[MAX_WINDOWS][MAX_SEGMENTS];
    for (size_t w = 0; w < windows; w++) {
        picks[w] = vec_load(shuffle->picks[w]);
        at[w][0] = shuffle->src[w][0];
        at[w][1] = shuffle->src[w][1];
    }
    dst += shuffle->dst;
    for (size_t r = 0; r < rows.rows; r++) {
        ptrdiff_t to = rows.dst_at[r];
        ptrdiff_t from = rows.src_at[r];
        for (size_t k = 0; k < count; k++, to += rows.dst_step, from += rows.src_step) {
            vec output = vec_of(0);
            for (size_t w = 0; w < windows; w++)
                output = vec_pick(output, load_window(src + from, at[w], end), picks[w]);
            vec_store_some(dst + to, output, stored);
        }
    }
}

void FOR_TIER(mdli_shuffle)(char *dst, const char *src, const struct rows *rows,
                            const struct shuffle *shuffle, const struct source_end *end)
{
    size_t windows = shuffle->windows;
    if (end && windows == 1)
        shuffle_rows(dst, src, *rows, shuffle, end, 1);
    else if (end)
        shuffle_rows(dst, src, *rows, shuffle, end, windows);
    else if (windows == 1)
        shuffle_rows(dst, src, *rows, shuffle, NULL, 1);
    else if (windows == 2)
        shuffle_rows(dst, src, *rows, shuffle, NULL, 2);
    else if (windows == 3)
        shuffle_rows(dst, src, *rows, shuffle, NULL, 3);
    else if (windows == 4)
        shuffle_rows(dst, src, *rows, shuffle, NULL, 4);
    else
        shuffle_rows(dst, src, *rows, shuffle, NULL, windows);
}

#endif

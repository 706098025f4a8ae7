/* Builds each vector of output from a few windows onto the source, by a table. This one kernel
 * interleaves, deinterleaves, reorders, reverses, skips and repeats small elements. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if SEGMENT_BYTES

SPECIALISED const char *within_source(const char *window, const struct source_end *end)
{
    return end && window >= end->from ? end->copy + (window - end->from) : window;
}

/* A shuffle in local variables, which stay in registers whatever the stores might alias. */
struct program {
    size_t windows;
    ptrdiff_t dst[MAX_BUNDLE], src[MAX_WINDOWS];
    uint64_t stored;
    vec picks[MAX_BUNDLE][MAX_WINDOWS];
};

/* If a vector has two segments, the second does the step that lies `dst_step` and `src_step` on. */
SPECIALISED void shuffle_once(const struct program *program, size_t most_windows, size_t outputs,
                              char *dst, ptrdiff_t dst_step, const char *src, ptrdiff_t src_step,
                              const struct source_end *end)
{
    vec built[MAX_BUNDLE] = {0};
    EACH (w, most_windows) {
        if (w >= program->windows)
            continue;
        const char *first = src + program->src[w];
        vec window =
            vec_load_segments(within_source(first, end), within_source(first + src_step, end));
        EACH (o, outputs)
            built[o] = vec_pick(built[o], window, program->picks[o][w]);
    }
    EACH (o, outputs) {
        char *first = dst + program->dst[o];
        vec_store_segments(first, first + dst_step, built[o], program->stored);
    }
}

SPECIALISED void shuffle_rows(char *dst, const char *src, struct rows rows,
                              const struct shuffle *shuffle, const struct source_end *end,
                              size_t most_windows, size_t outputs, bool fetch)
{
    enum { SEGMENTS = VEC_BYTES / SEGMENT_BYTES };
    struct program program;
    program.windows = most_windows > MAX_BUNDLE ? shuffle->windows : most_windows;
    program.stored = shuffle->stored;
    EACH (w, most_windows)
        program.src[w] = shuffle->src[w];
    EACH (o, outputs) {
        program.dst[o] = shuffle->dst[o];
        EACH (w, most_windows) {
            const uint8_t *picks = shuffle->picks[o * MAX_BUNDLE + w];
            program.picks[o][w] = vec_load_segments(picks, picks);
        }
    }
    const ptrdiff_t dst_step = SEGMENTS > 1 ? rows.dst_step : 0;
    const ptrdiff_t src_step = SEGMENTS > 1 ? rows.src_step : 0;
    const size_t count = rows.count;
    for (size_t r = 0; r < rows.rows; r++) {
        ptrdiff_t to = rows.dst_at[r];
        ptrdiff_t from = rows.src_at[r];
        for (size_t left = count / SEGMENTS; left > 0; left--) {
            if (fetch && most_windows <= MAX_BUNDLE)
                EACH (w, most_windows)
                    prefetch(src + from, program.src[w] + rows.src_ahead);
            if (fetch && rows.dst_ahead)
                EACH (o, outputs)
                    prefetch(dst + to, program.dst[o] + rows.dst_ahead);
            shuffle_once(&program, most_windows, outputs, dst + to, dst_step, src + from, src_step,
                         end);
            to += SEGMENTS * rows.dst_step;
            from += SEGMENTS * rows.src_step;
        }
        if (count % SEGMENTS)
            shuffle_once(&program, most_windows, outputs, dst + to, 0, src + from, 0, end);
    }
}

/* One function each: inlined together, they would get too few registers. */
#define DEFINE_SHUFFLE(name, end_or_null, windows, outputs)                                        \
    static void name(char *dst, const char *src, const struct rows *rows,                          \
                     const struct shuffle *shuffle, const struct source_end *end)                  \
    {                                                                                              \
        (void)end;                                                                                 \
        if (rows->src_ahead || rows->dst_ahead)                                                    \
            shuffle_rows(dst, src, *rows, shuffle, end_or_null, windows, outputs, true);           \
        else                                                                                       \
            shuffle_rows(dst, src, *rows, shuffle, end_or_null, windows, outputs, false);          \
    }
DEFINE_SHUFFLE(from_1, NULL, 1, 1)
DEFINE_SHUFFLE(from_2, NULL, 2, 1)
DEFINE_SHUFFLE(from_3, NULL, 3, 1)
DEFINE_SHUFFLE(from_4, NULL, 4, 1)
DEFINE_SHUFFLE(from_many, NULL, MAX_WINDOWS, 1)
DEFINE_SHUFFLE(bundle_of_2, NULL, 2, 2)
DEFINE_SHUFFLE(bundle_of_3, NULL, 3, 3)
DEFINE_SHUFFLE(bundle_of_4, NULL, 4, 4)

DEFINE_SHUFFLE(from_many_near_end, end, MAX_WINDOWS, 1)
DEFINE_SHUFFLE(bundle_near_end, end, MAX_BUNDLE, MAX_BUNDLE)

void FOR_TIER(mdli_shuffle)(char *dst, const char *src, const struct rows *rows,
                            const struct shuffle *shuffle, const struct source_end *end)
{
    static shuffle_loop *const singles[] = {NULL, from_1, from_2, from_3, from_4};
    static shuffle_loop *const bundles[] = {NULL, NULL, bundle_of_2, bundle_of_3, bundle_of_4};
    const size_t windows = shuffle->windows;
    shuffle_loop *loop;
    if (shuffle->outputs > 1)
        loop = end ? bundle_near_end : bundles[windows];
    else if (end)
        loop = from_many_near_end;
    else
        loop = windows < COUNT_OF(singles) ? singles[windows] : from_many;
    loop(dst, src, rows, shuffle, end);
}

#endif

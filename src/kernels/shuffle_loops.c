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
    size_t windows, most_windows, outputs;
    ptrdiff_t dst[MAX_BUNDLE], src[MAX_WINDOWS];
    uint64_t stored;
    vec picks[MAX_BUNDLE][MAX_WINDOWS];
};

/* If a vector has two segments, the second does the step that lies `dst_step` and `src_step` on. */
SPECIALISED void shuffle_once(const struct program *program, char *dst, ptrdiff_t dst_step,
                              const char *src, ptrdiff_t src_step, const struct source_end *end)
{
    vec outputs[MAX_BUNDLE] = {0};
    EACH (w, program->most_windows) {
        if (w >= program->windows)
            continue;
        const char *first = src + program->src[w];
        vec window = vec_load_segments(within_source(first, end), within_source(first + src_step, end));
        EACH (o, program->outputs)
            outputs[o] = vec_pick(outputs[o], window, program->picks[o][w]);
    }
    EACH (o, program->outputs) {
        char *first = dst + program->dst[o];
        vec_store_segments(first, first + dst_step, outputs[o], program->stored);
    }
}

SPECIALISED void shuffle_rows(char *dst, const char *src, struct rows rows,
                              const struct shuffle *shuffle, const struct source_end *end,
                              size_t most_windows, size_t outputs)
{
    enum { SEGMENTS = VEC_BYTES / SEGMENT_BYTES };
    struct program program;
    program.windows = most_windows > MAX_BUNDLE ? shuffle->windows : most_windows;
    program.most_windows = most_windows;
    program.outputs = outputs;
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
    const size_t count = shuffle->count;
    for (size_t r = 0; r < rows.rows; r++) {
        ptrdiff_t to = rows.dst_at[r];
        ptrdiff_t from = rows.src_at[r];
        for (size_t left = count / SEGMENTS; left > 0; left--) {
            if (rows.src_ahead) {
                EACH (w, most_windows)
                    prefetch(src + from, program.src[w] + rows.src_ahead);
                EACH (o, outputs)
                    prefetch(dst + to, program.dst[o] + rows.dst_ahead);
            }
            shuffle_once(&program, dst + to, dst_step, src + from, src_step, end);
            to += SEGMENTS * rows.dst_step;
            from += SEGMENTS * rows.src_step;
        }
        if (count % SEGMENTS)
            shuffle_once(&program, dst + to, 0, src + from, 0, end);
    }
}

void FOR_TIER(mdli_shuffle)(char *dst, const char *src, const struct rows *rows,
                            const struct shuffle *shuffle, const struct source_end *end)
{
#define RUN(end, windows, outputs) shuffle_rows(dst, src, *rows, shuffle, end, windows, outputs)
    const size_t windows = shuffle->windows;
    if (end && shuffle->outputs > 1)
        RUN(end, MAX_BUNDLE, MAX_BUNDLE);
    else if (end)
        windows == 1 ? RUN(end, 1, 1) : RUN(end, MAX_WINDOWS, 1);
    else if (shuffle->outputs > 1)
        windows == 2 ? RUN(NULL, 2, 2) : windows == 3 ? RUN(NULL, 3, 3) : RUN(NULL, 4, 4);
    else if (windows <= 2)
        windows == 1 ? RUN(NULL, 1, 1) : RUN(NULL, 2, 1);
    else
        windows == 3 ? RUN(NULL, 3, 1) : windows == 4 ? RUN(NULL, 4, 1) : RUN(NULL, MAX_WINDOWS, 1);
#undef RUN
}

#endif

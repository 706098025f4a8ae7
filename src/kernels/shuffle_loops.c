/* Builds each vector of output from a few windows onto the source, by tables that move/shuffle.c
 * compiles. This one kernel reorders, reverses, skips, repeats and interleaves small elements. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if WINDOW_BYTES

/* For the few steps whose windows would pass the end of the source. */
OUT_OF_LINE static void shuffle_near_end(const struct tile *tile, char *dst, const char *src)
{
    const struct cell *cell = tile->cell;
    for (size_t v = 0, w = 0; v < cell->vectors; v++) {
        vec built = {};
        for (; w < (v + 1) * cell->windows; w++) {
            char window[WINDOW_BYTES] = {};
            const char *from = src + cell->window_at[w];
            memcpy(window, from, MIN((size_t)(tile->src_end - from), sizeof window));
            built = vec_pick(built, window, vec_load(cell->picks[w]));
        }
        vec_store_some(dst + v * VEC_BYTES, built, MIN(cell->per_step * cell->bytes, VEC_BYTES),
                       cell->stored);
    }
}

enum store { WHOLE, WHOLE_AND_PREFETCHED, EXACT, STREAMED };

/* A cell's tables as local variables, which stay in registers whatever the stores might alias. */
struct program {
    size_t bytes;
    uint64_t stored;
    ptrdiff_t last_safe, lead;
    ptrdiff_t window_at[MAX_LOADS];
    vec picks[MAX_LOADS];
};

SPECIALISED void load_program(struct program *program, const struct tile *tile, size_t loads)
{
    const struct cell *cell = tile->cell;
    program->bytes = cell->per_step * cell->bytes;
    program->stored = cell->stored;
    program->lead = cell->lead;
    program->last_safe = tile->src_end - tile->src - cell->last_window - WINDOW_BYTES;
    EACH (w, loads) {
        program->window_at[w] = cell->window_at[w];
        program->picks[w] = vec_load(cell->picks[w]);
    }
}

SPECIALISED vec build_vector(const struct program *program, const char *src, size_t v,
                             size_t windows)
{
    vec built = {};
    EACH (w, windows) {
        const size_t load = v * windows + w;
        built = vec_pick(built, src + program->window_at[load], program->picks[load]);
    }
    return built;
}

SPECIALISED void shuffle_step(const struct tile *tile, const struct program *program, char *dst,
                              const char *src, ptrdiff_t from, size_t vectors, size_t windows,
                              enum store store)
{
    if (__builtin_expect(from > program->last_safe, false)) {
        shuffle_near_end(tile, dst, src + from);
        return;
    }
    if (store == WHOLE_AND_PREFETCHED || store == STREAMED) {
        EACH (v, vectors) {
            const ptrdiff_t window = program->window_at[v * windows + v % windows];
            prefetch(src + from, (ptrdiff_t)((size_t)window + (size_t)program->lead));
            if (store != STREAMED && v % 2 == 0)
                prefetch(dst, (ptrdiff_t)(v * VEC_BYTES) + SWEEP_LEAD);
        }
    }
    EACH (v, vectors) {
        const vec built = build_vector(program, src + from, v, windows);
        if (store == STREAMED)
            vec_stream(dst + v * VEC_BYTES, built);
        else if (vectors == 1 && (store == EXACT || MASKS_STORES))
            vec_store_some(dst, built, program->bytes, program->stored);
        else
            vec_store(dst + v * VEC_BYTES, built);
    }
}

/* A step that is shorter than a vector stores all of it, and the next step overwrites the excess.
 * Only at the end of a row must it be exact. */
SPECIALISED void shuffle(const struct tile *given, size_t vectors, size_t windows)
{
    enum { LONGEST_BURST = 8 * LINE_BYTES };
    const struct tile tile = *given;
    const struct cell *cell = tile.cell;
    struct program program;
    load_program(&program, &tile, vectors * windows);
    const ptrdiff_t dst_step = (ptrdiff_t)cell->per_step * cell->dst_step;
    const ptrdiff_t src_step = (ptrdiff_t)cell->per_step * cell->src_step;
    const ptrdiff_t last = (ptrdiff_t)(tile.columns - cell->per_step);
    const ptrdiff_t last_to = last * cell->dst_step, last_from = last * cell->src_step;
    const ptrdiff_t last_whole = last_to + (MASKS_STORES || vectors > 1 ? 0 : dst_step - VEC_BYTES);
    const ptrdiff_t streamed = tile.streams && (vectors > 1 || windows <= MAX_WINDOWS / 2)
                                   ? (last_to + dst_step) / (2 * dst_step) * 2 * dst_step
                                   : 0;
    size_t unpaid = 0;
    for (size_t i = 0; i < tile.rows; i++) {
        if (tile.ahead && last_to < LONGEST_BURST)
            look_ahead_for(tile.ahead, &unpaid, (size_t)(last_to + dst_step));
        char *dst = tile.dst + tile.dst_at[i];
        ptrdiff_t to = 0, from = tile.src_at[i];
        for (; to < streamed; to += dst_step, from += src_step)
            shuffle_step(given, &program, dst + to, tile.src, from, vectors, windows, STREAMED);
        for (; program.lead && to <= last_whole; to += dst_step, from += src_step)
            shuffle_step(given, &program, dst + to, tile.src, from, vectors, windows,
                         WHOLE_AND_PREFETCHED);
        for (; to <= last_whole; to += dst_step, from += src_step)
            shuffle_step(given, &program, dst + to, tile.src, from, vectors, windows, WHOLE);
        if (to < last_to)
            shuffle_step(given, &program, dst + to, tile.src, from, vectors, windows, EXACT);
        if (to < last_to + dst_step)
            shuffle_step(given, &program, dst + last_to, tile.src, tile.src_at[i] + last_from,
                         vectors, windows, EXACT);
    }
}

/* Returns how many rows it has done: it stops at one that comes near the end of the source. */
SPECIALISED size_t shuffle_whole_rows(struct tile tile, struct program *program, size_t windows,
                                      size_t steps, bool looks_ahead, bool streams)
{
    const ptrdiff_t src_step = (ptrdiff_t)tile.cell->per_step * tile.cell->src_step;
    const ptrdiff_t last_safe = program->last_safe - MAX(src_step, 0) * (ptrdiff_t)(steps - 1);
    size_t i = 0, unpaid = 0;
    for (; i < tile.rows && tile.src_at[i] <= last_safe; i++) {
        char *const dst = tile.dst + tile.dst_at[i];
        const char *const row = tile.src + tile.src_at[i];
        if (looks_ahead && !streams && tile.ahead)
            look_ahead_for(tile.ahead, &unpaid, steps * VEC_BYTES);
        for (size_t k = 0; k < steps; k++) {
            const char *src = row + (ptrdiff_t)k * src_step;
            OPAQUE(src);
            EACH (w, (looks_ahead && streams) * windows)
                prefetch(src + program->window_at[w], program->lead);
            const vec built = build_vector(program, src, 0, windows);
            if (streams)
                vec_stream_segments(dst + k * VEC_BYTES, built);
            else
                vec_store(dst + k * VEC_BYTES, built);
        }
    }
    return i;
}

/* Rows of whole vectors need no care at their ends, which matters if they are short. Those of
 * Morton order have only two. */
SPECIALISED void shuffle_vectors(const struct tile *tile, size_t windows, bool streams)
{
    struct program program;
    load_program(&program, tile, windows);
    const size_t row_bytes = tile->columns * tile->cell->bytes;
    size_t done = 0;
    if (row_bytes == 2 * (size_t)VEC_BYTES && !tile->ahead)
        done = shuffle_whole_rows(*tile, &program, windows, 2, false, streams);
    else if (row_bytes % VEC_BYTES == 0)
        done = shuffle_whole_rows(*tile, &program, windows, row_bytes / VEC_BYTES, true, streams);
    if (done < tile->rows) {
        struct tile rest = *tile;
        rest.dst_at += done;
        rest.src_at += done;
        rest.rows -= done;
        rest.streams = false;
        FOR_TIER(mdli_shufflers)[windows - 1](&rest);
    }
}

#define DEFINE_SHUFFLE(name, vectors, windows)                                                     \
    static void name##_from_##windows(const struct tile *tile)                                     \
    {                                                                                              \
        shuffle(tile, vectors, windows);                                                           \
    }
#define DEFINE_SHUFFLES(windows, more_windows)                                                     \
    static void vectors_from_##windows(const struct tile *tile)                                    \
    {                                                                                              \
        if (STREAMS && tile->streams)                                                              \
            shuffle_vectors(tile, windows, true);                                                  \
        else                                                                                       \
            shuffle_vectors(tile, windows, false);                                                 \
    }                                                                                              \
    DEFINE_SHUFFLE(one, 1, windows)                                                                \
    DEFINE_SHUFFLE(one, 1, more_windows) DEFINE_SHUFFLE(three, TRIPLE, windows)
DEFINE_SHUFFLES(1, 5)
DEFINE_SHUFFLES(2, 6)
DEFINE_SHUFFLES(3, 7)
DEFINE_SHUFFLES(4, 8)

tile_kernel *const FOR_TIER(mdli_shufflers)[] = {
    one_from_1, one_from_2, one_from_3,   one_from_4,   one_from_5,   one_from_6,
    one_from_7, one_from_8, three_from_1, three_from_2, three_from_3, three_from_4};
tile_kernel *const FOR_TIER(mdli_vector_shufflers)[] = {vectors_from_1, vectors_from_2,
                                                        vectors_from_3, vectors_from_4};

#endif

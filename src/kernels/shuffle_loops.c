/* Builds each vector of output from a few windows onto the source, by tables that move/shuffle.c
 * compiles. This one kernel reorders, reverses, skips, repeats and interleaves small elements. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if WINDOW_BYTES

/* For the few steps whose windows would pass the end of the source. */
OUT_OF_LINE static void shuffle_near_end(const struct tile *tile, char *dst, const char *src)
{
    const struct cell *cell = tile->cell;
    vec built = {0};
    for (size_t w = 0; w < cell->windows; w++) {
        char window[WINDOW_BYTES] = {0};
        const char *from = src + cell->window_at[w];
        memcpy(window, from, MIN((size_t)(tile->src_end - from), sizeof window));
        built = vec_pick(built, window, vec_load(cell->picks[w]));
    }
    vec_store_some(dst, built, cell->per_step * cell->bytes, cell->stored);
}

/* A cell's tables as local variables, which stay in registers whatever the stores might alias. */
struct program {
    size_t windows, bytes;
    uint64_t stored;
    ptrdiff_t last_safe;
    ptrdiff_t window_at[MAX_WINDOWS];
    vec picks[MAX_WINDOWS];
};

SPECIALISED void shuffle_step(const struct tile *tile, const struct program *program, char *dst,
                              const char *src, ptrdiff_t from, bool exactly)
{
    if (__builtin_expect(from > program->last_safe, false)) {
        shuffle_near_end(tile, dst, src + from);
        return;
    }
    vec built = {0};
    EACH (w, program->windows)
        built = vec_pick(built, src + from + program->window_at[w], program->picks[w]);
    if (exactly || MASKS_STORES)
        vec_store_some(dst, built, program->bytes, program->stored);
    else
        vec_store(dst, built);
}

/* A step that is shorter than a vector stores all of it, and the next step overwrites the excess.
 * Only at the end of a row must it be exact. */
SPECIALISED void shuffle(const struct tile *given, size_t windows)
{
    const struct tile tile = *given;
    const struct cell *cell = tile.cell;
    struct program program = {.windows = windows,
                              .bytes = cell->per_step * cell->bytes,
                              .stored = cell->stored,
                              .last_safe = tile.src_end - tile.src - cell->window_at[windows - 1] -
                                           WINDOW_BYTES};
    EACH (w, windows) {
        program.window_at[w] = cell->window_at[w];
        program.picks[w] = vec_load(cell->picks[w]);
    }
    const ptrdiff_t dst_step = (ptrdiff_t)cell->per_step * cell->dst_step;
    const ptrdiff_t src_step = (ptrdiff_t)cell->per_step * cell->src_step;
    const ptrdiff_t last = (ptrdiff_t)(tile.columns - cell->per_step);
    const ptrdiff_t last_to = last * cell->dst_step, last_from = last * cell->src_step;
    const ptrdiff_t last_whole = last_to + (MASKS_STORES ? 0 : dst_step - VEC_BYTES);
    for (size_t i = 0; i < tile.rows; i++) {
        char *dst = tile.dst + tile.dst_at[i];
        ptrdiff_t to = 0, from = tile.src_at[i];
        for (; to <= last_whole; to += dst_step, from += src_step)
            shuffle_step(given, &program, dst + to, tile.src, from, false);
        if (to < last_to)
            shuffle_step(given, &program, dst + to, tile.src, from, true);
        if (to < last_to + dst_step)
            shuffle_step(given, &program, dst + last_to, tile.src, tile.src_at[i] + last_from,
                         true);
    }
}

#define DEFINE_SHUFFLE(windows)                                                                    \
    static void from_##windows(const struct tile *tile)                                            \
    {                                                                                              \
        shuffle(tile, windows);                                                                    \
    }
DEFINE_SHUFFLE(1)
DEFINE_SHUFFLE(2)
DEFINE_SHUFFLE(3)
DEFINE_SHUFFLE(4)
DEFINE_SHUFFLE(5)
DEFINE_SHUFFLE(6)
DEFINE_SHUFFLE(7)
DEFINE_SHUFFLE(8)

tile_kernel *const FOR_TIER(mdli_shufflers)[] = {NULL,   from_1, from_2, from_3, from_4,
                                                 from_5, from_6, from_7, from_8};

#endif

/* Transposes square blocks, one vector wide, in registers. */
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if VEC_BYTES > 8

enum { PARTS = VEC_BYTES / 16 }; /* The 16-byte parts of a vector. */

/* Transposes the squares that 16 / width vectors form in each part: interleaving the first half of
 * the vectors with the second, once for each bit of the side, rotates an item's number by as much.
 */
SPECIALISED void transpose_within_parts(vec *rows, size_t width)
{
    const size_t side = 16 / width;
    EACH (round, (size_t)__builtin_ctzll(side)) {
        vec mixed[16];
        EACH (k, side)
            mixed[k] = vec_zip(rows[k / 2], rows[k / 2 + side / 2], width, k % 2);
        EACH (k, side)
            rows[k] = mixed[k];
    }
}

SPECIALISED void transpose_parts(vec rows[PARTS])
{
    EACH (round, (size_t)__builtin_ctz(PARTS)) {
        vec mixed[PARTS];
        EACH (k, PARTS)
            mixed[k] = vec_unzip_16(rows[2 * k % PARTS], rows[(2 * k + 1) % PARTS], 2 * k >= PARTS);
        EACH (k, PARTS)
            rows[k] = mixed[k];
    }
}

/* How a block's rows go between memory and registers. */
struct access {
    bool widened;
    ptrdiff_t src_last_half, dst_last_half;
    vec widen, narrow;
};

SPECIALISED vec load_row(const char *from, struct access access)
{
#if SEGMENT_BYTES
    if (access.widened)
        return vec_pick(vec_of(0), vec_load_halves(from, from + access.src_last_half),
                        access.widen);
#endif
    (void)access;
    return vec_load(from);
}

SPECIALISED void store_row(char *to, vec row, struct access access)
{
#if SEGMENT_BYTES
    if (access.widened) {
        vec_store_halves(to, to + access.dst_last_half, vec_permute(row, access.narrow));
        return;
    }
#endif
    (void)access;
    vec_store(to, row);
}

SPECIALISED void transpose_block(char *dst, const ptrdiff_t *dst_at, const char *src,
                                 const ptrdiff_t *src_at, size_t width, struct access access)
{
    const size_t side = 16 / width;
    vec bands[PARTS][16];
    EACH (band, PARTS) {
        EACH (k, side)
            bands[band][k] = load_row(src + src_at[band * side + k], access);
        transpose_within_parts(bands[band], width);
    }
    EACH (k, side) {
        vec rows[PARTS];
        EACH (band, PARTS)
            rows[band] = bands[band][k];
        transpose_parts(rows);
        EACH (part, PARTS)
            store_row(dst + dst_at[part * side + k], rows[part], access);
    }
}

/* Blocks at the ends overlap their neighbours, so there is no partial block. */
SPECIALISED void transpose_strip(struct strip strip, size_t width, bool widened)
{
    const size_t block = VEC_BYTES / width;
    const struct cell *cell = strip.cell;
    const size_t bytes = widened ? cell->bytes : width;
    struct access access = {.widened = widened};
    if (widened) {
        access.src_last_half =
            (ptrdiff_t)((block - 1) * (size_t)cell->src_pitch + bytes) - VEC_BYTES / 2;
        access.dst_last_half = (ptrdiff_t)(block * bytes) - VEC_BYTES / 2;
        access.widen = vec_load(cell->widen);
        access.narrow = vec_load(cell->narrow);
    }
    const size_t last = strip.src_rows - block;
    for (size_t j = 0;;) {
        look_ahead(strip.ahead, block * block * bytes);
        transpose_block(strip.dst + j * bytes, strip.dst_at, strip.src, strip.src_at + j, width,
                        access);
        if (j == last)
            return;
        j = j < strip.lead ? strip.lead : j + block;
        j = j < last ? j : last;
    }
}

#define DEFINE_STRIP(name, width, widened)                                                         \
    static void name##_##width(const struct strip *strip)                                          \
    {                                                                                              \
        transpose_strip(*strip, width, widened);                                                   \
    }
DEFINE_STRIP(exact, 1, false)
DEFINE_STRIP(exact, 2, false)
DEFINE_STRIP(exact, 4, false)
DEFINE_STRIP(exact, 8, false)
DEFINE_STRIP(exact, 16, false)

#if SEGMENT_BYTES
DEFINE_STRIP(widened, 2, true)
DEFINE_STRIP(widened, 4, true)
DEFINE_STRIP(widened, 8, true)
DEFINE_STRIP(widened, 16, true)
#define WIDENED(width) widened_##width
#else
#define WIDENED(width) NULL
#endif

strip_loop *const FOR_TIER(mdli_transpose)[CELL_WIDTHS][2] = {
    {exact_1, NULL},       {exact_2, WIDENED(2)},   {exact_4, WIDENED(4)},
    {exact_8, WIDENED(8)}, {exact_16, WIDENED(16)},
};

#else

strip_loop *const FOR_TIER(mdli_transpose)[CELL_WIDTHS][2] = {{NULL}};

#endif

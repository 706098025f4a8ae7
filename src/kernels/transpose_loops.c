/* Transposes square blocks, one vector wide, in registers. */
#include "base/arithmetic.h"
#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

#if VEC_BYTES > 8

enum { PARTS = VEC_BYTES / 16 }; /* The 16-byte parts of a vector. */

/* Transposes the squares that 16 / width vectors form in each part: interleaving the first half of
 * the vectors with the second, once for each bit of the side, rotates an item's number. */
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
    size_t width;
    size_t panel_pitch; /* 0 if a table lists the source rows. */
    bool widened;
    ptrdiff_t src_last_half, dst_last_half;
    vec widen, narrow;
};

SPECIALISED vec load_row(const char *src, const ptrdiff_t *src_at, size_t row, struct access access)
{
    const char *from = access.panel_pitch ? src + row * access.panel_pitch : src + src_at[row];
#if SEGMENT_BYTES
    if (access.widened)
        return vec_pick(vec_of(0), vec_load_halves(from, from + access.src_last_half),
                        access.widen);
#endif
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
                                 const ptrdiff_t *src_at, struct access access)
{
    OPAQUE(dst);
    OPAQUE(src);
    const size_t side = 16 / access.width;
    vec bands[PARTS][16];
    EACH (band, PARTS) {
        EACH (k, side)
            bands[band][k] = load_row(src, src_at, band * side + k, access);
        transpose_within_parts(bands[band], access.width);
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

/* The last block in each direction backs up, so there is no partial block. */
SPECIALISED void transpose_strip(struct strip strip, size_t width, bool widened, bool from_panel,
                                 bool fetches)
{
    enum { SPARE_REGISTERS = 8 };
    const size_t block = VEC_BYTES / width;
    const size_t bytes = widened ? strip.cell->bytes : width;
    const size_t pitch = widened ? (size_t)strip.cell->src_pitch : width;
    struct access access = {
        .width = width, .panel_pitch = from_panel ? panel_pitch(fetches) : 0, .widened = widened};
    if (widened) {
        access.src_last_half = (ptrdiff_t)((block - 1) * pitch + bytes) - VEC_BYTES / 2;
        access.dst_last_half = (ptrdiff_t)(block * bytes) - VEC_BYTES / 2;
        access.widen = vec_load(strip.cell->widen);
        access.narrow = vec_load(strip.cell->narrow);
    }
    struct lookahead ahead = fetches ? *strip.ahead : (struct lookahead){0};
    const size_t last_i = strip.dst_rows - block;
    const size_t last_j = strip.src_rows - block;
    for (size_t i = 0;; i = MIN(i + block, last_i)) {
        ptrdiff_t in_registers[SPARE_REGISTERS];
        EACH (k, MIN(block, SPARE_REGISTERS))
            in_registers[k] = strip.dst_at[i + k];
        for (size_t j = 0;; j = MIN(j + block, last_j)) {
            const ptrdiff_t *dst_at = strip.dst_at + i;
            if (block > SPARE_REGISTERS)
                OPAQUE(dst_at);
            if (fetches)
                look_ahead(&ahead, lines_in_block(block, VEC_BYTES), 1);
            transpose_block(strip.dst + j * bytes, block > SPARE_REGISTERS ? dst_at : in_registers,
                            strip.src + i * pitch + j * access.panel_pitch, strip.src_at + j,
                            access);
            if (j == last_j)
                break;
        }
        if (i == last_i)
            break;
    }
    if (fetches)
        *strip.ahead = ahead;
}

#define DEFINE_STRIP(name, width, widened, from_panel)                                             \
    static void name##_##width(const struct strip *strip)                                          \
    {                                                                                              \
        if (strip->ahead)                                                                          \
            transpose_strip(*strip, width, widened, from_panel, true);                             \
        else                                                                                       \
            transpose_strip(*strip, width, widened, from_panel, false);                            \
    }
#define DEFINE_EXACT(width)                                                                        \
    DEFINE_STRIP(exact, width, false, false) DEFINE_STRIP(panelled, width, false, true)
DEFINE_EXACT(1)
DEFINE_EXACT(2)
DEFINE_EXACT(4)
DEFINE_EXACT(8)
DEFINE_EXACT(16)

#if SEGMENT_BYTES
DEFINE_STRIP(widened, 2, true, false)
DEFINE_STRIP(widened, 4, true, false)
DEFINE_STRIP(widened, 8, true, false)
DEFINE_STRIP(widened, 16, true, false)
#define WIDENED(width) widened_##width
#else
#define WIDENED(width) NULL
#endif

const struct transposer FOR_TIER(mdli_transposers)[CELL_WIDTHS] = {
    {exact_1, panelled_1, NULL},          {exact_2, panelled_2, WIDENED(2)},
    {exact_4, panelled_4, WIDENED(4)},    {exact_8, panelled_8, WIDENED(8)},
    {exact_16, panelled_16, WIDENED(16)},
};

#else

const struct transposer FOR_TIER(mdli_transposers)[CELL_WIDTHS] = {{NULL, NULL, NULL}};

#endif

SPECIALISED void gather_rows(struct strip strip, size_t bytes, size_t pitch)
{
    for (size_t j = 0; j < strip.src_rows; j++) {
        const char *row = strip.src + strip.src_at[j];
        EACH (k, pitch / VEC_BYTES) {
            size_t at = MIN(k * VEC_BYTES, bytes - VEC_BYTES);
            vec_store(strip.dst + j * pitch + at, vec_load(row + at));
        }
    }
}

void FOR_TIER(mdli_gather)(const struct strip *strip)
{
    const size_t bytes = strip->dst_rows * strip->cell->bytes;
    if (strip->ahead)
        gather_rows(*strip, bytes, panel_pitch(true));
    else
        gather_rows(*strip, bytes, panel_pitch(false));
}

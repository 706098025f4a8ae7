/* Kernels that move one element at a time, of any size. */
#include "base/arithmetic.h"
#include "kernels/loops.h"

/* From these sizes on, a call costs less than it gains. */
enum { LONG_ELEMENT = 16 * VEC_BYTES, LONG_FILL = 32768 };

enum fit { EXACT, UP_TO_TWICE, ANY_MORE };

/* Left to itself, GCC would move 32 bytes as two halves. */
SPECIALISED void move_chunk(char *dst, const char *src, size_t chunk)
{
    if (chunk < VEC_BYTES)
        memcpy(dst, src, chunk);
    EACH (k, chunk / VEC_BYTES)
        vec_store(dst + k * VEC_BYTES, vec_load(src + k * VEC_BYTES));
}

/* For these the C library uses a string instruction, which is several times slower on some CPUs
 * unless both sides are aligned alike. */
OUT_OF_LINE static void move_long_element(char *dst, const char *src, size_t bytes)
{
    enum { CHUNK = 2 * VEC_BYTES };
    if (VEC_BYTES < 32 || ((uintptr_t)dst - (uintptr_t)src) % LINE_BYTES == 0) {
        memcpy(dst, src, bytes);
        return;
    }
    move_chunk(dst, src, VEC_BYTES);
    for (size_t at = VEC_BYTES - (uintptr_t)dst % VEC_BYTES; at + CHUNK < bytes; at += CHUNK) {
        OPAQUE(at);
        move_chunk(dst + at, src + at, CHUNK);
    }
    move_chunk(dst + bytes - CHUNK, src + bytes - CHUNK, CHUNK);
}

/* Moves an element in chunks of a constant size; the last one overlaps the one before it. */
SPECIALISED void move_element(char *dst, const char *src, size_t bytes, size_t chunk, enum fit fit)
{
    if (fit == ANY_MORE && bytes >= LONG_ELEMENT) {
        move_long_element(dst, src, bytes);
        return;
    }
    for (size_t at = 0; fit == ANY_MORE && at + chunk < bytes; at += chunk) {
        OPAQUE(at); /* Or Clang calls memcpy. */
        move_chunk(dst + at, src + at, chunk);
    }
    if (fit != ANY_MORE)
        move_chunk(dst, src, chunk);
    if (fit != EXACT)
        move_chunk(dst + bytes - chunk, src + bytes - chunk, chunk);
}

SPECIALISED void move_rows(char *dst, const char *src, struct rows rows, size_t bytes, size_t chunk,
                           enum fit fit)
{
    enum { UNROLL = 4 };
    for (size_t r = 0; r < rows.rows; r++) {
        ptrdiff_t to = rows.dst_at[r];
        ptrdiff_t from = rows.src_at[r];
        size_t left = rows.count;
        for (; fit != ANY_MORE && left >= UNROLL; left -= UNROLL) {
            EACH (k, UNROLL)
                move_element(dst + to + (ptrdiff_t)k * rows.dst_step,
                             src + from + (ptrdiff_t)k * rows.src_step, bytes, chunk, fit);
            to += UNROLL * rows.dst_step;
            from += UNROLL * rows.src_step;
        }
        for (; left > 0; left--, to += rows.dst_step, from += rows.src_step)
            move_element(dst + to, src + from, bytes, chunk, fit);
    }
}

/* Whether a row that repeats one element can be written as copies of one vector. */
SPECIALISED bool fills_vectors(const struct rows *rows, size_t bytes)
{
    return bytes <= VEC_BYTES / 2 && rows->src_step == 0 && rows->dst_step == (ptrdiff_t)bytes &&
           rows->count * bytes >= VEC_BYTES;
}

SPECIALISED vec repeated(const char *element, size_t bytes)
{
    if (bytes > 8) {
        char copies[VEC_BYTES];
        EACH (k, VEC_BYTES / bytes)
            memcpy(copies + k * bytes, element, bytes);
        return vec_load(copies);
    }
    /* Shifts in both directions serve either byte order. */
    uint64_t word = 0;
    memcpy(&word, element, bytes);
    EACH (round, 3)
        if (bytes <= (size_t)1 << round)
            word |= word << (8 << round) | word >> (8 << round);
    return vec_of(word);
}

SPECIALISED bool is_one_byte(const char *element, size_t bytes)
{
    size_t same = 1;
    while (same < bytes && element[same] == element[0])
        same++;
    return same == bytes;
}

SPECIALISED void fill_rows(char *dst, const char *src, struct rows rows, size_t bytes)
{
    const size_t last = rows.count * bytes - VEC_BYTES;
    for (size_t r = 0; r < rows.rows; r++) {
        char *to = dst + rows.dst_at[r];
        const char *element = src + rows.src_at[r];
        const vec elements = repeated(element, bytes);
        if (last >= LONG_FILL && is_one_byte(element, bytes)) {
            memset(to, *element, last + VEC_BYTES);
            continue;
        }
        vec_store(to, elements);
        for (size_t at = (VEC_BYTES - (uintptr_t)to % VEC_BYTES) / bytes * bytes; at < last;
             at += VEC_BYTES)
            vec_store(to + at, elements);
        vec_store(to + last, elements);
    }
}

SPECIALISED void move_transposed(struct tile tile, size_t chunk, enum fit fit)
{
    const size_t bytes = tile.cell->bytes;
    const ptrdiff_t dst_step = tile.cell->dst_step;
    const ptrdiff_t src_step = tile.cell->src_step;
    size_t unpaid = 0;
    for (size_t i = 0; i < tile.rows; i++) {
        char *dst = tile.dst + tile.dst_at[i];
        const char *src = tile.src + (ptrdiff_t)i * src_step;
        if (tile.ahead && fit != ANY_MORE)
            look_ahead_for(tile.ahead, &unpaid, tile.columns * bytes);
        UNROLLED_BY_4
        for (size_t j = 0; j < tile.columns; j++) {
            if (fit == ANY_MORE && tile.ahead)
                look_ahead_for(tile.ahead, &unpaid, bytes);
            move_element(dst + (ptrdiff_t)j * dst_step, src + tile.src_at[j], bytes, chunk, fit);
        }
    }
}

/* Each class of sizes: its name, its chunk, and how elements fit that. */
// clang-format off
#define SIZE_CLASSES(X)          \
    X(of_1, 1, EXACT)            \
    X(of_2, 2, EXACT)            \
    X(of_3, 2, UP_TO_TWICE)      \
    X(of_4, 4, EXACT)            \
    X(under_8, 4, UP_TO_TWICE)   \
    X(of_8, 8, EXACT)            \
    X(under_16, 8, UP_TO_TWICE)  \
    X(of_16, 16, EXACT)          \
    X(under_32, 16, UP_TO_TWICE) \
    X(of_32, 32, EXACT)          \
    X(under_64, 32, UP_TO_TWICE) \
    X(of_more, 64, ANY_MORE)
// clang-format on

#define DEFINE_MOVER(name, chunk, fit)                                                             \
    static void rows_##name(char *dst, const char *src, const struct rows *rows, size_t bytes)     \
    {                                                                                              \
        if (fit == EXACT && fills_vectors(rows, chunk))                                            \
            fill_rows(dst, src, *rows, chunk);                                                     \
        else                                                                                       \
            move_rows(dst, src, *rows, bytes, chunk, fit);                                         \
    }                                                                                              \
    static void transposed_##name(const struct tile *tile)                                         \
    {                                                                                              \
        move_transposed(*tile, chunk, fit);                                                        \
    }
SIZE_CLASSES(DEFINE_MOVER)

#define LIST_MOVER(name, chunk, fit) {.rows = rows_##name, .transposed = transposed_##name},
const struct mover FOR_TIER(mdli_movers)[MOVERS] = {SIZE_CLASSES(LIST_MOVER)};

SPECIALISED void move_tile(const struct tile *tile, size_t count, size_t bytes)
{
    const struct rows rows = {.rows = tile->rows,
                              .dst_at = tile->dst_at,
                              .src_at = tile->src_at,
                              .count = count,
                              .dst_step = tile->cell->dst_step,
                              .src_step = tile->cell->src_step};
    mover_for(&FOR_TIER(mdli_tier), bytes)->rows(tile->dst, tile->src, &rows, bytes);
}

void FOR_TIER(mdli_move_cells)(const struct tile *tile)
{
    move_tile(tile, tile->columns, tile->cell->bytes);
}

void FOR_TIER(mdli_move_whole_rows)(const struct tile *tile)
{
    move_tile(tile, 1, tile->columns * tile->cell->bytes);
}

/* The hardware fetches several rows faster than one, so they go abreast, a line at a time. */
void FOR_TIER(mdli_gather)(const struct tile *given)
{
    enum { ABREAST = 8, LEAD = 2 * LINE_BYTES };
    const struct tile tile = *given;
    const size_t bytes = tile.columns;
    if (bytes < LINE_BYTES || tile.rows < ABREAST) {
        const struct rows rows = {
            .rows = tile.rows, .dst_at = tile.dst_at, .src_at = tile.src_at, .count = 1};
        mover_for(&FOR_TIER(mdli_tier), bytes)->rows(tile.dst, tile.src, &rows, bytes);
        return;
    }
    for (size_t i = 0; i < tile.rows; i += ABREAST) {
        i = MIN(i, tile.rows - ABREAST);
        const ptrdiff_t *src_at = tile.src_at + i, *dst_at = tile.dst_at + i;
        const ptrdiff_t *next_at = tile.src_at + MIN(i + ABREAST, tile.rows - ABREAST);
        for (size_t at = 0; at < bytes; at += LINE_BYTES) {
            const bool runs_on = at + LEAD < bytes;
            const ptrdiff_t *ahead_at = runs_on ? src_at : next_at;
            const ptrdiff_t ahead = (ptrdiff_t)(runs_on ? at + LEAD : at + LEAD - bytes);
            at = MIN(at, bytes - LINE_BYTES);
            EACH (k, ABREAST) {
                prefetch(tile.src, ahead_at[k] + ahead);
                move_chunk(tile.dst + at + dst_at[k], tile.src + at + src_at[k], LINE_BYTES);
            }
        }
    }
}

/* Kernels that move one element at a time, of any size. */
#include "base/arithmetic.h"
#include "kernels/loops.h"

/* From these sizes on, the C library's memcpy and memset make up for the cost of calling them. */
enum { LONG_ELEMENT = 32 * VEC_BYTES, LONG_FILL = 32768 };

enum fit { EXACT, UP_TO_TWICE, ANY_MORE };

/* Left to itself, GCC would move 32 bytes as two halves. */
SPECIALISED void move_chunk(char *dst, const char *src, size_t chunk)
{
    if (chunk < VEC_BYTES)
        memcpy(dst, src, chunk);
    EACH (k, chunk / VEC_BYTES)
        vec_store(dst + k * VEC_BYTES, vec_load(src + k * VEC_BYTES));
}

/* Moves an element in chunks of a constant size; the last one overlaps the one before it. */
SPECIALISED void move_element(char *dst, const char *src, size_t bytes, size_t chunk, enum fit fit)
{
    if (fit == ANY_MORE && bytes >= LONG_ELEMENT) {
        memcpy(dst, src, bytes);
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

SPECIALISED void fetch_ahead(const char *element, ptrdiff_t ahead, size_t bytes, enum fit fit)
{
    prefetch(element, ahead);
    for (size_t at = LINE_BYTES;
         fit == ANY_MORE && at < bytes + LINE_BYTES - 1 && at < LONG_ELEMENT; at += LINE_BYTES)
        prefetch(element, ahead + (ptrdiff_t)at);
}

SPECIALISED void move_rows(char *dst, const char *src, struct rows rows, size_t bytes, size_t chunk,
                           enum fit fit, bool fetch)
{
    enum { UNROLL = 4 };
    /* Steps this short need only one prefetch for each turn of the unrolled loop. */
    const bool dense = magnitude(rows.src_step) <= LINE_BYTES / UNROLL;
    for (size_t r = 0; r < rows.rows; r++) {
        ptrdiff_t to = rows.dst_at[r];
        ptrdiff_t from = rows.src_at[r];
        size_t left = rows.count;
        for (; fit != ANY_MORE && left >= UNROLL; left -= UNROLL) {
            EACH (k, UNROLL) {
                const char *element = src + from + (ptrdiff_t)k * rows.src_step;
                if (fetch && (k == 0 || !dense))
                    fetch_ahead(element, rows.src_ahead, bytes, fit);
                move_element(dst + to + (ptrdiff_t)k * rows.dst_step, element, bytes, chunk, fit);
            }
            to += UNROLL * rows.dst_step;
            from += UNROLL * rows.src_step;
        }
        for (; left > 0; left--, to += rows.dst_step, from += rows.src_step) {
            if (fetch)
                fetch_ahead(src + from, rows.src_ahead, bytes, fit);
            move_element(dst + to, src + from, bytes, chunk, fit);
        }
    }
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

SPECIALISED void fill_rows(char *dst, const char *src, struct rows rows, size_t bytes)
{
    const size_t last = rows.count * bytes - VEC_BYTES;
    for (size_t r = 0; r < rows.rows; r++) {
        char *to = dst + rows.dst_at[r];
        const char *element = src + rows.src_at[r];
        if (last >= LONG_FILL && memcmp(element, element + 1, bytes - 1) == 0) {
            memset(to, *element, last + VEC_BYTES);
            continue;
        }
        const vec elements = repeated(element, bytes);
        vec_store(to, elements);
        for (size_t at = (VEC_BYTES - (uintptr_t)to % VEC_BYTES) / bytes * bytes; at < last;
             at += VEC_BYTES)
            vec_store(to + at, elements);
        vec_store(to + last, elements);
    }
}

SPECIALISED void move_strip(const struct strip *given, size_t chunk, enum fit fit, bool fetch)
{
    const struct strip strip = *given;
    const size_t bytes = strip.cell->bytes;
    const ptrdiff_t dst_pitch = strip.cell->dst_pitch;
    const ptrdiff_t src_pitch = strip.cell->src_pitch;
    struct lookahead ahead = fetch ? *strip.ahead : (struct lookahead){0};
    /* As many lines as each destination row uses up. */
    const size_t lines =
        fetch ? (size_t)divide_up(strip.src_rows * magnitude(src_pitch), ahead.step) : 0;
    for (size_t i = 0; i < strip.dst_rows; i++) {
        char *dst = strip.dst + strip.dst_at[i];
        const char *src = strip.src + (ptrdiff_t)i * src_pitch;
        for (size_t k = 0; fetch && fit != ANY_MORE && k < lines; k++)
            look_ahead(&ahead, 1, 1);
        UNROLLED_BY_4
        for (size_t j = 0; j < strip.src_rows; j++) {
            if (fetch && fit == ANY_MORE)
                look_ahead(&ahead, 1, bytes);
            move_element(dst + (ptrdiff_t)j * dst_pitch, src + strip.src_at[j], bytes, chunk, fit);
        }
    }
    if (fetch)
        *strip.ahead = ahead;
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
        if (fit == EXACT && rows->src_step == 0 &&                                                 \
            fills_vectors(chunk, rows->count, rows->dst_step, VEC_BYTES))                          \
            fill_rows(dst, src, *rows, chunk);                                                     \
        else if (rows->src_ahead)                                                                  \
            move_rows(dst, src, *rows, bytes, chunk, fit, true);                                   \
        else                                                                                       \
            move_rows(dst, src, *rows, bytes, chunk, fit, false);                                  \
    }                                                                                              \
    static void strip_##name(const struct strip *strip)                                            \
    {                                                                                              \
        if (strip->ahead)                                                                          \
            move_strip(strip, chunk, fit, true);                                                   \
        else                                                                                       \
            move_strip(strip, chunk, fit, false);                                                  \
    }
SIZE_CLASSES(DEFINE_MOVER)

#define LIST_MOVER(name, chunk, fit) {rows_##name, strip_##name},
const struct mover FOR_TIER(mdli_movers)[MOVERS] = {SIZE_CLASSES(LIST_MOVER)};

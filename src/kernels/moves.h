/* What the copy kernels are told. Every offset and step here counts bytes. */
#ifndef MDL_KERNELS_MOVES_H
#define MDL_KERNELS_MOVES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arithmetic.h"
#include "base/compiler.h"

enum { LINE_BYTES = 64, MAX_VECTOR_BYTES = 64 };

/* An address to prefetch need not be valid, so it is worked out as an integer. */
static inline const void *maybe_invalid(uintptr_t base, ptrdiff_t distance)
{
    return (const void *)(base + (uintptr_t)distance); // NOLINT(performance-no-int-to-ptr)
}

static inline void prefetch(const char *base, ptrdiff_t distance)
{
    __builtin_prefetch(maybe_invalid((uintptr_t)base, distance));
}

/* A cursor over the source rows of the next tile. Kernels fetch those a line at a time as they move
 * the current tile, which keeps the memory busy; hardware prefetchers cannot follow so many rows.
 */
struct lookahead {
    uintptr_t base;
    const ptrdiff_t *begin, *next, *end; /* Where the rows start. */
    size_t step;                         /* How far `base` moves after each pass over the rows. */
    bool into_l1;                        /* Or else only as far as the second-level cache. */
};

/* Fetches `bytes` from each of the next few rows, of which the tile has at least so many. */
SPECIALISED void look_ahead(struct lookahead *ahead, size_t rows, size_t bytes)
{
    enum { FOR_READING = 0, INTO_L2 = 2, INTO_L1 = 3 };
    const ptrdiff_t *src_at = ahead->next < ahead->end - rows ? ahead->next : ahead->end - rows;
    for (size_t at = 0; at < bytes; at += LINE_BYTES) {
        if (ahead->into_l1)
            EACH (k, rows)
                __builtin_prefetch(maybe_invalid(ahead->base + at, src_at[k]), FOR_READING,
                                   INTO_L1);
        else
            EACH (k, rows)
                __builtin_prefetch(maybe_invalid(ahead->base + at, src_at[k]), FOR_READING,
                                   INTO_L2);
    }
    ahead->next = src_at + rows;
    if (__builtin_expect(ahead->next == ahead->end, false)) {
        ahead->next = ahead->begin;
        ahead->base += ahead->step;
    }
}

/* A square block of vectors is as large as this many lines, and at least one. */
static inline size_t lines_in_block(size_t side, size_t vector_bytes)
{
    return (side * vector_bytes + LINE_BYTES - 1) / LINE_BYTES;
}

/* Rows that start at listed offsets, each of `count` items that lie a constant step apart. */
struct rows {
    size_t rows;
    const ptrdiff_t *dst_at, *src_at;
    size_t count;
    ptrdiff_t dst_step, src_step;
    /* How far off the rows are that come next. They are prefetched, unless this is 0. */
    ptrdiff_t src_ahead, dst_ahead;
};

/* Whether a row that repeats one element can be written as copies of one vector. */
static inline bool fills_vectors(size_t element_bytes, size_t count, ptrdiff_t dst_step,
                                 size_t vector_bytes)
{
    return element_bytes <= vector_bytes / 2 && dst_step == (ptrdiff_t)element_bytes &&
           is_power_of_2(element_bytes) && count * element_bytes >= vector_bytes;
}

/* A part of a transposition: cell j of destination row i is cell i of source row j. */
struct strip {
    char *dst;
    const char *src;
    const ptrdiff_t *dst_at, *src_at; /* Where the rows start. */
    size_t dst_rows, src_rows;        /* At least one block of each. */
    const struct cell *cell;
    struct lookahead *ahead; /* NULL if nothing is to be fetched. */
};

/* The distance between the rows of a panel, which is a dense copy of a tile's source. */
static inline size_t panel_pitch(bool fetches)
{
    return fetches ? LINE_BYTES : 2 * LINE_BYTES;
}

/* The element of a transposition. One whose size or source pitch is no power of 2 is widened to the
 * next power in registers: `widen` and `narrow` permute a block's row, held as its first and its
 * last half vector. Widening moves no byte from one half to the other. */
struct cell {
    size_t bytes;
    ptrdiff_t dst_pitch, src_pitch;
    uint8_t widen[MAX_VECTOR_BYTES], narrow[MAX_VECTOR_BYTES];
};

enum { MAX_WINDOWS = 8, MAX_BUNDLE = 4, NOT_PICKED = 0x80 };

/* Segments of output that pick their bytes from a few windows onto the source. A segment, and a
 * window, is as wide as the CPU can permute freely. There is one output, or else a bundle of as
 * many outputs as windows. Spare windows and outputs repeat the first. */
struct shuffle {
    size_t count; /* How many steps of each row it is for. */
    size_t outputs, windows;
    ptrdiff_t dst[MAX_BUNDLE], src[MAX_WINDOWS];
    uint64_t stored; /* One bit for each byte; not all ones only where stores can be masked. */
    uint8_t picks[MAX_BUNDLE * MAX_BUNDLE][MAX_VECTOR_BYTES]; /* [output * MAX_BUNDLE + window] */
};

/* The source's last bytes with room after them, read by windows that would pass its end. */
struct source_end {
    const char *from;
    char copy[2 * MAX_VECTOR_BYTES];
};

/* A run of destination being streamed piece by piece. Its unfinished last line waits here for the
 * next piece, because a line costs a read from memory unless it is written whole. */
struct channel {
    char *end;
    size_t waiting;
    char line[LINE_BYTES];
};

/* Runs of `bytes` to be streamed from a stage. Channels read a spare line at both its ends. */
struct flush {
    char *dst;
    const ptrdiff_t *dst_at;
    const char *stage;
    size_t runs, bytes, stage_pitch;
    /* One for each run. Without channels only whole lines are written, so the pieces of a run must
     * overlap or meet at a line's edge, and be marked if they are its first or its last. */
    struct channel *channels;
    bool first, last;
};

#endif

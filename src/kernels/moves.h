/* What the copy kernels are told. Every offset and step here counts bytes. */
#ifndef MDL_KERNELS_MOVES_H
#define MDL_KERNELS_MOVES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LINE_BYTES = 64, MAX_VECTOR_BYTES = 64 };

/* The address need not be valid, so it is not formed as a pointer. */
static inline void prefetch(const char *base, ptrdiff_t distance)
{
    __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)distance));
}

/* The pieces of source that the next tile reads. Kernels fetch them bit by bit as they move the
 * current tile, which keeps the memory busy; hardware prefetchers cannot guess such jumps. */
struct lookahead {
    const char *base;
    const ptrdiff_t *next, *end; /* Where the pieces start. */
    size_t piece_bytes;
    ptrdiff_t price, credit; /* A piece is fetched for every `price` bytes moved. */
};

static inline void look_ahead(struct lookahead *ahead, size_t moved)
{
    enum { FOR_READING = 0, INTO_L2 = 2 };
    if (!ahead)
        return;
    for (ahead->credit += (ptrdiff_t)moved; ahead->credit > 0 && ahead->next != ahead->end;
         ahead->credit -= ahead->price) {
        const char *piece = ahead->base + *ahead->next++;
        for (size_t at = 0; at < ahead->piece_bytes; at += LINE_BYTES)
            __builtin_prefetch(piece + at, FOR_READING, INTO_L2);
        __builtin_prefetch(piece + ahead->piece_bytes - 1, FOR_READING, INTO_L2);
    }
}

/* Rows that start at listed offsets, each of `count` items that lie a constant step apart. */
struct rows {
    size_t rows;
    const ptrdiff_t *dst_at, *src_at;
    size_t count;
    ptrdiff_t dst_step, src_step;
    /* How far off the rows are that will be copied next. What lies there is prefetched, unless 0.
     */
    ptrdiff_t dst_ahead, src_ahead;
};

/* A slice of a transposition: item j of destination row i is item i of source row j. */
struct strip {
    char *dst;
    const char *src;
    const ptrdiff_t *dst_at, *src_at; /* Where the rows start. */
    size_t dst_rows, src_rows;        /* A vector kernel takes exactly one block of dst_rows. */
    size_t lead;                      /* The first j at which a block's stores are aligned. */
    const struct cell *cell;
    struct lookahead *ahead;
};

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
    size_t count; /* Replaces that of the rows. */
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

/* Runs of `bytes` to be streamed from a staging buffer, which has a spare line at both ends. */
struct flush {
    char *dst;
    const ptrdiff_t *dst_at;
    const char *stage; /* The runs lie end to end. */
    size_t runs, bytes;
    struct channel *channels;
    size_t channel_step;     /* 0 if the runs share one channel, else 1. */
    struct lookahead *ahead; /* May be NULL. */
};

#endif

/* What the copy kernels are told. Every offset and step here counts bytes. */
#ifndef MDL_KERNELS_MOVES_H
#define MDL_KERNELS_MOVES_H

#include "kernels/lookahead.h"

enum { SEGMENT = 16, MAX_VECTOR_BYTES = 64 };

/* Rows that start at listed offsets, each of `count` elements that lie a constant step apart. */
struct rows {
    size_t rows;
    const ptrdiff_t *dst_at, *src_at;
    size_t count;
    ptrdiff_t dst_step, src_step;
};

/* A step of a shuffle makes one vector, or three from at most half as many windows each. */
enum { MAX_WINDOWS = 8, TRIPLE = 3, MAX_LOADS = TRIPLE * MAX_WINDOWS / 2, NOT_PICKED = 0x80 };

/* What a kernel moves as a unit: an element, a contiguous run of them, or a pixel. */
struct cell {
    size_t bytes;
    ptrdiff_t dst_step, src_step; /* To the next cell in a row of that side. */
    /* Or 0. How far on a kernel prefetches by itself: in the source, or for a transposition, from
     * the start of each row of the destination. */
    ptrdiff_t lead;

    /* The rest is for kernels that rearrange the bytes of `per_step` cells at once. */
    size_t per_step;
    size_t vectors; /* That they fill, */
    size_t windows; /* the loads for each, or how many planes to join, */
    ptrdiff_t window_at[MAX_LOADS], last_window; /* and where each load starts. */
    ptrdiff_t plane_step;
    uint64_t stored; /* A bit for each byte of a vector that belongs to the cells. */
    uint8_t picks[MAX_LOADS][MAX_VECTOR_BYTES];
};

/* Streamed tiles that overlap meet at the edges of the destination's lines: a tile leaves to the
 * one before it what precedes the first edge at or after column `from`, and stops at the first edge
 * at or after column `to`. Either is SIZE_MAX where there is no such tile. */
struct seams {
    size_t from, to;
};

/* A matrix of cells. Cell j of row i goes to dst + dst_at[i] + j * dst_step. It comes from
 *     src + src_at[i] + j * src_step, or for a kernel that transposes from
 *     src + src_at[j] + i * src_step.
 * It has at least one of the kernel's blocks in each direction. The last block backs up to end
 * where the tile does, since moving a cell twice is harmless. */
struct tile {
    char *dst;
    const char *src;
    const ptrdiff_t *dst_at, *src_at;
    ptrdiff_t src_pitch; /* Or 0. If a transposition has one, src_at[j] is j times it. */
    size_t rows, columns;
    const struct cell *cell;
    const char *src_end;     /* Nothing may be read from here on. */
    struct lookahead *ahead; /* Or nullptr. */
    bool streams;            /* Whole lines may bypass the cache. */
    struct seams seams;      /* Read only by what streams. */
};

/* Cell j of row i goes to i * dst_pitch + j * width, from j * src_pitch + i * width. The rows
 * must fill a segment and the columns a vector. If a vector is one segment, 4 x 4 cells also do. */
struct transposition {
    size_t rows, columns;
    ptrdiff_t dst_pitch, src_pitch;
};

/* Cell j of row i of a matrix in memory changes places with cell i of row j of one in the cache.
 * Both may be the same square. */
struct swap {
    char *cold, *hot;
    size_t cold_pitch, hot_pitch;
    size_t rows, columns; /* Of the cold one. */
    size_t width;         /* A power of 2, up to SEGMENT. */
};

/* The cells in `bytes` from `left` on change places with those before `right_end`, in reverse. */
struct mirror {
    char *left, *right_end;
    size_t bytes;
    size_t width;                      /* Up to SEGMENT. */
    ptrdiff_t left_ahead, right_ahead; /* How far off to prefetch. */
};

/* Bytes that are contiguous on both sides. */
struct run {
    char *dst;
    const char *src;
    size_t bytes;
};

/* The same run of each of many rows. Its place and length are multiples of STREAMED_WORD. */
enum { STREAMED_WORD = 4 };
struct track {
    ptrdiff_t dst; /* In the first row. */
    const char *src;
    ptrdiff_t src_step;
    size_t bytes;
};

/* Stores that bypass the cache. A line costs a read from memory unless it is written whole, so the
 * unfinished last line of a run waits here in case the next run adjoins.  */
struct stream {
    struct lookahead *ahead; /* Or nullptr. */
    char *end;
    size_t waiting;
    char seam[2 * LINE_BYTES]; /* The end of one run, then the start of the next. */
};

static inline void start_stream(struct stream *stream)
{
    stream->ahead = nullptr;
    stream->end = nullptr;
    stream->waiting = 0;
}

#endif

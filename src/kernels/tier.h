/* One instruction set's kernels. tier.c and the *_loops.c files are compiled once for each. */
#ifndef MDL_KERNELS_TIER_H
#define MDL_KERNELS_TIER_H

#include "kernels/conversion_steps.h"
#include "kernels/moves.h"
#include "kernels/points.h"

struct trapezoid;

typedef void move_loop(char *dst, const char *src, const struct rows *rows, size_t element_bytes);
typedef void tile_kernel(const struct tile *tile);
typedef void small_kernel(char *dst, const char *src, const struct transposition *matrix);
typedef void trapezoid_kernel(char *dst, const char *src, const struct trapezoid *trapezoid);
typedef void swap_loop(const struct swap *swap);
typedef size_t
mirror_loop(const struct mirror *mirror); /* Returns the bytes done: all but a few. */
typedef void stream_loop(struct stream *stream, const struct run *runs, size_t count);
typedef void track_loop(char *dst, ptrdiff_t dst_step, size_t rows, const struct track *tracks,
                        size_t count);

/* Writes what still waits, and orders all streamed stores before later ones. */
typedef void stream_ending(struct stream *stream);

/* The kernels that move elements one at a time, for one class of sizes. */
struct mover {
    move_loop *rows;
    tile_kernel *transposed;
};

/* The kernels that transpose in registers, for one width of cells. nullptr where there is none. */
struct transposer {
    tile_kernel *exact;
    tile_kernel *widened;  /* For cells that are shorter than the width. */
    tile_kernel *streamer; /* For rows of one vector or one line. */
};

/* The same for a whole matrix. In a trapezoid the rows of the destination are dense, and so are the
 * columns of the source. */
struct matrix_transposer {
    small_kernel *small;
    trapezoid_kernel *trapezoid;
};

enum { LEAST_COLLECTED = 8 }; /* Cells this wide are streamed row by row, at any alignment. */
enum { FEW_WAYS = 4 }; /* A split into so many planes has the registers to write whole lines. */
enum { MOVERS = 12 };
enum { CELL_WIDTHS = 5 }; /* 1, 2, 4, 8 and 16 bytes */

struct tier {
    const char *name;
    const struct tier *narrower;
    size_t vector_bytes;
    size_t window_bytes; /* 0 if the tier cannot shuffle bytes. */
    bool masks_stores, streams;
    point_loop *map_points;
    const struct conversion_steps *conversion_steps;
    const struct mover *movers;
    const struct transposer *transposers;           /* By the logarithm of the width. */
    tile_kernel *const *splitters, *const *joiners; /* By the logarithm of the ways. */
    tile_kernel *const
        *odd_joiners;              /* By the planes, below SEGMENT. nullptr where there is none. */
    tile_kernel *const *shufflers; /* For 1 to 8 windows, then for triples of 1 to 4. */
    tile_kernel *const *vector_shufflers; /* For rows of whole vectors, from 1 to 4 windows. */
    tile_kernel *moves, *runs; /* Cell by cell, and for rows that are contiguous on both sides. */
    tile_kernel *gather;       /* As `runs`, for cells of one byte and rows that are far apart. */
    const struct matrix_transposer *matrix_transposers; /* By the logarithm of the width. */
    trapezoid_kernel *copy_trapezoid;                   /* For rows that are dense on both sides. */
    swap_loop *swap;
    mirror_loop *mirror;                           /* nullptr if the tier cannot shuffle bytes. */
    tile_kernel *stream_cells, *stream_transposed; /* Streamers for cells of whole segments. */
    track_loop *stream_tracks;
    stream_loop *stream;
    stream_ending *end_stream;
};

/* The classes are 1, then each power of 2 and the sizes below the next, then 64 and more. */
static inline const struct mover *mover_for(const struct tier *tier, size_t bytes)
{
    size_t doublings = 63 - (size_t)__builtin_clzll(bytes);
    size_t position = doublings ? 2 * doublings - is_power_of_2(bytes) : 0;
    return &tier->movers[position < MOVERS ? position : MOVERS - 1];
}

extern const struct tier mdli_tier_scalar, mdli_tier_sse2, mdli_tier_avx2, mdli_tier_avx512,
    mdli_tier_neon;

#endif

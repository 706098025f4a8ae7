/* One instruction set's kernels. tier.c and the *_loops.c files are compiled once for each. */
#ifndef MDL_KERNELS_TIER_H
#define MDL_KERNELS_TIER_H

#include "kernels/conversion_steps.h"
#include "kernels/moves.h"
#include "kernels/points.h"

/* Maps whole blocks of points from `begin` on, and returns where it stopped: before `end` if less
 * than a block is left, or if the next block holds a bad point. A plain block is one point. */
typedef size_t point_loop(const struct points *points, const struct formula *formula, size_t begin,
                          size_t end, bool stream);

typedef void move_loop(char *dst, const char *src, const struct rows *rows, size_t element_bytes);
typedef void strip_loop(const struct strip *strip);

/* `end` may be NULL if no window passes the end of the source. */
typedef void shuffle_loop(char *dst, const char *src, const struct rows *rows,
                          const struct shuffle *shuffle, const struct source_end *end);

typedef void flush_loop(const struct flush *flush);

/* Writes what waits in the channels, and orders all streamed stores before later ones. */
typedef void drain_loop(struct channel *channels, size_t count);

/* The kernels that move elements one at a time, for one class of sizes. */
struct mover {
    move_loop *rows;
    strip_loop *strip;
};

/* The kernels that transpose in registers, for one width of cells. NULL where there is none. */
struct transposer {
    strip_loop *exact;
    strip_loop *panelled; /* The same, but its source is a panel. */
    strip_loop *widened;
};

enum { MOVERS = 12 };
enum { CELL_WIDTHS = 5 }; /* 1, 2, 4, 8 and 16 bytes */

struct tier {
    const char *name;
    const struct tier *narrower;
    size_t vector_bytes;
    size_t segment_bytes; /* 0 if the tier cannot permute bytes. */
    bool masks_stores, streams;
    point_loop *const *point_loops;
    const struct conversion_steps *conversion_steps;
    const struct mover *movers;
    const struct transposer *transposers; /* By the logarithm of the width. */
    strip_loop *gather;                   /* Fills the panel at `dst` with the strip's source. */
    shuffle_loop *shuffle;
    flush_loop *flush;
    drain_loop *drain;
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

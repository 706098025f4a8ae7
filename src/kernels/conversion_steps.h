/* The kernels that conversions are chained from. Each turns one dense array into another. */
#ifndef MDL_KERNELS_CONVERSION_STEPS_H
#define MDL_KERNELS_CONVERSION_STEPS_H

#include "kernels/conversion_types.h"

/* Where the scale and bias come from. */
enum factors {
    ONE_PAIR,
    ONE_FINITE_PAIR, /* Which makes no NaN of an integer. */
    LISTED_PAIRS,
};

struct step_options {
    enum factors factors;
    bool truncates;
    /* In the scaling type: one pair, as the bits of 8 bytes of lanes, or one for each number. */
    uint64_t scale, bias;
    const char *scales, *biases;
    uint64_t lowest, highest;       /* For a clamp, as bits of its type. */
    ptrdiff_t dst_ahead, src_ahead; /* How far off the lines are that are prefetched. */
    /* For a step that picks: the distance between its numbers, and the shuffle that widens four. */
    size_t src_step;
    uint8_t picks[16];
};

/* Takes at least step_block() numbers, at any alignment. The arrays must not overlap, unless they
 * are the same whole blocks, and those are few or aligned. */
typedef void conversion_step(char *dst, const char *src, size_t count,
                             const struct step_options *options);

SPECIALISED size_t step_block(size_t vector_bytes, size_t dst_bytes)
{
    return dst_bytes == 1 ? vector_bytes : vector_bytes / 2;
}

/* Most entries are null. Where only a type's width matters, its unsigned integer stands for it. */
struct conversion_steps {
    /* By source and destination. Integers wrap, but from a type to itself they are clamped. */
    conversion_step *plain[REAL_TYPES][TYPES];
    conversion_step *scaled[REAL_TYPES][REAL_TYPES];
    /* These scale by one pair, and read up to 16 bytes from the fourth last number on. */
    conversion_step *picked[MDL_TYPE_UINT16 + 1][REAL_TYPES];
    conversion_step *swap[REAL_TYPES];
};

#endif

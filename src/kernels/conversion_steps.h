/* The kernels that conversions are chained from. Each turns one dense array into another. */
#ifndef MDL_KERNELS_CONVERSION_STEPS_H
#define MDL_KERNELS_CONVERSION_STEPS_H

#include "kernels/conversion_types.h"

struct step_options {
    const char *scales, *biases; /* One of each for each number, in the scaling type; or NULL, */
    double scale, bias;          /* and then these serve for all. */
    bool truncates;
    uint64_t lowest, highest; /* For a clamp, as bits of its type. */
};

/* Takes at least step_block() numbers, at any alignment. The arrays must not overlap. */
typedef void conversion_step(char *dst, const char *src, size_t count,
                             const struct step_options *options);

SPECIALISED size_t step_block(size_t vector_bytes, size_t dst_bytes)
{
    return dst_bytes == 1 ? vector_bytes : vector_bytes / 2;
}

/* Most entries are NULL. Where only a type's width matters, its unsigned integer stands for it. */
struct conversion_steps {
    /* By source and destination. Integers wrap, but from a type to itself they are clamped. */
    conversion_step *plain[REAL_TYPES][TYPES];
    conversion_step *scaled[REAL_TYPES][REAL_TYPES];
    conversion_step *swap[REAL_TYPES];
};

#endif

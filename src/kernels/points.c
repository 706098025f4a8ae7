/* Deals a batch out between the vector kernels and the plain ones. */
#include "kernels/points.h"

#include "base/arithmetic.h"
#include "kernels/tuning.h"

/* With 2^(l-1) < d <= 2^l, the multiplier ceil(2^(N+l) / d) has N + 1 bits and errs by less than
 * 1/d for every dividend below 2^N (Granlund and Montgomery, 1994). N is 31 or 63. */
struct reciprocal mdli_reciprocal(uint64_t divisor, uint64_t limit)
{
    bool narrow = limit <= (uint64_t)1 << 31;
    unsigned l = log2_up(divisor);
    if (is_power_of_2(divisor))
        return (struct reciprocal){.shift = l, .narrow = narrow};
    unsigned bits = (narrow ? 31 : 63) + l;
    /* Long division of 2^bits - 1, as many bits at a time as the remainder leaves room for. */
    uint64_t quotient = 0;
    uint64_t rest = 0;
    for (unsigned left = bits, take = MIN(left, 63); left > 0; take = MIN(left, MIN(64 - l, 63))) {
        rest = ((rest + 1) << take) - 1;
        quotient = quotient << take | rest / divisor;
        rest %= divisor;
        left -= take;
    }
    return (struct reciprocal){
        .multiplier = quotient + 1, .shift = narrow ? bits : l, .narrow = narrow};
}

size_t mdli_map_points(enum point_kernel kernel, const struct points *points,
                       const struct formula *formula)
{
    enum { FEWEST_VECTOR_POINTS = 16, FEWEST_TO_ALIGN = 512 };
    point_loop *plain = mdli_tier_scalar.point_loops[kernel];
    size_t done = 0;
    if (points->count >= FEWEST_VECTOR_POINTS && points->rank > 0) {
        const struct tuning *tuning = mdli_tuning();
        bool inverse = kernel >= STRIDED_INDICES;
        const int64_t *output = inverse ? points->axes[0] : points->offsets;
        bool stream = points->count > tuning->stream_above / sizeof *output / (points->rank + 1);
        if (points->count >= FEWEST_TO_ALIGN)
            done =
                plain(points, formula, 0, -(uintptr_t)output % LINE_BYTES / sizeof *output, false);
        /* Narrower tiers have shorter blocks. */
        for (const struct tier *tier = tuning->tier;
             tier->narrower && points->count - done >= FEWEST_VECTOR_POINTS; tier = tier->narrower)
            done = tier->point_loops[kernel](points, formula, done, points->count, stream);
    }
    /* The plain loop takes the tail, or finds the bad point in the block that was refused. */
    return plain(points, formula, done, points->count, false);
}

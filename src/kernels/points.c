/* Deals a batch out between the vector kernels and the plain ones. */
#include "kernels/points.h"

#include "base/arithmetic.h"
#include "kernels/tuning.h"

/* With 2^(l-1) < d <= 2^l, the multiplier ceil(2^(N+l) / d) has N + 1 bits and errs by less than
 * 1/d for every dividend below 2^N (Granlund and Montgomery, 1994). N is 15, 31 or 63.
 *
 * A quotient below 2^30 can be estimated from the dividend's top 32 bits. Those that are left out
 * are worth less than 1/4, and rounding the multiplier down loses less than 1/2. */
struct reciprocal mdli_reciprocal(uint64_t divisor, uint64_t limit)
{
    const bool narrow = limit <= NARROW_LIMIT;
    const unsigned l = log2_up(divisor);
    if (is_power_of_2(divisor))
        return (struct reciprocal){.method = BY_SHIFT, .shift = l, .narrow = narrow};
    if (narrow) {
        const unsigned bits = (limit <= 1 << 15 ? 15 : 31) + l;
        return (struct reciprocal){.method = BY_PRODUCT,
                                   .multiplier = (UINT64_C(1) << bits) / divisor + 1,
                                   .shift = bits,
                                   .narrow = true};
    }
    const unsigned top = log2_up(limit);
    if (top < l + 30)
        return (struct reciprocal){.method = BY_ESTIMATE,
                                   .multiplier = (UINT64_MAX >> (63 - top)) / divisor,
                                   .shift = top - 32};
    /* Long division of 2^(63+l) - 1, as many bits at a time as the remainder leaves room for. */
    uint64_t quotient = 0;
    uint64_t rest = 0;
    for (unsigned left = 63 + l, take = 63; left > 0; take = MIN(left, 64 - l)) {
        rest = ((rest + 1) << take) - 1;
        quotient = quotient << take | rest / divisor;
        rest %= divisor;
        left -= take;
    }
    return (struct reciprocal){.method = BY_LONG_PRODUCT, .multiplier = quotient + 1, .shift = l};
}

size_t mdli_map_points(enum point_kernel kernel, const struct points *points,
                       const struct formula *formula)
{
    enum { FEWEST_VECTOR_POINTS = 16, FEWEST_TO_ALIGN = 512 };
    point_loop *plain = mdli_tier_scalar.map_points;
    size_t done = 0;
    if (points->count >= FEWEST_VECTOR_POINTS && points->rank > 0) {
        const struct tuning *tuning = mdli_tuning();
        const int64_t *output = kernel >= STRIDED_INDICES ? points->axes[0] : points->offsets;
        bool stream = points->count > tuning->stream_above / sizeof *output / (points->rank + 1);
        if (points->count >= FEWEST_TO_ALIGN)
            done = plain(kernel, points, formula, 0,
                         -(uintptr_t)output % LINE_BYTES / sizeof *output, false);
        /* Narrower tiers have shorter blocks. */
        for (const struct tier *tier = tuning->tier;
             tier->narrower && points->count - done >= FEWEST_VECTOR_POINTS; tier = tier->narrower)
            done = tier->map_points(kernel, points, formula, done, points->count, stream);
    }
    /* The plain loop takes the tail, or finds the bad point in the block that was refused. */
    return done == points->count ? done
                                 : plain(kernel, points, formula, done, points->count, false);
}

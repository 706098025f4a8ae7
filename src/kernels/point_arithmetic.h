/* Sums, products and quotients of a block of points, by constants. */
#ifndef MDL_KERNELS_POINT_ARITHMETIC_H
#define MDL_KERNELS_POINT_ARITHMETIC_H

#include "kernels/point_blocks.h"

SPECIALISED vec plus(const struct block *block, vec v, int64_t term)
{
    return block->narrow ? (vec)((narrow_vec)v + (uint32_t)term) : v + (uint64_t)term;
}

/* Adds `factor` times the values, which fit 32 bits if `small`. Few CPUs multiply 64-bit lanes. */
SPECIALISED void add_multiple(const struct block *block, vec sums[VECTORS],
                              const vec values[VECTORS], uint64_t factor, bool small)
{
    if (block->narrow) {
        EACH_VECTOR (v)
            sums[v] = (vec)((narrow_vec)sums[v] + (narrow_vec)values[v] * (uint32_t)factor);
    } else if (LANES > 1 && small && factor <= UINT32_MAX) {
        EACH_VECTOR (v)
            sums[v] += vec_multiply_32(values[v], vec_of(factor));
    } else if (LANES > 1 && small && 0 - factor <= UINT32_MAX) {
        EACH_VECTOR (v)
            sums[v] -= vec_multiply_32(values[v], vec_of(0 - factor));
    } else if (LANES > 1 && small) {
        EACH_VECTOR (v)
            sums[v] += vec_multiply_32(values[v], vec_of(factor)) +
                       (vec_multiply_32(values[v], vec_of(factor >> 32)) << 32);
    } else {
        EACH_VECTOR (v)
            sums[v] += values[v] * factor;
    }
}

/* All ones in the lanes that are negative. */
SPECIALISED vec where_negative(vec v)
{
    return 0 - (v >> 63);
}

/* The high half of a 64-bit product, from four 32-bit ones. */
SPECIALISED vec multiply_high(vec a, uint64_t factor)
{
    vec low = vec_of(factor);
    vec high = vec_of(factor >> 32);
    vec middle = vec_multiply_32(a >> 32, low) + (vec_multiply_32(a, low) >> 32);
    vec other_middle = vec_multiply_32(a, high) + (middle & UINT32_MAX);
    return vec_multiply_32(a >> 32, high) + (middle >> 32) + (other_middle >> 32);
}

/* For wide blocks. Leaves the remainders in place of the dividends. */
SPECIALISED void divide(const struct block *block, vec rests[VECTORS], uint64_t divisor,
                        const struct reciprocal *by, vec quotients[VECTORS])
{
    const vec multiplier = vec_of(by->multiplier);
    if (by->method == BY_PRODUCT) {
        EACH_VECTOR (v) {
            quotients[v] = vec_multiply_32(rests[v], multiplier) >> by->shift;
            rests[v] -= vec_multiply_32(quotients[v], vec_of(divisor));
        }
    } else if (by->method == BY_SHIFT) {
        EACH_VECTOR (v) {
            quotients[v] = rests[v] >> by->shift;
            rests[v] &= divisor - 1;
        }
    } else if (by->method == BY_ESTIMATE) {
        EACH_VECTOR (v)
            quotients[v] = (vec_multiply_32(rests[v] >> by->shift, multiplier) >> 33) + 1;
        add_multiple(block, rests, quotients, 0 - divisor, true);
        EACH_VECTOR (v) {
            const vec too_high = where_negative(rests[v]);
            quotients[v] += too_high;
            rests[v] += too_high & divisor;
        }
    } else {
        EACH_VECTOR (v) {
            quotients[v] = multiply_high(rests[v] + rests[v], by->multiplier) >> by->shift;
            rests[v] -= quotients[v] * divisor;
        }
    }
}

/* How many periods of a jump lie before each position. In a narrow block, either all
 * divisions that multiply are `in_lane`, or none is. */
SPECIALISED void count_periods(const struct block *block, const vec positions[VECTORS],
                               const struct jump *jump, bool in_lane, vec counts[VECTORS])
{
    const struct reciprocal *by = &jump->reciprocal;
    if (!block->narrow) {
        vec rests[VECTORS];
        EACH_VECTOR (v)
            rests[v] = positions[v];
        divide(block, rests, (uint64_t)jump->period, by, counts);
    } else if (by->method == BY_SHIFT) {
        EACH_VECTOR (v)
            counts[v] = (vec)((narrow_vec)positions[v] >> by->shift);
    } else if (in_lane) {
        EACH_VECTOR (v)
            counts[v] = (vec)((narrow_vec)positions[v] * (uint32_t)by->multiplier >> by->shift);
    } else {
        EACH_VECTOR (v) {
            vec products[2];
            EACH (k, 2)
                products[k] = vec_multiply_32(vec_widen(positions[v], k), vec_of(by->multiplier));
            counts[v] =
                (vec)((narrow_vec)vec_halves(products[0], products[1], true) >> (by->shift - 32));
        }
    }
}

#endif

/* Choices that a fuzzer's bytes steer while they last, and a seed after that. */
#ifndef TESTS_SUPPORT_DICE_H
#define TESTS_SUPPORT_DICE_H

#include "support/random.h"

#include <stddef.h>

typedef struct dice {
    const uint8_t *bytes;
    size_t bytes_left;
    uint64_t seed;
} dice;

/* A number from `low` to `high`, both included. */
static inline int64_t roll(dice *d, int64_t low, int64_t high)
{
    if (d->bytes_left == 0)
        return random_between(&d->seed, low, high);
    uint64_t range = (uint64_t)high - (uint64_t)low;
    uint64_t bits = 0;
    for (uint64_t rest = range; rest && d->bytes_left; rest >>= 8, d->bytes_left--)
        bits = bits << 8 | *d->bytes++;
    return (int64_t)((uint64_t)low + (range == UINT64_MAX ? bits : bits % (range + 1)));
}

/* A number from 0 to `count` - 1. */
static inline size_t pick(dice *d, size_t count)
{
    return (size_t)roll(d, 0, (int64_t)count - 1);
}

static inline bool one_in(dice *d, size_t count)
{
    return pick(d, count) == count - 1;
}

/* A number that is not negative: tiny, beside a power of two, or of any length in bits. */
static inline int64_t roll_magnitude(dice *d)
{
    if (!one_in(d, 2))
        return roll(d, 0, 4);
    int64_t all_ones = INT64_MAX >> roll(d, 0, 62);
    if (one_in(d, 3))
        return roll(d, 0, all_ones);
    return (int64_t)(((uint64_t)all_ones + (uint64_t)roll(d, -1, 2)) & INT64_MAX);
}

/* The same with either sign, INT64_MIN included. */
static inline int64_t roll_extreme(dice *d)
{
    int64_t magnitude = roll_magnitude(d);
    return one_in(d, 3) ? -magnitude - 1 : magnitude;
}

/* A number from 0 to `limit` - 1, often at either end. */
static inline int64_t roll_below(dice *d, int64_t limit)
{
    if (one_in(d, 2))
        return roll(d, 0, limit - 1);
    int64_t distance = roll_magnitude(d) % limit;
    return one_in(d, 2) ? distance : limit - 1 - distance;
}

/* The numbers 0 to `count` - 1 in any order. */
static inline void roll_permutation(dice *d, size_t count, size_t *items)
{
    for (size_t k = 0; k < count; k++) {
        size_t other = k - pick(d, k + 1);
        items[k] = k;
        items[k] = items[other];
        items[other] = k;
    }
}

#endif

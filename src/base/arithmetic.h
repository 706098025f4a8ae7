/* Integer arithmetic that cannot overflow unnoticed. */
#ifndef MDL_BASE_ARITHMETIC_H
#define MDL_BASE_ARITHMETIC_H

#include <stdint.h>

/* Both evaluate their arguments twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* The absolute value, which exists for INT64_MIN too. */
static inline uint64_t magnitude(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* 0 <= value < limit, for a limit that is not negative. */
static inline bool is_below(int64_t value, int64_t limit)
{
    return (uint64_t)value < (uint64_t)limit;
}

static inline uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
}

static inline uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b > 1) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return b == 1 ? 1 : a;
}

static inline bool is_power_of_2(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* The least k with 2^k >= value. */
static inline unsigned log2_up(uint64_t value)
{
    return value <= 1 ? 0 : 64 - (unsigned)__builtin_clzll(value - 1);
}

/* Where share number `part` begins when `total` items are dealt into `parts` even shares. */
static inline uint64_t share_start(uint64_t total, uint64_t part, uint64_t parts)
{
    return total / parts * part + MIN(part, total % parts);
}

#endif

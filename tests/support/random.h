/* Seeded random numbers that are the same on every platform. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

/* SplitMix64: any state, 0 included, is a good seed. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* A number from `low` to `high`, both included. */
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high)
{
    uint64_t choices = (uint64_t)high - (uint64_t)low + 1;
    uint64_t bits = random_next(state);
    return (int64_t)((uint64_t)low + (choices ? bits % choices : bits));
}

#endif

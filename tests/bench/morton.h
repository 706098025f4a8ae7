/* The user-defined layout that the benchmarks time: a square in Z order. */
#ifndef TESTS_BENCH_MORTON_H
#define TESTS_BENCH_MORTON_H

#include "support/make.h"
#include "support/require.h"

static inline int64_t spread_bits(int64_t x)
{
    x = (x | x << 8) & 0x00ff00ff;
    x = (x | x << 4) & 0x0f0f0f0f;
    x = (x | x << 2) & 0x33333333;
    return (x | x << 1) & 0x55555555;
}

static inline int64_t gather_bits(int64_t x)
{
    x &= 0x55555555;
    x = (x | x >> 1) & 0x33333333;
    x = (x | x >> 2) & 0x0f0f0f0f;
    x = (x | x >> 4) & 0x00ff00ff;
    return (x | x >> 8) & 0xffff;
}

static inline int64_t morton_offset(void *, const int64_t *index)
{
    return 2 * spread_bits(index[0]) + spread_bits(index[1]);
}

static inline bool morton_index(void *, int64_t offset, int64_t *index)
{
    index[0] = gather_bits(offset >> 1);
    index[1] = gather_bits(offset);
    return true;
}

static inline int64_t morton_span(void *side)
{
    return *(int64_t *)side * *(int64_t *)side;
}

static inline bool morton_is_unique(void *)
{
    return true;
}

/* Held. `side` is a power of two up to 2^16. A table that is not `complete` is the least one. */
static inline mdl_mapping *morton(int64_t side, bool complete)
{
    const mdl_layout_table table = {
        .struct_size = sizeof table,
        .offset = morton_offset,
        .required_span_size = morton_span,
        .index = complete ? morton_index : nullptr,
        .is_unique = complete ? morton_is_unique : nullptr,
    };
    int64_t *context = scratch(1, sizeof side);
    *context = side;
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_custom(SHAPE(side, side), &table, context, &m) == MDL_OK, nullptr);
    return hold(m);
}

#endif

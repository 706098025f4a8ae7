/* The least that a call into a shared library can cost: a function pointer, and the sums. */
#ifndef TESTS_BENCH_BASELINES_H
#define TESTS_BENCH_BASELINES_H

#include <stddef.h>
#include <stdint.h>

typedef struct bare_mapping {
    int64_t (*offset)(const struct bare_mapping *m, const int64_t *index);
    size_t rank;
    int64_t strides[4];
} bare_mapping;

/* Row-major, at ranks 1 to 4. */
bare_mapping bare_layout(size_t rank, const int64_t *extents);
int64_t bare_offset(const bare_mapping *m, const int64_t *index);

#endif

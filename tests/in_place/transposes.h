/* A check of one large transposition, through the public calls, that needs no second array. */
#ifndef TESTS_IN_PLACE_TRANSPOSES_H
#define TESTS_IN_PLACE_TRANSPOSES_H

#include "support/make.h"

#include <stdint.h>

/* Transposes a row-major matrix of `rows` x `columns` in place, and checks every element. */
static inline bool transposes(uint64_t *items, int64_t rows, int64_t columns, size_t threads)
{
    const size_t bytes = (size_t)(rows * columns) * sizeof *items;
    for (int64_t k = 0; k < rows * columns; k++)
        items[k] = (uint64_t)k;
    mdl_plan *plan;
    if (mdl_plan_copy(left(SHAPE(rows, columns)), right(SHAPE(rows, columns)), sizeof *items,
                      &plan) != MDL_OK)
        return false;
    bool right_so_far = mdl_plan_run_threads(plan, items, bytes, items, bytes, threads) == MDL_OK;
    mdl_plan_free(plan);
    for (int64_t column = 0; column < columns; column++)
        for (int64_t row = 0; row < rows; row++)
            right_so_far &= *items++ == (uint64_t)(row * columns + column);
    return right_so_far;
}

#endif

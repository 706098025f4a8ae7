/* The one search behind uniqueness, overlap and the inverse of interleaved strides: is there an x
 * with 0 <= x[k] <= bound[k] and sum coefficient[k] * x[k] = target? */
#ifndef MDL_SHAPE_SOLVER_H
#define MDL_SHAPE_SOLVER_H

#include <mdlayout/mdlayout.h>

enum {
    SOLVER_MAX_TERMS = 2 * MDL_MAX_RANK,
    SOLVER_DEFAULT_WORK = 1 << 18, /* A few milliseconds. */
};

struct term {
    uint64_t coefficient;
    uint64_t bound;
};

/* A run of terms. Its sums are multiples of `unit`, and are counted in that unit. */
struct solver_node {
    uint64_t unit;
    uint64_t most;                    /* The highest sum. */
    struct solver_node *high, *low;   /* Its larger and smaller terms; NULL for a single term. */
    uint64_t high_weight, low_weight; /* Their units in this one: coprime. */
    uint64_t inverse;                 /* Of high_weight, modulo low_weight. */
    size_t first, count;
};

struct solver {
    uint64_t work; /* Steps left; mdli_solve() spends them. */
    uint64_t solution[SOLVER_MAX_TERMS];
    size_t node_count;
    struct solver_node nodes[2 * SOLVER_MAX_TERMS];
};

/* Joins neighbours whose sums are those of one term, and returns how many terms are left. That
 * speeds up the search, but `solution` then no longer belongs to the original terms. */
size_t mdli_merge_terms(size_t count, struct term *terms);

/* Coefficients must be positive and descending, and the highest sum must fit uint64_t. */
void mdli_prepare_solver(struct solver *solver, size_t count, const struct term *terms);

mdl_answer mdli_solve(struct solver *solver, uint64_t target);

#endif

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

struct budget {
    uint64_t steps_left;
    bool (*keep_going)(void *context); /* May be nullptr. */
    void *context;
};

static inline struct budget budget_of(uint64_t max_work)
{
    return (struct budget){.steps_left = max_work ? max_work : SOLVER_DEFAULT_WORK};
}

/* Takes one step, unless none is left. */
static inline bool spend(struct budget *budget)
{
    if (budget->keep_going && budget->steps_left % SOLVER_DEFAULT_WORK == 0 &&
        !budget->keep_going(budget->context))
        *budget = (struct budget){.steps_left = 0};
    if (budget->steps_left == 0)
        return false;
    budget->steps_left--;
    return true;
}

/* A run of terms, cut into its larger and its smaller ones. Each side's sums are counted in units
 * of its own gcd. Node k is the one that is cut before term k. */
struct solver_node {
    uint64_t high_weight, low_weight; /* The sides' units in that of the whole run: coprime. */
    uint64_t inverse;                 /* Of high_weight, modulo low_weight. */
    uint64_t high_most, low_most;     /* The highest sums. */
    uint8_t high, low;                /* The sides' nodes; 0 for a single term. */
    bool high_first;                  /* The side with fewer terms fails sooner. */
};

struct solver_run {
    uint64_t unit, most;
    size_t node;
};

struct solver {
    struct budget budget; /* mdli_solve() spends it. */
    uint64_t solution[SOLVER_MAX_TERMS];
    struct solver_run all;
    struct solver_node nodes[SOLVER_MAX_TERMS];
};

/* Joins neighbours whose sums are those of one term, and returns how many terms are left. That
 * speeds up the search, but `solution` then no longer belongs to the original terms. */
size_t mdli_merge_terms(size_t count, struct term *terms);

/* Coefficients must be positive and descending, and the highest sum must fit uint64_t. */
void mdli_prepare_solver(struct solver *solver, size_t count, const struct term *terms);

mdl_answer mdli_solve(struct solver *solver, uint64_t target);

#endif

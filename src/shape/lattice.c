#include "shape/lattice.h"

#include "base/compiler.h"
#include "shape/axes.h"

bool mdli_lattice_is_nested(const struct lattice *lattice)
{
    uint64_t reach = 1;
    for (size_t k = lattice->count; k-- > 0;)
        if (!reach_clears(&reach, lattice->terms[k].bound + 1, lattice->terms[k].coefficient))
            return false;
    return !lattice->repeats;
}

bool mdli_lattice_is_gap_free(const struct lattice *lattice)
{
    uint64_t reach = 0;
    for (size_t k = lattice->count; k-- > 0;) {
        if (lattice->terms[k].coefficient > reach + 1)
            return false;
        reach += lattice->terms[k].coefficient * lattice->terms[k].bound;
    }
    return true;
}

size_t mdli_join_terms(const struct lattice *lattice, struct term *joined, uint8_t *joined_of)
{
    size_t count = 0;
    for (size_t k = lattice->count; k-- > 0;) {
        const struct term term = lattice->terms[k];
        size_t j = 0;
        while (j < count &&
               !stride_continues((int64_t)joined[j].bound + 1, (int64_t)joined[j].coefficient,
                                 (int64_t)term.coefficient))
            j++;
        if (j < count)
            joined[j].bound += (joined[j].bound + 1) * term.bound;
        else
            joined[count++] = term;
        joined_of[k] = (uint8_t)j;
    }
    /* The solver wants them descending. */
    for (size_t k = 0; k < lattice->count; k++)
        joined_of[k] = (uint8_t)(count - 1 - joined_of[k]);
    for (size_t j = 0; j < count / 2; j++) {
        const struct term term = joined[j];
        joined[j] = joined[count - 1 - j];
        joined[count - 1 - j] = term;
    }
    return count;
}

mdl_answer mdli_lattice_holds(struct lattice *lattice, uint64_t target, struct budget *budget)
{
    struct solver solver;
    solver.budget = *budget;
    lattice->count = mdli_merge_terms(lattice->count, lattice->terms);
    mdli_prepare_solver(&solver, lattice->count, lattice->terms);
    const mdl_answer answer = mdli_solve(&solver, target);
    *budget = solver.budget;
    return answer;
}

/* Two indices collide if their difference d, which is not 0, has sum d[k] * stride[k] = 0. Take
 * each k in turn as the first place where d is not 0. Then d[k] runs from 1 to its bound and every
 * later d from minus to plus its bound; shifted to start at 0, they are the solver's unknowns. */
OUT_OF_LINE static mdl_answer search_collision(const struct lattice *lattice, uint64_t max_work)
{
    struct term joined[MDL_MAX_RANK];
    uint8_t joined_of[MDL_MAX_RANK];
    const size_t joined_count = mdli_join_terms(lattice, joined, joined_of);
    struct solver solver;
    solver.budget = budget_of(max_work);
    uint64_t reach = 0;
    uint64_t size = 1;
    mdl_answer answer = MDL_NO;
    for (size_t k = joined_count; k-- > 0;) {
        struct term first = joined[k];
        uint64_t later_reach = reach;
        reach += first.coefficient * first.bound;
        size *= first.bound + 1;
        if (size > reach + 1)
            return MDL_YES;
        if (first.coefficient > later_reach || answer == MDL_UNKNOWN)
            continue;
        struct term terms[MDL_MAX_RANK];
        size_t count = 0;
        if (first.bound > 1)
            terms[count++] =
                (struct term){.coefficient = first.coefficient, .bound = first.bound - 1};
        for (size_t j = k + 1; j < joined_count; j++)
            terms[count++] =
                (struct term){.coefficient = joined[j].coefficient, .bound = 2 * joined[j].bound};
        mdli_prepare_solver(&solver, mdli_merge_terms(count, terms), terms);
        answer = mdli_solve(&solver, later_reach - first.coefficient);
        if (answer == MDL_YES)
            break;
    }
    return answer;
}

mdl_answer mdli_lattice_collides(const struct lattice *lattice, uint64_t max_work)
{
    if (lattice->repeats)
        return MDL_YES;
    if (mdli_lattice_is_nested(lattice))
        return MDL_NO;
    return search_collision(lattice, max_work);
}

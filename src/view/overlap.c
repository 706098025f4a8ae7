/* Whether two mappings in one buffer share an element. */
#include "base/compiler.h"
#include "mapping/custom.h"
#include "mapping/strided.h"
#include "mapping/walk.h"
#include "shape/strides.h"

/* Adds the offsets of `m` to a lattice, if they form one. `*lowest` is its lowest offset. */
static bool add_offsets(struct lattice *lattice, const mdl_mapping *m, int64_t *lowest,
                        int64_t *span)
{
    *lowest = 0;
    *span = m->span;
    if (has_strides(m)) {
        mdli_lattice_add(lattice, m->rank, m->extents, strides_of(m));
        return true;
    }
    if (m->kind == MDL_LAYOUT_BLAS_PACKED || promises(m, EXHAUSTIVE)) {
        mdli_lattice_add(lattice, 1, &m->span, (int64_t[]){1});
        return true;
    }
    int64_t strides[MDL_MAX_RANK];
    int64_t origin;
    if (!promises(m, STRIDED) || m->layout->strides(m, strides) != MDL_OK ||
        measure_strides(m->rank, m->extents, strides, span, &origin) != MDL_OK)
        return false;
    *lowest = m->origin - origin;
    mdli_lattice_add(lattice, m->rank, m->extents, strides);
    return true;
}

/* In both searches, offset x of `walked` is offset x + `shift` of the other mapping, modulo 2^64:
 * what wraps around lands far outside any span. */
static mdl_status search_lattice(const mdl_mapping *walked, struct solver *solver, uint64_t shift,
                                 mdl_answer *found)
{
    struct walk walk = {.m = walked};
    while (*found == MDL_NO && walk_on(&walk))
        *found = mdli_solve(solver, (uint64_t)walk.offset + shift);
    return walk.status;
}

static mdl_status search_set(const mdl_mapping *walked, const mdl_mapping *other, uint64_t shift,
                             mdl_answer *found)
{
    struct offset_set set;
    TRY(mdli_collect_offsets(other, &set));
    struct walk walk = {.m = walked};
    while (*found == MDL_NO && walk_on(&walk))
        if (mdli_offset_set_has(&set, (int64_t)((uint64_t)walk.offset + shift)))
            *found = MDL_YES;
    free(set.pages);
    return walk.status;
}

/* For mappings whose spans meet, with `b` placed `distance` elements after `a`. */
OUT_OF_LINE static mdl_status search(const mdl_mapping *a, const mdl_mapping *b, uint64_t distance,
                                     uint64_t max_work, mdl_answer *found)
{
    struct lattice lattice;
    lattice_init(&lattice, 0, NULL, NULL);
    int64_t a_lowest, a_span, b_lowest, b_span;
    bool a_is_regular = add_offsets(&lattice, a, &a_lowest, &a_span);
    bool b_is_regular = add_offsets(&lattice, b, &b_lowest, &b_span);
    struct solver solver;
    mdli_prepare_solver(&solver, mdli_merge_terms(lattice.count, lattice.terms), lattice.terms);
    if (a_is_regular && b_is_regular) {
        /* A lattice is symmetric, so counting b's down from its top turns x = y + distance into
         * one sum. If that is negative, it wraps around to more than any sum. */
        solver.work = max_work ? max_work : SOLVER_DEFAULT_WORK;
        uint64_t b_highest = (uint64_t)(b_lowest + b_span - 1);
        *found = mdli_solve(&solver, distance + b_highest - (uint64_t)a_lowest);
        return MDL_OK;
    }
    if ((!a_is_regular && !can_walk(a, max_work)) || (!b_is_regular && !can_walk(b, max_work))) {
        *found = MDL_UNKNOWN;
        return MDL_OK;
    }
    solver.work = max_work ? max_work : 4 * (uint64_t)WALK_DEFAULT_WORK;
    if (a_is_regular)
        return search_lattice(b, &solver, distance - (uint64_t)a_lowest, found);
    if (b_is_regular)
        return search_lattice(a, &solver, 0 - distance - (uint64_t)b_lowest, found);
    return search_set(b, a, distance, found);
}

mdl_status mdl_overlap(const mdl_mapping *a, int64_t a_offset, const mdl_mapping *b,
                       int64_t b_offset, uint64_t max_work, mdl_answer *answer)
{
    REQUIRE(a && b && answer, MDL_ERROR_NULL_POINTER);
    const mdl_mapping *first = a_offset <= b_offset ? a : b;
    const mdl_mapping *second = a_offset <= b_offset ? b : a;
    uint64_t distance = (uint64_t)MAX(a_offset, b_offset) - (uint64_t)MIN(a_offset, b_offset);
    mdl_answer found = MDL_NO;
    if (distance < (uint64_t)first->span && second->size > 0)
        TRY(search(first, second, distance, max_work, &found));
    *answer = found;
    return MDL_OK;
}

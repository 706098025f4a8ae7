#include "mapping/strided_batch.h"

#include "base/compiler.h"
#include "shape/strides.h"

mdl_status mdli_strided_offsets(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    struct formula formula = {
        .extents = m->extents, .strides = mapping_state(m), .origin = m->origin};
    *bad = mdli_map_points(STRIDED_OFFSETS, points, &formula);
    return *bad == points->count ? MDL_OK : MDL_ERROR_INDEX_OUT_OF_RANGE;
}

/* Nested strides make an offset a number in a mixed radix. */
static mdl_status divide(const mdl_mapping *m, const struct lattice *lattice,
                         const struct points *points, size_t *bad)
{
    const int64_t *strides = mapping_state(m);
    struct digit digits[MDL_MAX_RANK];
    size_t count = 0;
    uint64_t below = (uint64_t)m->span;
    for (; count < lattice->count; count++) {
        struct term term = lattice->terms[count];
        size_t axis = lattice->axes[count];
        digits[count] = (struct digit){axis, term.coefficient, term.bound, strides[axis] < 0, {0}};
        digits[count].reciprocal = mdli_reciprocal(term.coefficient, below);
        below = term.coefficient;
    }
    /* A unit axis is a digit that is always 0: what is left after the others. */
    for (size_t r = 0; r < m->rank; r++)
        if (m->extents[r] == 1)
            digits[count++] = (struct digit){r, 1, 0, false, {0}};
    struct formula formula = {.digits = digits, .span = m->span};
    bool dense = m->size == m->span && m->origin == 0;
    *bad = mdli_map_points(dense ? DENSE_INDICES : STRIDED_INDICES, points, &formula);
    return *bad == points->count ? MDL_OK : why_no_index(m, points->offsets[*bad]);
}

/* Interleaved strides, such as (2,3):(3,2), need a search for each offset. */
OUT_OF_LINE static mdl_status search(const mdl_mapping *m, const struct lattice *lattice,
                                     const struct points *points, size_t *bad)
{
    TRY(mdli_require_unique(m, 0));
    const int64_t *strides = mapping_state(m);
    struct solver solver;
    mdli_prepare_solver(&solver, lattice->count, lattice->terms);
    for (size_t k = 0; k < points->count; k++) {
        solver.work = SOLVER_DEFAULT_WORK;
        mdl_answer found = mdli_solve(&solver, (uint64_t)points->offsets[k]);
        if (found != MDL_YES) {
            *bad = k;
            return found == MDL_NO ? why_no_index(m, points->offsets[k]) : MDL_ERROR_UNDECIDED;
        }
        int64_t index[MDL_MAX_RANK];
        for (size_t r = 0; r < m->rank; r++)
            index[r] = 0;
        for (size_t t = 0; t < lattice->count; t++) {
            size_t axis = lattice->axes[t];
            int64_t steps = (int64_t)solver.solution[t];
            index[axis] = strides[axis] < 0 ? m->extents[axis] - 1 - steps : steps;
        }
        set_point(points, k, index);
    }
    return MDL_OK;
}

mdl_status mdli_strided_indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, mapping_state(m));
    if (mdli_lattice_is_nested(&lattice))
        return divide(m, &lattice, points, bad);
    return search(m, &lattice, points, bad);
}

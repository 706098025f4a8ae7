#include "shape/inverse.h"

#include "base/compiler.h"

void mdli_digits_of(const struct lattice *lattice, uint64_t limit, struct digit *digits)
{
    for (size_t k = 0; k < lattice->count; k++) {
        const struct term term = lattice->terms[k];
        digits[k] = (struct digit){.weight = term.coefficient, .most = term.bound};
        digits[k].reciprocal = mdli_reciprocal(term.coefficient, limit);
        limit = term.coefficient;
    }
}

/* Nested strides make an offset a number in a mixed radix. */
OUT_OF_LINE static size_t divide(const struct lattice *lattice, const int64_t *extents,
                                 const int64_t *strides, int64_t span, const struct points *points)
{
    struct digit digits[MDL_MAX_RANK];
    mdli_digits_of(lattice, (uint64_t)span, digits);
    size_t count = 0;
    int64_t size = 1;
    int64_t signs = 0;
    for (; count < lattice->count; count++) {
        const size_t axis = lattice->axes[count];
        digits[count].axis = (uint8_t)axis;
        digits[count].reversed = strides[axis] < 0;
        signs |= strides[axis];
        size *= extents[axis];
    }
    for (size_t r = 0; count < points->rank; r++)
        if (extents[r] == 1)
            digits[count++] = unit_digit(r);
    const struct formula formula = {.digits = digits, .span = span};
    return mdli_map_points(size == span && signs >= 0 && count > 0 ? DENSE_INDICES
                                                                   : STRIDED_INDICES,
                           points, &formula);
}

/* Interleaved strides, such as (2,3):(3,2), need a search for each offset. It solves for the terms
 * that axes form by continuing each other, and then divides those among their axes. */
OUT_OF_LINE static mdl_status search(const struct lattice *lattice, const int64_t *extents,
                                     const int64_t *strides, int64_t span,
                                     const struct points *points, size_t *bad)
{
    struct term joined[MDL_MAX_RANK];
    uint8_t joined_of[MDL_MAX_RANK];
    struct solver solver;
    mdli_prepare_solver(&solver, mdli_join_terms(lattice, joined, joined_of), joined);
    for (size_t k = 0; k < points->count; k++) {
        solver.budget = budget_of(0);
        mdl_answer found = mdli_solve(&solver, (uint64_t)points->offsets[k]);
        if (found != MDL_YES) {
            *bad = k;
            return found == MDL_NO ? why_no_index(points->offsets[k], span) : MDL_ERROR_UNDECIDED;
        }
        for (size_t r = 0; r < points->rank; r++)
            points->axes[r][k * points->step] = 0;
        for (size_t t = 0; t < lattice->count; t++) {
            const size_t axis = lattice->axes[t];
            const uint64_t weight =
                lattice->terms[t].coefficient / joined[joined_of[t]].coefficient;
            const int64_t steps = (int64_t)(solver.solution[joined_of[t]] / weight) % extents[axis];
            points->axes[axis][k * points->step] =
                strides[axis] < 0 ? extents[axis] - 1 - steps : steps;
        }
    }
    return MDL_OK;
}

mdl_status mdli_invert_strides(const int64_t *extents, const int64_t *strides, int64_t span,
                               bool is_unique, const struct points *points, size_t *bad)
{
    struct lattice lattice;
    lattice_init(&lattice, points->rank, extents, strides);
    if (mdli_lattice_is_nested(&lattice)) {
        *bad = divide(&lattice, extents, strides, span, points);
        return *bad == points->count ? MDL_OK : why_no_index(points->offsets[*bad], span);
    }
    if (!is_unique)
        TRY(uniqueness_status(mdli_lattice_collides(&lattice, 0)));
    return search(&lattice, extents, strides, span, points, bad);
}

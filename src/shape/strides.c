#include "shape/strides.h"

#include "base/compiler.h"

void mdli_lattice_add(struct lattice *lattice, size_t rank, const int64_t *extents,
                      const int64_t *strides)
{
    for (size_t r = 0; r < rank; r++) {
        struct term term = {magnitude(strides[r]), (uint64_t)extents[r] - 1};
        lattice->repeats |= term.bound > 0 && term.coefficient == 0;
        if (term.bound == 0 || term.coefficient == 0)
            continue;
        size_t k = lattice->count++;
        for (; k > 0 && lattice->terms[k - 1].coefficient < term.coefficient; k--) {
            lattice->terms[k] = lattice->terms[k - 1];
            lattice->axes[k] = lattice->axes[k - 1];
        }
        lattice->terms[k] = term;
        lattice->axes[k] = (uint8_t)r;
    }
}

bool mdli_lattice_is_nested(const struct lattice *lattice)
{
    uint64_t reach = 0;
    for (size_t k = lattice->count; k-- > 0;) {
        if (lattice->terms[k].coefficient <= reach)
            return false;
        reach += lattice->terms[k].coefficient * lattice->terms[k].bound;
    }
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

/* Two indices collide if their difference d, which is not 0, has sum d[k] * stride[k] = 0. Take
 * each k in turn as the first place where d is not 0. Then d[k] runs from 1 to its bound and every
 * later d from minus to plus its bound; shifted to start at 0, they are the solver's unknowns. */
OUT_OF_LINE static mdl_answer search_collision(const struct lattice *lattice, uint64_t work)
{
    struct solver solver;
    solver.work = work;
    uint64_t reach = 0;
    uint64_t size = 1;
    mdl_answer answer = MDL_NO;
    for (size_t k = lattice->count; k-- > 0;) {
        struct term first = lattice->terms[k];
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
            terms[count++] = (struct term){first.coefficient, first.bound - 1};
        for (size_t j = k + 1; j < lattice->count; j++)
            terms[count++] =
                (struct term){lattice->terms[j].coefficient, 2 * lattice->terms[j].bound};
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
    return search_collision(lattice, max_work ? max_work : SOLVER_DEFAULT_WORK);
}

bool mdli_find_pitch(size_t rank, const int64_t *extents, const int64_t *strides, mdl_order order,
                     int64_t *pitch)
{
    bool empty = false;
    for (size_t r = 0; r < rank; r++)
        empty |= extents[r] == 0;
    size_t fastest = kth_fastest(0, rank, order);
    int64_t width = rank ? extents[fastest] : 1;
    if (!empty && width > 1 && strides[fastest] != 1)
        return false;
    *pitch = width;
    int64_t expected = width;
    bool pitch_is_known = false;
    for (size_t k = 1; k < rank; k++) {
        size_t r = kth_fastest(k, rank, order);
        if (!empty && extents[r] > 1) {
            if (!pitch_is_known && strides[r] > width)
                expected = *pitch = strides[r];
            pitch_is_known = true;
            if (strides[r] != expected)
                return false;
        }
        if (multiply_overflows(expected, extents[r], &expected))
            return false;
    }
    return true;
}

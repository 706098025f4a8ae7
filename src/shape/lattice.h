/* The arithmetic of strided index sets. */
#ifndef MDL_SHAPE_LATTICE_H
#define MDL_SHAPE_LATTICE_H

#include <stdckdint.h>

#include "shape/shape.h"
#include "shape/solver.h"

/* Adds how far an axis reaches to the sum on its side of the origin. */
static inline bool reach_overflows(int64_t extent, int64_t stride, int64_t *above, int64_t *below)
{
    int64_t reach;
    return ckd_mul(&reach, extent - 1, stride) ||
           (reach >= 0 ? ckd_add(above, *above, reach) : ckd_sub(below, *below, reach));
}

/* The span of a non-empty shape with these strides, and how far above its lowest offset the index
 * of all zeros lies. */
static inline mdl_status measure_strides(size_t rank, const int64_t *extents,
                                         const int64_t *strides, int64_t *span, int64_t *origin)
{
    int64_t above = 1;
    int64_t below = 0;
    for (size_t r = 0; r < rank; r++)
        REQUIRE(!reach_overflows(extents[r], strides[r], &above, &below), MDL_ERROR_OVERFLOW);
    *origin = below;
    return ckd_add(span, above, below) ? MDL_ERROR_OVERFLOW : MDL_OK;
}

/* The offsets of one or two non-empty strided mappings, measured from the lowest: one term for each
 * axis that moves, by descending |stride|. Signs do not change a set of offsets. */
struct lattice {
    size_t count;
    bool repeats; /* An axis of extent 2 or more has stride 0, and is left out. */
    struct term terms[SOLVER_MAX_TERMS];
    uint8_t axes[SOLVER_MAX_TERMS];
};

/* `axis` is the caller's name for the term. */
static inline void lattice_add(struct lattice *lattice, int64_t extent, int64_t stride, size_t axis)
{
    const struct term term = {.coefficient = magnitude(stride), .bound = (uint64_t)extent - 1};
    lattice->repeats |= term.bound > 0 && term.coefficient == 0;
    if (term.bound == 0 || term.coefficient == 0)
        return;
    size_t k = lattice->count++;
    for (; k > 0 && lattice->terms[k - 1].coefficient < term.coefficient; k--) {
        lattice->terms[k] = lattice->terms[k - 1];
        lattice->axes[k] = lattice->axes[k - 1];
    }
    lattice->terms[k] = term;
    lattice->axes[k] = (uint8_t)axis;
}

static inline void lattice_init(struct lattice *lattice, size_t rank, const int64_t *extents,
                                const int64_t *strides)
{
    lattice->count = 0;
    lattice->repeats = false;
    for (size_t r = 0; r < rank; r++)
        lattice_add(lattice, extents[r], strides[r], r);
}

/* Whether each stride exceeds the reach of all smaller ones. The mapping is then unique, and plain
 * division inverts it. */
bool mdli_lattice_is_nested(const struct lattice *lattice);

bool mdli_lattice_is_gap_free(const struct lattice *lattice);

/* Joins the terms of one mapping that continue each other, wherever they stand, and returns how
 * many that leaves. Term k becomes part of joined[joined_of[k]]. */
size_t mdli_join_terms(const struct lattice *lattice, struct term *joined, uint8_t *joined_of);

/* Whether an offset of the lattice is `target`. Its terms are merged on the way. */
mdl_answer mdli_lattice_holds(struct lattice *lattice, uint64_t target, struct budget *budget);

static inline mdl_status uniqueness_status(mdl_answer collides)
{
    REQUIRE(collides != MDL_UNKNOWN, MDL_ERROR_UNDECIDED);
    return collides == MDL_NO ? MDL_OK : MDL_ERROR_NOT_UNIQUE;
}

/* Whether two indices share an offset. `max_work` 0 means the default budget. */
mdl_answer mdli_lattice_collides(const struct lattice *lattice, uint64_t max_work);

/* Whether a column- or row-major layout has these offsets if its fastest axis takes up `*pitch`
 * elements. The pitch is the fastest extent wherever no padding is needed. An empty shape
 * passes nullptr for its strides. */
static inline bool find_pitch(size_t rank, const int64_t *extents, const int64_t *strides,
                              mdl_order order, int64_t *pitch)
{
    size_t fastest = kth_fastest(0, rank, order);
    int64_t width = rank ? extents[fastest] : 1;
    if (strides && width > 1 && strides[fastest] != 1)
        return false;
    *pitch = width;
    int64_t expected = width;
    bool pitch_is_known = false;
    for (size_t k = 1; k < rank; k++) {
        size_t r = kth_fastest(k, rank, order);
        if (strides && extents[r] > 1) {
            if (!pitch_is_known && strides[r] > width)
                expected = *pitch = strides[r];
            pitch_is_known = true;
            if (strides[r] != expected)
                return false;
        }
        if (ckd_mul(&expected, expected, extents[r]))
            return false;
    }
    return true;
}

#endif

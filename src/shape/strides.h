/* The arithmetic of strided index sets. */
#ifndef MDL_SHAPE_STRIDES_H
#define MDL_SHAPE_STRIDES_H

#include "shape/shape.h"
#include "shape/solver.h"

/* The span of a non-empty shape with these strides, and how far above its lowest offset the index
 * of all zeros lies. */
static inline mdl_status measure_strides(size_t rank, const int64_t *extents,
                                         const int64_t *strides, int64_t *span, int64_t *origin)
{
    int64_t above = 1;
    int64_t below = 0;
    for (size_t r = 0; r < rank; r++) {
        int64_t reach;
        REQUIRE(!multiply_overflows(extents[r] - 1, strides[r], &reach), MDL_ERROR_OVERFLOW);
        REQUIRE(reach >= 0 ? !add_overflows(above, reach, &above)
                           : !__builtin_sub_overflow(below, reach, &below),
                MDL_ERROR_OVERFLOW);
    }
    *origin = below;
    return add_overflows(above, below, span) ? MDL_ERROR_OVERFLOW : MDL_OK;
}

/* The offsets of one or two non-empty strided mappings, measured from the lowest: one term for each
 * axis that moves, by descending |stride|. Signs do not change a set of offsets. */
struct lattice {
    size_t count;
    bool repeats; /* An axis of extent 2 or more has stride 0, and is left out. */
    struct term terms[SOLVER_MAX_TERMS];
    uint8_t axes[SOLVER_MAX_TERMS];
};

void mdli_lattice_add(struct lattice *lattice, size_t rank, const int64_t *extents,
                      const int64_t *strides);

static inline void lattice_init(struct lattice *lattice, size_t rank, const int64_t *extents,
                                const int64_t *strides)
{
    lattice->count = 0;
    lattice->repeats = false;
    mdli_lattice_add(lattice, rank, extents, strides);
}

/* Whether each stride exceeds the reach of all smaller ones. The mapping is then unique, and plain
 * division inverts it. */
bool mdli_lattice_is_nested(const struct lattice *lattice);

bool mdli_lattice_is_gap_free(const struct lattice *lattice);

/* Whether two indices share an offset. `max_work` 0 means the default budget. */
mdl_answer mdli_lattice_collides(const struct lattice *lattice, uint64_t max_work);

/* Whether a column- or row-major layout has these offsets if its fastest axis takes up `*pitch`
 * elements. The pitch is the fastest extent wherever no padding is needed. */
bool mdli_find_pitch(size_t rank, const int64_t *extents, const int64_t *strides, mdl_order order,
                     int64_t *pitch);

#endif

/* Blocked layouts: each coordinate is written in a mixed radix, and each digit has a stride.
 *
 * 3 channels x 2 pixels in channel blocks of 2 have the levels (2, 1), (2, 4) for the channel and
 * (2, 2) for the pixel, so (2, 1) lies at 0 * 1 + 1 * 4 + 1 * 2. A window keeps its parent's levels
 * and starts at a later position. Besides the levels as given, a mapping holds each axis as jumps
 * (see shape/radix.h), and the digits that take an offset apart. */
#ifndef MDL_LAYOUT_BLOCKED_STATE_H
#define MDL_LAYOUT_BLOCKED_STATE_H

#include "mapping/draft.h"
#include "shape/lattice.h"

/* One axis's share of a list of levels. Its coordinate 0 has the digits of `first`. */
struct given_axis {
    int64_t first;
    uint32_t first_level, count;
};

/* The state is one stride for each axis, as PLAIN wants, then this, then the arrays in its order.
 */
struct sizes {
    int64_t base; /* Of the piece. */
    int64_t skew; /* How far the lowest offset lies above that of the whole blocks around it. */
    uint32_t levels, jumps;
    uint32_t digits; /* 0 if division cannot invert the mapping, or if it is PLAIN. */
    bool narrow;     /* As a formula for its offsets is. */
};

struct blocked {
    int64_t *strides;
    struct sizes *sizes;
    struct blocking *blocking;
    struct given_axis *axes;
    mdl_level *levels;
    struct jump *jumps;
    struct digit *digits;
};

static inline struct blocked blocked_of(const mdl_mapping *m)
{
    struct blocked b = {.strides = mapping_state(m)};
    b.sizes = (struct sizes *)(b.strides + m->rank);
    b.blocking = (struct blocking *)(b.sizes + 1);
    b.axes = (struct given_axis *)(b.blocking + m->rank);
    b.levels = (mdl_level *)(b.axes + m->rank);
    b.jumps = (struct jump *)(b.levels + b.sizes->levels);
    b.digits = (struct digit *)(b.jumps + b.sizes->jumps);
    return b;
}

static inline struct radix radix_of(const struct blocked *b, size_t axis)
{
    return (struct radix){.first = b->blocking[axis].first,
                          .stride = b->strides[axis],
                          .depth = b->blocking[axis].depth,
                          .jumps = b->jumps + b->blocking[axis].first_jump};
}

/* The arguments of a blocked mapping, gathered axis by axis. */
struct blueprint {
    size_t rank, level_count;
    int64_t extents[MDL_MAX_RANK];
    struct given_axis axes[MDL_MAX_RANK];
    mdl_level levels[MDL_MAX_LEVELS + MDL_MAX_RANK]; /* A view may ask for too many. */
};

static inline void add_axis(struct blueprint *plan, int64_t extent, int64_t first)
{
    plan->extents[plan->rank] = extent;
    plan->axes[plan->rank++] =
        (struct given_axis){.first = first, .first_level = (uint32_t)plan->level_count};
}

static inline void add_level(struct blueprint *plan, int64_t extent, int64_t stride)
{
    plan->levels[plan->level_count++] = (mdl_level){.extent = extent, .stride = stride};
    plan->axes[plan->rank - 1].count++;
}

mdl_status mdli_build_blocked(const struct blueprint *plan, mdl_mapping **out);

/* Returns a bit for each axis that has no stride. */
uint64_t mdli_blocked_strides(const mdl_mapping *m, int64_t *strides);

/* The offsets of the fewest whole blocks that hold the mapping. Term names count through the levels
 * of all axes. Returns whether the mapping has all of those offsets. */
bool mdli_enclosing_lattice(const mdl_mapping *m, struct lattice *lattice);

/* Works out the digits, if the levels are nested. Each axis reaches less far than its whole blocks,
 * by its `slack`. */
void mdli_find_digits(mdl_mapping *m, const int64_t *slack);

/* For the table. */
int64_t mdli_blocked_offset(const mdl_mapping *m, const int64_t *index);
mdl_status mdli_blocked_indices(const mdl_mapping *m, const struct points *points, size_t *bad);
mdl_status mdli_blocked_self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer);
mdl_answer mdli_blocked_windows_meet(const mdl_mapping *first, const mdl_mapping *second,
                                     uint64_t distance);
bool mdli_blocked_is_exhaustive(const mdl_mapping *m);
mdl_status mdli_blocked_from_parameters(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                        size_t count, const int64_t *numbers, mdl_mapping **out);
mdl_status mdli_blocked_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out);
mdl_status mdli_blocked_open_view(const mdl_mapping *m, struct draft *draft);
mdl_status mdli_blocked_finish_view(const struct draft *draft, mdl_mapping **out);
mdl_status mdli_blocked_slice(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
                              int64_t *shift);
mdl_status mdli_blocked_whole_blocks(const mdl_mapping *m, mdl_mapping **out, int64_t *shift);

#endif

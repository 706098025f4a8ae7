/* Blocked layouts: each coordinate is written in a mixed radix, and each digit has a stride.
 *
 * 3 channels x 2 pixels in channel blocks of 2 have the levels (2, 1), (2, 4) for the channel and
 * (2, 2) for the pixel, so (2, 1) lies at 0 * 1 + 1 * 4 + 1 * 2. A window keeps its parent's levels
 * and starts at a later position. Besides the levels as given, a mapping holds each axis as jumps
 * (see shape/radix.h), and the digits that take an offset apart. */
#include <string.h>

#include "base/compiler.h"
#include "layout/families.h"
#include "layout/strided.h"
#include "mapping/offset_set.h"
#include "mapping/walk.h"
#include "shape/axes.h"
#include "shape/inverse.h"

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
    uint32_t digits;   /* 0 if division cannot invert the mapping, or if it is PLAIN. */
    uint32_t is_dense; /* Whether the digits leave no gaps, and none is reversed. */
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

static struct blocked blocked_of(const mdl_mapping *m)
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

static void piece(const mdl_mapping *m, size_t k, struct piece *piece)
{
    (void)k;
    const struct blocked b = blocked_of(m);
    piece->base = b.sizes->base;
    piece->strides = b.strides;
    piece->blocking = b.blocking;
    piece->jumps = b.jumps;
}

static size_t count_pieces(const mdl_mapping *m, uint64_t max_work)
{
    (void)m;
    (void)max_work;
    return 1;
}

static inline struct radix radix_of(const struct blocked *b, size_t axis)
{
    return (struct radix){.first = b->blocking[axis].first,
                          .stride = b->strides[axis],
                          .depth = b->blocking[axis].depth,
                          .jumps = b->jumps + b->blocking[axis].first_jump};
}

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    const struct blocked b = blocked_of(m);
    uint64_t sum = (uint64_t)b.sizes->base;
    for (size_t r = 0; r < m->rank; r++)
        sum += radix_offset(radix_of(&b, r), index[r]);
    return (int64_t)sum;
}

/* Returns a bit for each axis that has no stride. */
static uint64_t find_strides(const mdl_mapping *m, int64_t *strides)
{
    const struct blocked b = blocked_of(m);
    uint64_t unstrided = 0;
    for (size_t r = 0; r < m->rank; r++)
        unstrided |= (uint64_t)!mdli_radix_stride(radix_of(&b, r), m->extents[r], &strides[r]) << r;
    return unstrided;
}

static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    return find_strides(m, found) ? MDL_ERROR_NOT_STRIDED : MDL_OK;
}

/* The offsets of the fewest whole blocks that hold the mapping. Term names count through the levels
 * of all axes. Returns whether the mapping has all of those offsets. */
static bool enclosing_lattice(const mdl_mapping *m, struct lattice *lattice)
{
    const struct blocked b = blocked_of(m);
    bool whole = true;
    lattice_init(lattice, 0, NULL, NULL);
    for (size_t r = 0, name = 0; r < m->rank; r++) {
        const struct radix radix = radix_of(&b, r);
        int64_t positions = 1;
        for (size_t k = 0; k <= radix.depth; k++) {
            const mdl_level level = mdli_radix_level(radix, m->extents[r], k);
            lattice_add(lattice, level.extent, level.stride, name++);
            positions *= level.extent;
        }
        whole &= positions == m->extents[r];
    }
    return whole;
}

/* Whether two indices collide in a box of whole blocks that lies inside the mapping. */
OUT_OF_LINE static bool collides_inside(const mdl_mapping *m, uint64_t max_work)
{
    const struct blocked b = blocked_of(m);
    struct lattice lattice;
    lattice_init(&lattice, 0, NULL, NULL);
    for (size_t r = 0; r < m->rank; r++) {
        const struct radix radix = radix_of(&b, r);
        struct strip_level levels[MDL_MAX_RANK];
        struct cutter cut = {.at = 0};
        for (size_t k = mdli_cut_strip(1, &radix, m->extents[r], &cut, levels); k-- > 0;)
            lattice_add(&lattice, levels[k].extent, radix_distance(radix, 0, levels[k].step), 0);
    }
    return mdli_lattice_collides(&lattice, max_work) == MDL_YES;
}

static mdl_status self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    struct lattice lattice;
    const bool whole = enclosing_lattice(m, &lattice);
    mdl_answer found = mdli_lattice_collides(&lattice, max_work);
    if (found != MDL_NO && !whole) {
        int64_t count = m->size;
        found = collides_inside(m, max_work) ? MDL_YES : MDL_UNKNOWN;
        if (found == MDL_UNKNOWN && can_walk(m, max_work)) {
            TRY(mdli_count_offsets(m, &count));
            found = answer_if(count < m->size);
        }
    }
    *answer = found;
    return MDL_OK;
}

/* Two windows onto one array with nested levels meet if their positions do on every axis. */
static mdl_answer windows_meet(const mdl_mapping *first, const mdl_mapping *second,
                               uint64_t distance)
{
    const struct blocked a = blocked_of(first), b = blocked_of(second);
    if (first->rank != second->rank || a.sizes->levels != b.sizes->levels ||
        memcmp(a.levels, b.levels, a.sizes->levels * sizeof *a.levels) != 0)
        return MDL_UNKNOWN;
    struct lattice lattice;
    lattice_init(&lattice, 0, NULL, NULL);
    uint64_t apart = distance + (uint64_t)second->origin - (uint64_t)first->origin;
    bool meet = true;
    for (size_t r = 0; r < first->rank; r++) {
        if (a.axes[r].count != b.axes[r].count)
            return MDL_UNKNOWN;
        int64_t from = a.axes[r].first, to = b.axes[r].first;
        meet &= from < to + second->extents[r] && to < from + first->extents[r];
        const mdl_level *level = a.levels + a.axes[r].first_level;
        for (const mdl_level *end = level + a.axes[r].count; level < end; level++) {
            lattice_add(&lattice, level->extent, level->stride, 0);
            apart -= (uint64_t)((to % level->extent - from % level->extent) * level->stride);
            from /= level->extent;
            to /= level->extent;
        }
    }
    /* What is left of `apart` is the distance between the two parents. */
    return apart == 0 && mdli_lattice_is_nested(&lattice) ? answer_if(meet) : MDL_UNKNOWN;
}

/* A broadcast axis changes nothing, and may be far too long to walk. */
static bool is_exhaustive(const mdl_mapping *m)
{
    struct lattice lattice;
    if (enclosing_lattice(m, &lattice))
        return mdli_lattice_is_gap_free(&lattice);
    const struct blocked b = blocked_of(m);
    mdl_slice slices[MDL_MAX_RANK];
    for (size_t r = 0; r < m->rank; r++)
        slices[r] =
            (mdl_slice){.kind = b.strides[r] || b.blocking[r].depth ? MDL_SLICE_ALL : MDL_SLICE_AT};
    mdl_mapping *once;
    int64_t count;
    if (mdl_submapping(m, m->rank, slices, &once, &count) != MDL_OK)
        return false;
    const bool exhaustive =
        is_known(once, UNIQUE)
            ? once->size == m->span
            : can_walk(once, 0) && mdli_count_offsets(once, &count) == MDL_OK && count == m->span;
    mdl_free(once);
    return exhaustive;
}

static mdl_status offsets(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    if (is_known(m, PLAIN))
        return mdli_plain_offsets(m, points, bad);
    const struct blocked b = blocked_of(m);
    uint64_t origin = (uint64_t)b.sizes->base;
    for (size_t r = 0; r < m->rank; r++)
        origin += (uint64_t)b.blocking[r].first * (uint64_t)b.strides[r];
    const struct formula formula = {.extents = m->extents,
                                    .strides = b.strides,
                                    .blocking = b.blocking,
                                    .jumps = b.jumps,
                                    .origin = (int64_t)origin};
    *bad = mdli_map_points(BLOCKED_OFFSETS, points, &formula);
    return *bad == points->count ? MDL_OK : MDL_ERROR_INDEX_OUT_OF_RANGE;
}

/* Interleaved levels, whose whole blocks are unique: takes each level for an axis of a strided
 * mapping, inverts that, and puts the digits together. */
OUT_OF_LINE static mdl_status invert_levels(const mdl_mapping *m, const struct points *points,
                                            size_t *bad)
{
    const struct blocked b = blocked_of(m);
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK], digits[MDL_MAX_RANK], span, origin;
    int64_t *axes[MDL_MAX_RANK];
    size_t count = 0;
    for (size_t r = 0; r < m->rank; r++)
        for (size_t k = 0; k <= b.blocking[r].depth && m->extents[r] > 1; k++, count++) {
            const mdl_level level = mdli_radix_level(radix_of(&b, r), m->extents[r], k);
            extents[count] = level.extent;
            strides[count] = level.stride;
            axes[count] = &digits[count];
        }
    TRY(measure_strides(count, extents, strides, &span, &origin));
    for (*bad = 0; *bad < points->count; ++*bad) {
        REQUIRE(is_below(points->offsets[*bad], m->span), MDL_ERROR_OFFSET_OUT_OF_SPAN);
        int64_t among_blocks = points->offsets[*bad] + b.sizes->skew;
        const struct points one = {
            .rank = count, .count = 1, .step = 1, .axes = axes, .offsets = &among_blocks};
        TRY(mdli_invert_strides(extents, strides, span, true, &one, &(size_t){0}));
        for (size_t r = 0, level = 0; r < m->rank; r++) {
            int64_t coordinate = m->extents[r] > 1 ? -b.blocking[r].first : 0, place = 1;
            for (size_t k = 0; k <= b.blocking[r].depth && m->extents[r] > 1; k++, level++) {
                coordinate += digits[level] * place;
                place *= extents[level];
            }
            REQUIRE(is_below(coordinate, m->extents[r]), MDL_ERROR_OFFSET_IN_GAP);
            points->axes[r][*bad * points->step] = coordinate;
        }
    }
    return MDL_OK;
}

OUT_OF_LINE static bool whole_blocks_are_unique(const mdl_mapping *m)
{
    struct lattice lattice;
    enclosing_lattice(m, &lattice);
    return mdli_lattice_collides(&lattice, 0) == MDL_NO;
}

static mdl_status indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    if (is_known(m, PLAIN))
        return mdli_plain_indices(m, points, bad);
    const struct blocked b = blocked_of(m);
    if (b.sizes->digits == 0) {
        if (whole_blocks_are_unique(m))
            return invert_levels(m, points, bad);
        TRY(mdli_require_unique(m, 0));
        return mdli_indices_by_walk(m, points, bad);
    }
    const struct formula formula = {.extents = m->extents,
                                    .blocking = b.blocking,
                                    .digits = b.digits,
                                    .digit_count = b.sizes->digits,
                                    .origin = b.sizes->skew,
                                    .span = m->span};
    *bad = mdli_map_points(b.sizes->is_dense ? DENSE_BLOCKED_INDICES : BLOCKED_INDICES, points,
                           &formula);
    return *bad == points->count ? MDL_OK : why_no_index(points->offsets[*bad], m->span);
}

/* Works out the digits, if the levels are nested. A ragged axis reaches less far than its whole
 * blocks, by `slack`, and the next stride need clear only what it does reach: so it is in a
 * block-cyclic piece of a matrix, whose last block of rows ends with the column. */
static void find_digits(mdl_mapping *m, const int64_t *slack)
{
    const struct blocked b = blocked_of(m);
    struct lattice lattice;
    enclosing_lattice(m, &lattice);
    mdli_digits_of(&lattice, (uint64_t)(m->span + b.sizes->skew), b.digits);
    uint8_t seen[MDL_MAX_RANK] = {0};
    uint64_t reach = 1, dense_weight = 1;
    bool dense = true;
    for (size_t k = lattice.count; k-- > 0;) {
        struct digit *digit = &b.digits[k];
        size_t r = 0, level = lattice.axes[k];
        for (; level > b.blocking[r].depth; level -= b.blocking[r++].depth + 1)
            digit->sum += b.blocking[r].depth > 0;
        const struct radix radix = radix_of(&b, r);
        digit->axis = (uint8_t)r;
        digit->reversed = mdli_radix_level(radix, m->extents[r], level).stride < 0;
        digit->place = level ? (uint64_t)radix.jumps[level - 1].period : radix.depth > 0;
        digit->closes = seen[r] == 0;
        digit->opens = seen[r]++ == radix.depth;
        dense &= digit->weight == dense_weight && !digit->reversed;
        dense_weight *= digit->most + 1;
        if (!reach_clears(&reach, digit->most + 1, digit->weight))
            return;
        reach -= digit->opens ? (uint64_t)slack[r] : 0;
    }
    if (lattice.repeats)
        return;
    m->known |= UNIQUE;
    b.sizes->is_dense = dense;
    b.sizes->digits = (uint32_t)lattice.count;
    for (size_t r = 0; r < m->rank; r++)
        if (m->extents[r] == 1)
            b.digits[b.sizes->digits++] = unit_digit(r);
}

/* Puts the lowest offset at 0. */
static void measure(mdl_mapping *m)
{
    const struct blocked b = blocked_of(m);
    int64_t slack[MDL_MAX_RANK];
    m->span = 1;
    for (size_t r = 0; r < m->rank; r++) {
        const struct radix radix = radix_of(&b, r);
        int64_t lowest, highest, below = 0, above = 0;
        mdli_radix_range(radix, m->extents[r], &lowest, &highest);
        for (size_t k = 0; k <= radix.depth; k++) {
            const mdl_level level = mdli_radix_level(radix, m->extents[r], k);
            *(level.stride < 0 ? &below : &above) += level.stride * (level.extent - 1);
        }
        b.sizes->base -= lowest;
        b.sizes->skew += lowest - below;
        slack[r] = above - highest;
        m->span += highest - lowest;
    }
    m->origin = offset(m, (int64_t[MDL_MAX_RANK]){0});
    find_digits(m, slack);
}

/* The arguments of a blocked mapping, gathered axis by axis. */
struct blueprint {
    size_t rank, level_count;
    int64_t extents[MDL_MAX_RANK];
    struct given_axis axes[MDL_MAX_RANK];
    mdl_level levels[MDL_MAX_LEVELS + MDL_MAX_RANK]; /* A view may ask for too many. */
};

static void add_axis(struct blueprint *plan, int64_t extent, int64_t first)
{
    plan->extents[plan->rank] = extent;
    plan->axes[plan->rank++] =
        (struct given_axis){.first = first, .first_level = (uint32_t)plan->level_count};
}

static void add_level(struct blueprint *plan, int64_t extent, int64_t stride)
{
    plan->levels[plan->level_count++] = (mdl_level){.extent = extent, .stride = stride};
    plan->axes[plan->rank - 1].count++;
}

static mdl_status check_blueprint(const struct blueprint *plan)
{
    int64_t size, extents[MDL_MAX_LEVELS], strides[MDL_MAX_LEVELS], span, origin;
    TRY(measure_shape(plan->rank, plan->extents, &size));
    REQUIRE(plan->level_count <= MDL_MAX_LEVELS, MDL_ERROR_TOO_MANY_LEVELS);
    size = size > 0;
    for (size_t k = 0; k < plan->level_count; k++) {
        extents[k] = plan->levels[k].extent;
        strides[k] = plan->levels[k].stride;
        REQUIRE(extents[k] > 0, MDL_ERROR_EMPTY_LEVEL);
    }
    for (size_t r = 0; r < plan->rank; r++) {
        const struct given_axis *axis = &plan->axes[r];
        int64_t positions = 1;
        for (size_t k = axis->first_level; k < axis->first_level + axis->count; k++)
            REQUIRE(!multiply_overflows(positions, extents[k], &positions), MDL_ERROR_OVERFLOW);
        REQUIRE(plan->extents[r] <= positions - axis->first, MDL_ERROR_LEVELS_TOO_SHORT);
        REQUIRE(!multiply_overflows(size, positions, &size), MDL_ERROR_OVERFLOW);
    }
    return measure_strides(plan->level_count, extents, strides, &span, &origin);
}

static mdl_status build(const struct blueprint *plan, mdl_mapping **out)
{
    TRY(check_blueprint(plan));
    const size_t rank = plan->rank;
    uint32_t most_jumps = 0;
    for (size_t k = 0; k < plan->level_count; k++)
        most_jumps += plan->levels[k].extent > 1;
    const size_t bytes = rank * (sizeof(int64_t) + sizeof(struct blocking) + sizeof *plan->axes) +
                         sizeof(struct sizes) + plan->level_count * sizeof *plan->levels +
                         most_jumps * sizeof(struct jump) +
                         (most_jumps + rank) * sizeof(struct digit);
    TRY(mdli_new_mapping(&mdli_blocked_layout, MDL_LAYOUT_BLOCKED, rank, plan->extents, bytes,
                         out));
    mdl_mapping *m = *out;
    *(struct sizes *)((int64_t *)mapping_state(m) + rank) =
        (struct sizes){.levels = (uint32_t)plan->level_count, .jumps = most_jumps};
    const struct blocked b = blocked_of(m);
    memcpy(b.axes, plan->axes, rank * sizeof *b.axes);
    memcpy(b.levels, plan->levels, plan->level_count * sizeof *b.levels);
    uint32_t jumps = 0;
    for (size_t r = 0; r < rank; r++) {
        const struct radix radix =
            mdli_radix_of(b.axes[r].count, b.levels + b.axes[r].first_level, b.axes[r].first,
                          m->size ? m->extents[r] : 0, b.jumps + jumps);
        b.strides[r] = radix.stride;
        b.blocking[r] = (struct blocking){
            .first = radix.first, .first_jump = jumps, .depth = (uint32_t)radix.depth};
        jumps += (uint32_t)radix.depth;
    }
    m->always = rank == 0 ? UNIQUE | EXHAUSTIVE | STRIDED : 0;
    m->known = m->always | (jumps == 0 ? PLAIN : 0);
    if (m->size > 0)
        measure(m);
    return MDL_OK;
}

mdl_status mdl_layout_blocked(size_t rank, const int64_t *extents, const size_t *level_counts,
                              const mdl_level *levels, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    TRY(check_rank(rank, extents));
    TRY(check_rank(rank, level_counts));
    struct blueprint plan = {.rank = 0};
    for (size_t r = 0; r < rank; r++) {
        REQUIRE(level_counts[r] <= MDL_MAX_LEVELS - plan.level_count, MDL_ERROR_TOO_MANY_LEVELS);
        REQUIRE(levels || level_counts[r] == 0, MDL_ERROR_NULL_POINTER);
        add_axis(&plan, extents[r], 0);
        for (size_t k = 0; k < level_counts[r]; k++, levels++)
            add_level(&plan, levels->extent, levels->stride);
    }
    return build(&plan, out);
}

static size_t levels_of(const mdl_mapping *m, size_t axis, int64_t *first, mdl_level *levels)
{
    const struct blocked b = blocked_of(m);
    *first = b.axes[axis].first;
    memcpy(levels, b.levels + b.axes[axis].first_level, b.axes[axis].count * sizeof *levels);
    return b.axes[axis].count;
}

/* Such as (3,2):((2:1,2:4),(2:2)), with "+5" after the levels of an axis that starts at 5. */
static void describe(const mdl_mapping *m, struct text *text)
{
    const struct blocked b = blocked_of(m);
    TEXT_APPEND(text, ":(");
    for (const struct given_axis *axis = b.axes; axis < b.axes + m->rank; axis++) {
        TEXT_APPEND(text, axis > b.axes ? ",(" : "(");
        for (const mdl_level *first = b.levels + axis->first_level, *level = first;
             level < first + axis->count; level++)
            TEXT_APPEND(text, "%s%" PRId64 ":%" PRId64, level > first ? "," : "", level->extent,
                        level->stride);
        TEXT_APPEND(text, ")");
        if (axis->first)
            TEXT_APPEND(text, "+%" PRId64, axis->first);
    }
    TEXT_APPEND(text, ")");
}

static size_t parameters(const mdl_mapping *m, int64_t *numbers)
{
    const struct blocked b = blocked_of(m);
    int64_t *next = numbers;
    for (const struct given_axis *axis = b.axes; axis < b.axes + m->rank; axis++) {
        *next++ = axis->first;
        *next++ = axis->count;
        for (size_t k = axis->first_level; k < axis->first_level + axis->count; k++) {
            *next++ = b.levels[k].extent;
            *next++ = b.levels[k].stride;
        }
    }
    return (size_t)(next - numbers);
}

static mdl_status from_parameters(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                  size_t count, const int64_t *numbers, mdl_mapping **out)
{
    (void)kind;
    struct blueprint plan = {.rank = 0};
    size_t at = 0;
    for (size_t r = 0; r < rank; r++) {
        REQUIRE(count - at >= 2 && numbers[at] >= 0 && (uint64_t)numbers[at + 1] < (count - at) / 2,
                MDL_ERROR_BAD_PARAMETERS);
        size_t levels = (size_t)numbers[at + 1];
        REQUIRE(levels <= MDL_MAX_LEVELS - plan.level_count, MDL_ERROR_TOO_MANY_LEVELS);
        add_axis(&plan, extents[r], numbers[at]);
        for (at += 2; levels > 0; levels--, at += 2)
            add_level(&plan, numbers[at], numbers[at + 1]);
    }
    return at == count ? build(&plan, out) : MDL_ERROR_BAD_PARAMETERS;
}

/* Reads the levels off each axis: one ends where the offsets stop following its stride. */
static mdl_status convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    (void)kind;
    struct blueprint plan = {.rank = 0};
    int64_t index[MDL_MAX_RANK] = {0};
    const bool strided = m->layout->strides(m, index) == MDL_OK;
    REQUIRE(strided || !(m->known & (SYMMETRIC | PARTIAL)), MDL_ERROR_NOT_CONVERTIBLE);
    REQUIRE(strided || can_walk(m, 0), MDL_ERROR_UNDECIDED);
    memset(index, 0, sizeof index);
    for (size_t r = 0; r < m->rank; index[r++] = 0) {
        const int64_t extent = m->extents[r];
        add_axis(&plan, extent, 0);
        for (int64_t step = 1, count = 0;
             step<extent; step = count> extent / step ? extent : step * count) {
            const int64_t most = (int64_t)divide_up((uint64_t)extent, (uint64_t)step);
            index[r] = step;
            const int64_t stride = m->size ? mdl_offset(m, index) - m->origin : 0;
            for (count = strided ? most : 2; count < most; count++) {
                index[r] = count * step;
                if ((uint64_t)mdl_offset(m, index) !=
                    (uint64_t)m->origin + (uint64_t)count * (uint64_t)stride)
                    break;
            }
            add_level(&plan, count, stride);
        }
    }
    return mdli_keep_if_equal(m, build(&plan, out), out);
}

/* Adds `count` coordinates of an axis of `m`, from `start` on, with the levels that it has. */
static void add_window(struct blueprint *plan, const mdl_mapping *m, size_t axis, int64_t start,
                       int64_t count, bool backwards)
{
    const struct blocked b = blocked_of(m);
    const struct given_axis *given = &b.axes[axis];
    int64_t positions = 1;
    add_axis(plan, count, given->first + start);
    for (size_t k = given->first_level; k < given->first_level + given->count; k++) {
        const mdl_level level = b.levels[k];
        if (level.extent > 1)
            add_level(plan, level.extent, backwards ? -level.stride : level.stride);
        positions *= level.extent;
    }
    /* Counted from the other end, each digit d becomes extent - 1 - d. */
    if (backwards)
        plan->axes[plan->rank - 1].first = positions - 1 - (given->first + start);
}

/* Keeps every step-th position of the last axis. Each level must lie wholly within a step, or hold
 * a whole number of steps, until one holds all that is kept. */
static mdl_status keep_every(struct blueprint *plan, int64_t step, int64_t count)
{
    struct given_axis *axis = &plan->axes[plan->rank - 1];
    mdl_level *levels = plan->levels + axis->first_level;
    while (step > 1) {
        const bool last = axis->first % levels->extent + (count - 1) * step < levels->extent;
        if (last || (levels->extent > step && levels->extent % step == 0)) {
            axis->first = (last ? axis->first % levels->extent : axis->first) / step;
            *levels = (mdl_level){.extent = last ? axis->first + count : levels->extent / step,
                                  .stride = levels->stride * step};
            axis->count = last ? 1 : axis->count;
            break;
        }
        if (step % levels->extent == 0) {
            step /= levels->extent;
            axis->first /= levels->extent;
        } else {
            REQUIRE(stride_continues(levels->extent, levels->stride, levels[1].stride),
                    MDL_ERROR_NEEDS_COPY);
            levels[1] =
                (mdl_level){.extent = levels->extent * levels[1].extent, .stride = levels->stride};
        }
        memmove(levels, levels + 1, --axis->count * sizeof *levels);
    }
    plan->level_count = axis->first_level + axis->count;
    return MDL_OK;
}

static mdl_status slice_view(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
                             int64_t *shift)
{
    struct blueprint plan = {.rank = 0};
    int64_t start[MDL_MAX_RANK];
    bool starts_at_end = false;
    for (size_t r = 0; r < m->rank; r++)
        TRY(check_slice(&slices[r], m->extents[r]));
    for (size_t r = 0; r < m->rank; r++) {
        const mdl_slice all = {.count = m->extents[r], .step = 1};
        const mdl_slice *slice = slices[r].kind == MDL_SLICE_ALL ? &all : &slices[r];
        start[r] = slice->first;
        starts_at_end |= slice->first == m->extents[r];
        if (slice->kind == MDL_SLICE_AT)
            continue;
        const int64_t step = slice->count > 1 ? slice->step : 1;
        add_window(&plan, m, r, slice->first, slice->count, step < 0);
        TRY(keep_every(&plan, (int64_t)magnitude(step), slice->count));
    }
    TRY(build(&plan, out));
    *shift = starts_at_end ? m->span : offset(m, start) - (*out)->origin;
    return MDL_OK;
}

static mdl_status open_view(const mdl_mapping *m, struct draft *draft)
{
    draft->unstrided = find_strides(m, draft->strides);
    return MDL_OK;
}

static mdl_status finish_view(const struct draft *draft, mdl_mapping **out)
{
    struct blueprint plan = {.rank = 0};
    for (size_t r = 0; r < draft->rank; r++) {
        const int lineage = (int)draft->lineage[r];
        const int64_t extent = draft->extents[r];
        if (lineage) {
            add_window(&plan, draft->source, (size_t)abs(lineage) - 1, lineage < 0 ? extent - 1 : 0,
                       extent, lineage < 0);
            continue;
        }
        add_axis(&plan, extent, 0);
        if (extent > 1)
            add_level(&plan, extent, draft->strides[r]);
    }
    return build(&plan, out);
}

static mdl_status whole_blocks(const mdl_mapping *m, mdl_mapping **out, int64_t *shift)
{
    const struct blocked b = blocked_of(m);
    struct blueprint plan = {.rank = 0};
    int64_t start[MDL_MAX_RANK];
    for (size_t r = 0; r < m->rank; r++) {
        start[r] = b.axes[r].first;
        add_axis(&plan, m->extents[r] > 0, 0);
        for (size_t k = b.axes[r].first_level; k < b.axes[r].first_level + b.axes[r].count; k++) {
            add_level(&plan, b.levels[k].extent, b.levels[k].stride);
            plan.extents[r] *= b.levels[k].extent;
        }
    }
    TRY(build(&plan, out));
    *shift = m->size ? m->origin - offset(*out, start) : 0;
    return MDL_OK;
}

const struct layout mdli_blocked_layout = {
    .offset = offset,
    .index = mdli_index_by_batch,
    .strides = strides,
    .self_overlap = self_overlap,
    .windows_meet = windows_meet,
    .is_exhaustive = is_exhaustive,
    .count_pieces = count_pieces,
    .piece = piece,
    .describe = describe,
    .parameters = parameters,
    .from_parameters = from_parameters,
    .convert = convert,
    .levels = levels_of,
    .offsets = offsets,
    .indices = indices,
    .open_view = open_view,
    .finish_view = finish_view,
    .slice = slice_view,
    .whole_blocks = whole_blocks,
};

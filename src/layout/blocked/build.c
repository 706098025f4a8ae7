/* Makes blocked mappings: from levels, from parameters, or from an equal mapping. */
#include <stdckdint.h>
#include <string.h>

#include "layout/blocked/state.h"
#include "layout/families.h"
#include "mapping/walk.h"

/* Puts the lowest offset at 0. */
static void measure(mdl_mapping *m)
{
    const struct blocked b = blocked_of(m);
    int64_t slack[MDL_MAX_RANK];
    m->span = 1;
    b.sizes->narrow = true;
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
        for (size_t k = 0; k < radix.depth; k++)
            b.sizes->narrow &= divides_in_lane(&radix.jumps[k].reciprocal);
        slack[r] = above - highest;
        m->span += highest - lowest;
    }
    b.sizes->narrow &= MAX(m->size, m->span) <= NARROW_LIMIT;
    m->origin = mdli_blocked_offset(m, (int64_t[MDL_MAX_RANK]){});
    mdli_find_digits(m, slack);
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
            REQUIRE(!ckd_mul(&positions, positions, extents[k]), MDL_ERROR_OVERFLOW);
        REQUIRE(plan->extents[r] <= positions - axis->first, MDL_ERROR_LEVELS_TOO_SHORT);
        REQUIRE(!ckd_mul(&size, size, positions), MDL_ERROR_OVERFLOW);
    }
    return measure_strides(plan->level_count, extents, strides, &span, &origin);
}

mdl_status mdli_build_blocked(const struct blueprint *plan, mdl_mapping **out)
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
    return mdli_build_blocked(&plan, out);
}

mdl_status mdli_blocked_from_parameters(mdl_layout_kind, size_t rank, const int64_t *extents,
                                        size_t count, const int64_t *numbers, mdl_mapping **out)
{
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
    return at == count ? mdli_build_blocked(&plan, out) : MDL_ERROR_BAD_PARAMETERS;
}

/* Reads the levels off each axis: one ends where the offsets stop following its stride. */
mdl_status mdli_blocked_convert(const mdl_mapping *m, mdl_layout_kind, mdl_mapping **out)
{
    struct blueprint plan = {.rank = 0};
    int64_t index[MDL_MAX_RANK] = {};
    const bool strided = m->layout->strides(m, index) == MDL_OK;
    REQUIRE(strided || !(m->known & (SYMMETRIC | PARTIAL)), MDL_ERROR_NOT_CONVERTIBLE);
    REQUIRE(strided || can_walk(m, 0), MDL_ERROR_UNDECIDED);
    memset(index, 0, sizeof index);
    for (size_t r = 0; r < m->rank; index[r++] = 0) {
        const int64_t extent = m->extents[r];
        add_axis(&plan, extent, 0);
        for (int64_t step = 1, count; step < extent;) {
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
            step = count > extent / step ? extent : step * count;
        }
    }
    return mdli_keep_if_equal(m, mdli_build_blocked(&plan, out), out);
}

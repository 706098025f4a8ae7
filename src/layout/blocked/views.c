/* Views of blocked layouts. An axis keeps its levels, and moves its first position. */
#include <string.h>

#include "layout/blocked/state.h"
#include "shape/axes.h"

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

mdl_status mdli_blocked_slice(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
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
    TRY(mdli_build_blocked(&plan, out));
    *shift = starts_at_end ? m->span : mdli_blocked_offset(m, start) - (*out)->origin;
    return MDL_OK;
}

mdl_status mdli_blocked_open_view(const mdl_mapping *m, struct draft *draft)
{
    draft->unstrided = mdli_blocked_strides(m, draft->strides);
    return MDL_OK;
}

mdl_status mdli_blocked_finish_view(const struct draft *draft, mdl_mapping **out)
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
    return mdli_build_blocked(&plan, out);
}

mdl_status mdli_blocked_whole_blocks(const mdl_mapping *m, mdl_mapping **out, int64_t *shift)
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
    TRY(mdli_build_blocked(&plan, out));
    *shift = m->size ? m->origin - mdli_blocked_offset(*out, start) : 0;
    return MDL_OK;
}

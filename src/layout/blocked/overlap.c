/* The set of offsets of a blocked layout: whether it repeats, has gaps or meets another. */
#include <string.h>

#include "base/compiler.h"
#include "layout/blocked/state.h"
#include "mapping/offset_set.h"
#include "mapping/walk.h"

bool mdli_enclosing_lattice(const mdl_mapping *m, struct lattice *lattice)
{
    const struct blocked b = blocked_of(m);
    bool whole = true;
    lattice_init(lattice, 0, nullptr, nullptr);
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
    lattice_init(&lattice, 0, nullptr, nullptr);
    for (size_t r = 0; r < m->rank; r++) {
        const struct radix radix = radix_of(&b, r);
        struct strip_level levels[MDL_MAX_RANK];
        struct cutter cut = {.at = 0};
        for (size_t k = mdli_cut_strip(1, &radix, m->extents[r], &cut, levels); k-- > 0;)
            lattice_add(&lattice, levels[k].extent, radix_distance(radix, 0, levels[k].step), 0);
    }
    return mdli_lattice_collides(&lattice, max_work) == MDL_YES;
}

mdl_status mdli_blocked_self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    struct lattice lattice;
    const bool whole = mdli_enclosing_lattice(m, &lattice);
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
mdl_answer mdli_blocked_windows_meet(const mdl_mapping *first, const mdl_mapping *second,
                                     uint64_t distance)
{
    const struct blocked a = blocked_of(first), b = blocked_of(second);
    if (first->rank != second->rank || a.sizes->levels != b.sizes->levels ||
        memcmp(a.levels, b.levels, a.sizes->levels * sizeof *a.levels) != 0)
        return MDL_UNKNOWN;
    struct lattice lattice;
    lattice_init(&lattice, 0, nullptr, nullptr);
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
bool mdli_blocked_is_exhaustive(const mdl_mapping *m)
{
    struct lattice lattice;
    if (mdli_enclosing_lattice(m, &lattice))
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

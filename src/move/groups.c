#include "move/groups.h"

enum { LONG_SOURCE_ROW = 16 * LINE_BYTES, FAIR_DESTINATION_ROW = 4 * LINE_BYTES };

static void add_to_group(struct group *group, size_t extent, ptrdiff_t stride)
{
    group->extents[group->rank] = extent;
    group->strides[group->rank++] = stride;
    group->positions *= extent;
}

/* Source rows always run forwards; the table of destination rows takes up a reversal. */
static void add_across(struct groups *g, const struct loop *axis)
{
    if (axis->src < 0) {
        g->dst_start += axis->dst * (ptrdiff_t)(axis->extent - 1);
        g->src_start += axis->src * (ptrdiff_t)(axis->extent - 1);
    }
    add_to_group(&g->across, axis->extent, axis->src < 0 ? -axis->dst : axis->dst);
}

/* The free axis with the least source stride of at least `least`, or the rank if there is none. */
static size_t next_in_source(const struct work *work, uint64_t taken, uint64_t least)
{
    size_t best = work->rank;
    uint64_t best_stride = UINT64_MAX;
    for (size_t r = 0; r < work->rank; r++) {
        uint64_t stride = magnitude(work->axes[r].src);
        if (!(taken >> r & 1) && stride >= least && stride < best_stride) {
            best = r;
            best_stride = stride;
        }
    }
    return best;
}

bool mdli_group_axes(struct groups *g, const struct work *work)
{
    const struct loop *axes = work->axes;
    size_t first = next_in_source(work, 1, 1);
    if (first == work->rank ||
        magnitude(axes[first].src) >= MAX(magnitude(axes[0].src), 4 * work->element_bytes + 1))
        return false;
    g->cell_bytes = work->element_bytes;
    g->dst_pitch = axes[0].dst;
    g->src_pitch = (ptrdiff_t)magnitude(axes[first].src);
    g->dst_start = g->src_start = 0;
    g->along.positions = g->across.positions = 1;
    g->along.rank = g->across.rank = g->outer_rank = 0;
    g->along.growth = g->across.growth = 0;
    add_to_group(&g->along, axes[0].extent, axes[0].src);
    add_across(g, &axes[first]);

    /* Both groups may want an axis. The shorter gets it, until the source's rows are long enough.
     */
    uint64_t taken = 1 | (uint64_t)1 << first;
    while (g->along.rank + g->across.rank < work->rank) {
        size_t d = g->along.rank;
        bool along_grows = !(taken >> d & 1) &&
                           stride_continues((int64_t)g->along.positions, axes[0].dst, axes[d].dst);
        uint64_t src_row = g->across.positions * (uint64_t)g->src_pitch;
        size_t s = next_in_source(work, taken, src_row);
        bool across_grows = s < work->rank && magnitude(axes[s].src) == src_row;
        /* If the source's rows are cut short, their neighbours must be read before they are lost.
         */
        if (work->distance == FAR_CACHE && !across_grows && s < work->rank && s != d &&
            magnitude(axes[s].src) < LONG_SOURCE_ROW && axes[d].dst >= FAIR_DESTINATION_ROW)
            break;
        if (along_grows && (!across_grows || g->along.positions <= g->across.positions ||
                            src_row >= LONG_SOURCE_ROW)) {
            add_to_group(&g->along, axes[d].extent, axes[d].src);
            taken |= (uint64_t)1 << d;
        } else if (across_grows) {
            add_across(g, &axes[s]);
            taken |= (uint64_t)1 << s;
        } else {
            break;
        }
    }
    for (size_t r = 0; r < work->rank; r++)
        if (!(taken >> r & 1))
            g->outer[g->outer_rank++] = axes[r];
    return true;
}

void mdli_list_rows(const struct group *group, size_t first, size_t rows, ptrdiff_t *table)
{
    const size_t last = group->rank - 1;
    size_t at[MDL_MAX_RANK];
    ptrdiff_t offset = 0; /* From all axes but the first. */
    for (size_t r = 0; r <= last; r++) {
        const bool carries = r < last && first >= group->extents[r];
        at[r] = carries ? first % group->extents[r] : first;
        first = carries ? first / group->extents[r] : 0;
        offset += r > 0 ? (ptrdiff_t)at[r] * group->strides[r] : 0;
    }
    for (size_t done = 0;; at[0] = 0) {
        const size_t count = MIN(group->extents[0] - at[0], rows - done);
        list_offsets(table + done, count, offset + (ptrdiff_t)at[0] * group->strides[0],
                     group->strides[0]);
        for (size_t k = 0; group->growth && k < count; k++)
            table[done + k] +=
                (ptrdiff_t)((uint64_t)(at[0] + k) * (at[0] + k + 1) / 2) * group->growth;
        done += count;
        if (done == rows)
            return;
        size_t r = 1;
        for (; ++at[r] == group->extents[r]; at[r++] = 0)
            offset -= (ptrdiff_t)(at[r] - 1) * group->strides[r];
        offset += group->strides[r];
    }
}

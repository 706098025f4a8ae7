/* Kernels find rows through tables of offsets, so either side of a transposition may consist of
 * many short axes. Both sides grow from their fastest axis for as long as they stay contiguous.
 *
 * Reversing the axes of a 5 x 6 x 7 x 8 array starts as a 5 x 8 transposition. The columns then
 * take the 6 and the rows the 7, which leaves one matrix of 56 rows and 30 columns. */
#include "move/groups.h"

void mdli_start_groups(struct tiling *t, struct axis columns, const struct axis *outer,
                       size_t outer_rank)
{
    t->dst_start = t->src_start = 0;
    t->rank = outer_rank + 1;
    t->axes[0] = columns;
    for (size_t r = 0; r < outer_rank; r++)
        t->axes[r + 1] = outer[r];
    for (size_t role = 0; role < ROLES; role++)
        t->groups[role] = (struct group){.first = role != COLUMNS,
                                         .positions = 1,
                                         .period = 1,
                                         .least = 1,
                                         .tile = 1,
                                         .alignment = 1};
    t->groups[COLUMNS].rank = 1;
    t->groups[COLUMNS].positions = columns.extent;
    t->groups[OUTER].rank = outer_rank;
}

void mdli_promote_axis(struct tiling *t, size_t outer_axis, enum role role)
{
    struct group *group = &t->groups[role];
    size_t r = t->groups[OUTER].first + outer_axis;
    struct axis axis = t->axes[r];
    if (axis.src < 0 && role != COLUMNS && (role != ROWS || t->traversal != SWEEP)) {
        t->dst_start += axis.dst * (ptrdiff_t)(axis.extent - 1);
        t->src_start += axis.src * (ptrdiff_t)(axis.extent - 1);
        axis.dst = -axis.dst;
        axis.src = -axis.src;
    }
    for (; r > group->first + group->rank; r--)
        t->axes[r] = t->axes[r - 1];
    t->axes[r] = axis;
    group->rank++;
    group->period = group->positions;
    group->positions *= axis.extent;
    for (size_t later = role + 1; later < ROLES; later++)
        t->groups[later].first++;
    t->groups[OUTER].rank--;
}

void mdli_split_axis(struct tiling *t, size_t extent)
{
    struct axis *const fast = t->axes + t->groups[OUTER].first, *const slow = fast + 1;
    for (struct axis *axis = t->axes + t->rank++; axis > fast; axis--)
        *axis = axis[-1];
    t->groups[OUTER].rank++;
    fast->extent = extent;
    slow->extent /= extent;
    slow->dst *= (ptrdiff_t)extent;
    slow->src *= (ptrdiff_t)extent;
}

size_t mdli_next_in_source(const struct tiling *t, uint64_t least)
{
    const struct axis *outer = axes_of(t, OUTER);
    size_t best = SIZE_MAX;
    uint64_t best_stride = UINT64_MAX;
    for (size_t r = 0; r < t->groups[OUTER].rank; r++) {
        const uint64_t stride = magnitude(outer[r].src);
        if (stride >= least && stride < best_stride) {
            best = r;
            best_stride = stride;
        }
    }
    return best;
}

size_t mdli_continuing_axis(const struct tiling *t)
{
    enum { FEW_STREAMS = 32 };
    const size_t columns = t->groups[COLUMNS].positions, next = mdli_next_in_source(t, 1);
    if (t->traversal != SWEEP || next == SIZE_MAX || columns * t->column_step < LINE_BYTES / 2)
        return SIZE_MAX;
    const struct axis *axis = &axes_of(t, OUTER)[next];
    return axis->extent <= FEW_STREAMS &&
                   stride_continues((int64_t)columns, t->cell.src_step, axis->src)
               ? next
               : SIZE_MAX;
}

bool mdli_group_for_transposing(struct tiling *t, const struct problem *p)
{
    enum { LONG_SOURCE_ROW = 16 * LINE_BYTES };
    const struct axis along = p->axes[0];
    t->traversal = TRANSPOSE;
    mdli_start_groups(t, along, p->axes + 1, p->rank - 1);
    const size_t across = mdli_next_in_source(t, 1);
    if (across == SIZE_MAX)
        return false;
    const uint64_t step = magnitude(axes_of(t, OUTER)[across].src);
    if (step >= MAX(magnitude(along.src), 4 * (uint64_t)p->bytes + 1))
        return false;
    mdli_promote_axis(t, across, ROWS);

    /* The shorter side grows first, until the source's rows are long enough. */
    const struct group *columns = &t->groups[COLUMNS], *rows = &t->groups[ROWS];
    while (t->groups[OUTER].rank > 0) {
        const struct axis *outer = axes_of(t, OUTER);
        const uint64_t src_row = rows->positions * step;
        const size_t next = mdli_next_in_source(t, src_row);
        const bool rows_grow = next != SIZE_MAX && magnitude(outer[next].src) == src_row;
        if (stride_continues((int64_t)columns->positions, along.dst, outer[0].dst) &&
            (!rows_grow || columns->positions <= rows->positions || src_row >= LONG_SOURCE_ROW))
            mdli_promote_axis(t, 0, COLUMNS);
        else if (rows_grow)
            mdli_promote_axis(t, next, ROWS);
        else
            break;
    }
    return true;
}

size_t mdli_common_alignment(const struct tiling *t, bool in_dst, size_t most)
{
    const struct group *along = &t->groups[in_dst ? COLUMNS : ROWS];
    size_t bits = most | (size_t)t->groups[in_dst ? ROWS : COLUMNS].growth;
    for (size_t r = 0; r < t->rank; r++)
        if (r - along->first >= along->rank)
            bits |= (size_t)(in_dst ? t->axes[r].dst : t->axes[r].src);
    return bits & -bits;
}

void mdli_list_offsets(const struct tiling *t, enum role role, bool in_dst, size_t first,
                       size_t count, ptrdiff_t *table)
{
    const struct group *group = &t->groups[role];
    const struct axis *axes = axes_of(t, role);
    if (group->rank == 0) {
        table[0] = 0;
        return;
    }
    const ptrdiff_t stride = in_dst ? axes->dst : axes->src;
    struct odometer outer;
    size_t at = first;
    if (first >= axes->extent)
        at %= axes->extent;
    set_odometer(&outer, group->rank - 1, axes + 1, first == at ? 0 : first / axes->extent);
    for (size_t done = 0; done < count; at = 0) {
        const size_t length = MIN(axes->extent - at, count - done);
        list_evenly(table + done, length, (in_dst ? outer.dst : outer.src) + (ptrdiff_t)at * stride,
                    stride);
        done += length;
        turn_odometer(&outer, group->rank - 1, axes + 1);
    }
    for (size_t k = 0; group->growth && k < count; k++)
        table[k] += (ptrdiff_t)((uint64_t)(first + k) * (first + k + 1) / 2) * group->growth;
}

#include "move/crop.h"

#include "shape/piece.h"

static struct surface surface_from(const struct surface *s, size_t row, size_t column)
{
    return (struct surface){
        .start = surface_offset(s, row, column),
        .stride = {(ptrdiff_t)cursor_after(start_cursor(s, ROW), row).step,
                   (ptrdiff_t)cursor_after(start_cursor(s, COLUMN), column).step},
        .growth = {s->growth[ROW], s->growth[COLUMN]}};
}

bool mdli_crop_trapezoid(struct trapezoid *part, const struct trapezoid *t, enum coordinate along,
                         struct interval kept)
{
    const struct region whole = {.end = {(int64_t)t->extents[ROW], (int64_t)t->extents[COLUMN]},
                                 .lowest = t->lowest,
                                 .highest = t->highest};
    struct region r = whole;
    r.begin[along] = (int64_t)kept.begin;
    r.end[along] = (int64_t)kept.end;
    if (!clip_region(&r, &whole))
        return false;
    const size_t row = (size_t)r.begin[ROW], column = (size_t)r.begin[COLUMN];
    *part =
        (struct trapezoid){.extents = {(size_t)r.end[ROW] - row, (size_t)r.end[COLUMN] - column},
                           .lowest = (ptrdiff_t)(r.lowest - (r.begin[COLUMN] - r.begin[ROW])),
                           .highest = (ptrdiff_t)(r.highest - (r.begin[COLUMN] - r.begin[ROW])),
                           .dst = surface_from(&t->dst, row, column),
                           .src = surface_from(&t->src, row, column),
                           .scale = surface_from(&t->scale, row, column)};
    return true;
}

/* The sum of min(y, most) over 0 <= y < end, modulo 2^64. */
static uint64_t sum_of_ramp(int64_t end, uint64_t most)
{
    const uint64_t all = (uint64_t)MAX(end, 0), rising = MIN(all, most);
    return rising / 2 * ((rising - 1) | 1) + (all - rising) * most;
}

static uint64_t area_above(const struct trapezoid *t, size_t row)
{
    const uint64_t columns = t->extents[COLUMN];
    return sum_of_ramp((int64_t)row + t->highest + 1, columns) -
           sum_of_ramp(t->highest + 1, columns) - sum_of_ramp((int64_t)row + t->lowest, columns) +
           sum_of_ramp(t->lowest, columns);
}

size_t mdli_first_row_of_share(const struct trapezoid *t, uint64_t part, size_t parts)
{
    struct interval rows = {.end = t->extents[ROW]};
    const uint64_t area = share_start(area_above(t, rows.end), part, parts);
    while (rows.begin < rows.end) {
        const size_t middle = rows.begin + (rows.end - rows.begin) / 2;
        if (area_above(t, middle) < area)
            rows.begin = middle + 1;
        else
            rows.end = middle;
    }
    return rows.begin;
}

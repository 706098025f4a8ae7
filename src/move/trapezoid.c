/* A trapezoid whose rows are short, or run the same way on both sides, goes row by row or straight
 * to a kernel. Of any other, as much as possible becomes a box for the tiler.
 *   - A long band is sheared: but for its ends it is a box, whose axes are the diagonals and the
 *     position along them.
 *   - A wide one that transposes is cut into slices of rows. In each, the columns that all rows
 * have are a rectangle, which leaves a narrow trapezoid at each end.
 *
 * The upper triangle of a 5 x 5 matrix, in slices of 2 rows (R for a rectangle, e for an end):
 *     e R R R R
 *     . R R R R
 *     . . e R R
 *     . . . R R
 *     . . . . R */
#include "move/trapezoid.h"

#include "move/move.h"
#include "shape/piece.h"

/* The lines of source under so many columns stay in the cache from one row to the next. */
enum { SLICE_ROWS = 128, MOST_COLUMNS = 256 };

struct task {
    const struct move_setting *setting;
    const struct buffers *buffers;
    const struct converter *converter; /* NULL for a plain move. */
    trapezoid_kernel *kernel;          /* Or NULL. */
};

static inline bool transposes(const struct trapezoid *t)
{
    return inner_coordinate(&t->src) == ROW && (t->src.stride[ROW] || t->src.growth[COLUMN]);
}

static bool grows(const struct trapezoid *t)
{
    return t->dst.growth[ROW] || t->src.growth[ROW] || t->src.growth[COLUMN];
}

static inline size_t count_diagonals(const struct trapezoid *t)
{
    return (size_t)(t->highest - t->lowest) + 1;
}

static inline trapezoid_kernel *kernel_for(const struct trapezoid *t,
                                           const struct move_setting *setting)
{
    const struct tier *tier = setting->tuning->tier;
    const size_t bytes = setting->element.dst_bytes;
    if ((size_t)t->dst.stride[COLUMN] != bytes)
        return NULL;
    if ((size_t)t->src.stride[COLUMN] == bytes && !t->src.growth[COLUMN])
        return tier->copy_trapezoid;
    if (tier->vector_bytes > WIDEST_FOR_TRAPEZOIDS)
        tier = tier->narrower;
    if ((size_t)t->src.stride[ROW] == bytes && !t->src.growth[ROW] && is_power_of_2(bytes) &&
        bytes <= SEGMENT)
        return tier->matrix_transposers[log2_up(bytes)].trapezoid;
    return NULL;
}

static struct surface surface_from(const struct surface *s, size_t row, size_t column)
{
    return (struct surface){
        .start = surface_offset(s, row, column),
        .stride = {(ptrdiff_t)cursor_after(start_cursor(s, ROW), row).step,
                   (ptrdiff_t)cursor_after(start_cursor(s, COLUMN), column).step},
        .growth = {s->growth[ROW], s->growth[COLUMN]}};
}

/* What a trapezoid has of these rows and columns. False if that is nothing. */
static bool crop(struct trapezoid *part, const struct trapezoid *t, struct interval rows,
                 struct interval columns)
{
    struct region r = rectangle((int64_t)rows.begin, (int64_t)rows.end, (int64_t)columns.begin,
                                (int64_t)columns.end);
    if (!clip_region(
            &r, &(struct region){.end = {(int64_t)t->extents[ROW], (int64_t)t->extents[COLUMN]},
                                 .lowest = t->lowest,
                                 .highest = t->highest}))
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

OUT_OF_LINE static void stream_rows(const struct task *task, const struct trapezoid *t)
{
    const struct tier *tier = task->setting->tuning->tier;
    struct stream stream;
    start_stream(&stream);
    for (size_t row = 0; row < t->extents[ROW]; row++) {
        const struct interval columns = columns_of(t, row);
        const struct run run = {
            .dst = task->buffers->dst + surface_offset(&t->dst, row, columns.begin),
            .src = task->buffers->src + surface_offset(&t->src, row, columns.begin),
            .bytes = (columns.end - columns.begin) * task->setting->element.dst_bytes};
        tier->stream(&stream, &run, 1);
    }
    tier->end_stream(&stream);
}

/* For any strides and any element. To the movers, a row along which the source grows is many rows
 * of one element. */
OUT_OF_LINE static void move_rows(const struct task *task, const struct trapezoid *t)
{
    enum { MOST_LISTED_CELLS = 64 };
    const size_t bytes = task->setting->element.dst_bytes;
    move_loop *const mover = mover_for(task->setting->tuning->tier, bytes)->rows;
    ptrdiff_t dst_at[MOST_LISTED_CELLS], src_at[MOST_LISTED_CELLS], scale_at[MOST_LISTED_CELLS];
    struct rows rows = {.dst_at = dst_at,
                        .src_at = src_at,
                        .dst_step = t->dst.stride[COLUMN],
                        .src_step = t->src.stride[COLUMN]};
    const struct row_scales scales = {.step = t->scale.stride[COLUMN], .at = scale_at};
    for (size_t row = 0; row < t->extents[ROW]; row++) {
        const struct interval columns = columns_of(t, row);
        struct cursor dst = cursor_along_row(&t->dst, row, columns.begin);
        struct cursor src = cursor_along_row(&t->src, row, columns.begin);
        struct cursor scale = cursor_along_row(&t->scale, row, columns.begin);
        for (size_t left = columns.end - columns.begin; left > 0; left -= rows.rows * rows.count) {
            rows.rows = src.growth ? MIN(left, MOST_LISTED_CELLS) : 1;
            rows.count = src.growth ? 1 : left;
            for (size_t k = 0; k < rows.rows; k++) {
                dst_at[k] = (ptrdiff_t)step_on(&dst);
                src_at[k] = (ptrdiff_t)step_on(&src);
                scale_at[k] = (ptrdiff_t)step_on(&scale);
            }
            if (task->converter)
                mdli_convert_rows(task->converter, task->buffers->dst, task->buffers->src, &rows,
                                  scales);
            else
                mover(task->buffers->dst, task->buffers->src, &rows, bytes);
        }
    }
}

/* Moves what a trapezoid has of these rows and columns, without the tiler. */
OUT_OF_LINE static void move_directly(const struct task *task, const struct trapezoid *t,
                                      struct interval rows, struct interval columns)
{
    struct trapezoid part;
    if (!crop(&part, t, rows, columns))
        return;
    if (!task->kernel)
        move_rows(task, &part);
    else if (task->kernel == task->setting->tuning->tier->copy_trapezoid &&
             should_stream(task->setting) &&
             count_diagonals(t) >
                 2 * (size_t)SHORTEST_STREAMED_RUN / task->setting->element.dst_bytes)
        stream_rows(task, &part);
    else
        task->kernel(task->buffers->dst, task->buffers->src, &part);
}

/* With `shear`, each row's columns lie one further on than the last row's. */
OUT_OF_LINE static void move_as_box(const struct task *task, const struct trapezoid *t,
                                    struct interval rows, struct interval columns, ptrdiff_t shear)
{
    const struct surface *dst = &t->dst, *src = &t->src, *scale = &t->scale;
    struct box box;
    box.dst_start = surface_offset(dst, rows.begin, columns.begin);
    box.src_start = surface_offset(src, rows.begin, columns.begin);
    box.scale_start = surface_offset(scale, rows.begin, columns.begin);
    box.rank = 0;
    box_add_axis(&box, (struct axis){.extent = columns.end - columns.begin,
                                     .dst = dst->stride[COLUMN],
                                     .src = src->stride[COLUMN],
                                     .scale = scale->stride[COLUMN]});
    box_add_axis(&box, (struct axis){.extent = rows.end - rows.begin,
                                     .dst = dst->stride[ROW] + shear * dst->stride[COLUMN],
                                     .src = src->stride[ROW] + shear * src->stride[COLUMN],
                                     .scale = scale->stride[ROW] + shear * scale->stride[COLUMN]});
    box_merge_axes(&box);
    mdli_move_box(&box, task->setting, task->buffers);
}

OUT_OF_LINE static void transpose_packed(const struct task *task, const struct trapezoid *t,
                                         struct interval rows, struct interval columns)
{
    const struct surface dst = surface_from(&t->dst, rows.begin, columns.begin);
    const struct surface src = surface_from(&t->src, rows.begin, columns.begin);
    const struct packed_matrix matrix = {
        .dst_start = dst.start,
        .src_start = src.start,
        .columns = {.extent = columns.end - columns.begin,
                    .dst = dst.stride[COLUMN],
                    .src = src.stride[COLUMN]},
        .rows = {.extent = rows.end - rows.begin, .dst = dst.stride[ROW], .src = src.stride[ROW]},
        .dst_growth = dst.growth[ROW],
        .src_growth = src.growth[COLUMN]};
    struct tiling tiling;
    mdli_plan_packed_tiles(&tiling, &matrix, task->setting);
    mdli_run_tiles(&tiling, task->buffers, 0, 1, NULL);
}

static void transpose_slice(const struct task *task, const struct trapezoid *t,
                            struct interval rows)
{
    const struct interval top = columns_of(t, rows.begin), bottom = columns_of(t, rows.end - 1);
    const struct interval shared = {.begin = bottom.begin, .end = top.end};
    const bool can_tile =
        !grows(t) || (!task->converter && t->dst.stride[COLUMN] > 0 && t->src.stride[ROW] > 0);
    if (!can_tile || shared.begin + SLICE_ROWS / 2 >= shared.end) {
        for (size_t at = top.begin; at < bottom.end; at += MOST_COLUMNS)
            move_directly(task, t, rows, (struct interval){.begin = at, .end = at + MOST_COLUMNS});
        return;
    }
    move_directly(task, t, rows, (struct interval){.end = shared.begin});
    if (grows(t))
        transpose_packed(task, t, rows, shared);
    else
        move_as_box(task, t, rows, shared, 0);
    move_directly(task, t, rows, (struct interval){.begin = shared.end, .end = bottom.end});
}

static void move_some_rows(const struct task *task, const struct trapezoid *t, struct interval rows)
{
    enum { FEWEST_TO_SHEAR = 16, NARROW = 8 };
    const struct interval all = {.end = t->extents[COLUMN]};
    /* The rows that have every diagonal. */
    const struct interval full = {.begin = MAX(rows.begin, (size_t)-t->lowest),
                                  .end = MIN(rows.end, all.end - (size_t)t->highest)};
    if (!grows(t) && full.begin + (task->kernel ? SLICE_ROWS : FEWEST_TO_SHEAR) <= full.end &&
        (!transposes(t) || (!task->kernel && count_diagonals(t) <= NARROW))) {
        move_directly(task, t, (struct interval){.begin = rows.begin, .end = full.begin}, all);
        move_as_box(task, t, full, columns_of(t, full.begin), 1);
        move_directly(task, t, (struct interval){.begin = full.end, .end = rows.end}, all);
    } else if (!transposes(t) || MIN(count_diagonals(t), all.end) <= MOST_COLUMNS) {
        move_directly(task, t, rows, all);
    } else {
        for (size_t row = rows.begin; row < rows.end; row += SLICE_ROWS)
            transpose_slice(
                task, t, (struct interval){.begin = row, .end = MIN(row + SLICE_ROWS, rows.end)});
    }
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

/* Shares have about equal areas. */
static size_t first_row_of_share(const struct trapezoid *t, uint64_t part, size_t parts)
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

OUT_OF_LINE static void move_share(const struct trapezoid *t, const struct move_setting *setting,
                                   const struct buffers *buffers, size_t part, size_t parts)
{
    struct converter converter;
    const bool converts = plan_conversion(&converter, setting);
    const struct task task = {.setting = setting,
                              .buffers = buffers,
                              .converter = converts ? &converter : NULL,
                              .kernel = converts ? NULL : kernel_for(t, setting)};
    struct interval rows = {.end = t->extents[ROW]};
    if (parts > 1)
        rows = (struct interval){.begin = first_row_of_share(t, part, parts),
                                 .end = first_row_of_share(t, (uint64_t)part + 1, parts)};
    move_some_rows(&task, t, rows);
}

void mdli_move_trapezoid(const struct trapezoid *t, const struct move_setting *setting,
                         const struct buffers *buffers, size_t part, size_t parts)
{
    trapezoid_kernel *const kernel = setting->element.converts ? NULL : kernel_for(t, setting);
    if (kernel && parts == 1 && t->extents[ROW] <= SLICE_ROWS && t->extents[COLUMN] <= MOST_COLUMNS)
        kernel(buffers->dst, buffers->src, t);
    else
        move_share(t, setting, buffers, part, parts);
}

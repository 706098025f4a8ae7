/* A trapezoid whose rows are short, or run the same way on both sides, goes row by row or straight
 * to a kernel. Of any other, as much as possible becomes a box for the tiler.
 *   - A long band that has no kernel is sheared: but for its ends it is a box, whose axes are
 *     the diagonals and the position along them.
 *   - A wide one that transposes is cut into slices of rows. In each, the columns that all rows
 *     have are a rectangle, which leaves a smaller trapezoid at each end. Those of a tall slice
 *     are sliced once more.
 *
 * The upper triangle of a 5 x 5 matrix, in slices of 2 rows (R for a rectangle, e for an end):
 *     e R R R R
 *     . R R R R
 *     . . e R R
 *     . . . R R
 *     . . . . R */
#include "move/trapezoid.h"

#include "move/crop.h"
#include "move/move.h"

enum {
    SLICE_ROWS = 128,
    TALL_SLICE_ROWS = 8 * SLICE_ROWS, /* Lets the tiler read the source in long stretches. */
    MOST_COLUMNS = 256, /* The lines of source under these stay in the cache for the next row. */
};

struct task {
    const struct move_setting *setting;
    const struct buffers *buffers;
    const struct converter *converter; /* nullptr for a plain move. */
    trapezoid_kernel *kernel;          /* Or nullptr. */
};

static inline bool transposes(const struct trapezoid *t)
{
    return inner_coordinate(&t->src) == ROW && (t->src.stride[ROW] || t->src.growth[COLUMN]);
}

static bool grows(const struct trapezoid *t)
{
    return t->dst.growth[ROW] || t->src.growth[ROW] || t->src.growth[COLUMN];
}

static inline trapezoid_kernel *kernel_for(const struct trapezoid *t,
                                           const struct move_setting *setting)
{
    const struct tier *tier = setting->tuning->tier;
    const size_t bytes = setting->element.dst_bytes;
    if ((size_t)t->dst.stride[COLUMN] != bytes)
        return nullptr;
    if ((size_t)t->src.stride[COLUMN] == bytes && !t->src.growth[COLUMN])
        return tier->copy_trapezoid;
    if (tier->vector_bytes > WIDEST_FOR_TRAPEZOIDS)
        tier = tier->narrower;
    if ((size_t)t->src.stride[ROW] == bytes && !t->src.growth[ROW] && is_power_of_2(bytes) &&
        bytes <= SEGMENT)
        return tier->matrix_transposers[log2_up(bytes)].trapezoid;
    return nullptr;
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

/* Without the tiler. */
static void move_directly(const struct task *task, const struct trapezoid *t)
{
    const struct move_setting *setting = task->setting;
    if (!task->kernel)
        move_rows(task, t);
    else if (task->kernel == setting->tuning->tier->copy_trapezoid && should_stream(setting) &&
             count_diagonals(t) > 2 * (size_t)SHORTEST_STREAMED_RUN / setting->element.dst_bytes)
        stream_rows(task, t);
    else
        task->kernel(task->buffers->dst, task->buffers->src, t);
}

/* For a rectangle, or for rows that have every diagonal, so that each starts a column further on.
 */
OUT_OF_LINE static void move_as_box(const struct task *task, const struct trapezoid *t)
{
    const ptrdiff_t shear = t->lowest == 0;
    const struct surface *dst = &t->dst, *src = &t->src, *scale = &t->scale;
    struct box box;
    box.dst_start = dst->start;
    box.src_start = src->start;
    box.scale_start = scale->start;
    box.rank = 0;
    box_add_axis(&box, (struct axis){.extent = columns_of(t, 0).end,
                                     .dst = dst->stride[COLUMN],
                                     .src = src->stride[COLUMN],
                                     .scale = scale->stride[COLUMN]});
    box_add_axis(&box, (struct axis){.extent = t->extents[ROW],
                                     .dst = dst->stride[ROW] + shear * dst->stride[COLUMN],
                                     .src = src->stride[ROW] + shear * src->stride[COLUMN],
                                     .scale = scale->stride[ROW] + shear * scale->stride[COLUMN]});
    box_merge_axes(&box);
    mdli_move_box(&box, task->setting, task->buffers);
}

/* For a rectangle. */
OUT_OF_LINE static void transpose_packed(const struct task *task, const struct trapezoid *t)
{
    const struct packed_matrix matrix = {
        .dst_start = t->dst.start,
        .src_start = t->src.start,
        .columns = {.extent = t->extents[COLUMN],
                    .dst = t->dst.stride[COLUMN],
                    .src = t->src.stride[COLUMN]},
        .rows = {.extent = t->extents[ROW], .dst = t->dst.stride[ROW], .src = t->src.stride[ROW]},
        .dst_growth = t->dst.growth[ROW],
        .src_growth = t->src.growth[COLUMN]};
    struct tiling tiling;
    mdli_plan_packed_tiles(&tiling, &matrix, task->setting);
    mdli_run_tiles(&tiling, task->buffers, 0, 1, nullptr);
}

typedef void trapezoid_mover(const struct task *task, const struct trapezoid *t);

/* Moves what a trapezoid has from `begin` to `end` along one coordinate. */
static void move_part(trapezoid_mover *mover, const struct task *task, const struct trapezoid *t,
                      enum coordinate along, size_t begin, size_t end)
{
    struct trapezoid part;
    if (mdli_crop_trapezoid(&part, t, along, (struct interval){.begin = begin, .end = end}))
        mover(task, &part);
}

static trapezoid_mover move_whole;

static void transpose_slice(const struct task *task, const struct trapezoid *t)
{
    const struct interval shared = shared_columns(t, 0, t->extents[ROW]);
    const size_t columns = t->extents[COLUMN];
    const bool can_tile =
        !grows(t) || (!task->converter && t->dst.stride[COLUMN] > 0 && t->src.stride[ROW] > 0);
    if (can_tile && shared.begin + SLICE_ROWS / 2 < shared.end) {
        move_part(move_whole, task, t, COLUMN, 0, shared.begin);
        move_part(grows(t) ? transpose_packed : move_as_box, task, t, COLUMN, shared.begin,
                  shared.end);
        move_part(move_whole, task, t, COLUMN, shared.end, columns);
    } else if (t->extents[ROW] > SLICE_ROWS) {
        move_whole(task, t);
    } else {
        for (size_t at = 0; at < columns; at += MOST_COLUMNS)
            move_part(move_directly, task, t, COLUMN, at, at + MOST_COLUMNS);
    }
}

static void move_whole(const struct task *task, const struct trapezoid *t)
{
    enum { FEWEST_TO_SHEAR = 16, NARROW = 8 };
    const size_t rows = t->extents[ROW], columns = t->extents[COLUMN];
    const struct interval full = full_rows(t);
    if (!task->kernel && !grows(t) && full.begin + FEWEST_TO_SHEAR <= full.end &&
        (!transposes(t) || count_diagonals(t) <= NARROW)) {
        move_part(move_directly, task, t, ROW, 0, full.begin);
        move_part(move_as_box, task, t, ROW, full.begin, full.end);
        move_part(move_directly, task, t, ROW, full.end, rows);
    } else if (!transposes(t) || MIN(count_diagonals(t), columns) <= MOST_COLUMNS) {
        move_directly(task, t);
    } else {
        const size_t height =
            MIN(count_diagonals(t), rows) > TALL_SLICE_ROWS ? TALL_SLICE_ROWS : SLICE_ROWS;
        for (size_t row = 0; row < rows; row += height)
            move_part(transpose_slice, task, t, ROW, row, row + height);
    }
}

OUT_OF_LINE static void move_share(const struct trapezoid *t, const struct move_setting *setting,
                                   const struct buffers *buffers, size_t part, size_t parts)
{
    struct converter converter;
    const bool converts = plan_conversion(&converter, setting);
    const struct task task = {.setting = setting,
                              .buffers = buffers,
                              .converter = converts ? &converter : nullptr,
                              .kernel = converts ? nullptr : kernel_for(t, setting)};
    if (parts == 1)
        move_whole(&task, t);
    else
        move_part(move_whole, &task, t, ROW, mdli_first_row_of_share(t, part, parts),
                  mdli_first_row_of_share(t, (uint64_t)part + 1, parts));
}

void mdli_move_trapezoid(const struct trapezoid *t, const struct move_setting *setting,
                         const struct buffers *buffers, size_t part, size_t parts)
{
    trapezoid_kernel *const kernel = setting->element.converts ? nullptr : kernel_for(t, setting);
    if (kernel && parts == 1 && t->extents[COLUMN] <= MOST_COLUMNS && !should_stream(setting))
        kernel(buffers->dst, buffers->src, t);
    else
        move_share(t, setting, buffers, part, parts);
}

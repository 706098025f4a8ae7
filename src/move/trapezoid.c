/* A trapezoid is first turned so that its rows are the destination's. Then
 *   - if the source runs along the rows too, they move one by one;
 *   - if not, it is cut into bands of rows. In each, the columns that all rows have are a
 * rectangle, which the tiler transposes, and a kernel that clips at the diagonals takes the two
 * ends;
 *   - a long and narrow one without growth is sheared: but for its ends it is a box, whose axes are
 *     the diagonals and the position along them.
 *
 * The upper triangle of a 5 x 5 matrix, in bands of 2 rows (R for a rectangle, c for clipped):
 *     c R R R R
 *     . R R R R
 *     . . c R R
 *     . . . R R
 *     . . . . R */
#include "move/trapezoid.h"

#include "move/move.h"

enum { ROW, COLUMN };
enum { BAND_ROWS = 128, NARROW = 8 };

struct task {
    struct trapezoid shape;
    const struct move_setting *setting;
    const struct buffers *buffers;
    const struct converter *converter; /* NULL for a plain move. */
};

struct interval {
    size_t begin, end;
};

static inline struct interval columns_of(const struct trapezoid *t, size_t row)
{
    const ptrdiff_t columns = (ptrdiff_t)t->extents[COLUMN];
    const ptrdiff_t end = MAX(MIN((ptrdiff_t)row + t->highest + 1, columns), 0);
    return (struct interval){.begin = (size_t)MIN(MAX((ptrdiff_t)row + t->lowest, 0), end),
                             .end = (size_t)end};
}

/* Walks a surface along one coordinate. Unsigned, because it may leave the trapezoid. */
struct cursor {
    size_t at, step, growth;
};

static inline struct cursor cursor_at(const struct surface *s, size_t along, size_t row,
                                      size_t column)
{
    const size_t growth = (size_t)s->growth[along];
    return (struct cursor){.at = (size_t)surface_offset(s, row, column),
                           .step =
                               (size_t)s->stride[along] + (along == ROW ? row : column) * growth,
                           .growth = growth};
}

/* Returns the offset that it leaves. */
static inline size_t step_on(struct cursor *cursor)
{
    const size_t at = cursor->at;
    cursor->step += cursor->growth;
    cursor->at += cursor->step;
    return at;
}

static void copy_contiguous_rows(const struct task *task, struct interval rows)
{
    enum { BATCH = 32 };
    const struct trapezoid *t = &task->shape;
    const struct tier *tier = task->setting->tuning->tier;
    const size_t bytes = task->setting->element.dst_bytes;
    const bool streams =
        should_stream(task->setting) &&
        (size_t)(t->highest - t->lowest) >= 2 * (size_t)SHORTEST_STREAMED_RUN / bytes;
    const struct buffers buffers = *task->buffers;
    struct stream stream;
    start_stream(&stream);
    struct cursor dst = cursor_at(&t->dst, ROW, rows.begin, 0);
    struct cursor src = cursor_at(&t->src, ROW, rows.begin, 0);
    for (size_t row = rows.begin; row < rows.end;) {
        struct run runs[BATCH];
        size_t count = 0;
        for (const size_t end = MIN(row + BATCH, rows.end); row < end; row++) {
            const struct interval columns = columns_of(t, row);
            const size_t skipped = columns.begin * bytes;
            runs[count++] = (struct run){.dst = buffers.dst + (ptrdiff_t)(step_on(&dst) + skipped),
                                         .src = buffers.src + (ptrdiff_t)(step_on(&src) + skipped),
                                         .bytes = columns.end * bytes - skipped};
        }
        if (streams)
            tier->stream(&stream, runs, count);
        else
            tier->copy(runs, count);
    }
    if (streams)
        tier->end_stream(&stream);
}

/* For a source without growth along the rows. */
static void move_rows(const struct task *task, struct interval rows)
{
    const struct trapezoid *t = &task->shape;
    const size_t bytes = task->setting->element.dst_bytes;
    if (!task->converter && (size_t)t->dst.stride[COLUMN] == bytes &&
        (size_t)t->src.stride[COLUMN] == bytes) {
        copy_contiguous_rows(task, rows);
        return;
    }
    move_loop *const mover = mover_for(task->setting->tuning->tier, bytes)->rows;
    struct cursor dst = cursor_at(&t->dst, ROW, rows.begin, 0);
    struct cursor src = cursor_at(&t->src, ROW, rows.begin, 0);
    ptrdiff_t dst_at, src_at;
    struct rows one = {.rows = 1,
                       .dst_at = &dst_at,
                       .src_at = &src_at,
                       .dst_step = t->dst.stride[COLUMN],
                       .src_step = t->src.stride[COLUMN]};
    for (size_t row = rows.begin; row < rows.end; row++) {
        const struct interval columns = columns_of(t, row);
        dst_at = (ptrdiff_t)(step_on(&dst) + columns.begin * (size_t)one.dst_step);
        src_at = (ptrdiff_t)(step_on(&src) + columns.begin * (size_t)one.src_step);
        one.count = columns.end - columns.begin;
        if (task->converter)
            mdli_convert_rows(
                task->converter, task->buffers->dst, task->buffers->src, &one,
                (struct row_scales){.start = surface_offset(&t->scale, row, columns.begin),
                                    .step = t->scale.stride[COLUMN]});
        else
            mover(task->buffers->dst, task->buffers->src, &one, bytes);
    }
}

/* Whatever the trapezoid has of these rows and columns, at most BAND_ROWS of each. */
OUT_OF_LINE static void transpose_clipped(const struct task *task, struct interval rows,
                                          struct interval columns)
{
    const struct trapezoid *t = &task->shape;
    const struct tier *tier = task->setting->tuning->tier;
    const size_t bytes = task->setting->element.dst_bytes;
    const size_t height = rows.end - rows.begin, width = columns.end - columns.begin;
    ptrdiff_t dst_at[BAND_ROWS], src_at[BAND_ROWS];
    struct cursor dst = cursor_at(&t->dst, ROW, rows.begin, columns.begin);
    struct cursor src = cursor_at(&t->src, COLUMN, rows.begin, columns.begin);
    for (size_t j = 0; j < width; j++)
        src_at[j] = (ptrdiff_t)step_on(&src);
    clipped_kernel *kernel = NULL;
    if (!task->converter && is_power_of_2(bytes) && bytes <= SEGMENT &&
        (size_t)t->dst.stride[COLUMN] == bytes && (size_t)t->src.stride[ROW] == bytes)
        kernel = tier->transposers[log2_up(bytes)].clipped;
    if (kernel) {
        for (size_t i = 0; i < height; i++)
            dst_at[i] = (ptrdiff_t)step_on(&dst);
        const ptrdiff_t shift = (ptrdiff_t)rows.begin - (ptrdiff_t)columns.begin;
        kernel(&(struct tile){.dst = task->buffers->dst,
                              .src = task->buffers->src,
                              .dst_at = dst_at,
                              .src_at = src_at,
                              .rows = height,
                              .columns = width},
               (struct diagonals){.lowest = t->lowest + shift, .highest = t->highest + shift});
        return;
    }
    for (size_t row = rows.begin; row < rows.end; row++) {
        const struct interval own = columns_of(t, row);
        const size_t begin = MAX(own.begin, columns.begin), end = MIN(own.end, columns.end);
        if (begin < end) {
            ptrdiff_t scale_at[BAND_ROWS];
            const struct rows listed = {.rows = end - begin,
                                        .dst_at = dst_at,
                                        .src_at = src_at + (begin - columns.begin),
                                        .count = 1};
            list_evenly(dst_at, listed.rows, surface_offset(&t->dst, row, begin),
                        t->dst.stride[COLUMN]);
            if (task->converter) {
                list_evenly(scale_at, listed.rows, surface_offset(&t->scale, row, begin),
                            t->scale.stride[COLUMN]);
                mdli_convert_rows(task->converter, task->buffers->dst, task->buffers->src, &listed,
                                  (struct row_scales){.at = scale_at});
            } else {
                mover_for(tier, bytes)
                    ->rows(task->buffers->dst, task->buffers->src, &listed, bytes);
            }
        }
        for (size_t j = 0; j < width; j++)
            src_at[j] = (ptrdiff_t)((size_t)src_at[j] + (size_t)t->src.stride[ROW]);
    }
}

static bool grows(const struct trapezoid *t)
{
    return t->dst.growth[ROW] || t->src.growth[ROW] || t->src.growth[COLUMN];
}

/* So many columns from `column` on, which with `shear` is one further in each row. */
OUT_OF_LINE static void move_as_box(const struct task *task, struct interval rows, size_t column,
                                    size_t width, ptrdiff_t shear)
{
    const struct surface *dst = &task->shape.dst, *src = &task->shape.src,
                         *scale = &task->shape.scale;
    struct box box;
    box.dst_start = surface_offset(dst, rows.begin, column);
    box.src_start = surface_offset(src, rows.begin, column);
    box.scale_start = surface_offset(scale, rows.begin, column);
    box.rank = 0;
    box_add_axis(&box, (struct axis){.extent = width,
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

OUT_OF_LINE static void transpose_packed(const struct task *task, struct interval rows,
                                         struct interval columns)
{
    const struct surface *dst = &task->shape.dst, *src = &task->shape.src;
    const struct packed_matrix matrix = {
        .dst_start = surface_offset(dst, rows.begin, columns.begin),
        .src_start = surface_offset(src, rows.begin, columns.begin),
        .columns = {.extent = columns.end - columns.begin,
                    .dst = dst->stride[COLUMN],
                    .src = (ptrdiff_t)cursor_at(src, COLUMN, 0, columns.begin).step},
        .rows = {.extent = rows.end - rows.begin,
                 .dst = (ptrdiff_t)cursor_at(dst, ROW, rows.begin, 0).step,
                 .src = src->stride[ROW]},
        .dst_growth = dst->growth[ROW],
        .src_growth = src->growth[COLUMN]};
    struct tiling tiling;
    mdli_plan_packed_tiles(&tiling, &matrix, task->setting);
    mdli_run_tiles(&tiling, task->buffers, 0, 1, NULL);
}

static void transpose_band(const struct task *task, struct interval rows)
{
    const struct trapezoid *t = &task->shape;
    const struct interval top = columns_of(t, rows.begin), bottom = columns_of(t, rows.end - 1);
    const struct interval shared = {.begin = bottom.begin, .end = top.end};
    const bool has_rectangle =
        shared.begin + BAND_ROWS / 2 < shared.end &&
        (!grows(t) || (!task->converter && t->dst.stride[COLUMN] > 0 && t->src.stride[ROW] > 0));
    for (size_t at = top.begin; at < bottom.end;) {
        struct interval columns = {.begin = at, .end = MIN(at + BAND_ROWS, bottom.end)};
        if (has_rectangle && at == shared.begin) {
            columns = shared;
            if (grows(t))
                transpose_packed(task, rows, shared);
            else
                move_as_box(task, rows, at, shared.end - at, 0);
        } else {
            if (has_rectangle && at < shared.begin)
                columns.end = MIN(columns.end, shared.begin);
            transpose_clipped(task, rows, columns);
        }
        at = columns.end;
    }
}

static size_t inner_coordinate(const struct surface *s)
{
    return s->growth[0] || (!s->growth[1] && magnitude(s->stride[1]) <= magnitude(s->stride[0]));
}

static void turn_surface(struct surface *s)
{
    *s = (struct surface){.start = s->start,
                          .stride = {s->stride[1], s->stride[0]},
                          .growth = {s->growth[1], s->growth[0]}};
}

static void turn(struct trapezoid *t)
{
    const size_t rows = t->extents[1];
    const ptrdiff_t lowest = -t->highest;
    t->extents[1] = t->extents[0];
    t->extents[0] = rows;
    t->highest = -t->lowest;
    t->lowest = lowest;
    turn_surface(&t->dst);
    turn_surface(&t->src);
    turn_surface(&t->scale);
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
static size_t first_row_of_share(const struct trapezoid *t, struct interval rows, uint64_t part,
                                 size_t parts)
{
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

/* For a few diagonals that are whole in these rows, and have gaps on some side. */
static void move_diagonals(const struct task *task, struct interval rows, size_t width)
{
    enum { ROWS_AT_ONCE = 64 };
    const struct trapezoid *t = &task->shape;
    const size_t bytes = task->setting->element.dst_bytes, column = rows.begin + (size_t)t->lowest;
    ptrdiff_t dst_at[NARROW], src_at[NARROW];
    list_evenly(dst_at, width, surface_offset(&t->dst, rows.begin, column), t->dst.stride[COLUMN]);
    list_evenly(src_at, width, surface_offset(&t->src, rows.begin, column), t->src.stride[COLUMN]);
    struct rows diagonals = {.rows = width,
                             .dst_at = dst_at,
                             .src_at = src_at,
                             .dst_step = t->dst.stride[ROW] + t->dst.stride[COLUMN],
                             .src_step = t->src.stride[ROW] + t->src.stride[COLUMN]};
    for (size_t left = rows.end - rows.begin; left > 0; left -= diagonals.count) {
        diagonals.count = MIN(left, ROWS_AT_ONCE);
        mover_for(task->setting->tuning->tier, bytes)
            ->rows(task->buffers->dst, task->buffers->src, &diagonals, bytes);
        for (size_t k = 0; k < width && left > ROWS_AT_ONCE; k++) {
            dst_at[k] += ROWS_AT_ONCE * diagonals.dst_step;
            src_at[k] += ROWS_AT_ONCE * diagonals.src_step;
        }
    }
}

static void move_trapezoid(const struct task *task, struct interval rows)
{
    enum { FEWEST_TO_SHEAR = 16 };
    const struct trapezoid *t = &task->shape;
    const bool transposes =
        inner_coordinate(&t->src) == ROW && (t->src.stride[ROW] || t->src.growth[COLUMN]);
    const ptrdiff_t width = t->highest - t->lowest + 1;
    const ptrdiff_t begin = MAX((ptrdiff_t)rows.begin, -t->lowest);
    const ptrdiff_t end = MIN((ptrdiff_t)rows.end, (ptrdiff_t)t->extents[COLUMN] - t->highest);
    if (!grows(t) && end - begin >= FEWEST_TO_SHEAR && (!transposes || width <= NARROW)) {
        move_rows(task, (struct interval){.begin = rows.begin, .end = (size_t)begin});
        const struct interval middle = {.begin = (size_t)begin, .end = (size_t)end};
        if (transposes && !task->converter)
            move_diagonals(task, middle, (size_t)width);
        else
            move_as_box(task, middle, (size_t)(begin + t->lowest), (size_t)width, 1);
        move_rows(task, (struct interval){.begin = (size_t)end, .end = rows.end});
    } else if (!transposes) {
        move_rows(task, rows);
    } else {
        for (size_t row = rows.begin; row < rows.end; row += BAND_ROWS)
            transpose_band(task,
                           (struct interval){.begin = row, .end = MIN(row + BAND_ROWS, rows.end)});
    }
}

void mdli_move_trapezoid(const struct trapezoid *trapezoid, const struct move_setting *setting,
                         const struct buffers *buffers, size_t part, size_t parts)
{
    struct converter converter;
    struct task task = {.shape = *trapezoid,
                        .setting = setting,
                        .buffers = buffers,
                        .converter = plan_conversion(&converter, setting) ? &converter : NULL};
    struct trapezoid *t = &task.shape;
    if (inner_coordinate(&t->dst) == ROW)
        turn(t);
    struct interval rows = {.begin = (size_t)MAX(-t->highest, 0),
                            .end = MIN(t->extents[ROW], t->extents[COLUMN] - (size_t)t->lowest)};
    if (parts > 1)
        rows = (struct interval){.begin = first_row_of_share(t, rows, part, parts),
                                 .end = first_row_of_share(t, rows, (uint64_t)part + 1, parts)};
    move_trapezoid(&task, rows);
}

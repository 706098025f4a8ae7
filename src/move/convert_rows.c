/* Steps convert dense arrays. A side that is not dense is gathered into one, or scattered from one,
 * a batch at a time: a piece of one long row, or several short rows. */
#include "move/convert.h"

enum { BATCH_BYTES = 1536, BATCH_ROWS = 32 };

struct batch {
    struct scaler scaler;
    alignas(LINE_BYTES) char gathered[BATCH_BYTES], converted[BATCH_BYTES];
    ptrdiff_t packed_at[BATCH_ROWS];
};

/* Lists where rows would start if they adjoined. False if they already do. */
static inline bool needs_packing(struct batch *batch, const struct rows *rows, const ptrdiff_t *at,
                                 ptrdiff_t step, size_t bytes)
{
    ptrdiff_t differs = rows->count > 1 ? step ^ (ptrdiff_t)bytes : 0;
    for (size_t r = 0, packed = 0; r < rows->rows; r++, packed += rows->count * bytes) {
        batch->packed_at[r] = (ptrdiff_t)packed;
        differs |= (at[r] - at[0]) ^ (ptrdiff_t)packed;
    }
    return differs;
}

/* A row that is dense on both sides moves as one element. */
static inline void move_rows(const struct tier *tier, char *dst, const char *src, struct rows rows,
                             size_t bytes)
{
    if (rows.dst_step == rows.src_step) {
        bytes *= rows.count;
        rows.count = 1;
    }
    mover_for(tier, bytes)->rows(dst, src, &rows, bytes);
}

static void convert_batch(struct batch *batch, char *dst, const char *src, const struct rows *rows)
{
    const struct converter *c = batch->scaler.converter;
    const size_t dst_bytes = (size_t)1 << c->dst_log;
    const size_t src_bytes = (size_t)1 << c->src_log;
    struct rows gather = *rows, scatter = *rows;
    gather.dst_at = scatter.src_at = batch->packed_at;
    gather.dst_step = (ptrdiff_t)src_bytes;
    scatter.src_step = (ptrdiff_t)dst_bytes;

    const bool gathers = needs_packing(batch, rows, rows->src_at, rows->src_step, src_bytes);
    if (gathers)
        move_rows(c->tier, batch->gathered, src, gather, src_bytes);
    const bool scatters = needs_packing(batch, rows, rows->dst_at, rows->dst_step, dst_bytes);
    batch->scaler.options.dst_ahead = scatters ? 0 : BATCH_BYTES;
    batch->scaler.options.src_ahead = gathers ? 0 : BATCH_BYTES;
    convert_numbers(c, scatters ? batch->converted : dst + rows->dst_at[0],
                    gathers ? batch->gathered : src + rows->src_at[0],
                    rows->rows * rows->count * c->numbers_per_element, &batch->scaler.options);
    if (scatters)
        move_rows(c->tier, dst, batch->converted, scatter, dst_bytes);
}

static size_t batch_elements(const struct converter *c)
{
    const size_t room = (size_t)BATCH_BYTES >> MAX(c->dst_log, c->src_log);
    return c->factor_bytes ? MIN(room, most_listed(c)) : room;
}

/* Long rows advance together, since they may share lines of memory. */
void mdli_convert_rows(const struct converter *converter, char *dst, const char *src,
                       const struct rows *rows, struct row_scales scales)
{
    struct batch batch;
    start_scaler(&batch.scaler, converter);
    const size_t room = batch_elements(converter);
    const bool alone = rows->rows == 1 || rows->count >= MIN(room, 4 * converter->block);
    const size_t together = alone ? 1 : MIN(room / rows->count, BATCH_ROWS);
    const bool even = !converter->factor_bytes || (!scales.step && (together == 1 || !scales.at) &&
                                                   can_scale_evenly(converter));
    struct rows part = {.dst_step = rows->dst_step, .src_step = rows->src_step};
    for (size_t done = 0; done < rows->count; done += room) {
        part.count = MIN(room, rows->count - done);
        for (size_t first = 0; first < rows->rows; first += together) {
            part.rows = MIN(together, rows->rows - first);
            part.dst_at = rows->dst_at + first;
            part.src_at = rows->src_at + first;
            for (size_t r = 0; converter->factor_bytes && r < (even ? 1 : part.rows); r++) {
                const ptrdiff_t position = scales.start + (ptrdiff_t)done * scales.step +
                                           (scales.at ? scales.at[first + r] : 0);
                if (even)
                    mdli_scale_evenly(&batch.scaler.options, converter, position);
                else
                    mdli_list_scales(&batch.scaler, r * part.count, part.count, position,
                                     scales.step);
            }
            convert_batch(&batch, dst + (ptrdiff_t)done * rows->dst_step,
                          src + (ptrdiff_t)done * rows->src_step, &part);
        }
    }
}

/* The rows run along the first axis, or along a longer one just outside it. */
void mdli_convert_box_by_rows(const struct converter *converter, const struct box *box,
                              const struct buffers *buffers)
{
    enum { SHORT_ROW = 8 };
    size_t chosen = 0, most_rows = 1;
    for (size_t r = 1, inside = 1; r < box->rank && (inside *= box->axes[r - 1].extent) < SHORT_ROW;
         r++) {
        if (box->axes[r].extent > box->axes[chosen].extent) {
            chosen = r;
            most_rows = inside;
        }
    }
    struct box starts; /* Of the rows. */
    starts.axes[0] = starts.axes[1] = (struct axis){.extent = 1};
    copy_box(&starts, box);
    struct axis *line = &starts.axes[chosen];
    if (line->extent <= batch_elements(converter))
        most_rows = BATCH_ROWS;
    /* Backwards, the source may be dense. */
    if (line->src < 0 && (size_t)line->dst != (size_t)1 << converter->dst_log)
        box_reverse_axis(&starts, line);
    ptrdiff_t dst_at[BATCH_ROWS], src_at[BATCH_ROWS], scale_at[BATCH_ROWS];
    struct rows rows = {.dst_at = dst_at,
                        .src_at = src_at,
                        .count = line->extent,
                        .dst_step = line->dst,
                        .src_step = line->src};
    /* The odometer is spared the axis that would turn it for every row. */
    const struct axis across = starts.axes[chosen == 0];
    line->extent = starts.axes[chosen == 0].extent = 1;
    struct odometer at;
    start_odometer(&at, box->rank);
    ptrdiff_t k = 0;
    for (bool more = true; more;) {
        const ptrdiff_t first_scale = at.scale + k * across.scale;
        struct row_scales scales = {.start = starts.scale_start + first_scale, .step = line->scale};
        for (rows.rows = 0; more && rows.rows < most_rows; rows.rows++) {
            dst_at[rows.rows] = starts.dst_start + at.dst + k * across.dst;
            src_at[rows.rows] = starts.src_start + at.src + k * across.src;
            scale_at[rows.rows] = at.scale + k * across.scale - first_scale;
            scales.at = scale_at[rows.rows] ? scale_at : scales.at;
            k = k + 1 < (ptrdiff_t)across.extent ? k + 1 : 0;
            more = k > 0 || turn_odometer(&at, box->rank, starts.axes);
        }
        mdli_convert_rows(converter, buffers->dst, buffers->src, &rows, scales);
    }
}

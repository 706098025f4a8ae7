/* A padded image is a body and two thin columns, which lie in the same cache lines. Moved one after
 * another, each would fetch all of those lines again. So the destination is taken a few KiB at a
 * time, in order of address, and each box moves the rows that start there.
 *
 * With RGB rows of 8 + 640 + 8 pixels and stretches of 8 KiB, the body moves four rows, and then
 * each border moves 4 x 8 pixels into lines that are now in the first-level cache. Borders that are
 * one short run go further: they become the margins of the body, and each row is written in one go.
 *
 * Boxes that outgrow the cache and leave few gaps are streamed: as tracks if their runs are long
 * and aligned, or else, if rows are short and the copy is not shared out, by way of a stage.
 */
#include "move/fused.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "move/fused_tracks.h"

enum { SHORT_AXIS = 8, MOST_ROWS = 64, CHUNK = 16, PAGE = 4096, ROWS_AHEAD = 4 };

static size_t stretch_bytes(const struct move_setting *setting)
{
    return setting->tuning->l1_bytes / 4;
}

bool mdli_can_fuse(const struct box *box, const struct move_setting *setting)
{
    enum { FEW_ELEMENTS = 256, THIN = 8 };
    const size_t bytes = setting->element.dst_bytes;
    if (setting->element.converts || box->rank > MOST_FUSED_AXES || !box_is_nested(box, bytes))
        return false;
    uint64_t elements = 1;
    for (size_t r = 0; r < box->rank; r++)
        elements *= box->axes[r].extent;
    if (elements <= FEW_ELEMENTS)
        return true;
    const struct axis *first = box->axes;
    uint64_t run = bytes; /* Of the destination. */
    for (size_t r = 0; r < box->rank && (uint64_t)first[r].dst == run; r++)
        run *= first[r].extent;
    /* A transposition that writes whole lines shares too few of them to go cell by cell. */
    if (run >= LINE_BYTES && magnitude(first->src) >= LINE_BYTES)
        return false;
    if (elements * bytes <= setting->traffic / 2 / THIN)
        return true;
    /* Long runs share few lines too, and the tiler reads their source in a better order. */
    if (run >= stretch_bytes(setting) && setting->traffic > setting->tuning->l2_bytes)
        return false;
    return first->src == 0 || (first->dst == first->src && (size_t)first->dst == bytes) ||
           (box->rank > 1 && are_few_cells(first->extent, (uint64_t)first[1].dst / bytes));
}

void mdli_fuse(struct fusion *fusion, const struct box *box, const struct move_setting *setting,
               bool is_fill)
{
    struct fused_box *fused = &fusion->boxes[fusion->count++];
    const struct axis *axis = box->axes;
    const struct axis *end = axis + box->rank;
    fused->is_fill = is_fill;
    fused->margins.bytes = 0;
    fused->bytes = setting->element.dst_bytes;
    fused->dst_start = box->dst_start;
    fused->src_start = box->src_start;
    if (axis < end && (size_t)axis->dst == fused->bytes &&
        (is_fill ? fused->bytes * axis->extent <= PATTERN_BYTES : axis->src == axis->dst))
        fused->bytes *= axis++->extent;
    fused->inner = end - axis > 1 && axis->extent * (size_t)axis->dst <= stretch_bytes(setting);
    for (fused->rank = 0; axis < end || fused->rank == 0; fused->rank++) {
        const struct axis next = axis < end ? *axis++ : (struct axis){.extent = 1, .dst = 1};
        fused->axes[fused->rank].extent = next.extent;
        fused->axes[fused->rank].dst = next.dst;
        fused->axes[fused->rank].src = next.src;
    }
}

/* Whether a box is the margin of each run of `body` on one side: 0 before, 1 after. */
static bool is_margin(const struct fused_box *box, const struct fused_box *body, size_t side)
{
    bool fits = box->bytes <= CHUNK && is_power_of_2(box->bytes) && box->rank == body->rank &&
                !box->margins.bytes &&
                box->dst_start ==
                    body->dst_start + (side ? (ptrdiff_t)body->bytes : -(ptrdiff_t)box->bytes);
    for (size_t r = 0; fits && r < box->rank; r++)
        fits = box->axes[r].extent == body->axes[r].extent &&
               box->axes[r].dst == body->axes[r].dst &&
               (box->is_fill || box->axes[r].src == body->axes[r].src);
    return fits;
}

void mdli_close_fusion(struct fusion *fusion)
{
    struct fused_box *const end = fusion->boxes + fusion->count;
    for (struct fused_box *body = fusion->boxes; body < end; body++) {
        struct fused_box *found[2] = {nullptr, nullptr};
        for (struct fused_box *box = fusion->boxes;
             box < end && body->bytes >= CHUNK && !body->is_fill; box++)
            for (size_t side = 0; side < 2; side++)
                found[side] = is_margin(box, body, side) ? box : found[side];
        if (!found[0] || !found[1] || found[0]->is_fill != found[1]->is_fill ||
            found[0]->bytes != found[1]->bytes)
            continue;
        body->margins.are_fills = found[0]->is_fill;
        body->margins.bytes = (uint8_t)found[0]->bytes;
        for (size_t side = 0; side < 2; side++) {
            body->margins.src[side] = found[side]->src_start - body->src_start;
            found[side]->bytes = 0;
        }
    }
    fusion->count = 0;
    for (const struct fused_box *box = fusion->boxes; box < end; box++)
        if (box->bytes)
            fusion->boxes[fusion->count++] = *box;
}

/* The last chunk overlaps the one before it. */
SPECIALISED void move_run(char *dst, const char *src, size_t bytes, size_t chunk)
{
    memcpy(dst, src, chunk);
    for (size_t at = chunk; chunk > CHUNK && at < bytes - chunk; at += chunk) {
        OPAQUE(at); /* Or the compiler calls memcpy. */
        memcpy(dst + at, src + at, chunk);
    }
    memcpy(dst + bytes - chunk, src + bytes - chunk, chunk);
}

SPECIALISED void move_rows_with_margins(char *dst, const char *src, const char *fill,
                                        struct rows rows, size_t bytes, struct margins margins,
                                        size_t margin)
{
    char constant[CHUNK] = {};
    if (fill)
        memcpy(constant, fill, margin);
    for (size_t r = 0; r < rows.rows; r++) {
        ptrdiff_t to = rows.dst_at[r], from = rows.src_at[r];
        for (size_t left = rows.count; left > 0;
             left--, to += rows.dst_step, from += rows.src_step) {
            memcpy(dst + to - margin, fill ? constant : src + from + margins.src[0], margin);
            if (bytes <= (size_t)2 * CHUNK)
                move_run(dst + to, src + from, bytes, CHUNK);
            else
                move_run(dst + to, src + from, bytes, (size_t)2 * CHUNK);
            memcpy(dst + to + bytes, fill ? constant : src + from + margins.src[1], margin);
        }
    }
}

OUT_OF_LINE [[gnu::nonnull]] static void move_with_margins(char *dst, const char *src,
                                                           const char *fill,
                                                           const struct rows *rows,
                                                           const struct fused_box *box)
{
    const struct margins margins = box->margins;
    EACH (log, 5) {
        if (margins.bytes == 1 << log && margins.are_fills)
            move_rows_with_margins(dst, src, fill, *rows, box->bytes, margins, (size_t)1 << log);
        else if (margins.bytes == 1 << log)
            move_rows_with_margins(dst, src, nullptr, *rows, box->bytes, margins, (size_t)1 << log);
    }
}

/* Asks for the source of the same runs, `lead` bytes on. */
static void prefetch_runs(const char *src, const struct rows *rows, size_t bytes, size_t lead)
{
    for (size_t r = 0; r < rows->rows; r++)
        for (size_t k = 0; k < rows->count; k++)
            for (size_t at = 0; at < bytes; at += LINE_BYTES)
                prefetch(src + (rows->src_at[r] + (ptrdiff_t)k * rows->src_step),
                         (ptrdiff_t)(lead + at));
}

/* Moves the positions that start before `end`. The kernel runs along the first outer axis, or along
 * the inner one if that is longer. `buffers->dst` stands for the offset `origin`. */
static inline void move_until(const struct fused_box *box, struct cursor *cursor, ptrdiff_t end,
                              const struct tier *tier, const struct buffers *buffers,
                              ptrdiff_t origin, bool is_staged, const char *fill)
{
    move_loop *const move = mover_for(tier, box->bytes)->rows;
    const size_t outer = box->inner;
    const size_t width = width_of(box);
    ptrdiff_t dst_at[MOST_ROWS], src_at[MOST_ROWS];
    while (cursor->dst < end) {
        struct rows rows = {.dst_at = dst_at, .src_at = src_at};
        const size_t line = width < SHORT_AXIS ? outer : 0;
        rows.dst_step = box->axes[line].dst;
        rows.src_step = box->axes[line].src;
        if (width < SHORT_AXIS) {
            rows.count = box->axes[outer].extent - cursor->at[outer];
            if (cursor->dst + (ptrdiff_t)(rows.count - 1) * rows.dst_step >= end)
                rows.count = (size_t)((end - cursor->dst - 1) / rows.dst_step) + 1;
            for (; rows.rows < width; rows.rows++) {
                dst_at[rows.rows] = cursor->dst - origin + (ptrdiff_t)rows.rows * box->axes[0].dst;
                src_at[rows.rows] = cursor->src + (ptrdiff_t)rows.rows * box->axes[0].src;
            }
            advance(cursor, box, rows.count);
        } else {
            rows.count = width;
            for (; rows.rows < MOST_ROWS && cursor->dst < end; advance(cursor, box, 1)) {
                dst_at[rows.rows] = cursor->dst - origin;
                src_at[rows.rows++] = cursor->src;
            }
        }
        if (is_staged && !box->is_fill && box->bytes >= LINE_BYTES)
            prefetch_runs(buffers->src, &rows, box->bytes,
                          ROWS_AHEAD * (size_t)box->axes[outer].src);
        if (box->margins.bytes)
            move_with_margins(buffers->dst, buffers->src, fill, &rows, box);
        else
            move(buffers->dst, box->is_fill ? fill : buffers->src, &rows, box->bytes);
    }
}

/* What the boxes of a fusion come to. */
struct survey {
    ptrdiff_t lowest, highest; /* Of the places where a run starts. */
    ptrdiff_t first, end;      /* Of the bytes that are written, */
    uint64_t written;          /* and how many those are. */
    size_t overhang;           /* How far past its start one position of a box may write. */
    size_t longest_fill;
};

static struct survey survey_of(const struct fusion *fusion)
{
    struct survey s = {.lowest = PTRDIFF_MAX, .first = PTRDIFF_MAX};
    for (const struct fused_box *box = fusion->boxes; box < fusion->boxes + fusion->count; box++) {
        const size_t margin = box->margins.bytes;
        ptrdiff_t last = box->dst_start;
        uint64_t written = box->bytes + 2 * margin;
        for (size_t r = 0; r < box->rank; r++) {
            last += box->axes[r].dst * (ptrdiff_t)(box->axes[r].extent - 1);
            written *= box->axes[r].extent;
        }
        s.lowest = MIN(s.lowest, box->dst_start);
        s.highest = MAX(s.highest, last);
        s.first = MIN(s.first, box->dst_start - (ptrdiff_t)margin);
        s.end = MAX(s.end, last + (ptrdiff_t)(box->bytes + margin));
        s.written += written;
        s.overhang =
            MAX(s.overhang, box->bytes + margin +
                                box->inner * (box->axes[0].extent - 1) * (size_t)box->axes[0].dst);
        s.longest_fill = MAX(s.longest_fill, box->is_fill                       ? box->bytes
                                             : margin && box->margins.are_fills ? margin
                                                                                : 0);
    }
    return s;
}

/* Stretches of the destination that are written without gaps, `period` apart. */
struct solid {
    ptrdiff_t bytes, period;
};

/* All that is written, or else one step of an axis that all boxes end in. 0 bytes if neither. */
static struct solid find_solid(const struct fusion *fusion, const struct survey *s)
{
    if (s->written == (uint64_t)(s->end - s->first))
        return (struct solid){.bytes = s->end - s->first};
    const struct fused_box *box = fusion->boxes;
    const struct fused_axis last = box->axes[box->rank - 1];
    const ptrdiff_t bytes = s->end - s->first - (ptrdiff_t)(last.extent - 1) * last.dst;
    bool is_solid = s->written == (uint64_t)bytes * last.extent && bytes >= PAGE;
    for (; is_solid && box < fusion->boxes + fusion->count; box++)
        is_solid = box->axes[box->rank - 1].extent == last.extent &&
                   box->axes[box->rank - 1].dst == last.dst;
    return (struct solid){.bytes = is_solid ? bytes : 0, .period = last.dst};
}

void mdli_run_fused(const struct fusion *fusion, const struct move_setting *setting,
                    const struct buffers *buffers, const char *fill, size_t part, size_t parts)
{
    const struct tier *tier = setting->tuning->tier;
    const size_t bytes = setting->element.dst_bytes;
    const struct survey s = survey_of(fusion);
    /* A short row of a fill is one run from here. */
    char pattern[PATTERN_BYTES];
    if (s.longest_fill > bytes) {
        memcpy(pattern, fill, bytes);
        for (size_t done = bytes; done < s.longest_fill; done *= 2)
            memcpy(pattern + done, pattern, MIN(done, s.longest_fill - done));
        fill = pattern;
    }
    const uint64_t length = fusion->count ? (uint64_t)(s.highest - s.lowest) + 1 : 0;
    ptrdiff_t begin = s.lowest + (ptrdiff_t)share_start(length, part, parts);
    const ptrdiff_t end = s.lowest + (ptrdiff_t)share_start(length, (uint64_t)part + 1, parts);
    struct cursor cursors[MOST_FUSED_BOXES];
    for (size_t k = 0; k < fusion->count; k++)
        seek(&cursors[k], &fusion->boxes[k], begin);

    size_t stretch = stretch_bytes(setting);
    const struct solid solid = should_stream(setting) ? find_solid(fusion, &s) : (struct solid){};
    const bool may_stream = solid.bytes > 0;
    if (may_stream && mdli_suits_tracks(fusion, buffers->dst)) {
        mdli_stream_tracks(fusion, cursors, end, tier, buffers, fill);
        return;
    }
    const bool streams = may_stream && parts == 1 && s.overhang <= stretch / 4;
    /* Stores that straddle two pages are slow, so the stage starts one. */
    char *const room = streams ? calloc(PAGE + CHUNK + stretch + s.overhang, 1) : nullptr;
    char *const stage = room ? room + -(uintptr_t)room % PAGE : nullptr;
    struct buffers target = *buffers;
    struct stream stream;
    start_stream(&stream);
    ptrdiff_t origin = 0, gap = end;
    if (stage) {
        target.dst = stage;
        origin = s.first;
        gap = s.first + solid.bytes;
        stretch /= 4; /* So that the next is put together while this one drains. */
    }
    while (begin < end) {
        const ptrdiff_t limit = begin + MIN((ptrdiff_t)stretch, gap - begin);
        begin = PTRDIFF_MAX;
        for (size_t k = 0; k < fusion->count; k++) {
            if (cursors[k].dst < limit)
                move_until(&fusion->boxes[k], &cursors[k], limit, tier, &target, origin, stage,
                           fill);
            begin = MIN(begin, cursors[k].dst);
        }
        if (!stage)
            continue;
        /* All is written up to the next position's margin. What lies beyond moves to the front. */
        const ptrdiff_t ready = begin < gap ? MAX(begin - CHUNK, origin) : gap;
        const size_t sent = (size_t)(ready - origin);
        tier->stream(&stream,
                     &(struct run){.dst = buffers->dst + origin, .src = stage, .bytes = sent}, 1);
        memmove(stage, stage + sent, (size_t)(limit + (ptrdiff_t)s.overhang - ready));
        origin = ready;
        if (gap <= begin && begin < end) {
            gap += solid.period;
            origin = gap - solid.bytes;
        }
    }
    if (stage)
        tier->end_stream(&stream);
    free(room);
}

/* Going upwards is safe if no unit's source lies below the end of the destination before it, as in
 * memmove(). The box is halved along its outermost axis, in that order, until a part's two sides
 * are apart and the engine can move it, or until it is small enough to pass through a buffer.
 *
 * a[0:8] = a[0:16:2], with a buffer for one element, is a[0] through the buffer and then three
 * plain moves: a[1] = a[2], a[2:4] = a[4:8:2] and a[4:8] = a[8:16:2]. */
#include "copy/in_place/travel.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/status.h"
#include "copy/threads.h"
#include "move/move.h"

struct course mdli_find_course(const struct box *box, const struct conversion *element,
                               const struct buffers *buffers)
{
    /* How far a unit's source can stick out of its destination at each end, and how far it may. */
    const struct spans spans = spans_of(box, element, buffers);
    int64_t below = spans.dst.low - spans.src.low;
    int64_t above = spans.src.high - spans.dst.high;
    int64_t clearance = INT64_MAX;
    int64_t reach = spans.dst.high - spans.dst.low;
    struct course course = {.unit_rank = box->rank, .upwards = true, .downwards = true};
    for (; course.unit_rank > 0; course.unit_rank--) {
        const struct axis *axis = &box->axes[course.unit_rank - 1];
        const int64_t dst = axis->dst * (int64_t)(axis->extent - 1);
        const int64_t src = axis->src * (int64_t)(axis->extent - 1);
        below += MIN(src, 0) + MAX(dst - src, 0);
        above += MAX(dst, src) - MAX(src, 0);
        reach -= dst;
        clearance = MIN(clearance, axis->dst - reach);
        if (clearance < 0 || MIN(below, above) > clearance)
            break;
        course.upwards = below <= clearance;
        course.downwards = above <= clearance;
    }
    course.unit_bytes = course.unit_rank > 0 ? element->dst_bytes : 0;
    for (size_t r = 0; r < course.unit_rank; r++)
        course.unit_bytes *= box->axes[r].extent;
    return course;
}

struct journey {
    const struct box *box;
    const struct move_setting *setting;
    const struct buffers *buffers;
    struct course course;
    char *heap; /* A buffer for each thread, or NULL. */
    size_t capacity;
};

/* What one thread has. Parts that follow each other are mostly alike, so it keeps the last plan. */
struct traveller {
    struct box box; /* The current part. */
    struct move_setting setting;
    const struct buffers *buffers;
    bool upwards;
    bool has_units; /* Of more than one element. */
    bool by_rows;   /* A plain loop beats the engine and the buffer. */
    char *buffer;
    size_t capacity;
    struct {
        size_t bytes;
        ptrdiff_t scale_start;
        bool buffered;
    } planned;
    struct move move;
};

/* Plans the current part as if it started at 0, into the destination or else densely. */
OUT_OF_LINE static void plan_part(struct traveller *t, bool buffered)
{
    struct box box;
    copy_box(&box, &t->box);
    box.dst_start = 0;
    box.src_start = source_origin(&box);
    size_t stride = t->setting.element.dst_bytes;
    for (size_t r = 0; buffered && r < box.rank; stride *= box.axes[r++].extent)
        box.axes[r].dst = (ptrdiff_t)stride;
    box_merge_axes(&box);
    mdli_plan_move(&t->move, &box, &t->setting);
}

static void move_part(struct traveller *t, bool buffered)
{
    const struct box *box = &t->box;
    const struct array array = array_of(box, t->setting.element.dst_bytes, t->buffers->dst);
    if (t->planned.bytes != array.bytes || t->planned.scale_start != box->scale_start ||
        t->planned.buffered != buffered)
        plan_part(t, buffered);
    t->planned.bytes = array.bytes;
    t->planned.scale_start = box->scale_start;
    t->planned.buffered = buffered;
    const struct buffers part = {.dst = buffered ? t->buffer : array.first,
                                 .src = t->buffers->src + (box->src_start - source_origin(box)),
                                 .src_end = t->buffers->src_end};
    mdli_run_move(&t->move, &part, 0, 1);
    if (buffered)
        mdli_transfer(&array, 0, array.bytes, t->buffer, STORE);
}

static void move_row(const struct box *box, size_t element_bytes, const struct buffers *buffers,
                     bool upwards)
{
    struct axis axis = box->rank > 0 ? box->axes[0] : (struct axis){.extent = 1};
    const ptrdiff_t first = upwards ? 0 : (ptrdiff_t)axis.extent - 1;
    char *dst = buffers->dst + box->dst_start + first * axis.dst;
    const char *src = buffers->src + box->src_start + first * axis.src;
    axis.dst = upwards ? axis.dst : -axis.dst;
    axis.src = upwards ? axis.src : -axis.src;
    mdli_move_in_order(dst, src, &axis, element_bytes);
}

/* Whether the current part was simple enough to move. */
OUT_OF_LINE static bool moved_whole(struct traveller *t)
{
    const struct box *box = &t->box;
    const struct conversion *element = &t->setting.element;
    const bool fits = box_elements(box) * element->dst_bytes <= t->capacity;
    if (box->rank <= 1 && !t->has_units && !element->converts &&
        (t->by_rows || fits || box->rank == 0)) {
        move_row(box, element->dst_bytes, t->buffers, t->upwards);
        return true;
    }
    const bool apart = spans_are_apart(spans_of(box, element, t->buffers));
    if (t->by_rows || !(apart || fits))
        return false;
    move_part(t, !apart);
    return true;
}

/* Moves `count` items of the outermost axis. Cuts at powers of 2 make most parts alike. */
static void move_items(struct traveller *t, size_t first, size_t count)
{
    struct box *box = &t->box;
    struct axis *outer = &box->axes[box->rank - 1];
    const size_t extent = outer->extent;
    slice_axis(box, outer, (ptrdiff_t)first, count);
    box->rank -= count == 1;
    if (!moved_whole(t)) {
        const size_t all = box->axes[box->rank - 1].extent;
        const size_t half = (size_t)1 << (log2_up(all) - 1);
        move_items(t, t->upwards ? 0 : all - half, half);
        move_items(t, t->upwards ? half : 0, all - half);
    }
    box->rank += count == 1;
    slice_axis(box, outer, -(ptrdiff_t)first, extent);
}

/* Makes the innermost axis part of the element, if both sides have it without gaps. */
static void fold_run(struct box *box, struct conversion *element)
{
    if (element->converts || box->rank == 0 || box->axes[0].dst != box->axes[0].src ||
        (size_t)box->axes[0].dst != element->dst_bytes)
        return;
    element->src_bytes = element->dst_bytes *= box->axes[0].extent;
    memmove(box->axes, box->axes + 1, --box->rank * sizeof box->axes[0]);
}

/* The engine is faster only if it can fill vectors, or if rows are short. */
static bool suits_plain_loop(const struct box *box, const struct conversion *element)
{
    enum { LONG_ROW = 16, LARGE_ELEMENT = 8 };
    const struct axis *row = box->axes;
    if (element->converts || box->rank == 0)
        return !element->converts;
    if (box->rank > 1 && (row->extent < LONG_ROW || magnitude(row->src) > magnitude(row[1].src)))
        return false;
    return (size_t)row->dst > element->dst_bytes || element->dst_bytes >= LARGE_ELEMENT;
}

static void travel_share(void *context, size_t part, size_t parts)
{
    const struct journey *journey = context;
    _Alignas(LINE_BYTES) char stack[STACK_BUFFER_BYTES];
    struct traveller t;
    copy_box(&t.box, journey->box);
    t.setting = *journey->setting;
    t.setting.threads = parts;
    t.setting.cached = true; /* The destination has just been read. */
    t.setting.reused = t.setting.traffic > t.setting.tuning->l2_bytes;
    t.buffers = journey->buffers;
    t.upwards = journey->course.upwards;
    t.has_units = journey->course.unit_rank > 0;
    t.buffer = journey->heap ? journey->heap + part * journey->capacity : stack;
    t.capacity = journey->capacity;
    t.planned.bytes = 0;
    fold_run(&t.box, &t.setting.element);
    t.by_rows = !t.has_units && suits_plain_loop(&t.box, &t.setting.element);
    if (t.box.rank == 0) {
        moved_whole(&t);
        return;
    }
    const size_t extent = t.box.axes[t.box.rank - 1].extent;
    const size_t first = (size_t)share_start(extent, part, parts);
    move_items(&t, first, (size_t)share_start(extent, part + 1, parts) - first);
}

mdl_status mdli_travel(const struct box *box, const struct move_setting *setting,
                       const struct buffers *buffers, struct course course)
{
    struct journey journey = {.box = box,
                              .setting = setting,
                              .buffers = buffers,
                              .course = course,
                              .capacity = MAX(course.unit_bytes, STACK_BUFFER_BYTES)};
    const bool uses_heap = course.unit_bytes > STACK_BUFFER_BYTES;
    size_t parts = 1;
    if (setting->threads > 1 && course.upwards && course.downwards &&
        course.unit_rank < box->rank) {
        const size_t bytes = box_elements(box) * setting->element.dst_bytes;
        const size_t buffers_allowed = scratch_budget(setting->tuning, bytes) / journey.capacity;
        parts = MIN(setting->threads, box->axes[box->rank - 1].extent);
        parts = mdli_useful_threads(setting->tuning, 2 * (uint64_t)bytes,
                                    uses_heap ? MIN(parts, buffers_allowed) : parts);
    }
    if (uses_heap) {
        journey.heap = malloc(parts * journey.capacity);
        REQUIRE(journey.heap, MDL_ERROR_OUT_OF_MEMORY);
    }
    mdli_run_parts(travel_share, &journey, parts);
    free(journey.heap);
    return MDL_OK;
}

/* Going upwards is safe if no unit's source lies below the end of the destination before it, as in
 * memmove(). The box is halved along its outermost axis, in that order, until a part's two sides
 * are apart and the engine can move it, or until it is small enough to pass through a buffer.
 *
 * a[0:8] = a[0:16:2], with a buffer for one element, is a[0] through the buffer and then three
 * plain moves: a[1] = a[2], a[2:4] = a[4:8:2] and a[4:8] = a[8:16:2]. */
#include "copy/in_place/travel.h"

#include <stdlib.h>

#include "base/compiler.h"
#include "base/status.h"
#include "copy/steps.h"
#include "copy/threads.h"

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
    struct move_setting setting;
    const struct buffers *buffers;
    struct converter converter;
    bool upwards;
    bool stays_put; /* Each element is converted where it lies. */
    char *heap;     /* A buffer for each thread, or nullptr. */
    size_t capacity;
};

/* Parts that follow each other are mostly alike, so the last plan is kept. */
struct kept_plan {
    size_t bytes;
    bool buffered;
    struct move move;
};

/* What one thread has. */
struct traveller {
    const struct journey *journey;
    struct box box; /* The current part. */
    char *buffer;
    struct kept_plan *kept; /* nullptr for a conversion, which needs that room on the stack. */
};

/* Moves the current part to its place, or else densely into the buffer. */
static void move_part(struct traveller *t, size_t bytes, bool buffered)
{
    const struct journey *journey = t->journey;
    struct box *box = &t->box;
    const ptrdiff_t dst_start = box->dst_start, src_start = box->src_start;
    box->dst_start = 0;
    box->src_start = source_origin(box);
    const struct buffers ends = {.dst = buffered ? t->buffer : journey->buffers->dst + dst_start,
                                 .src = journey->buffers->src + (src_start - box->src_start),
                                 .src_end = journey->buffers->src_end};
    if (buffered)
        make_destination_dense(box, journey->setting.element.dst_bytes);
    struct kept_plan *kept = t->kept;
    if (kept && (kept->bytes != bytes || kept->buffered != buffered)) {
        mdli_plan_move(&kept->move, box, &journey->setting);
        kept->bytes = bytes;
        kept->buffered = buffered;
    }
    if (kept)
        mdli_run_move(&kept->move, &ends, 0, 1);
    else
        mdli_convert_in_order(&journey->converter, box, &ends);
    for (size_t r = 0; r < box->rank; r++)
        box->axes[r].dst = journey->box->axes[r].dst;
    box->dst_start = dst_start;
    box->src_start = src_start;
}

/* Whether the current part was simple enough to move. */
OUT_OF_LINE static bool moved_whole(struct traveller *t)
{
    const struct journey *journey = t->journey;
    const struct conversion *element = &journey->setting.element;
    const struct array array = array_of(&t->box, element->dst_bytes, journey->buffers->dst);
    const bool buffered =
        !journey->stays_put && spans_meet(spans_of(&t->box, element, journey->buffers));
    if (buffered && array.bytes > journey->capacity)
        return false;
    move_part(t, array.bytes, buffered);
    if (buffered)
        mdli_transfer(&array, 0, array.bytes, t->buffer, STORE);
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
        move_items(t, t->journey->upwards ? 0 : all - half, half);
        move_items(t, t->journey->upwards ? half : 0, all - half);
    }
    box->rank += count == 1;
    slice_axis(box, outer, -(ptrdiff_t)first, extent);
}

static void travel_share(const struct journey *journey, struct kept_plan *kept, size_t part,
                         size_t parts)
{
    alignas(LINE_BYTES) char stack[STACK_BUFFER_BYTES];
    struct traveller t;
    t.journey = journey;
    t.buffer = journey->heap ? journey->heap + part * journey->capacity : stack;
    t.kept = kept;
    copy_box(&t.box, journey->box);
    if (t.box.rank == 0) {
        moved_whole(&t);
        return;
    }
    const size_t extent = t.box.axes[t.box.rank - 1].extent;
    const size_t first = (size_t)share_start(extent, part, parts);
    move_items(&t, first, (size_t)share_start(extent, part + 1, parts) - first);
}

static void convert_share(void *journey, size_t part, size_t parts)
{
    travel_share(journey, nullptr, part, parts);
}

static void move_share(void *journey, size_t part, size_t parts)
{
    struct kept_plan kept;
    kept.bytes = 0;
    travel_share(journey, &kept, part, parts);
}

void mdli_travel_by_rows(const struct box *box, size_t element_bytes, const struct buffers *buffers,
                         bool upwards)
{
    const size_t folded = fold_run(box, &element_bytes);
    const size_t rank = box->rank - MIN(folded + 1, box->rank);
    struct axis row = folded < box->rank ? box->axes[folded] : (struct axis){.extent = 1};
    char *dst = buffers->dst + box->dst_start;
    const char *src = buffers->src + box->src_start;
    for (size_t r = folded; !upwards && r < box->rank; r++) {
        dst += box->axes[r].dst * (ptrdiff_t)(box->axes[r].extent - 1);
        src += box->axes[r].src * (ptrdiff_t)(box->axes[r].extent - 1);
    }
    const ptrdiff_t sign = upwards ? 1 : -1;
    row.dst *= sign;
    row.src *= sign;
    struct odometer at;
    start_odometer(&at, rank);
    do
        mdli_move_in_order(dst + sign * at.dst, src + sign * at.src, &row, element_bytes);
    while (turn_odometer(&at, rank, box->axes + (box->rank - rank)));
}

/* The engine is faster only if it can fill vectors, or if the sides run across each other. */
static bool suits_rows(const struct box *box, size_t element_bytes)
{
    enum { LARGE_ELEMENT = 8, WORTH_A_PLAN = 2048 };
    const struct axis *row = box->axes + fold_run(box, &element_bytes);
    const size_t rank = (size_t)(box->axes + box->rank - row);
    if (rank == 0 || element_bytes >= LINE_BYTES ||
        (rank == 1 && row->extent < WORTH_A_PLAN * element_bytes))
        return true;
    if (rank > 1 && magnitude(row->src) > magnitude(row[1].src))
        return false;
    return (size_t)row->dst > element_bytes || element_bytes >= LARGE_ELEMENT;
}

mdl_status mdli_travel(const struct box *box, const struct move_setting *setting,
                       const struct buffers *buffers, struct course course)
{
    const struct conversion *element = &setting->element;
    if (course.unit_rank == 0 && !element->converts && suits_rows(box, element->dst_bytes)) {
        mdli_travel_by_rows(box, element->dst_bytes, buffers, course.upwards);
        return MDL_OK;
    }
    struct journey journey = {.box = box,
                              .setting = *setting,
                              .buffers = buffers,
                              .upwards = course.upwards,
                              .capacity = MAX(course.unit_bytes, STACK_BUFFER_BYTES)};
    const bool uses_heap = course.unit_bytes > STACK_BUFFER_BYTES;
    const size_t bytes = elements_of(box) * element->dst_bytes;
    size_t parts = course.upwards && course.downwards && course.unit_rank < box->rank
                       ? MIN(setting->threads, box->axes[box->rank - 1].extent)
                       : 1;
    if (uses_heap)
        parts = MIN(parts, scratch_budget(setting->tuning, bytes) / journey.capacity);
    parts = mdli_useful_threads(setting->tuning, 2 * (uint64_t)bytes, parts);
    journey.setting.threads = parts;
    journey.setting.cached = true; /* The destination has just been read. */
    journey.setting.reused = bytes > setting->tuning->l2_bytes;
    journey.setting.element.converts = plan_conversion(&journey.converter, &journey.setting);
    journey.stays_put = journey.setting.element.converts &&
                        element->dst_bytes == element->src_bytes && stays_put(box, buffers);
    if (uses_heap) {
        journey.heap = malloc(parts * journey.capacity);
        REQUIRE(journey.heap, MDL_ERROR_OUT_OF_MEMORY);
    }
    mdli_run_parts(journey.setting.element.converts ? convert_share : move_share, &journey, parts);
    free(journey.heap);
    return MDL_OK;
}

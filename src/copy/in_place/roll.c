/* Rolls one axis after another. If the items that wrap around fit a buffer, they wait there while
 * the rest shifts. Until then, swapping the shorter block with the far end of the longer one puts
 * it in its place, and leaves a smaller roll (Gries and Mills).
 *
 * Rolling 0 1 2 3 4 by 2, with a buffer for one item: a swap gives 3 4 | 2 0 1, and then 2 waits
 * while 0 1 shifts down.
 *
 * A roll by half, as in fftshift, flips an axis of two halves. One pass flips any number of those.
 */
#include "copy/in_place.h"

#include <stdlib.h>

#include "base/status.h"
#include "copy/in_place/travel.h"
#include "copy/threads.h"

struct roll {
    struct box box; /* The array in bytes, as both sides. Axes of extent 1 may remain. */
    struct buffers buffers;
    size_t axis, shift;
    char *buffer; /* One for each thread. */
    size_t capacity;
};

enum step { TO_BUFFER, FROM_BUFFER, SHIFT };

/* Takes `count` items of the rolled axis from `from` to `to`; one of the two may be the buffer. */
static void move_block(const struct roll *roll, size_t to, size_t from, size_t count,
                       enum step step)
{
    struct box block;
    clear_box(&block);
    for (size_t r = 0; r < roll->box.rank; r++) {
        struct axis axis = roll->box.axes[r];
        axis.extent = r == roll->axis ? count : axis.extent;
        box_add_axis(&block, axis);
    }
    box_merge_axes(&block);
    const ptrdiff_t stride = roll->box.axes[roll->axis].dst;
    block.dst_start = roll->box.dst_start + (ptrdiff_t)(step == TO_BUFFER ? from : to) * stride;
    block.src_start = roll->box.dst_start + (ptrdiff_t)from * stride;
    if (step == SHIFT) {
        mdli_travel_by_rows(&block, 1, &roll->buffers, to < from);
        return;
    }
    const struct array array = array_of(&block, 1, roll->buffers.dst);
    mdli_transfer(&array, 0, array.bytes, roll->buffer, step == TO_BUFFER ? LOAD : STORE);
}

/* Rolls the current box, whose rolled axis has few enough items in each place. */
static void roll_items(const struct roll *roll, size_t item_bytes)
{
    const size_t most = roll->capacity / item_bytes;
    size_t first = 0;
    size_t right = roll->shift; /* The items at the end, which go to the front. */
    size_t left = roll->box.axes[roll->axis].extent - right;
    while (MIN(left, right) > most) {
        const size_t count = MIN(left, right);
        const size_t other = first + left + right - count;
        for (size_t k = 0; k < count; k += most) {
            const size_t some = MIN(most, count - k);
            move_block(roll, 0, first + k, some, TO_BUFFER);
            move_block(roll, first + k, other + k, some, SHIFT);
            move_block(roll, other + k, 0, some, FROM_BUFFER);
        }
        first += left < right ? 0 : count;
        *(left < right ? &right : &left) -= count;
    }
    if (left == 0 || right == 0)
        return;
    const bool up = right <= left;
    move_block(roll, 0, up ? first + left : first, MIN(left, right), TO_BUFFER);
    move_block(roll, up ? first + right : first, up ? first : first + left, MAX(left, right),
               SHIFT);
    move_block(roll, up ? first : first + right, 0, MIN(left, right), FROM_BUFFER);
}

/* The outermost axis that can be cut, or the rolled one if there is none. */
static size_t axis_to_cut(const struct roll *roll)
{
    for (size_t r = roll->box.rank; r-- > 0;)
        if (r != roll->axis && roll->box.axes[r].extent > 1)
            return r;
    return roll->axis;
}

/* Halves the outer axes until what is left fits the buffer, and inner ones until one item does. */
static void roll_parts(struct roll *roll)
{
    const size_t bytes = elements_of(&roll->box);
    const size_t item_bytes = bytes / roll->box.axes[roll->axis].extent;
    const size_t cut = axis_to_cut(roll);
    if ((cut > roll->axis ? bytes : item_bytes) <= roll->capacity) {
        roll_items(roll, item_bytes);
        return;
    }
    struct axis *axis = &roll->box.axes[cut];
    const size_t extent = axis->extent;
    axis->extent = extent / 2;
    roll_parts(roll);
    slice_axis(&roll->box, axis, (ptrdiff_t)(extent / 2), extent - extent / 2);
    roll_parts(roll);
    slice_axis(&roll->box, axis, -(ptrdiff_t)(extent / 2), extent);
}

static void roll_share(void *context, size_t part, size_t parts)
{
    struct roll roll = *(const struct roll *)context;
    struct axis *axis = &roll.box.axes[axis_to_cut(&roll)];
    const size_t first = (size_t)share_start(axis->extent, part, parts);
    slice_axis(&roll.box, axis, (ptrdiff_t)first,
               (size_t)share_start(axis->extent, part + 1, parts) - first);
    roll.buffer += part * roll.capacity;
    roll_parts(&roll);
}

/* Sets up the roll of one axis. The others merge where they can. */
static void pick_axis(struct roll *roll, size_t rank, const struct axis *axes, size_t rolled,
                      size_t element_bytes)
{
    struct box *box = &roll->box;
    clear_box(box);
    box_add_axis(box, (struct axis){.extent = element_bytes, .dst = 1, .src = 1});
    for (size_t r = 0; r < rank; r++) /* A scale stride marks the axis, and keeps it apart. */
        box_add_axis(box, (struct axis){.extent = axes[r].extent,
                                        .dst = axes[r].dst,
                                        .src = axes[r].dst,
                                        .scale = r == rolled});
    box_merge_axes(box);
    for (roll->axis = 0; !box->axes[roll->axis].scale;)
        roll->axis++;
    box->axes[roll->axis].scale = 0;
}

OUT_OF_LINE static mdl_status roll_each_axis(size_t rank, const struct axis *axes,
                                             const size_t *shifts,
                                             const struct move_setting *setting, char *first,
                                             size_t bytes)
{
    const struct tuning *tuning = setting->tuning;
    const size_t budget = scratch_budget(tuning, bytes);
    struct roll roll;
    roll.buffers = (struct buffers){.dst = first, .src = first};
    roll.capacity = MIN(bytes, MIN(tuning->l2_bytes / 8, budget));
    const size_t threads = mdli_useful_threads(tuning, 2 * (uint64_t)bytes,
                                               MIN(setting->threads, budget / roll.capacity));
    char small[STACK_BUFFER_BYTES];
    char *heap = bytes > sizeof small ? malloc(threads * roll.capacity) : nullptr;
    roll.buffer = bytes > sizeof small ? heap : small;
    REQUIRE(roll.buffer, MDL_ERROR_OUT_OF_MEMORY);
    for (size_t r = 0; r < rank; r++) {
        if (shifts[r] == 0)
            continue;
        roll.shift = axes[r].dst < 0 ? axes[r].extent - shifts[r] : shifts[r];
        pick_axis(&roll, rank, axes, r, setting->element.dst_bytes);
        /* Threads share another axis, if that leaves long runs to each. */
        const struct axis *shared = &roll.box.axes[axis_to_cut(&roll)];
        const size_t long_runs = (size_t)shared->dst * shared->extent / STACK_BUFFER_BYTES;
        const size_t most =
            shared == &roll.box.axes[roll.axis] ? 1 : MIN(shared->extent, long_runs);
        mdli_run_parts(roll_share, &roll, MAX(MIN(threads, most), 1));
    }
    free(heap);
    return MDL_OK;
}

OUT_OF_LINE static mdl_status swap_halves(size_t rank, const struct axis *axes,
                                          const size_t *shifts, const struct move_setting *setting,
                                          char *first)
{
    struct box box;
    clear_box(&box);
    for (size_t r = 0; r < rank; r++) {
        const ptrdiff_t stride = axes[r].dst, half = (ptrdiff_t)shifts[r] * stride;
        box_add_axis(&box, (struct axis){
                               .extent = axes[r].extent - shifts[r], .dst = stride, .src = stride});
        box_add_axis(&box, (struct axis){.extent = half ? 2 : 1, .dst = half, .src = -half});
        box.src_start += half;
    }
    box_merge_axes(&box);
    struct buffers array = {.dst = first + box.dst_start, .src = first + box.dst_start};
    box.src_start -= box.dst_start;
    box.dst_start = 0;
    array.src_end = array.src + spans_of(&box, &setting->element, &array).src.high;
    return mdli_move_overlapping(&box, setting, &array);
}

mdl_status mdli_roll_in_place(size_t rank, const struct axis *axes, const size_t *shifts,
                              const struct move_setting *setting, char *first)
{
    size_t bytes = setting->element.dst_bytes, rolled = 0, halved = 0;
    for (size_t r = 0; r < rank; r++) {
        bytes *= axes[r].extent;
        rolled += shifts[r] > 0;
        halved += 2 * shifts[r] == axes[r].extent;
    }
    return rolled > 1 && halved == rolled
               ? swap_halves(rank, axes, shifts, setting, first)
               : roll_each_axis(rank, axes, shifts, setting, first, bytes);
}

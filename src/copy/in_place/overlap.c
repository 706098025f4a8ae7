/* Picks the way to move a box whose sides overlap. In order of preference:
 *
 * 1. A direction of travel is safe, at least for units that fit a near cache (travel.c).
 * 2. The elements can travel to the destination's places while they keep the source's order. What
 *    is left is a permutation of the destination (permute.c).
 * 3. The part of the source that may be overwritten waits in a temporary. */
#include "copy/in_place.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/status.h"
#include "copy/in_place/permute.h"
#include "copy/in_place/temporary.h"
#include "copy/in_place/travel.h"
#include "copy/steps.h"
#include "copy/threads.h"

struct overlap {
    const struct box *box;
    const struct move_setting *setting;
    const struct buffers *buffers;
    struct move_setting bytewise; /* For the permutation. */
};

/* Finds strides that put the source's axes, in their own order, on the destination's places. */
static bool find_stopover(const struct box *box, ptrdiff_t *strides)
{
    uint8_t order[MDL_MAX_RANK];
    sort_by_source(box, order);
    size_t next = 0;     /* The destination's next axis. */
    size_t room = 1;     /* How many evenly spaced places are left, */
    uint64_t stride = 0; /* and how far apart. */
    for (size_t placed = 0; placed < box->rank; placed++) {
        const size_t inner = order[placed];
        if (room == 1)
            stride = (uint64_t)box->axes[next].dst;
        while (next < box->rank && (uint64_t)box->axes[next].dst == stride * room)
            room *= box->axes[next++].extent;
        const struct axis *axis = &box->axes[inner];
        if (room % axis->extent)
            return false;
        strides[inner] = axis->src < 0 ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
        stride *= axis->extent;
        room /= axis->extent;
    }
    return true;
}

/* The move from the source to the stopover, or else the permutation from there on. */
OUT_OF_LINE static bool make_leg(struct box *leg, const struct overlap *o, bool permutes)
{
    ptrdiff_t stopover[MDL_MAX_RANK];
    if (!find_stopover(o->box, stopover))
        return false;
    clear_box(leg);
    if (permutes)
        box_add_axis(leg,
                     (struct axis){.extent = o->setting->element.dst_bytes, .dst = 1, .src = 1});
    for (size_t r = 0; r < o->box->rank; r++) {
        struct axis axis = o->box->axes[r];
        *(permutes ? &axis.src : &axis.dst) = stopover[r];
        axis.scale = permutes ? 0 : axis.scale;
        box_add_axis(leg, axis);
    }
    leg->dst_start = permutes ? 0 : o->box->dst_start;
    leg->src_start += permutes ? source_origin(leg) : o->box->src_start;
    leg->scale_start += permutes ? 0 : o->box->scale_start;
    box_merge_axes(leg);
    return true;
}

/* Returns the bytes of scratch for a permutation, or 0 if the box is none. */
OUT_OF_LINE static size_t plan_permutation(const struct overlap *o, struct course *course)
{
    struct box leg;
    if (!box_is_nested(o->box, o->setting->element.dst_bytes) || !make_leg(&leg, o, false))
        return 0;
    *course = mdli_find_course(&leg, &o->setting->element, o->buffers);
    if (course->unit_bytes > STACK_BUFFER_BYTES)
        return 0;
    make_leg(&leg, o, true);
    return sizeof leg +
           mdli_permute(&leg, &o->bytewise, o->buffers->dst + o->box->dst_start, nullptr);
}

/* The stack has no room for another box, so that lies at the start of the scratch. */
static mdl_status permute(const struct overlap *o, struct course course, size_t scratch_bytes)
{
    struct box *leg = malloc(scratch_bytes);
    REQUIRE(leg, MDL_ERROR_OUT_OF_MEMORY);
    make_leg(leg, o, false);
    const mdl_status status = !o->setting->element.converts && stays_put(leg, o->buffers)
                                  ? MDL_OK
                                  : mdli_travel(leg, o->setting, o->buffers, course);
    make_leg(leg, o, true);
    mdli_permute(leg, &o->bytewise, o->buffers->dst + o->box->dst_start, (char *)(leg + 1));
    free(leg);
    return status;
}

OUT_OF_LINE static mdl_status move_with_scratch(const struct box *box,
                                                const struct move_setting *setting,
                                                const struct buffers *buffers, struct course course)
{
    const struct tuning *tuning = setting->tuning;
    const struct exposure exposure = mdli_find_exposure(box, &setting->element, buffers);
    if (MIN(course.unit_bytes, exposure.bytes) > MIN(tuning->l2_bytes, tuning->scratch_floor) / 4) {
        const uint64_t traffic = 2 * (uint64_t)elements_of(box) * setting->element.dst_bytes;
        const struct overlap o = {
            .box = box,
            .setting = setting,
            .buffers = buffers,
            .bytewise = {.tuning = tuning,
                         .element = no_conversion(1),
                         .traffic = traffic,
                         .threads = mdli_useful_threads(tuning, traffic, setting->threads),
                         .cached = true}};
        struct course to_stopover;
        const size_t scratch_bytes = plan_permutation(&o, &to_stopover);
        if (scratch_bytes > 0)
            return permute(&o, to_stopover, scratch_bytes);
    }
    if (course.unit_bytes <= exposure.bytes && course.unit_rank < box->rank)
        return mdli_travel(box, setting, buffers, course);
    return mdli_move_through_temporary(box, setting, buffers, exposure);
}

mdl_status mdli_move_overlapping(const struct box *box, const struct move_setting *setting,
                                 const struct buffers *buffers)
{
    const struct conversion *element = &setting->element;
    if (!element->converts && stays_put(box, buffers))
        return MDL_OK;
    char *first = buffers->dst + box->dst_start;
    size_t run = element->dst_bytes;
    if (!element->converts && fold_run(box, &run) == box->rank) {
        memmove(first, buffers->src + box->src_start, run);
        return MDL_OK;
    }
    if (!element->converts && first == buffers->src + (box->src_start - source_origin(box)) &&
        mdli_permute_by_swaps(box, setting, first, true))
        return MDL_OK;
    const struct course course = mdli_find_course(box, element, buffers);
    if (course.unit_bytes <= STACK_BUFFER_BYTES)
        return mdli_travel(box, setting, buffers, course);
    return move_with_scratch(box, setting, buffers, course);
}

#include "copy/in_place/temporary.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "copy/threads.h"

/* Elements wait in the smaller of their two types. */
static bool converts_first(const struct conversion *element)
{
    return element->dst_bytes < element->src_bytes;
}

static bool repeats(const struct axis *axis, const struct conversion *element)
{
    return axis->src == 0 && !(converts_first(element) && axis->scale != 0);
}

static void cut_slice(struct box *part, const struct box *box, struct exposure slice)
{
    copy_box(part, box);
    slice_axis(part, &part->axes[slice.axis], (ptrdiff_t)slice.first, slice.count);
    if (slice.count == 1)
        memmove(part->axes + slice.axis, part->axes + slice.axis + 1,
                (--part->rank - slice.axis) * sizeof part->axes[0]);
}

static size_t packed_bytes(const struct box *box, const struct conversion *element)
{
    size_t bytes = MIN(element->dst_bytes, element->src_bytes);
    for (size_t r = 0; r < box->rank; r++)
        bytes *= repeats(&box->axes[r], element) ? 1 : box->axes[r].extent;
    return bytes;
}

struct exposure mdli_find_exposure(const struct box *box, const struct conversion *element,
                                   const struct buffers *buffers)
{
    struct exposure exposure = {};
    for (size_t r = 1; r < box->rank; r++)
        if (magnitude(box->axes[r].src) > magnitude(box->axes[exposure.axis].src))
            exposure.axis = r;
    const struct axis *axis = &box->axes[exposure.axis];
    const uint64_t stride = MAX(magnitude(axis->src), 1);
    const struct spans spans = spans_of(box, element, buffers);
    const uint64_t item =
        (uint64_t)(spans.src.high - spans.src.low) - magnitude(axis->src) * (axis->extent - 1);
    /* The items that lie wholly below the destination and wholly above it. One at least is kept. */
    const int64_t below = spans.dst.low - spans.src.low - (int64_t)item;
    const int64_t above = spans.src.high - spans.dst.high - (int64_t)item;
    const size_t low = below < 0 ? 0 : (size_t)MIN((uint64_t)below / stride + 1, axis->extent - 1);
    const size_t high =
        above < 0 ? 0 : (size_t)MIN((uint64_t)above / stride + 1, axis->extent - 1 - low);
    exposure.first = axis->src < 0 ? high : low;
    exposure.count = axis->extent - low - high;

    struct box part;
    cut_slice(&part, box, exposure);
    const struct span source = spans_of(&part, element, buffers).src;
    exposure.bytes = MIN(packed_bytes(&part, element), (size_t)(source.high - source.low));
    return exposure;
}

struct shared_move {
    const struct box *box;
    const struct move_setting *setting;
    const struct buffers *buffers;
};

static void move_share(void *context, size_t part, size_t parts)
{
    const struct shared_move *shared = context;
    struct box share;
    copy_box(&share, shared->box);
    if (mdli_share_box(&share, part, parts))
        mdli_move_box(&share, shared->setting, shared->buffers);
}

static void move_on_threads(const struct box *box, struct move_setting setting,
                            const struct buffers *buffers)
{
    setting.traffic = box_traffic(box, &setting.element);
    setting.threads = mdli_useful_threads(setting.tuning, setting.traffic, setting.threads);
    setting.reused = false;
    setting.cached = true;
    if (setting.threads == 1)
        mdli_move_box(box, &setting, buffers);
    else
        mdli_run_parts(move_share,
                       &(struct shared_move){.box = box, .setting = &setting, .buffers = buffers},
                       setting.threads);
}

void mdli_move_slice(const struct box *box, const struct move_setting *setting,
                     const struct buffers *buffers, struct exposure slice, char *temporary,
                     enum leg leg)
{
    if (slice.count == 0)
        return;
    const struct conversion *element = &setting->element;
    struct box part;
    cut_slice(&part, box, slice);
    struct move_setting step = *setting;
    struct buffers ends = *buffers;
    if (leg == SAVE)
        ends.dst = temporary;
    if (leg == RESTORE)
        ends =
            (struct buffers){.dst = ends.dst, .src = temporary, .src_end = temporary + slice.bytes};

    if (leg != BYPASS && slice.bytes < packed_bytes(&part, element)) {
        /* Sliding windows take less room as they lie. */
        const ptrdiff_t low = (ptrdiff_t)spans_of(&part, element, buffers).src.low;
        if (leg == SAVE) {
            memcpy(temporary, buffers->dst + low, slice.bytes);
            return;
        }
        part.src_start -= buffers->dst + low - buffers->src;
    } else if (leg != BYPASS) {
        size_t stride = MIN(element->dst_bytes, element->src_bytes);
        const bool plain = converts_first(element) == (leg == RESTORE);
        if (plain)
            step.element = no_conversion(stride);
        *(leg == SAVE ? &part.dst_start : &part.src_start) = 0;
        const size_t rank = part.rank;
        part.rank = 0;
        for (size_t r = 0; r < rank; r++) {
            struct axis axis = part.axes[r];
            if (!repeats(&axis, element)) {
                *(leg == SAVE ? &axis.dst : &axis.src) = (ptrdiff_t)stride;
                stride *= axis.extent;
            } else if (leg == SAVE) {
                continue;
            }
            axis.scale = plain ? 0 : axis.scale;
            part.axes[part.rank++] = axis;
        }
        box_merge_axes(&part);
    }
    move_on_threads(&part, step, &ends);
}

mdl_status mdli_move_through_temporary(const struct box *box, const struct move_setting *setting,
                                       const struct buffers *buffers, struct exposure exposure)
{
    char *temporary = malloc(exposure.bytes);
    REQUIRE(temporary, MDL_ERROR_OUT_OF_MEMORY);
    const size_t end = exposure.first + exposure.count;
    const struct exposure before = {.axis = exposure.axis, .count = exposure.first};
    const struct exposure after = {
        .axis = exposure.axis, .first = end, .count = box->axes[exposure.axis].extent - end};
    mdli_move_slice(box, setting, buffers, exposure, temporary, SAVE);
    mdli_move_slice(box, setting, buffers, exposure, temporary, RESTORE);
    mdli_move_slice(box, setting, buffers, before, nullptr, BYPASS);
    mdli_move_slice(box, setting, buffers, after, nullptr, BYPASS);
    free(temporary);
    return MDL_OK;
}

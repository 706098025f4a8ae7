/* Narrow elements are cheaper to rearrange than wide ones. So a large conversion that narrows goes
 * a slab at a time: it converts in the order of the source, into scratch that stays in the
 * second-level cache, and a plain move takes that to the destination. So does a large one
 * that must be rearranged into a destination with gaps, which tiles cannot convert into.
 *
 * Three planes of floats become RGB bytes. A slab is 32768 pixels of each plane: three long runs
 * are converted, and then 96 KiB of bytes are interleaved instead of 384 KiB of floats. */
#include <stdlib.h>

#include "move/convert.h"

struct slabs {
    const struct box *box;
    size_t dst_bytes, src_bytes;
    uint8_t by_source[MDL_MAX_RANK]; /* The axes' numbers, from the shortest source stride up. */
    size_t piece[MDL_MAX_RANK];      /* A slab's extents, */
    size_t at[MDL_MAX_RANK];         /* and the index of its first element. */
    ptrdiff_t stride[MDL_MAX_RANK];  /* In the scratch. */
    struct box part;
    struct tiling tiling;
    char scratch[];
};

bool mdli_suits_slabs(const struct converter *converter, const struct box *box,
                      const struct move_setting *setting)
{
    /* Elements of 4 bytes or more are rearranged as fast as memory delivers them. */
    const bool narrows = converter->dst_log < MIN(converter->src_log, 2);
    if (box->rank < 2 || setting->cached ||
        elements_of(box) << converter->src_log <= setting->tuning->l2_bytes ||
        (!narrows && (size_t)box->axes[0].dst == setting->element.dst_bytes))
        return false;
    /* The source must have long dense runs, and be in another order than the destination. */
    size_t run = 1, r = 0;
    while (r < box->rank)
        if ((size_t)box->axes[r++].src == run << converter->src_log) {
            run *= box->axes[r - 1].extent;
            r = 0;
        }
    return (size_t)box->axes[0].src != setting->element.src_bytes && run >= 2 * converter->block;
}

/* The first axis in one side's order that a slab does not cover, and the bytes up to there. */
static size_t open_axis(const struct slabs *s, bool in_source, size_t *bytes)
{
    *bytes = in_source ? s->src_bytes : s->dst_bytes;
    for (size_t k = 0;; k++) {
        const size_t r = in_source ? s->by_source[k] : k;
        *bytes *= s->piece[r];
        if (s->piece[r] < s->box->axes[r].extent || k + 1 == s->box->rank)
            return r;
    }
}

/* Doubles the shorter run until the room is used up. Returns the bytes of scratch. */
static size_t shape_slabs(struct slabs *s, size_t room)
{
    for (size_t bytes = s->dst_bytes; 2 * bytes <= room;) {
        size_t dst_run, src_run;
        const size_t in_dst = open_axis(s, false, &dst_run), in_src = open_axis(s, true, &src_run);
        const size_t r = dst_run < src_run ? in_dst : in_src;
        if (s->piece[r] == s->box->axes[r].extent)
            break;
        bytes /= s->piece[r];
        s->piece[r] = MIN(2 * s->piece[r], s->box->axes[r].extent);
        bytes *= s->piece[r];
    }
    /* An odd number of lines between long rows spreads them over the cache's sets. */
    size_t bytes = s->dst_bytes;
    for (size_t k = 0; k < s->box->rank; k++) {
        const size_t r = s->by_source[k];
        if (s->piece[r] > 1 && bytes % (8 * (size_t)LINE_BYTES) == 0)
            bytes += LINE_BYTES;
        s->stride[r] = (ptrdiff_t)bytes;
        bytes *= s->piece[r];
    }
    return bytes;
}

/* The box that takes the current slab into the scratch, or else out of it. */
static const struct box *slab_box(struct slabs *s, bool inward)
{
    struct box *part = &s->part;
    part->rank = 0;
    part->dst_start = inward ? 0 : s->box->dst_start;
    part->src_start = inward ? s->box->src_start : 0;
    part->scale_start = s->box->scale_start;
    for (size_t r = 0; r < s->box->rank; r++) {
        struct axis axis = s->box->axes[r];
        axis.extent = MIN(s->piece[r], axis.extent - s->at[r]);
        if (inward) {
            part->src_start += (ptrdiff_t)s->at[r] * axis.src;
            part->scale_start += (ptrdiff_t)s->at[r] * axis.scale;
            axis.dst = s->stride[r];
        } else {
            part->dst_start += (ptrdiff_t)s->at[r] * axis.dst;
            axis.src = s->stride[r];
            axis.scale = 0;
        }
        box_add_axis(part, axis);
    }
    box_merge_axes(part);
    return part;
}

static bool next_slab(struct slabs *s)
{
    for (size_t k = 0; k < s->box->rank; k++) {
        const size_t r = s->by_source[k];
        s->at[r] += s->piece[r];
        if (s->at[r] < s->box->axes[r].extent)
            return true;
        s->at[r] = 0;
    }
    return false;
}

bool mdli_convert_slabs(const struct converter *converter, const struct box *box,
                        const struct move_setting *setting, const struct buffers *buffers)
{
    const size_t room = setting->tuning->l2_bytes / 4; /* Padding adds less than as much again. */
    struct slabs *s = malloc(sizeof *s + 2 * room + LINE_BYTES);
    if (!s)
        return false;
    s->box = box;
    s->dst_bytes = setting->element.dst_bytes;
    s->src_bytes = setting->element.src_bytes;
    sort_by_source(box, s->by_source);
    for (size_t r = 0; r < box->rank; r++) {
        s->piece[r] = 1;
        s->at[r] = 0;
    }
    char *scratch = s->scratch + -(uintptr_t)s->scratch % LINE_BYTES;
    const struct buffers inward = {
        .dst = scratch, .src = buffers->src, .src_end = buffers->src_end};
    const struct buffers outward = {
        .dst = buffers->dst, .src = scratch, .src_end = scratch + shape_slabs(s, room)};
    struct tuning from_cache = *setting->tuning;
    from_cache.prefetch_above = SIZE_MAX;
    struct move_setting plain = *setting;
    plain.tuning = &from_cache;
    plain.element = no_conversion(s->dst_bytes);
    plain.reused = true;
    do {
        mdli_convert_in_order(converter, slab_box(s, true), &inward);
        mdli_plan_tiles(&s->tiling, slab_box(s, false), &plain, false);
        mdli_run_tiles(&s->tiling, &outward, 0, 1, nullptr);
    } while (next_slab(s));
    free(s);
    return true;
}

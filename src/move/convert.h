/* Moves that convert. The steps of a converter take dense runs, and these are the ways to feed
 * them:
 *
 *     tiles     rearrange in the source's type, and hand over runs from the stage  convert.c
 *     runs      are there already, if both sides have one order                    convert.c
 *     channels  of small integers are picked out as they are loaded convert_channels.c slabs
 * convert first, and rearrange in the destination's type             convert_slabs.c rows      are
 * gathered and scattered: small boxes, gaps and lists            convert_rows.c */
#ifndef MDL_MOVE_CONVERT_H
#define MDL_MOVE_CONVERT_H

#include "move/convert_scale.h"
#include "move/tiling.h"

enum {
    /* How many bytes ahead the steps prefetch. Hardware alone would pause whenever they do. */
    DST_LEAD = 16 * LINE_BYTES,
    SRC_LEAD = 64 * LINE_BYTES,
    /* So little that reading the next piece overlaps with streaming this one to memory. */
    STREAMED_BYTES = 16 * LINE_BYTES,
};

/* False for a plain move, which may be a conversion that changes no bit. */
static inline bool plan_conversion(struct converter *converter, const struct move_setting *setting)
{
    converter->length = 0;
    converter->may_allocate = !setting->cached; /* Copies in place have a bound on their scratch. */
    return setting->element.converts &&
           mdli_plan_converter(converter, &setting->element, setting->tuning->tier);
}

static inline size_t elements_of(const struct box *box)
{
    size_t elements = 1;
    for (size_t r = 0; r < box->rank; r++)
        elements *= box->axes[r].extent;
    return elements;
}

/* Walk a box's axes from number `first` on, but for one, which may be past the last. */
struct odometers {
    ptrdiff_t dst, src, scale; /* With the box's starts. */
    size_t first, skipped;
    struct odometer below, above;
};

static inline void start_odometers(struct odometers *at, const struct box *box, size_t first,
                                   size_t skipped)
{
    at->dst = box->dst_start;
    at->src = box->src_start;
    at->scale = box->scale_start;
    at->first = first;
    at->skipped = skipped;
    start_odometer(&at->below, skipped);
    start_odometer(&at->above, box->rank);
}

static inline bool turn_odometers(struct odometers *at, const struct box *box)
{
    const size_t next = MIN(at->skipped + 1, box->rank);
    const bool more = turn_odometer(&at->below, at->skipped - at->first, box->axes + at->first) ||
                      turn_odometer(&at->above, box->rank - next, box->axes + next);
    at->dst = box->dst_start + at->below.dst + at->above.dst;
    at->src = box->src_start + at->below.src + at->above.src;
    at->scale = box->scale_start + at->below.scale + at->above.scale;
    return more;
}

/* False if the box is better left to mdli_convert_box(). */
bool mdli_plan_converting_tiles(struct tiling *tiling, const struct converter *converter,
                                const struct box *box, const struct move_setting *setting);
void mdli_convert_tiles(const struct converter *converter, const struct box *box,
                        const struct tiling *tiling, const struct buffers *buffers, size_t part,
                        size_t parts);

/* These take any box: by any way but tiles; by runs or rows; and by rows. */
void mdli_convert_box(const struct converter *converter, const struct box *box,
                      const struct move_setting *setting, const struct buffers *buffers);
void mdli_convert_in_order(const struct converter *converter, const struct box *box,
                           const struct buffers *buffers);
void mdli_convert_box_by_rows(const struct converter *converter, const struct box *box,
                              const struct buffers *buffers);

bool mdli_suits_channels(const struct converter *converter, const struct box *box);
void mdli_convert_channels(const struct converter *converter, const struct box *box,
                           const struct move_setting *setting, const struct buffers *buffers);

/* The second fails, with nothing written, if there is no memory for scratch. */
bool mdli_suits_slabs(const struct converter *converter, const struct box *box,
                      const struct move_setting *setting);
bool mdli_convert_slabs(const struct converter *converter, const struct box *box,
                        const struct move_setting *setting, const struct buffers *buffers);

/* Where rows start in the scale: at `start` plus an item of `at`, unless that is NULL. */
struct row_scales {
    ptrdiff_t start, step;
    const ptrdiff_t *at;
};

/* A row of one element may be its own source. */
void mdli_convert_rows(const struct converter *converter, char *dst, const char *src,
                       const struct rows *rows, struct row_scales scales);

#endif

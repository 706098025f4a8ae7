/* Moves that convert. The steps of a converter take dense runs, and these are the ways to feed
 * them:
 *
 *     tiles (convert.c)     rearrange in the source's type, and hand over runs from the stage.
 *     runs (convert.c)      are there already, if both sides have one order.
 *     convert_channels.c    picks small integers out of pixels as they are loaded.
 *     convert_slabs.c       converts first, and rearranges in the destination's type.
 *     convert_rows.c        gathers and scatters what is left: small boxes, gaps and lists. */
#ifndef MDL_MOVE_CONVERT_H
#define MDL_MOVE_CONVERT_H

#include "move/box_parts.h"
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

/* Where rows start in the scale: at `start` plus an item of `at`, unless that is nullptr. */
struct row_scales {
    ptrdiff_t start, step;
    const ptrdiff_t *at;
};

/* If the two types are of one size, every element may be its own source. */
void mdli_convert_rows(const struct converter *converter, char *dst, const char *src,
                       const struct rows *rows, struct row_scales scales);

#endif

/* Moves that convert. Tiles rearrange elements in the source's type and hand over dense runs, which
 * are converted while they are in the first-level cache. Boxes that are small, or already in order,
 * or whose destination has gaps, do without tiles. */
#ifndef MDL_MOVE_CONVERT_H
#define MDL_MOVE_CONVERT_H

#include "move/convert_scale.h"
#include "move/tiling.h"

/* False for a plain move, which may be a conversion that changes no bit. */
static inline bool plan_conversion(struct converter *converter, const struct move_setting *setting)
{
    converter->length = 0;
    return setting->element.converts &&
           mdli_plan_converter(converter, &setting->element, setting->tuning->tier);
}

/* Where rows start in the scale: at `start` plus an item of `at`, unless that is NULL. */
struct row_scales {
    ptrdiff_t start, step;
    const ptrdiff_t *at;
};

void mdli_convert_box_by_rows(const struct converter *converter, const struct box *box,
                              const struct buffers *buffers);

/* A row of one element may be its own source. */
void mdli_convert_rows(const struct converter *converter, char *dst, const char *src,
                       const struct rows *rows, struct row_scales scales);

/* False if the box does better without tiles. */
bool mdli_plan_converting_tiles(struct tiling *tiling, const struct converter *converter,
                                const struct box *box, const struct move_setting *setting);

void mdli_convert_tiles(const struct converter *converter, const struct box *box,
                        const struct tiling *tiling, const struct buffers *buffers, size_t part,
                        size_t parts);

/* Takes any box, and uses no tiles. */
void mdli_convert_box(const struct converter *converter, const struct box *box,
                      const struct buffers *buffers);

#endif

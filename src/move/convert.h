/* Converts without tiles: elements that lie densely on both sides, and those that lie too sparsely
 * or are too few for tiles to help. */
#ifndef MDL_MOVE_CONVERT_H
#define MDL_MOVE_CONVERT_H

#include "move/convert_scale.h"
#include "move/setting.h"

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

/* A row of one element may be its own source. */
void mdli_convert_rows(const struct converter *converter, char *dst, const char *src,
                       const struct rows *rows, struct row_scales scales);

/* Takes any box. */
void mdli_convert_box(const struct converter *converter, const struct box *box,
                      const struct move_setting *setting, const struct buffers *buffers);

#endif

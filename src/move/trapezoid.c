/* A trapezoid is moved line by line, along the coordinate in which its destination runs. */
#include "move/trapezoid.h"

#include "move/convert.h"

static size_t inner_coordinate(const struct surface *s)
{
    return s->growth[0] || (!s->growth[1] && magnitude(s->stride[1]) < magnitude(s->stride[0]));
}

void mdli_move_trapezoid(const struct trapezoid *t, const struct move_setting *setting,
                         const struct buffers *buffers, size_t part, size_t parts)
{
    const size_t bytes = setting->element.dst_bytes;
    const size_t inner = inner_coordinate(&t->dst);
    const size_t lines = t->extents[!inner];
    const ptrdiff_t lowest = inner ? t->lowest : -t->highest;
    const ptrdiff_t highest = inner ? t->highest : -t->lowest;
    struct converter converter;
    const bool converts = plan_conversion(&converter, setting);
    for (size_t line = (size_t)share_start(lines, part, parts);
         line < share_start(lines, part + 1, parts); line++) {
        const ptrdiff_t end = MIN((ptrdiff_t)line + highest + 1, (ptrdiff_t)t->extents[inner]);
        for (ptrdiff_t at = MAX((ptrdiff_t)line + lowest, 0); at < end;) {
            const size_t x0 = inner ? line : (size_t)at, x1 = inner ? (size_t)at : line;
            const struct rows row = {.rows = 1,
                                     .dst_at = &(ptrdiff_t){surface_offset(&t->dst, x0, x1)},
                                     .src_at = &(ptrdiff_t){surface_offset(&t->src, x0, x1)},
                                     .count = t->src.growth[inner] ? 1 : (size_t)(end - at),
                                     .dst_step = t->dst.stride[inner],
                                     .src_step = t->src.stride[inner]};
            if (converts)
                mdli_convert_rows(&converter, buffers->dst, buffers->src, &row,
                                  (struct row_scales){.start = surface_offset(&t->scale, x0, x1),
                                                      .step = t->scale.stride[inner]});
            else
                mover_for(setting->tuning->tier, bytes)
                    ->rows(buffers->dst, buffers->src, &row, bytes);
            at += (ptrdiff_t)row.count;
        }
    }
}

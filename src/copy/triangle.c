#include "copy/triangle.h"

#include "mapping/packed.h"
#include "mapping/strided.h"

/* Over the pairs x[0] <= x[1]. */
static struct surface surface_of(const mdl_mapping *m, mdl_triangle triangle, size_t element_size)
{
    const ptrdiff_t size = (ptrdiff_t)element_size;
    if (m->kind == MDL_LAYOUT_BLAS_PACKED && lines_grow(m))
        return (struct surface){.stride = {size, 0}, .growth = {0, size}};
    if (m->kind == MDL_LAYOUT_BLAS_PACKED)
        return (struct surface){.stride = {(ptrdiff_t)m->extents[0] * size, size},
                                .growth = {-size, 0}};
    struct surface surface = {.start = (ptrdiff_t)m->origin * size};
    for (size_t axis = 0; axis < 2; axis++)
        surface.stride[triangle == MDL_UPPER ? axis : 1 - axis] =
            (ptrdiff_t)broadcast_stride(m->rank, m->extents, strides_of(m), 2, axis) * size;
    return surface;
}

void mdli_copy_triangles(const mdl_mapping *dst, const mdl_mapping *src,
                         const struct move_setting *setting, const struct buffers *buffers,
                         size_t part, size_t parts)
{
    const size_t size = setting->element.dst_bytes;
    const bool packs = dst->kind == MDL_LAYOUT_BLAS_PACKED;
    for (mdl_triangle half = MDL_UPPER; half <= MDL_LOWER; half++) {
        if (packs && packed_of(dst)->triangle != half)
            continue;
        struct trapezoid t = {.dst = surface_of(dst, half, size),
                              .src = surface_of(src, half, size)};
        t.extents[0] = t.extents[1] = (size_t)dst->extents[0];
        t.highest = (ptrdiff_t)dst->extents[0] - 1;
        if (!packs && half == MDL_LOWER) { /* The diagonal is done. */
            t.lowest = 1;
            t.extents[0]--;
        }
        mdli_move_trapezoid(&t, setting, buffers, part, parts);
    }
}

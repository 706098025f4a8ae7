/* A mapping in words. */
#include "base/compiler.h"
#include "base/text.h"
#include "mapping/packed.h"
#include "mapping/strided.h"

const char *mdl_kind_name(mdl_layout_kind kind)
{
    static const char *const names[] = {
        [MDL_LAYOUT_LEFT] = "left",
        [MDL_LAYOUT_RIGHT] = "right",
        [MDL_LAYOUT_STRIDE] = "stride",
        [MDL_LAYOUT_LEFT_PADDED] = "left_padded",
        [MDL_LAYOUT_RIGHT_PADDED] = "right_padded",
        [MDL_LAYOUT_BLAS_PACKED] = "blas_packed",
        [MDL_LAYOUT_STRIDE_RELAXED] = "stride_relaxed",
        [MDL_LAYOUT_CUSTOM] = "custom",
    };
    return (size_t)kind < COUNT_OF(names) ? names[kind] : "none";
}

size_t mdl_describe(const mdl_mapping *m, char *text, size_t capacity)
{
    struct text line = {text, capacity, 0};
    if (!m)
        return TEXT_APPEND(&line, "%s", "");
    TEXT_APPEND(&line, "%s ", mdl_kind_name(m->kind));
    text_append_tuple(&line, m->rank, m->extents);
    if (has_strides(m)) {
        TEXT_APPEND(&line, ":");
        text_append_tuple(&line, m->rank, strides_of(m));
    } else if (m->kind == MDL_LAYOUT_BLAS_PACKED) {
        TEXT_APPEND(&line, " %s %s", packed_of(m)->triangle == MDL_UPPER ? "upper" : "lower",
                    packed_of(m)->order == MDL_ROW_MAJOR ? "row-major" : "column-major");
    }
    if (m->origin != 0)
        TEXT_APPEND(&line, " origin %" PRId64, m->origin);
    return TEXT_APPEND(&line, " span %" PRId64, m->span);
}

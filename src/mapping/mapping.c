/* The life of a handle, and the questions that its table answers. */
#include "mapping/mapping.h"

#include <string.h>

#include "shape/lattice.h"

static int64_t checked_offset(const mdl_mapping *m, const int64_t *index)
{
    if ((m->rank > 0 && !index) || !shape_holds(m->rank, m->extents, index))
        return -1;
    int64_t offset = m->layout->offset(m, index);
    return is_below(offset, m->span) ? offset : -1;
}

mdl_status mdli_new_mapping(const struct layout *layout, mdl_layout_kind kind, size_t rank,
                            const int64_t *extents, size_t state_bytes, mdl_mapping **out)
{
    int64_t size;
    TRY(measure_shape(rank, extents, &size));
    const size_t bytes = sizeof(mdl_mapping) + rank * sizeof *extents + state_bytes;
    mdl_mapping *m = malloc(bytes);
    REQUIRE(m, MDL_ERROR_OUT_OF_MEMORY);
    *m = (mdl_mapping){.checked_offset = checked_offset,
                       .layout = layout,
                       .kind = kind,
                       .bytes = (uint16_t)bytes,
                       .rank = rank,
                       .size = size};
    copy_axes(rank, m->extents, extents);
    *out = m;
    return MDL_OK;
}

mdl_status mdl_clone(const mdl_mapping *m, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    if (m->layout->retain) {
        *out = (mdl_mapping *)m;
        m->layout->retain(*out);
        return MDL_OK;
    }
    *out = malloc(m->bytes);
    REQUIRE(*out, MDL_ERROR_OUT_OF_MEMORY);
    memcpy(*out, m, m->bytes);
    return MDL_OK;
}

void mdl_free(mdl_mapping *m)
{
    if (m && m->layout->release)
        m->layout->release(m);
    else
        free(m);
}

mdl_layout_kind mdl_kind(const mdl_mapping *m)
{
    return m ? m->kind : MDL_LAYOUT_NONE;
}

size_t mdl_rank(const mdl_mapping *m)
{
    return m ? m->rank : 0;
}

const int64_t *mdl_extents(const mdl_mapping *m)
{
    return m ? m->extents : nullptr;
}

int64_t mdl_size(const mdl_mapping *m)
{
    return m ? m->size : -1;
}

int64_t mdl_required_span_size(const mdl_mapping *m)
{
    return m ? m->span : -1;
}

int64_t mdl_origin(const mdl_mapping *m)
{
    return m ? m->origin : -1;
}

int64_t mdl_offset(const mdl_mapping *m, const int64_t *index)
{
    return m ? m->checked_offset(m, index) : -1;
}

int64_t mdl_offset_unchecked(const mdl_mapping *m, const int64_t *index)
{
    return m->layout->offset(m, index);
}

mdl_status mdl_stride(const mdl_mapping *m, size_t axis, int64_t *stride)
{
    REQUIRE(m && stride, MDL_ERROR_NULL_POINTER);
    REQUIRE(axis < m->rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    int64_t found[MDL_MAX_RANK];
    TRY(m->layout->strides(m, found));
    *stride = found[axis];
    return MDL_OK;
}

mdl_status mdl_strides(const mdl_mapping *m, int64_t *strides)
{
    REQUIRE(m && (strides || m->rank == 0), MDL_ERROR_NULL_POINTER);
    if (is_known(m, PLAIN)) /* It cannot fail, and so leave half an answer. */
        return m->layout->strides(m, strides);
    int64_t found[MDL_MAX_RANK];
    TRY(m->layout->strides(m, found));
    for (size_t r = 0; r < m->rank; r++)
        strides[r] = found[r];
    return MDL_OK;
}

mdl_status mdli_anchored_strides(const mdl_mapping *m, int64_t *strides)
{
    TRY(m->layout->strides(m, strides));
    if (is_known(m, PLAIN) || m->size == 0)
        return MDL_OK;
    int64_t span;
    int64_t origin;
    TRY(measure_strides(m->rank, m->extents, strides, &span, &origin));
    return origin == m->origin ? MDL_OK : MDL_ERROR_NOT_STRIDED;
}

mdl_status mdl_levels(const mdl_mapping *m, size_t axis, int64_t *first, size_t *count,
                      mdl_level *levels)
{
    REQUIRE(m && first && count && levels, MDL_ERROR_NULL_POINTER);
    REQUIRE(axis < m->rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    if (m->layout->levels) {
        *count = m->layout->levels(m, axis, first, levels);
        return MDL_OK;
    }
    TRY(mdl_stride(m, axis, &levels->stride));
    levels->extent = MAX(m->extents[axis], 1);
    *first = 0;
    *count = 1;
    return MDL_OK;
}

mdl_status mdl_parameters(const mdl_mapping *m, size_t *count, int64_t *parameters)
{
    REQUIRE(m && count && parameters, MDL_ERROR_NULL_POINTER);
    REQUIRE(m->layout->parameters, MDL_ERROR_NOT_CONVERTIBLE);
    *count = m->layout->parameters(m, parameters);
    return MDL_OK;
}

size_t mdl_describe(const mdl_mapping *m, char *text, size_t capacity)
{
    struct text line = {.buffer = text, .capacity = capacity};
    if (!m)
        return TEXT_APPEND(&line, "%s", "");
    TEXT_APPEND(&line, "%s ", mdl_kind_name(m->kind));
    text_append_tuple(&line, m->rank, m->extents);
    if (m->layout->describe)
        m->layout->describe(m, &line);
    if (m->origin != 0)
        TEXT_APPEND(&line, " origin %" PRId64, m->origin);
    return TEXT_APPEND(&line, " span %" PRId64, m->span);
}

mdl_status mdl_self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    REQUIRE(m && answer, MDL_ERROR_NULL_POINTER);
    if (m->size > m->span && !is_known(m, PARTIAL))
        *answer = MDL_YES;
    else if (m->size <= 1 || is_known(m, UNIQUE))
        *answer = MDL_NO;
    else
        return m->layout->self_overlap(m, max_work, answer);
    return MDL_OK;
}

mdl_status mdli_require_unique(const mdl_mapping *m, uint64_t max_work)
{
    mdl_answer overlaps;
    TRY(mdl_self_overlap(m, max_work, &overlaps));
    return uniqueness_status(overlaps);
}

bool mdl_is_unique(const mdl_mapping *m)
{
    return mdli_require_unique(m, 0) == MDL_OK;
}

bool mdl_is_exhaustive(const mdl_mapping *m)
{
    if (!m || m->size == 0 || is_known(m, EXHAUSTIVE))
        return m != nullptr;
    if (m->size < m->span || (is_known(m, UNIQUE) && !is_known(m, PARTIAL)))
        return m->size == m->span;
    return m->layout->is_exhaustive(m);
}

bool mdl_is_strided(const mdl_mapping *m)
{
    int64_t strides[MDL_MAX_RANK];
    return m && (is_known(m, PLAIN) || m->layout->strides(m, strides) == MDL_OK);
}

bool mdl_is_always_unique(const mdl_mapping *m)
{
    return m && (m->always & UNIQUE);
}

bool mdl_is_always_exhaustive(const mdl_mapping *m)
{
    return m && (m->always & EXHAUSTIVE);
}

bool mdl_is_always_strided(const mdl_mapping *m)
{
    return m && (m->always & STRIDED);
}

bool mdl_is_contiguous(const mdl_mapping *m, mdl_order order)
{
    if (!m || !is_order(order))
        return false;
    int64_t strides[MDL_MAX_RANK];
    int64_t pitch;
    return m->size == 0 || (m->size == m->span && m->layout->strides(m, strides) == MDL_OK &&
                            find_pitch(m->rank, m->extents, strides, order, &pitch));
}

mdl_status mdl_required_bytes(const mdl_mapping *m, size_t element_size, size_t *bytes)
{
    REQUIRE(m && bytes, MDL_ERROR_NULL_POINTER);
    return span_bytes(m, element_size, bytes);
}

mdl_status mdl_check_buffer(const mdl_mapping *m, size_t element_size, size_t buffer_bytes)
{
    size_t needed;
    TRY(mdl_required_bytes(m, element_size, &needed));
    return needed <= buffer_bytes ? MDL_OK : MDL_ERROR_BUFFER_TOO_SMALL;
}

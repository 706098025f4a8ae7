/* The table of blocked layouts, and the answers that are read straight off their state. */
#include <string.h>

#include "layout/blocked/state.h"
#include "layout/families.h"
#include "layout/strided.h"

static void piece(const mdl_mapping *m, size_t, struct piece *piece)
{
    const struct blocked b = blocked_of(m);
    piece->base = b.sizes->base;
    piece->strides = b.strides;
    piece->blocking = b.blocking;
    piece->jumps = b.jumps;
}

int64_t mdli_blocked_offset(const mdl_mapping *m, const int64_t *index)
{
    const struct blocked b = blocked_of(m);
    uint64_t sum = (uint64_t)b.sizes->base;
    for (size_t r = 0; r < m->rank; r++)
        sum += radix_offset(radix_of(&b, r), index[r]);
    return (int64_t)sum;
}

uint64_t mdli_blocked_strides(const mdl_mapping *m, int64_t *strides)
{
    const struct blocked b = blocked_of(m);
    uint64_t unstrided = 0;
    for (size_t r = 0; r < m->rank; r++)
        unstrided |= (uint64_t)!mdli_radix_stride(radix_of(&b, r), m->extents[r], &strides[r]) << r;
    return unstrided;
}

static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    return mdli_blocked_strides(m, found) ? MDL_ERROR_NOT_STRIDED : MDL_OK;
}

static mdl_status offsets(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    if (is_known(m, PLAIN))
        return mdli_plain_offsets(m, points, bad);
    const struct blocked b = blocked_of(m);
    uint64_t origin = (uint64_t)b.sizes->base;
    for (size_t r = 0; r < m->rank; r++)
        origin += (uint64_t)b.blocking[r].first * (uint64_t)b.strides[r];
    const struct formula formula = {.extents = m->extents,
                                    .strides = b.strides,
                                    .blocking = b.blocking,
                                    .jumps = b.jumps,
                                    .origin = (int64_t)origin,
                                    .narrow = b.sizes->narrow};
    *bad = mdli_map_points(BLOCKED_OFFSETS, points, &formula);
    return *bad == points->count ? MDL_OK : MDL_ERROR_INDEX_OUT_OF_RANGE;
}

static size_t levels_of(const mdl_mapping *m, size_t axis, int64_t *first, mdl_level *levels)
{
    const struct blocked b = blocked_of(m);
    *first = b.axes[axis].first;
    memcpy(levels, b.levels + b.axes[axis].first_level, b.axes[axis].count * sizeof *levels);
    return b.axes[axis].count;
}

/* Such as (3,2):((2:1,2:4),(2:2)), with "+5" after the levels of an axis that starts at 5. */
static void describe(const mdl_mapping *m, struct text *text)
{
    const struct blocked b = blocked_of(m);
    TEXT_APPEND(text, ":(");
    for (const struct given_axis *axis = b.axes; axis < b.axes + m->rank; axis++) {
        TEXT_APPEND(text, axis > b.axes ? ",(" : "(");
        for (const mdl_level *first = b.levels + axis->first_level, *level = first;
             level < first + axis->count; level++)
            TEXT_APPEND(text, "%s%" PRId64 ":%" PRId64, level > first ? "," : "", level->extent,
                        level->stride);
        TEXT_APPEND(text, ")");
        if (axis->first)
            TEXT_APPEND(text, "+%" PRId64, axis->first);
    }
    TEXT_APPEND(text, ")");
}

static size_t parameters(const mdl_mapping *m, int64_t *numbers)
{
    const struct blocked b = blocked_of(m);
    int64_t *next = numbers;
    for (const struct given_axis *axis = b.axes; axis < b.axes + m->rank; axis++) {
        *next++ = axis->first;
        *next++ = axis->count;
        for (size_t k = axis->first_level; k < axis->first_level + axis->count; k++) {
            *next++ = b.levels[k].extent;
            *next++ = b.levels[k].stride;
        }
    }
    return (size_t)(next - numbers);
}

const struct layout mdli_blocked_layout = {
    .offset = mdli_blocked_offset,
    .index = mdli_index_by_batch,
    .strides = strides,
    .self_overlap = mdli_blocked_self_overlap,
    .windows_meet = mdli_blocked_windows_meet,
    .is_exhaustive = mdli_blocked_is_exhaustive,
    .pieces = 1,
    .piece = piece,
    .describe = describe,
    .parameters = parameters,
    .from_parameters = mdli_blocked_from_parameters,
    .convert = mdli_blocked_convert,
    .levels = levels_of,
    .offsets = offsets,
    .indices = mdli_blocked_indices,
    .open_view = mdli_blocked_open_view,
    .finish_view = mdli_blocked_finish_view,
    .slice = mdli_blocked_slice,
    .whole_blocks = mdli_blocked_whole_blocks,
};

#include "notation.h"

size_t axis_number(int64_t number, size_t rank)
{
    int64_t axis = from_end(number, (int64_t)rank);
    return axis >= 0 && axis < (int64_t)rank ? (size_t)axis : SIZE_MAX;
}

static mdl_status to_slice(const selector *item, int64_t extent, mdl_slice *slice)
{
    if (item->kind == SELECT_RANGE)
        return mdl_python_slice(extent, item->has_start ? &item->start : nullptr,
                                item->has_stop ? &item->stop : nullptr, item->step, slice);
    *slice = (mdl_slice){.kind = MDL_SLICE_AT, .first = from_end(item->start, extent)};
    return mdl_check_index(1, &extent, &slice->first);
}

static mdl_status insert_axes(mdl_mapping **m, size_t count, const size_t *axes)
{
    mdl_status status = MDL_OK;
    for (size_t k = 0; k < count && status == MDL_OK; k++) {
        mdl_mapping *narrower = *m;
        status = mdl_insert_axis(narrower, axes[k], m);
        mdl_free(narrower);
    }
    return status;
}

mdl_status subscript_view(const mdl_mapping *m, const subscript *selectors, view *out,
                          size_t *bad_axis)
{
    size_t rank = mdl_rank(m), named = 0;
    for (size_t k = 0; k < selectors->count; k++)
        named += selectors->items[k].kind == SELECT_AT || selectors->items[k].kind == SELECT_RANGE;
    if (named > rank)
        return MDL_ERROR_RANK_MISMATCH;

    mdl_slice slices[MDL_MAX_RANK];
    for (size_t r = 0; r < rank; r++)
        slices[r] = (mdl_slice){.kind = MDL_SLICE_ALL};
    size_t new_axes[MAX_SELECTORS], added = 0, removed = 0, axis = 0;
    for (size_t k = 0; k < selectors->count; k++) {
        const selector *item = &selectors->items[k];
        if (item->kind == SELECT_ELLIPSIS) {
            axis += rank - named;
        } else if (item->kind == SELECT_NEW_AXIS) {
            new_axes[added] = axis - removed + added;
            added++;
        } else {
            *bad_axis = axis;
            mdl_status status = to_slice(item, mdl_extents(m)[axis], &slices[axis]);
            if (status != MDL_OK)
                return status;
            removed += item->kind == SELECT_AT;
            axis++;
        }
    }
    mdl_status status = mdl_submapping(m, rank, slices, &out->mapping, &out->base);
    return status == MDL_OK ? insert_axes(&out->mapping, added, new_axes) : status;
}

mdl_status permute_view(const mdl_mapping *m, const int_list *axes, mdl_mapping **out)
{
    size_t numbers[MDL_MAX_RANK];
    for (size_t k = 0; k < axes->count; k++)
        numbers[k] = axis_number(axes->items[k], mdl_rank(m));
    return mdl_permute(m, axes->count, axes->count ? numbers : nullptr, out);
}

const char *why_ambiguous(const int_list *shape)
{
    size_t open = 0, zeros = 0;
    for (size_t k = 0; k < shape->count; k++) {
        open += shape->items[k] == -1;
        zeros += shape->items[k] == 0;
    }
    return open > 1        ? "only one extent may be -1"
           : open && zeros ? "beside an extent of 0, -1 could be anything"
                           : nullptr;
}

mdl_status reshape_view(const mdl_mapping *m, int_list shape, mdl_order order, mdl_mapping **out)
{
    size_t open = 0;
    while (open < shape.count && shape.items[open] != -1)
        open++;
    if (open < shape.count) {
        int64_t others = 0;
        shape.items[open] = 1;
        mdl_status status = mdl_shape_size(shape.count, shape.items, &others);
        if (status != MDL_OK)
            return status;
        if (others == 0)
            return MDL_ERROR_SIZE_MISMATCH;
        shape.items[open] = mdl_size(m) / others;
    }
    return mdl_reshape(m, shape.count, shape.items, order, out);
}

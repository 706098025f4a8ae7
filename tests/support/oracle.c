#include "support/oracle.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

int compare_int64(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a;
    int64_t y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

int64_t size_of(const shape *s)
{
    int64_t size = 1;
    bool overflow = false;
    for (size_t r = 0; r < s->rank; r++) {
        if (s->extents[r] == 0)
            return 0;
        overflow |= ckd_mul(&size, size, s->extents[r]);
    }
    return overflow ? -1 : size;
}

void index_at(const shape *s, mdl_order order, int64_t position, int64_t *index)
{
    for (size_t k = 0; k < s->rank; k++) {
        size_t r = order == MDL_COLUMN_MAJOR ? k : s->rank - 1 - k;
        index[r] = position % s->extents[r];
        position /= s->extents[r];
    }
}

int64_t position_of(const shape *s, mdl_order order, const int64_t *index)
{
    int64_t position = 0;
    for (size_t k = 0; k < s->rank; k++) {
        size_t r = order == MDL_ROW_MAJOR ? k : s->rank - 1 - k;
        position = position * s->extents[r] + index[r];
    }
    return position;
}

int64_t *offsets_in_order(const mdl_mapping *m, mdl_order order)
{
    shape s = shape_of(m);
    int64_t count = size_of(&s);
    int64_t *offsets = scratch((size_t)count, sizeof *offsets);
    int64_t index[MDL_MAX_RANK];
    for (int64_t k = 0; k < count; k++) {
        index_at(&s, order, k, index);
        offsets[k] = mdl_offset(m, index);
    }
    return offsets;
}

listing list_offsets(const mdl_mapping *m)
{
    listing l = {.offsets = offsets_in_order(m, MDL_ROW_MAJOR)};
    for (int64_t k = 0; k < mdl_size(m); k++)
        if (l.offsets[k] >= 0)
            l.offsets[l.count++] = l.offsets[k];
    l.sorted = memcpy(scratch(l.count, sizeof *l.sorted), l.offsets, l.count * sizeof *l.sorted);
    qsort(l.sorted, l.count, sizeof *l.sorted, compare_int64);
    for (size_t k = 0; k < l.count; k++) {
        l.distinct += k == 0 || l.sorted[k] != l.sorted[k - 1];
        l.span = l.sorted[k] + 1;
    }
    return l;
}

bool lists_offset(const listing *l, int64_t offset)
{
    return bsearch(&offset, l->sorted, l->count, sizeof offset, compare_int64) != nullptr;
}

bool same_function(const mdl_mapping *a, const mdl_mapping *b)
{
    shape s = shape_of(a);
    bool same = has_shape(b, s.rank, s.extents);
    int64_t index[MDL_MAX_RANK];
    for (int64_t k = mdl_size(a) - 1; same && k >= 0; k--) {
        index_at(&s, MDL_ROW_MAJOR, k, index);
        same = mdl_offset(a, index) == mdl_offset(b, index);
    }
    return same;
}

bool fit_strides(const shape *s, mdl_order order, const int64_t *offsets, int64_t *strides)
{
    memset(strides, 0, s->rank * sizeof *strides);
    int64_t index[MDL_MAX_RANK];
    for (int64_t k = 0, count = size_of(s); k < count; k++) {
        if (offsets[k] < 0)
            return false;
        index_at(s, order, k, index);
        for (size_t r = 0; r < s->rank; r++) {
            if (index[r] == 0)
                continue;
            index[r]--;
            int64_t before = position_of(s, order, index);
            index[r]++;
            if (before == 0)
                strides[r] = offsets[k] - offsets[0];
            if (offsets[k] - offsets[before] != strides[r])
                return false;
        }
    }
    return true;
}

int64_t broadcast_offset(const mdl_mapping *m, size_t rank, const int64_t *index)
{
    int64_t own[MDL_MAX_RANK];
    size_t own_rank = mdl_rank(m);
    for (size_t r = 0; r < own_rank; r++)
        own[r] = mdl_extents(m)[r] == 1 ? 0 : index[rank - own_rank + r];
    return mdl_offset(m, own);
}

bool is_symmetric(const mdl_mapping *m)
{
    return mdl_kind(m) == MDL_LAYOUT_BLAS_PACKED || mdl_kind(m) == MDL_LAYOUT_RFP;
}

bool is_stored(const mdl_mapping *m, const int64_t *index)
{
    int64_t parameters[MDL_MAX_PARAMETERS];
    size_t count;
    if (!is_symmetric(m) || mdl_parameters(m, &count, parameters) != MDL_OK)
        return mdl_kind(m) != MDL_LAYOUT_BAND || mdl_offset(m, index) >= 0;
    const bool upper = (parameters[0] == MDL_UPPER) != (count == 3 && parameters[2]);
    return upper ? index[0] <= index[1] : index[0] >= index[1];
}

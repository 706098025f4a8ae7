#include "baselines.h"

static int64_t sum_products(const bare_mapping *m, const int64_t *index)
{
    int64_t offset = 0;
    for (size_t r = 0; r < m->rank; r++)
        offset += index[r] * m->strides[r];
    return offset;
}

bare_mapping bare_layout(size_t rank, const int64_t *extents)
{
    bare_mapping m = {.offset = sum_products, .rank = rank};
    for (size_t r = rank; r-- > 0;)
        m.strides[r] = r + 1 == rank ? 1 : m.strides[r + 1] * extents[r + 1];
    return m;
}

int64_t bare_offset(const bare_mapping *m, const int64_t *index)
{
    return m->offset(m, index);
}

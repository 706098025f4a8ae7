#include "support/make.h"

#include "support/require.h"

#include <string.h>

static struct {
    mdl_mapping *mapping;
    void *memory;
} held[1 << 14];
static size_t height;

shape shape_of(const mdl_mapping *m)
{
    shape s = {.rank = mdl_rank(m)};
    for (size_t r = 0; r < s.rank; r++)
        s.extents[r] = mdl_extents(m)[r];
    return s;
}

bool has_shape(const mdl_mapping *m, size_t rank, const int64_t *extents)
{
    return mdl_rank(m) == rank &&
           (rank == 0 || memcmp(mdl_extents(m), extents, rank * sizeof *extents) == 0);
}

static void push(mdl_mapping *mapping, void *memory)
{
    REQUIRE(height < COUNT(held), mapping);
    held[height].mapping = mapping;
    held[height++].memory = memory;
}

mdl_mapping *hold(mdl_mapping *m)
{
    push(m, nullptr);
    return m;
}

void *scratch(size_t count, size_t item_bytes)
{
    void *memory = count ? calloc(count, item_bytes) : calloc(1, 1);
    REQUIRE(memory, nullptr);
    push(nullptr, memory);
    return memory;
}

size_t held_count(void)
{
    return height;
}

void release_to(size_t count)
{
    while (height > count) {
        mdl_free(held[--height].mapping);
        free(held[height].memory);
    }
}

mdl_status construct(mdl_layout_kind kind, size_t rank, const int64_t *extents, int64_t padding,
                     const int64_t *strides, mdl_mapping **out)
{
    switch (kind) {
    case MDL_LAYOUT_LEFT:
        return mdl_layout_left(rank, extents, out);
    case MDL_LAYOUT_RIGHT:
        return mdl_layout_right(rank, extents, out);
    case MDL_LAYOUT_LEFT_PADDED:
        return mdl_layout_left_padded(rank, extents, padding, out);
    case MDL_LAYOUT_RIGHT_PADDED:
        return mdl_layout_right_padded(rank, extents, padding, out);
    case MDL_LAYOUT_STRIDE:
        return mdl_layout_stride(rank, extents, strides, out);
    default:
        return mdl_layout_stride_relaxed(rank, extents, strides, out);
    }
}

static mdl_mapping *make(mdl_layout_kind kind, size_t rank, const int64_t *extents, int64_t padding,
                         const int64_t *strides)
{
    mdl_mapping *m = nullptr;
    REQUIRE(construct(kind, rank, extents, padding, strides, &m) == MDL_OK, nullptr);
    return hold(m);
}

mdl_mapping *left(size_t rank, const int64_t *extents)
{
    return make(MDL_LAYOUT_LEFT, rank, extents, 0, nullptr);
}

mdl_mapping *right(size_t rank, const int64_t *extents)
{
    return make(MDL_LAYOUT_RIGHT, rank, extents, 0, nullptr);
}

mdl_mapping *left_padded(size_t rank, const int64_t *extents, int64_t padding)
{
    return make(MDL_LAYOUT_LEFT_PADDED, rank, extents, padding, nullptr);
}

mdl_mapping *right_padded(size_t rank, const int64_t *extents, int64_t padding)
{
    return make(MDL_LAYOUT_RIGHT_PADDED, rank, extents, padding, nullptr);
}

mdl_mapping *strided(size_t rank, const int64_t *extents, const int64_t *strides)
{
    return make(MDL_LAYOUT_STRIDE, rank, extents, 0, strides);
}

mdl_mapping *relaxed(size_t rank, const int64_t *extents, const int64_t *strides)
{
    return make(MDL_LAYOUT_STRIDE_RELAXED, rank, extents, 0, strides);
}

mdl_mapping *packed(int64_t n, mdl_triangle triangle, mdl_order order)
{
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_blas_packed(n, triangle, order, &m) == MDL_OK, nullptr);
    return hold(m);
}

mdl_mapping *rfp(int64_t n, mdl_triangle triangle, bool transposed)
{
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_rfp(n, triangle, transposed, &m) == MDL_OK, nullptr);
    return hold(m);
}

mdl_mapping *band(int64_t rows, int64_t columns, int64_t lower, int64_t upper, mdl_band_order order,
                  int64_t leading_dimension)
{
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_band(rows, columns, lower, upper, order, leading_dimension, &m) == MDL_OK,
            nullptr);
    return hold(m);
}

mdl_mapping *tagged(size_t rank, const int64_t *extents, const char *tag)
{
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_tagged(rank, extents, tag, &m) == MDL_OK, nullptr);
    return hold(m);
}

mdl_mapping *whole_blocks(const mdl_mapping *m)
{
    mdl_mapping *whole = nullptr;
    REQUIRE(mdl_whole_blocks(m, &whole, &(int64_t){0}) == MDL_OK, m);
    return hold(whole);
}

/* Mappings and memory for tests. All of it is held on one stack and released together. */
#ifndef TESTS_SUPPORT_MAKE_H
#define TESTS_SUPPORT_MAKE_H

#include <mdlayout/mdlayout.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define I64(...) ((const int64_t[]){__VA_ARGS__})
/* Two arguments: a rank and its extents. */
#define SHAPE(...) COUNT(I64(__VA_ARGS__)), I64(__VA_ARGS__)
#define POW2(exponent) (INT64_C(1) << (exponent))
#define LARGEST_PACKED INT64_C(3037000499)

typedef struct shape {
    size_t rank;
    int64_t extents[MDL_MAX_RANK + 1]; /* One spare, to ask for too many. */
} shape;

shape shape_of(const mdl_mapping *m);
bool has_shape(const mdl_mapping *m, size_t rank, const int64_t *extents);

/* Holds `m`, which may be nullptr, and returns it. */
mdl_mapping *hold(mdl_mapping *m);
/* Zeroed memory that is held. */
void *scratch(size_t count, size_t item_bytes);
size_t held_count(void);
/* Frees all but the first `count` things held. */
void release_to(size_t count);

/* The constructor of a built-in kind, given those of the arguments that it takes. */
mdl_status construct(mdl_layout_kind kind, size_t rank, const int64_t *extents, int64_t padding,
                     const int64_t *strides, mdl_mapping **out);

/* These must succeed, and hold their result. */
mdl_mapping *left(size_t rank, const int64_t *extents);
mdl_mapping *right(size_t rank, const int64_t *extents);
mdl_mapping *left_padded(size_t rank, const int64_t *extents, int64_t padding);
mdl_mapping *right_padded(size_t rank, const int64_t *extents, int64_t padding);
mdl_mapping *strided(size_t rank, const int64_t *extents, const int64_t *strides);
mdl_mapping *relaxed(size_t rank, const int64_t *extents, const int64_t *strides);
mdl_mapping *packed(int64_t n, mdl_triangle triangle, mdl_order order);
mdl_mapping *rfp(int64_t n, mdl_triangle triangle, bool transposed);
mdl_mapping *band(int64_t rows, int64_t columns, int64_t lower, int64_t upper, mdl_band_order order,
                  int64_t leading_dimension);
mdl_mapping *tagged(size_t rank, const int64_t *extents, const char *tag);
mdl_mapping *whole_blocks(const mdl_mapping *m);

#endif

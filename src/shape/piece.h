/* A piece is a region of a layout's indices in which one formula gives the offsets. Copies,
 * iteration and overlap know layouts only by their pieces. A strided or blocked layout is one
 * piece. A band is three: itself, and the two corners that have no offsets. */
#ifndef MDL_SHAPE_PIECE_H
#define MDL_SHAPE_PIECE_H

#include "base/arithmetic.h"
#include "shape/radix.h"

/* Bounds on the first two axes, which have extent 1 below rank 2; later axes are taken whole. Only
 * at rank 2 may the diagonals lowest <= index[1] - index[0] <= highest cut anything off. */
struct region {
    int64_t begin[2], end[2];
    int64_t lowest, highest;
};

static inline struct region rectangle(int64_t begin_0, int64_t end_0, int64_t begin_1,
                                      int64_t end_1)
{
    return (struct region){.begin = {begin_0, begin_1},
                           .end = {end_0, end_1},
                           .lowest = begin_1 - (end_0 - 1),
                           .highest = end_1 - 1 - begin_0};
}

/* For a shape that is not empty. */
static inline struct region whole_region(size_t rank, const int64_t *extents)
{
    return rectangle(0, rank > 0 ? extents[0] : 1, 0, rank > 1 ? extents[1] : 1);
}

static inline bool is_cut(const struct region *region)
{
    return region->lowest > region->begin[1] - (region->end[0] - 1) ||
           region->highest < region->end[1] - 1 - region->begin[0];
}

/* Keeps what also lies in `other`, and makes every bound tight. False if nothing is left. */
static inline bool clip_region(struct region *region, const struct region *other)
{
    struct region r =
        rectangle(MAX(region->begin[0], other->begin[0]), MIN(region->end[0], other->end[0]),
                  MAX(region->begin[1], other->begin[1]), MIN(region->end[1], other->end[1]));
    r.lowest = MAX(r.lowest, MAX(region->lowest, other->lowest));
    r.highest = MIN(r.highest, MIN(region->highest, other->highest));
    if (r.begin[0] >= r.end[0] || r.begin[1] >= r.end[1] || r.lowest > r.highest)
        return false;
    *region = (struct region){
        .begin = {MAX(r.begin[0], r.begin[1] - r.highest), MAX(r.begin[1], r.begin[0] + r.lowest)},
        .end = {MIN(r.end[0], r.end[1] - r.lowest), MIN(r.end[1], r.end[0] + r.highest)},
        .lowest = r.lowest,
        .highest = r.highest};
    return true;
}

/* How many indices a tight region holds: its bounding box, less a triangle at two corners. */
static inline int64_t region_size(const struct region *region)
{
    const int64_t above = region->end[1] - 1 - region->begin[0] - region->highest;
    const int64_t below = region->end[0] - 1 - region->begin[1] + region->lowest;
    return (region->end[0] - region->begin[0]) * (region->end[1] - region->begin[1]) -
           above * (above + 1) / 2 - below * (below + 1) / 2;
}

/* Row `row` of a tight region runs from row_begin() to row_end(). */
static inline int64_t row_begin(const struct region *region, int64_t row)
{
    return MAX(region->begin[1], row + region->lowest);
}

static inline int64_t row_end(const struct region *region, int64_t row)
{
    return MIN(region->end[1], row + region->highest + 1);
}

/* The offset of an index is `base`, plus radix_offset() of each coordinate, plus
 * growth[k] * x * (x + 1) / 2 for the two coordinates x of a packed matrix, all modulo 2^64. */
struct piece {
    struct region region;
    bool absent; /* These indices have no offsets. */
    int64_t base;
    const int64_t
        *strides; /* One for each axis; if nullptr, `matrix_strides` are those of rank 2. */
    int64_t matrix_strides[2], growth[2];
    const struct blocking *blocking; /* One for each axis, or nullptr if none has jumps. */
    const struct jump *jumps;
};

static inline struct radix piece_axis(const struct piece *piece, size_t axis)
{
    struct radix radix = {.stride =
                              (piece->strides ? piece->strides : piece->matrix_strides)[axis]};
    if (piece->blocking) {
        radix.first = piece->blocking[axis].first;
        radix.depth = piece->blocking[axis].depth;
        radix.jumps = piece->jumps + piece->blocking[axis].first_jump;
    }
    return radix;
}

static inline bool piece_grows(const struct piece *piece)
{
    return piece->growth[0] || piece->growth[1];
}

/* What one coordinate adds to the offset. */
static inline uint64_t piece_term(const struct piece *piece, size_t axis, int64_t coordinate)
{
    const uint64_t x = (uint64_t)coordinate;
    const uint64_t grown = axis < 2 ? (uint64_t)piece->growth[axis] * (x * (x + 1) / 2) : 0;
    return radix_offset(piece_axis(piece, axis), coordinate) + grown;
}

static inline int64_t piece_offset(const struct piece *piece, size_t rank, const int64_t *index)
{
    uint64_t offset = (uint64_t)piece->base;
    for (size_t r = 0; r < rank; r++)
        offset += piece_term(piece, r, index[r]);
    return (int64_t)offset;
}

/* Swaps the axes of a piece that has `matrix_strides`. */
static inline void transpose_piece(struct piece *piece)
{
    const struct piece old = *piece;
    for (size_t k = 0; k < 2; k++) {
        piece->region.begin[k] = old.region.begin[1 - k];
        piece->region.end[k] = old.region.end[1 - k];
        piece->matrix_strides[k] = old.matrix_strides[1 - k];
        piece->growth[k] = old.growth[1 - k];
    }
    piece->region.lowest = -old.region.highest;
    piece->region.highest = -old.region.lowest;
}

#endif

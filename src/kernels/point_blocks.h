/* A block of points in registers: how it is read, checked and written.
 *
 * A narrow block has 32-bit lanes, and so twice the points. A range check is an OR of sign bits: x
 * is in [0, most] if neither x nor most - x is negative. Below 2^32, one check of the largest
 * halves stands for all vectors. */
#ifndef MDL_KERNELS_POINT_BLOCKS_H
#define MDL_KERNELS_POINT_BLOCKS_H

#include "kernels/loops.h"
#include "kernels/vec_bytes.h"

/* A block is several vectors, so that each axis's constants are loaded less often. */
enum { VECTORS = LANES > 1 ? 4 : 1, WIDE_BLOCK = VECTORS * LANES };

#define EACH_VECTOR(v) EACH (v, VECTORS)

struct block {
    const struct points *points;
    size_t first, step;
    bool narrow, stream;
    vec signs; /* Negative lanes are out of range. */
    /* In rows, neighbouring axes are read and written in pairs, and one of the two waits here. */
    int64_t *waiting_at;
    vec *waiting; /* With the array in here, Clang would keep the whole block in memory. */
    vec waiting_largest;
};

SPECIALISED size_t block_length(bool narrow)
{
    return (size_t)WIDE_BLOCK << narrow;
}

SPECIALISED void check_range(struct block *block, const vec values[VECTORS], int64_t limit)
{
    vec largest = values[0];
    EACH_VECTOR (v) {
        if (!block->narrow)
            block->signs |= values[v] | ((uint64_t)limit - 1 - values[v]);
        else if (v > 0)
            largest = vec_max_32(largest, values[v]);
    }
    if (block->narrow) {
        const vec signs = largest | (vec)((uint32_t)limit - 1 - (narrow_vec)largest);
        block->signs |= signs | signs << 32;
    }
}

/* The same for values from memory, whose whole lanes had these `largest` halves. */
SPECIALISED void check_loaded(struct block *block, const vec values[VECTORS], vec largest,
                              int64_t limit)
{
    if (block->narrow || (VEC_BYTES > 16 && limit <= UINT32_MAX))
        block->signs |= largest | ((uint64_t)limit - 1 - largest);
    else
        check_range(block, values, limit);
}

/* Prefetches as many items as the block has points. Rows are used up sooner than arrays are. */
SPECIALISED void fetch_ahead(const struct block *block, const int64_t *items, size_t blocks_more)
{
    const size_t bytes = block_length(block->narrow) * sizeof *items;
    const size_t ahead = (block->step == 1 ? 16 : 32) * (size_t)LINE_BYTES + blocks_more * bytes;
    EACH (line, bytes / LINE_BYTES)
        prefetch((const char *)items, (ptrdiff_t)(ahead + line * LINE_BYTES));
}

/* Memory has 64-bit lanes, so vector k there is half of a vector of a narrow block. */
#define EACH_IN_MEMORY(k, block) EACH (k, (size_t)VECTORS << (block)->narrow)

SPECIALISED void take_in(const struct block *block, vec values[VECTORS], vec *largest, size_t k,
                         vec read)
{
    *largest = k ? vec_max_32(*largest, read) : read;
    if (block->narrow && k % 2) {
        read = vec_halves(values[k / 2], read, false);
        if (block->step != 1) {
            *largest = vec_settle(*largest);
            read = vec_settle(read);
        }
    }
    values[k >> block->narrow] = read;
}

SPECIALISED vec give_out(const struct block *block, const vec values[VECTORS], size_t k)
{
    return block->narrow ? vec_widen(values[k / 2], k % 2) : values[k];
}

SPECIALISED void load_items(const struct block *block, const int64_t *from, size_t step,
                            vec values[VECTORS], vec *largest)
{
    if (step == 1)
        fetch_ahead(block, from, 0);
    EACH_IN_MEMORY (k, block) {
        int64_t lanes[LANES];
        EACH (lane, LANES)
            lanes[lane] = from[lane * step];
        take_in(block, values, largest, k, vec_load(step == 1 ? from : lanes));
        from += LANES * step;
        if (step != 1)
            OPAQUE(from);
    }
}

SPECIALISED void store_items(const struct block *block, int64_t *to, size_t step,
                             const vec values[VECTORS])
{
    if (step != 1) {
        EACH_IN_MEMORY (k, block) {
            int64_t lanes[LANES];
            vec_store(lanes, give_out(block, values, k));
            EACH (lane, LANES)
                to[lane * step] = lanes[lane];
            to += LANES * step;
            OPAQUE(to);
        }
    } else if (block->stream && (uintptr_t)to % LINE_BYTES == 0) {
        EACH_IN_MEMORY (k, block)
            vec_stream(to + k * LANES, give_out(block, values, k));
    } else {
        fetch_ahead(block, to, 0);
        EACH_IN_MEMORY (k, block)
            vec_store(to + k * LANES, give_out(block, values, k));
    }
}

/* Each segment of a vector holds two points, and two neighbouring items fill a segment. So two
 * vectors of pairs are the transpose of two vectors of points. */
SPECIALISED void load_pairs(struct block *block, const int64_t *from, vec values[VECTORS],
                            vec *largest)
{
#if VEC_BYTES > 8
    EACH_IN_MEMORY (k, block) {
        vec pairs[2];
        EACH (odd, 2) {
            const char *segments[SEGMENTS];
            EACH (s, SEGMENTS)
                segments[s] = (const char *)(from + (2 * s + odd) * block->step);
            pairs[odd] = vec_load_segments(segments);
        }
        vec_transpose_segments(pairs, 2);
        take_in(block, values, largest, k, pairs[0]);
        take_in(block, block->waiting, &block->waiting_largest, k, pairs[1]);
        from += LANES * block->step;
        OPAQUE(from);
    }
#else
    load_items(block, from, block->step, values, largest);
    load_items(block, from + 1, block->step, block->waiting, &block->waiting_largest);
#endif
}

SPECIALISED void store_pairs(const struct block *block, int64_t *to, const vec *first,
                             const vec *second)
{
#if VEC_BYTES > 8
    EACH_IN_MEMORY (k, block) {
        vec pairs[2] = {give_out(block, first, k), give_out(block, second, k)};
        vec_transpose_segments(pairs, 2);
        EACH (lane, LANES)
            vec_store_segment(to + lane * block->step, pairs[lane % 2], lane / 2);
        to += LANES * block->step;
        OPAQUE(to);
    }
#else
    store_items(block, to, block->step, first);
    store_items(block, to + 1, block->step, second);
#endif
}

SPECIALISED bool takes_pairs(const struct block *block)
{
    return LANES > 1 && block->step != 1;
}

/* Rows hold all the axes, so each axis fetches one share of the rows to come. */
SPECIALISED int64_t *start_of_axis(const struct block *block, size_t axis)
{
    int64_t *start = block->points->axes[axis] + block->first * block->step;
    if (block->step != 1)
        fetch_ahead(block, start, axis);
    return start;
}

SPECIALISED void load_axis(struct block *block, size_t axis, int64_t extent, vec values[VECTORS])
{
    int64_t *from = start_of_axis(block, axis);
    int64_t *const *axes = block->points->axes;
    vec largest = block->waiting_largest;
    if (takes_pairs(block) && from == block->waiting_at) {
        EACH_VECTOR (v)
            values[v] = block->waiting[v];
    } else if (takes_pairs(block) && axis + 1 < block->points->rank &&
               axes[axis + 1] == axes[axis] + 1) {
        load_pairs(block, from, values, &largest);
        block->waiting_at = from + 1;
    } else {
        load_items(block, from, block->step, values, &largest);
    }
    check_loaded(block, values, largest, extent);
}

SPECIALISED void load_offsets(struct block *block, int64_t span, vec values[VECTORS])
{
    vec largest;
    load_items(block, block->points->offsets + block->first, 1, values, &largest);
    check_loaded(block, values, largest, span);
}

/* Must follow the last store_axis(). */
SPECIALISED void store_waiting(const struct block *block)
{
    if (takes_pairs(block) && block->waiting_at)
        store_items(block, block->waiting_at, block->step, block->waiting);
}

SPECIALISED void store_axis(struct block *block, size_t axis, const vec values[VECTORS])
{
    int64_t *to = start_of_axis(block, axis);
    if (!takes_pairs(block)) {
        store_items(block, to, block->step, values);
    } else if (block->waiting_at && to == block->waiting_at + 1) {
        store_pairs(block, block->waiting_at, block->waiting, values);
        block->waiting_at = nullptr;
    } else {
        store_waiting(block);
        block->waiting_at = to;
        EACH_VECTOR (v)
            block->waiting[v] = values[v];
    }
}

SPECIALISED void store_offsets(const struct block *block, const vec values[VECTORS])
{
    store_items(block, block->points->offsets + block->first, 1, values);
}

#endif

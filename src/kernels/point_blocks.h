/* A block of points in registers: how it is read, checked and written, and its arithmetic.
 *
 * A narrow block has 32-bit lanes, and so twice the points. A range check is an OR of sign bits: x
 * is in [0, most] if neither x nor most - x is negative. Below 2^32, one check of the
 * largest halves stands for all vectors. */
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
    vec waiting[VECTORS], waiting_largest;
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
        block->waiting_at = NULL;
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

SPECIALISED vec plus(const struct block *block, vec v, int64_t term)
{
    return block->narrow ? (vec)((narrow_vec)v + (uint32_t)term) : v + (uint64_t)term;
}

/* Adds `factor` times the values, which fit 32 bits if `small`. Few CPUs multiply 64-bit lanes. */
SPECIALISED void add_multiple(const struct block *block, vec sums[VECTORS],
                              const vec values[VECTORS], uint64_t factor, bool small)
{
    if (block->narrow) {
        EACH_VECTOR (v)
            sums[v] = (vec)((narrow_vec)sums[v] + (narrow_vec)values[v] * (uint32_t)factor);
    } else if (LANES > 1 && small && factor <= UINT32_MAX) {
        EACH_VECTOR (v)
            sums[v] += vec_multiply_32(values[v], vec_of(factor));
    } else if (LANES > 1 && small) {
        EACH_VECTOR (v)
            sums[v] += vec_multiply_32(values[v], vec_of(factor)) +
                       (vec_multiply_32(values[v], vec_of(factor >> 32)) << 32);
    } else {
        EACH_VECTOR (v)
            sums[v] += values[v] * factor;
    }
}

/* All ones in the lanes that are negative. */
SPECIALISED vec where_negative(vec v)
{
    return 0 - (v >> 63);
}

/* The high half of a 64-bit product, from four 32-bit ones. */
SPECIALISED vec multiply_high(vec a, uint64_t factor)
{
    vec low = vec_of(factor);
    vec high = vec_of(factor >> 32);
    vec middle = vec_multiply_32(a >> 32, low) + (vec_multiply_32(a, low) >> 32);
    vec other_middle = vec_multiply_32(a, high) + (middle & UINT32_MAX);
    return vec_multiply_32(a >> 32, high) + (middle >> 32) + (other_middle >> 32);
}

/* For wide blocks. Leaves the remainders in place of the dividends. */
SPECIALISED void divide(const struct block *block, vec rests[VECTORS], uint64_t divisor,
                        const struct reciprocal *by, vec quotients[VECTORS])
{
    const vec multiplier = vec_of(by->multiplier);
    if (by->method == BY_PRODUCT) {
        EACH_VECTOR (v) {
            quotients[v] = vec_multiply_32(rests[v], multiplier) >> by->shift;
            rests[v] -= vec_multiply_32(quotients[v], vec_of(divisor));
        }
    } else if (by->method == BY_SHIFT) {
        EACH_VECTOR (v) {
            quotients[v] = rests[v] >> by->shift;
            rests[v] &= divisor - 1;
        }
    } else if (by->method == BY_ESTIMATE) {
        EACH_VECTOR (v)
            quotients[v] = (vec_multiply_32(rests[v] >> by->shift, multiplier) >> 33) + 1;
        add_multiple(block, rests, quotients, 0 - divisor, true);
        EACH_VECTOR (v) {
            const vec too_high = where_negative(rests[v]);
            quotients[v] += too_high;
            rests[v] += too_high & divisor;
        }
    } else {
        EACH_VECTOR (v) {
            quotients[v] = multiply_high(rests[v] + rests[v], by->multiplier) >> by->shift;
            rests[v] -= quotients[v] * divisor;
        }
    }
}

/* How many periods of a jump lie before each position. In a narrow block, either all
 * divisions that multiply are `in_lane`, or none is. */
SPECIALISED void count_periods(const struct block *block, const vec positions[VECTORS],
                               const struct jump *jump, bool in_lane, vec counts[VECTORS])
{
    const struct reciprocal *by = &jump->reciprocal;
    if (!block->narrow) {
        vec rests[VECTORS];
        EACH_VECTOR (v)
            rests[v] = positions[v];
        divide(block, rests, (uint64_t)jump->period, by, counts);
    } else if (by->method == BY_SHIFT) {
        EACH_VECTOR (v)
            counts[v] = (vec)((narrow_vec)positions[v] >> by->shift);
    } else if (in_lane) {
        EACH_VECTOR (v)
            counts[v] = (vec)((narrow_vec)positions[v] * (uint32_t)by->multiplier >> by->shift);
    } else {
        EACH_VECTOR (v) {
            vec products[2];
            EACH (k, 2)
                products[k] = vec_multiply_32(vec_widen(positions[v], k), vec_of(by->multiplier));
            counts[v] =
                (vec)((narrow_vec)vec_halves(products[0], products[1], true) >> (by->shift - 32));
        }
    }
}

#endif

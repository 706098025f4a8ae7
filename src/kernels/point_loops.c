/* The batch kernels. A range check is an OR of sign bits: x is in [0, most] if neither x nor
 * most - x is negative. */
#include "kernels/loops.h"

/* A block is several vectors, so that each axis's constants are loaded less often. */
enum { VECTORS = LANES > 1 ? 4 : 1, BLOCK = VECTORS * LANES };

#define EACH_VECTOR(v) EACH (v, VECTORS)

/* Unrolled, so that each axis has its own instructions, whose steps the hardware can foresee. */
#define EACH_AXIS(r, block)                                                                        \
    UNROLLED_BY_8                                                                                  \
    for (size_t r = 0; r < (block).points->rank; r++)

struct block {
    const struct points *points;
    size_t first;
    size_t step;
    bool stream;
};

SPECIALISED void fetch_ahead(const int64_t *block, size_t blocks_more)
{
    enum { BYTES_AHEAD = 32 * LINE_BYTES };
    EACH (line, BLOCK * sizeof *block / LINE_BYTES)
        prefetch(
            (const char *)block,
            (ptrdiff_t)(BYTES_AHEAD + blocks_more * BLOCK * sizeof *block + line * LINE_BYTES));
}

SPECIALISED void load_block(vec values[VECTORS], const int64_t *from, size_t step)
{
    if (step == 1)
        fetch_ahead(from, 0);
    EACH_VECTOR (v) {
        if (step == 1) {
            values[v] = vec_load(from + v * LANES);
            continue;
        }
        int64_t lanes[LANES];
        EACH (lane, LANES)
            lanes[lane] = from[(v * LANES + lane) * step];
        values[v] = vec_load(lanes);
    }
}

SPECIALISED void store_block(int64_t *to, size_t step, bool stream, const vec values[VECTORS])
{
    if (step != 1) {
        int64_t items[BLOCK];
        memcpy(items, values, sizeof items);
        EACH (k, BLOCK)
            to[k * step] = items[k];
    } else if (stream && (uintptr_t)to % LINE_BYTES == 0) {
        EACH_VECTOR (v)
            vec_stream(to + v * LANES, values[v]);
    } else {
        fetch_ahead(to, 0);
        EACH_VECTOR (v)
            vec_store(to + v * LANES, values[v]);
    }
}

/* Rows hold all the axes, so each axis fetches one share of the rows to come. */
SPECIALISED int64_t *start_of_axis(struct block block, size_t axis)
{
    int64_t *start = block.points->axes[axis] + block.first * block.step;
    if (block.step != 1)
        fetch_ahead(start, axis);
    return start;
}

SPECIALISED vec load_axis(struct block block, size_t axis, int64_t extent, vec values[VECTORS])
{
    load_block(values, start_of_axis(block, axis), block.step);
    vec signs = vec_of(0);
    EACH_VECTOR (v)
        signs |= values[v] | ((uint64_t)extent - 1 - values[v]);
    return signs;
}

SPECIALISED vec load_offsets(struct block block, int64_t span, vec values[VECTORS])
{
    load_block(values, block.points->offsets + block.first, 1);
    vec signs = vec_of(0);
    EACH_VECTOR (v)
        signs |= values[v] | ((uint64_t)span - 1 - values[v]);
    return signs;
}

SPECIALISED void store_axis(struct block block, size_t axis, const vec values[VECTORS])
{
    store_block(start_of_axis(block, axis), block.step, block.stream, values);
}

SPECIALISED void store_offsets(struct block block, const vec values[VECTORS])
{
    store_block(block.points->offsets + block.first, 1, block.stream, values);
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

SPECIALISED void divide(vec quotients[VECTORS], const vec values[VECTORS], struct reciprocal by)
{
    if (by.multiplier == 0) {
        EACH_VECTOR (v)
            quotients[v] = values[v] >> by.shift;
    } else if (by.narrow) {
        EACH_VECTOR (v)
            quotients[v] = vec_multiply_32(values[v], vec_of(by.multiplier)) >> by.shift;
    } else {
        EACH_VECTOR (v)
            quotients[v] = multiply_high(values[v] + values[v], by.multiplier) >> by.shift;
    }
}

/* Adds `factor` times the values, which fit 32 bits if `narrow`. Few CPUs multiply 64-bit lanes. */
SPECIALISED void add_multiple(vec sums[VECTORS], const vec values[VECTORS], uint64_t factor,
                              bool narrow)
{
    if (factor == 1) {
        EACH_VECTOR (v)
            sums[v] += values[v];
    } else if (LANES > 1 && narrow && factor <= UINT32_MAX) {
        EACH_VECTOR (v)
            sums[v] += vec_multiply_32(values[v], vec_of(factor));
    } else if (LANES > 1 && narrow && 0 - factor <= UINT32_MAX) {
        EACH_VECTOR (v)
            sums[v] -= vec_multiply_32(values[v], vec_of(0 - factor));
    } else {
        EACH_VECTOR (v)
            sums[v] += values[v] * factor;
    }
}

SPECIALISED vec strided_offsets(struct block block, const struct formula *formula, bool blocked)
{
    vec signs = vec_of(0);
    vec sums[VECTORS];
    EACH_VECTOR (v)
        sums[v] = vec_of((uint64_t)formula->origin);
    EACH_AXIS (r, block) {
        vec coordinates[VECTORS];
        signs |= load_axis(block, r, formula->extents[r], coordinates);
        add_multiple(sums, coordinates, (uint64_t)formula->strides[r],
                     formula->extents[r] <= UINT32_MAX);
        if (!blocked || formula->blocking[r].depth == 0)
            continue;
        const struct blocking axis = formula->blocking[r];
        EACH_VECTOR (v)
            coordinates[v] += (uint64_t)axis.first;
        for (size_t k = axis.first_jump; k < axis.first_jump + axis.depth; k++) {
            const struct jump *jump = &formula->jumps[k];
            vec crossed[VECTORS];
            divide(crossed, coordinates, jump->reciprocal);
            add_multiple(sums, crossed, (uint64_t)jump->size, jump->reciprocal.narrow);
        }
    }
    store_offsets(block, sums);
    return signs;
}

/* Takes one digit off the top of each number. */
SPECIALISED void take_digit(const struct digit *digit, vec rests[VECTORS], vec digits[VECTORS])
{
    const struct reciprocal by = digit->reciprocal;
    divide(digits, rests, by);
    if (by.multiplier == 0) {
        EACH_VECTOR (v)
            rests[v] &= digit->weight - 1;
    } else if (by.narrow) {
        EACH_VECTOR (v)
            rests[v] -= vec_multiply_32(digits[v], vec_of(digit->weight));
    } else {
        EACH_VECTOR (v)
            rests[v] -= digits[v] * digit->weight;
    }
}

/* The same, but counted in the digit's own direction. Negative where it is past its last value. */
SPECIALISED vec read_digit(const struct digit *digit, vec rests[VECTORS], vec digits[VECTORS])
{
    vec signs = vec_of(0);
    take_digit(digit, rests, digits);
    EACH_VECTOR (v)
        signs |= digit->most - digits[v];
    if (digit->reversed) {
        EACH_VECTOR (v)
            digits[v] = digit->most - digits[v];
    }
    return signs;
}

/* If `plain`, there are no gaps to look for and no digit is reversed. */
SPECIALISED vec strided_indices(struct block block, const struct formula *formula, bool plain)
{
    vec rests[VECTORS];
    vec signs = load_offsets(block, formula->span, rests);
    EACH_AXIS (r, block) {
        const struct digit *digit = &formula->digits[r];
        vec digits[VECTORS];
        if (plain)
            take_digit(digit, rests, digits);
        else
            signs |= read_digit(digit, rests, digits);
        store_axis(block, digit->axis, digits);
    }
    EACH_VECTOR (v)
        signs |= plain ? vec_of(0) : 0 - rests[v];
    return signs;
}

SPECIALISED vec blocked_indices(struct block block, const struct formula *formula, bool plain)
{
    vec sums[MOST_BLOCKED_AXES][VECTORS];
    vec rests[VECTORS];
    vec signs = load_offsets(block, formula->span, rests);
    EACH_VECTOR (v)
        rests[v] += (uint64_t)formula->origin;
    for (const struct digit *digit = formula->digits;
         digit < formula->digits + formula->digit_count; digit++) {
        vec digits[VECTORS];
        if (plain)
            take_digit(digit, rests, digits);
        else
            signs |= read_digit(digit, rests, digits);
        if (digit->place == 0) {
            store_axis(block, digit->axis, digits);
            continue;
        }
        vec sum[VECTORS];
        if (digit->opens) {
            const vec start = vec_of((uint64_t)-formula->blocking[digit->axis].first);
            EACH_VECTOR (v)
                sum[v] = start;
        } else {
            EACH_VECTOR (v)
                sum[v] = sums[digit->sum][v];
        }
        add_multiple(sum, digits, digit->place, digit->most <= UINT32_MAX);
        if (digit->closes) {
            EACH_VECTOR (v)
                signs |= sum[v] | ((uint64_t)formula->extents[digit->axis] - 1 - sum[v]);
            store_axis(block, digit->axis, sum);
        } else {
            vec *kept = sums[digit->sum];
            EACH_VECTOR (v)
                kept[v] = sum[v];
        }
    }
    EACH_VECTOR (v)
        signs |= plain ? vec_of(0) : 0 - rests[v];
    return signs;
}

/* All ones in the lanes that are negative. */
SPECIALISED vec where_negative(vec v)
{
    return 0 - (v >> 63);
}

SPECIALISED vec triangular(vec n)
{
    return vec_multiply_32(n, n + 1) >> 1;
}

/* Item a of growing line b lies at triangular(b) + a. Shrinking lines are the same triangle with
 * both coordinates and the offset counted from their ends. */
SPECIALISED vec mirrored(const struct formula *formula, int64_t limit, vec value)
{
    return formula->shrinking ? (uint64_t)limit - 1 - value : value;
}

SPECIALISED vec packed_offsets(struct block block, const struct formula *formula)
{
    int64_t n = formula->extents[0];
    vec rows[VECTORS];
    vec columns[VECTORS];
    vec signs = load_axis(block, 0, n, rows) | load_axis(block, 1, n, columns);
    vec offsets[VECTORS];
    EACH_VECTOR (v) {
        vec row = mirrored(formula, n, rows[v]);
        vec column = mirrored(formula, n, columns[v]);
        vec swap = (column - row) & where_negative(column - row);
        offsets[v] = mirrored(formula, formula->span, triangular(column - swap) + row + swap);
    }
    store_offsets(block, offsets);
    return signs;
}

/* A double from 2^52 to 2^53 holds an integer in its low bits, which converts both ways. */
static const uint64_t bits_of_2_to_52 = 0x4330000000000000;

SPECIALISED real_vec to_real(vec small)
{
    vec bits = small | bits_of_2_to_52;
    real_vec real;
    memcpy(&real, &bits, sizeof real);
    return real - 0x1p52;
}

/* The line that holds an offset. The root is within 1 of it in any rounding mode. */
SPECIALISED vec line_of(vec offset)
{
    real_vec twice = to_real(offset >> 31) * 0x1p32 + to_real((offset + offset + 1) & UINT32_MAX);
    real_vec root = vec_sqrt(twice) - 1 + 0x1p52;
    vec line = vec_load(&root) - bits_of_2_to_52;
    vec item = offset - triangular(line);
    return line + where_negative(item) + ((line - item) >> 63 & ~item >> 63);
}

SPECIALISED vec packed_indices(struct block block, const struct formula *formula)
{
    vec items[VECTORS];
    vec lines[VECTORS];
    vec signs = load_offsets(block, formula->span, items);
    EACH_VECTOR (v) {
        vec offset = mirrored(formula, formula->span, items[v]);
        vec line = line_of(offset);
        lines[v] = mirrored(formula, formula->extents[0], line);
        items[v] = mirrored(formula, formula->extents[0], offset - triangular(line));
    }
    store_axis(block, formula->line_axis, lines);
    store_axis(block, 1 - formula->line_axis, items);
    return signs;
}

/* The local copies tell the compiler that no store changes the batch or the formula. */
SPECIALISED size_t map_blocks(enum point_kernel kernel, struct points points,
                              struct formula formula, size_t first, size_t end, size_t step,
                              bool stream)
{
    for (; end - first >= BLOCK; first += BLOCK) {
        const struct block block = {
            .points = &points, .first = first, .step = step, .stream = stream && LANES > 1};
        if (vec_any_negative(kernel == STRIDED_OFFSETS   ? strided_offsets(block, &formula, false)
                             : kernel == BLOCKED_OFFSETS ? strided_offsets(block, &formula, true)
                             : kernel == BLOCKED_INDICES ? blocked_indices(block, &formula, false)
                             : kernel == DENSE_BLOCKED_INDICES
                                 ? blocked_indices(block, &formula, true)
                             : kernel == STRIDED_INDICES ? strided_indices(block, &formula, false)
                             : kernel == DENSE_INDICES   ? strided_indices(block, &formula, true)
                             : kernel == PACKED_OFFSETS  ? packed_offsets(block, &formula)
                                                         : packed_indices(block, &formula)))
            break;
    }
    if (stream)
        stream_fence();
    return first;
}

#define DEFINE_LOOP(name, kernel)                                                                  \
    static size_t name(const struct points *points, const struct formula *formula, size_t begin,   \
                       size_t end, bool stream)                                                    \
    {                                                                                              \
        if (LANES > 1 && points->step == 1)                                                        \
            return map_blocks(kernel, *points, *formula, begin, end, 1, stream);                   \
        return map_blocks(kernel, *points, *formula, begin, end, points->step, stream);            \
    }
DEFINE_LOOP(strided_offsets_loop, STRIDED_OFFSETS)
DEFINE_LOOP(strided_indices_loop, STRIDED_INDICES)
DEFINE_LOOP(dense_indices_loop, DENSE_INDICES)
DEFINE_LOOP(blocked_offsets_loop, BLOCKED_OFFSETS)
DEFINE_LOOP(blocked_indices_loop, BLOCKED_INDICES)
DEFINE_LOOP(dense_blocked_indices_loop, DENSE_BLOCKED_INDICES)
DEFINE_LOOP(packed_offsets_loop, PACKED_OFFSETS)
DEFINE_LOOP(packed_indices_loop, PACKED_INDICES)

point_loop *const FOR_TIER(mdli_point_loops)[POINT_KERNELS] = {
    [STRIDED_OFFSETS] = strided_offsets_loop,
    [STRIDED_INDICES] = strided_indices_loop,
    [DENSE_INDICES] = dense_indices_loop,
    [PACKED_OFFSETS] = packed_offsets_loop,
    [BLOCKED_OFFSETS] = blocked_offsets_loop,
    [BLOCKED_INDICES] = blocked_indices_loop,
    [DENSE_BLOCKED_INDICES] = dense_blocked_indices_loop,
    [PACKED_INDICES] = packed_indices_loop,
};

/* The batch kernels: each formula, for one block of points, and the loop that runs it. */
#include "kernels/point_arithmetic.h"

/* Moves the numbers by `first` to make them positions, and adds the jumps before those. */
SPECIALISED void add_jumps(const struct block *block, vec sums[VECTORS], vec numbers[VECTORS],
                           int64_t first, const struct jump *jumps, size_t count, bool in_lane)
{
    EACH_VECTOR (v)
        numbers[v] = plus(block, numbers[v], first);
    for (const struct jump *jump = jumps; jump < jumps + count; jump++) {
        vec periods[VECTORS];
        count_periods(block, numbers, jump, in_lane, periods);
        add_multiple(block, sums, periods, (uint64_t)jump->size, jump->reciprocal.narrow);
    }
}

SPECIALISED void sum_offsets(struct block *block, const struct formula *formula, bool blocked)
{
    vec sums[VECTORS];
    EACH_VECTOR (v)
        sums[v] = plus(block, vec_of(0), formula->origin);
    for (size_t r = 0; r < block->points->rank; r++) {
        vec coordinates[VECTORS];
        load_axis(block, r, formula->extents[r], coordinates);
        add_multiple(block, sums, coordinates, (uint64_t)formula->strides[r],
                     formula->extents[r] <= UINT32_MAX);
        if (blocked && formula->blocking[r].depth > 0)
            add_jumps(block, sums, coordinates, formula->blocking[r].first,
                      formula->jumps + formula->blocking[r].first_jump, formula->blocking[r].depth,
                      true);
    }
    store_offsets(block, sums);
}

/* Takes one digit off the top of each number. If `dense`, it is in range and not reversed. */
SPECIALISED void take_digit(struct block *block, const struct digit *digit, bool dense,
                            vec rests[VECTORS], vec digits[VECTORS])
{
    divide(block, rests, digit->weight, &digit->reciprocal, digits);
    if (dense)
        return;
    EACH_VECTOR (v)
        block->signs |= digit->most - digits[v];
    if (digit->reversed) {
        EACH_VECTOR (v)
            digits[v] = digit->most - digits[v];
    }
}

SPECIALISED void strided_indices(struct block *block, const struct formula *formula, bool dense)
{
    vec rests[VECTORS];
    load_offsets(block, formula->span, rests);
    const size_t divisions = block->points->rank - dense; /* A dense last digit is what is left. */
    for (size_t k = 0; k < divisions; k++) {
        vec digits[VECTORS];
        take_digit(block, &formula->digits[k], dense, rests, digits);
        store_axis(block, formula->digits[k].axis, digits);
    }
    if (dense)
        store_axis(block, formula->digits[divisions].axis, rests);
    EACH_VECTOR (v)
        block->signs |= dense ? vec_of(0) : 0 - rests[v];
}

SPECIALISED void blocked_indices(struct block *block, const struct formula *formula)
{
    vec sums[MOST_BLOCKED_AXES][VECTORS];
    vec rests[VECTORS];
    load_offsets(block, formula->span, rests);
    EACH_VECTOR (v)
        rests[v] += (uint64_t)formula->origin;
    for (const struct digit *digit = formula->digits;
         digit < formula->digits + formula->digit_count; digit++) {
        vec digits[VECTORS];
        take_digit(block, digit, false, rests, digits);
        if (digit->place == 0) {
            store_axis(block, digit->axis, digits);
            continue;
        }
        vec *sum = sums[digit->sum];
        if (digit->opens) {
            EACH_VECTOR (v)
                sum[v] = vec_of((uint64_t)-formula->blocking[digit->axis].first);
        }
        add_multiple(block, sum, digits, digit->place, digit->most <= UINT32_MAX);
        if (digit->closes) {
            check_range(block, sum, formula->extents[digit->axis]);
            store_axis(block, digit->axis, sum);
        }
    }
    EACH_VECTOR (v)
        block->signs |= 0 - rests[v];
}

/* For narrow blocks. The jumps turn an offset into a word with a field for each axis. */
SPECIALISED void field_indices(struct block *block, const struct formula *formula)
{
    vec offsets[VECTORS];
    vec words[VECTORS];
    load_offsets(block, formula->span, offsets);
    EACH_VECTOR (v)
        words[v] = plus(block, vec_of(0), formula->origin * formula->strides[0]);
    add_multiple(block, words, offsets, (uint64_t)formula->strides[0], true);
    add_jumps(block, words, offsets, formula->origin, formula->jumps, formula->jump_count, false);
    for (size_t r = 0; r < block->points->rank; r++) {
        const struct field field = formula->fields[r];
        vec coordinates[VECTORS];
        EACH_VECTOR (v)
            coordinates[v] = (vec)((narrow_vec)words[v] >> field.shift & field.mask);
        if (!field.exact) {
            EACH_VECTOR (v)
                coordinates[v] = plus(block, coordinates[v], -formula->blocking[r].first);
            check_range(block, coordinates, formula->extents[r]);
        }
        store_axis(block, r, coordinates);
    }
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

SPECIALISED void packed_offsets(struct block *block, const struct formula *formula)
{
    int64_t n = formula->extents[0];
    vec rows[VECTORS];
    vec columns[VECTORS];
    load_axis(block, 0, n, rows);
    load_axis(block, 1, n, columns);
    vec offsets[VECTORS];
    EACH_VECTOR (v) {
        vec row = mirrored(formula, n, rows[v]);
        vec column = mirrored(formula, n, columns[v]);
        vec swap = (column - row) & where_negative(column - row);
        offsets[v] = mirrored(formula, formula->span, triangular(column - swap) + row + swap);
    }
    store_offsets(block, offsets);
}

/* A double from 2^52 to 2^53 holds an integer in its low bits, which converts both ways. */
constexpr uint64_t bits_of_2_to_52 = 0x4330000000000000;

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

SPECIALISED void packed_indices(struct block *block, const struct formula *formula)
{
    vec items[VECTORS];
    vec lines[VECTORS];
    load_offsets(block, formula->span, items);
    EACH_VECTOR (v) {
        vec offset = mirrored(formula, formula->span, items[v]);
        vec line = line_of(offset);
        lines[v] = mirrored(formula, formula->extents[0], line);
        items[v] = mirrored(formula, formula->extents[0], offset - triangular(line));
    }
    store_axis(block, formula->line_axis, lines);
    store_axis(block, 1 - formula->line_axis, items);
}

SPECIALISED void map_block(enum point_kernel kernel, struct block *block,
                           const struct formula *formula)
{
    if (kernel == STRIDED_OFFSETS || kernel == BLOCKED_OFFSETS)
        sum_offsets(block, formula, kernel == BLOCKED_OFFSETS);
    else if (kernel == PACKED_OFFSETS)
        packed_offsets(block, formula);
    else if (kernel == STRIDED_INDICES || kernel == DENSE_INDICES)
        strided_indices(block, formula, kernel == DENSE_INDICES);
    else if (kernel == BLOCKED_INDICES)
        (block->narrow ? field_indices(block, formula) : blocked_indices(block, formula));
    else
        packed_indices(block, formula);
    if (kernel >= STRIDED_INDICES)
        store_waiting(block);
}

/* The local copies tell the compiler that no store changes the batch or the formula. */
SPECIALISED size_t map_blocks(enum point_kernel kernel, bool narrow, struct points points,
                              struct formula formula, size_t first, size_t end, size_t step,
                              bool stream)
{
    for (; end - first >= block_length(narrow); first += block_length(narrow)) {
        vec waiting[VECTORS] = {};
        struct block block = {.points = &points,
                              .first = first,
                              .step = step,
                              .narrow = narrow,
                              .stream = stream && LANES > 1,
                              .waiting = waiting};
        map_block(kernel, &block, &formula);
        if (vec_any_negative(block.signs))
            break;
    }
    return first;
}

typedef size_t block_loop(const struct points *points, const struct formula *formula, size_t begin,
                          size_t end, bool stream);

#define DEFINE_LOOP(name, kernel, narrow)                                                          \
    static size_t name(const struct points *points, const struct formula *formula, size_t begin,   \
                       size_t end, bool stream)                                                    \
    {                                                                                              \
        if (LANES > 1 && points->step == 1)                                                        \
            return map_blocks(kernel, narrow, *points, *formula, begin, end, 1, stream);           \
        return map_blocks(kernel, narrow, *points, *formula, begin, end, points->step, stream);    \
    }
DEFINE_LOOP(strided_offsets_loop, STRIDED_OFFSETS, false)
DEFINE_LOOP(blocked_offsets_loop, BLOCKED_OFFSETS, false)
DEFINE_LOOP(packed_offsets_loop, PACKED_OFFSETS, false)
DEFINE_LOOP(strided_indices_loop, STRIDED_INDICES, false)
DEFINE_LOOP(dense_indices_loop, DENSE_INDICES, false)
DEFINE_LOOP(blocked_indices_loop, BLOCKED_INDICES, false)
DEFINE_LOOP(packed_indices_loop, PACKED_INDICES, false)
DEFINE_LOOP(narrow_strided_offsets_loop, STRIDED_OFFSETS, true)
DEFINE_LOOP(narrow_blocked_offsets_loop, BLOCKED_OFFSETS, true)
DEFINE_LOOP(narrow_blocked_indices_loop, BLOCKED_INDICES, true)

size_t FOR_TIER(mdli_map_points)(enum point_kernel kernel, const struct points *points,
                                 const struct formula *formula, size_t begin, size_t end,
                                 bool stream)
{
    static block_loop *const wide_loops[POINT_KERNELS] = {
        [STRIDED_OFFSETS] = strided_offsets_loop, [BLOCKED_OFFSETS] = blocked_offsets_loop,
        [PACKED_OFFSETS] = packed_offsets_loop,   [STRIDED_INDICES] = strided_indices_loop,
        [DENSE_INDICES] = dense_indices_loop,     [BLOCKED_INDICES] = blocked_indices_loop,
        [PACKED_INDICES] = packed_indices_loop,
    };
    static block_loop *const narrow_loops[POINT_KERNELS] = {
        [STRIDED_OFFSETS] = narrow_strided_offsets_loop,
        [BLOCKED_OFFSETS] = narrow_blocked_offsets_loop,
        [BLOCKED_INDICES] = narrow_blocked_indices_loop,
    };
    if (LANES > 1 && formula->narrow && end - begin >= block_length(true))
        begin = narrow_loops[kernel](points, formula, begin, end, stream);
    begin = wide_loops[kernel](points, formula, begin, end, stream);
    if (LANES > 1 && stream)
        stream_fence();
    return begin;
}

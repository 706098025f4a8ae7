/* From offsets back to the indices of a blocked layout.
 *
 * Nested levels make an offset a number in a mixed radix, whose digits add up to coordinates. With
 * the levels (2, 1), (2, 4) and (2, 2), offset 6 has the digits 1, 1, 0 at the weights 4, 2, 1, and
 * so the index (1 * 2 + 0, 1). */
#include "shape/inverse.h"
#include "base/compiler.h"
#include "layout/blocked/state.h"
#include "layout/strided.h"
#include "mapping/walk.h"
#include "shape/axes.h"

/* The next stride need clear only what a ragged axis does reach: so it is in a block-cyclic piece
 * of a matrix, whose last block of rows ends with the column. */
void mdli_find_digits(mdl_mapping *m, const int64_t *slack)
{
    const struct blocked b = blocked_of(m);
    struct lattice lattice;
    mdli_enclosing_lattice(m, &lattice);
    mdli_digits_of(&lattice, (uint64_t)(m->span + b.sizes->skew), b.digits);
    uint8_t seen[MDL_MAX_RANK] = {};
    uint64_t reach = 1;
    for (size_t k = lattice.count; k-- > 0;) {
        struct digit *digit = &b.digits[k];
        size_t r = 0, level = lattice.axes[k];
        for (; level > b.blocking[r].depth; level -= b.blocking[r++].depth + 1)
            digit->sum += b.blocking[r].depth > 0;
        const struct radix radix = radix_of(&b, r);
        digit->axis = (uint8_t)r;
        digit->reversed = mdli_radix_level(radix, m->extents[r], level).stride < 0;
        digit->place = level ? (uint64_t)radix.jumps[level - 1].period : radix.depth > 0;
        digit->closes = seen[r] == 0;
        digit->opens = seen[r]++ == radix.depth;
        if (!reach_clears(&reach, digit->most + 1, digit->weight))
            return;
        reach -= digit->opens ? (uint64_t)slack[r] : 0;
    }
    if (lattice.repeats)
        return;
    m->known |= UNIQUE;
    b.sizes->digits = (uint32_t)lattice.count;
    for (size_t r = 0; r < m->rank; r++)
        if (m->extents[r] == 1)
            b.digits[b.sizes->digits++] = unit_digit(r);
}

/* Interleaved levels, whose whole blocks are unique: takes each level for an axis of a strided
 * mapping, inverts that, and puts the digits together. */
OUT_OF_LINE static mdl_status invert_levels(const mdl_mapping *m, const struct points *points,
                                            size_t *bad)
{
    const struct blocked b = blocked_of(m);
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK], digits[MDL_MAX_RANK], span, origin;
    int64_t *axes[MDL_MAX_RANK];
    size_t count = 0;
    for (size_t r = 0; r < m->rank; r++)
        for (size_t k = 0; k <= b.blocking[r].depth && m->extents[r] > 1; k++, count++) {
            const mdl_level level = mdli_radix_level(radix_of(&b, r), m->extents[r], k);
            extents[count] = level.extent;
            strides[count] = level.stride;
            axes[count] = &digits[count];
        }
    TRY(measure_strides(count, extents, strides, &span, &origin));
    for (*bad = 0; *bad < points->count; ++*bad) {
        REQUIRE(is_below(points->offsets[*bad], m->span), MDL_ERROR_OFFSET_OUT_OF_SPAN);
        int64_t among_blocks = points->offsets[*bad] + b.sizes->skew;
        const struct points one = {
            .rank = count, .count = 1, .step = 1, .axes = axes, .offsets = &among_blocks};
        TRY(mdli_invert_strides(extents, strides, span, true, &one, &(size_t){0}));
        for (size_t r = 0, level = 0; r < m->rank; r++) {
            int64_t coordinate = m->extents[r] > 1 ? -b.blocking[r].first : 0, place = 1;
            for (size_t k = 0; k <= b.blocking[r].depth && m->extents[r] > 1; k++, level++) {
                coordinate += digits[level] * place;
                place *= extents[level];
            }
            REQUIRE(is_below(coordinate, m->extents[r]), MDL_ERROR_OFFSET_IN_GAP);
            points->axes[r][*bad * points->step] = coordinate;
        }
    }
    return MDL_OK;
}

OUT_OF_LINE static bool whole_blocks_are_unique(const mdl_mapping *m)
{
    struct lattice lattice;
    mdli_enclosing_lattice(m, &lattice);
    return mdli_lattice_collides(&lattice, 0) == MDL_NO;
}

/* If each weight divides the next, the digits are the levels of one axis. Give each coordinate a
 * field of bits in one word, and that word is a blocked function of the offset, which takes no
 * remainders and half the lanes. A gap must make some coordinate too large, so only an axis's last
 * level may have one. Above, the fields have 2 bits and 1 bit, and 6 becomes binary 1 10.
 * Returns false if that cannot be, or if the word is not narrow. */
static bool find_fields(const mdl_mapping *m, struct field *fields, mdl_level *levels,
                        size_t *count)
{
    const struct blocked b = blocked_of(m);
    const struct digit *digits = b.digits;
    size_t moving = b.sizes->digits;
    while (digits[moving - 1].most == 0)
        fields[digits[--moving].axis] = (struct field){.exact = true};
    if (m->span + b.sizes->skew > NARROW_LIMIT || digits[moving - 1].weight != 1)
        return false;
    unsigned bits = 0;
    for (size_t k = 0; k < moving; k++) {
        const struct digit *digit = &digits[k];
        const uint64_t values = k ? digit[-1].weight / digit->weight : digit->most + 1;
        const uint64_t place = MAX(digit->place, 1);
        const int64_t first = b.blocking[digit->axis].first, extent = m->extents[digit->axis];
        const bool last = place * (digit->most + 1) >= (uint64_t)(first + extent);
        const unsigned width = last ? log2_up(place * values) : 0;
        if (digit->reversed || (k && values * digit->weight != digit[-1].weight) ||
            (!last && values != digit->most + 1) || bits + width > 31)
            return false;
        if (last)
            fields[digit->axis] =
                (struct field){.shift = bits,
                               .mask = (UINT32_C(1) << width) - 1,
                               .exact = first == 0 && place * values <= (uint64_t)extent};
        bits += width;
        levels[moving - 1 - k] = (mdl_level){.extent = (int64_t)values, .stride = (int64_t)place};
    }
    for (size_t k = 0; k < moving; k++)
        levels[moving - 1 - k].stride <<= fields[digits[k].axis].shift;
    *count = moving;
    return true;
}

OUT_OF_LINE static size_t divide(const mdl_mapping *m, const struct points *points)
{
    enum { FEWEST_FOR_FIELDS = 64 }; /* Points that pay for working them out. */
    const struct blocked b = blocked_of(m);
    struct field fields[MDL_MAX_RANK];
    struct jump jumps[MDL_MAX_RANK];
    mdl_level levels[MDL_MAX_RANK];
    size_t count;
    struct formula formula = {.extents = m->extents,
                              .blocking = b.blocking,
                              .digits = b.digits,
                              .digit_count = (uint8_t)b.sizes->digits,
                              .origin = b.sizes->skew,
                              .span = m->span};
    struct radix word;
    if (points->count >= FEWEST_FOR_FIELDS && find_fields(m, fields, levels, &count)) {
        word = mdli_radix_of(count, levels, 0, NARROW_LIMIT, jumps);
        formula.strides = &word.stride;
        formula.jumps = jumps;
        formula.jump_count = (uint8_t)word.depth;
        formula.fields = fields;
        formula.narrow = true;
    }
    return mdli_map_points(BLOCKED_INDICES, points, &formula);
}

mdl_status mdli_blocked_indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    if (is_known(m, PLAIN))
        return mdli_plain_indices(m, points, bad);
    if (blocked_of(m).sizes->digits == 0) {
        if (whole_blocks_are_unique(m))
            return invert_levels(m, points, bad);
        TRY(mdli_require_unique(m, 0));
        return mdli_indices_by_walk(m, points, bad);
    }
    *bad = divide(m, points);
    return *bad == points->count ? MDL_OK : why_no_index(points->offsets[*bad], m->span);
}

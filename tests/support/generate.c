#include "support/generate.h"

#include <stdckdint.h>

#include "support/halves.h"
#include "support/listed.h"
#include "support/oracle.h"
#include "support/require.h"

shape random_shape(dice *d, size_t max_rank, int64_t max_extent, int64_t max_size)
{
    shape s = {.rank = pick(d, max_rank + 1)};
    size_t axes[MDL_MAX_RANK];
    roll_permutation(d, s.rank, axes);
    int64_t room = max_size;
    for (size_t k = 0; k < s.rank; k++) {
        int64_t limit = one_in(d, 2) ? max_extent : 4;
        s.extents[axes[k]] = roll(d, 1, limit < room ? limit : room);
        room /= s.extents[axes[k]];
    }
    if (s.rank == 2 && s.extents[0] <= max_size / s.extents[0] && one_in(d, 3))
        s.extents[1] = s.extents[0];
    if (s.rank && one_in(d, 20))
        s.extents[pick(d, s.rank)] = 0;
    return s;
}

shape random_source_shape(dice *d, const shape *target)
{
    if (!one_in(d, 3))
        return *target;
    shape s = {.rank = target->rank - (one_in(d, 2) ? pick(d, target->rank + 1) : 0)};
    for (size_t r = 0; r < s.rank; r++)
        s.extents[r] = one_in(d, 3) ? 1 : target->extents[target->rank - s.rank + r];
    return s;
}

void random_index(dice *d, const shape *s, int64_t *index)
{
    for (size_t r = 0; r < s->rank; r++)
        index[r] = roll_below(d, s->extents[r]);
}

static mdl_mapping *random_symmetric(dice *d, int64_t n)
{
    size_t variant = pick(d, 8);
    if (variant >= 4)
        return rfp(n, (mdl_triangle)(variant / 2 % 2), variant % 2);
    return packed(n, (mdl_triangle)(variant / 2), (mdl_order)(variant % 2));
}

mdl_mapping *random_array_view(dice *d, const shape *s)
{
    size_t axes[MDL_MAX_RANK];
    int64_t strides[MDL_MAX_RANK];
    bool permuted = !one_in(d, 3);
    roll_permutation(d, s->rank, axes);
    int64_t pitch = 1;
    for (size_t k = 0; k < s->rank; k++) {
        size_t r = permuted ? axes[k] : s->rank - 1 - k;
        if (k < 3 && one_in(d, 5))
            pitch *= roll(d, 2, 4);
        strides[r] = one_in(d, 5) ? -pitch : pitch;
        pitch = pitch * s->extents[r] + (one_in(d, 5) ? roll(d, 1, 3) : 0);
    }
    return relaxed(s->rank, s->extents, strides);
}

/* A user-defined layout with no pattern. */
static mdl_mapping *random_scatter(dice *d, const shape *s)
{
    size_t count = (size_t)size_of(s);
    size_t room = count + (one_in(d, 2) ? pick(d, count + 1) : 0);
    size_t *places = scratch(room, sizeof *places);
    int64_t *offsets = scratch(count, sizeof *offsets);
    roll_permutation(&(dice){.seed = pick(d, 256)}, room, places);
    if (count > 1 && one_in(d, 4))
        places[count - 1] = places[pick(d, count - 1)];
    int64_t span = 0;
    for (size_t k = 0; k < count; k++) {
        offsets[k] = (int64_t)places[k];
        span = offsets[k] < span ? span : offsets[k] + 1;
    }
    return listed(s->rank, s->extents, offsets, span, 0);
}

static mdl_mapping *random_band(dice *d, int64_t rows, int64_t columns)
{
    const int64_t lower = roll(d, 0, one_in(d, 2) ? 2 : rows);
    const int64_t upper = roll(d, 0, one_in(d, 2) ? 2 : columns);
    const mdl_band_order order = (mdl_band_order)pick(d, 4);
    const int64_t least = order == MDL_BAND_BY_DIAGONALS     ? columns
                          : order == MDL_BAND_BY_DIAGONALS_T ? rows
                                                             : lower + upper + 1;
    return band(rows, columns, lower, upper, order, one_in(d, 2) ? 0 : least + roll(d, 0, 3));
}

/* Strides for the levels in a random order: dense, with gaps and flips, or now and then anything.
 */
static void deal_strides(dice *d, size_t count, mdl_level *levels)
{
    size_t order[MDL_MAX_LEVELS];
    roll_permutation(d, count, order);
    const bool wild = one_in(d, 8), dense = one_in(d, 2);
    int64_t pitch = 1;
    for (size_t k = 0; k < count; k++) {
        mdl_level *level = &levels[order[k]];
        level->stride = wild ? roll(d, -12, 12) : !dense && one_in(d, 5) ? -pitch : pitch;
        pitch = pitch * level->extent + (!dense && one_in(d, 5) ? roll(d, 1, 3) : 0);
    }
}

mdl_mapping *random_blocked(dice *d, const shape *s)
{
    mdl_level levels[MDL_MAX_LEVELS];
    size_t counts[MDL_MAX_RANK], count = 0;
    int64_t extents[MDL_MAX_RANK];
    mdl_slice window[MDL_MAX_RANK];
    const bool aligned = one_in(d, 2);
    int64_t growth = 1; /* Of the storage, which must stay small. */
    for (size_t r = 0; r < s->rank; r++) {
        const int64_t extent = s->extents[r];
        const bool blocks = growth < 8 && count < 40 && !one_in(d, extent > 2 ? 4 : 2);
        const int64_t first =
            blocks && !aligned && one_in(d, 2) ? roll(d, 0, extent < 9 ? extent : 9) : 0;
        window[r] =
            (mdl_slice){.kind = MDL_SLICE_RANGE, .first = first, .count = extent, .step = 1};
        extents[r] = first + extent;
        int64_t block = 1;
        for (counts[r] = 1;
             blocks && counts[r] < 5 && block <= extent && (counts[r] == 1 || one_in(d, 2));
             counts[r]++) {
            levels[count].extent = one_in(d, 2) ? POW2(roll(d, 1, extent > 16 ? 4 : 1))
                                                : roll(d, 1, extent > 16 ? 12 : 3);
            block *= levels[count++].extent;
        }
        levels[count].extent = extents[r] ? (extents[r] + block - 1) / block : 1;
        growth *= extent ? (levels[count].extent * block + extent / 2) / extent : 1;
        count++;
    }
    deal_strides(d, count, levels);
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_blocked(s->rank, extents, counts, levels, &m) == MDL_OK, nullptr);
    hold(m);
    if (!aligned) {
        REQUIRE(mdl_submapping(m, s->rank, window, &m, &(int64_t){0}) == MDL_OK, m);
        hold(m);
    }
    return m;
}

mdl_mapping *random_mapping(dice *d, const shape *s)
{
    int64_t strides[MDL_MAX_RANK];
    if (s->rank == 2 && s->extents[0] == s->extents[1] && one_in(d, 2))
        return random_symmetric(d, s->extents[0]);
    if (s->rank == 2 && one_in(d, 5) && s->extents[0] + s->extents[1] < 1000)
        return random_band(d, s->extents[0], s->extents[1]);
    mdl_mapping *m = nullptr;
    switch (pick(d, 16)) {
    case 0:
        return left(s->rank, s->extents);
    case 1:
    case 2:
        return right(s->rank, s->extents);
    case 3:
        return left_padded(s->rank, s->extents, roll(d, 1, 8));
    case 4:
        return right_padded(s->rank, s->extents, roll(d, 1, 8));
    case 5:
        for (size_t r = 0; r < s->rank; r++)
            strides[r] = roll(d, -12, 12);
        return relaxed(s->rank, s->extents, strides);
    case 6:
        m = one_in(d, 3) ? random_array_view(d, s) : random_scatter(d, s);
        return listed_like(m, (unsigned)roll(d, 0, SAYS_ALL));
    case 7:
        REQUIRE(mdl_strides(random_array_view(d, s), strides) == MDL_OK, nullptr);
        for (size_t r = 0; r < s->rank; r++)
            strides[r] = llabs(strides[r]);
        return strided(s->rank, s->extents, strides);
    case 8:
    case 9:
    case 10:
        return random_blocked(d, s);
    case 11:
        if (s->rank == 0 || s->extents[0] < 2 || size_of(s) == 0)
            return random_blocked(d, s);
        const int64_t split = roll(d, 1, s->extents[0] - 1);
        m = new_halves(s->rank, s->extents, split, roll(d, 0, 2));
        REQUIRE(m, nullptr);
        return hold(m);
    default:
        return random_array_view(d, s);
    }
}

/* The strides of a left, right or padded layout. False if one overflows, or the padded size does.
 */
static bool nested_strides(mdl_layout_kind kind, const shape *s, int64_t padding, int64_t *strides)
{
    bool from_left = kind == MDL_LAYOUT_LEFT || kind == MDL_LAYOUT_LEFT_PADDED;
    bool padded = kind == MDL_LAYOUT_LEFT_PADDED || kind == MDL_LAYOUT_RIGHT_PADDED;
    int64_t stride = 1;
    bool overflow = false;
    for (size_t k = 0; k < s->rank && !overflow; k++) {
        size_t r = from_left ? k : s->rank - 1 - k;
        strides[r] = stride;
        overflow = ckd_mul(&stride, stride, s->extents[r]);
        if (k == 0 && padded && s->rank > 1 && stride % padding)
            overflow = ckd_add(&stride, stride, padding - stride % padding);
    }
    return !overflow;
}

/* The span of a strided mapping, or -1 if that or the size overflows. */
static int64_t strided_span(const shape *s, const int64_t *strides)
{
    if (size_of(s) <= 0)
        return size_of(s);
    int64_t span = 1;
    for (size_t r = 0; r < s->rank; r++) {
        int64_t reach = 0;
        int64_t steps = strides[r] < 0 ? 1 - s->extents[r] : s->extents[r] - 1;
        if (ckd_mul(&reach, steps, strides[r]) || ckd_add(&span, span, reach))
            return -1;
    }
    return span;
}

static mdl_mapping *extreme_band(dice *d)
{
    int64_t numbers[5];
    for (size_t k = 0; k < COUNT(numbers); k++)
        numbers[k] = roll_magnitude(d);
    mdl_mapping *m = nullptr;
    const mdl_status status = mdl_layout_band(numbers[0], numbers[1], numbers[2], numbers[3],
                                              (mdl_band_order)pick(d, 4), numbers[4], &m);
    REQUIRE(m ? status == MDL_OK
              : status == MDL_ERROR_OVERFLOW || status == MDL_ERROR_LEADING_DIMENSION,
            m);
    return hold(m);
}

/* Levels of any length, with nested strides. Checks the offset of the last index. */
static mdl_mapping *extreme_blocked(dice *d)
{
    enum { MOST = 3 };
    shape s = {.rank = 1 + pick(d, MOST)};
    mdl_level levels[MOST * MOST];
    size_t order[MOST * MOST], counts[MOST] = {MOST, MOST, MOST};
    roll_permutation(d, MOST * s.rank, order);
    int64_t pitch = 1;
    for (size_t k = 0; k < MOST * s.rank; k++) {
        levels[order[k]] =
            (mdl_level){.extent = 1 + roll_magnitude(d) % (INT64_MAX / pitch), .stride = pitch};
        pitch *= levels[order[k]].extent;
    }
    int64_t last[MOST], expected = 0;
    for (size_t r = 0; r < s.rank; r++) {
        const mdl_level *own = levels + MOST * r;
        int64_t rest = last[r] = roll_below(d, own[0].extent * own[1].extent * own[2].extent);
        s.extents[r] = rest + 1;
        for (size_t k = 0; k < MOST; rest /= own[k++].extent)
            expected += rest % own[k].extent * own[k].stride;
    }
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_blocked(s.rank, s.extents, counts, levels, &m) == MDL_OK, nullptr);
    REQUIRE(mdl_offset(m, last) == expected && mdl_is_unique(m), m);
    return hold(m);
}

mdl_mapping *extreme_mapping(dice *d)
{
    if (one_in(d, 4))
        return one_in(d, 4) ? extreme_band(d) : extreme_blocked(d);
    mdl_layout_kind kind = (mdl_layout_kind)pick(d, MDL_LAYOUT_CUSTOM);
    if (kind == MDL_LAYOUT_BLAS_PACKED)
        return random_symmetric(d, roll_below(d, LARGEST_PACKED + 1));
    shape s = {.rank = one_in(d, 16) ? pick(d, MDL_MAX_RANK + 1) : pick(d, 5)};
    int64_t strides[MDL_MAX_RANK];
    for (size_t r = 0; r < s.rank; r++) {
        s.extents[r] = pick(d, s.rank) < 3 ? roll_magnitude(d) : 1;
        strides[r] = kind == MDL_LAYOUT_STRIDE ? roll_magnitude(d) : roll_extreme(d);
    }
    int64_t padding = roll_below(d, INT64_MAX) + 1;
    mdl_mapping *m = nullptr;
    mdl_status status = construct(kind, s.rank, s.extents, padding, strides, &m);
    hold(m);

    bool given = kind == MDL_LAYOUT_STRIDE || kind == MDL_LAYOUT_STRIDE_RELAXED;
    bool strides_fit = given || nested_strides(kind, &s, padding, strides);
    int64_t span = strides_fit ? strided_span(&s, strides) : -1;
    if (span < 0) {
        REQUIRE(status == MDL_ERROR_OVERFLOW && !m, m);
    } else if (kind == MDL_LAYOUT_STRIDE && status != MDL_OK) {
        mdl_mapping *twin = relaxed(s.rank, s.extents, strides);
        REQUIRE(status == MDL_ERROR_NOT_UNIQUE || status == MDL_ERROR_UNDECIDED, twin);
        REQUIRE(!m && !mdl_is_unique(twin), twin);
    } else {
        REQUIRE(status == MDL_OK && mdl_kind(m) == kind && has_shape(m, s.rank, s.extents), m);
        REQUIRE(mdl_required_span_size(m) == span, m);
        for (size_t r = 0; r < s.rank; r++) {
            int64_t stride = 0;
            REQUIRE(mdl_stride(m, r, &stride) == MDL_OK && stride == strides[r], m);
        }
    }
    return m;
}

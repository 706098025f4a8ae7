#include "support/generate.h"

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

static mdl_mapping *random_packed(dice *d, int64_t n)
{
    size_t variant = pick(d, 4);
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

mdl_mapping *random_mapping(dice *d, const shape *s)
{
    int64_t strides[MDL_MAX_RANK];
    if (s->rank == 2 && s->extents[0] == s->extents[1] && one_in(d, 2))
        return random_packed(d, s->extents[0]);
    mdl_mapping *m = NULL;
    switch (pick(d, 12)) {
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
        REQUIRE(mdl_strides(random_array_view(d, s), strides) == MDL_OK, NULL);
        for (size_t r = 0; r < s->rank; r++)
            strides[r] = llabs(strides[r]);
        return strided(s->rank, s->extents, strides);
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
        overflow = __builtin_mul_overflow(stride, s->extents[r], &stride);
        if (k == 0 && padded && s->rank > 1 && stride % padding)
            overflow = __builtin_add_overflow(stride, padding - stride % padding, &stride);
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
        if (__builtin_mul_overflow(steps, strides[r], &reach) ||
            __builtin_add_overflow(span, reach, &span))
            return -1;
    }
    return span;
}

mdl_mapping *extreme_mapping(dice *d)
{
    mdl_layout_kind kind = (mdl_layout_kind)pick(d, MDL_LAYOUT_CUSTOM);
    if (kind == MDL_LAYOUT_BLAS_PACKED)
        return random_packed(d, roll_below(d, LARGEST_PACKED + 1));
    shape s = {.rank = one_in(d, 16) ? pick(d, MDL_MAX_RANK + 1) : pick(d, 5)};
    int64_t strides[MDL_MAX_RANK];
    for (size_t r = 0; r < s.rank; r++) {
        s.extents[r] = pick(d, s.rank) < 3 ? roll_magnitude(d) : 1;
        strides[r] = kind == MDL_LAYOUT_STRIDE ? roll_magnitude(d) : roll_extreme(d);
    }
    int64_t padding = roll_below(d, INT64_MAX) + 1;
    mdl_mapping *m = NULL;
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

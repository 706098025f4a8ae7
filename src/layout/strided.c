/* The six kinds whose state is one stride for each axis: left and right, padded or not, stride and
 * stride_relaxed. They differ only in what they guarantee, and in the kinds of their views. */
#include "layout/strided.h"

#include "base/compiler.h"
#include "layout/families.h"
#include "shape/inverse.h"

static bool is_padded_kind(mdl_layout_kind kind)
{
    return kind == MDL_LAYOUT_LEFT_PADDED || kind == MDL_LAYOUT_RIGHT_PADDED;
}

/* Left and right, padded or not. */
static bool is_ordered_kind(mdl_layout_kind kind)
{
    return kind == MDL_LAYOUT_LEFT || kind == MDL_LAYOUT_RIGHT || is_padded_kind(kind);
}

static mdl_order order_of_kind(mdl_layout_kind kind)
{
    bool left = kind == MDL_LAYOUT_LEFT || kind == MDL_LAYOUT_LEFT_PADDED;
    return left ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
}

static mdl_layout_kind ordered_kind(mdl_order order, bool padded)
{
    if (order == MDL_COLUMN_MAJOR)
        return padded ? MDL_LAYOUT_LEFT_PADDED : MDL_LAYOUT_LEFT;
    return padded ? MDL_LAYOUT_RIGHT_PADDED : MDL_LAYOUT_RIGHT;
}

/* The sum is unsigned because an index that is out of range may overflow it. */
SPECIALISED int64_t offset_at_rank(const mdl_mapping *m, const int64_t *index, size_t rank,
                                   bool checked)
{
    if (checked && rank > 0 && __builtin_expect(!index, 0))
        return -1;
    const int64_t *strides = m->extents + rank;
    uint64_t offset = (uint64_t)m->origin;
    for (size_t r = 0; r < rank; r++) {
        if (checked && __builtin_expect(!is_below(index[r], m->extents[r]), 0))
            return -1;
        offset += (uint64_t)index[r] * (uint64_t)strides[r];
    }
    return (int64_t)offset;
}

#define DEFINE_CHECKED_OFFSET(name, rank)                                                          \
    static int64_t name(const mdl_mapping *m, const int64_t *index)                                \
    {                                                                                              \
        return offset_at_rank(m, index, rank, true);                                               \
    }
DEFINE_CHECKED_OFFSET(checked_offset, m->rank)
DEFINE_CHECKED_OFFSET(checked_offset_1, 1)
DEFINE_CHECKED_OFFSET(checked_offset_2, 2)
DEFINE_CHECKED_OFFSET(checked_offset_3, 3)
DEFINE_CHECKED_OFFSET(checked_offset_4, 4)

static int64_t (*const checked_offset_by_rank[])(const mdl_mapping *, const int64_t *) = {
    checked_offset, checked_offset_1, checked_offset_2, checked_offset_3, checked_offset_4};

static int64_t unchecked_offset(const mdl_mapping *m, const int64_t *index)
{
    switch (m->rank) {
    case 1:
        return offset_at_rank(m, index, 1, false);
    case 2:
        return offset_at_rank(m, index, 2, false);
    case 3:
        return offset_at_rank(m, index, 3, false);
    case 4:
        return offset_at_rank(m, index, 4, false);
    default:
        return offset_at_rank(m, index, m->rank, false);
    }
}

static mdl_status copy_strides(const mdl_mapping *m, int64_t *strides)
{
    for (size_t r = 0; r < m->rank; r++)
        strides[r] = plain_strides(m)[r];
    return MDL_OK;
}

static mdl_status self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, plain_strides(m));
    *answer = mdli_lattice_collides(&lattice, max_work);
    return MDL_OK;
}

static bool is_exhaustive(const mdl_mapping *m)
{
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, plain_strides(m));
    return mdli_lattice_is_gap_free(&lattice);
}

static mdl_answer equal(const mdl_mapping *a, const mdl_mapping *b)
{
    for (size_t r = 0; r < a->rank; r++)
        if (a->extents[r] > 1 && plain_strides(a)[r] != plain_strides(b)[r])
            return MDL_NO;
    return MDL_YES;
}

static void describe(const mdl_mapping *m, struct text *text)
{
    TEXT_APPEND(text, ":");
    text_append_tuple(text, m->rank, plain_strides(m));
}

static size_t parameters(const mdl_mapping *m, int64_t *numbers)
{
    copy_strides(m, numbers);
    return m->rank;
}

mdl_status mdli_plain_offsets(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    struct formula formula = {
        .extents = m->extents, .strides = plain_strides(m), .origin = m->origin};
    *bad = mdli_map_points(STRIDED_OFFSETS, points, &formula);
    return *bad == points->count ? MDL_OK : MDL_ERROR_INDEX_OUT_OF_RANGE;
}

mdl_status mdli_plain_indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    return mdli_invert_strides(m->extents, plain_strides(m), m->span, is_known(m, UNIQUE), points,
                               bad);
}

/* For one offset, dividing costs less than working out reciprocals. Only padding leaves gaps. */
static mdl_status index_at(const mdl_mapping *m, int64_t offset, int64_t *index)
{
    if (!is_ordered_kind(m->kind))
        return mdli_index_by_batch(m, offset, index);
    const mdl_order order = order_of_kind(m->kind);
    const int64_t *strides = plain_strides(m);
    if (m->rank > 1 && is_padded_kind(m->kind))
        REQUIRE(offset % strides[kth_fastest(1, m->rank, order)] <
                    m->extents[kth_fastest(0, m->rank, order)],
                MDL_ERROR_OFFSET_IN_GAP);
    for (size_t k = m->rank; k-- > 0;) {
        size_t r = kth_fastest(k, m->rank, order);
        int64_t stride = strides[r];
        index[r] = offset / stride;
        offset %= stride;
    }
    return MDL_OK;
}

static inline uint8_t guarantees(mdl_layout_kind kind, size_t rank)
{
    if (rank == 0 || (is_ordered_kind(kind) && (!is_padded_kind(kind) || rank == 1)))
        return PLAIN | STRIDED | UNIQUE | EXHAUSTIVE;
    return kind == MDL_LAYOUT_STRIDE_RELAXED ? PLAIN | STRIDED : PLAIN | STRIDED | UNIQUE;
}

/* Leaves the extents and strides to the caller. */
static inline mdl_mapping *allocate(mdl_layout_kind kind, size_t rank, int64_t size, int64_t span,
                                    int64_t origin)
{
    const size_t bytes = sizeof(mdl_mapping) + 2 * rank * sizeof(int64_t);
    mdl_mapping *m = malloc(bytes);
    size_t specialisation = rank < COUNT_OF(checked_offset_by_rank) ? rank : 0;
    if (m)
        *m = (mdl_mapping){.checked_offset = checked_offset_by_rank[specialisation],
                           .layout = &mdli_strided_layout,
                           .kind = kind,
                           .bytes = (uint16_t)bytes,
                           .always = guarantees(kind, rank),
                           .known = guarantees(kind, rank),
                           .rank = rank,
                           .size = size,
                           .span = span,
                           .origin = origin};
    return m;
}

/* Checks that the shape and span fit, but trusts the caller that the strides suit `kind`. */
static mdl_status new_strided(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                              const int64_t *strides, mdl_mapping **out)
{
    int64_t size;
    int64_t span = 0;
    int64_t origin = 0;
    TRY(measure_shape(rank, extents, &size));
    TRY(check_rank(rank, strides));
    if (size > 0)
        TRY(measure_strides(rank, extents, strides, &span, &origin));
    mdl_mapping *m = allocate(kind, rank, size, span, origin);
    REQUIRE(m, MDL_ERROR_OUT_OF_MEMORY);
    for (size_t r = 0; r < rank; r++) {
        m->extents[r] = extents[r];
        m->extents[rank + r] = strides[r];
    }
    *out = m;
    return MDL_OK;
}

SPECIALISED mdl_status build_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                     int64_t padding, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    int64_t size;
    TRY(measure_shape(rank, extents, &size));
    REQUIRE(padding > 0, MDL_ERROR_BAD_PADDING);
    mdl_order order = order_of_kind(kind);
    int64_t width = rank > 0 ? extents[kth_fastest(0, rank, order)] : 1;
    int64_t slack = rank > 1 && padding > 1 ? (padding - width % padding) % padding : 0;
    int64_t pitch;
    REQUIRE(!add_overflows(width, slack, &pitch), MDL_ERROR_OVERFLOW);

    mdl_mapping *m = allocate(kind, rank, size, 0, 0);
    REQUIRE(m, MDL_ERROR_OUT_OF_MEMORY);
    int64_t stride = 1;
    for (size_t k = 0; k < rank; k++) {
        size_t r = kth_fastest(k, rank, order);
        m->extents[r] = extents[r];
        m->extents[rank + r] = stride;
        if (multiply_overflows(stride, k == 0 ? pitch : extents[r], &stride)) {
            free(m);
            return MDL_ERROR_OVERFLOW;
        }
    }
    m->span = size > 0 ? stride - slack : 0;
    *out = m;
    return MDL_OK;
}

static mdl_status new_ordered(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                              int64_t padding, mdl_mapping **out)
{
    return build_ordered(kind, rank, extents, padding, out);
}

mdl_status mdl_layout_left(size_t rank, const int64_t *extents, mdl_mapping **out)
{
    return build_ordered(MDL_LAYOUT_LEFT, rank, extents, 1, out);
}

mdl_status mdl_layout_right(size_t rank, const int64_t *extents, mdl_mapping **out)
{
    return build_ordered(MDL_LAYOUT_RIGHT, rank, extents, 1, out);
}

mdl_status mdl_layout_left_padded(size_t rank, const int64_t *extents, int64_t padding,
                                  mdl_mapping **out)
{
    return new_ordered(MDL_LAYOUT_LEFT_PADDED, rank, extents, padding, out);
}

mdl_status mdl_layout_right_padded(size_t rank, const int64_t *extents, int64_t padding,
                                   mdl_mapping **out)
{
    return new_ordered(MDL_LAYOUT_RIGHT_PADDED, rank, extents, padding, out);
}

mdl_status mdl_layout_stride_relaxed(size_t rank, const int64_t *extents, const int64_t *strides,
                                     mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    return new_strided(MDL_LAYOUT_STRIDE_RELAXED, rank, extents, strides, out);
}

mdl_status mdl_layout_stride(size_t rank, const int64_t *extents, const int64_t *strides,
                             mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    TRY(check_rank(rank, strides));
    for (size_t r = 0; r < rank; r++)
        REQUIRE(strides[r] >= 0, MDL_ERROR_NEGATIVE_STRIDE);
    mdl_mapping *m;
    TRY(new_strided(MDL_LAYOUT_STRIDE_RELAXED, rank, extents, strides, &m));
    mdl_status status = mdli_require_unique(m, 0);
    if (status != MDL_OK) {
        free(m);
        return status;
    }
    m->kind = MDL_LAYOUT_STRIDE;
    m->always = m->known = guarantees(m->kind, rank);
    *out = m;
    return MDL_OK;
}

mdl_status mdl_layout_bytes(size_t rank, const int64_t *extents, const int64_t *byte_strides,
                            size_t element_size, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    TRY(check_rank(rank, extents));
    TRY(check_rank(rank, byte_strides));
    REQUIRE(element_size > 0, MDL_ERROR_ZERO_ELEMENT_SIZE);
    REQUIRE(element_size <= PTRDIFF_MAX, MDL_ERROR_TOO_MANY_BYTES);
    int64_t longer_extents[MDL_MAX_RANK + 1];
    int64_t longer_strides[MDL_MAX_RANK + 1];
    for (size_t r = 0; r <= rank; r++) {
        longer_extents[r] = r < rank ? extents[r] : (int64_t)element_size;
        longer_strides[r] = r < rank ? byte_strides[r] : 1;
    }
    return new_strided(MDL_LAYOUT_STRIDE_RELAXED, rank + 1, longer_extents, longer_strides, out);
}

/* The left or right kind, padded only if it must be, that has these strides in `order`, and its
 * padding. MDL_LAYOUT_NONE if there is none. */
static mdl_layout_kind fit_order(size_t rank, const int64_t *extents, const int64_t *strides,
                                 mdl_order order, int64_t *padding)
{
    if (!mdli_find_pitch(rank, extents, strides, order, padding))
        return MDL_LAYOUT_NONE;
    const bool padded = rank > 0 && *padding != extents[kth_fastest(0, rank, order)];
    *padding = MAX(*padding, 1);
    return ordered_kind(order, padded);
}

mdl_status mdli_most_specific(const struct draft *draft, mdl_mapping **out)
{
    const size_t rank = draft->rank;
    int64_t padding = 0, other_padding = 0;
    mdl_layout_kind kind = fit_order(rank, draft->extents, draft->strides, draft->order, &padding);
    if (kind == MDL_LAYOUT_NONE || is_padded_kind(kind)) {
        const mdl_layout_kind other = fit_order(rank, draft->extents, draft->strides,
                                                other_order(draft->order), &other_padding);
        if (kind == MDL_LAYOUT_NONE || (other != MDL_LAYOUT_NONE && !is_padded_kind(other))) {
            kind = other;
            padding = other_padding;
        }
    }
    if (kind != MDL_LAYOUT_NONE)
        return new_ordered(kind, rank, draft->extents, is_padded_kind(kind) ? padding : 1, out);
    kind = draft->unique ? MDL_LAYOUT_STRIDE : MDL_LAYOUT_STRIDE_RELAXED;
    for (size_t r = 0; r < rank; r++)
        if (draft->strides[r] < 0)
            kind = MDL_LAYOUT_STRIDE_RELAXED;
    return new_strided(kind, rank, draft->extents, draft->strides, out);
}

/* A negative stride that addresses nothing must not rule out the stride kind. */
static void drop_idle_signs(const mdl_mapping *m, int64_t *strides)
{
    for (size_t r = 0; r < m->rank; r++)
        if (strides[r] < 0 && (m->size == 0 || m->extents[r] == 1))
            strides[r] = 1;
}

mdl_status mdl_simplify(const mdl_mapping *m, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct draft draft = {.rank = m->rank, .order = MDL_ROW_MAJOR};
    if (mdli_anchored_strides(m, draft.strides) != MDL_OK)
        return mdl_clone(m, out);
    for (size_t r = 0; r < m->rank; r++)
        draft.extents[r] = m->extents[r];
    drop_idle_signs(m, draft.strides);
    const mdl_status uniqueness = mdli_require_unique(m, 0);
    REQUIRE(uniqueness != MDL_ERROR_OUT_OF_MEMORY, uniqueness);
    draft.unique = uniqueness == MDL_OK;
    return mdli_most_specific(&draft, out);
}

mdl_status mdli_as_relaxed(const mdl_mapping *m, mdl_mapping **out)
{
    int64_t strides[MDL_MAX_RANK];
    TRY(mdli_anchored_strides(m, strides));
    return new_strided(MDL_LAYOUT_STRIDE_RELAXED, m->rank, m->extents, strides, out);
}

static mdl_status try_to_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    if (kind == MDL_LAYOUT_STRIDE_RELAXED)
        return mdli_as_relaxed(m, out);
    int64_t strides[MDL_MAX_RANK];
    TRY(mdli_anchored_strides(m, strides));
    if (kind == MDL_LAYOUT_STRIDE) {
        drop_idle_signs(m, strides);
        return mdl_layout_stride(m->rank, m->extents, strides, out);
    }
    int64_t padding;
    const mdl_layout_kind fit =
        fit_order(m->rank, m->extents, strides, order_of_kind(kind), &padding);
    REQUIRE(fit == kind || (fit != MDL_LAYOUT_NONE && is_padded_kind(kind)),
            MDL_ERROR_NOT_CONVERTIBLE);
    return new_ordered(kind, m->rank, m->extents, padding, out);
}

static mdl_status convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    mdl_status status = try_to_convert(m, kind, out);
    bool unfit = status == MDL_ERROR_NOT_STRIDED || status == MDL_ERROR_NOT_UNIQUE ||
                 status == MDL_ERROR_NEGATIVE_STRIDE;
    return unfit ? MDL_ERROR_NOT_CONVERTIBLE : status;
}

static mdl_status from_parameters(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                  size_t count, const int64_t *numbers, mdl_mapping **out)
{
    REQUIRE(count == rank, MDL_ERROR_BAD_PARAMETERS);
    mdl_mapping *relaxed;
    TRY(mdl_layout_stride_relaxed(rank, extents, numbers, &relaxed));
    const mdl_status status = convert(relaxed, kind, out);
    free(relaxed);
    return status;
}

static mdl_status open_view(const mdl_mapping *m, struct draft *draft)
{
    draft->unique = m->kind != MDL_LAYOUT_STRIDE_RELAXED;
    draft->order = order_of_kind(m->kind);
    return copy_strides(m, draft->strides);
}

/* As in std::linalg::transposed, left and right swap, and the other kinds stay. */
static mdl_status transpose(const mdl_mapping *m, mdl_mapping **out)
{
    mdl_layout_kind kind = m->kind;
    if (is_ordered_kind(kind))
        kind = ordered_kind(other_order(order_of_kind(kind)), is_padded_kind(kind));
    mdl_mapping *view = *out = allocate(kind, m->rank, m->size, m->span, m->origin);
    REQUIRE(view, MDL_ERROR_OUT_OF_MEMORY);
    for (size_t r = 0; r < m->rank; r++) {
        view->extents[r] = m->extents[m->rank - 1 - r];
        view->extents[m->rank + r] = plain_strides(m)[m->rank - 1 - r];
    }
    return MDL_OK;
}

/* The kind that C++'s submdspan gives. Read from the fastest axis, with U for a step of 1: `all* U
 * at*` keeps an unpadded source's kind, as `U at*` does for a padded one; `U at* all* U at*` is
 * padded; the rest is stride. */
static mdl_layout_kind ordered_result(const mdl_mapping *m, const mdl_slice *slices)
{
    mdl_order order = order_of_kind(m->kind);
    bool padded = false;
    size_t kept = 0;
    size_t previous = 0;
    for (size_t k = 0; k < m->rank; k++) {
        const mdl_slice *slice = &slices[kth_fastest(k, m->rank, order)];
        if (slice->kind == MDL_SLICE_AT)
            continue;
        if ((slice->kind == MDL_SLICE_RANGE && slice->step != 1) || (kept == 0 && k > 0))
            return MDL_LAYOUT_STRIDE;
        bool follows_all =
            kept == 0 || (previous + 1 == k &&
                          slices[kth_fastest(previous, m->rank, order)].kind == MDL_SLICE_ALL);
        if (kept > 1 && !follows_all)
            return MDL_LAYOUT_STRIDE;
        padded |= kept == 1 && (!follows_all || is_padded_kind(m->kind));
        previous = k;
        kept++;
    }
    return ordered_kind(order, padded);
}

/* The stride of a range. Only an empty source can overflow, and its strides address nothing. */
static int64_t range_stride(const mdl_slice *slice, int64_t stride)
{
    int64_t scaled;
    return slice->count > 1 && !multiply_overflows(stride, slice->step, &scaled) ? scaled : stride;
}

static mdl_status slice_view(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
                             int64_t *offset)
{
    struct draft view;
    view.rank = 0;
    set_axis(&view, 0, 0, 0); /* GCC cannot see that rank 0 reads nothing. */
    uint64_t first_offset = (uint64_t)m->origin;
    bool starts_at_end = false;
    bool backwards = false;
    for (size_t r = 0; r < m->rank; r++) {
        const mdl_slice *slice = &slices[r];
        int64_t extent = m->extents[r];
        int64_t stride = plain_strides(m)[r];
        if (slice->kind == MDL_SLICE_ALL) {
            set_axis(&view, view.rank++, extent, stride);
            starts_at_end |= extent == 0;
            continue;
        }
        TRY(check_slice(slice, extent));
        if (slice->kind == MDL_SLICE_RANGE) {
            set_axis(&view, view.rank++, slice->count, range_stride(slice, stride));
            starts_at_end |= slice->first == extent;
            backwards |= slice->count > 1 && slice->step < 0;
        }
        first_offset += (uint64_t)slice->first * (uint64_t)stride;
    }

    mdl_layout_kind kind = backwards ? MDL_LAYOUT_STRIDE_RELAXED : m->kind;
    if (is_ordered_kind(kind) && m->rank > 0)
        kind = ordered_result(m, slices);
    /* A width of 0 pads to 0, which makes every slower stride 0. */
    mdl_order order = order_of_kind(kind);
    if (is_padded_kind(kind) && view.rank > 1 &&
        view.extents[kth_fastest(0, view.rank, order)] == 0)
        for (size_t k = 1; k < view.rank; k++)
            view.strides[kth_fastest(k, view.rank, order)] = 0;
    TRY(new_strided(kind, view.rank, view.extents, view.strides, out));
    *offset = starts_at_end ? m->span : (int64_t)first_offset - (*out)->origin;
    return MDL_OK;
}

const struct layout mdli_strided_layout = {
    .offset = unchecked_offset,
    .index = index_at,
    .strides = copy_strides,
    .self_overlap = self_overlap,
    .is_exhaustive = is_exhaustive,
    .equal = equal,
    .describe = describe,
    .parameters = parameters,
    .from_parameters = from_parameters,
    .convert = convert,
    .offsets = mdli_plain_offsets,
    .indices = mdli_plain_indices,
    .open_view = open_view,
    .finish_view = mdli_most_specific,
    .slice = slice_view,
    .transpose = transpose,
};

#include "support/view_chain.h"

#include <stdckdint.h>

#include "support/audit.h"
#include "support/generate.h"
#include "support/oracle.h"
#include "support/require.h"

/* One call, and what it should give. */
typedef struct step {
    const mdl_mapping *parent;
    shape from;
    mdl_status status;
    mdl_mapping *view;
    int64_t offset;

    shape to;
    bool needs_strides; /* Or else a blocked layout has it too. */
    /* A reshape keeps each element's position in `order`. */
    bool is_reshape;
    mdl_order order;
    /* Any other view adds `factor` times coordinate `view_axis` to `first[parent_axis]`. */
    int64_t first[MDL_MAX_RANK];
    struct term {
        size_t parent_axis, view_axis;
        int64_t factor;
    } terms[MDL_MAX_RANK + 2];
    size_t term_count;
} step;

/* Makes the view's last axis so far run along `parent_axis`. */
static void follow(step *s, size_t parent_axis, int64_t factor)
{
    s->terms[s->term_count++] = (struct term){parent_axis, s->to.rank - 1, factor};
}

static void add_axis(step *s, int64_t extent)
{
    s->to.extents[s->to.rank++] = extent;
}

static void keep_axes(step *s, size_t begin, size_t end)
{
    for (size_t r = begin; r < end; r++) {
        add_axis(s, s->from.extents[r]);
        follow(s, r, 1);
    }
}

static mdl_slice random_slice(dice *d, int64_t extent)
{
    mdl_slice slice = {MDL_SLICE_RANGE, extent, 0, 1};
    if (one_in(d, 3))
        return (mdl_slice){MDL_SLICE_ALL, 0, extent, 1};
    if (extent == 0 || one_in(d, 30))
        return slice;
    slice.first = roll_below(d, extent);
    if (one_in(d, 4))
        return (mdl_slice){MDL_SLICE_AT, slice.first, 1, 1};
    slice.step = one_in(d, 2) ? roll_extreme(d) : 1;
    int64_t room = slice.step < 0 ? -slice.first : extent - 1 - slice.first;
    slice.count = 1 + (slice.step ? roll_below(d, room / slice.step + 1) : 0);
    return slice;
}

static void take_slice(dice *d, step *s)
{
    mdl_slice slices[MDL_MAX_RANK];
    for (size_t r = 0; r < s->from.rank; r++) {
        slices[r] = random_slice(d, s->from.extents[r]);
        s->first[r] = slices[r].first;
        if (slices[r].kind != MDL_SLICE_AT) {
            add_axis(s, slices[r].count);
            follow(s, r, slices[r].step);
            s->needs_strides |= slices[r].count > 1 && slices[r].step != 1 && slices[r].step != -1;
        }
    }
    s->status = mdl_submapping(s->parent, s->from.rank, slices, &s->view, &s->offset);
}

static void take_permutation(dice *d, step *s)
{
    size_t axes[MDL_MAX_RANK];
    roll_permutation(d, s->from.rank, axes);
    for (size_t k = 0; k < s->from.rank; k++)
        keep_axes(s, axes[k], axes[k] + 1);
    s->status = mdl_permute(s->parent, s->from.rank, axes, &s->view);
}

static void take_transpose(dice *, step *s)
{
    for (size_t r = s->from.rank; r > 0; r--)
        keep_axes(s, r - 1, r);
    s->status = mdl_transpose(s->parent, &s->view);
}

static void take_broadcast(dice *d, step *s)
{
    bool small = mdl_required_span_size(s->parent) <= LISTABLE && !one_in(d, 8);
    if (one_in(d, 2))
        add_axis(s, small ? roll(d, 1, 3) : roll_magnitude(d));
    for (size_t r = 0; r < s->from.rank; r++) {
        if (s->from.extents[r] == 1 && one_in(d, 2))
            add_axis(s, small ? roll(d, 1, 3) : roll_magnitude(d));
        else
            keep_axes(s, r, r + 1);
    }
    s->status = mdl_broadcast(s->parent, s->to.rank, s->to.extents, &s->view);
}

static void take_new_axis(dice *d, step *s)
{
    size_t axis = pick(d, s->from.rank + 1);
    keep_axes(s, 0, axis);
    add_axis(s, 1);
    keep_axes(s, axis, s->from.rank);
    s->status = mdl_insert_axis(s->parent, axis, &s->view);
}

/* Regroups the small prime factors of the size. */
static void take_reshape(dice *d, step *s)
{
    s->is_reshape = s->needs_strides = true;
    s->order = (mdl_order)pick(d, 2);
    int64_t rest = size_of(&s->from);
    for (size_t count = pick(d, 5); count > 0; count--) {
        int64_t extent = 1;
        for (int64_t factor = 2; factor < 8; factor++) {
            if (rest % factor == 0 && one_in(d, 2)) {
                extent *= factor;
                rest /= factor;
            }
        }
        add_axis(s, extent);
    }
    if (rest != 1)
        add_axis(s, rest);
    s->status = mdl_reshape(s->parent, s->to.rank, s->to.extents, s->order, &s->view);
}

static void take_coalesced(dice *d, step *s)
{
    s->is_reshape = s->needs_strides = true;
    s->order = (mdl_order)pick(d, 2);
    s->status = mdl_coalesce(s->parent, s->order, &s->view);
    s->to = shape_of(s->view);
    if (!s->view || !mdl_is_strided(s->parent))
        return;
    int64_t strides[MDL_MAX_RANK];
    REQUIRE(mdl_strides(s->view, strides) == MDL_OK, s->parent);
    REQUIRE(mdl_size(s->view) == mdl_size(s->parent), s->parent);
    REQUIRE(mdl_size(s->view) > 0 || s->to.rank == 1, s->parent);
    for (size_t r = 0; r < s->to.rank; r++) {
        REQUIRE(s->to.extents[r] != 1, s->parent);
        size_t slower = s->order == MDL_ROW_MAJOR ? r - 1 : r + 1;
        int64_t pitch = 0;
        if (slower < s->to.rank && !ckd_mul(&pitch, strides[r], s->to.extents[r]))
            REQUIRE(strides[slower] != pitch, s->parent);
    }
}

static void take_flip(dice *d, step *s)
{
    size_t axis = pick(d, s->from.rank);
    keep_axes(s, 0, s->from.rank);
    s->first[axis] = s->from.extents[axis] - 1;
    s->terms[axis].factor = -1;
    s->status = mdl_flip(s->parent, axis, &s->view);
}

static void take_window(dice *d, step *s)
{
    size_t axis = pick(d, s->from.rank);
    int64_t extent = s->from.extents[axis];
    int64_t width = extent ? 1 + roll_below(d, extent) : 0;
    keep_axes(s, 0, s->from.rank);
    s->to.extents[axis] = extent - width + 1;
    add_axis(s, width);
    follow(s, axis, 1);
    s->needs_strides = true;
    s->status = mdl_sliding_window(s->parent, axis, width, &s->view);
}

static void drop_unit_axis(dice *d, step *s)
{
    size_t axis = pick(d, s->from.rank);
    if (s->from.extents[axis] != 1) {
        take_slice(d, s);
        return;
    }
    keep_axes(s, 0, axis);
    keep_axes(s, axis + 1, s->from.rank);
    s->status = mdl_remove_axis(s->parent, axis, &s->view);
}

static void take_diagonal(dice *d, step *s)
{
    size_t row = pick(d, s->from.rank);
    size_t column = (row + 1 + pick(d, s->from.rank - 1)) % s->from.rank;
    int64_t shift = one_in(d, 3) ? roll_extreme(d) : roll(d, -1, 1);
    for (size_t r = 0; r < s->from.rank; r++) {
        if (r != row && r != column)
            keep_axes(s, r, r + 1);
    }
    int64_t rows = s->from.extents[row] + (shift < 0 ? shift : 0);
    int64_t columns = s->from.extents[column] - (shift > 0 ? shift : 0);
    int64_t length = rows < columns ? rows : columns;
    if (length > 0)
        s->first[shift < 0 ? row : column] = llabs(shift);
    add_axis(s, length > 0 ? length : 0);
    follow(s, row, 1);
    follow(s, column, 1);
    s->needs_strides = true;
    s->status = mdl_diagonal(s->parent, row, column, shift, &s->view, &s->offset);
}

static void check_elements(const step *s)
{
    int64_t size = size_of(&s->to);
    dice d = {.seed = (uint64_t)size};
    for (int64_t k = 0; k < (size <= LISTABLE ? size : 32); k++) {
        int64_t index[MDL_MAX_RANK];
        int64_t in_parent[MDL_MAX_RANK];
        if (size <= LISTABLE)
            index_at(&s->to, MDL_ROW_MAJOR, k, index);
        else
            random_index(&d, &s->to, index);
        for (size_t r = 0; r < s->from.rank; r++)
            in_parent[r] = s->first[r];
        for (const struct term *t = s->terms; t < s->terms + s->term_count; t++)
            in_parent[t->parent_axis] += t->factor * index[t->view_axis];
        if (s->is_reshape)
            index_at(&s->from, s->order, position_of(&s->to, s->order, index), in_parent);
        REQUIRE(s->offset + mdl_offset(s->view, index) == mdl_offset(s->parent, in_parent),
                s->parent);
        REQUIRE(!is_symmetric(s->view) ||
                    is_stored(s->view, index) == is_stored(s->parent, in_parent),
                s->parent);
    }
}

static bool can_be_viewed(const mdl_mapping *m)
{
    if (mdl_kind(m) == MDL_LAYOUT_CUSTOM)
        return mdl_is_strided(m) && (mdl_size(m) == 0 || list_offsets(m).sorted[0] == 0);
    return mdl_kind(m) != MDL_LAYOUT_BLAS_PACKED;
}

static void check_refusal(const step *s)
{
    int64_t strides[MDL_MAX_RANK];
    REQUIRE(!s->view && s->offset == 0, s->parent);
    if (!can_be_viewed(s->parent)) {
        REQUIRE(s->status == MDL_ERROR_NOT_STRIDED, s->parent);
    } else if (mdl_kind(s->parent) > MDL_LAYOUT_BLOCKED) {
        REQUIRE(s->status == MDL_ERROR_NEEDS_COPY, s->parent);
    } else if (mdl_kind(s->parent) == MDL_LAYOUT_BLOCKED && s->status == MDL_ERROR_NEEDS_COPY) {
        /* A step may fall between the levels that an axis was given, strided or not. */
        REQUIRE(s->needs_strides, s->parent);
    } else if (s->to.rank > MDL_MAX_RANK) {
        REQUIRE(s->status == MDL_ERROR_RANK_TOO_LARGE, s->parent);
    } else if (s->status == MDL_ERROR_OVERFLOW) {
        /* Nothing bounds the strides of an empty mapping, and whole blocks must fit too. */
        REQUIRE(size_of(&s->to) <= 0 || (mdl_kind(s->parent) == MDL_LAYOUT_BLOCKED &&
                                         size_of(&s->to) > mdl_size(s->parent)),
                s->parent);
    } else {
        REQUIRE(s->status == MDL_ERROR_NEEDS_COPY && s->is_reshape, s->parent);
        REQUIRE(mdl_size(s->parent) > LISTABLE ||
                    !fit_strides(&s->to, s->order, offsets_in_order(s->parent, s->order), strides),
                s->parent);
    }
}

void check_view_chain(dice *d, const mdl_mapping *m, int length)
{
    /* Ordered by the rank that they need. */
    static void (*const takers[])(dice *, step *) = {
        take_slice,    take_permutation, take_transpose, take_broadcast,
        take_new_axis, take_reshape,     take_reshape,   take_coalesced,
        take_flip,     take_window,      drop_unit_axis, take_diagonal,
    };
    static const size_t usable_at_rank[] = {8, 11, COUNT(takers)};
    audit(m);
    for (; length > 0; length--) {
        step s = {.parent = m, .from = shape_of(m)};
        takers[pick(d, usable_at_rank[s.from.rank < 2 ? s.from.rank : 2])](d, &s);
        if (s.status != MDL_OK) {
            check_refusal(&s);
            continue;
        }
        REQUIRE(has_shape(hold(s.view), s.to.rank, s.to.extents), m);
        REQUIRE(s.offset >= 0, m);
        REQUIRE(mdl_size(m) == 0 ||
                    s.offset <= mdl_required_span_size(m) - mdl_required_span_size(s.view),
                m);
        check_elements(&s);
        audit(s.view);
        m = s.view;
    }
}

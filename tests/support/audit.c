#include "support/audit.h"

#include "support/generate.h"
#include "support/oracle.h"
#include "support/require.h"

#include <string.h>

static void audit_kind(const mdl_mapping *m)
{
    mdl_layout_kind kind = mdl_kind(m);
    size_t rank = mdl_rank(m);
    REQUIRE(!mdl_is_always_unique(m) || mdl_is_unique(m), m);
    REQUIRE(!mdl_is_always_exhaustive(m) || mdl_is_exhaustive(m), m);
    REQUIRE(!mdl_is_always_strided(m) || mdl_is_strided(m), m);
    if (kind >= MDL_LAYOUT_CUSTOM)
        return;
    bool is_packed = kind == MDL_LAYOUT_BLAS_PACKED;
    bool padded = kind == MDL_LAYOUT_LEFT_PADDED || kind == MDL_LAYOUT_RIGHT_PADDED;
    bool dense = kind == MDL_LAYOUT_LEFT || kind == MDL_LAYOUT_RIGHT || is_packed;
    bool may_repeat = is_packed || (kind == MDL_LAYOUT_STRIDE_RELAXED && rank > 0);
    REQUIRE(mdl_is_always_unique(m) == !may_repeat, m);
    REQUIRE(mdl_is_always_exhaustive(m) == (dense || rank == 0 || (padded && rank == 1)), m);
    REQUIRE(mdl_is_always_strided(m) == !is_packed, m);
}

/* Everything that can be asked of one index. Leaves `index` as it was. */
static void audit_point(const mdl_mapping *m, int64_t *index, const int64_t *strides,
                        bool invertible)
{
    size_t rank = mdl_rank(m);
    int64_t offset = mdl_offset(m, index);
    REQUIRE(offset >= (mdl_kind(m) == MDL_LAYOUT_BAND ? -1 : 0) &&
                offset < mdl_required_span_size(m),
            m);
    REQUIRE(mdl_offset_unchecked(m, index) == offset, m);
    int64_t sum = mdl_origin(m);
    for (size_t r = 0; r < rank; r++) {
        int64_t coordinate = index[r];
        sum += strides ? coordinate * strides[r] : 0;
        index[r] = coordinate % 2 ? -coordinate : mdl_extents(m)[r];
        REQUIRE(mdl_offset(m, index) == -1, m);
        index[r] = coordinate;
    }
    REQUIRE(!strides || sum == offset, m);
    if (invertible && is_stored(m, index)) {
        int64_t back[MDL_MAX_RANK];
        mdl_status status = mdl_index(m, offset, back);
        if (status != MDL_ERROR_UNDECIDED || mdl_size(m) <= LISTABLE)
            REQUIRE(status == MDL_OK && mdl_index_equal(rank, index, rank, back), m);
    }
}

static void audit_points(const mdl_mapping *m)
{
    shape s = shape_of(m);
    int64_t size = size_of(&s);
    int64_t strides[MDL_MAX_RANK];
    int64_t index[MDL_MAX_RANK] = {};
    bool has_strides = mdl_is_strided(m);
    bool invertible = mdl_is_unique(m) || is_symmetric(m);
    REQUIRE(mdl_size(m) == size, m);
    REQUIRE(mdl_origin(m) == (size ? mdl_offset(m, index) : 0), m);
    REQUIRE(size || mdl_offset(m, index) == -1, m);
    REQUIRE(mdl_strides(m, strides) == (has_strides ? MDL_OK : MDL_ERROR_NOT_STRIDED), m);
    REQUIRE(mdl_index(m, -1, index) != MDL_OK, m);
    REQUIRE(mdl_index(m, mdl_required_span_size(m), index) != MDL_OK, m);
    dice d = {.seed = (uint64_t)size};
    for (int64_t k = 0; k < (size <= LISTABLE ? size : 8); k++) {
        if (size <= LISTABLE)
            index_at(&s, MDL_ROW_MAJOR, k, index);
        else
            random_index(&d, &s, index);
        audit_point(m, index, has_strides ? strides : nullptr, invertible);
    }
}

static bool counts_up(const int64_t *offsets, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        if (offsets[k] != (int64_t)k)
            return false;
    }
    return true;
}

/* Every gap of a short span, and otherwise the gaps that precede an offset. */
static void audit_gaps(const mdl_mapping *m, const listing *l)
{
    int64_t index[MDL_MAX_RANK];
    bool short_span = l->span <= 100;
    for (size_t k = 0; k < (short_span ? (size_t)l->span : l->count); k++) {
        int64_t offset = short_span ? (int64_t)k : l->sorted[k] - 1;
        if (offset >= 0 && !lists_offset(l, offset))
            REQUIRE(mdl_index(m, offset, index) == MDL_ERROR_OFFSET_IN_GAP, m);
    }
}

/* Builds the few mappings of `kind` that could equal `m`, and compares them index by index. */
static bool has_twin(const mdl_mapping *m, mdl_layout_kind kind, const listing *l,
                     const int64_t *strides)
{
    shape s = shape_of(m);
    if (kind == MDL_LAYOUT_BLAS_PACKED) {
        return s.rank == 2 && s.extents[0] == s.extents[1] &&
               (same_function(m, packed(s.extents[0], MDL_UPPER, MDL_ROW_MAJOR)) ||
                same_function(m, packed(s.extents[0], MDL_LOWER, MDL_ROW_MAJOR)));
    }
    if (kind == MDL_LAYOUT_RFP) {
        bool found = false;
        for (int k = 0; k < 4 && s.rank == 2 && s.extents[0] == s.extents[1]; k++)
            found |= same_function(m, rfp(s.extents[0], (mdl_triangle)(k / 2), k % 2));
        return found;
    }
    int64_t padding = 1;
    for (size_t k = 0; k + 1 < s.rank; k++) {
        size_t r = kind == MDL_LAYOUT_LEFT_PADDED ? s.rank - 1 - k : k;
        padding = strides[r] > 0 ? strides[r] : padding;
    }
    for (size_t r = 0; r < s.rank && kind == MDL_LAYOUT_STRIDE; r++) {
        if (strides[r] < 0 || l->distinct < l->count)
            return false;
    }
    mdl_mapping *twin = nullptr;
    construct(kind == MDL_LAYOUT_STRIDE ? MDL_LAYOUT_STRIDE_RELAXED : kind, s.rank, s.extents,
              padding, strides, &twin);
    return hold(twin) && same_function(m, twin);
}

/* `l` and `strides` are nullptr for a mapping too large to list. */
static void audit_conversions(const mdl_mapping *m, const listing *l, const int64_t *strides)
{
    for (mdl_layout_kind kind = MDL_LAYOUT_LEFT; strcmp(mdl_kind_name(kind), "none") != 0; kind++) {
        mdl_mapping *converted = nullptr;
        mdl_status status = mdl_convert(m, kind, &converted);
        REQUIRE((status == MDL_OK) == (hold(converted) != nullptr), m);
        REQUIRE(status == MDL_OK || kind != mdl_kind(m), m);
        if (l && (kind < MDL_LAYOUT_CUSTOM || kind == MDL_LAYOUT_RFP))
            REQUIRE((status == MDL_OK) == has_twin(m, kind, l, strides), m);
        if (l && kind == MDL_LAYOUT_BLOCKED && has_twin(m, MDL_LAYOUT_STRIDE_RELAXED, l, strides))
            REQUIRE(status == MDL_OK, m);
        if (!converted)
            continue;
        REQUIRE(mdl_kind(converted) == kind && (!l || same_function(m, converted)), m);
        REQUIRE(mdl_equal(m, converted) && mdl_equal(converted, m), m);
        REQUIRE(mdl_hash(m) == mdl_hash(converted), m);
        REQUIRE(mdl_required_span_size(m) == mdl_required_span_size(converted), m);
    }
}

static void audit_by_listing(const mdl_mapping *m)
{
    shape s = shape_of(m);
    listing l = list_offsets(m);
    bool unique = l.distinct == l.count;
    int64_t strides[MDL_MAX_RANK];
    int64_t index[MDL_MAX_RANK];
    mdl_answer repeats = MDL_UNKNOWN;
    REQUIRE(mdl_required_span_size(m) == l.span, m);
    REQUIRE(l.count == 0 || l.sorted[0] == 0 || mdl_kind(m) == MDL_LAYOUT_CUSTOM ||
                mdl_kind(m) == MDL_LAYOUT_BAND,
            m);
    REQUIRE(mdl_is_unique(m) == unique, m);
    REQUIRE(mdl_self_overlap(m, 0, &repeats) == MDL_OK, m);
    REQUIRE(repeats == (unique ? MDL_NO : MDL_YES), m);
    REQUIRE(mdl_is_exhaustive(m) == ((int64_t)l.distinct == l.span), m);
    REQUIRE(mdl_is_strided(m) ==
                fit_strides(&s, MDL_ROW_MAJOR, offsets_in_order(m, MDL_ROW_MAJOR), strides),
            m);
    for (mdl_order order = MDL_ROW_MAJOR; order <= MDL_COLUMN_MAJOR; order++)
        REQUIRE(mdl_is_contiguous(m, order) ==
                    counts_up(offsets_in_order(m, order), (size_t)mdl_size(m)),
                m);
    REQUIRE(mdl_verify(m, 0, nullptr) == MDL_OK, m);
    if (unique)
        audit_gaps(m, &l);
    else if (!is_symmetric(m))
        REQUIRE(mdl_index(m, l.offsets[0], index) == MDL_ERROR_NOT_UNIQUE, m);
    audit_conversions(m, &l, strides);
}

/* Its parameters make the same mapping again, and so does the simplest kind that fits. */
static void audit_round_trips(const mdl_mapping *m)
{
    int64_t parameters[MDL_MAX_PARAMETERS];
    size_t count;
    mdl_mapping *again = nullptr;
    mdl_status status = mdl_simplify(m, &again);
    REQUIRE(status == MDL_OK ? mdl_equal(hold(again), m) || mdl_size(m) > LISTABLE
                             : mdl_size(m) == 0,
            m);
    if (mdl_parameters(m, &count, parameters) != MDL_OK)
        return;
    status = mdl_layout_from_parameters(mdl_kind(m), mdl_rank(m), mdl_extents(m), count, parameters,
                                        &again);
    /* Nothing bounds the strides of an empty view. */
    if (status != MDL_OK && mdl_size(m) == 0)
        return;
    REQUIRE(status == MDL_OK && mdl_kind(hold(again)) == mdl_kind(m) && mdl_equal(m, again), m);
}

void audit(const mdl_mapping *m)
{
    size_t mark = held_count();
    audit_kind(m);
    audit_points(m);
    audit_round_trips(m);
    if (mdl_size(m) <= LISTABLE) {
        audit_by_listing(m);
    } else {
        audit_conversions(m, nullptr, nullptr);
        const mdl_status status = mdl_verify(m, 50, nullptr);
        REQUIRE(status == MDL_ERROR_UNDECIDED ||
                    (status == MDL_OK && mdl_kind(m) == MDL_LAYOUT_BAND),
                m);
    }
    release_to(mark);
}

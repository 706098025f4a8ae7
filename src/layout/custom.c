/* User-defined layouts. What their tables do not promise is found out by a walk, and remembered. */
#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"
#include "base/sized_struct.h"
#include "kernels/lookahead.h"
#include "layout/families.h"
#include "layout/strided.h"
#include "mapping/offset_set.h"
#include "mapping/walk.h"
#include "shape/lattice.h"

/* What a walk has shown. Any thread may add to it, and all would add the same. */
enum finding { IN_SPAN = 1, HAS_STRIDES = 2, HAS_NO_STRIDES = 4, REPEATS = 8, NO_REPEATS = 16 };

struct custom {
    mdl_layout_table table;
    void *context;
    atomic_size_t references;
    atomic_uint findings;
    mdl_status probe;  /* Of the strides. They are sound, and stay in the span, if it is MDL_OK. */
    int64_t strides[]; /* The only ones that it can have: one step from the origin on each axis. */
};

static struct custom *custom_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

static bool has_found(const mdl_mapping *m, unsigned findings)
{
    return atomic_load(&custom_of(m)->findings) & findings;
}

static void remember(const mdl_mapping *m, unsigned findings)
{
    atomic_fetch_or(&custom_of(m)->findings, findings);
}

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    return custom_of(m)->table.offset(custom_of(m)->context, index);
}

static bool offsets_along(const mdl_mapping *m, int64_t *index, size_t axis, int64_t step,
                          size_t count, size_t unit, ptrdiff_t *list, const char *array)
{
    int64_t (*const function)(void *, const int64_t *) = custom_of(m)->table.offset;
    void *context = custom_of(m)->context;
    const int64_t span = m->span;
    int64_t coordinate = index[axis];
    UNROLLED_BY_4
    for (const ptrdiff_t *const end = list + count; list != end; list++, coordinate += step) {
        index[axis] = coordinate;
        const int64_t found = function(context, index);
        if (!is_below(found, span))
            return false;
        *list = (ptrdiff_t)((size_t)found * unit);
        prefetch(array, *list);
    }
    return true;
}

/* Views and copies trust these strides, so they must stay in the span, promise or not. */
static mdl_status probe_strides(const mdl_mapping *m, int64_t *strides)
{
    int64_t index[MDL_MAX_RANK] = {};
    for (size_t r = 0; r < m->rank; r++) {
        index[r] = m->extents[r] > 1;
        strides[r] = index[r] ? m->checked_offset(m, index) : m->origin;
        index[r] = 0;
        REQUIRE(strides[r] >= 0, MDL_ERROR_BROKEN_LAYOUT);
        strides[r] -= m->origin;
    }
    int64_t reach;
    int64_t origin;
    const bool in_span = measure_strides(m->rank, m->extents, strides, &reach, &origin) == MDL_OK &&
                         origin <= m->origin && reach <= m->span - (m->origin - origin);
    return in_span ? MDL_OK : MDL_ERROR_NOT_STRIDED;
}

static mdl_status require_strides(const mdl_mapping *m, uint64_t max_work)
{
    const struct custom *custom = custom_of(m);
    if (is_known(m, STRIDED))
        return custom->probe == MDL_OK ? MDL_OK : MDL_ERROR_BROKEN_LAYOUT;
    TRY(custom->probe);
    REQUIRE(can_walk(m, max_work), MDL_ERROR_UNDECIDED);
    if (!has_found(m, HAS_STRIDES | HAS_NO_STRIDES)) {
        struct walk walk = {.m = m};
        bool follows = true;
        while (follows && walk_on(&walk))
            follows = walk_follows(&walk, custom->strides);
        TRY(walk.status);
        remember(m, follows ? HAS_STRIDES | IN_SPAN : HAS_NO_STRIDES);
    }
    return has_found(m, HAS_STRIDES) ? MDL_OK : MDL_ERROR_NOT_STRIDED;
}

static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    memcpy(found, custom_of(m)->strides, m->rank * sizeof *found);
    return require_strides(m, 0);
}

static size_t count_pieces(const mdl_mapping *m, uint64_t max_work)
{
    return require_strides(m, max_work) == MDL_OK;
}

static void piece(const mdl_mapping *m, size_t, struct piece *piece)
{
    piece->strides = custom_of(m)->strides;
}

static mdl_status check_offsets(const mdl_mapping *m)
{
    if (has_found(m, IN_SPAN))
        return MDL_OK;
    struct walk walk = {.m = m};
    while (walk_on(&walk))
        continue;
    remember(m, walk.status == MDL_OK ? IN_SPAN : 0);
    return walk.status;
}

static mdl_status self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    if (!has_found(m, REPEATS | NO_REPEATS) && can_walk(m, max_work)) {
        int64_t count;
        TRY(mdli_count_offsets(m, &count));
        remember(m, IN_SPAN | (count < m->size ? REPEATS : NO_REPEATS));
    }
    *answer = has_found(m, NO_REPEATS) ? MDL_NO : has_found(m, REPEATS) ? MDL_YES : MDL_UNKNOWN;
    return MDL_OK;
}

static bool is_exhaustive(const mdl_mapping *m)
{
    int64_t count;
    if (m->size == m->span)
        return mdl_is_unique(m);
    return can_walk(m, 0) && mdli_count_offsets(m, &count) == MDL_OK && count == m->span;
}

static bool own_inverse(const mdl_mapping *m, int64_t wanted, int64_t *index)
{
    return custom_of(m)->table.index(custom_of(m)->context, wanted, index);
}

static mdl_status index_at(const mdl_mapping *m, int64_t wanted, int64_t *index)
{
    if (!custom_of(m)->table.index)
        return mdli_index_by_batch(m, wanted, index);
    TRY(mdli_require_unique(m, 0));
    int64_t found[MDL_MAX_RANK];
    memset(found, 0, m->rank * sizeof *found);
    REQUIRE(own_inverse(m, wanted, found), MDL_ERROR_OFFSET_IN_GAP);
    REQUIRE(shape_holds(m->rank, m->extents, found), MDL_ERROR_BROKEN_LAYOUT);
    for (size_t r = 0; r < m->rank; r++)
        index[r] = found[r];
    return MDL_OK;
}

static mdl_status indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    TRY(mdli_require_unique(m, 0));
    return (custom_of(m)->table.index ? mdli_indices_one_by_one : mdli_indices_by_walk)(m, points,
                                                                                        bad);
}

static mdl_answer equal(const mdl_mapping *a, const mdl_mapping *b)
{
    const bool same = custom_of(a)->table.offset == custom_of(b)->table.offset &&
                      custom_of(a)->context == custom_of(b)->context;
    return same ? MDL_YES : MDL_UNKNOWN;
}

/* What the library works out is no claim of the layout's. If a probe left the span, the verifier's
 * walk will say where. */
static void claims(const mdl_mapping *m, struct claims *claims)
{
    const struct custom *custom = custom_of(m);
    claims->properties = m->known & ~(custom->probe == MDL_ERROR_BROKEN_LAYOUT ? STRIDED : 0U);
    claims->inverse = custom->table.index ? own_inverse : nullptr;
    memcpy(claims->strides, custom->strides, m->rank * sizeof *custom->strides);
}

static mdl_status open_view(const mdl_mapping *m, struct draft *draft)
{
    return mdli_anchored_strides(m, draft->strides);
}

static mdl_status transpose(const mdl_mapping *m, mdl_mapping **out)
{
    mdl_mapping *strided;
    TRY(mdli_as_relaxed(m, &strided));
    const mdl_status status = mdl_transpose(strided, out);
    mdl_free(strided);
    return status;
}

static void retain(mdl_mapping *m)
{
    atomic_fetch_add(&custom_of(m)->references, 1);
}

static void release(mdl_mapping *m)
{
    struct custom *custom = custom_of(m);
    if (atomic_fetch_sub(&custom->references, 1) > 1)
        return;
    if (custom->table.destroy)
        custom->table.destroy(custom->context);
    free(m);
}

const struct layout mdli_custom_layout = {
    .offset = offset,
    .index = index_at,
    .strides = strides,
    .self_overlap = self_overlap,
    .is_exhaustive = is_exhaustive,
    .count_pieces = count_pieces,
    .piece = piece,
    .equal = equal,
    .indices = indices,
    .offsets_along = offsets_along,
    .open_view = open_view,
    .finish_view = mdli_most_specific,
    .transpose = transpose,
    .check_offsets = check_offsets,
    .claims = claims,
    .retain = retain,
    .release = release,
};

static mdl_status read_table(const mdl_layout_table *given, mdl_layout_table *table)
{
    REQUIRE(read_sized_struct(table, sizeof *table, given, given->struct_size),
            MDL_ERROR_BAD_TABLE);
    return table->offset && table->required_span_size ? MDL_OK : MDL_ERROR_BAD_TABLE;
}

static uint8_t ask(bool (*query)(void *), void *context, enum property property)
{
    return query && query(context) ? (uint8_t)property : 0;
}

mdl_status mdl_layout_custom(size_t rank, const int64_t *extents, const mdl_layout_table *table,
                             void *context, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(table, MDL_ERROR_NULL_POINTER);
    mdl_layout_table known;
    TRY(read_table(table, &known));
    mdl_mapping *m;
    TRY(mdli_new_mapping(&mdli_custom_layout, MDL_LAYOUT_CUSTOM, rank, extents,
                         sizeof(struct custom) + rank * sizeof *extents, &m));
    struct custom *custom = custom_of(m);
    custom->table = known;
    custom->context = context;
    atomic_init(&custom->references, 1);
    atomic_init(&custom->findings, 0);
    custom->probe = MDL_OK;
    memset(custom->strides, 0, rank * sizeof *extents);
    m->always = ask(known.is_always_unique, context, UNIQUE) |
                ask(known.is_always_exhaustive, context, EXHAUSTIVE) |
                ask(known.is_always_strided, context, STRIDED);
    m->known = m->always | ask(known.is_unique, context, UNIQUE) |
               ask(known.is_exhaustive, context, EXHAUSTIVE) |
               ask(known.is_strided, context, STRIDED);
    if (m->size > 0) {
        m->span = known.required_span_size(context);
        m->origin = offset(m, (int64_t[MDL_MAX_RANK]){});
        if (m->origin < 0 || m->origin >= m->span) {
            free(m);
            return MDL_ERROR_BROKEN_LAYOUT;
        }
        custom->probe = probe_strides(m, custom->strides);
    }
    *out = m;
    return MDL_OK;
}

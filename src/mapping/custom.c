#include "mapping/custom.h"

#include <string.h>

#include "mapping/walk.h"
#include "shape/strides.h"

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    return custom_of(m)->table.offset(custom_of(m)->context, index);
}

static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    TRY(mdli_probe_strides(m, found));
    if (m->size == 0)
        return MDL_OK;
    /* Views and copies trust these strides, so they must stay in the span, promise or not. */
    int64_t reach;
    int64_t origin;
    bool in_span = measure_strides(m->rank, m->extents, found, &reach, &origin) == MDL_OK &&
                   origin <= m->origin && reach <= m->span - (m->origin - origin);
    if (promises(m, STRIDED))
        return in_span ? MDL_OK : MDL_ERROR_BROKEN_LAYOUT;
    REQUIRE(in_span, MDL_ERROR_NOT_STRIDED);
    REQUIRE(can_walk(m, 0), MDL_ERROR_UNDECIDED);
    struct walk walk = {.m = m};
    while (walk_on(&walk))
        REQUIRE(walk_follows(&walk, found), MDL_ERROR_NOT_STRIDED);
    return walk.status;
}

static mdl_status count_offsets(const mdl_mapping *m, int64_t *count)
{
    struct offset_set set;
    TRY(mdli_collect_offsets(m, &set));
    free(set.pages);
    *count = set.count;
    return MDL_OK;
}

static mdl_status self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer)
{
    if (m->size > m->span) {
        *answer = MDL_YES;
    } else if (promises(m, UNIQUE)) {
        *answer = MDL_NO;
    } else if (can_walk(m, max_work)) {
        int64_t count;
        TRY(count_offsets(m, &count));
        *answer = count < m->size ? MDL_YES : MDL_NO;
    } else {
        *answer = MDL_UNKNOWN;
    }
    return MDL_OK;
}

static bool is_exhaustive(const mdl_mapping *m)
{
    if (promises(m, EXHAUSTIVE) || (promises(m, UNIQUE) && m->size == m->span))
        return true;
    int64_t count;
    return m->size >= m->span && can_walk(m, 0) && count_offsets(m, &count) == MDL_OK &&
           count == m->span;
}

static unsigned always(const mdl_mapping *m)
{
    return custom_of(m)->always;
}

static mdl_status offsets(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    int64_t index[MDL_MAX_RANK];
    for (size_t k = 0; k < points->count; k++) {
        get_point(points, k, index);
        bool valid = shape_holds(m->rank, m->extents, index);
        points->offsets[k] = valid ? offset(m, index) : -1;
        if (!is_below(points->offsets[k], m->span)) {
            *bad = k;
            return valid ? MDL_ERROR_BROKEN_LAYOUT : MDL_ERROR_INDEX_OUT_OF_RANGE;
        }
    }
    return MDL_OK;
}

static mdl_status ask_for_index(const mdl_mapping *m, int64_t wanted, int64_t *index)
{
    const struct custom *custom = custom_of(m);
    REQUIRE(is_below(wanted, m->span), MDL_ERROR_OFFSET_OUT_OF_SPAN);
    REQUIRE(custom->table.index(custom->context, wanted, index), MDL_ERROR_OFFSET_IN_GAP);
    return shape_holds(m->rank, m->extents, index) ? MDL_OK : MDL_ERROR_BROKEN_LAYOUT;
}

struct request {
    int64_t offset;
    size_t point;
    bool answered;
};

static int by_offset(const void *a, const void *b)
{
    int64_t left = ((const struct request *)a)->offset;
    int64_t right = ((const struct request *)b)->offset;
    return (left > right) - (left < right);
}

/* Answers a whole batch in one walk. */
static mdl_status search_for_indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    REQUIRE(can_walk(m, 0), MDL_ERROR_UNDECIDED);
    struct request *requests = calloc(points->count, sizeof *requests);
    REQUIRE(requests, MDL_ERROR_OUT_OF_MEMORY);
    const struct request *end = requests + points->count;
    for (size_t k = 0; k < points->count; k++)
        requests[k] = (struct request){points->offsets[k], k, false};
    qsort(requests, points->count, sizeof *requests, by_offset);

    struct walk walk = {.m = m};
    for (size_t open = points->count; open > 0 && walk_on(&walk);) {
        struct request key = {.offset = walk.offset};
        struct request *match = bsearch(&key, requests, points->count, sizeof key, by_offset);
        if (!match || match->answered)
            continue;
        while (match > requests && match[-1].offset == key.offset)
            match--;
        for (; match < end && match->offset == key.offset; match++, open--) {
            set_point(points, match->point, walk.index);
            match->answered = true;
        }
    }
    size_t first = points->count;
    for (const struct request *request = requests; request < end; request++)
        if (!request->answered)
            first = MIN(first, request->point);
    free(requests);
    if (walk.status != MDL_OK || first == points->count)
        return walk.status;
    *bad = first;
    return why_no_index(m, points->offsets[first]);
}

static mdl_status indices(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    TRY(mdli_require_unique(m, 0));
    if (!custom_of(m)->table.index)
        return search_for_indices(m, points, bad);
    int64_t index[MDL_MAX_RANK] = {0};
    for (size_t k = 0; k < points->count; k++) {
        mdl_status status = ask_for_index(m, points->offsets[k], index);
        if (status != MDL_OK) {
            *bad = k;
            return status;
        }
        set_point(points, k, index);
    }
    return MDL_OK;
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

static const struct layout custom_layout = {
    .offset = offset,
    .strides = strides,
    .self_overlap = self_overlap,
    .is_exhaustive = is_exhaustive,
    .always = always,
    .offsets = offsets,
    .indices = indices,
    .state_bytes = sizeof(struct custom),
    .retain = retain,
    .release = release,
};

/* A shorter table lacks the later functions. A longer one is fine while its extra ones are NULL. */
static mdl_status read_table(const mdl_layout_table *given, mdl_layout_table *table)
{
    enum { LONGEST_CREDIBLE = 4096 };
    size_t size = given->struct_size;
    REQUIRE(size % sizeof(void *) == 0 && size <= LONGEST_CREDIBLE, MDL_ERROR_BAD_TABLE);
    for (size_t k = sizeof *table; k < size; k++)
        REQUIRE(((const unsigned char *)given)[k] == 0, MDL_ERROR_BAD_TABLE);
    *table = (mdl_layout_table){0};
    memcpy(table, given, MIN(size, sizeof *table));
    return table->offset && table->required_span_size ? MDL_OK : MDL_ERROR_BAD_TABLE;
}

static unsigned ask(bool (*query)(void *), void *context, enum property property)
{
    return query && query(context) ? property : 0;
}

mdl_status mdl_layout_custom(size_t rank, const int64_t *extents, const mdl_layout_table *table,
                             void *context, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(table, MDL_ERROR_NULL_POINTER);
    mdl_layout_table known;
    TRY(read_table(table, &known));
    mdl_mapping *m;
    TRY(mdli_new_mapping(&custom_layout, MDL_LAYOUT_CUSTOM, rank, extents, &m));
    struct custom *custom = custom_of(m);
    custom->table = known;
    custom->context = context;
    atomic_init(&custom->references, 1);
    custom->always = ask(known.is_always_unique, context, UNIQUE) |
                     ask(known.is_always_exhaustive, context, EXHAUSTIVE) |
                     ask(known.is_always_strided, context, STRIDED);
    custom->promised = custom->always | ask(known.is_unique, context, UNIQUE) |
                       ask(known.is_exhaustive, context, EXHAUSTIVE) |
                       ask(known.is_strided, context, STRIDED);
    if (m->size > 0) {
        m->span = known.required_span_size(context);
        m->origin = offset(m, (int64_t[MDL_MAX_RANK]){0});
        if (m->origin < 0 || m->origin >= m->span) {
            free(m);
            return MDL_ERROR_BROKEN_LAYOUT;
        }
    }
    *out = m;
    return MDL_OK;
}

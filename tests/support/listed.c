#include "support/listed.h"

#include "support/oracle.h"
#include "support/require.h"

typedef struct list {
    shape shape;
    const int64_t *offsets;
    int64_t span;
} list;

static int64_t look_up(void *context, const int64_t *index)
{
    const list *l = context;
    for (size_t r = 0; r < l->shape.rank; r++)
        REQUIRE(index[r] >= 0 && index[r] < l->shape.extents[r], nullptr);
    return l->offsets[position_of(&l->shape, MDL_ROW_MAJOR, index)];
}

static int64_t span_of(void *context)
{
    const list *l = context;
    REQUIRE(size_of(&l->shape) != 0, nullptr);
    return l->span;
}

static bool search(void *context, int64_t offset, int64_t *index)
{
    const list *l = context;
    REQUIRE(offset >= 0 && offset < l->span, nullptr);
    for (int64_t k = 0, count = size_of(&l->shape); k < count; k++) {
        if (l->offsets[k] == offset) {
            index_at(&l->shape, MDL_ROW_MAJOR, k, index);
            return true;
        }
    }
    return false;
}

static bool yes(void *)
{
    return true;
}

mdl_mapping *listed(size_t rank, const int64_t *extents, const int64_t *offsets, int64_t span,
                    unsigned claims)
{
    list *l = malloc(sizeof *l);
    REQUIRE(l, nullptr);
    *l = (list){.shape.rank = rank, .offsets = offsets, .span = span};
    for (size_t r = 0; r < rank; r++)
        l->shape.extents[r] = extents[r];
    const mdl_layout_table table = {
        .struct_size = sizeof table,
        .offset = look_up,
        .required_span_size = span_of,
        .destroy = free,
        .index = claims & HAS_INVERSE ? search : nullptr,
        .is_unique = claims & SAYS_UNIQUE ? yes : nullptr,
        .is_exhaustive = claims & SAYS_EXHAUSTIVE ? yes : nullptr,
        .is_strided = claims & SAYS_STRIDED ? yes : nullptr,
    };
    mdl_mapping *m = nullptr;
    REQUIRE(mdl_layout_custom(rank, extents, &table, l, &m) == MDL_OK, nullptr);
    return hold(m);
}

mdl_mapping *listed_like(const mdl_mapping *m, unsigned claims)
{
    shape s = shape_of(m);
    listing l = list_offsets(m);
    int64_t strides[MDL_MAX_RANK];
    /* A user-defined layout has an offset for every index. */
    if ((int64_t)l.count < mdl_size(m))
        return listed_like(left(s.rank, s.extents), claims);
    unsigned truths = (l.distinct == l.count ? SAYS_UNIQUE | HAS_INVERSE : 0) |
                      ((int64_t)l.distinct == l.span ? SAYS_EXHAUSTIVE : 0) |
                      (fit_strides(&s, MDL_ROW_MAJOR, l.offsets, strides) ? SAYS_STRIDED : 0);
    return listed(s.rank, s.extents, l.offsets, l.span, claims & truths);
}

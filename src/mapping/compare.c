/* Mappings as functions: equality across layouts, and a hash that agrees. */
#include "mapping/pieces.h"
#include "mapping/walk.h"

/* Two axes with the same start are equal if they agree on each strip that both are strided on. */
static bool same_axis(struct radix a, struct radix b, int64_t extent)
{
    for (struct cutter cut = {.at = 0}; cut.at < extent;) {
        const int64_t at = cut.at;
        struct strip_level levels[MDL_MAX_RANK];
        size_t k = mdli_cut_strip(2, (struct radix[]){a, b}, extent, &cut, levels);
        bool same = radix_distance(a, 0, at) == radix_distance(b, 0, at);
        while (same && k-- > 0)
            same = radix_distance(a, at, levels[k].step) == radix_distance(b, at, levels[k].step);
        if (!same)
            return false;
    }
    return true;
}

static bool same_piece(const mdl_mapping *a, const mdl_mapping *b)
{
    struct piece of_a, of_b;
    get_piece(a, 0, &of_a);
    get_piece(b, 0, &of_b);
    for (size_t r = 0; r < a->rank; r++)
        if (!same_axis(piece_axis(&of_a, r), piece_axis(&of_b, r), a->extents[r]))
            return false;
    return true;
}

/* `index` is all zeros, before and after. */
static inline int64_t offset_on_axis(const mdl_mapping *m, int64_t *index, size_t axis, int64_t at)
{
    index[axis] = at;
    const int64_t offset = m->layout->offset(m, index);
    index[axis] = 0;
    return offset;
}

/* The middle and the far end of each axis may tell apart two that are too large to walk. */
static mdl_answer compare_by_walk(const mdl_mapping *a, const mdl_mapping *b)
{
    int64_t index[MDL_MAX_RANK] = {};
    for (size_t k = 0; k < 2 * a->rank; k++) {
        const int64_t at = (a->extents[k / 2] - 1) >> k % 2;
        if (offset_on_axis(a, index, k / 2, at) != offset_on_axis(b, index, k / 2, at))
            return MDL_NO;
    }
    if (!can_walk(a, 0))
        return MDL_UNKNOWN;
    do {
        const int64_t offset = a->layout->offset(a, index);
        if (offset != b->layout->offset(b, index) ||
            !(is_below(offset, a->span) || (is_absent(a, offset) && is_absent(b, offset))))
            return MDL_NO;
    } while (advance_index(a->rank, a->extents, index));
    return MDL_YES;
}

static mdl_answer compare(const mdl_mapping *a, const mdl_mapping *b)
{
    if (!mdl_index_equal(a->rank, a->extents, b->rank, b->extents) || a->origin != b->origin)
        return MDL_NO;
    if (a->size == 0)
        return MDL_YES;
    const mdl_answer answer =
        a->layout == b->layout && a->layout->equal ? a->layout->equal(a, b) : MDL_UNKNOWN;
    if (answer != MDL_UNKNOWN)
        return answer;
    if (is_one_piece(a, count_pieces(a, 0)) && is_one_piece(b, count_pieces(b, 0)))
        return answer_if(same_piece(a, b));
    return compare_by_walk(a, b);
}

bool mdl_equal(const mdl_mapping *a, const mdl_mapping *b)
{
    return a && b && compare(a, b) == MDL_YES;
}

mdl_status mdli_keep_if_equal(const mdl_mapping *m, mdl_status status, mdl_mapping **candidate)
{
    if (status != MDL_OK)
        return status == MDL_ERROR_OUT_OF_MEMORY ? status : MDL_ERROR_NOT_CONVERTIBLE;
    const mdl_answer same = compare(m, *candidate);
    if (same == MDL_YES)
        return MDL_OK;
    mdl_free(*candidate);
    *candidate = nullptr;
    return same == MDL_NO ? MDL_ERROR_NOT_CONVERTIBLE : MDL_ERROR_UNDECIDED;
}

static uint64_t mix(uint64_t hash, int64_t extent, int64_t offset)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    hash = (hash ^ ((uint64_t)offset * golden + (uint64_t)extent)) * golden;
    return hash ^ hash >> 29;
}

/* Equal mappings of any two layouts must hash alike, so all that a layout supplies is offsets. Each
 * axis gives one, at its far end. Different orders of the same blocks agree there, so the later
 * axes stand at their middles. A lone axis gives its middle too. */
uint64_t mdl_hash(const mdl_mapping *m)
{
    if (!m)
        return 0;
    int64_t index[MDL_MAX_RANK];
    int64_t middle = m->origin;
    uint64_t hash = mix(1, (int64_t)m->rank, m->origin);
    if (m->size == 0 || is_known(m, PLAIN)) {
        for (size_t r = m->rank; r-- > 0;) {
            const int64_t last = m->extents[r] - 1, stride = m->size ? plain_strides(m)[r] : 0;
            hash = mix(hash, last, middle + last * stride);
            middle += (last >> 1) * stride;
        }
    } else {
        if (is_known(m, PARTIAL)) /* Its far ends may have no offsets. */
            hash = mix(hash, held_region(m).lowest, held_region(m).highest);
        clear_index(m->rank, index);
        for (size_t r = m->rank; r-- > 0;) {
            const int64_t last = index[r] = m->extents[r] - 1;
            hash = mix(hash, last, m->layout->offset(m, index));
            index[r] = last >> 1;
        }
        if (m->rank == 1)
            middle = m->layout->offset(m, index);
    }
    return m->rank == 1 ? mix(hash, 0, middle) : hash;
}

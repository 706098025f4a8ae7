#include "support/halves.h"

#include "mapping/mapping.h"

struct halves {
    int64_t split, second_base;
    int64_t strides[2][MDL_MAX_RANK];
};

static const struct halves *halves_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    const struct halves *h = halves_of(m);
    const bool second = index[0] >= h->split;
    int64_t sum = second ? h->second_base - h->split : 0;
    for (size_t r = 0; r < m->rank; r++)
        sum += index[r] * h->strides[second][r];
    return sum;
}

static int64_t checked_offset(const mdl_mapping *m, const int64_t *index)
{
    return index && shape_holds(m->rank, m->extents, index) ? offset(m, index) : -1;
}

static mdl_status index_at(const mdl_mapping *m, int64_t wanted, int64_t *index)
{
    const struct halves *h = halves_of(m);
    const bool second = wanted >= h->second_base;
    REQUIRE(second || wanted < h->split * h->strides[0][0], MDL_ERROR_OFFSET_IN_GAP);
    wanted -= second ? h->second_base : 0;
    for (size_t r = 0; r < m->rank; r++)
        index[r] =
            wanted / h->strides[second][r] % (m->extents[r] - (second && r == 0 ? h->split : 0));
    index[0] += second ? h->split : 0;
    return MDL_OK;
}

static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    int64_t index[MDL_MAX_RANK] = {};
    for (size_t r = 0; r < m->rank; index[r++] = 0) {
        index[r] = m->extents[r] > 1;
        found[r] = offset(m, index);
    }
    while (advance_index(m->rank, m->extents, index)) {
        int64_t sum = 0;
        for (size_t r = 0; r < m->rank; r++)
            sum += index[r] * found[r];
        REQUIRE(sum == offset(m, index), MDL_ERROR_NOT_STRIDED);
    }
    return MDL_OK;
}

static void piece(const mdl_mapping *m, size_t k, struct piece *piece)
{
    const struct halves *h = halves_of(m);
    *(k == 1 ? &piece->region.begin[0] : &piece->region.end[0]) = h->split;
    piece->base = k == 1 ? h->second_base - h->split : 0;
    piece->strides = h->strides[k];
}

static const struct layout halves_layout = {
    .offset = offset,
    .index = index_at,
    .strides = strides,
    .pieces = 2,
    .piece = piece,
};

mdl_mapping *new_halves(size_t rank, const int64_t *extents, int64_t split, int64_t gap)
{
    enum { UNHEARD_OF = 1000 };
    struct halves h = {.split = split};
    int64_t sizes[2] = {1, 1};
    for (size_t k = 0; k < rank; k++) {
        h.strides[0][rank - 1 - k] = sizes[0];
        h.strides[1][k] = sizes[1];
        sizes[0] *= k + 1 < rank ? extents[rank - 1 - k] : split;
        sizes[1] *= k > 0 ? extents[k] : extents[0] - split;
    }
    h.second_base = sizes[0] + gap;
    const size_t bytes = sizeof(mdl_mapping) + rank * sizeof *extents + sizeof h;
    mdl_mapping *m = malloc(bytes);
    if (!m)
        return nullptr;
    *m = (mdl_mapping){.checked_offset = checked_offset,
                       .layout = &halves_layout,
                       .kind = (mdl_layout_kind)UNHEARD_OF,
                       .bytes = (uint16_t)bytes,
                       .always = UNIQUE,
                       .known = UNIQUE,
                       .rank = rank,
                       .size = sizes[0] + sizes[1],
                       .span = h.second_base + sizes[1]};
    for (size_t r = 0; r < rank; r++)
        m->extents[r] = extents[r];
    *(struct halves *)mapping_state(m) = h;
    return m;
}

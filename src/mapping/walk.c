#include "mapping/walk.h"

mdl_status mdli_probe_strides(const mdl_mapping *m, int64_t *strides)
{
    int64_t index[MDL_MAX_RANK] = {0};
    for (size_t r = 0; r < m->rank; r++) {
        strides[r] = 0;
        if (m->size == 0 || m->extents[r] == 1)
            continue;
        index[r] = 1;
        int64_t offset = m->checked_offset(m, index);
        index[r] = 0;
        REQUIRE(offset >= 0, MDL_ERROR_BROKEN_LAYOUT);
        strides[r] = offset - m->origin;
    }
    return MDL_OK;
}

mdl_status mdli_offset_set_init(struct offset_set *set, uint64_t most, int64_t span)
{
    uint64_t pages = MIN(most, (uint64_t)span / 64) + 1;
    REQUIRE(pages < PTRDIFF_MAX / (4 * sizeof *set->pages), MDL_ERROR_OUT_OF_MEMORY);
    set->capacity_log2 = log2_up(pages + pages / 2 + 1);
    set->count = 0;
    set->pages = calloc((size_t)1 << set->capacity_log2, sizeof *set->pages);
    return set->pages ? MDL_OK : MDL_ERROR_OUT_OF_MEMORY;
}

/* The page that holds `offset`, or the free slot where it belongs. */
static struct offset_page *find_page(const struct offset_set *set, int64_t offset)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t number = (uint64_t)offset / 64;
    size_t slot = (size_t)(number * golden_ratio >> (64 - set->capacity_log2));
    while (set->pages[slot].bits && set->pages[slot].number != number)
        slot = (slot + 1) & (((size_t)1 << set->capacity_log2) - 1);
    return &set->pages[slot];
}

bool mdli_offset_set_add(struct offset_set *set, int64_t offset)
{
    struct offset_page *page = find_page(set, offset);
    uint64_t bit = (uint64_t)1 << (offset & 63);
    bool is_new = !(page->bits & bit);
    page->number = (uint64_t)offset / 64;
    page->bits |= bit;
    set->count += is_new;
    return is_new;
}

bool mdli_offset_set_has(const struct offset_set *set, int64_t offset)
{
    return find_page(set, offset)->bits >> (offset & 63) & 1;
}

mdl_status mdli_collect_offsets(const mdl_mapping *m, struct offset_set *set)
{
    TRY(mdli_offset_set_init(set, (uint64_t)m->size, m->span));
    struct walk walk = {.m = m};
    while (walk_on(&walk))
        mdli_offset_set_add(set, walk.offset);
    if (walk.status != MDL_OK)
        free(set->pages);
    return walk.status;
}

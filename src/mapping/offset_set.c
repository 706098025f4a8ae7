#include "mapping/offset_set.h"

#include "mapping/walk.h"

/* Finds the spacing of sparse offsets, which may make them dense after all. */
static void survey(struct offset_set *set, const mdl_mapping *m, int64_t indices)
{
    int64_t lowest = m->origin;
    int64_t highest = m->origin;
    uint64_t unit = 0;
    if (is_known(m, PLAIN)) {
        /* The first indices lie in a box of the last axes. */
        for (size_t r = m->rank; r-- > 0; indices = (indices - 1) / m->extents[r] + 1) {
            const int64_t steps = MIN(indices, m->extents[r]) - 1, stride = plain_strides(m)[r];
            *(stride < 0 ? &lowest : &highest) += steps * stride;
            unit = steps > 0 ? gcd(magnitude(stride), unit) : unit;
        }
    } else {
        for (struct walk walk = {.m = m, .limit = indices}; walk_on(&walk);) {
            lowest = MIN(lowest, walk.offset);
            highest = MAX(highest, walk.offset);
            unit = gcd(magnitude(walk.offset - m->origin), unit);
        }
    }
    set->lowest = (uint64_t)lowest;
    set->unit = MAX(unit, 1);
    set->capacity = (uint64_t)(highest - lowest) / set->unit + 1;
}

mdl_status mdli_offset_set_init(struct offset_set *set, const mdl_mapping *m, int64_t indices)
{
    enum { CHEAP_BITS = 8, WORD_BITS = 64 }; /* For each index. */
    *set = (struct offset_set){.capacity = (uint64_t)m->span, .unit = 1};
    if (m->span / CHEAP_BITS > indices)
        survey(set, m, indices);
    const uint64_t last_slot = (uint64_t)indices + (uint64_t)indices / 2;
    uint64_t last_word = set->capacity / WORD_BITS;
    if (last_word > last_slot) {
        last_word = last_slot;
        set->capacity = last_slot + 1;
        set->unit = 0;
    }
    REQUIRE(last_word < PTRDIFF_MAX / sizeof *set->words, MDL_ERROR_OUT_OF_MEMORY);
    set->words = calloc((size_t)last_word + 1, sizeof *set->words);
    return set->words ? MDL_OK : MDL_ERROR_OUT_OF_MEMORY;
}

/* The word where an offset belongs, and the bits that say it is there. Null if it has no place. */
static inline uint64_t *find(const struct offset_set *set, int64_t offset, uint64_t *bits)
{
    if (set->unit == 0) {
        const uint64_t mixed = (uint64_t)offset * 0x9e3779b97f4a7c15;
        uint64_t slot = (mixed ^ mixed >> 32) % set->capacity;
        for (*bits = ~(uint64_t)offset; set->words[slot] && set->words[slot] != *bits;)
            slot = slot + 1 < set->capacity ? slot + 1 : 0;
        return &set->words[slot];
    }
    uint64_t place = (uint64_t)offset - set->lowest;
    if (set->unit > 1)
        place = place % set->unit ? UINT64_MAX : place / set->unit;
    *bits = (uint64_t)1 << place % 64;
    return place < set->capacity ? &set->words[place / 64] : nullptr;
}

bool mdli_offset_set_add(struct offset_set *set, int64_t offset)
{
    uint64_t bits;
    uint64_t *word = find(set, offset, &bits);
    if (!word || *word & bits)
        return false;
    *word |= bits;
    set->count++;
    return true;
}

bool mdli_offset_set_has(const struct offset_set *set, int64_t offset)
{
    uint64_t bits;
    const uint64_t *word = find(set, offset, &bits);
    return word && *word & bits;
}

mdl_status mdli_collect_offsets(const mdl_mapping *m, struct offset_set *set)
{
    TRY(mdli_offset_set_init(set, m, m->size));
    struct walk walk = {.m = m};
    while (walk_on(&walk))
        mdli_offset_set_add(set, walk.offset);
    if (walk.status != MDL_OK)
        free(set->words);
    return walk.status;
}

mdl_status mdli_count_offsets(const mdl_mapping *m, int64_t *count)
{
    struct offset_set set;
    TRY(mdli_collect_offsets(m, &set));
    free(set.words);
    *count = set.count;
    return MDL_OK;
}

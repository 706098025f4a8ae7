/* The set of a mapping's offsets, in at most 12 bytes for each index. */
#ifndef MDL_MAPPING_OFFSET_SET_H
#define MDL_MAPPING_OFFSET_SET_H

#include "mapping/mapping.h"

/* A bitmap of the multiples of `unit` above `lowest`, or else, if `unit` is 0, a hash table. */
struct offset_set {
    uint64_t *words;
    uint64_t capacity; /* In bits or slots. */
    uint64_t lowest, unit;
    int64_t count;
};

/* Makes room for the offsets of the first `indices` indices of `m`, as far as they lie in its span.
 * Release the set with free(set->words). */
mdl_status mdli_offset_set_init(struct offset_set *set, const mdl_mapping *m, int64_t indices);

/* False if the offset was there already. */
bool mdli_offset_set_add(struct offset_set *set, int64_t offset);

bool mdli_offset_set_has(const struct offset_set *set, int64_t offset);

/* The set of all offsets of `m`, which needs no release after a failure. */
mdl_status mdli_collect_offsets(const mdl_mapping *m, struct offset_set *set);

/* How many different offsets `m` has. */
mdl_status mdli_count_offsets(const mdl_mapping *m, int64_t *count);

#endif

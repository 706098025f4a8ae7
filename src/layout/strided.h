/* What the strided layouts lend to others whose offsets turn out to be strided. */
#ifndef MDL_LAYOUT_STRIDED_H
#define MDL_LAYOUT_STRIDED_H

#include "mapping/draft.h"

/* A mapping with the draft's strides, of the most specific kind that fits. */
mdl_status mdli_most_specific(const struct draft *draft, mdl_mapping **out);

/* An equal mapping with any strides. Fails as mdli_anchored_strides() does. */
mdl_status mdli_as_relaxed(const mdl_mapping *m, mdl_mapping **out);

/* The batches of a PLAIN mapping, for its table. */
mdl_status mdli_plain_offsets(const mdl_mapping *m, const struct points *points, size_t *bad);
mdl_status mdli_plain_indices(const mdl_mapping *m, const struct points *points, size_t *bad);

#endif

/* The batch entries in the table of the strided kinds. */
#ifndef MDL_MAPPING_STRIDED_BATCH_H
#define MDL_MAPPING_STRIDED_BATCH_H

#include "mapping/mapping.h"

mdl_status mdli_strided_offsets(const mdl_mapping *m, const struct points *points, size_t *bad);
mdl_status mdli_strided_indices(const mdl_mapping *m, const struct points *points, size_t *bad);

#endif

/* The copy that works for any two layouts, by asking each for every offset. */
#ifndef MDL_COPY_IRREGULAR_H
#define MDL_COPY_IRREGULAR_H

#include "mapping/mapping.h"

mdl_status mdli_copy_by_index(const mdl_mapping *dst_map, char *dst, const mdl_mapping *src_map,
                              const char *src, size_t element_size, size_t part, size_t parts);

#endif

/* Packing and unpacking symmetric matrices. */
#ifndef MDL_COPY_TRIANGLE_H
#define MDL_COPY_TRIANGLE_H

#include "mapping/mapping.h"
#include "move/trapezoid.h"

/* The destination has rank 2. One mapping is packed, and the other packed or strided. */
void mdli_copy_triangles(const mdl_mapping *dst, const mdl_mapping *src,
                         const struct move_setting *setting, const struct buffers *buffers,
                         size_t part, size_t parts);

#endif

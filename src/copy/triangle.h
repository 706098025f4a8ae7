/* Packing and unpacking symmetric matrices. */
#ifndef MDL_COPY_TRIANGLE_H
#define MDL_COPY_TRIANGLE_H

#include "kernels/machine.h"
#include "mapping/mapping.h"

/* The destination has rank 2. One mapping is packed, and the other packed or strided. */
struct matrices {
    const struct machine *machine;
    bool stream;
    size_t element_size;
    const mdl_mapping *dst_map, *src_map;
    char *dst;
    const char *src;
};

void mdli_copy_triangles(const struct matrices *matrices, size_t part, size_t parts);

#endif

/* A shortcut for small triangles and bands, which take less time to move than to lower. */
#ifndef MDL_COPY_TRIANGLE_H
#define MDL_COPY_TRIANGLE_H

#include "copy/job.h"

/* For a started job whose operands lie apart. False, with nothing done, unless it is a small and
 * plain copy between a full matrix and a triangle, or into a band. */
bool mdli_copy_small_triangle(struct job *job, const struct buffers *arrays);

#endif

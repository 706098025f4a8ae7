/* Copies whose operands lie in the same memory. */
#ifndef MDL_COPY_ALIASING_H
#define MDL_COPY_ALIASING_H

#include "copy/job.h"

static inline bool ranges_meet(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return a_bytes && b_bytes &&
           ((uintptr_t)a - (uintptr_t)b < b_bytes || (uintptr_t)b - (uintptr_t)a < a_bytes);
}

/* For spans that meet: whether a byte may belong to both operands. */
bool mdli_may_overlap(const struct job *job, const struct buffers *arrays);

static inline bool operands_overlap(const struct job *job, const struct buffers *arrays)
{
    return ranges_meet(arrays->dst, job->dst.bytes, arrays->src, job->src.bytes) &&
           mdli_may_overlap(job, arrays);
}

/* Gives the result of a copy through a temporary, and makes one only if it must. */
mdl_status mdli_run_overlapping(const struct job *given, const struct buffers *arrays,
                                size_t threads);

#endif

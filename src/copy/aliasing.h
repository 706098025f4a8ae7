/* Copies whose operands lie in the same memory. */
#ifndef MDL_COPY_ALIASING_H
#define MDL_COPY_ALIASING_H

#include "copy/job.h"

static inline bool spans_meet(const struct job *job, const void *dst, const void *src)
{
    return (uintptr_t)dst - (uintptr_t)src < job->src_bytes ||
           (uintptr_t)src - (uintptr_t)dst < job->dst_bytes;
}

/* mdli_run_job() for all shares, on at most `threads` threads that have ended when it returns. */
mdl_status mdli_run_on_threads(const struct job *job, void *dst, const void *src, size_t threads);

/* For spans that meet: whether a byte may belong to both operands. */
bool mdli_may_overlap(const struct job *job, const void *dst, const void *src);

/* Gives the result of a copy through a temporary, and makes one only if it must. */
mdl_status mdli_run_overlapping(const struct job *job, void *dst, const void *src, size_t threads);

#endif

/* Runs the shares of a job at once. */
#ifndef MDL_COPY_THREADS_H
#define MDL_COPY_THREADS_H

#include "copy/job.h"

/* mdli_run_job() for all shares, on at most `threads` threads that have ended when it returns. */
mdl_status mdli_run_on_threads(const struct job *job, void *dst, const void *src, size_t threads);

#endif

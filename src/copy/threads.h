/* Runs the shares of a piece of work at once. */
#ifndef MDL_COPY_THREADS_H
#define MDL_COPY_THREADS_H

#include "kernels/tuning.h"

/* Calls `work` for each part, on `parts` threads that have ended when it returns; the caller's is
 * one of them. If a thread cannot start, another does its parts, so no part may wait for another.
 */
void mdli_run_parts(void (*work)(void *context, size_t part, size_t parts), void *context,
                    size_t parts);

/* How many threads pay for themselves on `traffic` bytes read and written: from 1 up to `most`. */
static inline size_t mdli_useful_threads(const struct tuning *tuning, uint64_t traffic, size_t most)
{
    return most <= 1 ? 1 : (size_t)MAX(MIN(traffic / tuning->traffic_for_a_thread, most), 1);
}

#endif

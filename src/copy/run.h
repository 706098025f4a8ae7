/* Runs the steps of a job, as they come or as a plan has kept them. */
#ifndef MDL_COPY_RUN_H
#define MDL_COPY_RUN_H

#include "copy/program.h"

/* Copies one share. `program` may be nullptr. All three fail only if a user-defined layout leaves
 * its span. */
mdl_status mdli_run_share(const struct job *job, const struct program *program,
                          const struct buffers *arrays, size_t part, size_t parts);

/* All shares, on as many of `threads` as pay. */
mdl_status mdli_run(const struct job *job, const struct program *program,
                    const struct buffers *arrays, size_t threads);

/* Asks for every offset that a run would, and moves nothing. */
mdl_status mdli_rehearse(const struct job *job);

#endif

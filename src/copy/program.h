/* The steps that a plan keeps, with their strategies chosen. */
#ifndef MDL_COPY_PROGRAM_H
#define MDL_COPY_PROGRAM_H

#include "copy/steps.h"
#include "move/move.h"

struct program;

/* Sets `*out` to nullptr for a job whose steps are too many to keep. Release it with free(). */
mdl_status mdli_compile(const struct job *job, struct program **out);

/* If all that a program does is to move one box from the source, that move. Otherwise nullptr. */
const struct move *mdli_only_move(const struct program *program);

/* Copies share number `part` of `parts`. */
void mdli_run_program(const struct job *job, const struct program *program,
                      const struct buffers *arrays, size_t part, size_t parts);

#endif

/* The step that works for any layouts and options, by listing the offsets of each element. */
#ifndef MDL_COPY_LISTED_H
#define MDL_COPY_LISTED_H

#include "copy/steps.h"

/* Copies share number `part` of `parts`. With no `arrays` it only checks the offsets. It fails only
 * if a user-defined layout leaves its span. */
mdl_status mdli_copy_listed(const struct job *job, const struct step *step,
                            const struct buffers *arrays, size_t part, size_t parts);

#endif

/* The steps of a job in words. */
#ifndef MDL_COPY_DESCRIBE_H
#define MDL_COPY_DESCRIBE_H

#include "copy/job.h"

/* `reused` says whether a plan has kept the steps, as it may then have chosen other strategies. */
void mdli_describe_steps(const struct job *job, bool reused, struct text *text);

#endif

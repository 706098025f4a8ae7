/* The last cut of a lowering: from one patch to its steps. */
#ifndef MDL_COPY_STRIPS_H
#define MDL_COPY_STRIPS_H

#include "copy/steps.h"

struct lowering {
    const struct job *job;
    step_visitor *visit;
    void *context;
    enum source source;
    struct patch patch;
    struct piece dst, src; /* For the patch to point to. */
};

mdl_status mdli_visit_strips(const struct lowering *l);

#endif

/* The examples stop at the first failure. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <mdlayout/mdlayout.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(mdl_status status)
{
    if (status != MDL_OK) {
        (void)fprintf(stderr, "%s\n", mdl_status_message(status));
        exit(EXIT_FAILURE);
    }
}

#endif

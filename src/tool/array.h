/* The layout that was asked for, and the view of it that the options leave. */
#ifndef MDLAYOUT_TOOL_ARRAY_H
#define MDLAYOUT_TOOL_ARRAY_H

#include "request.h"

typedef struct array {
    mdl_mapping *layout;
    view shown;
} array;

/* Returns EXIT_SUCCESS, or complains. `out` starts as zeros, and needs free_array() either way. */
int make_array(const array_request *asked, array *out);

void free_array(array *a);

#endif

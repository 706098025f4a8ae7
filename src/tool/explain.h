/* Says how the library would do a copy. */
#ifndef MDLAYOUT_TOOL_EXPLAIN_H
#define MDLAYOUT_TOOL_EXPLAIN_H

#include "request.h"

/* A destination without a shape gets that of `source`. Returns EXIT_SUCCESS, or complains. */
int explain_copy(request *r, const mdl_mapping *source);

#endif

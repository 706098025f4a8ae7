/* The layouts that a command line can name, and the options that each one takes. */
#ifndef MDLAYOUT_TOOL_LAYOUTS_H
#define MDLAYOUT_TOOL_LAYOUTS_H

#include "request.h"

/* For messages. */
extern const char LAYOUT_NAMES[];

bool is_layout_name(const char *text);

/* Returns EXIT_SUCCESS, or complains. */
int make_layout(const array_request *a, mdl_mapping **out);

#endif

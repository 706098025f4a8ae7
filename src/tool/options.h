/* The command line, read into a request. */
#ifndef MDLAYOUT_TOOL_OPTIONS_H
#define MDLAYOUT_TOOL_OPTIONS_H

#include "format.h"
#include "notation.h"

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2 };
enum { MAX_STEPS = 32 };

typedef enum action {
    SHOW_TEXT,
    SHOW_SVG,
    SHOW_HELP,
    SHOW_VERSION,
    FIND_OFFSET,
    FIND_INDEX
} action;

typedef enum step_kind {
    STEP_SLICE,
    STEP_PERMUTE,
    STEP_TRANSPOSE,
    STEP_RESHAPE,
    STEP_BROADCAST
} step_kind;

/* One view option. */
typedef struct step {
    step_kind kind;
    const char *option, *text; /* As typed, for messages. */
    union {
        subscript selectors;
        int_list numbers;
    };
} step;

typedef struct request {
    mdl_layout_kind kind; /* MDL_LAYOUT_NONE: stride if the strides allow, else stride_relaxed. */
    int_list extents, strides;
    int64_t padding;
    mdl_triangle triangle;
    mdl_order order;
    size_t step_count;
    step steps[MAX_STEPS];
    action action;
    int_list index;
    int64_t offset;
} request;

/* Fills `out`, which starts as zeros. Returns EXIT_SUCCESS, or complains. */
int read_request(int argc, char **argv, request *out);

void write_help(void);

/* Writes one line to stderr, and returns `exit_code`. */
PRINTF_LIKE int complain(int exit_code, const char *format, ...);

#endif

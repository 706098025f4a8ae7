/* What a command line asks for. */
#ifndef MDLAYOUT_TOOL_REQUEST_H
#define MDLAYOUT_TOOL_REQUEST_H

#include "format.h"
#include "parse.h"

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2 };
enum { MAX_VIEWS = 32 };

typedef enum option_id {
    /* These define a layout. */
    OPT_PADDING,
    OPT_STRIDES,
    OPT_LEVELS,
    OPT_TILE,
    OPT_TILE_ORDER,
    OPT_TAG,
    OPT_BANDS,
    OPT_LEADING_DIMENSION,
    OPT_TRANSR,
    OPT_TRIANGLE,
    OPT_ORDER,
    /* These make views, and may be repeated. */
    OPT_SLICE,
    OPT_PERMUTE,
    OPT_TRANSPOSE,
    OPT_RESHAPE,
    OPT_BROADCAST,
    OPT_DIAGONAL,
    OPT_WINDOW,
    /* This belongs to one side of a copy. */
    OPT_TYPE,
    /* The rest concern the whole command. */
    OPT_TO,
    OPT_BEFORE,
    OPT_BORDER,
    OPT_THREADS,
    OPT_SVG,
    OPT_INDEX,
    OPT_OFFSET,
    OPT_HELP,
    OPT_VERSION,
    OPTION_COUNT
} option_id;

typedef uint32_t option_set;
#define ONLY(id) ((option_set)1 << (id))

typedef struct view_option {
    option_id id;
    const char *text; /* As typed, for messages. */
    union {
        subscript selectors;
        int_list numbers;
    };
} view_option;

typedef struct element_type {
    mdl_type type; /* MDL_TYPE_NONE: plain bytes. */
    mdl_byte_order byte_order;
    size_t bytes;
} element_type;

/* A layout and the views of it. Only the fields of the options in `given` are set. */
typedef struct array_request {
    size_t operand_count;
    const char *operands[2];
    const char *layout_name; /* nullptr: the options imply it. */
    bool has_shape;
    int_list extents;

    option_set given;
    int64_t padding, leading_dimension;
    int_list strides, tile, bands;
    level_list levels;
    const char *tag;
    bool transposed;
    mdl_triangle triangle;
    mdl_order order, tile_order;
    bool by_diagonals; /* What --order may say of a band. */
    element_type element;

    size_t view_count;
    view_option views[MAX_VIEWS];
} array_request;

typedef struct request {
    option_set given;
    array_request subject, destination; /* The latter is what follows --to. */
    int_list index, before;
    int64_t offset, threads;
    mdl_border border;
} request;

/* Fills `out`, which starts as zeros. Returns EXIT_SUCCESS, or complains. */
int read_request(int argc, char **argv, request *out);

/* The long name, without its dashes. */
const char *option_name(option_id id);

/* Writes one line to stderr, and returns `exit_code`. */
PRINTF_LIKE int complain(int exit_code, const char *format, ...);

#endif

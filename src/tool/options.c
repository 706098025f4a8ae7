#include "options.h"

#include "parse.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void write_help(void)
{
    (void)fputs("Usage: mdlayout [LAYOUT] SHAPE[:STRIDES] [OPTION]...\n"
                "Show where each element of an array lies in memory.\n"
                "\n"
                "LAYOUT is right (row-major, the default), left (column-major), right_padded,\n"
                "left_padded, stride, stride_relaxed or blas_packed. Write SHAPE and other lists\n"
                "as 3x4, 3,4 or '(3, 4)'.\n"
                "\n"
                "The layout:\n"
                "  -p, --padding=N        start each row (left: column) at a multiple of N\n"
                "      --strides=LIST     the strides, in elements\n"
                "      --triangle=WHICH   blas_packed stores the upper (default) or lower one\n"
                "      --order=ORDER      row (default) or column, for blas_packed and --reshape\n"
                "\n"
                "Views, applied from left to right and drawn inside the layout:\n"
                "  -s, --slice=SLICES     as in Python: 1:,::-2\n"
                "      --permute=AXES     reorder the axes: 2,0,1\n"
                "  -t, --transpose        reverse the axes\n"
                "  -r, --reshape=SHAPE    one extent may be -1\n"
                "  -b, --broadcast=SHAPE  repeat along new axes and axes of extent 1\n"
                "\n"
                "Output, instead of a picture in text:\n"
                "      --svg              a picture in SVG\n"
                "  -i, --index=LIST       the offset of this index\n"
                "  -o, --offset=N         the index at this offset\n"
                "  -h, --help             this help\n"
                "  -V, --version          the version, and the instruction set in use\n"
                "\n"
                "Examples:\n"
                "  mdlayout left 3x4 --padding 4\n"
                "  mdlayout 4x5 --slice 1:,::-2 --svg > view.svg\n"
                "  mdlayout 3x2 --strides=-4,1 --index 2,1\n",
                stdout);
}

int complain(int exit_code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("mdlayout: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    return exit_code;
}

enum { OPT_STRIDES = 128, OPT_TRIANGLE, OPT_ORDER, OPT_PERMUTE, OPT_SVG, OPT_END };

static const char SHORT_OPTIONS[] = "p:s:tr:b:i:o:hV";
static const struct option OPTIONS[] = {
    {"padding", required_argument, NULL, 'p'},
    {"strides", required_argument, NULL, OPT_STRIDES},
    {"triangle", required_argument, NULL, OPT_TRIANGLE},
    {"order", required_argument, NULL, OPT_ORDER},
    {"slice", required_argument, NULL, 's'},
    {"permute", required_argument, NULL, OPT_PERMUTE},
    {"transpose", no_argument, NULL, 't'},
    {"reshape", required_argument, NULL, 'r'},
    {"broadcast", required_argument, NULL, 'b'},
    {"svg", no_argument, NULL, OPT_SVG},
    {"index", required_argument, NULL, 'i'},
    {"offset", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {NULL, 0, NULL, 0},
};

static const char *option_name(int key)
{
    const struct option *known = OPTIONS;
    while (known->name && known->val != key)
        known++;
    return known->name;
}

static bool spells_any(const char *text, const char *const *names)
{
    while (*names && !spells(text, *names))
        names++;
    return *names;
}

#define SPELLS_ANY(text, ...) spells_any(text, (const char *const[]){__VA_ARGS__, NULL})

static bool read_order(const char *text, mdl_order *order)
{
    bool column = SPELLS_ANY(text, "column", "column_major", "col", "col_major", "f", "fortran");
    *order = column ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
    return column || SPELLS_ANY(text, "row", "row_major", "c");
}

static bool read_kind(const char *text, mdl_layout_kind *kind)
{
    for (*kind = MDL_LAYOUT_LEFT; *kind < MDL_LAYOUT_CUSTOM; ++*kind) {
        char in_cpp[32];
        (void)snprintf(in_cpp, sizeof in_cpp, "layout_%s", mdl_kind_name(*kind));
        if (SPELLS_ANY(text, mdl_kind_name(*kind), in_cpp))
            return true;
    }
    mdl_order order = MDL_ROW_MAJOR;
    if (read_order(text, &order)) {
        *kind = order == MDL_ROW_MAJOR ? MDL_LAYOUT_RIGHT : MDL_LAYOUT_LEFT;
        return true;
    }
    *kind = spells(text, "packed") ? MDL_LAYOUT_BLAS_PACKED : MDL_LAYOUT_STRIDE;
    return SPELLS_ANY(text, "packed", "strided");
}

static const char *read_step(request *r, step_kind kind, int key, const char *text)
{
    step *next = &r->steps[r->step_count++];
    next->kind = kind;
    next->option = option_name(key);
    next->text = text;
    if (kind == STEP_TRANSPOSE)
        return NULL;
    return kind == STEP_SLICE ? parse_subscript(text, &next->selectors)
                              : parse_list(text, &next->numbers);
}

/* Returns NULL, or what is wrong with `text`. */
static const char *read_option(request *r, int key, const char *text)
{
    switch (key) {
    case 'p':
        return parse_number(text, &r->padding);
    case OPT_STRIDES:
        return parse_list(text, &r->strides);
    case OPT_TRIANGLE:
        r->triangle = SPELLS_ANY(text, "lower", "l") ? MDL_LOWER : MDL_UPPER;
        return r->triangle == MDL_LOWER || SPELLS_ANY(text, "upper", "u")
                   ? NULL
                   : "expected upper or lower";
    case OPT_ORDER:
        return read_order(text, &r->order) ? NULL : "expected row or column";
    case 's':
        return read_step(r, STEP_SLICE, key, text);
    case OPT_PERMUTE:
        return read_step(r, STEP_PERMUTE, key, text);
    case 't':
        return read_step(r, STEP_TRANSPOSE, key, "");
    case 'r':
        return read_step(r, STEP_RESHAPE, key, text);
    case 'b':
        return read_step(r, STEP_BROADCAST, key, text);
    case 'i':
        r->action = FIND_OFFSET;
        return parse_list(text, &r->index);
    case 'o':
        r->action = FIND_INDEX;
        return parse_number(text, &r->offset);
    default:
        r->action = key == 'h' ? SHOW_HELP : key == 'V' ? SHOW_VERSION : SHOW_SVG;
        return NULL;
    }
}

static int read_operands(request *r, int count, char **operands, bool *given)
{
    if (count == 0 || (count == 1 && read_kind(operands[0], &(mdl_layout_kind){0})))
        return complain(EXIT_USAGE, "a shape is missing, such as 3x4 (see mdlayout --help)");
    if (count > 2 || (count == 2 && !parse_list(operands[0], &r->extents)))
        return complain(EXIT_USAGE, "expected [LAYOUT] SHAPE, with the shape as one argument, "
                                    "such as 3x4");
    if (count == 2 && !read_kind(operands[0], &r->kind))
        return complain(EXIT_USAGE,
                        "unknown layout '%s': expected right, left, right_padded, left_padded, "
                        "stride, stride_relaxed or blas_packed",
                        operands[0]);
    bool has_strides = false;
    const char *error = parse_shape(operands[count - 1], &r->extents, &r->strides, &has_strides);
    if (error)
        return complain(EXIT_USAGE, "shape '%s': %s", operands[count - 1], error);
    if (has_strides && given[OPT_STRIDES])
        return complain(EXIT_USAGE, "the strides are given twice");
    given[OPT_STRIDES] |= has_strides;
    return EXIT_SUCCESS;
}

/* Lets the options complete the layout's name. */
static void infer_kind(request *r, const bool *given)
{
    if (r->kind == MDL_LAYOUT_NONE && !given[OPT_STRIDES])
        r->kind = given[OPT_TRIANGLE] ? MDL_LAYOUT_BLAS_PACKED : MDL_LAYOUT_RIGHT;
    if (given['p'] && r->kind == MDL_LAYOUT_RIGHT)
        r->kind = MDL_LAYOUT_RIGHT_PADDED;
    if (given['p'] && r->kind == MDL_LAYOUT_LEFT)
        r->kind = MDL_LAYOUT_LEFT_PADDED;
}

/* An option that would have no effect is a mistake. */
static int check_combination(const request *r, const bool *given)
{
    bool padded = r->kind == MDL_LAYOUT_LEFT_PADDED || r->kind == MDL_LAYOUT_RIGHT_PADDED;
    bool strided = r->kind == MDL_LAYOUT_NONE || r->kind == MDL_LAYOUT_STRIDE ||
                   r->kind == MDL_LAYOUT_STRIDE_RELAXED;
    bool packed = r->kind == MDL_LAYOUT_BLAS_PACKED;
    const char *name = mdl_kind_name(r->kind == MDL_LAYOUT_NONE ? MDL_LAYOUT_STRIDE : r->kind);
    const int_list *shape = &r->extents;

    if (given['p'] != padded)
        return complain(EXIT_USAGE, "%s %s --padding", name, padded ? "needs" : "takes no");
    if (given[OPT_STRIDES] != strided)
        return complain(EXIT_USAGE, "%s %s --strides", name, strided ? "needs" : "takes no");
    if (given[OPT_TRIANGLE] && !packed)
        return complain(EXIT_USAGE, "%s takes no --triangle", name);
    if (given[OPT_ORDER] && !packed && !given['r'])
        return complain(EXIT_USAGE, "--order is for blas_packed and --reshape; "
                                    "the column-major layout is called left");
    if (strided && r->strides.count != shape->count)
        return complain(EXIT_USAGE, "a shape of rank %zu needs as many strides, not %zu",
                        shape->count, r->strides.count);
    if (packed && shape->count != 1 && (shape->count != 2 || shape->items[0] != shape->items[1]))
        return complain(EXIT_USAGE, "blas_packed needs a square shape, such as 4x4");
    if (given[OPT_SVG] + given['i'] + given['o'] > 1)
        return complain(EXIT_USAGE, "choose one of --svg, --index and --offset");
    return EXIT_SUCCESS;
}

int read_request(int argc, char **argv, request *out)
{
    out->kind = MDL_LAYOUT_NONE;
    bool given[OPT_END] = {false};
    for (int key; (key = getopt_long(argc, argv, SHORT_OPTIONS, OPTIONS, NULL)) != -1;) {
        if (key == '?')
            return complain(EXIT_USAGE, "see mdlayout --help");
        bool is_view = key == 's' || key == OPT_PERMUTE || key == 't' || key == 'r' || key == 'b';
        if (given[key] && !is_view)
            return complain(EXIT_USAGE, "--%s is given twice", option_name(key));
        if (is_view && out->step_count == MAX_STEPS)
            return complain(EXIT_USAGE, "more than %d views", MAX_STEPS);
        given[key] = true;
        const char *error = read_option(out, key, optarg);
        if (error)
            return complain(EXIT_USAGE, "--%s '%s': %s", option_name(key), optarg, error);
        if (out->action == SHOW_HELP || out->action == SHOW_VERSION)
            return EXIT_SUCCESS;
    }
    int exit_code = read_operands(out, argc - optind, argv + optind, given);
    if (exit_code != EXIT_SUCCESS)
        return exit_code;
    infer_kind(out, given);
    return check_combination(out, given);
}

#include "request.h"

#include "layouts.h"
#include "words.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>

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

/* The first dash has getopt return operands in their place among the options. A digit is an option
 * too, so that -3x4 can be taken as the shape that it is. */
static const char SHORT_OPTIONS[] = "-p:s:tr:b:d:w:i:o:hV0::1::2::3::4::5::6::7::8::9::";
enum { OPERAND = 1, FIRST_LONG_ONLY = 256 };

#define OPTION(id, name, argument, letter)                                                         \
    [id] = {name, argument##_argument, nullptr, (letter) ? (letter) : FIRST_LONG_ONLY + (id)}

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    OPTION(OPT_PADDING, "padding", required, 'p'),
    OPTION(OPT_STRIDES, "strides", required, 0),
    OPTION(OPT_LEVELS, "levels", required, 0),
    OPTION(OPT_TILE, "tile", required, 0),
    OPTION(OPT_TILE_ORDER, "tile-order", required, 0),
    OPTION(OPT_TAG, "tag", required, 0),
    OPTION(OPT_BANDS, "bands", required, 0),
    OPTION(OPT_LEADING_DIMENSION, "ld", required, 0),
    OPTION(OPT_TRANSR, "transr", required, 0),
    OPTION(OPT_TRIANGLE, "triangle", required, 0),
    OPTION(OPT_ORDER, "order", required, 0),
    OPTION(OPT_SLICE, "slice", required, 's'),
    OPTION(OPT_PERMUTE, "permute", required, 0),
    OPTION(OPT_TRANSPOSE, "transpose", no, 't'),
    OPTION(OPT_RESHAPE, "reshape", required, 'r'),
    OPTION(OPT_BROADCAST, "broadcast", required, 'b'),
    OPTION(OPT_DIAGONAL, "diagonal", required, 'd'),
    OPTION(OPT_WINDOW, "window", required, 'w'),
    OPTION(OPT_TYPE, "type", required, 0),
    OPTION(OPT_TO, "to", optional, 0),
    OPTION(OPT_BEFORE, "before", required, 0),
    OPTION(OPT_BORDER, "border", required, 0),
    OPTION(OPT_THREADS, "threads", required, 0),
    OPTION(OPT_SVG, "svg", no, 0),
    OPTION(OPT_INDEX, "index", required, 'i'),
    OPTION(OPT_OFFSET, "offset", required, 'o'),
    OPTION(OPT_HELP, "help", no, 'h'),
    OPTION(OPT_VERSION, "version", no, 'V'),
};

const char *option_name(option_id id)
{
    return OPTIONS[id].name;
}

/* The readers of options return nullptr, or what is wrong with `text`. */
static const char *read_array_option(array_request *a, option_id id, const char *text)
{
    switch (id) {
    case OPT_PADDING:
        return parse_number(text, &a->padding);
    case OPT_STRIDES:
        return parse_list(text, &a->strides);
    case OPT_LEVELS:
        return parse_levels(text, &a->levels);
    case OPT_TILE:
        return parse_list(text, &a->tile);
    case OPT_TILE_ORDER:
        return read_order(text, &a->tile_order);
    case OPT_TAG:
        a->tag = text;
        return nullptr;
    case OPT_BANDS:
        return parse_list(text, &a->bands);
    case OPT_LEADING_DIMENSION:
        return parse_number(text, &a->leading_dimension);
    case OPT_TRANSR:
        return read_transr(text, &a->transposed);
    case OPT_TRIANGLE:
        return read_triangle(text, &a->triangle);
    case OPT_ORDER:
        return read_band_order(text, &a->order, &a->by_diagonals);
    default:
        return read_type(text, &a->element);
    }
}

static const char *read_view_option(view_option *v, option_id id, const char *text)
{
    v->id = id;
    v->text = text;
    if (id == OPT_TRANSPOSE)
        return nullptr;
    if (id == OPT_SLICE)
        return parse_subscript(text, &v->selectors);
    const char *error = parse_list(text, &v->numbers);
    if (!error && id == OPT_DIAGONAL && v->numbers.count != 1 && v->numbers.count != 3)
        return "expected a shift, or a shift and two axes";
    return error;
}

static const char *read_command_option(request *r, option_id id, const char *text)
{
    const char *error = nullptr;
    switch (id) {
    case OPT_BEFORE:
        return parse_list(text, &r->before);
    case OPT_BORDER:
        return read_border(text, &r->border);
    case OPT_THREADS:
        error = parse_number(text, &r->threads);
        return error || (r->threads >= 1 && r->threads <= INT32_MAX) ? error
                                                                     : "expected 1 to 2147483647";
    case OPT_INDEX:
        return parse_list(text, &r->index);
    case OPT_OFFSET:
        return parse_number(text, &r->offset);
    default:
        return nullptr;
    }
}

static array_request *current_array(request *r)
{
    return r->given & ONLY(OPT_TO) ? &r->destination : &r->subject;
}

static int add_operand(request *r, const char *text)
{
    array_request *a = current_array(r);
    int_list list;
    if (a->operand_count == 2 || (a->operand_count == 1 && !parse_list(a->operands[0], &list)))
        return complain(EXIT_USAGE, "expected [LAYOUT] SHAPE, with the shape as one argument, "
                                    "such as 3x4");
    a->operands[a->operand_count++] = text;
    return EXIT_SUCCESS;
}

static int add_option(request *r, option_id id, const char *text)
{
    array_request *a = current_array(r);
    option_set *given = id < OPT_TO ? &a->given : &r->given;
    bool is_view = id >= OPT_SLICE && id <= OPT_WINDOW;
    if (*given & ONLY(id) && !is_view)
        return complain(EXIT_USAGE, "--%s is given twice", option_name(id));
    if (is_view && a->view_count == MAX_VIEWS)
        return complain(EXIT_USAGE, "more than %d views", MAX_VIEWS);
    *given |= ONLY(id);
    const char *error = is_view       ? read_view_option(&a->views[a->view_count++], id, text)
                        : id < OPT_TO ? read_array_option(a, id, text)
                                      : read_command_option(r, id, text);
    if (error)
        return complain(EXIT_USAGE, "--%s '%s': %s", option_name(id), text, error);
    return id == OPT_TO && *text ? add_operand(r, text) : EXIT_SUCCESS;
}

/* Tells the layout's name from its shape. Either may be absent. */
static int read_operands(array_request *a)
{
    if (a->operand_count == 0)
        return EXIT_SUCCESS;
    if (is_layout_name(a->operands[0]))
        a->layout_name = a->operands[0];
    else if (a->operand_count == 2 || isalpha((unsigned char)*a->operands[0]))
        return complain(EXIT_USAGE, "unknown layout '%s': expected %s", a->operands[0],
                        LAYOUT_NAMES);
    a->has_shape = a->operand_count == 2 || !a->layout_name;
    if (!a->has_shape)
        return EXIT_SUCCESS;

    const char *shape = a->operands[a->operand_count - 1];
    bool has_strides = false;
    const char *error = parse_shape(shape, &a->extents, &a->strides, &has_strides);
    if (error)
        return complain(EXIT_USAGE, "shape '%s': %s", shape, error);
    if (has_strides && a->given & ONLY(OPT_STRIDES))
        return complain(EXIT_USAGE, "the strides are given twice");
    a->given |= has_strides ? ONLY(OPT_STRIDES) : 0;
    return EXIT_SUCCESS;
}

/* An option that would have no effect is a mistake. */
static int check_combination(const request *r)
{
    if (!r->subject.has_shape)
        return complain(EXIT_USAGE, "a shape is missing, such as 3x4 (see mdlayout --help)");
    option_set outputs =
        r->given & (ONLY(OPT_SVG) | ONLY(OPT_INDEX) | ONLY(OPT_OFFSET) | ONLY(OPT_TO));
    if (outputs & (outputs - 1))
        return complain(EXIT_USAGE, "choose one of --svg, --index, --offset and --to");
    for (option_id id = OPT_TYPE; id <= OPT_THREADS && outputs != ONLY(OPT_TO); id++)
        if ((r->given | r->subject.given) & ONLY(id))
            return complain(EXIT_USAGE, "--%s is for a copy, which needs --to", option_name(id));
    return EXIT_SUCCESS;
}

int read_request(int argc, char **argv, request *out)
{
    int exit_code = EXIT_SUCCESS;
    for (int key;
         !exit_code && (key = getopt_long(argc, argv, SHORT_OPTIONS, OPTIONS, nullptr)) != -1;) {
        option_id id = 0;
        while (id < OPTION_COUNT && OPTIONS[id].val != key)
            id++;
        if (id < OPTION_COUNT)
            exit_code = add_option(out, id, OPTIONS[id].has_arg && optarg ? optarg : "");
        else if (key == OPERAND || isdigit(key))
            exit_code = add_operand(out, argv[optind - 1]);
        else
            exit_code = complain(EXIT_USAGE, "see mdlayout --help");
        if (id == OPT_HELP || id == OPT_VERSION)
            return exit_code;
    }
    while (!exit_code && optind < argc) /* What follows "--". */
        exit_code = add_operand(out, argv[optind++]);
    if (!exit_code)
        exit_code = read_operands(&out->subject);
    if (!exit_code)
        exit_code = read_operands(&out->destination);
    return exit_code ? exit_code : check_combination(out);
}

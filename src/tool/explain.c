#include "explain.h"

#include "array.h"
#include "picture.h"

#include <stdlib.h>
#include <string.h>

static const char STEP_SEPARATOR[] = "; ";

/* A side without a type has the other's, in this CPU's byte order. */
static element_type type_of(const array_request *side, const array_request *other)
{
    if (side->given & ONLY(OPT_TYPE))
        return side->element;
    if (other->given & ONLY(OPT_TYPE))
        return (element_type){.type = other->element.type, .bytes = other->element.bytes};
    return (element_type){.type = MDL_TYPE_FLOAT32, .bytes = mdl_type_size(MDL_TYPE_FLOAT32)};
}

static void write_side(const char *role, const mdl_mapping *m, element_type element)
{
    static const char *const orders[] = {[MDL_NATIVE_ENDIAN] = "",
                                         [MDL_LITTLE_ENDIAN] = "little-endian ",
                                         [MDL_BIG_ENDIAN] = "big-endian "};
    char description[DESCRIPTION_SIZE];
    mdl_describe(m, description, sizeof description);
    printf("%-4s %s, ", role, description);
    if (element.type == MDL_TYPE_NONE)
        printf("%zu-byte elements\n", element.bytes);
    else
        printf("%s%s\n", orders[element.byte_order], mdl_type_name(element.type));
}

static void write_steps(const char *steps)
{
    printf("\nsteps on this CPU, with axes as extent (to <- from strides in bytes):\n");
    for (size_t number = 1; steps; number++) {
        const char *end = strstr(steps, STEP_SEPARATOR);
        printf("%3zu. %.*s\n", number, (int)(end ? (size_t)(end - steps) : strlen(steps)), steps);
        steps = end ? end + strlen(STEP_SEPARATOR) : nullptr;
    }
}

static int explain(const request *r, const mdl_mapping *destination, const mdl_mapping *source)
{
    element_type to = type_of(&r->destination, &r->subject);
    element_type from = type_of(&r->subject, &r->destination);
    if ((!to.type || !from.type) && (to.type != from.type || to.bytes != from.bytes))
        return complain(EXIT_USAGE, "--type: plain bytes cannot be converted; name both types");
    bool is_placed = r->given & ONLY(OPT_BEFORE);
    if (is_placed && r->before.count != mdl_rank(destination))
        return complain(EXIT_USAGE, "--before: rank %zu needs as many coordinates, not %zu",
                        mdl_rank(destination), r->before.count);

    mdl_copy_options options = {
        .struct_size = sizeof options,
        .dst_type = to.type,
        .src_type = from.type,
        .dst_byte_order = to.byte_order,
        .src_byte_order = from.byte_order,
        .border = r->border,
        .before = is_placed ? r->before.items : nullptr,
        .threads = (size_t)r->threads,
    };
    mdl_plan *plan = nullptr;
    mdl_status status = mdl_plan_copy_with(destination, source, to.bytes, &options, &plan);
    if (status != MDL_OK)
        return complain(EXIT_REFUSED, "cannot plan the copy: %s", mdl_status_message(status));
    size_t size = mdl_plan_describe(plan, nullptr, 0) + 1;
    char *steps = malloc(size);
    if (steps)
        mdl_plan_describe(plan, steps, size);
    mdl_plan_free(plan);
    if (!steps)
        return complain(EXIT_REFUSED, "%s", mdl_status_message(MDL_ERROR_OUT_OF_MEMORY));
    write_side("from", source, from);
    write_side("to", destination, to);
    write_steps(steps);
    free(steps);
    return EXIT_SUCCESS;
}

int explain_copy(request *r, const mdl_mapping *source)
{
    int_list *extents = &r->destination.extents;
    if (!r->destination.has_shape)
        for (extents->count = 0; extents->count < mdl_rank(source); extents->count++)
            extents->items[extents->count] = mdl_extents(source)[extents->count];
    array destination = {};
    int exit_code = make_array(&r->destination, &destination);
    if (exit_code == EXIT_SUCCESS)
        exit_code = explain(r, destination.shown.mapping, source);
    free_array(&destination);
    return exit_code;
}

#include "kernels/converter.h"

#include <string.h>

enum { BETWEEN_BYTES = 1024 };

/* A chain being built. */
struct route {
    struct converter *converter;
    const struct conversion_steps *steps;
    mdl_type type; /* Where it has got to. */
    size_t narrowest, widest_between;
};

static inline void append(struct route *route, conversion_step *step, mdl_type result)
{
    if (route->converter->length)
        route->widest_between = MAX(route->widest_between, type_bytes(route->type));
    route->narrowest = MIN(route->narrowest, type_bytes(result));
    route->converter->steps[route->converter->length++] = step;
    route->type = result;
}

static void swap_bytes(struct route *route)
{
    static const mdl_type by_width[] = {
        [2] = MDL_TYPE_UINT16, [4] = MDL_TYPE_UINT32, [8] = MDL_TYPE_UINT64};
    append(route, route->steps->swap[by_width[type_bytes(route->type)]], route->type);
}

static void route_integers(struct route *route, mdl_type to, bool clamps)
{
    const mdl_type from = route->type;
    struct step_options *options = &route->converter->options;
    options->lowest = (uint64_t)MAX(lowest_integer(from), lowest_integer(to));
    options->highest = MIN(highest_integer(from), highest_integer(to));
    if (clamps && options->highest - options->lowest !=
                      highest_integer(from) - (uint64_t)lowest_integer(from))
        append(route, route->steps->plain[from][from], from);
    const bool widens = type_bytes(to) > type_bytes(from);
    if (type_bytes(to) != type_bytes(from))
        append(route, route->steps->plain[widens ? from : unsigned_type(from)][unsigned_type(to)],
               to);
}

/* Every type on the way holds the source exactly, or else finely enough for a float16. */
static void route_reals(struct route *route, mdl_type to)
{
    while (route->type != to) {
        const mdl_type from = to == MDL_TYPE_BOOL ? unsigned_type(route->type) : route->type;
        mdl_type next = to;
        if (!route->steps->plain[from][to])
            next = type_bytes(from) <= 2 ? MDL_TYPE_FLOAT32 : MDL_TYPE_FLOAT64;
        append(route, route->steps->plain[from][next], next);
    }
}

/* Scaling is part of the step into the scaling type, or of the step out of it, if it can be. */
static void route_scaling(struct route *route, mdl_type to, mdl_type working)
{
    for (int attempt = 0;; attempt++) {
        const mdl_type from = attempt < 2 ? route->type : working;
        const mdl_type next = attempt % 2 ? working : to;
        if (route->steps->scaled[from][next] && scaling_type(next, from) == working) {
            route_reals(route, from);
            append(route, route->steps->scaled[from][next], next);
            return;
        }
    }
}

static void route_values(struct route *route, const struct conversion *conversion)
{
    const mdl_type to = real_type(conversion->dst_type);
    const bool from_bool = route->type == MDL_TYPE_BOOL;
    const bool scales = conversion->scale || conversion->bias;
    conversion_step *from_bool_directly = route->steps->plain[MDL_TYPE_BOOL][unsigned_type(to)];
    if (from_bool && from_bool_directly && !scales)
        append(route, from_bool_directly, to);
    else if (from_bool && (scales || to != MDL_TYPE_BOOL))
        append(route, route->steps->plain[MDL_TYPE_UINT8][MDL_TYPE_BOOL], MDL_TYPE_UINT8);
    if (scales) {
        const mdl_type working = scaling_type(conversion->dst_type, conversion->src_type);
        route->converter->factor_bytes = type_bytes(working);
        route_scaling(route, to, working);
    }
    if (is_integer(route->type) && is_integer(to))
        route_integers(route, to, !conversion->truncates && !from_bool);
    else
        route_reals(route, to);
}

bool mdli_plan_converter(struct converter *converter, const struct conversion *conversion,
                         const struct tier *tier)
{
    const bool halved = is_complex(conversion->src_type);
    converter->tier = tier;
    converter->scale = conversion->scale;
    converter->bias = conversion->bias;
    converter->length = converter->factor_bytes = 0;
    converter->numbers_per_element = 1 + (size_t)halved;
    converter->dst_bytes = conversion->dst_bytes >> halved;
    converter->src_bytes = conversion->src_bytes >> halved;
    converter->dst_log = log2_up(conversion->dst_bytes);
    converter->src_log = log2_up(conversion->src_bytes);
    converter->options = (struct step_options){.truncates = conversion->truncates};
    struct route route = {.converter = converter,
                          .steps = tier->conversion_steps,
                          .type = real_type(conversion->src_type),
                          .narrowest = SIZE_MAX,
                          .widest_between = 1};
    const bool swaps_source = conversion->src_swapped && converter->src_bytes > 1;
    if (swaps_source)
        swap_bytes(&route);
    route_values(&route, conversion);
    if (conversion->dst_swapped && converter->dst_bytes > 1) {
        if (swaps_source && converter->length == 1)
            converter->length = 0;
        else
            swap_bytes(&route);
    }
    if (is_complex(conversion->dst_type) && !halved)
        append(&route, route.steps->plain[route.type][conversion->dst_type], conversion->dst_type);
    const bool may_pick = conversion->src_type <= MDL_TYPE_UINT16 &&
                          is_float(conversion->dst_type) && !conversion->dst_swapped;
    converter->pick =
        may_pick ? route.steps->picked[conversion->src_type][conversion->dst_type] : nullptr;
    converter->block = step_block(tier->vector_bytes, route.narrowest);
    converter->chunk = (size_t)BETWEEN_BYTES >> log2_up(route.widest_between);
    return converter->length > 0;
}

static inline const char *padded(char *block, size_t block_bytes, const char *items, size_t bytes)
{
    memset(block, 0, block_bytes);
    return memcpy(block, items, bytes);
}

void mdli_convert_few(const struct converter *converter, char *dst, const char *src, size_t count,
                      const struct step_options *given)
{
    /* Only a block of complex numbers needs more than half a buffer, and by then it is scaled. */
    enum { BLOCK_BYTES = MAX_VECTOR_BYTES * sizeof(double) };
    alignas(LINE_BYTES) char buffers[2][2 * BLOCK_BYTES];
    const size_t block = converter->block, width = converter->factor_bytes;
    struct step_options options = *given;
    if (given->factors == LISTED_PAIRS) {
        options.scales =
            padded(buffers[0] + BLOCK_BYTES, block * width, given->scales, count * width);
        options.biases =
            padded(buffers[1] + BLOCK_BYTES, block * width, given->biases, count * width);
    }
    const char *numbers =
        padded(buffers[1], block * converter->src_bytes, src, count * converter->src_bytes);
    for (size_t k = 0; k < converter->length; k++) {
        char *next = buffers[k % 2];
        converter->steps[k](next, numbers, block, &options);
        numbers = next;
    }
    memcpy(dst, numbers, count * converter->dst_bytes);
}

/* Steps back up to get whole and aligned blocks, which in place would convert some numbers twice.
 * So the two ends are pieces of their own. */
static size_t piece_in_place(const struct converter *converter, const char *numbers, size_t left)
{
    const size_t head = -(uintptr_t)numbers % LINE_BYTES >> log2_up(converter->dst_bytes);
    const size_t piece = head ? MIN(head, left) : left;
    return piece < converter->block ? piece : piece & -converter->block;
}

/* It ends where a line does, and leaves a block at least. */
static size_t piece_of_chain(const struct converter *converter, const char *dst, size_t left)
{
    const size_t misalignment = (uintptr_t)dst % LINE_BYTES >> log2_up(converter->dst_bytes);
    return left <= converter->chunk ? left
                                    : MIN(converter->chunk - misalignment, left - converter->block);
}

static void run_chain(const struct converter *converter, char *dst, const char *src, size_t count,
                      struct step_options *options)
{
    alignas(LINE_BYTES) char between[2][BETWEEN_BYTES];
    const size_t last = converter->length - 1;
    const ptrdiff_t dst_ahead = options->dst_ahead, src_ahead = options->src_ahead;
    for (size_t k = 0; k <= last; k++) {
        options->dst_ahead = k == last ? dst_ahead : 0;
        converter->steps[k](k == last ? dst : between[k % 2], src, count, options);
        options->src_ahead = 0;
        src = between[k % 2];
    }
    options->src_ahead = src_ahead;
}

void mdli_convert_in_pieces(const struct converter *converter, char *dst, const char *src,
                            size_t count, const struct step_options *given)
{
    struct step_options options = *given;
    for (size_t length; count > 0; count -= length) {
        length = converter->length > 1 ? piece_of_chain(converter, dst, count)
                                       : piece_in_place(converter, dst, count);
        if (length < converter->block)
            mdli_convert_few(converter, dst, src, length, &options);
        else
            run_chain(converter, dst, src, length, &options);
        dst += length * converter->dst_bytes;
        src += length * converter->src_bytes;
        if (options.factors == LISTED_PAIRS) {
            options.scales += length * converter->factor_bytes;
            options.biases += length * converter->factor_bytes;
        }
    }
}

#include "convert/check.h"

#include <string.h>

#include "kernels/conversion_types.h"

static bool is_swapped(mdl_byte_order order)
{
    return order == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? MDL_LITTLE_ENDIAN : MDL_BIG_ENDIAN);
}

struct conversion conversion_of(const mdl_copy_options *options)
{
    return (struct conversion){.dst_bytes = mdl_type_size(options->dst_type),
                               .src_bytes = mdl_type_size(options->src_type),
                               .converts = true,
                               .dst_type = options->dst_type,
                               .src_type = options->src_type,
                               .dst_swapped = is_swapped(options->dst_byte_order),
                               .src_swapped = is_swapped(options->src_byte_order),
                               .truncates = options->rounding == MDL_TRUNCATE,
                               .scale = options->scale,
                               .bias = options->bias};
}

/* A few leading bits, or none, or all; then a tie at any place, or a near miss of one. */
static uint64_t roll_fraction(dice *d)
{
    static const int places[] = {7, 10, 23, 52}; /* Where each float's fraction ends. */
    const int place = one_in(d, 2) ? places[pick(d, COUNT_OF(places))] : (int)roll(d, 0, 62);
    const uint64_t tie = UINT64_C(1) << (63 - place);
    const uint64_t heads[] = {0, UINT64_MAX, random_next(&d->seed), random_next(&d->seed)};
    const uint64_t tails[] = {0, tie, tie, tie - 1, tie | tie >> pick(d, 64), UINT64_MAX, heads[3]};
    return (heads[pick(d, 3)] & -(2 * tie)) | (tails[pick(d, COUNT_OF(tails))] & (2 * tie - 1));
}

static uint64_t roll_integer(dice *d, int bits)
{
    const uint64_t size = (roll_fraction(d) >> 1 | UINT64_C(1) << 63) >> roll(d, 64 - bits, 63);
    return (one_in(d, 2) ? size : -size) + (one_in(d, 3) ? (uint64_t)roll(d, -1, 1) : 0);
}

static uint64_t roll_float(dice *d, int bits, int fraction_bits)
{
    /* Where some type's range or precision ends. */
    static const int edges[] = {-1023, -149, -133, -126, -24, -14, -1,  7,
                                15,    23,   31,   52,   63,  127, 1024};
    const int64_t highest = (INT64_C(1) << (bits - 1 - fraction_bits)) - 1;
    const int64_t exponent =
        highest / 2 +
        (one_in(d, 3) ? roll(d, -160, 130) : edges[pick(d, COUNT_OF(edges))] + roll(d, -2, 2));
    const uint64_t biased = (uint64_t)(exponent < 0 ? 0 : exponent > highest ? highest : exponent);
    return ((uint64_t)one_in(d, 2) << (bits - 1) | biased << fraction_bits |
            roll_fraction(d) >> (64 - fraction_bits)) +
           one_in(d, 8);
}

void roll_element(dice *d, mdl_type type, void *element)
{
    const size_t bytes = type_bytes(real_type(type));
    for (size_t at = 0; at < type_bytes(type); at += bytes) {
        const uint64_t bits = real_type(type) == MDL_TYPE_FLOAT32 ? roll_float(d, 32, 23)
                              : real_type(type) == MDL_TYPE_FLOAT64
                                  ? roll_float(d, 64, 52)
                                  : roll_integer(d, 8 * (int)bytes);
        const size_t low_end = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof bits - bytes : 0;
        memcpy((char *)element + at, (const char *)&bits + low_end, bytes);
    }
}

mdl_copy_options roll_types(dice *d)
{
    mdl_copy_options options = {.src_type = (mdl_type)roll(d, MDL_TYPE_BOOL, TYPES - 1)};
    options.dst_type =
        (mdl_type)roll(d, is_complex(options.src_type) ? REAL_TYPES : MDL_TYPE_BOOL, TYPES - 1);
    options.dst_byte_order = (mdl_byte_order)pick(d, 3);
    options.src_byte_order = (mdl_byte_order)pick(d, 3);
    options.rounding = (mdl_rounding)pick(d, 2);
    return options;
}

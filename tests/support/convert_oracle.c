/* Each number is decoded to sign * mantissa * 2^exponent, exactly, and encoded with one rounding.
 */
#include "support/convert_oracle.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct format {
    enum { BOOLEAN, SIGNED, UNSIGNED, FLOATING } family;
    int bits, fraction_bits, halves;
} format;

static const format formats[] = {
    [MDL_TYPE_BOOL] = {BOOLEAN, 8, 0, 1},          [MDL_TYPE_INT8] = {SIGNED, 8, 0, 1},
    [MDL_TYPE_UINT8] = {UNSIGNED, 8, 0, 1},        [MDL_TYPE_INT16] = {SIGNED, 16, 0, 1},
    [MDL_TYPE_UINT16] = {UNSIGNED, 16, 0, 1},      [MDL_TYPE_INT32] = {SIGNED, 32, 0, 1},
    [MDL_TYPE_UINT32] = {UNSIGNED, 32, 0, 1},      [MDL_TYPE_INT64] = {SIGNED, 64, 0, 1},
    [MDL_TYPE_UINT64] = {UNSIGNED, 64, 0, 1},      [MDL_TYPE_FLOAT16] = {FLOATING, 16, 10, 1},
    [MDL_TYPE_BFLOAT16] = {FLOATING, 16, 7, 1},    [MDL_TYPE_FLOAT32] = {FLOATING, 32, 23, 1},
    [MDL_TYPE_FLOAT64] = {FLOATING, 64, 52, 1},    [MDL_TYPE_COMPLEX64] = {FLOATING, 32, 23, 2},
    [MDL_TYPE_COMPLEX128] = {FLOATING, 64, 52, 2},
};

typedef struct number {
    enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
    bool negative;
    uint64_t mantissa; /* A NaN's payload lies at the top. */
    int exponent;
} number;

static uint64_t ones(int count)
{
    return count == 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static number decode(uint64_t bits, format f)
{
    const bool top = bits >> (f.bits - 1);
    if (f.family == BOOLEAN)
        return (number){.mantissa = bits != 0};
    if (f.family == SIGNED && top)
        return (number){.negative = true, .mantissa = -bits & ones(f.bits)};
    if (f.family != FLOATING)
        return (number){.mantissa = bits};
    const int highest = (int)ones(f.bits - 1 - f.fraction_bits);
    const int biased = (int)(bits >> f.fraction_bits & (uint64_t)highest);
    const uint64_t fraction = bits & ones(f.fraction_bits);
    if (biased == highest)
        return (number){.kind = fraction ? NOT_A_NUMBER : INFINITE,
                        .negative = top,
                        .mantissa = fraction << (64 - f.fraction_bits)};
    return (number){.negative = top,
                    .mantissa = fraction | (uint64_t)(biased != 0) << f.fraction_bits,
                    .exponent = (biased ? biased : 1) - highest / 2 - f.fraction_bits};
}

/* The magnitude in whole units of 2^exponent, which must fit. */
static uint64_t units_of(number n, int exponent, bool truncates)
{
    const int shift = exponent - n.exponent;
    if (n.mantissa == 0 || shift > 64)
        return 0;
    if (shift <= 0)
        return n.mantissa << -shift;
    const uint64_t whole = shift == 64 ? 0 : n.mantissa >> shift;
    const uint64_t rest = n.mantissa & ones(shift);
    const uint64_t half = UINT64_C(1) << (shift - 1);
    return whole + (!truncates && (rest > half || (rest == half && whole % 2)));
}

/* The least e with magnitude < 2^e. */
static int order_of(number n)
{
    return n.mantissa ? 64 - __builtin_clzll(n.mantissa) + n.exponent : -10000;
}

static uint64_t encode_float(number n, format f)
{
    const int highest = (int)ones(f.bits - 1 - f.fraction_bits);
    const uint64_t sign = (uint64_t)n.negative << (f.bits - 1);
    const uint64_t infinity = (uint64_t)highest << f.fraction_bits;
    if (n.kind == NOT_A_NUMBER)
        return sign | infinity | (n.mantissa | UINT64_C(1) << 63) >> (64 - f.fraction_bits);
    int biased = order_of(n) - 1 + highest / 2;
    if (n.kind == INFINITE || biased >= highest)
        return sign | infinity;
    if (biased < 1)
        biased = 1;
    /* The leading bit adds the missing 1 to the exponent, and a carry adds another. */
    return sign | (((uint64_t)(biased - 1) << f.fraction_bits) +
                   units_of(n, biased - highest / 2 - f.fraction_bits, false));
}

static uint64_t encode_integer(number n, format f, bool truncates, bool wraps)
{
    if (n.kind == NOT_A_NUMBER)
        return 0;
    uint64_t size = n.kind == INFINITE || order_of(n) > 64 ? UINT64_MAX : units_of(n, 0, truncates);
    uint64_t limit = n.negative ? 0 : ones(f.bits);
    if (f.family == SIGNED)
        limit = ones(f.bits - 1) + n.negative;
    if (size > limit && !wraps)
        size = limit;
    return n.negative ? -size : size;
}

static number of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return decode(bits, formats[MDL_TYPE_FLOAT64]);
}

/* The nearest value of a format, as a double. */
static double nearest(number n, format f)
{
    const uint64_t bits = encode_float(decode(encode_float(n, f), f), formats[MDL_TYPE_FLOAT64]);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* a * b + c, where one of the two operations is exact. The x87 would round the other twice. */
static double rounded_once(double a, double b, double c)
{
    volatile double factor = b, addend = c;
    return FLT_EVAL_METHOD == 2 ? fma(a, factor, addend) : a * factor + addend;
}

/* A double is so wide that a sum or product of floats may be rounded to it first. */
static number scale(number n, format work, const double *factor, const double *addend)
{
    double x = nearest(n, work);
    if (factor)
        x = nearest(of_double(rounded_once(x, nearest(of_double(*factor), work), -0.0)), work);
    if (addend)
        x = nearest(of_double(rounded_once(x, 1, nearest(of_double(*addend), work))), work);
    return isnan(x) ? (number){.kind = NOT_A_NUMBER} : of_double(x);
}

static bool is_narrow(mdl_type type)
{
    return type == MDL_TYPE_FLOAT32 || formats[type].bits <= 16;
}

static uint64_t convert_half(uint64_t bits, const mdl_copy_options *options, size_t position,
                             bool imaginary)
{
    const format to = formats[options->dst_type], from = formats[options->src_type];
    const bool scaled = options->scale || options->bias;
    const bool truncates = options->rounding == MDL_TRUNCATE;
    if (!scaled && to.family == from.family && to.bits == from.bits &&
        to.fraction_bits == from.fraction_bits)
        return bits;
    if (!scaled && options->src_type == MDL_TYPE_BFLOAT16 && to.fraction_bits == 23)
        return bits << 16;
    number n = decode(bits, from);
    if (scaled) {
        const bool narrow = is_narrow(options->dst_type) && is_narrow(options->src_type);
        n = scale(n, formats[narrow ? MDL_TYPE_FLOAT32 : MDL_TYPE_FLOAT64],
                  options->scale ? options->scale + position : nullptr,
                  options->bias && !imaginary ? options->bias + position : nullptr);
    }
    if (to.family == BOOLEAN)
        return n.kind != FINITE || n.mantissa != 0;
    if (to.family == FLOATING)
        return encode_float(n, to);
    return encode_integer(n, to, truncates, truncates && !scaled && from.family != FLOATING);
}

/* Where byte number `significance` of a half lies in its element. */
static int place_of(int significance, int half, format f, mdl_byte_order order)
{
    const bool big = order == MDL_NATIVE_ENDIAN ? __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
                                                : order == MDL_BIG_ENDIAN;
    return half * f.bits / 8 + (big ? f.bits / 8 - 1 - significance : significance);
}

void convert_by_oracle(void *dst, const void *src, const mdl_copy_options *options,
                       size_t scale_position)
{
    const format to = formats[options->dst_type], from = formats[options->src_type];
    uint64_t halves[2] = {0, 0};
    for (int half = 0; half < from.halves; half++) {
        uint64_t bits = 0;
        for (int k = 0; k < from.bits / 8; k++)
            bits |=
                (uint64_t)((const uint8_t *)src)[place_of(k, half, from, options->src_byte_order)]
                << 8 * k;
        halves[half] = convert_half(bits, options, scale_position, half);
    }
    for (int half = 0; half < to.halves; half++)
        for (int k = 0; k < to.bits / 8; k++)
            ((uint8_t *)dst)[place_of(k, half, to, options->dst_byte_order)] =
                (uint8_t)(halves[half] >> 8 * k);
}

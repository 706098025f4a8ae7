/* The steps of conversions. All share one body, which loads numbers into lanes of a working type,
 * scales them if asked to, and packs them into the destination's type:
 *
 *     uint8 -> float lanes -> * scale + bias -> float16
 *
 * Two devices recur. Adding 1.5 * 2^52 to a small double rounds it to an integer, which then stands
 * in the sum's low bits. And a number that is first rounded to odd, by setting its last kept bit if
 * any dropped bit was set, rounds to any width two bits shorter just as the original would. */
#include "kernels/loops.h"
#include "kernels/vec_numbers.h"

#include "base/arithmetic.h"

#define F16 MDL_TYPE_FLOAT16
#define BF16 MDL_TYPE_BFLOAT16
#define F32 MDL_TYPE_FLOAT32
#define F64 MDL_TYPE_FLOAT64

SPECIALISED vec add_double(vec v, double addend)
{
    return vec_add_real(v, vec_repeat_real(addend, 8), 8);
}

SPECIALISED vec round_to_odd(vec v, int dropped_bits)
{
    const uint64_t dropped = (UINT64_C(1) << dropped_bits) - 1;
    return (v | ((v & dropped) + dropped)) & ~dropped;
}

SPECIALISED vec load_floats(const char *src, mdl_type type)
{
    if (type == F16)
        return vec_load_halves_as_floats(src);
    const vec v = vec_load_extended(src, type_bytes(type), 4, is_signed(type));
    if (type == MDL_TYPE_UINT32) {
        const vec high = vec_floats_from_int32(vec_shift_down_32(v, 16));
        return vec_add_real(vec_multiply_real(high, vec_repeat_real(0x1p16, 4), 4),
                            vec_floats_from_int32(v & vec_repeat(0xffff, 4)), 4);
    }
    return type == F32 ? v : type == BF16 ? v << 16 : vec_floats_from_int32(v);
}

SPECIALISED vec load_doubles(const char *src, mdl_type type, bool rounds_again)
{
    if (type == F32)
        return vec_load_floats_as_doubles(src);
    vec v = vec_load_extended(src, type_bytes(type), 8, is_signed(type));
    if (type == F64)
        return v;
    if (type_bytes(type) < 8)
        return add_double(v + vec_repeat_real(0x1.8p52, 8), -0x1.8p52);
    if (rounds_again) {
        const vec excess = (v + ((uint64_t)is_signed(type) << 52)) >> 53;
        v = vec_select(vec_equal(excess, vec_of(0), 8), v, round_to_odd(v, 11));
    }
    /* Each half goes into the low bits of a double of its own. Only their sum is rounded. */
    const double offset = 0x1p84 + (is_signed(type) ? 0x1p63 : 0);
    const vec high = add_double(v >> 32 ^ vec_repeat_real(offset, 8), -offset - 0x1p52);
    return vec_add_real(high, (v & UINT32_MAX) | vec_repeat_real(0x1p52, 8), 8);
}

SPECIALISED vec int64_from_doubles(vec v)
{
    const vec high = add_double(v, 0x1.8p84);
    const vec rest = vec_add_real(v, add_double(high, -0x1.8p84) ^ UINT64_C(1) << 63, 8);
    return (high << 32) + add_double(rest, 0x1.8p52) - vec_repeat_real(0x1.8p52, 8);
}

SPECIALISED vec integers_from_reals(vec v, size_t width, mdl_type type, bool truncates)
{
    /* If the type fills the lane, its highest value is no real: the last real below stands in. */
    const bool fills = type_bytes(type) == width;
    const vec highest = vec_repeat_real((double)highest_integer(type), width);
    const vec top = fills ? highest - vec_repeat(1, width) : highest;
    const vec beyond = fills ? vec_less_real(top, v, width) : vec_of(0);
    if (is_signed(type))
        v &= ~vec_is_nan(v, width);
    v = vec_clamp_real(v, vec_repeat_real((double)lowest_integer(type), width), top, width);
    if (width == 8) {
        v = truncates ? vec_truncate_doubles(v) : v;
        v = fills ? int64_from_doubles(v) : add_double(v, 0x1.8p52);
    } else if (type == MDL_TYPE_UINT32) {
        const vec large = vec_less_real(vec_repeat_real(0x1p31 - 128, 4), v, 4);
        v = vec_add_real(v, large & vec_repeat_real(-0x1p32, 4), 4);
        v = vec_int32_from_floats(v, truncates);
    } else {
        v = vec_int32_from_floats(v, truncates);
    }
    return v | (beyond & vec_repeat(highest_integer(type), width));
}

SPECIALISED vec bfloats_from_floats(vec v)
{
    return vec_select(vec_is_nan(v, 4), v >> 16 | vec_repeat(0x40, 4), vec_round_off_32(v, 16));
}

/* CPUs disagree on which NaN arithmetic gives, so any that could be stored is replaced. */
SPECIALISED vec scale(vec v, size_t width, bool keeps_nan, const struct step_options *options,
                      size_t at)
{
    const bool listed = options->scales;
    v = vec_multiply_real(
        v, listed ? vec_load(options->scales + at) : vec_repeat_real(options->scale, width), width);
    v = vec_add_real(
        v, listed ? vec_load(options->biases + at) : vec_repeat_real(options->bias, width), width);
    const vec quiet = vec_repeat(width == 4 ? 0x7fc00000 : 0x7ff8000000000000, width);
    return keeps_nan ? vec_select(vec_is_nan(v, width), quiet, v) : v;
}

SPECIALISED vec integer_lanes(const char *src, size_t width, mdl_type to, mdl_type from,
                              const struct step_options *options)
{
    vec v = vec_load_extended(src, type_bytes(from), width, is_signed(from));
    if (to == MDL_TYPE_BOOL) {
        v &= vec_repeat(UINT64_MAX >> (64 - 8 * width + is_float(from)), width);
        return ~vec_equal(v, vec_of(0), width) & vec_repeat(1, width);
    }
    if (to != from)
        return v;
    const vec low = vec_repeat(options->lowest, width), high = vec_repeat(options->highest, width);
    if (is_signed(from))
        v = vec_select(vec_less(v, low, width, true), low, v);
    return vec_select(vec_less(high, v, width, is_signed(from)), high, v);
}

/* The working type, or MDL_TYPE_NONE for integers as wide as the wider side. */
SPECIALISED mdl_type working_type(mdl_type to, mdl_type from, bool scaled)
{
    if (scaled)
        return scaling_type(to, from);
    if (to == MDL_TYPE_BOOL || (is_integer(to) && is_integer(from)))
        return MDL_TYPE_NONE;
    return MAX(type_bytes(to), type_bytes(from)) == 8 ? F64 : F32;
}

/* One vector of the destination. `at` is where its scale and bias start, in bytes. */
SPECIALISED vec convert_vector(const char *src, mdl_type to, mdl_type from, bool scaled,
                               const struct step_options *options, size_t at)
{
    const mdl_type working = working_type(to, from, scaled);
    const size_t bytes = type_bytes(to);
    const size_t width = working ? type_bytes(working) : MAX(bytes, type_bytes(from));
    vec v[8];
    EACH (k, width / bytes) {
        const char *part = src + k * (VEC_BYTES / width) * type_bytes(from);
        v[k] = working == F32   ? load_floats(part, from)
               : working == F64 ? load_doubles(part, from, !scaled && to != F64)
                                : integer_lanes(part, width, to, from, options);
        if (scaled)
            v[k] = scale(v[k], width, is_float(to), options, at + k * VEC_BYTES);
        if (working && is_integer(to))
            v[k] = integers_from_reals(v[k], width, to, options->truncates);
        if (working == F64 && (to == F16 || to == BF16))
            v[k] = round_to_odd(v[k], 40); /* Few enough bits to be exact as a tiny float, too. */
    }
    EACH (round, (size_t)__builtin_ctzll(width / bytes)) {
        EACH (k, (width >> round) / bytes / 2) {
            const vec a = v[2 * k], b = v[2 * k + 1];
            v[k] = !is_float(to)         ? vec_narrow(a, b, width >> round)
                   : width >> round == 8 ? vec_floats_from_doubles(a, b)
                   : to == F16           ? vec_halves_from_floats(a, b)
                               : vec_narrow(bfloats_from_floats(a), bfloats_from_floats(b), 4);
        }
    }
    return v[0];
}

enum action { CONVERT, SCALE, SWAP };

/* The last block backs up, so there is no partial one. */
SPECIALISED void run_step(char *dst, const char *src, size_t count, struct step_options options,
                          mdl_type to, mdl_type from, enum action action)
{
    const size_t block = step_block(VEC_BYTES, type_bytes(to));
    const size_t lanes = VEC_BYTES / type_bytes(to);
    for (size_t first = 0; first != count;) {
        first = MIN(first, count - block);
        do {
            EACH (line, (block * type_bytes(from) + LINE_BYTES - 1) / LINE_BYTES)
                prefetch(src + first * type_bytes(from) + line * LINE_BYTES, options.ahead);
            EACH (k, block / lanes) {
                const size_t at = first + k * lanes;
                const char *part = src + at * type_bytes(from);
                vec_store(dst + at * type_bytes(to),
                          action == SWAP ? vec_swap_bytes(vec_load(part), type_bytes(from))
                                         : convert_vector(part, to, from, action == SCALE, &options,
                                                          at * type_bytes(scaling_type(to, from))));
            }
            first += block;
        } while (first <= count - block);
    }
}

SPECIALISED void add_imaginary_zeros(char *restrict dst, const char *restrict src, size_t count,
                                     size_t bytes)
{
    for (size_t k = 0; k < count; k++) {
        uint64_t bits = 0;
        memcpy(&bits, src + k * bytes, bytes);
        memcpy(dst + 2 * k * bytes, (uint64_t[2]){bits, 0}, 2 * bytes);
    }
}

// clang-format off
#define SMALL_INTEGERS(X, ...) X(INT8, __VA_ARGS__) X(UINT8, __VA_ARGS__)                          \
                               X(INT16, __VA_ARGS__) X(UINT16, __VA_ARGS__)
#define INTEGERS_32(X, ...) SMALL_INTEGERS(X, __VA_ARGS__) X(INT32, __VA_ARGS__) X(UINT32, __VA_ARGS__)
#define INTEGERS(X, ...) INTEGERS_32(X, __VA_ARGS__) X(INT64, __VA_ARGS__) X(UINT64, __VA_ARGS__)
#define HALVES(X, ...) X(FLOAT16, __VA_ARGS__) X(BFLOAT16, __VA_ARGS__)
#define BOTH_WAYS(type, wide, X) X(type, wide, CONVERT) X(wide, type, CONVERT)
#define FROM(from, to, action, X) X(from, to, action)
#define TO(to, from, action, X) X(from, to, action)
#define CLAMPED(type, X) X(type, type, CONVERT)

/* X(source, destination, action) for each step. */
#define STEPS(X)                                                                                   \
    /* To and from the two working types. */                                                       \
    INTEGERS_32(BOTH_WAYS, FLOAT32, X) HALVES(BOTH_WAYS, FLOAT32, X)                               \
    INTEGERS(BOTH_WAYS, FLOAT64, X) BOTH_WAYS(FLOAT32, FLOAT64, X) HALVES(TO, FLOAT64, CONVERT, X) \
    SMALL_INTEGERS(FROM, FLOAT32, SCALE, X) HALVES(FROM, FLOAT32, SCALE, X)                        \
    SMALL_INTEGERS(TO, FLOAT32, SCALE, X) X(FLOAT32, FLOAT32, SCALE) X(FLOAT64, FLOAT64, SCALE)    \
    /* A double on the way would round these twice. */                                             \
    X(INT64, FLOAT32, CONVERT) X(INT64, BFLOAT16, CONVERT)                                         \
    X(UINT64, FLOAT32, CONVERT) X(UINT64, BFLOAT16, CONVERT)                                       \
    /* Integers, by their widths. */                                                               \
    INTEGERS(CLAMPED, X) X(INT8, UINT16, CONVERT) X(INT16, UINT32, CONVERT)                        \
    X(INT8, UINT32, CONVERT) X(INT8, UINT64, CONVERT) X(INT16, UINT64, CONVERT)                    \
    X(INT32, UINT64, CONVERT) BOTH_WAYS(UINT8, UINT16, X) BOTH_WAYS(UINT8, UINT32, X)              \
    BOTH_WAYS(UINT8, UINT64, X) BOTH_WAYS(UINT16, UINT32, X) BOTH_WAYS(UINT16, UINT64, X)          \
    BOTH_WAYS(UINT32, UINT64, X)                                                                   \
    X(UINT8, BOOL, CONVERT) X(UINT16, BOOL, CONVERT) X(UINT32, BOOL, CONVERT)                      \
    X(UINT64, BOOL, CONVERT) HALVES(FROM, BOOL, CONVERT, X)                                        \
    X(FLOAT32, BOOL, CONVERT) X(FLOAT64, BOOL, CONVERT)                                            \
    X(UINT16, UINT16, SWAP) X(UINT32, UINT32, SWAP) X(UINT64, UINT64, SWAP)
// clang-format on

#define DEFINE_STEP(from, to, action)                                                              \
    static void action##_##from##_##to(char *dst, const char *src, size_t count,                   \
                                       const struct step_options *options)                         \
    {                                                                                              \
        run_step(dst, src, count, *options, MDL_TYPE_##to, MDL_TYPE_##from, action);               \
    }
STEPS(DEFINE_STEP)

static void make_complex64(char *dst, const char *src, size_t count,
                           const struct step_options *options)
{
    (void)options;
    add_imaginary_zeros(dst, src, count, 4);
}

static void make_complex128(char *dst, const char *src, size_t count,
                            const struct step_options *options)
{
    (void)options;
    add_imaginary_zeros(dst, src, count, 8);
}

#define PLACE_CONVERT(from, to) plain[MDL_TYPE_##from][MDL_TYPE_##to]
#define PLACE_SCALE(from, to) scaled[MDL_TYPE_##from][MDL_TYPE_##to]
#define PLACE_SWAP(from, to) swap[MDL_TYPE_##from]
#define LIST_STEP(from, to, action) .PLACE_##action(from, to) = action##_##from##_##to,
const struct conversion_steps FOR_TIER(mdli_conversion_steps) = {
    .plain[F32][MDL_TYPE_COMPLEX64] = make_complex64,
    .plain[F64][MDL_TYPE_COMPLEX128] = make_complex128,
    STEPS(LIST_STEP)};

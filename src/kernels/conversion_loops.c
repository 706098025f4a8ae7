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

SPECIALISED vec is_true(vec v, size_t width)
{
    return ~vec_equal(v, vec_of(0), width) & vec_repeat(1, width);
}

SPECIALISED vec load_bits(const char *src, mdl_type type, size_t width)
{
    const vec v = vec_load_extended(src, type_bytes(type), width, is_signed(type));
    return type == MDL_TYPE_BOOL ? is_true(v, width) : v;
}

SPECIALISED vec load_floats(const char *src, mdl_type type)
{
    if (type == F16)
        return vec_load_halves_as_floats(src);
    const vec v = load_bits(src, type, 4);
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
    vec v = load_bits(src, type, 8);
    if (type == F64)
        return v;
    const vec excess = (v + ((uint64_t)is_signed(type) << 51)) >> (51 + is_signed(type));
    if (type_bytes(type) < 8 || (rounds_again && !vec_any_negative(-excess)))
        return add_double(v + vec_repeat_real(0x1.8p52, 8), -0x1.8p52);
    if (rounds_again)
        v = vec_select(vec_equal(excess, vec_of(0), 8), v, round_to_odd(v, 11));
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
    const vec quiet = v | vec_repeat(0x400000, 4);
    return vec_shift_down_32(vec_select(vec_is_nan(v, 4), quiet, vec_round_32(v, 16)), 16);
}

/* CPUs disagree on which NaN arithmetic gives, so any that could be stored is replaced. */
SPECIALISED vec scale(vec v, mdl_type to, mdl_type from, const struct step_options *options,
                      size_t at)
{
    const size_t width = type_bytes(scaling_type(to, from));
    const bool listed = options->factors == LISTED_PAIRS;
    v = vec_multiply_real(v, listed ? vec_load(options->scales + at) : vec_of(options->scale),
                          width);
    v = vec_add_real(v, listed ? vec_load(options->biases + at) : vec_of(options->bias), width);
    if (!is_float(to) || (is_integer(from) && options->factors == ONE_FINITE_PAIR))
        return v;
    const vec quiet = vec_repeat(width == 4 ? 0x7fc00000 : 0x7ff8000000000000, width);
    return vec_select(vec_is_nan(v, width), quiet, v);
}

SPECIALISED vec integer_lanes(const char *src, size_t width, mdl_type to, mdl_type from,
                              const struct step_options *options)
{
    vec v = load_bits(src, from, width);
    if (to == MDL_TYPE_BOOL) /* A float's sign does not count. */
        return is_true(v & vec_repeat(UINT64_MAX >> (64 - 8 * width + is_float(from)), width),
                       width);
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
    if (to == MDL_TYPE_BOOL || (is_integer(to) && !is_float(from)))
        return MDL_TYPE_NONE;
    return MAX(type_bytes(to), type_bytes(from)) == 8 ? F64 : F32;
}

/* Makes one vector of `count` that hold integers. Those that may not fit are wrapped. */
SPECIALISED vec pack_integers(vec *v, size_t count, mdl_type type, bool fit)
{
    const size_t bytes = type_bytes(type);
    if (count * bytes == 8 && count > 1) {
        count /= 2;
        EACH (k, count)
            v[k] = vec_unmix(vec_narrow(v[2 * k], v[2 * k + 1], 8, false), 2);
    }
    if (!fit && count > 1)
        EACH (k, count)
            v[k] &= vec_repeat(highest_integer(unsigned_type(type)), count * bytes);
    EACH (round, (size_t)__builtin_ctzll(count)) {
        const size_t left = count >> round;
        EACH (k, left / 2)
            v[k] = vec_narrow(v[2 * k], v[2 * k + 1], left * bytes,
                              left > 2 || (fit && is_signed(type)));
    }
    return vec_unmix(v[0], count);
}

/* Makes one vector of integers of `count` that hold floats or doubles. */
SPECIALISED vec pack_as_integers(vec *v, size_t count, mdl_type type, bool truncates)
{
    const size_t width = count * type_bytes(type);
#if VEC_BYTES > 16
    /* These CPUs mark what no int32 can hold, which is rare, and clamp as they narrow. */
    if (type <= MDL_TYPE_INT32 && (width == 8 || is_signed(type))) {
        vec whole[4], marked = vec_of(0);
        EACH (k, 4 / type_bytes(type)) {
            whole[k] = width == 4 ? vec_int32_from_floats(v[k], truncates)
                                  : vec_int32_from_doubles(v[2 * k], v[2 * k + 1], truncates);
            marked |= vec_equal(whole[k], vec_repeat((uint64_t)INT32_MIN, 4), 4);
        }
        if (__builtin_expect(!vec_any_negative_32(marked), true))
            return pack_integers(whole, 4 / type_bytes(type), type, true);
    }
#endif
    EACH (k, count)
        v[k] = integers_from_reals(v[k], width, type, truncates);
    return pack_integers(v, count, type, true);
}

/* Makes one vector of `count` that hold floats or doubles. */
SPECIALISED vec pack_reals(vec *v, size_t count, mdl_type type)
{
    const size_t bytes = type_bytes(type);
    if (count * bytes == 8 && count > 1) {
        /* Few enough bits are kept to be exact even as a subnormal float. */
        if (bytes == 2)
            EACH (k, count)
                v[k] = round_to_odd(v[k], 40);
        EACH (k, count / 2)
            v[k] = vec_floats_from_doubles(v[2 * k], v[2 * k + 1]);
    }
    if (type == BF16)
        EACH (k, 2)
            v[k] = bfloats_from_floats(v[k]);
    return type == F16    ? vec_halves_from_floats(v[0], v[1])
           : type == BF16 ? pack_integers(v, 2, MDL_TYPE_UINT16, true)
                          : v[0];
}

/* One vector of the destination. `at` is where its scale and bias start, in bytes. */
SPECIALISED vec convert_vector(const char *src, mdl_type to, mdl_type from, bool scaled,
                               const struct step_options *options, size_t at)
{
    const mdl_type working = working_type(to, from, scaled);
    const size_t width = working ? type_bytes(working) : MAX(type_bytes(to), type_bytes(from));
    const size_t count = width / type_bytes(to);
    vec v[8];
    EACH (k, count) {
        const char *part = src + k * (VEC_BYTES / width) * type_bytes(from);
        v[k] = working == F32   ? load_floats(part, from)
               : working == F64 ? load_doubles(part, from, !scaled && to != F64)
                                : integer_lanes(part, width, to, from, options);
        if (scaled)
            v[k] = scale(v[k], to, from, options, at + k * VEC_BYTES);
    }
    if (working && is_integer(to))
        return pack_as_integers(v, count, to, options->truncates);
    return is_float(to) ? pack_reals(v, count, to)
                        : pack_integers(v, count, to, to == MDL_TYPE_BOOL);
}

/* The same from small integers that lie `src_step` apart. */
SPECIALISED vec pick_vector(const char *src, mdl_type to, mdl_type from,
                            const struct step_options *options)
{
    vec v[2] = {};
#if WINDOW_BYTES
    EACH (k, 4 / type_bytes(to)) {
        const char *segments[SEGMENTS];
        EACH (s, SEGMENTS)
            segments[s] = src + (k * SEGMENTS + s) * 4 * options->src_step;
        v[k] = vec_shuffle(vec_load_segments(segments), vec_repeat_segment(options->picks));
        if (is_signed(from))
            v[k] = (vec)((LANES_OF(int32_t))v[k] >> (32 - 8 * (int)type_bytes(from)));
        v[k] = scale(vec_floats_from_int32(v[k]), to, from, options, 0);
    }
#else
    (void)src, (void)from, (void)options;
#endif
    return pack_reals(v, 4 / type_bytes(to), to);
}

enum action { CONVERT, SCALE, PICK, SWAP, PAIR };

SPECIALISED void prefetch_block(const char *block, size_t bytes, ptrdiff_t ahead)
{
    EACH (line, (bytes + LINE_BYTES - 1) / LINE_BYTES)
        prefetch(block + line * LINE_BYTES, ahead);
}

SPECIALISED void convert_block(char *dst, const char *src, size_t first,
                               const struct step_options *options, mdl_type to, mdl_type from,
                               enum action action)
{
    const size_t block = step_block(VEC_BYTES, type_bytes(to));
    const size_t lanes = MAX(VEC_BYTES / type_bytes(to), 1);
    const size_t src_step = action == PICK ? options->src_step : type_bytes(from);
    prefetch_block(dst + first * type_bytes(to), block * type_bytes(to), options->dst_ahead);
    prefetch_block(src + first * src_step, block * type_bytes(from), options->src_ahead);
    EACH (k, block / lanes) {
        const size_t at = first + k * lanes;
        const char *part = src + at * src_step;
        char *target = dst + at * type_bytes(to);
        if (action == PAIR && VEC_BYTES == 8) {
            memcpy(target, part, type_bytes(from));
            memset(target + type_bytes(from), 0, type_bytes(from));
        } else if (action == PAIR) {
            vec_store(target,
                      from == F32 ? vec_load_extended(part, 4, 8, false) : vec_load_spaced(part));
        } else if (action == PICK) {
            vec_store(target, pick_vector(part, to, from, options));
        } else if (action == SWAP) {
            vec_store(target, vec_swap_bytes(vec_load(part), type_bytes(from)));
        } else {
            vec_store(target, convert_vector(part, to, from, action == SCALE, options,
                                             at * type_bytes(scaling_type(to, from))));
        }
    }
}

/* Blocks overlap: the second backs up to align the stores, and the last so as not to be partial. */
SPECIALISED void convert_blocks(char *dst, const char *src, size_t count,
                                struct step_options options, mdl_type to, mdl_type from,
                                enum action action)
{
    const size_t block = step_block(VEC_BYTES, type_bytes(to)), last = count - block;
    const size_t head = last > 8 * block ? -(uintptr_t)dst % VEC_BYTES / type_bytes(to) : 0;
    for (size_t first = 0, stop = head ? 0 : last;;
         first = stop == last ? last : head, stop = last) {
        do
            convert_block(dst, src, first, &options, to, from, action);
        while ((first += block) <= stop);
        if (first == count)
            return;
    }
}

SPECIALISED void choose_rounding(char *dst, const char *src, size_t count,
                                 struct step_options options, mdl_type to, mdl_type from,
                                 enum action action, enum factors factors)
{
    options.factors = factors;
    if (is_integer(to) && is_float(from) && options.truncates) {
        convert_blocks(dst, src, count, options, to, from, action);
    } else {
        options.truncates = false;
        convert_blocks(dst, src, count, options, to, from, action);
    }
}

/* These CPUs always have vectors, so that the plain tier is there only to check the others. */
#if VEC_BYTES == 8 && (defined(__x86_64__) || defined(__AARCH64EL__))
enum { FAVOURS_SIZE = true };
#else
enum { FAVOURS_SIZE = false };
#endif

/* Each choice gets a loop of its own, whether or not the compiler would think of that. */
SPECIALISED void run_step(char *dst, const char *src, size_t count, struct step_options options,
                          mdl_type to, mdl_type from, enum action action)
{
    if (FAVOURS_SIZE)
        convert_blocks(dst, src, count, options, to, from, action);
    else if (action == SCALE && options.factors == LISTED_PAIRS)
        choose_rounding(dst, src, count, options, to, from, action, LISTED_PAIRS);
    else if ((action == SCALE || action == PICK) && is_integer(from) &&
             options.factors == ONE_FINITE_PAIR)
        choose_rounding(dst, src, count, options, to, from, action, ONE_FINITE_PAIR);
    else
        choose_rounding(dst, src, count, options, to, from, action, ONE_PAIR);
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

#if WINDOW_BYTES
#define PICKING_STEPS(X) SMALL_INTEGERS(FROM, FLOAT32, PICK, X) HALVES(TO, UINT8, PICK, X)
#else
#define PICKING_STEPS(X)
#endif

/* X(source, destination, action) for each step. */
#define STEPS(X)                                                                                   \
    /* To and from the two working types. */                                                       \
    INTEGERS_32(BOTH_WAYS, FLOAT32, X) HALVES(BOTH_WAYS, FLOAT32, X)                               \
    INTEGERS(BOTH_WAYS, FLOAT64, X) BOTH_WAYS(FLOAT32, FLOAT64, X) HALVES(TO, FLOAT64, CONVERT, X) \
    SMALL_INTEGERS(FROM, FLOAT32, SCALE, X) HALVES(FROM, FLOAT32, SCALE, X)                        \
    SMALL_INTEGERS(TO, FLOAT32, SCALE, X) X(FLOAT32, FLOAT32, SCALE) X(FLOAT64, FLOAT64, SCALE)    \
    HALVES(TO, UINT8, SCALE, X)                                                                    \
    PICKING_STEPS(X)                                                                               \
    /* A double on the way would round these twice. */                                             \
    X(INT64, FLOAT32, CONVERT) X(INT64, BFLOAT16, CONVERT)                                         \
    X(UINT64, FLOAT32, CONVERT) X(UINT64, BFLOAT16, CONVERT)                                       \
    /* Integers, by their widths. */                                                               \
    INTEGERS(CLAMPED, X) X(INT8, UINT16, CONVERT) X(INT16, UINT32, CONVERT)                        \
    X(INT8, UINT32, CONVERT) X(INT8, UINT64, CONVERT) X(INT16, UINT64, CONVERT)                    \
    X(INT32, UINT64, CONVERT) BOTH_WAYS(UINT8, UINT16, X) BOTH_WAYS(UINT8, UINT32, X)              \
    BOTH_WAYS(UINT8, UINT64, X) BOTH_WAYS(UINT16, UINT32, X) BOTH_WAYS(UINT16, UINT64, X)          \
    BOTH_WAYS(UINT32, UINT64, X)                                                                   \
    X(BOOL, UINT16, CONVERT) X(BOOL, UINT32, CONVERT) X(BOOL, FLOAT32, CONVERT)                    \
    X(UINT8, BOOL, CONVERT) X(UINT16, BOOL, CONVERT) X(UINT32, BOOL, CONVERT)                      \
    X(UINT64, BOOL, CONVERT) HALVES(FROM, BOOL, CONVERT, X)                                        \
    X(FLOAT32, BOOL, CONVERT) X(FLOAT64, BOOL, CONVERT)                                            \
    X(FLOAT32, COMPLEX64, PAIR) X(FLOAT64, COMPLEX128, PAIR)                                       \
    X(UINT16, UINT16, SWAP) X(UINT32, UINT32, SWAP) X(UINT64, UINT64, SWAP)
// clang-format on

#define DEFINE_STEP(from, to, action)                                                              \
    static void action##_##from##_##to(char *dst, const char *src, size_t count,                   \
                                       const struct step_options *options)                         \
    {                                                                                              \
        run_step(dst, src, count, *options, MDL_TYPE_##to, MDL_TYPE_##from, action);               \
    }
STEPS(DEFINE_STEP)

#define PLACE_CONVERT(from, to) plain[MDL_TYPE_##from][MDL_TYPE_##to]
#define PLACE_PAIR PLACE_CONVERT
#define PLACE_SCALE(from, to) scaled[MDL_TYPE_##from][MDL_TYPE_##to]
#define PLACE_PICK(from, to) picked[MDL_TYPE_##from][MDL_TYPE_##to]
#define PLACE_SWAP(from, to) swap[MDL_TYPE_##from]
#define LIST_STEP(from, to, action) .PLACE_##action(from, to) = action##_##from##_##to,
const struct conversion_steps FOR_TIER(mdli_conversion_steps) = {STEPS(LIST_STEP)};

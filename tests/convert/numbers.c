/* Every pair of types on every tier, bit for bit against the oracle. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "convert/check.h"
#include "move/move.h"

enum { MOST = 1 << 16, SAMPLES = 1 << 14, WIDEST = 16 };

static unsigned char source[MOST * WIDEST], expected[MOST * WIDEST], actual[MOST * WIDEST];

static void convert_on(const struct tier *tier, const mdl_copy_options *options, size_t count,
                       const void *src)
{
    const struct tuning tuning = mdli_derive_tuning(tier, &(struct caches){});
    const struct move_setting setting = {
        .tuning = &tuning, .element = conversion_of(options), .threads = 1};
    struct box box = {};
    box_add_axis(&box, (struct axis){.extent = count,
                                     .dst = (ptrdiff_t)setting.element.dst_bytes,
                                     .src = (ptrdiff_t)setting.element.src_bytes});
    memset(actual, 0xa5, count * setting.element.dst_bytes);
    mdli_move_box(
        &box, &setting,
        &(struct buffers){.dst = (char *)actual,
                          .src = src,
                          .src_end = (const char *)src + count * setting.element.src_bytes});
}

static unsigned long long first_word(const unsigned char *element, size_t bytes)
{
    unsigned long long word = 0;
    memcpy(&word, element, MIN(bytes, sizeof word));
    return word;
}

static void check_tiers(const mdl_copy_options *options, size_t count)
{
    const size_t to = mdl_type_size(options->dst_type), from = mdl_type_size(options->src_type);
    for (size_t k = 0; k < count; k++)
        convert_by_oracle(expected + k * to, source + k * from, options, 0);
    for (const struct tier *tier = mdli_tuning()->tier; tier; tier = tier->narrower) {
        convert_on(tier, options, count, source);
        if (memcmp(actual, expected, count * to) == 0)
            continue;
        size_t k = 0;
        while (memcmp(actual + k * to, expected + k * to, to) == 0)
            k++;
        cr_assert_fail("%s: %s %llx to %s%s, rounding %d: %llx, not %llx", tier->name,
                       mdl_type_name(options->src_type), first_word(source + k * from, from),
                       mdl_type_name(options->dst_type),
                       options->scale || options->bias ? ", scaled" : "", options->rounding,
                       first_word(actual + k * to, to), first_word(expected + k * to, to));
    }
}

/* All values of a type of 8 or 16 bits, in an order that mixes them, or else a sample. */
static size_t fill_source(dice *d, mdl_type type)
{
    const size_t bytes = mdl_type_size(type);
    const size_t count = bytes > 2 ? SAMPLES : (size_t)1 << 8 * bytes;
    for (size_t k = 0; k < count; k++) {
        if (bytes == 1)
            source[k] = (unsigned char)k;
        else if (bytes == 2)
            memcpy(source + 2 * k, &(uint16_t){(uint16_t)(k * 40503)}, 2);
        else
            roll_element(d, type, source + k * bytes);
    }
    return count;
}

static void for_each_pair(void (*check)(dice *d, mdl_copy_options options, size_t count))
{
    dice d = {.seed = 1};
    for (mdl_type from = MDL_TYPE_BOOL; from <= MDL_TYPE_COMPLEX128; from++) {
        const size_t count = fill_source(&d, from);
        for (mdl_type to = is_complex(from) ? MDL_TYPE_COMPLEX64 : MDL_TYPE_BOOL;
             to <= MDL_TYPE_COMPLEX128; to++)
            for (mdl_rounding rounding = MDL_SATURATE; rounding <= is_integer(to); rounding++)
                check(&d,
                      (mdl_copy_options){.dst_type = to, .src_type = from, .rounding = rounding},
                      count);
    }
}

static void check_plain(dice *, mdl_copy_options options, size_t count)
{
    check_tiers(&options, count);
}

Test(numbers, every_pair)
{
    for_each_pair(check_plain);
}

static void check_byte_orders(dice *d, mdl_copy_options options, size_t count)
{
    for (int orders = 0; orders < 4; orders++) {
        options.dst_byte_order = orders & 1 ? MDL_BIG_ENDIAN : MDL_LITTLE_ENDIAN;
        options.src_byte_order = orders & 2 ? MDL_BIG_ENDIAN : MDL_LITTLE_ENDIAN;
        check_tiers(&options, 1 + pick(d, MIN(count, 600)));
    }
}

Test(numbers, every_pair_in_each_byte_order)
{
    for_each_pair(check_byte_orders);
}

/* With the first pair, a fused multiply-add or a wrong scaling type changes many results. */
static void check_scaled(dice *d, mdl_copy_options options, size_t count)
{
    static const double pairs[][2] = {{1 / 255.0, -0.485},   {0.5, 0.5}, {0, -0.0},
                                      {INFINITY, -INFINITY}, {NAN, 1},   {-1e-310, 1e300},
                                      {0x1p-140, 0x1p-149}};
    for (size_t k = 0; k < COUNT_OF(pairs); k++) {
        const size_t given = k ? 1 + pick(d, 3) : 3;
        options.scale = given & 1 ? &pairs[k][0] : nullptr;
        options.bias = given & 2 ? &pairs[k][1] : nullptr;
        check_tiers(&options, MIN(count, k ? 256 : 2048));
    }
}

Test(numbers, every_pair_scaled)
{
    for_each_pair(check_scaled);
}

/* Results known without the oracle, which must give them too. */
static void expect(mdl_copy_options options, size_t count, const void *src, const void *result)
{
    memcpy(source, src, count * mdl_type_size(options.src_type));
    check_tiers(&options, count);
    cr_expect_arr_eq(actual, result, count * mdl_type_size(options.dst_type));
}

Test(numbers, floats_round_or_truncate_and_clamp)
{
    const float reals[] = {-3, 0.5F, 1.5F, 254.5F, 300, NAN};
    mdl_copy_options options = {.dst_type = MDL_TYPE_UINT8, .src_type = MDL_TYPE_FLOAT32};
    expect(options, 6, reals, (uint8_t[]){0, 0, 2, 254, 255, 0});
    options.rounding = MDL_TRUNCATE;
    expect(options, 6, reals, (uint8_t[]){0, 0, 1, 254, 255, 0});
}

Test(numbers, integers_clamp_or_wrap)
{
    const int16_t integers[] = {-129, -1, 128, 300};
    mdl_copy_options options = {.dst_type = MDL_TYPE_INT8, .src_type = MDL_TYPE_INT16};
    expect(options, 4, integers, (int8_t[]){-128, -1, 127, 127});
    options.rounding = MDL_TRUNCATE;
    expect(options, 4, integers, (int8_t[]){127, -1, -128, 44});
}

Test(numbers, big_endian_bytes)
{
    expect((mdl_copy_options){.dst_type = MDL_TYPE_FLOAT32,
                              .src_type = MDL_TYPE_UINT16,
                              .src_byte_order = MDL_BIG_ENDIAN},
           2, (uint8_t[]){0, 1, 1, 0}, (float[]){1, 256});
}

Test(numbers, nothing_is_rounded_twice)
{
    expect((mdl_copy_options){.dst_type = MDL_TYPE_FLOAT16, .src_type = MDL_TYPE_FLOAT64}, 1,
           &(double){1 + 0x1p-11 + 0x1p-40}, &(uint16_t){0x3c01});
    expect((mdl_copy_options){.dst_type = MDL_TYPE_FLOAT32, .src_type = MDL_TYPE_INT64}, 1,
           &(int64_t){(INT64_C(1) << 60) + (INT64_C(1) << 36) + 1}, &(float){0x1p60F + 0x1p37F});
    expect((mdl_copy_options){.dst_type = MDL_TYPE_BFLOAT16, .src_type = MDL_TYPE_INT32}, 1,
           &(int32_t){(1 << 30) + (1 << 22) + 1}, &(uint16_t){0x4e81});
    /* The x87's own precision would make a tie of this sum. */
    expect((mdl_copy_options){.dst_type = MDL_TYPE_FLOAT64,
                              .src_type = MDL_TYPE_FLOAT64,
                              .bias = &(double){0x1p-53 + 0x1p-100}},
           1, &(double){1}, &(double){1 + 0x1p-52});
}

Test(numbers, types_have_sizes_and_names)
{
    cr_expect_eq(mdl_type_size(MDL_TYPE_BFLOAT16), 2);
    cr_expect_str_eq(mdl_type_name(MDL_TYPE_COMPLEX128), "complex128");
    const mdl_type others[] = {MDL_TYPE_NONE, MDL_TYPE_COMPLEX128 + 1, MDL_TYPE_32_BITS,
                               (mdl_type)-1};
    for (size_t k = 0; k < COUNT_OF(others); k++) {
        cr_expect_eq(mdl_type_size(others[k]), 0);
        cr_expect_str_eq(mdl_type_name(others[k]), "none");
    }
}

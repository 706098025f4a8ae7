#include "support/copy_check.h"

#include "support/convert_oracle.h"
#include "support/generate.h"
#include "support/oracle.h"
#include "support/require.h"

#include <inttypes.h>
#include <string.h>

size_t bytes_for(const mdl_mapping *m, size_t element_size)
{
    return (size_t)mdl_required_span_size(m) * element_size;
}

unsigned char *noise(size_t bytes, uint64_t seed)
{
    unsigned char *memory = scratch(bytes, 1);
    for (size_t k = 0; k < bytes; k += sizeof(uint64_t)) {
        uint64_t bits = random_next(&seed);
        memcpy(memory + k, &bits, bytes - k < sizeof bits ? bytes - k : sizeof bits);
    }
    return memory;
}

unsigned char *snapshot(const void *memory, size_t bytes)
{
    return memcpy(scratch(bytes, 1), memory, bytes);
}

static size_t size_of_element(mdl_type type, size_t element_size)
{
    return type ? mdl_type_size(type) : element_size;
}

/* Folds a coordinate into the source, one reflection or turn at a time. -1 for no rule. */
static int64_t fold(int64_t x, int64_t extent, mdl_border border)
{
    if (border >= MDL_BORDER_WRAP && extent > 1)
        x %= 2 * extent * (extent - 1); /* A multiple of every rule's period. */
    while (x < 0 || x >= extent) {
        if (border <= MDL_BORDER_CONSTANT)
            return -1;
        if (border == MDL_BORDER_EDGE || extent == 1)
            return x < 0 ? 0 : extent - 1;
        if (border == MDL_BORDER_WRAP)
            x = (x % extent + extent) % extent;
        else if (border == MDL_BORDER_REFLECT)
            x = x < 0 ? -x : 2 * (extent - 1) - x;
        else
            x = x < 0 ? -x - 1 : 2 * extent - 1 - x;
    }
    return x;
}

/* False in a border that no rule fills. */
static bool find_source(const mdl_mapping *src_map, size_t rank, const int64_t *index,
                        const mdl_copy_options *options, int64_t *offset)
{
    int64_t own[MDL_MAX_RANK];
    if (!options->before && !options->border) {
        *offset = broadcast_offset(src_map, rank, index);
        return true;
    }
    for (size_t r = 0; r < rank; r++) {
        own[r] = fold(index[r] - (options->before ? options->before[r] : 0),
                      mdl_extents(src_map)[r], options->border);
        if (own[r] < 0)
            return false;
    }
    *offset = mdl_offset(src_map, own);
    return true;
}

static bool is_written(const mdl_mapping *dst_map, const int64_t *index, mdl_region region)
{
    if (region == MDL_REGION_ALL)
        return is_stored(dst_map, index);
    return mdl_offset(dst_map, index) >= 0 &&
           (region == MDL_REGION_UPPER ? index[0] <= index[1] : index[0] >= index[1]);
}

void plain_copy_with(void *dst, const mdl_mapping *dst_map, const void *src,
                     const mdl_mapping *src_map, size_t element_size,
                     const mdl_copy_options *options)
{
    const size_t dst_size = size_of_element(options->dst_type, element_size);
    const size_t src_size = size_of_element(options->src_type, element_size);
    const void *zero = scratch(dst_size + src_size, 1);
    shape s = shape_of(dst_map);
    int64_t index[MDL_MAX_RANK];
    for (bool more = mdl_first_index(s.rank, s.extents, index); more;
         more = mdl_next_index(s.rank, s.extents, index)) {
        if (!is_written(dst_map, index, options->region))
            continue;
        char *to = (char *)dst + (size_t)mdl_offset(dst_map, index) * dst_size;
        int64_t offset;
        if (!find_source(src_map, s.rank, index, options, &offset)) {
            if (options->border)
                memcpy(to, options->fill ? options->fill : zero, dst_size);
            continue;
        }
        const void *from = offset < 0 ? zero : (const char *)src + (size_t)offset * src_size;
        if (options->dst_type)
            convert_by_oracle(to, from, options,
                              options->scale_count > 1 ? (size_t)index[options->scale_axis] : 0);
        else
            memcpy(to, from, dst_size);
    }
}

void plain_copy(void *dst, const mdl_mapping *dst_map, const void *src, const mdl_mapping *src_map,
                size_t element_size)
{
    plain_copy_with(dst, dst_map, src, src_map, element_size, &(mdl_copy_options){0});
}

static mdl_status run_plan(dice *d, const mdl_plan *plan, operand dst, operand src, bool one_buffer)
{
    size_t parts = 1 + pick(d, 7);
    if (one_in(d, 4))
        return mdl_plan_run_threads(plan, dst.data, dst.bytes, src.data, src.bytes, parts);
    size_t order[7];
    roll_permutation(d, parts, order);
    for (size_t k = 0; k < parts; k++) {
        mdl_status status =
            mdl_plan_run_part(plan, dst.data, dst.bytes, src.data, src.bytes, order[k], parts);
        if (status == MDL_ERROR_OPERANDS_OVERLAP && one_buffer && k == 0 && parts > 1)
            return mdl_plan_run(plan, dst.data, dst.bytes, src.data, src.bytes);
        REQUIRE(status == MDL_OK, dst.map);
    }
    return MDL_OK;
}

/* The same array as mdl_layout_bytes() describes it, or nullptr if that cannot. */
static const mdl_mapping *in_bytes(const mdl_mapping *m, size_t element_size)
{
    int64_t strides[MDL_MAX_RANK];
    mdl_mapping *bytes = nullptr;
    if (mdl_kind(m) > MDL_LAYOUT_STRIDE_RELAXED || !mdl_is_always_strided(m) ||
        mdl_strides(m, strides) != MDL_OK)
        return nullptr;
    for (size_t r = 0; r < mdl_rank(m); r++)
        strides[r] *= (int64_t)element_size;
    mdl_layout_bytes(mdl_rank(m), mdl_extents(m), strides, element_size, &bytes);
    return hold(bytes);
}

mdl_status copy_by_any_call(dice *d, const copy_case *c)
{
    operand dst = c->dst, src = c->src;
    mdl_copy_options options = c->options;
    const bool plain =
        !options.dst_type && !options.before && !options.border && !options.region && one_in(d, 2);
    if (!plain && one_in(d, 4)) {
        const mdl_mapping *to =
            in_bytes(dst.map, size_of_element(options.dst_type, c->element_size));
        const mdl_mapping *from =
            in_bytes(src.map, size_of_element(options.src_type, c->element_size));
        options.units = to && from ? MDL_IN_BYTES : MDL_IN_ELEMENTS;
        dst.map = options.units ? to : dst.map;
        src.map = options.units ? from : src.map;
    }
    if (!one_in(d, 2))
        return plain ? mdl_copy(dst.data, dst.bytes, dst.map, src.data, src.bytes, src.map,
                                c->element_size)
                     : mdl_copy_with(dst.data, dst.bytes, dst.map, src.data, src.bytes, src.map,
                                     c->element_size, &options);
    mdl_plan *plan = nullptr;
    mdl_status status =
        plain ? mdl_plan_copy(dst.map, src.map, c->element_size, &plan)
              : mdl_plan_copy_with(dst.map, src.map, c->element_size, &options, &plan);
    if (status == MDL_OK) {
        REQUIRE(mdl_plan_describe(plan, nullptr, 0) > 0, dst.map);
        status = run_plan(d, plan, dst, src, c->one_buffer);
    }
    mdl_plan_free(plan);
    return status;
}

static void print_case(const copy_case *c)
{
    const mdl_copy_options *o = &c->options;
    char source[1024];
    mdl_describe(c->src.map, source, sizeof source);
    (void)fprintf(stderr,
                  "%s from %s, or %d bytes; %d scales on axis %d; border %d, region %d, before",
                  mdl_type_name(o->dst_type), mdl_type_name(o->src_type), (int)c->element_size,
                  (int)o->scale_count, (int)o->scale_axis, o->border, o->region);
    for (size_t r = 0; o->before && r < mdl_rank(c->dst.map); r++)
        (void)fprintf(stderr, " %" PRId64, o->before[r]);
    (void)fprintf(stderr, "\n  from %s, %d bytes into %s buffer\n", source,
                  c->one_buffer ? (int)(c->src.data - c->dst.data) : 0,
                  c->one_buffer ? "the same" : "another");
}

/* Where the source starts if its first element lies on the one that it is copied to. */
static int64_t matching_offset(const copy_case *c)
{
    const int64_t first = c->options.before ? mdl_offset(c->dst.map, c->options.before) : -1;
    const int64_t offset = first - mdl_origin(c->src.map);
    return offset > 0 ? offset : 0;
}

void check_copy_case(dice *d, copy_case c, copier *copy)
{
    const size_t dst_size = size_of_element(c.options.dst_type, c.element_size);
    c.dst.bytes = bytes_for(c.dst.map, dst_size);
    c.src.bytes = bytes_for(c.src.map, size_of_element(c.options.src_type, c.element_size));

    /* Each operand ends its allocation where it can, so that a sanitizer sees any overrun. */
    size_t unit = one_in(d, 2) ? dst_size : 1;
    size_t dst_start = one_in(d, 2) ? unit * pick(d, 64) : 0;
    size_t src_start = one_in(d, 2) ? unit * pick(d, 64) : 0;
    if (c.one_buffer && !one_in(d, 4))
        src_start = dst_start + (size_t)matching_offset(&c) * dst_size;
    c.one_buffer |= one_in(d, 4);
    size_t dst_end = dst_start + c.dst.bytes;
    size_t src_end = src_start + c.src.bytes;
    if (c.one_buffer)
        dst_end = src_end = dst_end > src_end ? dst_end : src_end;
    unsigned char *dst_buffer = noise(dst_end, 1);
    unsigned char *src_buffer = c.one_buffer ? dst_buffer : noise(src_end, 2);
    c.dst.data = dst_buffer + dst_start;
    c.src.data = src_buffer + src_start;

    unsigned char *expected = snapshot(dst_buffer, dst_end);
    mdl_status verdict = MDL_OK;
    if (c.options.border > MDL_BORDER_CONSTANT && mdl_size(c.src.map) == 0 &&
        mdl_size(c.dst.map) > 0)
        verdict = MDL_ERROR_EMPTY_SOURCE;
    else if (!is_symmetric(c.dst.map) && !mdl_is_unique(c.dst.map))
        verdict = MDL_ERROR_NOT_UNIQUE;
    else
        plain_copy_with(expected + dst_start, c.dst.map, c.src.data, c.src.map, c.element_size,
                        &c.options);
    const mdl_status status = copy(d, &c);
    const bool as_expected = memcmp(dst_buffer, expected, dst_end) == 0;
    if (status != verdict || !as_expected)
        print_case(&c);
    REQUIRE(status == verdict, c.dst.map);
    REQUIRE(as_expected, c.dst.map);
}

static copy_case plain_case(const mdl_mapping *to, const mdl_mapping *from, size_t element_size)
{
    return (copy_case){.dst.map = to,
                       .src.map = from,
                       .element_size = element_size,
                       .options.struct_size = sizeof(mdl_copy_options)};
}

void check_copy(dice *d, const mdl_mapping *to, const mdl_mapping *from, size_t element_size)
{
    check_copy_case(d, plain_case(to, from, element_size), copy_by_any_call);
}

static const double *random_factors(dice *d, size_t count)
{
    double *factors = scratch(count, sizeof *factors);
    dice own = {.seed = pick(d, 256)};
    for (size_t k = 0; k < count; k++)
        factors[k] = (double)roll(&own, -40, 40) / 7;
    return factors;
}

static void add_conversion(dice *d, copy_case *c)
{
    mdl_copy_options *o = &c->options;
    o->dst_type = (mdl_type)roll(d, MDL_TYPE_BOOL, MDL_TYPE_COMPLEX128);
    const mdl_type last = o->dst_type < MDL_TYPE_COMPLEX64 ? MDL_TYPE_FLOAT64 : MDL_TYPE_COMPLEX128;
    o->src_type =
        one_in(d, c->one_buffer ? 2 : 8) ? o->dst_type : (mdl_type)roll(d, MDL_TYPE_BOOL, last);
    o->dst_byte_order = (mdl_byte_order)pick(d, 3);
    o->src_byte_order = (mdl_byte_order)pick(d, 3);
    o->rounding = (mdl_rounding)pick(d, 2);
    if (one_in(d, 2))
        return;
    const size_t rank = mdl_rank(c->dst.map);
    o->scale_axis = rank ? pick(d, rank) : 0;
    o->scale_count = rank && !one_in(d, 4) ? (size_t)mdl_extents(c->dst.map)[o->scale_axis] : 1;
    o->scale = one_in(d, 4) ? nullptr : random_factors(d, o->scale_count);
    o->bias = one_in(d, 4) ? nullptr : random_factors(d, o->scale_count);
}

/* Puts a source of another shape anywhere, or a window of the destination in its own place. */
static void add_placement(dice *d, copy_case *c)
{
    shape s = shape_of(c->dst.map);
    int64_t *before = scratch(s.rank, sizeof *before);
    mdl_slice window[MDL_MAX_RANK];
    const bool rolls = one_in(d, 4);
    const bool inside = !rolls && one_in(d, 2);
    for (size_t r = 0; r < s.rank; r++) {
        const int64_t extent = s.extents[r];
        if (rolls ? one_in(d, 3) : one_in(d, 4) && !inside)
            before[r] = 0;
        else if (!inside)
            before[r] = one_in(d, 8) ? roll_extreme(d) / 2 : roll(d, -extent - 1, extent + 1);
        if (!rolls && extent > 0 && !one_in(d, 3))
            s.extents[r] = one_in(d, 30)  ? 0
                           : one_in(d, 2) ? roll(d, 1, extent + !inside)
                                          : extent - roll(d, 0, extent < 4 ? extent - 1 : 3);
        if (inside)
            before[r] = roll(d, 0, extent - s.extents[r]);
        window[r] = (mdl_slice){
            .kind = MDL_SLICE_RANGE, .first = before[r], .count = s.extents[r], .step = 1};
    }
    c->options.border = rolls && !one_in(d, 3) ? MDL_BORDER_WRAP : (mdl_border)pick(d, 6);
    c->options.before = c->options.border && one_in(d, 16) ? nullptr : before;
    mdl_mapping *view = nullptr;
    if (inside && c->one_buffer)
        mdl_submapping(c->dst.map, s.rank, window, &view, &(int64_t){0});
    c->src.map = hold(view) ? view : rolls && c->one_buffer ? c->dst.map : random_mapping(d, &s);
}

copy_case random_copy_case(dice *d, int64_t max_size)
{
    static const size_t usual_sizes[] = {1, 1, 2, 3, 4, 4, 6, 8, 12, 16};
    size_t element_size = one_in(d, 8) ? 1 + pick(d, 80) : usual_sizes[pick(d, COUNT(usual_sizes))];
    if (one_in(d, 50)) {
        element_size = 1 + pick(d, 20000);
        max_size = 1 + max_size / 200;
    }
    size_t max_rank = one_in(d, 4) ? 14 : one_in(d, 2) ? 2 : 4;
    shape s = random_shape(d, max_rank, I64(40, 40, 300, max_size)[pick(d, 4)], max_size);
    copy_case c = plain_case(random_mapping(d, &s), nullptr, element_size);
    /* Such a case shares its layout too, as far as it can. */
    c.one_buffer = one_in(d, 5);
    mdl_mapping *turned = nullptr;
    if (one_in(d, 3)) {
        add_placement(d, &c);
    } else if (c.one_buffer) {
        if (s.rank == 2 && s.extents[0] == s.extents[1] && one_in(d, 2))
            mdl_transpose(c.dst.map, &turned);
        c.src.map = hold(turned) ? turned : c.dst.map;
    } else {
        shape source = random_source_shape(d, &s);
        c.src.map = random_mapping(d, &source);
    }
    if (one_in(d, 3))
        add_conversion(d, &c);
    if (c.options.border && one_in(d, 2))
        c.options.fill = noise(size_of_element(c.options.dst_type, element_size), 3);
    if (s.rank == 2 && one_in(d, 3))
        c.options.region = (mdl_region)roll(d, MDL_REGION_UPPER, MDL_REGION_LOWER);
    return c;
}

void check_random_copy(dice *d, int64_t max_size)
{
    check_copy_case(d, random_copy_case(d, max_size), copy_by_any_call);
}

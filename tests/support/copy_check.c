#include "support/copy_check.h"

#include "support/generate.h"
#include "support/oracle.h"
#include "support/require.h"

#include <string.h>

typedef struct operand {
    const mdl_mapping *map;
    unsigned char *data;
    size_t bytes;
} operand;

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

void plain_copy(void *dst, const mdl_mapping *dst_map, const void *src, const mdl_mapping *src_map,
                size_t element_size)
{
    shape s = shape_of(dst_map);
    int64_t index[MDL_MAX_RANK];
    for (bool more = mdl_first_index(s.rank, s.extents, index); more;
         more = mdl_next_index(s.rank, s.extents, index)) {
        size_t to = (size_t)mdl_offset(dst_map, index) * element_size;
        size_t from = (size_t)broadcast_offset(src_map, s.rank, index) * element_size;
        if (is_stored(dst_map, index))
            memcpy((char *)dst + to, (const char *)src + from, element_size);
    }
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

static mdl_status copy_somehow(dice *d, operand dst, operand src, size_t element_size,
                               bool one_buffer)
{
    if (!one_in(d, 2))
        return mdl_copy(dst.data, dst.bytes, dst.map, src.data, src.bytes, src.map, element_size);
    mdl_plan *plan = NULL;
    mdl_status status = mdl_plan_copy(dst.map, src.map, element_size, &plan);
    if (status == MDL_OK) {
        REQUIRE(mdl_plan_describe(plan, NULL, 0) > 0, dst.map);
        status = run_plan(d, plan, dst, src, one_buffer);
    }
    mdl_plan_free(plan);
    return status;
}

void check_copy(dice *d, const mdl_mapping *to, const mdl_mapping *from, size_t element_size)
{
    operand dst = {.map = to, .bytes = bytes_for(to, element_size)};
    operand src = {.map = from, .bytes = bytes_for(from, element_size)};

    /* Each operand ends its allocation where it can, so that a sanitizer sees any overrun. */
    bool one_buffer = one_in(d, 4);
    size_t unit = one_in(d, 2) ? element_size : 1;
    size_t dst_start = one_in(d, 2) ? unit * pick(d, 64) : 0;
    size_t src_start = one_in(d, 2) ? unit * pick(d, 64) : 0;
    size_t dst_end = dst_start + dst.bytes;
    size_t src_end = src_start + src.bytes;
    if (one_buffer)
        dst_end = src_end = dst_end > src_end ? dst_end : src_end;
    unsigned char *dst_buffer = noise(dst_end, 1);
    unsigned char *src_buffer = one_buffer ? dst_buffer : noise(src_end, 2);
    dst.data = dst_buffer + dst_start;
    src.data = src_buffer + src_start;

    unsigned char *expected = snapshot(dst_buffer, dst_end);
    bool writable = mdl_kind(dst.map) == MDL_LAYOUT_BLAS_PACKED || mdl_is_unique(dst.map);
    if (writable)
        plain_copy(expected + dst_start, dst.map, src.data, src.map, element_size);
    mdl_status status = copy_somehow(d, dst, src, element_size, one_buffer);
    REQUIRE(status == (writable ? MDL_OK : MDL_ERROR_NOT_UNIQUE), dst.map);
    bool as_expected = memcmp(dst_buffer, expected, dst_end) == 0;
    if (!as_expected) {
        char source[1024];
        mdl_describe(src.map, source, sizeof source);
        (void)fprintf(stderr, "%zu-byte elements to byte %zu from byte %zu of %s buffer, as %s\n",
                      element_size, dst_start, src_start, one_buffer ? "the same" : "another",
                      source);
    }
    REQUIRE(as_expected, dst.map);
}

void check_random_copy(dice *d, int64_t max_size)
{
    static const size_t usual_sizes[] = {1, 1, 2, 3, 4, 4, 6, 8, 12, 16};
    size_t element_size = one_in(d, 8) ? 1 + pick(d, 80) : usual_sizes[pick(d, COUNT(usual_sizes))];
    if (one_in(d, 50)) {
        element_size = 1 + pick(d, 20000);
        max_size = 1 + max_size / 200;
    }
    size_t max_rank = one_in(d, 4) ? 14 : 4;
    shape s = random_shape(d, max_rank, I64(40, 40, 300, max_size)[pick(d, 4)], max_size);
    shape source = random_source_shape(d, &s);
    const mdl_mapping *to = random_mapping(d, &s);
    check_copy(d, to, random_mapping(d, &source), element_size);
}

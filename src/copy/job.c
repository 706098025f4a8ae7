#include "copy/job.h"

#include "base/sized_struct.h"
#include "copy/border.h"
#include "copy/run.h"
#include "kernels/conversion_types.h"
#include "shape/lattice.h"

const char mdli_zeros[ZERO_BYTES];

static bool is_swapped(mdl_type type, mdl_byte_order order)
{
    const mdl_byte_order foreign =
        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? MDL_LITTLE_ENDIAN : MDL_BIG_ENDIAN;
    return order == foreign && type_bytes(type) > 1;
}

static mdl_status read_types(struct job *job, const mdl_copy_options *o)
{
    if (!o->dst_type && !o->src_type && !o->dst_byte_order && !o->src_byte_order && !o->scale &&
        !o->bias)
        return MDL_OK;
    job->dst.unit = mdl_type_size(o->dst_type);
    job->src.unit = mdl_type_size(o->src_type);
    REQUIRE(job->dst.unit && job->src.unit, MDL_ERROR_UNKNOWN_TYPE);
    REQUIRE(is_complex(o->dst_type) || !is_complex(o->src_type), MDL_ERROR_COMPLEX_TO_REAL);
    struct conversion *element = &job->setting.element;
    *element = (struct conversion){.dst_bytes = job->dst.unit,
                                   .src_bytes = job->src.unit,
                                   .dst_type = o->dst_type,
                                   .src_type = o->src_type,
                                   .dst_swapped = is_swapped(o->dst_type, o->dst_byte_order),
                                   .src_swapped = is_swapped(o->src_type, o->src_byte_order),
                                   .truncates = o->rounding == MDL_TRUNCATE,
                                   .scale = o->scale,
                                   .bias = o->bias};
    element->converts = o->dst_type != o->src_type ||
                        element->dst_swapped != element->src_swapped || o->scale || o->bias;
    return MDL_OK;
}

/* Takes the last axis of a mapping in bytes for its element, whose size a type may have fixed. */
static mdl_status count_in_bytes(struct side *side, size_t *element_bytes, bool typed)
{
    const mdl_mapping *m = side->map;
    REQUIRE(is_known(m, PLAIN), MDL_ERROR_NOT_STRIDED);
    REQUIRE(m->rank > 0, MDL_ERROR_RANK_MISMATCH);
    const int64_t bytes = m->extents[--side->rank];
    REQUIRE(bytes > 0, MDL_ERROR_ZERO_ELEMENT_SIZE);
    REQUIRE(bytes <= PTRDIFF_MAX, MDL_ERROR_TOO_MANY_BYTES);
    REQUIRE((!typed || (size_t)bytes == *element_bytes) &&
                (bytes == 1 || m->size == 0 || plain_strides(m)[side->rank] == 1),
            MDL_ERROR_ELEMENT_MISMATCH);
    *element_bytes = (size_t)bytes;
    side->unit = 1;
    return MDL_OK;
}

static mdl_status read_scales(struct job *job, const mdl_copy_options *o)
{
    job->scale_count = o->scale_count;
    if (o->scale_count == 1)
        return MDL_OK;
    REQUIRE(o->scale_axis < job->dst.rank, MDL_ERROR_AXIS_OUT_OF_RANGE);
    job->scale_axis = o->scale_axis;
    const int64_t extent = job->dst.map->extents[o->scale_axis];
    int64_t begin, end = extent;
    if (job->placed && !has_rule(job))
        find_interior(job, o->scale_axis, &begin, &end);
    REQUIRE(o->scale_count == (uint64_t)extent || o->scale_count == (uint64_t)end,
            MDL_ERROR_SCALE_LENGTH);
    return MDL_OK;
}

mdl_status mdli_read_options(struct job *job, const mdl_copy_options *options)
{
    mdl_copy_options o;
    REQUIRE(read_sized_struct(&o, sizeof o, options, options->struct_size), MDL_ERROR_BAD_OPTIONS);
    REQUIRE((unsigned)o.dst_byte_order <= MDL_BIG_ENDIAN &&
                (unsigned)o.src_byte_order <= MDL_BIG_ENDIAN &&
                (unsigned)o.rounding <= MDL_TRUNCATE &&
                (unsigned)o.border <= MDL_BORDER_SYMMETRIC &&
                (unsigned)o.region <= MDL_REGION_LOWER && (unsigned)o.units <= MDL_IN_BYTES,
            MDL_ERROR_BAD_ENUM);
    TRY(read_types(job, &o));
    struct conversion *element = &job->setting.element;
    if (o.units == MDL_IN_BYTES) {
        TRY(count_in_bytes(&job->dst, &element->dst_bytes, o.dst_type));
        if (!o.src_type)
            element->src_bytes = element->dst_bytes;
        TRY(count_in_bytes(&job->src, &element->src_bytes, true));
    }
    job->setting.threads = MAX(o.threads, 1);
    job->placed = o.before || o.border != MDL_BORDER_NONE;
    job->border = o.border;
    job->before = o.before;
    if (o.fill && o.border == MDL_BORDER_CONSTANT)
        job->fill = o.fill;
    REQUIRE(!job->placed || job->src.rank == job->dst.rank, MDL_ERROR_RANK_MISMATCH);
    REQUIRE(!has_rule(job) || job->src.map->size > 0 || job->dst.map->size == 0,
            MDL_ERROR_EMPTY_SOURCE);
    if (o.region != MDL_REGION_ALL) {
        REQUIRE(job->dst.rank == 2, MDL_ERROR_RANK_MISMATCH);
        *(o.region == MDL_REGION_UPPER ? &job->lowest : &job->highest) = 0;
    }
    job->is_one_box &= !job->placed && o.region == MDL_REGION_ALL;
    return o.scale || o.bias ? read_scales(job, &o) : MDL_OK;
}

static bool is_trusted(const struct side *side)
{
    return side->pieces > 0 || !side->map->layout->check_offsets;
}

/* A user-defined layout that has strides is judged by them, not by its promise. */
static mdl_status require_unique_strides(const mdl_mapping *m)
{
    int64_t strides[MDL_MAX_RANK];
    TRY(m->layout->strides(m, strides));
    struct lattice lattice;
    lattice_init(&lattice, m->rank, m->extents, strides);
    const mdl_answer collides = mdli_lattice_collides(&lattice, 0);
    return collides == MDL_UNKNOWN && is_known(m, UNIQUE) ? MDL_OK : uniqueness_status(collides);
}

/* About how many elements the copy writes. */
static uint64_t count_written(const struct job *job)
{
    const mdl_mapping *dst = job->dst.map;
    const uint64_t stored =
        (uint64_t)MIN(dst->size, dst->span) * job->dst.unit / job->setting.element.dst_bytes;
    if (!job->placed || job->border != MDL_BORDER_NONE)
        return stored;
    uint64_t pasted = 1;
    for (size_t r = 0; r < job->dst.rank; r++) {
        int64_t begin, end;
        find_interior(job, r, &begin, &end);
        pasted *= (uint64_t)(end - begin);
    }
    return MIN(stored, pasted);
}

mdl_status mdli_finish_job(struct job *job)
{
    const mdl_mapping *dst = job->dst.map;
    const mdl_mapping *src = job->src.map;
    const bool stores_all = !(dst->known & (SYMMETRIC | PARTIAL));
    REQUIRE(!stores_all || dst->size <= dst->span, MDL_ERROR_NOT_UNIQUE);
    job->dst.pieces = count_pieces(dst, 0);
    /* Finding the strides of a source must not take longer than copying a small part of it. */
    job->src.pieces =
        src->size > 0 ? count_pieces(src, job->placed ? (uint64_t)MIN(dst->size, 1 << 24) : 0) : 1;
    const struct conversion *element = &job->setting.element;
    const uint64_t elements = count_written(job);
    job->setting.traffic = elements * element->dst_bytes +
                           MIN(job->src.bytes / element->src_bytes, elements) * element->src_bytes;
    if (!stores_all || !is_trusted(&job->dst))
        return MDL_OK;
    return dst->layout->check_offsets ? require_unique_strides(dst) : mdli_require_unique(dst, 0);
}

mdl_status mdli_check_offsets(const struct job *job)
{
    const mdl_mapping *dst = job->dst.map;
    const mdl_mapping *src = job->src.map;
    if (!is_trusted(&job->dst)) {
        TRY(mdli_require_unique(dst, UINT64_MAX));
        TRY(dst->layout->check_offsets(dst));
    }
    if (is_trusted(&job->src))
        return MDL_OK;
    return src->size / 4 <= MIN(dst->size, dst->span) ? src->layout->check_offsets(src)
                                                      : mdli_rehearse(job);
}

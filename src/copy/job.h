/* A job is two mappings and the options of one copy, checked as far as they can be with no buffers.
 * Below, a side's axes and element size leave out the last axis of a mapping in bytes. */
#ifndef MDL_COPY_JOB_H
#define MDL_COPY_JOB_H

#include "mapping/pieces.h"
#include "move/box.h"
#include "move/setting.h"

struct side {
    const mdl_mapping *map;
    size_t rank;
    size_t unit;   /* The bytes of one step of an offset. */
    size_t bytes;  /* Of the span. */
    size_t pieces; /* 0 if the layout has none. Fixed here, so that all shares agree. */
};

/* Where a step's elements come from. */
enum source {
    FROM_ARRAY,
    FROM_FILL, /* The border's constant, which is not converted. */
    FROM_ZERO, /* What a band reads as outside itself. */
};

/* How the operands share memory. */
enum sharing {
    APART,
    IN_ITS_PLACE, /* The source is where it should be, and only the border is left. */
    SAME_PLACES,  /* Each element is converted where it lies. */
    IN_ANY_WAY,   /* One of them has been replaced by a temporary. */
};

enum { NO_AXIS = MDL_MAX_RANK, ZERO_BYTES = 256 };

struct job {
    struct side dst, src;
    struct move_setting setting;
    bool is_one_box; /* Both sides are plain, with no placement and no triangle. */
    bool placed;
    mdl_border border;
    const int64_t *before;   /* nullptr means zeros. */
    const char *fill, *zero; /* Unless given, ZERO_BYTES of zeros. */
    size_t scale_axis;       /* NO_AXIS if one scale serves all. */
    size_t scale_count;
    int64_t lowest, highest; /* The diagonals to copy. */
    enum sharing sharing;
    /* Boxes that average fewer elements take longer to plan than to list. */
    uint64_t elements_for_a_box;
};

extern const char mdli_zeros[ZERO_BYTES];

/* Checks the options, and puts them into a job that is so far a plain copy. */
mdl_status mdli_read_options(struct job *job, const mdl_copy_options *options);

/* The quick checks: options, sizes and shapes. `options` may be nullptr, and are borrowed. */
SPECIALISED mdl_status start_job(struct job *job, const mdl_mapping *dst, const mdl_mapping *src,
                                 size_t element_size, const mdl_copy_options *options,
                                 const struct tuning *tuning)
{
    REQUIRE(dst && src, MDL_ERROR_NULL_POINTER);
    job->dst = (struct side){.map = dst, .rank = dst->rank, .unit = element_size, .pieces = 1};
    job->src = (struct side){.map = src, .rank = src->rank, .unit = element_size, .pieces = 1};
    /* GCC would copy no_conversion()'s result by a load that has to wait for all earlier stores. */
    job->setting =
        (struct move_setting){.tuning = tuning,
                              .element = {.dst_bytes = element_size, .src_bytes = element_size},
                              .threads = 1};
    job->is_one_box = dst->known & src->known & PLAIN;
    job->placed = false;
    job->border = MDL_BORDER_NONE;
    job->before = nullptr;
    job->fill = job->zero = mdli_zeros;
    job->scale_axis = NO_AXIS;
    job->scale_count = 0;
    job->lowest = INT64_MIN;
    job->highest = INT64_MAX;
    job->sharing = APART;
    job->elements_for_a_box = 128;
    if (options)
        TRY(mdli_read_options(job, options));
    TRY(span_bytes(dst, job->dst.unit, &job->dst.bytes));
    TRY(span_bytes(src, job->src.unit, &job->src.bytes));
    REQUIRE(job->placed || broadcasts_to(job->src.rank, src->extents, job->dst.rank, dst->extents),
            MDL_ERROR_SHAPE_MISMATCH);
    return MDL_OK;
}

/* Whether an element may be read from where it is written. */
static inline bool may_stay_put(const struct job *job)
{
    return job->sharing == IN_ITS_PLACE || job->sharing == SAME_PLACES;
}

/* Whether the job needs a zero element that is larger than those at hand. */
static inline bool needs_large_zero(const struct job *job)
{
    return job->setting.element.dst_bytes > ZERO_BYTES &&
           (job->border == MDL_BORDER_CONSTANT || is_known(job->src.map, PARTIAL));
}

/* The other checks, for a job that is one box and not empty. They make that box, and find its
 * traffic. */
SPECIALISED mdl_status make_box(struct job *job, struct box *box)
{
    const mdl_mapping *dst = job->dst.map;
    const mdl_mapping *src = job->src.map;
    const int64_t dst_unit = (int64_t)job->dst.unit, src_unit = (int64_t)job->src.unit;
    REQUIRE(dst->size <= dst->span, MDL_ERROR_NOT_UNIQUE);
    box->dst_start = (ptrdiff_t)(dst->origin * dst_unit);
    box->src_start = (ptrdiff_t)(src->origin * src_unit);
    box->scale_start = 0;
    box->rank = 0;
    for (size_t r = job->dst.rank; r-- > 0;) {
        if (dst->extents[r] == 1)
            continue;
        const int64_t from =
            broadcast_stride(job->src.rank, src->extents, plain_strides(src), job->dst.rank, r);
        box_add_axis(box, (struct axis){.extent = (size_t)dst->extents[r],
                                        .dst = (ptrdiff_t)(plain_strides(dst)[r] * dst_unit),
                                        .src = (ptrdiff_t)(from * src_unit),
                                        .scale = r == job->scale_axis});
    }
    box_merge_axes(box);
    job->setting.traffic = box_traffic(box, &job->setting.element);
    if (is_known(dst, UNIQUE) || box_is_nested(box, job->setting.element.dst_bytes))
        return MDL_OK;
    return mdli_require_unique(dst, 0);
}

/* The other checks for any other job that is not empty, but for those of mdli_check_offsets(). */
mdl_status mdli_finish_job(struct job *job);

/* The checks that visit the indices of a user-defined layout. A copy must not fail halfway, so such
 * a layout shows its offsets first. They take no longer than the copy. */
mdl_status mdli_check_offsets(const struct job *job);

/* The element that a step with this source moves. */
static inline struct move_setting setting_for(const struct job *job, enum source source)
{
    struct move_setting setting = job->setting;
    if (source == FROM_FILL)
        setting.element = no_conversion(setting.element.dst_bytes);
    return setting;
}

static inline struct buffers buffers_for(const struct job *job, enum source source,
                                         const struct buffers *arrays)
{
    const struct conversion *element = &job->setting.element;
    if (source == FROM_FILL)
        return (struct buffers){
            .dst = arrays->dst, .src = job->fill, .src_end = job->fill + element->dst_bytes};
    if (source == FROM_ZERO)
        return (struct buffers){
            .dst = arrays->dst, .src = job->zero, .src_end = job->zero + element->src_bytes};
    return *arrays;
}

#endif

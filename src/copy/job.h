/* A copy between two mappings that has passed every check that needs no buffer. */
#ifndef MDL_COPY_JOB_H
#define MDL_COPY_JOB_H

#include "mapping/mapping.h"
#include "move/move.h"

enum route {
    NOTHING_TO_COPY,
    BY_BOX,      /* Both sides are strided. */
    BY_TRIANGLE, /* A packed matrix, and a packed or strided one. */
    BY_INDEX,    /* Anything else, one index at a time. */
};

struct job {
    const struct tuning *tuning;
    const mdl_mapping *dst_map, *src_map;
    size_t element_size;
    size_t dst_bytes, src_bytes; /* The spans. */
    enum route route;
    struct move_setting setting;
    const struct move *move; /* For the whole box, if it was made in advance. */
    struct box box;
};

/* The quick checks: sizes and shapes. */
static inline mdl_status start_job(struct job *job, const mdl_mapping *dst_map,
                                   const mdl_mapping *src_map, size_t element_size,
                                   const struct tuning *tuning)
{
    REQUIRE(dst_map && src_map, MDL_ERROR_NULL_POINTER);
    TRY(span_bytes(dst_map, element_size, &job->dst_bytes));
    TRY(span_bytes(src_map, element_size, &job->src_bytes));
    REQUIRE(broadcasts_to(src_map->rank, src_map->extents, dst_map->rank, dst_map->extents),
            MDL_ERROR_SHAPE_MISMATCH);
    job->tuning = tuning;
    job->dst_map = dst_map;
    job->src_map = src_map;
    job->element_size = element_size;
    return MDL_OK;
}

/* The rest: uniqueness, and the offsets of user-defined layouts. */
mdl_status mdli_route_job(struct job *job);

/* Copies one share between operands that do not overlap. It fails only if a user-defined layout
 * gives other offsets than it did when the job was checked. */
mdl_status mdli_run_job(const struct job *job, void *dst, const void *src, size_t part,
                        size_t parts);

#endif

/* Which coordinate of the source each coordinate of the destination reads.
 *
 * Along one axis that is a few segments. With the source abc placed at 2 in 7 and reflected, the
 * destination reads cb|abc|b|a: from 2 backwards, from 0 forwards, from 1 backwards, from 0
 * forwards.
 */
#ifndef MDL_COPY_BORDER_H
#define MDL_COPY_BORDER_H

#include "copy/job.h"

struct segment {
    int64_t from, direction; /* The direction is 1, 0 or -1. */
    int64_t length;          /* May pass the end of the destination. */
    /* If not 0, what is read recurs after this many coordinates, for the next `recurs_for`. */
    uint64_t period;
    int64_t recurs_for;
};

static inline bool has_rule(const struct job *job)
{
    return job->border > MDL_BORDER_CONSTANT;
}

static inline int64_t before_on(const struct job *job, size_t axis)
{
    return job->before ? job->before[axis] : 0;
}

/* The source's axis that the destination's `axis` reads along. It is not below the source's rank if
 * there is none. */
static inline size_t source_axis(const struct job *job, size_t axis)
{
    return axis + job->src.rank - job->dst.rank;
}

/* The coordinates of the destination that a placed source covers. */
static inline void find_interior(const struct job *job, size_t axis, int64_t *begin, int64_t *end)
{
    const int64_t before = before_on(job, axis);
    const int64_t extent = job->dst.map->extents[axis];
    const int64_t length = job->src.map->extents[axis] + MIN(before, 0);
    *begin = MIN(MAX(before, 0), extent);
    *end = *begin + MIN(MAX(length, 0), extent - *begin);
}

/* The segment from coordinate `at` on. Unless a rule fills the border, `at` lies in the interior.
 */
static inline struct segment segment_at(const struct job *job, size_t axis, int64_t at)
{
    const size_t own = source_axis(job, axis);
    /* One item repeats by every rule. But a source in its place must be told from its border. */
    if (own >= job->src.rank || (job->src.map->extents[own] == 1 && job->sharing != IN_ITS_PLACE))
        return (struct segment){.length = INT64_MAX};
    const uint64_t extent = (uint64_t)job->src.map->extents[own];
    const int64_t before = before_on(job, axis);
    const uint64_t distance =
        at < before ? (uint64_t)(before - at) : (uint64_t)at - (uint64_t)before;
    if (at >= before && distance < extent)
        return (struct segment){
            .from = (int64_t)distance, .direction = 1, .length = (int64_t)(extent - distance)};

    const int64_t border = at < before ? before - at : INT64_MAX;
    if (job->border == MDL_BORDER_EDGE || extent == 1)
        return (struct segment){.from = at < before ? 0 : (int64_t)extent - 1, .length = border};
    const uint64_t skipped = job->border == MDL_BORDER_REFLECT;
    const uint64_t period = job->border == MDL_BORDER_WRAP ? extent : 2 * (extent - skipped);
    const uint64_t phase = at < before ? period - 1 - (distance - 1) % period : distance % period;
    const bool forwards = phase < extent;
    return (struct segment){
        .from = (int64_t)(forwards ? phase : period - phase - !skipped),
        .direction = forwards ? 1 : -1,
        .length = (int64_t)MIN((forwards ? extent : period) - phase, (uint64_t)border),
        .period = period,
        .recurs_for = border};
}

#endif

/* What a strategy is asked to plan, and the buffers that it then runs on. */
#ifndef MDL_MOVE_WORK_H
#define MDL_MOVE_WORK_H

#include <string.h>

#include "kernels/tuning.h"
#include "move/box.h"

struct loop {
    size_t extent;
    size_t piece; /* How much of it one tile covers. */
    ptrdiff_t dst, src;
};

struct nest {
    ptrdiff_t dst, src;
    size_t at[MDL_MAX_RANK];
};

static inline void start_nest(struct nest *nest, size_t rank)
{
    nest->dst = nest->src = 0;
    for (size_t r = 0; r < rank; r++)
        nest->at[r] = 0;
}

/* Steps to the next tile. The last piece of an axis backs up to end where the axis does: copying a
 * few elements twice is harmless, and all tiles stay alike. */
static inline bool turn_nest(struct nest *nest, size_t rank, const struct loop *axes)
{
    for (size_t r = 0; r < rank; r++) {
        size_t left = axes[r].extent - axes[r].piece - nest->at[r];
        ptrdiff_t step = left ? (ptrdiff_t)MIN(left, axes[r].piece) : -(ptrdiff_t)nest->at[r];
        nest->at[r] += (size_t)step;
        nest->dst += step * axes[r].dst;
        nest->src += step * axes[r].src;
        if (left)
            return true;
    }
    return false;
}

static inline void list_offsets(ptrdiff_t *table, size_t count, ptrdiff_t first, ptrdiff_t stride)
{
    size_t offset = (size_t)first;
    for (size_t k = 0; k < count; k++, offset += (size_t)stride)
        table[k] = (ptrdiff_t)offset;
}

/* Repeats a table of `length` offsets so that it also covers `count` steps of `stride`. */
static inline void repeat_offsets(ptrdiff_t *table, size_t length, size_t count, ptrdiff_t stride)
{
    for (size_t k = 0; k < length; k++) {
        ptrdiff_t first = table[k];
        for (size_t step = 1; step < count; step++)
            table[step * length + k] = first + (ptrdiff_t)step * stride;
    }
}

/* Where the operands are likely to be. Each step out brings in one more technique. */
enum distance {
    NEAR_CACHE,
    FAR_CACHE, /* Prefetch the source. */
    MEMORY,    /* Also stream the destination. */
};

static inline enum distance distance_of(uint64_t dst_bytes, bool stream,
                                        const struct tuning *tuning)
{
    return stream ? MEMORY : dst_bytes > 2 * (uint64_t)tuning->l2_bytes ? FAR_CACHE : NEAR_CACHE;
}

/* A box whose innermost run, if it is contiguous on both sides, has become the element. */
struct work {
    const struct tuning *tuning;
    enum distance distance;
    bool reused; /* So the time that planning takes does not count. */
    size_t element_bytes;
    size_t elements;
    size_t rank;
    const struct loop *axes;
};

/* Whether the innermost axis repeats one element, which the movers do a vector at a time. */
static inline bool starts_with_fill(const struct work *work)
{
    return work->axes[0].src == 0 &&
           fills_vectors(work->element_bytes, work->axes[0].extent, work->axes[0].dst,
                         work->tuning->tier->vector_bytes);
}

struct operands {
    char *dst;
    const char *src;
    const char *src_begin, *src_end; /* What may be read. */
};

/* Shorter runs of destination have too many partial lines to gain from streaming. */
enum { SHORTEST_STREAMED_RUN = 8 * LINE_BYTES };

/* From this length on, the partial lines at a run's ends do not matter. */
enum { LONG_RUN = 32 * LINE_BYTES };

/* Streams a long run, if given a tier to do so. Its `drain` must follow the last one. */
static inline void copy_run(const struct tier *streamer, char *dst, const char *src, size_t bytes)
{
    if (streamer && bytes >= LONG_RUN)
        streamer->flush(&(struct flush){.dst = dst,
                                        .dst_at = &(ptrdiff_t){0},
                                        .stage = src,
                                        .runs = 1,
                                        .bytes = bytes,
                                        .first = true,
                                        .last = true});
    else
        memcpy(dst, src, bytes);
}

static inline void open_channels(struct channel *channels, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        channels[k].end = NULL;
        channels[k].waiting = 0;
    }
}

#endif

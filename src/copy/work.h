/* What a strategy is asked to plan, and the buffers that it then runs on. */
#ifndef MDL_COPY_WORK_H
#define MDL_COPY_WORK_H

#include <string.h>

#include "copy/box.h"
#include "kernels/machine.h"

/* Where the operands are likely to be. Each step out brings in one more technique. */
enum distance {
    NEAR_CACHE,
    FAR_CACHE, /* Prefetch the source. */
    MEMORY,    /* Also stream the destination. */
};

static inline enum distance distance_of(uint64_t dst_bytes, bool stream,
                                        const struct machine *machine)
{
    return stream ? MEMORY : dst_bytes > 2 * (uint64_t)machine->l2_bytes ? FAR_CACHE : NEAR_CACHE;
}

/* A box whose innermost run, if it is contiguous on both sides, has become the element. */
struct work {
    const struct machine *machine;
    enum distance distance;
    bool reused; /* So the time that planning takes does not count. */
    size_t element_bytes;
    size_t elements;
    size_t rank;
    const struct axis *axes;
};

/* Whether the innermost axis repeats one element, which the movers do a vector at a time. */
static inline bool starts_with_fill(const struct work *work)
{
    return work->axes[0].src == 0 &&
           fills_vectors(work->element_bytes, work->axes[0].extent, work->axes[0].dst,
                         work->machine->tier->vector_bytes);
}

struct buffers {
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

/* What a strategy is asked to plan, and the buffers that it then runs on. */
#ifndef MDL_COPY_WORK_H
#define MDL_COPY_WORK_H

#include "copy/box.h"
#include "kernels/machine.h"

/* A box whose innermost run, if it is contiguous on both sides, has become the element. */
struct work {
    const struct machine *machine;
    bool stream; /* The whole copy outgrows the cache. */
    size_t element_bytes;
    size_t elements;
    size_t rank;
    const struct axis *axes;
};

struct buffers {
    char *dst;
    const char *src;
    const char *src_begin, *src_end; /* What may be read. */
};

/* Shorter runs of destination have too many partial lines to gain from streaming. */
enum { SHORTEST_STREAMED_RUN = 8 * LINE_BYTES };

static inline void open_channels(struct channel *channels, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        channels[k].end = NULL;
        channels[k].waiting = 0;
    }
}

#endif

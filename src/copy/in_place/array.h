/* The memory that a box touches, and plain loops over it that keep to the order of its elements. */
#ifndef MDL_COPY_IN_PLACE_ARRAY_H
#define MDL_COPY_IN_PLACE_ARRAY_H

#include <string.h>

#include "move/move.h"

enum { SHORTEST_FAST_RUN = 4 * LINE_BYTES }; /* Shorter ones are slow to fetch from memory. */

/* The bytes from `low` up to `high`, counted from the destination's buffer. */
struct span {
    int64_t low, high;
};

struct spans {
    struct span dst, src;
};

static inline struct spans spans_of(const struct box *box, const struct conversion *element,
                                    const struct buffers *buffers)
{
    const int64_t dst = box->dst_start;
    const int64_t src =
        (intptr_t)((uintptr_t)buffers->src - (uintptr_t)buffers->dst) + (int64_t)box->src_start;
    struct spans spans = {.dst = {dst, dst + (int64_t)element->dst_bytes},
                          .src = {src, src + (int64_t)element->src_bytes}};
    for (const struct axis *axis = box->axes; axis < box->axes + box->rank; axis++) {
        const int64_t last = (int64_t)axis->extent - 1;
        spans.dst.high += axis->dst * last;
        *(axis->src < 0 ? &spans.src.low : &spans.src.high) += axis->src * last;
    }
    return spans;
}

static inline bool spans_meet(struct spans spans)
{
    return spans.src.low < spans.dst.high && spans.dst.low < spans.src.high;
}

/* 1 if the innermost axis has no gaps on either side, and then the element grows to take it in. */
static inline size_t fold_run(const struct box *box, size_t *element_bytes)
{
    const struct axis *inner = box->axes;
    if (box->rank == 0 || inner->dst != inner->src || (size_t)inner->dst != *element_bytes)
        return 0;
    *element_bytes *= inner->extent;
    return 1;
}

/* Turns a box towards a buffer that holds its elements in the destination's order. */
static inline void make_destination_dense(struct box *box, size_t element_bytes)
{
    box->dst_start = 0;
    for (size_t r = 0, stride = element_bytes; r < box->rank; stride *= box->axes[r++].extent)
        box->axes[r].dst = (ptrdiff_t)stride;
}

/* The most scratch for rearranging an array of `bytes`. A little is held back for plans. */
static inline size_t scratch_budget(const struct tuning *tuning, size_t bytes)
{
    return MAX(bytes / 16, tuning->scratch_floor) / 16 * 15;
}

/* A box's destination, with its bytes numbered as if it had no gaps. */
struct array {
    char *first;
    size_t bytes;
    size_t run; /* The bytes between two gaps. */
    size_t rank;
    const struct axis *axes; /* Those that step over gaps; borrowed from the box. */
    ptrdiff_t ahead;         /* Unless 0, long runs prefetch what lies so far from them. */
};

static inline struct array array_of(const struct box *box, size_t element_bytes, char *dst)
{
    struct array array = {.first = dst + box->dst_start,
                          .bytes = elements_of(box) * element_bytes,
                          .run = element_bytes,
                          .rank = box->rank,
                          .axes = box->axes};
    for (; array.rank > 0 && (size_t)array.axes->dst == array.run; array.rank--)
        array.run *= array.axes++->extent;
    return array;
}

/* memcpy() that prefetches as many bytes from `ahead` on, which need not be valid. A line at a time
 * keeps the memory busy, where a burst would stall. */
static inline void copy_and_prefetch(char *dst, const char *src, size_t bytes, uintptr_t ahead)
{
    if (bytes < LINE_BYTES) {
        memcpy(dst, src, bytes);
    } else {
        for (size_t at = 0; at + LINE_BYTES < bytes; at += LINE_BYTES) {
            fetch_to_l2(ahead + at);
            memcpy(dst + at, src + at, LINE_BYTES);
        }
        fetch_to_l2(ahead + bytes - LINE_BYTES);
        memcpy(dst + bytes - LINE_BYTES, src + bytes - LINE_BYTES, LINE_BYTES);
    }
    fetch_to_l2(ahead + bytes - 1);
}

enum transfer { LOAD, STORE };

/* Loads `bytes` of the array, from number `at` on, into a buffer, or stores them from it. */
void mdli_transfer(const struct array *array, size_t at, size_t bytes, char *buffer,
                   enum transfer way);

/* Moves the elements of one axis, of `bytes` each, one after the other, each as memmove() does. */
void mdli_move_in_order(char *dst, const char *src, const struct axis *axis, size_t bytes);

#endif

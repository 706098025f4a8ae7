/* Prefetches the source of the next tile while the current one moves. Hardware prefetchers cannot
 * follow so many rows, and a burst of prefetches would stall, so kernels ask for a few lines each
 * time that they have written some. */
#ifndef MDL_KERNELS_LOOKAHEAD_H
#define MDL_KERNELS_LOOKAHEAD_H

#include <stddef.h>

#include "base/arithmetic.h"
#include "base/compiler.h"

enum { LINE_BYTES = 64, LINES_PER_TURN = 4, FASTEST_PACE = 6 };

/* A kernel that follows a few streams needs no list, and asks for what lies about this far on. */
enum { SWEEP_LEAD = 32 * LINE_BYTES };

/* A cursor over the offsets of lines. The addresses need not be valid, so they are integers. */
struct lookahead {
    uintptr_t base;
    const int32_t *next, *end; /* FASTEST_PACE more can be read. */
    size_t pace;               /* How many to fetch at each turn, from 2 to FASTEST_PACE. */
};

SPECIALISED void prefetch_at(uintptr_t address)
{
    __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

SPECIALISED void prefetch(const char *base, ptrdiff_t distance)
{
    prefetch_at((uintptr_t)base + (uintptr_t)distance);
}

SPECIALISED void fetch_to_l2(uintptr_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

/* One turn, which is due after every LINES_PER_TURN lines that are written. */
SPECIALISED void look_ahead(struct lookahead *ahead)
{
    const int32_t *next = ahead->next;
    if (next >= ahead->end)
        return;
    const size_t pace = ahead->pace;
    const uintptr_t base = ahead->base;
    EACH (k, FASTEST_PACE)
        if (k < 2 || k < pace)
            prefetch_at(base + (uintptr_t)(intptr_t)next[k]);
    ahead->next = next + pace;
}

/* For a kernel that writes in other amounts. `*unpaid` starts at 0. */
SPECIALISED void look_ahead_for(struct lookahead *ahead, size_t *unpaid, size_t bytes_written)
{
    enum { TURN_BYTES = LINES_PER_TURN * LINE_BYTES };
    for (*unpaid += bytes_written; *unpaid >= TURN_BYTES; *unpaid -= TURN_BYTES)
        look_ahead(ahead);
}

#endif

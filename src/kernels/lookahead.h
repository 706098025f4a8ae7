/* Prefetches the source of the next tile while the current one moves. Hardware prefetchers cannot
 * follow so many rows, and a burst of prefetches would stall, so kernels ask for a few lines each
 * time that they have written some. */
#ifndef MDL_KERNELS_LOOKAHEAD_H
#define MDL_KERNELS_LOOKAHEAD_H

#include <stddef.h>

#include "base/arithmetic.h"
#include "base/compiler.h"

enum { LINE_BYTES = 64, PACE_UNIT = 16 };

/* A cursor over `row_bytes` of each listed row, in each of a few planes. The addresses need not be
 * valid, so they are integers. */
struct lookahead {
    uintptr_t at, row_end;
    uintptr_t base;
    const ptrdiff_t *first_row, *next_row, *end_row;
    size_t row_bytes;
    size_t planes_left, plane_step;
    size_t pace; /* Lines to fetch for each PACE_UNIT that are written. */
    size_t credit;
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

SPECIALISED void look_ahead(struct lookahead *ahead, size_t lines_written)
{
    const size_t credit = ahead->credit + lines_written * ahead->pace;
    ahead->credit = credit % PACE_UNIT;
    uintptr_t at = ahead->at;
    for (size_t lines = credit / PACE_UNIT; lines > 0; lines--, at += LINE_BYTES) {
        if (at >= ahead->row_end) {
            if (ahead->next_row == ahead->end_row) {
                if (ahead->planes_left == 0)
                    break;
                ahead->planes_left--;
                ahead->base += ahead->plane_step;
                ahead->next_row = ahead->first_row;
            }
            at = ahead->base + (uintptr_t)*ahead->next_row++;
            ahead->row_end = at + ahead->row_bytes;
            at -= at % LINE_BYTES;
        }
        prefetch_at(at);
    }
    ahead->at = at;
}

#endif

/* Lists the lines of source in a tile, for kernels to prefetch. Most tiles are alike but for their
 * place, so the list seldom changes. */
#ifndef MDL_MOVE_PREFETCH_H
#define MDL_MOVE_PREFETCH_H

#include <stdlib.h>

#include "move/tiling.h"

struct prefetcher {
    struct lookahead cursor;
    bool written_twice;  /* Both a kernel and the stage take turns. */
    size_t first, count; /* The source rows that the list is for. It serves for fewer too. */
    ptrdiff_t first_row;
    int32_t *lines; /* From the first row. */
    size_t room;
    int32_t *allocated, short_list[MOST_PREFETCHED + FASTEST_PACE];
};

/* Without memory for a long list, only part of a tile is prefetched. Free `allocated` afterwards.
 */
static inline void start_prefetcher(struct prefetcher *prefetcher, const struct tiling *t,
                                    bool written_twice)
{
    prefetcher->written_twice = written_twice;
    prefetcher->first = prefetcher->count = 0;
    int32_t *const list = prefetcher->allocated =
        t->has_long_list ? malloc((MOST_PREFETCHED_BY_HEAP + FASTEST_PACE) * sizeof *list)
                         : nullptr;
    prefetcher->lines = list ? list : prefetcher->short_list;
    prefetcher->room = list ? MOST_PREFETCHED_BY_HEAP : MOST_PREFETCHED;
}

void mdli_list_lines(struct prefetcher *prefetcher, const struct tiling *t, enum role listed,
                     size_t first, size_t count);

/* Aims at a tile with `count` source rows from position `first` on, which are `offset` further. */
static inline struct lookahead *aim_prefetcher(struct prefetcher *prefetcher,
                                               const struct tiling *t, enum role listed,
                                               const char *src, ptrdiff_t offset, size_t first,
                                               size_t count)
{
    if (first != prefetcher->first || count > prefetcher->count)
        mdli_list_lines(prefetcher, t, listed, first, count);
    prefetcher->cursor.base = (uintptr_t)src + (uintptr_t)(offset + prefetcher->first_row);
    prefetcher->cursor.next = prefetcher->lines;
    return &prefetcher->cursor;
}

static inline void finish_prefetching(struct lookahead *ahead)
{
    for (; ahead && ahead->next < ahead->end; ahead->next++)
        prefetch_at(ahead->base + (uintptr_t)(intptr_t)*ahead->next);
}

#endif

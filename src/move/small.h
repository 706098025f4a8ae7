/* One small matrix, for which a tiling would cost more than the move. */
#ifndef MDL_MOVE_SMALL_H
#define MDL_MOVE_SMALL_H

#include "move/groups.h"

struct small_move {
    tile_kernel *transposer; /* Or NULL, to go element by element. */
    move_loop *mover;
    size_t bytes;
    struct axis columns, rows;
};

/* False if the box is not small. */
SPECIALISED bool plan_small_move(struct small_move *small, const struct box *box,
                                 const struct move_setting *setting)
{
    enum { FEW_ELEMENTS = 256 };
    const struct tuning *tuning = setting->tuning;
    const struct axis *axes = box->axes;
    size_t rank = box->rank, bytes = setting->element.dst_bytes;
    if (rank > 0 && (size_t)axes->dst == bytes && (size_t)axes->src == bytes) {
        bytes *= axes++->extent;
        rank--;
    }
    const struct axis columns = rank > 0 ? axes[0] : (struct axis){.extent = 1};
    const struct axis rows = rank > 1 ? axes[1] : (struct axis){.extent = 1};
    if (rank > 2 || MAX(columns.extent, rows.extent) > MOST_LISTED ||
        columns.extent * rows.extent * bytes > tuning->l1_bytes)
        return false;
    small->transposer = NULL;
    small->bytes = bytes;
    small->columns = columns;
    small->rows = rows;
    if ((size_t)columns.dst == bytes && (size_t)rows.src == bytes && is_power_of_2(bytes) &&
        columns.src && bytes < SEGMENT && rows.extent * bytes >= SEGMENT) {
        const struct tier *tier = tuning->tier;
        while (tier->narrower && tier->vector_bytes > columns.extent * bytes)
            tier = tier->narrower;
        small->transposer = tier->transposers[log2_up(bytes)].exact;
    }
    small->mover = mover_for(tuning->tier, bytes)->rows;
    return small->transposer || columns.extent * rows.extent <= FEW_ELEMENTS;
}

SPECIALISED void run_small_move(const struct small_move *small, char *dst, const char *src)
{
    const struct axis columns = small->columns, rows = small->rows;
    ptrdiff_t dst_at[MOST_LISTED], src_at[MOST_LISTED];
    list_evenly(dst_at, rows.extent, 0, rows.dst);
    if (!small->transposer)
        list_evenly(src_at, rows.extent, 0, rows.src);
    if (small->transposer)
        small->transposer(&(struct tile){.dst = dst,
                                         .src = src,
                                         .dst_at = dst_at,
                                         .src_pitch = columns.src,
                                         .rows = rows.extent,
                                         .columns = columns.extent});
    else
        small->mover(dst, src,
                     &(struct rows){.rows = rows.extent,
                                    .dst_at = dst_at,
                                    .src_at = src_at,
                                    .count = columns.extent,
                                    .dst_step = columns.dst,
                                    .src_step = columns.src},
                     small->bytes);
}

#endif

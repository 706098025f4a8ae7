/* One small matrix, for which a tiling would cost more than the move. */
#ifndef MDL_MOVE_SMALL_H
#define MDL_MOVE_SMALL_H

#include "move/groups.h"

/* The tables then take less than a page of stack, which needs no probe. */
enum { MOST_SMALL_ROWS = 224 };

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
    enum { FEW_ELEMENTS = 768, SHORT_ROW = 4 };
    const struct tuning *tuning = setting->tuning;
    const struct axis *axes = box->axes;
    size_t rank = box->rank, bytes = setting->element.dst_bytes;
    if (rank > 0 && (size_t)axes->dst == bytes && (size_t)axes->src == bytes) {
        bytes *= axes++->extent;
        rank--;
    }
    const struct axis columns = rank > 0 ? axes[0] : (struct axis){.extent = 1};
    const struct axis rows = rank > 1 ? axes[1] : (struct axis){.extent = 1};
    const size_t elements = columns.extent * rows.extent;
    if (rank > 2 || rows.extent > MOST_SMALL_ROWS || elements * bytes > tuning->l1_bytes)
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
        if (small->transposer)
            return true;
    }
    if (columns.extent <= MIN(rows.extent / 4, SHORT_ROW)) {
        small->columns = rows;
        small->rows = columns;
    }
    small->mover = mover_for(tuning->tier, bytes)->rows;
    return elements <= (setting->reused ? FEW_ELEMENTS / 4 : FEW_ELEMENTS) ||
           small->columns.src == 0;
}

SPECIALISED void run_small_move(const struct small_move *small, char *dst, const char *src)
{
    const struct axis *columns = &small->columns, *rows = &small->rows;
    ptrdiff_t dst_at[MOST_SMALL_ROWS], src_at[MOST_SMALL_ROWS];
    size_t to = 0, from = 0;
    for (size_t i = 0; i < rows->extent; i++, to += (size_t)rows->dst, from += (size_t)rows->src) {
        OPAQUE(to); /* Too short a loop for vectors. */
        dst_at[i] = (ptrdiff_t)to;
        src_at[i] = (ptrdiff_t)from;
    }
    if (small->transposer)
        small->transposer(&(struct tile){.dst = dst,
                                         .src = src,
                                         .dst_at = dst_at,
                                         .src_pitch = columns->src,
                                         .rows = rows->extent,
                                         .columns = columns->extent});
    else
        small->mover(dst, src,
                     &(struct rows){.rows = rows->extent,
                                    .dst_at = dst_at,
                                    .src_at = src_at,
                                    .count = columns->extent,
                                    .dst_step = columns->dst,
                                    .src_step = columns->src},
                     small->bytes);
}

#endif

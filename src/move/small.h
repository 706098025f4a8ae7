/* One small matrix, for which a tiling would cost more than the move. */
#ifndef MDL_MOVE_SMALL_H
#define MDL_MOVE_SMALL_H

#include <string.h>

#include "move/box.h"
#include "move/setting.h"

/* Going cell by cell, the tables of rows then take less than a page of stack, which needs no probe.
 */
enum { MOST_SMALL_ROWS = 224 };

struct small_move {
    ptrdiff_t dst_start, src_start;
    small_kernel *transposer; /* Or nullptr, to go cell by cell. */
    struct transposition matrix;
    move_loop *mover;
    size_t bytes;
    struct axis columns, rows;
};

/* Whether the lines of source that one strip of a transposition reads are still there for the next,
 * and nothing comes from so far that it needs a prefetch. Lines whose pitch a power of 2 divides
 * can use only part of the cache. */
static inline bool stays_near(const struct axis *columns, const struct move_setting *setting)
{
    const size_t pitch = (size_t)columns->src;
    return setting->traffic <= setting->tuning->l2_bytes &&
           columns->extent * MAX(pitch & -pitch, 2 * (size_t)LINE_BYTES) <=
               setting->tuning->l1_bytes;
}

/* The kernel of the widest tier whose blocks the matrix fills, or nullptr. */
SPECIALISED small_kernel *transposer_for(const struct tier *tier, size_t rows, size_t columns,
                                         size_t bytes)
{
    while (tier->vector_bytes > SEGMENT &&
           (tier->vector_bytes > columns * bytes || rows * bytes < SEGMENT))
        tier = tier->narrower;
    return tier->matrix_transposers[log2_up(bytes)].small;
}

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
    if (rank > 2)
        return false;
    static const struct axis single = {.extent = 1};
    const struct axis *columns = rank > 0 ? axes : &single, *rows = rank > 1 ? axes + 1 : &single;
    const size_t elements = columns->extent * rows->extent;
    const size_t shorter = MIN(columns->extent, rows->extent);
    const bool fits = elements * bytes <= tuning->l1_bytes;
    /* A tiling that is planned once pays sooner, the more so for sizes that take two moves each. */
    const bool few = setting->reused ? elements <= FEW_ELEMENTS / (is_power_of_2(bytes) ? 4 : 8)
                                     : elements <= FEW_ELEMENTS;
    small->dst_start = box->dst_start;
    small->src_start = box->src_start;
    small->transposer = nullptr;
    if ((size_t)columns->dst == bytes && (size_t)rows->src == bytes && columns->src &&
        is_power_of_2(bytes) && bytes <= SEGMENT &&
        (shorter * bytes >= SEGMENT || (few && shorter >= SHORT_ROW)) &&
        (fits || (shorter * bytes >= LINE_BYTES && stays_near(columns, setting)))) {
        small->matrix = (struct transposition){.rows = rows->extent,
                                               .columns = columns->extent,
                                               .dst_pitch = rows->dst,
                                               .src_pitch = columns->src};
        small->transposer = transposer_for(tuning->tier, rows->extent, columns->extent, bytes);
        if (small->transposer)
            return true;
    }
    const bool turns = columns->extent <= MIN(rows->extent / 4, SHORT_ROW);
    small->columns = *(turns ? rows : columns);
    small->rows = *(turns ? columns : rows);
    small->bytes = bytes;
    small->mover = mover_for(tuning->tier, bytes)->rows;
    return fits && rows->extent <= MOST_SMALL_ROWS && (few || small->columns.src == 0);
}

void mdli_move_small_cells(char *dst, const char *src, const struct small_move *small);

SPECIALISED void run_small_move(const struct small_move *small, char *dst, const char *src)
{
    if (small->transposer)
        small->transposer(dst + small->dst_start, src + small->src_start, &small->matrix);
    else if (small->columns.extent == 1)
        memcpy(dst + small->dst_start, src + small->src_start, small->bytes);
    else
        mdli_move_small_cells(dst + small->dst_start, src + small->src_start, small);
}

#endif

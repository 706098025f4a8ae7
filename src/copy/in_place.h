/* Copies whose two sides share memory. They give the result of a copy through a temporary, and use
 * at most `setting->threads` threads. Both calls fail only with MDL_ERROR_OUT_OF_MEMORY, before
 * anything is written. */
#ifndef MDL_COPY_IN_PLACE_H
#define MDL_COPY_IN_PLACE_H

#include "move/box.h"
#include "move/setting.h"

/* Moves one box with a unique destination, converting or not. */
mdl_status mdli_move_overlapping(const struct box *box, const struct move_setting *setting,
                                 const struct buffers *buffers);

/* Moves item i of axis r to (i + shifts[r]) % extent, without conversion. Each shift is less than
 * its extent. Only the axes' extents and `dst` strides count; those are nested, in any order and of
 * any sign. `first` is the element at all zeros. */
mdl_status mdli_roll_in_place(size_t rank, const struct axis *axes, const size_t *shifts,
                              const struct move_setting *setting, char *first);

#endif

/* Parts of a trapezoid, which are trapezoids too. */
#ifndef MDL_MOVE_CROP_H
#define MDL_MOVE_CROP_H

#include "kernels/trapezoids.h"

/* The part between two rows or two columns. False if it is empty. */
bool mdli_crop_trapezoid(struct trapezoid *part, const struct trapezoid *t, enum coordinate along,
                         struct interval kept);

/* Where share number `part` of `parts` begins. Shares have about equal areas. */
size_t mdli_first_row_of_share(const struct trapezoid *t, uint64_t part, size_t parts);

#endif

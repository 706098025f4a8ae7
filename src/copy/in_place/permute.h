/* Permutes an array in place. The box has 1-byte elements, both its sides are the same bytes from
 * `first` on, and its strides are nested.
 *
 * Each call returns the bytes of scratch that it needs, and does nothing else if `scratch` is NULL.
 */
#ifndef MDL_COPY_IN_PLACE_PERMUTE_H
#define MDL_COPY_IN_PLACE_PERMUTE_H

#include "copy/in_place/array.h"

/* One pass, for boxes in which only axes of equal extent change places. 0 for other boxes. */
size_t mdli_permute_tiles(const struct box *box, const struct move_setting *setting, char *first,
                          char *scratch);

/* Up to three passes, for any box. */
size_t mdli_permute_panels(const struct box *box, const struct move_setting *setting, char *first,
                           char *scratch);

#endif

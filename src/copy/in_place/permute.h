/* Permutes an array in place. The box has 1-byte elements, both its sides are the same bytes from
 * `first` on, and its strides are nested.
 *
 * Each call returns the bytes of scratch that it needs, and does nothing else if `scratch` is
 * nullptr.
 */
#ifndef MDL_COPY_IN_PLACE_PERMUTE_H
#define MDL_COPY_IN_PLACE_PERMUTE_H

#include "copy/in_place/array.h"

/* Picks among the ways below. */
size_t mdli_permute(const struct box *box, const struct move_setting *setting, char *first,
                    char *scratch);

/* One pass without scratch, if rows are mirrored or small squares transposed; else false. This one
 * takes elements of any size, and does nothing but answer unless `runs`. */
bool mdli_permute_by_swaps(const struct box *box, const struct move_setting *setting, char *first,
                           bool runs);

/* One pass, for boxes in which only axes of equal extent change places. 0 for other boxes. */
size_t mdli_permute_tiles(const struct box *box, const struct move_setting *setting, char *first,
                          char *scratch);

/* Up to three passes, for any box. */
size_t mdli_permute_panels(const struct box *box, const struct move_setting *setting, char *first,
                           char *scratch);

#endif

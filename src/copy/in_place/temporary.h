/* The last resort: what a box would overwrite of its own source is saved first. */
#ifndef MDL_COPY_IN_PLACE_TEMPORARY_H
#define MDL_COPY_IN_PLACE_TEMPORARY_H

#include "copy/in_place/array.h"

/* The items of one axis whose source meets the destination's span. */
struct exposure {
    size_t axis, first, count;
    size_t bytes; /* Of the temporary. */
};

/* For a box of rank 1 or more. */
struct exposure mdli_find_exposure(const struct box *box, const struct conversion *element,
                                   const struct buffers *buffers);

mdl_status mdli_move_through_temporary(const struct box *box, const struct move_setting *setting,
                                       const struct buffers *buffers, struct exposure exposure);

/* Moves `count` items of one axis, from `first` on: from the source into a temporary, from there
 * to the destination, or directly. The temporary holds no element twice. */
enum leg { SAVE, RESTORE, BYPASS };
void mdli_move_slice(const struct box *box, const struct move_setting *setting,
                     const struct buffers *buffers, struct exposure slice, char *temporary,
                     enum leg leg);

#endif

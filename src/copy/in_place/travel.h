/* Moves a box from one end to the other, so that everything is read before it is overwritten. */
#ifndef MDL_COPY_IN_PLACE_TRAVEL_H
#define MDL_COPY_IN_PLACE_TRAVEL_H

#include "copy/in_place/array.h"

enum { STACK_BUFFER_BYTES = 4096 };

/* A safe order. Its unit is the innermost axes, which must be read whole before they are written.
 */
struct course {
    size_t unit_rank;        /* The box's rank if no direction is safe. */
    size_t unit_bytes;       /* Of the buffer that holds one; 0 for a single element. */
    bool upwards, downwards; /* If both, the units are independent. */
};

struct course mdli_find_course(const struct box *box, const struct conversion *element,
                               const struct buffers *buffers);

/* A plain loop, for a direction that is safe for single elements. It does not convert. */
void mdli_travel_by_rows(const struct box *box, size_t element_bytes, const struct buffers *buffers,
                         bool upwards);

/* It allocates, and so can fail, only for a unit of more than STACK_BUFFER_BYTES. */
mdl_status mdli_travel(const struct box *box, const struct move_setting *setting,
                       const struct buffers *buffers, struct course course);

#endif

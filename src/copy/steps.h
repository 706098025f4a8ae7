/* Lowers a job to steps for the engine. No two steps write the same element. */
#ifndef MDL_COPY_STEPS_H
#define MDL_COPY_STEPS_H

#include "copy/window.h"
#include "move/trapezoid.h"

/* Indices of the destination, and the piece of each side that they lie in. A piece is nullptr if
 * the layout must be asked for each offset, and the source's is also nullptr for a constant. */
struct patch {
    const struct window *window;
    const struct region *region; /* Of the window's first two axes. */
    const struct piece *dst, *src;
};

/* Just one of the three pointers is set. It lasts as long as the visit. */
struct step {
    enum source source;
    const struct box *box;
    const struct trapezoid *trapezoid;
    const struct patch *listed;
};

/* Whether each element of a box is read where it is written. */
static inline bool stays_put(const struct box *box, const struct buffers *buffers)
{
    for (size_t r = 0; r < box->rank; r++)
        if (box->axes[r].dst != box->axes[r].src)
            return false;
    return buffers->dst + box->dst_start == buffers->src + box->src_start;
}

/* Any status but MDL_OK ends the visits, and is passed on. */
typedef mdl_status step_visitor(void *context, const struct step *step);

/* Visits the steps that write a slab, or the whole destination if that is nullptr. Those of the
 * interior come first. */
mdl_status mdli_visit_steps(const struct job *job, const struct slab *slab, step_visitor *visit,
                            void *context);

#endif

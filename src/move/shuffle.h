/* Compiles the tables of the kernels that rearrange bytes. */
#ifndef MDL_MOVE_SHUFFLE_H
#define MDL_MOVE_SHUFFLE_H

#include "move/problem.h"

/* The axes before `columns` make up a cell. False if a vector takes too many windows. */
bool mdli_compile_shuffle(struct cell *cell, const struct problem *p, size_t columns,
                          size_t vectors, size_t most_windows);

/* Sorts a segment's pixels by channel, or the other way. A pixel's channels lie `channel_step`
 * apart. In the sorted form each channel has an equal part of the segment. */
void mdli_compile_sorting(struct cell *cell, size_t element_bytes, size_t channels,
                          size_t channel_step, ptrdiff_t pixel_step, bool splits);

/* Pads the cells of a segment to `width` bytes each, and takes the padding out again. */
void mdli_compile_widening(struct cell *cell, size_t width);

/* For an odd number of planes, or twice that. */
void mdli_compile_rotation(struct cell *cell, size_t element_bytes, const struct axis *planes);

#endif

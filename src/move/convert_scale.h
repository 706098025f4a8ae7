/* Hands a converter the scale and bias of each element. */
#ifndef MDL_MOVE_CONVERT_SCALE_H
#define MDL_MOVE_CONVERT_SCALE_H

#include <stdlib.h>

#include "kernels/converter.h"
#include "move/box.h"

enum { FACTOR_BYTES = 1024 };

/* One thread's use of a converter. */
struct scaler {
    const struct converter *converter;
    struct step_options options;
    /* For mdli_scale_run(): the box, where it starts, and the first axis that changes the scale,
     * or nullptr. */
    const struct box *box;
    const char *origin;
    const struct axis *axis;
    /* Which elements of that axis's cycle the lists hold, and the position at which it starts. */
    size_t first, count;
    ptrdiff_t position;
    size_t room; /* In elements. */
    char *scales, *biases;
    char *whole_cycle; /* Or nullptr, and then the lists are these. */
    alignas(LINE_BYTES) char lists[2][FACTOR_BYTES];
};

/* How many elements a scaler's own lists have room for. */
static inline size_t most_listed(const struct converter *converter)
{
    return (size_t)FACTOR_BYTES >>
           log2_up(converter->factor_bytes * converter->numbers_per_element);
}

static inline void start_scaler(struct scaler *scaler, const struct converter *converter)
{
    scaler->converter = converter;
    scaler->options = converter->options;
    scaler->scales = scaler->lists[0];
    scaler->biases = scaler->lists[1];
}

/* Gives all elements the scale and bias at one position. */
void mdli_scale_evenly(struct step_options *options, const struct converter *converter,
                       ptrdiff_t position);

/* An imaginary part gets no bias, so then not even one element has a single pair. */
static inline bool can_scale_evenly(const struct converter *converter)
{
    return !converter->bias || converter->numbers_per_element == 1;
}

/* Gives `count` elements, from number `first` of the lists on, positions that lie `step` apart. */
void mdli_list_scales(struct scaler *scaler, size_t first, size_t count, ptrdiff_t position,
                      ptrdiff_t step);

/* Whether mdli_scale_run() can tell the position of each element of a box from its address. */
bool mdli_can_scale_runs(const struct converter *converter, const struct box *box);

/* `dst` is the buffer that the box's start is added to. Finish with end_runs(). */
void mdli_start_runs(struct scaler *scaler, const struct converter *converter,
                     const struct box *box, const char *dst);

static inline void end_runs(struct scaler *scaler)
{
    if (scaler->whole_cycle)
        free(scaler->whole_cycle);
}

/* Sets the options for the dense run of `count` elements at `dst`, and returns for how many of them
 * they hold. Those must be converted in pieces of `*piece`, which it may shorten. */
size_t mdli_scale_run(struct scaler *scaler, const char *dst, size_t count, size_t *piece);

#endif

/* Permutes long runs of bytes by following the permutation's cycles. */
#ifndef MDL_COPY_IN_PLACE_CYCLES_H
#define MDL_COPY_IN_PLACE_CYCLES_H

#include "copy/in_place/array.h"

/* An array less a hole in each row, whose bytes are numbered as if it had no holes. */
struct rows_with_holes {
    const struct array *array;
    size_t row, hole; /* In bytes; `row` leaves the hole out. */
    bool hole_first;
};

/* The array's own number for byte `at`. */
static inline size_t place_of(const struct rows_with_holes *rows, size_t at)
{
    return rows->hole ? at + (at / rows->row + rows->hole_first) * rows->hole : at;
}

/* Each thread takes its slice of every run, which must not be too short. */
static inline size_t threads_for_runs(size_t run, size_t most)
{
    return MAX(MIN(most, run / SHORTEST_FAST_RUN), 1);
}

/* `box` permutes the bytes of `rows` by their numbers. It and what the holes held are lost. Returns
 * the bytes of scratch that it needs, and does nothing else if `scratch` is nullptr. */
size_t mdli_follow_cycles(struct box *box, const struct rows_with_holes *rows,
                          const struct move_setting *setting, char *scratch);

#endif

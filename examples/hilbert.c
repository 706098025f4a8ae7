/* A user-defined layout that no strides or blocks can express: a square stored along the Hilbert
 * curve, on which neighbours in memory are always neighbours in the square. */
#include "check.h"

#include <string.h>

/* The context is the side of the square, a power of 2. */
static int64_t hilbert_offset(void *context, const int64_t *index)
{
    int64_t row = index[0], column = index[1], offset = 0;
    for (int64_t half = *(int64_t *)context / 2; half > 0; half /= 2) {
        /* The curve goes down, right and up through the four quadrants. */
        bool bottom = row >= half, right = column >= half;
        offset = 4 * offset + (right ? 3 - bottom : bottom);
        row %= half;
        column %= half;
        if (!bottom) { /* In the upper two, it is mirrored in a diagonal. */
            int64_t old_row = row;
            row = right ? half - 1 - column : column;
            column = right ? half - 1 - old_row : old_row;
        }
    }
    return offset;
}

static int64_t hilbert_span(void *context)
{
    int64_t side = *(int64_t *)context;
    return side * side;
}

static bool yes(void *)
{
    return true;
}

int main(void)
{
    /* The last two are optional: a promise saves the library from visiting every index. */
    const mdl_layout_table table = {
        .struct_size = sizeof table,
        .offset = hilbert_offset,
        .required_span_size = hilbert_span,
        .is_always_unique = yes,
        .is_always_exhaustive = yes,
    };
    int64_t side = 4;
    mdl_mapping *hilbert;
    check(mdl_layout_custom(2, (int64_t[]){side, side}, &table, &side, &hilbert));
    check(mdl_verify(hilbert, 0, nullptr)); /* Do the functions keep their promises? */

    const char by_rows[] = "abop"
                           "dcnm"
                           "ehil"
                           "fgjk";
    char on_curve[sizeof by_rows] = "";
    mdl_mapping *row_major;
    check(mdl_layout_right(2, mdl_extents(hilbert), &row_major));
    check(mdl_copy(on_curve, sizeof on_curve, hilbert, by_rows, sizeof by_rows, row_major, 1));
    puts(on_curve);
    mdl_free(row_major);
    mdl_free(hilbert);
    return strcmp(on_curve, "abcdefghijklmnop") != 0;
}

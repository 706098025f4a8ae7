#include "move/box.h"

#include "move/box_parts.h"

/* The outermost axis that divides evenly enough and leaves long stretches of source to each share,
 * or else the longest. */
static struct axis *axis_to_halve(struct box *box, size_t parts)
{
    enum { EVEN_ENOUGH = 8, LONG_STRETCH = 2048 };
    struct axis *longest = &box->axes[box->rank - 1];
    for (size_t r = box->rank; r-- > 0;) {
        struct axis *axis = &box->axes[r];
        bool even =
            axis->extent / EVEN_ENOUGH >= parts || axis->extent % (parts % 2 == 0 ? 2 : parts) == 0;
        if (even && (axis->src == 0 || magnitude(axis->src) * (axis->extent / 2) >= LONG_STRETCH))
            return axis;
        if (axis->extent > longest->extent)
            longest = axis;
    }
    return longest;
}

bool mdli_share_box(struct box *box, size_t part, size_t parts)
{
    while (parts > 1 && box->rank > 0) {
        struct axis *axis = axis_to_halve(box, parts);
        size_t first_parts = parts / 2;
        size_t cut = axis->extent / 2 - (parts % 2 ? axis->extent / parts / 2 : 0);
        if (part < first_parts) {
            axis->extent = cut;
            parts = first_parts;
        } else {
            slice_axis(box, axis, (ptrdiff_t)cut, axis->extent - cut);
            part -= first_parts;
            parts -= first_parts;
        }
        if (axis->extent == 1)
            for (box->rank--; axis < &box->axes[box->rank]; axis++)
                axis[0] = axis[1];
    }
    return part == 0;
}

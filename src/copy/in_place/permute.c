/* Tiles are the fastest way to permute, and need the least scratch. They also serve axes of unequal
 * extent that have a large common divisor: a 2g x 3g matrix is six squares, and once each has been
 * transposed where it lies, only runs of g elements are left to move. */
#include "copy/in_place/permute.h"

#include "base/compiler.h"

/* The innermost axes of the two sides, and the side of the squares that they form. */
struct squares {
    const struct axis *of_dst, *of_src;
    size_t side;
};

static bool find_squares(struct squares *squares, const struct box *box,
                         const struct tuning *tuning)
{
    const struct axis *of_dst = box->axes + (box->axes[0].src == 1);
    const size_t element_bytes = of_dst > box->axes ? box->axes[0].extent : 1;
    for (const struct axis *of_src = of_dst + 1; of_src < box->axes + box->rank; of_src++) {
        if (magnitude(of_src->src) != element_bytes)
            continue;
        *squares = (struct squares){.of_dst = of_dst,
                                    .of_src = of_src,
                                    .side = (size_t)gcd(of_dst->extent, of_src->extent)};
        /* What fits the scratch is better off with a single pass of panels. */
        const uint64_t reach =
            MAX(magnitude(of_dst->src) * of_dst->extent, (uint64_t)of_src->dst * of_src->extent);
        return of_dst->src > 0 && (size_t)of_dst->dst == element_bytes &&
               element_bytes <= SEGMENT && reach > scratch_budget(tuning, box_elements(box)) &&
               squares->side * element_bytes >= SHORTEST_FAST_RUN;
    }
    return false;
}

/* The transposition of the squares, or else what is left to do after it. */
static void make_step(struct box *step, const struct box *box, struct squares squares, bool after)
{
    clear_box(step);
    for (const struct axis *whole = box->axes; whole < box->axes + box->rank; whole++) {
        struct axis axis = *whole;
        if (!after)
            axis.dst = axis.src = (ptrdiff_t)magnitude(axis.src);
        if (whole == squares.of_dst || whole == squares.of_src) {
            const struct axis *other = whole == squares.of_dst ? squares.of_src : squares.of_dst;
            const ptrdiff_t stride = (ptrdiff_t)magnitude(other->src);
            const ptrdiff_t side = (ptrdiff_t)squares.side;
            box_add_axis(step, (struct axis){.extent = squares.side,
                                             .dst = axis.dst,
                                             .src = axis.src < 0 ? -stride : stride});
            axis = (struct axis){.extent = axis.extent / squares.side,
                                 .dst = axis.dst * side,
                                 .src = axis.src * side};
        }
        box_add_axis(step, axis);
    }
    step->src_start = source_origin(step);
    box_merge_axes(step);
}

static size_t permute_in_one_pass(const struct box *box, const struct move_setting *setting,
                                  char *first, char *scratch)
{
    if (mdli_permute_by_swaps(box, setting, first, scratch != NULL))
        return 1; /* No scratch, but 0 would be a refusal. */
    return mdli_permute_tiles(box, setting, first, scratch);
}

size_t mdli_permute(const struct box *box, const struct move_setting *setting, char *first,
                    char *scratch)
{
    size_t for_tiles = permute_in_one_pass(box, setting, first, scratch);
    if (for_tiles)
        return for_tiles;
    struct squares squares;
    struct box step;
    if (find_squares(&squares, box, setting->tuning)) {
        make_step(&step, box, squares, false);
        for_tiles = permute_in_one_pass(&step, setting, first, scratch);
        make_step(&step, box, squares, true);
    }
    const size_t for_panels = mdli_permute_panels(for_tiles ? &step : box, setting, first, scratch);
    return MAX(for_tiles, for_panels);
}

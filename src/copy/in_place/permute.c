/* Tiles are the fastest way to permute, and need the least scratch. They also serve axes of unequal
 * extent that have a large common divisor: a 2g x 3g matrix is six squares, and once each has been
 * transposed where it lies, only runs of g elements are left to move. */
#include "copy/in_place/permute.h"

#include "base/compiler.h"

struct squares {
    const struct axis *of_dst, *of_src; /* The innermost axis of each side. */
    size_t side;
    bool go_first; /* They are transposed in the source, or else in the destination. */
};

static bool find_squares(struct squares *squares, const struct box *box,
                         const struct tuning *tuning)
{
    const struct axis *end = box->axes + box->rank;
    const struct axis *of_dst = box->axes + (box->axes[0].src == 1);
    const size_t width = of_dst > box->axes ? box->axes[0].extent : 1;
    const struct axis *of_src = of_dst;
    while (of_src < end && magnitude(of_src->src) != width)
        of_src++;
    if (of_src == end || of_src == of_dst || (size_t)of_dst->dst != width || width > SEGMENT)
        return false;
    /* The side with the shorter pitch is faster, but the runs must not be flipped. */
    *squares = (struct squares){.of_dst = of_dst,
                                .of_src = of_src,
                                .side = (size_t)gcd(of_dst->extent, of_src->extent),
                                .go_first = of_dst->src > 0 &&
                                            (of_src->src < 0 || of_dst->src < of_src->dst)};
    /* What fits the scratch is better off with a single pass of panels. */
    const uint64_t reach =
        MAX(magnitude(of_dst->src) * of_dst->extent, (uint64_t)of_src->dst * of_src->extent);
    return (squares->go_first || of_src->src > 0) && squares->side * width >= SHORTEST_FAST_RUN &&
           reach > scratch_budget(tuning, elements_of(box));
}

static ptrdiff_t stride_on_side(const struct axis *axis, const struct squares *squares)
{
    return squares->go_first ? (ptrdiff_t)magnitude(axis->src) : axis->dst;
}

/* The transposition of the squares, or else the permutation of runs. */
static void make_step(struct box *step, const struct box *box, const struct squares *squares,
                      bool transposes)
{
    const ptrdiff_t side = (ptrdiff_t)squares->side;
    clear_box(step);
    for (const struct axis *whole = box->axes; whole < box->axes + box->rank; whole++) {
        struct axis axis = *whole;
        if (transposes)
            axis.dst = axis.src = stride_on_side(whole, squares);
        if (whole == squares->of_dst || whole == squares->of_src) {
            const ptrdiff_t swapped = stride_on_side(
                whole == squares->of_dst ? squares->of_src : squares->of_dst, squares);
            struct axis inner = {.extent = squares->side, .dst = axis.dst, .src = axis.src};
            if (transposes || squares->go_first)
                inner.src = axis.src < 0 ? -swapped : swapped;
            else
                inner.dst = swapped;
            box_add_axis(step, inner);
            axis = (struct axis){.extent = axis.extent / squares->side,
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
    if (mdli_permute_by_swaps(box, setting, first, scratch != nullptr))
        return 1; /* No scratch, but 0 would be a refusal. */
    return mdli_permute_tiles(box, setting, first, scratch);
}

size_t mdli_permute(const struct box *box, const struct move_setting *setting, char *first,
                    char *scratch)
{
    size_t most = permute_in_one_pass(box, setting, first, scratch);
    if (most)
        return most;
    struct squares squares;
    struct box step;
    const bool has_squares = find_squares(&squares, box, setting->tuning);
    if (has_squares)
        make_step(&step, box, &squares, true);
    if (!has_squares || !permute_in_one_pass(&step, setting, first, nullptr))
        return mdli_permute_panels(box, setting, first, scratch);
    for (size_t k = 0; k < 2; k++) {
        const bool transposes = (k == 0) == squares.go_first;
        make_step(&step, box, &squares, transposes);
        const size_t bytes = (transposes ? permute_in_one_pass
                                         : mdli_permute_panels)(&step, setting, first, scratch);
        most = MAX(most, bytes);
    }
    return most;
}

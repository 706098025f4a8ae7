/* The two commonest rearrangements swap elements in pairs, which kernels do in registers: mirroring
 * rows, and transposing squares that fit a cache. */
#include "copy/in_place/permute.h"

#include "copy/threads.h"

struct swaps {
    const struct box *box;
    const struct tuning *tuning;
    char *first;
    size_t width;
    const struct axis *row;
    size_t outer_rank;
    const struct axis *outer; /* The axes outside the row or the square. */
};

/* Each row swaps its first half with the second half of its source, which may be itself. */
static void mirror_row(const struct swaps *s, char *row, char *source_end, size_t part,
                       size_t parts)
{
    enum { BYTES_AHEAD = 2048 };
    const size_t bytes = s->row->extent * s->width;
    const size_t cells = (s->row->extent + (row < source_end - bytes)) / 2;
    const size_t first = (size_t)share_start(cells, part, parts) * s->width;
    const bool is_short = s->outer_rank > 0 && bytes <= s->tuning->l2_bytes / 8;
    const struct mirror mirror = {.left = row + first,
                                  .right_end = source_end - first,
                                  .bytes = (size_t)share_start(cells, part + 1, parts) * s->width -
                                           first,
                                  .width = s->width,
                                  .left_ahead = is_short ? s->outer->dst : BYTES_AHEAD,
                                  .right_ahead = is_short ? s->outer->src : -BYTES_AHEAD};
    for (size_t at = s->tuning->tier->mirror(&mirror); at < mirror.bytes; at += s->width) {
        char *left = mirror.left + at;
        char *right = mirror.right_end - at - s->width;
        for (size_t k = 0; k < s->width; k++) {
            const char held = left[k];
            left[k] = right[k];
            right[k] = held;
        }
    }
}

/* Threads share the rows or squares, unless there are too few rows. */
static void swap_share(void *context, size_t part, size_t parts)
{
    const struct swaps *s = context;
    const struct axis *row = s->row;
    size_t count = 1;
    for (size_t r = 0; r < s->outer_rank; r++)
        count *= s->outer[r].extent;
    const bool shares_rows = row->src < 0 && count < 8 * parts;
    const size_t first = shares_rows ? 0 : (size_t)share_start(count, part, parts);
    const size_t end = shares_rows ? count : (size_t)share_start(count, part + 1, parts);
    char *source_end = s->first + source_origin(s->box) + s->width;
    struct odometer at;
    set_odometer(&at, s->outer_rank, s->outer, first);
    for (size_t k = first; k < end; k++, turn_odometer(&at, s->outer_rank, s->outer)) {
        char *place = s->first + at.dst;
        if (row->src < 0)
            mirror_row(s, place, source_end + at.src, shares_rows ? part : 0,
                       shares_rows ? parts : 1);
        else
            s->tuning->tier->swap(&(struct swap){.cold = place,
                                                 .hot = place,
                                                 .cold_pitch = (size_t)row->src,
                                                 .hot_pitch = (size_t)row->src,
                                                 .rows = row->extent,
                                                 .columns = row->extent,
                                                 .width = s->width});
    }
}

/* The rows of a column must not all compete for a few sets of the cache. */
static bool is_small_square(const struct swaps *s)
{
    const struct axis *row = s->row;
    const size_t pitch = (size_t)row->src;
    return is_power_of_2(s->width) && row[1].extent == row->extent && row[1].src == row->dst &&
           row[1].dst == row->src && row->extent * s->width >= SHORTEST_FAST_RUN / 2 &&
           pitch * row->extent <= s->tuning->prefetch_above &&
           (pitch & -pitch) < s->tuning->l1_sets * LINE_BYTES / 2;
}

bool mdli_permute_by_swaps(const struct box *box, const struct move_setting *setting, char *first,
                           bool runs)
{
    enum { LONG_ROW = 1024 };
    struct swaps s = {
        .box = box, .tuning = setting->tuning, .first = first, .width = setting->element.dst_bytes};
    const struct axis *end = box->axes + box->rank;
    s.row = box->axes + fold_run(box, &s.width);
    if (s.row == end || s.width > SEGMENT || (size_t)s.row->dst != s.width)
        return false;
    const bool mirrors = s.row->src == -s.row->dst;
    if (mirrors ? !s.tuning->tier->mirror || s.row->extent * s.width < LONG_ROW
                : s.row + 1 == end || !is_small_square(&s))
        return false;
    s.outer = s.row + (mirrors ? 1 : 2);
    s.outer_rank = (size_t)(end - s.outer);
    for (const struct axis *axis = s.outer; axis < end; axis++)
        if (axis->src != axis->dst && !(mirrors && axis->src == -axis->dst))
            return false;
    if (runs) {
        const uint64_t traffic = 2 * (uint64_t)elements_of(box) * setting->element.dst_bytes;
        mdli_run_parts(swap_share, &s, mdli_useful_threads(s.tuning, traffic, setting->threads));
    }
    return true;
}

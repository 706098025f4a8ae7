/* The second choice of a tiling: how to treat memory.
 *
 * A copy that outgrows the cache streams its stores, which saves reading the destination. That
 * takes whole, aligned lines. Some kernels make those by themselves, most of them only if all rows
 * are aligned alike. A streamer needs only aligned segments: it writes them in order, and the CPU
 * joins them into lines. All else goes through the stage. The source is prefetched where the
 * hardware cannot follow it: in short rows, in many rows at once, or across the pauses of a stage.
 */
#include "move/groups.h"

/* How much of the destination is contiguous among rows that a tile can take together. */
static uint64_t longest_run(const struct tiling *t)
{
    const enum role role = t->traversal == SWEEP ? OUTER : ROWS;
    const struct axis *axes = axes_of(t, role);
    uint64_t bytes = (uint64_t)t->groups[COLUMNS].positions * t->column_step;
    for (size_t r = 0; r < t->groups[role].rank && (uint64_t)axes[r].dst == bytes; r++)
        bytes *= t->groups[role].growth ? 1 : axes[r].extent;
    return bytes;
}

/* Rows that are not aligned alike end in partial lines wherever the buffer starts. */
static bool has_long_runs(const struct tiling *t)
{
    const bool alike = mdli_common_alignment(t, true, LINE_BYTES) == LINE_BYTES;
    return longest_run(t) >= (uint64_t)SHORTEST_STREAMED_RUN * (alike ? 1 : 2);
}

static bool kernel_can_stream(const struct tiling *t)
{
    /* Loads stall behind the stores of rows that take turns and lie a multiple of this apart. */
    enum { ALIASED = 2048 };
    /* A buffer may start anywhere, and the kernel cannot join the partial lines of two rows. */
    enum { LONG_ROW = 32 * LINE_BYTES, LONG_SWEEP = 256 * LINE_BYTES };
    const uint64_t row_bytes = (uint64_t)t->groups[COLUMNS].positions * t->column_step;
    if (t->writes_lines != IN_ALIGNED_ROWS)
        return t->writes_lines == IN_ANY_ROWS && row_bytes > LONG_ROW / 2;
    const size_t alignment = mdli_common_alignment(t, true, ALIASED);
    return alignment >= LINE_BYTES &&
           row_bytes >= (t->traversal == TRANSPOSE ? LONG_ROW : LONG_SWEEP) &&
           (alignment < ALIASED || t->traversal == SWEEP ||
            (t->traversal == TRANSPOSE && is_one_stream(t)));
}

static bool can_stream_in_order(const struct tiling *t, const struct tuning *tuning)
{
    const size_t columns = t->groups[COLUMNS].positions, row_bytes = columns * t->column_step;
    const size_t places =
        (size_t)t->dst_start | row_bytes | mdli_common_alignment(t, true, SEGMENT);
    /* A sweep takes whole rows, so the hardware must be able to follow their source. */
    const bool is_followed = columns <= tuning->followed_tile.fewest_streams ||
                             magnitude(t->cell.src_step) <= LINE_BYTES;
    return t->streamer && places % SEGMENT == 0 && (t->traversal == TRANSPOSE || is_followed);
}

static bool hardware_follows(const struct tiling *t, const struct tuning *tuning)
{
    enum { LONG_STREAM = 16 * LINE_BYTES };
    const size_t columns = t->groups[COLUMNS].positions;
    if (t->traversal != TRANSPOSE) {
        if (t->in_order)
            return true;
        const size_t shortest = t->streams ? 2 * (size_t)LONG_STREAM : LONG_STREAM / 2;
        if (t->staged)
            return t->contiguous && columns * t->cell.bytes >= shortest;
        return columns * t->cell.bytes / t->planes.extent >= shortest ||
               (!t->streams && mdli_continuing_axis(t) != SIZE_MAX);
    }
    if (is_one_stream(t))
        return !t->streams;
    if (t->cell.bytes >= LINE_BYTES && !t->streams && !t->staged)
        return true;
    return t->groups[ROWS].positions * (uint64_t)t->cell.src_step >= LONG_STREAM &&
           (columns <= tuning->followed_tile.fewest_streams ||
            (t->in_order && t->cell.bytes >= LINE_BYTES));
}

/* Whether the prefetched lines of a tile would fall into so few sets as to evict each other. */
static bool crowds_sets(const struct tiling *t, const struct tuning *tuning)
{
    if (t->traversal == TRANSPOSE)
        return !t->groups[COLUMNS].growth &&
               magnitude(t->axes[0].src) % MAX(tuning->l2_way_bytes / 2, 1) == 0 &&
               t->axes[0].extent > tuning->followed_tile.fewest_streams && t->cell.bytes <= SEGMENT;
    uint64_t in_one_set = 1;
    for (size_t r = 1; r < t->rank; r++)
        if (magnitude(t->axes[r].dst) * t->axes[r].extent <= tuning->sweep_tile_bytes &&
            t->axes[r].src && magnitude(t->axes[r].src) % (tuning->l1_sets * LINE_BYTES) == 0)
            in_one_set *= t->axes[r].extent;
    return in_one_set >= tuning->l1_ways;
}

/* To the same place in a later row, or along a long one, which needs it only beyond the cache. */
static ptrdiff_t lead_in_source(const struct tiling *t, const struct move_setting *setting)
{
    const uint64_t row = magnitude(t->cell.src_step) * t->groups[COLUMNS].positions;
    if (!t->followed || row < SHORTEST_STREAMED_RUN)
        return 0;
    if (row <= 8 * (uint64_t)SWEEP_LEAD && t->groups[OUTER].rank > 0)
        return (ptrdiff_t)((size_t)axes_of(t, OUTER)->src * (size_t)divide_up(SWEEP_LEAD, row));
    if (setting->traffic <= setting->tuning->stream_above)
        return 0;
    return t->cell.src_step < 0 ? -SWEEP_LEAD : SWEEP_LEAD;
}

/* To the next matrix, if rows of about a line are written in an order that hardware cannot follow.
 */
static ptrdiff_t lead_in_destination(const struct tiling *t)
{
    const size_t row_bytes = t->groups[COLUMNS].positions * t->column_step;
    const bool is_scattered = row_bytes >= LINE_BYTES / 2 && row_bytes <= LINE_BYTES &&
                              axes_of(t, ROWS)->dst > LINE_BYTES;
    return is_scattered && !t->staged && t->groups[OUTER].rank > 0 ? axes_of(t, OUTER)->dst : 0;
}

void mdli_choose_policy(struct tiling *t, const struct move_setting *setting, bool converts)
{
    const struct tuning *tuning = setting->tuning;
    t->streams = t->dense && should_stream(setting) && has_long_runs(t);
    t->staged = converts || (t->streams && !kernel_can_stream(t));
    t->in_order = t->staged && !converts && can_stream_in_order(t, tuning);
    t->staged &= !t->in_order;
    /* A split is quicker with ordinary stores than through the stage. */
    if (t->traversal == SPLIT && t->staged && !converts)
        t->streams = t->staged = false;
    t->followed = hardware_follows(t, tuning);
    t->cell.lead = setting->traffic <= tuning->lead_above ? 0
                   : t->traversal == TRANSPOSE            ? lead_in_destination(t)
                                                          : lead_in_source(t, setting);
    /* Scattered rows use up the hardware's streams, so their source needs help sooner. */
    const bool is_scattered = t->traversal == TRANSPOSE && t->cell.lead;
    t->prefetches = !t->followed && (setting->traffic > tuning->prefetch_above || is_scattered) &&
                    !crowds_sets(t, tuning);
    t->may_allocate = !setting->cached && setting->traffic > tuning->l2_bytes;
    t->dst_log = converts ? log2_up(setting->element.dst_bytes) : 0;
    t->src_log = converts ? log2_up(setting->element.src_bytes) : 0;
    t->cell.dst_step = (ptrdiff_t)(t->staged ? t->cell.bytes : t->column_step);
}

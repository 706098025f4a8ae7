/* The second choice of a tiling: how to treat memory.
 *
 * A copy that outgrows the cache streams its stores, which saves reading the destination. That
 * takes whole, aligned lines. Some kernels make those by themselves if all rows are aligned alike,
 * and the others go through the stage. The source is prefetched where the hardware cannot follow
 * it: in short rows, in many rows at once, or across the pauses of a stage. */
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
    /* Rows a multiple of this far apart would all queue for one bank of memory. */
    enum { BANK_BYTES = 2048 };
    /* A buffer may start anywhere, and the kernel cannot join the partial lines of two rows. */
    enum { LONG_ROW = 32 * LINE_BYTES, LONG_SWEEP = 256 * LINE_BYTES };
    const size_t alignment = t->writes_lines ? mdli_common_alignment(t, true, BANK_BYTES) : 0;
    const uint64_t row_bytes = (uint64_t)t->groups[COLUMNS].positions * t->column_step;
    if (t->traversal != TRANSPOSE)
        return alignment >= LINE_BYTES && row_bytes >= LONG_SWEEP;
    return alignment >= LINE_BYTES && row_bytes >= LONG_ROW &&
           (alignment < BANK_BYTES || is_one_stream(t));
}

static bool hardware_follows(const struct tiling *t, const struct tuning *tuning)
{
    enum { LONG_STREAM = 16 * LINE_BYTES };
    const size_t columns = t->groups[COLUMNS].positions;
    if (t->traversal != TRANSPOSE) {
        const size_t shortest = t->streams ? 2 * (size_t)LONG_STREAM : LONG_STREAM / 2;
        return (!t->staged || t->contiguous) &&
               columns * t->cell.bytes / t->planes.extent >= shortest;
    }
    if (is_one_stream(t))
        return !t->streams;
    return t->groups[ROWS].positions * (uint64_t)t->cell.src_step >= LONG_STREAM &&
           (columns <= tuning->followed_tile.fewest_streams ||
            (t->streams && !t->staged &&
             t->column_step * tuning->followed_tile.fewest_streams > LINE_BYTES));
}

void mdli_choose_policy(struct tiling *t, const struct move_setting *setting, bool converts)
{
    const struct tuning *tuning = setting->tuning;
    t->streams = t->dense && should_stream(setting) && has_long_runs(t);
    t->staged = converts || (t->streams && !(kernel_can_stream(t)));
    t->followed = hardware_follows(t, tuning);
    /* Prefetched lines that all fall into one set would only evict each other. */
    const bool one_set = t->traversal == TRANSPOSE && !t->groups[COLUMNS].growth &&
                         magnitude(t->axes[0].src) % tuning->l2_way_bytes == 0 &&
                         t->axes[0].extent > tuning->followed_tile.fewest_streams &&
                         t->cell.bytes < SEGMENT;
    t->prefetches = !t->followed && !one_set && setting->traffic > tuning->prefetch_above;
    t->may_allocate = !setting->cached && setting->traffic > tuning->l2_bytes;
    t->dst_log = converts ? log2_up(setting->element.dst_bytes) : 0;
    t->src_log = converts ? log2_up(setting->element.src_bytes) : 0;
    t->cell.dst_step = (ptrdiff_t)(t->staged ? t->cell.bytes : t->column_step);
}

/* The second choice of a tiling: how to treat memory. */
#include "move/tiling.h"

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

void mdli_choose_policy(struct tiling *t, const struct move_setting *setting, bool converts)
{
    const struct tuning *tuning = setting->tuning;
    t->streams = t->dense && should_stream(setting) && longest_run(t) >= SHORTEST_STREAMED_RUN;
    t->staged = t->streams || converts;
    /* The hardware follows a sweep well enough, except across the pauses of a stage. */
    t->prefetches =
        setting->traffic > tuning->prefetch_above && (t->traversal == TRANSPOSE || (t->streams));
    t->may_allocate = !setting->cached && setting->traffic > tuning->l2_bytes;
    t->dst_log = converts ? log2_up(setting->element.dst_bytes) : 0;
    t->src_log = converts ? log2_up(setting->element.src_bytes) : 0;
    t->writes_lines &= t->streams && !converts;
    t->cell.dst_step = (ptrdiff_t)(t->staged ? t->cell.bytes : t->column_step);
}

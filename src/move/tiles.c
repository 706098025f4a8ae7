#include "move/tiles.h"

#include "base/compiler.h"

/* A tile's positions in one group. */
struct range {
    size_t first, count;
    size_t next; /* Where the following range is to start. */
};

/* One group, as it is cut for these buffers. */
struct course {
    size_t positions, block, tile, overlap;
    struct range first;
};

/* A range shorter than a block backs up: moving a few cells twice is harmless. */
static inline struct range range_at(const struct course *course, size_t first, size_t length)
{
    size_t end = MIN(first + MAX(length + course->overlap, course->block), course->positions);
    size_t start = MIN(first, end - course->block);
    return (struct range){start, end - start, end == course->positions ? end : first + length};
}

/* If it can, a short first range brings all others to the edge of a line. */
static inline struct course course_of(const struct transposition *t, const struct group *group,
                                      const struct cut *cut, const char *address, bool whole_lines)
{
    const size_t cell_bytes = t->cell.bytes;
    struct course course = {group->positions, t->block, cut->tile, 0, {0}};
    size_t gap = -(uintptr_t)address & (cut->alignment - 1);
    bool aligns = cut->alignment > cell_bytes && (gap & (cell_bytes - 1)) == 0;
    if (whole_lines && !(aligns && cut->alignment == LINE_BYTES))
        course.overlap = (size_t)divide_up(LINE_BYTES - 1, cell_bytes);
    course.first = range_at(
        &course, 0, aligns && gap && !course.overlap ? gap >> log2_up(cell_bytes) : cut->tile);
    return course;
}

/* Where the rows of a range start: `base` plus each item of `at`. */
struct row_table {
    ptrdiff_t base;
    size_t listed;
    ptrdiff_t at[MOST_TILE_ROWS];
};

/* Rows that lie evenly apart need only a new base. */
static inline void aim_table(struct row_table *table, const struct group *group, struct range range)
{
    const bool even = group->rank == 1 && !group->growth;
    table->base = even ? (ptrdiff_t)range.first * group->strides[0] : 0;
    if (even && range.count <= table->listed)
        return;
    mdli_list_rows(group, even ? 0 : range.first, range.count, table->at);
    table->listed = range.count;
}

struct tile {
    ptrdiff_t dst, src; /* From the outer axes. */
    struct range along, across;
};

struct scratch {
    struct channel channel;
    ptrdiff_t stage_at[MOST_TILE_ROWS];
    _Alignas(LINE_BYTES) char panel[PANEL_ROWS * 2 * LINE_BYTES];
    char stage[LINE_BYTES + STRIP_BYTES + LINE_BYTES];
};

/* Whole rows adjoin wherever only the group's first axis advances. */
static void stream_whole_rows(const struct transposition *t, struct flush rows, size_t position,
                              struct channel *channel)
{
    const size_t extent = t->groups.across.extents[0];
    for (size_t done = 0, count; done < rows.runs; done += count) {
        count = MIN(rows.runs - done, extent - (position + done) % extent);
        t->streamer->flush(&(struct flush){.dst = rows.dst,
                                           .dst_at = rows.dst_at + done,
                                           .stage = rows.stage + done * rows.bytes,
                                           .runs = 1,
                                           .bytes = count * rows.bytes,
                                           .channels = channel});
    }
}

static void stream_strips(const struct transposition *t, const struct tile *tile,
                          const struct strip *whole, struct scratch *scratch)
{
    struct strip strip = *whole;
    strip.dst = scratch->stage + LINE_BYTES;
    strip.dst_at = scratch->stage_at;
    struct flush flush = {.dst = whole->dst,
                          .stage = strip.dst,
                          .bytes = tile->along.count * t->cell.bytes,
                          .stage_pitch = t->stage_pitch,
                          .first = tile->along.first == 0,
                          .last = tile->along.next == t->groups.along.positions};
    for (size_t done = 0; done < whole->dst_rows; done += t->strip_rows) {
        size_t first = MIN(done, whole->dst_rows - t->block);
        flush.runs = strip.dst_rows = MIN(t->strip_rows, whole->dst_rows - first);
        flush.dst_at = whole->dst_at + first;
        strip.src = whole->src + (ptrdiff_t)first * t->cell.src_pitch;
        t->kernel(&strip);
        if (t->outlet == STREAMED_ROWS)
            t->streamer->flush(&flush);
        else
            stream_whole_rows(t, flush, tile->across.first + first, &scratch->channel);
    }
}

SPECIALISED void move_tile(const struct transposition *t, const struct tile *tile,
                           struct strip *strip, struct scratch *scratch)
{
    if (scratch && t->panelled) {
        struct strip to_panel = *strip;
        strip->src = to_panel.dst = scratch->panel;
        t->tier->gather(&to_panel);
    }
    if (scratch && t->outlet != DIRECT)
        stream_strips(t, tile, strip, scratch);
    else
        t->kernel(strip);
}

/* Steps to the next range, or back to the first. */
static inline bool advance(const struct course *course, struct range *range)
{
    bool more = range->next < course->positions;
    *range = more ? range_at(course, range->next, course->tile) : course->first;
    return more;
}

/* Nearby, tiles follow the destination's rows. Further off they follow the source's, because reads
 * must be foreseen and writes need not be. */
SPECIALISED void move_tiles(const struct transposition *t, char *dst, const char *src,
                            struct scratch *scratch)
{
    const struct groups *g = &t->groups;
    const struct course along = course_of(t, &g->along, &t->along, dst, t->outlet == STREAMED_ROWS);
    const struct course across = course_of(t, &g->across, &t->across, src, false);
    struct row_table dst_rows, src_tables[2];
    struct row_table *src_rows = src_tables;
    dst_rows.listed = src_tables[0].listed = src_tables[1].listed = 0;
    struct nest outer;
    start_nest(&outer, g->outer_rank);
    struct tile next = {0, 0, along.first, across.first};
    aim_table(src_rows, &g->along, next.along);
    aim_table(&dst_rows, &g->across, next.across);
    for (bool more = true; more;) {
        const struct tile tile = next;
        struct lookahead ahead;
        struct strip strip = {
            dst + (tile.dst + dst_rows.base + (ptrdiff_t)tile.along.first * g->dst_pitch),
            src + (tile.src + src_rows->base + (ptrdiff_t)tile.across.first * g->src_pitch),
            dst_rows.at,
            src_rows->at,
            tile.across.count,
            tile.along.count,
            &t->cell,
            t->fetches ? &ahead : NULL};
        more = (t->distance != NEAR_CACHE
                    ? advance(&across, &next.across) || advance(&along, &next.along)
                    : advance(&along, &next.along) || advance(&across, &next.across)) ||
               turn_nest(&outer, g->outer_rank, g->outer);
        next.dst = outer.dst;
        next.src = outer.src;
        if (more && next.along.next != tile.along.next) {
            src_rows = &src_tables[src_rows == src_tables];
            aim_table(src_rows, &g->along, next.along);
        }
        const char *next_src =
            src + (next.src + src_rows->base + (ptrdiff_t)next.across.first * g->src_pitch);
        ahead = (struct lookahead){(uintptr_t)next_src + (next.across.first ? LINE_BYTES - 1 : 0),
                                   src_rows->at,
                                   src_rows->at,
                                   src_rows->at + (more ? next.along.count : tile.along.count),
                                   t->ahead_step,
                                   !scratch};
        move_tile(t, &tile, &strip, scratch);
        if (more && next.across.next != tile.across.next)
            aim_table(&dst_rows, &g->across, next.across);
    }
}

OUT_OF_LINE static void move_tiles_with_scratch(const struct transposition *t, char *dst,
                                                const char *src)
{
    struct scratch scratch;

    if (t->outlet != DIRECT)
        list_offsets(scratch.stage_at, t->strip_rows, 0, (ptrdiff_t)t->stage_pitch);
    open_channels(&scratch.channel, 1);
    move_tiles(t, dst, src, &scratch);
    if (t->outlet != DIRECT)
        t->streamer->drain(&scratch.channel, 1);
}

void mdli_transpose(const struct transposition *t, char *dst, const char *src)
{
    dst += t->groups.dst_start;
    src += t->groups.src_start;
    if (t->panelled || t->outlet != DIRECT)
        move_tiles_with_scratch(t, dst, src);
    else
        move_tiles(t, dst, src, NULL);
}

void mdli_transpose_one_tile(const struct transposition *t, char *dst, const char *src)
{
    const struct groups *g = &t->groups;
    ptrdiff_t dst_at[MOST_TILE_ROWS];
    ptrdiff_t src_at[MOST_TILE_ROWS];
    list_offsets(dst_at, g->across.positions, 0, g->across.strides[0]);
    list_offsets(src_at, g->along.positions, 0, g->along.strides[0]);
    t->kernel(&(struct strip){dst, src, dst_at, src_at, g->across.positions, g->along.positions,
                              &t->cell, NULL});
}

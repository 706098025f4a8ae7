/* Runs a tiling. Each role's positions are cut into ranges, and a tile is one range of each. It
 * goes source -> [panel] -> kernel -> [stage] -> destination while the source of the tile after it
 * is prefetched.
 *
 * Take 1000 columns of floats in tiles of 128, with rows that start 16 bytes into a line. A first
 * range of 12 columns brings all others to the edge of a line: 0-12, 12-140, ..., 908-1000. If the
 * rows do not all start alike, streamed ranges overlap by a line instead: 0-144, 128-272, ... */
#include <stdlib.h>

#include "move/groups.h"
#include "move/stage.h"

struct range {
    size_t first, count;
    size_t start, next; /* Where it and the following range start, before any backing up. */
};

/* One role's positions in this share, as they are cut for these buffers. */
struct cut {
    size_t begin, end, least, length, overlap;
    struct range first;
};

/* A range that is shorter than the kernel's block grows, backwards if it must. */
static inline struct range range_at(const struct cut *cut, size_t start, size_t length)
{
    const size_t end = start + MIN(MAX(length + cut->overlap, cut->least), cut->end - start);
    const size_t first = MIN(start, end - cut->least);
    return (struct range){.first = first,
                          .count = end - first,
                          .start = start,
                          .next = end == cut->end ? end : start + length};
}

/* Steps to the next range, or else back to the first. */
static inline bool advance(const struct cut *cut, struct range *range)
{
    const bool more = range->next < cut->end;
    *range = more ? range_at(cut, range->next, cut->length) : cut->first;
    return more;
}

/* Narrows the slowest role that divides evenly enough, or else the one with the most to divide.
 * False if the share is empty. */
OUT_OF_LINE static bool take_share(const struct tiling *t, struct cut cuts[ROLES], size_t part,
                                   size_t parts)
{
    enum { EVEN_ENOUGH = 8 };
    struct cut *chosen = NULL;
    size_t unit = 1, units = 0;
    for (size_t k = ROLES;
         k-- > 0 && (units == 0 || (units / EVEN_ENOUGH < parts && units % parts));) {
        const enum role role = k == OUTER ? OUTER : t->order[k];
        const size_t its_unit =
            MAX(cuts[role].least, role == COLUMNS ? LINE_BYTES / t->column_step : 1);
        if (role != NEIGHBOURS || t->traversal == TRANSPOSE || units < parts)
            if (cuts[role].end / its_unit > units) {
                chosen = &cuts[role];
                unit = its_unit;
                units = chosen->end / unit;
            }
    }
    const size_t begin = (size_t)share_start(units, part, parts);
    const size_t end = (size_t)share_start(units, (uint64_t)part + 1, parts);
    chosen->begin = begin * unit;
    if (end < units)
        chosen->end = end * unit;
    return begin < end;
}

/* The length of a first range that aligns the others, or 0 if there is none. */
static size_t aligning_length(const struct group *group, const char *address, size_t step)
{
    const size_t gap = -(uintptr_t)address & (group->alignment - 1);
    if (group->alignment <= step || gap & (step - 1))
        return group->alignment == LINE_BYTES && !gap ? group->tile : 0;
    return gap ? gap >> log2_up(step) : group->tile;
}

/* The offsets of a range's rows are `base` plus each of `at`. */
struct table {
    ptrdiff_t base;
    const ptrdiff_t *at;
    size_t listed; /* How many of the group's first positions the items hold. */
    ptrdiff_t items[MOST_LISTED];
};

/* Offsets repeat with each step of the last axis, so most ranges need only a new base. */
static inline void aim_table(struct table *table, const struct tiling *t, enum role role,
                             bool in_dst, struct range range)
{
    const struct group *group = &t->groups[role];
    const size_t steps = group->period == 1 ? range.first : range.first / group->period;
    const size_t phase = range.first - steps * group->period;
    if (group->growth || phase + range.count > MOST_LISTED) {
        mdli_list_offsets(t, role, in_dst, range.first, range.count, table->items);
        table->base = 0;
        table->listed = 0;
        table->at = table->items;
        return;
    }
    if (table->listed < phase + range.count) {
        mdli_list_offsets(t, role, in_dst, table->listed, phase + range.count - table->listed,
                          table->items + table->listed);
        table->listed = phase + range.count;
    }
    const struct axis *last = &axes_of(t, role)[group->rank] - 1;
    table->base = (ptrdiff_t)steps * (in_dst ? last->dst : last->src);
    table->at = table->items + phase;
}

/* A tile's place. The offsets are those of its neighbour and outer axes. */
struct place {
    ptrdiff_t dst, src;
    struct range ranges[OUTER];
};

static inline const char *source_of(const struct tiling *t, const struct place *place,
                                    const char *src, const struct table *table)
{
    const size_t along = place->ranges[t->traversal == TRANSPOSE ? ROWS : COLUMNS].first;
    return src + (place->src + table->base + (ptrdiff_t)along * t->cell.src_step);
}

static void aim_lookahead(struct lookahead *ahead, const struct tiling *t,
                          const struct place *place, const char *src, const struct table *table,
                          bool twice_written)
{
    const bool transposes = t->traversal == TRANSPOSE;
    const size_t columns = place->ranges[COLUMNS].count, rows = place->ranges[ROWS].count;
    const ptrdiff_t reach = (ptrdiff_t)((transposes ? rows : columns) - 1) * t->cell.src_step;
    size_t count = transposes ? columns : t->traversal == SPLIT ? 1 : rows;
    ahead->base = (uintptr_t)src + (uintptr_t)MIN(reach, 0);
    ahead->row_bytes = (size_t)magnitude(reach) + t->cell.bytes / t->planes.extent;
    /* Rows with no line between them are one. */
    const size_t distance = (size_t)(table->at[count - 1] - table->at[0]);
    if (distance < count * (ahead->row_bytes + LINE_BYTES / 2) &&
        t->groups[transposes ? COLUMNS : ROWS].rank == 1) {
        ahead->row_bytes += distance;
        count = 1;
    }
    ahead->first_row = ahead->next_row = table->at;
    ahead->end_row = table->at + count;
    ahead->planes_left = t->planes.extent - 1;
    ahead->plane_step = (size_t)t->planes.src;
    ahead->at = ahead->row_end = ahead->credit = 0;
    const size_t fetched = t->planes.extent * count * (ahead->row_bytes + LINE_BYTES);
    const size_t written = columns * rows * t->cell.bytes << twice_written;
    ahead->pace = PACE_UNIT * fetched / written + 1;
}

/* A dense copy of a tile's source, for rows that would evict each other from the cache. */
struct panel {
    ptrdiff_t row_at[MOST_LISTED];
    char bytes[];
};

static struct panel *new_panel(const struct tiling *t, const struct cut *columns)
{
    const size_t rows = MIN(MAX(columns->length + columns->overlap, columns->least), MOST_LISTED);
    const size_t bytes = t->groups[ROWS].tile * (size_t)t->cell.src_step + t->cell.bytes;
    const size_t pitch = ((bytes / LINE_BYTES + 1) | 1) * LINE_BYTES;
    struct panel *panel = malloc(sizeof *panel + rows * pitch + LINE_BYTES);
    if (panel)
        list_evenly(panel->row_at, rows, (ptrdiff_t)(-(uintptr_t)panel->bytes % LINE_BYTES),
                    (ptrdiff_t)pitch);
    return panel;
}

static void gather(struct panel *panel, const struct tiling *t, struct tile *tile)
{
    const size_t bytes = (tile->rows - 1) * (size_t)t->cell.src_step + t->cell.bytes;
    const struct rows rows = {
        .rows = tile->columns, .dst_at = panel->row_at, .src_at = tile->src_at, .count = 1};
    mover_for(t->tier, bytes)->rows(panel->bytes, tile->src, &rows, bytes);
    tile->src = panel->bytes;
    tile->src_at = panel->row_at;
}

static void move_tiles(const struct tiling *t, const struct buffers *buffers,
                       const struct cut cuts[ROLES], struct stage *stage, bool kernel_streams)
{
    const enum role listed = t->traversal == TRANSPOSE ? COLUMNS : ROWS;
    const struct axis neighbours =
        t->groups[NEIGHBOURS].rank ? *axes_of(t, NEIGHBOURS) : (struct axis){.extent = 1};
    struct panel *panel = t->gathers ? new_panel(t, &cuts[COLUMNS]) : NULL;
    struct table dst_table, src_tables[2], *src_table = src_tables;
    dst_table.listed = src_tables[0].listed = src_tables[1].listed = 0;
    struct odometer outer;
    set_odometer(&outer, t->groups[OUTER].rank, axes_of(t, OUTER), cuts[OUTER].begin);
    size_t outer_left = cuts[OUTER].end - cuts[OUTER].begin;
    struct place next = {.ranges = {cuts[COLUMNS].first, cuts[ROWS].first, cuts[NEIGHBOURS].first}};
    aim_table(src_table, t, listed, false, next.ranges[listed]);
    aim_table(&dst_table, t, ROWS, true, next.ranges[ROWS]);
    struct lookahead ahead;
    struct tile tile = {
        .cell = &t->cell, .src_end = buffers->src_end, .ahead = t->prefetches ? &ahead : NULL};
    for (bool more = true, started = false; more; started = true) {
        const struct place place = next;
        const struct range columns = place.ranges[COLUMNS];
        if (started) {
            tile.dst = buffers->dst +
                       (place.dst + dst_table.base + (ptrdiff_t)(columns.first * t->column_step));
            tile.src = source_of(t, &place, buffers->src, src_table);
            tile.dst_at = dst_table.at;
            tile.src_at = src_table->at;
            tile.rows = place.ranges[ROWS].count;
            tile.columns = columns.count;
            more = advance(&cuts[t->order[0]], &next.ranges[t->order[0]]) ||
                   advance(&cuts[t->order[1]], &next.ranges[t->order[1]]) ||
                   advance(&cuts[t->order[2]], &next.ranges[t->order[2]]) ||
                   (--outer_left > 0 &&
                    turn_odometer(&outer, t->groups[OUTER].rank, axes_of(t, OUTER)));
        }
        const ptrdiff_t neighbour = (ptrdiff_t)next.ranges[NEIGHBOURS].first;
        next.dst = t->dst_start + outer.dst + neighbour * neighbours.dst;
        next.src = t->src_start + outer.src + neighbour * neighbours.src;
        if (!started)
            continue;
        if (more && next.ranges[listed].start != place.ranges[listed].start) {
            src_table = &src_tables[src_table == src_tables];
            aim_table(src_table, t, listed, false, next.ranges[listed]);
        }
        tile.streams = kernel_streams && (uintptr_t)tile.dst % LINE_BYTES == 0;
        if (tile.ahead && more)
            aim_lookahead(&ahead, t, &next, source_of(t, &next, buffers->src, src_table), src_table,
                          listed == COLUMNS && stage && t->streams);
        else if (tile.ahead)
            ahead = (struct lookahead){.pace = 0};
        if (panel)
            gather(panel, t, &tile);
        if (stage) {
            const struct cut *cut = &cuts[COLUMNS];
            const struct seams seams = {
                .from = cut->overlap && columns.start > cut->begin ? columns.start - columns.first
                                                                   : SIZE_MAX,
                .to = cut->overlap && columns.next < cut->end ? columns.next - columns.first
                                                              : SIZE_MAX};
            mdli_move_staged(stage, t, &tile, seams);
        } else {
            t->kernel(&tile);
        }
        if (more && next.ranges[ROWS].start != place.ranges[ROWS].start)
            aim_table(&dst_table, t, ROWS, true, next.ranges[ROWS]);
    }
    free(panel);
}

OUT_OF_LINE static void move_staged_tiles(const struct tiling *t, const struct buffers *buffers,
                                          const struct cut cuts[ROLES], const struct sink *sink)
{
    struct stage stage;
    mdli_open_stage(&stage, t, sink);
    move_tiles(t, buffers, cuts, &stage, false);
    mdli_close_stage(&stage, t);
}

void mdli_run_tiles(const struct tiling *t, const struct buffers *buffers, size_t part,
                    size_t parts, const struct sink *sink)
{
    struct cut cuts[ROLES];
    for (size_t role = 0; role < ROLES; role++) {
        const struct group *group = &t->groups[role];
        cuts[role] =
            (struct cut){.end = group->positions, .least = group->least, .length = group->tile};
    }
    if (parts > 1 && !take_share(t, cuts, part, parts))
        return;
    struct cut *columns = &cuts[COLUMNS], *rows = &cuts[ROWS];
    const size_t src_step = (size_t)t->cell.src_step;
    const size_t first_lengths[OUTER] = {
        [COLUMNS] = aligning_length(&t->groups[COLUMNS],
                                    buffers->dst + t->dst_start + columns->begin * t->column_step,
                                    t->column_step),
        [ROWS] = aligning_length(&t->groups[ROWS], buffers->src + t->src_start, src_step)};
    const bool aligned = first_lengths[COLUMNS] && t->groups[COLUMNS].alignment == LINE_BYTES;
    const bool one_run = rows->length == 1 && t->order[1] == COLUMNS && !t->groups[NEIGHBOURS].rank;
    if (t->streams && !aligned && !one_run && columns->length < t->groups[COLUMNS].positions)
        columns->overlap = (size_t)divide_up(LINE_BYTES - 1, t->column_step);
    for (size_t role = 0; role < OUTER; role++) {
        struct cut *cut = &cuts[role];
        const size_t length =
            first_lengths[role] && !cut->overlap ? first_lengths[role] : cut->length;
        cut->first = range_at(cut, cut->begin, MIN(length, cut->length));
    }
    if (t->writes_lines && aligned) {
        move_tiles(t, buffers, cuts, NULL, true);
        t->tier->end_stream(&(struct stream){.waiting = 0});
    } else if (t->staged) {
        move_staged_tiles(t, buffers, cuts, sink);
    } else {
        move_tiles(t, buffers, cuts, NULL, false);
    }
}

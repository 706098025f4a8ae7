/* Runs a tiling. Each role's positions are cut into ranges, and a tile is one range of each. It
 * goes source -> [panel] -> kernel -> [stage] -> destination while the source of the tile after it
 * is prefetched.
 *
 * Take 1000 columns of floats in tiles of 128, with rows that start 16 bytes into a line. A first
 * range of 12 columns brings all others to the edge of a line: 0-12, 12-140, ..., 908-1000. If the
 * rows do not all start alike, streamed ranges overlap by a line instead: 0-144, 128-272, ... */
#include <stdlib.h>

#include "move/groups.h"
#include "move/prefetch.h"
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
    struct cut *chosen = nullptr;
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
    for (size_t length = 0; group->alignment > 1 && length < group->alignment; length++)
        if ((((uintptr_t)address + length * step) & (group->alignment - 1)) == 0)
            return length ? length : group->tile;
    return 0;
}

/* The offsets of a range's rows are `base` plus each of `at`. */
struct table {
    size_t first, count; /* Of the range. */
    ptrdiff_t base;
    const ptrdiff_t *at;
    size_t listed; /* How many of the group's first positions the items hold. */
    ptrdiff_t *items;
    size_t room;
};

/* Offsets repeat with each step of the last axis, so most ranges need only a new base. */
static inline void aim_table(struct table *table, const struct tiling *t, enum role role,
                             bool in_dst, struct range range)
{
    if (table->first == range.first && table->count == range.count)
        return;
    table->first = range.first;
    table->count = range.count;
    const struct group *group = &t->groups[role];
    const size_t steps = group->period == 1 ? range.first : range.first / group->period;
    const size_t phase = range.first - steps * group->period;
    if (group->growth || phase + range.count > table->room) {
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

/* A dense copy of a tile's source, for rows that would evict each other from the cache. */
struct panel {
    ptrdiff_t row_at[MOST_LISTED + 1];
    char *first;
    char bytes[];
};

static struct panel *new_panel(const struct tiling *t, const struct cut *columns)
{
    const size_t rows = MIN(MAX(columns->length + columns->overlap, columns->least), MOST_LISTED);
    const size_t bytes = t->groups[ROWS].tile * (size_t)t->cell.src_step + t->cell.bytes;
    const size_t pitch = ((bytes / LINE_BYTES + 1) | 1) * LINE_BYTES;
    struct panel *panel = malloc(sizeof *panel + rows * pitch + LINE_BYTES);
    if (panel) {
        panel->first = panel->bytes + -(uintptr_t)panel->bytes % LINE_BYTES;
        list_evenly(panel->row_at, rows + 1, 0, (ptrdiff_t)pitch);
    }
    return panel;
}

static void gather(struct panel *panel, const struct tiling *t, struct tile *tile)
{
    t->tier->gather(
        &(struct tile){.dst = panel->first,
                       .src = tile->src,
                       .dst_at = panel->row_at,
                       .src_at = tile->src_at,
                       .rows = tile->columns,
                       .columns = (tile->rows - 1) * (size_t)t->cell.src_step + t->cell.bytes});
    tile->src = panel->first;
    tile->src_pitch = panel->row_at[1];
    tile->src_at = panel->row_at;
}

/* A tile's place. The offsets are those of its neighbour and outer axes. */
struct place {
    ptrdiff_t dst, src;
    struct range ranges[OUTER];
};

struct walk {
    struct place next;
    struct axis neighbours;
    size_t outer_left;
    struct odometer outer;
};

static inline void add_up_offsets(struct walk *walk, const struct tiling *t)
{
    const ptrdiff_t neighbour = (ptrdiff_t)walk->next.ranges[NEIGHBOURS].first;
    walk->next.dst = t->dst_start + walk->outer.dst + neighbour * walk->neighbours.dst;
    walk->next.src = t->src_start + walk->outer.src + neighbour * walk->neighbours.src;
}

static inline void start_walk(struct walk *walk, const struct tiling *t,
                              const struct cut cuts[ROLES])
{
    for (size_t role = 0; role < OUTER; role++)
        walk->next.ranges[role] = cuts[role].first;
    walk->neighbours =
        t->groups[NEIGHBOURS].rank ? *axes_of(t, NEIGHBOURS) : (struct axis){.extent = 1};
    walk->outer_left = cuts[OUTER].end - cuts[OUTER].begin;
    set_odometer(&walk->outer, t->groups[OUTER].rank, axes_of(t, OUTER), cuts[OUTER].begin);
    add_up_offsets(walk, t);
}

static inline bool walk_on(struct walk *walk, const struct tiling *t, const struct cut cuts[ROLES])
{
    bool more = false;
    for (size_t k = 0; k < OUTER && !more; k++)
        more = advance(&cuts[t->order[k]], &walk->next.ranges[t->order[k]]);
    more = more || (--walk->outer_left > 0 &&
                    turn_odometer(&walk->outer, t->groups[OUTER].rank, axes_of(t, OUTER)));
    add_up_offsets(walk, t);
    return more;
}

static inline struct seams seams_of(const struct cut *cut, struct range columns)
{
    return (struct seams){
        .from =
            cut->overlap && columns.start > cut->begin ? columns.start - columns.first : SIZE_MAX,
        .to = cut->overlap && columns.next < cut->end ? columns.next - columns.first : SIZE_MAX};
}

/* The role whose positions start rows of source, and the one that runs along those. */
static inline enum role listed_role(const struct tiling *t)
{
    return t->traversal == TRANSPOSE ? COLUMNS : ROWS;
}

static inline ptrdiff_t offset_along_source(const struct tiling *t, const struct place *place)
{
    return place->src + (ptrdiff_t)place->ranges[listed_role(t) == ROWS ? COLUMNS : ROWS].first *
                            t->cell.src_step;
}

/* In both of these, the tile's `dst` does not yet count its rows. */
static inline void move_matrix(const struct tiling *t, const struct tile *tile, struct range rows)
{
    const struct transposition matrix = {.rows = rows.count,
                                         .columns = tile->columns,
                                         .dst_pitch = axes_of(t, ROWS)->dst,
                                         .src_pitch = tile->src_pitch};
    t->matrix_kernel(tile->dst + (ptrdiff_t)rows.first * matrix.dst_pitch, tile->src, &matrix);
}

static inline bool is_aligned_to_stream(const struct tiling *t, const struct tile *tile)
{
    if (t->in_order)
        return ((uintptr_t)tile->dst | tile->columns * t->column_step) % SEGMENT == 0;
    return t->writes_lines == IN_ANY_ROWS || (uintptr_t)tile->dst % LINE_BYTES == 0;
}

/* Only a transposition has more rows than the kernel takes at once. */
static inline void move_slices(const struct tiling *t, struct tile *tile, struct range rows,
                               struct table *dst_table, struct stage *stage)
{
    char *const dst = tile->dst;
    const char *const src = tile->src;
    const bool streams = tile->streams;
    const struct cut slices = {.end = rows.first + rows.count, .least = t->groups[ROWS].least};
    for (size_t start = rows.first; start < slices.end; start += MOST_ROWS) {
        const struct range slice = range_at(&slices, start, MOST_ROWS);
        aim_table(dst_table, t, ROWS, true, slice);
        tile->dst = dst + dst_table->base;
        tile->dst_at = dst_table->at;
        tile->src = src + (ptrdiff_t)(slice.first - rows.first) * t->cell.src_step;
        tile->rows = slice.count;
        tile->streams = streams && is_aligned_to_stream(t, tile);
        if (stage)
            mdli_move_staged(stage, t, tile);
        else
            (t->in_order && tile->streams ? t->streamer : t->kernel)(tile);
    }
}

static void move_tiles(const struct tiling *t, const struct buffers *buffers,
                       const struct cut cuts[ROLES], struct stage *stage, bool kernel_streams)
{
    const enum role listed = listed_role(t);
    struct panel *panel = t->gathers ? new_panel(t, &cuts[COLUMNS]) : nullptr;
    /* To spare the stack, only one of the tables is long. */
    ptrdiff_t items[MOST_LISTED + MOST_ROWS];
    const bool is_tall =
        listed == COLUMNS && cuts[COLUMNS].length + cuts[COLUMNS].overlap > MOST_ROWS;
    struct table src_table = {.items = items, .room = is_tall ? MOST_LISTED : MOST_ROWS};
    struct table dst_table = {.items = items + src_table.room,
                              .room = COUNT_OF(items) - src_table.room};
    struct prefetcher prefetcher;
    start_prefetcher(&prefetcher, t, stage && t->streams && listed == COLUMNS);
    struct walk walk;
    start_walk(&walk, t, cuts);
    const ptrdiff_t src_pitch = is_evenly_spaced(&t->groups[listed]) ? axes_of(t, listed)->src : 0;
    for (bool more = true; more;) {
        const struct range columns = walk.next.ranges[COLUMNS], rows = walk.next.ranges[ROWS];
        aim_table(&src_table, t, listed, false, walk.next.ranges[listed]);
        struct tile tile = {
            .dst = buffers->dst + (walk.next.dst + (ptrdiff_t)(columns.first * t->column_step)),
            .src = buffers->src + (offset_along_source(t, &walk.next) + src_table.base),
            .src_at = src_table.at,
            .src_pitch = src_pitch,
            .rows = rows.count,
            .columns = columns.count,
            .cell = &t->cell,
            .src_end = buffers->src_end,
            .streams = kernel_streams,
            .seams = seams_of(&cuts[COLUMNS], columns)};
        more = walk_on(&walk, t, cuts);
        if (t->prefetches && more)
            tile.ahead = aim_prefetcher(
                &prefetcher, t, listed, buffers->src, offset_along_source(t, &walk.next),
                walk.next.ranges[listed].first, walk.next.ranges[listed].count);
        if (panel)
            gather(panel, t, &tile);
        if (t->matrix_kernel)
            move_matrix(t, &tile, rows);
        else
            move_slices(t, &tile, rows, &dst_table, stage);
        finish_prefetching(tile.ahead);
    }
    free(prefetcher.allocated);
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

OUT_OF_LINE static void cut_and_move(const struct tiling *t, const struct buffers *buffers,
                                     size_t part, size_t parts, const struct sink *sink)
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
    if (joins_at_seams(t) && !aligned && !one_run &&
        columns->length < t->groups[COLUMNS].positions) {
        columns->overlap = (size_t)divide_up(LINE_BYTES - 1, t->column_step);
        columns->length = MIN(columns->length, t->groups[COLUMNS].most - columns->overlap);
    }
    for (size_t role = 0; role < OUTER; role++) {
        struct cut *cut = &cuts[role];
        const size_t length =
            first_lengths[role] && !cut->overlap ? first_lengths[role] : cut->length;
        cut->first = range_at(cut, cut->begin, MIN(length, cut->length));
    }
    if (t->streams && !t->staged && (aligned || t->in_order || t->writes_lines == IN_ANY_ROWS)) {
        move_tiles(t, buffers, cuts, nullptr, true);
        t->tier->end_stream(&(struct stream){.waiting = 0});
    } else if (t->staged) {
        move_staged_tiles(t, buffers, cuts, sink);
    } else {
        move_tiles(t, buffers, cuts, nullptr, false);
    }
}

OUT_OF_LINE static void move_only_tile(const struct tiling *t, const struct buffers *buffers)
{
    const enum role listed = listed_role(t);
    ptrdiff_t dst_at[MOST_ROWS], src_at[MOST_LISTED];
    mdli_list_offsets(t, ROWS, true, 0, t->groups[ROWS].positions, dst_at);
    mdli_list_offsets(t, listed, false, 0, t->groups[listed].positions, src_at);
    t->kernel(&(struct tile){.dst = buffers->dst + t->dst_start,
                             .src = buffers->src + t->src_start,
                             .dst_at = dst_at,
                             .src_at = src_at,
                             .rows = t->groups[ROWS].positions,
                             .columns = t->groups[COLUMNS].positions,
                             .cell = &t->cell,
                             .src_end = buffers->src_end});
}

void mdli_run_tiles(const struct tiling *t, const struct buffers *buffers, size_t part,
                    size_t parts, const struct sink *sink)
{
    if (t->is_one_tile && parts == 1)
        move_only_tile(t, buffers);
    else
        cut_and_move(t, buffers, part, parts, sink);
}

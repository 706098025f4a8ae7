/* The third choice of a tiling: the size of a tile, and the order in which tiles move.
 *
 * A sweep follows the destination. A transposition takes a few dozen source rows at a time and
 * follows them, because reads must be foreseen and writes need not be. Its kernel comes back to
 * each line of source once for each segment, so the rows' current lines must all fit the cache.
 *
 * Rows of 1024 floats lie 4096 bytes apart and so share one of a typical cache's 64 sets, which
 * holds 8 lines. A kernel needs 16 rows to write a line, so the tile is first gathered into a dense
 * panel. Rows of 256 floats reach 4 sets, and a tile of 32 rows can do without. */
#include "move/groups.h"

static size_t round_down(size_t value, size_t multiple)
{
    return MAX(value / multiple, 1) * multiple;
}

/* How many of the first positions fit the first-level cache with one line each. */
static size_t rows_that_fit(const struct tiling *t, enum role role, size_t count,
                            const struct tuning *tuning)
{
    enum { MOST_SETS = 256 };
    ptrdiff_t offsets[MOST_LISTED];
    uint8_t lines[MOST_SETS] = {0};
    const size_t sets = MIN(tuning->l1_sets, MOST_SETS);
    mdli_list_offsets(t, role, role == ROWS, 0, count, offsets);
    for (size_t k = 0; k < count; k++) {
        const bool new_line = k == 0 || magnitude(offsets[k] - offsets[k - 1]) >= LINE_BYTES;
        if (new_line && lines[(size_t)offsets[k] / LINE_BYTES & (sets - 1)]++ == tuning->l1_ways)
            return k;
    }
    return count;
}

/* The power of 2, up to `most`, that divides the distance between any two rows on one side. */
static size_t common_alignment(const struct tiling *t, bool in_dst, size_t most)
{
    const struct group *along = &t->groups[in_dst ? COLUMNS : ROWS];
    size_t bits = most | (size_t)t->groups[in_dst ? ROWS : COLUMNS].growth;
    for (size_t r = 0; r < t->rank; r++)
        if (r - along->first >= along->rank)
            bits |= (size_t)(in_dst ? t->axes[r].dst : t->axes[r].src);
    return bits & -bits;
}

/* The columns that a streamed tile may need beyond its own, to finish its last line. */
static size_t overlap_of(const struct tiling *t)
{
    return t->streams ? (size_t)divide_up(LINE_BYTES - 1, t->column_step) : 0;
}

/* Takes whole rows if they are not much longer than `wanted`, and else whole lines. */
static void cut_columns(struct tiling *t, size_t wanted, size_t most)
{
    struct group *columns = &t->groups[COLUMNS];
    if (t->staged && !t->contiguous)
        most = MIN(most,
                   STAGE_BYTES / t->groups[ROWS].least / LINE_BYTES * LINE_BYTES / t->cell.bytes);
    if (columns->positions <= most && columns->positions - columns->positions / 3 <= wanted) {
        columns->tile = columns->positions;
        return;
    }
    const size_t lowest_bit = t->column_step & -t->column_step;
    const size_t per_line = MAX(LINE_BYTES / lowest_bit, 1);
    wanted = MAX(MIN(wanted, most - overlap_of(t)), columns->least);
    columns->tile = wanted < per_line ? wanted : round_down(wanted, per_line);
}

static void shape_transposition(struct tiling *t, const struct move_setting *setting)
{
    enum { LONG_ROW = 6 * LINE_BYTES };
    const struct tuning *tuning = setting->tuning;
    struct group *columns = &t->groups[COLUMNS], *rows = &t->groups[ROWS];
    struct tile_size size = t->streams ? tuning->far_tile : tuning->near_tile;
    size.dst_bytes = size.dst_bytes;
    size.src_bytes = size.src_bytes;
    size.fewest_streams = size.fewest_streams;
    const size_t step = MAX((size_t)t->cell.src_step, 1);
    size_t wanted =
        MIN(MAX(size.dst_bytes / t->column_step, size.fewest_streams), size.most_streams);
    wanted = MIN(wanted, MAX(tuning->l1_bytes / 4 / t->cell.bytes, 1));
    const size_t listed = MIN(MIN(wanted, columns->positions), MOST_LISTED);
    if (step < LINE_BYTES && setting->traffic > tuning->l1_bytes) {
        const size_t fitting = rows_that_fit(t, COLUMNS, listed, tuning);
        t->gathers =
            fitting < listed && t->may_allocate && (t->streams || fitting * step < LINE_BYTES);
        if (fitting < listed && !t->gathers)
            wanted = fitting;
    }
    if (t->gathers) {
        wanted = MAX(wanted, 64);
        size.src_bytes = size.src_bytes;
    }
    cut_columns(t, wanted, MOST_LISTED);
    if (!t->prefetches && !t->gathers)
        size.src_bytes = SIZE_MAX;
    /* A tile of short rows is worth its overhead only if it has more of them. */
    size.src_bytes = MAX(size.src_bytes, tuning->l1_bytes / 8 / columns->tile);
    rows->tile = round_down(MIN(MAX(size.src_bytes / step, 4), MOST_LISTED), rows->least);
    if (rows->positions - rows->positions / 3 <= rows->tile && rows->positions <= MOST_LISTED)
        rows->tile = rows->positions;
    if (rows->tile < rows->positions && rows->positions * step >= LONG_ROW && is_power_of_2(step) &&
        (t->prefetches || t->gathers))
        rows->alignment = common_alignment(t, false, LINE_BYTES);
    /* Lines that are streamed one by one must not all queue for one bank of memory. */
    t->writes_lines &= common_alignment(t, true, 2048) < 2048;

    const bool follows_source = t->prefetches;
    t->order[0] = follows_source ? ROWS : COLUMNS;
    t->order[1] = follows_source ? NEIGHBOURS : ROWS;
    t->order[2] = follows_source ? COLUMNS : NEIGHBOURS;
    const size_t next = mdli_next_in_source(t, 1);
    if (next != SIZE_MAX && magnitude(axes_of(t, OUTER)[next].src) < 16 * LINE_BYTES)
        mdli_promote_axis(t, next, NEIGHBOURS);
}

static void shape_sweep(struct tiling *t, const struct tuning *tuning)
{
    enum { CLOSE_BY = 4 * LINE_BYTES };
    struct group *columns = &t->groups[COLUMNS], *rows = &t->groups[ROWS];
    const size_t next = mdli_next_in_source(t, 1);
    const bool shares_lines = next != SIZE_MAX &&
                              magnitude(axes_of(t, OUTER)[next].src) <= CLOSE_BY &&
                              (next > 0 || magnitude(axes_of(t, OUTER)[next].src) <
                                               magnitude(t->cell.src_step) * columns->positions);
    const size_t column_bytes =
        MAX(t->cell.bytes * rows->least, (size_t)MIN(magnitude(t->cell.src_step), LINE_BYTES));
    const size_t cells =
        t->staged || shares_lines ? MAX(tuning->sweep_tile_bytes / column_bytes, 1) : SIZE_MAX;
    cut_columns(t, cells, SIZE_MAX);

    const size_t wanted = MIN(MAX(cells / columns->tile, 1), MOST_LISTED);
    while (t->traversal == SWEEP && rows->positions < wanted && t->groups[OUTER].rank > 0)
        mdli_promote_axis(t, 0, ROWS);
    rows->tile = t->traversal == SPLIT ? rows->positions
                                       : MIN(round_down(wanted, rows->period), rows->positions);

    t->order[0] = NEIGHBOURS;
    t->order[1] = COLUMNS;
    t->order[2] = ROWS;
    const size_t left = mdli_next_in_source(t, 1);
    if (shares_lines && left != SIZE_MAX && magnitude(axes_of(t, OUTER)[left].src) <= CLOSE_BY)
        mdli_promote_axis(t, left, NEIGHBOURS);
}

/* Whole rows adjoin in the stage, so that those which adjoin in the destination leave as one. */
static void shape_stage(struct tiling *t)
{
    const struct group *columns = &t->groups[COLUMNS];
    t->stage_pitch = columns->tile * t->cell.bytes;
    if (columns->tile < columns->positions)
        t->stage_pitch =
            (size_t)divide_up(t->stage_pitch + overlap_of(t) * t->cell.bytes, LINE_BYTES) *
            LINE_BYTES;
    t->stage_rows =
        round_down(MIN(STAGE_BYTES / t->stage_pitch, MOST_STAGED_ROWS), t->groups[ROWS].least);
}

void mdli_shape_tiles(struct tiling *t, const struct move_setting *setting)
{
    enum { LONG_ROW = 6 * LINE_BYTES };
    struct group *columns = &t->groups[COLUMNS], *outer = &t->groups[OUTER];
    t->gathers = false;
    if (t->traversal == TRANSPOSE)
        shape_transposition(t, setting);
    else
        shape_sweep(t, setting->tuning);
    if (t->staged)
        shape_stage(t);
    const bool cut = columns->tile < columns->positions;
    if (columns->positions * t->column_step >= (cut ? LONG_ROW : setting->tuning->l1_bytes) &&
        t->dense && is_power_of_2(t->column_step) &&
        (cut ? columns->tile * t->column_step % LINE_BYTES == 0 : !t->staged))
        columns->alignment = common_alignment(t, true, LINE_BYTES);
    for (size_t r = 0; r < outer->rank; r++)
        outer->positions *= axes_of(t, OUTER)[r].extent;
}

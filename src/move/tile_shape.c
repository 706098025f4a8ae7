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

/* Shorter rows gain too little from alignment to pay for an extra tile. */
enum { LONG_ROW = 6 * LINE_BYTES };

enum { FEWEST_ROWS = 4 };

static size_t round_down(size_t value, size_t multiple)
{
    return MAX(value / multiple, 1) * multiple;
}

/* How many of the first rows of source fit the first-level cache with one line each. */
static size_t rows_that_fit(const struct tiling *t, size_t count, const struct tuning *tuning)
{
    enum { MOST_SETS = 256 };
    ptrdiff_t offsets[MOST_LISTED];
    uint8_t lines[MOST_SETS] = {};
    const size_t sets = MIN(tuning->l1_sets, MOST_SETS);
    mdli_list_offsets(t, COLUMNS, false, 0, count, offsets);
    for (size_t k = 0; k < count; k++) {
        const bool new_line = k == 0 || magnitude(offsets[k] - offsets[k - 1]) >= LINE_BYTES;
        if (new_line && lines[(size_t)offsets[k] / LINE_BYTES & (sets - 1)]++ == tuning->l1_ways)
            return k;
    }
    return count;
}

/* The columns that a streamed tile may need beyond its own, to finish its last line. */
static size_t overlap_of(const struct tiling *t)
{
    return joins_at_seams(t) ? (size_t)divide_up(LINE_BYTES - 1, t->column_step) : 0;
}

/* Takes whole rows if they are not much longer than `wanted`, and else whole lines. */
static void cut_columns(struct tiling *t, size_t wanted, size_t most)
{
    struct group *columns = &t->groups[COLUMNS];
    if (t->staged && !t->contiguous)
        most = MIN(most,
                   STAGE_BYTES / t->groups[ROWS].least / LINE_BYTES * LINE_BYTES / t->cell.bytes);
    columns->most = most;
    /* Whole rows often adjoin, and then leave the stage with no partial lines. */
    const size_t excess = columns->positions / (t->staged && t->streams ? 2 : 3);
    if (columns->positions <= most && columns->positions - excess <= wanted) {
        columns->tile = columns->positions;
        return;
    }
    const size_t lowest_bit = t->column_step & -t->column_step;
    const size_t per_line = MAX(LINE_BYTES / lowest_bit, 1);
    wanted = MAX(
        MIN(wanted,
            most - (mdli_common_alignment(t, true, LINE_BYTES) < LINE_BYTES ? overlap_of(t) : 0)),
        columns->least);
    columns->tile = wanted < per_line ? wanted : round_down(wanted, per_line);
}

static struct tile_size far_size(const struct tiling *t, const struct tuning *tuning)
{
    const bool broad = t->cell.bytes >= LEAST_COLLECTED ||
                       t->groups[COLUMNS].positions <= 2 * tuning->broad_tile.most_streams;
    return broad ? tuning->broad_tile : tuning->tall_tile;
}

static struct tile_size usual_size(const struct tiling *t, const struct move_setting *setting)
{
    const struct tuning *tuning = setting->tuning;
    if (t->streams && t->followed)
        return tuning->followed_tile;
    if (t->streams || t->staged)
        return far_size(t, tuning);
    if (t->prefetches)
        return tuning->middle_tile;
    /* A source of this size may have left the cache, so the hardware must be able to follow it. */
    const bool fills_lines = tuning->followed_tile.fewest_streams * t->column_step >= LINE_BYTES;
    const bool has_streams = t->groups[ROWS].positions * (size_t)t->cell.src_step > LINE_BYTES;
    return fills_lines && has_streams && setting->traffic > tuning->lead_above
               ? tuning->followed_tile
               : tuning->near_tile;
}

static size_t columns_for(const struct tiling *t, struct tile_size size,
                          const struct tuning *tuning)
{
    /* Wide cells make a run that is long enough to stream out of very few streams. */
    if (t->in_order && t->followed && t->cell.bytes >= 2 * (size_t)LINE_BYTES)
        size.fewest_streams /= 2;
    /* Odd cells straddle lines, so short pieces would visit too many of those twice. */
    const bool is_odd = !is_power_of_2(t->column_step) && t->column_step < SEGMENT;
    const size_t wanted = MAX(size.dst_bytes / t->column_step, size.fewest_streams) << is_odd;
    return MIN(MIN(wanted, size.most_streams), MAX(tuning->l1_bytes / 4 / t->cell.bytes, 1));
}

/* A panel that is filled straight from memory needs long rows, and so the second-level cache. */
static struct tile_size gathered_size(const struct tiling *t, const struct move_setting *setting)
{
    const struct tuning *tuning = setting->tuning;
    struct tile_size size = t->streams ? tuning->tall_tile : tuning->gathered_tile;
    size_t panel_bytes = t->streams && !t->prefetches ? tuning->l2_bytes / 4 : tuning->l1_bytes / 2;
    if (setting->element.converts)
        panel_bytes = MAX(panel_bytes, tuning->l1_bytes);
    size.src_bytes = round_down(panel_bytes / columns_for(t, size, tuning), LINE_BYTES);
    return size;
}

/* A streamed tile leaves no destination in the cache, so it has room for twice the source. */
static size_t sweep_bytes(const struct tiling *t, const struct tuning *tuning)
{
    return tuning->sweep_tile_bytes << t->streams;
}

/* Whether to do without a panel, though only so many rows of source fit the cache. */
static bool suffice(const struct tiling *t, size_t fitting, const struct tuning *tuning)
{
    const size_t few = MAX(tuning->followed_tile.fewest_streams, t->groups[COLUMNS].least);
    if (t->streams)
        return !t->staged && fitting >= few && fitting * t->column_step >= LINE_BYTES;
    return fitting >= (t->prefetches ? few : MAX(few, tuning->gathered_tile.fewest_streams / 2));
}

static void cut_rows(struct tiling *t, size_t src_bytes, const struct tuning *tuning)
{
    struct group *rows = &t->groups[ROWS];
    const size_t columns = t->groups[COLUMNS].tile, step = MAX((size_t)t->cell.src_step, 1);
    /* A tile of short rows is worth its overhead only if it has more of them. */
    src_bytes = MAX(src_bytes, tuning->l1_bytes / 8 / columns);
    const size_t streams = columns + overlap_of(t);
    const bool may_allocate = t->streams && t->may_allocate;
    const size_t listed = may_allocate ? MOST_PREFETCHED_BY_HEAP : MOST_PREFETCHED;
    if (t->prefetches)
        src_bytes = MIN(src_bytes, MAX(listed / streams, 1) * LINE_BYTES);
    t->has_long_list =
        t->prefetches && may_allocate && streams * (src_bytes / LINE_BYTES) > MOST_PREFETCHED;
    const bool is_fetched = t->prefetches || t->gathers;
    const size_t most = is_fetched || t->matrix_kernel ? rows->positions : MOST_ROWS;
    rows->tile = round_down(MIN(MAX(src_bytes / step, FEWEST_ROWS), most), rows->least);
    if (rows->positions - rows->positions / 3 <= rows->tile && rows->positions <= most)
        rows->tile = rows->positions;
    else if (is_fetched && rows->positions * step >= LONG_ROW && is_power_of_2(step))
        rows->alignment = mdli_common_alignment(t, false, LINE_BYTES);
    else if (!is_fetched && rows->period % rows->least == 0 && rows->period <= MOST_LISTED)
        rows->tile = round_down(rows->tile, rows->period); /* Then all tiles share one table. */
}

static void shape_transposition(struct tiling *t, const struct move_setting *setting)
{
    enum { CLOSE_BY = 16 * LINE_BYTES };
    const struct tuning *tuning = setting->tuning;
    struct tile_size size = usual_size(t, setting);
    if (!t->prefetches)
        size.src_bytes = SIZE_MAX;
    size_t wanted = columns_for(t, size, tuning);
    if (is_one_stream(t)) {
        const size_t bytes = t->streams ? sweep_bytes(t, tuning) : tuning->l1_bytes / 2;
        wanted = MAX(wanted, bytes / t->cell.bytes / t->groups[ROWS].positions);
    } else if (!t->streams && !t->staged && magnitude(t->axes[0].src) < LINE_BYTES &&
               t->groups[ROWS].positions * t->cell.bytes <= SEGMENT) {
        wanted = MOST_LISTED; /* Neighbours share lines, and so few rows make too small a tile. */
    } else if (t->cell.src_step < LINE_BYTES && setting->traffic > tuning->l1_bytes) {
        const size_t listed = MIN(MIN(wanted, t->groups[COLUMNS].positions), MOST_LISTED);
        const size_t fitting = rows_that_fit(t, listed, tuning);
        t->gathers = fitting < listed && !suffice(t, fitting, tuning) && t->may_allocate;
        if (t->gathers)
            size = gathered_size(t, setting);
        if (fitting < listed)
            wanted = t->gathers ? columns_for(t, size, tuning) : fitting;
    }
    if (t->prefetches || t->streams || t->staged)
        t->matrix_kernel = nullptr;
    if (t->in_order && t->cell.bytes < LINE_BYTES)
        wanted = t->groups[COLUMNS].positions;
    cut_columns(t, wanted, MOST_LISTED);
    cut_rows(t, size.src_bytes, tuning);

    const bool follows_source = t->streams || t->prefetches || !t->gathers;
    t->order[0] = follows_source ? ROWS : COLUMNS;
    t->order[1] = follows_source ? NEIGHBOURS : ROWS;
    t->order[2] = follows_source ? COLUMNS : NEIGHBOURS;
    const size_t next = mdli_next_in_source(t, 1);
    if (next != SIZE_MAX && magnitude(axes_of(t, OUTER)[next].src) < CLOSE_BY)
        mdli_promote_axis(t, next, NEIGHBOURS);
}

static void shape_sweep(struct tiling *t, const struct tuning *tuning)
{
    enum { CLOSE_BY = 4 * LINE_BYTES };
    struct group *columns = &t->groups[COLUMNS], *rows = &t->groups[ROWS];
    const size_t next = mdli_next_in_source(t, 1);
    const size_t continuing =
        t->followed && !t->streams && !t->source_stays_cached ? mdli_continuing_axis(t) : SIZE_MAX;
    const bool shares_lines = next != SIZE_MAX && continuing == SIZE_MAX &&
                              !t->source_stays_cached &&
                              magnitude(axes_of(t, OUTER)[next].src) <= CLOSE_BY &&
                              (next > 0 || magnitude(axes_of(t, OUTER)[next].src) <
                                               magnitude(t->cell.src_step) * columns->positions);
    const size_t column_bytes =
        MAX(t->cell.bytes * rows->least, (size_t)MIN(magnitude(t->cell.src_step), LINE_BYTES));
    /* A larger tile would lose the lines that it shares before the next one came for them. */
    const size_t tile_bytes = shares_lines ? tuning->sweep_tile_bytes : sweep_bytes(t, tuning);
    const size_t cells = (t->staged && !t->contiguous) || t->prefetches || shares_lines ||
                                 (t->traversal == SPLIT && !t->dense)
                             ? MAX(tile_bytes / column_bytes, 1)
                             : SIZE_MAX;
    cut_columns(t, cells, SIZE_MAX);

    const size_t wanted = MIN(MAX(cells / columns->tile, 1), MOST_ROWS);
    if (continuing != SIZE_MAX)
        mdli_promote_axis(t, continuing, ROWS);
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

/* Farther apart than this, two places in the source belong to different streams. */
static bool are_apart(ptrdiff_t distance)
{
    return magnitude(distance) > 16 * (uint64_t)LINE_BYTES;
}

/* Gives the rows the next axes of the destination, as far as they make a band of source that the
 * hardware can follow. Returns how many rows that is. Rows too short to have a lead get one to
 * the next band, if both fit the cache. */
static size_t take_band(struct tiling *t, const struct tuning *tuning)
{
    enum { SKEW = 8 * LINE_BYTES }; /* Keeps two bands out of each other's sets. */
    size_t streams =
        t->planes.extent * (are_apart(t->cell.src_step) ? t->groups[COLUMNS].positions : 1);
    const size_t row_bytes = t->groups[COLUMNS].positions * t->column_step;
    size_t rows = 1;
    const bool has_lead = t->cell.lead != 0;
    t->cell.lead = has_lead ? t->cell.lead : SKEW;
    while (t->groups[OUTER].rank > 0 && rows == t->groups[ROWS].positions) {
        const struct axis axis = *axes_of(t, OUTER);
        const size_t followed =
            are_apart(axis.src) ? tuning->followed_tile.fewest_streams / streams : SIZE_MAX;
        const size_t for_a_run = (size_t)divide_up(SHORTEST_STREAMED_RUN, rows * row_bytes);
        const size_t taken = MIN(MAX(followed, for_a_run), MIN(axis.extent, MOST_ROWS / rows));
        if (!has_lead && magnitude(axis.src) * taken <= tuning->l2_bytes / 4)
            t->cell.lead = SKEW + axis.src * (ptrdiff_t)taken;
        if (taken == 1)
            break;
        if (taken < axis.extent && axis.extent % taken == 0 && t->rank < MDL_MAX_RANK)
            mdli_split_axis(t, taken);
        mdli_promote_axis(t, 0, ROWS);
        rows *= taken;
        streams *= are_apart(axis.src) ? taken : 1;
    }
    return rows;
}

/* A streamer loses little by writing in short runs, so its tiles follow a band of the source. */
static void shape_streamed_sweep(struct tiling *t, const struct tuning *tuning)
{
    struct group *rows = &t->groups[ROWS];
    cut_columns(t, SIZE_MAX, SIZE_MAX);
    rows->tile = take_band(t, tuning);
    const size_t next = mdli_next_in_source(t, 1);
    if (next != SIZE_MAX && !are_apart(axes_of(t, OUTER)[next].src)) {
        const bool is_whole = rows->tile == rows->positions;
        mdli_promote_axis(t, next, is_whole ? ROWS : NEIGHBOURS);
        if (is_whole)
            rows->tile = MIN(round_down(MOST_ROWS, rows->tile), rows->positions);
    }
    t->order[0] = NEIGHBOURS;
    t->order[1] = COLUMNS;
    t->order[2] = ROWS;
}

/* Whole rows adjoin in the stage, so that those which adjoin in the destination leave as one. */
static void shape_stage(struct tiling *t)
{
    const struct group *columns = &t->groups[COLUMNS];
    t->stage_pitch = columns->tile * t->cell.bytes;
    if (columns->tile < columns->positions)
        t->stage_pitch =
            (size_t)divide_up(MIN(columns->tile + overlap_of(t), columns->most) * t->cell.bytes,
                              LINE_BYTES) *
            LINE_BYTES;
    const struct group *rows = &t->groups[ROWS];
    t->rows_adjoin = columns->tile == columns->positions && !rows->growth && !t->contiguous;
    ptrdiff_t reach = (ptrdiff_t)(columns->positions * t->column_step);
    for (size_t r = 0; r < rows->rank && t->rows_adjoin; r++) {
        t->rows_adjoin = axes_of(t, ROWS)[r].dst == reach;
        reach *= (ptrdiff_t)axes_of(t, ROWS)[r].extent;
    }
    t->stage_rows =
        round_down(MIN(STAGE_BYTES / t->stage_pitch, MOST_STAGED_ROWS), t->groups[ROWS].least);
}

void mdli_shape_tiles(struct tiling *t, const struct move_setting *setting)
{
    struct group *columns = &t->groups[COLUMNS], *outer = &t->groups[OUTER];
    t->gathers = t->has_long_list = false;
    if (t->traversal == TRANSPOSE)
        shape_transposition(t, setting);
    else if (t->in_order)
        shape_streamed_sweep(t, setting->tuning);
    else
        shape_sweep(t, setting->tuning);
    if (t->staged)
        shape_stage(t);
    const bool cut = columns->tile < columns->positions;
    const size_t row_bytes = columns->positions * t->column_step;
    if (t->dense && !t->in_order &&
        (cut ? row_bytes >= LONG_ROW && columns->tile * t->column_step % LINE_BYTES == 0
             : !t->staged && (t->streams || row_bytes >= setting->tuning->l1_bytes)))
        columns->alignment = mdli_common_alignment(t, true, LINE_BYTES);
    for (size_t r = 0; r < outer->rank; r++)
        outer->positions *= axes_of(t, OUTER)[r].extent;
    t->is_one_tile = !cut && columns->alignment == 1 &&
                     t->groups[ROWS].positions <= MIN(t->groups[ROWS].tile, MOST_ROWS) &&
                     t->groups[NEIGHBOURS].rank + outer->rank == 0 && !t->streams && !t->staged &&
                     !t->gathers;
}

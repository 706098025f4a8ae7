#include "move/sweep.h"

#include <string.h>

#include "base/compiler.h"

enum { STAGE_BYTES = 16384, TILE_BYTES = 8192 };

/* The outermost axis whose step is a short period of the destination. Gaps belong to a period only
 * if no vector fits between them. */
static size_t find_spine(const struct work *work, size_t vector_bytes)
{
    size_t spine = 0;
    size_t reach = work->element_bytes;
    for (; spine + 1 < work->rank; spine++) {
        reach += (size_t)work->axes[spine].dst * (work->axes[spine].extent - 1);
        size_t next = (size_t)work->axes[spine + 1].dst;
        if (next > MAX_PERIOD_VECTORS * vector_bytes || next < reach ||
            (next > reach && reach >= vector_bytes))
            break;
    }
    return spine;
}

static bool shares_lines(const struct loop *axis)
{
    return axis->src != 0 && magnitude(axis->src) < LINE_BYTES;
}

/* A short axis that leads to the source's next few lines. */
static bool is_close_by(const struct loop *axis)
{
    enum { FEW = 4, FEW_LINES = FEW * LINE_BYTES };
    return axis->extent <= FEW && magnitude(axis->src) >= LINE_BYTES &&
           magnitude(axis->src) < FEW_LINES;
}

/* What a tile may still take in. */
struct room {
    size_t bytes, rows;
    size_t most_bytes;
};

/* Lets the tile cover as much of an axis as there is room for, in even pieces. */
static void take_in(struct loop *axis, struct room *room, size_t most, bool adds_rows)
{
    enum { FEW = 8, MANY = MOST_ROWS };
    size_t piece = MIN(axis->extent, most);
    if (piece > room->most_bytes || piece * room->bytes > room->most_bytes)
        piece = MAX(room->most_bytes / room->bytes, 1);
    if (adds_rows && piece * room->rows > MOST_ROWS)
        piece = MOST_ROWS / room->rows;
    if (piece < axis->extent)
        piece = (size_t)divide_up(axis->extent, divide_up(axis->extent, piece));
    if (piece >= MANY) /* Keeps every piece aligned like the first. */
        piece = MIN((size_t)divide_up(piece, LINE_BYTES) * LINE_BYTES, axis->extent);
    while (piece < FEW && piece < axis->extent && axis->extent % piece != 0)
        piece--;
    axis->piece = piece;
    room->bytes *= piece;
    room->rows *= adds_rows ? piece : 1;
}

/* Takes in the wanted axes outside the spine. Returns how many runs that makes of `runs`. */
static size_t take_in_neighbours(struct sweep *sweep, size_t spine, struct room *room, size_t runs,
                                 bool (*is_wanted)(const struct loop *))
{
    for (struct loop *axis = sweep->axes + spine + 1; axis < sweep->axes + sweep->rank; axis++) {
        if (is_wanted(axis)) {
            take_in(axis, room, MOST_RUNS / 2 / runs, true);
            runs *= axis->piece;
        }
    }
    return runs;
}

/* Kernels may pass over a tile several times. A fill does not, and gains from long rows. */
static size_t near_tile_bytes(const struct work *work)
{
    return starts_with_fill(work) ? work->tuning->l2_bytes : work->tuning->l1_bytes / 2;
}

/* A tile holds a period, then the axes that share lines of source with it or lie close by, then as
 * much as fits in the destination's order. Shuffles cover the axes up to the spine; moves cover
 * only the line. */
static void shape_tile(struct sweep *sweep, const struct work *work, size_t spine, size_t line,
                       bool shuffled)
{
    sweep->tier = work->tuning->tier;
    sweep->element_bytes = work->element_bytes;
    sweep->rank = work->rank;
    struct loop *axes = sweep->axes;
    /* Single moves keep enough loads in flight to hide a cache's latency. */
    sweep->prefetch = work->distance >= (shuffled ? FAR_CACHE : MEMORY);
    struct room room = {work->element_bytes, 1,
                        sweep->prefetch ? TILE_BYTES : near_tile_bytes(work)};

    for (size_t r = 0; r < work->rank; r++) {
        axes[r] = work->axes[r];
        if (r < spine)
            take_in(&axes[r], &room, SIZE_MAX, !shuffled && r != line);
    }
    size_t sharing = take_in_neighbours(sweep, spine, &room, 1, shares_lines);
    sharing = take_in_neighbours(sweep, spine, &room, sharing, is_close_by);
    /* Each run of destination still needs a decent length. */
    room.most_bytes = MAX(room.most_bytes, sharing * (STAGE_BYTES / (MOST_RUNS / 2)));
    take_in(&axes[spine], &room, SIZE_MAX, spine != line);
    for (size_t r = spine + 1; r < work->rank && axes[r - 1].piece == axes[r - 1].extent; r++)
        if (axes[r].piece == 1)
            take_in(&axes[r], &room, SIZE_MAX, true);
}

/* Lists the runs of destination in a tile, if they are fit for streaming. */
static void plan_stage(struct sweep *sweep)
{
    size_t r = 0;
    size_t whole_run = sweep->run_bytes = sweep->element_bytes;
    for (; r < sweep->rank && (size_t)sweep->axes[r].dst == sweep->run_bytes; r++) {
        whole_run *= sweep->axes[r].extent;
        sweep->run_bytes *= sweep->axes[r].piece;
    }
    size_t runs = 1;
    sweep->run_at[0] = 0;
    for (; r < sweep->rank; runs *= sweep->axes[r++].piece) {
        if (runs * sweep->axes[r].piece > MOST_RUNS)
            return;
        repeat_offsets(sweep->run_at, runs, sweep->axes[r].piece, sweep->axes[r].dst);
    }
    if (whole_run >= SHORTEST_STREAMED_RUN && sweep->run_bytes <= STAGE_BYTES / runs)
        sweep->runs = runs;
}

/* The tile's axes as the kernel sees them: dense, if it writes to a stage. */
static void aim_tile(struct sweep *sweep, const struct work *work, struct loop *axes)
{
    sweep->runs = 0;
    if (work->distance == MEMORY)
        plan_stage(sweep);
    size_t staged_stride = sweep->element_bytes;
    for (size_t r = 0; r < sweep->rank; r++) {
        axes[r] = sweep->axes[r];
        if (sweep->runs)
            axes[r].dst = (ptrdiff_t)staged_stride;
        staged_stride *= axes[r].piece;
    }
}

/* Makes rows of all the axes but the line and those whose piece is 1, in the order of one side. */
static void list_rows(struct sweep *sweep, struct loop *axes, size_t line, bool as_in_source)
{
    sweep->line = axes[line];
    sweep->rows = 1;
    sweep->dst_at[0] = sweep->src_at[0] = sweep->src_reach = 0;
    for (struct loop *next = &axes[line];;) {
        next->piece = 1;
        next = NULL;
        for (struct loop *axis = axes; axis < axes + sweep->rank; axis++)
            if (axis->piece > 1 &&
                (!next || (as_in_source && magnitude(axis->src) < magnitude(next->src))))
                next = axis;
        if (!next)
            return;
        repeat_offsets(sweep->dst_at, sweep->rows, next->piece, next->dst);
        repeat_offsets(sweep->src_at, sweep->rows, next->piece, next->src);
        sweep->rows *= next->piece;
        sweep->src_reach += MAX(next->src, 0) * (ptrdiff_t)(next->piece - 1);
    }
}

bool mdli_plan_shuffles(struct sweep *sweep, const struct work *work, size_t most_windows)
{
    const struct tier *tier = work->tuning->tier;
    if (!tier->shuffle || (size_t)work->axes[0].dst > tier->segment_bytes / 2)
        return false;
    size_t spine = find_spine(work, tier->segment_bytes);
    shape_tile(sweep, work, spine, spine, true);
    struct loop axes[MDL_MAX_RANK];
    aim_tile(sweep, work, axes);
    struct loop *planes = NULL;
    for (struct loop *axis = axes + spine + 1; axis < axes + work->rank; axis++)
        if (axis->piece > 1 && shares_lines(axis) &&
            (!planes || magnitude(axis->src) < magnitude(planes->src)))
            planes = axis;
    struct shuffle_task task = {tier, work->element_bytes, axes, spine, planes, most_windows};
    if (!mdli_compile_shuffles(&sweep->shuffles, &task))
        return false;
    for (size_t r = 0; r < spine; r++)
        axes[r].piece = 1;
    if (planes && sweep->shuffles.cover_planes)
        planes->piece = 1;
    list_rows(sweep, axes, spine, true);

    return true;
}

void mdli_plan_moves(struct sweep *sweep, const struct work *work)
{
    /* Short lines give way to a longer axis. That takes several passes over the source, which must
     * then be compact. */
    enum { SHORT_LINE = 4, LONG_LINE = 16, COMPACT_STEP = 4 * LINE_BYTES };
    size_t spine = work->axes[0].extent < LONG_LINE && !starts_with_fill(work)
                       ? find_spine(work, MAX_VECTOR_BYTES)
                       : 0;
    size_t line = 0;
    for (size_t r = 1; r <= spine && work->axes[line].extent < LONG_LINE; r++)
        if (work->axes[r].extent > work->axes[line].extent &&
            (work->axes[line].extent < SHORT_LINE || magnitude(work->axes[r].src) <= COMPACT_STEP))
            line = r;
    shape_tile(sweep, work, spine, line, false);
    struct loop axes[MDL_MAX_RANK];
    aim_tile(sweep, work, axes);
    sweep->shuffles.count = 0;
    list_rows(sweep, axes, line, false);
}

/* How many steps of a shuffle have a window that passes `room`, in some row. */
static size_t steps_past(const struct sweep *sweep, const struct shuffle *shuffle, ptrdiff_t room)
{
    const ptrdiff_t step = sweep->shuffles.src_step;
    ptrdiff_t last_window = shuffle->src[0];
    for (size_t w = 1; w < shuffle->windows; w++)
        last_window = MAX(last_window, shuffle->src[w]);
    ptrdiff_t excess = sweep->src_reach + last_window +
                       MAX(step, 0) * (ptrdiff_t)(shuffle->count - 1) - room +
                       (ptrdiff_t)sweep->tier->segment_bytes;
    if (excess <= 0)
        return 0;
    return step ? MIN((size_t)divide_up((size_t)excess, magnitude(step)), shuffle->count)
                : shuffle->count;
}

static void shuffle_steps(const struct sweep *sweep, const struct shuffle *shuffle,
                          struct rows rows, char *dst, const char *src, size_t first,
                          const struct source_end *end)
{
    if (rows.count > 0)
        sweep->tier->shuffle(dst + (ptrdiff_t)first * rows.dst_step,
                             src + (ptrdiff_t)first * rows.src_step, &rows, shuffle, end);
}

/* The few steps that would read past the source's end take a slower kernel. */
static void shuffle_tile(const struct sweep *sweep, struct rows rows, char *dst, const char *src,
                         const struct operands *buffers)
{
    rows.dst_step = sweep->shuffles.dst_step;
    rows.src_step = sweep->shuffles.src_step;
    for (size_t k = 0; k < sweep->shuffles.count; k++) {
        const struct shuffle *shuffle = &sweep->shuffles.list[k];
        const size_t past = steps_past(sweep, shuffle, buffers->src_end - src);
        struct source_end end;
        if (past) {
            size_t bytes = MIN((size_t)(buffers->src_end - buffers->src_begin), MAX_VECTOR_BYTES);
            end = (struct source_end){buffers->src_end - bytes, {0}};
            memcpy(end.copy, end.from, bytes);
        }
        const bool backwards = rows.src_step < 0;
        const size_t split = rows.count = backwards ? past : shuffle->count - past;
        shuffle_steps(sweep, shuffle, rows, dst, src, 0, backwards ? &end : NULL);
        rows.count = shuffle->count - split;
        shuffle_steps(sweep, shuffle, rows, dst, src, split, backwards ? NULL : &end);
    }
}

struct staging {
    struct channel channels[MOST_RUNS];
    _Alignas(LINE_BYTES) char stage[LINE_BYTES + STAGE_BYTES + LINE_BYTES];
};

static inline void move_tiles(const struct sweep *sweep, const struct operands *buffers,
                              struct staging *staging)
{
    struct rows rows = {sweep->rows,
                        sweep->dst_at,
                        sweep->src_at,
                        sweep->line.piece,
                        sweep->line.dst,
                        sweep->line.src,
                        0,
                        0};
    struct nest tile;
    start_nest(&tile, sweep->rank);
    for (bool more = true; more;) {
        char *dst = buffers->dst + tile.dst;
        const char *src = buffers->src + tile.src;
        more = turn_nest(&tile, sweep->rank, sweep->axes);
        if (sweep->prefetch)
            rows.src_ahead = buffers->src + tile.src - src;
        if (sweep->prefetch && !staging)
            rows.dst_ahead = buffers->dst + tile.dst - dst;
        char *target = staging ? staging->stage + LINE_BYTES : dst;
        if (sweep->shuffles.count)
            shuffle_tile(sweep, rows, target, src, buffers);
        else
            mover_for(sweep->tier, sweep->element_bytes)
                ->rows(target, src, &rows, sweep->element_bytes);
        if (staging)
            sweep->tier->flush(&(struct flush){dst, sweep->run_at, target, sweep->runs,
                                               sweep->run_bytes, sweep->run_bytes,
                                               staging->channels, false, false});
    }
}

OUT_OF_LINE static void move_staged_tiles(const struct sweep *sweep, const struct operands *buffers)
{
    struct staging staging;
    open_channels(staging.channels, sweep->runs);
    move_tiles(sweep, buffers, &staging);
    sweep->tier->drain(staging.channels, sweep->runs);
}

void mdli_sweep(const struct sweep *sweep, const struct operands *buffers)
{
    if (sweep->runs)
        move_staged_tiles(sweep, buffers);
    else
        move_tiles(sweep, buffers, NULL);
}

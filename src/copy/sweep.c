#include "copy/sweep.h"

#include <string.h>

#include "base/compiler.h"

#include <stdlib.h>
#define TUNE(name, value) (getenv(#name) ? (size_t)atoi(getenv(#name)) : (size_t)(value))

enum { STAGE_BYTES = 16384, FETCHED_PIECE_BYTES = 8 * LINE_BYTES };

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

/* What a tile may still take in. */
struct room {
    size_t bytes, rows;
    size_t most_bytes;
};

/* Lets the tile cover as much of an axis as there is room for, in even pieces. */
static void take_in(struct axis *axis, struct room *room, size_t most, bool adds_rows)
{
    enum { FEW = 8 };
    size_t piece = MIN(axis->extent, most);
    if (piece > room->most_bytes || piece * room->bytes > room->most_bytes)
        piece = MAX(room->most_bytes / room->bytes, 1);
    if (adds_rows && piece * room->rows > MOST_ROWS)
        piece = MOST_ROWS / room->rows;
    if (piece < axis->extent)
        piece = (size_t)divide_up(axis->extent, divide_up(axis->extent, piece));
    while (piece < FEW && piece < axis->extent && axis->extent % piece != 0)
        piece--;
    axis->piece = piece;
    room->bytes *= piece;
    room->rows *= adds_rows ? piece : 1;
}

/* A tile holds a period, then the axes that share lines of source with it, then as much as fits in
 * the destination's order. Shuffles cover the axes up to the spine; moves cover only the line. */
static void shape_tile(struct sweep *sweep, const struct work *work, size_t spine, size_t line,
                       bool shuffled)
{
    sweep->tier = work->machine->tier;
    sweep->element_bytes = work->element_bytes;
    sweep->rank = work->rank;
    struct axis *axes = sweep->axes;
    size_t tile_bytes = work->stream ? TUNE(ST, 4096) : TUNE(SC, work->machine->l1_bytes / 4);
    struct room room = {work->element_bytes, 1,
                        MAX(tile_bytes, MAX_PERIOD_VECTORS * MAX_VECTOR_BYTES)};
    for (size_t r = 0; r < work->rank; r++) {
        axes[r] = work->axes[r];
        if (r < spine)
            take_in(&axes[r], &room, SIZE_MAX, !shuffled && r != line);
    }
    size_t sharing = 1;
    for (size_t r = spine + 1; r < work->rank; r++) {
        if (axes[r].src != 0 && magnitude(axes[r].src) < LINE_BYTES) {
            take_in(&axes[r], &room, MOST_RUNS / 2 / sharing, true);
            sharing *= axes[r].piece;
        }
    }
    /* Each run of destination still needs a decent length. */
    room.most_bytes = MIN(MAX(room.most_bytes, sharing * TUNE(SR, 1024)), STAGE_BYTES);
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

/* Lists the source of a tile as pieces with no gap of a whole line inside. */
static void plan_lookahead(struct sweep *sweep)
{
    uint64_t joined = 0;
    size_t bytes = sweep->element_bytes;
    sweep->piece_at[0] = 0;
    for (size_t r = 0; r < sweep->rank; r++) {
        const struct axis *axis = &sweep->axes[r];
        if (joined >> r & 1 || magnitude(axis->src) > bytes + LINE_BYTES)
            continue;
        joined |= (uint64_t)1 << r;
        bytes += (size_t)magnitude(axis->src) * (axis->piece - 1);
        sweep->piece_at[0] += MIN(axis->src, 0) * (ptrdiff_t)(axis->piece - 1);
        r = SIZE_MAX; /* A longer piece may take in an axis that was passed over. */
    }
    size_t pieces = (size_t)divide_up(bytes, FETCHED_PIECE_BYTES);
    sweep->pieces = 0;
    if (pieces > MOST_ROWS)
        return;
    sweep->piece_bytes = bytes / pieces;
    repeat_offsets(sweep->piece_at, 1, pieces, (ptrdiff_t)sweep->piece_bytes);
    for (size_t r = 0; r < sweep->rank; r++) {
        const struct axis *axis = &sweep->axes[r];
        if (joined >> r & 1)
            continue;
        if (pieces * axis->piece > MOST_ROWS)
            return;
        repeat_offsets(sweep->piece_at, pieces, axis->piece, axis->src);
        pieces *= axis->piece;
    }
    sweep->pieces = pieces;
}

/* Makes rows of the tile's axes from `first` on, but for the line. */
static void list_rows(struct sweep *sweep, const struct work *work, size_t first, size_t line)
{
    sweep->runs = 0;
    if (work->stream)
        plan_stage(sweep);
    if (sweep->runs)
        plan_lookahead(sweep);
    sweep->rows = 1;
    sweep->dst_at[0] = sweep->src_at[0] = sweep->src_reach = 0;
    size_t staged_stride = sweep->element_bytes;
    for (size_t r = 0; r < sweep->rank; r++) {
        struct axis axis = sweep->axes[r];
        if (sweep->runs)
            axis.dst = (ptrdiff_t)staged_stride;
        staged_stride *= axis.piece;
        if (r == line)
            sweep->line = axis;
        if (r < first || r == line)
            continue;
        repeat_offsets(sweep->dst_at, sweep->rows, axis.piece, axis.dst);
        repeat_offsets(sweep->src_at, sweep->rows, axis.piece, axis.src);
        sweep->rows *= axis.piece;
        sweep->src_reach += MAX(axis.src, 0) * (ptrdiff_t)(axis.piece - 1);
    }
}

bool mdli_plan_shuffles(struct sweep *sweep, const struct work *work)
{
    const struct tier *tier = work->machine->tier;
    if (!tier->shuffle || (size_t)work->axes[0].dst > tier->vector_bytes / 2)
        return false;
    size_t spine = find_spine(work, tier->vector_bytes);
    shape_tile(sweep, work, spine, spine, true);
    if (!mdli_compile_shuffles(&sweep->shuffles, tier, work->element_bytes, sweep->axes, spine))
        return false;
    list_rows(sweep, work, spine, spine);
    sweep->src_reach += sweep->shuffles.reach;
    return true;
}

void mdli_plan_moves(struct sweep *sweep, const struct work *work)
{
    enum { LONG_LINE = 16 };
    size_t spine = work->axes[0].extent < LONG_LINE ? find_spine(work, MAX_VECTOR_BYTES) : 0;
    size_t line = 0;
    for (size_t r = 1; r <= spine && work->axes[line].extent < LONG_LINE; r++)
        if (work->axes[r].extent > work->axes[line].extent)
            line = r;
    shape_tile(sweep, work, spine, line, false);
    sweep->shuffles.count = 0;
    list_rows(sweep, work, 0, line);
}

static void shuffle_tile(const struct sweep *sweep, struct rows rows, char *dst, const char *src,
                         const struct buffers *buffers)
{
    struct source_end end;
    bool near_end = buffers->src_end - src < sweep->src_reach;
    if (near_end) {
        size_t bytes = MIN((size_t)(buffers->src_end - buffers->src_begin), MAX_VECTOR_BYTES);
        end = (struct source_end){buffers->src_end - bytes, {0}};
        memcpy(end.copy, end.from, bytes);
    }
    rows.dst_step = sweep->shuffles.dst_step;
    rows.src_step = sweep->shuffles.src_step;
    for (size_t k = 0; k < sweep->shuffles.count; k++)
        sweep->tier->shuffle(dst, src, &rows, &sweep->shuffles.list[k], near_end ? &end : NULL);
}

static void move_tile(const struct sweep *sweep, char *dst, const char *src,
                      const struct buffers *buffers)
{
    struct rows rows = {sweep->rows,       sweep->dst_at,   sweep->src_at,
                        sweep->line.piece, sweep->line.dst, sweep->line.src};
    if (sweep->shuffles.count)
        shuffle_tile(sweep, rows, dst, src, buffers);
    else
        sweep->tier->move(dst, src, &rows, sweep->element_bytes);
}

OUT_OF_LINE static void sweep_through_stage(const struct sweep *sweep,
                                            const struct buffers *buffers, struct odometer *tile)
{
    _Alignas(LINE_BYTES) char padded_stage[LINE_BYTES + STAGE_BYTES + LINE_BYTES];
    char *stage = padded_stage + LINE_BYTES;
    struct channel channels[MOST_RUNS];
    open_channels(channels, sweep->runs);
    ptrdiff_t price = (ptrdiff_t)(sweep->runs * sweep->run_bytes / MAX(sweep->pieces, 1));
    for (bool more = true; more;) {
        char *dst = buffers->dst + tile->dst;
        move_tile(sweep, stage, buffers->src + tile->src, buffers);
        more = turn_odometer(tile, sweep->rank, sweep->axes);
        struct lookahead ahead = {
            buffers->src + tile->src, sweep->piece_at, sweep->piece_at + sweep->pieces,
            sweep->piece_bytes,       price,           0};
        sweep->tier->flush(&(struct flush){dst, sweep->run_at, stage, sweep->runs, sweep->run_bytes,
                                           channels, 1, &ahead});
    }
    sweep->tier->drain(channels, sweep->runs);
}

void mdli_sweep(const struct sweep *sweep, const struct buffers *buffers)
{
    struct odometer tile;
    start_odometer(&tile, sweep->rank);
    if (sweep->runs) {
        sweep_through_stage(sweep, buffers, &tile);
        return;
    }
    do
        move_tile(sweep, buffers->dst + tile.dst, buffers->src + tile.src, buffers);
    while (turn_odometer(&tile, sweep->rank, sweep->axes));
}

/* The two groups span a matrix, which is cut into tiles, tiles into strips of destination rows, and
 * strips into the kernel's blocks. Rows are found through tables of offsets, so a group may consist
 * of many short axes. */
#include "copy/transpose.h"

#include "base/compiler.h"

#include <stdlib.h>
#define TUNE(name, value) (getenv(#name) ? (size_t)atoi(getenv(#name)) : (size_t)(value))

enum {
    /* Memory reaches its speed only on pieces of several lines, the more so when reading. */
    DST_PIECE_BYTES = 4 * LINE_BYTES,
    SRC_PIECE_BYTES = 8 * LINE_BYTES,
    LONGEST_TILE = 256,
    /* A tile takes in the block before it for alignment, and a remainder after it. */
    MOST_POSITIONS = LONGEST_TILE + 2 * MAX_VECTOR_BYTES,
    PLAIN_STRIP_ROWS = 8,
    STAGE_BYTES = MAX_VECTOR_BYTES * (DST_PIECE_BYTES + MAX_VECTOR_BYTES),
};

static void add_to_group(struct group *group, size_t extent, ptrdiff_t stride)
{
    group->extents[group->rank] = extent;
    group->strides[group->rank++] = stride;
    group->positions *= extent;
}

/* Source rows always run forwards; the table of destination rows takes up a reversal. */
static void add_across(struct transposition *t, const struct axis *axis)
{
    if (axis->src < 0) {
        t->dst_start += axis->dst * (ptrdiff_t)(axis->extent - 1);
        t->src_start += axis->src * (ptrdiff_t)(axis->extent - 1);
    }
    add_to_group(&t->across, axis->extent, axis->src < 0 ? -axis->dst : axis->dst);
}

/* The free axis with the least source stride of at least `least`, or the rank if there is none. */
static size_t next_in_source(const struct work *work, uint64_t taken, uint64_t least)
{
    size_t best = work->rank;
    uint64_t best_stride = UINT64_MAX;
    for (size_t r = 0; r < work->rank; r++) {
        uint64_t stride = magnitude(work->axes[r].src);
        if (!(taken >> r & 1) && stride >= least && stride < best_stride) {
            best = r;
            best_stride = stride;
        }
    }
    return best;
}

bool mdli_group_axes(struct transposition *t, const struct work *work)
{
    const struct axis *axes = work->axes;
    size_t first = next_in_source(work, 1, 1);
    if (first == work->rank ||
        magnitude(axes[first].src) >= MAX(magnitude(axes[0].src), 4 * work->element_bytes + 1))
        return false;
    t->cell.bytes = work->element_bytes;
    t->cell.dst_pitch = axes[0].dst;
    t->cell.src_pitch = (ptrdiff_t)magnitude(axes[first].src);
    t->dst_start = t->src_start = 0;
    t->along.positions = t->across.positions = 1;
    t->along.rank = t->across.rank = t->outer_rank = 0;
    t->along.growth = t->across.growth = 0;
    add_to_group(&t->along, axes[0].extent, axes[0].src);
    add_across(t, &axes[first]);

    /* Both groups may want an axis. The shorter gets it, until the source's rows are long enough.
     */
    uint64_t taken = 1 | (uint64_t)1 << first;
    while (t->along.rank + t->across.rank < work->rank) {
        size_t d = t->along.rank;
        bool along_grows =
            !(taken >> d & 1) && is_multiple(axes[d].dst, t->along.positions, axes[0].dst);
        uint64_t src_row = t->across.positions * (uint64_t)t->cell.src_pitch;
        size_t s = next_in_source(work, taken, src_row);
        bool across_grows = s < work->rank && magnitude(axes[s].src) == src_row;
        if (along_grows && (!across_grows || t->along.positions <= t->across.positions ||
                            src_row >= SRC_PIECE_BYTES)) {
            add_to_group(&t->along, axes[d].extent, axes[d].src);
            taken |= (uint64_t)1 << d;
        } else if (across_grows) {
            add_across(t, &axes[s]);
            taken |= (uint64_t)1 << s;
        } else {
            break;
        }
    }
    for (size_t r = 0; r < work->rank; r++)
        if (!(taken >> r & 1))
            t->outer[t->outer_rank++] = axes[r];
    return true;
}

static void make_widening_tables(struct cell *cell, size_t width, size_t vector_bytes)
{
    size_t block = vector_bytes / width;
    size_t half = vector_bytes / 2;
    size_t src_slack = vector_bytes - ((block - 1) * (size_t)cell->src_pitch + cell->bytes);
    size_t dst_slack = vector_bytes - block * cell->bytes;
    for (size_t k = 0; k < block; k++) {
        for (size_t b = 0; b < width; b++) {
            size_t byte = MIN(b, cell->bytes - 1);
            size_t from = k * (size_t)cell->src_pitch + byte;
            size_t to = k * cell->bytes + byte;
            cell->widen[k * width + b] = (uint8_t)(k < block / 2 ? from : from + src_slack);
            if (to < half)
                cell->narrow[to] = (uint8_t)(k * width + byte);
            if (to + dst_slack >= half)
                cell->narrow[to + dst_slack] = (uint8_t)(k * width + byte);
        }
    }
}

static void choose_vector_kernel(struct transposition *t)
{
    struct cell *cell = &t->cell;
    if (cell->dst_pitch != (ptrdiff_t)cell->bytes || cell->src_pitch < cell->dst_pitch)
        return;
    unsigned log = log2_up((uint64_t)cell->src_pitch);
    if (log >= CELL_WIDTHS || 2 * cell->bytes < (size_t)1 << log)
        return;
    bool widened = cell->bytes != (size_t)1 << log;
    size_t shorter = MIN(t->along.positions, t->across.positions);
    for (const struct tier *tier = t->tier; tier; tier = tier->narrower) {
        size_t block = tier->vector_bytes >> log;
        if (block < 2 || block > shorter || !tier->transpose[log][widened])
            continue;
        t->kernel = tier->transpose[log][widened];
        t->block = block;
        if (widened)
            make_widening_tables(cell, (size_t)1 << log, tier->vector_bytes);
        return;
    }
}

/* Rows that all lie alike in their cache lines can be aligned at once, by a lead-in block. */
static bool rows_lie_alike(const struct transposition *t, const struct group *rows, bool on_dst)
{
    size_t bits = (size_t)rows->growth;
    for (size_t r = 0; r < rows->rank; r++)
        bits |= (size_t)rows->strides[r];
    for (size_t r = 0; r < t->outer_rank; r++)
        bits |= (size_t)(on_dst ? t->outer[r].dst : t->outer[r].src);
    return (bits & (t->block * t->cell.bytes - 1)) == 0;
}

static size_t tile_length(size_t piece_bytes, size_t pitch, size_t block)
{
    size_t positions = piece_bytes >> log2_up(pitch);
    return MIN(MAX(positions, MAX(block, 4)), LONGEST_TILE);
}

/* Short rows can be streamed only if they adjoin, and then a tile takes them whole. */
static bool plan_stage(struct transposition *t)
{
    size_t row_bytes = t->along.positions * t->cell.bytes;
    size_t room = STAGE_BYTES / (t->block > 1 ? t->block : PLAIN_STRIP_ROWS);
    if (t->across.strides[0] == (ptrdiff_t)row_bytes && !t->across.growth && row_bytes <= room &&
        t->along.positions <= MOST_POSITIONS) {
        t->along.tile = t->along.positions;
        return true;
    }
    return row_bytes >= SHORTEST_STREAMED_RUN && (t->along.tile + t->block) * t->cell.bytes <= room;
}

void mdli_choose_kernel(struct transposition *t, const struct machine *machine, bool stream)
{
    enum { FEWEST_BLOCKS_TO_ALIGN = 6 };
    const struct cell *cell = &t->cell;
    t->tier = machine->tier;
    t->kernel = mover_for(t->tier, cell->bytes)->strip;
    t->block = 1;
    choose_vector_kernel(t);
    bool exact =
        t->block > 1 && cell->src_pitch == cell->dst_pitch && !(cell->bytes & (cell->bytes - 1));
    size_t long_enough = FEWEST_BLOCKS_TO_ALIGN * t->block;
    t->along.alignable =
        exact && t->along.positions >= long_enough && rows_lie_alike(t, &t->across, true);
    t->across.alignable =
        exact && t->across.positions >= long_enough && rows_lie_alike(t, &t->along, false);
    t->along.tile = tile_length(TUNE(TD, stream ? DST_PIECE_BYTES : 2 * DST_PIECE_BYTES),
                                cell->bytes, t->block);
    t->across.tile = tile_length(TUNE(TS, SRC_PIECE_BYTES), magnitude(cell->src_pitch), t->block);
    t->prefetch = TUNE(PF, stream) && cell->src_pitch > 0;
    t->staged = stream && cell->dst_pitch == (ptrdiff_t)cell->bytes && plan_stage(t);
    t->along.alignable &= !t->staged;
}

/* A tile's positions in one group. */
struct range {
    size_t first, count;
    size_t lead; /* The first aligned position, which only the first range has to skip to. */
};

static struct range range_from(const struct transposition *t, const struct group *group,
                               size_t first, size_t lead)
{
    size_t count = lead + group->tile;
    size_t left = group->positions - first;
    return (struct range){first, left < count + t->block ? left : count, lead};
}

static struct range first_range(const struct transposition *t, const struct group *group,
                                const char *address)
{
    size_t gap = -(uintptr_t)address & (t->block * t->cell.bytes - 1);
    size_t lead = group->alignable ? gap >> log2_up(t->cell.bytes) : 0;
    return range_from(t, group, 0, lead);
}

static void list_rows(const struct group *group, struct range range, ptrdiff_t *table)
{
    for (size_t done = 0; done < range.count;) {
        size_t rest = range.first + done;
        size_t at = rest;
        ptrdiff_t offset = 0;
        if (rest >= group->extents[0]) {
            at = rest % group->extents[0];
            rest /= group->extents[0];
            for (size_t r = 1; rest > 0; rest /= group->extents[r++])
                offset += (ptrdiff_t)(rest % group->extents[r]) * group->strides[r];
        }
        size_t count = MIN(group->extents[0] - at, range.count - done);
        ptrdiff_t step = group->strides[0] + (ptrdiff_t)at * group->growth;
        offset += (ptrdiff_t)at * group->strides[0] +
                  (ptrdiff_t)((uint64_t)at * (at + 1) / 2) * group->growth;
        for (size_t k = 0; k < count; k++) {
            table[done++] = offset;
            step += group->growth;
            offset += step;
        }
    }
}

struct tile {
    ptrdiff_t dst, src; /* From the outer axes. */
    struct range along, across;
    const ptrdiff_t *src_at;
};

struct staging {
    struct channel channels[MOST_POSITIONS];
    _Alignas(LINE_BYTES) char stage[LINE_BYTES + STAGE_BYTES + LINE_BYTES];
};

static void move_tile(const struct transposition *t, const struct tile *tile, char *dst,
                      const char *src, const ptrdiff_t *dst_at, struct lookahead *ahead,
                      struct staging *staging)
{
    const struct cell *cell = &t->cell;
    dst += tile->dst + (ptrdiff_t)tile->along.first * cell->dst_pitch;
    src += tile->src + (ptrdiff_t)tile->across.first * cell->src_pitch;
    const size_t rows = t->block > 1 ? t->block : MIN(PLAIN_STRIP_ROWS, tile->across.count);
    const size_t row_bytes = tile->along.count * cell->bytes;
    struct strip strip = {
        dst, src, dst_at, tile->src_at, rows, tile->along.count, tile->along.lead, cell, ahead};
    ptrdiff_t stage_at[MAX_VECTOR_BYTES];
    if (staging) {
        stage_at[0] = 0;
        repeat_offsets(stage_at, 1, rows, (ptrdiff_t)row_bytes);
        strip.dst = staging->stage + LINE_BYTES;
        strip.dst_at = stage_at;
    }
    for (size_t done = 0; done < tile->across.count;) {
        size_t i = MIN(done, tile->across.count - rows);
        size_t end = done < tile->across.lead && i + rows < tile->across.count ? tile->across.lead
                                                                               : i + rows;
        strip.src = src + (ptrdiff_t)i * cell->src_pitch;
        if (!staging)
            strip.dst_at = dst_at + i;
        t->kernel(&strip);
        if (staging) {
            size_t channel_step = tile->along.count < t->along.positions;
            t->tier->flush(&(struct flush){
                dst, dst_at + done, strip.dst + (done - i) * row_bytes, end - done, row_bytes,
                staging->channels + done * channel_step, channel_step, ahead});
        }
        done = end;
    }
}

/* Tiles follow each other along the destination's rows, so that channels can join them. */
static void move_tiles(const struct transposition *t, char *dst, const char *src,
                       struct staging *staging)
{
    ptrdiff_t dst_at[MOST_POSITIONS];
    ptrdiff_t src_at[2][MOST_POSITIONS];
    struct odometer outer;
    start_odometer(&outer, t->outer_rank);
    const struct tile first = {0, 0, first_range(t, &t->along, dst),
                               first_range(t, &t->across, src), src_at[0]};
    list_rows(&t->along, first.along, src_at[0]);
    list_rows(&t->across, first.across, dst_at);
    for (struct tile tile = first, next;; tile = next) {
        next = tile;
        bool more = true;
        size_t along_end = tile.along.first + tile.along.count;
        size_t across_end = tile.across.first + tile.across.count;
        if (along_end < t->along.positions) {
            next.along = range_from(t, &t->along, along_end, 0);
        } else if (across_end < t->across.positions) {
            next.along = first.along;
            next.across = range_from(t, &t->across, across_end, 0);
        } else {
            more = turn_odometer(&outer, t->outer_rank, t->outer);
            next = (struct tile){outer.dst, outer.src, first.along, first.across, tile.src_at};
        }
        if (more && next.along.first != tile.along.first) {
            ptrdiff_t *spare = src_at[tile.src_at == src_at[0]];
            list_rows(&t->along, next.along, spare);
            next.src_at = spare;
        }
        struct lookahead ahead;
        if (t->prefetch || staging) {
            size_t work = tile.along.count * tile.across.count * t->cell.bytes * (staging ? 2 : 1);
            ahead = (struct lookahead){
                .base = src + next.src + (ptrdiff_t)next.across.first * t->cell.src_pitch,
                .next = next.src_at,
                .end = next.src_at + (more && t->prefetch ? next.along.count : 0),
                .piece_bytes = (next.across.count - 1) * (size_t)t->cell.src_pitch + t->cell.bytes,
                .price = (ptrdiff_t)(work / next.along.count)};
        }
        move_tile(t, &tile, dst, src, dst_at, t->prefetch || staging ? &ahead : NULL, staging);
        if (!more)
            return;
        if (next.across.first != tile.across.first)
            list_rows(&t->across, next.across, dst_at);
    }
}

OUT_OF_LINE static void move_staged_tiles(const struct transposition *t, char *dst, const char *src)
{
    struct staging staging;
    open_channels(staging.channels, MOST_POSITIONS);
    move_tiles(t, dst, src, &staging);
    t->tier->drain(staging.channels, MOST_POSITIONS);
}

void mdli_transpose(const struct transposition *t, char *dst, const char *src)
{
    dst += t->dst_start;
    src += t->src_start;
    if (t->staged)
        move_staged_tiles(t, dst, src);
    else
        move_tiles(t, dst, src, NULL);
}

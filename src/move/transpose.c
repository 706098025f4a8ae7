#include "move/transpose.h"

enum { CACHE_WAYS = 8 };

OUT_OF_LINE static void make_widening_tables(struct cell *cell, size_t width, size_t vector_bytes)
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

static bool is_exact(const struct cell *cell)
{
    return cell->src_pitch == cell->dst_pitch && is_power_of_2(cell->bytes);
}

/* The widest that both groups fill, or else the plain one. */
SPECIALISED void choose_kernel(struct transposition *t, const struct tier *best)
{
    struct cell *cell = &t->cell;
    cell->bytes = t->groups.cell_bytes;
    cell->dst_pitch = t->groups.dst_pitch;
    cell->src_pitch = t->groups.src_pitch;
    const unsigned log = log2_up(magnitude(cell->src_pitch));
    const bool fits_registers = cell->dst_pitch == (ptrdiff_t)cell->bytes &&
                                cell->src_pitch >= cell->dst_pitch && log < CELL_WIDTHS &&
                                2 * cell->bytes >= (size_t)1 << log;
    /* Skipping the source's gaps in registers beats single moves only if there are many cells. */
    const size_t least_block = !is_exact(cell) && is_power_of_2(cell->bytes) ? 8 : 2;
    const size_t shorter = MIN(t->groups.along.positions, t->groups.across.positions);
    for (t->tier = best; fits_registers && t->tier->narrower; t->tier = t->tier->narrower) {
        const struct transposer *kernels = &t->tier->transposers[log];
        t->kernel = is_exact(cell) ? kernels->exact : kernels->widened;
        t->block = t->tier->vector_bytes >> log;
        if (!t->kernel || t->block < least_block || t->block > shorter)
            continue;

        if (!is_exact(cell))
            make_widening_tables(cell, (size_t)1 << log, t->tier->vector_bytes);
        return;
    }
    t->tier = best;
    t->kernel = mover_for(best, cell->bytes)->strip;
    t->block = 1;
}

static size_t within(size_t least, size_t value, size_t most)
{
    return MAX(least, MIN(value, most));
}

/* Short rows can be streamed only if they adjoin, and then a tile takes them whole. */
static void choose_outlet(struct transposition *t)
{
    const struct groups *g = &t->groups;
    const size_t row_bytes = g->along.positions * g->cell_bytes;
    const bool adjoin = g->across.strides[0] == (ptrdiff_t)row_bytes && !g->across.growth &&
                        g->across.extents[0] * row_bytes >= SHORTEST_STREAMED_RUN;
    if (adjoin && g->along.positions <= PANEL_ROWS && row_bytes <= STRIP_BYTES / t->block) {
        t->outlet = STREAMED_WHOLE;
        t->along.tile = g->along.positions;
        t->stage_pitch = row_bytes;
    } else if (row_bytes >= SHORTEST_STREAMED_RUN && g->cell_bytes < SHORTEST_STREAMED_RUN) {
        t->outlet = STREAMED_ROWS;
        size_t with_overlap = (t->along.tile + 1) * g->cell_bytes + LINE_BYTES - 2;
        t->stage_pitch = (size_t)divide_up(with_overlap, LINE_BYTES) * LINE_BYTES;
    }
}

static bool rows_crowd_cache(const struct transposition *t)
{
    enum { SETS = 64 };
    ptrdiff_t src_at[MOST_TILE_ROWS];
    mdli_list_rows(&t->groups.along, 0, t->along.tile, src_at);
    uint64_t sets = 0;
    for (size_t j = 0; j < t->along.tile; j++)
        sets |= (uint64_t)1 << (size_t)src_at[j] / LINE_BYTES % SETS;
    return CACHE_WAYS * (size_t)__builtin_popcountll(sets) < t->along.tile;
}

static size_t common_alignment(const struct groups *g, const struct group *rows, bool on_dst)
{
    size_t bits = LINE_BYTES | (size_t)rows->growth;
    for (size_t r = 0; r < rows->rank; r++)
        bits |= (size_t)rows->strides[r];
    for (size_t r = 0; r < g->outer_rank; r++)
        bits |= (size_t)(on_dst ? g->outer[r].dst : g->outer[r].src);
    return bits & -bits;
}

static void align_long_rows(struct transposition *t)
{
    enum { LONG_ROW = 6 * LINE_BYTES };
    const struct groups *g = &t->groups;
    if (t->outlet != STREAMED_WHOLE && g->along.positions * g->cell_bytes >= LONG_ROW)
        t->along.alignment = common_alignment(g, &g->across, true);
    if (g->across.positions * g->cell_bytes >= LONG_ROW)
        t->across.alignment = common_alignment(g, &g->along, false);
}

/* What a tile is meant to hold of the source. */
struct tile_size {
    size_t rows, bytes;
    size_t shortest_piece; /* Of a destination row, in lines. */
};

/* Far away, a tile is a tall column, a few lines wide: each of its rows is a read in flight. Cores
 * with a larger second-level cache do best with half as many, and rows that queue for one bank of
 * memory with very few, if the destination can be streamed a line at a time. */
static struct tile_size size_tile(const struct transposition *t, const struct tuning *tuning,
                                  bool share_banks)
{
    enum {
        NEAR_ROWS = 64,
        FAR_ROWS = PANEL_ROWS - LINE_BYTES,
        ROWS_IN_A_BANK = 16,
        LARGE_L2 = 1 << 20
    };
    const struct groups *g = &t->groups;
    if (t->distance == MEMORY && t->fetches && share_banks &&
        t->block <= (size_t)2 * ROWS_IN_A_BANK && is_exact(&t->cell) &&
        common_alignment(g, &g->across, true) == LINE_BYTES)
        return (struct tile_size){ROWS_IN_A_BANK, tuning->l1_bytes / 12, 1};
    const size_t rows = t->distance == NEAR_CACHE     ? NEAR_ROWS
                        : tuning->l2_bytes < LARGE_L2 ? FAR_ROWS
                                                      : FAR_ROWS / 2;
    return t->fetches ? (struct tile_size){rows, tuning->l1_bytes / 2, 4}
                      : (struct tile_size){rows, tuning->l1_bytes, 2};
}

static void cut_along(struct transposition *t, unsigned log, struct tile_size size)
{
    enum { FEWEST_ROWS = 4, LONGEST_PIECE = 1024 };
    const struct groups *g = &t->groups;
    t->along.tile = MAX(
        within(size.shortest_piece * LINE_BYTES >> log, size.rows, (size_t)LONGEST_PIECE >> log),
        FEWEST_ROWS);
    if (t->distance == MEMORY && g->dst_pitch == (ptrdiff_t)g->cell_bytes)
        choose_outlet(t);
    t->along.tile = MIN(t->along.tile, g->along.positions);
}

static void cut_across(struct transposition *t, unsigned log, struct tile_size size)
{
    enum { FEWEST_ROWS = 4, MOST_ROWS = MOST_TILE_ROWS - LINE_BYTES, STAGED_BYTES = 4096 };
    const size_t narrowest = MAX(panel_pitch(t->fetches) >> log, FEWEST_ROWS);
    const size_t row_bytes = t->panelled ? 0 : size.bytes / t->along.tile / LINE_BYTES * LINE_BYTES;
    t->across.tile = within(narrowest, row_bytes >> log, MOST_ROWS);
    if (t->outlet != DIRECT)
        t->strip_rows =
            within(t->block, STAGED_BYTES / t->stage_pitch, MOST_ROWS) / t->block * t->block;
}

void mdli_plan_transposition(struct transposition *t, const struct tuning *tuning,
                             enum distance distance)
{
    const struct groups *g = &t->groups;
    const size_t src_pitch = (size_t)magnitude(g->src_pitch);
    t->distance = distance;
    t->streamer = tuning->tier;
    t->outlet = DIRECT;
    t->along.alignment = t->across.alignment = 1;
    choose_kernel(t, tuning->tier);
    /* A kernel that takes whole lines never needs one twice, so it does not mind losing them. */
    const bool revisits_lines = t->block * src_pitch < LINE_BYTES;
    /* Rows this far apart share a cache set and a memory bank. With a panel, they gain more from a
     * wide one than from prefetching. */
    const bool share_banks = magnitude(g->along.strides[0]) % (tuning->l2_bytes / CACHE_WAYS) == 0;
    /* Rows that share lines are one stream, which the hardware follows. */
    const bool one_stream =
        g->along.rank == 1 && !g->along.growth && magnitude(g->along.strides[0]) <= LINE_BYTES / 2;
    t->fetches = distance != NEAR_CACHE && !one_stream && !(revisits_lines && share_banks);
    t->ahead_step = t->block == 1 ? MAX(src_pitch, LINE_BYTES)
                                  : t->block * t->block * src_pitch >>
                                        log2_up(lines_in_block(t->block, t->tier->vector_bytes));
    const unsigned log = log2_up(MAX(g->cell_bytes, src_pitch));
    const struct tile_size size = size_tile(t, tuning, share_banks);
    cut_along(t, log, size);
    const bool in_exact_blocks = t->block > 1 && is_exact(&t->cell);
    if (in_exact_blocks)
        align_long_rows(t);
    t->crowded = revisits_lines &&
                 g->along.positions * g->across.positions * g->cell_bytes > tuning->l1_bytes &&
                 rows_crowd_cache(t);
    t->panelled = t->crowded && in_exact_blocks;
    if (t->crowded && t->block == 1 && t->outlet == DIRECT)
        t->along.tile = CACHE_WAYS;
    if (t->panelled)
        t->kernel = t->tier->transposers[log].panelled;
    cut_across(t, log, size);
}

bool mdli_plan_one_tile(struct transposition *t, const struct work *work)
{
    const struct loop *axes = work->axes;
    if (work->rank != 2 || axes[1].src != (ptrdiff_t)work->element_bytes ||
        work->distance == MEMORY || MAX(axes[0].extent, axes[1].extent) > MOST_TILE_ROWS ||
        work->elements * work->element_bytes > work->tuning->l1_bytes)
        return false;
    struct groups *g = &t->groups;
    g->cell_bytes = work->element_bytes;
    g->dst_pitch = axes[0].dst;
    g->src_pitch = axes[1].src;
    g->along.positions = axes[0].extent;
    g->along.strides[0] = axes[0].src;
    g->across.positions = axes[1].extent;
    g->across.strides[0] = axes[1].dst;
    choose_kernel(t, work->tuning->tier);
    return t->block > 1;
}

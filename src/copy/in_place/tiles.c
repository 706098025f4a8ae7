/* Flips, and permutations of axes with equal extents, map whole tiles onto whole tiles, provided
 * that such axes are cut alike and symmetrically. Each cycle of tiles then turns by one place,
 * through a buffer for its first tile. Gaps in the array make no difference.
 *
 * An axis of 11 with a piece of 2 is cut into 2 2 3 2 2. In the transposition of a square, tile
 * (0, 1) goes to the buffer, (1, 0) to its place, and the buffer to (1, 0). A tile on the diagonal
 * goes to the buffer and back. */
#include "copy/in_place/permute.h"

#include "base/compiler.h"
#include "copy/threads.h"
#include "move/move.h"

enum leg { TO_BUFFER, TO_TILE, FROM_BUFFER, LEGS };

struct tile_grid {
    const struct box *box;
    struct move_setting setting;
    struct buffers array;
    uint8_t partner[MDL_MAX_RANK]; /* The axis along which each one's source runs. */
    size_t piece[MDL_MAX_RANK];
    size_t count[MDL_MAX_RANK];  /* Of tiles. */
    size_t weight[MDL_MAX_RANK]; /* In a tile's number. */
    size_t tiles, largest_tile;
    struct move *moves; /* For tiles that are a piece long on every axis. */
    char *buffers;
};

static bool find_partners(struct tile_grid *t)
{
    const struct box *box = t->box;
    for (size_t r = 0; r < box->rank; r++) {
        uint8_t k = 0;
        while (k < box->rank && (uint64_t)box->axes[k].dst != magnitude(box->axes[r].src))
            k++;
        if (k == box->rank || box->axes[k].extent != box->axes[r].extent)
            return false;
        t->partner[r] = k;
    }
    return true;
}

/* Sets the piece of an axis, and of all with which it changes places. */
static void set_piece(struct tile_grid *t, size_t axis, size_t piece)
{
    const size_t extent = t->box->axes[axis].extent;
    size_t r = axis;
    do
        t->piece[r] = 2 * piece > extent ? extent : piece;
    while ((r = t->partner[r]) != axis);
    t->tiles = t->largest_tile = 1;
    for (r = 0; r < t->box->rank; r++) {
        const size_t middle = t->box->axes[r].extent % (2 * t->piece[r]);
        t->count[r] = t->box->axes[r].extent / (2 * t->piece[r]) * 2 + (middle > 0);
        t->weight[r] = t->tiles;
        t->tiles *= t->count[r];
        t->largest_tile *= MAX(t->piece[r], middle);
    }
}

/* Grows the tile from the innermost axis on. False if its rows stay too short to be fast. */
static bool choose_pieces(struct tile_grid *t, size_t budget)
{
    const struct box *box = t->box;
    const struct tuning *tuning = t->setting.tuning;
    for (size_t r = 0; r < box->rank; r++)
        t->piece[r] = 1;
    size_t row = 1;
    for (size_t r = 0; r < box->rank; r++) {
        /* Once the rows are long, a larger tile would only leave the nearest cache. */
        for (size_t piece = t->piece[r]; piece < box->axes[r].extent; piece = t->piece[r]) {
            set_piece(t, r, 2 * piece);
            size_t full_tile = 1;
            for (size_t k = 0; k < box->rank; k++)
                full_tile *= t->piece[k];
            if (t->largest_tile > budget || full_tile > tuning->l2_bytes / 4 ||
                row * t->piece[r] > tuning->l1_bytes / 4) {
                set_piece(t, r, piece);
                return row * piece >= MIN(2 * (size_t)LINE_BYTES, budget / 256);
            }
        }
        row *= t->piece[r];
    }
    return true;
}

static size_t source_of(const struct tile_grid *t, size_t tile)
{
    size_t source = 0;
    for (size_t r = 0; r < t->box->rank; tile /= t->count[r++]) {
        const size_t at = tile % t->count[r];
        source += (t->box->axes[r].src < 0 ? t->count[r] - 1 - at : at) * t->weight[t->partner[r]];
    }
    return source;
}

/* The box for one leg of a tile's way; a tile numbered SIZE_MAX is a full one. Its starts go into
 * `ends`. Returns whether the tile is full. */
static bool cut_tile(const struct tile_grid *t, size_t tile, enum leg leg, char *buffer,
                     struct box *box, struct buffers *ends)
{
    *ends = t->array;
    ends->src += t->box->src_start;
    clear_box(box);
    bool full = true;
    size_t dense = 1;
    for (size_t r = 0, rest = tile; r < t->box->rank; rest /= t->count[r++]) {
        struct axis axis = t->box->axes[r];
        const size_t at = tile == SIZE_MAX ? 0 : rest % t->count[r];
        const size_t after = t->count[r] - 1 - at;
        const size_t piece = t->piece[r];
        const size_t first = at <= after ? at * piece : axis.extent - (after + 1) * piece;
        ends->dst += (ptrdiff_t)first * axis.dst;
        ends->src += (ptrdiff_t)first * axis.src;
        axis.extent = at == after ? axis.extent - 2 * first : piece;
        axis.dst = leg == TO_BUFFER ? (ptrdiff_t)dense : axis.dst;
        axis.src = leg == FROM_BUFFER ? (ptrdiff_t)dense : axis.src;
        box_add_axis(box, axis);
        dense *= axis.extent;
        full &= axis.extent == piece;
    }
    box_merge_axes(box);
    box->src_start = source_origin(box);
    ends->src -= box->src_start;
    if (leg == TO_BUFFER)
        ends->dst = buffer;
    if (leg == FROM_BUFFER)
        *ends = (struct buffers){.dst = ends->dst, .src = buffer, .src_end = buffer + dense};
    return full;
}

static void move_tile(const struct tile_grid *t, size_t tile, enum leg leg, char *buffer)
{
    struct box box;
    struct buffers ends;
    if (cut_tile(t, tile, leg, buffer, &box, &ends))
        mdli_run_move(&t->moves[leg], &ends, 0, 1);
    else
        mdli_move_box(&box, &t->setting, &ends);
}

/* A cycle belongs to its lowest tile. Threads take turns, since low tiles own the most. */
static void turn_cycles(void *context, size_t part, size_t parts)
{
    enum { TILES_IN_A_TURN = 8 };
    const struct tile_grid *t = context;
    char *buffer = t->buffers + part * t->largest_tile;
    for (size_t lowest = 0; lowest < t->tiles; lowest++) {
        if (lowest / TILES_IN_A_TURN % parts != part)
            continue;
        size_t tile = source_of(t, lowest);
        while (tile > lowest)
            tile = source_of(t, tile);
        if (tile < lowest)
            continue;
        move_tile(t, lowest, TO_BUFFER, buffer);
        while ((tile = source_of(t, tile)) != lowest)
            move_tile(t, tile, TO_TILE, buffer);
        move_tile(t, lowest, FROM_BUFFER, buffer);
    }
}

OUT_OF_LINE static void plan_full_tiles(struct tile_grid *t)
{
    struct move_setting setting = t->setting;
    setting.reused = true;
    for (enum leg leg = TO_BUFFER; leg < LEGS; leg++) {
        struct box box;
        struct buffers ends;
        cut_tile(t, SIZE_MAX, leg, t->buffers, &box, &ends);
        mdli_plan_move(&t->moves[leg], &box, &setting);
    }
}

size_t mdli_permute_tiles(const struct box *box, const struct move_setting *setting, char *first,
                          char *scratch)
{
    struct tile_grid t = {.box = box, .setting = *setting, .array = {.dst = first, .src = first}};
    const size_t budget = scratch_budget(setting->tuning, box_elements(box));
    if (!find_partners(&t) || !choose_pieces(&t, budget))
        return 0;
    const size_t parts = MIN(setting->threads, budget / t.largest_tile);
    const size_t plan_bytes = LEGS * sizeof *t.moves;
    if (scratch) {
        t.array.src_end = first + spans_of(box, &setting->element, &t.array).dst.high;
        t.moves = (struct move *)(void *)scratch;
        t.buffers = scratch + plan_bytes;
        plan_full_tiles(&t);
        mdli_run_parts(turn_cycles, &t, parts);
    }
    return plan_bytes + parts * t.largest_tile;
}

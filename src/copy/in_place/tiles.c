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

struct mosaic {
    const struct box *box;
    struct move_setting setting;
    struct buffers array;
    uint8_t partner[MDL_MAX_RANK]; /* The axis along which each one's source runs. */
    size_t piece[MDL_MAX_RANK];
    size_t count[MDL_MAX_RANK];  /* Of tiles. */
    size_t weight[MDL_MAX_RANK]; /* In a tile's number. */
    size_t tiles, largest_tile;
    size_t swapped_axis; /* For tiles that are plain matrices to transpose, along their rows. */
    char *buffers;
    size_t buffer_bytes;
};

static bool find_partners(struct mosaic *t)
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
static void set_piece(struct mosaic *t, size_t axis, size_t piece)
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
static bool choose_pieces(struct mosaic *t, size_t budget)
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
                row * t->piece[r] > tuning->l1_bytes / 2) {
                set_piece(t, r, piece);
                return row * piece >= MIN(2 * (size_t)LINE_BYTES, budget / 256);
            }
        }
        row *= t->piece[r];
    }
    return true;
}

static size_t source_of(const struct mosaic *t, size_t tile)
{
    size_t source = 0;
    for (size_t r = 0; r < t->box->rank; tile /= t->count[r++]) {
        const size_t at = tile % t->count[r];
        source += (t->box->axes[r].src < 0 ? t->count[r] - 1 - at : at) * t->weight[t->partner[r]];
    }
    return source;
}

/* Where a tile starts along an axis. Its extent goes to `*extent`. */
static ptrdiff_t cut_axis(const struct mosaic *t, size_t tile, size_t axis, size_t *extent)
{
    const size_t before = tile / t->weight[axis] % t->count[axis];
    const size_t after = t->count[axis] - 1 - before;
    const size_t whole = t->box->axes[axis].extent;
    const size_t piece = t->piece[axis];
    *extent = before == after ? whole - 2 * before * piece : piece;
    return (ptrdiff_t)(before <= after ? before * piece : whole - (after + 1) * piece);
}

/* The box that fills a tile from its source. */
static void cut_tile(struct box *box, const struct mosaic *t, size_t tile)
{
    clear_box(box);
    box->src_start = t->box->src_start;
    for (size_t r = 0; r < t->box->rank; r++) {
        struct axis axis = t->box->axes[r];
        const ptrdiff_t first = cut_axis(t, tile, r, &axis.extent);
        slice_axis(box, &axis, first, axis.extent);
        box_add_axis(box, axis);
    }
}

/* Fills a tile, or else a buffer in its stead. */
static void fill_tile(const struct mosaic *t, size_t tile, char *buffer)
{
    struct box box;
    struct buffers ends = t->array;
    cut_tile(&box, t, tile);
    if (buffer) {
        ends.dst = buffer;
        make_destination_dense(&box, 1);
    }
    box_merge_axes(&box);
    mdli_move_box(&box, &t->setting, &ends);
}

OUT_OF_LINE static void store_tile(const struct mosaic *t, size_t tile, char *buffer)
{
    struct box box;
    cut_tile(&box, t, tile);
    struct array array = array_of(&box, 1, t->array.dst);
    array.ahead = (ptrdiff_t)array.run; /* The next tile. */
    mdli_transfer(&array, 0, array.bytes, buffer, STORE);
}

/* Transposes a pair of tiles with one copy less, and reads each by whole rows. */
OUT_OF_LINE static void swap_tiles(const struct mosaic *t, size_t tile, char *buffer)
{
    enum { ROWS_AHEAD = 4 };
    const size_t along = t->swapped_axis;
    struct swap swap = {.cold = t->array.dst,
                        .hot = buffer,
                        .cold_pitch = (size_t)t->box->axes[along].src,
                        .width = (size_t)t->box->axes[along].dst};
    char *source = t->array.dst + t->box->src_start;
    for (size_t r = 0, extent; r < t->box->rank; r++) {
        const ptrdiff_t first = cut_axis(t, tile, r, &extent);
        swap.cold += first * t->box->axes[r].dst;
        source += first * t->box->axes[r].src;
        swap.columns = r == along ? extent : swap.columns;
        swap.rows = r == t->partner[along] ? extent : swap.rows;
    }
    const size_t bytes = swap.rows * swap.width;
    const size_t ahead = ROWS_AHEAD * swap.cold_pitch;
    swap.hot_pitch = (size_t)(divide_up(bytes, LINE_BYTES) | 1) * LINE_BYTES;
    for (size_t k = 0; k < swap.columns; k++) {
        const char *row = source + k * swap.cold_pitch;
        copy_and_prefetch(buffer + k * swap.hot_pitch, row, bytes, (uintptr_t)row + ahead);
    }
    t->setting.tuning->tier->swap(&swap);
    for (size_t k = 0; source != swap.cold && k < swap.columns; k++) {
        char *row = source + k * swap.cold_pitch;
        copy_and_prefetch(row, buffer + k * swap.hot_pitch, bytes, (uintptr_t)row + ahead);
    }
}

/* A cycle belongs to its lowest tile. Threads take turns, since low tiles own the most. */
static void turn_cycles(void *context, size_t part, size_t parts)
{
    enum { TILES_IN_A_TURN = 8 };
    const struct mosaic *t = context;
    char *buffer = t->buffers + part * t->buffer_bytes;
    buffer += -(uintptr_t)buffer % LINE_BYTES;
    for (size_t lowest = 0; lowest < t->tiles; lowest++) {
        if (lowest / TILES_IN_A_TURN % parts != part)
            continue;
        size_t tile = source_of(t, lowest);
        size_t length = 1;
        for (; tile > lowest; length++)
            tile = source_of(t, tile);
        if (tile < lowest)
            continue;
        if (t->swapped_axis != SIZE_MAX && length <= 2) {
            swap_tiles(t, lowest, buffer);
            continue;
        }
        fill_tile(t, lowest, buffer);
        while ((tile = source_of(t, tile)) != lowest)
            fill_tile(t, tile, nullptr);
        store_tile(t, lowest, buffer);
    }
}

/* The axis along which a tile's rows run, if it is a matrix that the swap kernel can transpose. */
static size_t find_swapped_axis(const struct mosaic *t)
{
    const struct axis *axes = t->box->axes;
    const size_t along = axes[0].src == 1;
    const size_t width = along ? axes[0].extent : 1;
    if (along == t->box->rank || width > SEGMENT || !is_power_of_2(width))
        return SIZE_MAX;
    const size_t across = t->partner[along];
    bool plain = across != along && axes[along].src > 0 && axes[across].src == axes[along].dst &&
                 (size_t)axes[along].dst == width && (!along || t->piece[0] == width);
    for (size_t r = along + 1; r < t->box->rank; r++)
        plain &= r == across || t->piece[r] == 1;
    return plain ? along : SIZE_MAX;
}

size_t mdli_permute_tiles(const struct box *box, const struct move_setting *setting, char *first,
                          char *scratch)
{
    struct mosaic t = {.box = box, .setting = *setting, .array = {.dst = first, .src = first}};
    const size_t budget = scratch_budget(setting->tuning, elements_of(box));
    if (!find_partners(&t) || !choose_pieces(&t, budget / 2))
        return 0;
    t.swapped_axis = find_swapped_axis(&t);
    /* The buffer's rows are padded to an odd number of lines, so as to use all of the cache. */
    const size_t most_rows = t.swapped_axis == SIZE_MAX ? 0 : 2 * t.piece[t.swapped_axis];
    t.buffer_bytes = t.largest_tile + (2 * most_rows + 1) * LINE_BYTES;
    if (t.buffer_bytes > budget)
        return 0;
    const size_t parts = MIN(setting->threads, budget / t.buffer_bytes);
    if (scratch) {
        t.array.src_end = first + spans_of(box, &setting->element, &t.array).dst.high;
        t.buffers = scratch;
        mdli_run_parts(turn_cycles, &t, parts);
    }
    return parts * t.buffer_bytes;
}

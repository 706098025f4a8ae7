/* The CPU joins streamed stores into lines if they come in order of address. So the boxes that
 * share a row of the destination are listed as its tracks, which serve until one of the boxes ends.
 *
 * Rows of 300 elements from chunks of 64 x 64 are a box of 4 whole chunks and one of 44 elements.
 * That makes 5 tracks, for 64 rows. */
#include "move/fused_tracks.h"

enum { MOST_TRACKS = 64, MARGINS = 2 };

static size_t count_tracks(const struct fused_box *box)
{
    return width_of(box) * (box->margins.bytes ? 1 + MARGINS : 1);
}

bool mdli_suits_tracks(const struct fusion *fusion, const char *dst)
{
    uint64_t bytes = 0, runs = 0;
    size_t places = (uintptr_t)dst;
    for (const struct fused_box *box = fusion->boxes; box < fusion->boxes + fusion->count; box++) {
        if (count_tracks(box) > MOST_TRACKS)
            return false;
        uint64_t count = 1;
        for (size_t r = 0; r < box->rank; r++) {
            count *= box->axes[r].extent;
            places |= box->axes[r].extent > 1 ? (size_t)box->axes[r].dst : 0;
        }
        places |= (size_t)box->dst_start | box->bytes | box->margins.bytes;
        bytes += count * box->bytes;
        runs += count / width_of(box) * count_tracks(box);
    }
    return places % STREAMED_WORD == 0 && bytes / (LINE_BYTES / 2) >= runs;
}

struct row {
    size_t count;
    struct track tracks[MOST_TRACKS];
};

static void insert(struct row *row, struct track track)
{
    size_t k = row->count++;
    for (; k > 0 && row->tracks[k - 1].dst > track.dst; k--)
        row->tracks[k] = row->tracks[k - 1];
    row->tracks[k] = track;
}

static void add_tracks(struct row *row, const struct fused_box *box, const struct cursor *cursor,
                       const char *src, const char *fill)
{
    const struct margins *margins = &box->margins;
    for (ptrdiff_t k = 0; k < (ptrdiff_t)width_of(box); k++) {
        const struct track body = {.dst = cursor->dst + k * box->axes[0].dst,
                                   .src = box->is_fill ? fill
                                                       : src + (cursor->src + k * box->axes[0].src),
                                   .src_step = box->axes[box->inner].src,
                                   .bytes = box->bytes};
        insert(row, body);
        for (size_t side = 0; margins->bytes && side < MARGINS; side++)
            insert(row, (struct track){
                            .dst = body.dst + (side ? (ptrdiff_t)body.bytes : -margins->bytes),
                            .src = margins->are_fills ? fill : body.src + margins->src[side],
                            .src_step = margins->are_fills ? 0 : body.src_step,
                            .bytes = margins->bytes});
    }
}

/* How many steps from `start` on begin before `end`. The first always counts. */
static size_t steps_before(ptrdiff_t end, ptrdiff_t start, ptrdiff_t step)
{
    return (size_t)(MAX(end - start - 1, 0) / step) + 1;
}

void mdli_stream_tracks(const struct fusion *fusion, struct cursor *cursors, ptrdiff_t end,
                        const struct tier *tier, const struct buffers *buffers, const char *fill)
{
    const struct fused_box *const boxes = fusion->boxes;
    for (;;) {
        size_t first = 0;
        for (size_t k = 1; k < fusion->count; k++)
            first = cursors[k].dst < cursors[first].dst ? k : first;
        const ptrdiff_t start = cursors[first].dst,
                        step = boxes[first].axes[boxes[first].inner].dst;
        if (start >= end)
            break;
        struct row row;
        row.count = 0;
        bool joined[MOST_FUSED_BOXES];
        size_t rows = SIZE_MAX;
        ptrdiff_t interruption = end; /* By a box that is not in the row. */
        for (size_t n = 0; n < fusion->count; n++) {
            const size_t k = (first + n) % fusion->count; /* The first box always gets room. */
            const struct fused_box *box = &boxes[k];
            const struct cursor *cursor = &cursors[k];
            joined[k] = cursor->dst - start < MIN(step, end - start) &&
                        box->axes[box->inner].dst == step &&
                        row.count + count_tracks(box) <= MOST_TRACKS;
            if (!joined[k]) {
                interruption = MIN(interruption, cursor->dst);
                continue;
            }
            add_tracks(&row, box, cursor, buffers->src, fill);
            rows = MIN(rows, box->axes[box->inner].extent - cursor->at[box->inner]);
            rows = MIN(rows, steps_before(end, cursor->dst, step));
        }
        rows = MIN(rows, steps_before(interruption, start, step));
        tier->stream_tracks(buffers->dst, step, rows, row.tracks, row.count);
        for (size_t k = 0; k < fusion->count; k++)
            if (joined[k])
                advance(&cursors[k], &boxes[k], rows);
    }
    tier->end_stream(&(struct stream){.waiting = 0});
}

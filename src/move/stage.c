#include "move/stage.h"

#include "move/groups.h"

void mdli_open_stage(struct stage *stage, const struct tiling *t, const struct sink *sink)
{
    stage->sink = sink;
    start_stream(&stage->stream);
    list_evenly(stage->row_at, MIN(t->stage_rows, t->groups[ROWS].positions), 0,
                (ptrdiff_t)t->stage_pitch);
}

void mdli_close_stage(struct stage *stage, const struct tiling *t)
{
    if (t->streams)
        t->tier->end_stream(&stage->stream);
}

static void write_runs(struct stage *stage, const struct tiling *t, const struct run *runs,
                       size_t count)
{
    if (stage->sink)
        stage->sink->write(stage->sink->context, runs, count,
                           t->streams ? &stage->stream : nullptr);
    else
        t->tier->stream(&stage->stream, runs, count);
}

/* How far into a row a seam lies, in the units that the row may be cut into. */
static inline size_t seam_at(const struct tiling *t, const char *row, size_t column)
{
    const size_t bytes = column * t->column_step;
    const size_t to_edge = -((uintptr_t)row + bytes) % LINE_BYTES;
    return (bytes + to_edge + ((size_t)1 << t->dst_log) - 1) >> t->dst_log;
}

/* Each of the tile's rows is dense at its source. Those that adjoin on both sides are one run. */
static void write_rows(struct stage *stage, const struct tiling *t, const struct tile *rows)
{
    enum { MOST_RUNS = 16 };
    const struct seams seams = rows->seams;
    struct run runs[MOST_RUNS];
    size_t count = 0;
    const char *dst_end = nullptr, *src_end = nullptr;
    const size_t whole = rows->columns * t->column_step >> t->dst_log;
    for (size_t i = 0; i < rows->rows; i++) {
        char *dst = rows->dst + rows->dst_at[i];
        const size_t begin = seams.from == SIZE_MAX ? 0 : seam_at(t, dst, seams.from);
        const size_t end = seams.to == SIZE_MAX ? whole : seam_at(t, dst, seams.to);
        const struct run run = {.dst = dst + (begin << t->dst_log),
                                .src = rows->src + rows->src_at[i] + (begin << t->src_log),
                                .bytes = (end - begin) << t->src_log};
        if (count > 0 && run.dst == dst_end && run.src == src_end) {
            runs[count - 1].bytes += run.bytes;
        } else if (run.bytes > 0) {
            if (count == MOST_RUNS)
                write_runs(stage, t, runs, count);
            count %= MOST_RUNS;
            runs[count++] = run;
        } else {
            continue;
        }
        dst_end = dst + (end << t->dst_log);
        src_end = run.src + run.bytes;
    }
    write_runs(stage, t, runs, count);
}

void mdli_move_staged(struct stage *stage, const struct tiling *t, const struct tile *tile)
{
    stage->stream.ahead = tile->ahead;
    if (t->contiguous) {
        write_rows(stage, t, tile);
        return;
    }
    struct tile in = *tile, out = *tile;
    out.src = in.dst = stage->bytes;
    out.src_at = in.dst_at = stage->row_at;
    for (size_t done = 0; done < tile->rows; done += t->stage_rows) {
        const size_t first = MIN(done, tile->rows - t->groups[ROWS].least);
        in.rows = MIN(t->stage_rows, tile->rows - first);
        if (t->traversal == TRANSPOSE)
            in.src = tile->src + (ptrdiff_t)first * t->cell.src_step;
        else
            in.src_at = tile->src_at + first;
        t->kernel(&in);
        out.rows = in.rows - (done - first);
        out.dst_at = tile->dst_at + done;
        out.src_at = stage->row_at + (done - first);
        if (t->rows_adjoin && tile->columns == t->groups[COLUMNS].positions)
            write_runs(stage, t,
                       &(struct run){.dst = out.dst + out.dst_at[0],
                                     .src = out.src + out.src_at[0],
                                     .bytes = out.rows * t->stage_pitch},
                       1);
        else
            write_rows(stage, t, &out);
    }
}

/* Writes runs to memory in whole, aligned lines that bypass the cache. */
#include "kernels/loops.h"

SPECIALISED void stream_line(char *dst, const char *src)
{
    EACH (k, LINE_BYTES / VEC_BYTES)
        vec_stream(dst + k * VEC_BYTES, vec_load(src + k * VEC_BYTES));
}

SPECIALISED void copy_line(char *dst, const char *src)
{
    EACH (k, LINE_BYTES / VEC_BYTES)
        vec_store(dst + k * VEC_BYTES, vec_load(src + k * VEC_BYTES));
}

static inline void write_waiting(struct stream *stream)
{
    const size_t waiting = stream->waiting;
    if (waiting)
        memcpy(stream->end - waiting, stream->seam + LINE_BYTES - waiting, waiting);
    stream->waiting = 0;
}

SPECIALISED void stream_run(struct stream *stream, struct run run, struct lookahead *ahead)
{
    enum { TURN_BYTES = LINES_PER_TURN * LINE_BYTES };
    if (run.bytes < LINE_BYTES) {
        write_waiting(stream);
        memcpy(run.dst, run.src, run.bytes);
        return;
    }
    size_t done = -(uintptr_t)run.dst % LINE_BYTES;
    if (stream->waiting && run.dst == stream->end) {
        copy_line(stream->seam + LINE_BYTES, run.src);
        stream_line(run.dst - stream->waiting, stream->seam + done);
    } else {
        write_waiting(stream);
        if (done)
            memcpy(run.dst, run.src, done);
    }
    for (; done + TURN_BYTES <= run.bytes; done += TURN_BYTES) {
        if (ahead)
            look_ahead(ahead);
        EACH (k, LINES_PER_TURN)
            stream_line(run.dst + done + k * LINE_BYTES, run.src + done + k * LINE_BYTES);
    }
    if (ahead && run.bytes - done >= TURN_BYTES / 2)
        look_ahead(ahead);
    for (; done + LINE_BYTES <= run.bytes; done += LINE_BYTES)
        stream_line(run.dst + done, run.src + done);
    stream->end = run.dst + run.bytes;
    stream->waiting = run.bytes - done;
    if (stream->waiting)
        copy_line(stream->seam, run.src + run.bytes - LINE_BYTES);
}

void FOR_TIER(mdli_stream)(struct stream *stream, const struct run *runs, size_t count)
{
    for (size_t k = 0; k < count; k++)
        stream_run(stream, runs[k], stream->ahead);
}

void FOR_TIER(mdli_end_stream)(struct stream *stream)
{
    write_waiting(stream);
    stream_fence();
}

/* Streams whole segments to an aligned place, and returns how many bytes they make. */
SPECIALISED size_t stream_segments(char *dst, const char *src, size_t bytes)
{
    size_t at = 0;
    for (; at + LINE_BYTES <= bytes; at += LINE_BYTES)
        EACH (k, LINE_BYTES / SEGMENT)
            stream_piece(dst + at + k * SEGMENT, src + at + k * SEGMENT, SEGMENT);
    for (; at + SEGMENT <= bytes; at += SEGMENT)
        stream_piece(dst + at, src + at, SEGMENT);
    return at;
}

void FOR_TIER(mdli_stream_tracks)(char *dst, ptrdiff_t dst_step, size_t rows,
                                  const struct track *tracks, size_t count)
{
    for (ptrdiff_t row = 0; row < (ptrdiff_t)rows; row++) {
        for (const struct track *track = tracks; track < tracks + count; track++) {
            char *const to = dst + (track->dst + row * dst_step);
            const char *const from = track->src + row * track->src_step;
            const size_t bytes = track->bytes, head = MIN(-(uintptr_t)to % SEGMENT, bytes);
            size_t at = 0;
            for (; at < head; at += STREAMED_WORD)
                stream_piece(to + at, from + at, STREAMED_WORD);
            at += stream_segments(to + at, from + at, bytes - at);
            for (; at < bytes; at += STREAMED_WORD)
                stream_piece(to + at, from + at, STREAMED_WORD);
        }
    }
}

SPECIALISED void stream_cells(struct tile tile, bool transposes)
{
    const size_t bytes = tile.cell->bytes;
    const ptrdiff_t step = tile.cell->src_step;
    size_t unpaid = 0;
    for (size_t i = 0; i < tile.rows; i++) {
        char *dst = tile.dst + tile.dst_at[i];
        for (size_t j = 0; j < tile.columns; j++, dst += bytes) {
            const char *src = tile.src + (transposes ? tile.src_at[j] + (ptrdiff_t)i * step
                                                     : tile.src_at[i] + (ptrdiff_t)j * step);
            if (tile.ahead)
                look_ahead_for(tile.ahead, &unpaid, bytes);
            stream_segments(dst, src, bytes);
        }
    }
}

void FOR_TIER(mdli_stream_cells)(const struct tile *tile)
{
    stream_cells(*tile, false);
}

void FOR_TIER(mdli_stream_transposed)(const struct tile *tile)
{
    stream_cells(*tile, true);
}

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

/* Writes staged runs to memory in whole, aligned lines that bypass the cache. */
#include "kernels/loops.h"

#define EACH_VECTOR(at)                                                                            \
    UNROLLED                                                                                       \
    for (size_t at = 0; at < LINE_BYTES; at += VEC_BYTES)

/* A line's worth of this, read from LINE_BYTES - n on, selects its first n bytes. */
static const int64_t ones_then_zeros[2 * LINE_BYTES / 8] = {-1, -1, -1, -1, -1, -1, -1, -1};

static inline void empty_channel(struct channel *channel)
{
    if (channel->waiting)
        memcpy(channel->end - channel->waiting, channel->line, channel->waiting);
    channel->waiting = 0;
}

/* Returns how many bytes that was. */
SPECIALISED size_t stream_whole_lines(char *dst, const char *src, size_t bytes)
{
    size_t done = 0;
    for (; done + LINE_BYTES <= bytes; done += LINE_BYTES)
        EACH_VECTOR (at)
            vec_stream(dst + done + at, vec_load(src + done + at));
    return done;
}

SPECIALISED void stream_piece(char *dst, const char *src, size_t bytes, bool first, bool last)
{
    size_t head = -(uintptr_t)dst % LINE_BYTES;
    if (first)
        memcpy(dst, src, head);
    size_t done = head + stream_whole_lines(dst + head, src + head, bytes - head);
    if (last)
        memcpy(dst + done, src + done, bytes - done);
}

SPECIALISED void stream_through(struct channel *channel, char *dst, const char *src, size_t bytes)
{
    /* A piece may repeat the end of the one before it. */
    size_t repeated = (uintptr_t)channel->end - (uintptr_t)dst;
    if (repeated <= bytes) {
        dst += repeated;
        src += repeated;
        bytes -= repeated;
    }
    size_t head = -(uintptr_t)dst % LINE_BYTES;
    size_t waiting = channel->waiting;
    if (waiting && dst == channel->end && head <= bytes) {
        const char *selector = (const char *)ones_then_zeros + head;
        EACH_VECTOR (at) {
            vec old = vec_load(selector + at);
            vec_stream(dst - waiting + at, (vec_load(channel->line + at) & old) |
                                               (vec_load(src - waiting + at) & ~old));
        }
    } else {
        empty_channel(channel);
        head = head < bytes ? head : bytes;
        if (head)
            memcpy(dst, src, head);
    }
    size_t done = head + stream_whole_lines(dst + head, src + head, bytes - head);
    channel->end = dst + bytes;
    channel->waiting = bytes - done;
    if (done < bytes)
        memcpy(channel->line, src + done, LINE_BYTES);
}

void FOR_TIER(mdli_flush)(const struct flush *flush)
{
    const struct flush job = *flush;
    for (size_t r = 0; job.channels && r < job.runs; r++)
        stream_through(&job.channels[r], job.dst + job.dst_at[r], job.stage + r * job.stage_pitch,
                       job.bytes);
    for (size_t r = 0; !job.channels && r < job.runs; r++)
        stream_piece(job.dst + job.dst_at[r], job.stage + r * job.stage_pitch, job.bytes, job.first,
                     job.last);
}

void FOR_TIER(mdli_drain)(struct channel *channels, size_t count)
{
    for (size_t k = 0; k < count; k++)
        empty_channel(&channels[k]);
    stream_fence();
}

/* What every call of the engine is told besides the shape of what it moves. */
#ifndef MDL_MOVE_SETTING_H
#define MDL_MOVE_SETTING_H

#include "kernels/conversion.h"
#include "kernels/tuning.h"

struct move_setting {
    const struct tuning *tuning;
    struct conversion element;
    uint64_t traffic; /* Bytes read and written by the whole copy, of which this may be a step. */
    size_t threads;   /* How many run at once. */
    bool reused;      /* Planned once and run often, so the time to plan does not count. */
    bool cached;      /* The destination is read again at once, so it must not be streamed. */
};

/* Offsets are added to `dst` and `src`. All of [src, src_end) may be read. */
struct buffers {
    char *dst;
    const char *src, *src_end;
};

/* Whether stores should bypass the caches. */
static inline bool should_stream(const struct move_setting *setting)
{
    const struct tuning *tuning = setting->tuning;
    return !setting->cached && setting->traffic > tuning->stream_above &&
           (setting->traffic > tuning->always_stream_above ||
            setting->traffic / MAX(setting->threads, 1) > tuning->stream_above);
}

#endif

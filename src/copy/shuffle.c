#include "copy/shuffle.h"

#include <string.h>

#define GAP PTRDIFF_MAX

/* Where each byte of a piece of destination comes from. */
struct pattern {
    size_t period, bytes;
    ptrdiff_t src_step;
    ptrdiff_t sources[MAX_PERIOD_VECTORS * MAX_VECTOR_BYTES]; /* For the first period, or GAP. */
};

static void trace_pattern(struct pattern *pattern, size_t element_bytes, const struct axis *axes,
                          size_t spine)
{
    pattern->period = (size_t)axes[spine].dst;
    pattern->src_step = axes[spine].src;
    for (size_t k = 0; k < pattern->period; k++)
        pattern->sources[k] = GAP;
    struct odometer odometer;
    struct axis inner[MDL_MAX_RANK];
    for (size_t r = 0; r < spine; r++)
        inner[r] = (struct axis){axes[r].extent, 1, axes[r].dst, axes[r].src};
    start_odometer(&odometer, spine);
    size_t end;
    do {
        for (size_t b = 0; b < element_bytes; b++)
            pattern->sources[(size_t)odometer.dst + b] = odometer.src + (ptrdiff_t)b;
        end = (size_t)odometer.dst + element_bytes;
    } while (turn_odometer(&odometer, spine, inner));
    pattern->bytes = (axes[spine].piece - 1) * pattern->period + end;
}

/* Covers one segment's sources greedily, each window starting at the lowest byte still wanted. */
static size_t place_windows(struct shuffle *shuffle, ptrdiff_t *sources, size_t segment,
                            size_t width)
{
    for (size_t w = 0;; w++) {
        ptrdiff_t lowest = GAP;
        for (size_t k = 0; k < width; k++)
            lowest = MIN(lowest, sources[k]);
        if (lowest == GAP || w == MAX_WINDOWS)
            return w + (lowest != GAP);
        shuffle->src[w][segment] = lowest;
        for (size_t k = 0; k < width; k++) {
            size_t distance = (size_t)sources[k] - (size_t)lowest;
            if (sources[k] != GAP && distance < width) {
                shuffle->picks[w][segment * width + k] = (uint8_t)distance;
                sources[k] = GAP;
            }
        }
    }
}

/* The vector that starts `at` bytes into the piece. */
static bool compile_vector(struct shuffle *shuffle, const struct tier *tier,
                           const struct pattern *pattern, size_t at)
{
    ptrdiff_t sources[MAX_VECTOR_BYTES];
    size_t phase = at % pattern->period;
    ptrdiff_t base = (ptrdiff_t)(at / pattern->period) * pattern->src_step;
    shuffle->dst = (ptrdiff_t)at;
    shuffle->stored = 0;
    for (size_t k = 0; k < tier->vector_bytes; k++, phase++) {
        if (phase == pattern->period && at + k < pattern->bytes) {
            phase = 0;
            base += pattern->src_step;
        }
        bool stored = at + k < pattern->bytes && pattern->sources[phase] != GAP;
        if (!stored && !tier->masks_stores)
            return false;
        sources[k] = stored ? base + pattern->sources[phase] : GAP;
        shuffle->stored |= (uint64_t)stored << k;
    }
    memset(shuffle->picks, NOT_PICKED, sizeof shuffle->picks);
    shuffle->windows = 0;
    size_t width = tier->segment_bytes;
    for (size_t segment = 0; segment * width < tier->vector_bytes; segment++) {
        size_t used = place_windows(shuffle, sources + segment * width, segment, width);
        shuffle->windows = MAX(shuffle->windows, used);
        for (size_t w = used; used > 0 && w < MAX_WINDOWS; w++)
            shuffle->src[w][segment] = shuffle->src[0][segment];
    }
    for (size_t w = 0; width == tier->vector_bytes && w < MAX_WINDOWS; w++)
        shuffle->src[w][1] = 0;
    return shuffle->windows <= MAX_WINDOWS;
}

/* Appends a vector with its repeats, and counts the loads and stores that they take. */
static bool add_vector(struct shuffles *shuffles, const struct tier *tier,
                       const struct pattern *pattern, size_t at, size_t count, size_t *cost)
{
    struct shuffle *shuffle = &shuffles->list[shuffles->count];
    if (!compile_vector(shuffle, tier, pattern, at))
        return false;
    size_t segments = tier->vector_bytes / tier->segment_bytes;
    ptrdiff_t travel = MAX((ptrdiff_t)(count - 1) * shuffles->src_step, 0);
    for (size_t w = 0; w < shuffle->windows; w++)
        for (size_t segment = 0; segment < segments; segment++)
            shuffles->reach = MAX(shuffles->reach, shuffle->src[w][segment] + travel +
                                                       (ptrdiff_t)tier->segment_bytes);
    shuffle->count = count;
    shuffles->count += shuffle->windows > 0;
    *cost += count * (shuffle->windows * segments + 1);
    return true;
}

bool mdli_compile_shuffles(struct shuffles *shuffles, const struct tier *tier, size_t element_bytes,
                           const struct axis *axes, size_t spine)
{
    struct pattern pattern;
    trace_pattern(&pattern, element_bytes, axes, spine);
    const size_t vector = tier->vector_bytes;
    size_t periods = MIN(MAX(vector / pattern.period, 1), axes[spine].piece);
    size_t step = periods * pattern.period;
    shuffles->dst_step = (ptrdiff_t)step;
    shuffles->src_step = periods < axes[spine].piece ? (ptrdiff_t)periods * pattern.src_step : 0;
    shuffles->count = 0;
    shuffles->reach = 0;

    /* A step's last vector runs on into the next step, so steps repeat while that stays inside the
     * piece. Single vectors finish it; the last of them backs up to end where the piece does. */
    size_t covered = (size_t)divide_up(step, vector) * vector;
    size_t repeats = pattern.bytes < covered ? 0 : (pattern.bytes - covered) / step + 1;
    size_t cost = 0;
    for (size_t at = 0; repeats > 0 && at < step; at += vector)
        if (!add_vector(shuffles, tier, &pattern, at, repeats, &cost))
            return false;
    size_t last = pattern.bytes - MIN(vector, pattern.bytes);
    for (size_t at = repeats ? (repeats - 1) * step + covered : 0; at < pattern.bytes; at += vector)
        if (!add_vector(shuffles, tier, &pattern, MIN(at, last), 1, &cost))
            return false;

    size_t plain_cost = element_bytes & (element_bytes - 1) ? 4 : 2;
    for (size_t r = 0; r <= spine; r++)
        plain_cost *= axes[r].piece;
    return 3 * cost < 2 * plain_cost;
}

#include "move/shuffle.h"

#include <string.h>

#define GAP PTRDIFF_MAX

/* Where each byte of a piece of destination comes from. */
struct pattern {
    const struct tier *tier;
    size_t period, periods, bytes;
    ptrdiff_t src_step;
    ptrdiff_t sources[MAX_PERIOD_VECTORS * MAX_VECTOR_BYTES]; /* For the first period, or GAP. */
};

/* The outputs that share a shuffle: the same place in several planes, or neighbouring segments. */
struct bundle {
    size_t outputs;
    const struct loop *planes;
    size_t step_bytes; /* The most that one step may cover, unless a period is longer. */
};

static void trace_pattern(struct pattern *pattern, const struct shuffle_task *task)
{
    const struct loop *spine = &task->axes[task->spine];
    pattern->tier = task->tier;
    pattern->period = (size_t)spine->dst;
    pattern->periods = spine->piece;
    pattern->src_step = spine->src;
    for (size_t k = 0; k < pattern->period; k++)
        pattern->sources[k] = k < task->element_bytes ? (ptrdiff_t)k : GAP;
    size_t traced = task->element_bytes;
    for (const struct loop *axis = task->axes; axis < spine; axis++) {
        for (size_t step = 1; step < axis->extent; step++)
            for (size_t k = 0; k < traced; k++)
                if (pattern->sources[k] != GAP)
                    pattern->sources[step * (size_t)axis->dst + k] =
                        pattern->sources[k] + (ptrdiff_t)step * axis->src;
        traced += (axis->extent - 1) * (size_t)axis->dst;
    }
    pattern->bytes = (spine->piece - 1) * pattern->period + traced;
}

/* Lists the sources of one segment, and returns a bit for each byte that has one. */
static uint64_t trace_segment(const struct pattern *pattern, size_t at, ptrdiff_t shift,
                              ptrdiff_t *sources)
{
    size_t phase = at % pattern->period;
    ptrdiff_t base = shift + (ptrdiff_t)(at / pattern->period) * pattern->src_step;
    uint64_t stored = 0;
    for (size_t k = 0; k < pattern->tier->segment_bytes; k++, phase++) {
        sources[k] = GAP;
        if (at + k >= pattern->bytes)
            continue;
        if (phase == pattern->period) {
            phase = 0;
            base += pattern->src_step;
        }
        if (pattern->sources[phase] != GAP) {
            sources[k] = base + pattern->sources[phase];
            stored |= (uint64_t)1 << k;
        }
    }
    return stored;
}

/* Covers the sources greedily: each window starts at the lowest byte still wanted. */
static bool place_windows(struct shuffle *shuffle, ptrdiff_t sources[][MAX_VECTOR_BYTES],
                          size_t width)
{
    ptrdiff_t lowest = GAP;
    for (size_t o = 0; o < shuffle->outputs; o++)
        for (size_t k = 0; k < width; k++)
            lowest = MIN(lowest, sources[o][k]);
    for (size_t w = 0; w < MAX_WINDOWS; w++)
        shuffle->src[w] = lowest;
    memset(shuffle->picks, NOT_PICKED, sizeof shuffle->picks);
    for (shuffle->windows = 0; lowest != GAP; shuffle->windows++) {
        if (shuffle->windows == (shuffle->outputs > 1 ? MAX_BUNDLE : MAX_WINDOWS))
            return false;
        const ptrdiff_t start = shuffle->src[shuffle->windows] = lowest;
        lowest = GAP;
        for (size_t o = 0; o < shuffle->outputs; o++) {
            uint8_t *picks = shuffle->picks[o * MAX_BUNDLE + shuffle->windows];
            for (size_t k = 0; k < width; k++) {
                size_t distance = (size_t)sources[o][k] - (size_t)start;
                bool inside = sources[o][k] != GAP && distance < width;
                picks[k] = inside ? (uint8_t)distance : NOT_PICKED;
                lowest = inside || sources[o][k] < start ? lowest : MIN(lowest, sources[o][k]);
            }
        }
    }
    return true;
}

/* The shuffle that starts `at` bytes into the piece. From byte `redone` on it may store anything.
 */
static bool compile(struct shuffle *shuffle, const struct pattern *pattern, struct bundle bundle,
                    size_t at, size_t redone)
{
    const size_t width = pattern->tier->segment_bytes;
    const struct loop *planes = bundle.planes;
    ptrdiff_t sources[MAX_BUNDLE][MAX_VECTOR_BYTES];
    shuffle->outputs = bundle.outputs;
    shuffle->stored = UINT64_MAX >> (64 - width);
    for (size_t o = 0; o < bundle.outputs; o++) {
        size_t start = planes ? at : at + o * width;
        shuffle->dst[o] = (ptrdiff_t)start + (planes ? (ptrdiff_t)o * planes->dst : 0);
        uint64_t stored =
            trace_segment(pattern, start, planes ? (ptrdiff_t)o * planes->src : 0, sources[o]);
        if (stored != shuffle->stored && (o > 0 || !pattern->tier->masks_stores))
            return false;
        shuffle->stored = stored;
        for (size_t k = MAX(redone, start) - start; k < width; k++)
            sources[o][k] = GAP;
    }
    if (!place_windows(shuffle, sources, width))
        return false;
    if (bundle.outputs == 1 || shuffle->windows == 0)
        return true;
    shuffle->outputs = shuffle->windows = MAX(bundle.outputs, shuffle->windows);
    for (size_t o = bundle.outputs; o < MAX_BUNDLE; o++) {
        shuffle->dst[o] = shuffle->dst[0];
        memcpy(shuffle->picks[o * MAX_BUNDLE], shuffle->picks[0],
               sizeof shuffle->picks / MAX_BUNDLE);
    }
    return true;
}

static bool append(struct shuffles *shuffles, const struct pattern *pattern, struct bundle bundle,
                   size_t at, size_t redone, size_t count)
{
    struct shuffle *shuffle = &shuffles->list[shuffles->count];
    if (!compile(shuffle, pattern, bundle, at, redone))
        return false;
    shuffle->count = count;
    shuffles->count += shuffle->windows > 0;
    return true;
}

/* A step is as many whole periods as fit one shuffle, or else one period. If it is shorter than a
 * shuffle, the next step overwrites the excess. Single shuffles finish the piece. Wherever a
 * stretch is no whole number of shuffles, the last one backs up to end where the stretch does. */
static bool cover(struct shuffles *shuffles, const struct pattern *pattern, struct bundle bundle)
{
    const size_t stretch = pattern->tier->segment_bytes * (bundle.planes ? 1 : bundle.outputs);
    size_t periods = MIN(MAX(bundle.step_bytes / pattern->period, 1), pattern->periods);
    size_t step = periods * pattern->period;
    shuffles->dst_step = (ptrdiff_t)step;
    shuffles->src_step = periods < pattern->periods ? (ptrdiff_t)periods * pattern->src_step : 0;
    shuffles->cover_planes = bundle.planes != NULL;
    shuffles->count = 0;
    size_t covered = MAX(step, stretch);
    size_t repeats = pattern->bytes < covered ? 0 : (pattern->bytes - covered) / step + 1;
    for (size_t at = 0; repeats > 0 && at < step; at += stretch)
        if (!append(shuffles, pattern, bundle, MIN(at, covered - stretch), step, repeats))
            return false;
    size_t last = pattern->bytes - MIN(stretch, pattern->bytes);
    for (size_t at = repeats * step; at < pattern->bytes; at += stretch)
        if (!append(shuffles, pattern, bundle, MIN(at, last), SIZE_MAX, 1))
            return false;
    return true;
}

/* Loads are what a shuffle costs. So outputs share their windows if they can, and a step is cut
 * short if that leaves it with one window and most of its bytes. */
static bool cover_cheaply(struct shuffles *shuffles, const struct pattern *pattern,
                          const struct loop *planes)
{
    const size_t width = pattern->tier->segment_bytes;
    if (planes && planes->piece <= MAX_BUNDLE &&
        cover(shuffles, pattern, (struct bundle){planes->piece, planes, width}))
        return true;
    struct bundle alone = {1, NULL, width};
    if (!compile(shuffles->list, pattern, alone, 0, SIZE_MAX))
        return false;
    const size_t windows = shuffles->list->windows;
    if (windows > 1 && windows <= MAX_BUNDLE && windows * width % pattern->period == 0 &&
        cover(shuffles, pattern, (struct bundle){windows, NULL, windows * width}) &&
        shuffles->list->windows == windows)
        return true;
    const size_t from_one_window =
        pattern->src_step ? width / magnitude(pattern->src_step) * pattern->period : 0;
    if (windows > 1 && from_one_window < width && 4 * from_one_window >= 3 * width)
        alone.step_bytes = from_one_window;
    return cover(shuffles, pattern, alone);
}

bool mdli_compile_shuffles(struct shuffles *shuffles, const struct shuffle_task *task)
{
    struct pattern pattern;
    trace_pattern(&pattern, task);
    if (!cover_cheaply(shuffles, &pattern, task->planes))
        return false;

    /* In halves of a memory access. A window as wide as a line straddles two. */
    enum { ACCESS = 2, MASKED_STORE = 10, ROW = 8 };
    const size_t window_cost = 1 + ACCESS * (1 + task->tier->segment_bytes / LINE_BYTES);
    size_t cost = 0;

    for (const struct shuffle *shuffle = shuffles->list; shuffle < shuffles->list + shuffles->count;
         shuffle++) {
        const bool window_for_each_element =
            shuffle->windows > 2 &&
            shuffle->windows * task->element_bytes >= shuffle->outputs * task->tier->segment_bytes;
        if (shuffle->windows > task->most_windows || window_for_each_element)
            return false;
        const size_t store_cost =
            task->tier->masks_stores && ~shuffle->stored ? MASKED_STORE : ACCESS;
        cost +=
            ROW + shuffle->count * (window_cost * shuffle->windows + store_cost * shuffle->outputs);
    }
    size_t plain_cost = is_power_of_2(task->element_bytes) ? 2 * ACCESS : 4 * ACCESS;
    for (size_t r = 0; r <= task->spine; r++)
        plain_cost *= task->axes[r].piece;
    return 5 * cost < 4 * (ROW + plain_cost) * (shuffles->cover_planes ? task->planes->piece : 1);
}

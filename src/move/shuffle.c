/* A shuffle makes one vector of destination from a few windows onto the source. The compiler traces
 * where each byte of the vector comes from, and covers those places greedily: each window starts at
 * the lowest byte that is still wanted.
 *
 * RGBA to BGR, with 16-byte vectors and windows, takes five pixels at a step:
 *     sources   2 1 0 6 5 4 10 9 8 14 13 12 18 17 16 -
 *     window 0  2 1 0 6 5 4 10 9 8 14 13 12  -  -  - -
 *     window 16 - - - - - -  - - -  -  -  -  2  1  0 - */
#include "move/shuffle.h"

#include <string.h>

#define GAP PTRDIFF_MAX

/* Repeats the `length` bytes traced so far along an axis, and returns their new length. */
static size_t trace_axis(ptrdiff_t *sources, size_t length, size_t extent, size_t dst_step,
                         ptrdiff_t src_step)
{
    for (size_t k = 0; k < length; k++)
        for (size_t step = 1; sources[k] != GAP && step < extent; step++)
            sources[step * dst_step + k] = sources[k] + (ptrdiff_t)step * src_step;
    return length + (extent - 1) * dst_step;
}

/* Fills the cell's tables from number `first` on, and returns how many windows that takes, or more
 * than `most` if too many. Those up to `most` that are left over pick nothing. */
static size_t place_windows(struct cell *cell, size_t first, const ptrdiff_t *sources,
                            size_t length, size_t window_bytes, size_t most)
{
    ptrdiff_t lowest = GAP;
    cell->stored = 0;
    for (size_t k = 0; k < length; k++) {
        lowest = MIN(lowest, sources[k]);
        cell->stored |= (uint64_t)(sources[k] != GAP) << k;
    }
    for (size_t w = first; w < first + most; w++)
        cell->window_at[w] = lowest;
    memset(cell->picks[first], NOT_PICKED, most * sizeof *cell->picks);
    size_t windows = 0;
    for (; lowest != GAP && windows < most; windows++) {
        const ptrdiff_t start = cell->window_at[first + windows] = lowest;
        cell->last_window = MAX(cell->last_window, start);
        lowest = GAP;
        for (size_t k = 0; k < length; k++) {
            const size_t distance = (size_t)sources[k] - (size_t)start;
            if (sources[k] != GAP && distance < window_bytes)
                cell->picks[first + windows][k] = (uint8_t)distance;
            else if (sources[k] > start)
                lowest = MIN(lowest, sources[k]);
        }
    }
    return windows + (lowest != GAP);
}

/* The stride of an axis where the kernel writes, which in a conversion is the stage. */
static size_t written_stride(const struct problem *p, const struct axis *axis)
{
    return p->converts ? (size_t)axis->dst / p->dst_bytes * p->bytes : (size_t)axis->dst;
}

bool mdli_compile_shuffle(struct cell *cell, const struct problem *p, size_t columns,
                          size_t vectors, size_t most_windows)
{
    const struct tier *tier = p->tuning->tier;
    const struct axis *along = &p->axes[columns];
    const size_t step = written_stride(p, along);
    cell->per_step = vectors * tier->vector_bytes / step;
    cell->vectors = vectors;
    if (cell->per_step == 0 || cell->per_step > along->extent ||
        MIN(magnitude(along->src), tier->window_bytes) * cell->per_step >
            vectors * most_windows * tier->window_bytes)
        return false;
    ptrdiff_t sources[TRIPLE * MAX_VECTOR_BYTES];
    for (size_t k = 0; k < vectors * tier->vector_bytes; k++)
        sources[k] = k < p->bytes ? (ptrdiff_t)k : GAP;
    size_t length = p->bytes;
    for (const struct axis *axis = p->axes; axis < along; axis++)
        length = trace_axis(sources, length, axis->extent, written_stride(p, axis), axis->src);
    cell->bytes = length;
    cell->dst_step = (ptrdiff_t)step;
    cell->src_step = along->src;
    length = trace_axis(sources, length, cell->per_step, step, along->src);
    /* Each vector gets as many windows as the neediest, so they are placed anew if that grows. */
    cell->last_window = PTRDIFF_MIN;
    cell->windows = vectors > 1 ? 1 : most_windows;
    for (size_t v = 0; v < vectors && cell->windows <= most_windows;) {
        const size_t needed =
            place_windows(cell, v * cell->windows, sources + v * tier->vector_bytes,
                          MIN(length, tier->vector_bytes), tier->window_bytes, cell->windows);
        v = needed > cell->windows ? 0 : v + 1;
        cell->windows = vectors > 1 ? MAX(cell->windows, needed) : needed;
    }
    return cell->windows <= most_windows;
}

void mdli_compile_sorting(struct cell *cell, size_t element_bytes, size_t channels,
                          size_t channel_step, ptrdiff_t pixel_step, bool splits)
{
    cell->window_at[0] = MIN(pixel_step, 0) * (ptrdiff_t)(cell->per_step - 1);
    uint8_t *order = memset(cell->picks[0], 0, SEGMENT);
    size_t sorted = 0;
    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t pixel = 0; pixel < cell->per_step; pixel++) {
            const size_t at = (size_t)((ptrdiff_t)pixel * pixel_step - cell->window_at[0]) +
                              channel * channel_step;
            for (size_t byte = at; byte < at + element_bytes; byte++, sorted++)
                order[splits ? sorted : byte] = (uint8_t)(splits ? byte : sorted);
        }
    }
}

void mdli_compile_rotation(struct cell *cell, size_t element_bytes, const struct axis *planes)
{
    enum { MOST_ROUNDS = 4 };
    const size_t together = planes->extent % 2 ? 1 : 2, count = planes->extent / together;
    const size_t width = together * element_bytes, items = SEGMENT / width;
    for (size_t c = 0; c < count; c++) {
        const size_t plane = c * items % count;
        cell->window_at[c] = (ptrdiff_t)(plane * together) * planes->src;
        for (size_t byte = 0; byte < SEGMENT; byte++)
            cell->picks[c][(((byte & -width) * count + plane * width) % SEGMENT) +
                           (byte & (width - 1))] = (uint8_t)byte;
        /* The list must rotate by c in the places where segment 0 takes from this plane. */
        for (size_t place = plane; place < items; place += count)
            for (size_t round = 0; round < MOST_ROUNDS; round++)
                memset(cell->picks[round] + SEGMENT + place * width, c >> round & 1 ? 0xff : 0,
                       width);
    }
}

void mdli_compile_widening(struct cell *cell, size_t width)
{
    uint8_t *widen = cell->picks[0];
    uint8_t *narrow = memset(cell->picks[1], 0, SEGMENT);
    for (size_t k = 0; k * width < SEGMENT; k++) {
        for (size_t padded = 0; padded < width; padded++) {
            const size_t byte = MIN(padded, cell->bytes - 1);
            widen[k * width + padded] = (uint8_t)(k * (size_t)cell->src_step + byte);
            narrow[k * cell->bytes + byte] = (uint8_t)(k * width + byte);
        }
    }
}

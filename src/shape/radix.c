/* A strip grows level by level. Each level is the largest group that fits evenly into the blocks of
 * all operands, and the last one runs up to the next jump. 35 channels in blocks of 16 against
 * plain ones give two strips: 16 x 2 from 0, and 3 from 32.
 *
 * Blocks of unrelated sizes have no such group, but their boundaries recur. 60 items in blocks of 4
 * against blocks of 3 give the runs 3, 1, 2, 2, 1, 3, each repeated five times, 12 apart. */
#include "shape/radix.h"

#include <stdckdint.h>

#include "shape/axes.h"

struct radix mdli_radix_of(size_t count, const mdl_level *levels, int64_t first, int64_t extent,
                           struct jump *jumps)
{
    struct radix radix = {.stride = count ? levels->stride : 0, .jumps = jumps};
    const mdl_level *inner = nullptr;
    int64_t period = 1;
    for (const mdl_level *level = levels; level != levels + count; period *= level++->extent) {
        if (level->extent == 1)
            continue;
        if (!inner) {
            radix.stride = level->stride;
        } else if (extent > period - first % period &&
                   !stride_continues(inner->extent, inner->stride, level->stride)) {
            const uint64_t skipped = (uint64_t)inner->extent * (uint64_t)inner->stride;
            jumps[radix.depth++] = (struct jump){
                .period = period,
                .size = (int64_t)((uint64_t)level->stride - skipped),
                .reciprocal = mdli_reciprocal((uint64_t)period, (uint64_t)(first + extent))};
            radix.first = first % period;
        }
        inner = level;
    }
    return radix;
}

mdl_level mdli_radix_level(struct radix radix, int64_t extent, size_t k)
{
    const int64_t step = k ? radix.jumps[k - 1].period : 1;
    const int64_t last = k < radix.depth ? radix.jumps[k].period - 1 : radix.first + extent - 1;
    radix.first = 0;
    return (mdl_level){.extent = last / step + 1, .stride = (int64_t)radix_offset(radix, step)};
}

bool mdli_radix_stride(struct radix radix, int64_t extent, int64_t *stride)
{
    /* A step that crosses just k boundaries moves by the stride and the first k jumps. */
    *stride = extent > 1 ? radix_distance(radix, 0, 1) : radix.stride;
    uint64_t distance = (uint64_t)radix.stride;
    int64_t steps = extent - 1;
    for (size_t k = 0; k < radix.depth; k++) {
        const struct jump *jump = &radix.jumps[k];
        const int64_t crossing = (radix.first % jump->period + extent - 1) / jump->period;
        if (steps > crossing && distance != (uint64_t)*stride)
            return false;
        steps = crossing;
        distance += (uint64_t)jump->size;
    }
    return distance == (uint64_t)*stride;
}

void mdli_radix_range(struct radix radix, int64_t extent, int64_t *lowest, int64_t *highest)
{
    *lowest = INT64_MAX;
    *highest = INT64_MIN;
    for (struct cutter cut = {.at = 0}; cut.at < extent;) {
        const int64_t start = cut.at;
        int64_t low = (int64_t)radix_offset(radix, start);
        int64_t high = low;
        struct strip_level levels[MDL_MAX_RANK];
        for (size_t k = mdli_cut_strip(1, &radix, extent, &cut, levels); k-- > 0;) {
            int64_t reach = radix_distance(radix, start, levels[k].step) * (levels[k].extent - 1);
            *(reach < 0 ? &low : &high) += reach;
        }
        *lowest = MIN(*lowest, low);
        *highest = MAX(*highest, high);
    }
}

/* What the operands' smallest blocks above `step` have in common. All lengths count coordinates. */
struct boundaries {
    int64_t run;     /* Up to the first of them. */
    int64_t stretch; /* Up to the first boundary of any larger block. */
    uint64_t group;  /* Divides each block, and the distances between their boundaries. */
    uint64_t period; /* After which all of them recur. */
};

static struct boundaries find_boundaries(size_t count, const struct radix *operands, int64_t at,
                                         int64_t left, int64_t step)
{
    struct boundaries found = {.run = left, .stretch = left, .group = 0, .period = 1};
    for (const struct radix *radix = operands; radix < operands + count; radix++) {
        size_t k = 0;
        while (k < radix->depth && radix->jumps[k].period <= step)
            k++;
        if (k == radix->depth)
            continue;
        const int64_t position = radix->first + at;
        const uint64_t block = (uint64_t)radix->jumps[k].period;
        const int64_t room = (int64_t)(block - (uint64_t)position % block);
        if (room >= left)
            continue;
        found.group =
            found.group ? gcd(gcd(found.group, block), magnitude(room - found.run)) : block;
        found.run = MIN(found.run, room);
        if (ckd_mul(&found.period, found.period / gcd(found.period, block), block))
            found.period = UINT64_MAX;
        if (k + 1 < radix->depth) {
            const int64_t larger = radix->jumps[k + 1].period;
            found.stretch = MIN(found.stretch, larger - position % larger);
        }
    }
    return found;
}

size_t mdli_cut_strip(size_t count, const struct radix *operands, int64_t end, struct cutter *cut,
                      struct strip_level *levels)
{
    size_t depth = 0;
    int64_t step = 1;
    struct boundaries next = find_boundaries(count, operands, cut->at, end - cut->at, step);
    while (next.group > (uint64_t)step && (uint64_t)next.run % next.group == 0) {
        levels[depth++] = (struct strip_level){.extent = (int64_t)next.group / step, .step = step};
        step = (int64_t)next.group;
        next = find_boundaries(count, operands, cut->at, end - cut->at, step);
    }
    if (next.group == (uint64_t)step)
        begin_period(cut, next.period, next.stretch);
    const int64_t extent =
        (cut->period ? MIN(next.run, cut->period_end - cut->at) : next.run) / step;
    if (extent > 1)
        levels[depth++] = (struct strip_level){.extent = extent, .step = step};
    cut->at += extent * step;
    if (cut->period)
        levels[depth++] = (struct strip_level){.extent = cut->repeats, .step = cut->period};
    if (cut->period && cut->at == cut->period_end)
        *cut = (struct cutter){.at = cut->at + (cut->repeats - 1) * cut->period};
    return depth;
}

#include "mapping/walk.h"

#include "mapping/pieces.h"
#include "shape/inverse.h"

bool mdli_skip_absent(struct walk *walk)
{
    const struct region held = held_region(walk->m);
    walk->index[0] += walk->index[1] >= row_end(&held, walk->index[0]);
    if (walk->index[0] >= held.end[0])
        return false;
    walk->index[1] = row_begin(&held, walk->index[0]);
    walk->offset = walk->m->layout->offset(walk->m, walk->index);
    return true;
}

struct request {
    int64_t offset;
    size_t point;
    bool answered;
};

static int by_offset(const void *a, const void *b)
{
    int64_t left = ((const struct request *)a)->offset;
    int64_t right = ((const struct request *)b)->offset;
    return (left > right) - (left < right);
}

mdl_status mdli_indices_by_walk(const mdl_mapping *m, const struct points *points, size_t *bad)
{
    REQUIRE(can_walk(m, 0), MDL_ERROR_UNDECIDED);
    struct request *requests = calloc(points->count, sizeof *requests);
    REQUIRE(requests, MDL_ERROR_OUT_OF_MEMORY);
    const struct request *end = requests + points->count;
    for (size_t k = 0; k < points->count; k++)
        requests[k] = (struct request){.offset = points->offsets[k], .point = k};
    qsort(requests, points->count, sizeof *requests, by_offset);

    struct walk walk = {.m = m};
    for (size_t open = points->count; open > 0 && walk_on(&walk);) {
        struct request key = {.offset = walk.offset};
        struct request *match = bsearch(&key, requests, points->count, sizeof key, by_offset);
        if (!match || match->answered)
            continue;
        while (match > requests && match[-1].offset == key.offset)
            match--;
        for (; match < end && match->offset == key.offset; match++, open--) {
            set_point(points, match->point, walk.index);
            match->answered = true;
        }
    }
    size_t first = points->count;
    for (const struct request *request = requests; request < end; request++)
        if (!request->answered)
            first = MIN(first, request->point);
    free(requests);
    if (walk.status != MDL_OK || first == points->count)
        return walk.status;
    *bad = first;
    return why_no_index(points->offsets[first], m->span);
}

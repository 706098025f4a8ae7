#include "locate.h"

/* After this many undecided offsets, the others are not even tried. */
enum { MAX_SETBACKS = 4 };

locator make_locator(view target, uint64_t max_work)
{
    const mdl_mapping *m = target.mapping;
    int64_t index[MDL_MAX_RANK];
    bool unique = mdl_is_unique(m);
    bool symmetric = !unique && mdl_rank(m) == 2 && mdl_index(m, mdl_origin(m), index) == MDL_OK;
    return (locator){
        .target = target, .unique = unique, .symmetric = symmetric, .max_work = max_work};
}

/* Whether an index within `box` has `offset`. `point` is any mapping of one element. */
static mdl_answer box_reaches(const locator *self, const mdl_slice *box, const mdl_mapping *point,
                              int64_t offset)
{
    const mdl_mapping *m = self->target.mapping;
    mdl_mapping *part = nullptr;
    int64_t base = 0;
    mdl_answer answer = MDL_UNKNOWN;
    if (mdl_submapping(m, mdl_rank(m), box, &part, &base) == MDL_OK)
        mdl_overlap(part, base, point, offset, self->max_work, &answer);
    mdl_free(part);
    return answer;
}

/* Halves a box of indices, keeping a half that reaches `offset`, until one index is left. */
static occupancy bisect(const locator *self, const mdl_mapping *point, int64_t offset,
                        int64_t *index)
{
    const mdl_mapping *m = self->target.mapping;
    mdl_slice box[MDL_MAX_RANK];
    size_t rank = mdl_rank(m);
    for (size_t r = 0; r < rank; r++)
        box[r] = (mdl_slice){MDL_SLICE_RANGE, 0, mdl_extents(m)[r], 1};
    mdl_answer anywhere = box_reaches(self, box, point, offset);
    if (anywhere != MDL_YES)
        return anywhere == MDL_NO ? VACANT : UNDECIDED;

    bool shared = false;
    for (size_t r = 0; r < rank; r++) {
        while (box[r].count > 1) {
            mdl_slice low = box[r], high = box[r];
            low.count /= 2;
            high.first += low.count;
            high.count -= low.count;
            box[r] = low;
            mdl_answer in_low = box_reaches(self, box, point, offset), in_both = MDL_NO;
            box[r] = high;
            if (in_low == MDL_YES && !shared)
                in_both = box_reaches(self, box, point, offset);
            if (in_low == MDL_UNKNOWN || in_both == MDL_UNKNOWN)
                return UNDECIDED;
            shared = shared || in_both == MDL_YES;
            box[r] = in_low == MDL_YES ? low : high;
        }
        index[r] = box[r].first;
    }
    return shared ? SHARED : SINGLE;
}

static occupancy locate_within_span(const locator *self, int64_t offset, int64_t *index)
{
    const mdl_mapping *m = self->target.mapping;
    if (self->unique || self->symmetric) {
        mdl_status status = mdl_index(m, offset, index);
        if (status != MDL_OK)
            return status == MDL_ERROR_OFFSET_IN_GAP ? VACANT : UNDECIDED;
        return self->symmetric && index[0] != index[1] ? SHARED : SINGLE;
    }
    mdl_mapping *point = nullptr;
    if (mdl_layout_right(0, nullptr, &point) != MDL_OK)
        return UNDECIDED;
    occupancy found = bisect(self, point, offset, index);
    mdl_free(point);
    return found;
}

occupancy locate(locator *self, int64_t offset, int64_t *index)
{
    int64_t base = self->target.base;
    if (offset < base || offset - base >= mdl_required_span_size(self->target.mapping))
        return VACANT;
    if (self->setbacks >= MAX_SETBACKS)
        return UNDECIDED;
    occupancy found = locate_within_span(self, offset - base, index);
    self->setbacks += found == UNDECIDED;
    return found;
}

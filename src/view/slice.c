/* Slices, as Python and C++ write them, and the way back to whole blocks. */
#include "mapping/draft.h"

/* Python counts a negative bound from the end, then clamps it to [lowest, lowest + extent]. */
static int64_t python_bound(int64_t bound, int64_t extent, int64_t lowest)
{
    return bound < 0 ? MAX(bound + extent, lowest) : MIN(bound, lowest + extent);
}

mdl_status mdl_python_slice(int64_t extent, const int64_t *start, const int64_t *stop, int64_t step,
                            mdl_slice *slice)
{
    REQUIRE(slice, MDL_ERROR_NULL_POINTER);
    REQUIRE(extent >= 0, MDL_ERROR_NEGATIVE_EXTENT);
    REQUIRE(step != 0, MDL_ERROR_ZERO_STEP);
    int64_t lowest = step < 0 ? -1 : 0;
    int64_t from = python_bound(start ? *start : step < 0 ? INT64_MAX : 0, extent, lowest);
    int64_t to = python_bound(stop ? *stop : step < 0 ? INT64_MIN : INT64_MAX, extent, lowest);
    int64_t distance = step < 0 ? from - to : to - from;
    slice->kind = !start && !stop && step == 1 ? MDL_SLICE_ALL : MDL_SLICE_RANGE;
    slice->first = MAX(from, 0);
    slice->count = distance > 0 ? (int64_t)divide_up((uint64_t)distance, magnitude(step)) : 0;
    slice->step = step;
    return MDL_OK;
}

mdl_status mdl_submapping(const mdl_mapping *m, size_t rank, const mdl_slice *slices,
                          mdl_mapping **out, int64_t *offset)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m && offset && (slices || rank == 0), MDL_ERROR_NULL_POINTER);
    REQUIRE(rank == m->rank, MDL_ERROR_RANK_MISMATCH);
    if (m->layout->slice)
        return m->layout->slice(m, slices, out, offset);
    /* Any other layout that has views is sliced through the view of all of it. */
    struct draft draft;
    mdl_mapping *all;
    TRY(open_draft(m, &draft));
    TRY(finish_draft(&draft, &all));
    mdl_status status = all->layout->slice(all, slices, out, offset);
    mdl_free(all);
    return status;
}

mdl_status mdl_whole_blocks(const mdl_mapping *m, mdl_mapping **out, int64_t *offset)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m && offset, MDL_ERROR_NULL_POINTER);
    if (m->layout->whole_blocks)
        return m->layout->whole_blocks(m, out, offset);
    TRY(mdl_clone(m, out));
    *offset = 0;
    return MDL_OK;
}

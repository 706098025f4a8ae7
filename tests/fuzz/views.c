/* Constructors and chains of views at extreme values. */
#include "support/audit.h"
#include "support/generate.h"
#include "support/require.h"
#include "support/view_chain.h"
#include "target.h"

/* One view from arguments that need not make sense. */
static mdl_status take_any_view(dice *d, const mdl_mapping *m, mdl_mapping **view, int64_t *offset)
{
    size_t rank = one_in(d, 4) ? pick(d, 6) : mdl_rank(m);
    mdl_slice slices[MDL_MAX_RANK];
    int64_t extents[MDL_MAX_RANK];
    size_t axis = pick(d, rank + 1);
    int64_t number = roll_extreme(d);
    for (size_t r = 0; r < rank; r++) {
        slices[r].kind = (mdl_slice_kind)pick(d, 3);
        slices[r].first = roll_extreme(d);
        slices[r].step = roll_extreme(d);
        extents[r] = slices[r].count = roll_extreme(d);
    }
    switch (pick(d, 5)) {
    case 0:
        return mdl_submapping(m, rank, slices, view, offset);
    case 1:
        for (size_t r = 0; r < rank && rank == mdl_rank(m); r++) {
            mdl_slice given = slices[r];
            mdl_python_slice(mdl_extents(m)[r], &given.first, &given.count, given.step, &slices[r]);
        }
        return mdl_submapping(m, rank, slices, view, offset);
    case 2:
        return mdl_reshape(m, rank, extents, (mdl_order)pick(d, 2), view);
    case 3:
        return mdl_broadcast(m, rank, extents, view);
    default:
        return mdl_sliding_window(m, axis, number, view);
    }
}

static void check_any_view(dice *d, const mdl_mapping *m)
{
    mdl_mapping *view = nullptr;
    int64_t offset = 0;
    mdl_answer shared = MDL_UNKNOWN;
    mdl_status status = take_any_view(d, m, &view, &offset);
    REQUIRE((status == MDL_OK) == (hold(view) != nullptr), m);
    if (!view)
        return;
    audit(view);
    REQUIRE(mdl_overlap(m, 0, view, offset, 1000, &shared) == MDL_OK, m);
    REQUIRE(mdl_size(view) > 0 ? shared != MDL_NO : shared == MDL_NO, m);
}

static void check_element_sizes(dice *d, const mdl_mapping *m)
{
    size_t axis = pick(d, mdl_rank(m) + 1);
    size_t old_size = (size_t)roll_magnitude(d);
    size_t new_size = (size_t)roll_magnitude(d);
    mdl_mapping *view = nullptr;
    size_t bytes[2];
    if (mdl_reinterpret(m, axis, old_size, new_size, &view) != MDL_OK)
        return;
    REQUIRE(mdl_required_bytes(m, old_size, &bytes[0]) == MDL_OK, m);
    REQUIRE(mdl_required_bytes(hold(view), new_size, &bytes[1]) == MDL_OK, m);
    REQUIRE(bytes[0] == bytes[1], m);
}

static void check_first_runs(dice *d, const mdl_mapping *m)
{
    int64_t parts = 1 + roll_below(d, PTRDIFF_MAX);
    size_t part = (size_t)roll_below(d, parts);
    mdl_iterator *iterator = nullptr;
    REQUIRE(mdl_iterate(1, &m, (mdl_visit)pick(d, 2), part, (size_t)parts, &iterator) == MDL_OK, m);
    const mdl_run *run = nullptr;
    for (int k = 0; k < 5 && (run = mdl_iterator_next(iterator)); k++) {
        int64_t last = run->offsets[0] + (run->length - 1) * run->strides[0];
        REQUIRE(run->offsets[0] >= 0 && run->offsets[0] < mdl_required_span_size(m), m);
        REQUIRE(last >= 0 && last < mdl_required_span_size(m), m);
    }
    mdl_iterator_free(iterator);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dice d = {.bytes = data, .bytes_left = size};
    shape small = random_shape(&d, 4, 8, 64);
    const mdl_mapping *m = one_in(&d, 4) ? random_mapping(&d, &small) : extreme_mapping(&d);
    if (m) {
        check_view_chain(&d, m, (int)roll(&d, 0, 4));
        check_any_view(&d, m);
        check_element_sizes(&d, m);
        /* The first run of a share of a band may lie many empty rows on. */
        if (mdl_kind(m) != MDL_LAYOUT_BAND || mdl_size(m) < POW2(20))
            check_first_runs(&d, m);
    }
    release_to(0);
    return 0;
}

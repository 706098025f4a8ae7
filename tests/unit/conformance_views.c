/* Views against the answers of libstdc++ and NumPy. */
#include "cases.h"

/* What this library makes of a slice that C++ treats otherwise. */
typedef struct liberties {
    bool backwards; /* C++ refuses a negative step. */
    bool unit_step; /* C++ cannot see that a run-time step is 1. */
} liberties;

static mdl_slice read_cpp_slice(liberties *taken)
{
    bool at = next_is("index");
    bool all = next_is("full");
    bool pair = next_is("pair");
    bool range = next_is("range");
    int64_t given[3];
    read_numbers(at || all || pair || range ? nullptr : "extent", 3, given);
    if (at || all)
        return (mdl_slice){.kind = at ? MDL_SLICE_AT : MDL_SLICE_ALL, .first = given[0]};
    mdl_slice slice = {MDL_SLICE_RANGE, given[0], given[1], pair ? 1 : given[2]};
    if (pair || range) {
        int64_t length = given[1] - given[0];
        slice.count = length == 0                    ? 0
                      : length < 0 || slice.step < 1 ? -1
                                                     : (length - 1) / slice.step + 1;
    }
    taken->backwards |= slice.step < 0 && slice.count > 1;
    taken->unit_step |= slice.step == 1 && !pair;
    return slice;
}

static void check_submdspan(void)
{
    expect_of_case(next_is("sub"));
    mdl_layout_kind kind = read_kind();
    shape s = read_shape("ext");
    int64_t padding = read_number("pad");
    int64_t strides[MDL_MAX_RANK];
    read_numbers("str", s.rank, strides);
    mdl_mapping *m = nullptr;
    assert_ok(construct(kind, s.rank, s.extents, padding, strides, &m));
    mdl_slice slices[MDL_MAX_RANK];
    liberties taken = {};
    expect_of_case(next_is("slices"));
    for (size_t r = 0; r < s.rank; r++)
        slices[r] = read_cpp_slice(&taken);

    mdl_mapping *view = nullptr;
    int64_t offset = 0;
    mdl_submapping(hold(m), s.rank, slices, &view, &offset);
    hold(view);
    expect_of_case(next_is("->"));
    if (!next_is("ok")) {
        expect_of_case(!view || taken.backwards);
        return;
    }
    kind = read_kind();
    s = read_shape("ext");
    read_numbers("str", s.rank, strides);
    expect_of_case(has_strides(view, s.rank, s.extents, strides));
    expect_of_case(offset == read_number("off"));
    expect_of_case(mdl_required_span_size(view) == read_number("span"));
    int64_t actual[MDL_MAX_RANK];
    if (!taken.unit_step) {
        expect_of_case(mdl_kind(view) == kind);
        expect_of_case(mdl_strides(view, actual) == MDL_OK && same_items(s.rank, actual, strides));
    }
}

Test(conformance, submdspan)
{
    cr_assert_eq(for_each_case("submdspan.txt", check_submdspan), 736);
}

static mdl_status apply_slice(const mdl_mapping *m, mdl_mapping **out, int64_t *offset)
{
    mdl_slice slices[MDL_MAX_RANK];
    mdl_status status = MDL_OK;
    expect_of_case(next_is("by"));
    for (size_t r = 0; r < mdl_rank(m); r++) {
        int64_t extent = mdl_extents(m)[r];
        int64_t given[5];
        if (next_is("at")) {
            int64_t at = read_number(nullptr);
            slices[r] = (mdl_slice){.kind = MDL_SLICE_AT, .first = at < 0 ? at + extent : at};
            continue;
        }
        read_numbers("sl", 5, given);
        if (status == MDL_OK)
            status = mdl_python_slice(extent, given[0] ? &given[1] : nullptr,
                                      given[2] ? &given[3] : nullptr, given[4], &slices[r]);
    }
    return status == MDL_OK ? mdl_submapping(m, mdl_rank(m), slices, out, offset) : status;
}

static mdl_status apply_transpose(const mdl_mapping *m, mdl_mapping **out)
{
    size_t axes[MDL_MAX_RANK];
    expect_of_case(next_is("axes"));
    for (size_t r = 0; r < mdl_rank(m); r++)
        axes[r] = (size_t)read_number(nullptr);
    return mdl_permute(m, mdl_rank(m), axes, out);
}

static mdl_status apply_shape(const mdl_mapping *m, mdl_mapping **out)
{
    bool reshape = next_is("order");
    mdl_order order = reshape ? read_order() : MDL_ROW_MAJOR;
    expect_of_case(next_is("to"));
    shape s = read_shape(nullptr);
    return reshape ? mdl_reshape(m, s.rank, s.extents, order, out)
                   : mdl_broadcast(m, s.rank, s.extents, out);
}

static mdl_status apply_diagonal(const mdl_mapping *m, mdl_mapping **out, int64_t *offset)
{
    int64_t shift = read_number("k");
    int64_t axes[2];
    read_numbers("axes", 2, axes);
    return mdl_diagonal(m, (size_t)axes[0], (size_t)axes[1], shift, out, offset);
}

static mdl_status apply_windows(const mdl_mapping *m, mdl_mapping **out)
{
    mdl_status status = mdl_clone(m, out);
    for (int64_t count = read_number("windows"); count > 0; count--) {
        int64_t given[2];
        read_numbers(nullptr, 2, given);
        if (status == MDL_OK)
            status = mdl_sliding_window(hold(*out), (size_t)given[0], given[1], out);
    }
    return status;
}

static void check_numpy_view(void)
{
    bool slice = next_is("slice");
    bool transpose = next_is("transpose");
    bool diagonal = next_is("diagonal");
    bool window = next_is("window");
    expect_of_case(slice || transpose || diagonal || window || next_is("broadcast") ||
                   next_is("reshape"));
    int64_t place = 0;
    const mdl_mapping *m = read_view(&place);
    mdl_mapping *view = nullptr;
    int64_t offset = 0;
    mdl_status status = slice       ? apply_slice(m, &view, &offset)
                        : transpose ? apply_transpose(m, &view)
                        : diagonal  ? apply_diagonal(m, &view, &offset)
                        : window    ? apply_windows(m, &view)
                                    : apply_shape(m, &view);
    hold(view);
    expect_of_case(next_is("->"));
    if (!next_is("ok")) {
        expect_of_case(status != MDL_OK && (status == MDL_ERROR_NEEDS_COPY) == next_is("copy"));
        return;
    }
    shape s = read_shape("ext");
    int64_t strides[MDL_MAX_RANK];
    read_numbers("str", s.rank, strides);
    expect_of_case(has_strides(view, s.rank, s.extents, strides));
    expect_of_case(mdl_size(view) == 0 || place + offset + mdl_origin(view) == read_number("off"));
}

Test(conformance, numpy_views)
{
    cr_assert_eq(for_each_case("views.txt", check_numpy_view), 700);
}

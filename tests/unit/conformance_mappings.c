/* Mappings against the answers of libstdc++ and LAPACK. */
#include "cases.h"
#include "support/audit.h"

static void check_probes(const mdl_mapping *m, int64_t count)
{
    for (; count > 0; count--) {
        int64_t index[MDL_MAX_RANK];
        read_numbers(nullptr, mdl_rank(m), index);
        expect_of_case(mdl_offset(m, index) == read_number(nullptr));
    }
}

static void check_mapping(void)
{
    expect_of_case(next_is("map"));
    mdl_layout_kind kind = read_kind();
    shape s = read_shape("ext");
    int64_t padding = read_number("pad");
    mdl_mapping *m = nullptr;
    expect_of_case(next_is("->"));
    if (!next_is("ok")) {
        expect_of_case(construct(kind, s.rank, s.extents, padding, nullptr, &m) ==
                       MDL_ERROR_OVERFLOW);
        return;
    }
    int64_t strides[MDL_MAX_RANK];
    int64_t always[3];
    int64_t shortcuts[3];
    int64_t exact[3];
    read_numbers("str", s.rank, strides);
    int64_t span = read_number("span");
    read_numbers("always", 3, always);
    read_numbers("impl", 3, shortcuts);
    read_numbers("exact", 3, exact);

    mdl_status status = construct(kind, s.rank, s.extents, padding, strides, &m);
    if (status == MDL_OK) {
        expect_of_case(mdl_kind(hold(m)) == kind);
        expect_of_case(same_items(
            3, always,
            I64(mdl_is_always_unique(m), mdl_is_always_exhaustive(m), mdl_is_always_strided(m))));
    } else {
        expect_of_case(status == MDL_ERROR_NOT_UNIQUE && exact[0] != 1);
        m = relaxed(s.rank, s.extents, strides);
    }
    int64_t actual[MDL_MAX_RANK];
    expect_of_case(mdl_strides(m, actual) == MDL_OK && same_items(s.rank, actual, strides));
    expect_of_case(mdl_required_span_size(m) == span);
    expect_of_case(
        exact[0] < 0 ||
        same_items(3, exact, I64(mdl_is_unique(m), mdl_is_exhaustive(m), mdl_is_strided(m))));
    check_probes(m, read_number("probes"));
    audit(m);
}

Test(conformance, mappings)
{
    cr_assert_eq(for_each_case("mappings.txt", check_mapping), 692);
}

static void check_packed(void)
{
    bool table = next_is("table");
    bool big = next_is("big");
    expect_of_case(table || big || next_is("at"));
    mdl_order order = read_order();
    mdl_triangle triangle = next_is("upper") ? MDL_UPPER : MDL_LOWER;
    int64_t n = read_number(triangle == MDL_UPPER ? nullptr : "lower");
    const mdl_mapping *m = packed(n, triangle, order);
    expect_of_case(big || mdl_required_span_size(m) == read_number("span"));
    if (table) {
        expect_of_case(next_is("off"));
        for (int64_t k = 0; k < n * n; k++)
            expect_of_case(mdl_offset(m, I64(k / n, k % n)) == read_number(nullptr));
    } else {
        check_probes(m, big ? 1 : read_number("probes"));
    }
    audit(m);
}

Test(conformance, packed)
{
    cr_assert_eq(for_each_case("packed.txt", check_packed), 320);
}

static void check_overlap(void)
{
    bool pair = next_is("pair");
    expect_of_case(pair || next_is("self"));
    int64_t place = 0;
    const mdl_mapping *m = read_view(&place);
    mdl_answer answer = MDL_UNKNOWN;
    if (pair) {
        int64_t other_place = 0;
        const mdl_mapping *other = read_view(&other_place);
        assert_ok(mdl_overlap(m, place, other, other_place, 0, &answer));
        expect_of_case(next_is("->") && answer == (read_number("shares") ? MDL_YES : MDL_NO));
        return;
    }
    assert_ok(mdl_self_overlap(m, 0, &answer));
    expect_of_case(next_is("->") && answer == (read_number("unique") ? MDL_NO : MDL_YES));
    expect_of_case(mdl_is_unique(m) == (answer == MDL_NO));
    expect_of_case(mdl_is_exhaustive(m) == read_number("gapfree"));
    read_number("distinct");
    int64_t lowest = read_number("min");
    expect_of_case(mdl_required_span_size(m) == read_number("max") - lowest + 1);
    expect_of_case(mdl_size(m) == 0 || place == lowest);
}

Test(conformance, overlap)
{
    cr_assert_eq(for_each_case("overlap.txt", check_overlap), 648);
}

/* The helpers of mdlayout/array.h. */
#include "expect.h"

#include <mdlayout/array.h>

Test(arrays, a_slice_reads_the_items_that_it_names)
{
    int items[20];
    for (int k = 0; k < 20; k++)
        items[k] = k;
    const mdl_array upside_down = {items, sizeof items, relaxed(SHAPE(4, 5), I64(-5, 1)),
                                   sizeof(int)};
    const mdl_slice slices[] = {{MDL_SLICE_RANGE, 1, 2, 1}, {MDL_SLICE_RANGE, 4, 2, -3}};
    mdl_array slice;
    assert_ok(mdl_array_slice(&upside_down, 2, slices, &slice));
    hold(slice.map);
    cr_expect(slice.data == &items[6] && slice.bytes == 9 * sizeof(int));
    int found[4];
    assert_ok(
        mdl_array_copy(&(mdl_array){found, sizeof found, right(SHAPE(2, 2)), sizeof(int)}, &slice));
    cr_expect(found[0] == 14 && found[1] == 11 && found[2] == 9 && found[3] == 6);
}

Test(arrays, an_empty_slice_has_no_data)
{
    char items[6];
    const mdl_array array = {items, sizeof items, right(SHAPE(6)), 1};
    mdl_array slice;
    assert_ok(mdl_array_slice(&array, 1, &(mdl_slice){MDL_SLICE_RANGE, 6, 0, 1}, &slice));
    cr_expect(mdl_size(hold(slice.map)) == 0 && !slice.data && slice.bytes == 0);
}

Test(arrays, bad_input_names_its_cause_and_clears_the_slice)
{
    char items[6];
    const mdl_array array = {items, sizeof items, right(SHAPE(6)), 1};
    const mdl_array short_buffer = {items, 5, array.map, 1};
    const mdl_slice first = {.kind = MDL_SLICE_AT}, beyond = {.kind = MDL_SLICE_AT, .first = 6};
    mdl_array slice = array;
    expect_status(mdl_array_slice(&array, 1, &beyond, &slice), MDL_ERROR_SLICE_OUT_OF_RANGE);
    cr_expect(!slice.data && !slice.map);
    expect_status(mdl_array_slice(&short_buffer, 1, &first, &slice), MDL_ERROR_BUFFER_TOO_SMALL);
    expect_status(mdl_array_slice(nullptr, 1, &first, &slice), MDL_ERROR_NULL_POINTER);
    expect_status(mdl_array_slice(&array, 1, &first, nullptr), MDL_ERROR_NULL_POINTER);
    expect_status(mdl_array_copy(&array, &(mdl_array){items, 6, right(SHAPE(3)), 2}),
                  MDL_ERROR_ELEMENT_MISMATCH);
}

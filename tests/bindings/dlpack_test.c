/* mdlayout/dlpack.h on hand-made tensors. It is built once for each version of DLPack. */
#include <criterion/criterion.h>
#include <mdlayout/dlpack.h>

#if defined(DLPACK_MAJOR_VERSION) != EXPECT_VERSIONED
#error "the wrong <dlpack/dlpack.h> was found"
#endif

static int32_t items[] = {0, 1, 2, 3, 4, 5, 6, 7};
static const DLDataType int32 = {kDLInt, 32, 1};

static DLTensor tensor_of(int ndim, int64_t *shape, int64_t *strides, uint64_t byte_offset)
{
    return (DLTensor){items, {kDLCPU, 0}, ndim, int32, shape, strides, byte_offset};
}

static void expect_items(DLTensor tensor, const int32_t *expected, size_t count)
{
    int32_t found[8] = {};
    mdl_array from;
    mdl_array to = {.data = found, .bytes = count * sizeof *found, .element_size = sizeof *found};
    cr_assert_eq(mdl_from_dlpack(&tensor, &from), MDL_OK);
    cr_assert_eq(mdl_layout_right((size_t)tensor.ndim, tensor.shape, &to.map), MDL_OK);
    cr_assert_eq(mdl_array_copy(&to, &from), MDL_OK);
    cr_assert_arr_eq(found, expected, to.bytes);
    mdl_free(from.map);
    mdl_free(to.map);
}

static void expect_refusal(DLTensor tensor, mdl_status expected)
{
    mdl_array array = {.map = (mdl_mapping *)items, .bytes = 99};
    cr_assert_eq(mdl_from_dlpack(&tensor, &array), expected);
    cr_assert(!array.map && array.bytes == 0);
}

static void count_release(void *counter)
{
    ++*(int *)counter;
}

Test(dlpack, import_follows_strides_and_byte_offset)
{
    expect_items(tensor_of(1, (int64_t[]){3}, nullptr, 8), (int32_t[]){2, 3, 4}, 3);
    expect_items(tensor_of(2, (int64_t[]){2, 3}, nullptr, 0), (int32_t[]){0, 1, 2, 3, 4, 5}, 6);
    expect_items(tensor_of(2, (int64_t[]){2, 2}, (int64_t[]){-4, 2}, 20), (int32_t[]){5, 7, 1, 3},
                 4);
    expect_items(tensor_of(1, (int64_t[]){2}, (int64_t[]){0}, 4), (int32_t[]){1, 1}, 2);
    expect_items(tensor_of(0, nullptr, nullptr, 28), (int32_t[]){7}, 1);
}

Test(dlpack, import_counts_lanes_and_takes_empty_tensors)
{
    DLTensor tensor = tensor_of(1, (int64_t[]){0}, nullptr, 0);
    tensor.data = nullptr;
    tensor.dtype.lanes = 3;
    mdl_array array;
    cr_assert_eq(mdl_from_dlpack(&tensor, &array), MDL_OK);
    cr_assert(!array.data && array.bytes == 0 && array.element_size == 12);
    mdl_free(array.map);
}

Test(dlpack, import_takes_whole_bytes_of_small_lanes_in_managed_memory)
{
    DLTensor tensor = tensor_of(1, (int64_t[]){5}, nullptr, 0);
    tensor.dtype = (DLDataType){kDLUInt, 4, 2};
    tensor.device.device_type = kDLCUDAManaged;
    mdl_array array;
    cr_assert_eq(mdl_from_dlpack(&tensor, &array), MDL_OK);
    cr_assert(array.data == items && array.bytes == 5 && array.element_size == 1);
    mdl_free(array.map);
}

Test(dlpack, import_refuses_bad_tensors)
{
    const DLTensor good = tensor_of(1, (int64_t[]){2}, nullptr, 0);
    DLTensor bad = good;
    bad.dtype = (DLDataType){kDLInt, 4, 1};
    expect_refusal(bad, MDL_ERROR_SUB_BYTE_ELEMENT);
    bad.dtype = (DLDataType){kDLInt, 32, 0};
    expect_refusal(bad, MDL_ERROR_ZERO_ELEMENT_SIZE);
    bad = good;
    bad.device.device_type = kDLCUDA;
    expect_refusal(bad, MDL_ERROR_DEVICE_MEMORY);
    bad = good;
    bad.data = nullptr;
    expect_refusal(bad, MDL_ERROR_NULL_POINTER);
    expect_refusal(tensor_of(-1, good.shape, nullptr, 0), MDL_ERROR_RANK_TOO_LARGE);
    expect_refusal(tensor_of(1, (int64_t[]){-2}, nullptr, 0), MDL_ERROR_NEGATIVE_EXTENT);
    expect_refusal(tensor_of(1, (int64_t[]){INT64_MAX}, nullptr, 0), MDL_ERROR_TOO_MANY_BYTES);
    expect_refusal(tensor_of(1, good.shape, nullptr, UINT64_MAX), MDL_ERROR_TOO_MANY_BYTES);
}

Test(dlpack, each_dtype_converts_as_its_c_type)
{
    const struct {
        DLDataType dtype;
        const void *element;
        double value;
    } cases[] = {
        {{kDLInt, 8, 1}, &(int8_t){-3}, -3},
        {{kDLInt, 16, 1}, &(int16_t){-300}, -300},
        {{kDLInt, 32, 1}, &(int32_t){-70000}, -70000},
        {{kDLInt, 64, 1}, &(int64_t){INT64_MIN}, -0x1p63},
        {{kDLUInt, 8, 1}, &(uint8_t){200}, 200},
        {{kDLUInt, 16, 1}, &(uint16_t){50000}, 50000},
        {{kDLUInt, 32, 1}, &(uint32_t){UINT32_MAX}, UINT32_MAX},
        {{kDLUInt, 64, 1}, &(uint64_t){UINT64_MAX}, 0x1p64},
        {{kDLFloat, 16, 1}, &(uint16_t){0x3e00}, 1.5},
        {{kDLBfloat, 16, 1}, &(uint16_t){0x3e00}, 0.125},
        {{kDLFloat, 32, 1}, &(float){2.5F}, 2.5},
        {{kDLFloat, 64, 1}, &(double){0.1}, 0.1},
        {{kDLComplex, 64, 1}, (float[]){4, 0}, 4},
        {{kDLComplex, 128, 1}, (double[]){5, 0}, 5},
#if EXPECT_VERSIONED
        {{kDLBool, 8, 1}, &(uint8_t){2}, 1},
#endif
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        double found[2] = {0, 1};
        DLTensor dst = {.data = found, .device = {kDLCPU, 0}, .dtype = {kDLComplex, 128, 1}};
        DLTensor src = {
            .data = (void *)cases[k].element, .device = dst.device, .dtype = cases[k].dtype};
        cr_assert_eq(mdl_copy_dlpack(&dst, &src, nullptr), MDL_OK);
        cr_assert(found[0] == cases[k].value && found[1] == 0, "case %zu", k);
    }
}

Test(dlpack, copies_take_options_and_move_unknown_dtypes)
{
    float found[4] = {};
    DLTensor src = tensor_of(1, (int64_t[]){2}, (int64_t[]){-2}, 12);
    DLTensor dst = tensor_of(1, (int64_t[]){4}, nullptr, 0);
    dst.data = found;
    dst.dtype.code = kDLFloat;
    mdl_copy_options options = {.struct_size = sizeof options,
                                .scale = &(double){0.5},
                                .scale_count = 1,
                                .border = MDL_BORDER_EDGE};
    cr_assert_eq(mdl_copy_dlpack(&dst, &src, &options), MDL_OK);
    cr_assert(found[0] == 1.5 && found[1] == 0.5 && found[3] == 0.5);
    options.src_type = MDL_TYPE_INT16;
    cr_assert_eq(mdl_copy_dlpack(&dst, &src, &options), MDL_ERROR_ELEMENT_MISMATCH);
    options.struct_size = 0;
    cr_assert_eq(mdl_copy_dlpack(&dst, &src, &options), MDL_ERROR_BAD_OPTIONS);

    int32_t moved[2] = {};
    dst = tensor_of(1, src.shape, nullptr, 0);
    dst.data = moved;
    src.dtype = (DLDataType){kDLUInt, 8, 4};
    cr_assert_eq(mdl_copy_dlpack(&dst, &src, nullptr), MDL_ERROR_UNKNOWN_TYPE);
    dst.dtype = (DLDataType){kDLInt, 16, 2};
    cr_assert_eq(mdl_copy_dlpack(&dst, &src, nullptr), MDL_ERROR_UNKNOWN_TYPE);
    cr_assert_eq(moved[0], 0);
    dst.dtype = src.dtype;
    cr_assert_eq(mdl_copy_dlpack(&dst, &src, nullptr), MDL_OK);
    cr_assert(moved[0] == 3 && moved[1] == 1);
    cr_assert_eq(mdl_copy_dlpack(&dst, nullptr, nullptr), MDL_ERROR_NULL_POINTER);
}

Test(dlpack, export_outlives_the_mapping_and_releases_once)
{
    mdl_array array = {.data = items, .bytes = sizeof items, .element_size = sizeof *items};
    cr_assert_eq(mdl_layout_stride_relaxed(2, (int64_t[]){2, 2}, (int64_t[]){-4, 1}, &array.map),
                 MDL_OK);
    int releases = 0;
    DLManagedTensor *managed;
    cr_assert_eq(mdl_to_dlpack(&array, int32, count_release, &releases, &managed), MDL_OK);
    mdl_free(array.map);
    cr_assert_eq(managed->dl_tensor.data, &items[4]);
    expect_items(managed->dl_tensor, (int32_t[]){4, 5, 0, 1}, 4);
    cr_assert_eq(releases, 0);
    managed->deleter(managed);
    cr_assert_eq(releases, 1);
}

Test(dlpack, export_refuses_without_releasing)
{
    mdl_array array = {.data = items, .bytes = sizeof items, .element_size = sizeof *items};
    cr_assert_eq(mdl_layout_blas_packed(3, MDL_UPPER, MDL_ROW_MAJOR, &array.map), MDL_OK);
    int releases = 0;
    DLManagedTensor *managed;
    cr_assert_eq(mdl_to_dlpack(&array, int32, count_release, &releases, &managed),
                 MDL_ERROR_NOT_STRIDED);
    cr_assert_eq(mdl_to_dlpack(&array, (DLDataType){kDLInt, 16, 1}, nullptr, nullptr, &managed),
                 MDL_ERROR_ELEMENT_MISMATCH);
    cr_assert_eq(mdl_to_dlpack(&array, (DLDataType){kDLInt, 4, 7}, nullptr, nullptr, &managed),
                 MDL_ERROR_SUB_BYTE_ELEMENT);
    array.bytes = 23;
    cr_assert_eq(mdl_to_dlpack(&array, int32, nullptr, nullptr, &managed),
                 MDL_ERROR_BUFFER_TOO_SMALL);
    cr_assert(!managed && releases == 0);
    mdl_free(array.map);
}

#ifdef DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED
Test(dlpack, a_padded_value_takes_a_whole_byte)
{
    struct DLManagedTensorVersioned managed = {
        .version = {.major = 1, .minor = 1}, .dl_tensor = tensor_of(1, (int64_t[]){5}, nullptr, 0)};
    managed.dl_tensor.dtype = (DLDataType){kDLInt, 4, 1};
    mdl_array array;
    bool read_only;
    cr_assert_eq(mdl_from_dlpack_versioned(&managed, &array, &read_only),
                 MDL_ERROR_SUB_BYTE_ELEMENT);
    managed.flags = DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED;
    cr_assert_eq(mdl_from_dlpack_versioned(&managed, &array, &read_only), MDL_OK);
    cr_assert_eq(array.bytes, 5);
    mdl_free(array.map);
    managed.dl_tensor.dtype.lanes = 2;
    cr_assert_eq(mdl_from_dlpack_versioned(&managed, &array, &read_only),
                 MDL_ERROR_SUB_BYTE_ELEMENT);
}
#endif

#if EXPECT_VERSIONED
Test(dlpack, versioned_tensors_carry_version_and_write_protection)
{
    mdl_array array = {.data = items, .bytes = sizeof items, .element_size = sizeof *items};
    cr_assert_eq(mdl_layout_left(2, (int64_t[]){2, 2}, &array.map), MDL_OK);
    int releases = 0;
    for (int protect = 0; protect < 2; protect++) {
        struct DLManagedTensorVersioned *managed;
        cr_assert_eq(
            mdl_to_dlpack_versioned(&array, int32, protect, count_release, &releases, &managed),
            MDL_OK);
        mdl_array back;
        bool read_only = !protect;
        managed->version.minor++;
        cr_assert_eq(mdl_from_dlpack_versioned(managed, &back, &read_only), MDL_OK);
        cr_assert(back.data == items && mdl_equal(back.map, array.map) && read_only == protect);
        mdl_free(back.map);
        managed->version.major++;
        cr_assert_eq(mdl_from_dlpack_versioned(managed, &back, &read_only),
                     MDL_ERROR_FOREIGN_VERSION);
        managed->deleter(managed);
    }
    cr_assert_eq(releases, 2);
    mdl_free(array.map);
}
#endif

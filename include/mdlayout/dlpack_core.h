/**
 * @file
 * What the numbers in a DLPack tensor mean, for readers that declare DLPack's structs themselves.
 * It needs no `<dlpack/dlpack.h>`. mdlayout/dlpack.h and the Python package both follow it.
 */
#ifndef MDLAYOUT_DLPACK_CORE_H
#define MDLAYOUT_DLPACK_CORE_H

#include <mdlayout/mdlayout.h>

/** Whether the CPU can address the memory of a `DLDeviceType`: its own, pinned or managed. */
static inline bool mdl_dlpack_is_addressable(int64_t device_type)
{
    const int64_t cpu = 1, cuda_host = 3, rocm_host = 11, cuda_managed = 13;
    return device_type == cpu || device_type == cuda_host || device_type == rocm_host ||
           device_type == cuda_managed;
}

/**
 * The bytes of one element of `lanes` values with `bits` bits each, so that 4 bits by 2 lanes is
 * one byte. `flags` are those of a versioned tensor, or 0; they may say that a single value is
 * padded to whole bytes. Fails with #MDL_ERROR_SUB_BYTE_ELEMENT or #MDL_ERROR_ZERO_ELEMENT_SIZE.
 */
static inline mdl_status mdl_dlpack_element_size(uint8_t bits, uint16_t lanes, uint64_t flags,
                                                 size_t *element_size)
{
    const uint64_t sub_byte_type_is_padded = 4;
    size_t all_bits = (size_t)bits * lanes;
    if (!element_size)
        return MDL_ERROR_NULL_POINTER;
    if (!all_bits)
        return MDL_ERROR_ZERO_ELEMENT_SIZE;
    /* DLPack does not say whether it pads each lane or the whole element. */
    bool padded = bits % 8 && flags & sub_byte_type_is_padded;
    if (padded ? lanes != 1 : all_bits % 8 != 0)
        return MDL_ERROR_SUB_BYTE_ELEMENT;
    *element_size = (all_bits + 7) / 8;
    return MDL_OK;
}

/** The type of a `DLDataType`, or #MDL_TYPE_NONE if copies can move it but not convert it. */
static inline mdl_type mdl_dlpack_type(uint8_t code, uint8_t bits, uint16_t lanes)
{
    /* NOLINTNEXTLINE(performance-enum-size): C11 cannot choose it. */
    enum {
        integer = 0,
        unsigned_integer = 1,
        floating = 2,
        bfloat = 4,
        complex_floating = 5,
        boolean = 6
    };
    static const struct {
        uint8_t code, bits;
        mdl_type type;
    } types[] = {
        {floating, 32, MDL_TYPE_FLOAT32},
        {floating, 64, MDL_TYPE_FLOAT64},
        {floating, 16, MDL_TYPE_FLOAT16},
        {bfloat, 16, MDL_TYPE_BFLOAT16},
        {integer, 8, MDL_TYPE_INT8},
        {integer, 16, MDL_TYPE_INT16},
        {integer, 32, MDL_TYPE_INT32},
        {integer, 64, MDL_TYPE_INT64},
        {unsigned_integer, 8, MDL_TYPE_UINT8},
        {unsigned_integer, 16, MDL_TYPE_UINT16},
        {unsigned_integer, 32, MDL_TYPE_UINT32},
        {unsigned_integer, 64, MDL_TYPE_UINT64},
        {complex_floating, 64, MDL_TYPE_COMPLEX64},
        {complex_floating, 128, MDL_TYPE_COMPLEX128},
        {boolean, 8, MDL_TYPE_BOOL},
    };
    for (size_t k = 0; lanes == 1 && k < sizeof types / sizeof *types; k++)
        if (types[k].code == code && types[k].bits == bits)
            return types[k].type;
    return MDL_TYPE_NONE;
}

#endif

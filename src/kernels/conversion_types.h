/* The facts about each element type. All fold to constants when the type is one. */
#ifndef MDL_KERNELS_CONVERSION_TYPES_H
#define MDL_KERNELS_CONVERSION_TYPES_H

#include <mdlayout/mdlayout.h>

#include "base/compiler.h"

enum { TYPES = MDL_TYPE_COMPLEX128 + 1, REAL_TYPES = MDL_TYPE_COMPLEX64 };

SPECIALISED size_t type_bytes(mdl_type type)
{
    static const uint8_t bytes[TYPES] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 8, 16};
    return bytes[type];
}

SPECIALISED bool is_integer(mdl_type type)
{
    return type >= MDL_TYPE_INT8 && type <= MDL_TYPE_UINT64;
}

SPECIALISED bool is_signed(mdl_type type)
{
    return is_integer(type) && (type - MDL_TYPE_INT8) % 2 == 0;
}

SPECIALISED bool is_float(mdl_type type)
{
    return type >= MDL_TYPE_FLOAT16 && type <= MDL_TYPE_FLOAT64;
}

SPECIALISED bool is_complex(mdl_type type)
{
    return type >= MDL_TYPE_COMPLEX64;
}

/* The type of a complex number's halves. A real type is its own. */
SPECIALISED mdl_type real_type(mdl_type type)
{
    return is_complex(type) ? type - MDL_TYPE_COMPLEX64 + MDL_TYPE_FLOAT32 : type;
}

SPECIALISED mdl_type unsigned_type(mdl_type type)
{
    return is_signed(type) ? type + 1 : type;
}

SPECIALISED uint64_t highest_integer(mdl_type type)
{
    return UINT64_MAX >> (64 - 8 * type_bytes(type) + is_signed(type));
}

SPECIALISED int64_t lowest_integer(mdl_type type)
{
    return is_signed(type) ? -(int64_t)highest_integer(type) - 1 : 0;
}

SPECIALISED bool fits_float32(mdl_type type)
{
    return type == MDL_TYPE_FLOAT32 || type_bytes(type) <= 2;
}

/* The type in which the scale and the bias are applied. */
SPECIALISED mdl_type scaling_type(mdl_type dst, mdl_type src)
{
    return fits_float32(dst) && fits_float32(src) ? MDL_TYPE_FLOAT32 : MDL_TYPE_FLOAT64;
}

#endif

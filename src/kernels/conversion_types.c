#include "kernels/conversion_types.h"

size_t mdl_type_size(mdl_type type)
{
    return (unsigned)type < TYPES ? type_bytes(type) : 0;
}

const char *mdl_type_name(mdl_type type)
{
    static const char names[TYPES][sizeof "complex128"] = {
        "none",  "bool",   "int8",    "uint8",    "int16",   "uint16",  "int32",     "uint32",
        "int64", "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};
    return names[(unsigned)type < TYPES ? type : MDL_TYPE_NONE];
}

/* The words for each status, and the version. */
#include <mdlayout/mdlayout.h>

#include "base/compiler.h"

static const char *const messages[] = {
    [MDL_OK] = "success",
    [MDL_ERROR_NULL_POINTER] = "a required pointer is NULL",
    [MDL_ERROR_BAD_ENUM] = "a value is not in its enumeration",
    [MDL_ERROR_OUT_OF_MEMORY] = "out of memory",
    [MDL_ERROR_RANK_TOO_LARGE] = "the rank is above 64",
    [MDL_ERROR_NEGATIVE_EXTENT] = "an extent is negative",
    [MDL_ERROR_OVERFLOW] = "a size, stride or span overflows 64 bits",
    [MDL_ERROR_BAD_PADDING] = "the padding is less than 1",
    [MDL_ERROR_NEGATIVE_STRIDE] = "a stride is negative, which only stride_relaxed allows",
    [MDL_ERROR_INDEX_OUT_OF_RANGE] = "an index is out of range",
    [MDL_ERROR_OFFSET_OUT_OF_SPAN] = "an offset is outside the span",
    [MDL_ERROR_OFFSET_IN_GAP] = "an offset lies in a gap, where no index lives",
    [MDL_ERROR_AXIS_OUT_OF_RANGE] = "an axis is out of range",
    [MDL_ERROR_REPEATED_AXIS] = "an axis is repeated",
    [MDL_ERROR_NOT_UNIT_AXIS] = "the axis does not have extent 1",
    [MDL_ERROR_RANK_MISMATCH] = "the mapping's rank is not the one needed",
    [MDL_ERROR_SHAPE_MISMATCH] = "the shapes do not broadcast",
    [MDL_ERROR_SIZE_MISMATCH] = "the new shape or element size does not fit the array's size",
    [MDL_ERROR_ZERO_STEP] = "a step is 0",
    [MDL_ERROR_SLICE_OUT_OF_RANGE] = "a slice or window is out of range",
    [MDL_ERROR_NOT_STRIDED] = "the layout has no strides",
    [MDL_ERROR_NOT_UNIQUE] = "the mapping is not unique: two indices share an offset",
    [MDL_ERROR_NOT_PACKED] = "the mapping is not packed",
    [MDL_ERROR_NOT_CONVERTIBLE] = "no mapping of that kind has these offsets",
    [MDL_ERROR_NEEDS_COPY] = "no view gives that: it needs a copy",
    [MDL_ERROR_UNDECIDED] = "undecided: the work budget ran out",
    [MDL_ERROR_ZERO_ELEMENT_SIZE] = "the element size is 0",
    [MDL_ERROR_TOO_MANY_BYTES] = "a byte count overflows the address space",
    [MDL_ERROR_BUFFER_TOO_SMALL] = "a buffer is too small for its mapping",
    [MDL_ERROR_BAD_TABLE] = "the layout table lacks a mandatory function or has unknown fields",
    [MDL_ERROR_BROKEN_LAYOUT] = "a user-defined layout broke one of its promises",
    [MDL_ERROR_BAD_OPERAND_COUNT] = "the number of operands is not between 1 and 8",
    [MDL_ERROR_BAD_PART] = "the part is not below the number of parts, or there are no threads",
    [MDL_ERROR_OPERANDS_OVERLAP] = "the operands overlap, so the copy cannot run in parts",
    [MDL_ERROR_SUB_BYTE_ELEMENT] = "an element is not a whole number of bytes",
    [MDL_ERROR_DEVICE_MEMORY] = "the CPU cannot address the tensor's memory",
    [MDL_ERROR_ASSUMED_SIZE] = "an assumed-size array has no last extent",
    [MDL_ERROR_FOREIGN_VERSION] = "a foreign descriptor has a version that this build cannot read",
    [MDL_ERROR_ELEMENT_MISMATCH] = "two element types that must agree differ",
    [MDL_ERROR_MPI] = "an MPI call failed",
    [MDL_ERROR_NOT_ASSIGNABLE] = "copying bytes may not assign a derived type as Fortran would",
    [MDL_ERROR_BAD_OPTIONS] = "the options have a wrong struct_size or unknown fields",
    [MDL_ERROR_UNKNOWN_TYPE] = "an element type is missing or unknown",
    [MDL_ERROR_COMPLEX_TO_REAL] = "a complex type cannot be converted to a real one",
    [MDL_ERROR_SCALE_LENGTH] =
        "scale and bias need one value, or one for each position on their axis",
    [MDL_ERROR_EMPTY_SOURCE] = "an empty source can only have a constant border",
    [MDL_ERROR_EMPTY_LEVEL] = "a level or tile has an extent below 1",
    [MDL_ERROR_LEVELS_TOO_SHORT] = "the levels of an axis are too short for its extent",
    [MDL_ERROR_TOO_MANY_LEVELS] = "there are more than 128 levels",
    [MDL_ERROR_BAD_TAG] = "the format tag is malformed: expected one like aBcd16b",
    [MDL_ERROR_NO_OFFSET] = "an index lies outside the band, and has no offset",
    [MDL_ERROR_NEGATIVE_BANDWIDTH] = "a number of diagonals is negative",
    [MDL_ERROR_LEADING_DIMENSION] = "the leading dimension is too small for the band",
    [MDL_ERROR_BAD_PARAMETERS] = "the parameters describe no mapping of that kind",
};

const char *mdl_status_message(mdl_status status)
{
    return (size_t)status < COUNT_OF(messages) ? messages[status] : "unknown status";
}

#define DOTTED(major, minor, patch) #major "." #minor "." #patch
#define EXPANDED_AND_DOTTED(major, minor, patch) DOTTED(major, minor, patch)

const char *mdl_version(void)
{
    return EXPANDED_AND_DOTTED(MDL_VERSION_MAJOR, MDL_VERSION_MINOR, MDL_VERSION_PATCH);
}
